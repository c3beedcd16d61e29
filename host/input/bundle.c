// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/symbols/bundle.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

#include "lib/base/text.h"
#include "lib/symbols/finder.h"
#include "lib/symbols/tar.h"
#include "lib/transfer/terminal_log.h"

#define SIGNATURE "tickprof-bundle"
#define VERSION_LINE "1\n"
#define SAMPLES "samples"
#define MAX_STORED_NAME 64

struct tp_bundle_writer {
	int fd;
	unsigned int nr_samples;
	struct tp_intern keys;
	ZSTD_CCtx *packer;
};

static struct tp_tar_reader reader_over(struct tp_blob bytes)
{
	return (struct tp_tar_reader){
		.in = tp_cursor_over(bytes.data, bytes.size, false),
	};
}

/* Leaves the reader after the first member, which holds the version. */
static bool read_signature(struct tp_tar_reader *tar, struct tp_blob *version)
{
	struct tp_tar_member member;

	if (tar->in.size < TP_TAR_BLOCK ||
	    memcmp(tar->in.data, SIGNATURE, sizeof(SIGNATURE)) != 0 ||
	    !tp_tar_next(tar, &member))
		return false;
	*version = member.bytes;
	return true;
}

bool tp_bundle_recognise(const char *path)
{
	struct tp_blob bytes, version;
	struct tp_tar_reader tar;
	bool known;

	if (tp_map_path(path, &bytes))
		return false;
	tar = reader_over(bytes);
	known = read_signature(&tar, &version);
	tp_unmap(&bytes);
	return known;
}

static int offer_file(struct tp_finder *finder, const char *bundle,
		      const struct tp_tar_member *member)
{
	struct tp_packed_file file = { .bytes = member->bytes };

	if (!finder || strlen(member->folder) >= sizeof(file.key))
		return 0;
	memcpy(file.key, member->folder, strlen(member->folder));
	if (asprintf(&file.name, "%s(%s)", bundle, member->name) < 0)
		return -ENOMEM;
	if (tp_vec_push(&finder->packed, file))
		return 0;
	free(file.name);
	return -ENOMEM;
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
			struct tp_tar_reader *tar, const char *path,
			struct tp_error *error)
{
	struct tp_tar_member member;
	bool has_samples = false;

	while (tp_tar_next(tar, &member)) {
		int result = 0;

		if (!strcmp(member.folder, SAMPLES))
			result =
				read_samples(reader, member.bytes, path, error);
		else if (offer_file(finder, path, &member))
			result = tp_fail_errno(error, -ENOMEM, "%s", path);
		if (result < 0)
			return result;
		has_samples |= result > 0;
	}
	if (has_samples)
		return 0;
	return tp_fail(error, -ENODATA,
		       "%s: the bundle holds no samples; copy it again", path);
}

static int read_bundle(struct tp_finder *finder, struct tp_reader *reader,
		       struct tp_blob bytes, const char *path,
		       struct tp_error *error)
{
	struct tp_tar_reader tar = reader_over(bytes);
	struct tp_blob version;
	int err;

	if (!read_signature(&tar, &version) ||
	    version.size < strlen(VERSION_LINE))
		return tp_fail(error, -EBADMSG,
			       "%s: the bundle is cut short; copy it again",
			       path);
	if (memcmp(version.data, VERSION_LINE, strlen(VERSION_LINE)) != 0)
		return tp_fail(
			error, -EPROTONOSUPPORT,
			"%s: the bundle is of a newer format; upgrade tickprof",
			path);
	err = read_members(finder, reader, &tar, path, error);
	if (!err && finder && (tar.damaged || !tar.ended))
		tp_warn(&finder->log,
			"%s: the bundle is %s, so samples or names may be missing; copy it again",
			path, tar.damaged ? "damaged" : "cut short");
	return err;
}

int tp_bundle_read_path(struct tp_finder *finder, struct tp_reader *reader,
			const char *path, struct tp_error *error)
{
	struct tp_blob bytes;
	int err;

	if (!tp_bundle_recognise(path))
		return tp_reader_read_path(reader, path, error);
	err = tp_map_path(path, &bytes);
	if (err)
		return tp_fail_errno(error, err, "%s", path);
	if (finder && !tp_vec_push(&finder->bundles, bytes)) {
		tp_unmap(&bytes);
		return tp_fail_errno(error, -ENOMEM, "%s", path);
	}
	err = read_bundle(finder, reader, bytes, path, error);
	if (!finder)
		tp_unmap(&bytes);
	return err;
}

