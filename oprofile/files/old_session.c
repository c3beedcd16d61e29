// SPDX-License-Identifier: GPL-2.0-or-later
#include "oprofile/files/old_session.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "host/profile/builder.h"
#include "lib/base/parse.h"
#include "lib/base/text.h"
#include "oprofile/files/old_file.h"
#include "oprofile/files/old_images.h"

static const char *const sample_trees[] = { "{kern}", "{root}" };

struct loader {
	struct tp_profile *profile;
	const char *folder;
	struct tp_old_images images;
	struct tp_account account;
	size_t nr_loaded;
	uint32_t runs[2][2][2]; /* by timer, threads apart, CPUs apart */
	/* Of the file in hand: */
	struct tp_buffer bytes;
	struct tp_old_path path;
	struct tp_old_file file;
	uint32_t binary;
	uint32_t callee_binary;
	struct tp_profile_sum sum;
	struct tp_event_weight weight;
};

bool tp_old_session_recognise(const char *folder)
{
	char path[PATH_MAX];
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(sample_trees); i++)
		if (!tp_format_path(path, "%s/%s", folder, sample_trees[i]) &&
		    !stat(path, &status) && S_ISDIR(status.st_mode))
			return true;
	return false;
}

static bool is_timer(const struct loader *loader)
{
	return !strcmp(loader->path.event, TP_OLD_TIMER_EVENT);
}

static int choose_run(struct loader *loader)
{
	bool by_thread = loader->path.tgid != TP_OLD_ALL;
	bool by_cpu = loader->path.cpu != TP_OLD_ALL;
	uint32_t *run = &loader->runs[is_timer(loader)][by_thread][by_cpu];
	const struct tp_segment settings = {
		.source = TP_OLD_SOURCE,
		.flags = TP_SEGMENT_SYSTEM_WIDE,
		.nr_events = !is_timer(loader),
		.cpu_model = tp_old_file_cpu_name(&loader->file),
		/* Each file names the application that it was filed under. */
		.separate = TP_SEPARATE_GIVEN | TP_SEPARATE_LIB |
			    TP_SEPARATE_KERNEL |
			    (by_thread ? TP_SEPARATE_THREAD : 0) |
			    (by_cpu ? TP_SEPARATE_CPU : 0),
	};
	struct tp_profile_reading speed = {
		.recorded.kind = TP_READING_CPU_KHZ,
		.recorded.value = (int64_t)(loader->file.mhz * 1000 + 0.5),
		.recorded.name = "",
	};

	if (*run == TP_NONE)
		*run = tp_profile_add_run(loader->profile, &settings);
	if (*run == TP_NONE)
		return -ENOMEM;
	loader->sum.origin.run = *run;
	speed.run = *run;
	if (!loader->nr_loaded && speed.recorded.value &&
	    !tp_vec_push(&loader->profile->readings, speed))
		return -ENOMEM;
	return 0;
}

static int choose_event(struct loader *loader)
{
	const struct tp_event event = {
		.name = loader->path.event,
		.code = loader->file.event_code,
		.unit_mask = loader->path.unit_mask,
		.count = TP_MAX(loader->path.count, 1),
	};

	if (is_timer(loader))
		return 0;
	loader->sum.nr_events = 1;
	loader->sum.events = &loader->weight;
	loader->weight.event = tp_profile_add_event(loader->profile, &event);
	return loader->weight.event == TP_NONE ? -E2BIG : 0;
}

static int find_binaries(struct loader *loader)
{
	const struct tp_old_path *path = &loader->path;
	const struct tp_old_file *file = &loader->file;
	const struct tp_old_use image = { &path->image, &path->application,
					  file->is_kernel, file->anon_start };
	const struct tp_old_use callee = { &path->callee, &path->application,
					   file->callee_is_kernel,
					   file->callee_anon_start };
	int err = tp_old_images_find(&loader->images, &image, &loader->binary);

	if (err)
		return err;
	if (path->arcs)
		return tp_old_images_find(&loader->images, &callee,
					  &loader->callee_binary);
	tp_old_images_check(&loader->images, loader->binary, file->mtime);
	return 0;
}

