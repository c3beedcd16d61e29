/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One mapped ELF file, which may be damaged. Private to host/symbols. */
#ifndef TP_SYMBOLS_FILE_FILE_H
#define TP_SYMBOLS_FILE_FILE_H

#include <gelf.h>

#include "host/symbols/file/mapping.h"
#include "lib/base/io.h"
#include "lib/elf/elf.h"
#include "portable/arch/arch.h"

#define TP_ID_TEXT_SIZE (2 * TP_ELF_MAX_BUILD_ID + 1)

enum tp_id_kind {
	TP_ID_NONE,
	TP_ID_BUILD,
	TP_ID_CONTENT,
};

struct tp_id {
	uint8_t kind;
	uint8_t size;
	uint8_t bytes[TP_ELF_MAX_BUILD_ID];
};

struct tp_file_section {
	const char *name;
	Elf_Scn *scn;
	GElf_Shdr header; /* in a module, sh_addr is where we laid it */
};

struct tp_file {
	char *path;
	struct tp_blob bytes;
	uint64_t mtime_ns; /* 0 for a file that was unpacked */
	Elf *elf;
	GElf_Ehdr header;
	const struct tp_arch *arch;
	bool is_64;
	bool big_endian;
	TP_VEC(GElf_Phdr) loads; /* its PT_LOAD segments */
	bool is_dynamic;
	struct tp_file_section *sections; /* by their index in the file */
	size_t nr_sections;
	uint64_t shift; /* from its addresses to its binary's; see copy.c */
	bool has_code; /* a separate debug file has none */
	bool has_symtab;
	bool has_dwarf;
	bool dwarf_prepared;
	struct tp_names buffers; /* freed with the file */
	struct bfd *bfd; /* libbfd.c opens it when it is first needed */
};

/* An id that is empty or too long is TP_ID_NONE. */
void tp_id_set(struct tp_id *id, enum tp_id_kind kind, const void *bytes,
	       size_t size);
void tp_id_read(struct tp_id *id, enum tp_id_kind kind, struct tp_elf *elf);
/* TP_ID_NONE equals nothing. */
bool tp_id_equal(const struct tp_id *a, const struct tp_id *b);
const char *tp_id_text(const struct tp_id *id, char text[TP_ID_TEXT_SIZE]);

/*
 * The caller releases *file with tp_file_close(). A compressed file is
 * unpacked. -ENOEXEC: it is not ELF. -EBADMSG: it is damaged or cut short.
 */
int tp_file_open(const char *path, struct tp_file **file);
int tp_file_unpack(const char *name, struct tp_blob packed,
		   struct tp_file **file);
int tp_file_copy(const char *name, struct tp_blob bytes, struct tp_file **file);
/* Why one of those failed, as words that follow the file's name. */
const char *tp_file_fault(int err);
void tp_file_close(struct tp_file *file); /* NULL is harmless */

/* Ids come from lib/elf, so that they are exactly what the board records. */
void tp_file_id(const struct tp_file *file, enum tp_id_kind kind,
		struct tp_id *id);

/* These give NULL, or no bytes, where the file has none. */
const struct tp_file_section *tp_file_section(const struct tp_file *file,
					      const char *name);
const struct tp_file_section *tp_file_code_section(const struct tp_file *file,
						   uint64_t address);
struct tp_blob tp_file_section_bytes(const struct tp_file *file,
				     const struct tp_file_section *section);
/* Makes libelf, and so libdw, see these bytes as the section's. */
void tp_section_point_at(Elf_Scn *scn, struct tp_blob bytes);
/* The bytes from an address to the end of its section or segment of code. */
struct tp_blob tp_file_code_from(const struct tp_file *file, uint64_t address);

static inline bool tp_section_is_code(const struct tp_file_section *section)
{
	return (section->header.sh_flags & SHF_ALLOC) &&
	       (section->header.sh_flags & SHF_EXECINSTR);
}

/* layout.c. A separate debug file answers for the file that it came from. */
void tp_file_lay_out_module(struct tp_file *file);
bool tp_file_offset_to_address(const struct tp_file *file, uint64_t offset,
			       uint64_t *address);
bool tp_file_address_to_offset(const struct tp_file *file, uint64_t address,
			       uint64_t *offset);
/*
 * The address of an offset into a loaded module's core or init text, as far as
 * the file alone settles it.
 */
bool tp_file_module_address(const struct tp_file *file, bool init,
			    uint64_t offset, uint64_t *address);
/* The offset at which the last segment ends. */
uint64_t tp_file_segments_end(const struct tp_file *file);

/* copy.c. How `file` relates to another copy of its build. */
enum tp_copy_match {
	TP_COPY_FOUND,
	TP_COPY_NOT_CODE,
	TP_COPY_REARRANGED, /* that segment has no counterpart in the file */
};

/* These two convert within what tp_elf_put_code_segments() wrote. */
bool tp_segments_address(struct tp_blob code_segments, uint64_t offset,
			 uint64_t *address);
bool tp_segments_offset(struct tp_blob code_segments, uint64_t address,
			uint64_t *offset);
/* The address in `file` of an offset in the copy that had these segments. */
enum tp_copy_match tp_copy_address(struct tp_blob code_segments,
				   const struct tp_file *file, uint64_t offset,
				   uint64_t *address);
/* What to add to an address in `copy`, for the same code in `file`. */
uint64_t tp_copy_shift(const struct tp_file *copy, const struct tp_file *file);
/* Whether a copy, known only by its size, surely has this file's offsets. */
bool tp_copy_has_same_offsets(uint64_t size, const struct tp_file *file);

/*
 * decompress.c. Unpacks gzip, xz or zstd into a nameless file, and returns its
 * descriptor. -ENOEXEC: the bytes are not compressed. -EBADMSG: damaged.
 */
int tp_decompress(struct tp_blob packed);

/* libbfd.c. All that we ask of libbfd and libopcodes. */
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
