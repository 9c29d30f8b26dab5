// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/sighting.h"

#include <errno.h>
#include <string.h>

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

static void sighting__read_functions(struct sighting *sighting, const struct perf_feed *feed,
				     struct proc_stacks *stacks, char *text)
{
	const char *functions[PROC_STACK_MAX];
	u64 offsets[PROC_STACK_MAX];
	u32 nr = proc_stack__split(text, functions, offsets);

	sighting->event.clue = wait_clue__of_functions(functions, nr);
	if (feed->states && sighting->regs[0])
		sighting->nr_chain = proc_stacks__chain(stacks, machine__dsos(feed->machine),
							functions, offsets, nr, sighting->chain);
}

bool sighting__read(struct sighting *sighting, const struct perf_feed *feed,
		    struct proc_stacks *stacks, pid_t tid, u64 time)
{
	struct sched_event *event = &sighting->event;
	struct task_state state;

	if (!task_state__read(tid, &state))
		return false;
	*sighting = (struct sighting){ .syscall = state.syscall, .regs = { state.sp, state.pc } };
	memcpy(sighting->args, state.args, sizeof(sighting->args));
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
	sighting__read_functions(sighting, feed, stacks, state.functions);
	task_state__run_delay(tid, &event->ns);
	if (feed->states && state.sp && SP_AND_PC != 0)
		sighting->stack = malloc(STACK_COPY_SIZE);
	if (sighting->stack)
		sighting->stack_size = task_state__read_memory(tid, state.sp, sighting->stack,
							       STACK_COPY_SIZE);
	return true;
}

static s64 sighting__unwind(const struct sighting *sighting, const struct perf_feed *feed,
			    const struct thread *thread)
{
	static const struct evsel evsel = {
		.attr = { .sample_type = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER,
			  .sample_regs_user = SP_AND_PC },
	};
	struct perf_sample sample = {
		.evsel = &evsel,
		.ip = sighting->regs[1],
		.cpumode = PERF_RECORD_MISC_USER,
		.user_regs_abi = PERF_SAMPLE_REGS_ABI_64,
		.user_regs = sighting->regs,
		.user_stack = sighting->stack,
		.user_stack_size = sighting->stack_size,
	};

	if (!thread || !sighting->stack)
		return SCHED_NO_STACK;
	sample.pid = thread->process->pid;
	sample.tid = thread->tid;
	if (sighting->nr_chain) {
		sample.cpumode = PERF_RECORD_MISC_KERNEL;
		sample.ip = sighting->chain[1];
		sample.callchain = sighting->chain;
		sample.nr_callchain = sighting->nr_chain;
	}
	return feed->intern_stack(feed->context, &sample);
}

int sighting__finish(struct sighting *sighting, struct perf_feed *feed)
{
	struct sched_event *event = &sighting->event;
	const struct thread *thread = machine__find_thread(feed->machine, event->thread.tid);
	s64 stack = sighting__unwind(sighting, feed, thread);

	event->stack = stack;
	if (event->in_syscall)
		event->syscall_clue = sched_decoder__call(&feed->decoder,
							  thread ? thread->process->pid : -1,
							  sighting->syscall, sighting->args, event);
	sighting__exit(sighting);
	return stack < 0 ? -ENOMEM : 0;
}

void sighting__exit(struct sighting *sighting)
{
	free(sighting->stack);
	sighting->stack = NULL;
}
