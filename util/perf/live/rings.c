// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/rings.h"

#include <linux/kernel.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/perf/live/event-open.h"
#include "util/perf/live/sampling.h"

#define KIB 1024ULL
#define MIB (1024 * KIB)
/*
 * A small batch stays in the cache. But what of it lies past the horizon is copied once
 * more, so it should also span much more time than that, as long as the ring has room.
 */
#define BATCH_MIN (512 * KIB)
#define BATCH_MAX (2 * MIB)
#define BATCHES_PER_SECOND 16
/* One ring's wake-up drains them all, and that must stay far below the bound of the queue. */
#define BATCHES_OF_ALL_CPUS (8 * MIB)

static const struct {
	u64 least; /* when memory is short */
	u64 small;
	u64 large;
	u64 all_cpus;
} bounds[NR_RING_KINDS] = {
	[RING_TRACKING] = { 16 * KIB, 128 * KIB, 1 * MIB, 16 * MIB },
	[RING_SAMPLES] = { 128 * KIB, 512 * KIB, 16 * MIB, 128 * MIB },
	[RING_WAITS] = { 128 * KIB, 512 * KIB, 16 * MIB, 128 * MIB },
};

static u64 ring_size_for(u64 bytes)
{
	u64 size = getpagesize();

	while (size < bytes)
		size *= 2;
	return size;
}

static u64 default_size(enum ring_kind kind, u64 wanted, int nr_cpus)
{
	u64 size = ring_size_for(min(wanted, bounds[kind].large));

	while (size * nr_cpus > bounds[kind].all_cpus)
		size /= 2;
	return max(size, bounds[kind].small);
}

u64 rings__default_size(enum ring_kind kind, const struct evlist *evlist, u32 first, int nr_cpus)
{
	/* Half a second's worth rides out a reader that the scheduler keeps waiting. */
	u64 wanted = sampling__data_rate(evlist, first) / 2;

	/* The largest copies are brief or few, so a quarter of that will do, in a larger ring. */
	if (evlist->evsels.items[first]->attr.sample_stack_user == SAMPLING_LARGEST_STACK_SIZE)
		return 2 * default_size(kind, max(wanted / 8, (u64)(2 * MIB)), 2 * nr_cpus);
	return default_size(kind, wanted, nr_cpus);
}

u64 rings__batch(u64 size, u64 rate, int nr_cpus)
{
	u64 batch = clamp(rate / BATCHES_PER_SECOND, (u64)BATCH_MIN, (u64)BATCH_MAX);

	return min(min(batch, size / 4), (u64)BATCHES_OF_ALL_CPUS / nr_cpus);
}

static int explain_mmap(u64 bytes, int code, struct error *err)
{
	struct quantity size = text__bytes(bytes);
	struct rlimit limit = {};

	if (code != -EPERM) {
		error__set(err, -ENOMEM, "cannot map a ring of %s for each CPU: %s", size.text,
			   strerror(-code));
		return error__fix(err, "Ask for less with -m.");
	}
	getrlimit(RLIMIT_MEMLOCK, &limit);
	error__set(
		err, -ENOMEM,
		"a ring of %s for each CPU is over the limit on locked memory (kernel.perf_event_mlock_kb is %ld, and ulimit -l is %llu)",
		size.text, procfs__kernel_sysctl("perf_event_mlock_kb", 0),
		(unsigned long long)limit.rlim_cur / KIB);
	return error__fix(
		err, "Ask for less with -m, raise either limit, or end your other perf sessions.");
}

/* Returns -ENOMEM where a smaller ring might do. */
static int open_ring(struct rings *rings, struct cpu_rings *cpu, enum ring_kind kind,
		     struct error *err)
{
	struct perf_event_attr attr = event__dummy();
	u64 size = rings->size[kind];
	void *base;
	int fd;

	attr.watermark = 1;
	attr.wakeup_watermark = kind == RING_TRACKING ?
					1 :
					rings__batch(size, rings->rate[kind], rings->nr);
	fd = event__open(&attr,
			 (struct event_site){ .tid = getpid(), .cgroup_fd = -1, .cpu = cpu->cpu });
	if (fd < 0)
		return event__explain(fd, NULL, rings->target, -1, err);
	base = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (base == MAP_FAILED) {
		explain_mmap(size, -errno, err);
		close(fd);
		return error__code(err);
	}
	cpu->ring[kind] = (struct ring){ .fd = fd, .control = base };
	return 0;
}

static void close_cpu(struct rings *rings, struct cpu_rings *cpu, unsigned int kinds)
{
	for (int kind = 0; kind < NR_RING_KINDS; kind++) {
		struct ring *ring = &cpu->ring[kind];

		if (!(kinds & 1U << kind) || !ring->control)
			continue;
		munmap(ring->control, getpagesize() + rings->size[kind]);
		close(ring->fd);
		ring->control = NULL;
	}
}

/* The tracking ring comes last, so that a failure names the size that the user can change. */
static int open_cpu(struct rings *rings, struct cpu_rings *cpu, unsigned int kinds,
		    struct error *err)
{
	for (int kind = NR_RING_KINDS; kind--;) {
		if ((kinds & 1U << kind) && open_ring(rings, cpu, kind, err)) {
			close_cpu(rings, cpu, kinds);
			return error__code(err);
		}
	}
	return 0;
}

