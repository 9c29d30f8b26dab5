/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_SUMMARY_ORDER_H
#define XTOP_SCHED_SUMMARY_ORDER_H

#include "util/base/error.h"
#include "util/sched/summary.h"

/* Which rows of a table matter most, and which do not matter. */

#define ROW_ORDER_KEYS_MAX 8

/* Keys to sort by, of which the first counts most. Without any, the busiest row is first. */
struct row_order {
	u8 keys[ROW_ORDER_KEYS_MAX];
	u32 nr;
};

/* Replaces @order with the keys in @text, which has commas between them. */
int row_order__parse(struct row_order *order, const char *text, struct error *err);

/* Rows that tie stay in order of pid and tid. */
void thread_summary__sort_by(struct thread_summary *summary, const struct row_order *order);

/* The time in which it wanted a CPU or the disk. */
u64 thread_row__busy(const struct thread_row *row);

/* Whether @row did nothing but wait, apart from starting, ending and timeouts. */
bool thread_summary__is_idle(const struct thread_summary *summary, const struct thread_row *row);

/* The number of idle rows, or 0 if they hide nothing and are better shown. */
size_t thread_summary__nr_to_fold(const struct thread_summary *summary);

/*
 * A new summary with the processes of @threads as a tree, each row before its children, in
 * which siblings of one name share a row, and are in @order; or NULL.
 */
struct thread_summary *thread_summary__tree(const struct thread_summary *threads,
					    const struct row_order *order);

#endif /* XTOP_SCHED_SUMMARY_ORDER_H */
