/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel names a process after its script only if that was run by its #! line.
 * These find the name in a command line such as "sh -e /etc/init.d/S20config".
 * Any other argument may be a secret, so where there is doubt they find none.
 */
#ifndef TP_SCRIPT_NAME_H
#define TP_SCRIPT_NAME_H

#include "include/uapi/tickprof.h"
#include "portable/portable.h"

/*
 * If `comm` is an interpreter's, such as "python3.11", returns the letters of its
 * options that take no value and still leave the first operand a script. Else NULL.
 */
static inline const char *tp_interpreter_flags(const char *comm)
{
	/* A name, and then those letters. python's -m makes the operand a module. */
	static const char table[] =
		"sh\0euvx\0ash\0euvx\0bash\0euvx\0dash\0euvx\0hush\0ex\0"
		"ksh\0euvx\0mksh\0euvx\0zsh\0euvx\0python\0BEIOSmsu\0"
		"micropython\0\0perl\0TWw\0ruby\0w\0lua\0EW\0luajit\0\0"
		"node\0\0php\0f\0tclsh\0\0";
	size_t length = 0;

	while (length < TICKPROF_COMM_SIZE - 1 && comm[length] >= 'a' &&
	       comm[length] <= 'z')
		length++;
	if (comm[length + strspn(comm + length, "0123456789.")])
		return NULL;
	for (const char *name = table; *name;) {
		const char *flags = name + strlen(name) + 1;

		if (name + length + 1 == flags && !memcmp(name, comm, length))
			return flags;
		name = flags + strlen(flags) + 1;
	}
	return NULL;
}

/* `line` has the arguments, each with its NUL. `name` is left alone if none will do. */
static inline void tp_find_script_name(const char *line, size_t size,
				       const char *flags,
				       char name[TICKPROF_COMM_SIZE])
{
	const char *end = line + size, *argument, *slash;
	const char *last = memchr(line, '\0', size);

	do {
		if (!last)
			return;
		argument = last + 1;
		last = memchr(argument, '\0', (size_t)(end - argument));
	} while (!last || (argument[0] == '-' && argument[1] &&
			   !argument[1 + strspn(argument + 1, flags)]));
	if (*argument == '-' || *argument == '+')
		return;
	slash = strrchr(argument, '/');
	argument = slash ? slash + 1 : argument;
	size = strnlen(argument, TICKPROF_COMM_SIZE - 1);
	memset(name, 0, TICKPROF_COMM_SIZE);
	memcpy(name, argument, size);
}

#endif
