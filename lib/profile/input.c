// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>
#include <unistd.h>

#include "lib/oprofile/old_session.h"
#include "lib/profile/load.h"
#include "lib/profile/private.h"
#include "lib/symbols/bundle.h"
#include "lib/transfer/terminal_log.h"

struct input_kind {
	/* Must not read from a pipe: the bytes would be gone. */
	bool (*recognise)(const char *path);
	int (*load)(struct tp_profile *profile, const char *path,
		    struct tp_error *error);
};

static bool is_standard_input(const char *path)
{
	return !strcmp(path, "-");
}

static int load_standard_input(struct tp_profile *profile, const char *path,
			       struct tp_error *error)
{
	(void)path;
	return tp_reader_read_fd(profile->priv->reader, STDIN_FILENO,
				 "standard input", error);
}

static int load_bundle(struct tp_profile *profile, const char *path,
		       struct tp_error *error)
{
	return tp_bundle_read_path(profile->finder, profile->priv->reader, path,
				   error);
}

static int load_old_session(struct tp_profile *profile, const char *path,
			    struct tp_error *error)
{
	return tp_old_session_load(profile, path, NULL, error);
}

static int load_terminal_log(struct tp_profile *profile, const char *path,
			     struct tp_error *error)
{
	return tp_terminal_log_read(profile->priv->reader, path, error);
}

/* What none of these claims is read as a sample file or a session folder. */
static const struct input_kind input_kinds[] = {
	{ is_standard_input, load_standard_input },
	{ tp_bundle_recognise, load_bundle },
	{ tp_old_session_recognise, load_old_session },
	{ tp_terminal_log_recognise, load_terminal_log },
};

int tp_profile_load(struct tp_profile *profile, const char *path,
		    struct tp_error *error)
{
	profile->priv->run = TP_NONE;
	/* Another board may use the same pids. */
	tp_map_free(&profile->priv->process_of_pid);
	for (size_t i = 0; i < ARRAY_SIZE(input_kinds); i++)
		if (input_kinds[i].recognise(path))
			return input_kinds[i].load(profile, path, error);
	return tp_reader_read_path(profile->priv->reader, path, error);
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
