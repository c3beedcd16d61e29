// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/oprofile/old_session.h"
#include "lib/profile/load.h"
#include "lib/profile/private.h"
#include "lib/symbols/bundle.h"
#include "lib/transfer/terminal_log.h"

#define STDIN_NAME "standard input"
#define STDIN_PATH "/dev/stdin"

struct input_kind {
	/* Must not read from a pipe: the bytes would be gone. */
	bool (*recognise)(const char *path);
	int (*load)(struct tp_profile *profile, const char *path,
		    struct tp_error *error);
};

static int load_bundle(struct tp_profile *profile, const char *path,
		       struct tp_error *error)
{
	return tp_bundle_read_path(profile->finder, profile->priv->reader, path,
				   error);
}

/* A board that ran both profilers has both kinds of file in one folder. */
static int load_old_session(struct tp_profile *profile, const char *path,
			    struct tp_error *error)
{
	int err = tp_old_session_load(profile, path, NULL, error);

	if (err)
		return err;
	err = tp_reader_read_path(profile->priv->reader, path, error);
	return err == -ENODATA ? 0 : err;
}

static int load_terminal_log(struct tp_profile *profile, const char *path,
			     struct tp_error *error)
{
	return tp_terminal_log_read(profile->priv->reader, path, error);
}

/* What none of these claims is read as a sample file or a session folder. */
static const struct input_kind input_kinds[] = {
	{ tp_bundle_recognise, load_bundle },
	{ tp_old_session_recognise, load_old_session },
	{ tp_terminal_log_recognise, load_terminal_log },
};

static const struct input_kind *kind_of(const char *path)
{
	for (size_t i = 0; i < ARRAY_SIZE(input_kinds); i++)
		if (input_kinds[i].recognise(path))
			return &input_kinds[i];
	return NULL;
}

/* Makes standard input a file in memory, which can be read more than once. */
static int spool_standard_input(uint8_t *chunk, size_t size, ssize_t got)
{
	int fd = memfd_create("tickprof", MFD_CLOEXEC), err = 0;

	if (fd < 0)
		return -errno;
	while (!err && got) {
		err = got < 0 ? (int)got : tp_write_all(fd, chunk, (size_t)got);
		got = tp_read_all(STDIN_FILENO, chunk, size);
	}
	if (!err && (lseek(fd, 0, SEEK_SET) < 0 || dup2(fd, STDIN_FILENO) < 0))
		err = -errno;
	close(fd);
	return err;
}

/* A sample file is read as it comes. A bundle or a log has to be whole. */
static int load_standard_input(struct tp_profile *profile,
			       struct tp_error *error)
{
	struct tp_reader *reader = profile->priv->reader;
	const struct input_kind *kind;
	uint8_t chunk[4096];
	ssize_t got = tp_read_all(STDIN_FILENO, chunk, sizeof(chunk));
	int err;

	if (got > 0 && tp_samplefile_recognise(chunk, (size_t)got)) {
		tp_reader_begin(reader, STDIN_NAME);
		err = tp_reader_feed(reader, chunk, (size_t)got, error);
		return err ? err :
			     tp_reader_finish_fd(reader, STDIN_FILENO,
						 STDIN_NAME, error);
	}
	err = spool_standard_input(chunk, sizeof(chunk), got);
	if (err)
		return tp_fail_errno(error, err, "cannot read " STDIN_NAME);
	kind = kind_of(STDIN_PATH);
	return kind ? kind->load(profile, STDIN_PATH, error) :
		      tp_reader_read_fd(reader, STDIN_FILENO, STDIN_NAME,
					error);
}

int tp_profile_load(struct tp_profile *profile, const char *path,
		    struct tp_error *error)
{
	const struct input_kind *kind;
	char inner[PATH_MAX];

	profile->priv->run = TP_NONE;
	/* Another board may use the same pids. */
	tp_map_free(&profile->priv->process_of_pid);
	if (!strcmp(path, "-"))
		return load_standard_input(profile, error);
	path = tp_session_within(path, inner);
	kind = kind_of(path);
	return kind ? kind->load(profile, path, error) :
		      tp_reader_read_path(profile->priv->reader, path, error);
}

void tp_profile_keep_leaves_only(struct tp_profile *profile)
{
	profile->priv->leaves_only = true;
}

void tp_profile_trim(struct tp_profile *profile)
{
	tp_forest_seal(&profile->stacks);
	tp_forest_seal(&profile->priv->frame_ids);
}

struct tp_reader *tp_profile_reader(struct tp_profile *profile)
{
	return profile->priv->reader;
}

const struct tp_log *tp_profile_log(const struct tp_profile *profile)
{
	return profile->priv->log.warn ? &profile->priv->log : NULL;
}

static void add_account(struct tp_account *sum, const struct tp_account *part)
{
	sum->taken += part->taken;
	sum->stored += part->stored;
	sum->lost += part->lost;
	tp_add_weights(sum->lost_by_cause, part->lost_by_cause, TP_NR_LOSSES);
	sum->rotated_out += part->rotated_out;
	sum->duration_ns += part->duration_ns;
	sum->cpu_time_ns += part->cpu_time_ns;
	sum->nr_segments += part->nr_segments;
	sum->nr_runs += part->nr_runs;
}

void tp_profile_add_account(struct tp_profile *profile,
			    const struct tp_account *account)
{
	add_account(&profile->priv->other_account, account);
}

void tp_profile_account(const struct tp_profile *profile,
			struct tp_account *account)
{
	tp_reader_account(profile->priv->reader, account);
	add_account(account, &profile->priv->other_account);
}
