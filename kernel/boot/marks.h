/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads back the marks that the kernel made with mark.h. */
#ifndef TP_BOOT_MARKS_H
#define TP_BOOT_MARKS_H

#include "include/uapi/tickprof_boot.h"

/* From now on tickprof_mark() does nothing. */
void tp_marks_close(void);
/* Calls tp_marks_close(), and fills in the marks and their counts. */
int tp_marks_read(struct tickprof_boot *boot);

#endif
