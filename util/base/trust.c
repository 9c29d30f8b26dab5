// SPDX-License-Identifier: GPL-2.0
#include "util/base/trust.h"

#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <linux/time64.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "util/base/invoker.h"

#define ENTRY_BYTES_MAX 4096

const char *distrust__text(enum distrust distrust)
{
	static const char *const texts[] = {
		[TRUSTED] = "is trusted",
		[DISTRUST_LINK] = "is a link",
		[DISTRUST_OWNER] = "belongs to another user",
		[DISTRUST_WRITABLE] = "can be written by other users",
		[DISTRUST_READABLE] = "can be read by other users",
		[DISTRUST_AGE] = "is older than the process",
		[DISTRUST_LATER] = "was written after another process took its pid",
	};

	return texts[distrust];
}

/* The list of a group's members leaves out those whose primary group it is. */
static bool is_primary_for_another(gid_t gid, uid_t uid)
{
	FILE *users = fopen("/etc/passwd", "re");
	char text[ENTRY_BYTES_MAX];
	struct passwd user, *found;
	bool shared = false;

	if (!users)
		return true;
	while (!shared && !fgetpwent_r(users, &user, text, sizeof(text), &found))
		shared = user.pw_gid == gid && user.pw_uid != uid;
	fclose(users);
	return shared;
}

/* Where each user has a group of their own, the usual umask is 002. */
static bool has_private_group(const struct stat *st)
{
	char user_text[ENTRY_BYTES_MAX], group_text[ENTRY_BYTES_MAX];
	struct passwd user, *found_user = NULL;
	struct group group, *found_group = NULL;

	if (!st->st_uid)
		return false;
	getpwuid_r(st->st_uid, &user, user_text, sizeof(user_text), &found_user);
	getgrgid_r(st->st_gid, &group, group_text, sizeof(group_text), &found_group);
	if (!found_user || !found_group || user.pw_gid != st->st_gid ||
	    strcmp(user.pw_name, group.gr_name))
		return false;
	for (char **member = group.gr_mem; *member; member++)
		if (strcmp(*member, user.pw_name))
			return false;
	return !is_primary_for_another(st->st_gid, st->st_uid);
}

/* With an ACL, the group's bits stand for all whom it names. */
static bool group_is_trusted(int fd, const struct stat *st, gid_t trusted)
{
	return fgetxattr(fd, "system.posix_acl_access", NULL, 0) <= 0 &&
	       (st->st_gid == trusted || has_private_group(st));
}

static enum distrust judge_writers(int fd, struct stat *st, struct authors authors)
{
	if (fstat(fd, st) || (st->st_uid != authors.user && !invoker__trusts(st->st_uid)))
		return DISTRUST_OWNER;
	if (S_ISCHR(st->st_mode)) /* what is written to a terminal is not what is read */
		return TRUSTED;
	if ((st->st_mode & S_IWOTH) ||
	    ((st->st_mode & S_IWGRP) && !group_is_trusted(fd, st, authors.group)))
		return DISTRUST_WRITABLE;
	return TRUSTED;
}

enum distrust trust__content(int fd, struct authors authors)
{
	struct stat st;

	return judge_writers(fd, &st, authors);
}

static bool is_mount_point(int fd)
{
	struct statx st;

	return !statx(fd, "", AT_EMPTY_PATH, 0, &st) && (st.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

enum distrust trust__left_by(int fd, uid_t user, u64 since, u64 until)
{
	struct stat st;
	enum distrust distrust = judge_writers(fd, &st, (struct authors){ user, TRUST_NOBODY });
	u64 written;

	if (distrust)
		return distrust;
	/* In a namespace of their own, anyone can mount one of root's files anywhere. */
	if (st.st_nlink > 1 || (st.st_uid != user && is_mount_point(fd)))
		return DISTRUST_LINK;
	/* Some file systems keep whole seconds. */
	written = (u64)st.st_mtim.tv_sec * NSEC_PER_SEC + (st.st_mtim.tv_nsec ?: NSEC_PER_SEC);
	if (written < since)
		return DISTRUST_AGE;
	return until && written >= until ? DISTRUST_LATER : TRUSTED;
}

enum distrust trust__secret(int fd)
{
	struct stat st;
	enum distrust distrust = judge_writers(fd, &st, NO_AUTHORS);

	if (distrust || !S_ISREG(st.st_mode))
		return distrust;
	if ((st.st_mode & S_IROTH) ||
	    ((st.st_mode & S_IRGRP) && st.st_uid && !group_is_trusted(fd, &st, TRUST_NOBODY)))
		return DISTRUST_READABLE;
	return TRUSTED;
}

bool trust__may_show(int fd, uid_t user)
{
	char link[32], path[PATH_MAX], *slash;
	struct stat st;

	if (invoker__trusts(user))
		return true;
	if (fstat(fd, &st))
		return false;
	if (st.st_uid == user)
		return true;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (!(st.st_mode & S_IROTH) || !realpath(link, path))
		return false;
	while ((slash = strrchr(path, '/')) && slash != path) {
		*slash = '\0';
		if (stat(path, &st) || (st.st_uid != user && !(st.st_mode & S_IXOTH)))
			return false;
	}
	return true;
}
