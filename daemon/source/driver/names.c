// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The names of the kernel's functions. To ask the driver costs as much as taking
 * a sample, and most new frames lie in a function that has been named already.
 * Also those of the tasks that kept runnable threads from a CPU, or ended waits.
 */
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "daemon/source/driver/driver.h"

/* About 80 KB, with their names. */
#define MAX_FUNCTIONS 2048U

void driver_names_free(struct driver_source *driver)
{
	tp_vec_free(&driver->functions);
	tp_buffer_free(&driver->names);
	tp_intern_free(&driver->holder_names);
}

uint64_t driver_names_holder(struct driver_source *driver, const char *comm,
			     bool is_waker)
{
	char name[sizeof(TP_WAKER_PREFIX "]") + TICKPROF_COMM_SIZE];
	const struct tp_image image = { .name = name };
	size_t size = (size_t)snprintf(name, sizeof(name), "%s%.16s]",
				       is_waker ? TP_WAKER_PREFIX : "[held by ",
				       comm);
	uint32_t index = tp_intern_find(&driver->holder_names, name, size);

	if (index == TP_NOT_FOUND) {
		int id = -1;

		if (*comm &&
		    tp_intern_count(&driver->holder_names) < DRIVER_MAX_HOLDERS)
			id = images_add(driver->source.images, &image, -1);
		if (id < 0 || tp_intern_add(&driver->holder_names, name, size,
					    &index) < 0)
			return 0;
		driver->holder_images[index] = (uint32_t)id;
	}
	return tp_frame_pack(driver->holder_images[index], 0,
			     TICKPROF_FRAME_EXACT);
}

/* Without room for it, the driver is asked again the next time. */
static void remember(struct driver_source *driver, size_t at,
		     const struct tickprof_name_query *answer)
{
	const struct driver_function function = {
		.image = answer->image,
		.offset = answer->offset,
		.size = answer->size,
		.name_at = (uint32_t)driver->names.size,
	};
	struct driver_function *place;

	tp_put_bytes(&driver->names, answer->name, strlen(answer->name) + 1);
	if (driver->names.failed || driver->functions.count == MAX_FUNCTIONS ||
	    !tp_vec_reserve(&driver->functions, driver->functions.count + 1)) {
		driver_names_free(driver);
		return;
	}
	place = driver->functions.items + at;
	memmove(place + 1, place,
		(driver->functions.count++ - at) * sizeof(*place));
	*place = function;
}

/* `at` is the place for the answer among the known functions. */
static int ask_driver(struct driver_source *driver, size_t at, uint32_t image,
		      uint32_t offset, struct tp_writer *writer)
{
	struct tickprof_name_query query = { .image = image, .offset = offset };
	struct tp_symbol symbol = { .image = image, .name = query.name };

	if (ioctl(driver->fd, TICKPROF_IOC_NAME, &query))
		return 0;
	query.name[sizeof(query.name) - 1] = '\0';
	remember(driver, at, &query);
	symbol.offset = query.offset;
	symbol.size = query.size;
	return tp_writer_symbol(writer, &symbol);
}

int driver_names_write(struct driver_source *driver, uint64_t frame,
		       struct tp_writer *writer)
{
	uint32_t image = tp_frame_image(frame);
	uint32_t offset =
		tp_frame_offset(frame) - !(frame & TICKPROF_FRAME_EXACT);
	struct tp_symbol symbol = { .image = image };
	size_t at = tp_vec_bisect(function, &driver->functions,
				  function->image != image ?
					  function->image < image :
					  function->offset <= offset);
	const struct driver_function *known =
		at ? &driver->functions.items[at - 1] : NULL;

	if (!known || known->image != image ||
	    offset - known->offset >= known->size)
		return ask_driver(driver, at, image, offset, writer);
	/* The writer may be a new segment's, which has yet to hear of it. */
	symbol.offset = known->offset;
	symbol.size = known->size;
	symbol.name = (const char *)driver->names.data + known->name_at;
	return tp_writer_symbol(writer, &symbol);
}
