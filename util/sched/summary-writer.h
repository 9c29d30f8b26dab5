/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_SUMMARY_WRITER_H
#define XTOP_SCHED_SUMMARY_WRITER_H

#include "util/sched/times.h"
#include "util/base/intern.h"
#include "util/output/chrome-writer.h"

/* Summaries of threads for people and for programs. Write errors stay in @out. */

/* The table, who woke whom, and the scheduling latency. Returns 0 or -ENOMEM. */
int thread_summary__write_text(const struct thread_summary *summary, FILE *out);

/* With @name, only the rows of that name. */
void thread_summary__write_json(const struct thread_summary *summary, const char *name, FILE *out);

/* What to call a waker, or a row, in @buf if need be. It is untrusted text. */
const char *thread_id__label(const struct thread_id *id, char buf[THREAD_NAME_SIZE]);

/* States over time as trace-event JSON, written as they come. */
struct thread_chrome {
	struct chrome_writer writer;
	struct intern tracks; /* by tid */
};

/* Starts the document, and returns the observer that fills it. */
struct thread_observer thread_chrome__begin(struct thread_chrome *chrome, FILE *out);

/* Frees what it holds. With @health, it first ends the document. */
void thread_chrome__end(struct thread_chrome *chrome, const struct health *health);

#endif /* XTOP_SCHED_SUMMARY_WRITER_H */
