// SPDX-License-Identifier: GPL-2.0-or-later
#include <locale.h>

#include "utils/common/message.h"
#include "utils/tickprof/verbs.h"

static const struct verb *const verbs[] = {
	&report_verb, &annotate_verb, &archive_verb, &diff_verb, &export_verb,
	&info_verb,   &prepare_verb,  &record_verb,  &top_verb,	 NULL,
};

static void refuse_verb(const char *word)
{
	print_error("'%s' is not a command; 'tickprof --help' lists them",
		    word);
}

static const struct program tickprof = {
	.name = "tickprof",
	.introduction = "Usage: tickprof COMMAND [OPTION...] [INPUT...]\n"
			"Read the profiles that tickctl records on a board.\n\n"
			"Commands:\n",
	.conclusion =
		"\nINPUT is a sample file, a session folder or an archive. The default is\n"
		"./profile.tprof, or else this machine's current session.\n"
		"'tickprof COMMAND --help' describes one command.\n\n"
		"Examples:\n"
		"  tickprof report --sysroot output/staging profile.tprof\n"
		"  tickprof export --format html -o flame.html profile.tprof\n",
	.verbs = verbs,
	.refuse_verb = refuse_verb,
};

int tickprof_main(const struct extension *extension, char **argv)
{
	/* For the width of text. Numbers look the same everywhere. */
	setlocale(LC_CTYPE, "");
	return program_main(&tickprof, extension, argv);
}
