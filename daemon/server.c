// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "daemon/profiler.h"
#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/control/socket.h"

#define MAX_CLIENTS 8
#define MAX_WARNINGS_SIZE 4096

/* Places in the poll set. The tickctl that started us is the first client. */
enum {
	SOURCE,
	REGIONS,
	LISTENER,
	OUTPUT,
	LAUNCHER,
	NR_FDS = LAUNCHER + MAX_CLIENTS
};

struct server {
	const struct server_options *options;
	struct tp_log log;
	struct tp_listener listener;
	struct pollfd fds[NR_FDS];
	bool launching; /* its request is still to come */
	bool in_request;
	struct tp_buffer warnings; /* for the next reply; each ends in NUL */
	bool done;
	struct profiler profiler;
	struct tp_message message;
};

static volatile sig_atomic_t told_to_end;

static void note_signal(int number)
{
	(void)number;
	told_to_end = 1;
}

/* The ending signals stay blocked except in ppoll(), so that none is missed. */
static void catch_signals(void)
{
	static const int ending[] = { SIGTERM, SIGINT, SIGHUP };
	struct sigaction action = { .sa_handler = note_signal };

	sigemptyset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(ending); i++)
		sigaddset(&action.sa_mask, ending[i]);
	sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(ending); i++)
		sigaction(ending[i], &action, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

static bool is_recording(const struct server *server)
{
	return server->options->output_fd >= 0;
}

void server_print(const char *text)
{
	char line[TP_MESSAGE_SIZE];

	snprintf(line, sizeof(line), "%s", text);
	fprintf(stderr, "tickprofd: %s\n", tp_make_printable(line));
}

static void log_warning(void *data, const char *text)
{
	struct server *server = data;

	if (server->in_request || is_recording(server)) {
		if (server->warnings.size < MAX_WARNINGS_SIZE)
			tp_put_bytes(&server->warnings, text, strlen(text) + 1);
	} else if (server->options->control_fd >= 0) {
		syslog(LOG_DAEMON | LOG_WARNING, "%s", text);
	} else {
		server_print(text);
	}
}

static void reply(struct server *server, int fd, int err,
		  const struct tp_error *error)
{
	const char *warnings = (const char *)server->warnings.data;
	struct tp_message *message = &server->message;
	struct tp_status status;

	tp_message_init_reply(message, err, error);
	for (size_t at = 0; at < server->warnings.size;
	     at += strlen(warnings + at) + 1)
		tp_message_add(message, "warning", warnings + at);
	tp_buffer_free(&server->warnings);
	profiler_status(&server->profiler, &status);
	tp_message_add_status(message, &status);
	tp_control_send(fd, message);
}

static void hang_up(struct pollfd *client)
{
	close(client->fd);
	client->fd = -1;
}

static int handle(struct server *server, struct tp_error *error)
{
	const struct store *store;
	int err;

	server->in_request = true;
	err = request_handle(&server->profiler, &server->message, error);
	if (err != -EXDEV &&
	    !strcmp(tp_message_verb(&server->message), "shutdown")) {
		store = server->profiler.storage.store;
		if (store && store->size)
			tp_warn(&server->log,
				"the samples that --ram kept are dropped");
		server->done = true;
	}
	server->in_request = false;
	return err;
}

/* A connection carries one request. A recording's stays open for the last reply. */
static void serve(struct server *server, struct pollfd *client)
{
	bool is_launcher =
		client == &server->fds[LAUNCHER] && server->launching;
	int err = tp_control_receive(client->fd, &server->message);
	struct tp_error error;

	if (err == -EPIPE && is_recording(server)) {
		server->done = true;
		return;
	}
	if (err == -EPROTONOSUPPORT)
		tp_fail(&error, err,
			"the running tickprofd is of another version; end it with kill");
	else if (err)
		tp_fail_errno(&error, err, "tickprofd cannot read the request");
	else
		err = handle(server, &error);
	/* A daemon that failed at what it was started for doesn't linger. */
	if (err && is_launcher)
		server->done = true;
	/* Before the reply, so that the client's next command finds no daemon. */
	if (server->done)
		tp_control_unlisten(&server->listener);
	reply(server, client->fd, err, &error);
	profiler_end_request(&server->profiler);
	if (is_launcher)
		server->launching = false;
	/* The last client sees its connection close when we exit. */
	if (!is_recording(server) && !server->done)
		hang_up(client);
}

static struct pollfd *free_slot(struct server *server)
{
	for (int i = LAUNCHER; i < NR_FDS; i++)
		if (server->fds[i].fd < 0)
			return &server->fds[i];
	return NULL;
}

static bool wait_for_work(struct server *server)
{
	uint64_t deadline_ns = profiler_deadline(&server->profiler);
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	uint64_t left_ns = deadline_ns - TP_MIN(deadline_ns, now_ns);
	const struct timespec left = {
		.tv_sec = (time_t)(left_ns / TP_NS_PER_S),
		.tv_nsec = (long)(left_ns % TP_NS_PER_S),
	};
	sigset_t none;

	sigemptyset(&none);
	server->fds[SOURCE].fd = profiler_poll_fd(&server->profiler);
	server->fds[REGIONS].fd =
		regions_poll_fd(server->profiler.recorder.regions);
	server->fds[LISTENER].fd = free_slot(server) ? server->listener.fd : -1;
	return ppoll(server->fds, NR_FDS,
		     deadline_ns == NO_DEADLINE ? NULL : &left, &none) >= 0;
}

/* ppoll() lets no signal through while a descriptor is always ready. */
static bool is_told_to_end(void)
{
	sigset_t pending;

	return told_to_end ||
	       (!sigpending(&pending) && sigismember(&pending, SIGTERM) > 0);
}

static void work(struct server *server)
{
	struct pollfd *fds = server->fds;

	profiler_work(&server->profiler,
		      fds[SOURCE].revents || fds[REGIONS].revents);
	for (int i = LAUNCHER; i < NR_FDS && !server->done; i++)
		if (fds[i].fd >= 0 && fds[i].revents)
			serve(server, &fds[i]);
	if (fds[LISTENER].revents && !server->done)
		free_slot(server)->fd = tp_control_accept(&server->listener);
	/* With its reader gone, or nothing more to take, a recording is over. */
	if (fds[OUTPUT].revents && profiler_is_sampling(&server->profiler))
		server->profiler.recorder.error = -EPIPE;
	if (is_recording(server) && !server->launching &&
	    (fds[OUTPUT].revents || !profiler_is_sampling(&server->profiler)))
		server->done = true;
}

/* Started by hand or by an init system, with no tickctl to tell us what to do. */
static int start_alone(struct server *server, struct tp_error *error)
{
	int err = profiler_setup(&server->profiler, server->options->settings,
				 error);

	if (err || server->options->idle)
		return err;
	return profiler_start(&server->profiler, error);
}

static int prepare(struct server *server, struct tp_error *error)
{
	const struct server_options *options = server->options;
	int err = 0;

	server->log = (struct tp_log){ .warn = log_warning, .data = server };
	server->listener = (struct tp_listener){ .fd = -1, .folder_fd = -1 };
	profiler_init(&server->profiler, &server->log, options->output_fd);
	for (int i = 0; i < NR_FDS; i++)
		server->fds[i] = (struct pollfd){ .fd = -1, .events = POLLIN };
	server->fds[OUTPUT] = (struct pollfd){ .fd = options->output_fd };
	server->fds[LAUNCHER].fd = options->control_fd;
	server->launching = options->control_fd >= 0;
	catch_signals();
	if (!is_recording(server))
		err = tp_control_listen(&server->listener, error);
	if (!err && options->control_fd < 0)
		err = start_alone(server, error);
	return err;
}

/* A signal is a normal stop under an init system, and otherwise a failure. */
static int finish(struct server *server, struct tp_error *error)
{
	if (server->done || server->options->control_fd < 0)
		return profiler_stop(&server->profiler, error);
	if (profiler_is_sampling(&server->profiler))
		tp_control_desert(&server->listener);
	return profiler_interrupt(&server->profiler, error);
}

int server_run(const struct server_options *options)
{
	/* Too large for the stack of a small board, and there is only one. */
	static struct server server;
	struct tp_error error;
	int err;

	server.options = options;
	err = prepare(&server, &error);
	if (err && options->control_fd >= 0) {
		tp_control_receive(options->control_fd, &server.message);
		reply(&server, options->control_fd, err, &error);
	}
	while (!err && !server.done && !is_told_to_end())
		if (wait_for_work(&server))
			work(&server);
	if (!err)
		err = finish(&server, &error);
	if (is_recording(&server))
		reply(&server, options->control_fd, err, &error);
	else if (err && options->control_fd < 0)
		server_print(error.text);
	tp_control_unlisten(&server.listener);
	profiler_free(&server.profiler);
	tp_buffer_free(&server.warnings);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
