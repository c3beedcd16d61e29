// SPDX-License-Identifier: GPL-2.0-or-later
#define NAME early
#include "sections.h"
