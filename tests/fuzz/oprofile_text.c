// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the input as a daemonrc, a sample file's path and a specification. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "oprofile/files/daemonrc.h"
#include "oprofile/files/old_path.h"
#include "oprofile/files/spec.h"

#define MAX_WORDS 16

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever is accepted must be written back as something that is, too. */
static void read_daemonrc(char *text)
{
	struct tp_buffer written = { 0 };
	struct tp_daemonrc rc;

	tp_daemonrc_init(&rc);
	if (tp_daemonrc_parse(&rc, text, "input", NULL, NULL))
		return;
	tp_daemonrc_format(&rc, &written);
	tp_buffer_string(&written);
	if (tp_daemonrc_parse(&rc, (char *)written.data, "output", NULL, NULL))
		abort();
	tp_buffer_free(&written);
}

static void read_words(char *text)
{
	struct tp_lines lines = tp_lines_over(text);
	const char *words[MAX_WORDS + 1] = { NULL };
	struct tp_old_path path;
	struct tp_specs specs;

	for (size_t i = 0; i < MAX_WORDS; i++) {
		words[i] = tp_lines_next(&lines);
		if (words[i] && tp_old_path_parse(&path, words[i]) &&
		    strlen(path.image.name) > strlen(words[i]))
			abort();
	}
	if (!tp_specs_parse(&specs, words, NULL)) {
		tp_spec_takes_images(&specs.current, "/bin/app",
				     "/lib/libc.so");
		tp_spec_takes_event(&specs.old, "TIMER", 0, 0);
		tp_spec_takes_id(&specs.current, TP_SPEC_CPU, 1);
	}
	tp_specs_uninit(&specs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	read_daemonrc(text);
	free(text);
	text = strndup((const char *)data, size);
	read_words(text);
	free(text);
	return 0;
}
