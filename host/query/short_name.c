// SPDX-License-Identifier: GPL-2.0-or-later
/* Shortens one name. It reads the text that binutils' demanglers print. */
#include "host/query/short_name.h"

#include <ctype.h>
#include <string.h>

#include "lib/base/crc32.h"
#include "lib/base/text.h"

#define MAX_NESTING 256
#define ANONYMOUS "(anonymous namespace)::"
#define CLONE " [clone "
#define OPERATOR "operator"

struct form {
	bool parameters;
	unsigned int template_depth;
};

static const struct form forms[TP_NR_FORMS] = {
	[TP_FORM_PARAMETERS] = { true, 0 },
	[TP_FORM_TEMPLATES] = { false, 1 },
	[TP_FORM_TEMPLATES_AND_PARAMETERS] = { true, 1 },
	[TP_FORM_NESTED_TEMPLATES] = { false, 2 },
};

struct shortener {
	struct tp_buffer *text;
	size_t start; /* of the name in `text` */
	enum tp_name_form form;
	const char *name;
	const char *next;
};

static bool is_word(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$' ||
	       (unsigned char)c >= 0x80;
}

/* The length of the first of `words` that `text` starts with, or 0. */
static size_t length_of_any(const char *text, const char *const *words)
{
	for (; *words; words++)
		if (tp_starts_with(text, *words))
			return strlen(*words);
	return 0;
}

/*
 * The length of "operator<<" or its like at `at`, or 0. Its sign opens and
 * closes nothing. For "operator new" or "operator int", the word alone.
 */
static size_t operator_length(const char *name, const char *at)
{
	static const char *const signs[] = {
		"\"\"", "()", "[]", "<=>", "<<=", ">>=", "->*", "<<",
		">>",	"<=", ">=", "->",  "<",	  ">",	 NULL
	};
	size_t length = strlen(OPERATOR);

	if (*at != 'o' || !tp_starts_with(at, OPERATOR) ||
	    is_word(at[length]) || (at > name && is_word(at[-1])))
		return 0;
	return length + length_of_any(at + length, signs);
}

/* What follows the bracket that closes the one at `at`, or NULL. */
static const char *skip_group(const char *at)
{
	const char *first = at;
	char open[MAX_NESTING];
	size_t depth = 0;

	do {
		size_t length = operator_length(first, at);

		if (!*at || depth == MAX_NESTING)
			return NULL;
		/* In an expression, as in "(a)<(b)" or "a->b", signs are no brackets. */
		if (!length && depth && at[-1] == ')')
			length = strspn(at, "<");
		if (!length && tp_starts_with(at, "->"))
			length = strlen("->");
		if (length) {
			at += length;
			continue;
		}
		if (strchr("<([{", *at)) {
			open[depth++] = *at;
		} else if (*at == '>') {
			depth -= depth && open[depth - 1] == '<';
		} else if (strchr(")]}", *at)) {
			while (depth && open[depth - 1] == '<')
				depth--;
			if (!depth)
				return NULL;
			depth--;
		}
		at++;
	} while (depth);
	return at;
}

/* Copies up to `end`, but for template arguments that lie deeper than `depth`. */
static void put_pruned(struct tp_buffer *text, const char *at, const char *end,
		       unsigned int depth)
{
	const char *closes[MAX_NESTING];
	unsigned int level = 0;

	while (at < end) {
		const char *after = *at == '<' ? skip_group(at) : NULL;

		if (level && at == closes[level - 1]) {
			level--;
		} else if (tp_starts_with(at, ANONYMOUS)) {
			at += strlen(ANONYMOUS);
		} else if (after && level == depth) {
			at = after;
		} else {
			if (after)
				closes[level++] = after;
			if (!tp_starts_with(at, " >"))
				tp_put_u8(text, (uint8_t)*at);
			at++;
		}
	}
}

static bool text_ends_with(const struct shortener *job, const char *suffix)
{
	size_t length = strlen(suffix);

	return job->text->size >= job->start + length &&
	       !memcmp(job->text->data + job->text->size - length, suffix,
		       length);
}

static void copy(struct shortener *job, size_t length)
{
	tp_put_bytes(job->text, job->next, length);
	job->next += length;
}

/* A conversion's name is its type, as in "operator unsigned int". */
static void take_operator(struct shortener *job, size_t length)
{
	const char *end;

	copy(job, length);
	if (tp_starts_with(job->next, " <"))
		job->next++;
	if (*job->next != ' ')
		return;
	for (end = job->next; *end && *end != '(';)
		end = (*end == '<' ? skip_group(end) : NULL) ?: end + 1;
	put_pruned(job->text, job->next, end, forms[job->form].template_depth);
	job->next = end;
}

/* Rust's "<Type as Trait>::method" is known by its type. */
static void put_self_type(struct shortener *job, const char *end)
{
	struct tp_buffer inside = { 0 };
	const char *type, *trait;
	size_t length;
	bool is_path;

	put_pruned(&inside, job->next + 1, end - 1, 0);
	type = tp_buffer_string(&inside);
	trait = strstr(type, " as ");
	length = trait ? (size_t)(trait - type) : strlen(type);
	is_path = is_word(*type) && strcspn(type, " (") >= length;
	tp_put_format(job->text, is_path ? "%.*s" : "<%.*s>", (int)length,
		      type);
	job->text->failed |= inside.failed;
	tp_buffer_free(&inside);
}

