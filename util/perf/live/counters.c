// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/counters.h"

#include <linux/kernel.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/event/parse-events.h"

#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The kernel allows no group that takes more bytes to read. */
#define GROUP_READ_MAX (16 << 10)

static void track_tasks(struct perf_event_attr *attr)
{
	attr->task = attr->comm = attr->comm_exec = 1;
	/*
	 * Never attr->build_id: until commit b9d1fdc6f4ac the kernel then marks the records of
	 * other tools as holding a build id too, and they lose their names.
	 */
	attr->mmap = attr->mmap2 = 1;
}

static struct perf_event_attr tracking_attr(const struct perf_event_attr *first)
{
	struct perf_event_attr attr = event__dummy();

	attr.sample_period = 1;
	attr.sample_type = first->sample_type & TRAILER_FIELDS;
	attr.sample_id_all = 1;
	attr.read_format = PERF_FORMAT_LOST;
	attr.inherit = first->inherit;
	track_tasks(&attr);
	attr.ksymbol = 1;
	attr.cgroup = !!(first->sample_type & PERF_SAMPLE_CGROUP);
	return attr;
}

/* Gives up the newest feature of @attr. Returns false if none is left. */
static bool drop_feature(struct perf_event_attr *attr)
{
	if (attr->read_format) /* Linux 6.0 */
		attr->read_format = 0;
	else if (attr->cgroup) /* 5.7 */
		attr->cgroup = 0;
	else if (attr->ksymbol) /* 5.1 */
		attr->ksymbol = 0;
	else
		return false;
	return true;
}

/* Tries the tracking event on ourselves, to learn what this kernel has. */
static int probe_features(struct counters *counters, struct error *err)
{
	const struct event_site self = { .tid = 0, .cgroup_fd = -1, .cpu = -1 };
	int fd;

	do
		fd = event__open(&counters->tracking.attr, self);
	while (fd == -EINVAL && drop_feature(&counters->tracking.attr));
	if (fd < 0)
		return event__explain(fd, NULL, counters->target, -1, err);
	close(fd);
	return 0;
}

static int counters__add_tracking(struct counters *counters, const struct event_group *first,
				  struct error *err)
{
	counters->tracking = (struct evsel){
		.attr = tracking_attr(&counters->evlist->evsels.items[first->first]->attr),
		.use = EVSEL_TRACKING,
	};
	if (probe_features(counters, err))
		return error__code(err);
	counters->tracking.attr.enable_on_exec = first->on_exec;
	counters->groups[RING_TRACKING] = (struct event_group){ .nr = 1,
								.on_exec = first->on_exec };
	return core_pmus__read(&counters->core_pmus, PMU_DIRECTORY) ? error__nomem(err) : 0;
}

int counters__add_group(struct counters *counters, enum ring_kind kind,
			const struct event_group *group, struct error *err)
{
	const struct perf_event_attr *tracking = &counters->tracking.attr;

	if (!counters->groups[RING_TRACKING].nr && counters__add_tracking(counters, group, err))
		return error__code(err);
	counters->groups[kind] = *group;
	for (u32 i = 0; i < group->nr; i++) {
		struct evsel *evsel = counters->evlist->evsels.items[group->first + i];
		struct perf_event_attr *attr = &evsel->attr;

		evsel->use = kind == RING_WAITS ? EVSEL_WAITS : EVSEL_SAMPLES;
		attr->disabled = 1;
		attr->enable_on_exec = group->on_exec;
		attr->read_format = tracking->read_format;
		if (attr->sample_type & PERF_SAMPLE_READ)
			attr->read_format |= PERF_FORMAT_GROUP | PERF_FORMAT_ID;
		if ((attr->sample_type & PERF_SAMPLE_CGROUP) && !tracking->cgroup) {
			attr->sample_type &= ~PERF_SAMPLE_CGROUP;
			notes__add(counters->notes,
				   "the cgroups of samples are unknown before Linux 5.7");
		}
	}
	return 0;
}

void counters__host_tracking(struct counters *counters, enum ring_kind kind)
{
	struct perf_event_attr *attr =
		&counters->evlist->evsels.items[counters->groups[kind].first]->attr;

	track_tasks(attr);
	attr->ksymbol = counters->tracking.attr.ksymbol;
	attr->cgroup = counters->tracking.attr.cgroup;
	counters->tracking_host = kind;
}

void counters__remove_groups(struct counters *counters, unsigned int kinds)
{
	counters__close_cpu(counters, -1, kinds);
	if (kinds & 1U << RING_TRACKING)
		counters->tracking_host = RING_TRACKING;
	for (int kind = 0; kind < NR_RING_KINDS; kind++)
		if (kinds & 1U << kind)
			counters->groups[kind] = (struct event_group){};
}

