// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/images.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/kernel_images.h"
#include "lib/base/vec.h"

#define GROWTH_BEFORE_PRUNING 1024
#define MAX_ANON_WINDOWS 64
#define MAX_EXTRAS_SIZE (64 << 10)

struct image {
	struct tp_image description;
	struct image_extras extras;
	bool replaced; /* another module now lies where this one did */
	uint8_t bytes[]; /* its build or content id, then its name */
};

/* A frame's offset has 32 bits, so anonymous memory is cut into windows. */
struct anon_window {
	uint32_t high_bits;
	uint32_t id;
};

struct images {
	TP_VEC(struct image *) by_id;
	size_t count_when_pruned;
	uint32_t next_private_id;
	TP_VEC(struct anon_window) anon_windows;
	int (*open)(void *data, uint32_t id);
	void *open_data;
};

struct images *images_new(void)
{
	struct images *images = calloc(1, sizeof(*images));

	if (images)
		images->next_private_id = TICKPROF_IMAGE_FIRST_PRIVATE;
	return images;
}

static void free_image(struct image *image)
{
	tp_buffer_free(&image->extras.sections);
	tp_buffer_free(&image->extras.symbols);
	free(image);
}

void images_free(struct images *images)
{
	if (!images)
		return;
	tp_vec_for_each(image, &images->by_id)
		free_image(*image);
	tp_vec_free(&images->by_id);
	tp_vec_free(&images->anon_windows);
	free(images);
}

