// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/unwind/walk.h"

#include <errno.h>

#include "daemon/unwind/unwind.h"
#include "lib/base/intern.h"
#include "lib/base/io.h"
#include "lib/unwind/go.h"
#include "lib/unwind/rules.h"
#include "portable/step/quick.h"

#define MAX_ARGUMENTS 4096U
#define MAX_PARTIAL_ANSWERS 2048U
/* A hostile table could make one range of the whole file. */
#define MAX_REACH (128U << 10)

static bool is_exact(const struct walk *walk)
{
	return walk->frame.flags & TP_STEP_EXACT;
}

static uint32_t key_of(const struct walk *walk)
{
	return walk->offset - !is_exact(walk);
}

static void learn_found(struct walker *walker, uint32_t image)
{
	uint32_t key = walker->found.key;

	for (size_t i = 0; i < walker->found.count; i++) {
		struct tickprof_rule_range range = walker->found.ranges[i];

		range.image = image;
		if (range.start < key && key - range.start > MAX_REACH)
			range.start = key - MAX_REACH;
		if (range.end > key && range.end - key > MAX_REACH)
			range.end = key + MAX_REACH;
		rulebook_add(walker->book, &range);
	}
}

static void learn_one(struct walk *walk, const struct tickprof_rule *rule)
{
	const struct tickprof_rule_range range = {
		.image = walk->image,
		.start = key_of(walk),
		.end = key_of(walk) + 1,
		.rule = *rule,
	};

	if (walk->site)
		walk->site->term = 0;
	rulebook_add(walk->walker->book, &range);
}

static enum tp_step_answer read_code(struct tp_step_memory *memory,
				     tp_word address, void *to,
				     unsigned int size)
{
	struct walk *walk = container_of(memory, struct walk, memory);
	const struct tickprof_mapping *mapping =
		mappings_find(&walk->maps, address);
	struct code_file *file;

	if (!mapping || size > mapping->end - address)
		return TP_STEP_NO;
	file = code_files_get(&walk->walker->files, mapping->image);
	if (!file)
		return TP_STEP_CANNOT_TELL;
	return code_file_read(file, address - mapping->start + mapping->offset,
			      to, size) ?
		       TP_STEP_YES :
		       TP_STEP_NO;
}

static bool locate(struct walk *walk)
{
	const struct tickprof_mapping *mapping = walk->mapping;
	uint64_t offset;

	if (!mapping || walk->frame.pc < mapping->start ||
	    walk->frame.pc >= mapping->end)
		mapping = mappings_find(&walk->maps, walk->frame.pc);
	if (!mapping)
		return false;
	walk->mapping = mapping;
	offset = walk->frame.pc - mapping->start + mapping->offset;
	walk->image =
		offset > UINT32_MAX ? TICKPROF_IMAGE_UNKNOWN : mapping->image;
	walk->offset = (uint32_t)offset;
	return true;
}

/*
 * To the analysis, code that cannot be read looks like no code. Only errno, which
 * the caller has cleared, tells that its answer comes of a failed read.
 */
static bool reading_failed(void)
{
	return errno;
}

/* For code that nothing describes, but that may keep frame pointers. */
static void guess_rule(struct walk *walk, const struct tp_rule_query *query,
		       struct tickprof_rule *rule)
{
	tp_step_guess_rule(&walk->frame, &walk->memory, rule);
	if (rule->kind == TICKPROF_RULE_FRAME_POINTER && query->elf &&
	    !tp_rules_may_trust_fp(query))
		*rule = (struct tickprof_rule){ .kind = TICKPROF_RULE_NONE };
	if (reading_failed()) {
		*rule = (struct tickprof_rule){ .kind = TICKPROF_RULE_NONE };
		return;
	}
	/* The driver applies that kind to return addresses only. */
	if (rule->kind != TICKPROF_RULE_FRAME_POINTER || !query->exact ||
	    tp_step_resolve_record(&walk->frame, rule, &walk->memory) ==
		    TP_STEP_OK)
		learn_one(walk, rule);
}

static void note_partial_answer(struct walker *walker,
				const struct tp_rule_query *query)
{
	const struct partial_answer partial = { query->file_id, query->offset,
						query->exact, query->thumb };

	if (walker->partial_answers.count < MAX_PARTIAL_ANSWERS)
		(void)tp_vec_push(&walker->partial_answers, partial);
}

