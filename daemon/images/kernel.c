// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "daemon/images/images.h"
#include "lib/base/bytes.h"
#include "lib/base/io.h"
#include "lib/base/parse.h"
#include "lib/unwind/tables/rule_set.h"

#define MAX_NOTES_SIZE (64 << 10)
#define MAX_AUXV_ENTRIES 64

void image_extras_add_symbol(struct image_extras *extras,
			     const struct tp_symbol *symbol)
{
	tp_put_uleb(&extras->symbols, symbol->offset);
	tp_put_uleb(&extras->symbols, symbol->size);
	tp_put_bytes(&extras->symbols, symbol->name, strlen(symbol->name) + 1);
}

int image_extras_write(const struct image_extras *extras, uint32_t image,
		       struct tp_writer *writer)
{
	struct tp_section section = { .image = image };
	struct tp_symbol symbol = { .image = image };
	struct tp_cursor at;
	int err = 0;

	at = tp_cursor_over(extras->sections.data, extras->sections.size,
			    false);
	while (!err && tp_cursor_left(&at)) {
		section.address = tp_get_uleb(&at);
		section.name = tp_get_string(&at);
		err = at.failed ? 0 : tp_writer_section(writer, &section);
	}
	at = tp_cursor_over(extras->symbols.data, extras->symbols.size, false);
	while (!err && tp_cursor_left(&at)) {
		symbol.offset = (uint32_t)tp_get_uleb(&at);
		symbol.size = (uint32_t)tp_get_uleb(&at);
		symbol.name = tp_get_string(&at);
		err = at.failed ? 0 : tp_writer_symbol(writer, &symbol);
	}
	return err;
}

static void read_build_id(const char *path, struct tp_image *image,
			  uint8_t id[TP_ELF_MAX_BUILD_ID])
{
	struct tp_buffer notes = { 0 };
	int size = tp_read_file(path, MAX_NOTES_SIZE, &notes);

	if (!size)
		size = tp_elf_build_id_in_notes(notes.data, notes.size,
						TP_HOST_BIG_ENDIAN, id);
	if (size > 0)
		image->build_id = (struct tp_blob){ id, (size_t)size };
	tp_buffer_free(&notes);
}

/*
 * Only sections inside the image count. If the module has been loaded again
 * elsewhere, /sys no longer tells of this load.
 */
static void read_sections(const struct tp_image *image,
			  struct tp_buffer *sections)
{
	char folder[PATH_MAX], path[PATH_MAX], line[32];
	struct tp_names names = { 0 };
	uint64_t address;

	if (!tp_format_path(folder, "/sys/module/%s/sections", image->name))
		tp_list_entries(AT_FDCWD, folder, &names);
	tp_vec_for_each(name, &names.list) {
		if (tp_format_path(path, "%s/%s", folder, *name) ||
		    tp_read_line(path, line, sizeof(line)) ||
		    tp_parse_u64(line, 16, &address) ||
		    address - image->base >= image->size)
			continue;
		tp_put_uleb(sections, address);
		tp_put_bytes(sections, *name, strlen(*name) + 1);
	}
	tp_names_free(&names);
}

static void inspect_module(struct tp_image *image,
			   uint8_t id[TP_ELF_MAX_BUILD_ID],
			   struct image_extras *extras)
{
	char path[PATH_MAX];

	if (image->flags & TICKPROF_IMAGE_GENERATED ||
	    tp_format_path(path, "/sys/module/%s/notes/.note.gnu.build-id",
			   image->name))
		return;
	read_build_id(path, image, id);
	read_sections(image, &extras->sections);
}

uint32_t kernel_word_size(void)
{
	struct utsname system;

	if (sizeof(long) == 4 && !uname(&system) &&
	    (strstr(system.machine, "64") || !strcmp(system.machine, "armv8l")))
		return 8;
	return sizeof(long);
}

static bool we_are_compat(void)
{
	return kernel_word_size() != sizeof(long);
}

static bool is_helper_page(const struct tp_image *image)
{
	return image->kind == TICKPROF_IMAGE_VDSO &&
	       !strcmp(image->name, TP_HELPER_PAGE_NAME);
}

