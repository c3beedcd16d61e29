// SPDX-License-Identifier: GPL-2.0-or-later
/* The only file that includes libbfd, and so knows how its versions differ. */
#include "host/symbols/file/file.h"

#include <bfd.h>
#include <bfdlink.h>
#include <dis-asm.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/symbols/file/names.h"

/* DMGL_PARAMS | DMGL_ANSI: not every distribution ships demangle.h. */
#define DEMANGLE_AS_CXXFILT 3
#define DEMANGLE_D (1 << 16)

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define UNDER_ASAN
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define UNDER_ASAN
#endif

#ifdef UNDER_ASAN
const char *__lsan_default_options(void);
const char *__lsan_default_suppressions(void);

const char *__lsan_default_options(void)
{
	return "print_suppressions=0";
}

/* Both libraries leak: an ARM file's PLT, and much else in a damaged file. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libbfd-\nleak:libopcodes-\n";
}
#endif

static void *open_stream(bfd *abfd, void *file)
{
	return file;
}

static file_ptr read_stream(bfd *abfd, void *stream, void *buffer,
			    file_ptr size, file_ptr offset)
{
	const struct tp_file *file = stream;
	file_ptr end = (file_ptr)file->bytes.size;

	if (offset < 0 || size < 0 || offset >= end)
		return 0;
	if (size > end - offset)
		size = end - offset;
	memcpy(buffer, file->bytes.data + offset, (size_t)size);
	return size;
}

static int stat_stream(bfd *abfd, void *stream, struct stat *status)
{
	const struct tp_file *file = stream;

	memset(status, 0, sizeof(*status));
	status->st_size = (off_t)file->bytes.size;
	return 0;
}

static void stay_silent(const char *format, va_list arguments)
{
}

/* Variants of one architecture may all claim a file; the first will do. */
static bool recognise(bfd *abfd)
{
	char **targets = NULL;
	bool known = bfd_check_format_matches(abfd, bfd_object, &targets);

	if (!known &&
	    bfd_get_error() == bfd_error_file_ambiguously_recognized) {
		known = bfd_find_target(targets[0], abfd) &&
			bfd_check_format(abfd, bfd_object);
		free(targets);
	}
	return known;
}

/* While it probes a file, 2.40 prints its complaints past any handler. */
static bool recognise_quietly(bfd *abfd)
{
	int saved = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	int sink = saved < 0 ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC);
	bool known;

	if (sink >= 0) {
		fflush(stderr);
		dup2(sink, STDERR_FILENO);
	}
	known = recognise(abfd);
	if (sink >= 0) {
		dup2(saved, STDERR_FILENO);
		close(sink);
	}
	if (saved >= 0)
		close(saved);
	return known;
}

static void place_sections(const struct tp_file *file, bfd *abfd)
{
	for (asection *placed = abfd->sections; placed; placed = placed->next) {
		for (size_t i = 1; i < file->nr_sections; i++) {
			const struct tp_file_section *ours = &file->sections[i];

			if (ours->header.sh_offset ==
				    (uint64_t)placed->filepos &&
			    !strcmp(ours->name, placed->name))
				placed->vma = ours->header.sh_addr;
		}
	}
}

static bfd *get_bfd(struct tp_file *file)
{
	bfd *abfd;

	if (file->bfd)
		return file->bfd;
	bfd_init();
	bfd_set_error_handler(stay_silent);
	abfd = bfd_openr_iovec(file->path, NULL, open_stream, file, read_stream,
			       NULL, stat_stream);
	if (!abfd)
		return NULL;
	abfd->flags |= BFD_DECOMPRESS;
	if (!recognise_quietly(abfd)) {
		bfd_close(abfd);
		return NULL;
	}
	if (file->header.e_type == ET_REL)
		place_sections(file, abfd);
	file->bfd = abfd;
	return abfd;
}

void tp_bfd_close(struct tp_file *file)
{
	if (file->bfd)
		bfd_close(file->bfd);
	file->bfd = NULL;
}

const char *tp_bfd_format(struct tp_file *file)
{
	return get_bfd(file) ? bfd_get_target(file->bfd) : "unknown";
}

int tp_bfd_for_each_plt_stub(struct tp_file *file,
			     int (*visit)(void *data, const char *name,
					  uint64_t address),
			     void *data)
{
	bfd *abfd = get_bfd(file);
	long size = abfd ? bfd_get_dynamic_symtab_upper_bound(abfd) : 0;
	asymbol **dynamic, *stubs = NULL;
	long count;
	int err = 0;

	if (size <= 0)
		return 0;
	dynamic = malloc((size_t)size);
	if (!dynamic)
		return -ENOMEM;
	count = bfd_canonicalize_dynamic_symtab(abfd, dynamic);
	if (count > 0)
		count = bfd_get_synthetic_symtab(abfd, 0, NULL, count, dynamic,
						 &stubs);
	for (long i = 0; !err && stubs && i < count; i++)
		err = visit(data, stubs[i].name, bfd_asymbol_value(&stubs[i]));
	free(stubs);
	free(dynamic);
	return err;
}

/* libbfd does not check the bounds of some relocations, such as R_MIPS_64. */
static bool relocations_fit(bfd *abfd, asection *section)
{
	long size = bfd_get_reloc_upper_bound(abfd, section);
	arelent **list = size > 0 ? malloc((size_t)size) : NULL;
	long count = -1;
	bool fit;

	if (list && bfd_generic_link_read_symbols(abfd))
		count = bfd_canonicalize_reloc(abfd, section, list,
					       bfd_get_outsymbols(abfd));
	fit = count >= 0;
	for (long i = 0; fit && i < count; i++)
		fit = list[i]->howto &&
		      bfd_reloc_offset_in_range(list[i]->howto, abfd, section,
						list[i]->address);
	free(list);
	return fit;
}

