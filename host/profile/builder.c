// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each call reserves room in a vector before it interns a key, so that running
 * out of memory never leaves an id without its item.
 */
#include <errno.h>
#include <string.h>

#include "host/profile/private.h"
#include "lib/base/text.h"

#define MAX_ROWS (UINT32_MAX - 1)

#define has_room(vec) tp_vec_reserve(vec, (vec)->count + 1)

static bool own(struct tp_profile *profile, const char **text)
{
	*text = tp_profile_string(profile, *text);
	return *text;
}

static bool own_blob(struct tp_profile *profile, struct tp_blob *blob)
{
	blob->data = (const uint8_t *)tp_profile_bytes(profile, blob->data,
						       blob->size);
	return blob->data;
}

/* Equal strings have equal pointers, so a key can hold the pointer. */
static uint64_t word(const void *string)
{
	return (uintptr_t)string;
}

void tp_profile_begin_input(struct tp_profile *profile)
{
	profile->priv->run = TP_NONE;
	tp_map_free(&profile->priv->process_of_pid);
}

/*
 * The board's time that is zero in the profile's time. Each input starts at
 * zero, and a run after a reboot starts where the last run ended.
 */
static uint64_t run_zero(const struct tp_profile *profile,
			 const struct tp_segment *settings)
{
	const struct tp_profile_run *last;

	if (profile->priv->run == TP_NONE)
		return settings->start_ns;
	last = &profile->runs.items[profile->priv->run];
	if (last->settings.boot_id == settings->boot_id &&
	    last->settings.start_ns <= settings->start_ns)
		return last->zero_ns;
	return settings->start_ns - (last->end_ns - last->zero_ns);
}

uint32_t tp_profile_add_run(struct tp_profile *profile,
			    const struct tp_segment *settings)
{
	struct tp_profile_run run = {
		.settings = *settings,
		.end_ns = settings->start_ns,
		.end_wall_ns = settings->wall_ns,
	};
	struct tp_segment *copy = &run.settings;

	for (size_t i = profile->runs.count; settings->run_id && i--;)
		if (profile->runs.items[i].settings.run_id == settings->run_id)
			return profile->priv->run = (uint32_t)i;
	if (!own(profile, &copy->source) || !own(profile, &copy->writer) ||
	    !own(profile, &copy->command) || !own(profile, &copy->hostname) ||
	    !own(profile, &copy->machine) ||
	    !own(profile, &copy->kernel_release) ||
	    !own(profile, &copy->board_model) ||
	    !own(profile, &copy->cpu_model) || !own(profile, &copy->boot_id))
		return TP_NONE;
	run.zero_ns = run_zero(profile, copy);
	if (!tp_vec_push(&profile->runs, run))
		return TP_NONE;
	return profile->priv->run = (uint32_t)profile->runs.count - 1;
}

int tp_profile_set_slice(struct tp_profile *profile, uint32_t index,
			 uint64_t slice_ns)
{
	struct tp_profile_run *run = &profile->runs.items[index];

	/* A segment's end also ends its last slice, so none shares a slicing. */
	if (!slice_ns && !profile->slicings.items[run->slicing].slice_ns)
		return 0;
	if (!tp_vec_push(&profile->slicings,
			 (struct tp_slicing){ .slice_ns = slice_ns }))
		return -ENOMEM;
	profile->slicings.items[run->slicing].end_ns = run->end_ns;
	run->slicing = (uint32_t)profile->slicings.count - 1;
	return 0;
}

