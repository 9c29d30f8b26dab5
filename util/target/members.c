// SPDX-License-Identifier: GPL-2.0
#include "util/target/members.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int read_members(int dir_fd, struct pid_list *threads)
{
	int fd = openat(dir_fd, "cgroup.threads", O_RDONLY | O_CLOEXEC), ret = 0;
	FILE *file;

	if (fd < 0)
		fd = openat(dir_fd, "tasks", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return -ENOMEM;
	}
	for (pid_t tid; !ret && fscanf(file, "%d", &tid) == 1;)
		ret = array__push(threads, tid);
	fclose(file);
	return ret;
}

/* A cgroup may be removed at any moment, and then has no threads. */
static int list_cgroup(int parent_fd, const char *name, struct pid_list *threads)
{
	int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC), ret;
	DIR *dir;

	if (fd < 0)
		return errno == ENOENT ? 0 : -errno;
	dir = fdopendir(fd);
	if (!dir) {
		close(fd);
		return -ENOMEM;
	}
	ret = read_members(fd, threads);
	for (const struct dirent *entry; !ret && (entry = readdir(dir));)
		if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") &&
		    strcmp(entry->d_name, ".."))
			ret = list_cgroup(fd, entry->d_name, threads);
	closedir(dir);
	return ret;
}

int target__list_members(const struct target *target, struct pid_list *threads, struct error *err)
{
	int ret = target->kind == TARGET_CGROUP ? list_cgroup(target->cgroup_fd, ".", threads) :
						  target__list_threads(target, threads);

	if (ret >= 0)
		return 0;
	errno = -ret;
	return error__errno(err, "cannot list the threads of %s", target->description);
}
