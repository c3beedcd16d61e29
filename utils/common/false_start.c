// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/common/false_start.h"

#include <unistd.h>

#include "lib/base/io.h"
#include "lib/samplefile/record.h"

#define FALSE_START_RECORD 0x7000
/* A profile that is larger than this is worth keeping. */
#define MAX_FALSE_START_SIZE (256 << 10)

/* Fails unless the file is whole records from end to end. */
static bool find_last_record(const struct tp_buffer *file,
			     struct tp_record *last)
{
	size_t at = 0;

	while (at < file->size &&
	       tp_record_parse(file->data + at, file->size - at, last) ==
		       TP_RECORD_WHOLE)
		at += TP_RECORD_HEADER_SIZE + last->payload.size;
	return at && at == file->size;
}

void false_start_mark(int fd)
{
	struct tp_buffer file = { 0 }, bytes = { 0 };
	struct tp_record last;

	if (!lseek(fd, 0, SEEK_SET) &&
	    !tp_read_fd(fd, MAX_FALSE_START_SIZE, &file) &&
	    find_last_record(&file, &last)) {
		const struct tp_record mark = {
			.tag = last.tag,
			.sequence = last.sequence + 1,
			.type = FALSE_START_RECORD,
			.payload = tp_cursor_over(file.data, 0, false),
		};

		tp_record_put(&bytes, &mark);
		if (!bytes.failed)
			tp_write_all(fd, bytes.data, bytes.size);
	}
	tp_buffer_free(&file);
	tp_buffer_free(&bytes);
}

bool false_start_is_marked(int fd)
{
	uint8_t bytes[TP_RECORD_HEADER_SIZE];
	struct tp_record record;

	return lseek(fd, -TP_RECORD_HEADER_SIZE, SEEK_END) > 0 &&
	       tp_read_all(fd, bytes, sizeof(bytes)) == sizeof(bytes) &&
	       tp_record_parse(bytes, sizeof(bytes), &record) ==
		       TP_RECORD_WHOLE &&
	       record.type == FALSE_START_RECORD;
}
