// SPDX-License-Identifier: GPL-2.0-or-later
/* Bounded reads of a file, through a small cache of its blocks. */
#include "lib/elf/private.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/bytes.h"
#include "lib/base/macros.h"

#define BLOCK_SIZE 2048U
#define NR_BLOCKS 8U

struct block {
	uint64_t offset;
	uint32_t size; /* 0 when empty */
	uint32_t last_use;
};

struct tp_elf_cache {
	uint32_t clock;
	uint32_t latest;
	struct block blocks[NR_BLOCKS];
	uint8_t data[NR_BLOCKS][BLOCK_SIZE];
};

static struct tp_elf_cache *get_cache(struct tp_elf *elf)
{
	if (!elf->cache) {
		/* Blocks that are never filled need never become resident. */
		elf->cache = malloc(sizeof(*elf->cache));
		if (elf->cache)
			memset(elf->cache, 0,
			       offsetof(struct tp_elf_cache, data));
	}
	return elf->cache;
}

static bool holds(const struct block *block, uint64_t offset)
{
	return block->size && block->offset == offset;
}

/* Returns the block for an aligned offset, which is empty if reading fails. */
static uint32_t load_block(struct tp_elf_cache *cache, int fd, uint64_t offset)
{
	uint32_t oldest = 0;
	ssize_t got;

	for (uint32_t i = 0; i < NR_BLOCKS; i++) {
		if (holds(&cache->blocks[i], offset))
			return i;
		if (cache->blocks[i].last_use < cache->blocks[oldest].last_use)
			oldest = i;
	}
	do {
		got = pread(fd, cache->data[oldest], BLOCK_SIZE, (off_t)offset);
	} while (got < 0 && errno == EINTR);
	cache->blocks[oldest].offset = offset;
	cache->blocks[oldest].size = got > 0 ? (uint32_t)got : 0;
	return oldest;
}

const uint8_t *tp_elf_peek(struct tp_elf *elf, uint64_t offset, size_t *size)
{
	uint32_t skip = (uint32_t)(offset % BLOCK_SIZE);
	struct tp_elf_cache *cache;
	const struct block *block;

	if (offset >= elf->header.file_size)
		return NULL;
	if (elf->memory) {
		*size = (size_t)(elf->header.file_size - offset);
		return elf->memory + offset;
	}
	cache = get_cache(elf);
	if (!cache)
		return NULL;
	if (!holds(&cache->blocks[cache->latest], offset - skip)) {
		cache->latest = load_block(cache, elf->fd, offset - skip);
		cache->blocks[cache->latest].last_use = ++cache->clock;
	}
	block = &cache->blocks[cache->latest];
	if (skip >= block->size)
		return NULL;
	*size = block->size - skip;
	return cache->data[cache->latest] + skip;
}

int tp_elf_read(struct tp_elf *elf, uint64_t offset, void *buffer, size_t size)
{
	uint8_t *out = buffer;

	if (offset > elf->header.file_size ||
	    size > elf->header.file_size - offset)
		return -ERANGE;
	while (size) {
		size_t part;
		const uint8_t *bytes = tp_elf_peek(elf, offset, &part);

		if (!bytes)
			return -EIO;
		if (part > size)
			part = size;
		memcpy(out, bytes, part);
		out += part;
		offset += part;
		size -= part;
	}
	return 0;
}

uint64_t tp_elf_decode(const struct tp_elf *elf, const uint8_t *bytes,
		       size_t size)
{
	struct tp_cursor cursor =
		tp_cursor_over(bytes, size, elf->header.big_endian);

	return tp_get_uint(&cursor, size);
}

TP_NOINLINE uint64_t tp_elf_decode_field(const struct tp_elf *elf,
					 const uint8_t *bytes, size_t place_32,
					 size_t place_64)
{
	size_t place = elf->header.is_64 ? place_64 : place_32;

	return tp_elf_decode(elf, bytes + (place >> 2), 1U << (place & 3));
}

int tp_elf_read_uint(struct tp_elf *elf, uint64_t offset, size_t size,
		     uint64_t *value)
{
	uint8_t bytes[sizeof(*value)];
	int err;

	if (size != 1 && size != 2 && size != 4 && size != 8)
		return -EINVAL;
	err = tp_elf_read(elf, offset, bytes, size);
	if (!err)
		*value = tp_elf_decode(elf, bytes, size);
	return err;
}

int tp_elf_read_string(struct tp_elf *elf, uint64_t offset, uint64_t limit,
		       char *text, size_t size)
{
	size_t length = size - 1;

	if (limit > elf->header.file_size)
		limit = elf->header.file_size;
	if (offset >= limit)
		return -ERANGE;
	if (length > limit - offset)
		length = (size_t)(limit - offset);
	text[length] = '\0';
	return tp_elf_read(elf, offset, text, length);
}

void tp_elf_trim(struct tp_elf *elf)
{
	free(elf->cache);
	elf->cache = NULL;
}
