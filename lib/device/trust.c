// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A path is checked from the root down. Each name is looked up in a folder that
 * has passed already, so nothing can be swapped behind the check.
 */
#include "lib/device/trust.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/parse.h"
#include "lib/device/device.h"

#define MAX_LINKS 40
#define DEFAULT_PATH "/bin:/usr/bin"

struct walk {
	char passed[PATH_MAX]; /* has no links; "" is the root */
	char rest[PATH_MAX];
	unsigned int nr_links;
	uid_t system_owner; /* of "/"; trusted, being able to replace /bin/sh */
	uint32_t sudo_user; /* the user who ran sudo, or 0 */
};

static bool is_trusted_owner(const struct walk *walk, uid_t owner)
{
	return !owner || owner == walk->system_owner ||
	       owner == walk->sudo_user;
}

static bool others_can_write(const struct walk *walk, const struct stat *status)
{
	/* Many systems give each user a group of their own, and umask 002. */
	bool private_group = walk->sudo_user &&
			     status->st_uid == walk->sudo_user &&
			     status->st_gid == walk->sudo_user;

	return status->st_mode & (private_group ? S_IWOTH : S_IWOTH | S_IWGRP);
}

static bool is_in_shared_folder(const struct walk *walk)
{
	struct stat folder;

	return stat(*walk->passed ? walk->passed : "/", &folder) ||
	       others_can_write(walk, &folder);
}

/* Why another user could have replaced an entry of walk->passed, or NULL. */
static const char *weakness_of(const struct walk *walk,
			       const struct stat *status)
{
	if (!is_trusted_owner(walk, status->st_uid))
		return "does not belong to root";
	/* In a sticky folder, as /tmp is, only an entry's owner can remove it. */
	if (S_ISDIR(status->st_mode) && status->st_mode & S_ISVTX)
		return NULL;
	if (!S_ISLNK(status->st_mode) && others_can_write(walk, status))
		return "can be written by others";
	/* There, anyone may be able to make a hard link to a file of root's. */
	if (!S_ISDIR(status->st_mode) && status->st_nlink > 1 &&
	    is_in_shared_folder(walk))
		return "is a hard link in a shared folder";
	return NULL;
}

/* Puts the link's target in front of what is left to walk. */
static int follow_link(struct walk *walk, const char *link)
{
	char target[PATH_MAX], joined[PATH_MAX];
	ssize_t length = readlink(link, target, sizeof(target) - 1);
	int err;

	if (length < 0)
		return -errno;
	if (++walk->nr_links > MAX_LINKS)
		return -ELOOP;
	target[length] = '\0';
	if (target[0] == '/')
		walk->passed[0] = '\0';
	err = tp_format_path(joined, "%s/%s", target, walk->rest);
	return err ? err : tp_format_path(walk->rest, "%s", joined);
}

/* Takes the next name off walk->rest, and puts its whole path in `entry`. */
static int take_entry(struct walk *walk, char *entry)
{
	const char *name = walk->rest + strspn(walk->rest, "/");
	size_t length = strcspn(name, "/");
	int err = tp_format_path(entry, "%s/%.*s", walk->passed, (int)length,
				 name);

	memmove(walk->rest, name + length, strlen(name + length) + 1);
	return err;
}

static int start_walk(struct walk *walk, const char *path)
{
	const char *sudo_user = getenv("SUDO_UID");
	char here[PATH_MAX] = "";
	struct stat root;

	if (stat("/", &root) || (*path != '/' && !getcwd(here, sizeof(here))))
		return -errno;
	walk->system_owner = root.st_uid;
	if (!sudo_user || getuid() ||
	    tp_parse_u32(sudo_user, UINT32_MAX, &walk->sudo_user))
		walk->sudo_user = 0;
	return tp_format_path(walk->rest, "%s/%s", here, path);
}

static int check_path(const char *path, struct tp_error *error)
{
	struct walk walk = { 0 };
	int err = start_walk(&walk, path);

	while (!err && walk.rest[strspn(walk.rest, "/")]) {
		char entry[PATH_MAX];
		const char *weakness;
		struct stat status;

		err = take_entry(&walk, entry);
		if (err)
			return err;
		if (lstat(entry, &status))
			return -errno;
		weakness = weakness_of(&walk, &status);
		if (weakness)
			return tp_fail(
				error, TP_UNTRUSTED,
				"another user could have replaced %s, as %s %s; as root, put a fresh copy in a folder that only root can write",
				path, entry, weakness);
		if (S_ISLNK(status.st_mode))
			err = follow_link(&walk, entry);
		else
			err = tp_format_path(walk.passed, "%s", entry);
	}
	return err;
}

int tp_check_trusted(const char *path, struct tp_error *error)
{
	int err = access(path, F_OK) ? -errno : 0;

	if (!err && !geteuid())
		err = check_path(path, error);
	if (err && err != TP_UNTRUSTED)
		tp_fail_errno(error, err, "cannot read %s", path);
	return err;
}

int tp_find_program(char *path, const char *name, struct tp_error *error)
{
	const char *folders = getenv("PATH");

	if (!tp_path_beside_program(path, name) && !access(path, X_OK))
		return tp_check_trusted(path, error);
	if (!folders)
		folders = DEFAULT_PATH;
	while (*folders) {
		size_t length = strcspn(folders, ":");

		if (!tp_format_path(path, "%.*s/%s", (int)length, folders,
				    name) &&
		    !access(path, X_OK))
			return tp_check_trusted(path, error);
		folders += length + (folders[length] == ':');
	}
	return -ENOENT;
}
