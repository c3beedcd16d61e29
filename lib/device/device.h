/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding, loading and opening the driver, with no need of depmod or udev. */
#ifndef TP_DEVICE_DEVICE_H
#define TP_DEVICE_DEVICE_H

#include <stdbool.h>

#include "kernel/uapi/tickprof.h"
#include "lib/base/error.h"

/*
 * Loads the module and makes the device's node if need be, and checks the
 * interface's version. Returns a non-blocking descriptor, or a negative errno:
 * -EBUSY if another program has the device.
 */
int tp_device_open(struct tickprof_info *info, struct tp_error *error);

bool tp_module_is_loaded(void);
/* Both succeed if there is nothing to do. */
int tp_module_load(struct tp_error *error);
int tp_module_unload(struct tp_error *error);
/* Finds tickprof.ko, beside this program first. `path` has PATH_MAX bytes. */
int tp_module_find(char *path);

/* The path, in PATH_MAX bytes, of a file in this program's own folder. */
int tp_path_beside_program(char *path, const char *name);

/* For the device alone: the driver's minor number, or a negative errno. */
int tp_module_minor(void);

#endif
