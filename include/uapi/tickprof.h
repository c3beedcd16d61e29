/* SPDX-License-Identifier: GPL-2.0-or-later WITH Linux-syscall-note */
/*
 * The interface of /dev/tickprof. An open file can configure a sampler; it then
 * owns it, and closing it stops sampling. Samplers share no ids, rings or notes.
 * Every structure has the same layout for 32-bit and 64-bit callers, in the
 * board's byte order.
 *
 * Samples arrive in one mapped ring per CPU. What they refer to (images and
 * mappings) is rare and is worked out in process context, so it arrives apart,
 * as notes from read(). To meet each definition before its use, a reader:
 *
 *   1. copies each ring's head and counters;
 *   2. calls TICKPROF_IOC_SYNC, and reads notes until EAGAIN;
 *   3. consumes each ring up to that head, and stores the new tail;
 *   4. ends the round with TICKPROF_IOC_RELEASE_FILES.
 *
 * On a CPU with a virtually tagged cache, such as ARMv5, step 1 sees only
 * what has been flushed. TICKPROF_IOC_SYNC flushes, so call it before step 1 too.
 *
 * A ring that is half full withholds further samples, and thins them as it must.
 * While a page says so, repeat these steps before ending the round, with a
 * TICKPROF_IOC_SYNC before step 1.
 *
 * poll() reports POLLIN when a round is due: a ring is filling, or new images
 * or stack copies are waiting. Those are announced in batches, within 100 ms.
 */
#ifndef _UAPI_TICKPROF_H
#define _UAPI_TICKPROF_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define TICKPROF_DEVICE_NAME "tickprof"

/* A new minor version only adds; a reader skips records it doesn't know. */
#define TICKPROF_ABI_MAJOR 2
#define TICKPROF_ABI_MINOR 0

#define TICKPROF_MAX_SAMPLERS 3
#define TICKPROF_MAX_HZ 100000
#define TICKPROF_MAX_DEPTH 1024
#define TICKPROF_MAX_EVENTS 8
#define TICKPROF_MAX_WEIGHTS (1 + 2 * TICKPROF_MAX_EVENTS)
#define TICKPROF_MAX_NOTE 16384
#define TICKPROF_MAX_NOTE_BACKLOG (1 << 20)
#define TICKPROF_MAX_RING_BYTES (64 << 20)
#define TICKPROF_MAX_PATH 4096
#define TICKPROF_MAX_MAPPINGS 64 /* in a stack copy or a MAPS note */
#define TICKPROF_COMM_SIZE 16
#define TICKPROF_SYMBOL_SIZE 512

/*
 * A frame is 64 bits: flags in the top byte, then a 24-bit image id and a
 * 32-bit offset from that image's base. With ANON or RAW, the low 56 bits are
 * a user address instead.
 */
#define TICKPROF_FRAME_EXACT (1ULL << 56) /* a pc, not a return address */
#define TICKPROF_FRAME_THUMB (1ULL << 57) /* bit 0 of the address is clear */
#define TICKPROF_FRAME_ANON (1ULL << 62) /* in memory that no file backs */
#define TICKPROF_FRAME_RAW (1ULL << 63) /* look it up in the sample's maps */
#define TICKPROF_FRAME_ADDRESS_MASK ((1ULL << 56) - 1)
#define TICKPROF_FRAME_IMAGE_SHIFT 32
#define TICKPROF_FRAME_IMAGE_MASK 0xffffffU

/* Image ids are never reused. The upper half is the reader's to assign. */
#define TICKPROF_IMAGE_UNKNOWN 0
#define TICKPROF_IMAGE_FIRST_PRIVATE 0x800000U

