// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickctl/oprofile/opcontrol.h"

struct option;

struct parser {
	struct op_request *request;
	struct tp_daemonrc *rc;
	bool warn;
	struct tp_error *error;
	const struct option *option;
	const char *value; /* NULL if there is none */
};

enum value_rule {
	NO_VALUE,
	NEEDS_VALUE,
	MAY_HAVE_VALUE
};

struct option {
	const char *name;
	char letter;
	enum value_rule value;
	int (*take)(struct parser *parser);
	enum op_action action;
	const char *key; /* in daemonrc */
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

static int take_action(struct parser *parser)
{
	struct op_request *request = parser->request;

	if (request->action && request->action != parser->option->action)
		return refuse(parser, "is a second action; give one at a time");
	request->action = parser->option->action;
	request->save_name = parser->value;
	return 0;
}

static int take_list_events(struct parser *parser)
{
	parser->request->list_events = true;
	return 0;
}

static int take_status(struct parser *parser)
{
	parser->request->status = true;
	return 0;
}

static int take_setup(struct parser *parser)
{
	parser->request->setup = true;
	return 0;
}

static int take_verbose(struct parser *parser)
{
	parser->request->verbose = true;
	return 0;
}

static int take_setting(struct parser *parser)
{
	parser->request->has_settings = true;
	return set_key(parser, parser->option->key,
		       parser->value ? parser->value : "none");
}

static int take_session_dir(struct parser *parser)
{
	parser->request->session_dir = parser->value;
	return set_key(parser, "SESSION_DIR", parser->value);
}

static int take_vmlinux(struct parser *parser)
{
	if (access(parser->value, F_OK) && strcmp(parser->value, "none") != 0)
		return refuse(
			parser,
			"does not exist; leave it out, as kernel functions are named without it");
	return take_setting(parser);
}

static int take_image(struct parser *parser)
{
	if (!strcmp(parser->value, "all"))
		parser->value = "";
	return take_setting(parser);
}

static int take_kernel_range(struct parser *parser)
{
	char *range = parser->rc->kernel_range;
	int err = take_setting(parser);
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
	if (!parser->request->has_events)
		parser->rc->nr_events = 0;
	parser->request->has_events = true;
	parser->request->has_settings = true;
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

	parser->request->has_settings = true;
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

static int take_obsolete(struct parser *parser)
{
	if (parser->warn)
		print_warning("--%s is obsolete, and is ignored",
			      parser->option->name);
	parser->request->has_settings = true;
	return 0;
}

/* OProfile's own last opcontrol had already dropped these. */
static int take_removed(struct parser *parser)
{
	return refuse(parser, "is obsolete; leave it out");
}

static const struct option options[] = {
	{ "init", .take = take_action, .action = OP_INIT },
	{ "start-daemon", .take = take_action, .action = OP_START_DAEMON },
	{ "start", 's', .take = take_action, .action = OP_START },
	{ "dump", 'd', .take = take_action, .action = OP_DUMP },
	{ "stop", 't', .take = take_action, .action = OP_STOP },
	{ "shutdown", 'h', .take = take_action, .action = OP_SHUTDOWN },
	{ "reset", .take = take_action, .action = OP_RESET },
	{ "save", 0, NEEDS_VALUE, take_action, .action = OP_SAVE },
	{ "deinit", .take = take_action, .action = OP_DEINIT },
	{ "list-events", 'l', .take = take_list_events },
	{ "status", .take = take_status },
	{ "setup", .take = take_setup },
	{ "verbose", 'V', MAY_HAVE_VALUE, .take = take_verbose },
	{ "event", 'e', NEEDS_VALUE, .take = take_event },
	{ "separate", 'p', NEEDS_VALUE, .take = take_separate },
	{ "callgraph", 'c', NEEDS_VALUE, take_setting, .key = "CALLGRAPH" },
	{ "image", 'i', NEEDS_VALUE, take_image, .key = "IMAGE_FILTER" },
	{ "vmlinux", 0, NEEDS_VALUE, take_vmlinux, .key = "VMLINUX" },
	{ "no-vmlinux", .take = take_setting, .key = "VMLINUX" },
	{ "kernel-range", 0, NEEDS_VALUE, take_kernel_range,
	  .key = "KERNEL_RANGE" },
	{ "session-dir", 0, NEEDS_VALUE, .take = take_session_dir },
	{ "buffer-size", 0, NEEDS_VALUE, take_setting, .key = "BUF_SIZE" },
	{ "buffer-watershed", 0, NEEDS_VALUE, take_setting,
	  .key = "BUF_WATERSHED" },
	{ "cpu-buffer-size", 0, NEEDS_VALUE, take_setting,
	  .key = "CPU_BUF_SIZE" },
	{ "xen", 0, NEEDS_VALUE, .take = take_obsolete },
	{ "active-domains", 0, NEEDS_VALUE, .take = take_obsolete },
	{ "s390hwsampbufsize", 0, NEEDS_VALUE, .take = take_obsolete },
	{ "note-table-size", 0, MAY_HAVE_VALUE, .take = take_removed },
	{ "xen-range", 0, MAY_HAVE_VALUE, .take = take_removed },
};

static const struct option *find_option(const char *word, size_t length)
{
	for (size_t i = 0; word[0] == '-' && i < ARRAY_SIZE(options); i++) {
		const struct option *option = &options[i];

		if (word[1] == '-' ?
			    is_word(word + 2, length - 2, option->name) :
			    length == 2 && word[1] == option->letter)
			return option;
	}
	return NULL;
}

/* Returns the word after the option and its value. */
static char **take_value(struct parser *parser, char **word)
{
	const char *equals = strchr(*word, '=');

	parser->value = equals ? equals + 1 : NULL;
	if (!equals && parser->option->value != NO_VALUE && word[1] &&
	    word[1][0] != '-')
		parser->value = *++word;
	return word + 1;
}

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
	struct parser parser = {
		.request = request, .rc = rc, .warn = warn, .error = error
	};

	*request = (struct op_request){ 0 };
	for (char **word = argv + 1; *word && !request->list_events;) {
		int err;

		parser.option = find_option(*word, strcspn(*word, "="));
		if (!parser.option)
			return tp_fail(
				error, -EINVAL,
				"unknown option '%s'; see `opcontrol --help`",
				*word);
		word = take_value(&parser, word);
		if (parser.option->value == NEEDS_VALUE &&
		    (!parser.value || !*parser.value))
			return refuse(&parser, "needs a value");
		if (parser.option->value == NO_VALUE && parser.value)
			return refuse(&parser, "takes no value");
		err = parser.option->take(&parser);
		if (err)
			return err;
	}
	return request->list_events ? 0 : check_request(request, error);
}
