/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_NAMER_H
#define XTOP_SESSION_NAMER_H

#include <stdbool.h>

#include "util/profile/hists.h"
#include "util/session/history/history.h"

struct dsos;

/*
 * Takes journals, and adds them to a history or to a table that it owns. In a live
 * session it does so on a thread of its own, so that the processing thread never waits
 * for a symbol table to load. Any thread may call.
 */
struct namer;

/* Journals that may wait to be named. Past that namer__take() blocks, and the kernel counts any loss. */
#define NAMER_BACKLOG_MAX 6

/*
 * One of @table and @history is NULL. It borrows the second, and @dsos. Unless
 * @threaded, namer__take() does the work itself.
 */
struct namer *namer__new(const struct hists_options *table, struct history *history,
			 struct dsos *dsos, bool threaded, struct error *err);

/* Throws away what is still waiting. */
void namer__delete(struct namer *namer);

/* It owns @journal, even when it fails. */
int namer__take(struct namer *namer, struct journal *journal, struct error *err);

/* Waits until every journal that it has taken so far has been added. */
int namer__sync(struct namer *namer, struct error *err);

/* The table, for the caller alone until it unlocks it. */
struct hists *namer__lock(struct namer *namer);
void namer__unlock(struct namer *namer);

#endif /* XTOP_SESSION_NAMER_H */
