/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One mapped ELF file, which may be damaged. Private to lib/symbols. */
#ifndef TP_SYMBOLS_FILE_H
#define TP_SYMBOLS_FILE_H

#include <gelf.h>

#include "lib/base/io.h"
#include "lib/elf/elf.h"
#include "lib/samplefile/format.h"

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
	struct tp_elf *reader;
	const struct tp_elf_header *header;
	struct tp_file_section *sections; /* by their index in the file */
	size_t nr_sections;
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

/* Maps a whole regular file, for reading. It may be empty. */
int tp_map_path(const char *path, struct tp_blob *bytes);
void tp_unmap(struct tp_blob *bytes);

/*
 * The caller releases *file with tp_file_close(). A compressed file is
 * unpacked. -ENOEXEC: it is not ELF. -EBADMSG: it is damaged or cut short.
 */
int tp_file_open(const char *path, struct tp_file **file);
int tp_file_unpack(const char *name, struct tp_blob packed,
		   struct tp_file **file);
/* Why one of those failed, as words that follow the file's name. */
const char *tp_file_fault(int err);
void tp_file_close(struct tp_file *file); /* NULL is harmless */

/* These give NULL, or no bytes, where the file has none. */
const struct tp_file_section *tp_file_section(const struct tp_file *file,
					      const char *name);
const struct tp_file_section *tp_file_code_section(const struct tp_file *file,
						   uint64_t address);
struct tp_blob tp_file_section_bytes(const struct tp_file *file,
				     const struct tp_file_section *section);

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

#endif