static void take_template(struct shortener *job, const char *end)
{
	unsigned int depth = forms[job->form].template_depth;

	if (depth)
		put_pruned(job->text, job->next, end, depth);
	else if (job->text->size == job->start)
		put_self_type(job, end);
	else if (text_ends_with(job,
				"::")) /* Rust's f::<T> and m::<impl T>::f */
		job->text->size -= strlen("::");
	job->next = end;
}

/* "{lambda(int)#1}" keeps its number, which is what tells lambdas apart. */
static void take_braces(struct shortener *job, const char *end)
{
	while (job->next < end) {
		const char *after =
			*job->next == '(' ? skip_group(job->next) : NULL;

		if (after)
			job->next = after;
		else
			copy(job, 1);
	}
}

/* Returns false for a parenthesis that does not belong in such a name. */
static bool take_parentheses(struct shortener *job, const char *end)
{
	static const char *const qualifiers[] = { " const",    " volatile",
						  " restrict", " &&",
						  " &",	       NULL };
	const struct form *form = &forms[job->form];
	size_t length;

	if (text_ends_with(job, "decltype")) {
		job->text->size = job->start;
		job->next = end;
		return true;
	}
	/* A function that returns a pointer to one: "void (*name(int))(char)". */
	if (job->text->size == job->start) {
		job->next += strcspn(job->next, "*&");
		job->next += strspn(job->next, "*&");
		return job->next < end;
	}
	while ((length = length_of_any(end, qualifiers)))
		end += length;
	if (form->parameters)
		put_pruned(job->text, job->next, end, form->template_depth);
	job->next = end;
	return true;
}

static bool take_group(struct shortener *job)
{
	const char *end = skip_group(job->next);

	if (!end)
		return false;
	if (*job->next == '(')
		return take_parentheses(job, end);
	if (*job->next == '<')
		take_template(job, end);
	else if (*job->next == '{')
		take_braces(job, end);
	else if (tp_starts_with(job->next, "[abi:"))
		job->next = end;
	else
		copy(job, (size_t)(end - job->next));
	return true;
}

/* Whatever came before a space was the return type, or a part of it. */
static void take_space(struct shortener *job)
{
	if (!strchr(job->next, '(')) {
		copy(job, 1);
		return;
	}
	if (!text_ends_with(job, "decltype"))
		job->text->size = job->start;
	job->next++;
}

static bool take_name(struct shortener *job)
{
	static const char *const roles[] = { "non-virtual thunk to ",
					     "virtual thunk to ",
					     "covariant return thunk to ",
					     "TLS init function for ",
					     "TLS wrapper function for ",
					     "transaction clone for ",
					     NULL };

	copy(job, length_of_any(job->next, roles));
	job->start = job->text->size;
	while (*job->next && *job->next != ')' &&
	       !tp_starts_with(job->next, CLONE)) {
		size_t length = operator_length(job->name, job->next);

		if (length)
			take_operator(job, length);
		else if (tp_starts_with(job->next, ANONYMOUS))
			job->next += strlen(ANONYMOUS);
		else if (*job->next == ' ')
			take_space(job);
		else if (!strchr("<([{", *job->next))
			copy(job, 1);
		else if (!take_group(job))
			return false;
	}
	return job->text->size > job->start;
}

static void put_one_name(struct tp_buffer *text, const char *name,
			 enum tp_name_form form)
{
	struct shortener job = { text, text->size, form, name, name };
	size_t size = text->size;

	if (!take_name(&job)) {
		text->size = size;
		tp_put_text(text, name);
	} else if (form != TP_FORM_BARE) {
		tp_put_text(text, strstr(job.next, CLONE) ?: "");
	}
}

/* Folded code lists several names. */
static void put_each_name(struct tp_buffer *text, const char *names,
			  enum tp_name_form form)
{
	struct tp_buffer first = { 0 };
	const char *end;

	while ((end = strstr(names, TP_FOLD_SEPARATOR))) {
		first.size = 0;
		tp_put_bytes(&first, names, (size_t)(end - names));
		put_one_name(text, tp_buffer_string(&first), form);
		tp_put_text(text, TP_FOLD_SEPARATOR);
		names = end + strlen(TP_FOLD_SEPARATOR);
	}
	put_one_name(text, names, form);
	text->failed |= first.failed;
	tp_buffer_free(&first);
}

bool tp_name_can_shorten(const char *name, const char *raw_name)
{
	if (raw_name && strcmp(name, raw_name) != 0)
		return strstr(raw_name, "_Z") || tp_starts_with(raw_name, "_R");
	/* Debug data has no linker's name for some inlined templates: "f<T>". */
	return is_word(*name) && tp_ends_with(name, ">") &&
	       name[strcspn(name, "< :.")] == '<';
}

void tp_put_name(struct tp_buffer *text, const char *name, const char *raw_name,
		 enum tp_name_form form)
{
	if (!tp_name_can_shorten(name, raw_name)) {
		tp_put_text(text, name);
		return;
	}
	put_each_name(text, name, form);
	if (form == TP_FORM_TAGGED)
		tp_put_format(text, "#%06x",
			      tp_crc32(0, name, strlen(name)) & 0xffffff);
}
