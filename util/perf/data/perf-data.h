/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_PERF_DATA_H
#define XTOP_PERF_DATA_PERF_DATA_H

#include "util/base/input.h"
#include "util/base/notes.h"
#include "util/event/sample.h"

/*
 * Reads what perf record wrote: a file, a pipe or the directory of --threads,
 * compressed or not, from a machine of either width and byte order. Memory does
 * not follow the size of the recording. It borrows the input and the notes, and
 * owns the evlist. One thread at a time.
 */
struct perf_data;
struct pool;

#define PERF_DATA_FILES_MAX 4096
/* The types of records that it knows are below this. */
#define PERF_DATA_TYPES 85

struct perf_data_record {
	const union perf_event *event; /* aligned to 8, and in our byte order */
	u64 time;		       /* 0 if it keeps its place in the file */
	u64 offset;
	const char *path;
};

/* Reads as far as the first record. Returns NULL on failure, as for a file of another kind. */
struct perf_data *perf_data__open(struct input *in, struct notes *notes, struct error *err);
void perf_data__close(struct perf_data *data);

struct evlist *perf_data__evlist(const struct perf_data *data);

/* From now on @pool, which it borrows, unpacks compressed records ahead. */
void perf_data__use_pool(struct perf_data *data, struct pool *pool);

/* Has @fn called before each record that changes the evlist. A negative result fails the read. */
void perf_data__before_changes(struct perf_data *data, int (*fn)(void *context), void *context);

/*
 * Returns 1 and the next record as written, valid until the next call, or 0 at the
 * end. It is the kernel's, an extra or a PERF_RECORD_FINISHED_ROUND. The rest of perf's own
 * records go into the evlist, and those of unknown type are skipped.
 */
int perf_data__next(struct perf_data *data, struct perf_data_record *record, struct error *err);

/* Whether any damage has been met, in which case a note says where. */
bool perf_data__damaged(const struct perf_data *data);

/* How many records of the kernel's were skipped, as their type is newer than this reader. */
u64 perf_data__nr_unknown(const struct perf_data *data);

/* How many records of @type, which is one of perf's own, have been read. */
u64 perf_data__nr_own(const struct perf_data *data, u32 type);

#endif /* XTOP_PERF_DATA_PERF_DATA_H */
