// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/record/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/device/device.h"
#include "lib/device/memory.h"
#include "utils/common/message.h"
#include "utils/common/output_file.h"
#include "utils/tickctl/client.h"
#include "utils/tickctl/record/child.h"
#include "utils/tickctl/verbs.h"

#define MAX_COMMAND_TEXT 255

struct board_recording {
	const struct recording_options *options;
	struct output_file output;
	struct child child;
	int daemon_fd;
	uint64_t deadline_ns;
};

static void add_command(struct tp_message *request, char *const *command)
{
	struct tp_buffer text = { 0 };

	for (; *command && text.size < MAX_COMMAND_TEXT; command++)
		tp_put_format(&text, "%s%.*s", text.size ? " " : "",
			      MAX_COMMAND_TEXT, *command);
	tp_message_add(request, "command", tp_buffer_string(&text));
	tp_buffer_free(&text);
}

static int start_sampling(struct board_recording *recording,
			  struct tp_error *error)
{
	const struct recording_options *options = recording->options;
	struct tp_message request;
	int err;

	tp_message_init(&request, "start");
	tp_message_add_settings(&request, &options->settings);
	tp_message_add(&request, "output", recording->output.name);
	tp_message_add_number(&request, "frees",
			      output_file_frees(&recording->output));
	tp_message_add_number(&request, "duration-ns", options->duration_ns);
	if (options->command)
		add_command(&request, options->command);
	if (options->command && !options->everything &&
	    !options->settings.pids.count) {
		tp_message_add_number(&request, "command-pid",
				      (uint64_t)recording->child.pid);
		tp_message_add_number(&request, "reaper-pid",
				      (uint64_t)getpid());
	}
	err = client_exchange(recording->daemon_fd, &request, NULL, error);
	recording->deadline_ns = NO_DEADLINE;
	if (options->duration_ns)
		recording->deadline_ns =
			tp_clock_ns(CLOCK_MONOTONIC) + options->duration_ns;
	return err;
}

/* Returns 0 once the command is running, or else the status to exit with. */
static int begin(struct board_recording *recording)
{
	const struct recording_options *options = recording->options;
	struct tp_error error;
	int status;

	if (options->command) {
		status = child_spawn(&recording->child, options->command,
				     !strcmp(options->output, "-"));
		if (status)
			return status;
	} else {
		tp_memory_volunteer();
	}
	/* The file has its name before the command can hang the board. */
	if (start_sampling(recording, &error) ||
	    output_file_install(&recording->output, &error)) {
		print_error("%s", error.text);
		child_abandon(&recording->child);
		return EXIT_OWN_FAILURE;
	}
	if (options->command)
		return child_release(&recording->child);
	if (!options->duration_ns && !options->quiet)
		print_note("recording; press Ctrl-C to end");
	return 0;
}

/* Returns whether the wait ended because that process did. 0 is no process. */
static bool outlive(struct board_recording *recording, uint32_t pid)
{
	struct pollfd fds[] = {
		{ .fd = recording->daemon_fd, .events = POLLIN },
		{ .fd = pid ? watch_process(pid) : -1, .events = POLLIN },
	};

	if (pid && fds[1].fd < 0 && errno == ESRCH)
		return true;
	child_wait_for(&recording->child, fds, ARRAY_SIZE(fds),
		       recording->deadline_ns);
	if (fds[1].fd >= 0)
		close(fds[1].fd);
	return fds[1].revents;
}

static void wait_for_end(struct board_recording *recording)
{
	const struct tp_pids *pids = &recording->options->settings.pids;
	uint32_t i = 0;

	while (outlive(recording, pids->items[i]) && ++i < pids->count)
		continue;
}

static void dismiss_daemon(struct board_recording *recording)
{
	shutdown(recording->daemon_fd, SHUT_WR);
	client_await_exit(recording->daemon_fd);
}

static int end_sampling(struct board_recording *recording,
			struct tp_status *status)
{
	struct tp_error error;
	int err;

	/* The daemon ends the recording when we close our side of the socket. */
	shutdown(recording->daemon_fd, SHUT_WR);
	err = client_exchange(recording->daemon_fd, NULL, status, &error);
	if (err != -ETIMEDOUT)
		dismiss_daemon(recording);
	return exit_status(err, &error);
}

/* We cannot know whether what went into a pipe was stored at its other end. */
static void give_up_boot_samples(const struct board_recording *recording,
				 const struct tp_status *status)
{
	bool all_stored = recording->output.is_stored && !status->gaps[0];
	struct tp_error error;

	if (tp_device_boot_done(all_stored ? TICKPROF_BOOT_FREE :
					     TICKPROF_BOOT_YIELD,
				&error))
		print_warning("%s", error.text);
}

static int end_command(struct board_recording *recording)
{
	struct child *child = &recording->child;

	if (!child->pid)
		return 0;
	/* Sampling may have ended early, but the user's work goes on. */
	child_wait_for(child, NULL, 0, recording->deadline_ns);
	if (child->ended)
		return child->status;
	child_terminate(child);
	/* Its end was asked for, and is no failure. */
	if (child->status == 128 + SIGTERM || child->status == 128 + SIGKILL)
		return 0;
	return child->status;
}

static void print_outcome(const struct board_recording *recording,
			  const struct tp_status *status)
{
	char size[24];

	warn_of_losses(status);
	if (!recording->options->quiet)
		print_note("wrote %" PRIu64 " sample%s (%s) to %s",
			   status->kept, status->kept == 1 ? "" : "s",
			   spell_size(status->size, size),
			   recording->output.name);
}

static int open_output(struct board_recording *recording,
		       struct tp_error *error)
{
	const struct recording_options *options = recording->options;

	if (options->stream)
		return output_file_share(&recording->output,
					 options->stream->fd, "the host",
					 error);
	return output_file_open(&recording->output, options->output, error);
}

int recording_run(const struct recording_options *options)
{
	struct board_recording recording = { .options = options };
	struct tp_status status;
	struct tp_error error;
	int result, err;

	if (exit_status(open_output(&recording, &error), &error))
		return EXIT_OWN_FAILURE;
	child_catch_signals();
	/* Before we adopt orphans, or it would be sampled as one of them. */
	recording.daemon_fd = launch_daemon(recording.output.fd, &error);
	if (recording.daemon_fd < 0) {
		print_error("%s", error.text);
		output_file_discard(&recording.output);
		return EXIT_OWN_FAILURE;
	}
	result = begin(&recording);
	if (result) {
		dismiss_daemon(&recording);
		output_file_discard(&recording.output);
		return result;
	}
	output_file_confirm(&recording.output);
	if (options->stream)
		tp_write_all(options->stream->started_fd, "", 1);
	wait_for_end(&recording);
	err = end_sampling(&recording, &status);
	result = end_command(&recording);
	child_reap(&recording.child);
	if (result && !err)
		output_file_note_failure(&recording.output);
	if (exit_status(output_file_finish(&recording.output, &error), &error))
		return EXIT_OWN_FAILURE;
	if (err)
		return EXIT_OWN_FAILURE;
	if (options->settings.boot)
		give_up_boot_samples(&recording, &status);
	if (options->stream)
		options->stream->whole = true;
	print_outcome(&recording, &status);
	return result;
}
