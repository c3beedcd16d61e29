/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A small ELF reader for the board: any class and byte order, with or without
 * section headers. Files are hostile. They are read with pread() through a
 * cache of fixed size, never mapped, so memory does not depend on a file's
 * size and a file that shrinks gives an error, not a signal.
 *
 * Calls return 0 or a negative errno: -ENOEXEC for what is not valid ELF,
 * -ENOENT for a part that the file lacks, -ERANGE for a read outside it.
 * An "address" is a link-time virtual address. One thread at a time per file.
 */
#ifndef TP_ELF_ELF_H
#define TP_ELF_ELF_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* uClibc-ng and glibc before 2.22 lack it. */
#ifndef SHF_COMPRESSED
#define SHF_COMPRESSED (1 << 11)
#endif

#define TP_ELF_MAX_SEGMENTS 64
#define TP_ELF_MAX_BUILD_ID 64
#define TP_ELF_CONTENT_ID_SIZE 16
#define TP_ELF_MAX_NAME 256

struct tp_buffer;
struct tp_elf;

struct tp_elf_header {
	uint64_t file_size;
	uint64_t entry; /* on ARM, bit 0 says Thumb */
	uint32_t flags; /* EF_* */
	uint16_t type; /* ET_* */
	uint16_t machine; /* EM_* */
	bool is_64;
	bool big_endian;
};

struct tp_elf_segment {
	uint64_t offset;
	uint64_t address;
	uint64_t file_size;
	uint64_t memory_size;
	uint32_t type; /* PT_* */
	uint32_t flags; /* PF_* */
};

struct tp_elf_section {
	uint64_t offset;
	uint64_t address;
	uint64_t size;
	uint64_t flags; /* SHF_* */
	uint32_t type; /* SHT_* */
};

struct tp_elf_symbol {
	const char *name; /* lasts for the callback; cut at TP_ELF_MAX_NAME */
	uint64_t address; /* on ARM, bit 0 of a function says Thumb */
	uint64_t size;
	uint8_t type; /* STT_* */
	uint8_t binding; /* STB_* */
};

/* The caller releases *elf with tp_elf_close(). Regular files only. */
int tp_elf_open(const char *path, struct tp_elf **elf);
/* These two borrow the descriptor or the bytes until tp_elf_close(). */
int tp_elf_open_fd(int fd, struct tp_elf **elf);
int tp_elf_open_memory(const void *data, size_t size, struct tp_elf **elf);
void tp_elf_close(struct tp_elf *elf); /* NULL is harmless */

/* Frees the read cache (32 KiB at most); the next read brings it back. */
void tp_elf_trim(struct tp_elf *elf);

const struct tp_elf_header *tp_elf_header(const struct tp_elf *elf);

/* Copies exactly size bytes from a file offset. */
int tp_elf_read(struct tp_elf *elf, uint64_t offset, void *buffer, size_t size);
/* Reads an unsigned integer of 1, 2, 4 or 8 bytes in the file's byte order. */
int tp_elf_read_uint(struct tp_elf *elf, uint64_t offset, size_t size,
		     uint64_t *value);
/*
 * Points at the bytes at an offset without copying them. *size is how many
 * follow, at least one. They last until the next call on this file.
 */
const uint8_t *tp_elf_peek(struct tp_elf *elf, uint64_t offset, size_t *size);

/* Every program header, in the file's order. */
const struct tp_elf_segment *tp_elf_segments(const struct tp_elf *elf,
					     size_t *count);
/* These three give NULL when there is none. */
const struct tp_elf_segment *tp_elf_find_segment(const struct tp_elf *elf,
						 uint32_t type);
const struct tp_elf_segment *tp_elf_load_at_address(const struct tp_elf *elf,
						    uint64_t address);
const struct tp_elf_segment *tp_elf_load_at_offset(const struct tp_elf *elf,
						   uint64_t offset);

int tp_elf_address_to_offset(const struct tp_elf *elf, uint64_t address,
			     uint64_t *offset);

/* A section with no bytes in the file (SHT_NOBITS) counts as missing. */
int tp_elf_find_section(struct tp_elf *elf, const char *name,
			struct tp_elf_section *section);

/*
 * The bytes of code that the file has, or had before it became a debug file.
 * Without section headers, the constants among the code count too.
 */
uint64_t tp_elf_code_size(struct tp_elf *elf);

/* The value of the first entry with this DT_* tag. */
int tp_elf_dynamic(struct tp_elf *elf, uint64_t tag, uint64_t *value);

/*
 * Visits the defined, named dynamic symbols, found through the program
 * headers. A callback's non-zero result ends the visit and is returned.
 */
int tp_elf_for_each_dynamic_symbol(
	struct tp_elf *elf,
	int (*visit)(const struct tp_elf_symbol *symbol, void *context),
	void *context);

/* Returns the length of the GNU build id, or a negative errno. */
int tp_elf_build_id(struct tp_elf *elf, uint8_t id[TP_ELF_MAX_BUILD_ID]);
/* The same from bare notes, such as /sys/kernel/notes. */
int tp_elf_build_id_in_notes(const void *notes, size_t size, bool big_endian,
			     uint8_t id[TP_ELF_MAX_BUILD_ID]);

/*
 * Identifies a file that has no build id by its code and constants, which
 * strip and sstrip leave alone. Sample files store it, so it never changes.
 * It notices accidents, not forgery, and reads at most 8 MiB.
 */
int tp_elf_content_id(struct tp_elf *elf, uint8_t id[TP_ELF_CONTENT_ID_SIZE]);

/*
 * Appends the offset, address and size of each executable segment, as LEB128
 * numbers. Sample files store them, since tools such as patchelf and prelink
 * move a file's code and keep its build id.
 */
void tp_elf_put_code_segments(const struct tp_elf *elf, struct tp_buffer *out);

#endif
