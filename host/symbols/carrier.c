// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Code that did not run from an ELF file of its own: a library that was mapped
 * from inside an archive, or a program that a packer unpacked into memory. The
 * board cannot identify such code. The host finds the file that carries it, and
 * takes each ELF file in there as a binary like any other.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/symbols/private.h"
#include "lib/base/bytes.h"
#include "lib/base/text.h"

#define KEY_PREFIX "carrier/"
/* A library can be mapped in place only if it starts on a page. */
#define SMALLEST_PAGE 4096U
#define ZIP_HEADER "PK\3\4"
#define ZIP_HEADER_SIZE 30U
#define ZIP_NAME_SIZE_AT 26U

struct member {
	uint64_t start; /* in the carrier */
	uint64_t size;
	char *name;
	struct tp_id id;
	struct tp_buffer code_segments;
	bool is_fixed; /* it is not position-independent */
	bool is_adopted;
};

struct tp_carrier {
	char *path; /* NULL: none was found */
	struct tp_blob bytes;
	bool is_checked;
	bool is_used;
	TP_VEC(struct member) members;
};

void tp_carrier_free(struct tp_carrier *carrier)
{
	if (!carrier)
		return;
	tp_vec_for_each(member, &carrier->members) {
		free(member->name);
		tp_buffer_free(&member->code_segments);
	}
	tp_vec_free(&carrier->members);
	tp_unmap(&carrier->bytes);
	free(carrier->path);
	free(carrier);
}

/* False if the key is too long to be stored. */
static bool make_key(char key[TP_KEY_SIZE], const struct tp_binary *binary)
{
	return snprintf(key, TP_KEY_SIZE, KEY_PREFIX "%s", binary->key) <
	       TP_KEY_SIZE;
}

/* Closes `fd`, which may be negative. */
static bool take_fd(struct tp_carrier *carrier, const char *path, int fd)
{
	if (fd < 0)
		return false;
	if (!tp_map_fd(fd, &carrier->bytes))
		carrier->path = strdup(path);
	close(fd);
	return carrier->path != NULL;
}

static bool take_from_bundle(struct tp_binary *binary)
{
	char key[TP_KEY_SIZE];

	if (!make_key(key, binary))
		return false;
	tp_vec_for_each(packed, &binary->finder->packed)
		if (!strcmp(packed->key, key) &&
		    take_fd(binary->carrier, packed->name,
			    tp_decompress(packed->bytes)))
			return true;
	return false;
}

/* As for any file with no id, the size must match, and the time should. */
static bool take_archive(struct tp_binary *binary, const char *path, bool local)
{
	struct stat status;
	bool same_time;

	if (stat(path, &status) || (uint64_t)status.st_size != binary->size)
		return false;
	same_time = (uint64_t)status.st_mtime == binary->mtime_ns / TP_NS_PER_S;
	if ((!same_time && (local || binary->deleted)) ||
	    !take_fd(binary->carrier, path, tp_open_regular(path, &status)))
		return false;
	binary->carrier->is_checked = same_time;
	return true;
}

static bool take_archive_under(struct tp_binary *binary, const char *root)
{
	struct tp_names paths = { 0 };
	char path[PATH_MAX];
	bool found = take_archive(binary, root, false) ||
		     (!tp_format_path(path, "%s/%s", root, binary->name) &&
		      take_archive(binary, path, false));

	/* A deleted file is most often a JIT's memory, and not worth a walk. */
	if (!found && !binary->deleted)
		tp_file_tree_list(root, &paths);
	tp_vec_for_each(listed, &paths.list)
		if (!found &&
		    !strcmp(tp_basename(*listed), tp_basename(binary->name)))
			found = take_archive(binary, *listed, false);
	tp_names_free(&paths);
	return found;
}

static bool find_archive(struct tp_binary *binary)
{
	tp_vec_for_each(tree, &binary->finder->sysroots)
		if (take_archive_under(binary, tree->root))
			return true;
	return take_archive(binary, binary->name, true);
}

