// SPDX-License-Identifier: GPL-2.0-or-later
/* The board's end of `tickprof --via`: runs `record`, and frames its output. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/device/memory.h"
#include "lib/transfer/link.h"
#include "utils/common/message.h"
#include "utils/tickctl/record/child.h"
#include "utils/tickctl/record/recording.h"
#include "utils/tickctl/verbs.h"

/* How long the command may take over a hang-up before it is killed. */
#define GRACE_MS 3000
/* How long a terminal waits for the request: the most that VTIME can hold. */
#define REQUEST_DECISECONDS 255

/* The last two carry one byte each, when the recording gets that far. */
enum stream {
	SAMPLES,
	OUTPUT,
	ERRORS,
	STARTED,
	WHOLE,
	NR_STREAMS
};

struct remote {
	struct tp_link link;
	struct tp_buffer words;
	bool go;
	pid_t recorder; /* also its process group */
	struct pollfd fds[NR_STREAMS + 1];
};

static int obey(struct remote *remote, uint8_t type, struct tp_cursor *payload)
{
	uint32_t timeout_ms;

	switch (type) {
	case TP_LINK_ARGUMENTS:
		tp_put_bytes(&remote->words, payload->data, payload->size);
		return remote->words.size > TP_LINK_MAX_ARGUMENTS ? -E2BIG : 0;
	case TP_LINK_GO:
		timeout_ms = tp_get_u32(payload);
		remote->link.timeout_ms = (int)TP_MIN(timeout_ms, INT32_MAX);
		remote->go = true;
		return 0;
	case TP_LINK_INTERRUPT:
		if (!remote->recorder)
			return -ECANCELED;
		kill(-remote->recorder, SIGINT);
		return 0;
	case TP_LINK_HANG_UP:
		return -ECANCELED;
	case TP_LINK_PULSE:
		return tp_link_send(&remote->link, TP_LINK_PULSE, NULL, 0);
	default:
		return 0;
	}
}

static int hear_host(struct remote *remote)
{
	int err = tp_link_receive(&remote->link);
	struct tp_cursor payload;
	uint8_t type;

	while (!err && tp_link_take(&remote->link, &type, &payload))
		err = obey(remote, type, &payload);
	return err;
}

static int record(struct tp_buffer *words, int pipes[NR_STREAMS][2])
{
	static char verb[] = "record";
	TP_VEC(char *) argv = { 0 };
	bool enough = tp_vec_push(&argv, verb);
	struct recording_stream stream = { .fd = pipes[SAMPLES][1],
					   .started_fd = pipes[STARTED][1] };
	struct recording_options options = { .stream = &stream };
	int status = EXIT_OWN_FAILURE;

	tp_buffer_string(words);
	for (size_t at = 0; enough && at < words->size;
	     at += strlen((char *)words->data + at) + 1)
		enough = tp_vec_push(&argv, (char *)words->data + at);
	if (enough && !words->failed && tp_vec_push(&argv, NULL))
		status = verb_run(&record_verb, argv.items, &options);
	if (stream.whole)
		tp_write_all(pipes[WHOLE][1], "", 1);
	tp_vec_free(&argv);
	return status;
}

