// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/input.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/query/regions.h"
#include "host/symbols/source.h"
#include "lib/base/parse.h"
#include "utils/common/message.h"
#include "utils/tickprof/views/caveats.h"
#include "utils/tickprof/views/output.h"
#include "utils/tickprof/views/progress.h"

#define DEFAULT_FILE "profile.tprof"
#define DEFAULT_SESSION "/var/lib/tickprof/samples/current"

static const struct tp_option input_table[] = {
	{ "sysroot", 0, TP_LIST(input_options, sysroots), "DIR",
	  "look for the board's binaries here; repeatable" },
	{ "vmlinux", 0, TP_LIST(input_options, vmlinuxes), "FILE",
	  "the board's kernel, with symbols" },
	{ "event", 0, TP_TEXT(input_options, event), "NAME",
	  "weigh samples by this event, not by time" },
	{ 0 }
};

static const struct tp_option path_table[] = {
	{ "input", 'i', TP_LIST(input_options, paths), "INPUT",
	  "another way to name an input, as in perf" },
	{ 0 }
};

static const struct tp_option naming_table[] = {
	{ "whole-names", 0, TP_FLAG(input_options, whole_names),
	  .help = "do not shorten C++ and Rust names" },
	{ "own-lines", 0, TP_FLAG(input_options, own_lines),
	  .help = "credit inlined library code to your own line" },
	{ "library", 0, TP_LIST(input_options, libraries), "PATH",
	  "--own-lines, with these sources as a library too" },
	{ 0 }
};

static const struct tp_option source_table[] = {
	{ "source-dir", 0, TP_LIST(input_options, source_dirs), "DIR",
	  "look for sources in DIR too" },
	{ "remap", 0, TP_LIST(input_options, remaps), "OLD=NEW",
	  "sources built in OLD are now in NEW" },
	{ 0 }
};

#define KEY(index, name) name, 0, TP_LIST(input_options, patterns[index])

/* The first NR_FILTER_KEYS rows are named after their keys. */
static const struct tp_option filter_table[] = {
	{ KEY(0, "process"), "NAME|PID", "only this process" },
	{ KEY(1, "thread"), "NAME|TID", "only this thread" },
	{ KEY(2, "application"), "PATH",
	  "only processes that run this program" },
	{ KEY(3, "cpu"), "LIST", "only these CPUs, such as 0,2-3" },
	{ KEY(4, "context"),
	  "user|kernel|softirq|irqs-off|idle|unseen|runnable|waiting|woken",
	  "only samples taken in this context" },
	{ KEY(5, "stack"), "complete|cut", "only samples with such a stack" },
	{ KEY(6, "image"), "PATH", "only samples taken in this image" },
	{ KEY(7, "symbol"), "NAME", "only samples taken in this function" },
	{ KEY(8, "file"), "PATH", "only samples taken in this source file" },
	{ KEY(9, "line"), "FILE:N", "only samples taken on this line" },
	{ "through", 0, TP_LIST(input_options, through), "NAME",
	  "only stacks that hold this function" },
	{ "exclude", 0, TP_LIST(input_options, exclude), "FILTER=VALUE",
	  "drop what that filter would keep" },
	{ "time", 0, TP_TEXT(input_options, time), "FROM-TO",
	  "only slices that overlap this, such as 1.5s-3s or 12:30-12:31" },
	{ "region", 0, TP_LIST(input_options, regions), "NAME",
	  "only samples inside this region of the program" },
	{ "longer-than", 0, TP_TIME(input_options, longer_than_ns), "TIME",
	  "only inside regions that lasted longer, such as 20ms" },
	{ "no-idle", 0, TP_FLAG(input_options, no_idle),
	  .help = "leave idle time out" },
	{ 0 }
};

const struct tp_option_group input_group = { .options = input_table,
					     .title = "Input" };
const struct tp_option_group path_group = { .options = path_table };
const struct tp_option_group naming_group = { .options = naming_table };
const struct tp_option_group source_group = { .options = source_table };
const struct tp_option_group filter_group = {
	.options = filter_table,
	.title = "Filters (names may be globs; repeat one to mean \"or\")",
};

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
	if (!strcasecmp(name, "through")) {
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
			    options->through.items, error);

	for (size_t i = 0; !err && i < NR_FILTER_KEYS; i++)
		err = add_rules(filter, tp_key_by_name(filter_table[i].name), 0,
				options->patterns[i].items, error);
	for (const char **text = options->exclude.items; !err && text && *text;
	     text++)
		err = add_exclusion(filter, *text, error);
	filter->regions.names = options->regions.items;
	filter->regions.longer_than_ns = options->longer_than_ns;
	if (!err && options->no_idle)
		err = tp_filter_drop_idle(filter, error);
	if (!err && options->time)
		err = tp_filter_set_time(filter, options->time, NULL, error);
	return err;
}