uint32_t tp_profile_add_event(struct tp_profile *profile,
			      const struct tp_event *event)
{
	struct tp_profile_event new = { .recorded = *event };
	struct tp_event *copy = &new.recorded;

	if (!own(profile, &copy->name) || !own(profile, &copy->alias) ||
	    !own(profile, &copy->description) ||
	    !own(profile, &copy->cpu_type) ||
	    !own(profile, &copy->unit_mask_description))
		return TP_NONE;
	tp_vec_for_each(known, &profile->events) {
		const struct tp_event *other = &known->recorded;

		/*
		 * Different CPUs' names for one alias, such as "cycles", match.
		 */
		if ((other->name == copy->name ||
		     (*copy->alias && other->alias == copy->alias &&
		      other->cpu_type != copy->cpu_type)) &&
		    other->unit_mask == copy->unit_mask &&
		    other->flags == copy->flags)
			return other->index;
	}
	copy->index = (uint32_t)profile->events.count;
	if (copy->index == TP_PROFILE_MAX_EVENTS ||
	    !tp_vec_push(&profile->events, new))
		return TP_NONE;
	return copy->index;
}

static bool has_identity(const struct tp_image *image)
{
	return image->build_id.size || image->content_id.size;
}

static uint32_t find_build(struct tp_profile *profile,
			   const struct tp_image *image, uint32_t index)
{
	struct tp_profile_private *priv = profile->priv;
	bool by_date =
		image->kind == TICKPROF_IMAGE_FILE && !has_identity(image);
	const uint64_t key[] = {
		image->kind,
		word(image->name),
		word(image->build_id.data),
		word(image->content_id.data),
		by_date ? image->size : 0,
		by_date ? image->mtime_ns : 0,
	};
	uint32_t id = tp_intern_push(&priv->build_ids, key, sizeof(key),
				     &priv->builds, index);

	return id == TP_NONE ? TP_NONE : priv->builds.items[id];
}

/* Kernel code with no id may differ after a reboot, so tie it to its boot. */
static const char *image_scope(const struct tp_profile *profile,
			       const struct tp_image *image)
{
	if (has_identity(image) || profile->priv->run == TP_NONE ||
	    image->kind == TICKPROF_IMAGE_FILE ||
	    image->kind == TICKPROF_IMAGE_NONE)
		return NULL;
	return profile->runs.items[profile->priv->run].settings.boot_id;
}

static bool note_namesakes(struct tp_profile *profile, uint32_t index)
{
	struct tp_profile_image *images = profile->images.items;
	uint32_t *first = tp_map_at(&profile->priv->first_of_name,
				    word(images[index].name));

	if (!first)
		return false;
	if (*first == TP_NONE)
		*first = index;
	else
		images[*first].has_namesake = images[index].has_namesake = true;
	return true;
}

static uint32_t intern_image(struct tp_profile *profile,
			     struct tp_profile_image *new,
			     const char *kernel_release)
{
	struct tp_intern *ids = &profile->priv->image_ids;
	const struct tp_image *image = &new->recorded;
	bool is_file = image->kind == TICKPROF_IMAGE_FILE;
	const uint64_t key[] = {
		tp_key_pair(image->kind, image->flags),
		image->base,
		image->size,
		is_file && has_identity(image) ? 0 : image->mtime_ns,
		image->anchor_address,
		word(image->name),
		word(image->build_id.data),
		word(image->content_id.data),
		word(image->code_segments.data),
		word(image_scope(profile, image)),
	};
	uint32_t id = tp_intern_find(ids, key, sizeof(key));

	if (id != TP_NOT_FOUND)
		return id;
	if (profile->finder && image->kind != TICKPROF_IMAGE_NONE) {
		new->code = tp_code_new(profile->finder, image, kernel_release);
		if (!new->code)
			return TP_NONE;
	}
	if (!has_room(&profile->images) ||
	    tp_intern_add(ids, key, sizeof(key), &id) < 0)
		return TP_NONE;
	new->build = find_build(profile, image, id);
	if (new->build == TP_NONE)
		new->build = id;
	profile->images.items[profile->images.count++] = *new;
	if (new->build == id && !note_namesakes(profile, id))
		return TP_NONE;
	return id;
}

