// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "daemon/driver.h"
#include "lib/device/device.h"

static struct driver_source *driver_of(struct source *source)
{
	return container_of(source, struct driver_source, source);
}

static int driver_start(struct source *source, struct tp_error *error)
{
	if (!source->past_end_ns &&
	    ioctl(driver_of(source)->fd, TICKPROF_IOC_START, 0UL))
		return tp_fail_errno(error, -errno,
				     "the driver cannot start sampling");
	return 0;
}

static void driver_stop(struct source *source)
{
	ioctl(driver_of(source)->fd, TICKPROF_IOC_STOP, 0UL);
}

static void driver_drain(struct source *source, const struct source_sink *sink)
{
	struct driver_source *driver = driver_of(source);

	driver_rings_snapshot(driver);
	driver_notes_read(driver, sink);
	driver_rings_consume(driver, sink);
	if (driver->unwinder)
		unwinder_end_round(driver->unwinder);
	driver_notes_end_round(driver);
}

static int driver_name_frame(struct source *source, uint64_t frame,
			     struct tp_writer *writer)
{
	struct tickprof_name_query query = {
		.image = tp_frame_image(frame),
		.offset = tp_frame_offset(frame) -
			  !(frame & TICKPROF_FRAME_EXACT),
	};
	struct tp_symbol symbol = { .image = query.image, .name = query.name };

	if (ioctl(driver_of(source)->fd, TICKPROF_IOC_NAME, &query))
		return 0;
	query.name[sizeof(query.name) - 1] = '\0';
	symbol.offset = query.offset;
	symbol.size = query.size;
	return tp_writer_symbol(writer, &symbol);
}

static int driver_begin_run(struct source *source, struct tp_writer *writer)
{
	return driver_boot_write(driver_of(source), writer);
}

static void driver_close(struct source *source)
{
	struct driver_source *driver = driver_of(source);

	unwinder_free(driver->unwinder);
	events_free(driver->events);
	driver_notes_free(driver);
	driver_rings_unmap(driver);
	images_free(source->images);
	if (driver->fd >= 0)
		close(driver->fd);
	free(driver->marks);
	free(driver);
}

static const struct source_ops driver_ops = {
	.start = driver_start,
	.stop = driver_stop,
	.drain = driver_drain,
	.name_frame = driver_name_frame,
	.begin_run = driver_begin_run,
	.close = driver_close,
};

static int open_image(void *data, uint32_t id)
{
	const struct driver_source *driver = data;
	int fd = ioctl(driver->fd, TICKPROF_IOC_OPEN_IMAGE, (unsigned long)id);

	return fd < 0 ? -errno : fd;
}

static struct tickprof_config config_for(const struct tp_settings *settings,
					 const struct source_target *target)
{
	struct tickprof_config config = {
		.hz = settings->tick ? 0 : settings->hz,
		.idle_hz = settings->idle_hz,
		.depth = settings->depth,
		.follow_pid = settings->pid,
		.max_overhead_permille = settings->max_overhead_permille,
	};

	if (settings->ring_bytes)
		for (config.ring_bytes = 1;
		     config.ring_bytes < settings->ring_bytes;)
			config.ring_bytes *= 2;
	if (settings->tick)
		config.flags |= TICKPROF_CONFIG_TICK;
	if (settings->boot)
		config.flags |= TICKPROF_CONFIG_BOOT;
	if (target->reaper_pid) {
		config.follow_pid = target->reaper_pid;
		config.flags |= TICKPROF_CONFIG_CHILDREN_ONLY;
	}
	return config;
}

static int explain_refusal(const struct tickprof_config *config, int err,
			   struct tp_error *error)
{
	if (err == -EBUSY)
		return tp_fail(
			error, err,
			"the driver is busy with another recording; wait for it, or end it with `tickctl stop` (or `tickctl record --boot`, after tickprof.boot=1)");
	if (err == -EOPNOTSUPP && config->flags & TICKPROF_CONFIG_BOOT)
		return tp_fail(
			error, err,
			"the driver is a module, which cannot sample the boot; build it into the kernel, and boot with tickprof.boot=1");
	if (err == -ENODATA)
		return tp_fail(
			error, err,
			"the driver holds no samples of the boot; boot with tickprof.boot=1, and collect them once");
	if (err == -ESRCH)
		return tp_fail(error, err,
			       "there is no process %u; check --pid",
			       config->follow_pid);
	if (err == -ENOMEM)
		return tp_fail(
			error, err,
			"the kernel has no memory for the driver's buffers; try a smaller --buffer-size");
	return tp_fail_errno(
		error, err,
		"the driver refused these settings (check --hz, --idle-hz, --depth and --buffer-size)");
}

