// SPDX-License-Identifier: GPL-2.0
#include "util/target/cgroup.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/target/procfs.h"

/* libapi's cgroupfs_find_mountpoint() keeps a cache that is not safe among threads. */
static bool find_root(char root[PATH_MAX])
{
	return procfs__find_mount("cgroup", "perf_event", root) ||
	       procfs__find_mount("cgroup2", NULL, root);
}

int cgroup__open(const char *name, struct error *err)
{
	char root[PATH_MAX], path[2 * PATH_MAX];
	size_t len;
	int fd;

	if (!find_root(root)) {
		error__set(err, -ENOENT, "cannot find cgroup '%s': no cgroups are mounted", name);
		return error__fix(err, "Mount them with: mount -t cgroup2 none /sys/fs/cgroup");
	}
	len = strlen(root);
	if (!strncmp(name, root, len) && (name[len] == '/' || !name[len]))
		snprintf(path, sizeof(path), "%s", name);
	else
		snprintf(path, sizeof(path), "%s/%s", root, name);

	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	error__errno(err, "cannot open cgroup '%s'", name);
	return error__fix(err, "Name a directory below %s; /proc/PID/cgroup has that of a process.",
			  root);
}

/* @path holds the directory, and its first @root_len bytes are the mount point. */
static int walk(char path[PATH_MAX], size_t root_len, cgroup_fn *fn, void *ctx)
{
	size_t len = strlen(path);
	DIR *dir = opendir(path);
	struct dirent *entry;
	struct stat st;
	int ret = 0;

	if (!dir)
		return 0;
	/* A cgroup's id is its inode number. */
	if (!fstat(dirfd(dir), &st))
		ret = fn(st.st_ino, len > root_len ? path + root_len : "/", ctx);
	while (!ret && (entry = readdir(dir))) {
		const char *name = entry->d_name;

		if (entry->d_type != DT_DIR || !strcmp(name, ".") || !strcmp(name, ".."))
			continue;
		if ((size_t)snprintf(path + len, PATH_MAX - len, "/%s", name) < PATH_MAX - len)
			ret = walk(path, root_len, fn, ctx);
	}
	closedir(dir);
	return ret;
}

int cgroup__for_each(cgroup_fn *fn, void *ctx)
{
	char path[PATH_MAX];

	return find_root(path) ? walk(path, strlen(path), fn, ctx) : 0;
}
