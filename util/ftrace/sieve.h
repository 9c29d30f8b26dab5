/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_SIEVE_H
#define XTOP_FTRACE_SIEVE_H

#include "util/event/ftrace/catalog.h"
#include "util/event/ftrace/filter.h"
#include "util/ftrace/selection.h"
#include "util/target/cpus.h"
#include "util/target/procfs.h"

/* Decides in user space which events are wanted. A zeroed one passes all. One thread at a time. */
struct trace_sieve {
	ARRAY(struct sieve_rule) rules; /* by the format's index; empty for no selection */
	const struct trace_catalog *catalog;
	bool kernel_filters;
	struct arena arena;

	bool wants_calls; /* those of the function tracers, and no event that is not selected */
	bool keeps_stacks;
	const struct trace_format *stacks[2];
	u8 passed[CPUS_MAX]; /* a bit for each level of interrupts: whether its last event did */

	bool by_thread;
	struct idmap threads;
	const struct trace_format *fork;
	struct tracepoint_field child;
};

struct sieve_rule {
	bool wanted;
	const struct trace_filter *filter;
};

/* Passes only the events of @selection. With @kernel_filters, its filters are applied already. */
int trace_sieve__select(struct trace_sieve *sieve, const struct trace_catalog *catalog,
			const struct trace_selection *selection, bool kernel_filters,
			struct notes *notes, struct error *err);

/* Passes only what happened in @threads, and in those that the trace shows them start. */
int trace_sieve__follow(struct trace_sieve *sieve, const struct trace_catalog *catalog,
			const struct pid_list *threads, struct error *err);

/* Passes a stack if it has passed the event that the stack is of. */
void trace_sieve__keep_stacks(struct trace_sieve *sieve, const struct trace_catalog *catalog);

/* Returns 1 if the event is wanted, 0 if not, or -ENOMEM. It is not, unless it is a @candidate. */
int trace_sieve__passes(struct trace_sieve *sieve, const struct trace_record *record,
			bool candidate);

void trace_sieve__exit(struct trace_sieve *sieve);

#endif /* XTOP_FTRACE_SIEVE_H */
