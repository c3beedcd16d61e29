// SPDX-License-Identifier: GPL-2.0-or-later
/* From frames to functions and lines. No frame is looked up twice. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "host/profile/private.h"

#define LABEL_SIZE (NAME_MAX + 32)

/*
 * Two static functions may share a name. In a file their starts tell them
 * apart; kernel code moves from load to load, so there their sizes must do.
 */
static uint32_t distinction(const struct tp_profile_image *image,
			    const struct tp_profile_function *function)
{
	if (function->inlined || !function->named)
		return 0;
	return image->in_kernel ? function->size : function->start;
}

uint32_t tp_profile_add_function(struct tp_profile *profile,
				 const struct tp_profile_function *function)
{
	const struct tp_profile_image *image =
		&profile->images.items[function->image];
	struct tp_profile_function new = *function;
	uint64_t key[3];

	new.name = tp_profile_string(profile, function->name);
	new.raw_name = function->raw_name ?
			       tp_profile_string(profile, function->raw_name) :
			       new.name;
	if (!new.name || !new.raw_name)
		return TP_NONE;
	key[0] = (uintptr_t) new.name;
	key[1] = tp_key_pair(image->build, distinction(image, function));
	key[2] = function->inlined;
	return tp_intern_push(&profile->priv->function_ids, key, sizeof(key),
			      &profile->functions, new);
}

/* "[kernel]" and "+0x10" give "[kernel+0x10]". */
static void bracket(char label[LABEL_SIZE], const char *name,
		    const char *detail)
{
	size_t length = strlen(name);

	if (length > 2 && name[0] == '[' && name[length - 1] == ']') {
		name++;
		length -= 2;
	}
	snprintf(label, LABEL_SIZE, "[%.*s%s]", (int)TP_MIN(length, NAME_MAX),
		 name, detail);
}

uint32_t tp_profile_add_pool(struct tp_profile *profile, uint32_t image)
{
	char label[LABEL_SIZE];
	const struct tp_profile_function pool = { .name = label,
						  .image = image };

	bracket(label, profile->images.items[image].name, ": no names");
	return tp_profile_add_function(profile, &pool);
}

static uint32_t add_found(struct tp_profile *profile, uint32_t index,
			  const struct tp_function *found)
{
	const struct tp_profile_image *image = &profile->images.items[index];
	struct tp_profile_function function = {
		.name = found->name,
		.raw_name = found->raw_name,
		.image = index,
		.start = (uint32_t)found->start,
		.size = (uint32_t)found->size,
		.named = found->name,
	};
	char label[LABEL_SIZE], offset[sizeof("+0x") + 16];

	if (!function.named) {
		/* The kernel's base changes with each boot. */
		snprintf(offset, sizeof(offset), "+0x%" PRIx64,
			 found->start +
				 (image->in_kernel ? 0 : image->recorded.base));
		bracket(label, image->name,
			image->recorded.kind == TICKPROF_IMAGE_NONE ? "" :
								      offset);
		function.name = label;
		function.raw_name = NULL;
	}
	return tp_profile_add_function(profile, &function);
}

int tp_profile_name_frame(struct tp_profile *profile, uint32_t frame,
			  const struct tp_function *function)
{
	struct tp_profile_frame *named = &profile->frames.items[frame];

	named->function = add_found(profile, named->image, function);
	return named->function == TP_NONE ? -ENOMEM : 0;
}

uint32_t tp_profile_function(struct tp_profile *profile, uint32_t frame)
{
	struct tp_profile_frame *at = &profile->frames.items[frame];
	struct tp_function found = { .start = at->offset };
	struct tp_code *code;
	uint32_t *known;

	if (at->function != TP_NONE)
		return at->function;
	code = profile->images.items[at->image].code;
	if (code)
		tp_code_function(code, at->offset, tp_profile_frame_flags(at),
				 &found);
	known = tp_map_at(&profile->priv->function_at,
			  tp_key_pair(at->image * 2 + !found.name,
				      (uint32_t)found.start));
	if (!known)
		return TP_NONE;
	if (*known == TP_NONE)
		*known = add_found(profile, at->image, &found);
	at->function = *known;
	return at->function;
}

static int set_line(struct tp_profile *profile, struct tp_place *place,
		    const struct tp_line *line)
{
	if (!line->file)
		return 0;
	place->file = tp_profile_string(profile, line->file);
	place->line = line->line;
	return place->file ? 0 : -ENOMEM;
}

static int expand_inlines(struct tp_profile *profile,
			  const struct tp_profile_frame *frame,
			  struct tp_place places[TP_MAX_INLINES])
{
	const struct tp_place outer = places[0];
	struct tp_line chain[TP_MAX_INLINES];
	size_t length = tp_code_inlines(
		profile->images.items[frame->image].code, frame->offset,
		tp_profile_frame_flags(frame), chain);

	for (size_t i = 0; i < length; i++) {
		const struct tp_profile_function inlined = {
			.name = chain[i].function ? chain[i].function :
						    "[inlined]",
			.raw_name = chain[i].raw_function,
			.image = frame->image,
			.named = true,
			.inlined = true,
		};

		places[i] = outer;
		if (i + 1 < length)
			places[i].function =
				tp_profile_add_function(profile, &inlined);
		if (places[i].function == TP_NONE ||
		    set_line(profile, &places[i], &chain[i]))
			return -ENOMEM;
	}
	return length ? (int)length : 1;
}

int tp_profile_places(struct tp_profile *profile, uint32_t frame, bool lines,
		      bool inlines, struct tp_place places[TP_MAX_INLINES])
{
	const struct tp_profile_frame *at = &profile->frames.items[frame];
	const struct tp_profile_image *image =
		&profile->images.items[at->image];
	struct tp_line line;

	places[0] = (struct tp_place){
		.image = image->build,
		.function = tp_profile_function(profile, frame),
		.frame = frame,
	};
	if (places[0].function == TP_NONE)
		return -ENOMEM;
	if (!image->code)
		return 1;
	if (inlines)
		return expand_inlines(profile, at, places);
	if (lines &&
	    tp_code_line(image->code, at->offset, tp_profile_frame_flags(at),
			 &line) &&
	    set_line(profile, &places[0], &line))
		return -ENOMEM;
	return 1;
}
