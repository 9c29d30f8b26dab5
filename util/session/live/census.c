// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/census.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/base/clock.h"
#include "util/session/live/proc-stack.h"
#include "util/target/members.h"
#include "util/target/task-state.h"

/* The stack pointer and the pc, by their bits in asm/perf_regs.h: all that /proc has. */
#if defined(__x86_64__)
#define SP_AND_PC (3ULL << 7)
#elif defined(__aarch64__)
#define SP_AND_PC (3ULL << 31)
#else
#define SP_AND_PC 0ULL
#endif

#define STACK_COPY_SIZE 65536
/* Threads that are read before they are handed over. */
#define BATCH 256
/* Between two batches after losses: reading /proc must not cause the next one. */
#define PAUSE_NS (50 * NSEC_PER_MSEC)

struct found {
	struct sched_event event;
	s64 syscall;
	u64 args[SYSCALL_CLUE_ARGS];
	u64 chain[1 + PROC_STACK_MAX];
	u32 nr_chain;
	u64 regs[2];
	size_t stack_size;
	u8 *stack;
};

struct census {
	struct live *live;
	struct perf_feed *feed;
	struct found batch[BATCH];
	size_t nr;
	bool last;
	struct proc_stacks stacks;

	/* For the counts after losses. */
	struct analysis analysis;
	struct pipeline *pipeline;
	struct tid_list unread;
	u64 loss;    /* the latest that has been dealt with */
	u64 read_at; /* when the batch was complete */
};

static void census__read_functions(struct census *census, struct found *found, char *text)
{
	const char *functions[PROC_STACK_MAX];
	u64 offsets[PROC_STACK_MAX];
	u32 nr = proc_stack__split(text, functions, offsets);

	found->event.clue = wait_clue__of_functions(functions, nr);
	if (census->feed->states && found->regs[0])
		found->nr_chain = proc_stacks__chain(&census->stacks, functions, offsets, nr,
						     found->chain);
}

static void census__read(struct census *census, pid_t tid)
{
	struct found *found = &census->batch[census->nr];
	struct sched_event *event = &found->event;
	u64 time = census->pipeline ? clock__now() : 0;
	struct task_state state;

	if (!task_state__read(tid, &state))
		return;
	*found = (struct found){ .syscall = state.syscall, .regs = { state.sp, state.pc } };
	memcpy(found->args, state.args, sizeof(found->args));
	*event = (struct sched_event){
		.kind = SCHED_FOUND,
		.how = state.letter == 'R' ? SCHED_PREEMPTED :
		       state.letter == 'D' ? SCHED_UNINTERRUPTIBLE :
					     SCHED_BLOCKED,
		.time = time,
		.in_syscall = state.syscall >= 0,
		.cpu = -1,
		.thread = { .pid = -1, .tid = tid },
	};
	census__read_functions(census, found, state.functions);
	task_state__run_delay(tid, &event->ns);
	if (census->feed->states && state.sp && SP_AND_PC != 0)
		found->stack = malloc(STACK_COPY_SIZE);
	if (found->stack)
		found->stack_size = task_state__read_memory(tid, state.sp, found->stack,
							    STACK_COPY_SIZE);
	census->nr++;
}

static s64 census__unwind(const struct census *census, const struct found *found)
{
	static const struct evsel evsel = {
		.attr = { .sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER,
			  .sample_regs_user = SP_AND_PC },
	};
	const struct perf_feed *feed = census->feed;
	const struct thread *thread = machine__find_thread(feed->machine, found->event.thread.tid);
	struct perf_sample sample = {
		.evsel = &evsel,
		.ip = found->regs[1],
		.cpumode = PERF_RECORD_MISC_USER,
		.user_regs_abi = PERF_SAMPLE_REGS_ABI_64,
		.user_regs = found->regs,
		.user_stack = found->stack,
		.user_stack_size = found->stack_size,
	};

	if (!thread || !found->stack)
		return SCHED_NO_STACK;
	sample.pid = thread->process->pid;
	sample.tid = thread->tid;
	if (found->nr_chain) {
		sample.cpumode = PERF_RECORD_MISC_KERNEL;
		sample.ip = found->chain[1];
		sample.callchain = found->chain;
		sample.nr_callchain = found->nr_chain;
	}
	return feed->intern_stack(feed->context, &sample);
}

