// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/files/old_path.h"

#include <string.h>

#include "lib/base/io.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"

#define ROOT "{root}"
#define KERN "{kern}/"
#define ANON "{anon:"
#define NO_VMLINUX "no-vmlinux"

/* Ends `text` at `marker`, and returns what follows that, or NULL. */
static char *split_at(char *text, const char *marker)
{
	char *found = strstr(text, marker);

	if (!found)
		return NULL;
	*found = 0;
	return found + strlen(marker);
}

static bool split_fields(char *text, char **fields, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fields[i] = strsep(&text, ".");
	return fields[count - 1] && !text;
}

static bool parse_id(const char *text, uint32_t *id)
{
	*id = TP_OLD_ALL;
	return !strcmp(text, "all") || !tp_parse_u32(text, INT32_MAX, id);
}

/* LABEL}/TGID.0xSTART.0xEND */
static bool parse_anon(struct tp_old_image *image, char *text)
{
	char *range = split_at(text, "}/");
	char *fields[3];

	image->kind = TP_OLD_ANON;
	image->name = text;
	return range && split_fields(range, fields, ARRAY_SIZE(fields)) &&
	       parse_id(fields[0], &image->tgid) &&
	       !tp_parse_u64(fields[1], 16, &image->start) &&
	       !tp_parse_u64(fields[2], 16, &image->end);
}

static bool parse_image(struct tp_old_image *image, char *text)
{
	*image = (struct tp_old_image){ 0 };
	if (tp_starts_with(text, ANON))
		return parse_anon(image, text + strlen(ANON));
	if (tp_starts_with(text, ROOT "/")) {
		image->kind = TP_OLD_FILE;
		image->name = text + strlen(ROOT);
	} else if (tp_starts_with(text, KERN)) {
		image->kind = TP_OLD_MODULE;
		image->name = text + strlen(KERN);
	} else {
		return false;
	}
	if (!strcmp(image->name + (image->kind == TP_OLD_FILE), NO_VMLINUX)) {
		image->kind = TP_OLD_NO_VMLINUX;
		image->name = "/" NO_VMLINUX;
	}
	return true;
}

/* EVENT.COUNT.MASK.TGID.TID.CPU */
static bool parse_leaf(struct tp_old_path *path, char *text)
{
	char *fields[6];

	path->event = text;
	return split_fields(text, fields, ARRAY_SIZE(fields)) && *text &&
	       !tp_parse_u64(fields[1], 10, &path->count) &&
	       path->count <= UINT32_MAX &&
	       !tp_parse_u64(fields[2], 10, &path->unit_mask) &&
	       parse_id(fields[3], &path->tgid) &&
	       parse_id(fields[4], &path->tid) &&
	       parse_id(fields[5], &path->cpu);
}

bool tp_old_path_parse(struct tp_old_path *path, const char *relative)
{
	char *image, *callee, *leaf;

	if (tp_format_path(path->text, "%s", relative))
		return false;
	leaf = strrchr(path->text, '/');
	if (!leaf)
		return false;
	*leaf++ = 0;
	image = split_at(path->text, "/{dep}/");
	if (!image)
		return false;
	callee = split_at(image, "/{cg}/");
	path->arcs = callee;
	return parse_image(&path->application, path->text) &&
	       parse_image(&path->image, image) &&
	       (!callee || parse_image(&path->callee, callee)) &&
	       parse_leaf(path, leaf);
}
