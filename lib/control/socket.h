/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The control socket. It lives in a folder that only its user may enter:
 * $TICKPROF_RUN_DIR if set, else /run/tickprof for root, else one in /tmp.
 * Each end also checks who the other is. Descriptors are close-on-exec.
 */
#ifndef TP_CONTROL_SOCKET_H
#define TP_CONTROL_SOCKET_H

#include "lib/control/message.h"

struct tp_listener {
	int fd;
	int folder_fd; /* locked, which makes this the only daemon */
};

/* -EADDRINUSE: a daemon is running. A dead one's socket is replaced. */
int tp_control_listen(struct tp_listener *listener, struct tp_error *error);
void tp_control_unlisten(struct tp_listener *listener);
/* The same, but leaves the socket behind, which tells clients that we died. */
void tp_control_desert(struct tp_listener *listener);
/* Returns a descriptor; -EPERM for a caller who is another user. */
int tp_control_accept(const struct tp_listener *listener);

/* Returns a descriptor; -ENOENT: no daemon; -ECONNREFUSED: it has died. */
int tp_control_connect(struct tp_error *error);
int tp_control_pair(int fds[2], struct tp_error *error);

int tp_control_send(int fd, const struct tp_message *message);
/* Receives and checks one message. -EPIPE: the other end has closed. */
int tp_control_receive(int fd, struct tp_message *message);

#endif
