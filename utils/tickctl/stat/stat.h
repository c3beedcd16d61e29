/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of `tickctl stat` share. */
#ifndef TICKCTL_STAT_H
#define TICKCTL_STAT_H

#include <stdio.h>

#include "utils/common/json.h"
#include "utils/tickctl/event_options.h"
#include "utils/tickctl/record/child.h"

/* In the order of the driver's TICKPROF_SPAN_ kinds, and of enum sort_key. */
#define SPAN_KINDS "irq|softirq|syscall|kvm"
#define SPAN_SORT_KEYS "time|count|mean|max|name"

struct stat_run {
	struct event_options events;
	const char *spans; /* the kind, or NULL to count events */
	const char *sort;
	const char *output;
	bool all_tasks;
	bool json;
	uint32_t pid; /* or 0 */
	uint64_t duration_ns; /* or 0 */
	char *const *command; /* or NULL */
	FILE *out;
	struct child child;
	int process_fd; /* the device, which holds the process `pid` */
	struct tickprof_usage usage; /* at the start; then the gain since */
	int status; /* to exit with */
};

/* Both return 0, or a negative errno with `error` filled in. */
int stat_events(struct stat_run *run, struct tp_error *error);
int stat_spans(struct stat_run *run, struct tp_error *error);

/*
 * Lets the command run, or time pass, and then reads the driver's result from
 * `fd` and closes it. Returns its size; 0 if the command could not be run.
 */
ssize_t stat_measure(struct stat_run *run, int fd, void *result, size_t size,
		     struct tp_error *error);

/* "command" or "process"; NULL if there is neither. */
const char *stat_subject(const struct stat_run *run);

/* usage.c */

int usage_hold_process(struct stat_run *run, struct tp_error *error);
void usage_begin(struct stat_run *run);
/* Also returns at that CLOCK_MONOTONIC time, or for a signal. */
void usage_await_process(struct stat_run *run, uint64_t deadline_ns);
/* With a command, once that has ended. It reaps every child. */
void usage_end(struct stat_run *run);
void usage_print_text(const struct stat_run *run, uint64_t elapsed_ns);
void usage_print_json(const struct stat_run *run, struct json *json);

#define GROUPED_SIZE 32
/* "1,234,567" */
const char *spell_grouped(uint64_t number, char text[GROUPED_SIZE]);
/* `scale` times `part` over `whole`, or 0 if there is no whole. */
double stat_ratio(uint64_t part, uint64_t whole, double scale);

#endif
