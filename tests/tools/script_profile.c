// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Turns a script on standard input into a sample file on standard output, so
 * that tests of reports know every answer exactly. A line is a list of words:
 *
 *   KEY=VALUE       changes a setting, for all that follows
 *   run             starts a recording; a first one starts by itself
 *   stop            ends the recording, so that the next starts after a pause
 *   segment         starts a new segment of the run, with the current slice=
 *   gap             stores a gap of kind=, from from= to ms=, with value= samples
 *   reading         stores a reading, from kind=, value=, name= and cpu=
 *   region          stores a region name= of the task, from from= to ms=; or
 *                   with value=, so many that were missed
 *   mark            stores a mark name=
 *   process         says that pid= began at from=, as a child of parent= and a
 *                   grandchild of elder=; with name=, that is its interpreter;
 *                   arguments= is its command line
 *   STACK COUNT     stores samples
 *
 * STACK is "outermost;...;leaf", and a frame is NAME or IMAGE:NAME. The image
 * "k" is the kernel, and a name such as 0x40 is an address without one. Words
 * may hold %XX escapes. Names travel in the file, so no binary is needed.
 */
#include <stdio.h>
#include <string.h>

#include "lib/base/intern.h"
#include "lib/base/text.h"
#include "lib/samplefile/writer.h"

#define FUNCTION_SIZE 0x100U
#define FIRST_FUNCTION 0x10000U
#define BOOT_NS (1000 * TP_NS_PER_S)
#define WALL_NS (1700000000 * TP_NS_PER_S)
#define MAX_FRAMES 1024

/* clang-format off */
#define SETTINGS(X) \
	X(hz, 1000) X(period, 0) X(flags, TP_SEGMENT_SYSTEM_WIDE) X(window, 0) \
	X(rotated, 0) X(lost, 0) X(ms, 0) X(pid, 100) X(tid, 0) X(cpu, 0) \
	X(context, 0) X(end, 0) X(marked, 0) X(periods, 1) X(kind, 0) \
	X(value, 0) X(full0, 0) X(window0, 0) X(full1, 0) X(window1, 0) \
	X(full2, 0) X(window2, 0) X(nodes, 1U << 22) \
	X(slice, 100) X(from, 0) X(event_flags, 0) X(parent, 0) X(elder, 0)
#define FIELD(name, value) uint64_t name;
#define DEFAULT(name, value) .name = (value),
#define ENTRY(name, value) { #name, &set.name },

static struct { SETTINGS(FIELD) } set = { SETTINGS(DEFAULT) };
static const struct { const char *key; uint64_t *value; } numbers[] = {
	SETTINGS(ENTRY)
};
/* clang-format on */

static char comm[TICKPROF_COMM_SIZE + 1] = "app";
static char host[64] = "board", name[64], events[3][32];
static char command[256], program[64];
static struct tp_intern images, functions;
static char arguments[TICKPROF_MAX_ARGUMENT_BYTES];
static struct tp_writer *writer;
static struct tp_segment segment;

static void check(int err)
{
	if (err >= 0)
		return;
	fprintf(stderr, "script_profile: %s\n", strerror(-err));
	exit(EXIT_FAILURE);
}

static char *unescape(char *word)
{
	char *out = word;

	for (const char *in = word; *in; in++) {
		if (*in == '%' && in[1] && in[2]) {
			const char digits[] = { in[1], in[2], '\0' };

			*out++ = (char)strtoul(digits, NULL, 16);
			in += 2;
		} else {
			*out++ = *in;
		}
	}
	*out = '\0';
	return word;
}

static int write_out(void *data, const void *bytes, size_t size)
{
	return fwrite(bytes, 1, size, stdout) == size ? 0 : -1;
}

static int describe_image(void *data, struct tp_writer *to, uint32_t id)
{
	const char *path = tp_intern_key(&images, id - 1);
	bool kernel = !strcmp(path, "k");
	struct tp_image image = {
		.id = id,
		.kind = kernel ? TICKPROF_IMAGE_KERNEL : TICKPROF_IMAGE_FILE,
		.base = kernel ? 0xc0000000 : 0,
		.name = kernel ? "[kernel]" : path,
	};

	if (tp_starts_with(path, TP_WAKER_PREFIX))
		image.kind = TICKPROF_IMAGE_NONE;
	return tp_writer_image(to, &image);
}

