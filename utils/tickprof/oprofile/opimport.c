// SPDX-License-Identifier: GPL-2.0-or-later
/* We read every byte order and layout, so a checked copy is a conversion. */
#include <string.h>

#include "lib/oprofile/old_file.h"
#include "utils/tickprof/oprofile/command.h"
#include "utils/tickprof/oprofile/paths.h"
#include "utils/tickprof/verbs.h"

static const struct usage usage = {
	.command = "opimport",
	.arguments = "-o OUTPUT [-a ABI] FILE",
	.description =
		"Checks a sample file and copies it. It needs no conversion: these tools read\n"
		"files of any byte order and layout as they are.\n",
	.examples =
		"opimport -a abi -o converted/TIMER.0.0.all.all.all TIMER.0.0.all.all.all\n",
};

static int import(const char *from, const char *to)
{
	struct tp_buffer bytes = { 0 };
	struct tp_old_file file;
	struct tp_error why;
	int err = tp_read_file(from, TP_OLD_FILE_MAX_SIZE, &bytes);

	if (err)
		tp_fail(&why, err, "%s", strerror(-err));
	else if (!tp_samplefile_recognise(bytes.data, bytes.size))
		err = tp_old_file_parse(&file, bytes.data, bytes.size, &why);
	tp_buffer_free(&bytes);
	return err ? op_refuse("cannot import %s: %s", from, why.text) :
		     op_copy_file(from, to);
}

int opimport_main(int argc, const char **argv)
{
	char *abi = NULL, *output = NULL;
	int ignored = 0, version = 0, status;
	const struct poptOption options[] = {
		{ "output", 'o', POPT_ARG_STRING, &output, 0, "write there",
		  "FILE" },
		{ "abi", 'a', POPT_ARG_STRING, &abi, 0, "not needed", "FILE" },
		{ "force", 'f', POPT_ARG_NONE, &ignored, 0, "not needed",
		  NULL },
		{ "verbose", 'V', POPT_ARG_NONE, &ignored, 0, "has no effect",
		  NULL },
		{ "version", 'v', POPT_ARG_NONE, &version, 0,
		  "print the version", NULL },
		POPT_TABLEEND
	};
	struct cmdline cmdline;

	if (!cmdline_parse(&cmdline, &usage, options, argc, argv))
		status = cmdline.status ? EXIT_FAILURE : 0;
	else if (version)
		status = op_print_version(usage.command);
	else if (!output || cmdline.nr_args != 1)
		status = op_refuse("give --output and one sample file");
	else
		status = import(cmdline.args[0], output);
	cmdline_uninit(&cmdline);
	return status;
}
