/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Each verb has a file, a name here and a row in main.c. */
#ifndef TICKPROF_VERBS_H
#define TICKPROF_VERBS_H

#include "utils/common/verb.h"

extern const struct verb annotate_verb, archive_verb, diff_verb, export_verb,
	info_verb, prepare_verb, record_verb, report_verb, top_verb;

/*
 * Called by main(), in oprofile/report/main.c. The extension's context is a
 * struct tp_input_kind, for input_open(), or NULL.
 */
int tickprof_main(const struct extension *extension, char **argv);

#endif