/* These three enumerations are also stored in sample files: only append. */
enum tickprof_image_kind {
	TICKPROF_IMAGE_NONE,
	TICKPROF_IMAGE_FILE, /* base + offset is a file offset */
	TICKPROF_IMAGE_KERNEL, /* from here on it is a run-time address */
	TICKPROF_IMAGE_MODULE, /* one text region of one load */
	TICKPROF_IMAGE_ANON,
	TICKPROF_IMAGE_VDSO, /* an offset into the vDSO or signal page */
};

enum tickprof_context {
	TICKPROF_CONTEXT_USER,
	TICKPROF_CONTEXT_KERNEL,
	TICKPROF_CONTEXT_SOFTIRQ,
	TICKPROF_CONTEXT_IRQS_OFF,
	TICKPROF_CONTEXT_IDLE,
	TICKPROF_CONTEXT_UNSEEN, /* only in files: time that no sample showed */
	/* These two are time off the CPU; see TICKPROF_CONFIG_WALL. */
	TICKPROF_CONTEXT_RUNNABLE,
	TICKPROF_CONTEXT_WAITING,
	TICKPROF_CONTEXT_WOKEN, /* a wait over again, with what ended it */
	TICKPROF_NR_CONTEXTS
};

/* Why a stack ends where it does. */
enum tickprof_stack_end {
	TICKPROF_END_COMPLETE,
	TICKPROF_END_DEPTH, /* the depth limit */
	TICKPROF_END_NO_RULE, /* no way is known to step out of this code */
	TICKPROF_END_BAD_FRAME, /* the next step failed a check */
	TICKPROF_END_UNREADABLE, /* the stack page is absent or off limits */
	TICKPROF_END_NO_COPY, /* no room to copy the stack for the reader */
	TICKPROF_END_COPY_SHORT, /* the stack is larger than its copy */
	TICKPROF_END_NO_MAPPINGS, /* the address space was busy or changing */
	TICKPROF_END_KERNEL, /* the kernel's unwinder gave up */
	TICKPROF_NR_ENDS
};

enum tickprof_loss {
	TICKPROF_LOSS_RING_FULL,
	TICKPROF_LOSS_NO_REGS,
	TICKPROF_LOSS_BAD_TAIL, /* the reader stored an impossible tail */
	TICKPROF_NR_LOSSES = 8 /* with room to grow */
};

/* The instruction set and word size of a user task. */
enum tickprof_abi {
	TICKPROF_ABI_OTHER,
	TICKPROF_ABI_ARM,
	TICKPROF_ABI_ARM64,
	TICKPROF_ABI_RISCV64,
	TICKPROF_ABI_MIPS32,
	TICKPROF_ABI_X86_64,
	TICKPROF_ABI_I386,
	TICKPROF_ABI_RISCV32,
	TICKPROF_ABI_POWERPC32,
	TICKPROF_ABI_LOONGARCH64,
};

enum tickprof_record_type {
	TICKPROF_RECORD_PAD, /* ring: fills it to its end, so none wraps */
	TICKPROF_RECORD_SAMPLE, /* ring */
	TICKPROF_RECORD_IMAGE, /* note */
	TICKPROF_RECORD_MAPS, /* note */
	TICKPROF_RECORD_SYMBOL, /* note */
	TICKPROF_RECORD_PROCESS, /* ring */
};

struct tickprof_record {
	__u16 type;
	__u16 flags;
	__u32 size; /* with this header; a multiple of 8 */
};

#define TICKPROF_SAMPLE_DEFERRED 0x1 /* named from an earlier or later look */
#define TICKPROF_SAMPLE_THROTTLED 0x2 /* taken at a lowered rate */
/* The first look at a wait. Its periods may be those of earlier waits. */
#define TICKPROF_SAMPLE_GLIMPSE 0x8
#define TICKPROF_SAMPLE_COPY 0x100 /* a stack copy follows the frames */
/* As TICKPROF_MAPS_PARTIAL, of the copy. */
#define TICKPROF_SAMPLE_PARTIAL 0x200
/* The copy may not be enough for a whole stack: teach its rules at once. */
#define TICKPROF_SAMPLE_URGENT 0x400
/*
 * The first frames are none, but the name of the task that had the CPU which
 * this one wanted. The name is empty if that is not known.
 */
