// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/stack_end.h"

#include "include/uapi/tickprof.h"

struct stack_end describe_stack_end(uint32_t reason, bool in_kernel)
{
	static const char kernel_remedy[] =
		"build the kernel with CONFIG_FRAME_POINTER or its architecture's unwinder";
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
	struct stack_end end = ends[reason];

	if (in_kernel && (reason == TICKPROF_END_NO_RULE ||
			  reason == TICKPROF_END_BAD_FRAME))
		end.remedy = kernel_remedy;
	return end;
}
