// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/control/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME "control"
#define SOCKET_TYPE (SOCK_SEQPACKET | SOCK_CLOEXEC)
#define BACKLOG 16

struct place {
	struct sockaddr_un address;
	char folder[sizeof(((struct sockaddr_un *)0)->sun_path) -
		    sizeof(SOCKET_NAME)];
};

static int find_place(struct place *place, struct tp_error *error)
{
	const char *folder = getenv("TICKPROF_RUN_DIR");

	memset(place, 0, sizeof(*place));
	if (folder && strlen(folder) >= sizeof(place->folder))
		return tp_fail(
			error, -ENAMETOOLONG,
			"TICKPROF_RUN_DIR is too long for a socket: use at most %zu bytes",
			sizeof(place->folder) - 1);
	if (folder && *folder)
		stpcpy(place->folder, folder);
	else if (!geteuid() && !access("/run", W_OK))
		strcpy(place->folder, "/run/tickprof");
	else
		snprintf(place->folder, sizeof(place->folder),
			 "/tmp/.tickprof-%u", (unsigned int)geteuid());
	place->address.sun_family = AF_UNIX;
	snprintf(place->address.sun_path, sizeof(place->address.sun_path),
		 "%s/" SOCKET_NAME, place->folder);
	return 0;
}

static int fail_no_socket(struct tp_error *error)
{
	if (errno == ENOSYS || errno == EAFNOSUPPORT)
		return tp_fail(
			error, -errno,
			"this kernel has no local sockets; build it with CONFIG_NET and CONFIG_UNIX");
	return tp_fail_errno(error, -errno, "cannot make a socket");
}

static int lock_folder(const char *path, struct tp_error *error)
{
	struct stat status;
	int err = 0;
	int fd;

	if (mkdir(path, 0700) && errno != EEXIST)
		return tp_fail_errno(
			error, -errno,
			"cannot make %s (TICKPROF_RUN_DIR names another folder)",
			path);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return tp_fail_errno(error, -errno, "cannot open %s", path);
	if (fstat(fd, &status) || status.st_uid != geteuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH))
		err = tp_fail(
			error, -EPERM,
			"other users can write to %s; remove it, or set TICKPROF_RUN_DIR",
			path);
	else if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		err = tp_fail(
			error, -EADDRINUSE,
			"another tickprofd is running; end it with `tickctl shutdown`");
	if (err)
		close(fd);
	return err ? err : fd;
}

static int bind_privately(int fd, const struct sockaddr_un *address)
{
	mode_t mask = umask(0177);
	int result =
		bind(fd, (const struct sockaddr *)address, sizeof(*address));

	umask(mask);
	return result;
}

int tp_control_listen(struct tp_listener *listener, struct tp_error *error)
{
	struct place place;
	int err = find_place(&place, error);

	listener->fd = -1;
	listener->folder_fd = err ? err : lock_folder(place.folder, error);
	if (listener->folder_fd < 0)
		return listener->folder_fd;
	unlinkat(listener->folder_fd, SOCKET_NAME, 0);
	listener->fd = socket(AF_UNIX, SOCKET_TYPE | SOCK_NONBLOCK, 0);
	if (listener->fd < 0)
		err = fail_no_socket(error);
	else if (bind_privately(listener->fd, &place.address) ||
		 listen(listener->fd, BACKLOG))
		err = tp_fail_errno(error, -errno, "cannot listen on %s",
				    place.address.sun_path);
	if (err)
		tp_control_unlisten(listener);
	return err;
}

void tp_control_desert(struct tp_listener *listener)
{
	if (listener->folder_fd >= 0)
		close(listener->folder_fd);
	if (listener->fd >= 0)
		close(listener->fd);
	listener->fd = -1;
	listener->folder_fd = -1;
}

void tp_control_unlisten(struct tp_listener *listener)
{
	if (listener->folder_fd >= 0)
		unlinkat(listener->folder_fd, SOCKET_NAME, 0);
	tp_control_desert(listener);
}

static bool peer_is_us(int fd)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       peer.uid == geteuid();
}

int tp_control_accept(const struct tp_listener *listener)
{
	int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (peer_is_us(fd))
		return fd;
	close(fd);
	return -EPERM;
}

static int explain_refusal(int err, const char *path, struct tp_error *error)
{
	if (err == -EACCES || err == -EPERM)
		return tp_fail(error, -EACCES,
			       "%s belongs to another user; run this as root",
			       path);
	if (err == -ECONNREFUSED)
		return tp_fail(
			error, err,
			"tickprofd has died; what it had flushed is kept, and `tickctl start` goes on from there");
	if (err == -ENOENT)
		return tp_fail(error, err,
			       "tickprofd is not running; run `tickctl start`");
	return tp_fail_errno(error, err, "cannot reach tickprofd at %s", path);
}

int tp_control_connect(struct tp_error *error)
{
	struct place place;
	int err = find_place(&place, error);
	int fd;

	if (err)
		return err;
	fd = socket(AF_UNIX, SOCKET_TYPE, 0);
	if (fd < 0)
		return fail_no_socket(error);
	if (connect(fd, (const struct sockaddr *)&place.address,
		    sizeof(place.address)))
		err = -errno;
	else if (!peer_is_us(fd))
		err = -EPERM;
	if (!err)
		return fd;
	close(fd);
	return explain_refusal(err, place.address.sun_path, error);
}

int tp_control_pair(int fds[2], struct tp_error *error)
{
	if (socketpair(AF_UNIX, SOCKET_TYPE, 0, fds))
		return fail_no_socket(error);
	return 0;
}

int tp_control_send(int fd, const struct tp_message *message)
{
	if (message->overflowed)
		return -EMSGSIZE;
	/* The queue always has room for one message, unless the peer is stuck. */
	if (send(fd, message->bytes, message->size,
		 MSG_NOSIGNAL | MSG_DONTWAIT) < 0)
		return -errno;
	return 0;
}

int tp_control_receive(int fd, struct tp_message *message)
{
	ssize_t size;

	do
		size = recv(fd, message->bytes, sizeof(message->bytes),
			    MSG_TRUNC);
	while (size < 0 && errno == EINTR);
	if (size <= 0)
		return !size || errno == ECONNRESET ? -EPIPE : -errno;
	message->size = (size_t)size;
	message->overflowed = false;
	return tp_message_check(message);
}
