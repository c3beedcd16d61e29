// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/unwind/prepared.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/bytes.h"
#include "lib/base/crc32.h"
#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/device/device.h"

#define MAGIC "TPRULES1"
#define HEADER_SIZE TP_PREPARED_HEADER_SIZE
#define RECORD_SIZE TP_PREPARED_RECORD_SIZE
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

void tp_prepared_dirs_find(struct tp_prepared_dirs *dirs)
{
	const char *dir = getenv(TP_PREPARED_DIR_VARIABLE);

	if (!dir || !*dir)
		dir = TP_PREPARED_DIR;
	dirs->installed = access(dir, X_OK) ? "" : dir;
	if (tp_path_beside_program(dirs->kit, "rules") ||
	    access(dirs->kit, X_OK))
		dirs->kit[0] = '\0';
}

int tp_prepared_open_any(const struct tp_prepared_dirs *dirs,
			 struct tp_elf *elf)
{
	int fd = -ENOENT;

	if (dirs->installed[0])
		fd = tp_prepared_open(dirs->installed, elf);
	if (fd < 0 && dirs->kit[0])
		fd = tp_prepared_open(dirs->kit, elf);
	return fd;
}

bool tp_prepared_decode(const uint8_t *record,
			struct tickprof_rule_range *range)
{
	range->start = tp_load32(record, false);
	range->end = tp_load32(record + 4, false);
	range->rule.cfa_offset = (int32_t)tp_load32(record + 8, false);
	range->rule.return_slot = (int16_t)tp_load16(record + 12, false);
	range->rule.fp_slot = (int16_t)tp_load16(record + 14, false);
	range->rule.fp2_slot = (int16_t)tp_load16(record + 16, false);
	range->rule.kind = record[18];
	range->rule.cfa_reg = record[19];
	return tp_load32(record + CHECKED_SIZE, false) ==
	       tp_crc32(0, record, CHECKED_SIZE);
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
		if (tp_prepared_decode(records + i * RECORD_SIZE, &range))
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