/* The path that a zip file gives the member whose data starts there. */
static struct tp_blob zip_name(struct tp_blob zip, size_t start)
{
	for (size_t back = ZIP_HEADER_SIZE; back <= start && back <= UINT16_MAX;
	     back++) {
		const uint8_t *header = zip.data + start - back;
		size_t name = tp_load16(header + ZIP_NAME_SIZE_AT, false);
		size_t extra = tp_load16(header + ZIP_NAME_SIZE_AT + 2, false);

		if (!memcmp(header, ZIP_HEADER, strlen(ZIP_HEADER)) &&
		    ZIP_HEADER_SIZE + name + extra == back)
			return (struct tp_blob){ header + ZIP_HEADER_SIZE,
						 name };
	}
	return (struct tp_blob){ 0 };
}

static char *name_member(const struct tp_binary *binary, size_t start)
{
	struct tp_blob inner = zip_name(binary->carrier->bytes, start);
	char *name;
	int length;

	if (!start)
		return strdup(binary->name);
	if (inner.size)
		length = asprintf(&name, "%s!/%.*s", binary->name,
				  (int)inner.size, (const char *)inner.data);
	else
		length = asprintf(&name, "%s@0x%zx", binary->name, start);
	return length < 0 ? NULL : name;
}

static void add_member(struct tp_binary *binary, size_t start)
{
	struct tp_carrier *carrier = binary->carrier;
	struct member member = { .start = start };
	struct tp_elf *elf;

	if (tp_elf_open_memory(carrier->bytes.data + start,
			       carrier->bytes.size - start, &elf))
		return;
	tp_id_read(&member.id, TP_ID_BUILD, elf);
	if (member.id.kind == TP_ID_NONE)
		tp_id_read(&member.id, TP_ID_CONTENT, elf);
	tp_elf_put_code_segments(elf, &member.code_segments);
	member.is_fixed = tp_elf_header(elf)->type == ET_EXEC;
	member.size = carrier->bytes.size - start;
	tp_elf_close(elf);
	member.name = name_member(binary, start);
	if (member.name && member.id.kind != TP_ID_NONE &&
	    tp_vec_push(&carrier->members, member))
		return;
	free(member.name);
	tp_buffer_free(&member.code_segments);
}

static bool is_elf(struct tp_blob bytes, size_t start)
{
	return bytes.size - start >= SELFMAG &&
	       !memcmp(bytes.data + start, ELFMAG, SELFMAG);
}

static void list_members(struct tp_binary *binary)
{
	struct tp_blob bytes = binary->carrier->bytes;

	/* Then it is no archive, but a file that the board could not read. */
	if (is_elf(bytes, 0))
		return;
	for (size_t at = SMALLEST_PAGE; at < bytes.size; at += SMALLEST_PAGE)
		if (is_elf(bytes, at))
			add_member(binary, at);
}

static struct tp_blob segments_of(const struct member *member)
{
	return (struct tp_blob){ member->code_segments.data,
				 member->code_segments.size };
}

/* The member's binary gets a copy of it, unless it has a file already. */
static void adopt(struct tp_binary *outer, const struct member *member,
		  const struct tp_image *image)
{
	const struct tp_carrier *carrier = outer->carrier;
	const struct tp_blob bytes = { carrier->bytes.data + member->start,
				       (size_t)member->size };
	struct tp_binary *binary = tp_finder_binary(outer->finder, image, NULL);
	struct tp_file *file;

	if (binary && !binary->files.count &&
	    !tp_file_copy(carrier->path, bytes, &file))
		tp_search_adopt(binary, file);
}

static void describe_home(struct tp_binary *binary, struct member *member,
			  uint64_t offset, struct tp_home *home)
{
	const struct tp_blob id = { member->id.bytes, member->id.size };

	*home = (struct tp_home){
		.image.kind = TICKPROF_IMAGE_FILE,
		.image.name = member->name,
		.image.code_segments = segments_of(member),
		.offset = (uint32_t)offset,
	};
	if (member->id.kind == TP_ID_BUILD)
		home->image.build_id = id;
	else
		home->image.content_id = id;
	if (!member->is_adopted)
		adopt(binary, member, &home->image);
	member->is_adopted = true;
	binary->carrier->is_used = true;
}

