/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_WHY_H
#define XTOP_SCHED_WHY_WHY_H

#include <linux/time64.h>

#include "util/base/error.h"
#include "util/base/extent.h"
#include "util/base/health.h"
#include "util/sched/why/deadlocks.h"
#include "util/sched/why/spine.h"
#include "util/sched/why/stalls.h"

#define WHY_SLOWER_THAN_NS (50 * NSEC_PER_MSEC)

/* What is asked. A plain value that borrows its string. */
struct why_options {
	const char *thread; /* the subject, by name or by tid; or NULL */
	s32 command;	    /* else the pid of the command that is the subject; or 0 */
	u64 slower_than_ns; /* 0 is the default */
	u64 from, to;	    /* only this time; 0 is no bound */
	size_t memory;	    /* bytes for spans; 0 is the default */
	bool advises;	    /* the text may name options of the command */
};

/*
 * The stalls of a run, and what its subject's time was really spent on. A source adds to
 * the lanes in batches. When they are full, all up to then is explained and older spans
 * go, so a run may have any length. One thread at a time.
 */
struct why {
	struct why_options options;
	struct lanes lanes;
	struct intern links;
	struct stalls stalls;
	struct spine spine;
	struct causes causes;
	size_t threshold; /* the size of the lanes at which to explain next */

	/* The source fills in these. */
	struct extent extent;
	struct health health;
	struct deadlocks deadlocks;
	bool of_goroutines;
	ARRAY(const char *) caveats; /* untrusted sentences that qualify the answer; not owned */

	/* After why__finish(): */
	struct cause_list subject;
	const struct lane *first_subject; /* or NULL */
	u32 nr_subjects;
};

struct why *why__new(const struct why_options *options);
void why__delete(struct why *why);

/* A batch starts with lanes__drop_open(), and ends with its open spans and this. Returns 0 or -ENOMEM. */
int why__end_batch(struct why *why);

/* After the last batch. It fails, with the names that there are, if no thread is the subject. */
int why__finish(struct why *why, struct error *err);

/* What users know the thread or goroutine @id by. The name is untrusted text, and may be in @buf. */
const char *why__name(const struct why *why, const struct thread_id *id,
		      char buf[THREAD_NAME_SIZE]);
s64 why__number(const struct why *why, const struct thread_id *id);

#endif /* XTOP_SCHED_WHY_WHY_H */
