/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_SYNTHESIZE_H
#define XTOP_PERF_LIVE_SYNTHESIZE_H

#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/event/sample.h"

/*
 * Makes up, from /proc, the records that the kernel would have written for what
 * was there before the events opened. As in perf, their time and id are 0, and
 * their trailer has the layout of the first evsel. Each function stops at the
 * first failure of deliver(), and returns it.
 */
struct synthesizer {
	const struct evsel *evsel;
	struct notes *notes;
	int (*deliver)(void *ctx, const union perf_event *record);
	void *ctx;
};

/*
 * COMM for each thread of @pid, after a FORK if it @is_new to the receiver, and MMAP2
 * for its executable mappings. A process that has gone yields nothing.
 */
int synthesize__process(const struct synthesizer *synth, pid_t pid, bool is_new);

/* A COMM alone. */
int synthesize__comm(const struct synthesizer *synth, pid_t pid, pid_t tid, const char *comm);

/* The modules that the receiver has been told of. Zero it to begin with. */
struct known_modules {
	char uevents[24]; /* how many the kernel had sent at the last look */
	u64 digest;
};

/* MMAP for the kernel and each of its modules, and KSYMBOL for BPF programs. */
int synthesize__kernel(const struct synthesizer *synth, struct known_modules *known);

/* The kernel writes no record for a new module, so call this often. Without one it is cheap. */
int synthesize__new_modules(const struct synthesizer *synth, struct known_modules *known);

int synthesize__cgroups(const struct synthesizer *synth);

#endif /* XTOP_PERF_LIVE_SYNTHESIZE_H */
