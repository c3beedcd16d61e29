// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Applies a filter. Each origin, frame and stack is tested once, and the result
 * is kept as a set of bits, one for each key whose rules it matches.
 */
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "host/query/private.h"
#include "host/query/range.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"

#define EXCLUDED 0x8000U

/* Names such as "[kernel]" look like globs, so equality comes first. */
bool tp_name_matches(const char *name, const char *pattern)
{
	return !strcmp(name, pattern) ||
	       (strpbrk(pattern, "*?") && !fnmatch(pattern, name, 0));
}

static bool path_matches(const char *path, const char *pattern)
{
	while (!tp_name_matches(path, pattern)) {
		path = strchr(path, '/');
		if (!path++)
			return false;
	}
	return true;
}

/* Folded code has several names, and a rule may give any one of them. */
static bool lists_name(const char *names, const char *name)
{
	size_t length = strlen(name);

	for (;;) {
		if (!strncmp(names, name, length) &&
		    (!names[length] || names[length] == '(' ||
		     tp_starts_with(names + length, TP_FOLD_SEPARATOR)))
			return true;
		names = strstr(names, TP_FOLD_SEPARATOR);
		if (!names)
			return false;
		names += strlen(TP_FOLD_SEPARATOR);
	}
}

/* Any form that a view may have shown. The longer ones hold one of "(<[#". */
static bool short_name_matches(const struct tp_profile_function *function,
			       const char *pattern)
{
	int last = strpbrk(pattern, "(<[#") ? TP_NR_FORMS - 1 : TP_FORM_BARE;
	struct tp_buffer text = { 0 };
	bool matches = false;

	if (!tp_name_can_shorten(function->name, function->raw_name))
		return false;
	for (int form = TP_FORM_BARE; !matches && form <= last; form++) {
		text.size = 0;
		tp_put_name(&text, function->name, function->raw_name,
			    (enum tp_name_form)form);
		matches = tp_name_matches(tp_buffer_string(&text), pattern) ||
			  lists_name(tp_buffer_string(&text), pattern);
	}
	tp_buffer_free(&text);
	return matches;
}

bool tp_function_matches(const struct tp_profile_function *function,
			 const char *pattern)
{
	return tp_name_matches(function->name, pattern) ||
	       tp_name_matches(function->raw_name, pattern) ||
	       lists_name(function->name, pattern) ||
	       lists_name(function->raw_name, pattern) ||
	       short_name_matches(function, pattern);
}

static bool image_matches(const struct tp_profile *profile, uint32_t index,
			  const char *pattern)
{
	const struct tp_image *image;

	if (index == TP_NONE)
		return false;
	image = &profile->images.items[index].recorded;
	return path_matches(image->name, pattern) ||
	       (image->kind == TICKPROF_IMAGE_KERNEL &&
		(!strcmp(pattern, "kernel") || !strcmp(pattern, "vmlinux")));
}

static bool task_matches(uint32_t id, const char *name, const char *pattern)
{
	uint32_t wanted;

	return (!tp_parse_u32(pattern, UINT32_MAX, &wanted) && wanted == id) ||
	       tp_name_matches(name, pattern);
}

/* A script's process and its threads also answer to the interpreter's name. */
static bool interpreter_matches(const struct tp_profile_process *process,
				const char *name, const char *pattern)
{
	return process->interpreter && name == process->name &&
	       tp_name_matches(process->interpreter, pattern);
}

