// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "utils/common/message.h"
#include "utils/tickctl/stored.h"
#include "utils/tickctl/tally.h"
#include "utils/tickctl/verbs.h"

#define DEFAULT_ROWS 8

static const char help[] =
	"Usage: tickctl summary [-n ROWS] [INPUT]\n"
	"\n"
	"Prints the busiest threads, images and kernel functions, on the board itself.\n"
	"Naming the functions of programs takes `tickprof`, on the host.\n"
	"\n" STORED_HELP "\n"
	"Example:\n"
	"  tickctl record -a --duration 10 && tickctl summary\n";

struct ranked {
	uint64_t weight;
	const char *label;
};

static void print_share(int width, uint64_t part, uint64_t whole)
{
	unsigned int tenths =
		whole ? (unsigned int)((part * 1000 + whole / 2) / whole) : 0;

	printf("%*u.%u%%", width, tenths / 10, tenths % 10);
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->weight != b->weight ? TP_COMPARE(b->weight, a->weight) :
					strcmp(a->label, b->label);
}

static int print_board(const char *title, const struct leaderboard *board,
		       uint64_t total, uint32_t nr_rows)
{
	size_t count = board->weights.count;
	struct ranked *rows = calloc(count + 1, sizeof(*rows));

	if (!rows)
		return -ENOMEM;
	for (uint32_t i = 0; i < count; i++)
		rows[i] = (struct ranked){ board->weights.items[i],
					   tp_intern_key(&board->labels, i) };
	qsort(rows, count, sizeof(*rows), compare_ranked);
	if (rows[0].weight)
		printf("\n%s\n", title);
	for (uint32_t i = 0; i < nr_rows && rows[i].weight; i++) {
		print_share(5, rows[i].weight, total);
		printf("  %s\n", rows[i].label);
	}
	free(rows);
	return 0;
}

static void print_header(const struct tally *tally)
{
	static const char *const contexts[TICKPROF_NR_CONTEXTS] = {
		"user", "kernel", "softirq", "interrupts off", "idle"
	};
	const struct tp_account *account = &tally->account;
	uint64_t tenths = account->duration_ns / (TP_NS_PER_S / 10);
	const char *separator = "";

	printf("%" PRIu64 " samples in %" PRIu64 ".%u s, %" PRIu64 " lost",
	       account->stored, tenths / 10, (unsigned int)(tenths % 10),
	       account->lost);
	if (account->rotated_out)
		printf(", %" PRIu64 " older ones dropped",
		       account->rotated_out);
	putchar('\n');
	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		if (!tally->by_context[i])
			continue;
		printf("%s%s ", separator, contexts[i]);
		print_share(1, tally->by_context[i], tally->total);
		separator = ", ";
	}
	if (*separator)
		putchar('\n');
}

static int summarise(const char *path, uint32_t nr_rows, struct tp_error *error)
{
	struct tally tally = { 0 };
	int err = tally_read(&tally, path, error);

	if (!err) {
		print_header(&tally);
		if (print_board("Threads", &tally.threads, tally.total,
				nr_rows) ||
		    print_board("Images", &tally.images, tally.total,
				nr_rows) ||
		    print_board("Kernel functions", &tally.functions,
				tally.total, nr_rows))
			err = tp_fail_errno(error, -ENOMEM, "cannot sum up %s",
					    path);
	}
	tally_free(&tally);
	return err;
}

int verb_summary(int argc, char **argv)
{
	const char *input = NULL, *value;
	uint32_t nr_rows = DEFAULT_ROWS;
	struct tp_error error;
	char path[PATH_MAX];
	int err;

	for (int i = 1; i < argc; i++) {
		if (is_help_option(argv[i]))
			return fputs(help, stdout) < 0;
		if (take_option(argv, &i, "-n", &value)) {
			if (value && !tp_parse_u32(value, UINT32_MAX, &nr_rows))
				continue;
			print_error("-n needs a number of rows, such as 20");
			return EXIT_USAGE;
		}
		if (input || argv[i][0] == '-')
			return refuse_argument(argv[0], argv[i]);
		input = argv[i];
	}
	err = find_stored(input, path, &error);
	return exit_status(err ? err : summarise(path, nr_rows, &error),
			   &error);
}