static void work_out_rule(struct walk *walk, struct code_file *file,
			  struct tickprof_rule *rule)
{
	struct tp_rule_set *found = &walk->walker->found;
	const struct tickprof_rule_range *answer = NULL;
	struct tp_rule_query query = {
		.elf = file->elf,
		.file_id = walk->image,
		.offset = walk->offset,
		.exact = is_exact(walk),
		.thumb = walk->frame.flags & TP_STEP_THUMB,
		.whole_function =
			is_exact(walk) && walk->learning == LEARN_HOT_CODE,
		.prepared_fd = file->prepared_fd,
		.frame = &walk->frame,
		.memory = &walk->memory,
	};

	errno = 0;
	if (file->elf && (walk->frame.flags & UNWIND_COPY_MODE_UNKNOWN))
		query.thumb =
			tp_elf_code_looks_like_thumb(file->elf, walk->offset);
	if (file->elf) {
		answer = tp_rule_set_find(walk->walker->flow, &query, found);
		/* A failure that spans a function is remembered like a rule. */
		if (!answer && found->ranges->end - found->ranges->start > 1)
			answer = found->ranges;
	}
	if (!answer || reading_failed()) {
		guess_rule(walk, &query, rule);
		return;
	}
	*rule = answer->rule;
	learn_found(walk->walker, walk->image);
	if (found->source == TP_RULES_QUICK)
		note_partial_answer(walk->walker, &query);
}

static bool look_up_rule(struct walk *walk, struct tickprof_rule *rule)
{
	struct walker *walker = walk->walker;
	struct call_site *site = walk->site;

	if (site && site->term == walker->term) {
		*rule = site->rule;
		return true;
	}
	if (!rulebook_find(walker->book, walk->image, key_of(walk), rule))
		return false;
	if (site) {
		site->term = walker->term;
		site->rule = *rule;
		site->span = tp_step_rule_span(rule, walk->word_size, false);
	}
	return true;
}

/* False if the rule would have to be worked out, and that is not allowed. */
static bool find_rule(struct walk *walk, struct tickprof_rule *rule)
{
	struct code_file *file;

	if (walk->image != TICKPROF_IMAGE_UNKNOWN) {
		if (look_up_rule(walk, rule))
			return true;
		if (walk->learning == LEARN_NOTHING)
			return false;
	}
	if (is_exact(walk) &&
	    tp_step_find_signal_rule(&walk->frame, &walk->memory, rule))
		return true;
	file = code_files_get(&walk->walker->files, walk->image);
	if (file)
		work_out_rule(walk, file, rule);
	else
		tp_step_guess_rule(&walk->frame, &walk->memory, rule);
	return true;
}

/*
 * A 64-bit daemon cannot read the i386 vDSO, which has the trampolines. So know a
 * signal frame by what it holds: the frame pointer that the handler was given,
 * which the step compares, and a pc in code.
 */
static bool find_i386_signal_frame(struct walk *walk,
				   struct tickprof_rule *rule)
{
	static const uint8_t kinds[] = { TICKPROF_RULE_SIGNAL,
					 TICKPROF_RULE_RT_SIGNAL };

	if (sizeof(long) < 8 || walk->frame.abi != TICKPROF_ABI_I386 ||
	    !walk->frame.regs[TICKPROF_REG_FP])
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct tp_step_frame interrupted = walk->frame;

		*rule = (struct tickprof_rule){ .kind = kinds[i] };
		if (tp_step(&interrupted, rule, &walk->memory) == TP_STEP_OK &&
		    mappings_find(&walk->maps, interrupted.pc))
			return true;
	}
	return false;
}

enum pc_place {
	NOWHERE,
	IN_CODE,
	IN_TRAMPOLINE
};

static bool is_planted_return(struct walk *walk)
{
	struct code_file *file =
		code_files_get(&walk->walker->files, walk->image);

	return file && file->elf &&
	       tp_go_is_planted_return(file->elf, walk->offset);
}

/* Checks the pc that the walk has come to. A trampoline gets its rule. */
static enum pc_place check_pc(struct walk *walk, struct tickprof_rule *rule)
{
	enum tp_step_answer answer;
	struct call_site *site;
	uint32_t offset;

