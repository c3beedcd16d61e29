// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * replay TRACEPOINT[=NUMBER]...
 *
 * Fires tracepoints at the probes that it is linked with, and prints a line for
 * each exit that ends: its reason, and its detail. The number is the argument
 * that follows the vCPU.
 */
/* lint-flags: -iquote tests/tools/kvm */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel/arch/kvm.h"

static struct {
	bool open;
	u32 reason;
	enum tickprof_span_detail detail;
} span;

static void left(struct tp_vm_observer *observer, u32 reason, u16 abi)
{
	span.open = true;
	span.reason = reason;
}

static void refine(struct tp_vm_observer *observer,
		   enum tickprof_span_detail detail)
{
	span.detail = detail;
}

static void ended(struct tp_vm_observer *observer, bool reentered)
{
	if (span.open && reentered)
		printf("%u %d\n", span.reason, span.detail);
	memset(&span, 0, sizeof(span));
}

static void fire(const char *name, const char *number)
{
	static struct tp_vm_observer observer = { left, refine, ended };
	const struct tp_hook *hook = tp_kvm_hooks;

	while (hook->tracepoint && strcmp(hook->tracepoint, name) != 0)
		hook++;
	if (!hook->tracepoint)
		errx(1, "nothing is attached to %s", name);
	if (number)
		((void (*)(void *, void *, unsigned int))hook->probe)(
			&observer, NULL,
			(unsigned int)strtoul(number, NULL, 0));
	else
		((void (*)(void *))hook->probe)(&observer);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		char *number = argv[i];
		const char *name = strsep(&number, "=");

		fire(name, number);
	}
	return 0;
}
