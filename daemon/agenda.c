// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the daemon does unasked while it samples, and when. Rounds come first,
 * then what is due by the clock, and last whatever there is credit to spare for.
 */
#include "daemon/profiler.h"
#include "lib/base/io.h"

/* Merging goes in small steps, so that it takes little of the CPU at a time. */
#define TIDY_PERIOD_NS (20 * TP_NS_PER_MS)
/* Work that can wait does so for this long, if now is not its time. */
#define RETRY_NS (250 * TP_NS_PER_MS)
/* The longest that a task waits, if it wakes while we use its idle CPU. */
#define IDLE_STEP_NS (4 * TP_NS_PER_MS)
/* Samples that a flush has had to leave out get this part of --max-overhead. */
#define OVERDUE_PART 4
/* While samples wait, their files stay open and no image can be forgotten. */
#define MAX_FLUSHES_OUTWAITED 5
/* After a region's snapshot, so that no program can wear the flash out. */
#define OVERRUN_REST_NS (60 * TP_NS_PER_S)

int profiler_poll_fd(const struct profiler *profiler)
{
	return profiler_is_sampling(profiler) ?
		       profiler->recorder.source->poll_fd :
		       -1;
}

uint64_t profiler_deadline(const struct profiler *profiler)
{
	const struct recorder *recorder = &profiler->recorder;
	uint64_t deadline_ns = audit_deadline(recorder->audit);
	uint64_t review_ns = pacing_deadline(&recorder->pacing);

	if (!profiler_is_sampling(profiler))
		return NO_DEADLINE;
	deadline_ns = TP_MIN(deadline_ns, review_ns);
	deadline_ns = TP_MIN(deadline_ns, recorder->source->end_ns);
	if (profiler->settings.trigger_load_permille)
		deadline_ns = TP_MIN(deadline_ns, profiler->next_trigger_ns);
	deadline_ns = TP_MIN(deadline_ns, regions_deadline(recorder->regions));
	if (recorder->regions && recorder->regions->has_overrun)
		deadline_ns = TP_MIN(deadline_ns, profiler->next_overrun_ns);
	if (profiler->storage.store->untidy)
		deadline_ns = TP_MIN(deadline_ns, profiler->next_tidy_ns);
	if (recorder_has_backlog(recorder))
		deadline_ns = TP_MIN(deadline_ns, profiler->next_backlog_ns);
	return TP_MIN(deadline_ns, profiler->next_flush_ns);
}

/* Deadlines keep to their grid, so that equal periods share one wake-up. */
static bool is_due(uint64_t *deadline_ns, uint64_t period_ns, uint64_t now_ns)
{
	if (now_ns < *deadline_ns)
		return false;
	*deadline_ns += ((now_ns - *deadline_ns) / period_ns + 1) * period_ns;
	return true;
}

/* Returns false if there is no credit to spare for it. */
static bool work_off(struct recorder *recorder, uint64_t most_ns)
{
	uint64_t spare_ns = budget_spare_ns(&recorder->pacing.budget);

	if (!spare_ns)
		return false;
	recorder_work_off(recorder, TP_MIN(spare_ns, most_ns));
	pacing_review(&recorder->pacing, EXPENSE_OPTIONAL);
	return true;
}

/* Sampling alone may use up all credit for good, so here the rate has to pay. */
static void work_off_overdue(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;

	recorder_work_off(recorder,
			  RETRY_NS / 1000 / OVERDUE_PART *
				  profiler->settings.max_overhead_permille);
	pacing_review(&recorder->pacing, EXPENSE_UPKEEP);
}

/*
 * A flush finishes the waiting samples so that a power cut cannot lose them. In
 * RAM it would lose all the others too, so there they may go on waiting. But a
 * user who has chosen --flush may be reading the file as it grows, and a flush's
 * audit would take waiting samples for unseen time.
 */
static bool may_outwait_flush(const struct profiler *profiler)
{
	const struct store *store = profiler->storage.store;

	return (store->in_memory || store->is_file_in_ram) &&
	       !tp_settings_given(&profiler->settings, "flush") &&
	       !profiler->recorder.audit &&
	       profiler->recorder.nr_flushes_outwaited < MAX_FLUSHES_OUTWAITED;
}

static void flush_backlog(struct profiler *profiler)
{
	struct recorder *recorder = &profiler->recorder;

	if (may_outwait_flush(profiler)) {
		recorder->nr_flushes_outwaited++;
		return;
	}
	work_off(recorder, UNWIND_NO_LIMIT);
	profiler->backlog_is_overdue = recorder_has_backlog(recorder);
}

