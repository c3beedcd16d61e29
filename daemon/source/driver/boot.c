// SPDX-License-Identifier: GPL-2.0-or-later
/* What the driver knows of the boot, beside its samples. */
#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "daemon/source/driver/driver.h"
#include "include/uapi/tickprof_boot.h"

int driver_boot_collect(struct driver_source *driver, struct tp_error *error)
{
	struct tickprof_boot *boot = &driver->boot;

	driver->marks = calloc(TICKPROF_MAX_MARKS, sizeof(*driver->marks));
	boot->marks = (uintptr_t)driver->marks;
	if (!driver->marks || ioctl(driver->fd, TICKPROF_IOC_BOOT, boot))
		return tp_fail_errno(error, -errno,
				     "cannot read the boot's marks");
	driver->source.past_start_ns = boot->start_ns;
	driver->source.past_end_ns = boot->end_ns;
	driver->source.segment_flags |= TP_SEGMENT_BOOT;
	return 0;
}

static int remark(const struct driver_source *driver, struct tp_writer *writer,
		  uint32_t count, const char *what)
{
	char text[TP_MESSAGE_SIZE];
	const struct tp_remark item = { driver->boot.start_ns, text };

	snprintf(text, sizeof(text), "%u of the boot's marks %s", count, what);
	return count ? tp_writer_item(writer, TP_RECORD_REMARKS, &item) : 0;
}

int driver_boot_write(const struct driver_source *driver,
		      struct tp_writer *writer)
{
	uint32_t nr_untimed = 0;
	int err = 0;

	for (uint32_t i = 0; !err && i < driver->boot.nr_marks; i++) {
		const struct tp_mark mark = {
			.time_ns = driver->marks[i].time_ns,
			.kind = TP_MARK_BOOT,
			.name = driver->marks[i].name,
		};

		if (mark.time_ns == TICKPROF_MARK_UNTIMED)
			nr_untimed++;
		else
			err = tp_writer_item(writer, TP_RECORD_MARKS, &mark);
	}
	if (!err)
		err = remark(
			driver, writer, nr_untimed,
			"have no time: this CPU has no counter that can be read so early");
	return err ? err :
		     remark(driver, writer, driver->boot.nr_dropped_marks,
			    "were dropped, as the driver had no room for more");
}
