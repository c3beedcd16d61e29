// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/jit/list.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/macros.h"

#define CHUNK_SIZE 2048U
/* Of one call. Empty lines cost nearly as much as good ones, so they count. */
#define MAX_ENTRIES 65536U
#define DUMP_MAGIC 0x4a695444U
#define DUMP_OWN_CLOCK 1U

/* A jitdump file has the byte order of the board that wrote it. */
struct dump_header {
	uint32_t magic, version, size, machine, unused, pid;
	uint64_t time_ns, flags;
};

enum dump_record_type {
	DUMP_LOAD,
	DUMP_MOVE,
};

struct dump_record {
	uint32_t type, size;
	uint64_t time_ns;
	/* The rest is only in those two types. */
	uint32_t pid, tid;
	uint64_t mapping;
	union {
		struct {
			uint64_t start, size, index; /* and then the name */
		} load;
		struct {
			uint64_t from, start, size;
		} move;
	};
};

struct reader {
	struct tp_jit_list *list;
	uint32_t end;
	bool (*visit)(void *data, const struct tp_jit_entry *entry);
	void *data;
	uint32_t nr_entries;
};

/* Returns how many bytes it read. */
static uint32_t read_ahead(const struct reader *reader, void *bytes,
			   uint32_t size)
{
	const struct tp_jit_list *list = reader->list;
	ssize_t got = pread(list->fd, bytes,
			    TP_MIN(size, reader->end - list->position),
			    (off_t)list->position);

	return got > 0 ? (uint32_t)got : 0;
}

static bool offer(const struct reader *reader, struct tp_jit_entry *entry,
		  uint64_t size)
{
	entry->size = (uint32_t)size;
	return !size || size > TP_JIT_MAX_CODE_SIZE ||
	       entry->start + size < size || reader->visit(reader->data, entry);
}

/* "START SIZE NAME", with both numbers in hexadecimal. */
static bool take_line(const struct reader *reader, char *line,
		      uint32_t position)
{
	struct tp_jit_entry entry = { 0 };
	uint64_t size;
	char *rest;

	entry.start = strtoull(line, &rest, 16);
	size = strtoull(rest, &rest, 16);
	entry.name = position + (uint32_t)(rest + 1 - line);
	return *rest != ' ' || offer(reader, &entry, size);
}

/* These three give false when there is no more to do. */
static bool read_lines(struct reader *reader)
{
	struct tp_jit_list *list = reader->list;
	char chunk[CHUNK_SIZE + 1], *line = chunk;
	uint32_t size = read_ahead(reader, chunk, CHUNK_SIZE);

	while (line < chunk + size) {
		size_t left = (size_t)(chunk + size - line);
		char *end = memchr(line, '\n', left);
		bool is_rest = list->in_long_line;
		uint32_t position = list->position;

		if (!end && left < CHUNK_SIZE)
			break;
		list->in_long_line = !end;
		if (!end)
			end = chunk + size - 1;
		*end = '\0';
		reader->nr_entries++;
		list->position += (uint32_t)(end + 1 - line);
		if (!is_rest && !take_line(reader, line, position))
			return false;
		line = end + 1;
	}
	return size == CHUNK_SIZE;
}

static bool read_header(const struct reader *reader)
{
	struct dump_header header;

	if (read_ahead(reader, &header, sizeof(header)) < sizeof(header) ||
	    header.magic != DUMP_MAGIC || header.size < sizeof(header) ||
	    header.size > reader->end)
		return false;
	reader->list->has_own_clock = header.flags & DUMP_OWN_CLOCK;
	reader->list->position = header.size;
	return true;
}

static bool read_record(struct reader *reader)
{
	struct tp_jit_list *list = reader->list;
	struct dump_record record = { 0 };
	struct tp_jit_entry entry = { 0 };
	uint32_t position = list->position;

	read_ahead(reader, &record, sizeof(record));
	if (record.size < offsetof(struct dump_record, pid) ||
	    record.size > reader->end - position)
		return false;
	list->position += record.size;
	reader->nr_entries++;
	if (record.type > DUMP_MOVE || record.size < sizeof(record))
		return true;
	entry.time_ns = list->has_own_clock ? 0 : record.time_ns;
	/* Moved code gets no name, but it does end that of what lay there. */
	if (record.type == DUMP_MOVE) {
		entry.start = record.move.start;
		return offer(reader, &entry, record.move.size);
	}
	entry.start = record.load.start;
	entry.name = position + (uint32_t)sizeof(record);
	return offer(reader, &entry, record.load.size);
}

bool tp_jit_read(struct tp_jit_list *list, uint32_t end,
		 bool (*visit)(void *data, const struct tp_jit_entry *entry),
		 void *data)
{
	struct reader reader = { list, end, visit, data, 0 };
	bool more = true;

	while (more && list->position < end) {
		if (reader.nr_entries >= MAX_ENTRIES)
			return true;
		if (!list->is_dump)
			more = read_lines(&reader);
		else if (!list->position)
			more = read_header(&reader);
		else
			more = read_record(&reader);
	}
	return false;
}

void tp_jit_name(const struct tp_jit_list *list, uint32_t position,
		 char name[TP_JIT_NAME_SIZE])
{
	ssize_t got =
		pread(list->fd, name, TP_JIT_NAME_SIZE - 1, (off_t)position);

	name[got > 0 && position ? got : 0] = '\0';
	name[strcspn(name, "\r\n")] = '\0';
}