static _Noreturn void become_recorder(struct remote *remote,
				      int pipes[NR_STREAMS][2])
{
	int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
	sigset_t none;

	/* The host shields its transport from Ctrl-C, and we may be its child. */
	sigemptyset(&none);
	signal(SIGINT, SIG_DFL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	for (size_t i = 0; i < NR_STREAMS; i++)
		close(pipes[i][0]);
	if (null < 0)
		close(STDIN_FILENO);
	else
		dup2(null, STDIN_FILENO);
	dup2(pipes[OUTPUT][1], STDOUT_FILENO);
	dup2(pipes[ERRORS][1], STDERR_FILENO);
	_exit(record(&remote->words, pipes));
}

static int start_recorder(struct remote *remote)
{
	int pipes[NR_STREAMS][2];

	for (size_t i = 0; i < NR_STREAMS; i++)
		if (pipe2(pipes[i], O_CLOEXEC))
			return -errno;
	remote->recorder = fork();
	if (remote->recorder < 0)
		return -errno;
	if (!remote->recorder)
		become_recorder(remote, pipes);
	tp_memory_volunteer();
	for (size_t i = 0; i < NR_STREAMS; i++) {
		close(pipes[i][1]);
		remote->fds[i] = (struct pollfd){ pipes[i][0], POLLIN, 0 };
	}
	remote->fds[NR_STREAMS] = (struct pollfd){ remote->link.in, POLLIN, 0 };
	return 0;
}

static int forward(struct remote *remote, enum stream stream)
{
	static const enum tp_link_type types[NR_STREAMS] = {
		TP_LINK_SAMPLES, TP_LINK_STDOUT, TP_LINK_STDERR,
		TP_LINK_STARTED, TP_LINK_WHOLE
	};
	uint8_t bytes[TP_LINK_MAX_PAYLOAD];
	ssize_t got = read(remote->fds[stream].fd, bytes, sizeof(bytes));

	if (got > 0)
		return tp_link_send(&remote->link, types[stream], bytes,
				    (size_t)got);
	close(remote->fds[stream].fd);
	remote->fds[stream].fd = -1;
	return 0;
}

/* The recorder holds the samples' pipe until it exits; orphans, the others. */
static int relay(struct remote *remote)
{
	/* Enough to empty a pipe, though an orphan may keep filling it. */
	unsigned int last_rounds = 32;
	int err = 0;

	while (!err && last_rounds) {
		bool ended = remote->fds[SAMPLES].fd < 0;

		if (poll(remote->fds, ARRAY_SIZE(remote->fds),
			 ended ? 0 : TP_LINK_PULSE_MS) < 0)
			continue;
		last_rounds -= ended;
		for (enum stream i = 0; !err && i < NR_STREAMS; i++)
			if (remote->fds[i].revents)
				err = forward(remote, i);
		if (!err && remote->fds[NR_STREAMS].revents)
			err = hear_host(remote);
		if (!err && tp_link_is_silent(&remote->link))
			err = -ETIMEDOUT;
	}
	return err;
}

/* With nobody to hear it, nothing may go on sampling, whatever it ignores. */
static void hang_up(struct remote *remote)
{
	const unsigned int step_ms = 20;

	for (size_t i = 0; i < NR_STREAMS; i++)
		if (remote->fds[i].fd >= 0)
			close(remote->fds[i].fd);
	kill(-remote->recorder, SIGHUP);
	for (unsigned int ms = 0; ms < GRACE_MS; ms += step_ms) {
		if (waitpid(remote->recorder, NULL, WNOHANG))
			return;
		poll(NULL, 0, (int)step_ms);
	}
	kill(-remote->recorder, SIGKILL);
	kill(remote->recorder, SIGKILL);
}

static int serve(struct remote *remote)
{
	int err = start_recorder(remote), status = 0;
	uint8_t result;

	if (err) {
		print_error("cannot start the recorder: %s", strerror(-err));
		return EXIT_OWN_FAILURE;
	}
	/* A write that blocked on a dead link would never time out. */
	fcntl(STDOUT_FILENO, F_SETFL, O_NONBLOCK);
	if (relay(remote)) {
		hang_up(remote);
		return EXIT_OWN_FAILURE;
	}
	waitpid(remote->recorder, &status, 0);
	result = WIFEXITED(status) ? (uint8_t)WEXITSTATUS(status) :
				     EXIT_OWN_FAILURE;
	tp_link_send(&remote->link, TP_LINK_EXIT, &result, sizeof(result));
	return result;
}

static int answer(void)
{
	struct remote remote = {
		.link = { STDIN_FILENO, STDOUT_FILENO, .timeout_ms = -1 },
	};
	int err, status = EXIT_OWN_FAILURE;

	/* We must outlive the link, to end the recording. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	err = tp_write_all(STDOUT_FILENO, TP_LINK_GREETING,
			   strlen(TP_LINK_GREETING));
	while (!err && !remote.go)
		err = hear_host(&remote);
	if (!err)
		status = serve(&remote);
	else if (err != -ECANCELED)
		print_error(
			"no request came on standard input; `docker exec` needs -i, and ssh must not have -n");
	tp_buffer_free(&remote.words);
	tp_buffer_free(&remote.link.received);
	return status;
}

/* Returns false if `fd` is no terminal. */
static bool make_raw(int fd, struct termios *before)
{
	struct termios raw;

	if (tcgetattr(fd, before))
		return false;
	raw = *before;
	cfmakeraw(&raw);
	raw.c_cc[VMIN] = 0;
	raw.c_cc[VTIME] = REQUEST_DECISECONDS;
	return !tcsetattr(fd, TCSANOW, &raw);
}

/* A shell may go on using the terminal after us, so all is left as it was. */
static int run(void *options, const struct tp_arguments *arguments)
{
	int terminal = isatty(STDIN_FILENO) ? STDIN_FILENO : STDOUT_FILENO;
	int flags = fcntl(STDOUT_FILENO, F_GETFL);
	struct termios before;
	bool is_raw = make_raw(terminal, &before);
	int status = answer();

	fcntl(STDOUT_FILENO, F_SETFL, flags);
	if (is_raw)
		tcsetattr(terminal, TCSAFLUSH, &before);
	return status;
}

const struct verb remote_verb = {
	.command.name = "tickctl remote",
	.command.description =
		"The board's end of `tickprof record --via` and `tickprof top --via`. It takes its\n"
		"request on standard input, and is not meant to be run by hand.\n",
	.command.examples =
		"  tickprof record --via 'ssh root@board' -a --duration 10   # on the host\n",
	.summary = "serve `tickprof record --via` and `top --via`",
	.run = run,
};
