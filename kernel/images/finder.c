// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/hash.h>

#include "kernel/images/file.h"
#include "kernel/images/finder.h"

/* Bounds the time for a stack that points into a great many mappings. */
#define MAX_LOOKUPS 256

/* Leave the rest of a listing for code. */
#define MAX_OTHER_RANGES (TICKPROF_MAX_MAPPINGS / 2)

void tp_finder_init(struct tp_finder *finder, struct tp_files *files)
{
	finder->files = files;
	finder->file_epoch = tp_files_epoch(files);
}

const struct tp_known_file *tp_finder_identify(struct tp_finder *finder,
					       struct file *file)
{
	const struct inode *inode = file_inode(file);
	struct tp_known_file *known =
		&finder->recent[hash_32(inode->i_ino, TP_FINDER_FILE_BITS)];
	struct tp_file_key key = tp_file_key_of(inode);

	/* After a failure the epoch is 0, so the next call tries again. */
	if (unlikely(known->epoch != READ_ONCE(*finder->file_epoch) ||
		     !tp_same_file(&known->key, &key)))
		tp_files_identify(finder->files, file, known);
	return known;
}

/* The file whose offsets name this mapping's code, or NULL. */
static struct file *code_file_of(const struct vm_area_struct *vma)
{
	const unsigned long shared_write = VM_SHARED | VM_WRITE;
	unsigned long pages = (vma->vm_end - vma->vm_start) >> PAGE_SHIFT;
	struct file *file = vma->vm_file;

	/* Code that is being written through its mapping is a JIT's. */
	if (!file || !S_ISREG(file_inode(file)->i_mode) ||
	    (vma->vm_flags & shared_write) == shared_write)
		return NULL;
	/* A frame has 32 bits for the offset. */
	if (vma->vm_pgoff + pages > 1UL << (32 - PAGE_SHIFT))
		return NULL;
	return file;
}

void tp_finder_describe(struct tp_finder *finder, struct vm_area_struct *vma,
			struct tp_code_range *range)
{
	struct file *file = code_file_of(vma);
	u32 offset = vma->vm_pgoff << PAGE_SHIFT;
	u32 image;

	if (likely(file)) {
		const struct tp_known_file *known =
			tp_finder_identify(finder, file);

		image = known->image;
		range->permanent =
			known->is_runtime ||
			file == rcu_access_pointer(vma->vm_mm->exe_file);
	} else {
		image = tp_files_special(finder->files, vma);
		range->permanent = image;
	}
	range->start = vma->vm_start;
	range->size = vma->vm_end - vma->vm_start;
	range->readable = tp_vma_is_ordinary(vma);
	if (likely(image))
		range->frame =
			(u64)image << TICKPROF_FRAME_IMAGE_SHIFT | offset;
	else if (file)
		range->frame = TICKPROF_FRAME_RAW | range->start;
	else
		range->frame = TICKPROF_FRAME_ANON | range->start;
}

static u32 image_of(const struct tp_code_range *range)
{
	if (range->frame & (TICKPROF_FRAME_ANON | TICKPROF_FRAME_RAW))
		return TICKPROF_IMAGE_UNKNOWN;
	return range->frame >> TICKPROF_FRAME_IMAGE_SHIFT;
}

/* NULL if the listing is full. */
static struct tp_code_range *make_room(struct tp_listing *listing,
				       unsigned int index)
{
	struct tp_code_range *range = &listing->ranges[index];

	if (listing->count == TICKPROF_MAX_MAPPINGS)
		return NULL;
	if (index < listing->count)
		memmove(range + 1, range,
			(listing->count - index) * sizeof(*range));
	listing->count++;
	return range;
}

static bool add_code(struct tp_listing *listing, unsigned int index,
		     struct tp_finder *finder, struct vm_area_struct *vma)
{
	struct tp_code_range *range = make_room(listing, index);

	if (!range)
		return false;
	tp_finder_describe(finder, vma, range);
	if (vma->vm_file && image_of(range))
		tp_files_hold_if_wanted(finder->files, vma->vm_file,
					image_of(range));
	return true;
}

