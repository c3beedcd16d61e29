/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * How regions and marks get from a program to tickprofd. Programs link libtickprof
 * statically, so a change here needs new names for the sockets.
 *
 * A process writes its finished regions into a ring of its own, a sealed memfd.
 * It sends that descriptor to each daemon that is recording. A daemon that starts
 * later finds the process's beacon, a socket that only bears a name, in
 * /proc/net/unix. Either way it is the kernel that says whose ring it is.
 *
 * The ring has no tail: each daemon keeps its own place, and writers never wait.
 */
#ifndef TICKPROF_REGIONS_H
#define TICKPROF_REGIONS_H

#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Abstract names. A digit follows the first; "PID-FD" the second. */
#define TP_RECORDER_NAME "tickprof-recorder1-"
#define TP_BEACON_NAME "tickprof-regions1-"
#define TP_MAX_RECORDERS 8
#define TP_RECORDER_SOCKET (SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC)

/* Linux has had seals since 3.17, but old C libraries lack their names. */
#define TP_F_ADD_SEALS 1033
#define TP_F_GET_SEALS 1034
#define TP_F_SEAL_SHRINK 0x2

#define TP_REGION_NAME_SIZE 40
#define TP_RING_REGIONS 2048
#define TP_MARK_TEXT_SIZE 128

struct tp_ring_region {
	uint32_t number; /* its position plus one, once it is written; else 0 */
	uint32_t tid; /* 0 for the process's first thread */
	uint64_t begin_ns; /* CLOCK_MONOTONIC */
	uint64_t end_ns;
	char name
		[TP_REGION_NAME_SIZE]; /* a longer one is cut, and has no NUL */
};

struct tp_region_ring {
	/*
	 * Regions are wanted until this second of CLOCK_MONOTONIC. Daemons renew it,
	 * and the process sets it to 0 once it has passed.
	 */
	uint32_t wanted_until_s;
	uint32_t head; /* the positions that writers have taken */
	uint32_t reserved[14];
	struct tp_ring_region regions[TP_RING_REGIONS];
};

/* A connection carries one of these: with a ring's descriptor, or as a mark. */
struct tp_recorder_message {
	uint64_t time_ns;
	char text[TP_MARK_TEXT_SIZE];
};

union tp_descriptor_space {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

/* Returns the length of the address. */
static inline socklen_t tp_recorder_address(struct sockaddr_un *address,
					    int index)
{
	*address = (struct sockaddr_un){ AF_UNIX, "\0" TP_RECORDER_NAME };
	address->sun_path[sizeof(TP_RECORDER_NAME)] = (char)('0' + index);
	return offsetof(struct sockaddr_un, sun_path) +
	       sizeof(TP_RECORDER_NAME) + 1;
}

/* Anyone can bind an abstract name, so trust only root and our own user. */
static inline bool tp_reach_recorder(int fd, int index)
{
	struct sockaddr_un address;
	socklen_t length = tp_recorder_address(&address, index);
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !connect(fd, (const struct sockaddr *)&address, length) &&
	       !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       (!peer.uid || peer.uid == geteuid());
}

/* Never blocks. `ring_fd` is -1 for a mark. Returns whether any daemon got it. */
static inline bool tp_tell_recorders(struct tp_recorder_message *message,
				     int ring_fd)
{
	union tp_descriptor_space control = {
		.header = { .cmsg_len = CMSG_LEN(sizeof(int)),
			    .cmsg_level = SOL_SOCKET,
			    .cmsg_type = SCM_RIGHTS },
	};
	struct iovec part = { message, sizeof(*message) };
	struct msghdr packet = { .msg_iov = &part, .msg_iovlen = 1 };
	bool was_heard = false;

	if (ring_fd >= 0) {
		memcpy(CMSG_DATA(&control.header), &ring_fd, sizeof(ring_fd));
		packet.msg_control = &control;
		packet.msg_controllen = sizeof(control);
	}
	for (int index = 0; index < TP_MAX_RECORDERS; index++) {
		int fd = socket(AF_UNIX, TP_RECORDER_SOCKET, 0);

		if (fd < 0)
			break;
		was_heard |= tp_reach_recorder(fd, index) &&
			     sendmsg(fd, &packet, MSG_NOSIGNAL) > 0;
		close(fd);
	}
	return was_heard;
}

#endif
