/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_READER_STACK_READER_H
#define XTOP_PROFILE_READER_STACK_READER_H

#include "util/base/input.h"
#include "util/base/notes.h"
#include "util/base/source-kind.h"
#include "util/profile/profile.h"

/* The most that a file may hold once it is unpacked. */
#define STACK_FILE_SIZE_MAX ((u64)1 << 30)
/* The most digits that a weight keeps after its point. */
#define STACK_DECIMALS_MAX 15

/*
 * Reads a pprof or a folded file, and hands over its stacks one by one. Fill in the
 * first group of members, which it borrows, and zero the rest. One thread at a time.
 */
struct stack_reader {
	struct frames *frames; /* is given the frames, which all have a function and an object */
	const char *type;      /* the sample type of a pprof file; NULL is the file's default */
	bool lines;	       /* frames carry file, line and build id */
	bool no_inlines;       /* inlined code counts for the function that holds it */
	struct notes *notes;
	/* These return 0 or -ENOMEM. The first comes once, when @info is known; it may be NULL. */
	int (*begin)(struct stack_reader *reader);
	/* No stack is empty, and every origin has a name. Neither lasts beyond the call. */
	int (*add)(struct stack_reader *reader, const struct origin *origin,
		   const struct profile_sample *sample);

	struct profile_info info;
	bool has_counts; /* the counts are numbers of samples or waits, and not made up */

	/* The readers' own. */
	u64 count, value;
	u64 nr_cut;
};

/* Reads the whole of @in, which is of @kind, one of SOURCES_OF_STACKS. */
int stack_reader__read(struct stack_reader *reader, struct input *in, enum source_kind kind,
		       struct error *err);

/* For the readers of the two formats. */

int stack_reader__read_pprof(struct stack_reader *reader, struct input *in, struct error *err);
int stack_reader__read_folded(struct stack_reader *reader, struct input *in, struct error *err);

/* Fails if @in has been read past STACK_FILE_SIZE_MAX, or would be after @more bytes. */
int stack_reader__check_size(const struct input *in, u64 more, struct error *err);

/* Passes on a stack of any @depth, whose first PROFILE_DEPTH_MAX @frames it may change. */
int stack_reader__emit(struct stack_reader *reader, const struct origin *origin, u32 *frames,
		       size_t depth, u64 count, u64 value);

#endif /* XTOP_PROFILE_READER_STACK_READER_H */