static bool origin_matches(const struct tp_profile *profile,
			   const struct tp_origin *origin,
			   const struct tp_filter_rule *rule)
{
	const struct tp_profile_task *task =
		&profile->tasks.items[origin->task];
	const struct tp_profile_process *process =
		&profile->processes.items[task->process];

	switch (rule->key) {
	case TP_KEY_PROCESS:
		return task_matches(process->pid, process->name,
				    rule->pattern) ||
		       interpreter_matches(process, process->name,
					   rule->pattern);
	case TP_KEY_THREAD:
		return task_matches(task->tid, task->comm, rule->pattern) ||
		       interpreter_matches(process, task->comm, rule->pattern);
	case TP_KEY_COMM:
		return tp_name_matches(task->comm, rule->pattern) ||
		       interpreter_matches(process, task->comm, rule->pattern);
	case TP_KEY_APPLICATION:
		return image_matches(profile,
				     tp_origin_application(profile, origin),
				     rule->pattern) ||
		       (process->known_by_name_only &&
			tp_name_matches(process->name, rule->pattern));
	case TP_KEY_CPU:
		return tp_cpu_list_has(rule->pattern, origin->cpu) > 0;
	case TP_KEY_CONTEXT:
		return !strcasecmp(rule->pattern,
				   tp_context_name(origin->context));
	default:
		return (origin->stack_end == TICKPROF_END_COMPLETE) ==
		       !strcasecmp(rule->pattern, "complete");
	}
}

static uint16_t rule_bit(const struct tp_filter_rule *rule)
{
	return rule->flags & TP_RULE_EXCLUDE ? EXCLUDED : (uint16_t)rule->key;
}

static bool passes(unsigned int matches, unsigned int needs)
{
	return matches == (needs & ~EXCLUDED);
}

bool tp_matcher_origin(const struct tp_matcher *matcher,
		       const struct tp_origin *origin)
{
	bool is_repeat = tp_kind_of(origin->context)->is_repeat;
	unsigned int needs = 0, matches = 0;
	struct tp_origin as_waiting;

	if (!matcher->filter)
		return !is_repeat;
	if (is_repeat && matcher->filter->with_wakers) {
		as_waiting = *origin;
		as_waiting.context = TICKPROF_CONTEXT_WAITING;
		origin = &as_waiting;
	} else if (is_repeat) {
		needs = TP_KEY_CONTEXT;
	}
	if (matcher->filter->no_sleepers &&
	    matcher->profile->tasks.items[origin->task].slept_throughout)
		return false;
	tp_vec_for_each(rule, &matcher->filter->rules) {
		if (rule->key & TP_FRAME_KEYS)
			continue;
		needs |= rule_bit(rule);
		if (origin_matches(matcher->profile, origin, rule))
			matches |= rule_bit(rule);
	}
	return passes(matches, needs);
}

static bool line_matches(const struct tp_place *place, const char *pattern)
{
	const char *colon = strrchr(pattern, ':');
	char file[PATH_MAX];
	uint32_t line;

	if (!colon || tp_parse_u32(colon + 1, UINT32_MAX, &line) ||
	    line != place->line)
		return false;
	snprintf(file, sizeof(file), "%.*s", (int)(colon - pattern), pattern);
	return path_matches(place->file, file);
}

static bool place_matches(const struct tp_profile *profile,
			  const struct tp_place *place,
			  const struct tp_filter_rule *rule)
{
	switch (rule->key) {
	case TP_KEY_IMAGE:
		return image_matches(profile, place->image, rule->pattern);
	case TP_KEY_SYMBOL:
		return tp_function_matches(
			&profile->functions.items[place->function],
			rule->pattern);
	case TP_KEY_FILE:
		return place->file && path_matches(place->file, rule->pattern);
	default:
		return place->file && line_matches(place, rule->pattern);
	}
}

/* `kind` is TP_RULE_ANY_FRAME or 0. Returns the matches, or an errno. */
static int match_frame(const struct tp_matcher *matcher, uint32_t frame,
		       unsigned int kind)
{
	struct tp_profile *profile = matcher->profile;
	struct tp_place places[TP_MAX_INLINES];
	unsigned int needs = kind ? matcher->needs_any : matcher->needs_leaf;
	int length = 1, matches = 0;

	places[0] =
		(struct tp_place){ .image =
					   profile->frames.items[frame].image };
	if (needs != TP_KEY_IMAGE)
		length = tp_find_places(matcher->placer, frame, matcher->lines,
					places);
	if (length < 0)
		return length;
	tp_vec_for_each(rule, &matcher->filter->rules) {
		if (!(rule->key & TP_FRAME_KEYS) ||
		    (rule->flags & TP_RULE_ANY_FRAME) != kind)
			continue;
		for (int i = 0; i < length; i++)
			if (place_matches(profile, &places[i], rule))
				matches |= rule_bit(rule);
	}
	return matches;
}

