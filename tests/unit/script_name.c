// SPDX-License-Identifier: GPL-2.0-or-later
#include "portable/script_name.h"

#include <stdlib.h>

#include "lib/base/macros.h"
#include "tests/unit/unit.h"

/* A bar stands for the NUL that ends an argument. */
static const struct {
	const char *comm;
	const char *line;
	const char *name;
} cases[] = {
	{ "sh", "sh|/etc/init.d/S20config|start|", "S20config" },
	{ "bash", "-bash|-eu|-x|./build|", "build" },
	{ "python3.11", "python3|-u|/opt/a-long-name-for-a-script.py|",
	  "a-long-name-for" },
	{ "python3", "python3|-m|http.server|", "http.server" },
	{ "lua5.4", "lua5.4|app.lua|", "app.lua" },
	{ "sh", "sh|-c|login hunter2|", "" },
	{ "sh", "sh|-ec|login hunter2|", "" },
	{ "sh", "sh|-s|hunter2|", "" },
	{ "sh", "sh|-|hunter2|", "" },
	{ "sh", "sh|+o|errexit|script|", "" },
	{ "python3", "python3|-W|ignore|app.py|", "" },
	{ "perl", "perl|-e|print 1|", "" },
	{ "node", "node|--token=hunter2|app.js|", "" },
	{ "sh", "sh|/a/path/that/was/cut/sho", "" },
	{ "sh", "sh|-e|", "" },
	{ "sh", "sh|", "" },
	{ "sh", "sh", "" },
	{ "sha256sum", "sha256sum|secret|", "" },
	{ "sh-helper", "sh-helper|secret|", "" },
	{ "s", "s|secret|", "" },
	{ "", "|secret|", "" },
	{ "micropython", "micropython|main.py|", "main.py" },
};

START_TEST(only_a_script_is_taken_for_a_name)
{
	const char *flags = tp_interpreter_flags(cases[_i].comm);
	size_t size = strlen(cases[_i].line);
	char name[TICKPROF_COMM_SIZE] = "", *line = malloc(size);

	for (size_t at = 0; at < size; at++)
		line[at] =
			cases[_i].line[at] == '|' ? '\0' : cases[_i].line[at];
	if (flags)
		tp_find_script_name(line, size, flags, name);
	ck_assert_str_eq(name, cases[_i].name);
	free(line);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, only_a_script_is_taken_for_a_name, 0,
			    ARRAY_SIZE(cases));
}
