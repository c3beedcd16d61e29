// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "utils/tickprof/gmon.h"
#include "utils/tickprof/oprofile/command.h"
#include "utils/tickprof/output.h"
#include "utils/tickprof/verbs.h"

static const struct usage usage = {
	.command = "opgprof",
	.arguments = "[OPTION...] IMAGE [PROFILE SPECIFICATION]",
	.description =
		"Writes one image's samples for gprof. What gprof shows as calls are the\n"
		"samples that were taken within them.\n",
	.examples =
		"opgprof --root=rootfs /usr/bin/app && gprof rootfs/usr/bin/app\n",
};

static bool is_named_outright(const struct tp_spec *spec,
			      const struct tp_view_row *row)
{
	return tp_spec_takes_images(spec, row->image, row->image);
}

/* An application's libraries match its name too, and are not what is meant. */
static int choose_binary(const struct op_side *side, struct tp_binary **binary)
{
	*binary = NULL;
	tp_vec_for_each(row, &side->view.rows) {
		if (!row->binary || !is_named_outright(side->spec, row))
			continue;
		if (*binary && *binary != row->binary)
			return op_refuse(
				"gprof takes one image, and several match; name one by its path on the board");
		*binary = row->binary;
	}
	if (!*binary)
		return op_refuse(
			"no binary with symbols was found for these samples; --root or --image-path says where binaries are");
	return 0;
}

static bool add_row(struct gmon *gmon, const struct tp_view_row *row)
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
	const struct tp_view *view = &command->current.view;
	struct gmon gmon = { .rate = 1, .dimension = "samples" };
	struct output output;
	int status = 0;

	tp_binary_info(binary, &gmon.target);
	tp_vec_for_each(row, &view->rows)
		if (!status && row->binary == binary &&
		    percent_of(row->counts[0], view->columns.items[0].total) >=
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
		return op_refuse("only opreport compares two profiles");
	command->request.symbols = true;
	command->request.details = true;
	command->request.calls = true;
	command->request.merge = ~0U;
	if (op_command_load(command) ||
	    choose_binary(&command->current, &binary))
		return EXIT_FAILURE;
	if (command->current.view.columns.count > 1)
		return op_refuse(
			"gprof takes one event; choose it with event:NAME");
	return write_gmon(command, binary, path ? path : "gmon.out");
}

int opgprof_main(int argc, const char **argv)
{
	struct op_command command;
	char *path = NULL;
	const struct poptOption options[] = {
		{ "output-filename", 'o', POPT_ARG_STRING, &path, 0,
		  "write there (gmon.out)", "FILE" },
		{ "threshold", 't', POPT_ARG_STRING, &command.threshold_text, 0,
		  "leave out symbols with a smaller share", "PERCENT" },
		OP_SHARED_OPTIONS(command),
		POPT_TABLEEND
	};
	int status;

	op_command_init(&command, usage.command);
	if (op_command_parse(&command, &usage, options, argc, argv, &status))
		status = run(&command, path);
	op_command_uninit(&command);
	return status;
}
