// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "daemon/source/driver/driver.h"
#include "lib/device/ration.h"
#include "lib/device/device.h"
#include "lib/device/trust.h"

#define LEAST_RING_BYTES (32U << 10)
/* The driver's and the writer's defaults, which we override only if memory is short. */
#define USUAL_RING_BYTES (256U << 10)
#define LARGEST_DEFAULT_RING_BYTES (2U << 20)
#define USUAL_RULE_CACHE_BYTES (512U << 10)
#define MAX_PASSES 3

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

static void driver_settle(struct source *source)
{
	ioctl(driver_of(source)->fd, TICKPROF_IOC_SETTLE, 0UL);
}

static void driver_drain(struct source *source, const struct source_sink *sink)
{
	struct driver_source *driver = driver_of(source);

	/* Withheld samples may need the notes of this round. */
	for (int pass = 0; pass < MAX_PASSES; pass++) {
		driver_rings_snapshot(driver);
		driver_notes_read(driver, sink);
		driver_rings_consume(driver, sink);
		if (!driver_rings_withhold(driver))
			break;
	}
	unwinder_end_round(source->unwinder);
	driver_notes_end_round(driver);
}

static void driver_pace(struct source *source, uint32_t stride,
			struct source_cost *cost)
{
	struct tickprof_pace pace = { .stride = stride };

	if (ioctl(driver_of(source)->fd, TICKPROF_IOC_PACE, &pace))
		return;
	cost->interrupt_ns += pace.interrupt_ns;
	cost->worker_ns += pace.worker_ns;
	cost->stride = pace.stride;
}

static int driver_name_frame(struct source *source, uint64_t frame,
			     struct tp_writer *writer)
{
	return driver_names_write(driver_of(source), frame, writer);
}

static int driver_begin_run(struct source *source, struct tp_writer *writer)
{
	return driver_boot_write(driver_of(source), writer);
}

static void driver_close(struct source *source)
{
	struct driver_source *driver = driver_of(source);

	unwinder_free(source->unwinder);
	events_free(driver->events);
	driver_notes_free(driver);
	driver_names_free(driver);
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
	.settle = driver_settle,
	.drain = driver_drain,
	.pace = driver_pace,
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
		.follow_pid = settings->pids.items[0],
		.max_overhead_permille = settings->max_overhead_permille,
	};

	if (settings->ring_bytes)
		for (config.ring_bytes = 1;
		     config.ring_bytes < settings->ring_bytes;)
			config.ring_bytes *= 2;
	if (target->duration_ns / TP_NS_PER_MS < UINT32_MAX)
		config.duration_ms =
			(uint32_t)((target->duration_ns + TP_NS_PER_MS - 1) /
				   TP_NS_PER_MS);
	if (settings->tick)
		config.flags |= TICKPROF_CONFIG_TICK;
	if (settings->boot)
		config.flags |= TICKPROF_CONFIG_BOOT;
	if (settings->wall)
		config.flags |= TICKPROF_CONFIG_WALL;
	if (settings->arguments)
		config.flags |= TICKPROF_CONFIG_ARGUMENTS;
	if (target->reaper_pid) {
		config.follow_pid = target->reaper_pid;
		config.flags |= TICKPROF_CONFIG_CHILDREN_ONLY;
	}
	return config;
}

static int fit_to_memory(struct driver_source *driver,
			 const struct tp_settings *settings,
			 const struct tp_log *log, struct tp_error *error)
{
	struct tickprof_config *config = &driver->config;
	struct tp_ration ration;
	int err = tp_ration_plan(&ration, settings, driver->info.nr_cpus,
				 LEAST_RING_BYTES, error);

	/* The boot's rings and caches exist already. */
	if (err || settings->boot)
		return err;
	if (!config->ring_bytes &&
	    ration.ring_bytes < LARGEST_DEFAULT_RING_BYTES)
		config->ring_bytes = USUAL_RING_BYTES;
	config->ring_bytes =
		(uint32_t)tp_ration_fit_ring(&ration, config->ring_bytes, log);
	/* The driver raises this to its minimum; 0 would ask for the default. */
	if (ration.cache_bytes < USUAL_RULE_CACHE_BYTES)
		config->rule_cache_bytes = (uint32_t)ration.cache_bytes + 1;
	if (ration.max_nodes < TP_DEFAULT_MAX_NODES)
		driver->source.max_nodes = ration.max_nodes;
	return 0;
}

static int explain_refusal(const struct tickprof_config *config, int err,
			   struct tp_error *error)
{
	if (err == -EBUSY && config->flags & TICKPROF_CONFIG_BOOT)
		return tp_fail(
			error, err,
			"another `tickctl record --boot` is collecting the samples; wait for it");
	if (err == -EBUSY)
		return tp_fail(
			error, err,
			"the driver is busy: it serves %d recordings at once, with a --max-overhead of 100 in all; end one (after tickprof.boot=1, run `tickctl record --boot`)",
			TICKPROF_MAX_SAMPLERS);
	if (err == -EEXIST)
		return tp_fail(
			error, err,
			"only one recording or session at a time can use --pid; end the other, or record the whole system");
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
			    const struct tp_log *log, struct tp_error *error)
{
	int err;

	driver->config = config_for(settings, target);
	err = fit_to_memory(driver, settings, log, error);
	if (err)
		return err;
	if (driver->source.unwinder)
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
	/* A dozing CPU cannot tell which task had the time that it missed. */
	source->may_miss_tasks =
		driver->config.follow_pid && driver->config.idle_hz;
	if (driver->config.flags & TICKPROF_CONFIG_TICK)
		source->segment_flags |= TP_SEGMENT_TICK;
	if (driver->config.flags & TICKPROF_CONFIG_WALL)
		source->segment_flags |= TP_SEGMENT_WALL;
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
	/* With no memory for an unwinder, only frame pointers are followed. */
	if (settings->unwind == TP_UNWIND_AUTO)
		driver->source.unwinder = unwinder_new(images, driver->fd);
	return 0;
}

/* The configuration has room for the first only. */
static int follow_other_pids(int fd, const struct tp_pids *pids,
			     struct tp_error *error)
{
	for (uint32_t i = 1; i < pids->count; i++)
		if (ioctl(fd, TICKPROF_IOC_FOLLOW,
			  (unsigned long)pids->items[i]))
			return tp_fail(
				error, -errno,
				errno == ESRCH ?
					"there is no process %u; check --pid" :
					"the driver can follow process %u only if --pid names it first",
				pids->items[i]);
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
	driver->fd = tp_device_open(&driver->info, error);
	err = TP_MIN(driver->fd, 0);
	if (!err)
		err = make_tables(driver, settings, error);
	if (!err)
		err = events_select(&driver->events, &driver->source,
				    driver->fd, settings, log, error);
	if (!err)
		err = driver_configure(driver, settings, target, log, error);
	if (!err)
		err = follow_other_pids(driver->fd, &settings->pids, error);
	if (!err)
		err = driver_rings_map(driver, error);
	if (!err && settings->boot)
		err = driver_boot_collect(driver, error);
	if (err) {
		if (driver->fd < 0 && err != TP_UNTRUSTED)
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
