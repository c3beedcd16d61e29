// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickctl/oprofile/opcontrol.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "utils/tickctl/client.h"
#include "utils/tickctl/verbs.h"

static const char help[] =
	"Usage: opcontrol [SETTING]... [ACTION]\n"
	"\n"
	"Controls tickprof with OProfile's options. Settings are saved for later calls.\n"
	"\n"
	"Actions:\n"
	"  --init, --deinit        load the driver; shut down and unload it\n"
	"  --start-daemon          start the daemon, with sampling off\n"
	"  -s, --start             start sampling\n"
	"  -d, --dump              write out all samples so far\n"
	"  -t, --stop              stop sampling\n"
	"  -h, --shutdown          stop sampling and end the daemon\n"
	"  --reset                 delete the current session's samples\n"
	"  --save=NAME             rename the current session\n"
	"  --status                show the state and the settings\n"
	"  -l, --list-events       show what this CPU can count\n"
	"Settings:\n"
	"  -e, --event=SPEC        name:count[:unitmask[:kernel[:user]]], or default\n"
	"  -p, --separate=LIST     none, lib, kernel, thread, cpu or all\n"
	"  -c, --callgraph=N       keep up to N callers\n"
	"  -i, --image=LIST        keep only these programs and libraries, or all\n"
	"  --session-dir=DIR       where samples/ goes (/var/lib/oprofile)\n"
	"Accepted and saved, but not needed: --vmlinux=FILE, --no-vmlinux,\n"
	"--kernel-range, --buffer-size, --buffer-watershed, --cpu-buffer-size.\n"
	"\n"
	"Example:\n"
	"  opcontrol --callgraph=8 --start; ./benchmark; opcontrol --shutdown\n";

static bool has_word(char **argv, const char *long_form, const char *short_form)
{
	while (*++argv)
		if (!strcmp(*argv, long_form) || !strcmp(*argv, short_form))
			return true;
	return false;
}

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

int verb_opcontrol(int argc, char **argv)
{
	static char ophelp[] = "ophelp";
	struct opcontrol control = { 0 };
	int err;

	if (argc < 2 || has_word(argv, "--help", "-?"))
		return fputs(help, stderr) < 0;
	if (has_word(argv, "--version", "-v"))
		return puts("opcontrol: oprofile 0.9.9 compatible, from " PACKAGE_STRING) <
		       0;
	/* Mistakes are found first, on the defaults, while nothing has changed. */
	tp_daemonrc_init(&control.rc);
	err = op_parse_arguments(argv, &control.request, &control.rc, true,
				 &control.error);
	if (!err && control.request.list_events)
		return verb_ophelp(1, (char *[]){ ophelp, NULL });
	return exit_status(err ? err : run(&control, argv), &control.error);
}
