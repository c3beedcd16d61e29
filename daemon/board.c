// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/board.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/bytes.h"
#include "lib/base/io.h"
#include "lib/base/proc.h"
#include "lib/base/text.h"

#define CPUFREQ "/sys/devices/system/cpu/cpu%u/cpufreq/scaling_cur_freq"
#define THERMAL "/sys/class/thermal/thermal_zone%u/%s"
#define MAX_INTERRUPTS_SIZE (1 << 20)
#define MAX_INTERRUPT_SOURCES 1024
#define MAX_INTERRUPT_NAME 48
#define MEMORY_STEP_KB 256
#define TEMPERATURE_STEP 500

/* Reads only the start of a file in /proc, so the kernel formats no more. */
static char *read_head(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = fd < 0 ? 0 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[TP_MAX(got, 0)] = '\0';
	return text;
}

/* What follows the colon on the line that starts with `key`, or NULL. */
static const char *value_of(const char *text, const char *key)
{
	for (const char *at = text; (at = strstr(at, key)); at++) {
		const char *colon = at + strlen(key);

		colon += strspn(colon, " \t");
		if ((at == text || at[-1] == '\n') && *colon == ':')
			return colon + 1 + strspn(colon + 1, " \t");
	}
	return NULL;
}

static void find_cpu_model(struct board *board)
{
	static const char *const keys[] = { "model name", "cpu model", "uarch",
					    "cpu", "isa" };
	const char *value = NULL, *maker, *part;
	char text[1024];

	read_head("/proc/cpuinfo", text, sizeof(text));
	for (size_t i = 0; i < ARRAY_SIZE(keys) && !value; i++)
		value = value_of(text, keys[i]);
	maker = value_of(text, "CPU implementer");
	part = value_of(text, "CPU part");
	if (value)
		snprintf(board->cpu_model, sizeof(board->cpu_model), "%.*s",
			 (int)strcspn(value, "\n"), value);
	else if (maker && part)
		snprintf(board->cpu_model, sizeof(board->cpu_model),
			 "implementer %.4s, part %.5s", maker, part);
}

static int read_gauge(const struct board_gauge *gauge, int64_t *value)
{
	char path[PATH_MAX], line[32], *end;
	int err = gauge->kind == TP_READING_CPU_KHZ ?
			  tp_format_path(path, CPUFREQ, gauge->index) :
			  tp_format_path(path, THERMAL, gauge->index, "temp");

	if (!err)
		err = tp_read_line(path, line, sizeof(line));
	if (err)
		return err;
	*value = strtol(line, &end, 10);
	return end == line ? -EINVAL : 0;
}

static void find_gauges(struct board *board)
{
	uint32_t nr_cpus = tp_count_possible_cpus();
	struct board_gauge gauge = { .kind = TP_READING_CPU_KHZ };
	char path[PATH_MAX];

	for (; gauge.index < TP_MIN(nr_cpus, BOARD_MAX_GAUGES / 2);
	     gauge.index++)
		if (!read_gauge(&gauge, &gauge.written) &&
		    !tp_vec_push(&board->gauges, gauge))
			return;
	gauge.kind = TP_READING_MILLICELSIUS;
	for (gauge.index = 0; gauge.index < BOARD_MAX_GAUGES / 2; gauge.index++)
		if (tp_format_path(path, THERMAL, gauge.index, "type") ||
		    tp_read_line(path, gauge.name, sizeof(gauge.name)) ||
		    !tp_vec_push(&board->gauges, gauge))
			return;
}

void board_inspect(struct board *board)
{
	uname(&board->system);
	if (board->inspected)
		return;
	board->inspected = true;
	if (tp_read_line("/sys/firmware/devicetree/base/model", board->model,
			 sizeof(board->model)))
		tp_read_line("/sys/class/dmi/id/product_name", board->model,
			     sizeof(board->model));
	tp_read_line("/proc/sys/kernel/random/boot_id", board->boot_id,
		     sizeof(board->boot_id));
	find_cpu_model(board);
	find_gauges(board);
}

void board_free(struct board *board)
{
	tp_vec_free(&board->gauges);
	tp_keys_free(&board->interrupt_sources);
	tp_vec_free(&board->interrupt_counts);
}

void board_describe(const struct board *board, struct tp_segment *segment)
{
	segment->flags |= TP_HOST_BIG_ENDIAN ? TP_SEGMENT_BIG_ENDIAN : 0;
	segment->nr_cpus = tp_count_online_cpus();
	segment->hostname = board->system.nodename;
	segment->machine = board->system.machine;
	segment->kernel_release = board->system.release;
	segment->board_model = board->model;
	segment->cpu_model = board->cpu_model;
	segment->boot_id = board->boot_id;
}

static void read_gauges(struct board *board, struct tp_writer *writer,
			uint64_t now_ns, bool all)
{
	tp_vec_for_each(gauge, &board->gauges) {
		bool is_thermal = gauge->kind == TP_READING_MILLICELSIUS;
		struct tp_reading reading = {
			.time_ns = now_ns,
			.kind = gauge->kind,
			.index = gauge->index,
			.name = gauge->name,
		};

		if (read_gauge(gauge, &reading.value) ||
		    (!all && llabs(reading.value - gauge->written) <
				     (is_thermal ? TEMPERATURE_STEP : 1)))
			continue;
		gauge->written = reading.value;
		tp_writer_item(writer, TP_RECORD_READINGS, &reading);
	}
}