static bool has_cpu(const struct rings *rings, int cpu)
{
	for (int i = 0; i < rings->nr; i++) {
		if (rings->cpus[i].cpu == cpu)
			return true;
	}
	return false;
}

static int read_present(struct cpus *present, struct error *err)
{
	int ret = cpus__read(present, "present");

	if (!ret)
		return 0;
	error__set(err, ret, "cannot list the CPUs in /sys/devices/system/cpu: %s", strerror(-ret));
	return error__fix(err, "Mount sysfs with: mount -t sysfs none /sys");
}

int rings__add_new_cpus(struct rings *rings, struct error *err)
{
	struct cpus present;

	if (read_present(&present, err))
		return error__code(err);
	for (int cpu = 0; cpu < present.end; cpu++) {
		struct cpu_rings *next = &rings->cpus[rings->nr];

		if (!cpus__has(&present, cpu) || !target__has_cpu(rings->target, cpu) ||
		    has_cpu(rings, cpu))
			continue;
		next->cpu = cpu;
		if (open_cpu(rings, next, rings->kinds, err))
			return error__code(err);
		rings->nr++;
	}
	return 0;
}

void rings__close(struct rings *rings, unsigned int kinds)
{
	rings->kinds &= ~kinds;
	for (int kind = 0; kind < NR_RING_KINDS; kind++)
		if (kinds & 1U << kind)
			rings->large_copy[kind] = 0;
	for (int i = 0; i < rings->nr; i++)
		close_cpu(rings, &rings->cpus[i], kinds);
}

/* Halves one of the @kinds of ring: that of @kind if it @may and is far the larger. False if none can be. */
static bool shrink(struct rings *rings, unsigned int kinds, enum ring_kind kind, bool may)
{
	u64 *samples = &rings->size[kind], *tracking = &rings->size[RING_TRACKING];
	bool tracking_can = (kinds & 1U << RING_TRACKING) &&
			    *tracking > ring_size_for(bounds[RING_TRACKING].least);
	bool samples_can = may && *samples > ring_size_for(bounds[kind].least);

	if (samples_can && (*samples > 2 * *tracking || !tracking_can))
		*samples /= 2;
	else if (tracking_can)
		*tracking /= 2;
	return samples_can || tracking_can;
}

static int check_samples_fit(const struct evlist *evlist, u32 first, u64 size, struct error *err)
{
	for (u32 i = first; i < evlist->evsels.nr; i++) {
		const struct evsel *evsel = evlist->evsels.items[i];
		u64 sample = sampling__sample_size(&evsel->attr);

		/* Such a copy is fitted to the ring. */
		if (evsel->copy_sizes)
			sample -= evsel->attr.sample_stack_user;
		if (sample >= size) {
			error__set(err, -EINVAL, "a ring of %s cannot hold one sample of %s",
				   text__bytes(size).text, text__bytes(sample).text);
			return error__fix(err, "Give -m a larger size, or leave it out.");
		}
	}
	return 0;
}

int rings__init(struct rings *rings, const struct target *target, struct error *err)
{
	rings->target = target;
	rings->cpus = calloc(CPUS_MAX, sizeof(*rings->cpus));
	return rings->cpus ? rings__add_new_cpus(rings, err) : error__nomem(err);
}

static int open_cpus(struct rings *rings, unsigned int kinds, struct error *err)
{
	int ret = 0;

	for (int i = 0; !ret && i < rings->nr; i++)
		ret = open_cpu(rings, &rings->cpus[i], kinds, err);
	if (ret)
		rings__close(rings, kinds);
	return ret;
}

int rings__open(struct rings *rings, enum ring_kind kind, const struct evlist *evlist, u32 first,
		u64 size, struct error *err)
{
	unsigned int kinds = (1U << kind | 1U << RING_TRACKING) & ~rings->kinds, room = 0;
	int nr_cpus = sysconf(_SC_NPROCESSORS_ONLN), ret;

	rings->rate[kind] = sampling__data_rate(evlist, first);
	rings->size[kind] = size ? ring_size_for(size) :
				   rings__default_size(kind, evlist, first, nr_cpus);
	if (kinds & 1U << RING_TRACKING)
		rings->size[RING_TRACKING] = default_size(RING_TRACKING, ~0ULL, nr_cpus);
	if (check_samples_fit(evlist, first, rings->size[kind], err))
		return error__code(err);

	/* Where locked memory is limited, the first rings leave room for those of waits. */
	if (kind == RING_SAMPLES && !size && geteuid() && !(rings->kinds & 1U << RING_WAITS)) {
		room = 1U << RING_WAITS;
		rings->size[RING_WAITS] = ring_size_for(bounds[RING_WAITS].least);
	}
	do
		ret = open_cpus(rings, kinds | room, err);
	while (ret == -ENOMEM && shrink(rings, kinds, kind, !size));
	rings__close(rings, room);
	if (ret && room)
		ret = open_cpus(rings, kinds, err);
	if (!ret)
		rings->kinds |= kinds;
	return ret;
}

void rings__exit(struct rings *rings)
{
	rings__close(rings, ~0U);
	free(rings->cpus);
	rings->cpus = NULL;
}
