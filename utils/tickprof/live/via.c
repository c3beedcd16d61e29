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
#include "lib/device/trust.h"
#include "utils/common/message.h"
#include "utils/tickprof/live/kit.h"

#define NAME_SIZE (sizeof(TP_LINK_NAME) - 1)
#define GREETING_SIZE (sizeof(TP_LINK_GREETING) - 1)
#define PATIENCE_MS 5000
#define SSH_FAILURE 255

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP };
static volatile sig_atomic_t nr_interrupts;

static int timeout_ms(const struct request *request)
{
	return (int)(request->timeout_ns / TP_NS_PER_MS);
}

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
				       const char *program,
				       const char *argument)
{
	const char *prefix = via->request->via;
	sigset_t mask = via->waiting_mask;
	struct tp_buffer script = { 0 };

	dup2(in, STDIN_FILENO);
	dup2(out, STDOUT_FILENO);
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	sigaddset(&mask, SIGINT);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	/* env lets the prefix start with VARIABLE=value, as it may in a shell. */
	tp_put_format(&script, "exec env %s \"$@\"", prefix ? prefix : "");
	execl("/bin/sh", "sh", "-c", tp_buffer_string(&script), "tickprof",
	      program, argument, (char *)NULL);
	_exit(127);
}

/* Runs the prefix with those two words added. */
static int start_transport(struct via *via, const char *program,
			   const char *argument)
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
		become_transport(via, down[0], up[1], program, argument);
	if (via->transport < 0)
		err = -errno;
	close(down[0]);
	close(up[1]);
	return err;
}

static bool reap_within(pid_t pid, unsigned int limit_ms, int *status)
{
	const unsigned int step_ms = 5;

	for (unsigned int ms = 0; !waitpid(pid, status, WNOHANG);
	     ms += step_ms) {
		if (ms >= limit_ms)
			return false;
		poll(NULL, 0, (int)step_ms);
	}
	return true;
}

static void reset_link(struct via *via)
{
	via->link = (struct tp_link){ -1, -1,
				      .timeout_ms = timeout_ms(via->request) };
}

/* Returns the transport's status, as from waitpid(). */
static int stop_transport(struct via *via, unsigned int patience_ms)
{
	pid_t pid = via->transport;
	int status = 0;

	if (via->link.out >= 0)
		close(via->link.out);
	if (via->link.in >= 0)
		close(via->link.in);
	tp_buffer_free(&via->link.received);
	reset_link(via);
	via->transport = 0;
	if (pid <= 0 || reap_within(pid, patience_ms, &status))
		return status;
	kill(pid, SIGTERM);
	if (reap_within(pid, PATIENCE_MS / 10, &status))
		return status;
	kill(pid, SIGKILL);
	waitpid(pid, &status, 0);
	return status;
}

static int start_kit(struct via *via)
{
	int err = start_transport(via, KIT_SHELL, KIT_SHELL_OPTION);

	via->seeks_kit = true;
	/* If this fails the transport has ended, which reading will tell. */
	if (!err)
		tp_write_all(via->link.out, kit_script, strlen(kit_script));
	return err;
}

int via_open(struct via *via)
{
	const struct request *request = via->request;
	const char *tickctl = request->tickctl;
	char found[PATH_MAX];
	int err;

	reset_link(via);
	if (!tickctl && !request->via) {
		err = tp_find_program(found, "tickctl", &via->error);
		if (err == TP_UNTRUSTED)
			return err;
		tickctl = err ? NULL : found;
	}
	catch_signals(via);
	/* Naming the kit saves the first try, but never the check. */
	if (request->via && tickctl && !strcmp(tickctl, KIT_TICKCTL))
		err = start_kit(via);
	else
		err = start_transport(via, tickctl ? tickctl : "tickctl",
				      "remote");
	return err ? tp_fail_errno(&via->error, err, "cannot run tickctl") : 0;
}

/*
 * With a terminal, ssh and adb take a tilde that follows a line end for a
 * command to themselves. In a frame of its own, a tilde follows a zero.
 */
static int send_words(struct via *via)
{
	const uint8_t *next = via->request->words.data;
	size_t left = via->request->words.size;
	int err = 0;

	while (!err && left) {
		const uint8_t *tilde = memchr(next, '~', left);
		size_t size = tilde ? TP_MAX((size_t)(tilde - next), 1) : left;

		err = tp_link_send(&via->link, TP_LINK_ARGUMENTS, next, size);
		next += size;
		left -= size;
	}
	return err;
}

static int send_request(struct via *via)
{
	struct request *request = via->request;
	uint8_t timeout[4];
	int err;

	if (*request->command)
		request_add(request, "--", NULL);
	for (const char *const *word = request->command; *word; word++)
		request_add(request, *word, NULL);
	if (request->words.failed ||
	    request->words.size > TP_LINK_MAX_ARGUMENTS)
		return -E2BIG;
	tp_store(timeout, (uint64_t)timeout_ms(request), sizeof(timeout),
		 false);
	err = send_words(via);
	return err ? err :
		     tp_link_send(&via->link, TP_LINK_GO, timeout,
				  sizeof(timeout));
}

