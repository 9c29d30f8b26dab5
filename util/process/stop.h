/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROCESS_STOP_H
#define XTOP_PROCESS_STOP_H

#include "util/process/finishers.h"
#include "util/process/record-file.h"

struct stop_options {
	int signal;
	u64 timeout_ns;	   /* counted from the last signal that is sent */
	u64 kill_after_ns; /* when to follow up with SIGKILL, or 0 for never */
	bool dry_run;
};

enum stop_outcome {
	STOP_LISTED, /* in a dry run */
	STOP_STOPPED,
	STOP_KILLED, /* it outlasted kill_after_ns */
	STOP_SURVIVED,
	STOP_DENIED,
};

struct stop_result {
	const struct process *process;
	enum stop_outcome outcome;
	struct record_file file;
	bool may_be_held_up; /* by a stopped child: it was stopped itself, or is a recorder */
};

/* The ending of a set of processes, which it borrows. Zero it, and fill in the options. */
struct stop {
	struct stop_options options;
	struct processes everyone; /* from the lookup, to find the finishers in */
	struct finishers finishers;
	ARRAY(struct stop_result) results;
	bool interrupted; /* through the host's cancel_fd */
};

/*
 * Signals all of @processes, waits for them and their finishers, and gives each a
 * result. It fails only if the host does: survivors are for stop__verdict().
 */
int stop__run(struct stop *stop, struct process_host *host, struct processes *processes,
	      struct error *err);

/* Fails, naming them, if any process survived or could not be signalled. */
int stop__verdict(const struct stop *stop, struct error *err);
void stop__exit(struct stop *stop);

/* The number of a signal written as INT, sigint, 2 or RTMIN+1, or -EINVAL. */
int signal__parse(const char *text);

#endif /* XTOP_PROCESS_STOP_H */
