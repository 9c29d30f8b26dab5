/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_KERNEL_IDS_H
#define XTOP_FTRACE_KERNEL_IDS_H

#include <sys/types.h>

#include "util/event/tracefs.h"

/*
 * Tells what ftrace calls a thread of our pid namespace: its id in the initial one.
 *
 * waitid() takes the id of any thread, a child or not, and the first thing that it
 * does is to hit sched:sched_process_wait with the kernel's id of that thread. So we
 * sample that tracepoint in ourselves, and wait in a way that neither blocks nor
 * reaps. The thread is not touched, and may be asleep. One thread at a time.
 */
struct kernel_ids;

/* Returns NULL on failure. It parses a tracepoint's format, as parse_events() does. */
struct kernel_ids *kernel_ids__new(const struct tracefs *tracefs, struct error *err);
void kernel_ids__delete(struct kernel_ids *ids);

/* Returns the kernel's id of @tid, 0 if there is no such thread, or a negative errno. */
pid_t kernel_ids__of(struct kernel_ids *ids, pid_t tid, struct error *err);

#endif /* XTOP_FTRACE_KERNEL_IDS_H */