static int describe_frame(void *data, struct tp_writer *to, uint64_t frame)
{
	uint32_t offset = tp_frame_offset(frame);
	struct tp_symbol symbol = {
		.image = tp_frame_image(frame),
		.offset = offset - offset % FUNCTION_SIZE,
		.size = FUNCTION_SIZE,
	};

	if (offset < FIRST_FUNCTION)
		return 0;
	symbol.name = tp_intern_key(&functions,
				    (offset - FIRST_FUNCTION) / FUNCTION_SIZE);
	return tp_writer_symbol(to, &symbol);
}

static uint64_t now_ns(void)
{
	return BOOT_NS + set.ms * TP_NS_PER_MS;
}

static void end_segment(void)
{
	struct tp_totals totals = {
		.time_ns = now_ns(),
		.wall_ns = WALL_NS + now_ns() - BOOT_NS,
		.flags = TP_TOTALS_CLOSED,
		.lost[TP_LOSS_RING_FULL] = set.lost,
	};

	if (!writer)
		return;
	totals.taken = tp_writer_stored(writer) + set.lost;
	segment.earlier_stored += tp_writer_stored(writer);
	segment.earlier_lost += set.lost;
	segment.index++;
	set.lost = 0;
	check(tp_writer_flush(writer, &totals));
	tp_writer_free(writer);
	writer = NULL;
}

static void begin_segment(void)
{
	static const struct tp_writer_ops ops = { write_out, describe_image,
						  describe_frame };

	segment.start_ns = now_ns();
	segment.slice_ns = set.slice * TP_NS_PER_MS;
	segment.wall_ns = WALL_NS + now_ns() - BOOT_NS;
	check(tp_writer_open(&writer, &segment, (uint32_t)set.nodes, &ops,
			     NULL));
	for (uint32_t i = 0; i < segment.nr_events; i++) {
		const struct tp_event event = {
			.index = i,
			.flags = (uint32_t)set.event_flags,
			.name = events[i],
		};

		check(tp_writer_item(writer, TP_RECORD_EVENTS, &event));
	}
}

static void next_segment(void)
{
	end_segment();
	begin_segment();
}

static void begin_run(void)
{
	end_segment();
	segment = (struct tp_segment){
		.run_id = tp_key_pair(tp_hash_bytes(host, strlen(host)),
				      (uint32_t)segment.run_id + 1),
		.index = set.rotated != 0,
		.earlier_stored = set.rotated,
		.flags = (uint32_t)set.flags,
		.source = "driver",
		.hz_asked = (uint32_t)set.hz,
		.period_ns = (uint32_t)(set.period ?: TP_NS_PER_S / set.hz),
		.command = command,
		.window_ns = set.window,
		.nr_cpus = 2,
		.word_size = 4,
		.hostname = host,
		.machine = "armv7l",
		.kernel_release = "6.1.0",
		.boot_id = host,
	};
	while (segment.nr_events < ARRAY_SIZE(events) &&
	       *events[segment.nr_events])
		segment.nr_events++;
	begin_segment();
}

/* "NAME+N" is the Nth of a function's addresses. */
static uint64_t parse_frame(char *text)
{
	char *colon = strchr(text, ':'), *function = colon ? colon + 1 : text;
	char *plus = strchr(function, '+');
	uint32_t image, id, offset = 8;

	if (colon)
		*colon = '\0';
	if (plus) {
		*plus = '\0';
		offset += 4 * (uint32_t)strtoul(plus + 1, NULL, 10);
	}
	check(tp_intern_add_string(&images, colon ? unescape(text) : "/bin/app",
				   &image));
	if (tp_starts_with(function, "0x")) {
		offset = (uint32_t)strtoul(function, NULL, 16);
	} else {
		check(tp_intern_add_string(&functions, unescape(function),
					   &id));
		offset += FIRST_FUNCTION + id * FUNCTION_SIZE;
	}
	return tp_frame_pack(image + 1, offset, 0);
}

static void add_samples(char *stack, unsigned long count)
{
	const uint64_t weights[] = { set.periods, set.full0,   set.window0,
				     set.full1,	  set.window1, set.full2,
				     set.window2 };
	uint64_t frames[MAX_FRAMES], *leaf = frames + MAX_FRAMES;
	struct tp_sample sample = {
		.time_ns = now_ns(),
		.pid = (uint32_t)set.pid,
		.tid = (uint32_t)(set.tid ?: set.pid),
		.comm = comm,
		.cpu = (uint32_t)set.cpu,
		.context = (uint8_t)set.context,
		.stack_end = (uint8_t)set.end,
		.flags = (uint8_t)set.marked,
		.weights = weights,
	};

	if (*program) {
		check(tp_intern_add_string(&images, program,
					   &sample.application));
		sample.application++;
	}
	while (stack && strcmp(stack, "-") != 0 && leaf > frames) {
		*--leaf = parse_frame(strsep(&stack, ";"));
		sample.nr_frames++;
	}
	if (sample.nr_frames)
		*leaf |= TICKPROF_FRAME_EXACT;
	sample.frames = leaf;
	if (tp_writer_full(writer))
		next_segment();
	while (count--)
		check(tp_writer_sample(writer, &sample));
}

