// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/footing.h"

#include <sched.h>
#include <unistd.h>

#include "util/base/fd.h"

/* Past so many threads times CPUs, every further event takes too long to open and to switch. */
#define SITES_MAX 4096
/* About what a site takes beside the events that are resized. */
#define OTHERS_PER_SITE 9
/* For rings, ftrace's buffers, and the files of programs. */
#define OTHERS_PER_CPU 6
#define OTHERS 32

/* With -t, the other threads of the process count too: they are tracked. */
static s64 count_threads(const struct target *target)
{
	struct pid_list pids = {}, threads = {};
	s64 nr;

	target__list_processes(target, &pids);
	array__for_each(pid, &pids)
		procfs__list_threads(*pid, &threads);
	nr = threads.nr;
	array__exit(&pids);
	array__exit(&threads);
	return nr;
}

static bool may_watch_cpus(void)
{
	const struct perf_event_attr attr = event__dummy();
	unsigned int cpu = 0;
	int fd;

	getcpu(&cpu, NULL);
	fd = event__open(&attr, (struct event_site){ .tid = -1, .cgroup_fd = -1, .cpu = cpu });
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

struct footing footing__choose(const struct counters *counters, enum ring_kind kind,
			       unsigned int kinds, const struct target *target)
{
	s64 cpus = counters->rings->nr, events = counters->groups[kind].nr;
	s64 threads = target__has_tasks(target) ? count_threads(target) : 1, sites = threads * cpus;
	s64 room = fd__limit() - (s64)counters->open.nr - OTHERS_PER_CPU * cpus - OTHERS;
	s64 tracking = kinds & 1U << RING_TRACKING ? sites : 0, need = sites * events + tracking;
	struct footing footing = { .on_cpus = !target__has_tasks(target) };

	/* Waits may follow samples, so those leave room. Waits get switched off, so they make a poor host. */
	if (tracking && threads > 1)
		footing.hosts_tracking = kind == RING_SAMPLES ?
						 sites > SITES_MAX || need > room / 2 :
						 need > room;
	if (footing.hosts_tracking && kind == RING_SAMPLES)
		need -= tracking;
	if (need > room && threads > 1 && may_watch_cpus()) {
		footing = (struct footing){ .on_cpus = true };
		sites = cpus;
	}
	/* Only the first of the waits' events is resized. And as much again is left for other uses. */
	need = 2 * sites * (OTHERS_PER_SITE + NR_COPY_SIZES * (kind == RING_WAITS ? 1 : events));
	footing.may_resize = !footing.hosts_tracking && sites <= SITES_MAX &&
			     need <= fd__limit() - (footing.on_cpus ? (s64)counters->open.nr : 0);
	return footing;
}