static int census__tell(struct census *census)
{
	struct perf_feed *feed = census->feed;
	int ret = 0;

	for (size_t i = 0; i < census->nr; i++) {
		struct found *found = &census->batch[i];
		struct sched_event *event = &found->event;
		const struct thread *thread = machine__find_thread(feed->machine,
								   event->thread.tid);
		s64 stack = census__unwind(census, found);

		event->stack = stack;
		if (event->in_syscall)
			event->syscall_clue =
				sched_decoder__call(&feed->decoder,
						    thread ? thread->process->pid : -1,
						    found->syscall, found->args, event);
		/* One that the machine does not know is younger than the run, and its birth is on the way. */
		if (stack < 0 || (thread && thread_times__event(feed->times, event)))
			ret = -ENOMEM;
		free(found->stack);
	}
	census->nr = 0;
	return ret;
}

/* Runs on the processing thread. */
static int census__hand_over(void *arg)
{
	struct census *census = arg;
	struct thread_times *times = census->feed->times;
	int ret;

	thread_times__begin(times, live__stats(census->live).start_time);
	ret = census__tell(census);
	thread_times__coverage(times)->all_known = census->last;
	return ret;
}

int census__take(struct live *live, const struct target *target, struct perf_feed *feed,
		 struct error *err)
{
	struct census census = { .live = live, .feed = feed };
	struct pid_list threads = {};
	int ret = target__list_members(target, &threads, err);

	for (size_t i = 0; !ret && i <= threads.nr; i++) {
		census.last = i == threads.nr;
		if (!census.last)
			census__read(&census, threads.items[i]);
		if ((census.last || census.nr == BATCH) &&
		    live__call(live, census__hand_over, &census))
			ret = error__nomem(err);
	}
	array__exit(&threads);
	proc_stacks__exit(&census.stacks);
	return ret;
}

/* Tells the batch that was read before, and reads the next. */
static int census__step(struct census *census)
{
	u64 loss = thread_times__last_loss(census->feed->times);

	if (census__tell(census))
		return -ENOMEM;
	if (loss != census->loss) {
		census->loss = loss;
		census->unread.nr = 0;
		if (thread_times__list_lost(census->feed->times, &census->unread))
			return -ENOMEM;
	}
	while (census->unread.nr && census->nr < BATCH)
		census__read(census, census->unread.items[--census->unread.nr]);
	proc_stacks__rest(&census->stacks);
	if (census->nr)
		census->read_at = clock__now();
	return 0;
}

/* What is read now is told once the events up to now have come, and have not overtaken it. */
static int census__advance(struct analysis *analysis, u64 time, struct error *err)
{
	struct census *census = container_of(analysis, struct census, analysis);

	if (time < census->read_at + PAUSE_NS)
		return 0;
	return census__step(census) ? error__nomem(err) : 0;
}

int census__finish(struct census *census)
{
	int ret = 0;

	while (census && !(ret = census__step(census)) && census->nr)
		;
	return ret;
}

static int census__event(struct analysis *analysis, const union perf_event *record __maybe_unused,
			 const struct perf_sample *sample, struct error *err)
{
	struct census *census = container_of(analysis, struct census, analysis);

	if (likely(!census->nr) || sample->time < census->read_at)
		return 0;
	return census__tell(census) ? error__nomem(err) : 0;
}

struct census *census__after_losses(struct pipeline *pipeline, struct perf_feed *feed)
{
	struct census *census = calloc(1, sizeof(*census));

	if (!census)
		return NULL;
	census->feed = feed;
	census->pipeline = pipeline;
	census->analysis = (struct analysis){ .event = census__event, .advance = census__advance };
	pipeline__add(pipeline, &census->analysis);
	return census;
}

void census__delete(struct census *census)
{
	if (!census)
		return;
	pipeline__remove(census->pipeline, &census->analysis);
	while (census->nr)
		free(census->batch[--census->nr].stack);
	array__exit(&census->unread);
	proc_stacks__exit(&census->stacks);
	free(census);
}
