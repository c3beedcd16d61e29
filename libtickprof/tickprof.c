// SPDX-License-Identifier: LGPL-2.1-or-later
#include "include/tickprof.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#if __has_include(<sys/rseq.h>) && __GNUC__ >= 11
#include <sys/rseq.h>
#define HAVE_RSEQ
#endif

#include "libtickprof/hardware.h"

struct tickprof_handle {
	/* Where a thread finds its CPU, from its thread pointer. */
	ptrdiff_t cpu_offset;
	bool fast; /* that is known, and the counter can be read directly */
	uint32_t cpu;
	uint32_t access;
	unsigned long index;
	unsigned long mask;
	unsigned long previous_raw;
	uint64_t previous_value; /* from the driver */
	uint64_t total;
	uint32_t id;
	int fd; /* while it is open, the driver keeps the counter readable */
};

#ifdef HAVE_RSEQ

/* gcc has no __builtin_thread_pointer() for PowerPC. */
#if defined(__powerpc64__)
register char *thread_register __asm__("r13");
#define thread_pointer() thread_register
#elif defined(__powerpc__)
register char *thread_register __asm__("r2");
#define thread_pointer() thread_register
#else
#define thread_pointer() ((char *)__builtin_thread_pointer())
#endif

/* The kernel keeps the CPU's number in the area that glibc gave it for rseq. */
static bool find_cpu_offset(ptrdiff_t *offset)
{
	*offset = __rseq_offset + (ptrdiff_t)offsetof(struct rseq, cpu_id);
	return __rseq_size != 0;
}

static const volatile uint32_t *cpu_place(ptrdiff_t offset)
{
	return (void *)(thread_pointer() + offset);
}

#else

static bool find_cpu_offset(ptrdiff_t *offset)
{
	return false;
}

static const volatile uint32_t *cpu_place(ptrdiff_t offset)
{
	__builtin_unreachable();
}

#endif

static unsigned long delta_to(struct tickprof_handle *handle, unsigned long raw)
{
	unsigned long delta = (raw - handle->previous_raw) & handle->mask;

	handle->previous_raw = raw;
	return delta;
}

static enum tickprof_result add(struct tickprof_handle *handle, uint32_t cpu,
				uint64_t delta, uint64_t *count)
{
	bool stayed = cpu == handle->cpu;

	if (stayed)
		handle->total += delta;
	handle->cpu = cpu;
	*count = handle->total;
	return stayed ? TICKPROF_OK : TICKPROF_CPU_CHANGED;
}

static enum tickprof_result read_through_driver(struct tickprof_handle *handle,
						uint64_t *count)
{
	struct tickprof_shared_reading reading = { .id = handle->id };
	uint64_t previous = handle->previous_value;

	if (ioctl(handle->fd, TICKPROF_IOC_SHARED_READ, &reading)) {
		*count = handle->total;
		return TICKPROF_ERROR;
	}
	handle->previous_value = reading.value;
	return add(handle, reading.cpu, reading.value - previous, count);
}

/* Apart, so that the fast way needs no stack frame. */
static __attribute__((noinline)) enum tickprof_result
read_slowly(struct tickprof_handle *handle, uint64_t *count)
{
	unsigned long raw;
	int cpu;

	if (!handle) {
		*count = 0;
		return TICKPROF_NO_COUNTER;
	}
	if (!hardware_can_read(handle->access))
		return read_through_driver(handle, count);
	do {
		cpu = sched_getcpu();
		raw = hardware_read(handle->access, handle->index);
	} while (cpu != sched_getcpu());
	return add(handle, (uint32_t)cpu, delta_to(handle, raw), count);
}

enum tickprof_result tickprof_read(struct tickprof_handle *handle,
				   uint64_t *count)
{
	const volatile uint32_t *current_cpu;
	unsigned long raw;
	uint32_t cpu;

	if (!handle || !handle->fast)
		return read_slowly(handle, count);
	current_cpu = cpu_place(handle->cpu_offset);
	cpu = *current_cpu;
	raw = hardware_read(handle->access, handle->index);
	if (cpu != *current_cpu || cpu != handle->cpu)
		return read_slowly(handle, count);
	handle->total += delta_to(handle, raw);
	*count = handle->total;
	return TICKPROF_OK;
}

static enum tickprof_result find(struct tickprof_handle *handle,
				 const char *event)
{
	struct tickprof_shared_counter query = { 0 };
	size_t length = strlen(event);

	if (length >= sizeof(query.name))
		return TICKPROF_NO_COUNTER;
	memcpy(query.name, event, length + 1);
	handle->fd =
		open("/dev/" TICKPROF_SHARE_DEVICE_NAME, O_RDONLY | O_CLOEXEC);
	if (handle->fd < 0 ||
	    ioctl(handle->fd, TICKPROF_IOC_SHARED_FIND, &query))
		return errno == EMFILE || errno == ENFILE || errno == ENOMEM ?
			       TICKPROF_ERROR :
			       TICKPROF_NO_COUNTER;
	handle->id = query.id;
	handle->access = query.access;
	handle->index = query.index;
	/* A 32-bit program sees the low half of a wider counter. */
	handle->mask = (unsigned long)(UINT64_MAX >> (64 - query.width));
	handle->fast = hardware_can_read(query.access) &&
		       find_cpu_offset(&handle->cpu_offset);
	return TICKPROF_OK;
}

enum tickprof_result tickprof_open(struct tickprof_handle **handle,
				   const char *event)
{
	struct tickprof_handle *opened = calloc(1, sizeof(*opened));
	enum tickprof_result result;
	uint64_t ignored;

	*handle = NULL;
	if (!opened)
		return TICKPROF_ERROR;
	opened->fd = -1;
	result = find(opened, event);
	if (result != TICKPROF_OK) {
		tickprof_close(opened);
		return result;
	}
	tickprof_read(opened, &ignored);
	opened->total = 0;
	*handle = opened;
	return TICKPROF_OK;
}

void tickprof_close(struct tickprof_handle *handle)
{
	int saved_errno = errno;

	if (handle && handle->fd >= 0)
		close(handle->fd);
	free(handle);
	errno = saved_errno;
}
