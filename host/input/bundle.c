// SPDX-License-Identifier: GPL-2.0-or-later
#include "host/input/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

#include "host/input/gzip.h"
#include "host/symbols/file/mapping.h"
#include "lib/base/intern.h"
#include "lib/base/io.h"
#include "lib/base/text.h"
#include "lib/transfer/terminal_log.h"

#define SIGNATURE "tickprof-bundle"
#define VERSION_LINE "1\n"
#define SAMPLES "samples/"
#define MAX_STORED_NAME 64
#define TAR_BLOCK 512

struct tp_bundle_writer {
	int fd; /* -1: what is still written is dropped */
	struct archive *tar;
	unsigned int nr_samples;
	struct tp_intern paths; /* of the binaries and sources so far */
	ZSTD_CCtx *packer;
};

/* A walk over the members of a mapped bundle. */
struct members {
	struct archive *tar;
	struct tp_blob bundle;
	const char *path; /* of the current member */
	struct tp_blob bytes; /* its contents, within `bundle` */
	bool damaged;
	bool ended; /* the end was marked, so nothing was cut off */
};

static bool has_signature(struct tp_blob bytes)
{
	return bytes.size >= TAR_BLOCK &&
	       !memcmp(bytes.data, SIGNATURE, sizeof(SIGNATURE));
}

/* The caller frees members->tar, also after a failure. */
static bool open_members(struct members *members, struct tp_blob bundle)
{
	struct archive *tar = archive_read_new();

	*members = (struct members){ .tar = tar, .bundle = bundle };
	/*
	 * Read on past zeroed blocks, which may be damage and not the end. Left
	 * to guess the format, libarchive would refuse a damaged first header.
	 * Setting an option makes it guess again, so the format comes last.
	 */
	return tar && !archive_read_support_format_tar(tar) &&
	       !archive_read_set_options(tar, "read_concatenated_archives") &&
	       !archive_read_set_format(tar, ARCHIVE_FORMAT_TAR) &&
	       !archive_read_open_memory(tar, bundle.data, bundle.size);
}

/* The next regular file, or what remains of it. Steps over damage. */
static bool next_member(struct members *members)
{
	struct tp_blob bundle = members->bundle, *bytes = &members->bytes;
	struct archive_entry *entry;

	for (;;) {
		int status = archive_read_next_header(members->tar, &entry);
		size_t start = (size_t)archive_filter_bytes(members->tar, 0);

		if (status == ARCHIVE_RETRY) {
			members->damaged = true;
			continue;
		}
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
			members->ended =
				status == ARCHIVE_EOF && bytes->data &&
				bytes->data + bytes->size + TAR_BLOCK <=
					bundle.data + bundle.size;
			return false;
		}
		members->path = archive_entry_pathname(entry);
		bytes->data = bundle.data + start;
		bytes->size =
			(size_t)TP_MIN((uint64_t)archive_entry_size(entry),
				       bundle.size - start);
		if (members->path && archive_entry_filetype(entry) == AE_IFREG)
			return true;
	}
}

bool tp_bundle_recognise(const char *path)
{
	struct tp_blob bytes;
	bool known;

	if (tp_map_path(path, &bytes))
		return false;
	known = has_signature(bytes);
	tp_unmap(&bytes);
	return known;
}

/* A binary's folder in the bundle is the key of its build. */
static int offer_file(struct tp_finder *finder, const char *bundle,
		      const struct members *member)
{
	const char *name = tp_basename(member->path);
	char key[PATH_MAX], label[PATH_MAX];

	if (!finder || name == member->path ||
	    tp_format_path(key, "%.*s", (int)(name - member->path - 1),
			   member->path))
		return 0;
	snprintf(label, sizeof(label), "%s(%s)", bundle, name);
	return tp_finder_add_packed(finder, key, label, member->bytes);
}

