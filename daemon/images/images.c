// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/images/images.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/vec.h"

#define GROWTH_BEFORE_PRUNING 2048
#define MAX_ANON_REGIONS 64
#define MAX_EXTRAS_SIZE (64 << 10)
#define MAX_OPEN_FILES 256
#define IDLE_FILE_NS (3 * TP_NS_PER_S)

struct image {
	struct tp_image description;
	struct image_extras extras;
	struct tp_buffer code_segments;
	bool replaced; /* another module now lies where this one did */
	/* Nobody unmounts its file system, so the file may stay open. */
	bool may_stay_open;
	bool kept;
	bool used; /* since idle files were last closed */
	int fd; /* negative if it is not open */
	uint8_t bytes[]; /* its build or content id, then its name */
};

/* A frame's offset has 32 bits, so anonymous memory is cut into regions. */
struct anon_region {
	uint32_t high_bits;
	uint32_t id;
};

struct images {
	TP_VEC(struct image *) by_id;
	size_t count_when_pruned;
	uint32_t next_private_id;
	TP_VEC(struct anon_region) anon_regions;
	int (*open)(void *data, uint32_t id);
	void *open_data;
	uint32_t nr_open;
	bool any_kept;
	uint64_t closed_idle_ns;
	dev_t own_device; /* we keep the mount of our executable busy anyway */
};

struct images *images_new(void)
{
	struct images *images = calloc(1, sizeof(*images));
	struct stat own;

	if (!images)
		return NULL;
	images->next_private_id = TICKPROF_IMAGE_FIRST_PRIVATE;
	if (!stat("/proc/self/exe", &own))
		images->own_device = own.st_dev;
	return images;
}

static void close_file(struct images *images, struct image *image)
{
	if (image->fd < 0)
		return;
	close(image->fd);
	image->fd = -1;
	images->nr_open--;
}

static void free_image(struct images *images, struct image *image)
{
	close_file(images, image);
	tp_buffer_free(&image->extras.sections);
	tp_buffer_free(&image->extras.symbols);
	tp_buffer_free(&image->code_segments);
	free(image);
}

void images_free(struct images *images)
{
	if (!images)
		return;
	tp_vec_for_each(image, &images->by_id)
		free_image(images, *image);
	tp_vec_free(&images->by_id);
	tp_vec_free(&images->anon_regions);
	free(images);
}

/* Where the image with this id is, or would go. */
static size_t position_of(const struct images *images, uint32_t id)
{
	return tp_vec_bisect(image, &images->by_id,
			     (*image)->description.id < id);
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
			  uint8_t id[TP_ELF_MAX_BUILD_ID],
			  struct tp_buffer *segments)
{
	struct tp_elf *elf;

	if (fd < 0 || tp_elf_open_fd(fd, &elf))
		return;
	identify_elf(elf, image, id);
	tp_elf_put_code_segments(elf, segments);
	if (!segments->failed)
		image->code_segments =
			(struct tp_blob){ segments->data, segments->size };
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
	image->description.flags &= ~(uint32_t)TICKPROF_IMAGE_ON_ROOT;
	image->may_stay_open = description->flags & TICKPROF_IMAGE_ON_ROOT;
	image->fd = -1;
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
	struct tp_buffer segments = { 0 };
	struct image *image;

	if (description->kind == TICKPROF_IMAGE_FILE)
		identify_file(fd, description, id, &segments);
	else
		kernel_image_inspect(description, id, &extras);
	image = copy_image(description);
	if (image) {
		image->extras = extras;
		image->code_segments = segments;
	} else {
		tp_buffer_free(&segments);
		tp_buffer_free(&extras.sections);
		tp_buffer_free(&extras.symbols);
	}
	return image;
}

