// SPDX-License-Identifier: GPL-2.0
/* The copies of the stack under --call-graph auto: which events take part, and when they change. */
#include <linux/kernel.h>
#include <sys/eventfd.h>

#include "util/session/live/internal.h"

/* A thread may block in a burst, so the copies of waits are smaller than those of samples. */
#define LARGEST_FOR_WAITS 32768
/* The ring of a lasting run is made for copies of this size, and larger ones are fitted to it. */
#define SIZING_FOR_LASTING 3072
#define BUSY_TICK_NS (50 * NSEC_PER_MSEC)

void live__choose_resized(struct live *live, enum ring_kind kind, bool lasting)
{
	struct event_group *group = &live->counters.groups[kind];
	/* Syscalls come too fast for large copies. */
	u32 nr = kind == RING_WAITS ? 1 : group->nr;

	for (u32 i = 0; i < nr; i++) {
		struct evsel *evsel = live->evlist->evsels.items[group->first + i];

		if (!evsel->attr.sample_stack_user)
			continue;
		evsel->copy_sizes = &group->sizer.sizes;
		if (kind == RING_SAMPLES)
			evsel->attr.sample_stack_user = lasting ? SIZING_FOR_LASTING :
								  SAMPLING_LARGEST_STACK_SIZE;
	}
}

void live__fit_resized(struct live *live, enum ring_kind kind)
{
	struct event_group *group = &live->counters.groups[kind];
	struct evsel **evsels = live->evlist->evsels.items + group->first;
	const struct perf_event_attr *attr = &evsels[0]->attr;
	u64 ring = live->rings.size[kind], rate = 0;
	bool bounded = true;
	const u32 *bytes = group->sizer.sizes.bytes;

	if (!evsels[0]->copy_sizes)
		return;
	for (u32 i = 0; i < group->nr; i++) {
		rate += sampling__rate(&evsels[i]->attr);
		bounded &= evsels[i]->attr.freq || event_attr__clock_period(&evsels[i]->attr);
	}
	if (kind == RING_WAITS)
		copy_sizer__init(&group->sizer, attr->sample_stack_user, LARGEST_FOR_WAITS, ring,
				 0);
	else
		copy_sizer__init(&group->sizer, SAMPLING_DEFAULT_STACK_SIZE,
				 bounded ? SAMPLING_LARGEST_STACK_SIZE : LARGEST_FOR_WAITS, ring,
				 bounded ? rate : 0);
	/* The cgroup would follow the copy. */
	pthread_mutex_lock(&live->lock);
	if (!(attr->sample_type & PERF_SAMPLE_CGROUP) && bytes[NR_COPY_SIZES - 1] > bytes[1])
		live->rings.large_copy[kind] = bytes[NR_COPY_SIZES - 1];
	pthread_mutex_unlock(&live->lock);
}

bool live__is_duplicate(const struct live *live, const struct perf_sample *sample)
{
	enum ring_kind kind = sample->evsel->use == EVSEL_WAITS ? RING_WAITS : RING_SAMPLES;
	const struct copy_sizer *sizer = &live->counters.groups[kind].sizer;
	s64 size;

	if (likely(!copy_sizer__overlaps(sizer, sample->time)))
		return false;
	size = idmap__get_index(&live->counters.sizes, sample->id);
	return size >= 0 && !copy_sizer__admits(sizer, size, sample->time);
}

void live__resize(struct live *live, u64 horizon)
{
	u64 tick = 0;

	for (int kind = RING_SAMPLES; kind < NR_RING_KINDS; kind++) {
		struct copy_sizer *sizer = &live->counters.groups[kind].sizer;
		int size;

		/* Until the first sample, the events may not have been enabled. */
		if (!copy_sizer__is_on(sizer) || !copy_sizer__has_begun(sizer))
			continue;
		size = copy_sizer__choose(sizer, horizon);
		if (size != sizer->size) {
			pthread_mutex_lock(&live->counters_lock);
			counters__resize(&live->counters, kind, size);
			pthread_mutex_unlock(&live->counters_lock);
		}
		/* Small samples are slow to wake the reader, and stacks may be getting cut. */
		if (sizer->size < NR_COPY_SIZES - 1)
			tick = BUSY_TICK_NS;
	}
	if (tick == live->resize_tick_ns)
		return;
	pthread_mutex_lock(&live->lock);
	live->resize_tick_ns = tick;
	pthread_mutex_unlock(&live->lock);
	eventfd_write(live->wake_fd, 1);
}
