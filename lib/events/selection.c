// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/events/selection.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "portable/counter_arith.h"

int tp_selection_open(struct tp_selection *selection, int driver_fd,
		      const char *const *dirs, size_t nr_dirs,
		      struct tp_error *error)
{
	int result;

	*selection = (struct tp_selection){ .driver_fd = driver_fd };
	result = tp_machine_read(&selection->machine, driver_fd, error);
	if (!result)
		result = tp_catalog_open(&selection->catalog, dirs, nr_dirs,
					 error);
	return result ? result :
			tp_catalog_load_machine(&selection->catalog,
						&selection->machine, error);
}

void tp_selection_close(struct tp_selection *selection)
{
	tp_catalog_close(&selection->catalog);
	tp_machine_free(&selection->machine);
}

const struct tickprof_counter_info *
tp_selection_pmu(const struct tp_selection *selection)
{
	return selection->machine.probed ? &selection->machine.info : NULL;
}

int tp_selection_add(struct tp_selection *selection, const char *spec,
		     struct tp_error *error)
{
	int result;

	if (selection->count == TICKPROF_MAX_EVENTS)
		return tp_fail(
			error, -E2BIG,
			"too many events: at most %d fit in one run; count '%s' in another",
			TICKPROF_MAX_EVENTS, spec);
	result = tp_choice_parse(&selection->catalog,
				 tp_selection_pmu(selection), spec,
				 &selection->choices[selection->count], error);
	if (result)
		return result;
	selection->count++;
	return 0;
}

/* Tables and ID registers can promise a counter that does not run. */
static bool add_if_it_runs(struct tp_selection *selection, const char *name)
{
	int fd;

	if (tp_selection_add(selection, name, NULL))
		return false;
	fd = tp_selection_submit(selection, TICKPROF_IOC_COUNTER_TALLY, NULL);
	if (fd < 0) {
		selection->count--;
		return false;
	}
	close(fd);
	return true;
}

int tp_selection_add_usual(struct tp_selection *selection,
			   struct tp_error *error)
{
	selection->is_usual = true;
	add_if_it_runs(selection, "cycles");
	add_if_it_runs(selection, "instructions");
	tp_vec_for_each(kind, &selection->catalog.events)
		if (!selection->count && kind->source == TICKPROF_COUNTER_CLOCK)
			add_if_it_runs(selection, kind->name);
	/* If no event runs, add one regardless, for the error that says why. */
	return selection->count ? 0 :
				  tp_selection_add(selection, "cycles", error);
}

/* Returns the driver's answer for the first event that it knows there. */
static int try_counter(struct tp_selection *selection, uint32_t counter)
{
	const struct tickprof_counter_info *pmu = &selection->machine.info;
	int fd = -ENOENT;

	selection->count = 1;
	tp_vec_for_each(kind, &selection->catalog.events) {
		/* An emulator may count no instructions, yet other events. */
		if (kind->source != TICKPROF_COUNTER_PMU ||
		    !(tp_event_counters(kind, pmu) & counter) ||
		    ((kind->flags & TICKPROF_COUNTER_INSTRUCTIONS) &&
		     !(pmu->fixed_counters & counter)))
			continue;
		selection->choices[0] = (struct tp_choice){ .kind = *kind };
		selection->choices[0].kind.counters = counter;
		fd = tp_selection_submit(selection, TICKPROF_IOC_COUNTER_TALLY,
					 NULL);
		if (fd != -ENOENT)
			break;
	}
	selection->count = 0;
	return fd < 0 ? fd : close(fd);
}

uint32_t tp_selection_find_frozen(struct tp_selection *selection)
{
	uint32_t frozen = 0;

	for (uint32_t counter = 1; counter; counter <<= 1)
		if (try_counter(selection, counter) == -ENODATA)
			frozen |= counter;
	return frozen;
}

static void describe(struct tickprof_counter *counter,
		     const struct tp_choice *choice)
{
	*counter = (struct tickprof_counter){
		.source = choice->kind.source,
		.flags = choice->kind.flags | choice->modes,
		.code = choice->kind.code | choice->extra,
		.unit_mask = choice->unit_mask,
		.allowed = choice->allowed,
		.number = choice->counter,
	};
	snprintf(counter->name, sizeof(counter->name), "%s", choice->kind.name);
	if (choice->kind.mmio)
		counter->mmio = *choice->kind.mmio;
}

