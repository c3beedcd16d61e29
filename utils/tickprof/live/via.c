// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/live/via.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/device/device.h"

#define GREETING_SIZE (sizeof(TP_LINK_GREETING) - 1)
#define PATIENCE_MS 5000

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t nr_interrupts;

static void note_interrupt(int number)
{
	nr_interrupts++;
}

void via_interrupt(void)
{
	nr_interrupts++;
}

/* They stay blocked but for the wait, so that none slips in just before it. */
static void catch_signals(struct via *via)
{
	struct sigaction action = { .sa_handler = note_interrupt }, old;

	sigemptyset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++)
		sigaddset(&action.sa_mask, ending_signals[i]);
	sigprocmask(SIG_BLOCK, &action.sa_mask, &via->waiting_mask);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		sigaction(ending_signals[i], &action, &old);
		if (ending_signals[i] == SIGHUP && old.sa_handler == SIG_IGN)
			sigaction(SIGHUP, &old, NULL);
	}
	signal(SIGPIPE, SIG_IGN);
}

/*
 * The transport stays in our process group, where it can ask for a password.
 * Ctrl-C must not end it there, or the last samples would be lost.
 */
static _Noreturn void become_transport(const struct via *via, int in, int out,
				       const char *script, const char *tickctl)
{
	sigset_t mask = via->waiting_mask;

	dup2(in, STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	sigaddset(&mask, SIGINT);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	execl("/bin/sh", "sh", "-c", script, "tickprof", tickctl, "remote",
	      (char *)NULL);
	_exit(127);
}

static int start_transport(struct via *via, const char *script,
			   const char *tickctl)
{
	int down[2], up[2], err = 0;

	if (pipe2(down, O_CLOEXEC))
		return -errno;
	via->link.out = down[1];
	if (pipe2(up, O_CLOEXEC)) {
		close(down[0]);
		return -errno;
	}
	via->link.in = up[0];
	via->transport = fork();
	if (!via->transport)
		become_transport(via, down[0], up[1], script, tickctl);
	if (via->transport < 0)
		err = -errno;
	close(down[0]);
	close(up[1]);
	return err;
}

int via_open(struct via *via)
{
	const struct request *request = via->request;
	const char *tickctl = request->tickctl;
	struct tp_buffer script = { 0 };
	char beside[PATH_MAX];
	int err;

	via->link =
		(struct tp_link){ -1, -1, .timeout_ms = request->timeout_ms };
	if (!tickctl && !request->via &&
	    !tp_path_beside_program(beside, "tickctl") && !access(beside, X_OK))
		tickctl = beside;
	/* env lets the prefix start with VARIABLE=value, as it may in a shell. */
	tp_put_format(&script, "exec env %s \"$@\"",
		      request->via ? request->via : "");
	catch_signals(via);
	err = start_transport(via, tp_buffer_string(&script),
			      tickctl ? tickctl : "tickctl");
	tp_buffer_free(&script);
	return err ? tp_fail_errno(&via->error, err, "cannot run tickctl") : 0;
}

static int send_request(struct via *via)
{
	struct request *request = via->request;
	uint8_t timeout[4];
	int err;

	if (request->command)
		request_add(request, "--", NULL);
	for (const char *const *word = request->command; word && *word; word++)
		request_add(request, *word, NULL);
	if (request->words.failed ||
	    request->words.size > TP_LINK_MAX_ARGUMENTS)
		return -E2BIG;
	tp_store(timeout, (uint64_t)request->timeout_ms, sizeof(timeout),
		 false);
	err = tp_link_send(&via->link, TP_LINK_ARGUMENTS, request->words.data,
			   request->words.size);
	return err ? err :
		     tp_link_send(&via->link, TP_LINK_GO, timeout,
				  sizeof(timeout));
}

/* What comes first is a login's banner, or a shell's complaint: pass it on. */
static int await_greeting(struct via *via, bool at_end)
{
	struct tp_link *link = &via->link;
	const uint8_t *bytes = link->received.data;
	size_t size = link->received.size, before = 0;

	while (before < size &&
	       memcmp(bytes + before, TP_LINK_GREETING,
		      TP_MIN(size - before, GREETING_SIZE)) != 0)
		before++;
	via->greeted = size - before >= GREETING_SIZE;
	if (at_end && !via->greeted)
		before = size;
	link->taken = before + (via->greeted ? GREETING_SIZE : 0);
	tp_write_all(STDERR_FILENO, bytes, before);
	return via->greeted ? send_request(via) : 0;
}

static int explain(struct via *via, int err)
{
	const char *prefix = via->request->via ? via->request->via : "env";

	if (err == -ECANCELED)
		return tp_fail(&via->error, err, "interrupted");
	if (!via->greeted)
		return tp_fail(
			&via->error, err,
			"tickctl did not answer through '%s'; check that the prefix can run commands, and use --tickctl if it is not on the PATH there",
			prefix);
	if (err == -ETIMEDOUT)
		return tp_fail(&via->error, err,
			       "the link through '%s' has been silent for %d s",
			       prefix, via->link.timeout_ms / 1000);
	if (err == -EPIPE)
		return tp_fail(&via->error, err,
			       "the link through '%s' dropped", prefix);
	return tp_fail_errno(&via->error, err, "the link through '%s' failed",
			     prefix);
}

static int hear_board(struct via *via)
{
	int err = tp_link_receive(&via->link);
	struct tp_cursor payload;
	uint8_t type;

	if (!via->greeted) {
		int send_err = await_greeting(via, err);

		err = err ? err : send_err;
	}
	if (err)
		return explain(via, err);
	while (!err && via->greeted && !via->ended &&
	       tp_link_take(&via->link, &type, &payload)) {
		if (type == TP_LINK_EXIT) {
			via->ended = true;
			via->status = tp_get_u8(&payload);
		} else if (type != TP_LINK_PULSE) {
			err = via->take(via, type, payload.data, payload.size);
		}
	}
	return err;
}

/* A send may fail because the board has just finished; reading will tell. */
static int keep_in_touch(struct via *via)
{
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);

	if (nr_interrupts > via->greeted)
		return -ECANCELED;
	if (!via->greeted)
		return 0;
	if (via->nr_interrupts != nr_interrupts)
		tp_link_send(&via->link, TP_LINK_INTERRUPT, NULL, 0);
	via->nr_interrupts = nr_interrupts;
	if (now_ns - via->pulse_ns >= TP_LINK_PULSE_MS * TP_NS_PER_MS / 2) {
		via->pulse_ns = now_ns;
		tp_link_send(&via->link, TP_LINK_PULSE, NULL, 0);
	}
	return tp_link_is_silent(&via->link) ? -ETIMEDOUT : 0;
}

