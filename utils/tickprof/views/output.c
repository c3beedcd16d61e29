// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "lib/base/io.h"
#include "lib/base/macros.h"
#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickprof/views/progress.h"

#define DEFAULT_WIDTH 80
#define DEFAULT_HEIGHT 24
#define ELLIPSIS "..."
#define ELLIPSIS_WIDTH 3U

static volatile sig_atomic_t reader_left;

static void on_broken_pipe(int signal)
{
	reader_left = true;
}

static void open_terminal(struct output *output)
{
	const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
	struct winsize size = { 0 };

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	output->width = size.ws_col ? size.ws_col : DEFAULT_WIDTH;
	output->height = size.ws_row ? size.ws_row : DEFAULT_HEIGHT;
	output->colour =
		!(no_colour && *no_colour) && !(kind && !strcmp(kind, "dumb"));
}

static int fail_to_write(const struct output *output, int err)
{
	if (!output->path)
		return print_failure(
			"cannot write standard output: %s; redirect it to another place",
			strerror(-err));
	return print_failure(
		"cannot write %s: %s; choose another place with -o",
		output->path, strerror(-err));
}

int output_open_file(struct output *output, const char *path, bool private,
		     unsigned int replaceable)
{
	enum precious contents = precious_contents(path);
	int err, fd;

	*output = (struct output){ .path = path };
	if (contents & ~replaceable)
		return print_failure(
			"%s %s, which would be lost; give -o another name, or remove it first",
			path, precious_description(contents));
	err = result_file_open(&output->result, path, private);
	if (err)
		return fail_to_write(output, err);
	/* Closing the stream tells of errors, and must come before the name. */
	fd = fcntl(output->result.fd, F_DUPFD_CLOEXEC, 0);
	output->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (output->file)
		return 0;
	err = -errno;
	if (fd >= 0)
		close(fd);
	result_file_discard(&output->result);
	return fail_to_write(output, err);
}

int output_open_for(struct output *output, const char *path, bool private,
		    unsigned int replaceable)
{
	signal(SIGPIPE, on_broken_pipe);
	if (path && strcmp(path, "-") != 0)
		return output_open_file(output, path, private, replaceable);
	*output = (struct output){ .file = stdout };
	/* Behind a pipe there may be a pager on the same terminal. */
	progress_end();
	if (isatty(STDOUT_FILENO))
		open_terminal(output);
	/* This fails for another user's file, which that user handed to us. */
	if (private)
		tp_keep_to_owner(STDOUT_FILENO);
	return 0;
}

int output_open(struct output *output, const char *path)
{
	return output_open_for(output, path, false, PRECIOUS_NOTHING);
}

int output_close(struct output *output, int status)
{
	int err = 0;

	if (fflush(output->file) || ferror(output->file))
		err = errno ? -errno : -EIO;
	if (output->path && fclose(output->file) && !err)
		err = -errno;
	if (reader_left)
		err = 0;
	if (output->path && (err || status))
		result_file_discard(&output->result);
	else if (output->path)
		err = result_file_commit(&output->result);
	return err && !status ? fail_to_write(output, err) : status;
}

void output_style(const struct output *output, enum style style)
{
	static const char *const codes[] = {
		[STYLE_PLAIN] = "0",  [STYLE_BOLD] = "1",
		[STYLE_DIM] = "2",    [STYLE_RED] = "31",
		[STYLE_GREEN] = "32", [STYLE_YELLOW] = "33",
		[STYLE_CYAN] = "36",
	};

	if (output->colour)
		fprintf(output->file, "\033[%sm", codes[style]);
}

struct character {
	size_t size;
	unsigned int width;
	bool printable;
};

static struct character next_character(const char *text)
{
	unsigned char first = (unsigned char)*text;
	size_t size = first < 0x80 ? 1 : tp_utf8_length(text);
	mbstate_t state = { 0 };
	wchar_t wide;
	int width = 1;