/* Replaces each 1 in `table`, which is by frame, with that frame's matches. */
static int match_frames(const struct tp_matcher *matcher, uint16_t *table,
			unsigned int kind)
{
	for (uint32_t i = 0; i < matcher->profile->frames.count; i++) {
		int matches = table[i] ? match_frame(matcher, i, kind) : 0;

		if (matches < 0)
			return matches;
		table[i] = (uint16_t)matches;
	}
	return 0;
}

static int match_leaves(struct tp_matcher *matcher)
{
	const struct tp_profile *profile = matcher->profile;
	uint16_t *table = tp_new_array(profile->frames.count, sizeof(*table));

	if (!table)
		return -ENOMEM;
	matcher->leaf_matches = table;
	tp_vec_for_each(row, &profile->rows)
		table[tp_stack_frame(profile, row->stack)] = 1;
	return match_frames(matcher, table, 0);
}

static int match_stacks(struct tp_matcher *matcher)
{
	const struct tp_profile *profile = matcher->profile;
	size_t count = profile->stacks.keys.count;
	uint16_t *frames = tp_new_array(profile->frames.count, sizeof(*frames));
	uint16_t *stacks = tp_new_array(count, sizeof(*stacks));
	int err = -ENOMEM;

	matcher->any_matches = stacks;
	if (!frames || !stacks)
		goto out;
	for (size_t i = 0; i < profile->frames.count; i++)
		frames[i] = 1;
	err = match_frames(matcher, frames, TP_RULE_ANY_FRAME);
	for (uint32_t i = 0; !err && i < count; i++) {
		uint32_t parent = tp_stack_parent(profile, i);

		stacks[i] = frames[tp_stack_frame(profile, i)];
		if (parent != TP_NONE)
			stacks[i] |= stacks[parent];
	}
out:
	free(frames);
	return err;
}

int tp_matcher_init(struct tp_matcher *matcher, struct tp_placer *placer,
		    const struct tp_filter *filter)
{
	struct tp_profile *profile = placer->profile;
	unsigned int keys = 0;
	int err = 0;

	*matcher = (struct tp_matcher){
		.profile = profile,
		.placer = placer,
	};
	if (!filter || !tp_filter_is_set(filter))
		return 0;
	matcher->filter = filter;
	tp_vec_for_each(rule, &filter->rules) {
		keys |= rule->key;
		if (!(rule->key & TP_FRAME_KEYS))
			continue;
		if (rule->flags & TP_RULE_ANY_FRAME)
			matcher->needs_any |= rule_bit(rule);
		else
			matcher->needs_leaf |= rule_bit(rule);
	}
	matcher->lines = keys & (TP_KEY_FILE | TP_KEY_LINE);
	if (keys & TP_KEY_APPLICATION)
		err = tp_profile_find_applications(profile);
	if (!err && tp_filter_has_regions(filter))
		err = tp_region_matcher_init(&matcher->regions, profile,
					     &filter->regions);
	if (!err && matcher->needs_leaf)
		err = match_leaves(matcher);
	if (!err && matcher->needs_any)
		err = match_stacks(matcher);
	return err;
}

void tp_matcher_uninit(struct tp_matcher *matcher)
{
	free(matcher->leaf_matches);
	free(matcher->any_matches);
	tp_region_matcher_uninit(&matcher->regions);
}

bool tp_matcher_row(const struct tp_matcher *matcher,
		    const struct tp_profile_row *row)
{
	const struct tp_filter *filter = matcher->filter;

	if (tp_filter_has_range(filter) &&
	    !tp_row_overlaps(matcher->profile, row, tp_filter_range(filter)))
		return false;
	if (tp_filter_has_regions(filter) &&
	    !tp_region_matcher_row(&matcher->regions, matcher->profile, row))
		return false;
	if (matcher->any_matches &&
	    !passes(matcher->any_matches[row->stack], matcher->needs_any))
		return false;
	return !matcher->leaf_matches ||
	       passes(matcher->leaf_matches[tp_stack_frame(matcher->profile,
							   row->stack)],
		      matcher->needs_leaf);
}