/* Returns 1, or 0 for a segment that a power cut left with no record. */
static int read_samples(struct tp_reader *reader, struct tp_blob bytes,
			const char *path, struct tp_error *error)
{
	int err;

	tp_reader_begin(reader, path);
	err = tp_reader_feed(reader, bytes.data, bytes.size, error);
	if (!err)
		err = tp_reader_end(reader, error);
	if (err == -ENOEXEC)
		return 0;
	return err ? err : 1;
}

static int read_members(struct tp_finder *finder, struct tp_reader *reader,
			struct members *members, const char *path,
			struct tp_error *error)
{
	bool has_samples = false;

	while (next_member(members)) {
		int result = 0;

		if (tp_starts_with(members->path, SAMPLES))
			result = read_samples(reader, members->bytes, path,
					      error);
		else if (offer_file(finder, path, members))
			result = tp_fail_errno(error, -ENOMEM, "%s", path);
		if (result < 0)
			return result;
		has_samples |= result > 0;
	}
	/* Records can be found without the header of their member. */
	if (!has_samples && members->damaged)
		has_samples =
			read_samples(reader, members->bundle, path, error) > 0;
	if (has_samples)
		return 0;
	return tp_fail(error, -ENODATA,
		       "%s: the bundle holds no samples; copy it again", path);
}

/* The version starts the second block. What is not a number there is damage. */
static int check_version(struct members *members, struct tp_blob bundle,
			 const char *path, struct tp_error *error)
{
	char line[8] = "";
	size_t nr_digits;

	if (!open_members(members, bundle) ||
	    bundle.size < TAR_BLOCK + sizeof(line))
		return tp_fail(
			error, -EBADMSG,
			"%s: the bundle is cut short or damaged; copy it again",
			path);
	memcpy(line, bundle.data + TAR_BLOCK, sizeof(line) - 1);
	if (tp_starts_with(line, VERSION_LINE))
		return 0;
	nr_digits = strspn(line, "0123456789");
	if (nr_digits && line[nr_digits] == '\n')
		return tp_fail(
			error, -EPROTONOSUPPORT,
			"%s: the bundle is of a newer format; upgrade tickprof",
			path);
	members->damaged = true;
	return 0;
}

int tp_bundle_read_path(struct tp_finder *finder, struct tp_reader *reader,
			const char *path, const char *name,
			struct tp_error *error)
{
	struct members members;
	struct tp_blob bytes;
	int err = finder ? tp_finder_map_bundle(finder, path, &bytes) :
			   tp_map_path(path, &bytes);

	if (err)
		return tp_fail_errno(error, err, "%s", name);
	err = check_version(&members, bytes, name, error) ?:
		      read_members(finder, reader, &members, name, error);
	if (!err && finder && (members.damaged || !members.ended))
		tp_warn(tp_finder_log(finder),
			"%s: the bundle is %s, so samples or names may be missing; copy it again",
			name, members.damaged ? "damaged" : "cut short");
	archive_read_free(members.tar);
	if (!finder)
		tp_unmap(&bytes);
	return err;
}

static int write_failure(struct archive *tar)
{
	return archive_errno(tar) > 0 ? -archive_errno(tar) : -EIO;
}

/* With no owner and no time, the same inputs give the same bytes. */
static int put_member(struct archive *tar, const char *path, const void *bytes,
		      size_t size)
{
	struct archive_entry *entry = archive_entry_new();
	int err = 0;

	if (!entry)
		return -ENOMEM;
	archive_entry_set_pathname(entry, path);
	archive_entry_set_mode(entry, AE_IFREG | 0644);
	archive_entry_set_size(entry, (la_int64_t)size);
	if (archive_write_header(tar, entry))
		err = write_failure(tar);
	archive_entry_free(entry);
	for (size_t done = 0; !err && done < size;) {
		la_ssize_t part = archive_write_data(
			tar, (const char *)bytes + done, size - done);

		if (part <= 0)
			return write_failure(tar);
		done += (size_t)part;
	}
	return err;
}