/* A read gives the count and the losses; of a group, its size and then each count, id and losses. */
static u8 lost_word(const struct perf_event_attr *attr)
{
	if (!(attr->read_format & PERF_FORMAT_LOST))
		return 0;
	return attr->read_format & PERF_FORMAT_GROUP ? 3 : 1;
}

static u64 counter__lost(const struct counter *counter)
{
	u64 words[GROUP_READ_MAX / sizeof(u64)];

	return counter->lost_word && read(counter->fd, words, sizeof(words)) > 0 ?
		       words[counter->lost_word] :
		       0;
}

static void counters__forget(struct counters *counters, u64 id)
{
	evlist__remove_id(counters->evlist, id);
	idmap__remove(&counters->sizes, id);
	twins__remove_counter(&counters->twins, id);
}

void counters__forget_closed(struct counters *counters, u64 from, u64 to)
{
	size_t kept = 0;

	array__for_each(closed, &counters->closed) {
		if (closed->time >= from && closed->time <= to)
			counters__forget(counters, closed->id);
		else
			counters->closed.items[kept++] = *closed;
	}
	counters->closed.nr = kept;
}

static void counters__close(struct counters *counters, size_t index)
{
	struct counter *counter = &counters->open.items[index];

	counters->groups[counter->kind].lost_by_closed += counter__lost(counter);
	close(counter->fd);
	if (array__push(&counters->closed, (struct closed_id){ counter->id, clock__now() }))
		counters__forget(counters, counter->id);
	*counter = counters->open.items[--counters->open.nr];
}

void counters__exit(struct counters *counters)
{
	array__for_each(counter, &counters->open)
		close(counter->fd);
	array__exit(&counters->open);
	array__exit(&counters->closed);
	core_pmus__exit(&counters->core_pmus);
	idmap__exit(&counters->sizes);
	twins__exit(&counters->twins);
}

static int set_filter(int fd, const struct evsel *evsel, struct error *err)
{
	if (!evsel->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, evsel->filter))
		return 0;
	error__set(err, -EINVAL, "the kernel rejects the filter '%s' for %s", evsel->filter,
		   evsel->name);
	return error__fix(
		err,
		"Compare fields from the event's format file in tracefs, as in: --filter 'common_pid != 1'");
}

/* The last bit stands for all from there on. */
static bool has_member(u32 members, u32 member)
{
	return members & 1U << min(member, 31U);
}

static u32 counters__member(const struct counters *counters, enum ring_kind kind,
			    const struct evsel *evsel)
{
	return kind == RING_TRACKING ? 0 : evsel->index - counters->groups[kind].first;
}

static bool counters__uses(const struct counters *counters, enum ring_kind kind, int size,
			   u32 member)
{
	const struct event_group *group = &counters->groups[kind];

	return !has_member(group->paused, member) && (size < 0 || size == group->sizer.size);
}

/* Takes over @fd, which is of @evsel, and connects it to its ring. */
static int counters__add(struct counters *counters, int fd, struct evsel *evsel,
			 enum ring_kind kind, int size, int index, struct error *err)
{
	const struct cpu_rings *rings = &counters->rings->cpus[index];
	struct counter *counter = array__add(&counters->open);
	u64 place = (u64)(size + 1) << 56 | (u64)index << 32 |
		    (kind == RING_TRACKING ? 0 : evsel->index + 1);

	if (!counter) {
		close(fd);
		return error__nomem(err);
	}
	*counter = (struct counter){ fd,
				     rings->cpu,
				     kind,
				     0,
				     size,
				     lost_word(&evsel->attr),
				     counters__member(counters, kind, evsel) };
	if (ioctl(fd, PERF_EVENT_IOC_ID, &counter->id) ||
	    ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rings->ring[counter->kind].fd))
		return error__errno(err, "cannot connect an event to the ring of CPU %d",
				    rings->cpu);
	if (evlist__add_id(counters->evlist, evsel, counter->id) ||
	    twins__add_counter(&counters->twins, counter->id, place) ||
	    (size >= 0 && idmap__set_index(&counters->sizes, counter->id, size)))
		return error__nomem(err);
	if (set_filter(fd, evsel, err))
		return error__code(err);
	if (counters->groups[kind].enabled && counters__uses(counters, kind, size, counter->member))
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	return 0;
}

static int open_on_core(const struct counters *counters, const struct evsel *evsel,
			enum ring_kind kind, int size, struct event_site site)
{
	struct evsel sized = *evsel;

