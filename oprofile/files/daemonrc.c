// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/files/daemonrc.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "lib/base/parse.h"
#include "lib/base/text.h"

#define EVENT_KEY "CHOSEN_EVENTS_"
#define PUNCTUATION "-_:,./"

struct key {
	const char *name;
	uint16_t offset;
	uint16_t text_size; /* 0 for a number */
	uint32_t max;
	bool optional; /* written only when set */
};

#define AT(member) .offset = offsetof(struct tp_daemonrc, member)
#define TEXT(member) \
	AT(member), .text_size = sizeof(((struct tp_daemonrc *)0)->member)

/* In the order in which they are written; the events follow the first. */
static const struct key keys[] = {
	{ "SESSION_DIR", TEXT(session_dir) },
	{ "NR_CHOSEN", AT(nr_events), .max = TICKPROF_MAX_EVENTS },
	{ "SEPARATE_LIB", AT(separate_lib), .max = 1 },
	{ "SEPARATE_KERNEL", AT(separate_kernel), .max = 1 },
	{ "SEPARATE_THREAD", AT(separate_thread), .max = 1 },
	{ "SEPARATE_CPU", AT(separate_cpu), .max = 1 },
	{ "VMLINUX", TEXT(vmlinux) },
	{ "IMAGE_FILTER", TEXT(image_filter) },
	{ "BUF_SIZE", AT(buffer_size), .max = UINT32_MAX, .optional = true },
	{ "BUF_WATERSHED", AT(buffer_watershed), .max = UINT32_MAX,
	  .optional = true },
	{ "CPU_BUF_SIZE", AT(cpu_buffer_size), .max = UINT32_MAX },
	{ "CALLGRAPH", AT(callgraph), .max = UINT32_MAX },
	{ "KERNEL_RANGE", TEXT(kernel_range), .optional = true },
};

static const char *const obsolete_keys[] = {
	"XENIMAGE",
	"XEN_RANGE",
	"ACTIVE_DOMAINS",
	"NOTE_SIZE",
	"S390_HW_SAMPLER_BUFSIZE",
};

void tp_daemonrc_init(struct tp_daemonrc *rc)
{
	*rc = (struct tp_daemonrc){
		.session_dir = "/var/lib/oprofile",
		.vmlinux = "none",
	};
}

static int set_text(char *field, size_t size, const char *value,
		    struct tp_error *error)
{
	size_t length = strlen(value);

	for (const char *next = value; *next; next++)
		if (!isalnum((unsigned char)*next) &&
		    !strchr(PUNCTUATION, *next))
			return tp_fail(error, -EINVAL,
				       "may hold only letters, digits and %s",
				       PUNCTUATION);
	if (length >= size)
		return tp_fail(error, -EINVAL, "may hold at most %zu bytes",
			       size - 1);
	memcpy(field, value, length + 1);
	return 0;
}

/* As a shell reads it: a leading 0 means octal. */
static int set_number(uint32_t *field, uint32_t max, const char *value,
		      struct tp_error *error)
{
	bool octal = value[0] == '0' && isdigit((unsigned char)value[1]);
	uint64_t number = 0;

	if ((*value && tp_parse_u64(value, octal ? 8 : 0, &number)) ||
	    number > max)
		return tp_fail(error, -EINVAL,
			       "must be a number from 0 to %" PRIu32, max);
	*field = (uint32_t)number;
	return 0;
}

static int set_event(struct tp_daemonrc *rc, const char *index_text,
		     const char *value, struct tp_error *error)
{
	uint32_t index;

	if (tp_parse_u32(index_text, TICKPROF_MAX_EVENTS - 1, &index))
		return tp_fail(error, -EINVAL, "is past the limit of %d events",
			       TICKPROF_MAX_EVENTS);
	return set_text(rc->events[index], sizeof(rc->events[index]), value,
			error);
}

