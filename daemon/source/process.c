// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/source/process.h"

#include <string.h>

void source_tell_process(const struct source_sink *sink,
			 const struct tickprof_process *record)
{
	char script[TICKPROF_COMM_SIZE] = "", interpreter[sizeof(script)] = "";
	char arguments[TICKPROF_MAX_ARGUMENT_BYTES + 1] = "";
	struct tp_process process = { .script = script,
				      .interpreter = interpreter,
				      .arguments = arguments };
	size_t size;

	if (record->header.size < sizeof(*record))
		return;
	size = TP_MIN(record->header.size - sizeof(*record),
		      TP_MIN(record->argument_bytes, sizeof(arguments) - 1));
	process.pid = record->pid;
	process.start_ns = record->start_ns;
	memcpy(process.forebears, record->forebears, sizeof(process.forebears));
	memcpy(script, record->script, sizeof(script) - 1);
	memcpy(interpreter, record->interpreter, sizeof(interpreter) - 1);
	memcpy(arguments, record->arguments, size);
	for (size_t i = 0; i + 1 < size; i++)
		if (!arguments[i])
			arguments[i] = ' ';
	sink->process(sink->data, &process);
}
