// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/regions/callers.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/base/io.h"

#define MAX_CALLERS 128
#define MAX_SOCKET_LIST (4 << 20)
/* A caller sends its message straight after it connects. */
#define MAX_LOOKS 64
/* Time for another daemon that reads the same ring to renew the lease. */
#define LAST_LEASE_S 2

void caller_want(const struct caller *caller, uint32_t seconds)
{
	__atomic_store_n(
		&caller->ring->wanted_until_s,
		(uint32_t)(tp_clock_ns(CLOCK_MONOTONIC) / TP_NS_PER_S) +
			seconds,
		__ATOMIC_RELAXED);
}

void caller_let_go(struct caller *caller)
{
	if (caller->connection >= 0)
		close(caller->connection);
	if (caller->ring) {
		caller_want(caller, LAST_LEASE_S);
		munmap(caller->ring, sizeof(*caller->ring));
	}
	*caller = (struct caller){ .connection = -1 };
}

static bool is_sized_as_ring(int fd, struct stat *status)
{
	return !fstat(fd, status) && S_ISREG(status->st_mode) &&
	       status->st_size == sizeof(struct tp_region_ring);
}

/* A process that has gone already cannot show whose child it was. */
static bool is_followed(const struct callers *callers, uint32_t pid)
{
	return !callers->roots.count ||
	       tp_descends_from(pid, &callers->roots) ||
	       (kill((pid_t)pid, 0) && errno == ESRCH);
}

/* Closes `fd`. Only memory has seals, and this one rules out a SIGBUS. */
static void map_ring(const struct callers *callers, struct caller *caller,
		     int fd)
{
	int seals = fcntl(fd, TP_F_GET_SEALS);
	void *ring = MAP_FAILED;
	struct stat status;

	if (seals > 0 && seals & TP_F_SEAL_SHRINK &&
	    is_sized_as_ring(fd, &status) &&
	    is_followed(callers, caller->pid)) {
		bool is_new = true;

		tp_vec_for_each(other, &callers->list)
			is_new &= !other->ring || other->inode != status.st_ino;
		caller->inode = status.st_ino;
		if (is_new)
			ring = mmap(NULL, sizeof(*caller->ring),
				    PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	}
	caller->ring = ring == MAP_FAILED ? NULL : ring;
	close(fd);
}

/* The descriptor may be a device's, and merely opening one can set it going. */
static int open_ring_of(uint32_t pid, unsigned long number)
{
	struct stat status;
	char path[48];
	int place, fd = -1;

	snprintf(path, sizeof(path), "/proc/%u/fd/%lu", pid, number);
	place = open(path, O_PATH | O_CLOEXEC);
	if (place < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", place);
	if (is_sized_as_ring(place, &status) && !status.st_nlink)
		fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	close(place);
	return fd;
}

static void find_beacons(struct callers *callers)
{
	static const char sign[] = " @" TP_BEACON_NAME;
	struct tp_buffer sockets = { 0 };
	char *at = tp_read_file("/proc/net/unix", MAX_SOCKET_LIST, &sockets) ?
			   NULL :
			   (char *)sockets.data;

	while (at && callers->list.count < MAX_CALLERS &&
	       (at = strstr(at, sign))) {
		struct caller caller = {
			.pid = (uint32_t)strtoul(at + strlen(sign), &at, 10),
			.connection = -1,
		};
		int fd = *at == '-' ? open_ring_of(caller.pid,
						   strtoul(at + 1, &at, 10)) :
				      -1;

		if (fd >= 0)
			map_ring(callers, &caller, fd);
		if (!caller.ring)
			continue;
		caller.tail = caller.ring->head;
		if (!tp_vec_push(&callers->list, caller))
			caller_let_go(&caller);
	}
	tp_buffer_free(&sockets);
}

static int listen_on_a_free_name(void)
{
	int fd = socket(AF_UNIX, TP_RECORDER_SOCKET, 0);
	struct sockaddr_un address;

	if (fd < 0)
		return -1;
	for (int index = 0; index < TP_MAX_RECORDERS; index++) {
		socklen_t length = tp_recorder_address(&address, index);

		if (!bind(fd, (const struct sockaddr *)&address, length) &&
		    !listen(fd, MAX_CALLERS))
			return fd;
	}
	close(fd);
	return -1;
}

void callers_open(struct callers *callers, struct tp_pids roots,
		  bool finds_earlier)
{
	*callers = (struct callers){ .listener = listen_on_a_free_name(),
				     .roots = roots };
	if (finds_earlier)
		find_beacons(callers);
}

void callers_close(struct callers *callers)
{
	tp_vec_for_each(caller, &callers->list)
		caller_let_go(caller);
	tp_vec_free(&callers->list);
	if (callers->listener >= 0)
		close(callers->listener);
}

/* Returns whether the message has come, and is a mark. */
static bool hear(const struct callers *callers, struct caller *caller,
		 struct tp_recorder_message *message)
{
	union tp_descriptor_space control = { 0 };
	struct iovec part = { message, sizeof(*message) };
	struct msghdr packet = {
		.msg_iov = &part,
		.msg_iovlen = 1,
		.msg_control = &control,
		/* Its padding would have room for a second descriptor. */
		.msg_controllen = CMSG_LEN(sizeof(int)),
	};
	ssize_t size = recvmsg(caller->connection, &packet,
			       MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
	int fd;

	if (size < 0 && errno == EAGAIN && ++caller->nr_looks < MAX_LOOKS)
		return false;
	close(caller->connection);
	caller->connection = -1;
	if (control.header.cmsg_type != SCM_RIGHTS)
		return size == sizeof(*message) && message->text[0];
	memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	map_ring(callers, caller, fd);
	return false;
}

static bool accept_caller(const struct callers *callers, struct caller *caller)
{
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);
	int fd = accept4(callers->listener, NULL, NULL, SOCK_CLOEXEC);

	if (fd < 0)
		return false;
	getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
	*caller =
		(struct caller){ .pid = (uint32_t)peer.pid, .connection = fd };
	return true;
}

static bool is_gone(const struct caller *caller)
{
	return caller->connection < 0 && !caller->ring;
}

/* One that has exited stays only for the sake of its last samples, so it gives way. */
static bool admit(struct callers *callers, const struct caller *new)
{
	if (callers->list.count < MAX_CALLERS)
		return tp_vec_push(&callers->list, *new);
	tp_vec_for_each(caller, &callers->list) {
		if (caller->has_exited) {
			caller_let_go(caller);
			*caller = *new;
			return true;
		}
	}
	callers->nr_refused++;
	return false;
}

bool callers_answer(struct callers *callers,
		    void (*mark)(void *data,
				 const struct tp_recorder_message *message),
		    void *data)
{
	struct tp_recorder_message message;
	size_t count = 0, nr_new = 0;
	struct caller new;

	tp_vec_for_each(caller, &callers->list) {
		if (caller->connection >= 0 && hear(callers, caller, &message))
			mark(data, &message);
		if (!is_gone(caller))
			callers->list.items[count++] = *caller;
	}
	callers->list.count = count;
	for (; nr_new < MAX_CALLERS && accept_caller(callers, &new); nr_new++) {
		if (hear(callers, &new, &message))
			mark(data, &message);
		if (!is_gone(&new) && !admit(callers, &new))
			caller_let_go(&new);
	}
	return nr_new;
}
