// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A timer signal draws the line, so that slow work anywhere, even inside
 * libbfd, shows without knowing of it.
 */
#include "utils/tickprof/views/progress.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "utils/common/message.h"

#define WIPE "\033[K"

static const char *volatile current_stage;
static volatile sig_atomic_t seconds;
static volatile sig_atomic_t drawn;

static void say(const char *text)
{
	tp_write_all(STDERR_FILENO, text, strlen(text));
}

static void draw(int signal)
{
	char digits[12] = "", *first = &digits[sizeof(digits) - 1];
	const char *stage = current_stage;
	int saved_errno = errno;

	if (!stage)
		return;
	seconds = seconds + 1;
	for (int left = seconds; left; left /= 10)
		*--first = (char)('0' + left % 10);
	say(stage);
	say("... ");
	say(first);
	say(" s" WIPE "\r");
	drawn = true;
	errno = saved_errno;
}

static void set_timer(time_t interval)
{
	const struct itimerval timer = { { interval, 0 }, { interval, 0 } };

	setitimer(ITIMER_REAL, &timer, NULL);
}

static void wipe(void)
{
	if (drawn)
		say(WIPE);
	drawn = false;
}

void progress_stage(const char *stage)
{
	const struct sigaction action = { .sa_handler = draw,
					  .sa_flags = SA_RESTART };
	const char *terminal = getenv("TERM");

	if (!isatty(STDERR_FILENO) || (terminal && !strcmp(terminal, "dumb")))
		return;
	if (!current_stage) {
		seconds = 0;
		wipe_before_messages(wipe);
		sigaction(SIGALRM, &action, NULL);
		set_timer(1);
	}
	current_stage = stage;
}

void progress_end(void)
{
	if (!current_stage)
		return;
	current_stage = NULL;
	set_timer(0);
	wipe();
}
