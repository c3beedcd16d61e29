// SPDX-License-Identifier: GPL-2.0-or-later
/* What a file is known by: its build id, or failing that its contents. */
#include "lib/elf/private.h"

#include <endian.h>
#include <errno.h>
#include <string.h>

#include "lib/base/buffer.h"
#include "lib/base/bytes.h"

#define NOTE_HEADER_SIZE 12U
#define MAX_NOTES 256U

static uint64_t pad4(uint64_t size)
{
	return (size + 3) & ~UINT64_C(3);
}

static int build_id_between(struct tp_elf *elf, uint64_t at, uint64_t size,
			    uint8_t id[TP_ELF_MAX_BUILD_ID])
{
	uint64_t end = at + size;

	for (unsigned int i = 0; i < MAX_NOTES && at < end; i++) {
		uint8_t raw[NOTE_HEADER_SIZE + sizeof(ELF_NOTE_GNU)];
		uint64_t name_size, id_size;

		if (tp_elf_read(elf, at, raw, sizeof(raw)))
			break;
		name_size = tp_elf_decode(elf, raw, 4);
		id_size = tp_elf_decode(elf, raw + 4, 4);
		at += NOTE_HEADER_SIZE + pad4(name_size);
		if (tp_elf_decode(elf, raw + 8, 4) == NT_GNU_BUILD_ID &&
		    name_size == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(raw + NOTE_HEADER_SIZE, ELF_NOTE_GNU,
			    sizeof(ELF_NOTE_GNU)) &&
		    id_size && id_size <= TP_ELF_MAX_BUILD_ID &&
		    at + id_size <= end &&
		    !tp_elf_read(elf, at, id, (size_t)id_size))
			return (int)id_size;
		at += pad4(id_size);
	}
	return -ENOENT;
}

int tp_elf_build_id(struct tp_elf *elf, uint8_t id[TP_ELF_MAX_BUILD_ID])
{
	struct tp_elf_section section;

	for (size_t i = 0; i < elf->nr_segments; i++) {
		const struct tp_elf_segment *segment = &elf->segments[i];
		int size;

		if (segment->type != PT_NOTE)
			continue;
		size = build_id_between(elf, segment->offset,
					segment->file_size, id);
		if (size > 0)
			return size;
	}
	/* Modules have no segments, and those of debug files can be stale. */
	if (tp_elf_find_section(elf, ".note.gnu.build-id", &section) &&
	    tp_elf_find_section(elf, ".notes", &section))
		return -ENOENT;
	return build_id_between(elf, section.offset, section.size, id);
}

int tp_elf_build_id_in_notes(const void *notes, size_t size, bool big_endian,
			     uint8_t id[TP_ELF_MAX_BUILD_ID])
{
	struct tp_elf bare = {
		.header = { .file_size = size, .big_endian = big_endian },
		.memory = notes,
		.fd = -1,
	};

	return build_id_between(&bare, 0, size, id);
}

/*
 * The content id. Stored files depend on every detail below. It uses 32-bit
 * arithmetic alone, to be quick on small boards.
 */
#define NR_LANES 4U
#define CHUNK_SIZE 2048U
#define MAX_CHUNKS 4096U

struct digest {
	uint32_t lanes[NR_LANES];
	uint32_t count; /* of words; only its remainder by NR_LANES matters */
};

static inline __attribute__((always_inline)) uint32_t mix(uint32_t lane,
							  uint32_t word,
							  uint32_t next_lane)
{
	uint32_t mixed = (lane ^ word) * 0x9e3779b1U;

	return (mixed << 13 | mixed >> 19) + next_lane;
}

static void absorb(struct digest *digest, uint32_t word)
{
	uint32_t *lane = &digest->lanes[digest->count++ % NR_LANES];

	*lane = mix(*lane, word, digest->lanes[digest->count % NR_LANES]);
}

/*
 * As absorb() of each little-endian word, but with the lanes in registers: the
 * daemon does this for megabytes while the program that it profiles waits.
 */
