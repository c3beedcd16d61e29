// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/unwind.h"

#include <stdlib.h>
#include <sys/ioctl.h>

#include "daemon/unwind_cache.h"
#include "daemon/unwind_files.h"
#include "lib/base/intern.h"
#include "lib/unwind/code.h"
#include "lib/unwind/rules.h"
#include "lib/unwind/step.h"

#define NR_CALL_SITES 2048U
#define MAX_LESSONS 256U
#define MAX_ARGUMENTS 4096U

struct unwinder {
	int driver_fd;
	uint32_t nr_lessons;
	struct tp_flow *flow;
	struct code_files files;
	struct tp_rule_set found;
	struct tickprof_rule_range lessons[MAX_LESSONS];
	uint64_t call_sites[NR_CALL_SITES]; /* return addresses found good */
	struct rule_cache cache;
};

struct walk {
	struct unwinder *unwinder;
	const struct mappings *maps;
	struct tp_step_frame frame;
	struct tp_step_memory memory;
	/* Where the frame's pc is. The image is unknown in anonymous memory. */
	uint32_t image, offset;
};

static void send_lessons(struct unwinder *unwinder)
{
	struct tickprof_rule_batch batch = {
		.ranges = (uintptr_t)unwinder->lessons,
		.nr_ranges = unwinder->nr_lessons,
	};

	/* If it fails, the driver will just ask again. */
	if (batch.nr_ranges)
		ioctl(unwinder->driver_fd, TICKPROF_IOC_TEACH, &batch);
	unwinder->nr_lessons = 0;
}

static void teach(struct unwinder *unwinder,
		  const struct tickprof_rule_range *range)
{
	if (unwinder->driver_fd < 0 ||
	    range->image >= TICKPROF_IMAGE_FIRST_PRIVATE)
		return;
	if (unwinder->nr_lessons == MAX_LESSONS)
		send_lessons(unwinder);
	unwinder->lessons[unwinder->nr_lessons++] = *range;
}

static void learn(struct walk *walk, struct tickprof_rule_range *ranges,
		  size_t count)
{
	for (size_t i = 0; i < count; i++) {
		ranges[i].image = walk->image;
		teach(walk->unwinder, &ranges[i]);
	}
	rule_cache_add(&walk->unwinder->cache, ranges, count);
}

static bool is_exact(const struct walk *walk)
{
	return walk->frame.flags & TP_STEP_EXACT;
}

static uint32_t key_of(const struct walk *walk)
{
	return walk->offset - !is_exact(walk);
}

static void learn_one(struct walk *walk, const struct tickprof_rule *rule)
{
	struct tickprof_rule_range range = {
		.start = key_of(walk),
		.end = key_of(walk) + 1,
		.rule = *rule,
	};

	if (range.end)
		learn(walk, &range, 1);
}

static enum tp_step_answer read_code(struct tp_step_memory *memory,
				     tp_word address, void *to,
				     unsigned int size)
{
	struct walk *walk = container_of(memory, struct walk, memory);
	const struct tickprof_mapping *mapping =
		mappings_find(walk->maps, address);
	struct code_file *file;

	if (!mapping || size > mapping->end - address)
		return TP_STEP_NO;
	file = code_files_get(&walk->unwinder->files, mapping->image);
	if (!file)
		return TP_STEP_CANNOT_TELL;
	return code_file_read(file, address - mapping->start + mapping->offset,
			      to, size) ?
		       TP_STEP_YES :
		       TP_STEP_NO;
}

static bool locate(struct walk *walk)
{
	const struct tickprof_mapping *mapping =
		mappings_find(walk->maps, walk->frame.pc);
	uint64_t offset;

	if (!mapping)
		return false;
	offset = walk->frame.pc - mapping->start + mapping->offset;
	walk->image =
		offset > UINT32_MAX ? TICKPROF_IMAGE_UNKNOWN : mapping->image;
	walk->offset = (uint32_t)offset;
	return true;
}

