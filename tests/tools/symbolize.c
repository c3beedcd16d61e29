// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * symbolize FILE <ADDRESSES: host/symbols in the words of `addr2line -afi`.
 * symbolize FILE COUNT: that many addresses in its functions, the same each time.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/symbols/symbols.h"
#include "utils/common/message.h"

static uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return *state >> 33;
}

/*
 * The tools that we are compared with have no names for stubs, and credit
 * folded code to an arbitrary one of its functions.
 */
static void get_function(struct tp_binary *binary, size_t index,
			 struct tp_function *function)
{
	tp_binary_function_at(binary, index, function);
	if (strstr(function->raw_name, "@plt") || function->folded)
		function->size = 0;
}

/* Each byte of code is as likely as any other. */
static void pick_addresses(struct tp_binary *binary, uint64_t wanted)
{
	size_t count = tp_binary_nr_functions(binary);
	struct tp_function function;
	uint64_t left = 0, state = 1;

	for (size_t i = 0; i < count; i++) {
		get_function(binary, i, &function);
		left += function.size;
	}
	for (size_t i = 0; i < count; i++) {
		get_function(binary, i, &function);
		for (uint64_t at = 0; at < function.size && left; at++) {
			if (next_random(&state) % left-- >= wanted)
				continue;
			printf("0x%" PRIx64 "\n", function.start + at);
			wanted--;
		}
	}
}

static void describe(struct tp_binary *binary, uint64_t address)
{
	struct tp_line chain[TP_MAX_INLINES], line;
	size_t length = tp_binary_inlines(binary, address, chain);
	struct tp_function function = { 0 };

	tp_binary_line(binary, address, &line);
	if (!length) {
		tp_binary_function(binary, address, &function);
		chain[length++] =
			(struct tp_line){ .raw_function = function.raw_name };
	}
	if (line.file != chain[0].file || line.line != chain[0].line)
		errx(EXIT_FAILURE,
		     "0x%" PRIx64 ": the line and the chain differ", address);
	printf("0x%" PRIx64 "\n", address);
	for (size_t i = 0; i < length; i++)
		printf("%s\n%s:%" PRIu32 "\n",
		       chain[i].raw_function ? chain[i].raw_function : "??",
		       chain[i].file ? chain[i].file : "??", chain[i].line);
}

int main(int argc, char **argv)
{
	struct tp_finder *finder = tp_finder_new(&stderr_log);
	struct tp_binary *binary;
	struct tp_error error;
	char line[64];

	if (!finder || argc < 2)
		errx(EXIT_FAILURE, "usage: symbolize FILE [COUNT]");
	if (tp_finder_open_path(finder, argv[1], &binary, &error)) {
		tp_finder_free(finder);
		errx(EXIT_FAILURE, "%s", error.text);
	}
	if (argc > 2)
		pick_addresses(binary, strtoull(argv[2], NULL, 0));
	while (argc == 2 && fgets(line, sizeof(line), stdin))
		describe(binary, strtoull(line, NULL, 16));
	tp_finder_free(finder);
	return EXIT_SUCCESS;
}
