/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_READER_WIRE_H
#define XTOP_GO_READER_WIRE_H

#include <linux/types.h>

/* The numbers of the trace format that Go has written since 1.22. */

#define GO_HEADER_SIZE 16
#define GO_BATCH_SIZE_MAX 65536
#define GO_ARGS_MAX 4

/* The minor versions that changed the format. */
enum go_version {
	GO_VERSION_FIRST = 22,
	GO_VERSION_SYNC_BATCH = 25,
	GO_VERSION_END_MARKER = 26,
	GO_VERSION_LAST = 26,
};

/* A timed event is its type, the ticks since the thread's previous one, and these arguments. */
enum go_wire_type {
	GO_WIRE_BATCH = 1,
	GO_WIRE_STACKS,
	GO_WIRE_STACK,
	GO_WIRE_STRINGS,
	GO_WIRE_STRING,
	GO_WIRE_CPU_SAMPLES,
	GO_WIRE_CPU_SAMPLE,
	GO_WIRE_FREQUENCY,
	GO_WIRE_PROCS_CHANGE, /* GOMAXPROCS, stack */
	GO_WIRE_PROC_START,   /* proc, its sequence number */
	GO_WIRE_PROC_STOP,
	GO_WIRE_PROC_STEAL,	/* proc, its sequence number, the thread that had it */
	GO_WIRE_PROC_STATUS,	/* proc, status */
	GO_WIRE_CREATE,		/* goroutine, its stack, stack */
	GO_WIRE_CREATE_SYSCALL, /* goroutine */
	GO_WIRE_START,		/* goroutine, its sequence number */
	GO_WIRE_DESTROY,
	GO_WIRE_DESTROY_SYSCALL,
	GO_WIRE_STOP,	       /* reason, stack */
	GO_WIRE_BLOCK,	       /* reason, stack */
	GO_WIRE_UNBLOCK,       /* goroutine, its sequence number, stack */
	GO_WIRE_SYSCALL_BEGIN, /* the proc's sequence number, stack */
	GO_WIRE_SYSCALL_END,
	GO_WIRE_SYSCALL_END_BLOCKED,
	GO_WIRE_STATUS,	   /* goroutine, thread, status */
	GO_WIRE_STW_BEGIN, /* reason, stack */
	GO_WIRE_STW_END,
	GO_WIRE_GC_ACTIVE,     /* sequence number */
	GO_WIRE_GC_BEGIN,      /* sequence number, stack */
	GO_WIRE_GC_END,	       /* sequence number */
	GO_WIRE_SWEEP_ACTIVE,  /* proc */
	GO_WIRE_SWEEP_BEGIN,   /* stack */
	GO_WIRE_SWEEP_END,     /* bytes swept, bytes freed */
	GO_WIRE_ASSIST_ACTIVE, /* goroutine */
	GO_WIRE_ASSIST_BEGIN,  /* stack */
	GO_WIRE_ASSIST_END,
	GO_WIRE_HEAP_ALLOC,	/* bytes */
	GO_WIRE_HEAP_GOAL,	/* bytes */
	GO_WIRE_LABEL,		/* text */
	GO_WIRE_TASK_BEGIN,	/* task, parent, name, stack */
	GO_WIRE_TASK_END,	/* task, stack */
	GO_WIRE_REGION_BEGIN,	/* task, name, stack */
	GO_WIRE_REGION_END,	/* task, name, stack */
	GO_WIRE_LOG,		/* task, key, value, stack */
	GO_WIRE_SWITCH,		/* goroutine, its sequence number */
	GO_WIRE_SWITCH_DESTROY, /* goroutine, its sequence number */
	GO_WIRE_CREATE_BLOCKED, /* goroutine, its stack, stack */
	GO_WIRE_STATUS_STACK,	/* goroutine, thread, status, stack */
	GO_WIRE_EXPERIMENTAL_BATCH,
	GO_WIRE_SYNC,
	GO_WIRE_CLOCK_SNAPSHOT, /* monotonic time, wall seconds, wall nanoseconds */
	GO_WIRE_END_OF_GENERATION,

	/* With GODEBUG=traceallocfree=1. Only the number of their arguments matters here. */
	GO_WIRE_SPAN = 128,
	GO_WIRE_SPAN_ALLOC,
	GO_WIRE_SPAN_FREE,
	GO_WIRE_OBJECT,
	GO_WIRE_OBJECT_ALLOC,
	GO_WIRE_OBJECT_FREE,
	GO_WIRE_GOROUTINE_STACK,
	GO_WIRE_GOROUTINE_STACK_ALLOC,
	GO_WIRE_GOROUTINE_STACK_FREE,
};

enum go_proc_status {
	GO_PROC_RUNNING = 1,
	GO_PROC_IDLE,
	GO_PROC_SYSCALL,
	GO_PROC_ABANDONED, /* in a syscall, on a thread that is not known */
};

struct go_wire_event {
	u8 type;
	u64 time; /* nanoseconds */
	u64 args[GO_ARGS_MAX];
};

#endif /* XTOP_GO_READER_WIRE_H */
