// SPDX-License-Identifier: GPL-2.0-or-later
/* What the verbs share. */
#include "utils/tickctl/verbs.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "utils/common/message.h"

#define MAX_DURATION_NS (10ULL * 365 * 24 * 3600 * TP_NS_PER_S)

const struct tp_option only_session_dir[] = {
	{ "session-dir", 0, TP_FOLDER(session_options, folder), "DIR",
	  "where sessions live, if no daemon is there to say",
	  .limits = &tp_folder_limits },
	{ 0 }
};

const struct tp_option only_settings[] = { { TP_GROUP(tp_settings_group, 0) },
					   { 0 } };

const struct tp_option_limits duration_limits = {
	1, MAX_DURATION_NS, .wanted = "seconds, such as 10 or 0.5"
};

const char *session_dir_of(const void *options)
{
	const char *folder = ((const struct session_options *)options)->folder;

	return *folder ? folder : NULL;
}

int exit_status(int err, const struct tp_error *error)
{
	if (!err)
		return EXIT_SUCCESS;
	return print_failure("%s", error->text);
}

const char *spell_size(uint64_t bytes, char text[24])
{
	unsigned int tenths = (unsigned int)((bytes & 0xfffff) * 10 >> 20);

	if (bytes < 1024)
		snprintf(text, 24, "%u bytes", (unsigned int)bytes);
	else if (bytes < 1 << 20)
		snprintf(text, 24, "%uK", (unsigned int)(bytes >> 10));
	else if (tenths)
		snprintf(text, 24, "%" PRIu64 ".%uM", bytes >> 20, tenths);
	else
		snprintf(text, 24, "%" PRIu64 "M", bytes >> 20);
	return text;
}

uint32_t status_hz(const struct tp_status *status)
{
	if (!status->period_ns)
		return 0;
	return (uint32_t)((TP_NS_PER_S + status->period_ns / 2) /
			  status->period_ns);
}

void warn_of_losses(const struct tp_status *status)
{
	/* A failure is one line, which itself says where the profile ends. */
	if (status->state == TP_STATE_FAILED)
		return;
	for (const char *line = status->gaps; *line;) {
		size_t length = strcspn(line, "\n");

		print_warning("%.*s", (int)length, line);
		line += length + (line[length] == '\n');
	}
	if (status->overrun)
		print_warning(
			"%" PRIu64 " of %" PRIu64
			" samples were lost; a larger --buffer-size or a lower --hz helps",
			status->overrun,
			TP_MAX(status->retained, status->overrun));
}
