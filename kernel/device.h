/* SPDX-License-Identifier: GPL-2.0-or-later */
/* /dev/tickprof. include/uapi/tickprof.h describes its protocol. */
#ifndef TP_DEVICE_H
#define TP_DEVICE_H

int tp_device_init(void);
void tp_device_exit(void);

#endif
