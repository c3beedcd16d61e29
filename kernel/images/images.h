/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This folder as one object. space.h tells how its parts work together. */
#ifndef TP_IMAGES_IMAGES_H
#define TP_IMAGES_IMAGES_H

#include "kernel/images/layout.h"
#include "kernel/images/registry.h"
#include "kernel/images/space.h"

struct tp_images {
	struct tp_registry registry;
	struct tp_files *files;
	struct tp_layouts *layouts;
	struct tp_maps *maps;
	struct tp_modules *modules;
};

/*
 * `images` is all zeros. It borrows `workers`, and wakes `wait` when a
 * round is due. A failure leaves nothing to destroy.
 */
int tp_images_init(struct tp_images *images, struct workqueue_struct *workers,
		   wait_queue_head_t *wait);
/* Once no interrupt can use it. It leaves no work queued. */
void tp_images_destroy(struct tp_images *images);

/* Makes an all-zero `space` ready for one CPU. */
void tp_images_init_space(struct tp_images *images, struct tp_space *space);

/* Returns once the notes for all samples so far are queued. */
void tp_images_sync(struct tp_images *images);

#endif