static void absorb_words(struct digest *digest, const uint32_t *words,
			 size_t count)
{
	const uint32_t *end = words + count;
	uint32_t *lanes = digest->lanes;
	uint32_t a, b, c, d;

	while (words != end && digest->count % NR_LANES)
		absorb(digest, le32toh(*words++));
	a = lanes[0];
	b = lanes[1];
	c = lanes[2];
	d = lanes[3];
	for (size_t left = (size_t)(end - words) / NR_LANES; left; left--) {
		a = mix(a, le32toh(words[0]), b);
		b = mix(b, le32toh(words[1]), c);
		c = mix(c, le32toh(words[2]), d);
		d = mix(d, le32toh(words[3]), a);
		words += NR_LANES;
	}
	lanes[0] = a;
	lanes[1] = b;
	lanes[2] = c;
	lanes[3] = d;
	while (words != end)
		absorb(digest, le32toh(*words++));
}

static void absorb_wide(struct digest *digest, uint64_t value)
{
	absorb(digest, (uint32_t)value);
	absorb(digest, (uint32_t)(value >> 32));
}

/* Code and constants; the headers before them change when a file is stripped. */
static uint64_t stable_part(const struct tp_elf *elf,
			    const struct tp_elf_segment *segment,
			    uint64_t *start)
{
	uint64_t end = segment->offset + segment->file_size;

	*start = segment->offset > elf->headers_end ? segment->offset :
						      elf->headers_end;
	if (segment->type != PT_LOAD || *start >= end ||
	    (segment->flags & (PF_W | PF_X)) == PF_W)
		return 0;
	return end - *start;
}

static int absorb_range(struct digest *digest, struct tp_elf *elf,
			uint64_t start, uint64_t size, uint64_t stride)
{
	uint32_t chunk[CHUNK_SIZE / 4];

	for (uint64_t at = 0; at < size; at += stride) {
		size_t part = size - at < CHUNK_SIZE ? (size_t)(size - at) :
						       CHUNK_SIZE;
		int err = tp_elf_read(elf, start + at, chunk, part);

		if (err)
			return err;
		memset((uint8_t *)chunk + part, 0, CHUNK_SIZE - part);
		absorb_words(digest, chunk, DIV_ROUND_UP(part, 4));
	}
	return 0;
}

int tp_elf_content_id(struct tp_elf *elf, uint8_t id[TP_ELF_CONTENT_ID_SIZE])
{
	struct digest digest = { .lanes = { 1, 2, 3, 4 } };
	uint64_t total = 0, start, stride;

	for (size_t i = 0; i < elf->nr_segments; i++) {
		uint64_t size = stable_part(elf, &elf->segments[i], &start);

		if (size > elf->header.file_size)
			return -ERANGE;
		total += size;
	}
	if (!total)
		return -ENOENT;
	/* A large file is sampled at even steps. */
	stride = ((total - 1) / CHUNK_SIZE / MAX_CHUNKS + 1) * CHUNK_SIZE;

	absorb(&digest, elf->header.machine);
	absorb_wide(&digest, elf->header.entry);
	for (size_t i = 0; i < elf->nr_segments; i++) {
		uint64_t size = stable_part(elf, &elf->segments[i], &start);
		int err;

		if (!size)
			continue;
		absorb_wide(&digest, elf->segments[i].address);
		absorb_wide(&digest, size);
		err = absorb_range(&digest, elf, start, size, stride);
		if (err)
			return err;
	}
	for (unsigned int i = 0; i < 4 * NR_LANES; i++)
		absorb(&digest, i);
	for (size_t i = 0; i < NR_LANES; i++)
		tp_store(id + 4 * i, digest.lanes[i], 4, false);
	return 0;
}

void tp_elf_put_code_segments(const struct tp_elf *elf, struct tp_buffer *out)
{
	for (size_t i = 0; i < elf->nr_segments; i++) {
		const struct tp_elf_segment *segment = &elf->segments[i];

		if (segment->type != PT_LOAD || !(segment->flags & PF_X))
			continue;
		tp_put_uleb(out, segment->offset);
		tp_put_uleb(out, segment->address);
		tp_put_uleb(out, segment->memory_size);
	}
}
