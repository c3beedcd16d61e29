// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "lib/base/io.h"
#include "lib/samplefile/reader.h"
#include "lib/transfer/armour.h"
#include "utils/tickctl/stored.h"
#include "utils/tickctl/verbs.h"

/* Ten bits cross the wire for each byte. */
#define BYTES_A_SECOND (115200 / 10)

static int append_file(const char *path, struct tp_buffer *profile,
		       struct tp_error *error)
{
	int err =
		tp_read_file(path, TP_ARMOUR_MAX_SIZE - profile->size, profile);

	if (err == -EFBIG)
		return tp_fail(
			error, err,
			"%s takes the profile past %uM, which is too much for a console",
			path, TP_ARMOUR_MAX_SIZE >> 20);
	return err ? tp_fail_errno(error, err, "cannot read %s", path) : 0;
}

/* Segments that are joined make a sample file. */
static int read_profile(const char *input, struct tp_buffer *profile,
			struct tp_error *error)
{
	struct tp_names names;
	char path[PATH_MAX];
	int err = 0;

	if (tp_list_dir(input, TP_FILE_SUFFIX, &names))
		err = append_file(input, profile, error);
	tp_vec_for_each(name, &names.list)
		if (!err && !tp_format_path(path, "%s/%s", input, *name))
			err = append_file(path, profile, error);
	tp_names_free(&names);
	if (!err && !tp_samplefile_recognise(profile->data, profile->size))
		return tp_fail(
			error, -ENOEXEC,
			"%s is neither a sample file nor a folder of them",
			input);
	return err;
}

/* One write a line, so that kernel messages tend to fall between lines. */
static int print_line(void *data, const char *line)
{
	return puts(line) < 0 || fflush(stdout);
}

static int run(void *options, const struct tp_arguments *arguments)
{
	struct tp_buffer profile = { 0 };
	struct tp_error error;
	char path[PATH_MAX], size[24];
	int result = find_stored(arguments->operands[0],
				 session_dir_of(options), path, &error);

	if (!result)
		result = read_profile(path, &profile, &error);
	result = exit_status(result, &error);
	if (!result) {
		warn_of_stored_gaps(path);
		tp_keep_to_owner(fileno(stdout));
		printf("--- tickprof profile: %s, %" PRIu64
		       " s at 115200 baud ---\n",
		       spell_size(profile.size, size),
		       DIV_ROUND_UP(tp_armour_text_size(profile.size),
				    BYTES_A_SECOND));
		result = tp_armour_write(profile.data, profile.size, print_line,
					 NULL);
		puts("--- end: give this terminal's log to `tickprof report` ---");
	}
	tp_buffer_free(&profile);
	return result;
}

const struct verb send_verb = {
	.command.name = "tickctl send",
	.command.synopsis = "[--session-dir DIR] [INPUT]",
	.command.description =
		"Prints a profile as checksummed text, for a board that has only a serial console.\n"
		"Log the terminal to a file, and give that file to `tickprof` as it is.\n"
		"\n" STORED_HELP,
	.command.examples =
		"  tickctl send                  # with, say, picocom --logfile console.log\n"
		"  tickprof report console.log   # on the host\n",
	.command.options = only_session_dir,
	.command.operands = TP_ONE_OPERAND,
	.summary = "print a profile as text, for a serial console",
	.options_size = sizeof(struct session_options),
	.run = run,
};
