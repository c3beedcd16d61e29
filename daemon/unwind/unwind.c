// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides whether a sample is finished at once, or waits. */
#include "daemon/unwind/unwind.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "daemon/unwind/backlog.h"
#include "daemon/unwind/stored.h"
#include "lib/base/crc32.h"
#include "lib/base/intern.h"
#include "lib/base/io.h"

#define MAX_BACKLOG_BYTES (640U << 10)
#define ROUNDS_PER_TERM 8U
/* The most CPU time that a recording spends at its end for the next one's sake. */
#define COMPLETING_NS (300 * TP_NS_PER_MS)

/*
 * Costs in instructions, as measured on ARM: of copying a stack and letting it
 * wait, and of working out the rules of a function.
 */
#define WAITING_COST 12000U
#define WAITING_COST_PER_BYTE 2U
#define FUNCTION_COST 100000U

/* Code is reckoned in stretches of about one function, and cost in these units. */
#define STRETCH_BYTES 1024U
#define NR_STRETCHES 4096U
#define COST_UNIT 2048U

struct unwinder {
	struct images *images;
	uint32_t nr_rounds;
	uint32_t max_waiting;
	uint64_t learning_ns; /* that learning at once may still take */
	/* What waiting has cost so far, by a hash of the stretch that lacked a rule. */
	uint8_t waiting_costs[NR_STRETCHES];
	struct walker walker;
	struct backlog backlog;
};

/*
 * Nobody knows how often this code will be hit again. Learning once its samples
 * have cost as much by waiting is never worse than twice the best choice. With
 * no credit to spare it takes several times that cost, for the copies of very
 * hot code would use up the credit for good, and fill the backlog.
 */
static bool learning_pays(struct unwinder *unwinder, const struct walk *walk)
{
	uint32_t hash =
		tp_hash_word(walk->image << 20, walk->offset / STRETCH_BYTES);
	uint8_t *units = &unwinder->waiting_costs[hash % NR_STRETCHES];
	uint32_t cost = *units * COST_UNIT + WAITING_COST +
			WAITING_COST_PER_BYTE * (uint32_t)walk->memory.size;

	*units = (uint8_t)TP_MIN((cost + COST_UNIT / 2) / COST_UNIT, UINT8_MAX);
	return unwinder->learning_ns ? cost >= FUNCTION_COST :
				       *units == UINT8_MAX;
}

/* Whether every file that the walk may come to will still be there. */
static bool keep_files(struct unwinder *unwinder, const struct walk *walk)
{
	tp_vec_for_each(mapping, &walk->maps)
		if (mapping->image != TICKPROF_IMAGE_UNKNOWN &&
		    !images_keep(unwinder->images, mapping->image))
			return false;
	return true;
}

static bool put_off(struct unwinder *unwinder, const struct walk *walk)
{
	return unwinder->max_waiting && !walk->second_stack &&
	       backlog_accepts(walk) && keep_files(unwinder, walk) &&
	       backlog_add(&unwinder->backlog, walk);
}

static void learn_at_once(struct unwinder *unwinder, struct walk *walk,
			  enum learning learning)
{
	uint64_t start_ns = tp_clock_ns(CLOCK_THREAD_CPUTIME_ID), spent_ns;

	walk_advance(&unwinder->walker, walk, learning);
	/* If the program preempts this round, it need not make the same copy again. */
	rulebook_send_lessons(unwinder->walker.book);
	spent_ns = tp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	unwinder->learning_ns -= TP_MIN(unwinder->learning_ns, spent_ns);
}

/* Returns true if the walk is finished, and false if it waits. */
static bool finish_or_put_off(struct unwinder *unwinder, struct walk *walk,
			      bool is_urgent)
{
	if (walk_advance(&unwinder->walker, walk, LEARN_NOTHING))
		return true;
	if (learning_pays(unwinder, walk))
		learn_at_once(unwinder, walk, LEARN_HOT_CODE);
	else if (is_urgent || !put_off(unwinder, walk))
		learn_at_once(unwinder, walk, LEARN_CHEAPLY);
	else
		return false;
	return true;
}

static void finish_oldest(struct unwinder *unwinder,
			  const struct sample_sink *sink)
{
	struct walk walk;
	struct backlog_entry *entry = backlog_take(&unwinder->backlog, &walk);

	walk_advance(&unwinder->walker, &walk, LEARN_CHEAPLY);
	sink->sample(sink->data, &walk.sample);
	free(entry);
}