static void add_reading(void)
{
	const struct tp_reading reading = {
		.time_ns = now_ns(),
		.kind = (uint32_t)set.kind,
		.index = (uint32_t)set.cpu,
		.value = (int64_t)set.value,
		.name = name,
	};

	check(tp_writer_item(writer, TP_RECORD_READINGS, &reading));
}

static void add_gap(void)
{
	const struct tp_gap gap = {
		.kind = (uint32_t)set.kind,
		.flags = TP_GAP_EMPTY | (set.value ? 0 : TP_GAP_OPEN_END),
		.samples = set.value,
		.start_ns = BOOT_NS + set.from * TP_NS_PER_MS,
		.end_ns = now_ns(),
	};

	set.lost += set.value;
	check(tp_writer_item(writer, TP_RECORD_GAPS, &gap));
}

static void add_region(void)
{
	const struct tp_region region = {
		.begin_ns = BOOT_NS + set.from * TP_NS_PER_MS,
		.duration_ns = (set.ms - set.from) * TP_NS_PER_MS,
		.pid = (uint32_t)set.pid,
		.tid = (uint32_t)(set.tid ?: set.pid),
		.name = name,
		.nr_missed = (uint32_t)set.value,
	};

	check(tp_writer_item(writer, TP_RECORD_REGIONS, &region));
}

static void add_mark(void)
{
	const struct tp_mark mark = { now_ns(), TP_MARK_APPLICATION, name };

	check(tp_writer_item(writer, TP_RECORD_MARKS, &mark));
}

static void add_process(void)
{
	const struct tp_process process = {
		.pid = (uint32_t)set.pid,
		.start_ns = BOOT_NS + set.from * TP_NS_PER_MS,
		.forebears = { (uint32_t)set.parent, (uint32_t)set.elder },
		.script = *name ? comm : "",
		.interpreter = name,
		.arguments = arguments,
	};

	check(tp_writer_process(writer, &process));
}

static void apply_setting(const char *key, const char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		if (!strcmp(key, numbers[i].key)) {
			*numbers[i].value = strtoull(value, NULL, 0);
			return;
		}
	}
	if (!strcmp(key, "comm"))
		snprintf(comm, sizeof(comm), "%s", value);
	else if (!strcmp(key, "host"))
		snprintf(host, sizeof(host), "%s", value);
	else if (!strcmp(key, "command"))
		snprintf(command, sizeof(command), "%s", value);
	else if (!strcmp(key, "program"))
		snprintf(program, sizeof(program), "%s", value);
	else if (!strcmp(key, "arguments"))
		snprintf(arguments, sizeof(arguments), "%s", value);
	else if (!strcmp(key, "name"))
		snprintf(name, sizeof(name), "%s", value);
	else if (tp_starts_with(key, "event") && key[5] >= '0' && key[5] < '3')
		snprintf(events[key[5] - '0'], sizeof(*events), "%s", value);
	else
		check(-1);
}

static void run_line(char *line)
{
	char *rest;

	for (char *word = strtok_r(line, " \t\n", &rest); word;
	     word = strtok_r(NULL, " \t\n", &rest)) {
		char *equals = strchr(word, '=');

		if (equals) {
			*equals = '\0';
			apply_setting(word, unescape(equals + 1));
			continue;
		}
		if (!writer || !strcmp(word, "run"))
			begin_run();
		if (!strcmp(word, "reading"))
			add_reading();
		else if (!strcmp(word, "gap"))
			add_gap();
		else if (!strcmp(word, "region"))
			add_region();
		else if (!strcmp(word, "mark"))
			add_mark();
		else if (!strcmp(word, "process"))
			add_process();
		else if (!strcmp(word, "stop"))
			end_segment();
		else if (!strcmp(word, "segment"))
			next_segment();
		else if (strcmp(word, "run") != 0)
			add_samples(word, strtoul(rest, &rest, 10));
	}
}

int main(void)
{
	size_t size = 0;
	char *line = NULL;

	while (getline(&line, &size, stdin) > 0)
		run_line(line);
	free(line);
	end_segment();
	return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
