/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_RECORDING_H
#define XTOP_PERF_DATA_RECORDING_H

#include <perf/event.h>

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/event/evlist.h"
#include "util/perf/data/perf-data.h"

/*
 * What a recording says about itself, shared by the parts of the reader. A file
 * says it in sections and a pipe in records, and both end up here. The format is
 * that of perf's Documentation/perf.data-file-format.txt.
 *
 * These functions fail only without memory, past a limit, or where no record
 * could be decoded. Other damage costs what the damaged part would have told.
 */
struct recording {
	const char *name;
	struct evlist *evlist;
	struct notes *notes;
	size_t time_offset; /* of all samples, if they agree and are to be sorted; else 0 */
	bool swap;	    /* it is in the other byte order */
	bool damaged;
	u64 nr_own[PERF_DATA_TYPES]; /* how many of perf's own records have been read, by type */
	/* Of the extras of a recording of ours. */
	u8 long_size;
	bool met_own_end;
	bool met_other_version;
};

#define RECORDING_EVENTS_MAX 16384
#define RECORDING_IDS_MAX (4 << 20)
#define RECORDING_BUILD_IDS_MAX (1 << 20)

enum recording_feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUDESC = 8,
	FEATURE_CPUID = 9,
	FEATURE_TOTAL_MEM = 10,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_GROUP_DESC = 17,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_BITS = 256,
};

/* A cursor over bytes of the recording, in its byte order. */
static inline struct cursor recording__cursor(const struct recording *rec, const void *data,
					      size_t size)
{
	struct cursor c = cursor__of(data, size);

	c.swap = rec->swap;
	return c;
}

/* Marks the recording as damaged, with a note that begins with its name. */
void recording__damage(struct recording *rec, const char *fmt, ...) __printf(2, 3);

/* Fails with -EBADMSG, because the recording is @what and nothing of it can be read. */
int recording__refuse(const struct recording *rec, const char *what, struct error *err);

/* Fails with -EFBIG, because the recording has more than @limit of @what. */
int recording__too_many(const struct recording *rec, const char *what, u64 limit,
			struct error *err);

/* Adds the event that has the perf_event_attr in @attr, of any size, and the ids in @ids. */
int recording__add_event(struct recording *rec, struct cursor attr, struct cursor ids,
			 struct error *err);

/* Names tracepoints from the table that perf wrote until 3.11. */
int recording__read_event_types(struct recording *rec, struct cursor c, struct error *err);

bool recording__uses_feature(u64 feature);
int recording__read_feature(struct recording *rec, u64 feature, struct cursor c, struct error *err);

/* Applies a record of one of perf's own types, whose header alone is in our byte order. */
int recording__read_record(struct recording *rec, const union perf_event *record,
			   struct error *err);

#endif /* XTOP_PERF_DATA_RECORDING_H */
