// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/live/request.h"

#include <errno.h>
#include <string.h>

#include "lib/base/parse.h"

#define DEFAULT_TIMEOUT_MS 30000
#define MIN_TIMEOUT_NS (2 * TP_NS_PER_S)
#define MAX_TIMEOUT_NS (86400 * TP_NS_PER_S)

void request_add(struct request *request, const char *option, const char *value)
{
	tp_put_bytes(&request->words, option, strlen(option) + 1);
	if (value)
		tp_put_bytes(&request->words, value, strlen(value) + 1);
}

static bool is_named(const char *word, size_t length, const char *name)
{
	return name && strlen(name) == length && !strncmp(word, name, length);
}

/* Returns how many words it took: 0 if the first is none of these options. */
static int take_own(const struct request_option *option,
		    const char *const *argv, struct tp_error *error)
{
	size_t length = strcspn(argv[0], "=");

	while (option->name && !is_named(argv[0], length, option->name) &&
	       !is_named(argv[0], length, option->alias))
		option++;
	if (!option->name)
		return 0;
	if (option->is_flag) {
		*option->value = option->name;
		return argv[0][length] ?
			       tp_fail(error, -EINVAL, "%s takes no value",
				       option->name) :
			       1;
	}
	*option->value = argv[0][length] ? argv[0] + length + 1 : argv[1];
	if (!*option->value || !**option->value ||
	    !strcmp(*option->value, "--"))
		return tp_fail(error, -EINVAL, "%s needs a value",
			       option->name);
	if (option->values && tp_names_add(option->values, *option->value))
		return tp_fail_errno(error, -ENOMEM, "%s", option->name);
	return argv[0][length] ? 1 : 2;
}

static int take_setting(struct request *request, const char *const *argv,
			struct tp_error *error)
{
	int count = tp_settings_take_option(&request->settings,
					    (char *const *)argv, error);

	if (count > 0)
		request_add(request, argv[0], count > 1 ? argv[1] : NULL);
	return count;
}

static int set_timeout(struct request *request, const char *text,
		       struct tp_error *error)
{
	uint64_t ns;

	if (tp_parse_time(text, TP_NS_PER_S, &ns) || ns < MIN_TIMEOUT_NS ||
	    ns > MAX_TIMEOUT_NS)
		return tp_fail(error, -EINVAL,
			       "--link-timeout cannot be '%s': give 2s to 24h",
			       text);
	request->timeout_ms = (int)(ns / TP_NS_PER_MS);
	return 0;
}

int request_parse(struct request *request, const struct request_option *options,
		  const char *const *argv, struct tp_error *error)
{
	const char *verb = *argv++, *timeout = NULL, *help = NULL;
	const struct request_option shared[] = {
		{ "--via", NULL, false, &request->via, NULL },
		{ "--tickctl", NULL, false, &request->tickctl, NULL },
		{ "--link-timeout", NULL, false, &timeout, NULL },
		{ "--help", "-h", true, &help, NULL },
		{ NULL },
	};

	*request = (struct request){ .timeout_ms = DEFAULT_TIMEOUT_MS };
	tp_settings_init(&request->settings);
	while (*argv && **argv == '-' && strcmp(*argv, "--") != 0 && !help) {
		int count = take_own(options, argv, error);

		if (!count)
			count = take_own(shared, argv, error);
		if (!count)
			count = take_setting(request, argv, error);
		if (!count)
			return tp_fail(
				error, -EINVAL,
				"%s takes no option '%s'; see 'tickprof %s --help'",
				verb, *argv, verb);
		if (count < 0)
			return count;
		argv += count;
	}
	request->wants_help = help;
	argv += *argv && !strcmp(*argv, "--");
	request->command = *argv ? argv : NULL;
	return timeout ? set_timeout(request, timeout, error) : 0;
}
