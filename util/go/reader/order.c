// SPDX-License-Identifier: GPL-2.0
/*
 * Each thread's events are in order, but times alone do not order those of two
 * threads. So the threads form a heap by the time of their next event, and the
 * earliest event that the runtime accepts goes next.
 *
 * Clocks are coarse and ties are common. Since the loser of a tie is moved by a
 * nanosecond, the heap breaks them as Go's own does: an entry passes another
 * only if it is strictly earlier, and the left child is preferred.
 */
#include "util/go/reader/order.h"

#include <inttypes.h>

#include "util/go/reader/rules.h"

/* Threads looked at out of turn before a generation counts as hopeless. */
#define DETOURS_BASE (1 << 22)
#define DETOURS_PER_BYTE 32

/* The events of one thread. */
struct lane {
	struct go_wire_event next;
	struct cursor bytes;
	struct go_thread *thread;
	size_t batch; /* the index of the batch after this one, or the number of batches */
	size_t rank;  /* keeps a sort stable */
};

struct order {
	struct go_generation *generation;
	struct go_runtime *runtime;
	struct error *err;
	size_t *successors; /* for each batch, the next of its thread */
	struct lane *lanes;
	struct lane **heap;
	size_t nr;
	s64 detours_left;
};

/* Most numbers take one byte. */
static inline u64 read_number(struct cursor *c)
{
	return likely(cursor__left(c) && *c->pos < 0x80) ? *c->pos++ : cursor__uleb(c);
}

/* Decodes the lane's next event. Returns 1, or 0 if it has no more. */
static __always_inline int order__decode(struct order *order, struct lane *lane)
{
	const struct go_generation *generation = order->generation;
	struct go_wire_event *event = &lane->next;
	struct cursor c = lane->bytes;
	const struct go_rule *rule;

	if (unlikely(!cursor__left(&c))) {
		const struct go_batch *batch = &generation->batches.items[lane->batch];

		if (lane->batch == generation->batches.nr)
			return 0;
		c = go_generation__batch(generation, batch);
		event->time = go_generation__ns(generation, batch->ticks);
		lane->batch = order->successors[lane->batch];
	}
	event->type = cursor__u8(&c);
	event->time += go_generation__ns(generation, read_number(&c));
	rule = &go_rules[event->type];
	for (int i = 0; i < rule->nr_args; i++)
		event->args[i] = read_number(&c);
	lane->bytes = c;
	if (unlikely(!rule->apply || cursor__overrun(&c) || event->time >= GO_TIME_MAX))
		return error__set(order->err, -EBADMSG,
				  "thread %" PRId64 " has a malformed event of type %u",
				  (s64)lane->thread->id, event->type);
	return 1;
}

static void order__swap(struct order *order, size_t a, size_t b)
{
	struct lane *lane = order->heap[a];

	order->heap[a] = order->heap[b];
	order->heap[b] = lane;
}

static bool order__before(const struct order *order, size_t a, size_t b)
{
	return order->heap[a]->next.time < order->heap[b]->next.time;
}

static size_t order__sift_up(struct order *order, size_t at)
{
	for (; at && order__before(order, at, (at - 1) / 2); at = (at - 1) / 2)
		order__swap(order, at, (at - 1) / 2);
	return at;
}

static inline void order__sift_down(struct order *order, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < order->nr; at = child) {
		if (child + 1 < order->nr && order__before(order, child + 1, child))
			child++;
		if (!order__before(order, child, at))
			break;
		order__swap(order, at, child);
	}
}

static void order__remove(struct order *order, size_t at)
{
	for (; at; at = (at - 1) / 2)
		order__swap(order, at, (at - 1) / 2);
	order__swap(order, 0, --order->nr);
	order__sift_down(order, 0);
}

/* Offers the runtime the next event of the lane at @at in the heap. */
static inline int order__try(struct order *order, size_t at)
{
	struct lane *lane = order->heap[at];
	int ret = go_runtime__apply(order->runtime, lane->thread, &lane->next);

	if (ret)
		return ret;
	ret = order__decode(order, lane);
	if (ret < 0)
		return ret;
	if (!ret)
		order__remove(order, at);
	else if (order__sift_up(order, at) == at)
		order__sift_down(order, at);
	return 0;
}

