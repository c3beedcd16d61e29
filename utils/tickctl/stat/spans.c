// SPDX-License-Identifier: GPL-2.0-or-later
/* `tickctl stat --spans`: a row for each reason to leave the running code. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/device/device.h"
#include "lib/events/reasons.h"
#include "utils/common/message.h"
#include "utils/tickctl/stat/stat.h"

#define RESULT_SIZE                      \
	(sizeof(struct tickprof_spans) + \
	 TICKPROF_MAX_SPAN_ROWS * sizeof(struct tickprof_span_row))

enum sort_key {
	BY_TIME,
	BY_COUNT,
	BY_MEAN,
	BY_MAX,
	BY_NAME,
	NR_SORT_KEYS
};

struct row {
	char name[TP_REASON_NAME_SIZE];
	uint32_t reason;
	uint64_t figures[NR_SORT_KEYS]; /* that of BY_NAME is 0 */
	uint64_t rank;
};

struct table {
	struct tickprof_span_config config;
	const char *subject; /* NULL for the whole system */
	enum sort_key sort;
	const struct tickprof_spans *spans;
	TP_VEC(struct row) rows;
	uint64_t count;
	uint64_t total_ns;
};

static int choose(const struct stat_run *run, struct table *table,
		  struct tp_error *error)
{
	int kind = tp_choice_index(SPAN_KINDS, run->spans);
	int sort = run->sort ? tp_choice_index(SPAN_SORT_KEYS, run->sort) :
			       BY_TIME;

	if (kind < 0)
		return tp_fail(
			error, kind,
			"--spans: '%s' is not irq, softirq, syscall or kvm",
			run->spans);
	if (sort < 0)
		return tp_fail(
			error, sort,
			"--sort: '%s' is not time, count, mean, max or name",
			run->sort);
	table->config.kind = (uint32_t)kind;
	table->sort = (enum sort_key)sort;
	if (run->all_tasks ||
	    (kind != TICKPROF_SPAN_SYSCALL && kind != TICKPROF_SPAN_KVM))
		return 0;
	table->subject = stat_subject(run);
	table->config.pid = run->pid;
	if (run->command)
		table->config.flags = TICKPROF_SPANS_CHILDREN_ONLY;
	return 0;
}

static int explain(uint32_t kind, int code, struct tp_error *error)
{
	if (code == -ENOTTY)
		return tp_fail(
			error, code,
			"--spans: this driver was built without them; build it with CONFIG_TICKPROF_SPANS=y");
	if (code == -EOPNOTSUPP)
		return tp_fail(
			error, code,
			"--spans: this kernel has no tracepoints (CONFIG_TRACEPOINTS); turn on CONFIG_FTRACE and CONFIG_FTRACE_SYSCALLS, which select it");
	if (code == -ENOENT && kind == TICKPROF_SPAN_KVM)
		return tp_fail(
			error, code,
			"--spans kvm: this kernel has no KVM tracepoints that the driver knows; turn on CONFIG_KVM, or load its module");
	if (code == -ENOENT)
		return tp_fail(
			error, code,
			"--spans %s: this kernel lacks those tracepoints; turn on CONFIG_FTRACE_SYSCALLS",
			tp_span_kind_name(kind));
	return tp_fail_errno(error, code, "--spans: the driver cannot start");
}

static int start_spans(const struct tickprof_span_config *config,
		       struct tp_error *error)
{
	struct tickprof_info info;
	int device = tp_device_open(&info, error);
	int fd;

	if (device < 0)
		return device;
	fd = ioctl(device, TICKPROF_IOC_SPANS, config);
	if (fd < 0)
		fd = explain(config->kind, -errno, error);
	close(device);
	return fd;
}

static struct row *row_named(struct table *table, const struct row *like)
{
	tp_vec_for_each(row, &table->rows)
		if (!strcmp(row->name, like->name))
			return row;
	if (!tp_vec_push(&table->rows, *like))
		return NULL;
	return &table->rows.items[table->rows.count - 1];
}

/* One name may have several numbers, such as a 32-bit task's and the native. */
static int add_row(struct table *table, struct tp_catalog *catalog,
		   const struct tickprof_span_row *source,
		   struct tp_error *error)
{
	struct row fresh = { .reason = source->reason };
	struct row *row;

	if (tp_reason_name(catalog, table->config.kind, source, fresh.name,
			   error))
		print_warning("%s", error->text);
	row = row_named(table, &fresh);
	if (!row)
		return tp_fail_errno(error, -ENOMEM, "cannot hold the spans");
	row->figures[BY_COUNT] += source->count;
	row->figures[BY_TIME] += source->total_ns;
	row->figures[BY_MAX] = TP_MAX(row->figures[BY_MAX], source->max_ns);
	row->figures[BY_MEAN] = row->figures[BY_TIME] / row->figures[BY_COUNT];
	row->rank = row->figures[table->sort];
	table->count += source->count;
	table->total_ns += source->total_ns;
	return 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return a->rank != b->rank ? TP_COMPARE(b->rank, a->rank) :
				    strcmp(a->name, b->name);
}

