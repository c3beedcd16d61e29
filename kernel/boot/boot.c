// SPDX-License-Identifier: GPL-2.0-or-later
/* A session with no reader, from the first timer interrupt until collected. */
/* lint-flags: -UMODULE -DCONFIG_TICKPROF */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/init.h>
#include <linux/log2.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "kernel/boot/boot.h"
#include "kernel/boot/mark.h"
#include "kernel/session.h"
#include "kernel/text.h"

/* A boot waits for its devices a lot, and that need not fill the buffer. */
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

static DEFINE_MUTEX(lock); /* for these three, once there are other threads */
static struct tp_session *session;
static u64 start_ns, end_ns;

static void stop_sampling(void)
{
	lockdep_assert_held(&lock);
	if (!session || end_ns)
		return;
	tp_session_run(session, false);
	end_ns = ktime_get_ns();
}

static void time_is_up(struct work_struct *work)
{
	mutex_lock(&lock);
	stop_sampling();
	mutex_unlock(&lock);
}

static DECLARE_DELAYED_WORK(deadline, time_is_up);

struct tp_session *tp_boot_hand_over(void)
{
	struct tp_session *handed;

	mutex_lock(&lock);
	stop_sampling();
	handed = session;
	session = NULL;
	mutex_unlock(&lock);
	return handed ?: ERR_PTR(-ENODATA);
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
	struct tp_session *created;
	int error;

	tp_text_init();
	error = tp_timers_init();
	if (error)
		return error;
	created = tp_session_create(&config, NULL);
	if (IS_ERR(created))
		return PTR_ERR(created);
	start_ns = ktime_get_ns();
	error = tp_session_run(created, true);
	if (error) {
		tp_session_destroy(created);
		return error;
	}
	session = created;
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
	if (!session)
		tp_marks_close();
	return 0;
}
console_initcall(tp_boot_init);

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
