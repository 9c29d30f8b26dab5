/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_INSTANCE_H
#define XTOP_FTRACE_INSTANCE_H

#include "util/ftrace/selection.h"
#include "util/event/tracefs.h"
#include "util/target/cpus.h"
#include "util/target/procfs.h"

/*
 * A private ftrace instance on CLOCK_MONOTONIC, at first switched off. Nothing
 * outside its folder is written to.
 *
 * If its owner is killed, a keeper (base/keeper.h) removes it. The two can die together,
 * as with their container, so the owner also holds a lock on the folder. One whose
 * lock is free is abandoned, whatever its pid namespace, and goes when the next is
 * made. Until then it records nothing: the kernel stops it and frees its rings.
 *
 * One thread at a time.
 */
struct ftrace_instance;

/* @buffer_kb is for each CPU, or 0 for a default. Returns NULL on failure. */
struct ftrace_instance *ftrace_instance__new(const struct tracefs *tracefs, unsigned int buffer_kb,
					     struct error *err);

/* The top level in the guise of an instance, for one who has borrowed its settings (loan.h). */
struct ftrace_instance *ftrace_instance__of_top_level(const struct tracefs *tracefs,
						      unsigned int buffer_kb, struct error *err);

/* Whether ftrace_instance__enable() has the kernel apply filters. At the top level it does not. */
bool ftrace_instance__filters(const struct ftrace_instance *instance);

/* Removes it, or says in @notes why not. Whatever reads it must be closed first. */
void ftrace_instance__delete(struct ftrace_instance *instance, struct notes *notes);

const char *ftrace_instance__dir(const struct ftrace_instance *instance);

/* Enables the events that @selection names, and those that tell the names of new threads. */
int ftrace_instance__enable(struct ftrace_instance *instance,
			    const struct trace_selection *selection, struct notes *notes,
			    struct error *err);

int ftrace_instance__set_cpus(struct ftrace_instance *instance, const struct cpus *cpus,
			      struct error *err);

/*
 * Limits the events to those of @threads, of threads added before, and of all
 * that they start. Returns how many were new. With none at all there is no limit.
 */
int ftrace_instance__add_threads(struct ftrace_instance *instance, const struct pid_list *threads,
				 struct error *err);

/* Call it before threads are added, and before the rings are opened. */
int ftrace_instance__set_tracer(struct ftrace_instance *instance, const char *name,
				struct error *err);

/* Keeps the tracer off the thread @tid and all that it starts, where the kernel can. */
void ftrace_instance__spare_thread(struct ftrace_instance *instance, pid_t tid);

/* Enables or disables one @event, such as "sched:sched_waking". */
int ftrace_instance__switch_event(struct ftrace_instance *instance, const char *event, bool on,
				  struct error *err);

/* Forgets all threads, so that there is no limit. */
int ftrace_instance__clear_threads(struct ftrace_instance *instance, struct error *err);

int ftrace_instance__switch(struct ftrace_instance *instance, bool on, struct error *err);

/* Makes the kernel follow each event with an ftrace:kernel_stack. */
int ftrace_instance__add_stacks(struct ftrace_instance *instance, struct error *err);

#endif /* XTOP_FTRACE_INSTANCE_H */
