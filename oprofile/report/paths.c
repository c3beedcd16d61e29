// SPDX-License-Identifier: GPL-2.0-or-later
/* Files that are written under an output folder. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "oprofile/report/command.h"

/* Resolves ".." without following links, and never above the top of `path`. */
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
		return print_failure("cannot make %s: %s", result,
				     strerror(-err));
	*slash = '/';
	return 0;
}

static int copy_contents(FILE *in, const char *from, const char *to,
			 unsigned int replaceable)
{
	struct output output;
	char chunk[BUFSIZ];
	size_t size;

	if (output_open_file(&output, to, true, replaceable))
		return EXIT_FAILURE;
	while ((size = fread(chunk, 1, sizeof(chunk), in)))
		fwrite(chunk, 1, size, output.file);
	return output_close(&output,
			    ferror(in) ? print_failure("cannot read %s: %s",
						       from, strerror(errno)) :
					 0);
}

int op_copy_file(const char *from, const char *to, unsigned int replaceable)
{
	struct timespec times[2];
	struct stat original;
	FILE *in;
	int status;

	if (tp_same_file(from, to))
		return 0;
	in = stat(from, &original) ? NULL : fopen(from, "rbe");
	if (!in)
		return print_failure("cannot read %s: %s", from,
				     strerror(errno));
	status = copy_contents(in, from, to, replaceable);
	fclose(in);
	/*
	 * Samples hold command lines, which may be secret, so keep them
	 * private.
	 */
	if (precious_contents(from) == PRECIOUS_SAMPLES)
		original.st_mode &= S_IRWXU;
	times[0] = original.st_atim;
	times[1] = original.st_mtim;
	if (!status && (chmod(to, original.st_mode & 0777) ||
			utimensat(AT_FDCWD, to, times, 0)))
		return print_failure("cannot finish %s: %s", to,
				     strerror(errno));
	return status;
}
