/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_NAMER_H
#define XTOP_SESSION_NAMER_H

#include <stdbool.h>

#include "util/profile/hists.h"
#include "util/profile/tally.h"

struct dsos;

/*
 * Takes tallies and adds them to histograms that it owns. In a live session it
 * does so on a thread of its own, so that neither the processing thread nor a
 * view waits for a symbol table to load. Any thread may call.
 */
struct namer;

/* Tallies that may wait to be named. Past that the sink blocks, and the kernel counts any loss. */
#define NAMER_BACKLOG_MAX 6

/* It borrows @dsos. Unless @threaded, the sink does the work itself. */
struct namer *namer__new(const struct hists_options *options, struct dsos *dsos, bool threaded,
			 struct error *err);

/* Throws away what is still waiting. */
void namer__delete(struct namer *namer);

struct tally_sink *namer__sink(struct namer *namer);

/* Waits until every tally that the sink has taken so far is in the histograms. */
int namer__sync(struct namer *namer, struct error *err);

/* The histograms, for the caller alone until it unlocks them. */
struct hists *namer__lock(struct namer *namer);
void namer__unlock(struct namer *namer);

#endif /* XTOP_SESSION_NAMER_H */
