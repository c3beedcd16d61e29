// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/unwind/rulebook.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "daemon/unwind/stored.h"
#include "lib/base/intern.h"

#define CHAPTER_BYTES 16384U
/* What a chapter or an image takes beside its ranges, with its key. */
#define ENTRY_BYTES 64U
/* Stored rules leave room to learn more, or they would be read again and again. */
#define MAX_LOADED_BYTES (RULEBOOK_MAX_BYTES / 4 * 3)
#define MAX_LESSONS 256U
#define RANGE_BYTES sizeof(struct tickprof_rule_range)

/*
 * The rules for CHAPTER_BYTES of an image. That keeps each insertion short, and
 * is how much of the stored rules the driver is taught for one miss.
 */
struct chapter {
	TP_VEC(struct tickprof_rule_range) ranges; /* sorted and disjoint */
	uint32_t image;
	uint32_t start;
	bool is_taught;
};

enum image_state {
	IMAGE_AS_STORED,
	IMAGE_HAS_NEWS,
	IMAGE_NOT_LOADED, /* so what is stored for it must not be replaced */
};

struct met_image {
	enum image_state state;
	uint32_t learner; /* the book's, with what add_origins() adds */
};

struct rulebook {
	struct images *images;
	const struct tp_prepared_dirs *prepared_dirs;
	int driver_fd;
	uint32_t learner;
	size_t bytes;

	struct tp_keys
		chapter_keys; /* image and start; numbered as `chapters` */
	TP_VEC(struct chapter) chapters;
	struct tp_keys image_keys; /* numbered as `met` */
	TP_VEC(struct met_image) met;
	bool has_news;

	uint32_t nr_lessons;
	struct tickprof_rule_range lessons[MAX_LESSONS];
};

void rulebook_send_lessons(struct rulebook *book)
{
	struct tickprof_rule_batch batch = {
		.ranges = (uintptr_t)book->lessons,
		.nr_ranges = book->nr_lessons,
	};

	/* If this fails, the driver goes on sending copies of such stacks. */
	if (batch.nr_ranges)
		ioctl(book->driver_fd, TICKPROF_IOC_TEACH, &batch);
	book->nr_lessons = 0;
}

static void teach(struct rulebook *book,
		  const struct tickprof_rule_range *range)
{
	if (book->driver_fd < 0 || range->image >= TICKPROF_IMAGE_FIRST_PRIVATE)
		return;
	if (book->nr_lessons == MAX_LESSONS)
		rulebook_send_lessons(book);
	book->lessons[book->nr_lessons++] = *range;
}

static uint32_t chapter_start(uint32_t offset)
{
	return offset - offset % CHAPTER_BYTES;
}

static struct chapter *find_chapter(struct rulebook *book, uint32_t image,
				    uint32_t offset)
{
	uint32_t index = tp_keys_find(
		&book->chapter_keys, tp_key_pair(image, chapter_start(offset)));

	return index == TP_NOT_FOUND ? NULL : &book->chapters.items[index];
}

/* Finds or adds the chapter, with room for `nr_more` ranges. NULL: no memory. */
static struct chapter *open_chapter(struct rulebook *book, uint32_t image,
				    uint32_t offset, size_t nr_more)
{
	uint32_t start = chapter_start(offset), index;
	struct chapter *chapter;
	size_t capacity;
	int is_new;

	if (!tp_vec_reserve(&book->chapters, book->chapters.count + 1))
		return NULL;
	is_new = tp_keys_add(&book->chapter_keys, tp_key_pair(image, start),
			     &index);
	if (is_new < 0)
		return NULL;
	chapter = &book->chapters.items[index];
	if (is_new) {
		*chapter = (struct chapter){ .image = image, .start = start };
		book->chapters.count++;
		book->bytes += ENTRY_BYTES;
	}
	capacity = chapter->ranges.capacity;
	if (!tp_vec_reserve(&chapter->ranges, chapter->ranges.count + nr_more))
		return NULL;
	book->bytes += (chapter->ranges.capacity - capacity) * RANGE_BYTES;
	return chapter;
}

/* The first range that ends after this offset. */
static size_t first_after(const struct chapter *chapter, uint32_t offset)
{
	return tp_vec_bisect(range, &chapter->ranges, range->end <= offset);
}

static int compare_chapters(const void *left, const void *right)
{
	const struct chapter *a = left, *b = right;

	return a->image != b->image ? TP_COMPARE(a->image, b->image) :
				      TP_COMPARE(a->start, b->start);
}

