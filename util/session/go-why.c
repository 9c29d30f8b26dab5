// SPDX-License-Identifier: GPL-2.0
#include "util/session/go-why.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

/* Go's profiler takes 100 samples a second. Only their shares matter here. */
#define CPU_SAMPLE_PERIOD_NS (10 * NSEC_PER_MSEC)
/* The reason of a wait is told by its innermost frames. */
#define TELLING_FRAMES 6

struct runner {
	struct lane *lane;
	struct lane_span span; /* that has not ended */
	bool in_syscall;
};

/* The first that fits counts. A reason or a function of NULL fits all. */
static const struct wait_rule {
	const char *reason;
	const char *function;
	u8 state;
	u8 detail;
} wait_rules[] = {
	{ "preempted", NULL, THREAD_RUNNABLE, DETAIL_NONE },
	{ "sleep", NULL, THREAD_SLEEP, DETAIL_SLEEP },
	{ "select", NULL, THREAD_OTHER, DETAIL_POLL },
	{ "chan ", NULL, THREAD_OTHER, DETAIL_NONE },
	{ "network", "poll.(*FD).Accept", THREAD_NET, DETAIL_ACCEPT },
	{ "network", NULL, THREAD_NET, DETAIL_SOCKET },
	{ "sync.(*Cond)", NULL, THREAD_LOCK, DETAIL_COND },
	{ NULL, "sync.(*RWMutex).", THREAD_LOCK, DETAIL_RWLOCK },
	{ NULL, "sync.(*Mutex).", THREAD_LOCK, DETAIL_MUTEX },
	{ NULL, "sync.(*WaitGroup).", THREAD_LOCK, DETAIL_JOIN },
	{ "sync", NULL, THREAD_LOCK, DETAIL_SEMAPHORE },
	{ NULL, NULL, THREAD_OTHER, DETAIL_NONE },
};

static bool go_stack__calls(const struct go_stack *stack, const char *part)
{
	for (u32 i = 0; stack && i < min_t(u32, stack->depth, TELLING_FRAMES); i++)
		if (strstr(stack->frames[i].function, part))
			return true;
	return false;
}

static const struct wait_rule *go_event__wait_rule(const struct go_event *event)
{
	const struct wait_rule *rule = wait_rules;

	while ((rule->reason && strncmp(event->text, rule->reason, strlen(rule->reason))) ||
	       (rule->function && !go_stack__calls(event->own_stack, rule->function)))
		rule++;
	return rule;
}

static s64 go_why__stack(struct go_why *feed, const struct go_stack *stack)
{
	struct lanes *lanes = &feed->why->lanes;
	s64 id = stack ? idmap__get_index(&feed->stacks, (uintptr_t)stack) : 0;
	u32 frames[GO_STACK_DEPTH_MAX];

	if (id >= 0)
		return id;
	for (u32 i = 0; i < stack->depth; i++) {
		id = frames__add(lanes->frames,
				 &(struct frame){ .function = stack->frames[i].function,
						  .file = stack->frames[i].file,
						  .line = stack->frames[i].line });
		if (id < 0)
			return id;
		frames[i] = id;
	}
	id = lanes__add_stack(lanes, frames, stack->depth);
	return id < 0 || idmap__set_index(&feed->stacks, (uintptr_t)stack, id) ? -ENOMEM : id;
}

static s64 go_why__unsampled(struct go_why *feed)
{
	static const struct frame marker = { .function = FRAME_NAME_NO_SAMPLES,
					     .flags = FRAME_MARKER };
	s64 id;

	if (feed->unsampled)
		return feed->unsampled;
	id = frames__add(feed->why->lanes.frames, &marker);
	id = id < 0 ? id : lanes__add_stack(&feed->why->lanes, &(u32){ id }, 1);
	feed->unsampled = max_t(s64, id, 0);
	return id;
}

static int go_why__add_sample(struct go_why *feed, struct lane *lane, s64 stack, u64 period)
{
	if (stack <= 0 || !time_ranges__has(feed->times, feed->now))
		return min_t(s64, stack, 0);
	return lanes__add_sample(&feed->why->lanes, lane,
				 &(struct lane_sample){ feed->now, period, stack });
}