bool tp_listing_add_all(struct tp_listing *listing, struct tp_finder *finder,
			struct mm_struct *mm, int max_mappings)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;

	if (mm->map_count > max_mappings)
		return false;
	for_each_vma(iterator, vma) {
		if (vma->vm_flags & VM_EXEC &&
		    !add_code(listing, listing->count, finder, vma)) {
			listing->count = 0;
			return false;
		}
	}
	return true;
}

/* The first range that ends above `address`. */
static unsigned int index_for(const struct tp_listing *listing,
			      unsigned long address)
{
	unsigned int low = 0, high = listing->count;

	while (low < high) {
		unsigned int middle = (low + high) / 2;
		const struct tp_code_range *range = &listing->ranges[middle];

		if (range->start + range->size <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Notes that there is no code from `start` to `end`, if there is room. */
static void add_other(struct tp_listing *listing, unsigned int index,
		      unsigned long start, unsigned long end)
{
	struct tp_code_range *range = &listing->ranges[index];

	if (index < listing->count && !range->frame && range->start <= end)
		end = range->start + range->size;
	else if (listing->count < MAX_OTHER_RANGES)
		make_room(listing, index);
	else
		return;
	*range = (struct tp_code_range){ .start = start, .size = end - start };
}

static noinline void look_up(struct tp_listing *listing, unsigned int index,
			     struct tp_finder *finder, struct mm_struct *mm,
			     unsigned long address)
{
	struct vm_area_struct *vma = tp_vma_find(mm, address);

	if (!vma)
		add_other(listing, index, address, ULONG_MAX);
	else if (address < vma->vm_start)
		add_other(listing, index, address, vma->vm_start);
	else if (!(vma->vm_flags & VM_EXEC))
		add_other(listing, index, vma->vm_start, vma->vm_end);
	else if (!add_code(listing, index, finder, vma))
		listing->partial = true;
}

void tp_listing_add_words(struct tp_listing *listing, struct tp_finder *finder,
			  struct mm_struct *mm, const void *words,
			  unsigned int count, unsigned int word_size,
			  unsigned long mask)
{
	unsigned long last_start = 0, last_size = 0, limit = TASK_SIZE;
	unsigned int nr_lookups = 0;

	for (; count; count--, words += word_size) {
		unsigned long address = mask & (word_size == sizeof(long) ?
							*(const long *)words :
							*(const u32 *)words);
		const struct tp_code_range *range;
		unsigned int index;

		if (address - PAGE_SIZE >= limit - PAGE_SIZE ||
		    address - last_start < last_size)
			continue;
		index = index_for(listing, address);
		range = &listing->ranges[index];
		if (index < listing->count && range->start <= address) {
			last_start = range->start;
			last_size = range->size;
		} else if (nr_lookups++ < MAX_LOOKUPS &&
			   listing->count < TICKPROF_MAX_MAPPINGS) {
			look_up(listing, index, finder, mm, address);
		} else {
			listing->partial = true;
			return;
		}
	}
}

unsigned int tp_listing_finish(struct tp_listing *listing)
{
	unsigned int kept = 0, i;

	for (i = 0; i < listing->count; i++) {
		const struct tp_code_range *range = &listing->ranges[i];

		if (range->frame & TICKPROF_FRAME_RAW)
			listing->partial = true;
		else if (range->frame)
			listing->ranges[kept++] = *range;
	}
	listing->count = kept;
	return kept;
}

void tp_listing_write(const struct tp_listing *listing,
		      struct tickprof_mapping *to)
{
	unsigned int i;

	for (i = 0; i < listing->count; i++) {
		const struct tp_code_range *range = &listing->ranges[i];

		to[i].start = range->start;
		to[i].end = range->start + range->size;
		to[i].image = image_of(range);
		to[i].offset =
			image_of(range) ? lower_32_bits(range->frame) : 0;
		to[i].reserved = 0;
	}
}