#define TICKPROF_SAMPLE_HOLDER 0x800
#define TICKPROF_HOLDER_FRAMES (TICKPROF_COMM_SIZE / 8)
/*
 * With TICKPROF_CONTEXT_WOKEN the name is the waker's. The frames of the task's
 * wait follow, then this one, and then any of the waker's. The stack's end, copy
 * and mappings are the waker's too.
 */
#define TICKPROF_FRAME_WAKER 0xffffffffULL

struct tickprof_task {
	__u32 pid; /* the thread group */
	__u32 tid;
	char comm
		[TICKPROF_COMM_SIZE]; /* a script's name replaces its interpreter's */
	/*
	 * The image of the process's executable. It is unknown for a kernel
	 * thread, and late in an exit, when the kernel has let go of the file.
	 * Samples with the same pid and exec_id are of the same program.
	 */
	__u32 application;
	__u32 exec_id;
};

/*
 * A stack is the record's own frames, and then the `nr_shared` outermost frames
 * of the last stack in the same ring. A sample with no frames has no stack.
 * Shared frames are never ANON or RAW.
 */
struct tickprof_sample {
	struct tickprof_record header;
	__u64 time_ns; /* CLOCK_MONOTONIC */
	struct tickprof_task task;
	__u16 maps; /* the MAPS note for RAW frames and the copy, or 0 */
	__u16 nr_frames;
	__u16 nr_shared;
	__u8 context;
	__u8 stack_end;
	/*
	 * The weights: periods, then each event's full and window deltas. Then
	 * the frames, innermost first. Then perhaps a tickprof_stack_copy.
	 */
	__u64 data[];
};

#define TICKPROF_NR_FOREBEARS 4
#define TICKPROF_MAX_ARGUMENT_BYTES 256

/* Follows a CPU's first sample of a process, and now and then a later one. */
struct tickprof_process {
	struct tickprof_record header;
	__u64 start_ns;
	__u32 pid;
	__u32 forebears
		[TICKPROF_NR_FOREBEARS]; /* its parent first; then zeroes */
	__u32 argument_bytes; /* 0 without TICKPROF_CONFIG_ARGUMENTS */
	char interpreter
		[TICKPROF_COMM_SIZE]; /* both are empty but for a script */
	char script[TICKPROF_COMM_SIZE];
	char arguments[]; /* each ends in NUL, unless the last is cut */
};

#define TICKPROF_IMAGE_DELETED 0x1 /* its path now leads elsewhere, if at all */
#define TICKPROF_IMAGE_INIT 0x2 /* a module's init text */
#define TICKPROF_IMAGE_COMPAT 0x4 /* the vDSO of 32-bit tasks */
#define TICKPROF_IMAGE_GENERATED 0x8 /* a "module" for BPF and trampolines */
/* A file on the root mount, which nobody will try to unmount. Only in notes. */
#define TICKPROF_IMAGE_ON_ROOT 0x8000

struct tickprof_image {
	struct tickprof_record header;
	__u32 id;
	__u32 kind;
	__u64 base;
	__u64 size; /* of the file or the region */
	__u64 mtime_ns;
	char name[]; /* a path, a module's name or "[vdso]", ending in NUL */
};

struct tickprof_mapping {
	__u64 start;
	__u64 end;
	__u64 offset; /* of start, from the image's base */
	__u32 image; /* TICKPROF_IMAGE_UNKNOWN for anonymous memory */
	__u32 reserved;
};

/* Some of the code that the samples need may be left out. */
#define TICKPROF_MAPS_PARTIAL 0x1

/*
 * Executable mappings, for samples that could not look at them. Only
 * samples older than the note use it, so a reader may forget it after one more
 * round.
 */