static int go_why__add_part(struct go_why *feed, struct lane *lane, const struct lane_span *part,
			    bool open)
{
	struct lanes *lanes = &feed->why->lanes;
	const struct thread_span span = {
		.start = part->start,
		.end = part->end,
		.waker = part->waker ? lanes__waker_id(lanes, part->waker) : NULL,
		.cpu = part->cpu,
		.state = part->state,
		.detail = part->detail,
	};

	if (feed->on_span && part->end > part->start && (!open || feed->has_ended) &&
	    feed->on_span(feed->on_span_context, &lane->facts, &span))
		return -ENOMEM;
	return lanes__add_span(lanes, lane, part, open);
}

/* Adds the parts of the runner's span, up to now, that are picked. */
static int go_why__add_span(struct go_why *feed, struct runner *runner, bool open)
{
	struct lane_span part = runner->span;

	part.end = feed->now;
	if (!time_ranges__given(feed->times))
		return go_why__add_part(feed, runner->lane, &part, open);
	array__for_each(range, &feed->times->all) {
		part.start = max(runner->span.start, range->first);
		part.end = min(feed->now, time_range__end(range));
		part.waker = part.end == feed->now ? runner->span.waker : 0;
		if (go_why__add_part(feed, runner->lane, &part, open && part.end == feed->now))
			return -ENOMEM;
	}
	/* What was cut off by the end of a range has been added for good. */
	array__for_each(range, &feed->times->all)
		if (time_range__end(range) < feed->now)
			runner->span.start = max(runner->span.start, time_range__end(range));
	return 0;
}

/*
 * Without CPU samples, the stack at a preemption stands for the run that it ends. Other
 * runs must weigh in too, or one long run would lend its stack to many short ones.
 */
static int go_why__weigh_run(struct go_why *feed, const struct runner *runner,
			     const struct go_event *event)
{
	bool is_stopped = event->from == GO_RUNNING && event->to == GO_RUNNABLE && event->own_stack;

	if (feed->has_cpu_samples)
		return 0;
	return go_why__add_sample(feed, runner->lane,
				  is_stopped ? go_why__stack(feed, event->own_stack) :
					       go_why__unsampled(feed),
				  feed->now - runner->span.start);
}

static int go_why__leave(struct go_why *feed, struct runner *runner, const struct go_event *event)
{
	struct lane_span *span = &runner->span;

	/* A syscall that kept its proc was over at once, and is no wait. */
	if (runner->in_syscall && event->to == GO_RUNNING)
		*span = (struct lane_span){ .start = span->start, .cpu = span->cpu };
	/* Timers and the poller can run on behalf of a goroutine that has nothing to do with them. */
	if (event->from == GO_WAITING && thread_state__is_blocked(span->state) &&
	    span->state != THREAD_SLEEP && span->state != THREAD_NET) {
		const struct runner *waker = idmap__get(&feed->runners, event->waker);
		s64 id = waker ? lanes__add_waker(&feed->why->lanes, &waker->lane->facts.id) : 0;

		if (id < 0)
			return id;
		span->waker = id;
	}
	if (span->state == THREAD_RUNNING && go_why__weigh_run(feed, runner, event))
		return -ENOMEM;
	return go_why__add_span(feed, runner, false);
}

static int go_why__enter(struct go_why *feed, struct runner *runner, const struct go_event *event,
			 u64 time)
{
	struct lane_span *span = &runner->span;
	/* The stack of a wait stays for the wait for a proc that follows. */
	s64 stack = event->own_stack ? go_why__stack(feed, event->own_stack) : span->stack;

	if (stack < 0)
		return stack;
	*span = (struct lane_span){ .start = time,
				    .stack = event->to == GO_RUNNING ? 0 : stack,
				    .cpu = event->proc <= INT16_MAX ? (s16)event->proc : -1,
				    .state = event->to == GO_RUNNING ? THREAD_RUNNING :
								       THREAD_RUNNABLE };
	runner->in_syscall = event->to == GO_SYSCALL;
	if (runner->in_syscall) {
		bool syncs = go_stack__calls(event->own_stack, "syscall.Fsync") ||
			     go_stack__calls(event->own_stack, "syscall.Fdatasync");

		span->state = syncs ? THREAD_DISK : THREAD_OTHER;
		span->detail = syncs ? DETAIL_SYNC : DETAIL_NONE;
	} else if (event->to == GO_WAITING) {
		const struct wait_rule *rule = go_event__wait_rule(event);

		span->state = rule->state;
		span->detail = rule->detail;
	}
	return 0;
}

