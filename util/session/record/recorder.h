/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_RECORD_RECORDER_H
#define XTOP_SESSION_RECORD_RECORDER_H

#include "util/session/record/tape.h"
#include "util/session/session.h"

/*
 * Writes the tape of a live session as a perf.data, with the names of its addresses ahead of
 * the records that need them. It reads and writes files on the caller's thread, while the run
 * goes on. It borrows the session and the stream, and leaves errors of writing in the stream.
 * One thread at a time, though a session may have several.
 */
struct recorder;

struct recorder *recorder__new(struct session *session, FILE *out,
			       const struct perf_writer_options *options);
void recorder__delete(struct recorder *recorder);

/* Writes what the tape has, and the first time the header too. */
int recorder__write(struct recorder *recorder, struct error *err);

/* Writes all up to now, and completes the file. */
int recorder__finish(struct recorder *recorder, struct error *err);

/* What has been written so far. */
struct recorded {
	struct extent extent;
	u64 size;
	bool is_short; /* as in a struct reel */
};

struct recorded recorder__recorded(const struct recorder *recorder);

/* As session__stop(). From then on, names are waited for: those of a JVM, and downloads. */
int session__stop_for_recording(struct session *session, struct error *err);

/* The tape of @session, or NULL. */
struct tape *session__tape(const struct session *session);

/* Writes the recent past that @session keeps on a tape. @recorded may be NULL. */
int session__dump(struct session *session, FILE *out, const struct perf_writer_options *options,
		  struct recorded *recorded, struct error *err);

/* The same to the file @path, which a failure to write leaves as a part. */
int session__dump_to(struct session *session, const char *path, bool compress,
		     struct recorded *recorded, struct error *err);

#endif /* XTOP_SESSION_RECORD_RECORDER_H */