	if (size >= 0)
		sized.attr.sample_stack_user = evsel->copy_sizes->bytes[size];
	sized.attr.enable_on_exec &= counters__uses(counters, kind, size,
						    counters__member(counters, kind, evsel));
	/* It only counts, whenever its leader does. */
	if (site.leader_fd) {
		sized.attr.inherit = counters->evlist->evsels
					     .items[evsel->index - evsel->leader_distance]
					     ->attr.inherit;
		sized.attr.sample_period = sized.attr.freq = sized.attr.precise_ip = 0;
		sized.attr.disabled = sized.attr.enable_on_exec = sized.attr.pinned = 0;
	}
	return evsel__open(&sized, &counters->core_pmus, site);
}

static int counters__open_evsel(struct counters *counters, struct evsel *evsel, enum ring_kind kind,
				int size, struct event_site site, int index, struct error *err)
{
	const struct event_group *group = &counters->groups[kind];
	int fd = open_on_core(counters, evsel, kind, size, site);
	unsigned int taken = 0;

	/* A thread's events can wait on an offline CPU, but not every PMU lets them. */
	if (fd < 0 && cpu__is_offline(site.cpu))
		return site.tid < 0 ? -ENODEV : 0;
	while (fd < 0 && !group->settled &&
	       evsel__fall_back(evsel, fd, group->default_event, &taken))
		fd = open_on_core(counters, evsel, kind, size, site);
	if (fd < 0 && fd != -ESRCH && fd != -EXDEV)
		return event__explain(fd, evsel, counters->target, site.tid, err);

	if (fd >= 0 && counters__add(counters, fd, evsel, kind, size, index, err))
		return error__code(err);
	if (evsel__accept_fallbacks(evsel, taken, counters->notes))
		return error__nomem(err);
	return fd == -ESRCH ? fd : 0;
}

/* Opens the event that is at @first in the evlist, with those whose counts it reads. */
static int counters__open_leader(struct counters *counters, u32 first, enum ring_kind kind,
				 struct event_site site, int index, struct error *err)
{
	struct evsel **evsels = counters->evlist->evsels.items;
	size_t nr_open = counters->open.nr;
	int ret = counters__open_evsel(counters, evsels[first], kind, -1, site, index, err);

	if (ret || !evsels[first]->reads_counts || counters->open.nr == nr_open)
		return ret;
	site.leader_fd = counters->open.items[nr_open].fd;
	for (u32 i = first + 1;
	     !ret && i < counters->evlist->evsels.nr && evsels[i]->leader_distance; i++)
		ret = counters__open_evsel(counters, evsels[i], kind, -1, site, index, err);
	return ret;
}

static int counters__open_sizes(struct counters *counters, struct evsel *evsel, enum ring_kind kind,
				struct event_site site, int index, struct error *err)
{
	int ret = 0;

	if (evsel->reads_counts && evsel->leader_distance)
		return 0;
	if (!evsel->copy_sizes)
		return counters__open_leader(counters, evsel->index, kind, site, index, err);
	for (int size = NR_COPY_SIZES; !ret && size--;)
		ret = counters__open_evsel(counters, evsel, kind, size, site, index, err);
	return ret;
}

int counters__open(struct counters *counters, pid_t tid, int index, unsigned int kinds,
		   struct error *err)
{
	/* Tasks are tracked in every cgroup, since any may move into the target's. */
	struct event_site site = { .tid = tid,
				   .cgroup_fd = -1,
				   .cpu = counters->rings->cpus[index].cpu };
	bool is_hosted = counters->tracking_host != RING_TRACKING &&
			 (kinds & 1U << counters->tracking_host);
	int ret = 0;

	if ((kinds & 1U << RING_TRACKING) && !is_hosted) {
		ret = event__open(&counters->tracking.attr, site);
		if (ret < 0)
			return event__explain(ret, NULL, counters->target, tid, err);
		ret = counters__add(counters, ret, &counters->tracking, RING_TRACKING, -1, index,
				    err);
	}
	site.cgroup_fd = counters->target->cgroup_fd;
	for (int kind = RING_SAMPLES; kind < NR_RING_KINDS; kind++) {
		const struct event_group *group = &counters->groups[kind];

		for (u32 i = 0; !ret && (kinds & 1U << kind) && i < group->nr; i++)
			if (!has_member(group->left_out, i))
				ret = counters__open_sizes(
					counters, counters->evlist->evsels.items[group->first + i],
					kind, site, index, err);
	}
	return ret;
}

void counters__close_cpu(struct counters *counters, int cpu, unsigned int kinds)
{
	for (size_t i = counters->open.nr; i--;) {
		const struct counter *counter = &counters->open.items[i];

		if ((cpu < 0 || counter->cpu == cpu) && (kinds & 1U << counter->kind))
			counters__close(counters, i);
	}
}