static int go_why__name(struct go_why *feed, struct lane *lane, const struct go_event *event)
{
	const char *name = lane->function ? NULL : go_event__start_function(event);

	if (!name)
		return 0;
	lane->function = frames__string(feed->why->lanes.frames, name);
	lane->never_stalls = (!strncmp(name, "runtime.", 8) && strcmp(name, "runtime.main")) ||
			     !strncmp(name, "runtime/", 8);
	return lane->function ? 0 : -ENOMEM;
}

/* The ids of goroutines have 64 bits and can come back, so a lane's tid is its number. */
static int go_why__begin_life(struct go_why *feed, const struct go_event *event)
{
	struct lanes *lanes = &feed->why->lanes;
	bool is_old = event->from == GO_UNSEEN;
	const struct runner *creator = is_old ? NULL : idmap__get(&feed->runners, event->creator);
	const struct thread_facts facts = {
		.key = lanes->all.nr + 1,
		.born = is_old ? feed->sync : event->time,
		.id.tid = lanes->all.nr + 1,
		.creator = creator ? creator->lane->facts.id.tid : 0,
	};
	struct runner *runner = calloc(1, sizeof(*runner));

	if (runner)
		runner->lane = lanes__lane(lanes, &facts);
	if (!runner || !runner->lane || idmap__set(&feed->runners, event->goroutine, runner)) {
		free(runner);
		return -ENOMEM;
	}
	runner->lane->goroutine = event->goroutine;
	return go_why__name(feed, runner->lane, event) ?:
		       go_why__enter(feed, runner, event, facts.born);
}

static int go_why__change_state(struct go_why *feed, const struct go_event *event)
{
	struct runner *runner = idmap__get(&feed->runners, event->goroutine);

	if (!runner)
		return go_why__begin_life(feed, event);
	if (go_why__name(feed, runner->lane, event) || go_why__leave(feed, runner, event))
		return -ENOMEM;
	if (event->to != GO_ABSENT)
		return go_why__enter(feed, runner, event, event->time);
	runner->lane->facts.died = event->time;
	free(idmap__remove(&feed->runners, event->goroutine));
	return 0;
}

static int go_why__take_sample(struct go_why *feed, const struct go_event *event)
{
	const struct runner *runner = idmap__get(&feed->runners, event->goroutine);

	feed->has_cpu_samples = true;
	return runner ? go_why__add_sample(feed, runner->lane, go_why__stack(feed, event->stack),
					   CPU_SAMPLE_PERIOD_NS) :
			0;
}

static int go_why__end_batch(struct go_why *feed)
{
	feed->why->of_goroutines = true;
	idmap__for_each(slot, &feed->runners)
		if (go_why__add_span(feed, slot->value, true))
			return -ENOMEM;
	return why__end_batch(feed->why);
}

int go_why__event(void *context, const struct go_event *event)
{
	struct go_why *feed = context;

	if (feed->why->lanes.bytes > feed->why->threshold) {
		if (go_why__end_batch(feed))
			return -ENOMEM;
		lanes__drop_open(&feed->why->lanes);
	}
	feed->now = event->time;
	switch (event->kind) {
	case GO_EVENT_SYNC:
		feed->sync = event->time;
		return 0;
	case GO_EVENT_STATE:
		return go_why__change_state(feed, event);
	case GO_EVENT_CPU_SAMPLE:
		return go_why__take_sample(feed, event);
	default:
		return 0;
	}
}

int go_why__finish(struct go_why *feed)
{
	feed->has_ended = true;
	return go_why__end_batch(feed);
}

void go_why__exit(struct go_why *feed)
{
	idmap__for_each(slot, &feed->runners)
		free(slot->value);
	idmap__exit(&feed->runners);
	idmap__exit(&feed->stacks);
}