/* A stack may need the file after its path has gone. `fd` is only borrowed. */
static void stay_open(struct images *images, struct image *image, int fd)
{
	struct stat status;

	if (!image->may_stay_open && !fstat(fd, &status))
		image->may_stay_open = status.st_dev == images->own_device;
	if (!image->may_stay_open || images->nr_open == MAX_OPEN_FILES)
		return;
	image->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	image->used = true;
	images->nr_open += image->fd >= 0;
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
	if (copy.kind == TICKPROF_IMAGE_FILE && fd >= 0)
		stay_open(images, image, fd);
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
	return !images->any_kept &&
	       images->by_id.count >=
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
			free_image(images, image);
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

bool image_is_at(const struct tp_image *image, const char *path)
{
	struct stat status;

	return !stat(path, &status) && is_same_file(&status, image);
}

int image_open_at(const struct tp_image *image, const char *path)
{
	struct stat status;
	int fd;

	/* Look first: opening a device file can have side effects. */
	if (!image_is_at(image, path))
		return -ESTALE;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	if (!fstat(fd, &status) && is_same_file(&status, image))
		return fd;
	close(fd);
	return -ESTALE;
}

static int open_again(struct image *image)
{
	struct stat status;
	int fd;

	if (fstat(image->fd, &status) ||
	    !is_same_file(&status, &image->description))
		return -ESTALE;
	image->used = true;
	fd = fcntl(image->fd, F_DUPFD_CLOEXEC, 0);
	return fd < 0 ? -errno : fd;
}

int images_open(struct images *images, uint32_t id)
{
	struct image *image = find(images, id);
	int fd = -ENOENT;

	if (!image || image->description.kind != TICKPROF_IMAGE_FILE)
		return -ENOENT;
	if (image->fd >= 0)
		return open_again(image);
	if (images->open)
		fd = images->open(images->open_data, id);
	if (fd < 0 && !(image->description.flags & TICKPROF_IMAGE_DELETED))
		fd = image_open_at(&image->description,
				   image->description.name);
	if (fd >= 0)
		stay_open(images, image, fd);
	return fd;
}

bool images_keep(struct images *images, uint32_t id)
{
	struct image *image = find(images, id);

	images->any_kept = true;
	if (!image || image->description.kind != TICKPROF_IMAGE_FILE)
		return true;
	if (!image->kept && image->fd < 0 && image->may_stay_open &&
	    images->nr_open < MAX_OPEN_FILES) {
		int fd = images_open(images, id);

		if (fd >= 0)
			close(fd);
	}
	image->kept = true;
	return image->fd >= 0 ||
	       (image->may_stay_open &&
		!(image->description.flags & TICKPROF_IMAGE_DELETED));
}

void images_let_go(struct images *images)
{
	if (!images->any_kept)
		return;
	images->any_kept = false;
	tp_vec_for_each(image, &images->by_id)
		(*image)->kept = false;
}

bool images_are_kept(const struct images *images)
{
	return images->any_kept;
}

void images_end_round(struct images *images)
{
	uint64_t now_ns;

	if (!images->nr_open)
		return;
	now_ns = tp_clock_ns(CLOCK_MONOTONIC);
	if (now_ns - images->closed_idle_ns < IDLE_FILE_NS)
		return;
	images->closed_idle_ns = now_ns;
	tp_vec_for_each(item, &images->by_id) {
		struct image *image = *item;

		if (!image->used && !image->kept)
			close_file(images, image);
		image->used = false;
	}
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
	struct anon_region region = { .high_bits = high_bits };
	int id;

	tp_vec_for_each(known, &images->anon_regions)
		if (known->high_bits == high_bits)
			return known->id;
	if (images->anon_regions.count == MAX_ANON_REGIONS)
		return TICKPROF_IMAGE_UNKNOWN;
	id = images_add(images, &image, -1);
	region.id = (uint32_t)id;
	if (id < 0 || !tp_vec_push(&images->anon_regions, region))
		return TICKPROF_IMAGE_UNKNOWN;
	return region.id;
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