int tp_bundle_writer_open(struct tp_bundle_writer **writer, int fd)
{
	struct tp_blob version = { (const uint8_t *)VERSION_LINE,
				   strlen(VERSION_LINE) };
	struct tp_bundle_writer *self = calloc(1, sizeof(*self));
	int err = -ENOMEM;

	if (!self)
		return err;
	self->fd = fd;
	self->packer = ZSTD_createCCtx();
	if (self->packer) {
		ZSTD_CCtx_setParameter(self->packer, ZSTD_c_checksumFlag, 1);
		err = tp_tar_write(fd, "", SIGNATURE, version);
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
	ZSTD_freeCCtx(writer->packer);
	tp_intern_free(&writer->keys);
	free(writer);
}

static int put_samples(struct tp_bundle_writer *writer, struct tp_blob bytes,
		       struct tp_error *error)
{
	char name[32];
	int err;

	snprintf(name, sizeof(name), "%06u" TP_FILE_SUFFIX,
		 ++writer->nr_samples);
	err = tp_tar_write(writer->fd, SAMPLES, name, bytes);
	return err ? tp_fail_errno(error, err, "cannot write the bundle") : 0;
}

static int add_sample_file(struct tp_bundle_writer *writer, const char *path,
			   struct tp_error *error)
{
	struct tp_blob bytes, version;
	struct tp_tar_member member;
	struct tp_tar_reader tar;
	int err = tp_map_path(path, &bytes);

	if (err)
		return tp_fail_errno(error, err, "%s", path);
	tar = reader_over(bytes);
	if (read_signature(&tar, &version)) {
		while (!err && tp_tar_next(&tar, &member))
			if (!strcmp(member.folder, SAMPLES))
				err = put_samples(writer, member.bytes, error);
	} else if (bytes.size) {
		err = put_samples(writer, bytes, error);
	}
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
			err = add_sample_file(writer, path, error);
	}
	tp_names_free(&names);
	return err;
}

static int add_terminal_log(struct tp_bundle_writer *writer, const char *path,
			    struct tp_error *error)
{
	struct tp_buffer file = { 0 };
	int err = tp_terminal_log_extract(path, NULL, &file, error);

	if (!err)
		err = put_samples(writer,
				  (struct tp_blob){ file.data, file.size },
				  error);
	tp_buffer_free(&file);
	return err;
}

int tp_bundle_add_samples(struct tp_bundle_writer *writer, const char *path,
			  struct tp_error *error)
{
	char inner[PATH_MAX];
	struct stat status;

	if (stat(path, &status))
		return tp_fail_errno(error, -errno, "%s", path);
	if (S_ISDIR(status.st_mode))
		return add_session(writer, tp_session_within(path, inner),
				   error);
	if (!tp_bundle_recognise(path) && tp_terminal_log_recognise(path))
		return add_terminal_log(writer, path, error);
	return add_sample_file(writer, path, error);
}

/* Only for people to read, and harmless if they should unpack it. */
static void make_name(char name[TP_TAR_NAME_SIZE], size_t index,
		      const struct tp_binary *binary)
{
	snprintf(name, TP_TAR_NAME_SIZE, "%zu-%.*s.zst", index + 1,
		 MAX_STORED_NAME, tp_basename(binary->name));
	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("+-.", *c))
			*c = '_';
}

static int put_file(struct tp_bundle_writer *writer,
		    const struct tp_binary *binary, size_t index)
{
	struct tp_blob plain = binary->files.items[index]->bytes;
	size_t size = ZSTD_compressBound(plain.size);
	uint8_t *packed = malloc(size);
	char name[TP_TAR_NAME_SIZE];
	int err = -ENOMEM;

	if (!packed)
		return err;
	make_name(name, index, binary);
	size = ZSTD_compress2(writer->packer, packed, size, plain.data,
			      plain.size);
	if (!ZSTD_isError(size))
		err = tp_tar_write(writer->fd, binary->key, name,
				   (struct tp_blob){ packed, size });
	free(packed);
	return err;
}

static int add_binary(struct tp_bundle_writer *writer, struct tp_binary *binary)
{
	uint32_t unused;
	int err;

	if (!binary)
		return 0;
	err = tp_intern_add_string(&writer->keys, binary->key, &unused);
	if (err <= 0)
		return err;
	tp_search(binary, TP_EFFORT_EVERYWHERE);
	if (!binary->files.count)
		tp_search_explain(binary, TP_NEED_NAMES);
	for (size_t i = 0; i < binary->files.count; i++) {
		err = put_file(writer, binary, i);
		if (err)
			return err;
	}
	return (int)binary->files.count;
}

int tp_bundle_add_code(struct tp_bundle_writer *writer, struct tp_code *code)
{
	struct tp_binary *binary = tp_code_binary(code);
	int count = add_binary(writer, binary), more = 0;

	if (count > 0 && binary->debug)
		more = add_binary(writer, tp_search_shared_debug(binary));
	return more < 0 ? more : count + more;
}

int tp_bundle_finish(struct tp_bundle_writer *writer)
{
	return tp_tar_write_end(writer->fd);
}
