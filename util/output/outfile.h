/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_OUTPUT_OUTFILE_H
#define XTOP_OUTPUT_OUTFILE_H

#include <stdio.h>

#include "util/base/error.h"
#include "util/output/destination.h"

/*
 * Where a result goes: standard output, or a file that is replaced only once the
 * new content is whole. Writers use plain stdio and ignore its errors, which
 * outfile__flush() and outfile__commit() report. One thread at a time.
 */
struct outfile {
	FILE *file;
	const char *path; /* borrowed; NULL for standard output */
	struct destination dest;
	char temp[NAME_MAX + 1]; /* in @dest.dir; empty when writing in place, as to a pipe */
	int failure;		 /* of the first flush that failed */
	const char *option;
};

/*
 * Creates a file for a result, which only the invoker may read, and fails if @name
 * exists. Returns a descriptor, or -1 with errno set. Any thread may call.
 */
int outfile__create(int dir, const char *name);

/* Whether a result for @path would share its file with standard output. */
bool outfile__is_stdout(const char *path);

/*
 * Opens @path, unless destination.h refuses it; NULL or "-" is standard output.
 * Advice says to name a file with @option.
 */
int outfile__open_by(struct outfile *out, const char *path, const char *option, struct error *err);

static inline int outfile__open(struct outfile *out, const char *path, struct error *err)
{
	return outfile__open_by(out, path, "-o FILE", err);
}

/* The same for a perf.data, which may take the place of another. That is then kept as FILE.old. */
int outfile__open_recording(struct outfile *out, const char *path, struct error *err);

/* Puts the file in place now, and leaves it open: what is written then outlasts a crash. */
int outfile__publish(struct outfile *out, struct error *err);

/* Pushes out what was written, and fails if any write has failed. */
int outfile__flush(struct outfile *out, struct error *err);

/* Flushes, puts the file in place and closes. On failure the old file stays: discard then. */
int outfile__commit(struct outfile *out, struct error *err);

/*
 * For a capture that has failed with @err: keeps its whole lines, under the file's
 * name if that is free and else beside it, and adds to @err where. Discard then.
 */
void outfile__salvage(struct outfile *out, struct error *err);

/* The same for a recording, all of which is kept as FILE.partial. */
void outfile__keep_part(struct outfile *out, struct error *err);

/* Closes and leaves the old file. It does nothing after a commit or on a zeroed struct. */
void outfile__discard(struct outfile *out);

struct stamped_path {
	char text[PATH_MAX];
};

/* @path and the local time, in the form of perf record --switch-output, as a name that is free. */
struct stamped_path stamped_path__of(const char *path);

#endif /* XTOP_OUTPUT_OUTFILE_H */
