// SPDX-License-Identifier: GPL-2.0
#include "util/target/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/stat-line.h"
#include "util/base/sysfile.h"

#define PF_EXITING 0x4
#define ANY_USER ((uid_t)-1)
/* Enough for the lines of stat and status that are read here. */
#define TASK_FILE_HEAD 512

static bool is_owned(DIR *dir, const char *name, uid_t uid)
{
	struct stat st;

	return uid == ANY_USER || (!fstatat(dirfd(dir), name, &st, 0) && st.st_uid == uid);
}

static int list_tasks(const char *path, uid_t uid, struct pid_list *list)
{
	DIR *dir = opendir(path);
	struct dirent *entry;
	int ret = 0;

	if (!dir)
		return -errno;
	while (!ret && (entry = readdir(dir))) {
		pid_t id = atoi(entry->d_name);

		if (id > 0 && is_owned(dir, entry->d_name, uid))
			ret = array__push(list, id);
	}
	closedir(dir);
	return ret;
}

int procfs__list_processes(struct pid_list *list)
{
	return list_tasks("/proc", ANY_USER, list);
}

int procfs__list_user(uid_t uid, struct pid_list *list)
{
	return list_tasks("/proc", uid, list);
}

int procfs__list_threads(pid_t pid, struct pid_list *list)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return list_tasks(path, ANY_USER, list);
}

int procfs__add_descendants(struct pid_list *list)
{
	return procfs__add_descendants_but(list, &(struct pid_list){});
}

int procfs__add_descendants_but(struct pid_list *list, const struct pid_list *spared)
{
	struct pid_list all = {}, parents = {};
	int ret = procfs__list_processes(&all);

	for (size_t i = 0; !ret && i < all.nr; i++) {
		struct task_stat stat;
		bool skip = pid_list__has(list, all.items[i]) ||
			    pid_list__has(spared, all.items[i]) ||
			    procfs__stat(all.items[i], &stat);

		ret = array__push(&parents, skip ? 0 : stat.ppid);
	}
	for (size_t next = 0; !ret && next < list->nr; next++) {
		for (size_t i = 0; !ret && i < parents.nr; i++) {
			if (parents.items[i] == list->items[next])
				ret = array__push(list, all.items[i]);
		}
	}
	array__exit(&parents);
	array__exit(&all);
	return ret;
}

int procfs__stat(pid_t tid, struct task_stat *stat)
{
	char text[TASK_FILE_HEAD];
	/* /proc/TID/stat would add up the times of all the threads of the process. */
	ssize_t len = sysfile__read(text, sizeof(text), "/proc/%d/task/%d/stat", tid, tid);
	struct stat_line line;

	if (len < 0)
		return len;
	if (!stat_line__parse(&line, text, STAT_PPID))
		return -ESRCH;
	snprintf(stat->comm, sizeof(stat->comm), "%.*s", line.comm_len, line.comm);
	stat->ppid = line.fields[STAT_PPID];
	stat->dead = line.state == 'Z' || line.state == 'X';
	return 0;
}

bool procfs__thread_has_gone(pid_t tid)
{
	struct task_stat stat;
	int ret = procfs__stat(tid, &stat);

	return ret ? ret == -ENOENT || ret == -ESRCH : stat.dead;
}

bool procfs__lives_since(pid_t tid, u64 time)
{
	char text[TASK_FILE_HEAD];
	struct stat_line line;

	if (sysfile__read(text, sizeof(text), "/proc/%d/task/%d/stat", tid, tid) <= 0 ||
	    !stat_line__parse(&line, text, STAT_START) || (line.fields[STAT_FLAGS] & PF_EXITING))
		return false;
	time += clock__read(CLOCK_BOOTTIME) - clock__now();
	/* Both are cut to whole ticks, and the two clocks were not read at once. */
	return line.fields[STAT_START] <=
	       (time + NSEC_PER_MSEC) / (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

bool procfs__process_has_gone(pid_t pid)
{
	struct pid_list threads = {};
	bool gone;

	if (!procfs__thread_has_gone(pid))
		return false;
	procfs__list_threads(pid, &threads);
	gone = threads.nr <= 1;
	array__exit(&threads);
	return gone;
}

pid_t procfs__tgid(pid_t tid)
{
	static const char key[] = "\nTgid:";
	char text[TASK_FILE_HEAD];
	ssize_t len = sysfile__read(text, sizeof(text), "/proc/%d/status", tid);
	const char *line = strstr(text, key);

	if (len < 0)
		return len;
	return (line ? atoi(line + strlen(key)) : 0) ?: -ESRCH;
}

bool procfs__find_mount(const char *type, const char *option, char dir[PATH_MAX])
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	char line[2 * PATH_MAX];
	struct mntent mount;
	bool found = false;

	if (!mounts)
		return false;
	while (!found && getmntent_r(mounts, &mount, line, sizeof(line)))
		found = !strcmp(mount.mnt_type, type) && (!option || hasmntopt(&mount, option));
	if (found)
		snprintf(dir, PATH_MAX, "%s", mount.mnt_dir);
	endmntent(mounts);
	return found;
}

long procfs__kernel_sysctl(const char *name, long otherwise)
{
	char text[32];

	if (sysfile__read(text, sizeof(text), "/proc/sys/kernel/%s", name) <= 0)
		return otherwise;
	return atol(text);
}
