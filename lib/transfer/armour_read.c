// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>

#include "lib/base/bytes.h"
#include "lib/base/crc32.h"
#include "lib/base/intern.h"
#include "lib/transfer/armour.h"

#define MARKER_SIZE (sizeof(TP_ARMOUR_MARKER) - 1)
#define DIGITS ((size_t)TP_ARMOUR_LINE_DIGITS)
#define DATA_LINES (TP_ARMOUR_GROUP - 1)
/* Bounds on the search for the rest of a line that a message broke into. */
#define MAX_MESSAGE_SIZE 16384
#define MAX_JOINS_TRIED 2048
#define MAX_STAMP_SIZE 128

struct line_data {
	uint8_t bytes[TP_ARMOUR_DATA_SIZE];
};

struct scan {
	int8_t values[256]; /* of each digit, or -1 */
	struct tp_keys ids;
	uint32_t last_id;
	struct tp_keys numbers; /* id and number */
	TP_VEC(struct line_data) lines;
};

static uint32_t load24(const uint8_t *bytes)
{
	return tp_load16(bytes, false) | (uint32_t)bytes[2] << 16;
}

static size_t count_digits(const struct scan *scan, const char *text,
			   const char *end)
{
	const char *next = text;

	while (next < end && scan->values[(uint8_t)*next] >= 0)
		next++;
	return (size_t)(next - text);
}

/* Returns 1 if the digits make a line, and 0 if not. */
static int take_line(struct scan *scan, const char *digits)
{
	uint8_t line[TP_ARMOUR_LINE_BYTES];
	struct line_data data;
	uint32_t index;
	int added;

	for (size_t i = 0; i < sizeof(line); i += 3) {
		uint32_t bits = 0;

		for (int count = 0; count < 4; count++)
			bits = bits << 6 |
			       (uint8_t)scan->values[(uint8_t)*digits++];
		tp_store(line + i, bits, 3, true);
	}
	if (tp_load32(line + TP_ARMOUR_CHECK_OFFSET, false) !=
	    tp_crc32(0, line, TP_ARMOUR_CHECK_OFFSET))
		return 0;
	scan->last_id = load24(line);
	memcpy(data.bytes, line + TP_ARMOUR_DATA_OFFSET, sizeof(data.bytes));
	if (tp_keys_add(&scan->ids, scan->last_id, &index) < 0)
		return -ENOMEM;
	added = tp_keys_add(
		&scan->numbers,
		tp_key_pair(scan->last_id, load24(line + TP_ARMOUR_ID_SIZE)),
		&index);
	return added < 0 || (added && !tp_vec_push(&scan->lines, data)) ?
		       -ENOMEM :
		       1;
}

/*
 * The kernel prints in the middle of whatever the console is sending. A line
 * then has a head here, and a tail that ends some later run of digits. Where
 * the message itself starts and ends is for the checksum to tell.
 */
static int rejoin_line(struct scan *scan, const char *head, size_t head_size,
		       const char *end)
{
	unsigned int tries = 0;
	char joined[DIGITS];

	for (const char *run = head + head_size; run < end; run++) {
		size_t length = count_digits(scan, run, end);

		run += length;
		for (size_t tail = DIGITS - TP_MIN(head_size, DIGITS - 1);
		     tail <= TP_MIN(length, DIGITS); tail++) {
			int found;

			memcpy(joined, head, DIGITS - tail);
			memcpy(joined + DIGITS - tail, run - tail, tail);
			found = take_line(scan, joined);
			if (found || ++tries == MAX_JOINS_TRIED)
				return found;
		}
		if (run == end)
			break;
	}
	return 0;
}

/* A terminal that wraps long lines leaves nothing but white space in them. */
static int unwrap_line(struct scan *scan, const char *text, const char *end)
{
	char digits[DIGITS];
	size_t count = 0;

	for (; text < end && count < DIGITS; text++)
		if (scan->values[(uint8_t)*text] >= 0)
			digits[count++] = *text;
	return count == DIGITS ? take_line(scan, digits) : 0;
}

/* The end of the row of text that holds `text`. */
static const char *row_end(const char *text, const char *end)
{
	while (text < end && *text != '\n' && *text != '\r')
		text++;
	return text;
}

/* Where the last run of digits in a row starts. */
static const char *last_run(const struct scan *scan, const char *row,
			    const char *end)
{
	while (end > row && scan->values[(uint8_t)end[-1]] < 0)
		end--;
	while (end > row && scan->values[(uint8_t)end[-1]] >= 0)
		end--;
	return end;
}

/*
 * A logger may put a time stamp, which has digits of its own, before each row of
 * a wrapped line. With a `stamp_size`, each row loses that many bytes. With 0, it
 * keeps only its last run of digits, which suits stamps that vary in length.
 */
static int unstamp_line(struct scan *scan, const char *text, const char *end,
			size_t stamp_size)
{
	char digits[DIGITS];
	size_t count = 0;

	for (const char *row = text; row < end && count < DIGITS;) {
		const char *stop = row_end(row, end);
		size_t length;

		if (row != text)
			row = stamp_size ? row + TP_MIN(stamp_size,
							(size_t)(stop - row)) :
					   last_run(scan, row, stop);
		length = TP_MIN(count_digits(scan, row, stop), DIGITS - count);
		memcpy(digits + count, row, length);
		count += length;
		row = stop + (stop < end);
	}
	return count == DIGITS ? take_line(scan, digits) : 0;
}