uint32_t tp_profile_add_image(struct tp_profile *profile,
			      const struct tp_image *image,
			      const char *kernel_release)
{
	struct tp_profile_image new = {
		.recorded = *image,
		.in_kernel = image->kind == TICKPROF_IMAGE_KERNEL ||
			     image->kind == TICKPROF_IMAGE_MODULE,
	};
	struct tp_image *copy = &new.recorded;

	if (!own(profile, &copy->name) || !own(profile, &copy->anchor_symbol) ||
	    !own_blob(profile, &copy->build_id) ||
	    !own_blob(profile, &copy->content_id) ||
	    !own_blob(profile, &copy->code_segments))
		return TP_NONE;
	new.name = tp_profile_string(profile, tp_basename(copy->name));
	if (!new.name)
		return TP_NONE;
	return intern_image(profile, &new, kernel_release);
}

uint64_t tp_frame_key(uint32_t image, uint32_t offset, uint64_t flags)
{
	uint32_t high = TP_FOREST_ROOT | image;

	if (flags & TICKPROF_FRAME_EXACT)
		high |= TP_FRAME_KEY_EXACT;
	if (flags & TICKPROF_FRAME_THUMB)
		high |= TP_FRAME_KEY_THUMB;
	return tp_key_pair(high, offset);
}

void tp_profile_prefetch_frames(struct tp_profile *profile,
				const uint64_t *keys, size_t count)
{
	tp_forest_prefetch(&profile->priv->frame_ids, keys, count);
}

uint32_t tp_profile_add_frame_key(struct tp_profile *profile, uint64_t key)
{
	uint32_t high = (uint32_t)(key >> 32), id;
	const struct tp_profile_frame frame = {
		.image = high & (TP_FOREST_ROOT - 1),
		.offset = (uint32_t)key,
		.function = TP_NONE,
		.exact = high & TP_FRAME_KEY_EXACT,
		.thumb = high & TP_FRAME_KEY_THUMB,
	};
	int added;

	if (!has_room(&profile->frames))
		return TP_NONE;
	added = tp_forest_add(&profile->priv->frame_ids, high, frame.offset,
			      &id);
	if (added < 0)
		return TP_NONE;
	if (added)
		profile->frames.items[profile->frames.count++] = frame;
	return id;
}

uint32_t tp_profile_add_frame(struct tp_profile *profile, uint32_t image,
			      uint32_t offset, uint64_t flags)
{
	if (image == TP_NONE)
		return TP_NONE;
	return tp_profile_add_frame_key(profile,
					tp_frame_key(image, offset, flags));
}

uint32_t tp_profile_add_pseudo_frame(struct tp_profile *profile,
				     const char *name)
{
	const struct tp_image image = { .name = name };
	const struct tp_function function = { .name = name, .raw_name = name };
	uint32_t frame = tp_profile_add_frame(
		profile, tp_profile_add_image(profile, &image, NULL), 0,
		TICKPROF_FRAME_EXACT);

	if (frame == TP_NONE ||
	    tp_profile_name_frame(profile, frame, &function))
		return TP_NONE;
	return frame;
}

uint32_t tp_profile_add_stack(struct tp_profile *profile, uint32_t parent,
			      uint32_t frame)
{
	uint32_t id;

	if (frame == TP_NONE ||
	    tp_forest_add(&profile->stacks, parent, frame, &id) < 0)
		return TP_NONE;
	return id;
}

static uint32_t intern_origin(struct tp_profile *profile,
			      const struct tp_origin *origin)
{
	_Static_assert(sizeof(*origin) == 20, "a key must have no padding");
	if (profile->rows.count) {
		uint32_t id =
			profile->rows.items[profile->rows.count - 1].origin;

		if (!memcmp(&profile->origins.items[id], origin,
			    sizeof(*origin)))
			return id;
	}
	return tp_intern_push(&profile->priv->origin_ids, origin,
			      sizeof(*origin), &profile->origins, *origin);
}

