// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/lanes.h"

#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/profile/profile.h"

/* A lane keeps so many spans however old they are, so that long waits on quiet threads can be followed. */
#define SPANS_KEPT 128
/* Past this, a new stack keeps only its leaf. */
#define STACK_MEMORY ((size_t)32 << 20)
/* Shorter turns on a CPU delay nobody much, and there are very many of them. */
#define TENURE_MIN_NS (20 * NSEC_PER_USEC)
/* Copying the spans as they grow is much of the work. */
#define LANE_GROWTH 3
#define CPUS_MAX 8192

int lanes__init(struct lanes *lanes)
{
	static const struct thread_id nobody = { .pid = INT32_MIN, .tid = INT32_MIN };

	*lanes = (struct lanes){ .frames = frames__new(), .stacks = INTERN_INIT(u64) };
	if (!lanes->frames || lanes__add_stack(lanes, NULL, 0))
		return -ENOMEM;
	return lanes__add_waker(lanes, &nobody);
}

void lanes__exit(struct lanes *lanes)
{
	array__for_each(lane, &lanes->all) {
		array__exit(&(*lane)->spans);
		array__exit(&(*lane)->samples);
		free(*lane);
	}
	array__for_each(cpu, &lanes->cpus)
		array__exit(&cpu->tenures);
	array__exit(&lanes->all);
	array__exit(&lanes->cpus);
	idmap__exit(&lanes->by_key);
	idmap__exit(&lanes->by_tid);
	intern__exit(&lanes->stacks);
	intern__exit(&lanes->wakers);
	frames__put(lanes->frames);
}

/* Keeps the lanes of a tid newest first. */
static int lanes__link(struct lanes *lanes, struct lane *lane)
{
	u32 tid = lane->facts.id.tid;
	struct lane *newer = idmap__get(&lanes->by_tid, tid);

	if (!newer || newer->facts.key < lane->facts.key) {
		lane->older = newer;
		return idmap__set(&lanes->by_tid, tid, lane);
	}
	while (newer->older && newer->older->facts.key > lane->facts.key)
		newer = newer->older;
	lane->older = newer->older;
	newer->older = lane;
	return 0;
}

struct lane *lanes__lane(struct lanes *lanes, const struct thread_facts *thread)
{
	struct lane *lane = idmap__get(&lanes->by_key, thread->key);

	if (lane) {
		if (thread->version > lane->facts.version)
			lane->facts = *thread;
		return lane;
	}
	lane = calloc(1, sizeof(*lane));
	if (!lane || array__push(&lanes->all, lane)) {
		free(lane);
		return NULL;
	}
	lane->facts = *thread;
	lane->index = lanes->all.nr - 1;
	return idmap__set(&lanes->by_key, thread->key, lane) || lanes__link(lanes, lane) ? NULL :
											   lane;
}

static u64 lanes__hash_functions(const struct lanes *lanes, const u32 *frames, u32 depth,
				 unsigned int skipped)
{
	u64 hash = 0;

	for (u32 i = 0; i < depth; i++) {
		const struct frame *frame = frames__at(lanes->frames, frames[i]);

		if (!(frame->flags & skipped))
			hash = hash__u64(hash + (uintptr_t)frame->function);
	}
	return hash;
}

s64 lanes__add_stack(struct lanes *lanes, const u32 *frames, u32 depth)
{
	static const struct frame merged = { .function = PROFILE_MERGED_CALLERS,
					     .flags = FRAME_MARKER };
	u32 stub[2];
	bool added;
	s64 id;

	if (depth > ARRAY_SIZE(stub) && intern__memory(&lanes->stacks) > STACK_MEMORY &&
	    intern__find(&lanes->stacks, frames, depth * sizeof(u32)) < 0) {
		id = frames__add(lanes->frames, &merged);
		if (id < 0)
			return id;
		stub[0] = frames[0];
		stub[1] = id;
		frames = stub;
		depth = ARRAY_SIZE(stub);
	}
	id = intern__add(&lanes->stacks, frames, depth * sizeof(u32), &added);
	if (id >= 0 && added)
		*(u64 *)intern__value(&lanes->stacks, id) =
			lanes__hash_functions(lanes, frames, depth, FRAME_KERNEL | FRAME_MARKER) ?:
				lanes__hash_functions(lanes, frames, depth, FRAME_MARKER);
	return id;
}

