// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/views/labels.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "lib/base/text.h"
#include "utils/common/message.h"

void add_key(struct key_list *list, enum tp_key key)
{
	if (list->mask & key)
		return;
	list->keys[list->count++] = key;
	list->mask |= key;
}

bool parse_keys(const char *option, const char *text, struct key_list *list)
{
	do {
		size_t length = strcspn(text, ",");
		char name[NUMBER_SIZE];
		enum tp_key key;

		snprintf(name, sizeof(name), "%.*s", (int)length, text);
		key = tp_key_by_name(tp_trim(name));
		if (!key) {
			print_error(
				"%s: '%.*s' is not a key; use process, thread, comm, application, cpu, context, stack, image, symbol, file, line or address",
				option, (int)length, text);
			return false;
		}
		add_key(list, key);
		text += length;
	} while (*text++);
	return true;
}

/* Two builds or two paths may share a name; then the build id must show. */
static void put_image(struct tp_buffer *text, const struct tp_profile *profile,
		      uint32_t index)
{
	const struct tp_profile_image *image = &profile->images.items[index];
	const struct tp_blob *id = image->recorded.build_id.size ?
					   &image->recorded.build_id :
					   &image->recorded.content_id;

	tp_put_text(text, image->name);
	if (!image->has_namesake || !id->size)
		return;
	tp_put_text(text, "#");
	tp_put_hex(text, id->data, TP_MIN(id->size, 3));
}

static void put_group(struct tp_buffer *text, const struct tp_profile *profile,
		      enum tp_key key, const struct tp_group *group)
{
	if (key == TP_KEY_PROCESS)
		tp_put_format(text, "%s (%u)",
			      profile->processes.items[group->process].name,
			      profile->processes.items[group->process].pid);
	else if (key == TP_KEY_THREAD)
		tp_put_format(text, "%s (%u)",
			      profile->tasks.items[group->task].comm,
			      profile->tasks.items[group->task].tid);
	else if (key == TP_KEY_COMM)
		tp_put_text(text, group->comm);
	else if (key == TP_KEY_APPLICATION)
		put_image(text, profile, group->application);
	else if (key == TP_KEY_CPU && group->cpu != TP_NONE)
		tp_put_format(text, "%u", group->cpu);
	else if (key == TP_KEY_CONTEXT)
		tp_put_text(text, tp_context_name(group->context));
	else if (key == TP_KEY_CUT)
		tp_put_text(text, group->cut ? "cut" : "complete");
	else
		tp_put_text(text, "-");
}

static void put_source(struct tp_buffer *text, const struct tp_profile *profile,
		       enum tp_key key, const struct tp_place *place)
{
	if (!place->file)
		tp_put_format(text, "?? (%s)",
			      profile->images.items[place->image].name);
	else if (key == TP_KEY_FILE)
		tp_put_text(text, place->file);
	else
		tp_put_format(text, "%s:%u", tp_basename(place->file),
			      place->line);
}

static void put_place(struct tp_buffer *text, const struct tp_tree *tree,
		      enum tp_key key, uint32_t index)
{
	const struct tp_place *place = &tree->places.items[index];
	const struct tp_profile *profile = tree->profile;
	const struct tp_profile_frame *frame;

	switch (key) {
	case TP_KEY_IMAGE:
		/* "[interrupts off]" need not be said twice. */
		if (place->function != TP_NONE &&
		    profile->images.items[place->image].recorded.kind ==
			    TICKPROF_IMAGE_NONE)
			tp_put_text(text, "-");
		else
			put_image(text, profile, place->image);
		break;
	case TP_KEY_SYMBOL:
		tp_put_text(text, tp_place_name(tree, index));
		if (place_function(tree, index)->inlined)
			tp_put_text(text, " (inlined)");
		break;
	case TP_KEY_ADDRESS:
		frame = &profile->frames.items[place->frame];
		tp_put_format(
			text, "0x%" PRIx64,
			profile->images.items[frame->image].recorded.base +
				frame->offset);
		break;
	default:
		put_source(text, profile, key, place);
	}
}

void put_label(struct tp_buffer *text, const struct tp_tree *tree,
	       enum tp_key key, uint32_t group, uint32_t place)
{
	if (key & TP_FRAME_KEYS)
		put_place(text, tree, key, place);
	else
		put_group(text, tree->profile, key, &tree->groups.items[group]);
}

static bool is_main_key(enum tp_key key)
{
	return key & (TP_KEY_SYMBOL | TP_KEY_FILE);
}

void grid_key_columns(struct grid *grid, const struct key_list *list)
{
	for (unsigned int i = 0; i < list->count; i++) {
		enum tp_key key = list->keys[i];
		char title[NUMBER_SIZE];

		snprintf(title, sizeof(title), "%s",
			 key == TP_KEY_CPU ? "CPU" : tp_key_name(key));
		title[0] = (char)toupper((unsigned char)title[0]);
		grid_column(grid,
			    is_main_key(key) ? COLUMN_MAIN_NAME : COLUMN_NAME,
			    title);
	}
}

void grid_key_cells(struct grid *grid, const struct key_list *list,
		    const struct tp_tree *tree, uint32_t group, uint32_t place)
{
	for (unsigned int i = 0; i < list->count; i++) {
		enum tp_key key = list->keys[i];
		bool kernel = (key & (TP_KEY_IMAGE | TP_KEY_SYMBOL)) &&
			      place_image(tree, place)->in_kernel;

		put_label(grid_cell(grid, kernel ? STYLE_CYAN : STYLE_PLAIN),
			  tree, key, group, place);
	}
}

void put_weight(struct tp_buffer *text, uint32_t measure, uint64_t weight)
{
	char number[NUMBER_SIZE];

	tp_put_text(text, measure == TP_MEASURE_TIME ?
				  format_duration(number, (double)weight) :
				  format_count(number, weight));
}

const char *measure_title(const struct tp_profile *profile, uint32_t measure)
{
	static const char *const titles[TP_MEASURE_EVENT] = {
		[TP_MEASURE_PERIODS] = "Periods",
		[TP_MEASURE_SAMPLES] = "Samples",
		[TP_MEASURE_TIME] = "Time",
	};

	if (measure == TP_MEASURE_TIME && profile->is_wall)
		return "Wall time";
	return measure < TP_MEASURE_EVENT ?
		       titles[measure] :
		       tp_profile_measure_name(profile, measure);
}
