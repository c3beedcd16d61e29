/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding, loading and opening the driver, with no need of depmod or udev. */
#ifndef TP_DEVICE_DEVICE_H
#define TP_DEVICE_DEVICE_H

#include <stdbool.h>

#include "include/uapi/tickprof_boot.h"
#include "lib/base/error.h"

/*
 * Loads the module and makes the device's node if need be, and checks the
 * interface's version. Returns a non-blocking descriptor, or a negative errno:
 * -EBUSY if another program has the device.
 */
int tp_device_open(struct tickprof_info *info, struct tp_error *error);

/* Says that the boot's samples were written. `fate` is a TICKPROF_BOOT_*. */
int tp_device_boot_done(unsigned long fate, struct tp_error *error);

/* Both succeed if there is nothing to do. */
int tp_module_load(struct tp_error *error);
int tp_module_unload(struct tp_error *error);

/* The path, in PATH_MAX bytes, of a file in this program's own folder. */
int tp_path_beside_program(char *path, const char *name);

/* For the device alone: the driver's minor number, or a negative errno. */
int tp_module_minor(void);

#endif