/* What stands before the marker in its row. */
static size_t stamp_size_at(const char *log, const char *marker)
{
	const char *row = marker;

	while (row > log && marker - row < MAX_STAMP_SIZE && row[-1] != '\n' &&
	       row[-1] != '\r')
		row--;
	return (size_t)(marker - row);
}

static const char *find_marker(const char *text, const char *end)
{
	const char *found = memmem(text, (size_t)(end - text), TP_ARMOUR_MARKER,
				   MARKER_SIZE);

	return found ? found : end;
}

static int scan_log(struct scan *scan, const char *log, const char *end)
{
	memset(scan->values, -1, sizeof(scan->values));
	for (int8_t i = 0; i < 64; i++)
		scan->values[(uint8_t)tp_armour_digits[i]] = i;
	for (const char *next = find_marker(log, end); next < end;) {
		const char *head = next + MARKER_SIZE, *limit;
		int found;

		next = find_marker(head, end);
		limit = next - head > MAX_MESSAGE_SIZE ?
				head + MAX_MESSAGE_SIZE :
				next;
		found = unwrap_line(scan, head, limit);
		if (!found)
			found = unstamp_line(scan, head, limit, 0);
		if (!found)
			found = unstamp_line(
				scan, head, limit,
				stamp_size_at(log, head - MARKER_SIZE));
		if (!found)
			found = rejoin_line(scan, head,
					    count_digits(scan, head, limit),
					    limit);
		if (found < 0)
			return found;
	}
	return scan->lines.count ? 0 : -ENOENT;
}

static const struct line_data *find_line(const struct scan *scan,
					 uint32_t number)
{
	uint32_t index = tp_keys_find(&scan->numbers,
				      tp_key_pair(scan->last_id, number));

	return index == TP_NOT_FOUND ? NULL : &scan->lines.items[index];
}

static uint32_t number_of(uint32_t data_line)
{
	return data_line / DATA_LINES * TP_ARMOUR_GROUP +
	       data_line % DATA_LINES;
}

/* Gives data line `index` of `count`, from its group's parity if need be. */
static bool recover_line(const struct scan *scan, uint32_t index,
			 uint32_t count, struct line_data *data)
{
	const struct line_data *line = find_line(scan, number_of(index));
	uint32_t first = index - index % DATA_LINES;

	if (line) {
		*data = *line;
		return true;
	}
	line = find_line(scan, number_of(first) + DATA_LINES);
	if (!line)
		return false;
	*data = *line;
	for (uint32_t i = first; i < TP_MIN(first + DATA_LINES, count); i++) {
		if (i == index)
			continue;
		line = find_line(scan, number_of(i));
		if (!line)
			return false;
		for (size_t byte = 0; byte < sizeof(data->bytes); byte++)
			data->bytes[byte] ^= line->bytes[byte];
	}
	return true;
}

/* One more than the last data line that came. */
static uint32_t count_seen(const struct scan *scan)
{
	uint32_t count = 1;

	tp_vec_for_each(key, &scan->numbers.keys) {
		uint32_t place = (uint32_t)*key % TP_ARMOUR_GROUP;
		uint32_t group = (uint32_t)*key / TP_ARMOUR_GROUP;

		if (*key >> 32 == scan->last_id && place != DATA_LINES)
			count = TP_MAX(count, group * DATA_LINES + place + 1);
	}
	return count;
}

static int assemble(const struct scan *scan, struct tp_buffer *file,
		    struct tp_armour_report *report)
{
	uint32_t count = count_seen(scan);
	size_t left = (size_t)count * TP_ARMOUR_DATA_SIZE - TP_ARMOUR_SIZE_SIZE;
	struct line_data data;

	if (recover_line(scan, 0, count, &data))
		left = tp_load32(data.bytes, false);
	left = TP_MIN(left, TP_ARMOUR_MAX_SIZE);
	count = (uint32_t)DIV_ROUND_UP(left + TP_ARMOUR_SIZE_SIZE,
				       TP_ARMOUR_DATA_SIZE);
	for (uint32_t i = 0; i < count; i++) {
		size_t skip = i ? 0 : TP_ARMOUR_SIZE_SIZE;
		size_t part = TP_MIN(left, sizeof(data.bytes) - skip);

		if (!recover_line(scan, i, count, &data)) {
			memset(&data, 0, sizeof(data));
			report->nr_missing++;
		}
		tp_put_bytes(file, data.bytes + skip, part);
		left -= part;
	}
	return file->failed ? -ENOMEM : 0;
}

int tp_armour_read(const char *log, size_t size, struct tp_buffer *file,
		   struct tp_armour_report *report)
{
	struct scan scan = { 0 };
	int err = scan_log(&scan, log, log + size);

	*report = (struct tp_armour_report){
		.nr_files = (uint32_t)scan.ids.keys.count,
	};
	if (!err)
		err = assemble(&scan, file, report);
	tp_keys_free(&scan.ids);
	tp_keys_free(&scan.numbers);
	tp_vec_free(&scan.lines);
	return err;
}
