// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/files/precious.h"

#include <elf.h>
#include <sys/stat.h>
#include <zlib.h>

#include "host/input/bundle.h"
#include "lib/base/text.h"
#include "lib/samplefile/reader.h"
#include "lib/transfer/terminal_log.h"

#define OPROFILE_MAGIC "DAE\n"
#define ARCHIVE_MAGIC "!<arch>\n"

/* zlib reads plain and gzipped files alike. */
static enum precious by_first_bytes(const char *path)
{
	gzFile file = gzopen(path, "re");
	char start[64] = "";
	int size;

	if (!file)
		return PRECIOUS_NOTHING;
	size = gzread(file, start, sizeof(start) - 1);
	gzclose(file);
	if ((size > 0 && tp_samplefile_recognise(start, (size_t)size)) ||
	    tp_starts_with(start, OPROFILE_MAGIC))
		return PRECIOUS_SAMPLES;
	if (tp_starts_with(start, ELFMAG) || tp_starts_with(start, "#!") ||
	    tp_starts_with(start, ARCHIVE_MAGIC))
		return PRECIOUS_PROGRAM;
	return PRECIOUS_NOTHING;
}

enum precious precious_contents(const char *path)
{
	enum precious kind;
	struct stat status;

	if (stat(path, &status))
		return PRECIOUS_NOTHING;
	if (S_ISBLK(status.st_mode))
		return PRECIOUS_DISK;
	if (!S_ISREG(status.st_mode) || !status.st_size)
		return PRECIOUS_NOTHING;
	kind = by_first_bytes(path);
	if (kind)
		return kind;
	if (tp_bundle_recognise(path))
		return PRECIOUS_BUNDLE;
	/* It may be damaged at its start, or be one that we may not read. */
	if (tp_ends_with(path, TP_FILE_SUFFIX))
		return PRECIOUS_SAMPLES;
	return tp_terminal_log_recognise(path) ? PRECIOUS_CONSOLE_LOG :
						 PRECIOUS_NOTHING;
}

const char *precious_description(enum precious kind)
{
	switch (kind) {
	case PRECIOUS_PROGRAM:
		return "is a program or a library";
	case PRECIOUS_DISK:
		return "is a disk";
	case PRECIOUS_BUNDLE:
		return "is a bundle of samples";
	default:
		return "holds samples";
	}
}
