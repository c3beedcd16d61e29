// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/audit/audit.h"

#include <sys/stat.h>
#include <unistd.h>

#include "daemon/audit/census.h"
#include "lib/base/io.h"
#include "lib/base/proc.h"

/* Audits come this often while they find something, and then ever more rarely. */
#define SHORTEST_INTERVAL_NS (500 * TP_NS_PER_MS)
/* A difference of this many standard deviations is not put down to chance. */
#define DEVIATIONS 3
/* After this many periods in agreement, a balance starts again from nothing. */
#define HORIZON_PERIODS 10000
/* A task that runs without a break is never this many periods short. */
#define LEAST_SHORTFALL_PERIODS 2
#define MAX_SLICES_PER_AUDIT 64
/* Audits take at most 1% of a CPU, and an eighth of --max-overhead. */
#define MOST_PERMILLE 10
#define PART_OF_BUDGET 8
/* If we could not run until so long after sampling ended, the accounts differ. */
#define LATEST_END_NS (20 * TP_NS_PER_MS)
/* The inode that the kernel has always given its initial pid namespace. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

struct sampled_thread {
	uint64_t periods;
	uint32_t application;
};

struct audit {
	const struct source *source;
	const struct tp_settings *settings;
	uint32_t cpu; /* the only one, or TP_NO_CPU */
	struct census census;
	struct balance idle; /* what the tasks' corrections leave to it */
	uint64_t diverted_ns; /* the last reading of count_diverted() */
	uint64_t unpaid_periods; /* shown as unseen, but not yet taken back */
	uint64_t interval_ns;
	uint64_t start_ns; /* of the stretch under audit */
	uint64_t end_ns;
	uint64_t not_before_ns; /* for the next audit */

	/* Of this stretch: */
	struct tp_keys thread_ids; /* pid and tid; numbered as `threads` is */
	TP_VEC(struct sampled_thread) threads;
	uint64_t
		heaviest; /* the most periods that a throttled sample stood for */
	uint64_t lost_before;
	struct balance undisputed; /* their sum */
	uint64_t diverted_permille; /* of one CPU */
	bool incomplete; /* memory ran out */
	bool all_disputed; /* the totals differ, if no single task's does */
	bool found_any;
	const struct source_sink *sink;
};

/* Whose a balance is, as its unseen time is to be stored. */
struct owner {
	uint32_t pid;
	uint32_t tid; /* 0: some thread of that process */
	const char *comm;
	int64_t rounding_ns; /* by how much the kernel's figure may be off */
};

typedef void balance_visitor(struct audit *audit, struct balance *balance,
			     const struct owner *owner);

static void visit_balances(struct audit *audit, balance_visitor *visit)
{
	const struct owner exited = { 0, 0, "[exited]", CENSUS_ROUNDING_NS };

	tp_vec_for_each(process, &audit->census.processes) {
		struct owner whole = {
			.pid = process->pid,
			.tid = process->threaded ? 0 : process->pid,
			.comm = process->stat.comm,
			.rounding_ns = process->alive ? 0 : CENSUS_ROUNDING_NS,
		};

		tp_vec_for_each(thread, &process->threads) {
			const struct owner owner = { process->pid, thread->tid,
						     thread->stat.comm,
						     CENSUS_ROUNDING_NS };

			visit(audit, &thread->balance, &owner);
			whole.rounding_ns += CENSUS_ROUNDING_NS;
		}
		visit(audit, &process->balance, &whole);
	}
	visit(audit, &audit->census.exited, &exited);
}

static bool is_on_tick(const struct source *source)
{
	return source->segment_flags & (TP_SEGMENT_TICK | TP_SEGMENT_LOW_RES);
}

static bool is_system_wide(const struct audit *audit)
{
	return !audit->census.roots.count;
}

static uint64_t count_lost(const struct source *source)
{
	uint64_t lost = 0;

	for (int cause = 0; cause < TP_NR_LOSSES; cause++)
		lost += source->counts.lost[cause];
	return lost;
}

void audit_sample(struct audit *audit, const struct tp_sample *sample)
{
	struct sampled_thread *thread;
	uint32_t index;

	if (sample->flags & TICKPROF_SAMPLE_THROTTLED)
		audit->heaviest = TP_MAX(audit->heaviest, sample->weights[0]);
	if (!sample->pid || tp_context_is_off_cpu(sample->context))
		return;
	if (tp_keys_add(&audit->thread_ids,
			tp_key_pair(sample->pid, sample->tid), &index) < 0 ||
	    !tp_vec_extend(&audit->threads, (size_t)index + 1)) {
		audit->incomplete = true;
		return;
	}
	thread = &audit->threads.items[index];
	thread->periods += sample->weights[0];
	thread->application = sample->application;
}