int via_wait(struct via *via, int other_fd)
{
	const struct timespec timeout = { 0,
					  TP_LINK_PULSE_MS * TP_NS_PER_MS / 2 };
	struct pollfd fds[] = { { via->link.in, POLLIN, 0 },
				{ other_fd, POLLIN, 0 } };
	int err = keep_in_touch(via);

	if (err)
		return explain(via, err);
	if (ppoll(fds, ARRAY_SIZE(fds), &timeout, &via->waiting_mask) <= 0)
		return 0;
	err = fds[0].revents ? hear_board(via) : 0;
	return err ? err : fds[1].revents != 0;
}

static bool reap_within(pid_t pid, unsigned int limit_ms)
{
	const unsigned int step_ms = 5;

	for (unsigned int ms = 0; !waitpid(pid, NULL, WNOHANG); ms += step_ms) {
		if (ms >= limit_ms)
			return false;
		poll(NULL, 0, (int)step_ms);
	}
	return true;
}

void via_close(struct via *via)
{
	if (via->link.out >= 0)
		close(via->link.out);
	if (via->link.in >= 0)
		close(via->link.in);
	tp_buffer_free(&via->link.received);
	/* It may be tickctl itself, which needs a moment to end the command. */
	if (via->transport <= 0 ||
	    reap_within(via->transport, via->greeted ? PATIENCE_MS : 0))
		return;
	kill(via->transport, SIGTERM);
	if (reap_within(via->transport, PATIENCE_MS / 10))
		return;
	kill(via->transport, SIGKILL);
	waitpid(via->transport, NULL, 0);
}
