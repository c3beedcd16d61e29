// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/query/results/families.h"

#include <errno.h>
#include <string.h>

#include "host/query/range.h"
#include "host/query/tree.h"

/* Deeper than this is a loop, which a pid that was used again can make. */
#define MAX_GENERATIONS 256

/* A process from its fork to its exit, whatever programs it ran. */
struct life {
	const struct tp_lineage *lineage; /* or NULL */
	const char *boot;
	const struct tp_profile_process *program; /* the last that it ran */
	uint32_t pid;
	uint32_t branch; /* TP_NONE until it is placed */
	uint64_t named_ns;
	uint64_t seen_ns; /* on the board's clock */
	uint64_t cpu_ns;
	uint64_t wall_ns; /* of its longest thread */
};

struct build {
	const struct tp_profile *profile;
	struct tp_families *families;
	TP_VEC(const struct tp_lineage *) lineages; /* by boot, pid and start */
	struct tp_intern life_ids;
	TP_VEC(struct life) lives;
	struct tp_keys thread_ids;
	TP_VEC(uint64_t) thread_ns;
	struct tp_intern branch_ids;
};

static const char *boot_of(const struct tp_profile *profile, uint32_t run)
{
	return profile->runs.items[run].settings.boot_id;
}

static int compare_to(const struct tp_profile *profile,
		      const struct tp_lineage *lineage, const char *boot,
		      uint32_t pid, uint64_t time_ns)
{
	return TP_COMPARE((uintptr_t)boot_of(profile, lineage->run), (uintptr_t)boot) ?:
		       TP_COMPARE(lineage->recorded.pid, pid) ?:
		       TP_COMPARE(lineage->recorded.start_ns, time_ns);
}

static int compare_lineages(const void *left, const void *right, void *data)
{
	const struct tp_lineage *a = *(const struct tp_lineage *const *)left;
	const struct tp_lineage *b = *(const struct tp_lineage *const *)right;
	const struct tp_profile *profile = ((struct build *)data)->profile;

	return compare_to(profile, a, boot_of(profile, b->run), b->recorded.pid,
			  b->recorded.start_ns) ?:
		       TP_COMPARE(a, b);
}

/* How many lineages sort before those of a later process. */
static size_t lineages_until(const struct build *build, const char *boot,
			     uint32_t pid, uint64_t time_ns)
{
	return tp_vec_bisect(
		item, &build->lineages,
		compare_to(build->profile, *item, boot, pid, time_ns) <= 0);
}

/* The last that was told of whichever process had that pid then, or NULL. */
static const struct tp_lineage *find_lineage(const struct build *build,
					     const char *boot, uint32_t pid,
					     uint64_t time_ns)
{
	size_t end = lineages_until(build, boot, pid, time_ns);
	const struct tp_lineage *last =
		end ? build->lineages.items[end - 1] : NULL;

	return last && last->recorded.pid == pid &&
			       boot_of(build->profile, last->run) == boot ?
		       last :
		       NULL;
}

/* In an exec or an exit, a script may be known only as its interpreter. */
static bool is_better_name(const struct life *life,
			   const struct tp_profile_process *process,
			   uint64_t time_ns)
{
	if (!life->program || life->program->name == process->interpreter)
		return true;
	return time_ns >= life->named_ns &&
	       process->name != life->program->interpreter;
}

static int add_row(void *data, const struct tp_profile_row *row, uint32_t node,
		   const uint64_t *weights)
{
	struct build *build = data;
	const struct tp_profile *profile = build->profile;
	const struct tp_origin *origin = &profile->origins.items[row->origin];
	const struct tp_profile_task *task =
		&profile->tasks.items[origin->task];
	const struct tp_profile_process *process =
		&profile->processes.items[task->process];
	const struct tp_kind *kind = tp_kind_of(origin->context);
	const char *boot = boot_of(profile, origin->run);
	uint64_t time_ns = tp_row_range(profile, row).to_ns +
			   profile->runs.items[origin->run].zero_ns;
	const struct life new = {
		.lineage = find_lineage(build, boot, process->pid, time_ns),
		.boot = boot,
		.pid = process->pid,
		.branch = TP_NONE,
		.seen_ns = time_ns,
	};
	const uint64_t key[] = { (uintptr_t)boot, new.pid,
				 (uintptr_t) new.lineage };
	uint64_t *thread_ns;
	struct life *life;
	uint32_t id;

	if (kind->is_idle)
		return 0;
	id = tp_intern_push(&build->life_ids, key, sizeof(key), &build->lives,
			    new);
	thread_ns = tp_keys_item(&build->thread_ids, tp_key_pair(id, task->tid),
				 &build->thread_ns);
	if (id == TP_NONE || !thread_ns)
		return -ENOMEM;
	life = &build->lives.items[id];
	if (is_better_name(life, process, time_ns)) {
		life->program = process;
		life->named_ns = time_ns;
	}
	life->cpu_ns += kind->is_cpu_time ? weights[0] : 0;
	*thread_ns += weights[0];
	life->wall_ns = TP_MAX(life->wall_ns, *thread_ns);
	return 0;
}

