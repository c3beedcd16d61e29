// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The trail against the plain walk. A made-up program calls, returns and writes
 * to its locals at random, on a stack that keeps whatever dead frames left.
 */
#include "portable/step/trail.h"
#include "tests/unit/step_fixture.h"

#define NR_FUNCTIONS 6
#define SITES_EACH 2
#define MAX_FRAMES 60
#define NR_SEEDS 40
#define NR_SAMPLES 2000

struct function {
	struct tickprof_rule rule;
	unsigned int words; /* of its frame, but for what it adds at run time */
};

struct activation {
	unsigned int function;
	tp_word cfa;
	struct tp_step_frame caller;
};

struct walk {
	unsigned int nr_frames;
	tp_word pcs[STACK_BYTES / 4];
	struct tp_step_frame end;
	int result;
};

static struct function functions[NR_FUNCTIONS];
static struct activation calls[MAX_FRAMES];
static unsigned int depth, word;
static uint64_t seed;

static struct tp_trail trail;
static unsigned int nr_copied;

/* Few values, so that a dead frame often looks like a live one. */
static tp_word any_site(unsigned int function)
{
	return CODE + 64 * function + 8 + 8 * random_below(&seed, SITES_EACH);
}

static tp_word any_value(void)
{
	if (random_below(&seed, 2))
		return any_site(random_below(&seed, NR_FUNCTIONS));
	return STACK + STACK_BYTES - word * random_below(&seed, 200);
}

static int16_t any_slot(int saved)
{
	const int16_t slots[] = { LIVE, (int16_t)saved, (int16_t)saved };

	return slots[random_below(&seed, ARRAY_SIZE(slots))];
}

static void make_function(struct function *function)
{
	int size = (int)word;
	struct tickprof_rule *rule = &function->rule;

	function->words = 4 + 2 * random_below(&seed, 3);
	*rule = (struct tickprof_rule)CFA(SP, (int)function->words * size,
					  (int16_t)-size, any_slot(-2 * size),
					  any_slot(-3 * size));
	switch (random_below(&seed, 6)) {
	case 0:
	case 1:
		rule->cfa_reg = FP;
		rule->fp_slot = (int16_t)(-2 * size);
		rule->cfa_offset = 2 * size;
		break;
	case 2:
		rule->cfa_reg = FP2;
		rule->fp2_slot = (int16_t)(-3 * size);
		rule->cfa_offset = 3 * size;
		break;
	default:
		break;
	}
}

/* A function that saves a register may use it for anything. */
static void save_register(unsigned int reg, int slot, tp_word cfa)
{
	if (slot == LIVE)
		return;
	put_word(cfa + (tp_word)slot, frame.regs[reg]);
	frame.regs[reg] = any_value();
}

static void call(void)
{
	unsigned int number = random_below(&seed, NR_FUNCTIONS);
	const struct tickprof_rule *rule = &functions[number].rule;
	tp_word cfa = frame.regs[SP];

	calls[depth++] = (struct activation){ number, cfa, frame };
	put_word(cfa + (tp_word)rule->return_slot, frame.pc);
	save_register(FP, rule->fp_slot, cfa);
	save_register(FP2, rule->fp2_slot, cfa);
	frame.regs[SP] -= word * functions[number].words;
	if (rule->cfa_reg != SP) {
		frame.regs[rule->cfa_reg] = cfa - (tp_word)rule->cfa_offset;
		frame.regs[SP] -= 2 * word * random_below(&seed, 4);
	}
	frame.pc = any_site(number);
}

static void run_on(void)
{
	for (unsigned int left = 1 + random_below(&seed, 6); left; left--) {
		unsigned int choice = random_below(&seed, 100);

		if (depth < MAX_FRAMES && (choice < 48 || !depth)) {
			call();
		} else if (choice < 97) {
			frame = calls[--depth].caller;
			if (depth)
				frame.pc = any_site(calls[depth - 1].function);
		} else {
			/* A stray write, which may well hit a saved register. */
			put_word(frame.regs[SP] +
					 word * random_below(&seed, 4 * depth),
				 any_value());
		}
	}
}

