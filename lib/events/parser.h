/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Private: the grammar that all kinds of file share. */
#ifndef TP_EVENTS_PARSER_H
#define TP_EVENTS_PARSER_H

#include "lib/events/catalog.h"

#define TP_MAX_TABLE_ITEMS 8192

struct tp_parser;

struct tp_grammar {
	const char *file_name; /* what include: reads; NULL to forbid that */
	/* Gets each line that says something, with no indent. */
	int (*line)(struct tp_parser *parser, char *line);
	int (*end)(struct tp_parser *parser); /* optional */
};

extern const struct tp_grammar tp_events_grammar;
extern const struct tp_grammar tp_masks_grammar;
extern const struct tp_grammar tp_conf_grammar;
extern const struct tp_grammar tp_reason_grammars[];

struct tp_parser {
	struct tp_catalog *catalog;
	struct tp_error *error;
	const struct tp_grammar *grammar;
	const struct tp_parser *includer;
	struct tp_text_position place;
	bool in_mask_set; /* the catalog's last one is taking entries */
};

/* Set the first three fields of `parser` for these two. */
int tp_parse_table_file(struct tp_parser *parser, const char *path);
/* `text` has a NUL after it. It is cut up, and must outlast the catalog. */
int tp_parse_table_text(struct tp_parser *parser, char *text, size_t size);

/* "PATH:LINE: " and the message. Returns -EINVAL. */
int tp_parser_fail(const struct tp_parser *parser, const char *format, ...)
	TP_PRINTF(2, 3);
int tp_parser_no_memory(const struct tp_parser *parser);

/* Cuts the next word off `*rest`; NULL at the end. */
char *tp_next_word(char **rest);

/*
 * Reads "tag:value ... : description". values[i] gets the value of names[i],
 * or NULL; `names` ends in NULL. With no place for a description, none may be
 * there.
 */
int tp_parse_tags(const struct tp_parser *parser, char *line,
		  const char *const *names, char **values,
		  const char **description);
/* A NULL `text` leaves `*value` as it is. */
int tp_parse_tag_number(const struct tp_parser *parser, const char *tag,
			const char *text, unsigned int base, uint64_t max,
			uint64_t *value);
int tp_check_event_name(const struct tp_parser *parser, const char *name);

/* masks.c. Finds or makes the set that an event's um: names. */
int tp_resolve_mask_set(const struct tp_parser *parser, const char *names,
			size_t *set);
int tp_check_mask_sets_used(const struct tp_parser *parser);

/* catalog.c. A copy that the catalog owns, with a NUL after it; or NULL. */
void *tp_catalog_copy(struct tp_catalog *catalog, const void *bytes,
		      size_t size);
/* As tp_catalog_find(), but it ignores aliases. */
struct tp_event_kind *tp_catalog_find_named(const struct tp_catalog *catalog,
					    const char *name);
/* The path of ARCH/CPU's file in PATH_MAX bytes, or false. */
bool tp_catalog_locate(const struct tp_catalog *catalog, const char *type,
		       const char *file_name, char *path);

#endif
