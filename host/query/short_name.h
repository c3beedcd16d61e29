/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C++ and Rust names for people. A short name is the function's own name within
 * its scopes, as in "net::Router::run". It has no return type, parameters or
 * template arguments, unless it needs some to differ from another name.
 *
 * Each call takes a name together with the linker's name for it, which may be
 * NULL. A name in any other language, or one that makes no sense, stays whole.
 */
#ifndef TP_QUERY_SHORT_NAME_H
#define TP_QUERY_SHORT_NAME_H

#include "host/profile/profile.h"

/* The forms of a name, from the shortest on. */
enum tp_name_form {
	TP_FORM_BARE, /* without even " [clone .cold]" */
	TP_FORM_SHORT,
	TP_FORM_PARAMETERS,
	TP_FORM_TEMPLATES,
	TP_FORM_TEMPLATES_AND_PARAMETERS,
	TP_FORM_NESTED_TEMPLATES,
	TP_FORM_TAGGED, /* the short form, '#' and a hash of the whole name */
	TP_NR_FORMS
};

bool tp_name_can_shorten(const char *name, const char *raw_name);
void tp_put_name(struct tp_buffer *text, const char *name, const char *raw_name,
		 enum tp_name_form form);

struct tp_shown_name {
	const char *name;
	const char *raw_name;
	const char *shown;
};

/*
 * Sets each `shown` to the shortest form that no other of these names has. It
 * is `name` itself, or a string of the profile's. Returns 0 or -ENOMEM.
 */
int tp_shorten_names(struct tp_profile *profile, struct tp_shown_name *names,
		     size_t count);

#endif
