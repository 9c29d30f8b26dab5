/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_TRANSCRIBER_H
#define XTOP_SESSION_RECORD_TRANSCRIBER_H

#include "util/machine/thread.h"
#include "util/sched/times.h"
#include "util/session/record/tape.h"

/*
 * The analysis that turns a live run into the records of a perf.data, in segments for a tape.
 * Samples lose their registers and their copies of the stack, and gain whole call chains.
 * What the states of threads learn from other sources than the rings becomes extras.
 * Only the processing thread may call. Failures are -ENOMEM.
 */
struct transcriber;

/* It joins the pipeline of @session, and must be the first there. It borrows both. */
struct transcriber *transcriber__new(struct session *session, struct tape *tape);
void transcriber__delete(struct transcriber *transcriber);

/* Gives the tape all up to @time, or up to the latest event if that is later. */
int transcriber__cut(struct transcriber *transcriber, u64 time);

/* Call it once the events for waits have been closed while the run goes on. */
int transcriber__forget_waits(struct transcriber *transcriber);

/* Shows it the stack of the next scheduler event, and then that event. */
void transcriber__stack(struct transcriber *transcriber, struct thread *thread,
			const struct perf_sample *sample);
int transcriber__sched(struct transcriber *transcriber, const struct sched_event *event);
int transcriber__reading(struct transcriber *transcriber, const struct sched_reading *reading);

/* As thread_times__settle(), keeping the answers. @at_end follows thread_times__advance(). */
int transcriber__settle(struct transcriber *transcriber, const struct thread_probe *probe, u64 time,
			bool at_end);

#endif /* XTOP_SESSION_RECORD_TRANSCRIBER_H */
