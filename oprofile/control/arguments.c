// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "oprofile/control/opcontrol.h"
#include "utils/common/message.h"
#include "utils/tickctl/verbs.h"

struct parser {
	struct op_request request;
	struct tp_daemonrc *rc;
	bool warn;
	struct tp_error *error;
	const struct tp_option *option;
	const char *value; /* NULL if there is none */
};

/* The codes of the settings' rows. Those before EVENT have a key in daemonrc. */
enum setting {
	CALLGRAPH,
	IMAGE,
	VMLINUX,
	KERNEL_RANGE,
	SESSION_DIR,
	BUFFER_SIZE,
	BUFFER_WATERSHED,
	CPU_BUFFER_SIZE,
	EVENT,
	SEPARATE,
	VERBOSE,
	OBSOLETE,
	REMOVED, /* OProfile's own last opcontrol had already dropped it */
};

static const char *const keys[EVENT] = {
	[CALLGRAPH] = "CALLGRAPH",
	[IMAGE] = "IMAGE_FILTER",
	[VMLINUX] = "VMLINUX",
	[KERNEL_RANGE] = "KERNEL_RANGE",
	[SESSION_DIR] = "SESSION_DIR",
	[BUFFER_SIZE] = "BUF_SIZE",
	[BUFFER_WATERSHED] = "BUF_WATERSHED",
	[CPU_BUFFER_SIZE] = "CPU_BUF_SIZE",
};

static int refuse(const struct parser *parser, const char *why)
{
	return tp_fail(parser->error, -EINVAL, "--%s%s%s %s",
		       parser->option->name, parser->value ? "=" : "",
		       parser->value ? parser->value : "", why);
}

static int set_key(struct parser *parser, const char *key, const char *value)
{
	struct tp_error why;

	if (tp_daemonrc_set(parser->rc, key, value, &why))
		return refuse(parser, why.text);
	return 0;
}

static int take_vmlinux(struct parser *parser)
{
	const char *path = parser->value ? parser->value : "none";

	if (access(path, F_OK) && strcmp(path, "none") != 0)
		return refuse(
			parser,
			"does not exist; leave it out, as kernel functions are named without it");
	return set_key(parser, keys[VMLINUX], path);
}

static int take_kernel_range(struct parser *parser)
{
	char *range = parser->rc->kernel_range;
	int err = set_key(parser, keys[KERNEL_RANGE], parser->value);
	char *comma = strchr(range, ',');
	uint64_t start, end;

	if (err || !comma)
		return err ? err : refuse(parser, "must be START,END in hex");
	*comma = 0;
	err = tp_parse_u64(range, 16, &start) ||
	      tp_parse_u64(comma + 1, 16, &end);
	*comma = ',';
	return err ? refuse(parser, "must be START,END in hex") : 0;
}

static int take_event(struct parser *parser)
{
	static const char *const obsolete[] = { "IBS_FETCH_", "IBS_OP_", "SPU_",
						"RTC_INTERRUPTS" };
	char key[32];

	for (size_t i = 0; i < ARRAY_SIZE(obsolete); i++)
		if (tp_starts_with(parser->value, obsolete[i]))
			return refuse(
				parser,
				"is obsolete; `opcontrol --list-events` shows what can be counted");
	if (!parser->request.has_events)
		parser->rc->nr_events = 0;
	parser->request.has_events = true;
	snprintf(key, sizeof(key), "CHOSEN_EVENTS_%u", parser->rc->nr_events++);
	return set_key(parser, key, parser->value);
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return strlen(word) == length && !strncmp(text, word, length);
}

static int take_separate(struct parser *parser)
{
	struct tp_daemonrc *rc = parser->rc;

	rc->separate_lib = rc->separate_kernel = 0;
	rc->separate_thread = rc->separate_cpu = 0;
	for (const char *word = parser->value; *word;) {
		size_t length = strcspn(word, ",");
		bool all = is_word(word, length, "all");
		bool kernel = all || is_word(word, length, "kernel");
		bool lib = kernel || is_word(word, length, "lib") ||
			   is_word(word, length, "library");
		bool thread = all || is_word(word, length, "thread");
		bool cpu = all || is_word(word, length, "cpu");

		if (!lib && !thread && !cpu && !is_word(word, length, "none"))
			return refuse(
				parser,
				"may list only none, lib, kernel, thread, cpu and all");
		rc->separate_lib |= lib;
		rc->separate_kernel |= kernel;
		rc->separate_thread |= thread;
		rc->separate_cpu |= cpu;
		word += length + (word[length] == ',');
	}
	return 0;
}

/* Notes the option for refuse(), and checks that it has a value if it should. */
static int begin_option(struct parser *parser, const struct tp_option *option,
			const char *value, struct tp_error *error)
{
	parser->option = option;
	parser->value = value;
	parser->error = error;
	if (option->argument && option->argument[0] == '[')
		return 0;
	if (!option->argument == !value)
		return 0;
	return refuse(parser, value ? "takes no value" : "needs a value");
}

static int take_action(void *values, const struct tp_option *option,
		       const char *value, struct tp_error *error)
{
	struct parser *parser = values;
	struct op_request *request = &parser->request;
	enum op_action action = (enum op_action)option->code;

	if (begin_option(parser, option, value, error))
		return -EINVAL;
	if (request->action && request->action != action)
		return refuse(parser, "is a second action; give one at a time");
	request->action = action;
	request->save_name = value;
	return 0;
}