/* True just once, and then the binary has an empty carrier. */
static bool begin_search(struct tp_binary *binary)
{
	if (binary->carrier)
		return false;
	binary->carrier = calloc(1, sizeof(*binary->carrier));
	return binary->carrier != NULL;
}

bool tp_carrier_find_member(struct tp_binary *binary, uint64_t offset,
			    struct tp_home *home)
{
	struct tp_carrier *carrier;
	struct member *member;
	uint64_t address;
	size_t next;

	if (begin_search(binary) &&
	    (take_from_bundle(binary) || find_archive(binary)))
		list_members(binary);
	carrier = binary->carrier;
	if (!carrier)
		return false;
	next = tp_vec_bisect(other, &carrier->members, other->start <= offset);
	if (!next)
		return false;
	member = &carrier->members.items[next - 1];
	offset -= member->start;
	if (!tp_segments_address(segments_of(member), offset, &address))
		return false;
	if (next < carrier->members.count)
		member->size = member[1].start - member->start;
	if (!carrier->is_used && !carrier->is_checked)
		tp_warn(&binary->finder->log,
			"%s is an archive, and has no id, so %s is used unchecked; its names are wrong if it is another build",
			binary->name, carrier->path);
	describe_home(binary, member, offset, home);
	return true;
}

/* A program of the same name, or one that was given by itself as a sysroot. */
static bool may_be_original(const struct tp_binary *packed,
			    const struct tp_file_tree *tree,
			    struct tp_tree_file *file, struct tp_id *id)
{
	struct tp_elf *elf;
	bool is_fixed;

	if ((strcmp(file->path, tree->root) != 0 &&
	     strcmp(tp_basename(file->path), tp_basename(packed->name)) != 0) ||
	    tp_tree_file_has_id(file, &packed->id) ||
	    tp_elf_open(file->path, &elf))
		return false;
	is_fixed = tp_elf_header(elf)->type == ET_EXEC;
	tp_id_read(id, TP_ID_CONTENT, elf);
	tp_elf_close(elf);
	return is_fixed && id->kind != TP_ID_NONE;
}

/* Takes none if there are several builds to choose from. */
static bool find_original(struct tp_binary *binary)
{
	struct tp_id id, chosen = { 0 };
	const char *path = NULL;
	struct stat status;

	tp_vec_for_each(tree, &binary->finder->sysroots) {
		tp_file_tree_index(tree);
		tp_vec_for_each(file, &tree->files) {
			if (!may_be_original(binary, tree, file, &id))
				continue;
			if (path && !tp_id_equal(&id, &chosen))
				return false;
			path = path ?: file->path;
			chosen = id;
		}
	}
	return path &&
	       take_fd(binary->carrier, path, tp_open_regular(path, &status));
}

bool tp_carrier_find_original(struct tp_binary *binary, uint64_t address,
			      struct tp_home *home)
{
	struct tp_carrier *carrier;
	uint64_t offset;

	if (begin_search(binary) &&
	    (take_from_bundle(binary) || find_original(binary)))
		add_member(binary, 0);
	carrier = binary->carrier;
	if (!carrier || !carrier->members.count ||
	    !carrier->members.items->is_fixed ||
	    !tp_segments_offset(segments_of(carrier->members.items), address,
				&offset))
		return false;
	if (!carrier->is_used)
		tp_warn(&binary->finder->log,
			"%s unpacked itself into memory, so %s is used unchecked; its names are wrong if it is not the build that was packed",
			binary->name, carrier->path);
	describe_home(binary, carrier->members.items, offset, home);
	return true;
}

bool tp_carrier_file(const struct tp_binary *binary, char key[TP_KEY_SIZE],
		     struct tp_found_file *file)
{
	const struct tp_carrier *carrier = binary->carrier;

	if (!carrier || !carrier->is_used || !make_key(key, binary))
		return false;
	*file = (struct tp_found_file){ key, binary->name, 0, carrier->bytes };
	return true;
}
