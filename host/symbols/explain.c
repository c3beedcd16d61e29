// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The one warning that a binary gets: what is amiss, and what would help. All
 * are held back until the samples are weighed, so that the first is the one that
 * matters most.
 */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "host/symbols/private.h"
#include "lib/base/text.h"

/* A longer debuglink is just a build id, so messages leave it out. */
#define MAX_TELLING_LINK 40
/* A binary is minor if it has less than one in this many samples. */
#define MINOR_SHARE 100U
#define MAX_MINORS_SHOWN 5U

static void put_places(struct tp_buffer *text, const struct tp_binary *binary)
{
	const struct tp_finder *finder = binary->finder;

	if (finder->bundles.count)
		tp_put_text(text, "in the bundle, ");
	tp_vec_for_each(tree, &finder->sysroots)
		if (!tree->unlisted)
			tp_put_format(text, "under %s, ", tree->root);
	if (tp_debuginfod_wanted() && binary->id.kind == TP_ID_BUILD)
		tp_put_text(text, "at DEBUGINFOD_URLS, ");
	if (text->size >= 2 && text->data[text->size - 2] == ',') {
		text->size -= 2;
		tp_put_text(text, " or ");
	}
	tp_put_text(text, "on this machine");
	if (binary->differs_here && !binary->files.count)
		tp_put_text(text, ", which has another file at that path");
	tp_put_text(text, "; ");
}

static void put_not_found(struct tp_buffer *text,
			  const struct tp_binary *binary)
{
	char id[TP_ID_TEXT_SIZE];

	if (binary->id.kind == TP_ID_BUILD)
		tp_put_format(text, "no file with build id %s",
			      tp_id_text(&binary->id, id));
	else
		tp_put_text(text, "no matching file");
	tp_put_text(text, " was found ");
	put_places(text, binary);
}

static const char *next_step(const struct tp_binary *binary)
{
	if (binary->kind == TICKPROF_IMAGE_KERNEL && !binary->files.count)
		return "pass the kernel's build with --vmlinux FILE";
	if (!binary->files.count)
		return "pass a folder that holds it with --sysroot DIR";
	if (binary->link.name)
		return "pass a folder that holds the debug file with --sysroot DIR";
	if (binary->unmet == TP_NEED_NAMES)
		return "pass a folder that holds its unstripped copy with --sysroot DIR";
	return "pass a folder that holds its unstripped copy with --sysroot DIR, or else build it with -g and record again";
}

static void warn_in_full(struct tp_binary *binary)
{
	struct tp_buffer text = { 0 };

	tp_put_text(&text, tp_buffer_string(&binary->rejects));
	if (!binary->files.count) {
		put_not_found(&text, binary);
	} else if (binary->link.name) {
		tp_put_format(
			&text,
			"it is stripped, and its debug file %s was not found ",
			binary->link.name);
		put_places(&text, binary);
	} else {
		tp_put_format(&text, "%s has no %s; ",
			      binary->files.items[0]->path,
			      binary->unmet == TP_NEED_LINES ? "source lines" :
							       "symbol table");
	}
	tp_put_text(&text, next_step(binary));
	if (binary->fault)
		tp_warn(&binary->finder->log, "%s", binary->fault);
	else
		tp_warn(&binary->finder->log, "%s: %s", binary->name,
			tp_buffer_string(&text));
	tp_buffer_free(&text);
}

void tp_search_explain(struct tp_binary *binary, enum tp_need need)
{
	if (binary->kind == TICKPROF_IMAGE_VDSO ||
	    (need == TP_NEED_NAMES && binary->symbols))
		return;
	binary->unmet = TP_MAX(binary->unmet, need);
}

void tp_explain_fault(struct tp_binary *binary, const char *format, ...)
{
	va_list arguments;

	if (binary->fault)
		return;
	va_start(arguments, format);
	if (vasprintf(&binary->fault, format, arguments) < 0)
		binary->fault = NULL;
	va_end(arguments);
	binary->unmet = TP_MAX(binary->unmet, TP_NEED_NAMES);
}

static uint64_t weight_of(const struct tp_binary *binary)
{
	return binary->unmet == TP_NEED_LINES ? binary->samples :
						binary->unnamed_samples;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct tp_binary *a = *(struct tp_binary *const *)left;
	const struct tp_binary *b = *(struct tp_binary *const *)right;

	if (weight_of(a) != weight_of(b))
		return TP_COMPARE(weight_of(b), weight_of(a));
	return strcmp(a->name, b->name);
}