/* For code that nothing describes, but that may keep frame pointers. */
static void guess_rule(struct walk *walk, const struct tp_rule_query *query,
		       struct tickprof_rule *rule)
{
	tp_step_guess_rule(&walk->frame, &walk->memory, rule);
	if (rule->kind == TICKPROF_RULE_FRAME_POINTER && query->elf &&
	    !tp_rules_may_trust_fp(query))
		*rule = (struct tickprof_rule){ .kind = TICKPROF_RULE_NONE };
	/* The driver applies that kind to return addresses only. */
	if (rule->kind != TICKPROF_RULE_FRAME_POINTER || !query->exact ||
	    tp_step_resolve_record(&walk->frame, rule, &walk->memory) ==
		    TP_STEP_OK)
		learn_one(walk, rule);
}

static void work_out_rule(struct walk *walk, struct code_file *file,
			  struct tickprof_rule *rule)
{
	struct unwinder *unwinder = walk->unwinder;
	const struct tickprof_rule_range *answer = NULL;
	struct tp_rule_query query = {
		.elf = file->elf,
		.offset = walk->offset,
		.exact = is_exact(walk),
		.thumb = walk->frame.flags & TP_STEP_THUMB,
		.prepared_fd = file->prepared_fd,
	};

	if (file->elf && (walk->frame.flags & UNWIND_COPY_MODE_UNKNOWN))
		query.thumb = tp_code_looks_like_thumb(file->elf, walk->offset);
	if (file->elf)
		answer =
			tp_rules_find(unwinder->flow, &query, &unwinder->found);
	if (!answer) {
		guess_rule(walk, &query, rule);
		return;
	}
	*rule = answer->rule;
	learn(walk, unwinder->found.ranges, unwinder->found.count);
}

static void find_rule(struct walk *walk, struct tickprof_rule *rule)
{
	struct unwinder *unwinder = walk->unwinder;
	const struct tickprof_rule_range *known =
		rule_cache_find(&unwinder->cache, walk->image, key_of(walk));
	struct code_file *file;

	if (known) {
		*rule = known->rule;
		teach(unwinder, known);
		return;
	}
	file = code_files_get(&unwinder->files, walk->image);
	if (is_exact(walk) &&
	    tp_step_find_signal_rule(&walk->frame, &walk->memory, rule))
		return;
	if (file)
		work_out_rule(walk, file, rule);
	else
		tp_step_guess_rule(&walk->frame, &walk->memory, rule);
}

enum landing {
	NOWHERE,
	IN_CODE,
	IN_TRAMPOLINE
};

/* Checks the pc that the walk has come to. A trampoline gets its rule. */
static enum landing land(struct walk *walk, struct tickprof_rule *rule)
{
	uint64_t site, *checked;
	enum tp_step_answer answer;
	uint32_t hash;

	if (!locate(walk))
		return NOWHERE;
	if (is_exact(walk))
		return IN_CODE;
	site = tp_key_pair(walk->image, walk->offset | !!(walk->frame.flags &
							  TP_STEP_THUMB));
	hash = tp_hash_word(walk->image << 24, walk->offset);
	checked = &walk->unwinder->call_sites[hash % NR_CALL_SITES];
	if (walk->image != TICKPROF_IMAGE_UNKNOWN && *checked == site)
		return IN_CODE;
	if (tp_step_find_signal_rule(&walk->frame, &walk->memory, rule))
		return IN_TRAMPOLINE;
	answer = tp_step_follows_call(&walk->frame, &walk->memory);
	if (answer == TP_STEP_YES)
		*checked = site;
	/* It may be a device. Once taught this far, the driver can tell. */
	if (answer == TP_STEP_CANNOT_TELL && walk->unwinder->driver_fd >= 0 &&
	    walk->image == TICKPROF_IMAGE_UNKNOWN)
		return NOWHERE;
	return answer == TP_STEP_NO ? NOWHERE : IN_CODE;
}

static bool read_word(struct walk *walk, tp_word address, tp_word *value)
{
	return tp_step_read(&walk->memory, walk->frame.abi, address, value) ==
	       TP_STEP_OK;
}

/*
 * Some entry points, such as musl's, jump and never call. Then the outermost
 * frame returns to zero, and lies just below argc and argv.
 */