/* The sampled stack, with the frame that its kind adds or that marks it empty. */
static uint32_t whole_stack(struct tp_profile *profile,
			    const struct tp_profile_sum *sum)
{
	unsigned int context = TP_MIN(sum->origin.context, TP_NR_KINDS - 1);
	const struct tp_kind *kind = tp_kind_of(context);
	uint32_t *leaf = &profile->priv->leaf_of_kind[context];

	if (kind->leaf) {
		if (*leaf == TP_NONE)
			*leaf = tp_profile_add_pseudo_frame(profile,
							    kind->leaf);
		return tp_profile_add_stack(profile, sum->stack, *leaf);
	}
	if (sum->stack != TP_NONE)
		return sum->stack;
	return tp_profile_add_stack(
		profile, TP_NONE,
		tp_profile_add_pseudo_frame(
			profile, kind->is_idle ? TP_IDLE_LABEL : "[unknown]"));
}

static int add_event_weights(struct tp_profile *profile,
			     const struct tp_profile_sum *sum)
{
	struct tp_profile_run *run = &profile->runs.items[sum->origin.run];
	size_t at = 2 * (profile->rows.count - 1);

	for (uint32_t i = 0; i < sum->nr_events; i++) {
		const struct tp_event_weight *weight = &sum->events[i];
		struct tp_profile_event *event =
			&profile->events.items[weight->event];

		if (!tp_vec_extend(&event->weights, at + 2))
			return -ENOMEM;
		event->weights.items[at] = weight->full;
		event->weights.items[at + 1] = weight->window;
		if (sum->origin.arc)
			continue;
		run->full[weight->event] += weight->full;
		run->window[weight->event] += weight->window;
	}
	return 0;
}

static int add_row(struct tp_profile *profile, const struct tp_profile_sum *sum)
{
	struct tp_profile_run *run = &profile->runs.items[sum->origin.run];
	/* The first slice may start before the run, so clamp its time. */
	uint64_t time_ns = TP_MAX(sum->time_ns, run->settings.start_ns);
	struct tp_profile_row row = {
		.time_ns = time_ns - run->zero_ns,
		.stack = whole_stack(profile, sum),
		.origin = intern_origin(profile, &sum->origin),
		.samples = (uint32_t)TP_MIN(sum->samples, UINT32_MAX),
		.periods = (uint32_t)TP_MIN(sum->periods, UINT32_MAX),
	};

	if (row.stack == TP_NONE || row.origin == TP_NONE ||
	    profile->rows.count == MAX_ROWS ||
	    !tp_vec_push(&profile->rows, row))
		return -ENOMEM;
	run->end_ns = TP_MAX(run->end_ns, time_ns);
	profile->has_arcs |= sum->origin.arc;
	return add_event_weights(profile, sum);
}

int tp_profile_add_sum(struct tp_profile *profile,
		       const struct tp_profile_sum *sum)
{
	struct tp_profile_sum turned;

	if (sum->origin.context != TICKPROF_CONTEXT_WOKEN)
		return add_row(profile, sum);
	turned = *sum;
	return tp_profile_turn_wake_up(profile, &turned) ?:
		       add_row(profile, &turned);
}

static void add_account(struct tp_account *sum, const struct tp_account *part)
{
	sum->taken += part->taken;
	sum->stored += part->stored;
	sum->lost += part->lost;
	tp_add_weights(sum->lost_by_cause, part->lost_by_cause, TP_NR_LOSSES);
	sum->rotated_out += part->rotated_out;
	sum->duration_ns += part->duration_ns;
	sum->cpu_time_ns += part->cpu_time_ns;
	sum->cost_ns += part->cost_ns;
	sum->costed_ns += part->costed_ns;
	sum->nr_segments += part->nr_segments;
	sum->nr_runs += part->nr_runs;
}

void tp_profile_add_account(struct tp_profile *profile,
			    const struct tp_account *account)
{
	add_account(&profile->priv->given_account, account);
}

void tp_profile_set_account(struct tp_profile *profile,
			    const struct tp_account *of_reader)
{
	profile->account = *of_reader;
	add_account(&profile->account, &profile->priv->given_account);
}
