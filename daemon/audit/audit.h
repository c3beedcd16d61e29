/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Holds the samples against the kernel's own account of CPU time, for sources
 * that can be blind: one that rides the tick misses work that the tick starts,
 * and perf_event may miss short tasks, setuid programs and the kernel.
 *
 * Time that a task had, and that no sample shows, is stored under that task in
 * the context "unseen". On the tick, those same moments were sampled as idle or
 * as some other task, so as much is taken back from the samples not yet written.
 * Work that straddles each tick is overcounted instead, and gives back to idle.
 *
 * An audit is audit_open(), then a round of the source, then audit_close().
 * Every call takes NULL, which stands for a source that needs no audit.
 */
#ifndef TICKPROFD_AUDIT_H
#define TICKPROFD_AUDIT_H

#include "daemon/source/source.h"

struct audit;

/*
 * Call it just before sampling starts. Gives NULL if no audit is needed or can
 * be had, and otherwise adds TP_SEGMENT_AUDITED to the source's flags.
 */
struct audit *audit_new(struct source *source,
			const struct tp_settings *settings,
			const struct source_target *target);
void audit_free(struct audit *audit);

/* For each sample that the source gives. `audit` must not be NULL. */
void audit_sample(struct audit *audit, const struct tp_sample *sample);

/*
 * An audit costs more with each process, so they are spaced to keep to a small
 * share of the CPU. False until the last one has been paid for.
 */
bool audit_is_affordable(const struct audit *audit);
/* For an audit that is due, but cannot be had yet. `audit` must not be NULL. */
void audit_postpone(struct audit *audit);
/* When to audit without waiting for a flush; UINT64_MAX: never. */
uint64_t audit_deadline(const struct audit *audit);
/* Whether the writer will soon write out samples that may need correcting. */
bool audit_is_urgent(const struct audit *audit, const struct tp_writer *writer);

void audit_open(struct audit *audit);
/* Corrects the writer's samples, and gives unseen time to `sink`. */
void audit_close(struct audit *audit, struct tp_writer *writer,
		 const struct source_sink *sink);

#endif
