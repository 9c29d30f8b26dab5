// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/stalls.h"

#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/sched/latency.h"
#include "util/sched/why/walk.h"

/* Four buckets for each power of two, up to about 20 minutes. */
#define BUCKET_SHIFT (LATENCY_STEP_BITS - 2)
#define BUCKETS 144
/* A server that answers at once has few spans during the wait for it. */
#define WAKER_SPANS_MAX 16
/* In a gap, a turn counts as going on for so long after the last reading of its thread. */
#define UNREAD_MAX_NS (100 * NSEC_PER_MSEC)

/* A thread's waits at one place. */
struct site {
	u64 ns, capped_ns, longest_ns;
	u32 count;
	u32 by_children; /* those that a child process ended */
	bool parks;
};

/* What is known of one thread's turns. */
struct turns {
	struct intern sites; /* -> struct site */
	const struct site *home;
	u32 home_stack;
	u64 weighed_ns;
	u64 weighed_until, judged_until;
	u64 begun;    /* the turn that is under way, or 0 before the first */
	bool partial; /* that turn */
	u64 count;
	struct {
		u32 count;
		float sum;
	} buckets[BUCKETS];
};

static bool may_be_home(const struct lane_span *span)
{
	return thread_state__is_blocked(span->state) && span->state != THREAD_DISK &&
	       !wait_detail__is_contention(span->detail);
}

/* How a wait ends changes its reason but not its place, so the reason counts only where there is no stack. */
static u64 site_of(const struct lanes *lanes, const struct lane_span *span)
{
	return lanes__site(lanes, span->stack) ?: span->state;
}

static bool lane__is_open(const struct lane *lane, const struct lane_span *span)
{
	return lane->has_open && span == &lane->spans.items[lane->spans.nr - 1];
}

/* Go's threads wait for goroutines to run at several places, and at some of them seldom. */
static bool stack__parks(const struct lanes *lanes, u32 stack)
{
	static const char *const parks[] = { "runtime.futex", "runtime.netpoll", "runtime.usleep" };
	u32 depth;
	const u32 *frames = lanes__stack(lanes, stack, &depth);

	for (u32 i = 0; i < depth; i++)
		for (size_t j = 0; j < ARRAY_SIZE(parks); j++)
			if (!strncmp(frames__at(lanes->frames, frames[i])->function, parks[j],
				     strlen(parks[j])))
				return true;
	return false;
}

/* The part of @wait in which its waker waited for a CPU. That tells of the load, not of the place. */
static u64 time_of_starved_waker(const struct lanes *lanes, const struct lane *lane,
				 const struct lane_span *wait)
{
	const struct lane *waker = lanes__waker(lanes, lane, wait);
	size_t nr = waker ? lane__spans_before(waker, wait->end) : 0;
	u64 ns = 0;

	for (size_t i = 1; i <= nr && i <= WAKER_SPANS_MAX; i++) {
		const struct lane_span *span = &waker->spans.items[nr - i];

		if (span->end <= wait->start)
			break;
		if (span->state == THREAD_RUNNABLE)
			ns += min(span->end, wait->end) - max(span->start, wait->start);
	}
	return min(ns, wait->end - wait->start);
}

static bool is_ended_by_child(const struct lanes *lanes, const struct lane *lane,
			      const struct lane_span *wait)
{
	const struct lane *waker = lanes__waker(lanes, lane, wait);

	return waker && waker->facts.id.pid != lane->facts.id.pid &&
	       lanes__creator(lanes, waker) == lane;
}