static double percent(uint64_t part, uint64_t whole)
{
	return stat_ratio(part, whole, 100);
}

static double microseconds(uint64_t ns)
{
	return stat_ratio(ns, TP_NS_PER_US, 1);
}

static void print_text(const struct stat_run *run, const struct table *table)
{
	FILE *out = run->out;
	const struct tickprof_spans *spans = table->spans;
	int width = (int)strlen("Reason");
	char number[GROUPED_SIZE];

	tp_vec_for_each(row, &table->rows)
		width = TP_MAX(width, (int)strlen(row->name));
	fprintf(out, "%-*s %10s %7s %13s %7s %11s %11s\n", width, "Reason",
		"Count", "Count%", "Time (us)", "Time%", "Mean (us)",
		"Max (us)");
	tp_vec_for_each(row, &table->rows) {
		const uint64_t *figures = row->figures;

		fprintf(out, "%-*s %10s %6.2f%% %13.1f %6.2f%% %11.2f %11.2f\n",
			width, row->name,
			spell_grouped(figures[BY_COUNT], number),
			percent(figures[BY_COUNT], table->count),
			microseconds(figures[BY_TIME]),
			percent(figures[BY_TIME], table->total_ns),
			microseconds(figures[BY_MEAN]),
			microseconds(figures[BY_MAX]));
	}
	fprintf(out,
		"\n%s %s spans of the %s took %.6f s, in %.6f s elapsed.\n",
		spell_grouped(table->count, number),
		tp_span_kind_name(table->config.kind),
		table->subject ? table->subject : "whole system",
		stat_ratio(table->total_ns, TP_NS_PER_S, 1),
		stat_ratio(spans->elapsed_ns, TP_NS_PER_S, 1));
	if (spans->unfinished)
		fprintf(out,
			"%s more began but did not end, and so had no time.\n",
			spell_grouped(spans->unfinished, number));
	usage_print_text(run, spans->elapsed_ns);
}

static void print_json_row(struct json *json, const struct table *table,
			   const struct row *row)
{
	const uint64_t *figures = row->figures;

	json_begin_object(json, NULL);
	json_string(json, "name", row->name);
	json_uint(json, "number", row->reason);
	json_uint(json, "count", figures[BY_COUNT]);
	json_fixed(json, "count_percent",
		   percent(figures[BY_COUNT], table->count), 4);
	json_uint(json, "total_ns", figures[BY_TIME]);
	json_fixed(json, "time_percent",
		   percent(figures[BY_TIME], table->total_ns), 4);
	json_uint(json, "mean_ns", figures[BY_MEAN]);
	json_uint(json, "max_ns", figures[BY_MAX]);
	json_end_object(json);
}

static void print_json(const struct stat_run *run, const struct table *table)
{
	struct json json = { .file = run->out, .lines = 2 };

	json_begin_object(&json, NULL);
	json_string(&json, "kind", tp_span_kind_name(table->config.kind));
	json_string(&json, "scope", table->subject ? table->subject : "system");
	json_uint(&json, "elapsed_ns", table->spans->elapsed_ns);
	json_uint(&json, "count", table->count);
	json_uint(&json, "total_ns", table->total_ns);
	json_uint(&json, "unfinished", table->spans->unfinished);
	json_uint(&json, "lost", table->spans->lost);
	json_begin_array(&json, "rows");
	tp_vec_for_each(row, &table->rows)
		print_json_row(&json, table, row);
	json_end_array(&json);
	usage_print_json(run, &json);
	json_end_object(&json);
}

static int report(const struct stat_run *run, struct table *table,
		  struct tp_catalog *catalog, struct tp_error *error)
{
	const struct tickprof_spans *spans = table->spans;

	for (uint32_t i = 0; i < spans->nr_rows; i++) {
		int result = add_row(table, catalog, &spans->rows[i], error);

		if (result)
			return result;
	}
	tp_vec_sort(&table->rows, compare_rows);
	if (spans->lost)
		print_warning(
			"%" PRIu64
			" spans are in no row: there were too many reasons, or too many at once",
			(uint64_t)spans->lost);
	(run->json ? print_json : print_text)(run, table);
	return 0;
}

int stat_spans(struct stat_run *run, struct tp_error *error)
{
	struct tickprof_spans *spans = malloc(RESULT_SIZE);
	struct table table = { .spans = spans };
	struct tp_catalog catalog = { 0 };
	int result;

	if (!spans)
		return tp_fail_errno(error, -ENOMEM, "cannot hold the spans");
	result = choose(run, &table, error);
	if (!result)
		result = tp_catalog_open(&catalog, run->events.dirs.items,
					 run->events.dirs.count, error);
	if (!result)
		result = start_spans(&table.config, error);
	if (result >= 0)
		result = (int)stat_measure(run, result, spans, RESULT_SIZE,
					   error);
	if (result > 0)
		result = report(run, &table, &catalog, error);
	tp_catalog_close(&catalog);
	tp_vec_free(&table.rows);
	free(spans);
	return result;
}
