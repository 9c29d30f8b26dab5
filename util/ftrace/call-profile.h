/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_CALL_PROFILE_H
#define XTOP_FTRACE_CALL_PROFILE_H

#include "util/base/time-ranges.h"
#include "util/ftrace/call-table.h"
#include "util/ftrace/calls.h"

/*
 * Sums the calls of a trace by function and by stack. Those of function_graph weigh their
 * time, and those of the function tracer count one each. One thread at a time.
 *
 * A call counts when it returns, since only then is its time known. Its callers are usually
 * known by then. Under a threshold, or after a loss, they are named only by their own
 * returns, so the call waits for those.
 */
struct call_profile;

/* Only the part of a call that lies in @times counts. Both must outlive the result, or it is NULL. */
struct call_profile *call_profile__new(struct trace_catalog *catalog,
				       const struct time_ranges *times);
void call_profile__delete(struct call_profile *calls);

/* Takes each record and loss marker, in those times or not. Returns 0 or -ENOMEM. */
int call_profile__record(struct call_profile *calls, const struct trace_record *record);

/* Follows the last record. Returns the result, which it goes on owning, or NULL without memory. */
struct call_table *call_profile__finish(struct call_profile *calls, const struct health *health);

#endif /* XTOP_FTRACE_CALL_PROFILE_H */