static la_ssize_t write_bytes(struct archive *tar, void *data,
			      const void *bytes, size_t size)
{
	const struct tp_bundle_writer *writer = data;
	int err = writer->fd < 0 ? 0 : tp_write_all(writer->fd, bytes, size);

	if (!err)
		return (la_ssize_t)size;
	archive_set_error(tar, -err, "cannot write");
	return -1;
}

static int begin_bundle(struct tp_bundle_writer *writer)
{
	struct archive *tar = writer->tar;

	if (archive_write_set_format_ustar(tar) ||
	    archive_write_set_bytes_per_block(tar, 0) ||
	    archive_write_open(tar, writer, NULL, write_bytes, NULL))
		return write_failure(tar);
	return put_member(tar, SIGNATURE, VERSION_LINE, strlen(VERSION_LINE));
}

int tp_bundle_writer_open(struct tp_bundle_writer **writer, int fd)
{
	struct tp_bundle_writer *self = calloc(1, sizeof(*self));
	int err = -ENOMEM;

	if (!self)
		return err;
	self->fd = fd;
	self->tar = archive_write_new();
	self->packer = ZSTD_createCCtx();
	if (self->tar && self->packer) {
		ZSTD_CCtx_setParameter(self->packer, ZSTD_c_checksumFlag, 1);
		err = begin_bundle(self);
	}
	if (err)
		tp_bundle_writer_free(self);
	else
		*writer = self;
	return err;
}

void tp_bundle_writer_free(struct tp_bundle_writer *writer)
{
	if (!writer)
		return;
	/* Without its end marker, readers can tell that it is unfinished. */
	writer->fd = -1;
	/* After a failed write, archive_write_free() alone would leak. */
	if (writer->tar)
		archive_write_close(writer->tar);
	archive_write_free(writer->tar);
	ZSTD_freeCCtx(writer->packer);
	tp_intern_free(&writer->paths);
	free(writer);
}

static int put_samples(struct tp_bundle_writer *writer, struct tp_blob bytes,
		       struct tp_error *error)
{
	char path[32];
	int err;

	snprintf(path, sizeof(path), SAMPLES "%06u" TP_FILE_SUFFIX,
		 ++writer->nr_samples);
	err = put_member(writer->tar, path, bytes.data, bytes.size);
	return err ? tp_fail_errno(error, err, "cannot write the bundle") : 0;
}

static int add_bundle(struct tp_bundle_writer *writer, struct tp_blob bundle,
		      const char *path, struct tp_error *error)
{
	struct members members;
	int err = check_version(&members, bundle, path, error);

	while (!err && next_member(&members))
		if (tp_starts_with(members.path, SAMPLES))
			err = put_samples(writer, members.bytes, error);
	archive_read_free(members.tar);
	return err;
}

static int add_sample_file(struct tp_bundle_writer *writer, const char *path,
			   const char *name, struct tp_error *error)
{
	struct tp_blob bytes;
	int err = tp_map_path(path, &bytes);

	if (err)
		return tp_fail_errno(error, err, "%s", name);
	if (has_signature(bytes))
		err = add_bundle(writer, bytes, name, error);
	else if (bytes.size)
		err = put_samples(writer, bytes, error);
	tp_unmap(&bytes);
	return err;
}

static int add_session(struct tp_bundle_writer *writer, const char *folder,
		       struct tp_error *error)
{
	struct tp_names names = { 0 };
	char path[PATH_MAX];
	int err = tp_list_dir(folder, TP_FILE_SUFFIX, &names);

	if (err)
		tp_fail_errno(error, err, "%s", folder);
	else if (!names.list.count)
		err = tp_fail(
			error, -ENOENT,
			"%s holds no sample files; for an OProfile session, use oparchive",
			folder);
	for (size_t i = 0; !err && i < names.list.count; i++) {
		err = tp_format_path(path, "%s/%s", folder,
				     names.list.items[i]);
		if (err)
			tp_fail_errno(error, err, "%s", folder);
		else
			err = add_sample_file(writer, path, path, error);
	}
	tp_names_free(&names);
	return err;
}

