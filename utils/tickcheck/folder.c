// SPDX-License-Identifier: GPL-2.0-or-later
#include "utils/tickcheck/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/klog.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"
#include "utils/tickcheck/workload.h"

#define MAX_TEXT_SIZE (256 << 10)
#define KERNEL_LOG_SIZE (16 << 10)
#define SYSLOG_ACTION_READ_ALL 3

/* `path` has PATH_MAX bytes. */
static const char *path_in(const struct folder *folder, const char *name,
			   char *path)
{
	return tp_format_path(path, "%s/%s", folder->path, name) ? "" : path;
}

int folder_create(struct folder *folder, struct tp_error *error)
{
	const char *parent = getenv("TMPDIR");
	char path[PATH_MAX];
	int err;

	if (!parent || !*parent)
		parent = "/tmp";
	err = tp_format_path(folder->path, "%s/tickcheck-XXXXXX", parent);
	if (!err && !mkdtemp(folder->path))
		err = -errno;
	if (!err) {
		folder->report =
			fopen(path_in(folder, "report.txt", path), "we");
		if (folder->report)
			return 0;
		err = -errno;
		rmdir(folder->path);
	}
	return tp_fail(error, err,
		       "cannot write in %s: %s; set TMPDIR to another folder",
		       parent, strerror(-err));
}

static void report_file(struct folder *folder, const char *path)
{
	struct tp_buffer text = { 0 };

	if (!tp_read_file(path, MAX_TEXT_SIZE, &text))
		fprintf(folder->report, "\n# %s\n%s", path,
			tp_buffer_string(&text));
	tp_buffer_free(&text);
}

static void report_landmarks(struct folder *folder)
{
	struct landmark_place places[NR_LANDMARKS];

	workload_find_landmarks(places);
	fputs("\n# The known functions, by offset in tickcheck\n",
	      folder->report);
	for (size_t i = 0; i < NR_LANDMARKS; i++)
		fprintf(folder->report, "0x%x-0x%x %s\n", places[i].start,
			places[i].end, places[i].name);
}

static void report_kernel_log(struct folder *folder)
{
	char text[KERNEL_LOG_SIZE];
	int size = klogctl(SYSLOG_ACTION_READ_ALL, text, sizeof(text));

	if (size > 0)
		fprintf(folder->report, "\n# The end of the kernel's log\n%.*s",
			size, text);
}

static void release(struct folder *folder)
{
	fclose(folder->report);
	tp_buffer_free(&folder->output);
}

void folder_keep(struct folder *folder)
{
	report_landmarks(folder);
	report_file(folder, "/proc/version");
	report_file(folder, "/proc/cpuinfo");
	report_file(folder, "/proc/loadavg");
	report_file(folder, "/proc/interrupts");
	report_file(
		folder,
		"/sys/devices/system/clocksource/clocksource0/current_clocksource");
	report_kernel_log(folder);
	release(folder);
}

void folder_delete(struct folder *folder)
{
	release(folder);
	tp_remove_tree(folder->path);
}

void folder_say(struct folder *folder, const char *format, ...)
{
	char line[2 * TP_MESSAGE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	puts(tp_make_printable(line));
	fflush(stdout);
	fprintf(folder->report, "%s\n", line);
}

static bool redirect(int fd, const char *path)
{
	int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	return file == fd || (dup2(file, fd) == fd && !close(file));
}

/* Returns the status from waitpid(), or a negative errno. */
static int run_into(const char *const *argv, const char *output,
		    const char *messages)
{
	pid_t pid = fork();
	int status;

	if (pid < 0)
		return -errno;
	if (!pid) {
		if (redirect(STDERR_FILENO, messages) &&
		    redirect(STDOUT_FILENO, output))
			execv(argv[0], (char *const *)argv);
		dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0],
			strerror(errno));
		_exit(127);
	}
	while (waitpid(pid, &status, 0) < 0)
		if (errno != EINTR)
			return -errno;
	return status;
}

/* Moves a file's text into `text`, and copies it to the report. */
static void collect(struct folder *folder, const char *path,
		    struct tp_buffer *text)
{
	tp_buffer_clear(text);
	tp_read_file(path, MAX_TEXT_SIZE, text);
	unlink(path);
	fputs(tp_buffer_string(text), folder->report);
}

static int explain(const char *program, int status, struct tp_buffer *messages,
		   struct tp_error *error)
{
	const char *last = NULL, *line;
	struct tp_lines lines;

	if (status < 0)
		return tp_fail_errno(error, status, "cannot run %s", program);
	if (WIFSIGNALED(status))
		return tp_fail(error, -EINTR, "%s was ended by signal %d",
			       program, WTERMSIG(status));
	if (*tp_buffer_string(messages)) {
		lines = tp_lines_over((char *)messages->data);
		while ((line = tp_lines_next(&lines)))
			last = line;
	}
	if (last)
		return tp_fail(error, -EIO, "%s", last);
	return tp_fail(error, -EIO, "%s ended with status %d", program,
		       WEXITSTATUS(status));
}

int folder_run(struct folder *folder, const char *const *argv,
	       struct tp_error *error)
{
	char output_path[PATH_MAX], messages_path[PATH_MAX];
	struct tp_buffer messages = { 0 };
	int status, err;

	fprintf(folder->report, "\n$ %s", argv[0]);
	for (const char *const *word = argv + 1; *word; word++)
		fprintf(folder->report, " %s", *word);
	fputc('\n', folder->report);
	/* If the command hangs the board, the report says which it was. */
	fflush(folder->report);
	status = run_into(argv, path_in(folder, "output", output_path),
			  path_in(folder, "messages", messages_path));
	collect(folder, output_path, &folder->output);
	collect(folder, messages_path, &messages);
	err = status ? explain(argv[0], status, &messages, error) : 0;
	tp_buffer_free(&messages);
	return err;
}
