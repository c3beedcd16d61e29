/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * opcontrol's saved settings. OProfile's script ran this file as shell code;
 * we only ever read it as data.
 */
#ifndef TP_OPROFILE_DAEMONRC_H
#define TP_OPROFILE_DAEMONRC_H

#include "lib/base/buffer.h"
#include "lib/settings/settings.h"

struct tp_daemonrc {
	char session_dir[TP_SETTINGS_MAX_PATH];
	char events[TICKPROF_MAX_EVENTS][TP_SETTINGS_MAX_EVENT];
	uint32_t nr_events;
	uint32_t separate_lib;
	uint32_t separate_kernel;
	uint32_t separate_thread;
	uint32_t separate_cpu;
	char vmlinux[TP_SETTINGS_MAX_PATH];
	char image_filter[TP_SETTINGS_MAX_IMAGES];
	uint32_t buffer_size;
	uint32_t buffer_watershed;
	uint32_t cpu_buffer_size;
	uint32_t callgraph;
	char kernel_range[64];
};

void tp_daemonrc_init(struct tp_daemonrc *rc);
/*
 * Sets a key such as "CALLGRAPH". -ENOENT: there is no such key. -EINVAL: a bad
 * value; the error then says what is wanted, and the caller says of what.
 */
int tp_daemonrc_set(struct tp_daemonrc *rc, const char *name, const char *value,
		    struct tp_error *error);
/* Alters `text`. `file` is for messages. */
int tp_daemonrc_parse(struct tp_daemonrc *rc, char *text, const char *file,
		      const struct tp_log *log, struct tp_error *error);
void tp_daemonrc_format(const struct tp_daemonrc *rc, struct tp_buffer *out);

#endif
