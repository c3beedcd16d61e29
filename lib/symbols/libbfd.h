/* SPDX-License-Identifier: GPL-2.0-or-later */
/* All that we ask of libbfd and libopcodes. Private to lib/symbols. */
#ifndef TP_SYMBOLS_LIBBFD_H
#define TP_SYMBOLS_LIBBFD_H

#include "lib/symbols/file.h"

void tp_bfd_close(struct tp_file *file);
const char *tp_bfd_format(struct tp_file *file);

/* Visits each stub that libbfd can name; the name lasts for the callback. */
int tp_bfd_for_each_plt_stub(struct tp_file *file,
			     int (*visit)(void *data, const char *name,
					  uint64_t address),
			     void *data);

/*
 * A section, unpacked and with a module's relocations applied. The file
 * owns it. NULL when that fails.
 */
void *tp_bfd_section_contents(struct tp_file *file, const char *name,
			      size_t *size);

struct tp_disassembler;

/* Names the target of a branch: writes text such as "main+0x10", or "". */
typedef void tp_target_namer(void *data, uint64_t address, char *text,
			     size_t size);

/* Borrows `code`, which lies at `address`. The caller frees *result. */
int tp_disassembler_new(struct tp_file *file, struct tp_blob code,
			uint64_t address, tp_target_namer *namer, void *data,
			struct tp_disassembler **result);
void tp_disassembler_free(struct tp_disassembler *disassembler);
/* The instruction's size, or 0. *text lasts until the next call. */
size_t tp_disassemble(struct tp_disassembler *disassembler, uint64_t address,
		      bool thumb, const char **text);

#endif
