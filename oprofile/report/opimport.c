// SPDX-License-Identifier: GPL-2.0-or-later
/* Our tools read every byte order and layout, so importing is only copying. */
#include <string.h>

#include "lib/base/text.h"
#include "oprofile/files/old_file.h"
#include "oprofile/report/command.h"
#include "utils/tickprof/files/precious.h"

static bool has_contents(const char *path, const struct tp_buffer *bytes)
{
	struct tp_buffer present = { 0 };
	bool same = !tp_read_file(path, bytes->size, &present) &&
		    present.size == bytes->size &&
		    !memcmp(present.data, bytes->data, bytes->size);

	tp_buffer_free(&present);
	return same;
}

static int import(const char *from, const char *to)
{
	/* OProfile's scripts import over an earlier import, never over ours. */
	unsigned int replaceable =
		tp_ends_with(to, TP_FILE_SUFFIX) ? 0 : PRECIOUS_SAMPLES;
	struct tp_buffer bytes = { 0 };
	struct tp_old_file file;
	struct tp_error why;
	int err = tp_read_file(from, TP_OLD_FILE_MAX_SIZE, &bytes);

	if (err)
		tp_fail(&why, err, "%s", strerror(-err));
	else if (!tp_samplefile_recognise(bytes.data, bytes.size))
		err = tp_old_file_parse(&file, bytes.data, bytes.size, &why);
	/* Importing a file a second time loses nothing. */
	if (!err && precious_contents(to) && has_contents(to, &bytes))
		replaceable = PRECIOUS_SAMPLES;
	tp_buffer_free(&bytes);
	return err ? print_failure("cannot import %s: %s", from, why.text) :
		     op_copy_file(from, to, replaceable);
}

struct opimport {
	const char *output;
	const char *abi;
	bool ignored;
};

static int run_tool(void *values, const struct tp_arguments *arguments)
{
	const struct opimport *options = values;

	if (!options->output || arguments->count != 1)
		return print_failure("give --output and one sample file");
	return import(arguments->operands[0], options->output);
}

static const struct tp_option table[] = {
	{ "output", 'o', TP_TEXT(opimport, output), "FILE", "write there" },
	{ "abi", 'a', TP_TEXT(opimport, abi), "FILE", "not needed" },
	{ "force", 'f', TP_FLAG(opimport, ignored), .help = "not needed" },
	{ "verbose", 'V', TP_FLAG(opimport, ignored), .help = "has no effect" },
	{ 0 }
};

const struct verb opimport_verb = {
	OP_TOOL("opimport"),
	.command.synopsis = "-o OUTPUT [-a ABI] FILE",
	.command.description =
		"Checks a sample file and copies it. It needs no conversion: these tools read\n"
		"files of any byte order and layout as they are.\n",
	.command.examples =
		"  opimport -a abi -o converted/TIMER.0.0.all.all.all TIMER.0.0.all.all.all\n",
	.command.options = table,
	.options_size = sizeof(struct opimport),
	.run = run_tool,
};
