// SPDX-License-Identifier: GPL-2.0-or-later
/* The saved settings: their file, and what they mean to our daemon. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/device/device.h"
#include "lib/events/selection.h"
#include "lib/samplefile/format.h"
#include "oprofile/control/opcontrol.h"
#include "utils/common/message.h"

/* Where OProfile kept them, whatever $HOME is. */
#define FOLDER "/root/.oprofile"
#define CURRENT FOLDER "/daemonrc"
#define PENDING CURRENT "_new"
#define TEMPORARY CURRENT ".tmp"
#define MAX_FILE_SIZE (1 << 20)

int op_load_settings(struct opcontrol *control, bool pending)
{
	struct tp_buffer text = { 0 };
	const char *path = CURRENT;
	int err;

	if (!op_daemon_lives(control))
		rename(PENDING, CURRENT);
	if (pending && !access(PENDING, F_OK))
		path = PENDING;
	tp_daemonrc_init(&control->rc);
	err = tp_read_file(path, MAX_FILE_SIZE, &text);
	if (err == -ENOENT)
		err = 0;
	else if (err)
		tp_fail_errno(&control->error, err, "cannot read %s", path);
	else if (strlen((char *)text.data) != text.size)
		err = tp_fail(&control->error, -EINVAL,
			      "%s is not plain text; save it as UTF-8", path);
	else
		err = tp_daemonrc_parse(&control->rc, (char *)text.data, path,
					&stderr_log, &control->error);
	tp_buffer_free(&text);
	return err;
}

static int replace_file(const char *path, const struct tp_buffer *text)
{
	int err = text->failed ? -ENOMEM : tp_make_dirs(FOLDER, 0755);
	int fd;

	if (err)
		return err;
	unlink(TEMPORARY);
	fd = open(TEMPORARY, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (fd < 0)
		return -errno;
	err = tp_write_all(fd, text->data, text->size);
	if (!err && (fsync(fd) || rename(TEMPORARY, path)))
		err = -errno;
	close(fd);
	return err;
}

int op_save_settings(struct opcontrol *control)
{
	const char *path = op_daemon_lives(control) ? PENDING : CURRENT;
	struct tp_buffer text = { 0 };
	int err;

	tp_daemonrc_format(&control->rc, &text);
	err = replace_file(path, &text);
	tp_buffer_free(&text);
	if (err)
		return tp_fail_errno(&control->error, err,
				     "cannot save the settings in %s", path);
	if (op_daemon_lives(control))
		print_note(
			"the daemon is running, so the new settings wait for its next start, after --shutdown");
	return 0;
}

/* The timer is no counter, and is what "default" means where none counts. */
static bool means_timer(struct tp_selection *selection, const char *spec)
{
	struct tp_choice choice;

	if (!strcmp(spec, "TIMER") || !strncmp(spec, "TIMER:", 6))
		return true;
	return !strcmp(spec, "default") &&
	       tp_choice_parse(&selection->catalog, tp_selection_pmu(selection),
			       spec, &choice, NULL);
}

static void spell_events(struct tp_daemonrc *rc,
			 const struct tp_selection *selection)
{
	rc->nr_events = (uint32_t)selection->count;
	for (size_t i = 0; i < selection->count; i++) {
		const struct tp_choice *choice = &selection->choices[i];

		snprintf(rc->events[i], sizeof(rc->events[i]),
			 "%s:%" PRIu64 ":%" PRIu32 ":%d:%d", choice->kind.name,
			 choice->count, choice->unit_mask,
			 !(choice->modes & TICKPROF_COUNTER_NO_KERNEL),
			 !(choice->modes & TICKPROF_COUNTER_NO_USER));
	}
}

int op_complete_events(struct opcontrol *control)
{
	struct tp_daemonrc *rc = &control->rc;
	struct tp_selection selection;
	struct tickprof_info info;
	/* While a daemon has the device, the CPU is told from /proc instead. */
	int fd = tp_device_open(&info, &control->error);
	int err = tp_selection_open(&selection, fd, NULL, 0, &control->error);

	for (uint32_t i = 0; !err && i < rc->nr_events; i++)
		if (!means_timer(&selection, rc->events[i]))
			err = tp_selection_add(&selection, rc->events[i],
					       &control->error);
	if (!err)
		err = tp_choices_assign(selection.choices, selection.count,
					tp_selection_pmu(&selection),
					&control->error);
	if (!err)
		spell_events(rc, &selection);
	tp_selection_close(&selection);
	if (fd >= 0)
		close(fd);
	return err;
}

static int set_number(struct tp_settings *settings, const char *name,
		      uint32_t value, struct tp_error *error)
{
	char text[16];

	snprintf(text, sizeof(text), "%" PRIu32, value);
	return tp_settings_set(settings, name, text, error);
}

static uint32_t separation(const struct tp_daemonrc *rc)
{
	return TP_SEPARATE_GIVEN | (rc->separate_lib ? TP_SEPARATE_LIB : 0U) |
	       (rc->separate_kernel ? TP_SEPARATE_KERNEL | TP_SEPARATE_LIB :
				      0U) |
	       (rc->separate_thread ? TP_SEPARATE_THREAD : 0U) |
	       (rc->separate_cpu ? TP_SEPARATE_CPU : 0U);
}

int op_translate_settings(struct opcontrol *control,
			  struct tp_settings *settings)
{
	const struct tp_daemonrc *rc = &control->rc;
	struct tp_error *error = &control->error;
	/* OProfile counted the callers; our depth counts the pc too. */
	uint32_t depth = TP_MIN(rc->callgraph, TICKPROF_MAX_DEPTH - 1) + 1;
	int err = rc->nr_events ? op_complete_events(control) : 0;

	tp_settings_init(settings);
	if (!err)
		err = tp_settings_set(settings, "session-dir", rc->session_dir,
				      error);
	if (!err)
		err = set_number(settings, "depth", depth, error);
	if (!err)
		err = set_number(settings, "separate", separation(rc), error);
	if (!err && *rc->image_filter && strcmp(rc->image_filter, "all") != 0)
		err = tp_settings_set(settings, "image", rc->image_filter,
				      error);
	for (uint32_t i = 0; !err && i < rc->nr_events; i++)
		err = tp_settings_set(settings, "event", rc->events[i], error);
	return err;
}
