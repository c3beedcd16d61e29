// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/images/file.h"
#include "kernel/images/images.h"
#include "kernel/images/private.h"
#include "kernel/images/text.h"

/* Each part may queue work for, or post notes to, those that follow it. */
void tp_images_destroy(struct tp_images *images)
{
	tp_modules_destroy(images->modules);
	tp_maps_destroy(images->maps);
	tp_files_destroy(images->files);
	tp_layouts_destroy(images->layouts);
	tp_registry_destroy(&images->registry);
}

int tp_images_init(struct tp_images *images, struct workqueue_struct *workers,
		   wait_queue_head_t *wait)
{
	struct tp_registry *registry = &images->registry;

	tp_registry_init(registry, workers, wait);
	images->files = tp_files_create(registry);
	images->layouts = tp_layouts_create();
	images->maps = tp_maps_create(registry, images->files, images->layouts);
	if (images->files && images->layouts && images->maps &&
	    !tp_text_post(registry))
		images->modules = tp_modules_create(registry);
	if (images->modules)
		return 0;
	tp_images_destroy(images);
	return -ENOMEM;
}

void tp_images_init_space(struct tp_images *images, struct tp_space *space)
{
	tp_finder_init(&space->finder, images->files);
	space->maps = images->maps;
	space->layouts = images->layouts;
}

void tp_images_sync(struct tp_images *images)
{
	/* Mappings first: they can bring new files to light. */
	tp_maps_sync(images->maps);
	tp_files_sync(images->files);
	tp_modules_sync(images->modules);
	WRITE_ONCE(images->registry.notes.round_is_due, false);
}