static int take_setting(void *values, const struct tp_option *option,
			const char *value, struct tp_error *error)
{
	struct parser *parser = values;
	enum setting setting = (enum setting)option->code;

	if (begin_option(parser, option, value, error))
		return -EINVAL;
	if (setting == SESSION_DIR)
		parser->request.session_dir = value;
	else if (setting != VERBOSE)
		parser->request.has_settings = true;
	switch (setting) {
	case IMAGE:
		return set_key(parser, keys[IMAGE],
			       strcmp(value, "all") ? value : "");
	case VMLINUX:
		return take_vmlinux(parser);
	case KERNEL_RANGE:
		return take_kernel_range(parser);
	case EVENT:
		return take_event(parser);
	case SEPARATE:
		return take_separate(parser);
	case VERBOSE:
		parser->request.verbose = true;
		return 0;
	case OBSOLETE:
		if (parser->warn)
			print_warning("--%s is obsolete, and is ignored",
				      option->name);
		return 0;
	case REMOVED:
		return refuse(parser, "is obsolete; leave it out");
	default:
		return set_key(parser, keys[setting], value);
	}
}

#define ROW(name, letter, argument_, code_, help_) \
	name, letter, .argument = argument_, .help = help_, .code = code_
#define UNNEEDED "accepted and saved, but not needed"

static const struct tp_option actions[] = {
	{ ROW("init", 0, NULL, OP_INIT, "load the driver") },
	{ ROW("start-daemon", 0, NULL, OP_START_DAEMON,
	      "start the daemon, with sampling off") },
	{ ROW("start", 's', NULL, OP_START, "start sampling") },
	{ ROW("dump", 'd', NULL, OP_DUMP, "write out all samples so far") },
	{ ROW("stop", 't', NULL, OP_STOP, "stop sampling") },
	{ ROW("shutdown", 'h', NULL, OP_SHUTDOWN,
	      "stop sampling and end the daemon") },
	{ ROW("reset", 0, NULL, OP_RESET,
	      "delete the current session's samples") },
	{ ROW("save", 0, "NAME", OP_SAVE, "rename the current session") },
	{ ROW("deinit", 0, NULL, OP_DEINIT,
	      "shut down, and unload the driver") },
	{ 0 }
};

static const struct tp_option settings[] = {
	{ ROW("event", 'e', "SPEC", EVENT,
	      "name:count[:unitmask[:kernel[:user]]], or default") },
	{ ROW("separate", 'p', "LIST", SEPARATE,
	      "none, lib, kernel, thread, cpu or all") },
	{ ROW("callgraph", 'c', "N", CALLGRAPH, "keep up to N callers") },
	{ ROW("image", 'i', "LIST", IMAGE,
	      "keep only these programs and libraries, or all") },
	{ ROW("session-dir", 0, "DIR", SESSION_DIR,
	      "where samples/ goes (/var/lib/oprofile)") },
	{ ROW("vmlinux", 0, "FILE", VMLINUX, UNNEEDED) },
	{ ROW("no-vmlinux", 0, NULL, VMLINUX, UNNEEDED) },
	{ ROW("kernel-range", 0, "START,END", KERNEL_RANGE, UNNEEDED) },
	{ ROW("buffer-size", 0, "N", BUFFER_SIZE, UNNEEDED) },
	{ ROW("buffer-watershed", 0, "N", BUFFER_WATERSHED, UNNEEDED) },
	{ ROW("cpu-buffer-size", 0, "N", CPU_BUFFER_SIZE, UNNEEDED) },
	{ ROW("verbose", 'V', "[LIST]", VERBOSE, NULL) },
	{ ROW("xen", 0, "FILE", OBSOLETE, NULL) },
	{ ROW("active-domains", 0, "LIST", OBSOLETE, NULL) },
	{ ROW("s390hwsampbufsize", 0, "N", OBSOLETE, NULL) },
	{ ROW("note-table-size", 0, "[N]", REMOVED, NULL) },
	{ ROW("xen-range", 0, "[RANGE]", REMOVED, NULL) },
	{ 0 }
};

static const struct tp_option_group action_group = { actions, "Actions",
						     .set = take_action };
static const struct tp_option_group setting_group = { settings, "Settings",
						      .set = take_setting };

const struct tp_option opcontrol_options[] = {
	{ "status", 0, TP_FLAG(parser, request.status),
	  .help = "show the state and the settings" },
	{ "list-events", 'l', TP_FLAG(parser, request.list_events),
	  .help = "show what this CPU can count" },
	{ "setup", 0, TP_FLAG(parser, request.setup) },
	{ TP_GROUP(action_group, 0) },
	{ TP_GROUP(setting_group, 0) },
	{ 0 }
};

static int check_request(const struct op_request *request,
			 struct tp_error *error)
{
	bool starts = request->action == OP_START ||
		      request->action == OP_START_DAEMON;

	if (request->setup && !request->has_settings && !request->session_dir)
		return tp_fail(error, -EINVAL, "--setup needs a setting");
	if (request->verbose && !starts)
		return tp_fail(error, -EINVAL,
			       "--verbose needs --start or --start-daemon");
	if (request->has_settings && request->action && !starts)
		return tp_fail(
			error, -EINVAL,
			"settings go alone, or with --start or --start-daemon");
	return 0;
}

int op_parse_arguments(char **argv, struct op_request *request,
		       struct tp_daemonrc *rc, bool warn,
		       struct tp_error *error)
{
	const struct tp_command *command = &opcontrol_verb.command;
	struct parser parser = { .rc = rc, .warn = warn };
	struct tp_arguments arguments;
	int result =
		tp_command_parse(command, argv, &parser, &arguments, error);

	tp_command_release(command, &parser, &arguments);
	*request = parser.request;
	if (result > 0)
		return result;
	/* As in OProfile, --list-events wins over whatever follows it. */
	if (request->list_events)
		return 0;
	return result ? result : check_request(request, error);
}