void *tp_bfd_section_contents(struct tp_file *file, const char *name,
			      size_t *size)
{
	bfd *abfd = get_bfd(file);
	asection *section = abfd ? bfd_get_section_by_name(abfd, name) : NULL;
	char *bytes;

	if (!section)
		return NULL;
	if (!(abfd->flags & (EXEC_P | DYNAMIC)) &&
	    !relocations_fit(abfd, section))
		return NULL;
	*size = (size_t)section->size;
	bytes = (char *)bfd_simple_get_relocated_section_contents(abfd, section,
								  NULL, NULL);
	if (bytes && tp_vec_push(&file->buffers.list, bytes))
		return bytes;
	free(bytes);
	return NULL;
}

char *tp_demangle(const char *name)
{
	if (name[0] != '_')
		return NULL;
	if (name[1] == 'Z' || name[1] == 'R')
		return bfd_demangle(NULL, name, DEMANGLE_AS_CXXFILT);
	if (name[1] == 'D')
		return bfd_demangle(NULL, name,
				    DEMANGLE_AS_CXXFILT | DEMANGLE_D);
	return NULL;
}

struct tp_disassembler {
	disassemble_info info;
	/* On MIPS, libopcodes takes each instruction set for another machine. */
	unsigned long full_mach, compact_mach;
	disassembler_ftype decode;
	tp_target_namer *namer;
	void *data;
	size_t length;
	char text[512];
};

__attribute__((format(printf, 2, 0))) static int
append_list(struct tp_disassembler *self, const char *format, va_list arguments)
{
	size_t room = sizeof(self->text) - self->length;
	int length =
		vsnprintf(self->text + self->length, room, format, arguments);

	if (length > 0)
		self->length +=
			(size_t)length < room ? (size_t)length : room - 1;
	return length;
}

__attribute__((format(printf, 2, 3))) static int append(void *self,
							const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = append_list(self, format, arguments);
	va_end(arguments);
	return length;
}

#ifdef HAVE_STYLED_DISASSEMBLY /* binutils 2.39 */
__attribute__((format(printf, 3, 4))) static int append_styled(
	void *self, enum disassembler_style style, const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = append_list(self, format, arguments);
	va_end(arguments);
	return length;
}

static void init_info(struct tp_disassembler *self)
{
	init_disassemble_info(&self->info, self, append, append_styled);
}
#else
static void init_info(struct tp_disassembler *self)
{
	init_disassemble_info(&self->info, self, append);
}
#endif

static void append_address(bfd_vma address, disassemble_info *info)
{
	struct tp_disassembler *self = info->stream;
	char name[256];

	self->namer(self->data, address, name, sizeof(name));
	append(self, "%" PRIx64, (uint64_t)address);
	if (name[0])
		append(self, " <%s>", name);
}

static bool is_code(bfd *abfd, asection *section, void *unused)
{
	return section->flags & SEC_CODE;
}

static void describe_target(disassemble_info *info, const struct tp_file *file)
{
	bool big_code = file->big_endian &&
			tp_arch_has_big_code(file->arch, file->header.e_flags);

	info->flavour = bfd_get_flavour(file->bfd);
	info->arch = bfd_get_arch(file->bfd);
	info->mach = bfd_get_mach(file->bfd);
	info->endian = big_code ? BFD_ENDIAN_BIG : BFD_ENDIAN_LITTLE;
	info->endian_code = info->endian;
	/* Newer versions reach the file's list of extensions through a section. */
	if (info->arch == bfd_arch_riscv)
		info->section = bfd_sections_find_if(file->bfd, is_code, NULL);
}

int tp_disassembler_new(struct tp_file *file, struct tp_blob code,
			uint64_t address, tp_target_namer *namer, void *data,
			struct tp_disassembler **result)
{
	struct tp_disassembler *self;
	disassemble_info *info;

	if (!get_bfd(file))
		return -ENOTSUP;
	self = calloc(1, sizeof(*self));
	if (!self)
		return -ENOMEM;
	info = &self->info;
	init_info(self);
	describe_target(info, file);
	self->decode = disassembler(info->arch, info->endian == BFD_ENDIAN_BIG,
				    info->mach, file->bfd);
	if (!self->decode) {
		free(self);
		return -ENOTSUP;
	}
	self->full_mach = info->mach;
	self->compact_mach =
		file->header.e_flags & file->arch->elf_compact_flag ?
			bfd_mach_mips16 :
			bfd_mach_mips_micromips;
	self->namer = namer;
	self->data = data;
	info->print_address_func = append_address;
	info->buffer = (bfd_byte *)(uintptr_t)code.data;
	info->buffer_length = code.size;
	info->buffer_vma = address;
	disassemble_init_for_target(info);
	*result = self;
	return 0;
}

void tp_disassembler_free(struct tp_disassembler *disassembler)
{
	if (!disassembler)
		return;
	disassemble_free_target(&disassembler->info);
	free(disassembler);
}

size_t tp_disassemble(struct tp_disassembler *disassembler, uint64_t address,
		      bool thumb, const char **text)
{
	disassemble_info *info = &disassembler->info;
	int size;

	if (info->arch == bfd_arch_arm)
		info->disassembler_options =
			thumb ? "force-thumb" : "no-force-thumb";
	else if (info->arch == bfd_arch_mips)
		info->mach = thumb ? disassembler->compact_mach :
				     disassembler->full_mach;
	disassembler->length = 0;
	disassembler->text[0] = '\0';
	size = disassembler->decode(address, info);
	*text = disassembler->text;
	return size > 0 ? (size_t)size : 0;
}