struct tickprof_maps {
	struct tickprof_record header;
	__u32 id;
	__u32 nr_mappings;
	struct tickprof_mapping mappings[];
};

/* A function that was hit, in module text that is about to be freed. */
struct tickprof_symbol {
	struct tickprof_record header;
	__u32 image;
	__u32 offset;
	__u32 size;
	__u32 reserved;
	char name[];
};

/* The first page of a ring's mapping. Positions count bytes, and wrap. */
struct tickprof_ring_page {
	__u32 sequence; /* odd while the fields down to lost[] change */
	__u32 head;
	__u64 taken; /* = delivered + the sum of lost[] */
	__u64 delivered;
	__u64 lost[TICKPROF_NR_LOSSES];
	__u32 withholding; /* more samples wait, until the tail is at the head */
	__u32 reserved[9];
	__u32 tail; /* the reader's, on a cache line of its own */
	__u32 reserved_tail;
};

#define TICKPROF_FEATURE_HIGH_RES 0x1
#define TICKPROF_FEATURE_KALLSYMS 0x2
#define TICKPROF_FEATURE_KERNEL_STACKS 0x4
#define TICKPROF_FEATURE_USER_STACKS 0x8
#define TICKPROF_FEATURE_PREEMPT_RT 0x10
#define TICKPROF_FEATURE_SPANS 0x20

/* The exported symbol whose address gives away the kernel's load offset. */
#define TICKPROF_ANCHOR_SYMBOL "init_task"

struct tickprof_info {
	__u16 abi_major;
	__u16 abi_minor;
	__u32 features;
	__u32 nr_cpus; /* one more than the highest possible CPU */
	__u32 tick_ns;
	__u32 word_size; /* the kernel's, in bytes */
	__u32 reserved0;
	__u64 anchor_address;
	__u64 reserved[4];
};

#define TICKPROF_CONFIG_TICK 0x1 /* ride the kernel's tick */
#define TICKPROF_CONFIG_RULES 0x2 /* the reader finishes walks and teaches */
#define TICKPROF_CONFIG_CHILDREN_ONLY 0x4 /* leave follow_pid itself out */
#define TICKPROF_CONFIG_BOOT 0x8 /* see tickprof_boot.h */
/*
 * Also sample threads while they are off the CPU. Such a sample may be in any
 * CPU's ring. It stands for its periods up to its time, which may be seconds.
 */
#define TICKPROF_CONFIG_WALL 0x10
#define TICKPROF_CONFIG_ARGUMENTS 0x80 /* see struct tickprof_process */

/* Zero asks for the default. The driver writes back what it chose. */
struct tickprof_config {
	__u32 flags;
	__u32 hz;
	__u32 depth;
	__u32 follow_pid; /* sample only this process and its descendants */
	__u32 ring_bytes; /* per CPU; a power of two */
	__u32 copy_bytes; /* the most of one stack to copy */
	__u32 rule_cache_bytes;
	__u32 max_overhead_permille; /* past this, the rate is lowered */
	/* Set by the driver: */
	__u32 period_ns; /* the mean */
	__u32 nr_weights;
	__u32 ring_stride; /* a CPU's ring is mapped at offset cpu * stride */
	__u32 ring_data_offset; /* from the start of that mapping */
	/* Set by the caller again: */
	__u32 idle_hz; /* slow to this on an idle CPU; by default, don't */
	__u32 duration_ms; /* sample for only so long after each start */
	__u32 reserved[6];
};

struct tickprof_name_query {
	__u32 image; /* the kernel or a module */
	__u32 offset; /* in: an address; out: its function's start */
	__u32 size;
	__u32 reserved;
	char name[TICKPROF_SYMBOL_SIZE];
};

/* What sampling has cost since the last TICKPROF_IOC_PACE, and the next rate. */
struct tickprof_pace {
	/*
	 * In: from now on, sample at most one period in so many. Out: the
	 * longest stride that any CPU had until now.
	 */
	__u32 stride;
	__u32 reserved;
	__u64 interrupt_ns; /* out: on the CPU where it was most */
	__u64 worker_ns; /* out */
};

