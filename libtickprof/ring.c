// SPDX-License-Identifier: LGPL-2.1-or-later
#include "libtickprof/ring.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>

/* MFD_CLOEXEC and MFD_ALLOW_SEALING, which old C libraries lack. */
#define MEMFD_FLAGS 0x3
/* For a daemon that has been sent the ring to take it up. */
#define FIRST_LEASE_S 30

/* A program may close every descriptor and use the numbers again. */
struct own_file {
	int fd;
	dev_t device;
	ino_t inode;
};

static uint32_t switch_on = 1, switch_off;
static struct own_file memory = { .fd = -1 }, beacon = { .fd = -1 };
static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;

uint32_t *tickprof_region_switch = &switch_on;
struct tp_region_ring *tickprof_region_ring;

static bool own(struct own_file *file, int fd)
{
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		return false;
	*file = (struct own_file){ fd, status.st_dev, status.st_ino };
	return true;
}

static void disown(struct own_file *file)
{
	struct stat status;

	if (file->fd >= 0 && !fstat(file->fd, &status) &&
	    status.st_dev == file->device && status.st_ino == file->inode)
		close(file->fd);
	file->fd = -1;
}

/* A child makes its own ring, or its regions would pass for its parent's. */
static void forget_ring(void)
{
	int saved_errno = errno;

	tickprof_region_switch = &switch_on;
	if (tickprof_region_ring)
		munmap(tickprof_region_ring, sizeof(*tickprof_region_ring));
	tickprof_region_ring = NULL;
	disown(&memory);
	disown(&beacon);
	pthread_mutex_init(&making, NULL);
	errno = saved_errno;
}

static struct tp_region_ring *map_new_ring(void)
{
	void *ring = MAP_FAILED;

	if (own(&memory, (int)syscall(SYS_memfd_create, "tickprof-regions",
				      MEMFD_FLAGS)) &&
	    !ftruncate(memory.fd, sizeof(struct tp_region_ring)) &&
	    !fcntl(memory.fd, TP_F_ADD_SEALS, TP_F_SEAL_SHRINK))
		ring = mmap(NULL, sizeof(struct tp_region_ring),
			    PROT_READ | PROT_WRITE, MAP_SHARED, memory.fd, 0);
	if (ring != MAP_FAILED)
		return ring;
	disown(&memory);
	return NULL;
}

static void light_beacon(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int length =
		snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1,
			 TP_BEACON_NAME "%d-%d", (int)getpid(), memory.fd);

	if (own(&beacon, socket(AF_UNIX, TP_RECORDER_SOCKET, 0)) &&
	    bind(beacon.fd, (const struct sockaddr *)&address,
		 (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 +
			     (size_t)length)))
		disown(&beacon);
}

/* The beacon comes first, so that a daemon which starts now finds one or the other. */
static void offer(struct tp_region_ring *ring)
{
	struct tp_recorder_message message = { 0 };
	struct timespec now;

	light_beacon();
	if (tp_tell_recorders(&message, memory.fd) &&
	    !clock_gettime(CLOCK_MONOTONIC, &now))
		ring->wanted_until_s = (uint32_t)now.tv_sec + FIRST_LEASE_S;
}

struct tp_region_ring *tickprof_make_ring(void (*after_fork)(void))
{
	static bool watches_forks;
	int saved_errno = errno, cancel_state;
	struct tp_region_ring *ring;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	pthread_mutex_lock(&making);
	ring = tickprof_region_ring;
	if (tickprof_region_switch == &switch_on) {
		watches_forks = watches_forks ||
				!(pthread_atfork(NULL, NULL, forget_ring) ||
				  pthread_atfork(NULL, NULL, after_fork));
		ring = watches_forks ? map_new_ring() : NULL;
		if (ring)
			offer(ring);
		__atomic_store_n(&tickprof_region_ring, ring, __ATOMIC_RELEASE);
		__atomic_store_n(&tickprof_region_switch,
				 ring ? &ring->wanted_until_s : &switch_off,
				 __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&making);
	pthread_setcancelstate(cancel_state, &cancel_state);
	errno = saved_errno;
	return ring;
}
