/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_TRACE_CHROME_H
#define XTOP_FTRACE_TRACE_CHROME_H

#include "util/base/intern.h"
#include "util/event/ftrace/printer.h"
#include "util/output/chrome-writer.h"

/*
 * Ftrace records as trace-event JSON. Each event is an instant on its thread, and each
 * call that function_graph saw return is a slice there.
 * A made-up process has a track for each CPU, with its losses and, from
 * sched_switch, a slice for each stretch that a thread ran. One thread at a time.
 */
struct trace_chrome {
	struct chrome_writer writer;
	struct trace_catalog *catalog;
	struct trace_printer *printer;
	const struct trace_format *sched_switch;
	struct tracepoint_field next_pid;
	struct intern threads; /* the ids that were seen */
	struct intern idlers;  /* the CPUs whose idle tasks have made calls */
	struct intern cpus;    /* what runs on each */
};

void trace_chrome__begin(struct trace_chrome *chrome, FILE *out, struct trace_catalog *catalog,
			 struct trace_printer *printer);

/* Returns 0 or -ENOMEM. */
int trace_chrome__record(struct trace_chrome *chrome, const struct trace_record *record);

/* Writes the names and the end of the document, and frees the tables. */
void trace_chrome__end(struct trace_chrome *chrome, const struct health *health);

#endif /* XTOP_FTRACE_TRACE_CHROME_H */