int tp_daemonrc_set(struct tp_daemonrc *rc, const char *name, const char *value,
		    struct tp_error *error)
{
	if (tp_starts_with(name, EVENT_KEY))
		return set_event(rc, name + strlen(EVENT_KEY), value, error);
	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys);
	     key++) {
		void *field = (char *)rc + key->offset;

		if (strcmp(name, key->name) != 0)
			continue;
		return key->text_size ?
			       set_text(field, key->text_size, value, error) :
			       set_number(field, key->max, value, error);
	}
	return -ENOENT;
}

/* Strips quotes and a comment. Other shell syntax then fails to parse. */
static char *bare_value(char *text)
{
	size_t length;

	for (char *mark = text; (mark = strchr(mark, '#')); mark++)
		if (mark > text && isblank((unsigned char)mark[-1]))
			*mark = 0;
	text = tp_trim(text);
	length = strlen(text);
	if (length < 2 || !strchr("\"'", text[0]) ||
	    text[length - 1] != text[0])
		return text;
	text[length - 1] = 0;
	return text + 1;
}

static bool is_obsolete(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(obsolete_keys); i++)
		if (!strcmp(key, obsolete_keys[i]))
			return true;
	return false;
}

/* People who edit the events by hand often leave NR_CHOSEN as it was. */
static void settle_events(struct tp_daemonrc *rc, bool count_given,
			  const char *file, const struct tp_log *log)
{
	uint32_t limit = count_given ? rc->nr_events : TICKPROF_MAX_EVENTS;

	rc->nr_events = 0;
	for (uint32_t i = 0; i < TICKPROF_MAX_EVENTS; i++) {
		if (!rc->events[i][0])
			continue;
		if (i < limit)
			memmove(rc->events[rc->nr_events++], rc->events[i],
				sizeof(rc->events[i]));
		else
			tp_warn(log,
				"%s: ignoring " EVENT_KEY "%" PRIu32
				", as NR_CHOSEN is %" PRIu32,
				file, i, limit);
	}
}

int tp_daemonrc_parse(struct tp_daemonrc *rc, char *text, const char *file,
		      const struct tp_log *log, struct tp_error *error)
{
	struct tp_lines lines = tp_lines_over(text);
	bool count_given = false;
	struct tp_error why;
	char *line;

	while ((line = tp_lines_next(&lines))) {
		char *value = tp_trim(line), *key;
		int err;

		if (!*value || *value == '#')
			continue;
		if (tp_starts_with(value, "export "))
			value += strlen("export ");
		key = tp_trim(strsep(&value, "="));
		if (!value)
			return tp_fail(error, -EINVAL,
				       "%s:%u: expected KEY=value, not '%s'",
				       file, lines.number, key);
		count_given |= !strcmp(key, "NR_CHOSEN");
		err = tp_daemonrc_set(rc, key, bare_value(value), &why);
		if (err == -EINVAL)
			return tp_fail(error, err, "%s:%u: %s %s", file,
				       lines.number, key, why.text);
		if (err && !is_obsolete(key))
			tp_warn(log, "%s:%u: ignoring %s, which is no setting",
				file, lines.number, key);
	}
	settle_events(rc, count_given, file, log);
	return 0;
}

static void format_key(const struct tp_daemonrc *rc, const struct key *key,
		       struct tp_buffer *out)
{
	const void *field = (const char *)rc + key->offset;
	const uint32_t *number = field;
	const char *text = field;

	if (key->text_size && (*text || !key->optional))
		tp_put_format(out, "%s=%s\n", key->name, text);
	else if (!key->text_size && (*number || !key->optional))
		tp_put_format(out, "%s=%" PRIu32 "\n", key->name, *number);
}

void tp_daemonrc_format(const struct tp_daemonrc *rc, struct tp_buffer *out)
{
	format_key(rc, &keys[0], out);
	for (uint32_t i = 0; i < rc->nr_events; i++)
		tp_put_format(out, EVENT_KEY "%" PRIu32 "=%s\n", i,
			      rc->events[i]);
	for (size_t i = 1; i < ARRAY_SIZE(keys); i++)
		format_key(rc, &keys[i], out);
	tp_put_text(out, "XENIMAGE=none\n");
}
