// SPDX-License-Identifier: GPL-2.0-or-later
/* A sampler with no reader, from the first timer interrupt until collected. */
/* lint-flags: -UMODULE -DCONFIG_TICKPROF */
#undef pr_fmt
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/init.h>
#include <linux/log2.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "kernel/boot/boot.h"
#include "kernel/boot/mark.h"
#include "kernel/boot/marks.h"
#include "kernel/compat/compat.h"
#include "kernel/images/text.h"
#include "kernel/sampler/sampler.h"

/*
 * A boot spends long waiting for devices. Sample that slowly, to save the ring.
 */
#define IDLE_HZ 100
#define MAX_SECONDS 3600U

static bool boot;
module_param(boot, bool, 0444);
static char *boot_buffer;
module_param(boot_buffer, charp, 0444);
static unsigned int boot_hz;
module_param(boot_hz, uint, 0444);
static unsigned int boot_seconds = 60;
module_param(boot_seconds, uint, 0444);

/* Guards the variables below, once there are other threads. */
static DEFINE_MUTEX(lock);
static struct tp_sampler *sampler;
static u64 start_ns, end_ns;
static bool lent, yields;

static void stop_sampling(void)
{
	lockdep_assert_held(&lock);
	if (!sampler || end_ns)
		return;
	tp_sampler_run(sampler, false);
	end_ns = ktime_get_ns();
}

static void time_is_up(struct work_struct *work)
{
	mutex_lock(&lock);
	stop_sampling();
	mutex_unlock(&lock);
}

static DECLARE_DELAYED_WORK(deadline, time_is_up);

static int check_at_hand(void)
{
	lockdep_assert_held(&lock);
	if (!sampler)
		return -ENODATA;
	return lent ? -EBUSY : 0;
}

/* Nothing is sampled after the first reader comes, so no record is overwritten. */
static void rewind_sampler(void)
{
	unsigned int cpu;

	tp_notes_rewind(&sampler->images.registry.notes);
	for_each_possible_cpu(cpu) {
		struct tp_cpu_buffer *buffer =
			per_cpu_ptr(sampler->buffers.cpus, cpu);

		WRITE_ONCE(buffer->ring.page->tail, 0);
	}
}

struct tp_sampler *tp_boot_lend(void)
{
	struct tp_sampler *result;

	mutex_lock(&lock);
	result = ERR_PTR(check_at_hand());
	if (!result) {
		stop_sampling();
		rewind_sampler();
		lent = true;
		result = sampler;
	}
	mutex_unlock(&lock);
	return result;
}

void tp_boot_take_back(void)
{
	mutex_lock(&lock);
	lent = false;
	mutex_unlock(&lock);
}

static void free_sampler(void)
{
	lockdep_assert_held(&lock);
	tp_sampler_destroy(sampler);
	sampler = NULL;
}

long tp_boot_done(unsigned long fate)
{
	int error;

	if (fate != TICKPROF_BOOT_FREE && fate != TICKPROF_BOOT_YIELD)
		return -EINVAL;
	mutex_lock(&lock);
	error = check_at_hand();
	if (!error && fate == TICKPROF_BOOT_YIELD)
		yields = true;
	else if (!error)
		free_sampler();
	mutex_unlock(&lock);
	return error;
}

void tp_boot_make_way(void)
{
	mutex_lock(&lock);
	if (yields && !check_at_hand())
		free_sampler();
	mutex_unlock(&lock);
}

long tp_boot_ioctl(void __user *argument)
{
	struct tickprof_boot result;
	int error;

	if (copy_from_user(&result, argument, sizeof(result)))
		return -EFAULT;
	mutex_lock(&lock);
	result.start_ns = start_ns;
	result.end_ns = end_ns;
	mutex_unlock(&lock);
	error = result.end_ns ? tp_marks_read(&result) : -ENODATA;
	if (error)
		return error;
	return copy_to_user(argument, &result, sizeof(result)) ? -EFAULT : 0;
}

static int __init start_sampling(void)
{
	u64 bytes = boot_buffer ? memparse(boot_buffer, NULL) : SZ_2M;
	struct tickprof_config config = {
		.flags = TICKPROF_CONFIG_BOOT,
		.hz = boot_hz,
		.idle_hz = IDLE_HZ,
		.ring_bytes = rounddown_pow_of_two(
			clamp_t(u64, bytes, 1, TICKPROF_MAX_RING_BYTES)),
	};
	struct tp_sampler *created;
	int error;

	tp_text_init();
	error = tp_timers_init();
	if (error)
		return error;
	created = tp_sampler_create(&config, NULL);
	if (IS_ERR(created))
		return PTR_ERR(created);
	start_ns = ktime_get_ns();
	error = tp_sampler_run(created, true);
	if (error) {
		tp_sampler_destroy(created);
		return error;
	}
	sampler = created;
	schedule_delayed_work(&deadline, min(boot_seconds, MAX_SECONDS) * HZ);
	return 0;
}

/* The earliest hook that needs no patch: interrupts have just come on. */
static int __init tp_boot_init(void)
{
	int error = boot ? start_sampling() : 0;

	if (error)
		pr_warn("cannot sample the boot (error %d); check tickprof.boot_buffer and tickprof.boot_hz\n",
			error);
	if (!sampler)
		tp_marks_close();
	return 0;
}
tp_first_initcall(tp_boot_init);

/* A level's _sync calls come after all its others, whatever the link order. */
#define MARK_AFTER(level, name)                    \
	static int __init mark_after_##level(void) \
	{                                          \
		tickprof_mark(name);               \
		return 0;                          \
	}                                          \
	level##_initcall_sync(mark_after_##level)

MARK_AFTER(core, "postcore initcalls");
MARK_AFTER(postcore, "arch initcalls");
MARK_AFTER(arch, "subsys initcalls");
MARK_AFTER(subsys, "fs initcalls");
MARK_AFTER(fs, "device initcalls");
MARK_AFTER(device, "late initcalls");
MARK_AFTER(late, "after initcalls");
