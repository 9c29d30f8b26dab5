/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_TRIGGERS_H
#define XTOP_SESSION_RECORD_TRIGGERS_H

#include "util/session/session.h"

/* How long after the end of a stall it may be found, and so how much more a tape must keep. */
#define TRIGGER_DELAY_NS NSEC_PER_SEC

/*
 * Looks at a live session now and then, for what a flight recorder should write a file at.
 * Set the first three members of a zeroed struct. One thread at a time.
 */
struct triggers {
	u64 stall_ns;	    /* or 0 */
	double cpu_percent; /* of one CPU; or 0 */
	u64 last_ns;	    /* how much a file holds */

	u64 due;      /* the time of the next look, on clock__now() */
	u64 covered;  /* the stalls that had ended by then are in a file */
	u64 hang;     /* the latest start of one that was in a file before its end */
	u64 cpu_time; /* where the present measure of CPU time began */
	u64 cpu_ns;
	bool was_busy;
};

/* Takes one word of --trigger. Fails with what is wrong with it. */
int triggers__parse(struct triggers *triggers, const char *word, struct error *err);

/* Makes @options collect what the triggers need. */
void triggers__prepare(const struct triggers *triggers, struct session_options *options);

/* Fails if @session, which is new, lacks that. */
int triggers__check(const struct triggers *triggers, struct session *session, struct error *err);

/* Untrusted text, or empty. */
struct trigger_cause {
	char text[128];
};

/* Fills @cause if anything has happened since the last look. */
int triggers__look(struct triggers *triggers, struct session *session, struct trigger_cause *cause,
		   struct error *err);

#endif /* XTOP_SESSION_RECORD_TRIGGERS_H */
