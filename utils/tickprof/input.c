// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "utils/common/message.h"
#include "utils/tickprof/output.h"
#include "utils/tickprof/progress.h"

#define DEFAULT_FILE "profile.tprof"
#define DEFAULT_SESSION "/var/lib/tickprof/samples/current"

static const struct {
	enum tp_key key;
	const char *argument;
	const char *help;
} filter_keys[NR_FILTER_KEYS] = {
	{ TP_KEY_PROCESS, "NAME|PID", "only this process" },
	{ TP_KEY_THREAD, "NAME|TID", "only this thread" },
	{ TP_KEY_APPLICATION, "PATH", "only processes that run this program" },
	{ TP_KEY_CPU, "LIST", "only these CPUs, such as 0,2-3" },
	{ TP_KEY_CONTEXT, "NAME", "user, kernel, softirq, irqs-off or idle" },
	{ TP_KEY_CUT, "complete|cut", "only samples with such a stack" },
	{ TP_KEY_IMAGE, "PATH", "only samples taken in this image" },
	{ TP_KEY_SYMBOL, "NAME", "only samples taken in this function" },
	{ TP_KEY_FILE, "PATH", "only samples taken in this source file" },
	{ TP_KEY_LINE, "FILE:N", "only samples taken on this line" },
};

static struct poptOption option(const char *name, unsigned int type,
				void *value, const char *help,
				const char *argument)
{
	return (struct poptOption){ name, 0, type, value, 0, help, argument };
}

void input_options_init(struct input_options *options)
{
	struct poptOption *row = options->table;

	*options = (struct input_options){ 0 };
	*row++ =
		option("sysroot", POPT_ARG_ARGV, &options->sysroots,
		       "look for the board's binaries here; repeatable", "DIR");
	*row++ = option("vmlinux", POPT_ARG_ARGV, &options->vmlinuxes,
			"the board's kernel, with symbols", "FILE");
	*row = option("event", POPT_ARG_STRING, &options->event,
		      "weigh samples by this event, not by time", "NAME");

	row = options->filter_table;
	for (size_t i = 0; i < NR_FILTER_KEYS; i++)
		*row++ = option(tp_key_name(filter_keys[i].key), POPT_ARG_ARGV,
				&options->patterns[i], filter_keys[i].help,
				filter_keys[i].argument);
	*row++ = option("through", POPT_ARG_ARGV, &options->through,
			"only stacks that hold this function", "NAME");
	*row++ = option("exclude", POPT_ARG_ARGV, &options->exclude,
			"drop what that filter would keep", "FILTER=VALUE");
	*row++ = option("time", POPT_ARG_STRING, &options->time,
			"only this period, such as 1.5s-3s", "FROM-TO");
	*row = option("no-idle", POPT_ARG_NONE, &options->no_idle,
		      "leave idle time out", NULL);
}

static int add_rules(struct tp_filter *filter, enum tp_key key,
		     unsigned int flags, const char *const *patterns,
		     struct tp_error *error)
{
	int err = 0;

	for (; !err && patterns && *patterns; patterns++)
		err = tp_filter_add(filter, key, flags, *patterns, error);
	return err;
}

static int add_exclusion(struct tp_filter *filter, const char *text,
			 struct tp_error *error)
{
	size_t length = strcspn(text, "=");
	unsigned int flags = TP_RULE_EXCLUDE;
	char name[16];
	enum tp_key key;

	snprintf(name, sizeof(name), "%.*s", (int)length, text);
	key = tp_key_by_name(name);
	if (!strcmp(name, "through")) {
		key = TP_KEY_SYMBOL;
		flags |= TP_RULE_ANY_FRAME;
	}
	if (!key || !text[length])
		return tp_fail(
			error, -EINVAL,
			"--exclude: '%s' names no filter; write it like process=sshd or image='libc*'",
			text);
	return tp_filter_add(filter, key, flags, text + length + 1, error);
}

static int make_filter(struct tp_filter *filter,
		       const struct input_options *options,
		       struct tp_error *error)
{
	int err = add_rules(filter, TP_KEY_SYMBOL, TP_RULE_ANY_FRAME,
			    options->through, error);

	for (size_t i = 0; !err && i < NR_FILTER_KEYS; i++)
		err = add_rules(filter, filter_keys[i].key, 0,
				options->patterns[i], error);
	for (const char **text = options->exclude; !err && text && *text;
	     text++)
		err = add_exclusion(filter, *text, error);
	if (!err && options->no_idle)
		err = tp_filter_add(filter, TP_KEY_CONTEXT, TP_RULE_EXCLUDE,
				    "idle", error);
	if (!err && options->time)
		err = tp_filter_set_time(filter, options->time, error);
	return err;
}