/*
 * A process's totals over all its threads, past and present, without its children.
 * The four counts wrap at the kernel's word size.
 */
struct tickprof_usage {
	__u32 pid; /* in */
	__u32 ended; /* its last thread has begun to exit */
	__u64 cpu_ns;
	__u64 voluntary_switches;
	__u64 involuntary_switches;
	__u64 minor_faults;
	__u64 major_faults;
};

#define TICKPROF_IOC_TYPE 0xBF
#define TICKPROF_IOC_INFO _IOR(TICKPROF_IOC_TYPE, 0x00, struct tickprof_info)
/*
 * Once for each open file, after any counters have been chosen.
 *
 *   EBUSY   there are TICKPROF_MAX_SAMPLERS already, or their overheads would add
 *           up to over 1000 permille, or the boot's samples are uncollected
 *   EEXIST  this and another both have follow_pid without CHILDREN_ONLY
 */
#define TICKPROF_IOC_CONFIGURE \
	_IOWR(TICKPROF_IOC_TYPE, 0x01, struct tickprof_config)
#define TICKPROF_IOC_START _IO(TICKPROF_IOC_TYPE, 0x02)
#define TICKPROF_IOC_STOP _IO(TICKPROF_IOC_TYPE, 0x03)
/* Waits until the notes for all samples so far can be read. */
#define TICKPROF_IOC_SYNC _IO(TICKPROF_IOC_TYPE, 0x04)
#define TICKPROF_IOC_NAME \
	_IOWR(TICKPROF_IOC_TYPE, 0x05, struct tickprof_name_query)
/*
 * Returns a read-only descriptor for the image whose id is the argument. The
 * driver holds a file from its note until the reader has had its round, or for
 * a few seconds at most, so that no mount is kept busy.
 */
#define TICKPROF_IOC_OPEN_IMAGE _IO(TICKPROF_IOC_TYPE, 0x06)
/* Ends a round: drops the files of the notes that have been read. */
#define TICKPROF_IOC_RELEASE_FILES _IO(TICKPROF_IOC_TYPE, 0x07)
/* From now on, files that are hit get new ids and new notes. */
#define TICKPROF_IOC_FORGET_FILES _IO(TICKPROF_IOC_TYPE, 0x08)
#define TICKPROF_IOC_PACE _IOWR(TICKPROF_IOC_TYPE, 0x09, struct tickprof_pace)
/*
 * The reader cannot open this image by its path. From now on the driver also
 * holds the file whenever a stack copy or a MAPS note mentions it.
 */
#define TICKPROF_IOC_WANT_IMAGE _IO(TICKPROF_IOC_TYPE, 0x0a)
/*
 * With TICKPROF_CONFIG_WALL: writes the samples of the waits that are still going
 * on, as TICKPROF_IOC_STOP does. Otherwise they may come up to 4 s late.
 */
#define TICKPROF_IOC_SETTLE _IO(TICKPROF_IOC_TYPE, 0x0b)
/*
 * Needs no sampler. The first call gives a pid, or gets ESRCH. Later ones give 0,
 * or get EALREADY, and are answered for that process even after it has gone.
 */
#define TICKPROF_IOC_USAGE _IOWR(TICKPROF_IOC_TYPE, 0x0c, struct tickprof_usage)
/*
 * The argument is a pid: from now on, sample that process and its descendants as
 * well as follow_pid's. EINVAL: there is no follow_pid, or it is for children
 * only. EOPNOTSUPP: the process has set its RLIMIT_LOCKS, which the driver needs.
 */
#define TICKPROF_IOC_FOLLOW _IO(TICKPROF_IOC_TYPE, 0x0f)
/* From 0x10 are rules, from 0x20 counters, from 0x30 spans, from 0x40 boot. */

#endif