static bool is_only_stripped(const struct tp_binary *binary)
{
	return binary->files.count && !binary->nr_rejects && !binary->fault;
}

/* Such as a C library that only calls main(). Nothing promised more of it. */
static bool is_of_no_concern(const struct tp_binary *binary)
{
	return binary->unmet == TP_NEED_NAMES && is_only_stripped(binary) &&
	       !binary->link.name && !binary->unnamed_samples;
}

/* The two warnings that several binaries share. */
struct roundup {
	uint64_t total;
	bool told_of_stripped;
	bool told_of_lines;
	struct tp_buffer stripped;
	struct tp_buffer minors;
	unsigned int nr_minors;
};

static void put_listed(struct tp_buffer *list, const struct tp_binary *binary)
{
	tp_put_format(list, "%s%s", list->size ? ", " : "",
		      tp_basename(binary->name));
}

/* A wrong file matters even where the board's own names stand in for it. */
static bool is_minor(const struct tp_binary *binary, uint64_t total)
{
	uint64_t weight = binary->nr_rejects || binary->fault ?
				  binary->samples :
				  weight_of(binary);

	return weight * MINOR_SHARE < total;
}

static void tell_of(struct tp_binary *binary, struct roundup *roundup)
{
	/* Lines are sought on request, perhaps for just one small function. */
	bool was_asked_for =
		binary->unmet == TP_NEED_LINES && !roundup->told_of_lines;

	if (is_minor(binary, roundup->total) && !was_asked_for) {
		if (roundup->nr_minors++ < MAX_MINORS_SHOWN)
			put_listed(&roundup->minors, binary);
	} else if (is_only_stripped(binary) && roundup->told_of_stripped &&
		   !was_asked_for) {
		/* A distribution strips every binary. */
		put_listed(&roundup->stripped, binary);
		if (binary->link.name &&
		    strlen(binary->link.name) <= MAX_TELLING_LINK)
			tp_put_format(&roundup->stripped, " (%s)",
				      binary->link.name);
	} else {
		warn_in_full(binary);
		roundup->told_of_stripped |= is_only_stripped(binary);
		roundup->told_of_lines |= was_asked_for;
	}
}

static void finish_roundup(struct roundup *roundup, const struct tp_log *log)
{
	if (roundup->stripped.size)
		tp_warn(log, "also stripped, with no debug file found: %s",
			tp_buffer_string(&roundup->stripped));
	if (roundup->nr_minors > MAX_MINORS_SHOWN)
		tp_put_format(&roundup->minors, " and %u more",
			      roundup->nr_minors - MAX_MINORS_SHOWN);
	if (roundup->nr_minors)
		tp_warn(log,
			"under 1%% each, with no symbols or debug file under a --sysroot: %s",
			tp_buffer_string(&roundup->minors));
	tp_buffer_free(&roundup->stripped);
	tp_buffer_free(&roundup->minors);
}

static bool is_held_back(const struct tp_binary *binary)
{
	return binary && binary->unmet != TP_NEED_NOTHING && !binary->explained;
}

bool tp_finder_holds_warnings(const struct tp_finder *finder)
{
	tp_vec_for_each(binary, &finder->binaries)
		if (is_held_back(*binary))
			return true;
	return false;
}

void tp_finder_flush_warnings(struct tp_finder *finder, uint64_t total)
{
	struct roundup roundup = { .total = total };
	TP_VEC(struct tp_binary *) held = { 0 };

	tp_vec_for_each(item, &finder->binaries) {
		struct tp_binary *binary = *item;

		if (!is_held_back(binary) || is_of_no_concern(binary))
			continue;
		binary->explained = true;
		/* If memory runs out, the order is lost. */
		if (!tp_vec_push(&held, binary))
			tell_of(binary, &roundup);
	}
	tp_vec_sort(&held, heaviest_first);
	tp_vec_for_each(binary, &held)
		tell_of(*binary, &roundup);
	finish_roundup(&roundup, &finder->log);
	tp_vec_free(&held);
	tp_vec_for_each(binary, &finder->binaries)
		if (*binary)
			(*binary)->samples = (*binary)->unnamed_samples = 0;
}