static int choose_task(struct loader *loader)
{
	const struct tp_old_path *path = &loader->path;
	const struct tp_old_use use = {
		.image = &path->application,
		.application = &path->application,
		.is_kernel = loader->file.is_kernel &&
			     !strcmp(path->application.name, path->image.name),
	};
	const struct tp_task task = {
		.pid = path->tgid == TP_OLD_ALL ? 0 : path->tgid,
		.tid = path->tid == TP_OLD_ALL ? 0 : path->tid,
		.comm = tp_basename(path->application.name),
	};
	uint32_t binary, application;
	int err = tp_old_images_find(&loader->images, &use, &binary);

	if (err)
		return err;
	application = tp_old_images_image(&loader->images, binary, 0);
	if (application == TP_NONE)
		return -ENOMEM;
	loader->sum.origin.task =
		tp_profile_add_task(loader->profile, &task, application);
	return loader->sum.origin.task == TP_NONE ? -ENOMEM : 0;
}

static uint32_t add_call(struct loader *loader, uint32_t parent,
			 uint32_t binary, uint64_t key, uint64_t flags)
{
	uint32_t frame =
		tp_old_images_frame(&loader->images, binary, key, flags);

	return frame == TP_NONE ?
		       TP_NONE :
		       tp_profile_add_stack(loader->profile, parent, frame);
}

static uint32_t stack_of(struct loader *loader, uint64_t key)
{
	uint32_t caller;

	if (!loader->path.arcs)
		return add_call(loader, TP_NONE, loader->binary, key,
				TICKPROF_FRAME_EXACT);
	caller = add_call(loader, TP_NONE, loader->binary, key >> 32, 0);
	if (caller == TP_NONE)
		return TP_NONE;
	return add_call(loader, caller, loader->callee_binary, (uint32_t)key,
			TICKPROF_FRAME_EXACT);
}

static int add_samples(struct loader *loader)
{
	struct tp_profile_sum *sum = &loader->sum;
	uint32_t count;
	uint64_t key;
	int err = 0;

	while (!err && tp_old_file_next(&loader->file, &key, &count)) {
		sum->stack = stack_of(loader, key);
		if (sum->stack == TP_NONE)
			return -ENOMEM;
		sum->samples = count;
		sum->periods = is_timer(loader) ? count : 0;
		loader->weight.full = count * TP_MAX(loader->path.count, 1);
		err = tp_profile_add_sum(loader->profile, sum);
		if (!loader->path.arcs)
			loader->account.stored += count;
	}
	return err;
}

static int add_file(struct loader *loader)
{
	int err;

	loader->sum = (struct tp_profile_sum){
		.origin = {
			.cpu = loader->path.cpu,
			.context = loader->file.is_kernel ?
					   TICKPROF_CONTEXT_KERNEL :
					   TICKPROF_CONTEXT_USER,
			.arc = loader->path.arcs,
		},
	};
	err = choose_run(loader);
	if (!err)
		err = choose_event(loader);
	if (!err)
		err = find_binaries(loader);
	if (!err)
		err = choose_task(loader);
	loader->nr_loaded++;
	return err ? err : add_samples(loader);
}

static int read_file(struct loader *loader, const char *path,
		     struct tp_error *why)
{
	int err;

	if (!tp_old_path_parse(&loader->path,
			       path + strlen(loader->folder) + 1))
		return tp_fail(why, -EINVAL,
			       "its name is not that of a sample file");
	tp_buffer_clear(&loader->bytes);
	err = tp_read_file(path, TP_OLD_FILE_MAX_SIZE, &loader->bytes);
	if (err)
		return tp_fail(why, err, "%s", strerror(-err));
	return tp_old_file_parse(&loader->file, loader->bytes.data,
				 loader->bytes.size, why);
}

