// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>

#include "daemon/images/images.h"
#include "lib/base/vec.h"

#define STORED_FLAGS (TICKPROF_FRAME_EXACT | TICKPROF_FRAME_THUMB)

/* The first mapping that ends after `address`. */
static size_t first_after(const struct mappings *mappings, uint64_t address)
{
	return tp_vec_bisect(mapping, mappings, mapping->end <= address);
}

int mappings_insert(struct mappings *mappings,
		    const struct tickprof_mapping *mapping)
{
	size_t first = first_after(mappings, mapping->start), last = first;
	struct tickprof_mapping pieces[3], *items;
	size_t nr_pieces = 0;

	if (mapping->start >= mapping->end)
		return -EINVAL;
	if (mappings->count >= MAPPINGS_MAX)
		return -ENOSPC;
	if (!tp_vec_reserve(mappings, mappings->count + 2))
		return -ENOMEM;
	items = mappings->items;
	while (last < mappings->count && items[last].start < mapping->end)
		last++;

	if (first < last && items[first].start < mapping->start) {
		pieces[nr_pieces] = items[first];
		pieces[nr_pieces++].end = mapping->start;
	}
	pieces[nr_pieces++] = *mapping;
	if (first < last && items[last - 1].end > mapping->end) {
		pieces[nr_pieces] = items[last - 1];
		pieces[nr_pieces].offset +=
			mapping->end - items[last - 1].start;
		pieces[nr_pieces++].start = mapping->end;
	}
	memmove(items + first + nr_pieces, items + last,
		(mappings->count - last) * sizeof(*items));
	memcpy(items + first, pieces, nr_pieces * sizeof(*items));
	mappings->count += nr_pieces - (last - first);
	return 0;
}

int mappings_copy(struct mappings *to, const struct mappings *from)
{
	if (!tp_vec_reserve(to, from->count))
		return -ENOMEM;
	if (from->count)
		memcpy(to->items, from->items,
		       from->count * sizeof(*from->items));
	to->count = from->count;
	return 0;
}

void mappings_clear(struct mappings *mappings)
{
	tp_vec_free(mappings);
}

const struct tickprof_mapping *mappings_find(const struct mappings *mappings,
					     uint64_t address)
{
	size_t at;

	if (!mappings)
		return NULL;
	at = first_after(mappings, address);
	if (at == mappings->count || mappings->items[at].start > address)
		return NULL;
	return &mappings->items[at];
}

static uint64_t frame_in(const struct tickprof_mapping *mapping,
			 struct images *images, uint64_t frame)
{
	uint64_t address = frame & TICKPROF_FRAME_ADDRESS_MASK;
	uint64_t flags = frame & STORED_FLAGS;
	uint64_t offset;

	if (!mapping || mapping->image == TICKPROF_IMAGE_UNKNOWN)
		return images_anon_frame(images, address, flags);
	offset = address - mapping->start + mapping->offset;
	if (offset > UINT32_MAX)
		return tp_frame_pack(TICKPROF_IMAGE_UNKNOWN, 0, flags);
	return tp_frame_pack(mapping->image, (uint32_t)offset, flags);
}

uint32_t mappings_resolve(const struct mappings *mappings,
			  struct images *images, uint64_t *frames,
			  uint32_t nr_frames, uint8_t *stack_end)
{
	for (uint32_t i = 0; i < nr_frames; i++) {
		uint64_t address = frames[i] & TICKPROF_FRAME_ADDRESS_MASK;
		bool exact = frames[i] & TICKPROF_FRAME_EXACT;
		const struct tickprof_mapping *mapping;

		if (frames[i] & TICKPROF_FRAME_ANON)
			frames[i] = frame_in(NULL, images, frames[i]);
		if (!(frames[i] & TICKPROF_FRAME_RAW))
			continue;
		/* A call may be the last instruction of its mapping. */
		mapping = mappings_find(mappings, address);
		if (!mapping && !exact)
			mapping = mappings_find(mappings, address - 1);
		if (mapping) {
			frames[i] = frame_in(mapping, images, frames[i]);
			continue;
		}
		*stack_end = mappings && !exact ? TICKPROF_END_BAD_FRAME :
						  TICKPROF_END_NO_MAPPINGS;
		if (i)
			return i;
		frames[0] = tp_frame_pack(TICKPROF_IMAGE_UNKNOWN, 0,
					  TICKPROF_FRAME_EXACT);
		return 1;
	}
	return nr_frames;
}
