// SPDX-License-Identifier: GPL-2.0-or-later
#include "daemon/command_line.h"

int main(int argc, char **argv)
{
	return tickprofd_main(argc, argv);
}
