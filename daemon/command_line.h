/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef TICKPROFD_COMMAND_LINE_H
#define TICKPROFD_COMMAND_LINE_H

/* Runs the daemon as its arguments ask. Returns the status to exit with. */
int tickprofd_main(int argc, char **argv);

#endif