static const struct tickprof_rule *rule_at(tp_word pc)
{
	static const struct tickprof_rule none;
	tp_word number = (pc - CODE) / 64;

	return number < NR_FUNCTIONS ? &functions[number].rule : &none;
}

/* Stops early at times, as the driver does at code that it does not know. */
static void lay_trail(void)
{
	unsigned int most = 1 + random_below(&seed, 2 * TP_TRAIL_STEPS);
	struct tp_step_frame at = frame, next = frame;
	struct tp_step_reach reach;
	tp_word address;

	trail.nr_steps = 0;
	if (!tp_step_find_reach(&reach, &memory, at.regs[SP]))
		return;
	while (trail.nr_steps < TP_MIN(most, TP_TRAIL_STEPS)) {
		const struct tickprof_rule *rule = rule_at(at.pc);

		if (!tp_step_quick(&next, rule,
				   tp_step_rule_span(rule, word, false), &reach,
				   word, false, &address))
			break;
		/* The driver would find no code there, and so end as tp_step() does. */
		if (!address)
			break;
		tp_trail_add(&trail, &at, rule);
		tp_step_set_return(&next, address);
		at = next;
	}
	tp_trail_finish(&trail, &at, &reach);
}

static void walk_stack(struct walk *walk, bool by_trail)
{
	struct tp_step_frame *at = &walk->end;
	tp_word trail_sp = by_trail ? tp_trail_check(&trail, &frame, &memory) :
				      TP_TRAIL_NOWHERE;

	*at = frame;
	walk->nr_frames = 0;
	do {
		int step = at->regs[SP] >= trail_sp ?
				   tp_trail_meet(&trail, at, &trail_sp) :
				   -1;

		if (step >= 0) {
			for (; step < (int)trail.nr_steps; step++, nr_copied++)
				walk->pcs[walk->nr_frames++] =
					trail.steps[step].pc;
			tp_trail_follow(&trail, at);
		}
		walk->pcs[walk->nr_frames++] = at->pc;
		walk->result = tp_step(at, rule_at(at->pc), &memory);
	} while (walk->result == TP_STEP_OK);
}

static void assert_same(const struct walk *a, const struct walk *b)
{
	if (a->nr_frames != b->nr_frames || a->result != b->result ||
	    memcmp(a->pcs, b->pcs, a->nr_frames * sizeof(a->pcs[0])) != 0 ||
	    memcmp(a->end.regs, b->end.regs, sizeof(a->end.regs)) != 0)
		ck_abort_msg("%u frames by the trail, and %u without",
			     b->nr_frames, a->nr_frames);
}

START_TEST(a_trail_gives_what_the_steps_give)
{
	static struct walk plain, by_trail;

	seed = (uint64_t)_i;
	start(_i % 2 ? ARM : ARM64);
	word = tp_step_word_size(frame.abi);
	frame.regs[SP] = STACK + STACK_BYTES;
	frame.pc = CODE + CODE_BYTES;
	depth = 0;
	nr_copied = 0;
	trail.nr_steps = 0;
	for (unsigned int i = 0; i < NR_FUNCTIONS; i++)
		make_function(&functions[i]);

	for (unsigned int sample = 0; sample < NR_SAMPLES; sample++) {
		run_on();
		if (!random_below(&seed, 20))
			lay_trail();
		walk_stack(&plain, false);
		walk_stack(&by_trail, true);
		assert_same(&plain, &by_trail);
	}
	/* Or the comparison would prove nothing. */
	ck_assert_uint_gt(nr_copied, NR_SAMPLES / 20);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_trail_gives_what_the_steps_give, 0,
			    NR_SEEDS);
}
