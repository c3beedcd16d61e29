// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "utils/common/message.h"
#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static int run_start(void *settings, const struct tp_arguments *arguments)
{
	struct tp_status status;
	struct tp_error error;
	int err = client_start(settings, &status, &error);

	if (!err)
		print_note("sampling at %" PRIu32 " Hz into %s%s",
			   status_hz(&status),
			   status.in_ram ? "memory" : status.session_dir,
			   status.in_ram ? "" : "/samples/current");
	return exit_status(err, &error);
}

static int run_stop(void *options, const struct tp_arguments *arguments)
{
	struct tp_status status;
	struct tp_error error;
	int err = client_stop(session_dir_of(options), &status, &error);

	warn_of_losses(&status);
	if (err == -ESRCH && !status.died)
		return print_failure(
			"tickprofd is not running, so no session is to be stopped; Ctrl-C or SIGTERM ends a `tickctl record`");
	return exit_status(err, &error);
}

static int run_dump(void *options, const struct tp_arguments *arguments)
{
	struct tp_status status;
	struct tp_error error;
	int err = client_dump(session_dir_of(options), &status, &error);

	warn_of_losses(&status);
	return exit_status(err, &error);
}

/* `keep` is client_save() or client_snapshot(). */
static int keep_under_name(int (*keep)(const char *, const char *,
				       struct tp_status *, struct tp_error *),
			   void *options, const struct tp_arguments *arguments)
{
	const char *verb = arguments->argv[0], *name = arguments->operands[0];
	struct tp_status status;
	struct tp_error error;
	int err;

	if (!name)
		return print_misuse("%s needs a name, as in `tickctl %s run1`",
				    verb, verb);
	err = keep(session_dir_of(options), name, &status, &error);
	if (!err)
		print_note("saved %s/samples/%s", status.session_dir, name);
	return exit_status(err, &error);
}

static int run_save(void *options, const struct tp_arguments *arguments)
{
	return keep_under_name(client_save, options, arguments);
}

static int run_snapshot(void *options, const struct tp_arguments *arguments)
{
	return keep_under_name(client_snapshot, options, arguments);
}

static int run_reset(void *options, const struct tp_arguments *arguments)
{
	struct tp_error error;

	return exit_status(client_reset(session_dir_of(options), &error),
			   &error);
}

static int run_shutdown(void *options, const struct tp_arguments *arguments)
{
	struct tp_status status;
	struct tp_error error;
	int err = client_shutdown(session_dir_of(options), &status, &error);

	warn_of_losses(&status);
	return exit_status(err == -ESRCH && !status.died ? 0 : err, &error);
}

#define ON_THE_SESSION                       \
	.command.options = only_session_dir, \
	.options_size = sizeof(struct session_options)

/* A small verb is a whole row here. A large one has a file of its own. */
static const struct verb *const verbs[] = {
	&record_verb,
	&summary_verb,
	&send_verb,
	&doctor_verb,
	&remote_verb,
	&(const struct verb){
		.command.name = "tickctl start",
		.command.synopsis = "[SETTINGS]",
		.command.description =
			"Samples the whole system into SESSION_DIR/samples/current, adding to what is\n"
			"there. It loads the driver and starts the daemon if need be. After a stop, a\n"
			"start with no settings goes on with the same ones.\n",
		.command.examples = "  tickctl start --hz 250 --max-size 2M\n",
		.command.options = only_settings,
		.options_size = sizeof(struct tp_settings),
		.summary = "sample the whole system into the current session",
		.run = run_start,
	},
	&(const struct verb){
		.command.name = "tickctl stop",
		.command.description =
			"Stops sampling, and writes and syncs the session. The daemon stays, but lets\n"
			"go of the driver. A later `tickctl start` adds to the same session.\n",
		.command.examples = "  tickctl start; sleep 10; tickctl stop\n",
		ON_THE_SESSION,
		.summary = "stop sampling",
		.run = run_stop,
	},
	&(const struct verb){
		.command.name = "tickctl dump",
		.command.description =
			"Writes and syncs every sample so far, while sampling goes on.\n",
		.command.examples =
			"  tickctl dump && cat /var/lib/tickprof/samples/current/*.tprof >/tmp/now.tprof\n",
		ON_THE_SESSION,
		.summary = "write out all samples so far",
		.run = run_dump,
	},
	&status_verb,
	&sessions_verb,
	&(const struct verb){
		.command.name = "tickctl save",
		.command.synopsis = "NAME",
		.command.description =
			"Renames the current session to samples/NAME. Sampling goes on if it was on,\n"
			"into a new and empty session.\n",
		.command.examples =
			"  tickctl start; ./benchmark; tickctl save before-the-fix\n",
		.command.operands = TP_ONE_OPERAND,
		ON_THE_SESSION,
		.summary = "rename the current session, and begin a new one",
		.run = run_save,
	},
	&(const struct verb){
		.command.name = "tickctl snapshot",
		.command.synopsis = "NAME",
		.command.description =
			"Copies what the current session or --ram holds to samples/NAME, which is never\n"
			"rotated. Sampling goes on, and nothing is emptied.\n",
		.command.examples =
			"  tickctl start --hz 100 --ram 1M\n"
			"  tickctl snapshot just-after-the-glitch\n",
		.command.operands = TP_ONE_OPERAND,
		ON_THE_SESSION,
		.summary = "copy the recent past, out of rotation's reach",
		.run = run_snapshot,
	},
	&(const struct verb){
		.command.name = "tickctl reset",
		.command.description =
			"Deletes the samples of the current session. Sampling goes on if it was on,\n"
			"and saved sessions are kept.\n",
		.command.examples =
			"  tickctl start; ./warm-up; tickctl reset; ./benchmark; tickctl stop\n",
		ON_THE_SESSION,
		.summary = "delete the current session's samples",
		.run = run_reset,
	},
	&(const struct verb){
		.command.name = "tickctl shutdown",
		.command.description =
			"Stops sampling, writes the session and ends the daemon. What --ram holds is\n"
			"dropped. With no daemon running, it has nothing to do and succeeds,\n"
			"unless the last one died.\n",
		.command.examples = "  tickctl shutdown && rmmod tickprof\n",
		ON_THE_SESSION,
		.summary = "stop sampling and end the daemon",
		.run = run_shutdown,
	},
	&mark_verb,
	&stat_verb,
	&events_verb,
	&counters_verb,
	NULL,
};

static void refuse_verb(const char *word)
{
	print_error("there is no verb '%s'; see `tickctl --help`", word);
}

static const struct program tickctl = {
	.name = "tickctl",
	.introduction =
		"Usage: tickctl VERB [OPTION]...\n\n"
		"Records where this board spends its time. Read the result with `tickprof`.\n\n",
	.conclusion = "\n`tickctl VERB --help` tells more.\n\n"
		      "Example:\n"
		      "  tickctl record -- gzip -k big.log\n",
	.verbs = verbs,
	.refuse_verb = refuse_verb,
};

/* Else a file that we open could become standard output, and get a message. */
static void fill_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

int tickctl_main(const struct extension *extension, char **argv)
{
	int status;

	fill_standard_descriptors();
	status = program_main(&tickctl, extension, argv);
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	print_error("cannot write to standard output: %s", strerror(errno));
	return status ? status : EXIT_FAILURE;
}
