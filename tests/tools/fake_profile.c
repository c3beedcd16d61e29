// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes the sample file that a board would have written for known addresses
 * in real binaries. It reads lines of these forms; the last three
 * apply to the image before them. FILE gives the id; "-": none.
 *
 *   boot RELEASE
 *   old                                          as format 1.0, from here on
 *   cut                                          stacks lack a rule, from here on
 *   file NAME FILE
 *   kernel FILE BASE [ANCHOR ADDRESS]
 *   module NAME FILE BASE [init]
 *   program NAME FILE                            a file that the samples' task runs
 *   anon
 *   vdso FILE
 *   section NAME ADDRESS
 *   symbol NAME OFFSET SIZE
 *   sample COUNT OFFSET [RETURN-OFFSET...]       add "t" to a Thumb offset
 */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/elf/elf.h"
#include "lib/samplefile/writer.h"

#define MAX_WORDS 32

struct faker {
	struct tp_writer *writer;
	uint32_t image;
	uint32_t kind;
	uint32_t program;
	uint64_t nr_runs;
	uint64_t taken;
	bool cut;
	bool old;
};

static void check(int result, const char *what)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s: %s", what, strerror(-result));
}

static uint64_t number(const char *word)
{
	return word ? strtoull(word, NULL, 0) : 0;
}

static int write_out(void *data, const void *bytes, size_t size)
{
	return tp_write_all(STDOUT_FILENO, bytes, size);
}

static void finish(struct faker *faker)
{
	struct tp_totals totals = {
		.time_ns = faker->taken * TP_NS_PER_MS,
		.flags = TP_TOTALS_CLOSED,
		.taken = faker->taken,
	};

	if (faker->writer)
		check(tp_writer_flush(faker->writer, &totals), "flush");
	tp_writer_free(faker->writer);
	faker->taken = 0;
}

static void boot(struct faker *faker, const char *release)
{
	static const struct tp_writer_ops ops = { .write = write_out };
	struct tp_segment segment = {
		.run_id = (uint64_t)getpid() << 16 | ++faker->nr_runs,
		.source = "driver",
		.hz_asked = 1000,
		.period_ns = TP_NS_PER_MS,
		.slice_ns = 100 * TP_NS_PER_MS,
		.nr_cpus = 1,
		.kernel_release = release,
	};

	finish(faker);
	check(tp_writer_open(&faker->writer, &segment, 1 << 20, &ops, NULL),
	      "open");
}

static void add_image(struct faker *faker, struct tp_image image,
		      const char *path)
{
	uint8_t id[TP_ELF_MAX_BUILD_ID];
	struct tp_buffer segments = { 0 };
	struct stat status;
	struct tp_elf *elf = NULL;
	int size;

	if (!path)
		errx(EXIT_FAILURE, "an image needs a file");
	if (strcmp(path, "-") != 0 && tp_elf_open(path, &elf)) {
		check(stat(path, &status) ? -errno : 0, path);
		image.size = (uint64_t)status.st_size;
		image.mtime_ns = (uint64_t)status.st_mtime * TP_NS_PER_S;
	} else if (elf) {
		size = tp_elf_build_id(elf, id);
		if (size > 0)
			image.build_id = (struct tp_blob){ id, (size_t)size };
		else if (!tp_elf_content_id(elf, id))
			image.content_id =
				(struct tp_blob){ id, TP_ELF_CONTENT_ID_SIZE };
		image.size = tp_elf_header(elf)->file_size;
		if (image.kind == TICKPROF_IMAGE_FILE && !faker->old)
			tp_elf_put_code_segments(elf, &segments);
		tp_elf_close(elf);
	}
	image.code_segments = (struct tp_blob){ segments.data, segments.size };
	image.id = ++faker->image;
	faker->kind = image.kind;
	check(tp_writer_image(faker->writer, &image), "image");
	tp_buffer_free(&segments);
}

