// SPDX-License-Identifier: GPL-2.0-or-later
#define NAME later
#include "sections.h"