static int explain_wrap(const struct tickprof_counter_set *request,
			struct tp_error *error)
{
	const struct tickprof_counter *counter =
		&request->counters[request->failed];
	unsigned long long wrap_us = counter->wrap_ns / TP_NS_PER_US;
	unsigned long long hz = tp_counter_lowest_hz(counter->wrap_ns);

	if (request->period_ns > tp_counter_longest_period_ns(counter->wrap_ns))
		return tp_fail(
			error, -ERANGE,
			"%s can wrap in %llu us, so %llu Hz is too slow for it; use --hz %llu or more",
			counter->name, wrap_us,
			(TP_NS_PER_S + request->period_ns / 2) /
				request->period_ns,
			hz);
	return tp_fail(
		error, -ERANGE,
		"%s can wrap in %llu us, and this kernel's timer cannot safely read it at the %llu Hz that needs; use a wider or slower counter",
		counter->name, wrap_us, hz);
}

static int explain_window(const struct tickprof_counter_set *request,
			  struct tp_error *error)
{
	unsigned long long shortest_ns =
		TP_MAX(tp_window_shortest_ns(request->interrupt_ns),
		       TICKPROF_MIN_WINDOW_NS);
	unsigned long long shortest_us =
		DIV_ROUND_UP(shortest_ns, TP_NS_PER_US);
	unsigned long long longest_us =
		tp_window_longest_ns(request->period_ns) / TP_NS_PER_US;

	if (shortest_us > longest_us)
		return tp_fail(
			error, -EDOM,
			"--window: none fits at this rate, as it takes at least %llu us and at most a quarter of a period; lower --hz, or give --window 0",
			shortest_us);
	return tp_fail(
		error, -EDOM,
		"--window must be from %lluus (two timer interrupts) to %lluus (a quarter of a period)",
		shortest_us, longest_us);
}

static const char *cause_of(int code, bool is_mmio)
{
	switch (code) {
	case -ENODEV:
		return "not every CPU has its counter";
	case -ENOENT:
		return "this CPU or its firmware does not count it; see `tickctl events`";
	case -EBUSY:
		return "every counter that could is in use; end the other profile or `tickctl stat`, or run `tickctl counters off`";
	case -ENODATA:
		return is_mmio ?
			       "it does not advance; check its address: and enable:, or say steady:no" :
			       "it was enabled but does not advance; firmware, a hypervisor or an emulator may forbid counting; see `tickctl doctor`";
	case -EPERM:
		return "a memory-mapped counter needs CAP_SYS_RAWIO and a kernel that is not locked down";
	case -EADDRNOTAVAIL:
		return "its address: or enable: lies in RAM or cannot be mapped; give a device's physical address";
	default:
		return NULL;
	}
}

static int explain(const struct tickprof_counter_set *request, int code,
		   struct tp_error *error)
{
	const struct tickprof_counter *counter;
	const char *cause;

	if (code == -EDOM)
		return explain_window(request, error);
	if (code == -ETIME)
		return tp_fail(
			error, code,
			"--window needs high-resolution timers, which this kernel lacks; leave it out");
	if (request->failed >= request->nr_counters)
		return tp_fail_errno(error, code, "cannot set up the counters");
	if (code == -ERANGE)
		return explain_wrap(request, error);
	counter = &request->counters[request->failed];
	cause = cause_of(code, counter->source == TICKPROF_COUNTER_MMIO);
	if (!cause)
		return tp_fail_errno(error, code, "cannot count %s",
				     counter->name);
	return tp_fail(error, code, "cannot count %s: %s", counter->name,
		       cause);
}

int tp_selection_submit(struct tp_selection *selection, unsigned long command,
			struct tp_error *error)
{
	struct tickprof_counter_set *request = &selection->request;
	int result = tp_choices_assign(selection->choices, selection->count,
				       tp_selection_pmu(selection), error);

	if (result)
		return result;
	request->nr_counters = (uint32_t)selection->count;
	request->failed = request->nr_counters;
	for (size_t i = 0; i < selection->count; i++)
		describe(&request->counters[i], &selection->choices[i]);
	result = ioctl(selection->driver_fd, command, request);
	return result < 0 ? explain(request, -errno, error) : result;
}