static void add_samples(struct faker *faker, char **words)
{
	uint64_t frames[MAX_WORDS], weight = 1;
	struct tp_sample sample = {
		.pid = 1 + faker->program,
		.tid = 1 + faker->program,
		.application = faker->program,
		.comm = "app",
		.stack_end = faker->cut ? TICKPROF_END_NO_RULE :
					  TICKPROF_END_COMPLETE,
		.frames = frames,
		.weights = &weight,
	};

	if (faker->kind == TICKPROF_IMAGE_KERNEL ||
	    faker->kind == TICKPROF_IMAGE_MODULE)
		sample.context = TICKPROF_CONTEXT_KERNEL;
	for (char **word = words + 2; *word; word++) {
		uint64_t flags = sample.nr_frames ? 0 : TICKPROF_FRAME_EXACT;

		if (strchr(*word, 't'))
			flags |= TICKPROF_FRAME_THUMB;
		frames[sample.nr_frames++] = tp_frame_pack(
			faker->image, (uint32_t)number(*word), flags);
	}
	for (uint64_t left = number(words[1]); left; left--) {
		sample.time_ns = faker->taken++ * TP_NS_PER_MS;
		check(tp_writer_sample(faker->writer, &sample), "sample");
	}
}

static void obey_image(struct faker *faker, char **words)
{
	struct tp_image image = { .name = words[1] };
	const char *path = words[2];

	if (!strcmp(words[0], "file")) {
		image.kind = TICKPROF_IMAGE_FILE;
	} else if (!strcmp(words[0], "program")) {
		image.kind = TICKPROF_IMAGE_FILE;
		faker->program = faker->image + 1;
	} else if (!strcmp(words[0], "anon")) {
		image.kind = TICKPROF_IMAGE_ANON;
		image.name = "[anon]";
		path = "-";
	} else if (!strcmp(words[0], "module")) {
		image.kind = TICKPROF_IMAGE_MODULE;
		image.base = number(words[3]);
		image.flags = words[4] ? TICKPROF_IMAGE_INIT : 0;
	} else if (!strcmp(words[0], "kernel")) {
		image.kind = TICKPROF_IMAGE_KERNEL;
		image.name = "[kernel]";
		image.base = number(words[2]);
		image.anchor_symbol = words[3];
		image.anchor_address = number(words[4]);
		path = words[1];
	} else if (!strcmp(words[0], "vdso")) {
		image.kind = TICKPROF_IMAGE_VDSO;
		image.name = "[vdso]";
		path = words[1];
	} else {
		errx(EXIT_FAILURE, "unknown word %s", words[0]);
	}
	add_image(faker, image, path);
}

static void obey(struct faker *faker, char **words)
{
	struct tp_section section = { faker->image, number(words[2]),
				      words[1] };
	struct tp_symbol symbol = { faker->image, (uint32_t)number(words[2]),
				    (uint32_t)number(words[3]), words[1] };

	if (!strcmp(words[0], "boot")) {
		boot(faker, words[1]);
		return;
	}
	if (!faker->writer)
		boot(faker, NULL);
	if (!strcmp(words[0], "old"))
		faker->old = true;
	else if (!strcmp(words[0], "cut"))
		faker->cut = true;
	else if (!strcmp(words[0], "sample"))
		add_samples(faker, words);
	else if (!strcmp(words[0], "section"))
		check(tp_writer_section(faker->writer, &section), "section");
	else if (!strcmp(words[0], "symbol"))
		check(tp_writer_symbol(faker->writer, &symbol), "symbol");
	else
		obey_image(faker, words);
}

int main(void)
{
	struct faker faker = { 0 };
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		char *words[MAX_WORDS] = { strtok(line, " \t\n") };

		for (int i = 1; i < MAX_WORDS - 1 && words[i - 1]; i++)
			words[i] = strtok(NULL, " \t\n");
		if (words[0])
			obey(&faker, words);
	}
	finish(&faker);
	return EXIT_SUCCESS;
}
