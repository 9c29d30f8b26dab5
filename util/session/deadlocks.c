// SPDX-License-Identifier: GPL-2.0
#include "util/session/deadlocks.h"

#include <linux/kernel.h>
#include <poll.h>
#include <string.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/machine/variable.h"
#include "util/session/internal.h"
#include "util/symbol/dso.h"
#include "util/target/members.h"
#include "util/target/wait-cycles.h"

/* Between two looks lie at least a second, and this many times what the last one cost. */
#define REST_FACTOR 100

static int session__list_threads(const struct session *session, struct pid_list *threads)
{
	struct error err;
	struct target *now = target__shadow(session->target, !session->options.sampling.no_inherit,
					    &err);
	int ret = now ? target__list_members(now, threads, &err) : error__code(&err);

	target__delete(now);
	return ret;
}

static int session__look(struct session *session, struct wait_cycles *cycles)
{
	struct pid_list threads = {};
	int ret = session__list_threads(session, &threads);

	/* A target that has gone has no deadlock. */
	wait_cycles__exit(cycles);
	if (ret != -ENOMEM)
		ret = wait_cycles__find(cycles, &threads);
	array__exit(&threads);
	return ret;
}

/* The wait of @tid at @time, or at the end of the run if that was sooner; or NULL. */
static const struct lane_span *find_wait(const struct lanes *lanes, s32 tid, u64 time, u64 *since)
{
	const struct lane *lane = lanes__find(lanes, tid, time);
	size_t nr = lane ? lane__spans_before(lane, time) : 0;
	const struct lane_span *span = nr ? &lane->spans.items[nr - 1] : NULL;

	if (!span || !thread_state__is_blocked(span->state))
		return NULL;
	if (nr > 1 && span[-1].state == THREAD_RUNNING)
		*since = span->start;
	return span;
}

static int session__add_cycle(struct session *session, const struct wait_cycle *cycle, u64 time,
			      struct why *why)
{
	static const enum wait_detail details[] = {
		[LOCK_WAIT_MUTEX] = DETAIL_MUTEX, [LOCK_WAIT_RWLOCK] = DETAIL_RWLOCK,
		[LOCK_WAIT_JOIN] = DETAIL_JOIN,	  [LOCK_WAIT_FILE] = DETAIL_FILE_LOCK,
		[LOCK_WAIT_CHILD] = DETAIL_CHILD,
	};

	for (size_t i = 0; i < cycle->waits.nr; i++) {
		const struct lock_wait *wait = &cycle->waits.items[i];
		struct variable variable = machine__variable(session->machine, wait->pid,
							     wait->address);
		struct deadlocked thread = {
			.id = { .pid = wait->pid, .tid = wait->tid },
			.waits_for = cycle->waits.items[(i + 1) % cycle->waits.nr].tid,
			.cycle = cycle->waits.items[0].tid,
			.detail = details[wait->kind],
			.address = wait->address,
		};
		const struct lane_span *span = find_wait(&why->lanes, wait->tid, time,
							 &thread.since);
		char name[VARIABLE_NAME_SIZE];

		memcpy(thread.id.name, wait->name, THREAD_NAME_SIZE - 1);
		thread.stack = span ? span->stack : 0;
		if (variable__name(&variable, name))
			thread.lock = frames__string(why->lanes.frames, name);
		dso__put(variable.dso);
		if (array__push(&why->deadlocks.threads, thread))
			return -ENOMEM;
	}
	return 0;
}

static bool wait_cycle__has_died(const struct wait_cycle *cycle, u64 time)
{
	array__for_each(wait, &cycle->waits)
		if (procfs__lives_since(wait->tid, time))
			return false;
	return true;
}

/* The terminal's Ctrl-C reaches a command as soon as it reaches us, so that needs @earlier looks. */
static int session__wait(struct session *session, int stop_fd, struct wait_cycles *earlier)
{
	struct pollfd ends[] = { { .fd = stop_fd, .events = POLLIN },
				 { .fd = session__ended_fd(session), .events = POLLIN } };
	u64 due = session->target->kind == TARGET_COMMAND ? clock__now() + NSEC_PER_SEC :
							    FD_NO_DEADLINE;

	while (!fd__poll_until(ends, ARRAY_SIZE(ends), due)) {
		u64 cost = clock__read(CLOCK_THREAD_CPUTIME_ID);
		struct wait_cycles now = {};

		if (session__look(session, &now)) {
			wait_cycles__exit(&now);
			return -ENOMEM;
		}
		/* The signal may have come during this look. */
		if (fd__poll_until(ends, 1, clock__now())) {
			wait_cycles__exit(&now);
			break;
		}
		wait_cycles__exit(earlier);
		*earlier = now;
		cost = clock__read(CLOCK_THREAD_CPUTIME_ID) - cost;
		due = clock__now() + max_t(u64, NSEC_PER_SEC, REST_FACTOR * cost);
	}
	if (!fd__poll_until(ends, 1, clock__now()))
		wait_cycles__exit(earlier);
	return 0;
}

static int session__add_deadlocks(struct session *session, const struct wait_cycles *last,
				  const struct wait_cycles *earlier, struct why *why)
{
	int ret = 0;

	lanes__sort(&why->lanes);
	array__for_each(cycle, &last->all)
		ret = ret ?: session__add_cycle(session, cycle, last->time, why);
	array__for_each(cycle, &earlier->all)
		if (!ret && !last->all.nr && wait_cycle__has_died(cycle, earlier->time))
			ret = session__add_cycle(session, cycle, earlier->time, why);
	return ret;
}

int session__run_for_deadlocks(struct session *session, int stop_fd, struct why *why,
			       struct error *err)
{
	struct wait_cycles earlier = {}, last = {};
	int ret = session__wait(session, stop_fd, &earlier) ?: session__look(session, &last);

	/* This asks a command to end, so it comes after the last look. */
	ret = ret ? error__nomem(err) : session__stop(session, err);
	if (!ret && session__add_deadlocks(session, &last, &earlier, why))
		ret = error__nomem(err);
	wait_cycles__exit(&earlier);
	wait_cycles__exit(&last);
	return ret;
}
