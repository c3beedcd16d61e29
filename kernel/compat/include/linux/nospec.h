/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Stands in for a header of Linux 4.16. Older kernels guard no index at all. */
#ifndef array_index_nospec
#define array_index_nospec(index, size) (index)
#endif