void unwinder_take(struct unwinder *unwinder,
		   const struct unfinished_sample *unfinished,
		   const struct sample_sink *sink)
{
	struct walk walk = {
		.sample = *unfinished->sample,
		.maps = *unfinished->maps,
		.maps_are_partial = unfinished->maps_are_partial,
		.nr_weights = unfinished->nr_weights,
		.max_frames = unfinished->max_frames,
	};

	walk.sample.same_task = false;
	walk.sample.nr_same = 0;
	walk_start(&walk, unfinished->copy);
	if (finish_or_put_off(unwinder, &walk, unfinished->is_urgent))
		sink->sample(sink->data, &walk.sample);
	while (unwinder->backlog.count > unwinder->max_waiting ||
	       unwinder->backlog.bytes > MAX_BACKLOG_BYTES)
		finish_oldest(unwinder, sink);
}

void unwinder_end_round(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	rulebook_send_lessons(unwinder->walker.book);
	unwinder->walker.term = 1 + ++unwinder->nr_rounds / ROUNDS_PER_TERM;
	code_files_end_round(&unwinder->walker.files);
	if (!unwinder->backlog.count)
		images_let_go(unwinder->images);
}

void unwinder_work(struct unwinder *unwinder, const struct sample_sink *sink,
		   uint64_t cpu_ns)
{
	uint64_t start_ns;

	if (!unwinder || !unwinder->backlog.count)
		return;
	start_ns = tp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	do
		finish_oldest(unwinder, sink);
	while (unwinder->backlog.count &&
	       (cpu_ns == UNWIND_NO_LIMIT ||
		tp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns < cpu_ns));
	unwinder_end_round(unwinder);
}

void unwinder_allow(struct unwinder *unwinder, uint32_t max_waiting,
		    uint64_t learning_ns)
{
	if (!unwinder)
		return;
	unwinder->max_waiting = max_waiting;
	unwinder->learning_ns = learning_ns;
}

struct unwinder_backlog unwinder_backlog(const struct unwinder *unwinder)
{
	struct unwinder_backlog state = { 0 };
	uint32_t by_count;

	if (!unwinder || !unwinder->backlog.count)
		return state;
	state.nr_samples = unwinder->backlog.count;
	by_count = state.nr_samples * 1000 /
		   TP_MAX(unwinder->max_waiting, state.nr_samples);
	state.full_permille =
		TP_MAX(by_count, (uint32_t)(unwinder->backlog.bytes * 1000 /
					    MAX_BACKLOG_BYTES));
	return state;
}

/*
 * Rules depend on this program, and on the source: without the driver, ARM is
 * told from Thumb only by a guess.
 */
static uint32_t identify_learner(const struct walker *walker)
{
	uint32_t hash = tp_crc32(walker->has_driver, PACKAGE_VERSION,
				 sizeof(PACKAGE_VERSION));
	struct stat status;

	if (stat("/proc/self/exe", &status))
		return hash;
	return stored_learner_add_file(hash, &status);
}

struct unwinder *unwinder_new(struct images *images, int driver_fd)
{
	/* Most of it is never used, and calloc() would touch every page. */
	struct unwinder *unwinder =
		mmap(NULL, sizeof(*unwinder), PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct walker *walker;

	if (unwinder == MAP_FAILED)
		return NULL;
	unwinder->images = images;
	walker = &unwinder->walker;
	walker->term = 1;
	walker->has_driver = driver_fd >= 0;
	code_files_init(&walker->files, images);
	walker->flow = tp_flow_new();
	walker->book = rulebook_new(images, &walker->files.prepared_dirs,
				    driver_fd, identify_learner(walker));
	if (walker->flow && walker->book)
		return unwinder;
	unwinder_free(unwinder);
	return NULL;
}

void unwinder_free(struct unwinder *unwinder)
{
	struct walk dropped;

	if (!unwinder)
		return;
	while (unwinder->backlog.count)
		free(backlog_take(&unwinder->backlog, &dropped));
	if (unwinder->walker.partial_answers.count && stored_rules_are_kept())
		walker_complete_functions(&unwinder->walker, COMPLETING_NS);
	tp_vec_free(&unwinder->walker.partial_answers);
	code_files_close(&unwinder->walker.files);
	rulebook_free(unwinder->walker.book);
	tp_flow_free(unwinder->walker.flow);
	munmap(unwinder, sizeof(*unwinder));
}