static void enter_samples(struct audit *audit)
{
	for (size_t i = 0; i < audit->threads.count; i++) {
		const struct sampled_thread *thread = &audit->threads.items[i];
		uint64_t key = audit->thread_ids.keys.items[i];
		struct balance *balance = census_balance(
			&audit->census, (uint32_t)(key >> 32), (uint32_t)key);

		if (!balance)
			continue;
		balance->sampled_ns +=
			(int64_t)(thread->periods * audit->source->period_ns);
		if (balance != &audit->census.exited)
			balance->application = thread->application;
	}
}

/* Positive if the samples show too little. */
static int64_t periods_short(const struct audit *audit,
			     const struct balance *balance)
{
	return (balance->ran_ns - balance->sampled_ns) /
	       (int64_t)audit->source->period_ns;
}

/* By chance alone, a count of n samples is off by about the root of n. */
static bool differs(const struct audit *audit, const struct balance *balance,
		    int64_t rounding_ns)
{
	int64_t sample_ns =
		(int64_t)(audit->heaviest * audit->source->period_ns);
	int64_t expected =
		TP_MAX(balance->ran_ns, balance->sampled_ns) / sample_ns;
	int64_t off =
		(llabs(balance->ran_ns - balance->sampled_ns) - rounding_ns) /
		sample_ns;

	return off > 1 && off * off > DEVIATIONS * DEVIATIONS * expected;
}

/* Many tasks may each hide a little. So the undisputed are also judged as one. */
static void judge(struct audit *audit, struct balance *balance,
		  const struct owner *owner)
{
	balance->disputed |= differs(audit, balance, owner->rounding_ns);
	if (balance->disputed)
		return;
	audit->undisputed.ran_ns += balance->ran_ns;
	audit->undisputed.sampled_ns += balance->sampled_ns;
}

static bool totals_differ(const struct audit *audit)
{
	const struct balance *total = &audit->undisputed;

	/* A brief command has too few samples for statistics to tell. */
	if (!is_system_wide(audit) && total->sampled_ns < total->ran_ns / 2)
		return periods_short(audit, total) >=
		       LEAST_SHORTFALL_PERIODS * (int64_t)audit->heaviest;
	return total->ran_ns > total->sampled_ns &&
	       differs(audit, total, CENSUS_ROUNDING_NS);
}

/* The periods to add to a task, or if negative to take from it. */
static int64_t correction(const struct audit *audit,
			  const struct balance *balance)
{
	return balance->disputed || audit->all_disputed ?
		       periods_short(audit, balance) :
		       0;
}

static void count_debt(struct audit *audit, struct balance *balance,
		       const struct owner *owner)
{
	int64_t periods = correction(audit, balance);

	if (periods > 0)
		audit->unpaid_periods += (uint64_t)periods;
}

/* Returns how many of the periods taken were owed to no other task. */
static uint64_t take_excess(struct audit *audit, struct balance *balance,
			    uint64_t most)
{
	uint64_t taken = TP_MIN(most, balance->pending_periods);
	uint64_t owed = TP_MIN(audit->unpaid_periods, taken);

	balance->excess_periods = taken;
	balance->sampled_ns -= (int64_t)(taken * audit->source->period_ns);
	audit->unpaid_periods -= owed;
	return taken - owed;
}

/* Some kernels leave these states out of the account of the task they interrupt. */
static uint64_t count_diverted(void)
{
	uint64_t times_ns[TP_NR_CPU_STATES] = { 0 };

	tp_cpu_times(times_ns);
	return times_ns[TP_CPU_IRQ] + times_ns[TP_CPU_SOFTIRQ] +
	       times_ns[TP_CPU_STOLEN];
}

/* Whether the time by which a task's samples exceed its account was idle. */
static bool excess_was_idle(const struct audit *audit,
			    const struct balance *balance)
{
	int64_t excess_permille = 1000 *
				  (balance->sampled_ns - balance->ran_ns) /
				  TP_MAX(balance->sampled_ns, 1);

	return balance->disputed &&
	       excess_permille > 2 * (int64_t)audit->diverted_permille;
}

static void find_excess(struct audit *audit, struct balance *balance,
			const struct owner *owner)
{
	int64_t excess = -correction(audit, balance);
	/* The kernel keeps no account of children that nobody waits for. */
	bool is_certain = owner->pid;

	if (excess <= 0)
		return;
	if (is_system_wide(audit))
		is_certain = is_certain && excess_was_idle(audit, balance);
	if (is_certain)
		audit->idle.ran_ns += (int64_t)(take_excess(audit, balance,
							    (uint64_t)excess) *
						audit->source->period_ns);
	else if (is_system_wide(audit))
		take_excess(audit, balance,
			    TP_MIN((uint64_t)excess, audit->unpaid_periods));
}

