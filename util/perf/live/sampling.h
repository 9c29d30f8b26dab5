/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_SAMPLING_H
#define XTOP_PERF_LIVE_SAMPLING_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/event/evlist.h"

#define SAMPLING_EVENTS_MAX 64
#define SAMPLING_DEFAULT_FREQUENCY 4000
#define SAMPLING_LEAST_FREQUENCY 50 /* that xtop lowers a default to */
#define SAMPLING_DEFAULT_STACK_SIZE 8192
/* A record has at most 64 KiB, and the rest of a sample must fit too. */
#define SAMPLING_LARGEST_STACK_SIZE 61440

enum call_graph {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_AUTO, /* the same, with a copy whose size follows what the samples need */
	CALL_GRAPH_LBR,
};

/* One -e, which may list several events, and the --filter that follows it or NULL. */
struct event_request {
	const char *spec;
	const char *filter;
};

/* What to sample and how. A plain value that borrows its strings; zero means the default. */
struct sampling_options {
	struct event_request events[SAMPLING_EVENTS_MAX];
	u32 nr_events;		    /* 0: cycles, or else cpu-clock */
	u64 frequency;		    /* -F */
	u64 default_frequency;	    /* without -F; a large or small machine may get less */
	u64 period;		    /* -c */
	u64 ring_size;		    /* -m, in bytes for each CPU */
	int realtime;		    /* -r: the reader's SCHED_FIFO priority */
	enum call_graph call_graph; /* -g, --call-graph */
	u32 stack_size;		    /* of CALL_GRAPH_DWARF */
	u32 max_stack;		    /* frames that the kernel walks, up to its own limit */
	bool no_call_graph;	    /* the user has said so */
	bool lasting;	    /* the rings are kept for long, so memory counts for more than depth */
	bool no_inherit;    /* do not follow new threads and children */
	bool sample_cpu;    /* always on unless the target is a set of tasks */
	bool sample_cgroup; /* with CGROUP records */

	/*
	 * Called for each event once the above is applied, to change its attr: ask for
	 * stacks or context_switch records (the event "dummy" has no samples), say.
	 */
	void (*configure)(struct evsel *evsel, void *ctx);
	void *configure_ctx;
};

/* Adds the events of @options to @evlist, each with the attr that it is first tried with. */
int sampling__add_events(const struct sampling_options *options, bool system_wide,
			 struct evlist *evlist, struct notes *notes, struct error *err);

/*
 * Lowers the default frequency in @attr until @nr_cpus busy CPUs are no more than xtop can
 * follow, and a ring of @ring_size does not fill at once. Returns whether it has changed.
 */
bool sampling__fit_frequency(struct perf_event_attr *attr, int nr_cpus, u64 ring_size);

/* Where the period is in a sample of @attr, which has one. */
u32 sampling__period_offset(const struct perf_event_attr *attr);

/* About how many samples of @attr a busy CPU takes in a second. */
u64 sampling__rate(const struct perf_event_attr *attr);

/* About how many bytes one sample of @attr takes. */
u64 sampling__sample_size(const struct perf_event_attr *attr);

/* About how many bytes a second a busy CPU writes for the events of @evlist from @first on. */
u64 sampling__data_rate(const struct evlist *evlist, u32 first);

#endif /* XTOP_PERF_LIVE_SAMPLING_H */
