// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/samplefile/reader.h"
#include "utils/common/message.h"
#include "utils/tickprof/progress.h"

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

/* Devices, pipes and links are written in place, as a shell would. */
static int open_file(struct output *output, mode_t mode)
{
	struct stat old = { .st_mode = S_IFREG | mode };
	int fd, err;

	lstat(output->path, &old);
	if (!S_ISREG(old.st_mode)) {
		output->file = fopen(output->path, "we");
		return output->file ? 0 : -errno;
	}
	err = tp_format_path(output->temporary, "%s.%ld.part", output->path,
			     (long)getpid());
	if (err)
		return err;
	fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		  old.st_mode & 0777);
	if (fd < 0)
		return -errno;
	output->file = fdopen(fd, "w");
	if (output->file)
		return 0;
	close(fd);
	unlink(output->temporary);
	return -ENOMEM;
}

static bool holds_samples(const char *path)
{
	uint8_t start[64];
	struct stat status;
	ssize_t size;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = tp_read_all(fd, start, sizeof(start));
	close(fd);
	return size > 0 && tp_samplefile_recognise(start, (size_t)size);
}

static int fail_to_write(const struct output *output, int err)
{
	progress_end();
	print_error("cannot write %s: %s; choose another place with -o",
		    output->path ? output->path : "standard output",
		    strerror(-err));
	return EXIT_FAILURE;
}

static int open_path(struct output *output, const char *path, mode_t mode)
{
	int err;

	*output = (struct output){ .path = path };
	err = open_file(output, mode);
	return err ? fail_to_write(output, err) : 0;
}

static int open_result(struct output *output, const char *path, mode_t mode)
{
	*output = (struct output){ .file = stdout };
	signal(SIGPIPE, on_broken_pipe);
	if (!path || !strcmp(path, "-")) {
		/* Behind a pipe there may be a pager on the same terminal. */
		progress_end();
		if (isatty(STDOUT_FILENO))
			open_terminal(output);
		return 0;
	}
	/* `export -o profile.tprof` is an easy slip. */
	if (holds_samples(path)) {
		progress_end();
		print_error(
			"%s holds samples, which would be lost; give -o another name",
			path);
		return EXIT_FAILURE;
	}
	return open_path(output, path, mode);
}

int output_open(struct output *output, const char *path)
{
	return open_result(output, path, 0666);
}

int output_open_private(struct output *output, const char *path)
{
	return open_result(output, path, 0600);
}

int output_open_copy(struct output *output, const char *path)
{
	return open_path(output, path, 0600);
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
	if (*output->temporary) {
		if (!err && !status && rename(output->temporary, output->path))
			err = -errno;
		if (err || status)
			unlink(output->temporary);
	}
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

void output_field(const struct output *output, const char *text,
		  unsigned int width, bool pad)
{
	unsigned int whole = text_width(text), written, tail;

	if (whole <= width || width <= ELLIPSIS_WIDTH) {
		written = write_columns(output->file, text, 0, width);
	} else {
		tail = (width - ELLIPSIS_WIDTH) / 3;
		written = write_columns(output->file, text, 0,
					width - ELLIPSIS_WIDTH - tail);
		fputs(ELLIPSIS, output->file);
		written += ELLIPSIS_WIDTH + write_columns(output->file, text,
							  whole - tail, whole);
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

void print_errno(int err)
{
	progress_end();
	if (err == -ENOMEM)
		print_error("out of memory; read fewer inputs at once");
	else
		print_error("%s", strerror(-err));
}
