// SPDX-License-Identifier: GPL-2.0
#include "util/memory/proc-memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/kernel.h>
#include <string.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/sysfile.h"

#define KIB 1024
#define DIRECTORY_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)

/*
 * The kernel leaves hugetlb pages out of every other figure. It does not say how many
 * processes map a shared one, so those have no proportional size.
 */
static const struct {
	const char *label;
	enum region_stat stat;
} stat_labels[] = {
	{ "Pss:", REGION_PSS },
	{ "Private_Dirty:", REGION_PRIVATE_DIRTY },
	{ "Private_Clean:", REGION_PRIVATE_CLEAN },
	{ "Shared_Dirty:", REGION_SHARED_DIRTY },
	{ "Shared_Clean:", REGION_SHARED_CLEAN },
	{ "Swap:", REGION_SWAPPED },
	{ "Private_Hugetlb:", REGION_PSS },
	{ "Private_Hugetlb:", REGION_PRIVATE_DIRTY },
	{ "Shared_Hugetlb:", REGION_SHARED_DIRTY },
};

/* As in Chromium, the private footprint is anonymous memory, whether resident or swapped out. */
static const struct {
	const char *label;
	enum memory_total total;
} total_labels[] = {
	{ "Rss:", MEMORY_RESIDENT },
	{ "Pss:", MEMORY_PROPORTIONAL },
	{ "Anonymous:", MEMORY_PRIVATE_FOOTPRINT },
	{ "Swap:", MEMORY_PRIVATE_FOOTPRINT },
	{ "Private_Hugetlb:", MEMORY_RESIDENT },
	{ "Private_Hugetlb:", MEMORY_PROPORTIONAL },
	{ "Private_Hugetlb:", MEMORY_PRIVATE_FOOTPRINT },
	{ "Shared_Hugetlb:", MEMORY_RESIDENT },
	{ "VmHWM:", MEMORY_PEAK_RESIDENT },
};

/* Takes a line of a file of /proc, without its newline. Returns 0 or a negative errno. */
typedef int (*line_fn)(const char *line, struct memory_piece *piece);

static int walk_lines(FILE *file, line_fn take, struct memory_piece *piece)
{
	char *line = NULL;
	size_t room = 0;
	int ret = 0;

	while (!ret && getline(&line, &room, file) >= 0) {
		line[strcspn(line, "\n")] = '\0';
		ret = take(line, piece);
	}
	if (!ret && !feof(file))
		ret = -errno ?: -EIO;
	free(line);
	return ret;
}

/* Adds the amount in a line such as "Pss:  12 kB" to @bytes, if it has this @label. */
static bool add_kib(const char *line, const char *label, u64 *bytes)
{
	size_t len = strlen(label);

	if (strncmp(line, label, len))
		return false;
	*bytes += strtoull(line + len, NULL, 10) * KIB;
	return true;
}

static int take_region_header(const char *line, struct memory_piece *piece)
{
	struct memory_region region = {};
	char mode[5] = "";
	int file = 0;
	u64 end;

	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %*s %*s %*s %n", &region.start, &end, mode,
		   &file) != 3 ||
	    !file || end < region.start)
		return -EBADMSG;
	region.size = end - region.start;
	region.protection = (mode[0] == 'r' ? REGION_READ : 0) |
			    (mode[1] == 'w' ? REGION_WRITE : 0) |
			    (mode[2] == 'x' ? REGION_EXEC : 0) |
			    (mode[3] == 's' ? REGION_MAY_SHARE : 0);
	region.file = memory_piece__string(piece, line + file, strlen(line + file));
	return region.file ? array__push(&piece->content.regions, region) : -ENOMEM;
}

static int take_smaps_line(const char *line, struct memory_piece *piece)
{
	struct memory_content *content = &piece->content;
	struct memory_region *region;

	if (line[strspn(line, "0123456789abcdef")] == '-')
		return take_region_header(line, piece);
	if (!content->regions.nr)
		return -EBADMSG;
	region = &content->regions.items[content->regions.nr - 1];
	for (size_t i = 0; i < ARRAY_SIZE(stat_labels); i++)
		if (*line == *stat_labels[i].label)
			add_kib(line, stat_labels[i].label, &region->stats[stat_labels[i].stat]);
	return 0;
}

int smaps__parse(FILE *smaps, struct memory_piece *piece)
{
	return walk_lines(smaps, take_smaps_line, piece);
}

static int take_totals_line(const char *line, struct memory_piece *piece)
{
	struct memory_totals *totals = &piece->content.totals;

	for (size_t i = 0; i < ARRAY_SIZE(total_labels); i++) {
		u64 bytes = totals->bytes[total_labels[i].total];

		if (add_kib(line, total_labels[i].label, &bytes))
			memory_totals__set(totals, total_labels[i].total, bytes);
	}
	return 0;
}

static bool is_gone(int code)
{
	return code == -ENOENT || code == -ESRCH;
}

