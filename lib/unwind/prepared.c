// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/prepared.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/bytes.h"
#include "lib/base/crc32.h"
#include "lib/base/io.h"
#include "lib/base/text.h"

#define MAGIC "TPRULES1"
#define HEADER_SIZE (sizeof(MAGIC) - 1)
#define RECORD_SIZE 24U
#define CHECKED_SIZE (RECORD_SIZE - 4)
#define NEIGHBOURS 16U

int tp_prepared_path(char *path, const char *dir, struct tp_elf *elf)
{
	uint8_t id[TP_ELF_MAX_BUILD_ID];
	struct tp_buffer name = { 0 };
	int size = tp_elf_build_id(elf, id);
	int err;

	if (size < 0)
		return size;
	tp_put_hex(&name, id, (size_t)size);
	err = tp_format_path(path, "%s/%s.rules", dir, tp_buffer_string(&name));
	if (name.failed)
		err = -ENOMEM;
	tp_buffer_free(&name);
	return err;
}

int tp_prepared_open(const char *dir, struct tp_elf *elf)
{
	char path[PATH_MAX], magic[HEADER_SIZE];
	int fd = tp_prepared_path(path, dir, elf);

	if (fd < 0)
		return fd;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return -errno;
	if (pread(fd, magic, HEADER_SIZE, 0) != HEADER_SIZE ||
	    memcmp(magic, MAGIC, HEADER_SIZE) != 0) {
		close(fd);
		return -EINVAL;
	}
	return fd;
}

static bool decode(const uint8_t *record, struct tickprof_rule_range *range)
{
	struct tp_cursor cursor = tp_cursor_over(record, RECORD_SIZE, false);

	range->start = tp_get_u32(&cursor);
	range->end = tp_get_u32(&cursor);
	range->rule.cfa_offset = (int32_t)tp_get_u32(&cursor);
	range->rule.return_slot = (int16_t)tp_get_u16(&cursor);
	range->rule.fp_slot = (int16_t)tp_get_u16(&cursor);
	range->rule.fp2_slot = (int16_t)tp_get_u16(&cursor);
	range->rule.kind = tp_get_u8(&cursor);
	range->rule.cfa_reg = tp_get_u8(&cursor);
	return tp_get_u32(&cursor) == tp_crc32(0, record, CHECKED_SIZE);
}

static size_t read_records(int fd, uint64_t first, size_t count,
			   uint8_t *records)
{
	ssize_t got = pread(fd, records, count * RECORD_SIZE,
			    (off_t)(HEADER_SIZE + first * RECORD_SIZE));

	return got > 0 ? (size_t)got / RECORD_SIZE : 0;
}

void tp_prepared_find(int fd, uint32_t bias, struct tp_rule_set *set)
{
	uint8_t records[2 * NEIGHBOURS * RECORD_SIZE];
	struct tickprof_rule_range range;
	uint64_t low = 0, high;
	struct stat status;
	size_t count;

	if (fstat(fd, &status))
		return;
	high = (uint64_t)status.st_size / RECORD_SIZE;
	while (high - low > 2 * (uint64_t)NEIGHBOURS) {
		uint64_t middle = (low + high) / 2;

		if (!read_records(fd, middle, 1, records))
			return;
		if (tp_load32(records, false) <= set->key + bias)
			low = middle;
		else
			high = middle;
	}
	count = read_records(fd, low, 2 * (size_t)NEIGHBOURS, records);
	for (size_t i = 0; i < count; i++)
		if (decode(records + i * RECORD_SIZE, &range))
			tp_rule_set_add(set, range.start - bias,
					range.end - bias, &range.rule);
}

void tp_prepared_put_header(struct tp_buffer *file)
{
	tp_put_text(file, MAGIC);
}

void tp_prepared_put_range(struct tp_buffer *file,
			   const struct tickprof_rule_range *range)
{
	size_t start = file->size;

	tp_put_uint(file, range->start, 4, false);
	tp_put_uint(file, range->end, 4, false);
	tp_put_uint(file, (uint32_t)range->rule.cfa_offset, 4, false);
	tp_put_uint(file, (uint16_t)range->rule.return_slot, 2, false);
	tp_put_uint(file, (uint16_t)range->rule.fp_slot, 2, false);
	tp_put_uint(file, (uint16_t)range->rule.fp2_slot, 2, false);
	tp_put_u8(file, range->rule.kind);
	tp_put_u8(file, range->rule.cfa_reg);
	if (!file->failed)
		tp_put_uint(file, tp_crc32(0, file->data + start, CHECKED_SIZE),
			    4, false);
}
