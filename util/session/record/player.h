/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_PLAYER_H
#define XTOP_SESSION_RECORD_PLAYER_H

#include <linux/types.h>

struct session;

/*
 * The analysis that gives a replay the extras of a recording of ours, and so all that the
 * live run had from other sources than perf's rings. Only the replaying thread may call.
 */
struct player;

/* It joins the pipeline of @session, which it borrows, ahead of the analysis of waits. */
struct player *player__new(struct session *session);
void player__delete(struct player *player);

/* When the recorded run ended, or 0 if that is not told. It accepts NULL. */
u64 player__end(const struct player *player);

#endif /* XTOP_SESSION_RECORD_PLAYER_H */
