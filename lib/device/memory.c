// SPDX-License-Identifier: GPL-2.0-or-later
#include "lib/device/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/text.h"

#define MAX_TEXT_SIZE (64 << 10)
#define UNKNOWN UINT64_MAX

struct cgroup_version {
	const char *label; /* before the group's path in /proc/self/cgroup */
	const char *mount;
	const char *limit_file;
	const char *usage_file;
	const char *cache_key; /* in memory.stat: what can be dropped */
};

static const struct cgroup_version cgroup_versions[] = {
	{ "0::", "/sys/fs/cgroup", "memory.max", "memory.current",
	  "\ninactive_file " },
	{ ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes",
	  "memory.usage_in_bytes", "\ntotal_inactive_file " },
};

/* The number after `key` in a file, or UNKNOWN, as for a limit of "max". */
static uint64_t read_number(const char *folder, const char *name,
			    const char *key)
{
	struct tp_buffer text = { 0 };
	uint64_t number = UNKNOWN;
	char path[PATH_MAX];
	char *start = NULL, *end;

	if (!tp_format_path(path, "%s/%s", folder, name) &&
	    !tp_read_file(path, MAX_TEXT_SIZE, &text))
		start = strstr((char *)text.data, key);
	if (start) {
		start += strlen(key);
		number = strtoull(start, &end, 10);
		if (end == start)
			number = UNKNOWN;
	}
	tp_buffer_free(&text);
	return number;
}

static uint64_t room_in_group(const struct cgroup_version *version,
			      const char *folder)
{
	uint64_t limit = read_number(folder, version->limit_file, "");
	uint64_t used, cache;

	if (limit == UNKNOWN)
		return UNKNOWN;
	used = read_number(folder, version->usage_file, "");
	if (used == UNKNOWN)
		return limit;
	cache = read_number(folder, "memory.stat", version->cache_key);
	if (cache <= used)
		used -= cache;
	return limit - TP_MIN(used, limit);
}

/* The limits of the cgroups above ours apply too. */
static uint64_t room_in_groups(const struct cgroup_version *version,
			       const char *memberships)
{
	const char *group = strstr(memberships, version->label);
	uint64_t least = UNKNOWN;
	char folder[PATH_MAX];

	if (!group)
		return UNKNOWN;
	group += strlen(version->label);
	if (tp_format_path(folder, "%s%.*s", version->mount,
			   (int)strcspn(group, "\n"), group))
		return UNKNOWN;
	while (strlen(folder) >= strlen(version->mount)) {
		uint64_t room = room_in_group(version, folder);

		least = TP_MIN(least, room);
		*strrchr(folder, '/') = '\0';
	}
	return least;
}

uint64_t tp_memory_available(void)
{
	uint64_t kib = read_number("/proc", "meminfo", "MemAvailable:");
	uint64_t least = kib == UNKNOWN ? UNKNOWN : kib << 10;
	struct tp_buffer memberships = { 0 };
	int err =
		tp_read_file("/proc/self/cgroup", MAX_TEXT_SIZE, &memberships);

	for (size_t i = 0; !err && i < ARRAY_SIZE(cgroup_versions); i++) {
		uint64_t room = room_in_groups(&cgroup_versions[i],
					       (char *)memberships.data);

		least = TP_MIN(least, room);
	}
	tp_buffer_free(&memberships);
	return least;
}

void tp_memory_volunteer(void)
{
	static const char highest[] = "1000";
	int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	tp_write_all(fd, highest, strlen(highest));
	close(fd);
}