static int set_up_finder(struct tp_finder *finder,
			 const struct input_options *options,
			 struct tp_error *error)
{
	const char **path;
	int err = 0;

	for (path = options->sysroots.items; !err && path && *path; path++)
		err = tp_finder_add_sysroot(finder, *path, error);
	for (path = options->vmlinuxes.items; !err && path && *path; path++)
		err = tp_finder_add_vmlinux(finder, *path, error);
	return err;
}

static int add_remap(struct tp_finder *finder, const char *rule)
{
	const char *equals = strchr(rule, '=');
	char *from;
	int err;

	if (!equals || equals == rule)
		return print_misuse(
			"--remap %s: expected OLD=NEW, as in --remap /build/app=src",
			rule);
	from = strndup(rule, (size_t)(equals - rule));
	err = from ? tp_finder_remap_source(finder, from, equals + 1) : -ENOMEM;
	free(from);
	return err ? fail_errno(err) : 0;
}

static int add_source_dir(struct tp_finder *finder, const char *folder)
{
	int err;

	if (access(folder, R_OK))
		return print_failure("--source-dir %s: %s", folder,
				     strerror(errno));
	err = tp_finder_add_source_dir(finder, folder);
	return err ? fail_errno(err) : 0;
}

static int add_each(struct tp_finder *finder, const char *const *list,
		    int (*add)(struct tp_finder *finder, const char *item))
{
	int status = 0;

	for (; !status && list && *list; list++)
		status = add(finder, *list);
	return status;
}

static bool needs_stacks(const struct tp_filter *filter)
{
	tp_vec_for_each(rule, &filter->rules)
		if ((rule->flags & TP_RULE_ANY_FRAME) ||
		    rule->key == TP_KEY_APPLICATION)
			return true;
	return false;
}

static void print_and_keep_warning(void *data, const char *message)
{
	struct input *input = data;

	print_warning("%s", message);
	tp_names_add(&input->warnings, message);
}

int input_init(struct input *input, const struct input_options *options)
{
	const struct tp_log log = { print_and_keep_warning, input };
	struct tp_error error;

	*input = (struct input){
		.measure = TP_MEASURE_TIME,
		.whole_names = options->whole_names,
		.own_lines = wants_own_lines(options),
		.libraries = { options->libraries.items },
		.name = "",
	};
	if (make_filter(&input->filter, options, &error))
		return print_misuse("%s", error.text);
	input->finder = tp_finder_new(&log);
	if (input->finder)
		input->profile = tp_profile_new(input->finder, &log);
	if (input->profile)
		input->loader = tp_loader_new(
			input->profile,
			options->flat && !needs_stacks(&input->filter));
	if (!input->loader)
		return fail_errno(-ENOMEM);
	if (set_up_finder(input->finder, options, &error))
		return print_failure("%s", error.text);
	return add_each(input->finder, options->remaps.items, add_remap) ?:
		       add_each(input->finder, options->source_dirs.items,
				add_source_dir);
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
	print_error(
		"%s did not count '%s'; it has %stime, periods and samples. To count an event, record with 'tickctl record --event'",
		input->name, event, tp_buffer_string(&names));
	tp_buffer_free(&names);
	return EXIT_FAILURE;
}

/* Even an input so damaged that precious_contents() would not know it. */
static int refuse_input_as_output(const char *const *paths, const char *output)
{
	struct stat to, from;

	if (!output || stat(output, &to) || !S_ISREG(to.st_mode))
		return 0;
	for (; paths && *paths; paths++) {
		if (strcmp(*paths, "-") ? stat(*paths, &from) :
					  fstat(STDIN_FILENO, &from))
			continue;
		if (from.st_dev == to.st_dev && from.st_ino == to.st_ino)
			return print_failure(
				"%s is also an input, which would be lost; give -o another name",
				output);
	}
	return 0;
}

/* `paths` may be NULL. */
static int load_each(struct input *input, const char *const *paths,
		     size_t *count)
{
	struct tp_error error;

	for (; paths && *paths; paths++) {
		if (!(*count)++)
			input->name = *paths;
		if (tp_loader_load(input->loader, *paths, &error))
			return print_failure("%s", error.text);
	}
	return 0;
}

int input_keep_to_cpu_time(struct input *input, const char *reason)
{
	input->profile->is_wall = false;
	tp_warn(tp_profile_log(input->profile), "%s, so only CPU time is shown",
		reason);
	return tp_filter_drop_off_cpu(&input->filter, NULL) ?
		       fail_errno(-ENOMEM) :
		       0;
}

/* A range on one of the board's clocks means nothing until all is loaded. */
static int find_range(struct input *input, const char *range)
{
	struct tp_error error;

	if (range &&
	    tp_filter_set_time(&input->filter, range, input->profile, &error))
		return print_failure("%s", error.text);
	return 0;
}