/* The next frame from @at on that is not the kernel's, or NULL where the stack ends or is cut. */
static const struct frame *lanes__user_frame(const struct lanes *lanes, u32 stack, u32 *at)
{
	u32 depth;
	const u32 *frames = lanes__stack(lanes, stack, &depth);

	while (*at < depth) {
		const struct frame *frame = frames__at(lanes->frames, frames[(*at)++]);

		if (!(frame->flags & FRAME_KERNEL))
			return frame->flags & FRAME_MARKER ? NULL : frame;
	}
	return NULL;
}

bool lanes__have_one_leaf(const struct lanes *lanes, u32 stack, u32 other)
{
	const struct frame *a = lanes__user_frame(lanes, stack, &(u32){ 0 });
	const struct frame *b = lanes__user_frame(lanes, other, &(u32){ 0 });

	return a && b && a->function == b->function;
}

bool lanes__may_be_one_site(const struct lanes *lanes, u32 stack, u32 other)
{
	u32 at = 0, other_at = 0;

	for (bool first = true;; first = false) {
		const struct frame *a = lanes__user_frame(lanes, stack, &at);
		const struct frame *b = lanes__user_frame(lanes, other, &other_at);

		if (first && !a && !b && stack && other)
			return lanes__site(lanes, stack) == lanes__site(lanes, other);
		if (!a || !b || a->function != b->function)
			return !a || !b;
	}
}

s64 lanes__add_waker(struct lanes *lanes, const struct thread_id *waker)
{
	return intern__add(&lanes->wakers, waker, sizeof(*waker), NULL);
}

static int lanes__add_tenure(struct lanes *lanes, const struct lane *lane,
			     const struct lane_span *span)
{
	struct cpu_lane *cpu;

	if (span->cpu < 0 || span->cpu >= CPUS_MAX || span->end - span->start < TENURE_MIN_NS)
		return 0;
	while (lanes->cpus.nr <= (size_t)span->cpu)
		if (array__push(&lanes->cpus, (struct cpu_lane){}))
			return -ENOMEM;
	cpu = &lanes->cpus.items[span->cpu];
	/* Where events are missing, two threads can seem to have had one CPU. */
	if (cpu->tenures.nr && cpu->tenures.items[cpu->tenures.nr - 1].end > span->start)
		return 0;
	lanes->bytes += sizeof(struct tenure);
	return array__push(&cpu->tenures, (struct tenure){ span->start, span->end, lane->index });
}

int lanes__add_span(struct lanes *lanes, struct lane *lane, const struct lane_span *span, bool open)
{
	if (span->end <= span->start || lane->has_open)
		return 0;
	if (lane->spans.nr && lane->spans.items[lane->spans.nr - 1].start > span->start)
		lane->unsorted = true;
	if ((lane->spans.nr == lane->spans.cap &&
	     array__reserve(&lane->spans, LANE_GROWTH * lane->spans.nr)) ||
	    array__push(&lane->spans, *span))
		return -ENOMEM;
	/* With many lanes, the hardware cannot follow them all. */
	__builtin_prefetch(lane->spans.items + lane->spans.nr + 2, 1);
	lane->has_open = open;
	lanes->last = max(lanes->last, span->end);
	if (open)
		return 0;
	lanes->bytes += sizeof(*span);
	return span->state == THREAD_RUNNING ? lanes__add_tenure(lanes, lane, span) : 0;
}

int lanes__add_sample(struct lanes *lanes, struct lane *lane, const struct lane_sample *sample)
{
	if (lane->samples.nr && lane->samples.items[lane->samples.nr - 1].time > sample->time)
		lane->unsorted = true;
	lanes->bytes += sizeof(*sample);
	return array__push(&lane->samples, *sample);
}

void lanes__drop_open(struct lanes *lanes)
{
	array__for_each(lane, &lanes->all) {
		(*lane)->spans.nr -= (*lane)->has_open;
		(*lane)->has_open = false;
	}
}

/* Spans and samples both start with their time. */
static int compare_times(const void *left, const void *right)
{
	return compare_values(*(const u64 *)left, *(const u64 *)right);
}

void lanes__sort(struct lanes *lanes)
{
	array__for_each(item, &lanes->all) {
		struct lane *lane = *item;

		if (!lane->unsorted)
			continue;
		array__sort(&lane->spans, compare_times);
		array__sort(&lane->samples, compare_times);
		lane->unsorted = false;
	}
}

/* How many of @nr items of @size bytes have a time at @first that is below @time. */
static size_t count_below(const u64 *first, size_t nr, size_t size, u64 time)
{
	size_t low = 0;

	while (low < nr) {
		size_t middle = low + (nr - low) / 2;

		if (first[middle * (size / sizeof(u64))] < time)
			low = middle + 1;
		else
			nr = middle;
	}
	return low;
}

