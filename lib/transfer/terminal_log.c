// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/transfer/terminal_log.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/io.h"
#include "lib/transfer/armour.h"

#define ESCAPE '\033'
#define MAX_LOG_SIZE (1U << 30)
/* The marker and a line's digits would not turn up in a damaged sample file. */
#define DIGITS_WANTED 16

/*
 * The length of the terminal's escape sequence at `text`, as ECMA-48 has them.
 * An escape that is only noise on the line must not take much with it.
 */
static size_t escape_length(const char *text)
{
	const char *next = text + 1;

	if (*text != ESCAPE)
		return 0;
	if (*next == ']') { /* a window's title, say */
		next += strcspn(next, "\a\033\n");
		return (size_t)(next - text) + (*next == '\a');
	}
	if (*next == '[')
		next += 1 + strspn(next + 1, "0123456789:;<=>?");
	while (*next >= ' ' && *next <= '/')
		next++;
	return (size_t)(next - text) + (*next >= '0' && *next < '~');
}

static void drop_escapes(struct tp_buffer *text)
{
	char *out = (char *)text->data;

	for (const char *in = out; *in;) {
		size_t length = escape_length(in);

		if (length)
			in += length;
		else
			*out++ = *in++;
	}
	*out = 0;
	text->size = (size_t)(out - (char *)text->data);
}

/* NULs come from a noisy line, or from Windows, which may log in UTF-16. */
static int read_log(const char *path, struct tp_buffer *text)
{
	int err = tp_read_file(path, MAX_LOG_SIZE, text);
	size_t kept = 0;

	if (err)
		return err;
	for (size_t i = 0; i < text->size; i++)
		if (text->data[i])
			text->data[kept++] = text->data[i];
	text->data[kept] = 0;
	drop_escapes(text);
	return 0;
}

static bool holds_a_line(const char *text, size_t size)
{
	const size_t marker_size = strlen(TP_ARMOUR_MARKER);
	const char *end = text + size;

	while ((text = memmem(text, (size_t)(end - text), TP_ARMOUR_MARKER,
			      marker_size))) {
		text += marker_size;
		if (strspn(text, tp_armour_digits) >= DIGITS_WANTED)
			return true;
	}
	return false;
}

bool tp_terminal_log_recognise(const char *path)
{
	struct tp_buffer text = { 0 };
	struct stat status;
	char start[8];
	bool found;

	if (stat(path, &status) || !S_ISREG(status.st_mode) ||
	    tp_read_line(path, start, sizeof(start)) ||
	    tp_samplefile_recognise(start, strlen(start)))
		return false;
	found = !read_log(path, &text) &&
		holds_a_line((const char *)text.data, text.size);
	tp_buffer_free(&text);
	return found;
}

int tp_terminal_log_extract(const char *path, const char *name,
			    const struct tp_log *log, struct tp_buffer *file,
			    struct tp_error *error)
{
	struct tp_armour_report report = { 0 };
	struct tp_buffer text = { 0 };
	int err = read_log(path, &text);

	if (err) {
		tp_buffer_free(&text);
		return tp_fail_errno(error, err, "cannot read %s", name);
	}
	err = tp_armour_read((const char *)text.data, text.size, file, &report);
	tp_buffer_free(&text);
	if (err == -ENOENT)
		return tp_fail(
			error, -EBADMSG,
			"no line of `tickctl send` in %s is intact; log the session to a file, rather than copy it from the screen",
			name);
	if (err)
		return tp_fail_errno(error, err, "cannot read %s", name);
	if (report.nr_files > 1)
		tp_warn(log, "%s holds %u profiles, and only the last is read",
			name, report.nr_files);
	if (report.nr_missing)
		tp_warn(log,
			"%u lines of the profile in %s are missing or garbled; send it again into the same log, and the copies will mend each other",
			report.nr_missing, name);
	return 0;
}

int tp_terminal_log_read(struct tp_reader *reader, const char *path,
			 const char *name, struct tp_error *error)
{
	struct tp_buffer file = { 0 };
	int err = tp_terminal_log_extract(path, name, tp_reader_log(reader),
					  &file, error);

	if (!err) {
		tp_reader_begin(reader, name);
		err = tp_reader_feed(reader, file.data, file.size, error);
	}
	tp_buffer_free(&file);
	return err ? err : tp_reader_end(reader, error);
}
