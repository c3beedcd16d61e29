/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recognises the files that a slip of -o must not replace with a report. */
#ifndef TICKPROF_PRECIOUS_H
#define TICKPROF_PRECIOUS_H

enum precious {
	PRECIOUS_NOTHING = 0,
	PRECIOUS_SAMPLES = 1 << 0, /* ours or OProfile's */
	PRECIOUS_BUNDLE = 1 << 1,
	PRECIOUS_CONSOLE_LOG = 1 << 2,
	PRECIOUS_PROGRAM = 1 << 3,
	PRECIOUS_DISK = 1 << 4,
};

enum precious precious_contents(const char *path);
/* Completes a sentence that starts with the file's name. */
const char *precious_description(enum precious kind);

#endif