/* From /proc, since uClibc-ng long had no getauxval(). NULL if we have none. */
static const void *find_own_vdso(void)
{
	int fd = open("/proc/self/auxv", O_RDONLY | O_CLOEXEC);
	struct {
		unsigned long type;
		const void *value;
	} entries[MAX_AUXV_ENTRIES] = { 0 };

	if (fd < 0)
		return NULL;
	tp_read_all(fd, entries, sizeof(entries));
	close(fd);
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		if (entries[i].type == AT_SYSINFO_EHDR)
			return entries[i].value;
	return NULL;
}

const void *kernel_image_vdso(const struct tp_image *image, size_t *size)
{
	const ElfW(Ehdr) * vdso;

	/* A kernel that has the page maps it in every 32-bit process. */
	if (sizeof(long) == 4 && is_helper_page(image)) {
		*size = TP_HELPER_PAGE_SIZE;
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		return (void *)(uintptr_t)tp_arch_of(TP_CPU_ABI_32)
			->helper_page;
	}
	if (image->kind != TICKPROF_IMAGE_VDSO ||
	    strcmp(image->name, "[vdso]") != 0 ||
	    !(image->flags & TICKPROF_IMAGE_COMPAT) == we_are_compat())
		return NULL;
	vdso = find_own_vdso();
	if (!vdso)
		return NULL;
	/* The vDSO is mapped whole, and its section headers come last. */
	*size = (size_t)vdso->e_shoff +
		(size_t)vdso->e_shnum * vdso->e_shentsize;
	return vdso;
}

struct vdso_visit {
	struct tp_elf *elf;
	struct image_extras *extras;
	bool global; /* which binding this pass takes */
};

static int add_vdso_symbol(const struct tp_elf_symbol *found, void *data)
{
	const struct vdso_visit *visit = data;
	uint64_t address = tp_plain_address(visit->elf, found->address), offset;
	struct tp_symbol symbol = {
		.size = (uint32_t)found->size,
		.name = found->name,
	};

	if ((found->type != STT_FUNC && found->type != STT_NOTYPE) ||
	    !found->size || (found->binding == STB_GLOBAL) != visit->global ||
	    tp_elf_address_to_offset(visit->elf, address, &offset))
		return 0;
	symbol.offset = (uint32_t)offset;
	image_extras_add_symbol(visit->extras, &symbol);
	return 0;
}

static void inspect_vdso(struct tp_image *image,
			 uint8_t id[TP_ELF_MAX_BUILD_ID],
			 struct image_extras *extras)
{
	struct vdso_visit visit = { .extras = extras, .global = true };
	size_t size;
	const void *bytes = kernel_image_vdso(image, &size);
	int id_size;

	if (!bytes || tp_elf_open_memory(bytes, size, &visit.elf))
		return;
	id_size = tp_elf_build_id(visit.elf, id);
	if (id_size > 0)
		image->build_id = (struct tp_blob){ id, (size_t)id_size };
	/* The first name at an offset wins, so weak aliases go last. */
	tp_elf_for_each_dynamic_symbol(visit.elf, add_vdso_symbol, &visit);
	visit.global = false;
	tp_elf_for_each_dynamic_symbol(visit.elf, add_vdso_symbol, &visit);
	tp_elf_close(visit.elf);
}

static void name_helpers(struct image_extras *extras)
{
	for (const struct tp_helper *helper =
		     tp_arch_of(TP_CPU_ABI_32)->helpers;
	     helper && helper->size; helper++) {
		struct tp_symbol symbol = {
			.offset = helper->offset,
			.size = helper->size,
			.name = helper->name,
		};

		image_extras_add_symbol(extras, &symbol);
	}
}

void kernel_image_inspect(struct tp_image *image,
			  uint8_t id[TP_ELF_MAX_BUILD_ID],
			  struct image_extras *extras)
{
	if (image->kind == TICKPROF_IMAGE_KERNEL)
		read_build_id("/sys/kernel/notes", image, id);
	else if (image->kind == TICKPROF_IMAGE_MODULE)
		inspect_module(image, id, extras);
	else if (is_helper_page(image))
		name_helpers(extras);
	else if (image->kind == TICKPROF_IMAGE_VDSO)
		inspect_vdso(image, id, extras);
}