static int set_up_finder(struct tp_finder *finder,
			 const struct input_options *options,
			 struct tp_error *error)
{
	const char **path;
	int err = 0;

	for (path = options->sysroots; !err && path && *path; path++)
		err = tp_finder_add_sysroot(finder, *path, error);
	for (path = options->vmlinuxes; !err && path && *path; path++)
		err = tp_finder_add_vmlinux(finder, *path, error);
	return err;
}

static bool needs_stacks(const struct tp_filter *filter)
{
	tp_vec_for_each(rule, &filter->rules)
		if ((rule->flags & TP_RULE_ANY_FRAME) ||
		    rule->key == TP_KEY_APPLICATION)
			return true;
	return false;
}

int input_init(struct input *input, const struct input_options *options)
{
	struct tp_error error;

	*input = (struct input){ .measure = TP_MEASURE_TIME, .name = "" };
	if (make_filter(&input->filter, options, &error)) {
		print_error("%s", error.text);
		return EXIT_USAGE;
	}
	input->finder = tp_finder_new(&progress_log);
	if (input->finder)
		input->profile = tp_profile_new(input->finder, &progress_log);
	if (!input->profile)
		return fail_errno(-ENOMEM);
	if (options->flat && !needs_stacks(&input->filter))
		tp_profile_keep_leaves_only(input->profile);
	if (set_up_finder(input->finder, options, &error)) {
		print_error("%s", error.text);
		return EXIT_FAILURE;
	}
	return 0;
}

const char *default_input(void)
{
	if (!access(DEFAULT_FILE, F_OK))
		return DEFAULT_FILE;
	if (!access(DEFAULT_SESSION, F_OK))
		return DEFAULT_SESSION;
	print_error(
		"there is no %s here and no session in %s; name a sample file, or make one with 'tickctl record'",
		DEFAULT_FILE, DEFAULT_SESSION);
	return NULL;
}

static int choose_measure(struct input *input, const char *event)
{
	const struct tp_profile *profile = input->profile;
	struct tp_buffer names = { 0 };

	input->measure = event ? tp_profile_find_measure(profile, event) :
				 tp_profile_default_measure(profile);
	if (input->measure != TP_NONE)
		return 0;
	tp_vec_for_each(known, &profile->events)
		tp_put_format(&names, "%s, ", known->recorded.name);
	progress_end();
	print_error(
		"%s did not count '%s'; it has %stime, periods and samples. To count an event, record with 'tickctl record --event'",
		input->name, event, tp_buffer_string(&names));
	tp_buffer_free(&names);
	return EXIT_FAILURE;
}

int input_open(struct input *input, const struct input_options *options,
	       const char *const *paths)
{
	const char *fallback[2] = { NULL };
	struct tp_error error;
	int status = input_init(input, options);

	if (status)
		return status;
	if (!paths || !*paths) {
		fallback[0] = default_input();
		paths = fallback;
	}
	if (!*paths)
		return EXIT_FAILURE;
	input->name = *paths;
	progress_stage("reading samples");
	for (; *paths; paths++) {
		if (tp_profile_load(input->profile, *paths, &error)) {
			progress_end();
			print_error("%s", error.text);
			return EXIT_FAILURE;
		}
	}
	tp_profile_trim(input->profile);
	progress_stage("naming addresses");
	status = input_check_filter(input, &input->filter);
	return status ? status : choose_measure(input, options->event);
}

void input_close(struct input *input)
{
	progress_end();
	tp_profile_free(input->profile);
	tp_finder_free(input->finder);
	tp_filter_uninit(&input->filter);
}

struct tp_query input_query(const struct input *input, unsigned int keys)
{
	return (struct tp_query){
		.keys = keys,
		.filter = &input->filter,
		.nr_measures = 1,
		.measures = { input->measure },
	};
}

int input_require_stacks(const struct input *input, const char *what)
{
	if (!input->profile->lacks_stacks)
		return 0;
	progress_end();
	print_error(
		"%s needs stacks, and an OProfile session holds only call arcs; use a flat report, or report's --callers and --callees",
		what);
	return EXIT_FAILURE;
}

int input_check_filter(const struct input *input,
		       const struct tp_filter *filter)
{
	if (!input->profile->lacks_stacks)
		return 0;
	tp_vec_for_each(rule, &filter->rules) {
		if (rule->flags & TP_RULE_ANY_FRAME)
			return input_require_stacks(input, "--through");
		if (rule->key == TP_KEY_CUT)
			return input_require_stacks(input, "--stack");
	}
	if (!filter->from_ns && !filter->to_ns)
		return 0;
	progress_end();
	print_error(
		"an OProfile session does not say when a sample was taken; leave the time range out");
	return EXIT_FAILURE;
}
