/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_WRITER_H
#define XTOP_PERF_DATA_WRITER_H

#include <stdio.h>

#include "util/base/error.h"
#include "util/base/extent.h"
#include "util/event/evlist.h"

/*
 * Writes a perf.data: its header and sections, around records that the caller has made.
 * A file has a data size of 0 until it is finished, so one that is cut short reads as that.
 * It borrows the stream and all that it is given, and leaves errors of writing in the stream.
 * One thread at a time.
 */
struct perf_writer;

/* The event that has RECORDED_ID() of its index. */
struct written_event {
	struct perf_event_attr attr;
	const char *name;
	const struct tep_event *format; /* of a tracepoint, which is read again from tracefs */
	unsigned int flags;		/* EXTRA_EVENT_* */
	u32 leader_distance;		/* back to the leader of its group, or 0 */
};

struct written_events {
	struct written_event *items;
	size_t nr;
	size_t cap;
};

struct perf_writer_options {
	bool pipe; /* the stream cannot seek */
	bool compress;
};

/* Writes the header. The events from @first_wait on are for waits. NULL on failure. */
struct perf_writer *perf_writer__new(FILE *out, const struct perf_writer_options *options,
				     const struct perf_env *env,
				     const struct written_events *events, u32 first_wait,
				     struct error *err);
void perf_writer__delete(struct perf_writer *writer);

/* These return 0 or -ENOMEM. */

/* Writes @size bytes of whole records. */
int perf_writer__records(struct perf_writer *writer, const void *records, size_t size);

/* Says that no later record is older than those so far, and pushes them out. */
int perf_writer__end_round(struct perf_writer *writer);
int perf_writer__build_id(struct perf_writer *writer, const char *path, const u8 *id, u8 size,
			  bool kernel);

/* @samples is the time from the first sample to the last. */
int perf_writer__finish(struct perf_writer *writer, struct extent samples);

/* How many bytes have been written. */
u64 perf_writer__size(const struct perf_writer *writer);

#endif /* XTOP_PERF_DATA_WRITER_H */