/* Where the image with this id is, or would go. */
static size_t position_of(const struct images *images, uint32_t id)
{
	size_t low = 0, high = images->by_id.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (images->by_id.items[middle]->description.id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct image *find(const struct images *images, uint32_t id)
{
	size_t at = position_of(images, id);

	if (at == images->by_id.count ||
	    images->by_id.items[at]->description.id != id)
		return NULL;
	return images->by_id.items[at];
}

static void identify_elf(struct tp_elf *elf, struct tp_image *image,
			 uint8_t id[TP_ELF_MAX_BUILD_ID])
{
	int size = tp_elf_build_id(elf, id);

	if (size > 0)
		image->build_id = (struct tp_blob){ id, (size_t)size };
	else if (!tp_elf_content_id(elf, id))
		image->content_id =
			(struct tp_blob){ id, TP_ELF_CONTENT_ID_SIZE };
}

static void identify_file(int fd, struct tp_image *image,
			  uint8_t id[TP_ELF_MAX_BUILD_ID])
{
	struct tp_elf *elf;

	if (fd < 0 || tp_elf_open_fd(fd, &elf))
		return;
	identify_elf(elf, image, id);
	tp_elf_close(elf);
}

static struct image *copy_image(const struct tp_image *description)
{
	const struct tp_blob *id = description->build_id.size ?
					   &description->build_id :
					   &description->content_id;
	struct image *image = calloc(1, sizeof(*image) + id->size +
						strlen(description->name) + 1);

	if (!image)
		return NULL;
	image->description = *description;
	if (id->size)
		memcpy(image->bytes, id->data, id->size);
	image->description.build_id.data = image->bytes;
	image->description.content_id.data = image->bytes;
	image->description.name = (char *)image->bytes + id->size;
	stpcpy((char *)image->bytes + id->size, description->name);
	return image;
}

static void mark_replaced(struct images *images, const struct tp_image *module)
{
	tp_vec_for_each(item, &images->by_id) {
		const struct tp_image *old = &(*item)->description;

		/* Only the driver's sizes are exact. */
		if (old->kind == TICKPROF_IMAGE_MODULE &&
		    old->id < TICKPROF_IMAGE_FIRST_PRIVATE &&
		    !((old->flags | module->flags) &
		      TICKPROF_IMAGE_GENERATED) &&
		    old->base < module->base + module->size &&
		    module->base < old->base + old->size)
			(*item)->replaced = true;
	}
}

static struct image *build_image(struct tp_image *description, int fd)
{
	uint8_t id[TP_ELF_MAX_BUILD_ID];
	struct image_extras extras = { 0 };
	struct image *image;

	if (description->kind == TICKPROF_IMAGE_FILE)
		identify_file(fd, description, id);
	else
		kernel_image_inspect(description, id, &extras);
	image = copy_image(description);
	if (image) {
		image->extras = extras;
	} else {
		tp_buffer_free(&extras.sections);
		tp_buffer_free(&extras.symbols);
	}
	return image;
}

int images_add(struct images *images, const struct tp_image *description,
	       int fd)
{
	struct tp_image copy = *description;
	struct image *image, **slot;

	if (images->by_id.count >= IMAGES_MAX ||
	    (!copy.id && images->next_private_id > TICKPROF_FRAME_IMAGE_MASK))
		return -ENOSPC;
	if (!copy.id)
		copy.id = images->next_private_id++;
	if (find(images, copy.id))
		return -EEXIST;
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): it holds pointers */
	if (!tp_vec_reserve(&images->by_id, images->by_id.count + 1))
		return -ENOMEM;
	image = build_image(&copy, fd);
	if (!image)
		return -ENOMEM;
	if (copy.kind == TICKPROF_IMAGE_MODULE)
		mark_replaced(images, &copy);
	slot = images->by_id.items + position_of(images, copy.id);
	memmove(slot + 1, slot,
		(size_t)(images->by_id.items + images->by_id.count++ - slot) *
			sizeof(struct image *));
	*slot = image;
	return (int)copy.id;
}

int images_add_symbol(struct images *images, const struct tp_symbol *symbol)
{
	struct image *image = find(images, symbol->image);

	if (!image || image->extras.symbols.size > MAX_EXTRAS_SIZE)
		return image ? -ENOSPC : -ENOENT;
	image_extras_add_symbol(&image->extras, symbol);
	return image->extras.symbols.failed ? -ENOMEM : 0;
}

bool images_want_pruning(const struct images *images)
{
	return images->by_id.count >=
	       TP_MIN(images->count_when_pruned + GROWTH_BEFORE_PRUNING,
		      IMAGES_MAX);
}

void images_prune(struct images *images, bool (*keep)(void *data, uint32_t id),
		  void *data)
{
	size_t kept = 0;

	tp_vec_for_each(item, &images->by_id) {
		struct image *image = *item;

		if (image->replaced ||
		    (image->description.kind == TICKPROF_IMAGE_FILE &&
		     !keep(data, image->description.id)))
			free_image(image);
		else
			images->by_id.items[kept++] = image;
	}
	images->by_id.count = kept;
	images->count_when_pruned = kept;
}

int images_get(struct images *images, uint32_t id, struct tp_image *description)
{
	const struct image *image = find(images, id);

	if (!image)
		return -ENOENT;
	*description = image->description;
	return 0;
}

void images_set_opener(struct images *images,
		       int (*open)(void *data, uint32_t id), void *data)
{
	images->open = open;
	images->open_data = data;
}

uint64_t file_mtime_ns(const struct stat *status)
{
	return (uint64_t)status->st_mtim.tv_sec * TP_NS_PER_S +
	       (uint64_t)status->st_mtim.tv_nsec;
}

static bool is_same_file(const struct stat *status,
			 const struct tp_image *image)
{
	return S_ISREG(status->st_mode) &&
	       (uint64_t)status->st_size == image->size &&
	       file_mtime_ns(status) == image->mtime_ns;
}

int image_open_at(const struct tp_image *image, const char *path)
{
	struct stat status;
	int fd;

	/* Look first: merely opening a device can set it going. */
	if (stat(path, &status) || !is_same_file(&status, image))
		return -ESTALE;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (!fstat(fd, &status) && is_same_file(&status, image))
		return fd;
	close(fd);
	return -ESTALE;
}

int images_open(struct images *images, uint32_t id)
{
	const struct image *image = find(images, id);
	int fd = -ENOENT;

	if (!image || image->description.kind != TICKPROF_IMAGE_FILE)
		return -ENOENT;
	if (images->open)
		fd = images->open(images->open_data, id);
	if (fd < 0 && !(image->description.flags & TICKPROF_IMAGE_DELETED))
		fd = image_open_at(&image->description,
				   image->description.name);
	return fd;
}

const void *images_vdso(struct images *images, uint32_t id, size_t *size)
{
	const struct image *image = find(images, id);

	return image ? kernel_image_vdso(&image->description, size) : NULL;
}

static uint32_t anon_image(struct images *images, uint32_t high_bits)
{
	const struct tp_image image = {
		.kind = TICKPROF_IMAGE_ANON,
		.base = (uint64_t)high_bits << 32,
		.size = 1ULL << 32,
		.name = "[anon]",
	};
	struct anon_window window = { .high_bits = high_bits };
	int id;

	tp_vec_for_each(known, &images->anon_windows)
		if (known->high_bits == high_bits)
			return known->id;
	if (images->anon_windows.count == MAX_ANON_WINDOWS)
		return TICKPROF_IMAGE_UNKNOWN;
	id = images_add(images, &image, -1);
	window.id = (uint32_t)id;
	if (id < 0 || !tp_vec_push(&images->anon_windows, window))
		return TICKPROF_IMAGE_UNKNOWN;
	return window.id;
}

uint64_t images_anon_frame(struct images *images, uint64_t address,
			   uint64_t flags)
{
	return tp_frame_pack(anon_image(images, (uint32_t)(address >> 32)),
			     (uint32_t)address, flags);
}

int images_describe(struct images *images, uint32_t id,
		    struct tp_writer *writer)
{
	const struct image *image = find(images, id);
	int err;

	if (!image)
		return 0;
	err = tp_writer_image(writer, &image->description);
	return err ? err : image_extras_write(&image->extras, id, writer);
}
