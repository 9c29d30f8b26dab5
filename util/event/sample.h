/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_SAMPLE_H
#define XTOP_EVENT_SAMPLE_H

#include <linux/types.h>
#include <perf/event.h>

#include "util/event/evlist.h"

/* PERF_RECORD_CALLCHAIN_DEFERRED and PERF_CONTEXT_USER_DEFERRED, which older headers lack. */
#define RECORD_CALLCHAIN_DEFERRED 22
#define CONTEXT_USER_DEFERRED ((u64)(-640))

/*
 * A decoded PERF_RECORD_SAMPLE, or the sample_id trailer of any other record. It
 * points into the record, which must be aligned to 8. A field that the record
 * lacks is 0 or NULL, except where a comment says otherwise.
 */
struct perf_sample {
	const struct evsel *evsel; /* NULL only for a record that is not a sample */
	u64 ip;
	u64 time;
	u64 period; /* else the event's fixed period */
	u64 id;
	u64 cgroup;
	s32 pid; /* else -1, as are tid and cpu */
	s32 tid;
	s32 cpu;
	u8 cpumode;	      /* PERF_RECORD_MISC_KERNEL, _USER, ... */
	bool has_final_chain; /* callchain__read() has made it */
	u32 raw_size;
	const void *raw;
	u64 nr_callchain;
	const u64 *callchain; /* leaf first, with PERF_CONTEXT_* markers */
	u64 nr_branches;
	const struct perf_branch_entry *branches;
	u64 user_regs_abi;
	const u64 *user_regs; /* one for each bit of attr.sample_regs_user */
	u64 user_stack_size;  /* the part that the kernel filled */
	const void *user_stack;
	u64 nr_read_values; /* PERF_SAMPLE_READ, where the counters come with their ids */
	const u64 *read_values;
};

/* The sample of a record that says nothing about itself. */
#define PERF_SAMPLE_EMPTY ((struct perf_sample){ .pid = -1, .tid = -1, .cpu = -1 })

struct sample_read_value {
	u64 value;
	u64 id;
};

/* Decodes @record. Returns 0, -EBADMSG if it is too short, or -ENOENT for a sample of no known event. */
int evlist__parse_sample(const struct evlist *evlist, const union perf_event *record,
			 struct perf_sample *sample);

/*
 * The time of @record, found without decoding the rest. It is 0 if there is none:
 * in a record of perf's own types, or one that evlist__parse_sample() refuses.
 */
u64 evlist__parse_time(const struct evlist *evlist, const union perf_event *record);

/* How many bytes into a sample of @evsel its time is, or 0 if it has none. */
size_t evsel__time_offset(const struct evsel *evsel);

/*
 * The event that @record belongs to, or NULL. With @swap, the body of the record
 * is in the other byte order.
 */
const struct evsel *evlist__record_evsel(const struct evlist *evlist,
					 const union perf_event *record, bool swap);

/* Whether the records of @evsel can be told from those of an event with @attr, by their ids. */
bool evsel__can_share_stream(const struct evsel *evsel, const struct perf_event_attr *attr);

/* The size of the sample_id trailer that ends each record of @evsel but its samples. */
size_t evsel__trailer_size(const struct evsel *evsel);

/* The @index'th of the sample's nr_read_values counters. */
struct sample_read_value perf_sample__read_value(const struct perf_sample *sample, u64 index);

#endif /* XTOP_EVENT_SAMPLE_H */