static void tend_backlog(struct profiler *profiler, uint64_t now_ns)
{
	struct recorder *recorder = &profiler->recorder;
	uint32_t nr_cpus = tp_ledger_last(&recorder->store->ledger)->nr_cpus;

	if (!recorder_has_backlog(recorder)) {
		profiler->backlog_is_overdue = false;
		recorder->nr_flushes_outwaited = 0;
		profiler->next_backlog_ns = now_ns + RETRY_NS;
	}
	if (now_ns < profiler->next_backlog_ns)
		return;
	profiler->next_backlog_ns = now_ns + RETRY_NS;
	if (!profiler->backlog_is_overdue && !board_has_cpu_to_spare(nr_cpus))
		return;
	pacing_review(&recorder->pacing, EXPENSE_UPKEEP);
	if (work_off(recorder, IDLE_STEP_NS)) {
		if (budget_spare_ns(&recorder->pacing.budget))
			profiler->next_backlog_ns = now_ns;
	} else if (profiler->backlog_is_overdue) {
		work_off_overdue(profiler);
	}
}

static void tidy_store(struct profiler *profiler, uint64_t now_ns)
{
	struct pacing *pacing = &profiler->recorder.pacing;
	struct store *store = profiler->storage.store;

	if (!store->untidy ||
	    !is_due(&profiler->next_tidy_ns, TIDY_PERIOD_NS, now_ns))
		return;
	pacing_review(pacing, EXPENSE_UPKEEP);
	if (!budget_spare_ns(&pacing->budget)) {
		profiler->next_tidy_ns = now_ns + RETRY_NS;
		return;
	}
	store->ops->tidy(store);
	pacing_charge(pacing, EXPENSE_OPTIONAL);
}

static void watch_load(struct profiler *profiler, uint64_t now_ns)
{
	const struct tp_settings *settings = &profiler->settings;

	if (!settings->trigger_load_permille ||
	    !is_due(&profiler->next_trigger_ns, settings->trigger_time_ns,
		    now_ns))
		return;
	if (trigger_fires(&profiler->trigger, settings->trigger_load_permille))
		profiler_snapshot_on_trigger(profiler, "load-",
					     "the CPUs are busy");
	pacing_charge(&profiler->recorder.pacing, EXPENSE_UPKEEP);
}

/* An overrun during the rest is not forgotten: its snapshot comes at the end. */
static void watch_regions(struct profiler *profiler, uint64_t now_ns)
{
	struct regions *regions = profiler->recorder.regions;

	if (!regions || !regions->has_overrun ||
	    now_ns < profiler->next_overrun_ns)
		return;
	profiler->next_overrun_ns = now_ns + OVERRUN_REST_NS;
	regions->has_overrun = false;
	profiler_snapshot_on_trigger(profiler, "slow-", "a region has overrun");
	pacing_charge(&profiler->recorder.pacing, EXPENSE_UPKEEP);
}

static void do_what_is_due(struct profiler *profiler, bool readable,
			   uint64_t now_ns)
{
	struct recorder *recorder = &profiler->recorder;
	struct pacing *pacing = &recorder->pacing;
	bool flush = is_due(&profiler->next_flush_ns,
			    profiler->settings.flush_ns, now_ns);
	bool audit = now_ns >= audit_deadline(recorder->audit);

	/* A flush has a round of its own, but that would count as upkeep. */
	if (readable || flush || audit || now_ns >= pacing_deadline(pacing) ||
	    now_ns >= regions_deadline(recorder->regions)) {
		recorder_round(recorder);
		if (flush || audit || pacing_is_stale(pacing, now_ns))
			pacing_review(pacing, EXPENSE_SAMPLING);
	}
	if (flush && recorder_has_backlog(recorder))
		flush_backlog(profiler);
	else if (audit && recorder_has_backlog(recorder))
		work_off(recorder, UNWIND_NO_LIMIT);
	if (flush)
		recorder_flush(recorder, false);
	else if (audit)
		recorder_audit(recorder);
	if (flush || audit)
		pacing_charge(pacing, EXPENSE_UPKEEP);
	if (!recorder->error)
		tend_backlog(profiler, now_ns);
	if (!recorder->error)
		tidy_store(profiler, now_ns);
	if (!recorder->error)
		watch_load(profiler, now_ns);
	if (!recorder->error)
		watch_regions(profiler, now_ns);
}

void profiler_work(struct profiler *profiler, bool readable)
{
	uint64_t now_ns = tp_clock_ns(CLOCK_MONOTONIC);

	if (!profiler_is_sampling(profiler))
		return;
	if (now_ns >= profiler->recorder.source->end_ns)
		profiler_stop(profiler, NULL);
	else
		do_what_is_due(profiler, readable, now_ns);
	if (profiler_check_run(profiler, NULL) &&
	    !profiler_is_recording(profiler))
		tp_warn(profiler->log, "%s", profiler->failure_text.text);
}