static void read_memory(struct board *board, struct tp_writer *writer,
			uint64_t now_ns, bool all)
{
	struct tp_reading reading = { .time_ns = now_ns };
	const char *total, *available;
	char text[128];

	read_head("/proc/meminfo", text, sizeof(text));
	total = value_of(text, "MemTotal");
	available = value_of(text, "MemAvailable");
	if (!total || !available)
		return;
	reading.kind = TP_READING_MEMORY_TOTAL_KB;
	reading.value = strtol(total, NULL, 10);
	if (all)
		tp_writer_item(writer, TP_RECORD_READINGS, &reading);
	reading.kind = TP_READING_MEMORY_AVAILABLE_KB;
	reading.value = strtol(available, NULL, 10);
	if (!all &&
	    llabs(reading.value - board->written_available_kb) < MEMORY_STEP_KB)
		return;
	board->written_available_kb = reading.value;
	tp_writer_item(writer, TP_RECORD_READINGS, &reading);
}

/* Gives the growth since the last reading. The kernel's counts wrap. */
static uint32_t count_interrupts(struct board *board, const char *label,
				 uint32_t count)
{
	uint64_t key = 0;
	uint32_t id, before;

	memcpy(&key, label, strnlen(label, sizeof(key)));
	if (board->interrupt_counts.count > MAX_INTERRUPT_SOURCES ||
	    !tp_vec_extend(&board->interrupt_counts,
			   board->interrupt_sources.keys.count + 1) ||
	    tp_keys_add(&board->interrupt_sources, key, &id) < 0)
		return 0;
	before = board->interrupt_counts.items[id];
	board->interrupt_counts.items[id] = count;
	/* A CPU that goes offline takes its column with it. */
	if (!board->have_interrupt_counts || count - before > INT32_MAX)
		return 0;
	return count - before;
}

/* " 27:  1200  34  GICv2  30 Level  arch_timer" is named "27 arch_timer". */
static void read_interrupt_line(struct board *board, char *line,
				unsigned int nr_columns,
				struct tp_reading *reading, char *name)
{
	char *rest = strchr(line, ':'), *gap;
	uint32_t count = 0;

	reading->value = 0;
	if (!rest)
		return;
	*rest++ = '\0';
	line = tp_trim(line);
	while (nr_columns--)
		count += (uint32_t)strtoul(rest, &rest, 10);
	reading->value = count_interrupts(board, line, count);
	if (!reading->value)
		return;
	while ((gap = strstr(rest, "  ")))
		rest = gap + 2;
	reading->index = (uint32_t)strtoul(line, NULL, 10);
	snprintf(name, MAX_INTERRUPT_NAME, "%s %s", line, tp_trim(rest));
}

static void read_interrupts(struct board *board, struct tp_writer *writer,
			    uint64_t now_ns)
{
	char name[MAX_INTERRUPT_NAME], *line;
	struct tp_reading reading = {
		.time_ns = now_ns,
		.kind = TP_READING_INTERRUPTS,
		.name = name,
	};
	struct tp_buffer text = { 0 };
	unsigned int nr_columns = 0;
	struct tp_lines lines;

	if (!tp_read_file("/proc/interrupts", MAX_INTERRUPTS_SIZE, &text)) {
		lines = tp_lines_over((char *)text.data);
		line = tp_lines_next(&lines);
		for (; line && (line = strstr(line, "CPU")); line++)
			nr_columns++;
		while ((line = tp_lines_next(&lines))) {
			read_interrupt_line(board, line, nr_columns, &reading,
					    name);
			if (reading.value)
				tp_writer_item(writer, TP_RECORD_READINGS,
					       &reading);
		}
		board->have_interrupt_counts = true;
	}
	tp_buffer_free(&text);
}

void board_read(struct board *board, struct tp_writer *writer, uint64_t now_ns,
		bool new_segment)
{
	read_gauges(board, writer, now_ns, new_segment);
	read_memory(board, writer, now_ns, new_segment);
	if (!new_segment || !board->have_interrupt_counts)
		read_interrupts(board, writer, now_ns);
}

void board_forget_interrupts(struct board *board)
{
	board->have_interrupt_counts = false;
}

bool board_has_cpu_to_spare(uint32_t nr_cpus)
{
	char text[128];
	/* As in "0.20 0.18 0.12 1/80 11206", where one task is running. */
	const char *at =
		strchr(read_head("/proc/loadavg", text, sizeof(text)), '/');

	if (!at)
		return false;
	while (at > text && at[-1] != ' ')
		at--;
	return strtoul(at, NULL, 10) <= nr_cpus;
}

/* The time that all CPUs have spent, and have spent busy, in milliseconds. */
static int read_cpu_times(uint64_t *busy, uint64_t *total)
{
	uint64_t times_ns[TP_NR_CPU_STATES], total_ns = 0;
	int err = tp_cpu_times(times_ns);

	if (err)
		return err;
	for (int state = 0; state < TP_NR_CPU_STATES; state++)
		total_ns += times_ns[state];
	*total = total_ns / TP_NS_PER_MS;
	*busy = *total - (times_ns[TP_CPU_IDLE] + times_ns[TP_CPU_IO_WAIT]) /
				 TP_NS_PER_MS;
	return 0;
}

int trigger_init(struct trigger *trigger, struct tp_error *error)
{
	trigger->fired = false;
	if (read_cpu_times(&trigger->busy, &trigger->total))
		return tp_fail(error, -ENOENT,
			       "--trigger-load needs /proc/stat; mount /proc");
	return 0;
}

bool trigger_fires(struct trigger *trigger, uint32_t permille)
{
	bool had_fired = trigger->fired;
	uint64_t busy, total;

	if (read_cpu_times(&busy, &total) || total <= trigger->total)
		return false;
	trigger->fired = busy >= trigger->busy &&
			 (busy - trigger->busy) * 1000 >=
				 (total - trigger->total) * permille;
	trigger->busy = busy;
	trigger->total = total;
	return trigger->fired && !had_fired;
}
