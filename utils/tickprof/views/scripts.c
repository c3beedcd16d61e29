// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/scripts.h"

#include <fnmatch.h>

/* A runtime gets a note if it has one in this many of the busy samples. */
#define SHARE_WORTH_A_NOTE 10U

static const struct runtime {
	const char *language;
	const char *files; /* its programs and libraries, for FNM_EXTMATCH */
	const char *remedy;
} runtimes[] = {
	{ "Python", "@(python|libpython)*([0-9.])?([dmt])?(.so*)",
	  "on x86-64 or arm64 run Python 3.12 or later with '-X perf', or else use 'python3 -m cProfile'" },
	{ "LuaJIT", "?(lib)luajit?([-.]*)",
	  "build it with -DLUAJIT_USE_PERFTOOLS to name its traces, or use 'luajit -jp'" },
	{ "Lua", "?(lib)lua*([-0-9.])?(.so*)",
	  "sample the script with a count hook, from debug.sethook()" },
	{ "JavaScript", "@(node|nodejs|libnode.so*)",
	  "run 'node --perf-basic-prof --interpreted-frames-native-stack'" },
	{ "Java", "@(java|libjvm.so)",
	  "run 'java -XX:+PreserveFramePointer', and once it is warm 'jcmd PID Compiler.perfmap'" },
};

#define NO_RUNTIME ARRAY_SIZE(runtimes)

static uint8_t runtime_of(const char *name)
{
	uint8_t index = 0;

	while (index < NO_RUNTIME &&
	       fnmatch(runtimes[index].files, name, FNM_EXTMATCH))
		index++;
	return index;
}

static bool has_generated_names(const struct tp_profile *profile)
{
	tp_vec_for_each(image, &profile->images)
		if (image->recorded.kind == TICKPROF_IMAGE_ANON &&
		    image->recorded.flags & TICKPROF_IMAGE_GENERATED)
			return true;
	return false;
}

struct usage {
	uint64_t total;
	uint64_t samples[NO_RUNTIME + 1];
};

/* A runtime may be a library in any program, or run its code in any library. */
static void add_row(struct usage *usage, const struct tp_profile *profile,
		    const uint8_t *by_image, const struct tp_profile_row *row)
{
	const struct tp_origin *origin = &profile->origins.items[row->origin];
	uint32_t process = profile->tasks.items[origin->task].process;
	uint32_t program = profile->processes.items[process].application;
	uint32_t leaf = tp_stack_frame(profile, row->stack);
	uint8_t runtime = by_image[profile->frames.items[leaf].image];

	if (tp_kind_of(origin->context)->is_idle)
		return;
	if (runtime == NO_RUNTIME && program != TP_NONE)
		runtime = by_image[program];
	usage->total += row->samples;
	usage->samples[runtime] += row->samples;
}

void facts_add_script_notes(struct facts *facts,
			    const struct tp_profile *profile)
{
	uint8_t *by_image = malloc(profile->images.count + 1);
	struct usage usage = { 0 };
	bool any = false;

	for (size_t i = 0; by_image && i < profile->images.count; i++) {
		by_image[i] = runtime_of(profile->images.items[i].name);
		any |= by_image[i] != NO_RUNTIME;
	}
	any = any && !has_generated_names(profile);
	for (size_t i = 0; any && i < profile->rows.count; i++)
		add_row(&usage, profile, by_image, &profile->rows.items[i]);
	free(by_image);
	for (size_t i = 0; usage.total && i < NO_RUNTIME; i++)
		if (usage.samples[i] * SHARE_WORTH_A_NOTE >= usage.total)
			tp_put_format(
				facts_add(facts, "Note"),
				"%s functions are not shown, only those of their runtime; %s",
				runtimes[i].language, runtimes[i].remedy);
}
