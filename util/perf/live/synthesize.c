// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/synthesize.h"

#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "util/base/hash.h"
#include "util/base/sysfile.h"
#include "util/perf/live/bpf-programs.h"
#include "util/target/cgroup.h"
#include "util/target/procfs.h"

#define TRAILER_WORDS_MAX 6
/* The start of the kernel's text comes early in kallsyms, which is slow to read in full. */
#define KALLSYMS_LINES_MAX 4096
/* Where the kernel's half of the address space begins, for when its addresses are hidden. */
#define KERNEL_HALF (1ULL << (sizeof(long) * 8 - 1))

/*
 * Delivers a record that starts with the @size bytes of @fields, header first, and
 * goes on with @text unless that is NULL.
 */
static int emit(const struct synthesizer *synth, const void *fields, size_t size, const char *text)
{
	union {
		union perf_event record;
		u8 bytes[sizeof(union perf_event) + PATH_MAX + TRAILER_WORDS_MAX * sizeof(u64)];
	} buf;
	size_t len = text ? strnlen(text, PATH_MAX - 1) : 0;
	size_t total = size + (text ? round_up(len + 1, sizeof(u64)) : 0) +
		       evsel__trailer_size(synth->evsel);

	memset(buf.bytes, 0, total);
	memcpy(buf.bytes, fields, size);
	if (len)
		memcpy(buf.bytes + size, text, len);
	buf.record.header.size = total;
	return synth->deliver(synth->ctx, &buf.record);
}

int synthesize__comm(const struct synthesizer *synth, pid_t pid, pid_t tid, const char *comm)
{
	const struct perf_record_comm record = {
		.header.type = PERF_RECORD_COMM,
		.pid = pid,
		.tid = tid,
	};

	return emit(synth, &record, offsetof(typeof(record), comm), comm);
}

static int synthesize__thread(const struct synthesizer *synth, pid_t pid, pid_t tid,
			      const struct task_stat *stat, bool is_new)
{
	pid_t parent = tid == pid ? stat->ppid : pid;
	/* The flag says that the child does not have its parent's maps. */
	const struct perf_record_fork record = {
		.header = { .type = PERF_RECORD_FORK, .misc = PERF_RECORD_MISC_FORK_EXEC },
		.pid = pid,
		.tid = tid,
		.ppid = parent,
		.ptid = parent,
	};
	int ret = is_new ? emit(synth, &record, sizeof(record), NULL) : 0;

	return ret ?: synthesize__comm(synth, pid, tid, stat->comm);
}

/* /proc/PID/maps spells a newline in a path as \012. */
static void unescape_newlines(char *path)
{
	static const char escape[] = "\\012";

	while ((path = strstr(path, escape))) {
		const char *rest = path + strlen(escape);

		*path++ = '\n';
		memmove(path, rest, strlen(rest) + 1);
	}
}

/* Leaves @record empty, and returns false, at the end of @maps. */
static bool read_mapping(FILE *maps, char **line, size_t *room, struct perf_record_mmap2 *record)
{
	int path_offset = 0;
	char perms[5] = "", *path;
	__u64 end;

	memset(record, 0, offsetof(typeof(*record), filename));
	if (getline(line, room, maps) <= 0 ||
	    sscanf(*line, "%llx-%llx %4s %llx %x:%x %llu %n", &record->start, &end, perms,
		   &record->pgoff, &record->maj, &record->min, &record->ino, &path_offset) != 7)
		return false;
	record->header.type = PERF_RECORD_MMAP2;
	record->header.misc = PERF_RECORD_MISC_USER;
	record->len = end - record->start;
	record->prot = (perms[0] == 'r' ? PROT_READ : 0) | (perms[1] == 'w' ? PROT_WRITE : 0) |
		       (perms[2] == 'x' ? PROT_EXEC : 0);
	record->flags = perms[3] == 's' ? MAP_SHARED : MAP_PRIVATE;

	path = *line + path_offset;
	path[strcspn(path, "\n")] = '\0';
	unescape_newlines(path);
	/* The kernel's own records do not know the names that programs give anonymous memory. */
	if (!*path || !strncmp(path, "[anon:", strlen("[anon:")))
		path = "//anon";
	*stpncpy(record->filename, path, strnlen(path, sizeof(record->filename) - 1)) = '\0';
	return true;
}

