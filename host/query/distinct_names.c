// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Chooses short names that differ wherever the whole names do. Names that clash
 * try one longer form after another, and keep the first that is theirs alone.
 */
#include <errno.h>
#include <string.h>

#include "host/query/private.h"
#include "host/query/short_name.h"

/* A form that adds more than this to the short one is not worth reading. */
#define MAX_DETAIL 60

struct candidate {
	struct tp_shown_name *name;
	uint32_t text; /* the id of its present form */
	size_t short_length;
};

struct text_use {
	const char *name; /* the first whole name that has this text */
	bool is_shared;
};

struct contest {
	struct tp_profile *profile;
	TP_VEC(struct candidate) candidates;
	struct tp_intern texts; /* of all forms so far */
	TP_VEC(struct text_use) uses;
	struct tp_buffer text;
};

static int propose(struct contest *contest, struct candidate *candidate,
		   enum tp_name_form form)
{
	const struct tp_shown_name *name = candidate->name;
	struct tp_buffer *text = &contest->text;
	struct text_use *use;

	text->size = 0;
	tp_put_name(text, name->name, name->raw_name, form);
	if (form == TP_FORM_SHORT)
		candidate->short_length = text->size;
	candidate->text = tp_intern_push(
		&contest->texts, tp_buffer_string(text), text->size,
		&contest->uses, (struct text_use){ .name = name->name });
	if (text->failed || candidate->text == TP_NONE)
		return -ENOMEM;
	use = &contest->uses.items[candidate->text];
	use->is_shared |= strcmp(use->name, name->name) != 0;
	return 0;
}

static int settle(struct contest *contest, const struct candidate *candidate,
		  enum tp_name_form form)
{
	const char *text = tp_intern_key(&contest->texts, candidate->text);
	struct tp_shown_name *name = candidate->name;

	if (name->shown ||
	    (form != TP_FORM_TAGGED &&
	     (contest->uses.items[candidate->text].is_shared ||
	      strlen(text) > candidate->short_length + MAX_DETAIL)))
		return 0;
	name->shown = strcmp(text, name->name) ?
			      tp_profile_string(contest->profile, text) :
			      name->name;
	return name->shown ? 0 : -ENOMEM;
}

/*
 * A name that clashed goes on proposing once it is settled, so that no other
 * takes a form that would describe both.
 */
static int try_form(struct contest *contest, enum tp_name_form form)
{
	size_t kept = 0;

	tp_vec_for_each(candidate, &contest->candidates)
		if (propose(contest, candidate, form))
			return -ENOMEM;
	tp_vec_for_each(candidate, &contest->candidates) {
		if (settle(contest, candidate, form))
			return -ENOMEM;
		if (form != TP_FORM_SHORT || !candidate->name->shown)
			contest->candidates.items[kept++] = *candidate;
	}
	contest->candidates.count = kept;
	return 0;
}

int tp_shorten_names(struct tp_profile *profile, struct tp_shown_name *names,
		     size_t count)
{
	struct contest contest = { .profile = profile };
	bool any = false;
	int err = 0;

	for (size_t i = 0; i < count; i++) {
		names[i].shown = names[i].name;
		any |= tp_name_can_shorten(names[i].name, names[i].raw_name);
	}
	for (size_t i = 0; any && !err && i < count; i++) {
		names[i].shown = NULL;
		if (!tp_vec_push(&contest.candidates,
				 (struct candidate){ .name = &names[i] }))
			err = -ENOMEM;
	}
	for (int form = TP_FORM_SHORT; !err && form < TP_NR_FORMS; form++)
		err = try_form(&contest, (enum tp_name_form)form);
	tp_vec_free(&contest.candidates);
	tp_vec_free(&contest.uses);
	tp_intern_free(&contest.texts);
	tp_buffer_free(&contest.text);
	return err;
}

int tp_tree_shorten_names(struct tp_tree *tree)
{
	size_t count = tree->places.count;

	if (!(tree->keys & TP_KEY_SYMBOL))
		return 0;
	tree->names = tp_new_array(count, sizeof(*tree->names));
	if (!tree->names)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		const struct tp_profile_function *function =
			&tree->profile->functions
				 .items[tree->places.items[i].function];

		tree->names[i].name = function->name;
		tree->names[i].raw_name = function->raw_name;
	}
	return tp_shorten_names(tree->profile, tree->names, count);
}