static int driver_configure(struct driver_source *driver,
			    const struct tp_settings *settings,
			    const struct source_target *target,
			    struct tp_error *error)
{
	driver->config = config_for(settings, target);
	if (driver->unwinder)
		driver->config.flags |= TICKPROF_CONFIG_RULES;
	if (ioctl(driver->fd, TICKPROF_IOC_CONFIGURE, &driver->config))
		return explain_refusal(&driver->config, -errno, error);
	if (driver->config.nr_weights != 1 + 2 * driver->source.nr_events)
		return tp_fail(error, -EPROTO,
			       "the driver gives %u weights for %u events",
			       driver->config.nr_weights,
			       driver->source.nr_events);
	return 0;
}

static void describe(struct driver_source *driver)
{
	struct source *source = &driver->source;
	uint32_t features = driver->info.features;

	source->poll_fd = driver->fd;
	source->period_ns = driver->config.period_ns;
	source->depth = TP_MIN(driver->config.depth, TICKPROF_MAX_DEPTH);
	source->word_size = driver->info.word_size;
	if (driver->config.flags & TICKPROF_CONFIG_TICK)
		source->segment_flags |= TP_SEGMENT_TICK;
	if (!driver->config.follow_pid)
		source->segment_flags |= TP_SEGMENT_SYSTEM_WIDE;
	if (!(features & TICKPROF_FEATURE_HIGH_RES))
		source->segment_flags |= TP_SEGMENT_LOW_RES;
	if (!(features & TICKPROF_FEATURE_KALLSYMS))
		source->segment_flags |= TP_SEGMENT_NO_KALLSYMS;
}

static int make_tables(struct driver_source *driver,
		       const struct tp_settings *settings,
		       struct tp_error *error)
{
	struct images *images = images_new();

	if (!images)
		return tp_fail_errno(error, -ENOMEM, "cannot start sampling");
	driver->source.images = images;
	images_set_opener(images, open_image, driver);
	/* Without the memory for one, frame pointers have to do. */
	if (settings->unwind == TP_UNWIND_AUTO)
		driver->unwinder = unwinder_new(images, driver->fd);
	return 0;
}

int driver_source_open(struct source **source,
		       const struct tp_settings *settings,
		       const struct source_target *target,
		       const struct tp_log *log, struct tp_error *error)
{
	struct driver_source *driver = calloc(1, sizeof(*driver));
	int err;

	if (!driver)
		return tp_fail_errno(error, -ENOMEM, "cannot start sampling");
	driver->source.ops = &driver_ops;
	driver->source.name = "driver";
	driver->own_pid = (uint32_t)getpid();
	driver->fd = tp_device_open(&driver->info, error);
	err = TP_MIN(driver->fd, 0);
	if (!err)
		err = make_tables(driver, settings, error);
	if (!err)
		err = events_select(&driver->events, &driver->source,
				    driver->fd, settings, log, error);
	if (!err)
		err = driver_configure(driver, settings, target, error);
	if (!err)
		err = driver_rings_map(driver, error);
	if (!err && settings->boot)
		err = driver_boot_collect(driver, error);
	if (err) {
		if (driver->fd < 0)
			err = -ENODEV;
		driver_close(&driver->source);
		return err;
	}
	describe(driver);
	if (!settings->tick && tp_settings_given(settings, "hz") &&
	    driver->config.flags & TICKPROF_CONFIG_TICK &&
	    driver->config.hz < settings->hz)
		tp_warn(log,
			"sampling at %u Hz, not %u: this kernel has no high-resolution timers (CONFIG_HIGH_RES_TIMERS)",
			driver->config.hz, settings->hz);
	*source = &driver->source;
	return 0;
}
