/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_WORKLOAD_H
#define XTOP_TARGET_WORKLOAD_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#include "util/base/array.h"
#include "util/base/error.h"

struct workload_options {
	bool no_terminal_input;	  /* a standard input that is a terminal becomes /dev/null */
	bool output_to_stderr;	  /* standard output is kept for the result */
	bool (*had_ctrl_c)(void); /* whether the terminal has interrupted us; may be NULL */
};

struct workload_relative {
	pid_t pid;
	int pidfd;
};

/*
 * The command of `-- COMMAND`: a child that is held before its exec, so that
 * events can be attached first. One thread at a time.
 */
struct workload {
	const char *name;
	struct workload_options options;
	pid_t pid;   /* 0 once it is reaped */
	int control; /* releases it and reports a failed exec; -1 once it is released */
	int status;  /* as a shell gives it, once it is reaped */
	bool stopped;
	int sent;				/* the signal with which we asked it to end, or 0 */
	ARRAY(struct workload_relative) family; /* it and its descendants, when it was stopped */
};

/*
 * Forks the child. Call it before any thread starts and before any limit is
 * raised. @argv ends with NULL, and is borrowed.
 */
int workload__prepare(struct workload *workload, const char *const *argv,
		      const struct workload_options *options, struct error *err);

/* Lets the child go on, and returns once its exec has succeeded or failed. */
int workload__release(struct workload *workload, struct error *err);

/*
 * If the child still runs, asks it and its descendants to end, with SIGTERM unless
 * Ctrl-C has asked them already. It asks once, and does not wait. A child that was
 * never released ends without its exec.
 */
void workload__stop(struct workload *workload);

/* Stops, and waits for them up to a @deadline on clock__now(). Returns one that is left, or 0. */
pid_t workload__wait(struct workload *workload, u64 deadline);

/* Sends SIGKILL to those that are left after a wait, and to their descendants. */
void workload__kill(struct workload *workload);

/* Stops, waits however long it takes, and reaps. Dying of our SIGTERM counts as status 0. */
void workload__finish(struct workload *workload);

#endif /* XTOP_TARGET_WORKLOAD_H */