/* The chapters must be in order. */
static void store_image(struct rulebook *book, struct stored_batch *batch,
			uint32_t id, uint32_t learner)
{
	const struct chapter *chapters = book->chapters.items;
	size_t at =
		tp_vec_bisect(chapter, &book->chapters, chapter->image < id);
	struct tp_buffer file = { 0 };
	struct tp_image image;

	for (; at < book->chapters.count && chapters[at].image == id; at++)
		tp_vec_for_each(range, &chapters[at].ranges)
			stored_rules_put(&file, range);
	if (!images_get(book->images, id, &image)) {
		stored_rules_seal(&file, &image, learner);
		stored_batch_write(batch, &file, &image);
	}
	tp_buffer_free(&file);
}

static void store_news(struct rulebook *book)
{
	struct stored_batch batch;

	tp_vec_sort(&book->chapters, compare_chapters);
	stored_batch_begin(&batch);
	for (size_t i = 0; i < book->met.count && batch.most_bytes; i++)
		if (book->met.items[i].state == IMAGE_HAS_NEWS)
			store_image(book, &batch,
				    (uint32_t)book->image_keys.keys.items[i],
				    book->met.items[i].learner);
	stored_batch_end(&batch);
	book->has_news = false;
}

static void store_and_empty(struct rulebook *book)
{
	if (book->has_news)
		store_news(book);
	tp_vec_for_each(chapter, &book->chapters)
		tp_vec_free(&chapter->ranges);
	tp_vec_free(&book->chapters);
	tp_keys_free(&book->chapter_keys);
	tp_vec_free(&book->met);
	tp_keys_free(&book->image_keys);
	book->bytes = 0;
}

/* Takes in ranges of a new image. The driver is taught them when they are hit. */
static void take_in(struct rulebook *book,
		    const struct tickprof_rule_range *ranges, size_t count)
{
	while (count && book->bytes < RULEBOOK_MAX_BYTES) {
		uint32_t start = chapter_start(ranges->start);
		size_t run = tp_bisect(i, count,
				       ranges[i].start - start < CHAPTER_BYTES);
		struct chapter *chapter =
			open_chapter(book, ranges->image, start, run);

		if (!chapter || !chapter->ranges.items)
			return;
		memcpy(chapter->ranges.items, ranges, run * RANGE_BYTES);
		chapter->ranges.count = run;
		ranges += run;
		count -= run;
	}
}

/* A file of prepared rules may be overwritten, which its folder does not show. */
static uint32_t add_prepared(const struct tp_prepared_dirs *dirs, int image_fd,
			     uint32_t learner)
{
	struct tp_elf *elf;
	struct stat status;
	int fd;

	if ((!dirs->installed[0] && !dirs->kit[0]) ||
	    tp_elf_open_fd(image_fd, &elf))
		return learner;
	fd = tp_prepared_open_any(dirs, elf);
	tp_elf_close(elf);
	if (fd < 0)
		return learner;
	if (!fstat(fd, &status))
		learner = stored_learner_add_file(learner, &status);
	close(fd);
	return learner;
}

/* Any file can claim any build id, so one user's rules never serve another's file. */
static bool add_origins(struct rulebook *book, uint32_t id, uint32_t *learner)
{
	int fd = images_open(book->images, id);
	struct stat status;
	bool is_known = fd >= 0 && !fstat(fd, &status);

	if (is_known)
		*learner = add_prepared(book->prepared_dirs, fd,
					tp_hash_word(*learner, status.st_uid));
	if (fd >= 0)
		close(fd);
	return is_known;
}

static struct met_image load(struct rulebook *book, uint32_t id)
{
	size_t room = MAX_LOADED_BYTES - TP_MIN(book->bytes, MAX_LOADED_BYTES);
	struct met_image met = { IMAGE_NOT_LOADED, book->learner };
	struct tp_buffer file = { 0 };
	struct tp_image image;
	int result;

	if (images_get(book->images, id, &image) ||
	    !add_origins(book, id, &met.learner))
		return met;
	result = stored_rules_read(&file, &image, room / RANGE_BYTES);
	if (result != -EFBIG && !is_shortage(result))
		met.state = IMAGE_AS_STORED;
	if (!result)
		result = stored_rules_decode(&file, &image, met.learner);
	if (result > 0)
		take_in(book, (const void *)file.data, (size_t)result);
	tp_buffer_free(&file);
	return met;
}

