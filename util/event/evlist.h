/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_EVLIST_H
#define XTOP_EVENT_EVLIST_H

#include <linux/perf_event.h>
#include <linux/time64.h>
#include <linux/types.h>
#include <stdbool.h>

#include "util/base/array.h"
#include "util/base/idmap.h"

struct tep_event;
struct tep_handle;

/* Why a live session opened an event. Each of the three has rings of its own. */
enum evsel_use {
	EVSEL_RECORDED, /* it is a recording's, and serves whoever can use it */
	EVSEL_TRACKING,
	EVSEL_SAMPLES,
	EVSEL_WAITS,
};

#define NR_COPY_SIZES 3

/* The sizes that an event's copy of the stack can take, and which of them its samples have needed. */
struct copy_sizes {
	u32 bytes[NR_COPY_SIZES]; /* ascending */
	u64 needed[NR_COPY_SIZES];
};

/* config3 and config4, which follow the fields that every header's perf_event_attr has. */
#define NR_LATE_CONFIGS 2

/* One event that is sampled, or was. Its evlist owns it. */
struct evsel {
	struct perf_event_attr attr;
	u32 index;		  /* in the evlist */
	char *name;		  /* as perf prints it; never NULL */
	char *filter;		  /* --filter, or NULL */
	struct tep_event *format; /* of a tracepoint, or NULL */
	enum evsel_use use;
	struct copy_sizes *copy_sizes; /* borrowed; NULL unless the size follows the need */
	bool precise_max;	       /* :P, so attr.precise_ip may be lowered until it opens */
	bool default_rate;	       /* xtop has chosen its frequency, and may lower it */
	bool has_final_chains;	       /* as in a recording of ours: see callchain__read() */
	bool is_unwound;	       /* those were not found by frame pointers alone */
	bool any_core; /* a raw event that names no PMU, and so is for each kind of core */
	bool reads_counts; /* :S, so only the leader of its group samples, and reads the counts of all */
	u32 leader_distance; /* back to the leader of its group, or 0 */
	__u64 late_configs[NR_LATE_CONFIGS];
};

/* The nanoseconds between the samples of a clock event, or 0 for any other. */
static inline u64 event_attr__clock_period(const struct perf_event_attr *attr)
{
	if (attr->type != PERF_TYPE_SOFTWARE || attr->config > PERF_COUNT_SW_TASK_CLOCK ||
	    !attr->sample_period)
		return 0;
	return attr->freq ? NSEC_PER_SEC / attr->sample_freq : attr->sample_period;
}

/* Whether the samples of an event say where CPU time went, as those of a tracepoint do not. */
static inline bool event_attr__samples_cpu_time(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->config <= PERF_COUNT_SW_TASK_CLOCK;
	/* On hybrid machines, the upper half of the config names the kind of core. */
	return attr->type == PERF_TYPE_HARDWARE &&
	       ((u32)attr->config == PERF_COUNT_HW_CPU_CYCLES ||
		(u32)attr->config == PERF_COUNT_HW_REF_CPU_CYCLES);
}

/* Whether its samples list the latest branches, rather than the open calls or nothing. */
static inline bool event_attr__has_branches(const struct perf_event_attr *attr)
{
	return (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	       !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

#define BUILD_ID_MAX 20
#define EVLIST_NEAR_IDS 1024

/* A build id that a recording lists for a file. */
struct recorded_build_id {
	char *path;
	u8 id[BUILD_ID_MAX];
	u8 size;
	bool kernel;
};

/* Whose events a recording says that it holds. */
enum recorded_scope {
	RECORDED_UNTOLD,
	RECORDED_TASKS,
	RECORDED_CPUS,
};

/* The machine that the events come from. Strings are NULL where it is not known. */
struct perf_env {
	char *arch;
	char *os_release;
	char *hostname;
	char *perf_version, *cpu_desc, *cpuid, *cmdline; /* of a recording */
	u64 total_memory_kb;				 /* likewise; or 0 */
	u32 nr_cpus;
	u32 nr_online_cpus;			 /* of a recording */
	u64 first_sample_time, last_sample_time; /* of a recording that states them, else 0 */
	u64 file_written; /* of a recording in a file, on CLOCK_REALTIME; else 0 */
	u64 file_created; /* the same, if its file system keeps that */
	u64 planned_ns;	  /* of a recording whose command line ends in sleep SECONDS; else 0 */
	u32 file_owner;
	bool is_own;	/* xtop made the recording, which has extras that we can read */
	u32 first_wait; /* of such a one: the index of the first event that tells of its waits */
	enum recorded_scope scope;
	ARRAY(struct recorded_build_id) build_ids;
};

/*
 * The events of one session, and what it takes to decode their records. A source
 * fills it in; a piped recording goes on doing so between records. While a live
 * session runs, the env does not change, and the rest belongs to the processing thread.
 */
struct evlist {
	ARRAY(struct evsel *) evsels;
	struct idmap ids;	/* sample id -> evsel */
	struct tep_handle *tep; /* tracepoint formats, or NULL; owned */
	struct perf_env env;
	/* Of the ids, the latest for each remainder. The kernel counts them up, so that is most. */
	struct idmap_slot near_ids[EVLIST_NEAR_IDS];
};

struct evlist *evlist__new(void);
void evlist__delete(struct evlist *evlist);

/* Appends an event. A NULL @name is made from @attr. Returns NULL without memory. */
struct evsel *evlist__add(struct evlist *evlist, const struct perf_event_attr *attr,
			  const char *name);

/* Says that records with @id belong to @evsel. Returns 0 or -ENOMEM. */
int evlist__add_id(struct evlist *evlist, struct evsel *evsel, u64 id);
void evlist__remove_id(struct evlist *evlist, u64 id);

/* Deletes all but the first @nr events. Their ids must have been removed. */
void evlist__truncate(struct evlist *evlist, size_t nr);

/* Whether an event from the @first on has the modifier S. */
bool evlist__reads_counts(const struct evlist *evlist, size_t first);

/* Replaces the name of @evsel with a copy of @name. Returns 0 or -ENOMEM. */
int evsel__set_name(struct evsel *evsel, const char *name);

#endif /* XTOP_EVENT_EVLIST_H */
