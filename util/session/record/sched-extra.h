/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_SCHED_EXTRA_H
#define XTOP_SESSION_RECORD_SCHED_EXTRA_H

#include "util/event/extra.h"
#include "util/machine/callchain.h"
#include "util/sched/event.h"

/*
 * A scheduler event that no record of perf's gave, as EXTRA_SCHED: a wake-up from ftrace,
 * the state that /proc showed, or a loss.
 */

/* A stack as callchain__read() gives it. */
struct chain {
	u32 nr;
	u64 words[CALLCHAIN_MAX];
};

/* The flags of EXTRA_PROBE, and the kinds of its answers. The numbers are those in files. */
#define PROBE_GOES_ON 1 /* in the next extra */
#define PROBE_AT_END 2	/* the open spans were ended first */
#define PROBE_RUN_DELAY 1
#define PROBE_SLEEPS 2

/* Whether events of @kind have such a form. */
bool sched_extra__takes(enum sched_event_kind kind);

/* Appends the extra, for @time. The @nr @words are its stack. */
void sched_extra__put(struct bytes *b, u64 time, const struct sched_event *event, const u64 *words,
		      u32 nr);

/* Returns false for a damaged one. */
bool sched_extra__take(struct cursor *c, struct sched_event *event, struct chain *chain);

/* The same for EXTRA_READING. If its thread was found, @found and the stack say where. */
void sched_extra__put_reading(struct bytes *b, u64 time, const struct sched_reading *reading,
			      const u64 *words, u32 nr);
bool sched_extra__take_reading(struct cursor *c, struct sched_reading *reading,
			       struct sched_event *found, struct chain *chain);

#endif /* XTOP_SESSION_RECORD_SCHED_EXTRA_H */
