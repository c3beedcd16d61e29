// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds tracepoints by name, since few are exported, and attaches probes. */
#include <linux/module.h>
#include <linux/string.h>

#include "kernel/compat/span.h"
#include "kernel/span/private.h"

struct search {
	struct notifier_block notifier;
	struct tp_spans *spans;
	struct module *module; /* being searched, or NULL */
};

static void consider(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;
	struct tp_attachment *attachment = search->spans->attachments;

	for (; attachment->hook; attachment++) {
		if (attachment->tracepoint ||
		    strcmp(attachment->hook->tracepoint, tracepoint->name) !=
			    0 ||
		    !try_module_get(search->module))
			continue;
		attachment->tracepoint = tracepoint;
		attachment->module = search->module;
	}
}

#ifdef CONFIG_MODULES

static int search_module(struct notifier_block *notifier, unsigned long event,
			 void *data)
{
	struct search *search = container_of(notifier, struct search, notifier);
	const struct tp_module *holder = data;
	unsigned int i;

	/*
	 * A module that is still loading could fail, and be freed even if
	 * pinned.
	 */
	if (event != MODULE_STATE_COMING ||
	    holder->mod->state != MODULE_STATE_LIVE)
		return NOTIFY_DONE;
	search->module = holder->mod;
	for (i = 0; i < holder->mod->num_tracepoints; i++)
		consider(
			tracepoint_ptr_deref(&holder->mod->tracepoints_ptrs[i]),
			search);
	return NOTIFY_OK;
}

/* A new notifier is told of each module that is already loaded. */
static void search_modules(struct search *search)
{
	search->notifier.notifier_call = search_module;
	if (!register_tracepoint_module_notifier(&search->notifier))
		unregister_tracepoint_module_notifier(&search->notifier);
}

#else

static void search_modules(struct search *search)
{
}

#endif

int tp_spans_attach(struct tp_spans *spans, const struct tp_hook *hooks)
{
	struct search search = { .spans = spans };
	struct tp_attachment *attachment;
	unsigned int i;

	for (i = 0; i < TP_SPAN_MAX_HOOKS - 1 && hooks[i].tracepoint; i++)
		spans->attachments[i].hook = &hooks[i];
	if (!i)
		return -ENOENT;
	for_each_kernel_tracepoint(consider, &search);
	search_modules(&search);
	for (attachment = spans->attachments; attachment->hook; attachment++) {
		int error;

		if (!attachment->tracepoint) {
			if (attachment->hook->optional)
				continue;
			return -ENOENT;
		}
		error = tracepoint_probe_register(
			attachment->tracepoint, attachment->hook->probe, spans);
		if (error)
			return error;
		attachment->registered = true;
	}
	return 0;
}

void tp_spans_detach(struct tp_spans *spans)
{
	unsigned int i;

	if (!spans->attachments[0].hook)
		return;
	for (i = TP_SPAN_MAX_HOOKS; i--;) {
		struct tp_attachment *attachment = &spans->attachments[i];

		if (attachment->registered)
			tracepoint_probe_unregister(attachment->tracepoint,
						    attachment->hook->probe,
						    spans);
	}
	tracepoint_synchronize_unregister();
	for (i = 0; i < TP_SPAN_MAX_HOOKS; i++)
		module_put(spans->attachments[i].module);
	memset(spans->attachments, 0, sizeof(spans->attachments));
}
