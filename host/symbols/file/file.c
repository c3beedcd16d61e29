// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/symbols/file/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void tp_id_set(struct tp_id *id, enum tp_id_kind kind, const void *bytes,
	       size_t size)
{
	memset(id, 0, sizeof(*id));
	if (!size || size > sizeof(id->bytes))
		return;
	id->kind = (uint8_t)kind;
	id->size = (uint8_t)size;
	memcpy(id->bytes, bytes, size);
}

void tp_id_read(struct tp_id *id, enum tp_id_kind kind, struct tp_elf *elf)
{
	uint8_t bytes[TP_ELF_MAX_BUILD_ID];
	int size = 0;

	if (kind == TP_ID_BUILD)
		size = tp_elf_build_id(elf, bytes);
	else if (kind == TP_ID_CONTENT && !tp_elf_content_id(elf, bytes))
		size = TP_ELF_CONTENT_ID_SIZE;
	tp_id_set(id, kind, bytes, size > 0 ? (size_t)size : 0);
}

bool tp_id_equal(const struct tp_id *a, const struct tp_id *b)
{
	return a->kind != TP_ID_NONE && a->kind == b->kind &&
	       a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

const char *tp_id_text(const struct tp_id *id, char text[TP_ID_TEXT_SIZE])
{
	text[0] = '\0';
	for (size_t i = 0; i < id->size; i++)
		snprintf(text + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

static bool holds(const struct tp_file *file, uint64_t offset, uint64_t size)
{
	return offset <= file->bytes.size && size <= file->bytes.size - offset;
}

static int read_sections(struct tp_file *file)
{
	size_t count, names;

	/* Without section headers there are still the dynamic symbols. */
	if (elf_getshdrnum(file->elf, &count) || !count ||
	    elf_getshdrstrndx(file->elf, &names))
		return 0;
	file->sections = calloc(count, sizeof(*file->sections));
	if (!file->sections)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++) {
		struct tp_file_section *section = &file->sections[i];
		GElf_Shdr *header = &section->header;

		section->scn = elf_getscn(file->elf, i);
		if (!gelf_getshdr(section->scn, header))
			return -EBADMSG;
		if (i && header->sh_type != SHT_NOBITS &&
		    !holds(file, header->sh_offset, header->sh_size))
			return -EBADMSG;
		section->name = elf_strptr(file->elf, names, header->sh_name);
		if (!section->name)
			section->name = "";
	}
	file->nr_sections = count;
	return 0;
}

static int read_segments(struct tp_file *file)
{
	for (int i = 0; i < file->header.e_phnum; i++) {
		GElf_Phdr segment;

		if (!gelf_getphdr(file->elf, i, &segment))
			return -EBADMSG;
		file->is_dynamic |= segment.p_type == PT_DYNAMIC;
		if (segment.p_type == PT_LOAD &&
		    !tp_vec_push(&file->loads, segment))
			return -ENOMEM;
	}
	return 0;
}

static int classify(struct tp_file *file)
{
	file->has_code = !file->nr_sections;
	for (size_t i = 0; i < file->nr_sections; i++) {
		const struct tp_file_section *section = &file->sections[i];

		if (section->header.sh_type == SHT_NOBITS)
			continue;
		file->has_code |= tp_section_is_code(section);
		file->has_symtab |= section->header.sh_type == SHT_SYMTAB;
		file->has_dwarf |= !strcmp(section->name, ".debug_info") ||
				   !strcmp(section->name, ".zdebug_info");
	}
	tp_vec_for_each(load, &file->loads)
		if (file->has_code && (load->p_flags & PF_X) &&
		    !holds(file, load->p_offset, load->p_filesz))
			return -EBADMSG;
	return 0;
}

static int parse(struct tp_file *file, int fd)
{
	GElf_Ehdr *header = &file->header;
	int err;

	if (file->bytes.size < SELFMAG ||
	    memcmp(file->bytes.data, ELFMAG, SELFMAG) != 0)
		return -ENOEXEC;

	/* libelf gets a mapping of its own, as it unpacks sections in place. */
	elf_version(EV_CURRENT);
	file->elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	if (!file->elf || elf_cntl(file->elf, ELF_C_FDREAD) ||
	    !gelf_getehdr(file->elf, header))
		return -EBADMSG;
	file->is_64 = header->e_ident[EI_CLASS] == ELFCLASS64;
	file->big_endian = header->e_ident[EI_DATA] == ELFDATA2MSB;
	file->arch = tp_arch_of_elf(header->e_machine, file->is_64 ? 8 : 4);
	if (header->e_phnum > TP_ELF_MAX_SEGMENTS ||
	    (header->e_shnum &&
	     !holds(file, header->e_shoff,
		    (uint64_t)header->e_shnum * header->e_shentsize)))
		return -EBADMSG;
	err = read_segments(file) ?: read_sections(file);
	if (err)
		return err;
	if (file->header.e_type == ET_REL)
		tp_file_lay_out_module(file);
	return classify(file);
}

/* Closes fd: a report may hold more files than a process has descriptors. */
static int open_fd(const char *name, int fd, struct tp_file **result)
{
	struct tp_file *file = calloc(1, sizeof(*file));
	int err = -ENOMEM;

	if (file)
		file->path = strdup(name);
	if (file && file->path)
		err = tp_map_fd(fd, &file->bytes);
	if (!err)
		err = parse(file, fd);
	close(fd);
	if (err) {
		tp_file_close(file);
		return err;
	}
	*result = file;
	return 0;
}

int tp_file_unpack(const char *name, struct tp_blob packed,
		   struct tp_file **file)
{
	int fd = tp_decompress(packed);

	return fd < 0 ? fd : open_fd(name, fd, file);
}

int tp_file_copy(const char *name, struct tp_blob bytes, struct tp_file **file)
{
	int fd = memfd_create("tickprof", MFD_CLOEXEC);
	int err = fd < 0 ? -errno : tp_write_all(fd, bytes.data, bytes.size);

	if (!err)
		return open_fd(name, fd, file);
	if (fd >= 0)
		close(fd);
	return err;
}

static int unpack_path(const char *path, struct tp_file **file)
{
	struct tp_blob packed = { 0 };
	int err = tp_map_path(path, &packed);

	if (err)
		return err;
	err = tp_file_unpack(path, packed, file);
	tp_unmap(&packed);
	return err;
}

int tp_file_open(const char *path, struct tp_file **file)
{
	struct stat status;
	int fd = tp_open_regular(path, &status);
	int err;

	if (fd < 0)
		return fd;
	err = open_fd(path, fd, file);
	if (err == -ENOEXEC)
		return unpack_path(path, file);
	if (!err)
		(*file)->mtime_ns =
			(uint64_t)status.st_mtim.tv_sec * TP_NS_PER_S +
			(uint64_t)status.st_mtim.tv_nsec;
	return err;
}

const char *tp_file_fault(int err)
{
	switch (err) {
	case -ENOENT:
	case -ENOTDIR:
		return "does not exist";
	case -EACCES:
		return "may not be read by this user";
	case -EISDIR:
		return "is a folder";
	case -ENOEXEC:
		return "is not an ELF file";
	case -EBADMSG:
		return "is damaged or cut short";
	case -EFBIG:
	case -ENOMEM:
		return "does not fit in memory";
	default:
		return "cannot be read";
	}
}

void tp_file_close(struct tp_file *file)
{
	if (!file)
		return;
	tp_bfd_close(file);
	elf_end(file->elf);
	tp_vec_free(&file->loads);
	tp_unmap(&file->bytes);
	tp_names_free(&file->buffers);
	free(file->sections);
	free(file->path);
	free(file);
}

void tp_file_id(const struct tp_file *file, enum tp_id_kind kind,
		struct tp_id *id)
{
	struct tp_elf *elf;

	*id = (struct tp_id){ 0 };
	if (tp_elf_open_memory(file->bytes.data, file->bytes.size, &elf))
		return;
	tp_id_read(id, kind, elf);
	tp_elf_close(elf);
}

const struct tp_file_section *tp_file_section(const struct tp_file *file,
					      const char *name)
{
	for (size_t i = 1; i < file->nr_sections; i++)
		if (!strcmp(file->sections[i].name, name))
			return &file->sections[i];
	return NULL;
}

const struct tp_file_section *tp_file_code_section(const struct tp_file *file,
						   uint64_t address)
{
	for (size_t i = 1; i < file->nr_sections; i++) {
		const struct tp_file_section *section = &file->sections[i];

		if (tp_section_is_code(section) &&
		    address - section->header.sh_addr < section->header.sh_size)
			return section;
	}
	return NULL;
}

struct tp_blob tp_file_section_bytes(const struct tp_file *file,
				     const struct tp_file_section *section)
{
	if (!section || section->header.sh_type == SHT_NOBITS)
		return (struct tp_blob){ 0 };
	return (struct tp_blob){ file->bytes.data + section->header.sh_offset,
				 (size_t)section->header.sh_size };
}

void tp_section_point_at(Elf_Scn *scn, struct tp_blob bytes)
{
	Elf_Data *const views[] = { elf_getdata(scn, NULL),
				    elf_rawdata(scn, NULL) };

	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		if (!views[i])
			continue;
		views[i]->d_buf = (void *)(uintptr_t)bytes.data;
		views[i]->d_size = bytes.size;
		views[i]->d_type = ELF_T_BYTE;
	}
}

struct tp_blob tp_file_code_from(const struct tp_file *file, uint64_t address)
{
	const struct tp_file_section *section =
		tp_file_code_section(file, address);
	struct tp_blob bytes = tp_file_section_bytes(file, section);
	uint64_t skip = section ? address - section->header.sh_addr : 0;

	tp_vec_for_each(load, &file->loads) {
		if (file->nr_sections || !(load->p_flags & PF_X) ||
		    address - load->p_vaddr >= load->p_filesz)
			continue;
		bytes.data = file->bytes.data + load->p_offset;
		bytes.size = (size_t)load->p_filesz;
		skip = address - load->p_vaddr;
	}
	if (skip >= bytes.size)
		return (struct tp_blob){ 0 };
	return (struct tp_blob){ bytes.data + skip, bytes.size - (size_t)skip };
}