/* Code that fills a hole in a file's mapping is that file's text, moved onto huge pages. */
static void restore_moved_text(const struct perf_record_mmap2 *below, struct perf_record_mmap2 *map,
			       const struct perf_record_mmap2 *above)
{
	const struct perf_record_mmap2 *model = above->prot & PROT_EXEC ? above : below;
	u64 start = map->start, len = map->len;

	if (!below->ino || below->ino != above->ino || map->ino == below->ino ||
	    below->start + below->len != start || start + len != above->start)
		return;
	/* Segments need not lie in the file as they do in memory. */
	if (!(model->prot & PROT_EXEC) &&
	    below->start - below->pgoff != above->start - above->pgoff)
		return;
	*map = *model;
	map->pgoff += start - model->start;
	map->start = start;
	map->len = len;
	map->prot = PROT_READ | PROT_EXEC;
}

static int synthesize__mappings(const struct synthesizer *synth, pid_t pid, FILE *maps)
{
	struct perf_record_mmap2 window[3] = {};
	char *line = NULL;
	bool more = true;
	size_t room;
	int ret = 0;

	for (size_t i = 0; !ret && more; i++) {
		struct perf_record_mmap2 *map = &window[(i + 1) % 3], *above = &window[(i + 2) % 3];

		more = read_mapping(maps, &line, &room, above);
		if (!(map->prot & PROT_EXEC))
			continue;
		restore_moved_text(&window[i % 3], map, above);
		map->pid = map->tid = pid;
		ret = emit(synth, map, offsetof(typeof(*map), filename), map->filename);
	}
	free(line);
	return ret;
}

/* The maps are read through a living thread, as the first one may have exited. */
static int synthesize__maps(const struct synthesizer *synth, pid_t pid, pid_t tid)
{
	char path[64];
	FILE *maps;
	int ret;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/maps", pid, tid);
	maps = fopen(path, "re");
	if (!maps) {
		if (errno == EACCES || errno == EPERM)
			notes__add(
				synth->notes,
				"some processes will lack symbols, as only root may read their /proc/PID/maps");
		return 0;
	}
	ret = synthesize__mappings(synth, pid, maps);
	fclose(maps);
	return ret;
}

int synthesize__process(const struct synthesizer *synth, pid_t pid, bool is_new)
{
	struct pid_list threads = {};
	pid_t living = 0;
	int ret = 0;

	procfs__list_threads(pid, &threads);
	for (size_t i = 0; !ret && i < threads.nr; i++) {
		struct task_stat stat;

		if (procfs__stat(threads.items[i], &stat) || (stat.dead && threads.nr == 1))
			continue;
		if (!living && !stat.dead)
			living = threads.items[i];
		ret = synthesize__thread(synth, pid, threads.items[i], &stat, is_new);
	}
	array__exit(&threads);
	return ret || !living ? ret : synthesize__maps(synth, pid, living);
}

struct kernel_text {
	u64 start;
	u64 size;
	u64 pgoff;
	char name[80];
};

static int compare_starts(const void *a, const void *b)
{
	return compare_values(((const struct kernel_text *)a)->start,
			      ((const struct kernel_text *)b)->start);
}

/* The address of _stext, or 0 if it is hidden. */
static u64 kernel_start(void)
{
	FILE *kallsyms = fopen("/proc/kallsyms", "re");
	char line[1024];
	u64 start = 0;

	if (!kallsyms)
		return 0;
	for (int i = 0; i < KALLSYMS_LINES_MAX && fgets(line, sizeof(line), kallsyms); i++) {
		if (strstr(line, " _stext\n")) {
			start = strtoull(line, NULL, 16);
			break;
		}
	}
	fclose(kallsyms);
	return start;
}

