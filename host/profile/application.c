// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the application of each process for which none was recorded: all those
 * in format 1.0, and kernel threads. A process whose samples do not prove its
 * program is listed under its own name, and never under a guess.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "host/profile/private.h"

#define KERNEL_THREADS "[kernel threads]"
/* What the idle task does when it is not idle: hard and soft interrupts. */
#define IDLE_TASK_WORK "[interrupts]"
#define BY_NAME_SUFFIX " (task name)"
#define KERNEL_THREAD_ENTRY "kthread"
#define KTHREADD_PID 2

/* How strongly a stack shows that a file is the process's program. */
enum proof {
	PROOF_NONE,
	PROOF_OUTERMOST_OF_CUT_STACK,
	PROOF_OUTERMOST,
	PROOF_NAME, /* it is on the stack, and the process bears its name */
};

struct evidence {
	enum proof proof;
	uint32_t program;
	bool contested; /* another file has a proof that is as strong */
	bool runs_user_code;
	bool has_kernel_thread_entry;
};

struct stack_facts {
	uint32_t
		program; /* the outermost file that is no library, or TP_NONE */
	bool has_user_code;
};

static const struct tp_profile_image *image_of(const struct tp_profile *profile,
					       uint32_t stack)
{
	uint32_t frame = tp_stack_frame(profile, stack);

	return &profile->images.items[profile->frames.items[frame].image];
}

static bool is_library_name(const char *name)
{
	for (; (name = strstr(name, ".so")); name++)
		if (name[3] == '\0' || name[3] == '.')
			return true;
	return false;
}

static bool is_program(const struct tp_profile_image *image)
{
	return image->recorded.kind == TICKPROF_IMAGE_FILE &&
	       !is_library_name(image->name);
}

/*
 * A cut stack may end in a plug-in whose name is unlike a library's, so judge
 * by the file's folder too.
 */
static bool lies_among_programs(const struct tp_profile_image *image)
{
	return strstr(image->recorded.name, "/bin/") ||
	       strstr(image->recorded.name, "/sbin/");
}

/* The kernel names a task after the start of its program's name. */
static bool is_named_after(const struct tp_profile_process *process,
			   const struct tp_profile_image *image)
{
	return !strncmp(process->name, image->name, TICKPROF_COMM_SIZE - 1);
}

static struct stack_facts *study_stacks(const struct tp_profile *profile)
{
	size_t count = profile->stacks.keys.count;
	struct stack_facts *facts = tp_new_array(count, sizeof(*facts));

	for (uint32_t i = 0; facts && i < count; i++) {
		const struct tp_profile_image *image = image_of(profile, i);
		uint32_t parent = tp_stack_parent(profile, i);

		facts[i].program = TP_NONE;
		if (parent != TP_NONE)
			facts[i] = facts[parent];
		if (facts[i].program == TP_NONE && is_program(image))
			facts[i].program = image->build;
		facts[i].has_user_code |=
			!image->in_kernel &&
			image->recorded.kind != TICKPROF_IMAGE_NONE;
	}
	return facts;
}

static uint32_t process_of(const struct tp_profile *profile,
			   const struct tp_profile_row *row)
{
	uint32_t task = profile->origins.items[row->origin].task;

	return profile->tasks.items[task].process;
}

static void weigh_row(const struct tp_profile *profile,
		      const struct tp_profile_row *row,
		      const struct stack_facts *stack,
		      struct evidence *evidence)
{
	const struct tp_origin *origin = &profile->origins.items[row->origin];
	enum proof proof = origin->stack_end == TICKPROF_END_COMPLETE ?
				   PROOF_OUTERMOST :
				   PROOF_OUTERMOST_OF_CUT_STACK;

	evidence->runs_user_code |= stack->has_user_code ||
				    origin->context == TICKPROF_CONTEXT_USER;
	if (stack->program == TP_NONE || evidence->proof == PROOF_NAME)
		return;
	if (is_named_after(&profile->processes.items[process_of(profile, row)],
			   &profile->images.items[stack->program]))
		proof = PROOF_NAME;
	if (proof > evidence->proof) {
		evidence->proof = proof;
		evidence->program = stack->program;
		evidence->contested = false;
	} else if (proof == evidence->proof) {
		evidence->contested |= stack->program != evidence->program;
	}
}

/* Returns 1, 0 or -ENOMEM. */
static int starts_as_kernel_thread(struct tp_profile *profile, uint32_t stack)
{
	for (; stack != TP_NONE; stack = tp_stack_parent(profile, stack)) {
		uint32_t function = tp_profile_function(
			profile, tp_stack_frame(profile, stack));

		if (function == TP_NONE)
			return -ENOMEM;
		if (!strcmp(profile->functions.items[function].name,
			    KERNEL_THREAD_ENTRY))
			return 1;
	}
	return 0;
}

