// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Asks for the rule at each frame of a profile, as a daemon that starts with no
 * rules would: in order, and only where no earlier answer covers the frame. A
 * profile holds no stack bytes, so every word of the stack at hand is made the
 * frame's true return address. To count what learning costs, in instructions:
 *
 *   valgrind --tool=callgrind --toggle-collect=tp_rule_set_find \
 *           relearn PROFILE SYSROOT
 */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/io.h"
#include "lib/base/vec.h"
#include "lib/samplefile/reader.h"
#include "lib/unwind/rules.h"

#define STACK_START 0x10000U
#define STACK_SIZE 0x4000U

struct file {
	struct tp_elf *elf; /* NULL if the sysroot lacks it */
	uint8_t *known; /* a byte for each of the file's */
};

struct learner {
	const char *sysroot;
	struct tp_flow *flow;
	TP_VEC(struct file) files;
	TP_VEC(uint64_t) frames;
	unsigned int nr_queries, nr_failures;
};

static int add_image(void *data, const struct tp_image *image, uint32_t *handle)
{
	struct learner *learner = data;
	struct file file = { 0 };
	char path[PATH_MAX];

	if (!tp_format_path(path, "%s/%s", learner->sysroot, image->name) &&
	    !tp_elf_open(path, &file.elf))
		file.known = calloc(1, tp_elf_header(file.elf)->file_size);
	*handle = (uint32_t)learner->files.count;
	if ((file.elf && !file.known) || !tp_vec_push(&learner->files, file))
		errx(1, "out of memory");
	return 0;
}

static int add_frame(void *data, uint32_t image, uint32_t offset,
		     uint64_t flags, uint32_t *handle)
{
	struct learner *learner = data;

	*handle = (uint32_t)learner->frames.count;
	if (!tp_vec_push(&learner->frames, tp_frame_pack(image, offset, flags)))
		errx(1, "out of memory");
	return 0;
}

static void ask(struct learner *learner, const struct file *file,
		uint64_t frame, uint32_t return_address)
{
	static uint32_t stack[STACK_SIZE / 4];
	const struct tp_step_frame at_hand = {
		.pc = (uint32_t)frame,
		.regs[TICKPROF_REG_SP] = STACK_START,
		.abi = TICKPROF_ABI_ARM,
		.flags = frame & TICKPROF_FRAME_THUMB ? TP_STEP_THUMB : 0,
	};
	struct tp_step_memory memory = {
		.bytes = (const uint8_t *)stack,
		.start = STACK_START,
		.size = STACK_SIZE,
	};
	const struct tp_elf_header *header = tp_elf_header(file->elf);
	const struct tp_rule_query query = {
		.elf = file->elf,
		.file_id = tp_frame_image(frame) + 1,
		.offset = (uint32_t)frame,
		.exact = frame & TICKPROF_FRAME_EXACT,
		.thumb = frame & TICKPROF_FRAME_THUMB,
		.prepared_fd = -1,
		.frame = header->machine == EM_ARM ? &at_hand : NULL,
		.memory = &memory,
	};
	uint32_t key = query.offset - !query.exact;
	struct tp_rule_set set;

	if (key >= header->file_size || file->known[key])
		return;
	for (size_t i = 0; i < ARRAY_SIZE(stack); i++)
		stack[i] = return_address;
	learner->nr_queries++;
	learner->nr_failures += !tp_rule_set_find(learner->flow, &query, &set);
	for (size_t i = 0; i < set.count; i++)
		if (set.ranges[i].end <= header->file_size)
			memset(file->known + set.ranges[i].start, 1,
			       set.ranges[i].end - set.ranges[i].start);
}

/* A stack's handle is that of its innermost frame. */
static int add_stack(void *data, uint32_t parent, uint32_t innermost,
		     uint32_t *handle)
{
	struct learner *learner = data;
	uint64_t frame = learner->frames.items[innermost];
	uint64_t caller =
		parent == TP_NO_STACK ? 0 : learner->frames.items[parent];
	const struct file *file = &learner->files.items[tp_frame_image(frame)];
	uint32_t return_address =
		(uint32_t)caller | !!(caller & TICKPROF_FRAME_THUMB);

	*handle = innermost;
	if (file->elf)
		ask(learner, file, frame,
		    tp_frame_image(caller) == tp_frame_image(frame) ?
			    return_address :
			    0);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct tp_reader_ops ops = { .image = add_image,
						  .frame = add_frame,
						  .stack = add_stack };
	static struct learner learner;
	struct tp_reader *reader;
	struct tp_error error;

	if (argc != 3)
		errx(2, "usage: relearn PROFILE SYSROOT");
	learner.sysroot = argv[2];
	learner.flow = tp_flow_new();
	reader = tp_reader_new(&ops, &learner, NULL);
	if (!learner.flow || !reader)
		errx(1, "out of memory");
	if (tp_reader_read_path(reader, argv[1], &error))
		errx(1, "%s", error.text);
	tp_reader_free(reader);
	printf("%zu frames, %u queries, %u failures\n", learner.frames.count,
	       learner.nr_queries, learner.nr_failures);
	return 0;
}
