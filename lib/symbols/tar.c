// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/symbols/tar.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <tar.h>

#include "lib/base/io.h"
#include "lib/base/text.h"

#define MAX_MEMBER_SIZE 077777777777ULL

struct header {
	char name[TP_TAR_NAME_SIZE];
	char mode[8];
	char uid[8];
	char gid[8];
	char size[12];
	char mtime[12];
	char checksum[8];
	char type;
	char link[100];
	char magic[TMAGLEN];
	char version[TVERSLEN];
	char owners_and_device[80];
	char folder[TP_TAR_FOLDER_SIZE];
	char padding[12];
};

_Static_assert(sizeof(struct header) == TP_TAR_BLOCK, "a header is one block");

static const uint8_t zeroes[2 * TP_TAR_BLOCK];

static size_t padding_after(uint64_t size)
{
	return (size_t)(-size % TP_TAR_BLOCK);
}

static uint64_t checksum(struct header header)
{
	const uint8_t *bytes = (const uint8_t *)&header;
	uint64_t sum = 0;

	memset(header.checksum, ' ', sizeof(header.checksum));
	for (size_t i = 0; i < sizeof(header); i++)
		sum += bytes[i];
	return sum;
}

static uint64_t get_octal(const char *field, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size && field[i] >= '0' && field[i] <= '7'; i++)
		value = value * 8 + (uint64_t)(field[i] - '0');
	return value;
}

static void put_octal(char *field, size_t size, uint64_t value)
{
	for (size_t i = size - 1; i--; value /= 8)
		field[i] = (char)('0' + value % 8);
}

/* A writer may split a path at any slash, or at none. */
static void get_path(const struct header *header, struct tp_tar_member *member)
{
	char *name;

	snprintf(member->folder, sizeof(member->folder), "%.*s%s%.*s",
		 TP_TAR_FOLDER_SIZE, header->folder,
		 header->folder[0] ? "/" : "", TP_TAR_NAME_SIZE, header->name);
	name = member->folder + (tp_basename(member->folder) - member->folder);
	snprintf(member->name, sizeof(member->name), "%s", name);
	*(name == member->folder ? name : name - 1) = '\0';
}

bool tp_tar_next(struct tp_tar_reader *reader, struct tp_tar_member *member)
{
	struct tp_cursor *in = &reader->in;
	const uint8_t *block;
	struct header header;
	uint64_t size;

	while ((block = tp_get_bytes(in, TP_TAR_BLOCK))) {
		reader->ended = !memcmp(block, zeroes, TP_TAR_BLOCK);
		if (reader->ended)
			continue;
		memcpy(&header, block, sizeof(header));
		if (get_octal(header.checksum, sizeof(header.checksum)) !=
		    checksum(header)) {
			reader->damaged = true;
			continue;
		}
		size = get_octal(header.size, sizeof(header.size));
		member->bytes.size = (size_t)TP_MIN(size, tp_cursor_left(in));
		member->bytes.data = tp_get_bytes(in, member->bytes.size);
		tp_get_bytes(in, padding_after(size));
		get_path(&header, member);
		if (header.type == REGTYPE || header.type == AREGTYPE)
			return true;
	}
	return false;
}

/* With no owner and no time, the same inputs give the same bytes. */
int tp_tar_write(int fd, const char *folder, const char *name,
		 struct tp_blob bytes)
{
	struct header header = {
		.mode = "0000644",
		.uid = "0000000",
		.gid = "0000000",
		.mtime = "00000000000",
		.type = REGTYPE,
		.magic = TMAGIC,
		.version = { '0', '0' },
	};
	int err;

	if (bytes.size > MAX_MEMBER_SIZE)
		return -EFBIG;
	memcpy(header.name, name, strnlen(name, sizeof(header.name)));
	memcpy(header.folder, folder, strnlen(folder, sizeof(header.folder)));
	put_octal(header.size, sizeof(header.size), bytes.size);
	put_octal(header.checksum, sizeof(header.checksum), checksum(header));
	err = tp_write_all(fd, &header, sizeof(header));
	if (!err)
		err = tp_write_all(fd, bytes.data, bytes.size);
	return err ? err : tp_write_all(fd, zeroes, padding_after(bytes.size));
}

int tp_tar_write_end(int fd)
{
	return tp_write_all(fd, zeroes, sizeof(zeroes));
}