	if (!size || first < ' ' || first == 0x7f)
		return (struct character){ 1, 1, false };
	/* U+0080 to U+009F are controls too. */
	if (first == 0xc2 && (unsigned char)text[1] < 0xa0)
		return (struct character){ size, 1, false };
	if (size > 1 && mbrtowc(&wide, text, size, &state) == size)
		width = wcwidth(wide);
	return (struct character){ size, width < 0 ? 1 : (unsigned int)width,
				   true };
}

unsigned int text_width(const char *text)
{
	unsigned int width = 0;

	while (*text) {
		struct character next = next_character(text);

		width += next.width;
		text += next.size;
	}
	return width;
}

/* Writes what lies between two columns, and returns its width. */
static unsigned int write_columns(FILE *file, const char *text,
				  unsigned int from, unsigned int to)
{
	unsigned int column = 0, written = 0;

	while (*text) {
		struct character next = next_character(text);

		if (column + next.width > to)
			break;
		if (column >= from) {
			fwrite_unlocked(next.printable ? text : "_", 1,
					next.printable ? next.size : 1, file);
			written += next.width;
		}
		column += next.width;
		text += next.size;
	}
	return written;
}

void output_text(const struct output *output, const char *text)
{
	write_columns(output->file, text, 0, UINT_MAX);
}

/* The width of "::name" and all after it, in "scope<T>::name(int)", or 0. */
static unsigned int own_name_width(const char *text)
{
	const char *own = "";
	int depth = 0;

	for (; *text && !tp_starts_with(own, "::operator"); text++) {
		depth += (*text == '<' || *text == '(') -
			 (*text == '>' || *text == ')');
		if (!depth && tp_starts_with(text, "::"))
			own = text;
	}
	return text_width(own);
}

void output_field(const struct output *output, const char *text,
		  unsigned int width, bool pad)
{
	unsigned int whole = text_width(text), written;

	if (whole <= width || width <= ELLIPSIS_WIDTH) {
		written = write_columns(output->file, text, 0, width);
	} else {
		unsigned int room = width - ELLIPSIS_WIDTH;
		unsigned int own = own_name_width(text);
		unsigned int tail = TP_MAX(room / 3, TP_MIN(own, room));
		unsigned int from = whole - TP_MAX(tail, own);

		written = write_columns(output->file, text, 0, room - tail);
		fputs(ELLIPSIS, output->file);
		written += ELLIPSIS_WIDTH +
			   write_columns(output->file, text, from, from + tail);
	}
	if (pad)
		fprintf(output->file, "%*s", (int)(width - written), "");
}

const char *format_count(char text[NUMBER_SIZE], uint64_t count)
{
	char digits[NUMBER_SIZE], *out = text;
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	*out = '\0';
	return text;
}

const char *format_duration(char text[NUMBER_SIZE], double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double size = ns < 0 ? -ns : ns;
	size_t unit = 0;
	int decimals;

	for (; unit + 1 < ARRAY_SIZE(units) && size >= 999.5; unit++)
		size /= 1000;
	decimals = (size < 99.95) + (size < 9.995);
	if (ns == 0)
		snprintf(text, NUMBER_SIZE, "0");
	else
		snprintf(text, NUMBER_SIZE, "%s%.*f %s", ns < 0 ? "-" : "",
			 decimals, size, units[unit]);
	return text;
}

const char *format_moment(char text[NUMBER_SIZE], uint64_t ns)
{
	uint64_t ms =
		ns / TP_NS_PER_MS + (ns % TP_NS_PER_MS >= TP_NS_PER_MS / 2);
	int length = snprintf(text, NUMBER_SIZE, "%" PRIu64 ".%03u", ms / 1000,
			      (unsigned int)(ms % 1000));

	while (text[length - 1] == '0')
		length--;
	if (text[length - 1] == '.')
		length--;
	snprintf(text + length, NUMBER_SIZE - (size_t)length, " s");
	return text;
}

void print_errno(int err)
{
	print_error("%s", err == -ENOMEM ?
				  "out of memory; read fewer inputs at once" :
				  strerror(-err));
}
