// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/oprofile/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "utils/tickprof/oprofile/command.h"
#include "utils/tickprof/output.h"

/* Takes ".." by its spelling, with the top of `path` as the root. */
static void put_confined(struct tp_buffer *out, const char *path)
{
	size_t top = out->size;

	while (*(path += strspn(path, "/"))) {
		size_t length = strcspn(path, "/");

		if (length == 2 && !strncmp(path, "..", 2)) {
			while (out->size > top && out->data[--out->size] != '/')
				;
		} else if (length != 1 || *path != '.') {
			tp_put_u8(out, '/');
			tp_put_bytes(out, path, length);
		}
		path += length;
	}
}

int op_place_under(char *result, const char *folder, const char *path)
{
	struct tp_buffer whole = { 0 };
	char *slash;
	int err;

	tp_put_text(&whole, folder);
	put_confined(&whole, path);
	if (whole.size == strlen(folder))
		tp_put_text(&whole, "/_");
	err = tp_format_path(result, "%s", tp_buffer_string(&whole));
	slash = strrchr(result, '/');
	tp_buffer_free(&whole);
	if (err || !slash)
		return fail_errno(err ? err : -ENOMEM);
	*slash = 0;
	err = *result ? tp_make_dirs(result, 0777) : 0;
	if (err)
		return op_refuse("cannot make %s: %s", result, strerror(-err));
	*slash = '/';
	return 0;
}

bool op_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static int copy_contents(FILE *in, const char *from, const char *to)
{
	struct output output;
	char chunk[BUFSIZ];
	size_t size;

	if (output_open_copy(&output, to))
		return EXIT_FAILURE;
	while ((size = fread(chunk, 1, sizeof(chunk), in)))
		fwrite(chunk, 1, size, output.file);
	return output_close(&output, ferror(in) ?
					     op_refuse("cannot read %s: %s",
						       from, strerror(errno)) :
					     0);
}

int op_copy_file(const char *from, const char *to)
{
	struct timespec times[2];
	struct stat original;
	FILE *in;
	int status;

	if (op_same_file(from, to))
		return 0;
	in = stat(from, &original) ? NULL : fopen(from, "rbe");
	if (!in)
		return op_refuse("cannot read %s: %s", from, strerror(errno));
	status = copy_contents(in, from, to);
	fclose(in);
	times[0] = original.st_atim;
	times[1] = original.st_mtim;
	if (!status && (chmod(to, original.st_mode & 0777) ||
			utimensat(AT_FDCWD, to, times, 0)))
		return op_refuse("cannot finish %s: %s", to, strerror(errno));
	return status;
}
