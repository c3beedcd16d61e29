// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "oprofile/report/command.h"
#include "utils/tickprof/export/gmon_writer.h"

static bool is_named_outright(const struct tp_spec *spec,
			      const struct tp_sheet_row *row)
{
	return tp_spec_takes_images(spec, row->image, row->image);
}

/* Chooses the one image that is named, and not the libraries under it. */
static int choose_binary(const struct op_side *side, struct tp_binary **binary)
{
	*binary = NULL;
	tp_vec_for_each(row, &side->sheet.rows) {
		if (!row->binary || !is_named_outright(side->spec, row))
			continue;
		if (*binary && *binary != row->binary)
			return print_failure(
				"gprof takes one image, and several match; name one by its path on the board");
		*binary = row->binary;
	}
	if (!*binary)
		return print_failure(
			"no binary with symbols was found for these samples; --root or --image-path says where binaries are");
	return 0;
}

static bool add_row(struct gmon *gmon, const struct tp_sheet_row *row)
{
	tp_vec_for_each(detail, &row->details)
		if (!tp_vec_push(&gmon->hits,
				 (struct gmon_hit){ detail->address,
						    detail->counts[0] }))
			return false;
	tp_vec_for_each(call, &row->callees)
		if (call->other->binary == row->binary &&
		    !tp_vec_push(&gmon->arcs,
				 (struct gmon_arc){ row->address,
						    call->other->address,
						    call->counts[0] }))
			return false;
	return true;
}

static int write_gmon(const struct op_command *command,
		      const struct tp_binary *binary, const char *path)
{
	const struct tp_sheet *sheet = &command->current.sheet;
	struct gmon gmon = { .rate = 1, .dimension = "samples" };
	struct output output;
	int status = 0;

	tp_binary_info(binary, &gmon.target);
	tp_vec_for_each(row, &sheet->rows)
		if (!status && row->binary == binary &&
		    percent_of(row->counts[0], sheet->columns.items[0].total) >=
			    command->threshold &&
		    !add_row(&gmon, row))
			status = fail_errno(-ENOMEM);
	if (!status)
		status = output_open(&output, path);
	if (!status)
		status = output_close(&output, gmon_write(&gmon, output.file) ?
						       fail_errno(-ENOMEM) :
						       0);
	gmon_uninit(&gmon);
	return status;
}

static int run(struct op_command *command, const char *path)
{
	struct tp_binary *binary;

	if (command->specs.differential)
		return print_failure("only opreport compares two profiles");
	command->request.symbols = true;
	command->request.details = true;
	command->request.calls = true;
	command->request.merge = ~0U;
	if (op_command_load(command) ||
	    choose_binary(&command->current, &binary))
		return EXIT_FAILURE;
	if (command->current.sheet.columns.count > 1)
		return print_failure(
			"gprof takes one event; choose it with event:NAME");
	return write_gmon(command, binary, path ? path : "gmon.out");
}

struct opgprof {
	struct op_command command;
	const char *path;
};

static int run_tool(void *values, const struct tp_arguments *arguments)
{
	struct opgprof *gprof = values;
	int status = op_command_init(&gprof->command, arguments);

	if (!status)
		status = run(&gprof->command, gprof->path);
	op_command_uninit(&gprof->command);
	return status;
}

static const struct tp_option table[] = {
	{ "output-filename", 'o', TP_TEXT(opgprof, path), "FILE",
	  "write there (gmon.out)" },
	{ "threshold", 't', TP_TEXT(opgprof, command.threshold_text), "PERCENT",
	  "leave out symbols with a smaller share" },
	{ TP_GROUP(op_session_group, offsetof(struct opgprof, command)) },
	{ 0 }
};

const struct verb opgprof_verb = {
	OP_TOOL("opgprof"),
	.command.synopsis = "[OPTION...] IMAGE [PROFILE SPECIFICATION]",
	.command.description =
		"Writes one image's samples for gprof. What gprof shows as calls are the\n"
		"samples that were taken within them.\n",
	.command.examples =
		"  opgprof --root=rootfs /usr/bin/app && gprof rootfs/usr/bin/app\n",
	.command.options = table,
	.options_size = sizeof(struct opgprof),
	.run = run_tool,
};
