// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the folders and the files, and picks the table for a CPU. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/device/device.h"
#include "lib/events/parser.h"

#define LOCAL_DIR "/etc/tickprof/events"
#define SHIPPED_CONF "cpus.conf"

static bool holds(const char *dir, const char *file_name, char *path)
{
	return !tp_format_path(path, "%s/%s", dir, file_name) &&
	       !access(path, F_OK);
}

static int parse_file(struct tp_catalog *catalog,
		      const struct tp_grammar *grammar, const char *path,
		      struct tp_error *error)
{
	struct tp_parser parser = {
		.catalog = catalog,
		.error = error,
		.grammar = grammar,
	};

	return tp_parse_table_file(&parser, path);
}

static int add_dir(struct tp_catalog *catalog, const char *dir,
		   struct tp_error *error)
{
	const char *copy = tp_catalog_copy(catalog, dir, strlen(dir));
	struct tp_names names = { 0 };
	char path[PATH_MAX];
	int result = -ENOMEM;

	if (copy && tp_vec_push(&catalog->dirs, copy))
		result = tp_list_dir(dir, ".conf", &names);
	if (result)
		tp_fail_errno(error, result, "cannot read event tables from %s",
			      dir);
	for (size_t i = 0; !result && i < names.list.count; i++)
		if (holds(dir, names.list.items[i], path))
			result = parse_file(catalog, &tp_conf_grammar, path,
					    error);
	tp_names_free(&names);
	return result;
}

/* A kit runs from wherever it was unpacked, so look beside the program first. */
static bool find_shipped_dir(char *dir)
{
	static const char *const relative[] = {
		"events",
		"../share/tickprof/events",
	};
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(relative); i++)
		if (!tp_path_beside_program(dir, relative[i]) &&
		    holds(dir, SHIPPED_CONF, path))
			return true;
	return holds(TP_DATADIR, "events", dir);
}

int tp_catalog_open(struct tp_catalog *catalog, const char *const *dirs,
		    size_t nr_dirs, struct tp_error *error)
{
	char shipped[PATH_MAX];
	int result = 0;

	*catalog = (struct tp_catalog){ 0 };
	for (size_t i = 0; i < nr_dirs && !result; i++)
		result = add_dir(catalog, dirs[i], error);
	if (!result && !access(LOCAL_DIR, F_OK))
		result = add_dir(catalog, LOCAL_DIR, error);
	if (!result && find_shipped_dir(shipped))
		result = add_dir(catalog, shipped, error);
	if (!result && !catalog->dirs.count)
		return tp_fail(
			error, -ENOENT,
			"no event tables beside this program or in %s/events; copy the events folder there, or give --events-dir",
			TP_DATADIR);
	return result;
}

/* `names` ends in NULL. names[0] is the rule's own choice, or NULL for none. */
static void set_alias(struct tp_catalog *catalog, const char *alias,
		      uint32_t flag, const char *const *names)
{
	struct tp_event_kind *kind = NULL;

	for (size_t i = names[0] ? 0 : 1; names[i] && !kind; i++)
		kind = tp_catalog_find_named(catalog, names[i]);
	if (kind && !kind->alias) {
		kind->alias = alias;
		kind->flags |= flag;
	}
}

static void set_aliases(struct tp_catalog *catalog,
			const struct tp_cpu_rule *rule)
{
	const char *const cycles[] = {
		rule->cycles,	    "CYCLES",  "CPU_CYCLES",
		"CPU_CLK_UNHALTED", "CPU_CLK", NULL,
	};
	const char *const instructions[] = {
		rule->instructions, "INSTRUCTIONS", "INST_RETIRED",
		"INSN_EXECUTED",    NULL,
	};

	set_alias(catalog, "cycles", TICKPROF_COUNTER_CYCLES, cycles);
	set_alias(catalog, "instructions", TICKPROF_COUNTER_INSTRUCTIONS,
		  instructions);
}

static int fail_no_table(const struct tp_catalog *catalog, const char *type,
			 struct tp_error *error)
{
	struct tp_buffer known = { 0 };
	const char *previous = "";

	tp_vec_for_each(rule, &catalog->cpu_rules) {
		if (strcmp(rule->type, previous) != 0 &&
		    strcmp(rule->type, type) != 0)
			tp_put_format(&known, "%s%s",
				      known.size ? ", " : "; there are ",
				      rule->type);
		previous = rule->type;
	}
	tp_fail(error, -ENOENT, "no table of events for '%.200s'%s", type,
		tp_buffer_string(&known));
	tp_buffer_free(&known);
	return -ENOENT;
}

static bool is_path(const char *type)
{
	return type[0] == '/' || type[0] == '.';
}

/* A table's two files come from one folder. */
static bool find_table(const struct tp_catalog *catalog, const char *type,
		       char *dir)
{
	char path[PATH_MAX];

	if (is_path(type))
		return !tp_format_path(dir, "%s", type) &&
		       holds(dir, "events", path);
	if (!tp_catalog_locate(catalog, type, "events", dir))
		return false;
	*strrchr(dir, '/') = '\0';
	return true;
}

static int load_table(struct tp_catalog *catalog,
		      const struct tp_cpu_rule *rule, struct tp_error *error)
{
	struct tp_parser parser = { .catalog = catalog, .error = error };
	char dir[PATH_MAX], path[PATH_MAX];
	int result = 0;

	if (!find_table(catalog, rule->type, dir))
		return fail_no_table(catalog, rule->type, error);
	if (holds(dir, "unit_masks", path))
		result = parse_file(catalog, &tp_masks_grammar, path, error);
	if (!result && holds(dir, "events", path))
		result = parse_file(catalog, &tp_events_grammar, path, error);
	if (!result && !catalog->events.count)
		return tp_fail(error, -EINVAL, "%s:1: the table has no events",
			       path);
	if (!result)
		result = tp_check_mask_sets_used(&parser);
	catalog->cpu_type = rule->type;
	catalog->cpu_description = rule->description;
	set_aliases(catalog, rule);
	return result;
}

int tp_catalog_load_cpu(struct tp_catalog *catalog, const char *type,
			struct tp_error *error)
{
	struct tp_cpu_rule bare = { 0 };

	tp_vec_for_each(rule, &catalog->cpu_rules)
		if (!strcasecmp(rule->type, type))
			return load_table(catalog, rule, error);
	bare.type = tp_catalog_copy(catalog, type, strlen(type));
	bare.description = bare.type;
	if (!bare.type)
		return tp_fail_errno(error, -ENOMEM, "cannot load %s", type);
	return load_table(catalog, &bare, error);
}

int tp_catalog_load_machine(struct tp_catalog *catalog,
			    const struct tp_machine *machine,
			    struct tp_error *error)
{
	tp_vec_for_each(rule, &catalog->cpu_rules) {
		int result;

		if (!tp_machine_passes(machine, &rule->test))
			continue;
		result = load_table(catalog, rule, error);
		if (result)
			return result;
		break;
	}
	tp_vec_for_each(rule, &catalog->counter_rules)
		if (tp_machine_passes(machine, &rule->test) &&
		    !tp_catalog_find_named(catalog, rule->kind.name) &&
		    !tp_vec_push(&catalog->events, rule->kind))
			return tp_fail_errno(error, -ENOMEM,
					     "cannot load event tables");
	return 0;
}
