/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_SUMMARY_WRITER_H
#define XTOP_SCHED_SUMMARY_WRITER_H

#include "util/base/intern.h"
#include "util/output/chrome-writer.h"
#include "util/sched/span.h"
#include "util/sched/summary.h"

/* Summaries of threads for people and for programs. Write errors stay in @out. */

/*
 * The table, who woke whom, and the scheduling latency. Unless it is to show @all, idle
 * rows share a line, and a tree is cut to a screenful. Returns 0 or -ENOMEM.
 */
int thread_summary__write_text(const struct thread_summary *summary, bool all, FILE *out);

void thread_summary__write_json(const struct thread_summary *summary, FILE *out);

/* States over time as trace-event JSON, written as they come. */
struct thread_chrome {
	struct chrome_writer writer;
	bool has_flows; /* an arrow leads from each waker to the thread that it woke */
	u64 nr_flows;
	struct intern tracks; /* by tid */
};

void thread_chrome__begin(struct thread_chrome *chrome, FILE *out);

/* A thread_span_fn, whose context is the struct thread_chrome. */
int thread_chrome__add(void *context, const struct thread_facts *facts,
		       const struct thread_span *span);

/* Frees what it holds. With @health, it first ends the document. */
void thread_chrome__end(struct thread_chrome *chrome, const struct health *health);

#endif /* XTOP_SCHED_SUMMARY_WRITER_H */
