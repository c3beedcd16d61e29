// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/device/trust.h"
#include "utils/common/verb.h"
#include "utils/tickcheck/checks.h"
#include "utils/tickcheck/workload.h"

enum workload_kind {
	NO_WORKLOAD,
	MIXED,
	COUNTED
};

struct options {
	struct tp_settings settings;
	uint64_t duration_ns;
	bool keep;
	uint32_t workload;
};

static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
	ending_signal = number;
}

/* The command in hand ends first, so that its files can be deleted. */
static void catch_signals(void)
{
	static const int ending[] = { SIGTERM, SIGINT, SIGHUP, SIGPIPE };
	struct sigaction action = { .sa_handler = note_signal };

	for (size_t i = 0; i < ARRAY_SIZE(ending); i++)
		sigaction(ending[i], &action, NULL);
	/* If our caller ignores it, no command's status can be had. */
	signal(SIGCHLD, SIG_DFL);
}

static int be_the_workload(const struct options *options)
{
	struct workload_result result =
		options->workload == MIXED ?
			workload_mixed(options->duration_ns) :
			workload_counted(options->duration_ns);

	return printf("%" PRIu64 " %" PRIu64 "\n", result.turns,
		      result.elapsed_ns) < 0;
}

static int prepare(struct checks *checks, struct tp_error *error)
{
	int err;

	if (readlink("/proc/self/exe", checks->self, PATH_MAX - 1) < 0)
		return tp_fail_errno(
			error, -errno,
			"cannot read /proc/self/exe (is /proc mounted?)");
	err = tp_check_trusted(checks->self, error);
	if (err)
		return err;
	err = tp_find_program(checks->tickctl, "tickctl", error);
	if (err == -ENOENT)
		return tp_fail(
			error, err,
			"there is no tickctl; it belongs in the same folder as tickcheck");
	return err ? err : folder_create(&checks->folder, error);
}

static int run(void *values, const struct tp_arguments *arguments)
{
	const struct options *options = values;
	struct checks checks = {
		.settings = &options->settings,
		.duration_ns = options->duration_ns,
		.interrupted = &ending_signal,
	};
	struct folder *folder = &checks.folder;
	struct tp_error error;
	int status;

	if (options->workload)
		return be_the_workload(options);
	catch_signals();
	if (prepare(&checks, &error)) {
		print_error("%s", error.text);
		return EXIT_OWN_FAILURE;
	}
	folder_say(folder,
		   "Checking tickprof " PACKAGE_VERSION
		   " on this board, for about %u s.",
		   (unsigned int)(options->duration_ns * 3 / 2 / TP_NS_PER_S) +
			   2);
	if (checks_run(&checks, &error))
		status = EXIT_OWN_FAILURE;
	else
		status = checks.nr_failed ? EXIT_FAILURE : EXIT_SUCCESS;
	if (ending_signal || (!status && !options->keep)) {
		folder_delete(folder);
		return ending_signal ? 128 + ending_signal : status;
	}
	if (status == EXIT_OWN_FAILURE)
		folder_say(folder, "FAILED   record  %s", error.text);
	folder_keep(folder);
	if (status)
		print_note("to report this, send the files in %s",
			   folder->path);
	else
		print_note("the report and the profiles are in %s",
			   folder->path);
	return status;
}

/* Those of tickctl's settings that bear on the checks. Its own table parses them. */
static const struct tp_option setting_table[] = {
	{ "hz", 0, TP_NUMBER(tp_settings, hz), "N",
	  "samples a second on each CPU (1000)" },
	{ "source", 0, TP_CHOICE(tp_settings, source), "auto|driver|perf",
	  "sample with the driver, or with perf_event" },
	{ "unwind", 0, TP_CHOICE(tp_settings, unwind), "auto|fp",
	  "use unwind tables and code, or frame pointers alone" },
	{ "max-overhead", 0, TP_PERMILLE(tp_settings, max_overhead_permille),
	  "PERCENT", "the most of a CPU that recording may take (10)" },
	{ "events-dir", 0, TP_FOLDER(tp_settings, events_dirs[0]), "DIR",
	  "a further folder of event tables" },
	{ 0 }
};

static void init_settings(void *settings)
{
	tp_settings_init(settings);
}

static int set_setting(void *settings, const struct tp_option *option,
		       const char *value, struct tp_error *error)
{
	return tp_settings_set(settings, option->name, value, error);
}

static const struct tp_option_group setting_group = {
	.options = setting_table,
	.init = init_settings,
	.set = set_setting,
};

static const struct tp_option table[] = {
	{ "duration", 0, TP_SECONDS(options, duration_ns), "SECONDS",
	  "the length of the main recording", "12",
	  TP_LIMITS(100 * TP_NS_PER_MS, 3600 * TP_NS_PER_S,
		    "seconds, from 0.1 to 3600") },
	{ "keep", 0, TP_FLAG(options, keep),
	  .help = "keep the report and the profiles even if all passes" },
	{ "workload", 0, TP_CHOICE(options, workload), "none|mixed|counted",
	  TP_WANTED("mixed or counted") },
	{ TP_GROUP(setting_group, offsetof(struct options, settings)) },
	{ 0 }
};

static const struct verb verb = {
	.command.name = "tickcheck",
	.command.synopsis = "[OPTION]...",
	.command.description =
		"Checks that profiles of this board are true. It records work whose shares, call\n"
		"chain and count of instructions are known, and measures what recording costs.\n"
		"Run it as root, while the board is otherwise idle. Exits with 1 if a check\n"
		"fails, and with 125 if nothing could be recorded.\n",
	.command.examples = "  tickcheck\n",
	.command.version = "tickcheck " PACKAGE_VERSION,
	.command.options = table,
	.run = run,
};

int main(int argc, char **argv)
{
	static struct options options;

	if (argc < 1)
		return EXIT_USAGE;
	name_messages_after(argv[0]);
	return verb_run(&verb, argv, &options);
}