/* Per-CPU kernel threads have a slash in their names; no program does. */
static bool is_kernel_thread(const struct tp_profile_process *process,
			     const struct evidence *evidence)
{
	return !evidence->runs_user_code &&
	       (evidence->has_kernel_thread_entry ||
		process->pid == KTHREADD_PID || strchr(process->name, '/'));
}

/*
 * Having only kernel frames is no proof, since an exiting program has no
 * others. So look for a kernel thread's entry function on the stack.
 */
static int find_kernel_threads(struct tp_profile *profile,
			       struct evidence *evidence)
{
	tp_vec_for_each(row, &profile->rows) {
		uint32_t index = process_of(profile, row);
		const struct tp_profile_process *process =
			&profile->processes.items[index];
		int found;

		if (process->application != TP_NONE || !process->pid ||
		    evidence[index].runs_user_code ||
		    is_kernel_thread(process, &evidence[index]))
			continue;
		found = starts_as_kernel_thread(profile, row->stack);
		if (found < 0)
			return found;
		evidence[index].has_kernel_thread_entry = found;
	}
	return 0;
}

static int gather_evidence(struct tp_profile *profile,
			   struct evidence *evidence)
{
	struct stack_facts *stacks = study_stacks(profile);

	if (!stacks)
		return -ENOMEM;
	tp_vec_for_each(row, &profile->rows)
		weigh_row(profile, row, &stacks[row->stack],
			  &evidence[process_of(profile, row)]);
	free(stacks);
	return find_kernel_threads(profile, evidence);
}

/* The one program in the profile that the process is named after, or TP_NONE. */
static uint32_t find_namesake(const struct tp_profile *profile,
			      const struct tp_profile_process *process)
{
	uint32_t found = TP_NONE;

	tp_vec_for_each(image, &profile->images) {
		if (!is_named_after(process, image) || !is_program(image))
			continue;
		if (found != TP_NONE && found != image->build)
			return TP_NONE;
		found = image->build;
	}
	return found;
}

static uint32_t add_pseudo_application(struct tp_profile *profile,
				       const char *name)
{
	const struct tp_image image = { .name = name };

	return tp_profile_add_image(profile, &image, NULL);
}

/* TP_NONE: out of memory. */
static uint32_t choose_application(struct tp_profile *profile,
				   struct tp_profile_process *process,
				   const struct evidence *evidence)
{
	char label[TICKPROF_COMM_SIZE + sizeof(BY_NAME_SUFFIX)];
	uint32_t namesake;

	if (evidence->proof >= PROOF_OUTERMOST && !evidence->contested)
		return evidence->program;
	/* Besides the idle tasks, pid 0 has stand-ins such as "[exited]". */
	if (!process->pid)
		return add_pseudo_application(profile, *process->name == '[' ?
							       process->name :
							       IDLE_TASK_WORK);
	if (is_kernel_thread(process, evidence))
		return add_pseudo_application(profile, KERNEL_THREADS);
	namesake = find_namesake(profile, process);
	if (namesake != TP_NONE)
		return namesake;
	if (evidence->proof && !evidence->contested &&
	    lies_among_programs(&profile->images.items[evidence->program]))
		return evidence->program;
	process->known_by_name_only = true;
	snprintf(label, sizeof(label), "%.*s" BY_NAME_SUFFIX,
		 TICKPROF_COMM_SIZE, process->name);
	return add_pseudo_application(profile, label);
}

int tp_profile_find_applications(struct tp_profile *profile)
{
	struct evidence *evidence;
	bool all_known = true;
	int err;

	tp_vec_for_each(process, &profile->processes)
		all_known &= process->application != TP_NONE;
	profile->priv->idle_application =
		add_pseudo_application(profile, TP_IDLE_LABEL);
	if (profile->priv->idle_application == TP_NONE)
		return -ENOMEM;
	if (all_known)
		return 0;
	evidence = tp_new_array(profile->processes.count, sizeof(*evidence));
	err = evidence ? gather_evidence(profile, evidence) : -ENOMEM;
	for (size_t i = 0; !err && i < profile->processes.count; i++) {
		struct tp_profile_process *process =
			&profile->processes.items[i];

		if (process->application == TP_NONE)
			process->application = choose_application(
				profile, process, &evidence[i]);
		if (process->application == TP_NONE)
			err = -ENOMEM;
	}
	free(evidence);
	return err;
}

uint32_t tp_origin_application(const struct tp_profile *profile,
			       const struct tp_origin *origin)
{
	uint32_t process = profile->tasks.items[origin->task].process;

	return tp_kind_of(origin->context)->is_idle ?
		       profile->priv->idle_application :
		       profile->processes.items[process].application;
}
