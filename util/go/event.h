/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_EVENT_H
#define XTOP_GO_EVENT_H

#include <linux/types.h>

/*
 * What happened in a Go execution trace. Events come in an order that the
 * runtime could have run in, and their times rise strictly. Their strings and
 * stacks belong to the reader and last as long as it does; equal ones are equal
 * pointers.
 */

/* No goroutine, proc or thread. */
#define GO_NONE (~0ULL)
#define GO_STACK_DEPTH_MAX 128

/* RUNNABLE to WAITING have the values of the wire format. */
enum go_state {
	GO_UNSEEN, /* it is older than the trace */
	GO_RUNNABLE,
	GO_RUNNING,
	GO_SYSCALL,
	GO_WAITING,
	GO_ABSENT, /* not yet created, or ended */
};

struct go_frame {
	const char *function;
	const char *file;
	u64 pc;
	u64 line;
};

struct go_stack {
	const struct go_frame *frames; /* leaf first */
	u32 depth;		       /* at least 1 */
};

enum go_event_kind {
	GO_EVENT_SYNC,	       /* a generation begins, or the trace ends */
	GO_EVENT_STATE,	       /* the goroutine goes from one state to another */
	GO_EVENT_PROC_IDLE,    /* the proc stops, or is taken from a thread in a syscall */
	GO_EVENT_RANGE_BEGIN,  /* of work for the runtime, such as a GC assist */
	GO_EVENT_RANGE_ACTIVE, /* the range was under way at the latest sync */
	GO_EVENT_RANGE_END,
	GO_EVENT_TASK_BEGIN,
	GO_EVENT_TASK_END,
	GO_EVENT_REGION_BEGIN,
	GO_EVENT_REGION_END,
	GO_EVENT_LOG,
	GO_EVENT_CPU_SAMPLE, /* of the goroutine, with a stack */
};

/* A field that does not apply to the kind is 0 or NULL. */
struct go_event {
	u8 kind;
	u8 from; /* enum go_state */
	u8 to;
	u64 time;
	u64 goroutine;
	u64 proc; /* for a change of state, that of the thread which reports it */
	union {
		u64 creator;   /* of a goroutine that comes from GO_ABSENT */
		u64 waker;     /* of one that comes from GO_WAITING */
		u64 task;      /* of a task, region or log event; 0 is none */
		u64 wall_time; /* of a sync; 0 where the trace does not say */
	};
	const char *text;		  /* why it waits; the name of a range, task or region */
	const struct go_stack *stack;	  /* of whoever changed the state */
	const struct go_stack *own_stack; /* of the goroutine whose state changed */
};

/* The function that a goroutine started in, as far as its change of state shows, or NULL. */
static inline const char *go_event__start_function(const struct go_event *event)
{
	const struct go_stack *stack = event->own_stack;
	const char *function = stack ? stack->frames[stack->depth - 1].function : NULL;

	return function && function[0] ? function : NULL;
}

#endif /* XTOP_GO_EVENT_H */
