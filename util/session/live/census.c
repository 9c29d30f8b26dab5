// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/census.h"

#include <string.h>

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

struct found {
	struct sched_event event;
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
};

static enum wait_clue clue_of_functions(char *functions)
{
	enum wait_clue clue = CLUE_NONE;

	for (const char *function; (function = strsep(&functions, " "));)
		clue = wait_clue__add_frame(clue, function);
	return clue;
}

static enum wait_clue clue_of_syscall(const struct census *census, const struct task_state *state)
{
	struct syscall_clue syscall = syscall_clues__get(&census->feed->decoder.syscalls,
							 state->syscall);

	if (syscall.count_arg && !(u32)state->args[syscall.count_arg - 1])
		return CLUE_SLEEP;
	return syscall.clue;
}

static void census__read(struct census *census, pid_t tid)
{
	struct found *found = &census->batch[census->nr];
	struct sched_event *event = &found->event;
	struct task_state state;

	if (!task_state__read(tid, &state))
		return;
	*found = (struct found){ .regs = { state.sp, state.pc } };
	*event = (struct sched_event){
		.kind = SCHED_FOUND,
		.how = state.letter == 'R' ? SCHED_PREEMPTED :
		       state.letter == 'D' ? SCHED_UNINTERRUPTIBLE :
					     SCHED_BLOCKED,
		.clue = clue_of_functions(state.functions),
		.syscall_clue = clue_of_syscall(census, &state),
		.in_syscall = state.syscall >= 0,
		.cpu = -1,
		.thread = { .pid = -1, .tid = tid },
	};
	task_state__run_delay(tid, &event->ns);
	if (census->feed->states && state.sp && SP_AND_PC != 0)
		found->stack = malloc(STACK_COPY_SIZE);
	if (found->stack)
		found->stack_size = task_state__read_stack(tid, state.sp, found->stack,
							   STACK_COPY_SIZE);
	census->nr++;
}

static s64 census__unwind(const struct census *census, const struct found *found)
{
	static const struct evsel evsel = {
		.attr = { .sample_type = PERF_SAMPLE_STACK_USER, .sample_regs_user = SP_AND_PC },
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
	return feed->intern_stack(feed->context, &sample);
}

/* Runs on the processing thread. */
static int census__hand_over(void *arg)
{
	struct census *census = arg;
	struct thread_times *times = census->feed->times;
	int ret = 0;

	thread_times__begin(times, live__stats(census->live).start_time);
	for (size_t i = 0; i < census->nr; i++) {
		struct found *found = &census->batch[i];
		s64 stack = census__unwind(census, found);

		found->event.stack = stack;
		if (stack < 0 || thread_times__event(times, &found->event))
			ret = -ENOMEM;
		free(found->stack);
	}
	census->nr = 0;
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
	return ret;
}