static int compare_lanes(const void *left, const void *right)
{
	const struct lane *a = *(struct lane *const *)left, *b = *(struct lane *const *)right;

	return compare_values(a->next.time, b->next.time) ?: compare_values(a->rank, b->rank);
}

/* The earliest event must wait, so this tries the others. A sorted array is still a heap. */
static int order__detour(struct order *order)
{
	int ret = GO_NOT_YET;

	order->detours_left -= order->nr;
	if (order->detours_left < 0)
		return error__set(order->err, -EBADMSG, "its times are too far out of order");
	for (size_t at = 0; at < order->nr; at++)
		order->heap[at]->rank = at;
	qsort(order->heap, order->nr, sizeof(*order->heap), compare_lanes);
	for (size_t at = 1; ret == GO_NOT_YET && at < order->nr; at++)
		ret = order__try(order, at);
	if (ret == GO_NOT_YET)
		return error__set(order->err, -EBADMSG, "events that others depend on are missing");
	return ret;
}

/* Chains each thread's batches. @firsts is left with the first batch of each. */
static int order__link_batches(struct order *order, struct idmap *firsts)
{
	struct go_batch *batches = order->generation->batches.items;
	size_t nr = order->generation->batches.nr;

	order->successors = calloc(nr + 1, sizeof(*order->successors));
	if (!order->successors)
		return -ENOMEM;
	for (size_t i = nr; i--;) {
		const struct go_batch *later = idmap__get(firsts, batches[i].thread);

		order->successors[i] = later ? (size_t)(later - batches) : nr;
		if (idmap__set(firsts, batches[i].thread, &batches[i]))
			return -ENOMEM;
	}
	order->lanes = calloc(firsts->nr + 1, sizeof(*order->lanes));
	order->heap = calloc(firsts->nr + 1, sizeof(*order->heap));
	return order->lanes && order->heap ? 0 : -ENOMEM;
}

static int order__add_lane(struct order *order, const struct go_batch *first)
{
	struct lane *lane = &order->lanes[order->nr];

	lane->batch = first - order->generation->batches.items;
	lane->thread = go_runtime__thread(order->runtime, first->thread);
	if (!lane->thread)
		return error__nomem(order->err);
	if (order__decode(order, lane) < 0)
		return error__code(order->err);
	order->heap[order->nr] = lane;
	order__sift_up(order, order->nr++);
	return 0;
}

static int order__fill(struct order *order)
{
	struct idmap firsts = {};
	int ret = order__link_batches(order, &firsts) ? error__nomem(order->err) : 0;

	array__for_each(batch, &order->generation->batches)
		if (!ret && idmap__get(&firsts, batch->thread) == batch)
			ret = order__add_lane(order, batch);
	idmap__exit(&firsts);
	return ret;
}

/* CPU samples change no state, so one whose stack is missing does no harm. */
static int order__emit_sample(struct order *order, const struct go_cpu_sample *sample)
{
	struct go_event event = { .kind = GO_EVENT_CPU_SAMPLE, .goroutine = sample->goroutine };
	struct error err;

	if (go_tables__stack(&order->generation->tables, sample->stack, &event.stack, &err) ==
	    -ENOMEM)
		return error__nomem(order->err);
	return go_runtime__emit(order->runtime, sample->time, &event);
}

static int order__drain(struct order *order)
{
	const struct go_cpu_sample *samples = order->generation->cpu_samples.items;
	size_t nr_samples = order->generation->cpu_samples.nr, sample = 0;
	int ret = 0;

	while (!ret && (order->nr || sample < nr_samples)) {
		if (sample < nr_samples &&
		    (!order->nr || samples[sample].time < order->heap[0]->next.time)) {
			ret = order__emit_sample(order, &samples[sample++]);
			continue;
		}
		ret = order__try(order, 0);
		if (ret == GO_NOT_YET)
			ret = order__detour(order);
	}
	return ret;
}

int go_order__replay(struct go_generation *generation, struct go_runtime *runtime,
		     struct error *err)
{
	struct order order = {
		.generation = generation,
		.runtime = runtime,
		.err = err,
		.detours_left = DETOURS_BASE + DETOURS_PER_BYTE * (s64)generation->bytes.nr,
	};
	int ret = go_runtime__begin(runtime, generation, err) ?: order__fill(&order);

	if (!ret)
		ret = order__drain(&order);
	free(order.successors);
	free(order.lanes);
	free(order.heap);
	return ret;
}
