// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Moves frames from the archive or the anonymous memory in which they ran to the
 * ELF file that their code came from. Every view then takes them as that file's.
 */
#include <errno.h>

#include "host/profile/private.h"

/* In place of the one program that ran a frame. */
#define NO_PROGRAM_YET 0U
#define ANY_PROGRAM UINT32_MAX

static bool is_anonymous(const struct tp_profile_image *image)
{
	return image->code && image->recorded.kind == TICKPROF_IMAGE_ANON &&
	       !(image->recorded.flags & TICKPROF_IMAGE_GENERATED);
}

static int move_frame(struct tp_profile *profile, uint32_t index,
		      const struct tp_home *home)
{
	uint32_t image = tp_profile_add_image(profile, &home->image, NULL);

	if (image == TP_NONE)
		return -ENOMEM;
	profile->frames.items[index].image = image;
	profile->frames.items[index].offset = home->offset;
	return 0;
}

/* Marks each frame of the row with the row's program: its image, plus one. */
static void mark_frames(const struct tp_profile *profile,
			const struct tp_profile_row *row, uint32_t *by_frame,
			uint32_t *by_stack)
{
	uint32_t task = profile->origins.items[row->origin].task;
	uint32_t process = profile->tasks.items[task].process;
	uint32_t image = profile->processes.items[process].application;
	uint32_t program = image == TP_NONE ? ANY_PROGRAM : image + 1;

	for (uint32_t stack = row->stack;
	     stack != TP_NONE && by_stack[stack] != program;
	     stack = tp_stack_parent(profile, stack)) {
		uint32_t *mark = &by_frame[tp_stack_frame(profile, stack)];

		by_stack[stack] = program;
		*mark = *mark == NO_PROGRAM_YET || *mark == program ?
				program :
				ANY_PROGRAM;
	}
}

/* An anonymous frame has only its address, which all processes share. */
static uint32_t *find_programs(const struct tp_profile *profile)
{
	uint32_t *by_frame =
		tp_new_array(profile->frames.count, sizeof(*by_frame));
	uint32_t *by_stack =
		tp_new_array(profile->stacks.keys.count, sizeof(*by_stack));

	if (!by_stack) {
		free(by_frame);
		return NULL;
	}
	for (size_t i = 0; by_frame && i < profile->rows.count; i++)
		mark_frames(profile, &profile->rows.items[i], by_frame,
			    by_stack);
	free(by_stack);
	return by_frame;
}

static int move_if_anonymous(struct tp_profile *profile, uint32_t index,
			     uint32_t program)
{
	struct tp_profile_frame *frame = &profile->frames.items[index];
	const struct tp_profile_image *images = profile->images.items;
	uint64_t address = images[frame->image].recorded.base + frame->offset;
	struct tp_code *code;
	struct tp_home home;

	if (program == NO_PROGRAM_YET || program == ANY_PROGRAM)
		return 0;
	code = images[program - 1].code;
	if (code && tp_code_own_offset(code, address, &frame->offset))
		frame->image = program - 1;
	else if (code && tp_code_find_original(code, address, &home))
		return move_frame(profile, index, &home);
	return 0;
}

int tp_profile_move_frames_home(struct tp_profile *profile)
{
	bool any_anonymous = false, any_archive = false;
	uint32_t *programs = NULL;
	struct tp_home home;
	int err = 0;

	tp_vec_for_each(image, &profile->images) {
		any_anonymous |= is_anonymous(image);
		any_archive |=
			image->code && tp_code_may_be_archive(image->code);
	}
	if (!any_anonymous && !any_archive)
		return 0;
	programs = find_programs(profile);
	if (!programs)
		return -ENOMEM;
	for (uint32_t i = 0; !err && i < profile->frames.count; i++) {
		const struct tp_profile_frame *frame =
			&profile->frames.items[i];
		const struct tp_profile_image *image =
			&profile->images.items[frame->image];

		if (frame->function != TP_NONE || !image->code)
			continue;
		if (is_anonymous(image))
			err = move_if_anonymous(profile, i, programs[i]);
		else if (tp_code_find_member(image->code, frame->offset, &home))
			err = move_frame(profile, i, &home);
	}
	free(programs);
	return err;
}
