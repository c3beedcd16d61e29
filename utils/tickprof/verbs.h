/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Each verb has a file, a line here and a row in main.c. It gets the words from
 * its own name on, and returns the exit status.
 */
#ifndef TICKPROF_VERBS_H
#define TICKPROF_VERBS_H

int report_main(int argc, const char **argv);
int annotate_main(int argc, const char **argv);
int archive_main(int argc, const char **argv);
int info_main(int argc, const char **argv);
int diff_main(int argc, const char **argv);
int prepare_main(int argc, const char **argv);
int export_main(int argc, const char **argv);
int record_main(int argc, const char **argv);
int top_main(int argc, const char **argv);

int opreport_main(int argc, const char **argv);
int opannotate_main(int argc, const char **argv);
int oparchive_main(int argc, const char **argv);
int opgprof_main(int argc, const char **argv);
int opimport_main(int argc, const char **argv);

#endif
