// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "tests/unit/elf_image.h"
#include "tests/unit/unit.h"

static struct elf_image image_with_note(int variant)
{
	struct elf_image image = {
		.machine = EM_MIPS,
		.is_64 = variant & 1,
		.big_endian = variant & 2,
		.entry = IMAGE_BODY,
		.extra_type = PT_NOTE,
		.extra_offset = IMAGE_BODY,
		.extra_size = 44,
	};

	image_begin(&image);
	for (int type = NT_GNU_HWCAP; type <= NT_GNU_BUILD_ID; type++) {
		image_put(&image, 4, 4);
		image_put(&image, type == NT_GNU_BUILD_ID ? 8 : 3, 4);
		image_put(&image, (uint64_t)type, 4);
		tp_put_bytes(&image.bytes, "GNU", 4);
		tp_put_text(&image.bytes,
			    type == NT_GNU_BUILD_ID ? "build-id" : "skip");
	}
	return image;
}

START_TEST(reads_each_class_and_byte_order)
{
	struct elf_image image = image_with_note(_i);
	struct tp_elf *elf = image_open(&image);
	uint8_t id[TP_ELF_MAX_BUILD_ID];
	struct tp_elf_section section;
	uint64_t value;

	ck_assert_uint_eq(tp_elf_header(elf)->machine, EM_MIPS);
	ck_assert_uint_eq(tp_elf_header(elf)->entry, IMAGE_BASE + IMAGE_BODY);
	ck_assert_int_eq(tp_elf_address_to_offset(elf, IMAGE_BASE + 8, &value),
			 0);
	ck_assert_uint_eq(value, 8);
	ck_assert_int_eq(tp_elf_address_to_offset(elf, 8, &value), -ERANGE);
	ck_assert_int_eq(tp_elf_build_id(elf, id), 8);
	ck_assert_mem_eq(id, "build-id", 8);
	ck_assert_int_eq(tp_elf_build_id_in_notes(image.bytes.data + IMAGE_BODY,
						  43, image.big_endian, id),
			 -ENOENT);
	ck_assert_int_eq(tp_elf_find_section(elf, ".text", &section), -ENOENT);
	tp_elf_close(elf);
	tp_buffer_free(&image.bytes);
}
END_TEST

START_TEST(refuses_cut_off_headers)
{
	struct elf_image image = image_with_note(1);
	struct tp_elf *elf;

	tp_elf_close(image_open(&image));
	for (size_t size = 0;
	     size < sizeof(Elf64_Ehdr) + 2 * sizeof(Elf64_Phdr); size++)
		ck_assert_int_eq(
			tp_elf_open_memory(image.bytes.data, size, &elf),
			-ENOEXEC);
	ck_assert_int_eq(tp_elf_open("/", &elf), -EISDIR);
	tp_buffer_free(&image.bytes);
}
END_TEST

static void content_id(struct elf_image *image, struct tp_buffer *text)
{
	uint8_t id[TP_ELF_CONTENT_ID_SIZE];
	struct tp_elf *elf = image_open(image);

	ck_assert_int_eq(tp_elf_content_id(elf, id), 0);
	tp_buffer_clear(text);
	tp_put_hex(text, id, sizeof(id));
	tp_elf_close(elf);
}

START_TEST(content_id_is_stable_and_sees_code_only)
{
	static const char stored[] = "53ab47fba9a0d5a55bec8651b7157273";
	struct elf_image image = image_with_note(2);
	struct tp_buffer text = { 0 };

	content_id(&image, &text);
	ck_assert_str_eq(tp_buffer_string(&text), stored);
	image.bytes.data[offsetof(Elf32_Ehdr, e_shnum)] = 9;
	content_id(&image, &text);
	ck_assert_str_eq(tp_buffer_string(&text), stored);
	for (size_t at = IMAGE_BODY; at < image.bytes.size; at++) {
		image.bytes.data[at] ^= 0x80;
		content_id(&image, &text);
		ck_assert_str_ne(tp_buffer_string(&text), stored);
		image.bytes.data[at] ^= 0x80;
	}
	tp_buffer_free(&text);
	tp_buffer_free(&image.bytes);
}
END_TEST

START_TEST(reads_match_the_file_until_it_shrinks)
{
	struct elf_image image = image_with_note(0);
	FILE *file = tmpfile();
	uint8_t got[5000];
	uint64_t seed = 1;
	struct tp_elf *elf;

	while (image.bytes.size < 200000)
		image_put(&image, random_next(&seed), 8);
	tp_elf_close(image_open(&image));
	ck_assert_int_eq(
		tp_write_all(fileno(file), image.bytes.data, image.bytes.size),
		0);
	ck_assert_int_eq(tp_elf_open_fd(fileno(file), &elf), 0);
	for (int i = 0; i < 500; i++) {
		uint32_t at = random_below(&seed, 195000);
		uint32_t size = random_below(&seed, sizeof(got));

		ck_assert_int_eq(tp_elf_read(elf, at, got, size), 0);
		ck_assert_mem_eq(got, image.bytes.data + at, size);
	}
	ck_assert_int_eq(tp_elf_read(elf, image.bytes.size - 1, got, 2),
			 -ERANGE);
	ck_assert_int_eq(ftruncate(fileno(file), 100), 0);
	tp_elf_trim(elf);
	ck_assert_int_eq(tp_elf_read(elf, 99, got, 2), -EIO);
	tp_elf_close(elf);
	fclose(file);
	tp_buffer_free(&image.bytes);
}
END_TEST

static int is_clock_gettime(const struct tp_elf_symbol *symbol, void *context)
{
	(void)context;
	return symbol->type == STT_FUNC && symbol->size &&
	       tp_ends_with(symbol->name, "_clock_gettime");
}

START_TEST(reads_real_files)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const void *vdso = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct tp_elf_section section;
	struct tp_elf *elf;

	ck_assert_int_eq(tp_elf_open("/proc/self/exe", &elf), 0);
	ck_assert_int_eq(tp_elf_find_section(elf, ".tex", &section), -ENOENT);
	ck_assert_int_eq(tp_elf_find_section(elf, ".bss", &section), -ENOENT);
	ck_assert_int_eq(tp_elf_find_section(elf, ".text", &section), 0);
	ck_assert(tp_elf_header(elf)->entry - section.address < section.size);
	tp_elf_close(elf);

	if (!vdso) /* Valgrind hides it, and so do some sandboxes */
		return;
	ck_assert_int_eq(tp_elf_open_memory(vdso, 65536, &elf), 0);
	ck_assert_int_eq(
		tp_elf_for_each_dynamic_symbol(elf, is_clock_gettime, NULL), 1);
	tp_elf_close(elf);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, reads_each_class_and_byte_order, 0, 4);
	tcase_add_test(tests, refuses_cut_off_headers);
	tcase_add_test(tests, content_id_is_stable_and_sees_code_only);
	tcase_add_test(tests, reads_match_the_file_until_it_shrinks);
	tcase_add_test(tests, reads_real_files);
}
