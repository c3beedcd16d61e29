// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the entries of .eh_frame and .debug_frame. */
#include "lib/unwind/tables/tables.h"

#include "lib/base/macros.h"

/* Static programs have no index, and are searched from the start. */
#define MAX_SEARCHED_ENTRIES 50000U
#define MAX_AUGMENTATION 8

enum {
	FORMAT_WORD = 0x00,
	FORMAT_ULEB = 0x01,
	FORMAT_2 = 0x02,
	FORMAT_4 = 0x03,
	FORMAT_8 = 0x04,
	FORMAT_SIZE = 0x07,
	FORMAT_SIGNED = 0x08,
	FORMAT_MASK = 0x0f,
	FROM_HERE = 0x10,
	FROM_INDEX = 0x30,
	FROM_MASK = 0x70,
};

static uint64_t read_number(struct tp_stream *stream, uint8_t encoding)
{
	size_t size = tp_elf_header(stream->elf)->is_64 ? 8 : 4;
	uint8_t format = encoding & FORMAT_SIZE;

	if (format == FORMAT_ULEB)
		return encoding & FORMAT_SIGNED ?
			       (uint64_t)tp_stream_sleb(stream) :
			       tp_stream_uleb(stream);
	if (format > FORMAT_8)
		stream->failed = true;
	else if (format != FORMAT_WORD)
		size = (size_t)1 << (format - 1);
	return encoding & FORMAT_SIGNED ?
		       (uint64_t)tp_stream_int(stream, size) :
		       tp_stream_uint(stream, size);
}

static uint64_t read_pointer(struct tp_stream *stream, uint8_t encoding)
{
	uint64_t here = stream->at + stream->bias;
	uint64_t value = read_number(stream, encoding);

	if ((encoding & FROM_MASK) == FROM_HERE)
		value += here;
	else if (encoding & FROM_MASK)
		stream->failed = true;
	return tp_elf_header(stream->elf)->is_64 ? value : (uint32_t)value;
}

struct entry {
	struct tp_stream body;
	uint64_t cie; /* its position */
	bool is_cie;
};

static bool read_entry(const struct tp_cfi_table *table, struct tp_stream *rest,
		       struct entry *entry)
{
	uint64_t length = tp_stream_uint(rest, 4), id, here;
	size_t id_size = 4;

	if (length == UINT32_MAX) {
		length = tp_stream_uint(rest, 8);
		id_size = table->is_debug ? 8 : 4;
	}
	entry->body = tp_stream_take(rest, length);
	here = entry->body.at;
	id = (uint64_t)tp_stream_int(&entry->body, id_size);
	entry->is_cie = id == (table->is_debug ? UINT64_MAX : 0);
	entry->cie = table->is_debug ? table->all.at + id : here - id;
	return !entry->body.failed;
}

static void read_augmentation(struct tp_stream *body, const char *letters,
			      struct tp_cie *cie)
{
	struct tp_stream data = tp_stream_take(body, tp_stream_uleb(body));

	cie->has_augmentation = true;
	for (; *letters; letters++) {
		if (*letters == 'R')
			cie->pointer_encoding =
				(uint8_t)tp_stream_uint(&data, 1);
		else if (*letters == 'P')
			read_number(&data, (uint8_t)tp_stream_uint(&data, 1));
		else if (*letters == 'L')
			tp_stream_uint(&data, 1);
		else if (*letters == 'S')
			cie->is_signal = true;
	}
	body->failed |= data.failed;
}

static bool read_cie(const struct tp_cfi_table *table, uint64_t position,
		     struct tp_cie *cie)
{
	char letters[MAX_AUGMENTATION + 1] = "";
	struct tp_stream at = table->all;
	struct tp_stream *body;
	struct entry entry;
	uint64_t version;

	if (cie->position && cie->position == position + 1)
		return true;
	*cie = (struct tp_cie){ 0 };
	at.at = position;
	if (!read_entry(table, &at, &entry) || !entry.is_cie)
		return false;
	body = &entry.body;
	version = tp_stream_uint(body, 1);
	for (size_t i = 0; (letters[i] = (char)tp_stream_uint(body, 1)); i++)
		if (i == MAX_AUGMENTATION)
			return false;
	if (version == 4)
		tp_stream_uint(body, 2); /* the sizes of address and segment */
	cie->code_scale = (uint32_t)tp_stream_uleb(body);
	cie->data_scale = (int32_t)tp_stream_sleb(body);
	cie->return_column = (uint32_t)(version == 1 ? tp_stream_uint(body, 1) :
						       tp_stream_uleb(body));
	if (letters[0] == 'z')
		read_augmentation(body, letters + 1, cie);
	if (body->failed || !version || version > 4 ||
	    (letters[0] && letters[0] != 'z'))
		return false;
	cie->program = *body;
	cie->position = position + 1;
	return true;
}

static bool read_fde(const struct tp_cfi_table *table, struct entry *entry,
		     struct tp_fde *fde)
{
	struct tp_stream *body = &entry->body;
	uint8_t encoding;