/*
 * A first pass collects the time stamps, because a binary may be looked for
 * before the sample file that holds its stamp is read.
 */
static int note_stamp(struct loader *loader, const char *path)
{
	struct tp_error why;

	if (read_file(loader, path, &why) || loader->path.arcs ||
	    loader->path.image.kind != TP_OLD_FILE)
		return 0;
	return tp_old_images_expect(&loader->images, loader->path.image.name,
				    loader->file.mtime);
}

static int load_file(struct loader *loader, const char *path)
{
	struct tp_error why;

	if (tp_ends_with(path, ".jo"))
		return 0;
	if (!read_file(loader, path, &why))
		return add_file(loader);
	tp_warn(tp_profile_log(loader->profile), "skipping %s: %s", path,
		why.text);
	return 0;
}

static int load_files(struct loader *loader)
{
	struct tp_names files = { 0 };
	char top[PATH_MAX];
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(sample_trees); i++) {
		err = tp_format_path(top, "%s/%s", loader->folder,
				     sample_trees[i]);
		if (!err)
			err = tp_list_tree(top, &files);
	}
	for (size_t i = 0; !err && i < files.list.count; i++)
		err = note_stamp(loader, files.list.items[i]);
	for (size_t i = 0; !err && i < files.list.count; i++)
		err = load_file(loader, files.list.items[i]);
	tp_names_free(&files);
	return err;
}

/* The driver's counters were copied here at each dump. */
static uint64_t count_overflows(const char *folder)
{
	struct tp_names files = { 0 };
	char path[PATH_MAX], line[32];
	uint64_t sum = 0, count;

	if (!tp_format_path(path, "%s/stats", folder))
		tp_list_tree(path, &files);
	tp_vec_for_each(file, &files.list)
		if (tp_ends_with(*file, "_lost_overflow") &&
		    !tp_read_line(*file, line, sizeof(line)) &&
		    !tp_parse_u64(tp_trim(line), 10, &count))
			sum += count;
	tp_names_free(&files);
	return sum;
}

static void settle_account(struct loader *loader)
{
	struct tp_account *account = &loader->account;

	account->lost = count_overflows(loader->folder);
	account->lost_by_cause[TP_LOSS_RING_FULL] = account->lost;
	account->taken = account->stored + account->lost;
	account->nr_runs = 1;
	tp_profile_add_account(loader->profile, account);
}

int tp_old_session_load(struct tp_profile *profile, const char *folder,
			const struct tp_old_search *search,
			struct tp_error *error)
{
	struct loader loader = { .profile = profile, .folder = folder };
	int err = tp_old_images_init(&loader.images, profile, folder, search);

	memset(loader.runs, 0xff, sizeof(loader.runs));
	if (!err)
		err = load_files(&loader);
	tp_old_images_uninit(&loader.images);
	tp_buffer_free(&loader.bytes);
	if (err == -E2BIG)
		return tp_fail(error, err, "%s has more than %d events", folder,
			       TP_PROFILE_MAX_EVENTS);
	if (err)
		return tp_fail_errno(error, err, "cannot read %s", folder);
	if (!loader.nr_loaded)
		return tp_fail(error, -ENODATA,
			       "%s holds no sample file that can be read",
			       folder);
	profile->lacks_stacks = true;
	settle_account(&loader);
	return 0;
}

/* A board that ran both profilers has both kinds of file in one folder. */
static int load_folder(struct tp_profile *profile, struct tp_reader *reader,
		       const char *folder, struct tp_error *error)
{
	int err = tp_old_session_load(profile, folder, NULL, error);

	if (err)
		return err;
	err = tp_reader_read_path(reader, folder, error);
	return err == -ENODATA ? 0 : err;
}

const struct tp_input_kind tp_old_session_kind = {
	.recognise = tp_old_session_recognise,
	.load = load_folder,
};