	walk->site = NULL;
	if (!locate(walk))
		return NOWHERE;
	if (is_exact(walk))
		return IN_CODE;
	offset = walk->offset | !!(walk->frame.flags & TP_STEP_THUMB);
	site = &walk->walker
			->call_sites[tp_hash_word(walk->image << 24, offset) %
				     NR_CALL_SITES];
	if (site->offset == offset && site->image == walk->image &&
	    walk->image != TICKPROF_IMAGE_UNKNOWN) {
		walk->site = site;
		return IN_CODE;
	}
	if (tp_step_find_signal_rule(&walk->frame, &walk->memory, rule))
		return IN_TRAMPOLINE;
	answer = tp_step_follows_call(&walk->frame, &walk->memory);
	if (answer == TP_STEP_CANNOT_TELL && find_i386_signal_frame(walk, rule))
		return IN_TRAMPOLINE;
	if (answer == TP_STEP_NO && is_planted_return(walk))
		answer = TP_STEP_YES;
	if (answer == TP_STEP_YES) {
		*site = (struct call_site){ .image = walk->image,
					    .offset = offset };
		walk->site = site;
	}
	/*
	 * Anonymous code may be device memory, which only the driver can
	 * recognise. Cut the stack here; later samples get further.
	 */
	if (answer == TP_STEP_CANNOT_TELL && walk->walker->has_driver &&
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

static void enter_second_stack(struct walk *walk)
{
	const struct tickprof_second_stack *second = walk->second_stack;

	walk->second_stack = NULL;
	walk->memory.bytes = (const uint8_t *)second - second->size;
	walk->memory.start = second->start;
	walk->memory.size = second->size;
	walk->memory.limit = second->start + second->size;
}

/* The driver has checked Go's records, which the copy lacks. */
static int step_into_goroutine(struct walk *walk,
			       const struct tickprof_rule *rule)
{
	const struct tickprof_second_stack *second = walk->second_stack;
	tp_word saved = 0;

	/* The runtime also calls C from a system stack, for no goroutine. */
	if (rule->fp2_slot == TICKPROF_SLOT_LOST &&
	    (tp_step_read_place(&walk->frame, rule->fp_slot, 0, &walk->memory,
				&saved) != TP_STEP_OK ||
	     (uint32_t)saved != second->goroutine))
		return TICKPROF_END_BAD_FRAME;
	enter_second_stack(walk);
	return tp_step_resume_goroutine(&walk->frame, rule, second->start,
					&walk->memory);
}

static int step(struct walk *walk, const struct tickprof_rule *rule)
{
	const struct tickprof_second_stack *second = walk->second_stack;
	int result;

	if (rule->kind == TICKPROF_RULE_GOROUTINE && second &&
	    second->goroutine && !is_exact(walk))
		return step_into_goroutine(walk, rule);
	result = tp_step(&walk->frame, rule, &walk->memory);
	walk->frame.flags &= (uint8_t)~UNWIND_COPY_MODE_UNKNOWN;
	/* A signal frame on an alternate stack leads to the interrupted one. */
	if (second && is_exact(walk) &&
	    walk->frame.regs[TICKPROF_REG_SP] - second->start < second->size)
		enter_second_stack(walk);
	if (result != TICKPROF_END_BAD_FRAME || !is_first_frame(walk, rule))
		return result;
	if (walk->image != TICKPROF_IMAGE_UNKNOWN)
		learn_one(walk, &(struct tickprof_rule){
					.kind = TICKPROF_RULE_OUTERMOST });
	return TICKPROF_END_COMPLETE;
}

/* The commonest step, from a known call site. False: it takes the long way. */
static bool step_quickly(struct walk *walk)
{
	const struct call_site *site = walk->site;
	struct tp_step_frame caller = walk->frame;
	struct tp_step_reach reach;
	tp_word address = 0;

	if (!site || site->term != walk->walker->term ||
	    caller.flags & TP_STEP_LOOSE_SP ||
	    !tp_step_find_reach(&reach, &walk->memory,
				caller.regs[TICKPROF_REG_SP]))
		return false;
	/* A constant word size spares the step a division. */
	if (walk->word_size == 4)
		tp_step_quick(&caller, &site->rule, site->span, &reach, 4,
			      false, &address);
	else if (sizeof(long) == 8)
		tp_step_quick(&caller, &site->rule, site->span, &reach, 8,
			      false, &address);
	if (!address)
		return false;
	caller.regs[TICKPROF_REG_LINK] = 0;
	walk->frame = caller;
	tp_step_set_return(&walk->frame, address);
	return true;
}

static uint64_t frame_of(const struct walk *walk)
{
	const struct tp_step_frame *frame = &walk->frame;
	uint64_t flags =
		(frame->flags & TP_STEP_EXACT ? TICKPROF_FRAME_EXACT : 0) |
		(frame->flags & TP_STEP_THUMB ? TICKPROF_FRAME_THUMB : 0);

	if (walk->image != TICKPROF_IMAGE_UNKNOWN)
		return tp_frame_pack(walk->image, walk->offset, flags);
	return TICKPROF_FRAME_RAW | flags |
	       (frame->pc & TICKPROF_FRAME_ADDRESS_MASK);
}

/* Returns how the stack ends, or TP_STEP_OK for a pause. */
static int climb(struct walk *walk)
{
	uint32_t *nr_frames = &walk->sample.nr_frames;
	uint64_t *frames = walk->walker->frames;
	struct tickprof_rule rule;
	enum pc_place place = check_pc(walk, &rule);

	if (place == NOWHERE) {
		*nr_frames -= !is_exact(walk) && *nr_frames > 1;
		return TICKPROF_END_BAD_FRAME;
	}
	for (;;) {
		/* No call lies before a trampoline, so it is named as a pc is. */
		if (place == IN_TRAMPOLINE)
			frames[*nr_frames - 1] |= TICKPROF_FRAME_EXACT;
		if (!step_quickly(walk)) {
			int result;

			if (place == IN_CODE && !find_rule(walk, &rule))
				return TP_STEP_OK;
			result = step(walk, &rule);
			if (result != TP_STEP_OK)
				return result;
		}
		place = check_pc(walk, &rule);
		if (place == NOWHERE)
			return TICKPROF_END_BAD_FRAME;
		if (*nr_frames >= walk->max_frames)
			return TICKPROF_END_DEPTH;
		frames[(*nr_frames)++] = frame_of(walk);
	}
}

void walk_start(struct walk *walk, const struct tickprof_stack_copy *copy)
{
	const struct tickprof_second_stack *second;
	uint32_t size;

	tp_step_from_copy(copy, &walk->frame, &walk->memory);
	size = (uint32_t)(walk->memory.size - sizeof(*second));
	if (!(copy->flags & TICKPROF_COPY_TWO_STACKS) || size > copy->size)
		return;
	second = (const void *)(copy->bytes + size);
	if (second->size > size || second->size % 8)
		return;
	walk->second_stack = second;
	walk->memory.size = size - second->size;
	walk->memory.limit = walk->memory.start + walk->memory.size;
}

bool walk_advance(struct walker *walker, struct walk *walk,
		  enum learning learning)
{
	struct tp_sample *sample = &walk->sample;
	int result;

	if (sample->frames != walker->frames)
		memcpy(walker->frames, sample->frames,
		       sample->nr_frames * sizeof(*sample->frames));
	sample->frames = walker->frames;
	walk->walker = walker;
	walk->learning = learning;
	walk->word_size = tp_step_word_size(walk->frame.abi);
	walk->memory.read_code = read_code;
	result = climb(walk);
	if (result == TP_STEP_OK)
		return false;
	sample->stack_end = (uint8_t)result;
	sample->nr_frames = mappings_resolve(&walk->maps, walker->files.images,
					     walker->frames, sample->nr_frames,
					     &sample->stack_end);
	if (walk->maps_are_partial &&
	    sample->stack_end == TICKPROF_END_BAD_FRAME)
		sample->stack_end = TICKPROF_END_NO_MAPPINGS;
	return true;
}

static int compare_places(const void *left, const void *right)
{
	const struct partial_answer *a = left, *b = right;

	return a->image != b->image ? TP_COMPARE(a->image, b->image) :
				      TP_COMPARE(a->offset, b->offset);
}

/* Returns the offset at which the function's rules end, or 0. */
static uint32_t complete_function(struct walker *walker,
				  const struct partial_answer *partial)
{
	struct code_file *file = code_files_get(&walker->files, partial->image);
	struct tp_rule_query query = {
		.file_id = partial->image,
		.offset = partial->offset,
		.exact = partial->exact,
		.thumb = partial->thumb,
		.whole_function = true,
	};

	if (!file || !file->elf)
		return 0;
	query.elf = file->elf;
	query.prepared_fd = file->prepared_fd;
	errno = 0;
	if (!tp_rule_set_find(walker->flow, &query, &walker->found) ||
	    reading_failed())
		return 0;
	learn_found(walker, partial->image);
	return walker->found.ranges[walker->found.count - 1].end;
}

void walker_complete_functions(struct walker *walker, uint64_t cpu_ns)
{
	uint64_t end_ns = tp_clock_ns(CLOCK_THREAD_CPUTIME_ID) + cpu_ns;
	uint32_t image = TICKPROF_IMAGE_UNKNOWN, known_end = 0;

	tp_vec_sort(&walker->partial_answers, compare_places);
	tp_vec_for_each(partial, &walker->partial_answers) {
		if (partial->image == image && partial->offset < known_end)
			continue;
		if (tp_clock_ns(CLOCK_THREAD_CPUTIME_ID) >= end_ns)
			break;
		image = partial->image;
		known_end = complete_function(walker, partial);
	}
	walker->partial_answers.count = 0;
}