/* An idle CPU's time is no thread's, and a thread's time off the CPU no CPU's. */
static int choose_clock(struct input *input)
{
	struct tp_profile *profile = input->profile;
	uint32_t flags = 0;

	if (tp_profile_settle_waits(profile))
		return fail_errno(-ENOMEM);
	tp_vec_for_each(run, &profile->runs)
		flags |= run->settings.flags;
	if (!(flags & TP_SEGMENT_WALL) ||
	    tp_filter_chooses(&input->filter, TP_KEY_CONTEXT))
		return 0;
	if (!profile->is_wall)
		return input_keep_to_cpu_time(
			input,
			"only some of the runs were recorded with --wall");
	return flags & TP_SEGMENT_SYSTEM_WIDE &&
			       tp_filter_drop_idle(&input->filter, NULL) ?
		       fail_errno(-ENOMEM) :
		       0;
}

static int require_regions(const struct input *input)
{
	const struct tp_profile *profile = input->profile;

	if (!tp_filter_has_regions(&input->filter))
		return 0;
	tp_vec_for_each(region, &profile->regions)
		if (tp_region_is_named(&input->filter.regions, region))
			return 0;
	if (profile->regions.count)
		return print_failure(
			"%s has no region of that name; 'tickprof report --regions' lists them",
			input->name);
	return print_failure(
		"%s has no regions; %s", input->name,
		profile->nr_missed_regions ?
			"the board gave them up for room, so record with a larger --max-size or --ram" :
			"a program names them with tickprof_region_begin(), in libtickprof(3)");
}

int input_open(struct input *input, const struct input_options *options,
	       const struct tp_input_kind *foreign, const char *const *paths)
{
	const char *fallback[2] = { NULL };
	int status = input_init(input, options);
	size_t count = 0;

	if (status)
		return status;
	if (!options->paths.count && (!paths || !*paths)) {
		fallback[0] = default_input();
		if (!fallback[0])
			return EXIT_FAILURE;
		paths = fallback;
	}
	if (refuse_input_as_output(options->paths.items, options->output) ||
	    refuse_input_as_output(paths, options->output))
		return EXIT_FAILURE;
	tp_loader_accept(input->loader, foreign);
	progress_stage("reading samples");
	if (load_each(input, options->paths.items, &count) ||
	    load_each(input, paths, &count))
		return EXIT_FAILURE;
	tp_profile_trim(input->profile);
	if (tp_loader_balance(input->loader))
		return fail_errno(-ENOMEM);
	status = choose_clock(input)				   ?:
			 find_range(input, options->time)	   ?:
			 input_check_filter(input, &input->filter) ?:
			 require_regions(input);
	if (!status)
		status = choose_measure(input, options->event);
	if (!status && !options->shows_caveats)
		print_caveats(input->profile,
			      count > 1 ? "the merged profile" : input->name,
			      &input->filter, input->measure);
	progress_stage("naming addresses");
	return status;
}

void input_close(struct input *input)
{
	progress_end();
	tp_loader_free(input->loader);
	tp_profile_free(input->profile);
	tp_finder_free(input->finder);
	tp_filter_uninit(&input->filter);
	tp_names_free(&input->warnings);
}

struct tp_query input_query(const struct input *input, unsigned int keys)
{
	return (struct tp_query){
		.keys = keys,
		.filter = &input->filter,
		.libraries = input->own_lines ? &input->libraries : NULL,
		.short_names = !input->whole_names,
		.nr_measures = 1,
		.measures = { input->measure },
	};
}

void add_other_measures(struct tp_query *query,
			const struct tp_profile *profile)
{
	uint32_t usual = tp_profile_default_measure(profile);

	if (usual < TP_MEASURE_EVENT && usual != query->measures[0])
		query->measures[query->nr_measures++] = usual;
	for (uint32_t i = 0; i < profile->events.count; i++)
		if (TP_MEASURE_EVENT + i != query->measures[0])
			query->measures[query->nr_measures++] =
				TP_MEASURE_EVENT + i;
}

int input_require_stacks(const struct input *input, const char *what)
{
	if (!input->profile->lacks_stacks)
		return 0;
	return print_failure(
		"%s needs stacks, and an OProfile session holds only call arcs; use a flat report, or report's --callers and --callees",
		what);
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
	if (!tp_filter_has_range(filter))
		return 0;
	return print_failure(
		"an OProfile session does not say when a sample was taken; leave the time range out");
}

bool parse_percent_option(const char *option, const char *text, uint64_t *share)
{
	if (!text || !tp_parse_percent(text, SHARE_SCALE / 100, share))
		return true;
	print_error("%s: '%s' is not a percentage; write it like 0.5", option,
		    text);
	return false;
}

bool parse_count_option(const char *option, const char *text, uint32_t *count)
{
	if (!text || !tp_parse_u32(text, UINT32_MAX, count))
		return true;
	print_error("%s: '%s' is not a count; give a whole number", option,
		    text);
	return false;
}
