// SPDX-License-Identifier: GPL-2.0-or-later
/* The one warning that a binary gets: what is amiss, and what would help. */
#include <string.h>

#include "lib/base/text.h"
#include "lib/symbols/finder.h"

/* A debuglink that is longer is a build id, which would help no reader. */
#define MAX_TELLING_LINK 40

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
	return "build it with -g, and pass the unstripped copy's folder with --sysroot DIR";
}

/* In a distribution's root, every binary has lost its debug file. */
static bool hold_back(const struct tp_binary *binary)
{
	struct tp_finder *finder = binary->finder;

	if (!binary->link.name || binary->nr_rejects || !finder->nr_stripped++)
		return false;
	tp_put_format(&finder->stripped, "%s%s",
		      finder->stripped.size ? ", " : "",
		      tp_basename(binary->name));
	if (strlen(binary->link.name) <= MAX_TELLING_LINK)
		tp_put_format(&finder->stripped, " (%s)", binary->link.name);
	return true;
}

void tp_search_explain_rest(struct tp_finder *finder)
{
	if (finder->stripped.size)
		tp_warn(&finder->log,
			"also stripped, with no debug file found: %s",
			tp_buffer_string(&finder->stripped));
	tp_buffer_free(&finder->stripped);
}

void tp_search_explain(struct tp_binary *binary, enum tp_need need)
{
	struct tp_buffer text = { 0 };

	/* A stripped file with no pointer to more is nothing out of order. */
	if (binary->explained || binary->kind == TICKPROF_IMAGE_VDSO ||
	    (need == TP_NEED_NAMES && binary->files.count &&
	     (binary->symbols || (!binary->link.name && !binary->nr_rejects))))
		return;
	binary->explained = true;
	if (hold_back(binary))
		return;
	tp_put_format(&text, "%s: %s", binary->name,
		      tp_buffer_string(&binary->rejects));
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
			      need == TP_NEED_LINES ? "source lines" :
						      "symbol table");
	}
	tp_put_text(&text, next_step(binary));
	tp_warn(&binary->finder->log, "%s", tp_buffer_string(&text));
	tp_buffer_free(&text);
}