/* Reads a line of /proc/modules. Returns false if its address is hidden. */
static bool parse_module(char *line, struct kernel_text *module)
{
	const char *address = strstr(line, " 0x");
	int name_len = strcspn(line, " ");

	snprintf(module->name, sizeof(module->name), "[%.*s]", name_len, line);
	module->size = strtoull(line + name_len, NULL, 10);
	module->pgoff = 0;
	module->start = address ? strtoull(address, NULL, 16) : 0;
	return module->start;
}

static int synthesize__kernel_text(const struct synthesizer *synth, const struct kernel_text *text,
				   u64 limit)
{
	const struct perf_record_mmap record = {
		.header = { .type = PERF_RECORD_MMAP, .misc = PERF_RECORD_MISC_KERNEL },
		.pid = -1,
		.start = text->start,
		.len = min(text->size, limit - text->start),
		.pgoff = text->pgoff,
	};

	return emit(synth, &record, offsetof(typeof(record), filename), text->name);
}

static int synthesize__ksymbol(u64 addr, u32 len, const char *name, void *synth)
{
	const struct perf_record_ksymbol record = {
		.header.type = PERF_RECORD_KSYMBOL,
		.addr = addr,
		.len = len,
		.ksym_type = PERF_RECORD_KSYMBOL_TYPE_BPF,
	};

	return emit(synth, &record, offsetof(typeof(record), name), name);
}

/* Whether the kernel has sent a uevent since the last call, as it does for each new module. */
static bool modules_may_have_changed(struct known_modules *known)
{
	char count[sizeof(known->uevents)];

	if (sysfile__read(count, sizeof(count), "/sys/kernel/uevent_seqnum") < 0 ||
	    !strcmp(count, known->uevents))
		return false;
	strcpy(known->uevents, count);
	return true;
}

/*
 * Maps the modules unless they are those @known, and the @image unless that is NULL.
 * Each map ends where the next begins: sizes in /proc/modules count data that lies elsewhere.
 */
static int synthesize__kernel_texts(const struct synthesizer *synth,
				    const struct kernel_text *image, struct known_modules *known)
{
	ARRAY(struct kernel_text) texts = {};
	FILE *modules = fopen("/proc/modules", "re");
	int ret = image ? array__push(&texts, *image) : 0;
	struct kernel_text text;
	char *line = NULL;
	u64 digest = 0;
	size_t room;

	while (!ret && modules && getline(&line, &room, modules) > 0) {
		if (!parse_module(line, &text))
			continue;
		digest += hash__u64(hash__bytes(text.name, strlen(text.name)) + text.start);
		ret = array__push(&texts, text);
	}
	array__sort(&texts, compare_starts);
	for (size_t i = 0; !ret && (image || digest != known->digest) && i < texts.nr; i++) {
		const struct kernel_text *item = &texts.items[i];

		ret = synthesize__kernel_text(synth, item,
					      i + 1 < texts.nr ? item[1].start : ~0ULL);
	}
	known->digest = digest;
	free(line);
	if (modules)
		fclose(modules);
	array__exit(&texts);
	return ret;
}

int synthesize__kernel(const struct synthesizer *synth, struct known_modules *known)
{
	u64 start = kernel_start();
	const struct kernel_text image = {
		.start = start ?: KERNEL_HALF,
		.size = ~0ULL,
		.pgoff = start,
		.name = "[kernel.kallsyms]_stext",
	};

	return synthesize__kernel_texts(synth, &image, known) ?:
		       bpf_programs__walk_functions(synthesize__ksymbol, (void *)synth);
}

int synthesize__new_modules(const struct synthesizer *synth, struct known_modules *known)
{
	return modules_may_have_changed(known) ? synthesize__kernel_texts(synth, NULL, known) : 0;
}

static int synthesize__cgroup(u64 id, const char *name, void *synth)
{
	const struct perf_record_cgroup record = { .header.type = PERF_RECORD_CGROUP, .id = id };

	return emit(synth, &record, offsetof(typeof(record), path), name);
}

int synthesize__cgroups(const struct synthesizer *synth)
{
	return cgroup__for_each(synthesize__cgroup, (void *)synth);
}