static struct balance *balance_of_sum(struct audit *audit,
				      const struct tp_pending_sum *sum)
{
	if (sum->context == TICKPROF_CONTEXT_IDLE)
		return &audit->idle;
	if (!sum->pid || (sum->context != TICKPROF_CONTEXT_USER &&
			  sum->context != TICKPROF_CONTEXT_KERNEL))
		return NULL;
	return census_balance(&audit->census, sum->pid, sum->tid);
}

static void count_pending(void *data, struct tp_pending_sum *sum)
{
	struct balance *balance = balance_of_sum(data, sum);

	if (balance)
		balance->pending_periods += sum->periods;
}

/* Each sum gives up the same share, and passes its rounding on to the next. */
static void trim_pending(void *data, struct tp_pending_sum *sum)
{
	struct balance *balance = balance_of_sum(data, sum);
	uint64_t scaled;

	if (!balance || !balance->excess_periods)
		return;
	scaled = sum->periods * balance->excess_periods + balance->remainder;
	sum->periods -= scaled / balance->pending_periods;
	balance->remainder = scaled % balance->pending_periods;
}

static void take_back(struct audit *audit, struct tp_writer *writer)
{
	/* What earlier samples could not pay is asked of these, but only once. */
	uint64_t overdue = audit->unpaid_periods, due;

	visit_balances(audit, count_debt);
	due = audit->unpaid_periods - overdue;
	tp_writer_revise(writer, count_pending, audit);
	visit_balances(audit, find_excess);
	take_excess(audit, &audit->idle, audit->unpaid_periods);
	/* Idle has given that up for good, and is owed only `ran_ns`. */
	audit->idle.sampled_ns = 0;
	audit->idle.disputed = is_system_wide(audit);
	tp_writer_revise(writer, trim_pending, audit);
	audit->unpaid_periods = TP_MIN(audit->unpaid_periods, due);
}

/* When in the stretch the task ran is not known, so its time is spread evenly. */
static void store_unseen(struct audit *audit, struct balance *balance,
			 const struct owner *owner)
{
	uint64_t length_ns = audit->end_ns - audit->start_ns;
	uint64_t slice_ns = audit->settings->slice_ns ?: SHORTEST_INTERVAL_NS;
	uint64_t parts = TP_MIN(length_ns / slice_ns + 1, MAX_SLICES_PER_AUDIT);
	int64_t left = correction(audit, balance);
	uint64_t weights[TICKPROF_MAX_WEIGHTS] = { 0 };
	struct tp_sample sample = {
		.pid = owner->pid,
		.tid = owner->tid,
		.comm = owner->comm,
		.application = balance->application,
		.cpu = audit->cpu,
		.context = balance == &audit->idle ? TICKPROF_CONTEXT_IDLE :
						     TICKPROF_CONTEXT_UNSEEN,
		.weights = weights,
	};

	if (left <= 0)
		return;
	audit->found_any = true;
	balance->sampled_ns += left * (int64_t)audit->source->period_ns;
	for (uint64_t part = 0; part < parts; part++) {
		weights[0] = (uint64_t)left / (parts - part);
		left -= (int64_t)weights[0];
		sample.time_ns = audit->start_ns + length_ns / parts * part;
		if (weights[0])
			audit->sink->sample(audit->sink->data, &sample);
	}
}

static void carry_forward(struct audit *audit, struct balance *balance,
			  const struct owner *owner)
{
	int64_t horizon_ns =
		(int64_t)audit->source->period_ns * HORIZON_PERIODS;
	struct balance next = { .disputed = balance->disputed };

	if (!audit->incomplete &&
	    TP_MAX(balance->ran_ns, balance->sampled_ns) < horizon_ns) {
		next.ran_ns = balance->ran_ns;
		next.sampled_ns = balance->sampled_ns;
	}
	*balance = next;
}

static void begin_stretch(struct audit *audit)
{
	visit_balances(audit, carry_forward);
	tp_keys_clear(&audit->thread_ids);
	audit->threads.count = 0;
	audit->start_ns = audit->end_ns;
	audit->heaviest = 1;
	audit->lost_before = count_lost(audit->source);
	audit->undisputed = (struct balance){ 0 };
	audit->idle = (struct balance){ 0 };
	audit->incomplete = false;
	audit->found_any = false;
}