#define count_below_in(array, member, time)                                                       \
	((array)->nr ? count_below(&(array)->items->member, (array)->nr, sizeof(*(array)->items), \
				   time) :                                                        \
		       0)

size_t lane__spans_before(const struct lane *lane, u64 time)
{
	return count_below_in(&lane->spans, start, time);
}

size_t lane__samples_until(const struct lane *lane, u64 time)
{
	return count_below_in(&lane->samples, time, time + (time < UINT64_MAX));
}

size_t cpu_lane__tenures_until(const struct cpu_lane *cpu, u64 time)
{
	return count_below_in(&cpu->tenures, end, time + (time < UINT64_MAX));
}

/* Drops the first @dropped items of an array, gives back the room that it will not soon need, and returns the bytes that are left. */
static size_t drop_first(void *items, size_t *nr, size_t *cap, size_t size, size_t dropped)
{
	char *all, *smaller;

	if (!dropped)
		return *nr * size;
	memcpy(&all, items, sizeof(all));
	*nr -= dropped;
	memmove(all, all + dropped * size, *nr * size);
	smaller = *cap > 2 * LANE_GROWTH * *nr ? realloc(all, (*nr + 1) * size) : NULL;
	if (smaller) {
		memcpy(items, &smaller, sizeof(smaller));
		*cap = *nr + 1;
	}
	return *nr * size;
}

#define drop_first_of(array, dropped) \
	drop_first(&(array)->items, &(array)->nr, &(array)->cap, sizeof(*(array)->items), dropped)

static size_t lanes__count_until(const struct lanes *lanes, u64 time)
{
	size_t nr = 0;

	array__for_each(lane, &lanes->all)
		nr += lane__spans_before(*lane, time) + lane__samples_until(*lane, time);
	return nr;
}

/* Events come in bursts, so the middle of their number can be far from that of their time. */
static u64 lanes__middle(const struct lanes *lanes)
{
	size_t kept = lanes__count_until(lanes, lanes->first);
	size_t all = lanes__count_until(lanes, lanes->last), half = kept + (all - kept) / 2;
	u64 low = lanes->first, high = lanes->last;

	while (high - low > 1) {
		u64 middle = low + (high - low) / 2;
		size_t nr = lanes__count_until(lanes, middle);

		if (nr >= half && nr - half <= (all - half) / 8)
			return middle;
		*(nr < half ? &low : &high) = middle;
	}
	return low;
}

void lanes__forget_older(struct lanes *lanes)
{
	u64 middle = lanes__middle(lanes);

	lanes->bytes = 0;
	array__for_each(item, &lanes->all) {
		struct lane *lane = *item;
		bool is_gone = lane->facts.died && lane->facts.died < lanes->first;
		size_t old = lane__spans_before(lane, middle), kept = is_gone ? 0 : SPANS_KEPT;
		size_t samples = lane__samples_until(lane, middle);

		/* The last of them may reach into the newer half. */
		old -= old && !is_gone;
		lanes->bytes += drop_first_of(&lane->spans,
					      min(old, lane->spans.nr - min(kept, lane->spans.nr)));
		lanes->bytes +=
			drop_first_of(&lane->samples,
				      min(samples, lane->samples.nr - min(kept, lane->samples.nr)));
	}
	array__for_each(cpu, &lanes->cpus)
		lanes->bytes += drop_first_of(&cpu->tenures, cpu_lane__tenures_until(cpu, middle));
	lanes->first = middle;
}

struct lane *lanes__find(const struct lanes *lanes, s32 tid, u64 time)
{
	struct lane *lane = tid > 0 ? idmap__get(&lanes->by_tid, tid) : NULL;

	while (lane && lane->facts.born > time)
		lane = lane->older;
	return lane;
}

struct lane *lanes__waker(const struct lanes *lanes, const struct lane *lane,
			  const struct lane_span *span)
{
	struct lane *waker = span->waker ?
				     lanes__find(lanes, lanes__waker_id(lanes, span->waker)->tid,
						 span->end) :
				     NULL;

	/* A thread still wakes its parent just after its exit. Much later, its tid is another's. */
	if (!waker || waker == lane ||
	    (waker->facts.died && span->end > waker->facts.died + NSEC_PER_SEC))
		return NULL;
	return waker;
}

struct lane *lanes__creator(const struct lanes *lanes, const struct lane *lane)
{
	struct lane *creator = lanes__find(lanes, lane->facts.creator, lane->facts.born);

	/* Keys follow the order of births, which rules out a cycle. */
	return creator && creator->facts.key < lane->facts.key ? creator : NULL;
}
