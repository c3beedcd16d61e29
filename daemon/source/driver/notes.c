// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver's notes: the images, mappings and names that samples refer to. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "daemon/source/driver/driver.h"

/* The name that ends a note, or NULL if it doesn't end. */
static const char *name_in(const struct tickprof_record *note, size_t offset)
{
	const char *name = (const char *)note + offset;

	if (note->size <= offset || !memchr(name, 0, note->size - offset))
		return NULL;
	return name;
}

static int open_new_file(const struct driver_source *driver,
			 const struct tp_image *image)
{
	bool has_path = !(image->flags & TICKPROF_IMAGE_DELETED) &&
			image_is_at(image, image->name);
	unsigned long id = image->id;
	int fd = ioctl(driver->fd, TICKPROF_IOC_OPEN_IMAGE, id);

	if (!has_path)
		ioctl(driver->fd, TICKPROF_IOC_WANT_IMAGE, id);
	return fd < 0 && has_path ? image_open_at(image, image->name) : fd;
}

static void take_image(struct driver_source *driver,
		       const struct tickprof_image *note)
{
	struct tp_image image = {
		.name = name_in(&note->header,
				offsetof(struct tickprof_image, name)),
	};
	int fd = -1;

	if (!image.name || !note->id)
		return;
	image.id = note->id;
	image.kind = note->kind;
	image.flags = note->header.flags;
	image.base = note->base;
	image.size = note->size;
	image.mtime_ns = note->mtime_ns;
	if (image.kind == TICKPROF_IMAGE_KERNEL) {
		image.anchor_symbol = TICKPROF_ANCHOR_SYMBOL;
		image.anchor_address = driver->info.anchor_address;
	} else if (image.kind == TICKPROF_IMAGE_FILE) {
		fd = open_new_file(driver, &image);
		driver->last_image = TP_MAX(driver->last_image, image.id);
	}
	images_add(driver->source.images, &image, fd);
	if (fd >= 0)
		close(fd);
}

const struct driver_maps *driver_notes_maps(const struct driver_source *driver,
					    uint32_t id)
{
	for (size_t i = driver->maps.count; id && i--;)
		if (driver->maps.items[i].id == id)
			return &driver->maps.items[i];
	return NULL;
}

static void take_maps(struct driver_source *driver,
		      const struct tickprof_maps *note)
{
	struct driver_maps *maps;

	if (note->header.size < sizeof(*note) ||
	    note->nr_mappings > (note->header.size - sizeof(*note)) /
					sizeof(note->mappings[0]))
		return;
	if (!tp_vec_push(&driver->maps, (struct driver_maps){ .id = note->id }))
		return;
	maps = &driver->maps.items[driver->maps.count - 1];
	maps->round = driver->round;
	maps->partial = note->header.flags & TICKPROF_MAPS_PARTIAL;
	for (uint32_t i = 0; i < note->nr_mappings; i++)
		mappings_insert(&maps->mappings, &note->mappings[i]);
}

static void take_symbol(struct driver_source *driver,
			const struct tickprof_symbol *note,
			const struct source_sink *sink)
{
	struct tp_symbol symbol = {
		.name = name_in(&note->header,
				offsetof(struct tickprof_symbol, name)),
	};

	if (!symbol.name)
		return;
	symbol.image = note->image;
	symbol.offset = note->offset;
	symbol.size = note->size;
	images_add_symbol(driver->source.images, &symbol);
	sink->symbol(sink->data, &symbol);
}

static void take_notes(struct driver_source *driver, const uint64_t *words,
		       size_t size, const struct source_sink *sink)
{
	while (size >= sizeof(struct tickprof_record)) {
		const struct tickprof_record *note = (const void *)words;

		if (!note->size || note->size % 8 || note->size > size)
			return;
		if (note->type == TICKPROF_RECORD_IMAGE)
			take_image(driver, (const void *)words);
		else if (note->type == TICKPROF_RECORD_MAPS)
			take_maps(driver, (const void *)words);
		else if (note->type == TICKPROF_RECORD_SYMBOL)
			take_symbol(driver, (const void *)words, sink);
		size -= note->size;
		words += note->size / 8;
	}
}

void driver_notes_read(struct driver_source *driver,
		       const struct source_sink *sink)
{
	uint64_t words[TICKPROF_MAX_NOTE / 8];
	ssize_t size;

	ioctl(driver->fd, TICKPROF_IOC_SYNC, 0UL);
	while ((size = read(driver->fd, words, sizeof(words))) > 0)
		take_notes(driver, words, (size_t)size, sink);
}

static bool is_remembered(void *data, uint32_t id)
{
	const struct driver_source *driver = data;

	return id > driver->forgotten_up_to;
}

/* After two rounds, all samples and mappings from before FORGET have been read. */
static void prune_images(struct driver_source *driver)
{
	struct images *images = driver->source.images;

	if (driver->forgotten_up_to) {
		if ((int32_t)(driver->round - driver->prune_round) < 0 ||
		    images_are_kept(images))
			return;
		images_prune(images, is_remembered, driver);
		driver->forgotten_up_to = 0;
	} else if (images_want_pruning(images) &&
		   !ioctl(driver->fd, TICKPROF_IOC_FORGET_FILES, 0UL)) {
		driver->forgotten_up_to = driver->last_image;
		driver->prune_round = driver->round + 2;
	}
}

void driver_notes_end_round(struct driver_source *driver)
{
	size_t kept = 0;

	tp_vec_for_each(maps, &driver->maps) {
		if (maps->round == driver->round)
			driver->maps.items[kept++] = *maps;
		else
			mappings_clear(&maps->mappings);
	}
	driver->maps.count = kept;
	ioctl(driver->fd, TICKPROF_IOC_RELEASE_FILES, 0UL);
	images_end_round(driver->source.images);
	prune_images(driver);
	driver->round++;
}

void driver_notes_free(struct driver_source *driver)
{
	tp_vec_for_each(maps, &driver->maps)
		mappings_clear(&maps->mappings);
	tp_vec_free(&driver->maps);
}
