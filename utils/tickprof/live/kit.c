// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickprof/live/kit.h"

#include <string.h>

/* The script spells it with quotes, so that a terminal's echo does not match. */
#define REFUSAL "kit refused"

/*
 * One line, short enough for a shell that edits lines after all. The first and
 * third words from `ls -ldn` are the mode and the owner. /tmp may be a link, and
 * may be open to all if it is sticky.
 */
const char kit_script[] =
	"unset HISTFILE; "
	"test -e " KIT_TICKCTL " || exit 127; "
	"refuse() { echo kit 'refused'; exit 126; }; "
	"for f in /tmp/. " KIT_FOLDER " " KIT_TICKCTL "; do "
	"set -- $(ls -ldn $f); "
	"case $f:$1 in "
	"/tmp/.:d????????[tT]*) ;; "
	"*:l* | *:?????w* | *:????????w*) refuse ;; "
	"esac; "
	"case ${3:-none} in 0 | \"$(id -u)\" | \"$SUDO_UID\") ;; *) refuse ;; esac; "
	"done; "
	"exec " KIT_TICKCTL " remote\n";

bool kit_was_refused(const struct tp_buffer *output)
{
	return output->size &&
	       memmem(output->data, output->size, REFUSAL, strlen(REFUSAL));
}
