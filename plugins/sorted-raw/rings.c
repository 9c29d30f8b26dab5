// SPDX-License-Identifier: GPL-2.0
#include "plugins/sorted-raw/rings.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/sysfile.h"

/* What may be read ahead of the merge while records wait for their turn. */
#define QUEUE_BYTES_IN_ALL ((size_t)64 << 20)
#define QUEUE_BYTES_PER_CPU_MIN ((size_t)1 << 20)
#define CPU_PREFIX "cpu"

static int read_layout(const char *dir, struct page_layout *layout, struct error *err)
{
	char *header = sysfile__load("%s/events/header_page", dir);
	char *kilobytes = sysfile__load("%s/buffer_subbuf_size_kb", dir);
	int ret = header ? page_layout__parse(layout, header, strlen(header), err) : 0;

	if (kilobytes)
		layout->size = strtoul(kilobytes, NULL, 10) << 10;
	free(header);
	free(kilobytes);
	return ret ?: page_layout__check(layout, err);
}

static int is_cpu_folder(const struct dirent *entry)
{
	const char *number = entry->d_name + strlen(CPU_PREFIX);

	return !strncmp(entry->d_name, CPU_PREFIX, strlen(CPU_PREFIX)) && *number &&
	       !number[strspn(number, "0123456789")];
}

static int rings__add_file(struct rings *rings, const char *dir, u32 cpu,
			   const struct page_layout *layout, struct error *err)
{
	struct file *file = &rings->files[rings->nr_files];
	char path[PATH_MAX + sizeof("/trace_pipe_raw")];
	struct extent extent = {};
	struct stat st;

	snprintf(path, sizeof(path), "%s/trace_pipe_raw", dir);
	file->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (file->fd < 0)
		return error__errno(err, "cannot open %s", path);
	rings->nr_files++;
	if (fstat(file->fd, &st) || !S_ISREG(st.st_mode))
		return error__set(err, -EINVAL, "%s is neither in tracefs nor a plain file", path);
	file->size = extent.size = st.st_size;
	return merge__add(rings->merge, file_feed__new(file, &extent, layout->size), layout, cpu,
			  NULL, err);
}

static int rings__add_all(struct rings *rings, const char *dir, struct dirent **entries, int nr,
			  const struct page_layout *layout, struct error *err)
{
	size_t queue_max = max(QUEUE_BYTES_IN_ALL / nr, QUEUE_BYTES_PER_CPU_MIN) / layout->size;
	int ret = 0;

	if (!rings->live) {
		rings->files = calloc(nr, sizeof(*rings->files));
		if (!rings->files)
			return error__nomem(err);
	}
	for (int i = 0; i < nr && !ret; i++) {
		u32 cpu = strtoul(entries[i]->d_name + strlen(CPU_PREFIX), NULL, 10);
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%s/per_cpu/%s", dir, entries[i]->d_name);
		if (rings->live)
			ret = merge__add(rings->merge, ring_feed__new(path, layout, queue_max),
					 layout, cpu, NULL, err);
		else
			ret = rings__add_file(rings, path, cpu, layout, err);
	}
	return ret;
}

int rings__open(struct rings *rings, struct merge *merge, const char *dir,
		struct page_layout *layout, struct error *err)
{
	char *clocks = sysfile__load("%s/trace_clock", dir), path[PATH_MAX];
	struct dirent **entries;
	struct statfs fs;
	int nr, ret;

	*rings = (struct rings){
		.merge = merge,
		.live = !statfs(dir, &fs) && fs.f_type == TRACEFS_MAGIC,
		.monotonic = clocks && strstr(clocks, "[mono]"),
	};
	merge->clock = trace_clock__parse(clocks);
	free(clocks);
	if (read_layout(dir, layout, err))
		return error__code(err);

	snprintf(path, sizeof(path), "%s/per_cpu", dir);
	nr = scandir(path, &entries, is_cpu_folder, versionsort);
	if (nr < 0)
		return error__errno(err, "cannot list %s", path);
	ret = nr ? rings__add_all(rings, dir, entries, nr, layout, err) :
		   error__set(err, -ENOENT, "there are no CPUs in %s", path);
	while (nr--)
		free(entries[nr]);
	free(entries);
	return ret;
}

void rings__exit(struct rings *rings)
{
	for (size_t i = 0; i < rings->nr_files; i++) {
		close(rings->files[i].fd);
		file__exit(&rings->files[i]);
	}
	free(rings->files);
}

u64 rings__now(const struct rings *rings)
{
	if (!rings->live)
		return UINT64_MAX;
	if (rings->monotonic)
		return clock__now();
	array__for_each(stream, &rings->merge->streams) {
		u64 now = ring_feed__stat(stream->feed, "now ts:");

		if (now)
			return now + NSEC_PER_USEC;
	}
	return UINT64_MAX;
}
