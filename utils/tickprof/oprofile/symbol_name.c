// SPDX-License-Identifier: GPL-2.0-or-later
/* --demangle, whose "smart" mode drops the standard library's boilerplate. */
#include <string.h>

#include "lib/base/text.h"
#include "utils/tickprof/oprofile/command.h"

/* Returns what follows the '>' that closes an argument list already open. */
static const char *skip_arguments(const char *text)
{
	for (unsigned int depth = 1; *text && depth; text++)
		depth += (unsigned int)((*text == '<') - (*text == '>'));
	return text + (text[0] == ' ' && text[1] == '>');
}

/* Returns `text` itself if it starts with nothing that can be dropped. */
static const char *skip_boilerplate(const char *text)
{
	static const char *const defaults[] = {
		", std::allocator<", ", std::char_traits<",
		", std::less<",	     ", std::hash<",
		", std::equal_to<",  ", std::default_delete<",
	};
	static const char *const scopes[] = { "std::", "__cxx11::" };

	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		if (tp_starts_with(text, defaults[i]))
			return skip_arguments(text + strlen(defaults[i]));
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++)
		if (tp_starts_with(text, scopes[i]))
			return text + strlen(scopes[i]);
	return text;
}

static void put_shortened(struct tp_buffer *out, const char *name)
{
	static const char long_string[] = "basic_string<char>";

	while (*name) {
		const char *next = skip_boilerplate(name);

		if (next != name) {
			name = next;
			continue;
		}
		tp_put_u8(out, (uint8_t)*name);
		if (*name++ == '>' &&
		    tp_ends_with(tp_buffer_string(out), long_string)) {
			out->size -= strlen(long_string);
			tp_put_text(out, "string");
		}
	}
}

const char *op_symbol_name(struct op_command *command,
			   const struct tp_view_row *row)
{
	if (command->demangling == DEMANGLE_NONE)
		return row->raw_name;
	if (command->demangling == DEMANGLE_NORMAL)
		return row->name;
	tp_buffer_clear(&command->scratch);
	put_shortened(&command->scratch, row->name);
	return tp_buffer_string(&command->scratch);
}
