// SPDX-License-Identifier: GPL-2.0
#include "util/output/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/base/array.h"
#include "util/base/fd.h"
#include "util/base/invoker.h"
#include "util/base/perf-magic.h"
#include "util/output/precious.h"

#define LINKS_MAX 40 /* as in the kernel */
#define STRANGERS_LINK "reached through another user's link"

static ARRAY(struct stat) inputs;

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

void destination__protect(const char *path)
{
	struct stat st;

	if (!stat(path, &st) && !array__reserve(&inputs, inputs.nr + 1))
		inputs.items[inputs.nr++] = st;
}

static bool is_input(const struct stat *st)
{
	struct stat in;

	array__for_each(input, &inputs)
		if (same_file(input, st))
			return true;
	return !fstat(STDIN_FILENO, &in) && same_file(&in, st);
}

/* In a user namespace, the machine's root has another number: that of the owner of /. */
static bool is_stranger(uid_t uid)
{
	struct stat root;

	return !invoker__trusts(uid) && (stat("/", &root) || root.st_uid != uid);
}

static bool is_shared(const struct stat *dir)
{
	return dir->st_mode & (S_IWGRP | S_IWOTH);
}

/* Its links stand for open files, and only the kernel can follow them. */
static bool is_procfs(int dir)
{
	struct statfs fs;

	return !fstatfs(dir, &fs) && fs.f_type == PROC_SUPER_MAGIC;
}

static int destination__refuse(struct destination *dest, const char *what)
{
	dest->refusal = what;
	return -EPERM;
}

static int destination__enter(struct destination *dest, const char *name, int flags)
{
	int dir = openat(dest->dir, name, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);

	if (dir < 0)
		return -errno;
	if (dest->dir >= 0)
		close(dest->dir);
	dest->dir = dir;
	return 0;
}

/* A stranger's link counts only in a folder that is not shared, and only to what is theirs. */
static int destination__admit_link(struct destination *dest, const struct stat *link)
{
	struct stat dir;

	if (is_procfs(dest->dir))
		return 0;
	if (fstat(dest->dir, &dir))
		return -errno;
	if (is_shared(&dir) && link->st_nlink > 1)
		return destination__refuse(dest, "reached through a hard link in a shared folder");
	if (!is_stranger(link->st_uid))
		return 0;
	if (is_shared(&dir) || (dest->guide && dest->guide != link->st_uid))
		return destination__refuse(dest, STRANGERS_LINK);
	dest->guide = link->st_uid;
	return 0;
}