	if (entry->is_cie || !read_cie(table, entry->cie, &fde->cie))
		return false;
	encoding = fde->cie.pointer_encoding;
	fde->start = tp_plain_address(body->elf, read_pointer(body, encoding));
	fde->end = fde->start + read_number(body, encoding & FORMAT_MASK);
	if (fde->cie.has_augmentation)
		tp_stream_take(body, tp_stream_uleb(body));
	fde->program = *body;
	/* The linker moves the functions that it discards to address zero. */
	return !body->failed && fde->start && fde->start < fde->end;
}

bool tp_cfi_next(const struct tp_cfi_table *table, struct tp_stream *rest,
		 uint32_t *budget, struct tp_fde *fde)
{
	struct entry entry;

	while (*budget && read_entry(table, rest, &entry)) {
		--*budget;
		if (read_fde(table, &entry, fde))
			return true;
	}
	return false;
}

static bool section_table(struct tp_elf *elf, const char *name,
			  struct tp_cfi_table *table)
{
	struct tp_elf_section section;

	if (tp_elf_find_section(elf, name, &section) ||
	    (section.flags & SHF_COMPRESSED))
		return false;
	table->all = (struct tp_stream){
		.elf = elf,
		.at = section.offset,
		.end = section.offset + section.size,
		.bias = section.address - section.offset,
	};
	return true;
}

/* .eh_frame_hdr: pairs of a function's start and its FDE, sorted. */
struct index {
	uint64_t address;
	uint64_t count; /* 0 if it is of no use */
	struct tp_stream pairs;
};

static bool read_index(struct tp_elf *elf, struct index *index,
		       struct tp_cfi_table *table)
{
	const struct tp_elf_segment *segment =
		tp_elf_find_segment(elf, PT_GNU_EH_FRAME);
	struct tp_stream *stream = &index->pairs;
	uint8_t head[4];

	index->count = 0;
	if (!segment)
		return false;
	index->address = segment->address;
	*stream = tp_stream_at(elf, segment->address);
	for (size_t i = 0; i < sizeof(head); i++)
		head[i] = (uint8_t)tp_stream_uint(stream, 1);
	table->all = tp_stream_at(elf, read_pointer(stream, head[1]));
	if (stream->failed || table->all.failed || head[0] != 1)
		return false;
	if (head[3] == (FROM_INDEX | FORMAT_SIGNED | FORMAT_4))
		index->count = (uint32_t)read_pointer(stream, head[2]);
	return true;
}

static bool find_eh_frame(struct tp_elf *elf, struct index *index,
			  struct tp_cfi_table *table)
{
	table->is_debug = false;
	return read_index(elf, index, table) ||
	       section_table(elf, ".eh_frame", table);
}

bool tp_cfi_eh_frame(struct tp_elf *elf, struct tp_cfi_table *table)
{
	struct index index;

	return find_eh_frame(elf, &index, table);
}

bool tp_cfi_debug_frame(struct tp_elf *elf, struct tp_cfi_table *table)
{
	table->is_debug = true;
	return section_table(elf, ".debug_frame", table);
}

static uint64_t index_word(const struct index *index, uint64_t number)
{
	struct tp_stream stream = index->pairs;

	stream.at += 4 * number;
	return index->address + (uint64_t)tp_stream_int(&stream, 4);
}

static bool covers(const struct tp_fde *fde, uint64_t address)
{
	return fde->start <= address && address < fde->end;
}

static bool look_up(const struct tp_cfi_table *table, const struct index *index,
		    uint64_t address, struct tp_fde *fde)
{
	size_t next = tp_bisect(i, (size_t)index->count,
				index_word(index, 2 * (uint64_t)i) <= address);
	struct tp_stream at = table->all;
	struct entry entry;

	if (!next)
		return false;
	at.at = index_word(index, 2 * (uint64_t)next - 1) - at.bias;
	return read_entry(table, &at, &entry) && read_fde(table, &entry, fde) &&
	       covers(fde, address);
}

static bool search(const struct tp_cfi_table *table, uint64_t address,
		   struct tp_fde *fde)
{
	uint32_t budget = MAX_SEARCHED_ENTRIES;
	struct tp_stream rest = table->all;

	while (tp_cfi_next(table, &rest, &budget, fde))
		if (covers(fde, address))
			return true;
	return false;
}

bool tp_cfi_has_index(struct tp_elf *elf)
{
	struct tp_cfi_table table;
	struct index index;

	return read_index(elf, &index, &table) && index.count;
}

bool tp_cfi_look_up(struct tp_elf *elf, uint64_t address, struct tp_fde *fde)
{
	struct tp_cfi_table table = { .is_debug = false };
	struct index index;

	fde->cie.position = 0;
	return read_index(elf, &index, &table) && index.count &&
	       look_up(&table, &index, address, fde);
}

bool tp_cfi_search(struct tp_elf *elf, uint64_t address, struct tp_fde *fde)
{
	struct tp_cfi_table table;
	struct index index;

	fde->cie.position = 0;
	if (find_eh_frame(elf, &index, &table) && !index.count &&
	    search(&table, address, fde))
		return true;
	fde->cie.position = 0;
	return tp_cfi_debug_frame(elf, &table) && search(&table, address, fde);
}
