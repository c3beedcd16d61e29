// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/stack_end.h"

#include <string.h>

#include "include/uapi/tickprof.h"

static const char kernel_remedy[] =
	"build the kernel with CONFIG_FRAME_POINTER or its architecture's unwinder";
static const char generated_remedy[] =
	"generated code needs frame pointers; see if its JIT can keep them, as Java does with -XX:+PreserveFramePointer";
static const char go_remedy[] =
	"Go's stacks end at its vDSO calls, signals and callbacks from C, whatever is prepared or rebuilt; with perf_event also on its system stack, which the driver gets past";
static const char perf_remedy[] =
	"record with the driver: perf_event copies only the top of each stack";

struct stack_end describe_stack_end(uint32_t reason)
{
	static const struct stack_end ends[TICKPROF_NR_ENDS + 1] = {
		[TICKPROF_END_COMPLETE] = { "complete", "complete", "" },
		[TICKPROF_END_DEPTH] = { "depth", "deeper than the limit",
					 "record with a larger --depth" },
		[TICKPROF_END_NO_RULE] = { "no_rule", "no way out of this code",
					   "run 'tickprof prepare' on the unstripped file, or build it with -fasynchronous-unwind-tables or -fno-omit-frame-pointer; assembly needs unwind directives" },
		[TICKPROF_END_BAD_FRAME] = { "bad_frame",
					     "a frame failed a check",
					     "run 'tickprof prepare' on the unstripped file; assembly and coroutines need unwind directives" },
		[TICKPROF_END_UNREADABLE] = { "unreadable",
					      "the stack was not readable",
					      "turn swap off, or lock the program's stack in memory" },
		[TICKPROF_END_NO_COPY] = { "no_copy",
					   "no room for a stack copy",
					   "record for longer or at a lower --hz: copies are needed only until the code is learnt" },
		[TICKPROF_END_COPY_SHORT] = { "copy_short",
					      "larger than a stack copy",
					      "record for longer: each copy teaches a further part of the stack" },
		[TICKPROF_END_NO_MAPPINGS] = { "no_mappings",
					       "mappings were changing",
					       "a few are normal, during exec, exit and mmap" },
		[TICKPROF_END_KERNEL] = { "kernel",
					  "the kernel's unwinder gave up",
					  kernel_remedy },
		[TICKPROF_NR_ENDS] = { "other",
				       "a reason this version doesn't know",
				       "read the file with a newer tickprof" },
	};

	return ends[reason];
}

static bool is_from_perf(const struct tp_profile *profile)
{
	tp_vec_for_each(run, &profile->runs)
		if (!strcmp(run->settings.source, "perf"))
			return true;
	return false;
}

struct stack_end describe_cut(const struct tp_profile *profile,
			      const struct tp_cut *cut)
{
	const struct tp_profile_image *image =
		&profile->images.items[cut->image];
	struct stack_end end = describe_stack_end(cut->reason);
	bool lacks_rule = cut->reason == TICKPROF_END_NO_RULE ||
			  cut->reason == TICKPROF_END_BAD_FRAME;

	if (lacks_rule && image->in_kernel)
		end.remedy = kernel_remedy;
	else if (lacks_rule && image->recorded.kind == TICKPROF_IMAGE_ANON)
		end.remedy = generated_remedy;
	else if (lacks_rule && image->code && tp_code_is_go(image->code))
		end.remedy = go_remedy;
	else if (cut->reason == TICKPROF_END_COPY_SHORT &&
		 is_from_perf(profile))
		end.remedy = perf_remedy;
	return end;
}