static int proc_memory__fail(const struct proc_memory *proc, int code, struct error *err)
{
	if (is_gone(code)) {
		error__set(err, -ESRCH, "there is no process %d with memory of its own", proc->pid);
		return error__fix(err, "Name one that is running, and is not a kernel thread.");
	}
	error__set(err, code, "cannot read the memory maps of pid %d: %s", proc->pid,
		   strerror(-code));
	if (code == -EACCES || code == -EPERM)
		error__fix(err, "Run as root, or as the user who owns the process.");
	else if (code == -EMFILE)
		error__fix(err, "Name fewer processes, or raise the limit with ulimit -n.");
	return error__code(err);
}

static int totals__parse(FILE *file, struct memory_piece *piece)
{
	return walk_lines(file, take_totals_line, piece);
}

typedef int (*parse_fn)(FILE *file, struct memory_piece *piece);

static int parse_at(int dir, const char *name, parse_fn parse, struct memory_piece *piece)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC), ret;
	FILE *file;

	if (fd < 0)
		return -errno;
	file = fdopen(fd, "r");
	if (!file) {
		close(fd);
		return -ENOMEM;
	}
	ret = parse(file, piece);
	fclose(file);
	return ret;
}

static void proc_memory__read_name(struct proc_memory *proc)
{
	ssize_t len = sysfile__read_start(proc->dir, "comm", proc->name, sizeof(proc->name));

	if (len > 0)
		proc->name[len - 1] = '\0';
}

static void proc_memory__begin_piece(const struct proc_memory *proc, struct memory_piece *piece)
{
	memory_content__clear(&piece->content);
	piece->content.detail = MEMORY_DETAIL_DETAILED;
	piece->pid = proc->pid;
	piece->time = clock__now();
}

static int thread__read_totals(int dir, struct memory_piece *piece)
{
	u64 *bytes = piece->content.totals.bytes;
	int ret = parse_at(dir, "smaps_rollup", totals__parse, piece);

	if (!ret && !piece->content.totals.known)
		ret = -ESRCH;
	ret = ret ?: parse_at(dir, "status", totals__parse, piece);
	/* The peak comes from counters that lag behind the page tables. */
	bytes[MEMORY_PEAK_RESIDENT] = max(bytes[MEMORY_PEAK_RESIDENT], bytes[MEMORY_RESIDENT]);
	return ret;
}

static int thread__read_regions(int dir, struct memory_piece *piece)
{
	int ret = parse_at(dir, "smaps", smaps__parse, piece);

	return !ret && !piece->content.regions.nr ? -ESRCH : ret;
}

/* Fills @piece through the directory of one thread. Returns 0 or a negative errno. */
typedef int (*thread_fn)(int dir, struct memory_piece *piece);

static int proc_memory__try_thread(const struct proc_memory *proc, const char *tid, thread_fn fill,
				   struct memory_piece *piece)
{
	char path[sizeof("task/") + NAME_MAX];
	int dir, ret;

	snprintf(path, sizeof(path), "task/%s", tid);
	dir = openat(proc->dir, path, DIRECTORY_FLAGS);
	if (dir < 0)
		return -errno;
	proc_memory__begin_piece(proc, piece);
	ret = fill(dir, piece);
	close(dir);
	return ret;
}

/* Threads share their memory, but one that has exited shows none, even if it is the first. */
static int proc_memory__read(const struct proc_memory *proc, thread_fn fill,
			     struct memory_piece *piece, struct error *err)
{
	int fd = openat(proc->dir, "task", DIRECTORY_FLAGS), ret = -ESRCH;
	DIR *threads = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *thread;

	if (!threads) {
		ret = -errno;
		if (fd >= 0)
			close(fd);
		return proc_memory__fail(proc, ret, err);
	}
	while (is_gone(ret) && (thread = readdir(threads)))
		if (thread->d_name[0] != '.')
			ret = proc_memory__try_thread(proc, thread->d_name, fill, piece);
	closedir(threads);
	return ret ? proc_memory__fail(proc, ret, err) : 0;
}

int proc_memory__read_totals(struct proc_memory *proc, struct memory_piece *piece,
			     struct error *err)
{
	proc_memory__read_name(proc);
	return proc_memory__read(proc, thread__read_totals, piece, err);
}

int proc_memory__read_regions(struct proc_memory *proc, struct memory_piece *piece,
			      struct error *err)
{
	return proc_memory__read(proc, thread__read_regions, piece, err);
}

int proc_memory__open(struct proc_memory *proc, pid_t pid, struct error *err)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", pid);
	*proc = (struct proc_memory){ .pid = pid };
	proc->dir = open(path, DIRECTORY_FLAGS);
	return proc->dir < 0 ? proc_memory__fail(proc, -errno, err) : 0;
}

void proc_memory__close(struct proc_memory *proc)
{
	if (proc->dir >= 0)
		close(proc->dir);
	proc->dir = -1;
}
