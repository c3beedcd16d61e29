/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OProfile's profile specifications: the words that choose samples. */
#ifndef TP_OPROFILE_SPEC_H
#define TP_OPROFILE_SPEC_H

#include "lib/base/error.h"
#include "lib/base/io.h"

enum tp_spec_tag {
	TP_SPEC_ARCHIVE,
	TP_SPEC_SESSION,
	TP_SPEC_SESSION_EXCLUDE,
	TP_SPEC_IMAGE,
	TP_SPEC_LIB_IMAGE,
	TP_SPEC_IMAGE_EXCLUDE,
	TP_SPEC_EVENT,
	TP_SPEC_COUNT,
	TP_SPEC_UNIT_MASK,
	TP_SPEC_TGID,
	TP_SPEC_TID,
	TP_SPEC_CPU,
	TP_SPEC_BARE, /* a word with no tag */
	TP_NR_SPEC_TAGS
};

struct tp_spec {
	struct tp_names values[TP_NR_SPEC_TAGS];
};

/* COMMON { OLD } { NEW }, or plain words, which fill only `current`. */
struct tp_specs {
	struct tp_spec current;
	struct tp_spec old;
	bool differential;
};

/* `words` ends in NULL. After any result, call tp_specs_uninit(). */
int tp_specs_parse(struct tp_specs *specs, const char *const *words,
		   struct tp_error *error);
void tp_specs_uninit(struct tp_specs *specs);

/* Splits at commas, of which "\," is a literal one, and appends the parts. */
int tp_split_list(const char *list, struct tp_names *names);
bool tp_names_hold(const struct tp_names *names, const char *name);

/* Each of these is true, too, when the specification doesn't say. */
bool tp_spec_takes_images(const struct tp_spec *spec, const char *application,
			  const char *image);
bool tp_spec_takes_event(const struct tp_spec *spec, const char *name,
			 uint64_t count, uint64_t unit_mask);
/* For a process, a thread or a CPU; TP_OLD_ALL matches only "all". */
bool tp_spec_takes_id(const struct tp_spec *spec, enum tp_spec_tag tag,
		      uint32_t id);

#endif