static int turns__find_home(struct turns *turns, const struct lanes *lanes, const struct lane *lane)
{
	for (size_t i = lane__spans_before(lane, turns->weighed_until); i < lane->spans.nr; i++) {
		const struct lane_span *span = &lane->spans.items[i];
		u64 key, ns = span->end - span->start;
		struct site *site;

		if (lane__is_open(lane, span))
			break;
		turns->weighed_until = span->end;
		if (span->is_shed)
			continue;
		if (may_be_home(span))
			ns -= time_of_starved_waker(lanes, lane, span);
		turns->weighed_ns += ns;
		if (!may_be_home(span))
			continue;
		key = site_of(lanes, span);
		site = intern__get(&turns->sites, &key, sizeof(key));
		if (!site)
			return -ENOMEM;
		if (!site->count)
			site->parks = stack__parks(lanes, span->stack);
		site->count += site->count < UINT32_MAX;
		site->by_children += is_ended_by_child(lanes, lane, span);
		site->ns += ns;
		site->longest_ns = max(site->longest_ns, ns);
		site->capped_ns += min_t(u64, ns, STALL_HOME_CAP_NS);
		if (!turns->home || site->capped_ns > turns->home->capped_ns) {
			turns->home = site;
			turns->home_stack = span->stack;
		}
	}
	return 0;
}

/* Whether the thread was, or may have been, waiting for work. */
static bool turns__is_idle(const struct turns *turns, const struct lanes *lanes,
			   const struct lane_span *span)
{
	const struct site *site;
	u64 key;
	s64 id;

	if (!may_be_home(span))
		return span->state == THREAD_UNKNOWN;
	if (span->detail == DETAIL_ACCEPT || !turns->home)
		return true;
	/* So make waits for its jobs: at one place while it has more to start, and then at another. */
	if (span->detail == DETAIL_CHILD && turns->home->by_children > turns->home->count / 2)
		return true;
	if ((span->stack || turns->home_stack) &&
	    (span->stack == turns->home_stack ||
	     lanes__may_be_one_site(lanes, span->stack, turns->home_stack)))
		return true;
	key = site_of(lanes, span);
	id = intern__find(&turns->sites, &key, sizeof(key));
	if (id < 0)
		return stack__parks(lanes, span->stack);
	site = intern__value(&turns->sites, id);
	/* One hang can take most of a run, so the longest wait is left out. */
	return site == turns->home || site->parks ||
	       (site->count >= STALL_HOME_WAITS_MIN &&
		site->ns - site->longest_ns > (turns->weighed_ns - site->longest_ns) / 2);
}

static u64 turns__median(const struct turns *turns)
{
	u64 seen = 0;

	for (int i = 0; i < BUCKETS; i++) {
		seen += turns->buckets[i].count;
		if (2 * seen > turns->count)
			return turns->buckets[i].sum / turns->buckets[i].count;
	}
	return 0;
}

static bool stall__is_unusual(struct stall *stall)
{
	const struct turns *turns = stall->lane->turns;

	stall->usual_ns = turns__median(turns);
	return turns->count >= STALL_TURNS_MIN &&
	       (stall->end - stall->start) / STALL_RATIO >= stall->usual_ns;
}

static int stalls__end_turn(struct stalls *stalls, struct lane *lane, u64 end, bool ongoing)
{
	struct turns *turns = lane->turns;
	u64 ns = end - turns->begun;
	unsigned int bucket = min(latency__bucket(ns) >> BUCKET_SHIFT, BUCKETS - 1U);

	if (!turns->begun || end <= turns->begun)
		return 0;
	if (!ongoing && !turns->partial) {
		turns->count++;
		turns->buckets[bucket].count++;
		turns->buckets[bucket].sum += ns;
	}
	if (ns < stalls->limit_ns || end <= stalls->from || turns->begun >= stalls->to)
		return 0;
	return array__push(&stalls->all, (struct stall){ .lane = lane,
							 .start = turns->begun,
							 .end = end,
							 .ongoing = ongoing,
							 .partial = turns->partial });
}

static bool lane_span__is_gap(const struct lane_span *span)
{
	return span->is_shed && span->state == THREAD_UNKNOWN;
}

static bool turns__end_at(const struct turns *turns, const struct lanes *lanes,
			  const struct lane_span *span)
{
	if (span->is_shed)
		return span->state != THREAD_RUNNING && span->state != THREAD_RUNNABLE;
	/* A stack from /proc is unwound in its own way, so home may have other callers there. */
	if (turns->partial && may_be_home(span) &&
	    lanes__have_one_leaf(lanes, span->stack, turns->home_stack))
		return true;
	return turns__is_idle(turns, lanes, span);
}

