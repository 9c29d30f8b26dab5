/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_NAMES_H
#define XTOP_FTRACE_NAMES_H

#include "util/base/error.h"
#include "util/event/ftrace/catalog.h"

/*
 * Fills a catalog from the running kernel. A thread that no event has named is
 * looked up in /proc, and in saved_cmdlines if it has gone. One thread at a time.
 */
struct live_names;

/* @dir is the instance's folder. @catalog must outlive the result, which is NULL on failure. */
struct live_names *live_names__new(struct trace_catalog *catalog, const char *dir,
				   struct error *err);
void live_names__delete(struct live_names *names);

/* Call it before each batch of records: it lets old answers expire. */
void live_names__begin_round(struct live_names *names);

/* Makes sure that the catalog has the best name there is for @pid. Returns 0 or -ENOMEM. */
int live_names__look_up(struct live_names *names, s32 pid);

#endif /* XTOP_FTRACE_NAMES_H */
