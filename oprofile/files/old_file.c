// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/files/old_file.h"

#include <errno.h>
#include <string.h>

#define MAGIC "DAE\n"
#define FIRST_VERSION 0x11
#define LAST_VERSION 0x13
#define CPU_TYPE_OFFSET 8
#define IS_KERNEL_OFFSET 24
#define TABLE_HEADER_SIZE 32
#define NODE_SIZE 16
#define BUCKET_SIZE 4
#define HIGHEST_MHZ 1e6

/* The offsets of the fields that differ between layouts. */
struct header_layout {
	uint8_t version;
	uint8_t size;
	uint8_t mhz; /* the time stamp follows it, then the callee's flag */
	uint8_t mtime_width;
	uint8_t anon_starts;
};

static const struct header_layout layouts[] = {
	{ 0x11, 88, 32, 8, 64 }, { 0x11, 88, 32, 4, 64 },
	{ 0x11, 76, 28, 4, 56 }, { 0x12, 88, 32, 8, 64 },
	{ 0x12, 80, 28, 8, 60 }, { 0x13, 72, 32, 8, 56 },
	{ 0x13, 64, 28, 8, 48 },
};

/*
 * A header does not record its size, so accept a layout only if the table after
 * it then fills the file exactly.
 */
static bool table_fits(struct tp_cursor cursor,
		       const struct header_layout *layout)
{
	uint64_t capacity;

	tp_cursor_seek(&cursor, layout->size);
	capacity = tp_get_u32(&cursor);
	return capacity && !(capacity & (capacity - 1)) &&
	       cursor.size == layout->size + TABLE_HEADER_SIZE +
				      capacity * (NODE_SIZE + BUCKET_SIZE);
}

/*
 * Version 0x11 has two headers of 88 bytes, with a time stamp of 8 bytes or of
 * 4 and then the callee's flag. A real stamp has nothing in its upper half,
 * and only kernel images, whose callees are kernel code too, may lack one.
 */
static bool stamp_fits(struct tp_cursor cursor,
		       const struct header_layout *layout)
{
	uint32_t first, second;

	if (layout->version != 0x11 || layout->mtime_width != 8)
		return true;
	tp_cursor_seek(&cursor, layout->mhz + sizeof(double));
	first = tp_get_u32(&cursor);
	second = tp_get_u32(&cursor);
	return cursor.big_endian ? !first && second != 1 : !second;
}

static const struct header_layout *find_layout(const struct tp_cursor *cursor,
					       uint32_t version)
{
	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (layouts[i].version == version &&
		    table_fits(*cursor, &layouts[i]) &&
		    stamp_fits(*cursor, &layouts[i]))
			return &layouts[i];
	return NULL;
}

static void read_header(struct tp_old_file *file, struct tp_cursor *cursor,
			const struct header_layout *layout)
{
	uint64_t mhz_bits;

	tp_cursor_seek(cursor, CPU_TYPE_OFFSET);
	file->cpu_type = tp_get_u32(cursor);
	file->event_code = tp_get_u32(cursor);
	tp_cursor_seek(cursor, IS_KERNEL_OFFSET);
	file->is_kernel = tp_get_u32(cursor);
	tp_cursor_seek(cursor, layout->mhz);
	mhz_bits = tp_get_u64(cursor);
	memcpy(&file->mhz, &mhz_bits, sizeof(file->mhz));
	if (!(file->mhz > 0 && file->mhz < HIGHEST_MHZ))
		file->mhz = 0;
	file->mtime = tp_get_uint(cursor, layout->mtime_width);
	file->callee_is_kernel = tp_get_u32(cursor);
	tp_cursor_seek(cursor, layout->anon_starts);
	file->anon_start = tp_get_u64(cursor);
	file->callee_anon_start = tp_get_u64(cursor);
}

int tp_old_file_parse(struct tp_old_file *file, const void *bytes, size_t size,
		      struct tp_error *error)
{
	struct tp_cursor cursor = tp_cursor_over(bytes, size, false);
	const uint8_t *start = tp_get_bytes(&cursor, 8);
	const struct header_layout *layout;
	uint32_t capacity, in_use;

	if (!start || memcmp(start, MAGIC, 4) != 0)
		return tp_fail(error, -ENOEXEC,
			       "it is not an OProfile sample file");
	cursor.big_endian = !start[4];
	file->version = tp_load32(start + 4, cursor.big_endian);
	if (file->version < FIRST_VERSION || file->version > LAST_VERSION)
		return tp_fail(error, -EPROTONOSUPPORT,
			       "its version is %#x, not %#x to %#x",
			       file->version, FIRST_VERSION, LAST_VERSION);
	layout = find_layout(&cursor, file->version);
	if (!layout)
		return tp_fail(error, -EBADMSG,
			       "its size does not match its table");
	read_header(file, &cursor, layout);

	tp_cursor_seek(&cursor, layout->size);
	capacity = tp_get_u32(&cursor);
	in_use = tp_get_u32(&cursor);
	if (!in_use || in_use > capacity)
		return tp_fail(error, -EBADMSG,
			       "its table claims more entries than it holds");
	/* Node 0 is never used, but is counted. */
	tp_cursor_seek(&cursor, layout->size + TABLE_HEADER_SIZE + NODE_SIZE);
	file->nodes =
		tp_get_cursor(&cursor, (uint64_t)(in_use - 1) * NODE_SIZE);
	return 0;
}

bool tp_old_file_next(struct tp_old_file *file, uint64_t *key, uint32_t *count)
{
	*key = tp_get_u64(&file->nodes);
	*count = tp_get_u32(&file->nodes);
	tp_get_u32(&file->nodes); /* the hash chain */
	return !file->nodes.failed;
}

const char *tp_old_file_cpu_name(const struct tp_old_file *file)
{
	static const char *const names[] = {
		[18] = "ARM/XScale PMU1",
		[19] = "ARM/XScale PMU2",
		[25] = "MIPS 24K",
		[27] = "MIPS 34K",
		[36] = "e500",
		[37] = "e500v2",
		[39] = "PowerPC G4",
		[40] = "Core 2",
		[46] = "ARM/MPCore",
		[47] = "ARM/V6 PMU",
		[49] = "e300",
		[50] = "AVR32",
		[51] = "ARM Cortex-A8",
		[57] = "Intel Atom",
		[60] = "ARM Cortex-A9",
		[61] = "MIPS 74K",
		[62] = "MIPS 1004K",
		[76] = "ARM Cortex-A5",
		[77] = "ARM Cortex-A7",
		[78] = "ARM Cortex-A15",
	};

	/* Releases from 1.0 on numbered their CPUs anew. */
	if (file->version < 0x13 && file->cpu_type < ARRAY_SIZE(names) &&
	    names[file->cpu_type])
		return names[file->cpu_type];
	return "";
}