/* Loads the image's rules if it is new. NULL: out of memory. */
static struct met_image *meet_image(struct rulebook *book, uint32_t image)
{
	uint32_t index;
	int is_new;

	if (book->bytes > RULEBOOK_MAX_BYTES)
		store_and_empty(book);
	if (!tp_vec_reserve(&book->met, book->met.count + 1))
		return NULL;
	is_new = tp_keys_add(&book->image_keys, image, &index);
	if (is_new < 0)
		return NULL;
	if (is_new) {
		book->bytes += ENTRY_BYTES;
		book->met.items[book->met.count++] = load(book, image);
	}
	return &book->met.items[index];
}

static void teach_chapter(struct rulebook *book, struct chapter *chapter)
{
	if (chapter->is_taught)
		return;
	chapter->is_taught = true;
	tp_vec_for_each(range, &chapter->ranges)
		teach(book, range);
}

bool rulebook_find(struct rulebook *book, uint32_t image, uint32_t offset,
		   struct tickprof_rule *rule)
{
	struct chapter *chapter = find_chapter(book, image, offset);
	const struct tickprof_rule_range *range;
	size_t at;

	if (!chapter && meet_image(book, image))
		chapter = find_chapter(book, image, offset);
	if (!chapter)
		return false;
	teach_chapter(book, chapter);
	at = first_after(chapter, offset);
	if (at == chapter->ranges.count)
		return false;
	range = &chapter->ranges.items[at];
	if (range->start > offset)
		return false;
	/* The driver may have let this one go. */
	teach(book, range);
	*rule = range->rule;
	return true;
}

/* The chapter has room. */
static void insert(struct chapter *chapter, size_t at,
		   const struct tickprof_rule_range *range)
{
	struct tickprof_rule_range *place = chapter->ranges.items + at;

	memmove(place + 1, place, (chapter->ranges.count++ - at) * RANGE_BYTES);
	*place = *range;
}

/* Splits the range at `at` around one byte. The chapter has room for two more. */
static void overrule(struct chapter *chapter, size_t at,
		     const struct tickprof_rule_range *byte)
{
	struct tickprof_rule_range before = chapter->ranges.items[at];
	struct tickprof_rule_range after = before;

	before.end = byte->start;
	after.start = byte->end;
	chapter->ranges.items[at] = *byte;
	if (after.start < after.end)
		insert(chapter, at + 1, &after);
	if (before.start < before.end)
		insert(chapter, at, &before);
}

/*
 * Adds the range's first piece: up to the next known range or chapter. Returns
 * the offset from which the rest is still to be added.
 */
static uint32_t add_piece(struct rulebook *book, struct chapter *chapter,
			  struct tickprof_rule_range piece, bool overrules)
{
	size_t at = first_after(chapter, piece.start);
	const struct tickprof_rule_range *next =
		at < chapter->ranges.count ? &chapter->ranges.items[at] : NULL;

	if (piece.end - chapter->start > CHAPTER_BYTES)
		piece.end = chapter->start + CHAPTER_BYTES;
	if (!next || next->start > piece.start) {
		if (next)
			piece.end = TP_MIN(piece.end, next->start);
		insert(chapter, at, &piece);
	} else if (overrules) {
		overrule(chapter, at, &piece);
	} else {
		return next->end;
	}
	teach(book, &piece);
	return piece.end;
}

void rulebook_add(struct rulebook *book,
		  const struct tickprof_rule_range *range)
{
	struct met_image *met = meet_image(book, range->image);
	struct tickprof_rule_range rest = *range;

	if (!met)
		return;
	if (met->state == IMAGE_AS_STORED) {
		met->state = IMAGE_HAS_NEWS;
		book->has_news = true;
	}
	while (rest.start < rest.end) {
		struct chapter *chapter =
			open_chapter(book, rest.image, rest.start, 2);

		if (!chapter)
			return;
		teach_chapter(book, chapter);
		rest.start = add_piece(book, chapter, rest,
				       range->end - range->start == 1);
	}
}

struct rulebook *rulebook_new(struct images *images,
			      const struct tp_prepared_dirs *prepared_dirs,
			      int driver_fd, uint32_t learner)
{
	struct rulebook *book = calloc(1, sizeof(*book));

	if (book) {
		book->images = images;
		book->prepared_dirs = prepared_dirs;
		book->driver_fd = driver_fd;
		book->learner = learner;
	}
	return book;
}

void rulebook_free(struct rulebook *book)
{
	if (book)
		store_and_empty(book);
	free(book);
}