/* Returns the length of what @dest->name links to, 0 if it is no link, or a negative errno. */
static int destination__read_link(struct destination *dest, char target[PATH_MAX])
{
	int ret = 0, fd = openat(dest->dir, dest->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat st;

	if (fd < 0)
		return errno == ENOENT ? 0 : -errno;
	if (!fstat(fd, &st) && S_ISLNK(st.st_mode)) {
		ssize_t len = readlinkat(fd, "", target, PATH_MAX - 1);

		ret = len < 0 ? -errno : destination__admit_link(dest, &st) ?: (int)len;
	}
	close(fd);
	target[ret > 0 ? ret : 0] = '\0';
	return ret;
}

static void destination__respell(struct destination *dest, const char *target)
{
	char *slash = strrchr(dest->path, '/');
	size_t kept = slash && *target != '/' ? slash + 1 - dest->path : 0;

	snprintf(dest->path + kept, sizeof(dest->path) - kept, "%s", target);
}

/* Goes to the folder of the last name in @path, or with @into, into that too. */
/* NOLINTNEXTLINE(misc-no-recursion): LINKS_MAX bounds it */
static int destination__walk(struct destination *dest, const char *path, bool into, int *links)
{
	int ret = *path == '/' ? destination__enter(dest, "/", 0) : 0;
	char target[PATH_MAX] = "";

	while (!ret && *(path += strspn(path, "/"))) {
		size_t len = strcspn(path, "/");
		bool is_last = !path[len] && !into, in_proc = is_procfs(dest->dir);

		if (len > NAME_MAX)
			return -ENAMETOOLONG;
		snprintf(dest->name, sizeof(dest->name), "%.*s", (int)len, path);
		path += len;
		ret = destination__read_link(dest, target);
		if (ret > 0 && !in_proc) {
			if (++*links > LINKS_MAX)
				return -ELOOP;
			if (is_last)
				destination__respell(dest, target);
			ret = destination__walk(dest, target, !is_last, links);
		} else if (ret >= 0 && is_last) {
			dest->is_descriptor = ret > 0;
			ret = 0;
		} else if (ret >= 0) {
			ret = destination__enter(dest, dest->name, in_proc ? 0 : O_NOFOLLOW);
		}
		if (is_last)
			return ret;
	}
	return ret ?: into ? 0 : -EISDIR;
}

int destination__find(struct destination *dest, const char *path)
{
	int links = 0;

	*dest = (struct destination){ .dir = AT_FDCWD };
	snprintf(dest->path, sizeof(dest->path), "%s", path);
	if (!*path)
		return -ENOENT;
	return (*path == '/' ? 0 : destination__enter(dest, ".", 0)) ?:
		       destination__walk(dest, path, false, &links);
}

int destination__open(const struct destination *dest, int flags)
{
	int fd = openat(dest->dir, dest->name,
			flags | O_CLOEXEC | O_NOCTTY | (dest->is_descriptor ? 0 : O_NOFOLLOW));
	struct stat st;

	if (fd < 0)
		return -errno;
	if (!fstat(fd, &st) && same_file(&st, &dest->st) && st.st_uid == dest->st.st_uid)
		return fd;
	close(fd);
	return -ESTALE;
}

static int destination__check_content(struct destination *dest)
{
	int fd = destination__open(dest, O_RDONLY | O_NONBLOCK);
	u64 magic = 0;

	if (fd < 0)
		return dest->is_descriptor ? 0 : fd;
	if (dest->for_recording && !dest->is_descriptor &&
	    fd__read_at(fd, &magic, sizeof(magic), 0) > 0 && is_perf_magic(magic)) {
		close(fd);
		return 0;
	}
	dest->refusal = precious__describe(fd);
	return dest->refusal ? -EPERM : 0;
}

static int destination__check_owner(struct destination *dest, const struct stat *dir)
{
	const struct stat *st = &dest->st;

	/* Whoever has a pipe or a device reads what goes into it, wherever it is. */
	if (is_stranger(st->st_uid) && (is_shared(dir) || !S_ISREG(st->st_mode)))
		return destination__refuse(dest, "another user's");
	/* Nothing tells who made a hard link. */
	if (is_shared(dir) && st->st_nlink > 1)
		return destination__refuse(dest, "a hard link in a shared folder");
	return faccessat(dest->dir, dest->name, W_OK, 0) ? -errno : 0;
}

int destination__check(struct destination *dest)
{
	struct stat dir, *st = &dest->st;
	int ret;

	if (fstat(dest->dir, &dir))
		return -errno;
	if (dest->guide && dest->guide != dir.st_uid)
		return destination__refuse(dest, STRANGERS_LINK);
	dest->exists = !fstatat(dest->dir, dest->name, st,
				dest->is_descriptor ? 0 : AT_SYMLINK_NOFOLLOW);
	if (!dest->exists)
		return errno == ENOENT ? 0 : -errno;
	if (S_ISDIR(st->st_mode))
		return -EISDIR;
	if (S_ISBLK(st->st_mode))
		return destination__refuse(dest, "a disk");
	if ((S_ISREG(st->st_mode) || S_ISFIFO(st->st_mode)) && is_input(st))
		return destination__refuse(dest, "the input of xtop or of its command");
	ret = dest->is_descriptor ? 0 : destination__check_owner(dest, &dir);
	return ret || !S_ISREG(st->st_mode) || !st->st_size ? ret :
							      destination__check_content(dest);
}