/* The offset of the greeting's name, or of what may turn out to be its start. */
static size_t find_name(const struct tp_buffer *received)
{
	size_t at = 0;

	while (at < received->size &&
	       memcmp(received->data + at, TP_LINK_NAME,
		      TP_MIN(received->size - at, NAME_SIZE)) != 0)
		at++;
	return at;
}

/*
 * What comes first is a login's banner, or a shell's complaint: pass it on. In
 * the search for the kit it is the same banner and our own echo: keep it back.
 */
static int await_greeting(struct via *via, bool at_end)
{
	struct tp_link *link = &via->link;
	const uint8_t *bytes = link->received.data;
	size_t size = link->received.size, before = find_name(&link->received);
	bool arrived = size - before >= GREETING_SIZE;

	if (at_end && !arrived)
		before = size;
	if (!via->seeks_kit) {
		tp_write_all(STDERR_FILENO, bytes, before);
		link->taken = before;
	}
	if (!arrived)
		return 0;
	if (memcmp(bytes + before, TP_LINK_GREETING, GREETING_SIZE) != 0)
		return -EILSEQ;
	link->taken = before + GREETING_SIZE;
	via->greeted = true;
	if (via->seeks_kit && !via->request->tickctl)
		print_note("using the kit; --tickctl " KIT_TICKCTL
			   " goes straight to it");
	return send_request(via);
}

static int explain(struct via *via, int err)
{
	const char *prefix = via->request->via ? via->request->via : "env";

	if (err == -ECANCELED)
		return tp_fail(&via->error, err, "interrupted");
	if (err == -EILSEQ)
		return tp_fail(
			&via->error, err,
			"a terminal that tickctl cannot reach changes the bytes that go through '%s'; ask for no terminal at that step, as `ssh -T` does",
			prefix);
	if (err == -EBADMSG)
		return tp_fail(
			&via->error, err,
			"text was written into the link through '%s'; silence what wrote it, or use a prefix that has no terminal",
			prefix);
	if (!via->greeted && via->seeks_kit &&
	    kit_was_refused(&via->link.received))
		return tp_fail(
			&via->error, err,
			"another user could have replaced " KIT_TICKCTL
			" on the board; remove " KIT_FOLDER
			", see that /tmp is sticky, and unpack the kit as the user of '%s'",
			prefix);
	if (!via->greeted)
		return tp_fail(
			&via->error, err,
			"tickctl did not answer through '%s'; check that the prefix can run commands, and use --tickctl if it is neither on the PATH there nor in " KIT_FOLDER,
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

/* After a transport has ended with no greeting. */
static int seek_kit(struct via *via)
{
	int status = stop_transport(via, PATIENCE_MS);

	/* Some transports drop statuses, so only their own failures are told apart. */
	if (!WIFEXITED(status) || WEXITSTATUS(status) == SSH_FAILURE ||
	    WEXITSTATUS(status) == EXIT_OWN_FAILURE)
		return -EPIPE;
	return start_kit(via);
}

static bool may_seek_kit(const struct via *via)
{
	return via->request->via && !via->request->tickctl && !via->greeted &&
	       !via->seeks_kit;
}

/* Read as a frame's header, text gives a type or a size that no frame has. */
static bool text_is_next(const struct tp_link *link)
{
	struct tp_cursor cursor =
		tp_cursor_over(link->received.data, link->received.size, false);

	tp_cursor_seek(&cursor, link->taken);
	if (tp_cursor_left(&cursor) < TP_LINK_HEADER_SIZE)
		return false;
	return tp_get_u8(&cursor) <= ' ' ||
	       tp_get_u16(&cursor) > TP_LINK_MAX_PAYLOAD;
}

/* It may be the reason that tickctl or the transport gives for ending. */
static int refuse_text(struct via *via)
{
	const char *text =
		tp_buffer_string(&via->link.received) + via->link.taken;

	text += strspn(text, " \a\r\n");
	print_note("the link carried: %.*s", (int)strcspn(text, "\r\n"), text);
	return explain(via, -EBADMSG);
}

static int hear_board(struct via *via)
{
	int err = tp_link_receive(&via->link);
	struct tp_cursor payload;
	uint8_t type;

	if (!via->greeted) {
		int greeting_err = await_greeting(via, err);

		err = err ? err : greeting_err;
	}
	if (err == -EPIPE && may_seek_kit(via))
		err = seek_kit(via);
	if (err)
		return explain(via, err);
	while (!err && via->greeted && !via->ended) {
		if (text_is_next(&via->link))
			return refuse_text(via);
		if (!tp_link_take(&via->link, &type, &payload))
			break;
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

void via_close(struct via *via)
{
	if (via->greeted && !via->ended) {
		via->link.timeout_ms = 0;
		tp_link_send(&via->link, TP_LINK_HANG_UP, NULL, 0);
	}
	/* It may be tickctl itself, which needs a moment to end the command. */
	stop_transport(via, via->greeted ? PATIENCE_MS : 0);
}