void counters__close_finished(struct counters *counters)
{
	size_t nr = counters->open.nr;
	struct pollfd *fds = calloc(nr, sizeof(*fds));

	for (size_t i = 0; fds && i < nr; i++)
		fds[i].fd = counters->open.items[i].fd;
	if (fds && poll(fds, nr, 0) > 0) {
		while (nr--)
			if (fds[nr].revents & POLLHUP)
				counters__close(counters, nr);
	}
	free(fds);
}

static void counters__ioctl(const struct counters *counters, enum ring_kind kind,
			    unsigned long request)
{
	array__for_each(counter, &counters->open) {
		if (counter->kind == kind &&
		    counters__uses(counters, kind, counter->size, counter->member))
			ioctl(counter->fd, request, 0);
	}
}

/* Twice, for a thread in the middle of its birth. */
static void counters__ioctl_size(const struct counters *counters, enum ring_kind kind, int size,
				 unsigned long request)
{
	for (int pass = 0; pass <= counters->tracking.attr.inherit; pass++)
		array__for_each(counter, &counters->open) {
			if (counter->kind == kind && counter->size == size)
				ioctl(counter->fd, request, 0);
		}
}

void counters__resize(struct counters *counters, enum ring_kind kind, int size)
{
	struct copy_sizer *sizer = &counters->groups[kind].sizer;

	if (counters->stopped)
		return;
	if (counters->groups[kind].paused == ALL_MEMBERS) {
		sizer->size = size;
		return;
	}
	sizer->overlap_from = clock__now();
	counters__ioctl_size(counters, kind, size, PERF_EVENT_IOC_ENABLE);
	sizer->changed = clock__now();
	counters__ioctl_size(counters, kind, sizer->size, PERF_EVENT_IOC_DISABLE);
	sizer->overlap_until = clock__now();
	sizer->size = size;
}

void counters__enable(struct counters *counters, enum ring_kind kind)
{
	if (counters->groups[kind].on_exec || counters->groups[kind].enabled)
		return;
	counters->groups[kind].enabled = true;
	counters__ioctl(counters, kind, PERF_EVENT_IOC_ENABLE);
	/* A thread in the middle of its birth copies the old state, and misses the first call. */
	if (counters->tracking.attr.inherit)
		counters__ioctl(counters, kind, PERF_EVENT_IOC_ENABLE);
}

void counters__pause(struct counters *counters, enum ring_kind kind, u32 members)
{
	for (int pass = 0; pass <= counters->tracking.attr.inherit; pass++)
		array__for_each(counter, &counters->open) {
			if (counter->kind == kind && has_member(members, counter->member) &&
			    counters__uses(counters, kind, counter->size, counter->member))
				ioctl(counter->fd, PERF_EVENT_IOC_DISABLE, 0);
		}
	counters->groups[kind].paused |= members;
}

void counters__close_members(struct counters *counters, enum ring_kind kind, u32 members)
{
	struct event_group *group = &counters->groups[kind];

	for (size_t i = counters->open.nr; i--;) {
		const struct counter *counter = &counters->open.items[i];

		if (counter->kind == kind && has_member(members, counter->member))
			counters__close(counters, i);
	}
	group->left_out |= members;
}

void counters__resume(struct counters *counters, enum ring_kind kind, u32 paused)
{
	struct event_group *group = &counters->groups[kind];

	group->paused = paused;
	group->on_exec = group->enabled = false;
	for (u32 i = 0; i < group->nr; i++)
		counters->evlist->evsels.items[group->first + i]->attr.enable_on_exec = 0;
	/* Other counters may speak for each thread from now on. */
	twins__forget_all(&counters->twins);
	if (!counters->stopped)
		counters__enable(counters, kind);
}

void counters__enable_from(const struct counters *counters, size_t first)
{
	for (size_t i = first; i < counters->open.nr; i++) {
		const struct counter *counter = &counters->open.items[i];

		if (!counters->stopped &&
		    counters__uses(counters, counter->kind, counter->size, counter->member))
			ioctl(counter->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
}

void counters__disable(struct counters *counters)
{
	counters->stopped = true;
	for (int kind = NR_RING_KINDS; kind--;) {
		counters->groups[kind].enabled = false;
		counters__ioctl(counters, kind, PERF_EVENT_IOC_DISABLE);
	}
}

u64 counters__lost(const struct counters *counters, enum ring_kind kind)
{
	u64 lost = counters->groups[kind].lost_by_closed;

	array__for_each(counter, &counters->open)
		lost += counter->kind == kind ? counter__lost(counter) : 0;
	return lost;
}