static void take_census(struct audit *audit)
{
	uint32_t permille = audit->settings->max_overhead_permille;
	uint32_t times =
		TP_MAX(1000 / MOST_PERMILLE, 1000 * PART_OF_BUDGET / permille);
	uint64_t before_ns = tp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);

	if (now_ns - TP_MIN(now_ns, audit->source->end_ns) > LATEST_END_NS)
		audit->incomplete = true;
	audit->incomplete |= census_take(&audit->census) != 0;
	audit->end_ns = tp_clock_ns(CLOCK_MONOTONIC);
	audit->not_before_ns =
		audit->end_ns +
		(tp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) * times;
}

void audit_open(struct audit *audit)
{
	if (!audit)
		return;
	take_census(audit);
	if (is_system_wide(audit) && is_on_tick(audit->source)) {
		uint64_t before_ns = audit->diverted_ns;

		audit->diverted_ns = count_diverted();
		audit->diverted_permille =
			(audit->diverted_ns - before_ns) * 1000 /
			TP_MAX(audit->end_ns - audit->start_ns, 1);
	}
}

void audit_close(struct audit *audit, struct tp_writer *writer,
		 const struct source_sink *sink)
{
	static const struct owner idle_task = { .comm = "swapper" };

	if (!audit)
		return;
	/* Lost samples are told as a loss. They were not unseen. */
	audit->incomplete |=
		!writer || count_lost(audit->source) != audit->lost_before;
	if (!audit->incomplete) {
		enter_samples(audit);
		visit_balances(audit, judge);
		audit->all_disputed = totals_differ(audit);
		if (is_on_tick(audit->source))
			take_back(audit, writer);
		audit->sink = sink;
		visit_balances(audit, store_unseen);
		if (audit->idle.disputed)
			store_unseen(audit, &audit->idle, &idle_task);
	}
	audit->interval_ns = audit->found_any ? SHORTEST_INTERVAL_NS :
						2 * audit->interval_ns;
	audit->interval_ns =
		TP_MIN(audit->interval_ns, audit->settings->flush_ns);
	begin_stretch(audit);
}

bool audit_is_affordable(const struct audit *audit)
{
	return audit && tp_clock_ns(CLOCK_MONOTONIC) >= audit->not_before_ns;
}

void audit_postpone(struct audit *audit)
{
	audit->not_before_ns =
		tp_clock_ns(CLOCK_MONOTONIC) + SHORTEST_INTERVAL_NS;
}

uint64_t audit_deadline(const struct audit *audit)
{
	uint64_t interval_ns;

	if (!audit)
		return UINT64_MAX;
	/* Long slices are chosen so that the daemon wakes seldom. */
	interval_ns = TP_MAX(audit->interval_ns, audit->settings->slice_ns);
	return interval_ns < audit->settings->flush_ns ?
		       TP_MAX(audit->start_ns + interval_ns,
			      audit->not_before_ns) :
		       UINT64_MAX;
}

bool audit_is_urgent(const struct audit *audit, const struct tp_writer *writer)
{
	return audit && writer && is_on_tick(audit->source) &&
	       tp_writer_is_half_full(writer) &&
	       tp_clock_ns(CLOCK_MONOTONIC) - audit->start_ns >
		       SHORTEST_INTERVAL_NS / 4;
}

static bool is_in_initial_namespace(void)
{
	struct stat namespace;

	return stat("/proc/self/ns/pid", &namespace) ||
	       namespace.st_ino == INITIAL_PID_NAMESPACE;
}

struct audit *audit_new(struct source *source,
			const struct tp_settings *settings,
			const struct source_target *target)
{
	struct audit *audit;

	if ((!is_on_tick(source) && !source->may_miss_tasks) ||
	    source->past_end_ns || !census_is_possible() ||
	    (!source->has_local_pids && !is_in_initial_namespace()))
		return NULL;
	audit = calloc(1, sizeof(*audit));
	if (!audit)
		return NULL;
	audit->source = source;
	audit->settings = settings;
	audit->cpu = tp_count_possible_cpus() == 1 ? 0 : TP_NO_CPU;
	audit->census.roots = source_roots(settings, target);
	audit->census.without_root = target->reaper_pid;
	audit->interval_ns = SHORTEST_INTERVAL_NS;
	/* The first census gives each task's past, which is not ours to show. */
	audit_open(audit);
	if (audit->incomplete) {
		audit_free(audit);
		return NULL;
	}
	audit->incomplete = true;
	audit->not_before_ns = 0;
	begin_stretch(audit);
	source->segment_flags |= TP_SEGMENT_AUDITED;
	return audit;
}

void audit_free(struct audit *audit)
{
	if (!audit)
		return;
	census_free(&audit->census);
	tp_keys_free(&audit->thread_ids);
	tp_vec_free(&audit->threads);
	free(audit);
}