static bool is_first_frame(struct walk *walk, const struct tickprof_rule *rule)
{
	tp_word size = tp_step_word_size(walk->frame.abi);
	tp_word cfa, link, argc, first, last;

	if (rule->kind != TICKPROF_RULE_CFA || is_exact(walk))
		return false;
	cfa = walk->frame.regs[rule->cfa_reg] + (tp_word)rule->cfa_offset;
	return read_word(walk, cfa + (tp_word)rule->return_slot, &link) &&
	       !link && read_word(walk, cfa, &argc) &&
	       argc - 1 < MAX_ARGUMENTS &&
	       read_word(walk, cfa + size, &first) &&
	       first > cfa + size * argc &&
	       (!read_word(walk, cfa + size * (argc + 1), &last) || !last);
}

static int step(struct walk *walk, const struct tickprof_rule *rule)
{
	int result = tp_step(&walk->frame, rule, &walk->memory);

	walk->frame.flags &= (uint8_t)~UNWIND_COPY_MODE_UNKNOWN;
	if (result != TICKPROF_END_BAD_FRAME || !is_first_frame(walk, rule))
		return result;
	if (walk->image != TICKPROF_IMAGE_UNKNOWN)
		learn_one(walk, &(struct tickprof_rule){
					.kind = TICKPROF_RULE_OUTERMOST });
	return TICKPROF_END_COMPLETE;
}

static uint64_t raw_frame(const struct tp_step_frame *frame)
{
	return TICKPROF_FRAME_RAW | (frame->pc & TICKPROF_FRAME_ADDRESS_MASK) |
	       (frame->flags & TP_STEP_EXACT ? TICKPROF_FRAME_EXACT : 0) |
	       (frame->flags & TP_STEP_THUMB ? TICKPROF_FRAME_THUMB : 0);
}

uint32_t unwinder_finish(struct unwinder *unwinder,
			 const struct tickprof_stack_copy *copy,
			 const struct mappings *maps, uint64_t *frames,
			 uint32_t nr_frames, uint32_t max_frames,
			 uint8_t *stack_end)
{
	struct walk walk = { .unwinder = unwinder, .maps = maps };
	struct tickprof_rule rule;
	enum landing landing;
	int result = TP_STEP_OK;

	tp_step_from_copy(copy, &walk.frame, &walk.memory);
	walk.memory.read_code = read_code;
	landing = land(&walk, &rule);
	if (landing == NOWHERE) {
		*stack_end = TICKPROF_END_BAD_FRAME;
		return nr_frames - (!is_exact(&walk) && nr_frames > 1);
	}
	while (result == TP_STEP_OK) {
		if (landing == IN_CODE)
			find_rule(&walk, &rule);
		else /* no call lies before it, so it is named as a pc is */
			frames[nr_frames - 1] |= TICKPROF_FRAME_EXACT;
		result = step(&walk, &rule);
		if (result != TP_STEP_OK)
			break;
		landing = land(&walk, &rule);
		if (landing == NOWHERE)
			result = TICKPROF_END_BAD_FRAME;
		else if (nr_frames >= max_frames)
			result = TICKPROF_END_DEPTH;
		else
			frames[nr_frames++] = raw_frame(&walk.frame);
	}
	*stack_end = (uint8_t)result;
	/* Until the driver has these, each sample there is another copy. */
	send_lessons(unwinder);
	return nr_frames;
}

void unwinder_end_round(struct unwinder *unwinder)
{
	code_files_close(&unwinder->files);
}

struct unwinder *unwinder_new(struct images *images, int driver_fd)
{
	struct unwinder *unwinder = calloc(1, sizeof(*unwinder));

	if (!unwinder)
		return NULL;
	unwinder->flow = tp_flow_new();
	if (!unwinder->flow) {
		free(unwinder);
		return NULL;
	}
	unwinder->driver_fd = driver_fd;
	code_files_init(&unwinder->files, images);
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	code_files_close(&unwinder->files);
	tp_flow_free(unwinder->flow);
	free(unwinder);
}