static int add_terminal_log(struct tp_bundle_writer *writer, const char *path,
			    const char *name, struct tp_error *error)
{
	struct tp_buffer file = { 0 };
	int err = tp_terminal_log_extract(path, name, NULL, &file, error);

	if (!err)
		err = put_samples(writer,
				  (struct tp_blob){ file.data, file.size },
				  error);
	tp_buffer_free(&file);
	return err;
}

static int add_file(struct tp_bundle_writer *writer, const char *path,
		    const char *name, struct tp_error *error)
{
	if (!tp_bundle_recognise(path) && tp_terminal_log_recognise(path))
		return add_terminal_log(writer, path, name, error);
	return add_sample_file(writer, path, name, error);
}

int tp_bundle_add_samples(struct tp_bundle_writer *writer, const char *path,
			  struct tp_error *error)
{
	struct tp_plain_file file;
	char inner[PATH_MAX];
	struct stat status;
	int err;

	if (stat(path, &status))
		return tp_fail_errno(error, -errno, "%s", path);
	if (S_ISDIR(status.st_mode))
		return add_session(writer, tp_session_within(path, inner),
				   error);
	err = tp_plain_file_open(&file, path, path, NULL, error);
	if (!err)
		err = add_file(writer, file.path, path, error);
	tp_plain_file_close(&file);
	return err;
}

/*
 * Readers use only the folder, which is the build's key. The file's name is
 * there for people, and is safe to unpack.
 */
static void make_path(char path[PATH_MAX], const struct tp_found_file *file)
{
	snprintf(path, PATH_MAX, "%s/%zu-%.*s.zst", file->key, file->index + 1,
		 MAX_STORED_NAME, tp_basename(file->name));
	for (char *c = path + strlen(file->key) + 1; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("+-.", *c))
			*c = '_';
}

static int put_file(void *data, const struct tp_found_file *file)
{
	struct tp_bundle_writer *writer = data;
	size_t size = ZSTD_compressBound(file->bytes.size);
	char path[PATH_MAX];
	uint8_t *packed;
	uint32_t unused;
	int err;

	make_path(path, file);
	err = tp_intern_add_string(&writer->paths, path, &unused);
	if (err <= 0)
		return err;
	packed = malloc(size);
	if (!packed)
		return -ENOMEM;
	size = ZSTD_compress2(writer->packer, packed, size, file->bytes.data,
			      file->bytes.size);
	err = ZSTD_isError(size) ? -ENOMEM :
				   put_member(writer->tar, path, packed, size);
	free(packed);
	return err;
}

int tp_bundle_add_code(struct tp_bundle_writer *writer, struct tp_code *code)
{
	uint32_t before = tp_intern_count(&writer->paths);

	return tp_code_for_each_file(code, put_file, writer) ?:
		       (int)(tp_intern_count(&writer->paths) - before);
}

int tp_bundle_add_source(struct tp_bundle_writer *writer,
			 const struct tp_binary *binary, const char *file,
			 const struct tp_source *source)
{
	char key[TP_SOURCE_KEY_SIZE];
	struct tp_found_file found = { .key = key, .name = file };
	struct tp_buffer text = { 0 };
	int err;

	tp_binary_source_key(binary, file, key);
	for (size_t i = 0; i < source->nr_lines; i++)
		tp_put_format(&text, "%s\n", source->lines[i]);
	found.bytes = (struct tp_blob){ text.data, text.size };
	err = text.failed ? -ENOMEM : put_file(writer, &found);
	tp_buffer_free(&text);
	return err;
}

int tp_bundle_finish(struct tp_bundle_writer *writer)
{
	return archive_write_close(writer->tar) ? write_failure(writer->tar) :
						  0;
}
