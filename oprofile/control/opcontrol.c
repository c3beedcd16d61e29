// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/control/opcontrol.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static void print_if_set(const char *label, uint32_t value)
{
	if (value)
		printf("%s: %" PRIu32 "\n", label, value);
}

static void print_status(const struct opcontrol *control)
{
	const struct tp_daemonrc *rc = &control->rc;
	bool separated = rc->separate_lib || rc->separate_kernel ||
			 rc->separate_thread || rc->separate_cpu;

	if (op_daemon_lives(control))
		printf("Daemon %s: pid %" PRIu32 "\n",
		       control->daemon.state == TP_STATE_SAMPLING ? "running" :
								    "paused",
		       control->daemon.pid);
	else
		puts("Daemon not running");
	printf("Session-dir: %s\n", rc->session_dir);
	for (uint32_t i = 0; i < rc->nr_events; i++)
		printf("Event %" PRIu32 ": %s\n", i, rc->events[i]);
	printf("Separate options:%s%s%s%s%s\n", separated ? "" : " none",
	       rc->separate_lib ? " library" : "",
	       rc->separate_kernel ? " kernel" : "",
	       rc->separate_thread ? " thread" : "",
	       rc->separate_cpu ? " cpu" : "");
	printf("vmlinux file: %s\n", rc->vmlinux);
	printf("Image filter: %s\n",
	       *rc->image_filter ? rc->image_filter : "none");
	printf("Call-graph depth: %" PRIu32 "\n", rc->callgraph);
	print_if_set("Buffer size", rc->buffer_size);
	print_if_set("CPU buffer watershed", rc->buffer_watershed);
	print_if_set("CPU buffer size", rc->cpu_buffer_size);
}

/* Beside another action, a session folder holds for that call alone. */
static bool changes_settings(const struct op_request *request)
{
	return request->has_settings ||
	       (request->session_dir &&
		(!request->action || request->action == OP_START ||
		 request->action == OP_START_DAEMON));
}

static int run(struct opcontrol *control, char **argv)
{
	struct op_request *request = &control->request;
	bool changes = changes_settings(request) && !request->status;
	int err;

	if (geteuid())
		return tp_fail(
			&control->error, -EPERM,
			"only root can control the profiler; run this as root");
	err = client_status(NULL, &control->daemon, &control->error);
	if (!err || err == -ESRCH)
		err = op_load_settings(control, changes);
	if (!err && request->status) {
		print_status(control);
		warn_of_losses(&control->daemon);
		return 0;
	}
	if (!err)
		err = op_parse_arguments(argv, request, &control->rc, false,
					 &control->error);
	if (!err && request->has_events)
		err = op_complete_events(control);
	if (!err && changes)
		err = op_save_settings(control);
	return err ? err : op_perform(control);
}

static int opcontrol_main(char **argv)
{
	static char ophelp[] = "ophelp";
	struct opcontrol control = { 0 };
	int result = TP_WANTS_HELP;

	/* Mistakes are found first, on the defaults, while nothing has changed. */
	tp_daemonrc_init(&control.rc);
	if (argv[1])
		result = op_parse_arguments(argv, &control.request, &control.rc,
					    true, &control.error);
	if (result == TP_WANTS_HELP)
		return print_help(stderr, &opcontrol_verb.command);
	if (result)
		return verb_answer(&opcontrol_verb, result, &control.error);
	if (control.request.list_events)
		return ophelp_verb.main((char *[]){ ophelp, NULL });
	return exit_status(run(&control, argv), &control.error);
}

const struct verb opcontrol_verb = {
	.command.name = "opcontrol",
	.command.synopsis = "[SETTING]... [ACTION]",
	.command.description =
		"Controls tickprof with OProfile's options. Settings are saved for later calls.\n",
	.command.examples =
		"  opcontrol --callgraph=8 --start; ./benchmark; opcontrol --shutdown\n",
	.command.version =
		"opcontrol: oprofile 0.9.9 compatible, from " PACKAGE_STRING,
	.command.options = opcontrol_options,
	.main = opcontrol_main,
	.misuse_status = EXIT_FAILURE,
};

static const struct verb *const links[] = { &opcontrol_verb, &ophelp_verb,
					    NULL };

const struct extension oprofile_control = { .links = links };
