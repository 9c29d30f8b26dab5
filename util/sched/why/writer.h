/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_WHY_WRITER_H
#define XTOP_SCHED_WHY_WRITER_H

#include <stdio.h>

#include "util/output/format.h"
#include "util/sched/summary-writer.h"
#include "util/sched/why/why.h"

/*
 * Writes a finished @why as text or JSON, or its causes in a format of stacks: those of
 * the subject, or without one those of all stalls. Write errors stay in @out.
 */
int why__write(const struct why *why, enum format format, FILE *out, struct error *err);

/* Each returns 0 or -ENOMEM. */
int why__write_text(const struct why *why, FILE *out);
int why__write_json(const struct why *why, FILE *out);

/* Names the tracks that @chrome has for the goroutines of @why. Returns 0 or -ENOMEM. */
int why__name_tracks(const struct why *why, struct thread_chrome *chrome);

/* The profile of those causes, under frames for the threads that lead to them; or NULL. */
struct profile *why__profile(const struct why *why);

/* Fills @lanes with those of the chain @via, from the subject on, and returns how many. */
u32 why__chain(const struct why *why, u32 via, const struct lane *lanes[CHAIN_MAX]);

/* What stands for the stack of @cause where it has none. */
const char *cause_key__placeholder(const struct cause_key *cause);

#endif /* XTOP_SCHED_WHY_WRITER_H */
