/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MACHINE_THREAD_H
#define XTOP_MACHINE_THREAD_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>

#include "util/base/idmap.h"
#include "util/machine/maps.h"
#include "util/symbol/unwind.h"

#define TASK_COMM_LEN 16
/* The id under which all tasks outside our pid namespace count. */
#define TID_OUTSIDE (-2)

/* What the threads of one process share. They count references to it. */
struct process {
	s32 pid;
	u32 refs;
	u64 incarnation;   /* set at its first mapping, and unlike that of any other program */
	u64 started;	   /* the time of its latest fork or exec, or 0 */
	bool exec_pending; /* the maps are the old program's until the new one's first */
	struct unwind_roots roots;
	u64 roots_incarnation;	       /* the one that they are of */
	struct dso *jit;	       /* its JIT code, counted; or NULL */
	const struct runtime *runtime; /* or NULL */
	struct maps *maps;	       /* NULL while nothing is mapped */
	u64 text_start, text_end;      /* of the program, which is the first file that it maps */
};

/* The machine owns its threads, and forgets each a while after it has exited. */
struct thread {
	s32 tid;
	char comm[TASK_COMM_LEN]; /* padded with NULs; empty if it is not known */
	struct process *process;
	u64 exit_time;
	struct list_head exited; /* empty while it runs */
};

/* All threads by id. Start with threads__init(). Processing thread only. */
struct threads {
	struct idmap by_tid;
	struct idmap processes;
	struct list_head exited; /* oldest first */
	size_t nr_exited;
};

void threads__init(struct threads *threads);
void threads__exit(struct threads *threads);

/* The thread @tid, which is made if it is new, or NULL without memory. */
struct thread *threads__get(struct threads *threads, s32 pid, s32 tid);

/* As threads__get(), but whatever had these ids before is forgotten. */
struct thread *threads__create(struct threads *threads, s32 pid, s32 tid);

/* Marks @tid as exited at @time, and forgets threads that exited long before. */
void threads__retire(struct threads *threads, s32 tid, u64 time);

/* Takes back an exit: when another thread calls exec, it goes on under the leader's id. */
void threads__revive(struct threads *threads, struct thread *thread);

static inline struct thread *threads__find(const struct threads *threads, s32 tid)
{
	return idmap__get(&threads->by_tid, (u32)tid);
}

#endif /* XTOP_MACHINE_THREAD_H */