static struct life *find_parent(const struct build *build,
				const struct life *child)
{
	for (int i = 0; child->lineage && i < TICKPROF_NR_FOREBEARS; i++) {
		const struct tp_process *told = &child->lineage->recorded;
		uint32_t pid = told->forebears[i], id;
		const uint64_t key[] = { (uintptr_t)child->boot, pid,
					 (uintptr_t)find_lineage(
						 build, child->boot, pid,
						 told->start_ns ?:
							 child->seen_ns) };

		id = tp_intern_find(&build->life_ids, key, sizeof(key));
		if (pid && id != TP_NOT_FOUND)
			return &build->lives.items[id];
	}
	return NULL;
}

/* A script that is run by its #! line is the second word. */
static bool is_command_of(const struct tp_process *told, const char *name)
{
	const char *word = told->arguments;

	for (int i = 0; i < 2 && *word; i++) {
		const char *end = strchrnul(word, ' ');
		const char *slash = memrchr(word, '/', (size_t)(end - word));
		size_t length;

		word = slash ? slash + 1 : word;
		length = TP_MIN((size_t)(end - word), TICKPROF_COMM_SIZE - 1U);
		if (length == strlen(name) && !memcmp(word, name, length))
			return true;
		word = end + !!*end;
	}
	return *told->arguments && told->script == name;
}

/*
 * A process is also told of when its arguments are out of reach. Then an earlier
 * telling has them, unless that was of the program before an exec.
 */
static const char *label_of(const struct build *build, const struct life *life)
{
	const char *name = life->program->name;
	const struct tp_process *last;

	if (!life->lineage)
		return name;
	last = &life->lineage->recorded;
	if (*last->arguments)
		return last->arguments;
	for (size_t at = lineages_until(build, life->boot, last->pid,
					last->start_ns);
	     at--;) {
		const struct tp_lineage *earlier = build->lineages.items[at];

		if (compare_to(build->profile, earlier, life->boot, last->pid,
			       last->start_ns))
			break;
		if (is_command_of(&earlier->recorded, name))
			return earlier->recorded.arguments;
	}
	return name;
}

/* `parent` is a branch, or TP_NONE. */
static int place(struct build *build, struct life *life, uint32_t parent)
{
	const struct tp_branch new = { .name = label_of(build, life),
				       .parent = parent,
				       .pid = life->pid };
	const uint64_t key[] = { (uintptr_t) new.name, parent };
	struct tp_branch *branch;

	if (parent != TP_NONE &&
	    build->families->branches.items[parent].name == new.name) {
		life->branch = parent;
		branch = &build->families->branches.items[parent];
		branch->nr_descendants++;
	} else {
		life->branch =
			tp_intern_push(&build->branch_ids, key, sizeof(key),
				       &build->families->branches, new);
		if (life->branch == TP_NONE)
			return -ENOMEM;
		branch = &build->families->branches.items[life->branch];
		branch->nr_processes++;
		branch->wall_ns += life->wall_ns;
	}
	branch->cpu_ns += life->cpu_ns;
	branch->family_cpu_ns += life->cpu_ns;
	return 0;
}

static int place_with_forebears(struct build *build, struct life *life)
{
	struct life *line[MAX_GENERATIONS];
	uint32_t parent = TP_NONE;
	size_t count = 0;
	int err = 0;

	for (; life && count < MAX_GENERATIONS;
	     life = find_parent(build, life)) {
		parent = life->branch;
		if (parent != TP_NONE)
			break;
		line[count++] = life;
	}
	while (count-- && !err) {
		if (line[count]->branch == TP_NONE)
			err = place(build, line[count], parent);
		parent = line[count]->branch;
	}
	return err;
}

static void add_up(struct tp_families *families)
{
	struct tp_branch *branches = families->branches.items;

	for (size_t i = families->branches.count; i--;) {
		const struct tp_branch *child = &branches[i];

		if (child->parent == TP_NONE)
			continue;
		branches[child->parent].family_cpu_ns += child->family_cpu_ns;
		branches[child->parent].nr_descendants +=
			child->nr_processes + child->nr_descendants;
	}
}

int tp_families_build(struct tp_families *families, struct tp_profile *profile,
		      const struct tp_filter *filter)
{
	struct build build = { .profile = profile, .families = families };
	const struct tp_query query = {
		.filter = filter,
		.nr_measures = 1,
		.measures = { TP_MEASURE_TIME },
		.visit = add_row,
		.data = &build,
	};
	struct tp_tree tree = { 0 };
	int err = 0;

	*families = (struct tp_families){ 0 };
	tp_vec_for_each(lineage, &profile->lineages)
		if (!tp_vec_push(&build.lineages, lineage))
			err = -ENOMEM;
	tp_vec_sort_with(&build.lineages, compare_lineages, &build);
	if (!err)
		err = tp_tree_build(&tree, profile, &query);
	tp_vec_for_each(life, &build.lives)
		err = err ?: place_with_forebears(&build, life);
	add_up(families);
	tp_tree_uninit(&tree);
	tp_vec_free(&build.lineages);
	tp_intern_free(&build.life_ids);
	tp_vec_free(&build.lives);
	tp_keys_free(&build.thread_ids);
	tp_vec_free(&build.thread_ns);
	tp_intern_free(&build.branch_ids);
	return err;
}