static int stalls__judge(struct stalls *stalls, struct lane *lane, bool last)
{
	struct turns *turns = lane->turns;

	for (size_t i = lane__spans_before(lane, turns->judged_until); i < lane->spans.nr; i++) {
		const struct lane_span *span = &lane->spans.items[i];
		bool is_gap = lane_span__is_gap(span);

		if (lane__is_open(lane, span) && !last)
			break;
		/* The next reading may well show that the turn goes on. */
		if (lane__is_open(lane, span) && is_gap && span->end - span->start < UNREAD_MAX_NS)
			break;
		/* Where a filter has left time out, nothing is known of the turn. */
		if (span->start > turns->judged_until)
			turns->begun = 0;
		turns->judged_until = span->end;
		turns->partial |= is_gap;
		if (!turns__end_at(turns, stalls->lanes, span))
			continue;
		if (stalls__end_turn(stalls, lane, span->start, false))
			return -ENOMEM;
		turns->begun = span->end;
		turns->partial = is_gap;
	}
	/* What a thread does on its way out is no turn. */
	if (!last ||
	    (lane->facts.died && lane->facts.died + stalls->limit_ns / 2 < stalls->lanes->last))
		return 0;
	return stalls__end_turn(stalls, lane, turns->judged_until, true);
}

static int stalls__look_at(struct stalls *stalls, struct lane *lane, bool last)
{
	if (lane->never_stalls)
		return 0;
	/* Most threads of a build never take enough turns to need the room. */
	if (!lane->turns && lane->spans.nr < 2 * STALL_TURNS_MIN)
		return 0;
	if (!lane->turns) {
		lane->turns = calloc(1, sizeof(*lane->turns));
		if (!lane->turns)
			return -ENOMEM;
		lane->turns->sites = INTERN_INIT(struct site);
	}
	return turns__find_home(lane->turns, stalls->lanes, lane) ?:
								    stalls__judge(stalls, lane, last);
}

static int compare_stalls(const void *left, const void *right)
{
	const struct stall *a = left, *b = right;

	return compare_values(b->end - b->start, a->end - a->start) ?:
		       compare_values(a->start, b->start)	    ?:
		       compare_values(a->lane->index, b->lane->index);
}

static int stalls__explain(struct stalls *stalls, struct stall *stall)
{
	struct causes causes = {};
	int ret =
		lanes__explain(stalls->lanes, stalls->links, stall->lane, stall->start, stall->end, &causes) ?:
			causes__list(&causes, &stall->causes);

	causes__exit(&causes);
	stall->explained = true;
	return ret;
}

int stalls__find(struct stalls *stalls, bool last)
{
	size_t kept = 0;
	int ret = 0;

	array__for_each(lane, &stalls->lanes->all)
		ret = ret ?: stalls__look_at(stalls, *lane, last);
	array__sort(&stalls->all, compare_stalls);
	array__for_each(stall, &stalls->all) {
		bool unusual = stall__is_unusual(stall);

		if (unusual && kept < STALLS_MAX) {
			stalls->all.items[kept++] = *stall;
			continue;
		}
		stalls->nr_more += unusual;
		array__exit(&stall->causes.all);
	}
	stalls->all.nr = kept;
	array__for_each(stall, &stalls->all)
		if (!ret && !stall->explained)
			ret = stalls__explain(stalls, stall);
	return ret;
}

void stalls__exit(struct stalls *stalls)
{
	array__for_each(stall, &stalls->all)
		array__exit(&stall->causes.all);
	array__exit(&stalls->all);
	array__for_each(lane, &stalls->lanes->all) {
		if ((*lane)->turns)
			intern__exit(&(*lane)->turns->sites);
		free((*lane)->turns);
		(*lane)->turns = NULL;
	}
}
