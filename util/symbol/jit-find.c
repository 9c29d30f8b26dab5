// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the perf map and the jitdump that a process wrote. Anyone can put a file there, and
 * pids are used again, so the file must fit what is known of the process: its user and age.
 */
#include <errno.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/stat-line.h"
#include "util/base/sysfile.h"
#include "util/symbol/file.h"
#include "util/symbol/internal.h"

/* Files and processes are stamped by ticks. A recording's times fit the wall clock less well. */
#define LIVE_MARGIN_NS (100 * NSEC_PER_MSEC)
#define REPLAY_MARGIN_NS (2 * NSEC_PER_SEC)

void dsos__set_origin(struct dsos *dsos, const struct recording_origin *origin)
{
	u64 booted = clock__read(CLOCK_REALTIME) - clock__now();
	struct utsname host;
	bool is_local = origin->hostname && !uname(&host) &&
			!strcmp(host.nodename, origin->hostname);

	if (dsos->options.live)
		return;
	dsos->recorder = origin->owner;
	dsos->written = origin->written;
	if (is_local && (!origin->written || booted < origin->written))
		dsos->local_until = origin->written ?: clock__read(CLOCK_REALTIME);
	/* Both can only be late, as for a copy of the file or after a suspend. */
	if (origin->last_time && origin->last_time < origin->written)
		dsos->epoch = origin->written - origin->last_time;
	if (dsos->local_until)
		dsos->epoch = min(dsos->epoch ?: booted, booted);
}

u64 dsos__wall_time(const struct dsos *dsos, u64 time)
{
	u64 now;

	if (!dsos->options.live) {
		/* A time in the future is of a clock that does not start at the epoch. */
		now = clock__read(CLOCK_REALTIME);
		return dsos->epoch && dsos->epoch + time <= now ? dsos->epoch + time : dsos->epoch;
	}
	now = clock__now();
	return time <= now ? clock__read(CLOCK_REALTIME) - now + time : 0;
}

/* The last number in the line of @status that begins with @key. */
static long last_number(const char *status, const char *key, long otherwise)
{
	const char *line = strstr(status, key);

	if (!line)
		return otherwise;
	return atol(memrchr(line, '\t', strchrnul(line + 1, '\n') - line));
}

/* Updates @writer from /proc. Returns the pid in its own namespace, or 0 if the process has gone. */
static s32 dso__see_writer(const struct dso *dso, struct jit_writer *writer)
{
	const struct dsos *dsos = dso->dsos;
	u64 started = clock__read(CLOCK_REALTIME) - clock__read(CLOCK_BOOTTIME);
	struct stat_line line;
	char text[4096];
	s32 pid = dso->key.pid;

	sysfile__read(text, sizeof(text), "/proc/%d/stat", pid);
	if (!stat_line__parse(&line, text, STAT_START) ||
	    (writer->seen && writer->start_tick != (u64)line.fields[STAT_START]))
		return 0;
	started += line.fields[STAT_START] * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	if (!dsos->options.live && started > dsos->local_until) {
		if (dsos->local_until && started > dsos->local_until + REPLAY_MARGIN_NS)
			writer->succeeded = started;
		return 0;
	}
	if (sysfile__read(text, sizeof(text), "/proc/%d/status", pid) <= 0)
		return 0;
	if (!writer->seen)
		writer->started = started;
	writer->seen = true;
	writer->start_tick = line.fields[STAT_START];
	/* The last of its ids is the one that its files get. */
	writer->user = last_number(text, "\nUid:\t", writer->user);
	return last_number(text, "\nNStgid:\t", pid);
}

/* Passes on @fd if it may be used. */
static int writer__judge(struct jit_writer *writer, int fd, u64 margin)
{
	if (fd >= 0)
		writer->distrust = trust__left_by(fd, writer->user,
						  max(writer->started, margin) - margin,
						  writer->succeeded);
	else
		writer->distrust = fd == -ELOOP ? DISTRUST_LINK : TRUSTED;
	if (!writer->distrust)
		return fd;
	if (fd >= 0)
		close(fd);
	return -EKEYREJECTED;
}

/* Opens the jitdump at @dump, or without one the perf map. */
static int dso__search_jit_file(const struct dso *dso, struct jit_writer *writer, const char *dump)
{
	const struct symbol_options *options = &dso->dsos->options;
	u64 margin = options->live ? LIVE_MARGIN_NS : REPLAY_MARGIN_NS;
	char path[PATH_MAX];
	int fd = -ENOENT;
	s32 inner;

	/* The user vouches for --symfs, whose files have the owner and age of a copy. */
	if (!options->live && options->symfs) {
		snprintf(path, sizeof(path), "%s%s", options->symfs, dump ?: dso->path);
		fd = file__open_no_link(0, path);
		if (fd != -ENOENT)
			return fd < 0 ? writer__judge(writer, fd, 0) : fd;
	}
	inner = dso__see_writer(dso, writer);
	if (inner && options->live) {
		snprintf(path, sizeof(path), "/tmp/perf-%d.map", inner);
		fd = file__open_no_link(dso->key.pid, dump ?: path);
	}
	/* The process has gone, or a tool outside its namespaces writes the map. */
	if (fd < 0 && fd != -ELOOP)
		fd = file__open_no_link(0, dump ?: dso->path);
	return writer__judge(writer, fd, margin);
}

struct jit_writer dso__jit_writer(const struct dso *dso)
{
	struct jit_writer writer;

	pthread_mutex_lock(&dso->dsos->lock);
	writer = dso->writer;
	pthread_mutex_unlock(&dso->dsos->lock);
	return writer;
}

static void dso__set_jit_writer(struct dso *dso, const struct jit_writer *writer)
{
	pthread_mutex_lock(&dso->dsos->lock);
	if (writer->seen || !dso->writer.seen)
		dso->writer = *writer;
	pthread_mutex_unlock(&dso->dsos->lock);
}

bool dso__writer_runs(struct dso *dso, u64 *start_tick)
{
	struct jit_writer writer = dso__jit_writer(dso);
	bool runs = dso__see_writer(dso, &writer);

	dso__set_jit_writer(dso, &writer);
	*start_tick = writer.start_tick;
	return runs;
}

static int dso__find_jit_map(struct dso *dso)
{
	struct jit_writer writer = dso__jit_writer(dso);
	int fd = dso__search_jit_file(dso, &writer, NULL);

	dso__set_jit_writer(dso, &writer);
	return fd;
}

void dso__pin_jitdump(struct dso *dso, void *unused __maybe_unused)
{
	struct jit_writer writer = dso__jit_writer(dso);
	int fd, old = dso->jit->dump_fd;

	if (old >= 0)
		return;
	fd = dso__search_jit_file(dso, &writer, dso->jit->dump_path);
	dso->jit->dump_distrust = writer.distrust;
	if (!atomic_compare_exchange_strong(&dso->jit->dump_fd, &old, fd) && fd >= 0)
		close(fd);
}

int dso__open_jit_map(struct dso *dso)
{
	struct pin pin = dso__copy_pin(dso);
	struct stat st;
	int fd;

	if (pin.fd >= 0 && !fstat(pin.fd, &st) && st.st_nlink)
		return pin.fd;
	/* Some tools write a new map and rename it over the old. */
	fd = dso__find_jit_map(dso);
	if (fd < 0)
		return pin.fd < 0 ? fd : pin.fd;
	if (pin.fd >= 0)
		close(pin.fd);
	if (dso->dsos->options.live)
		dso__set_pin(dso, &pin, fd);
	return fd;
}
