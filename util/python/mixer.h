/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_MIXER_H
#define XTOP_PYTHON_MIXER_H

#include "util/python/anchor.h"
#include "util/symbol/unwind.h"

/* Puts Python frames in the place of the interpreter's in one native stack. */

#define MIXED_DEPTH_MAX 1024

struct native_frame {
	u64 ip;
	u64 addr; /* in the interpreter's dso */
	enum {
		NATIVE_OTHER,
		NATIVE_TRAMPOLINE, /* JIT code */
		NATIVE_INTERPRETER,
		NATIVE_NAMELESS, /* in the interpreter too */
		NATIVE_EVAL,
	} kind;
	struct anchor anchor;
};

/* It is large, and can be used again. The caller fills the first part. */
struct mixer {
	struct python_image *image;
	struct python_codes *codes;
	const struct sightings *sightings;
	const struct unwind_sample *sample; /* with its frames */
	struct sampled sampled;
	struct bracket bracket;
	u64 gil;       /* the script address of a mark, if the thread waits for the GIL; else 0 */
	bool is_whole; /* the native stack; afterwards the mixed one */

	bool needs_more; /* of the C stack */

	struct native_frame natives[MIXED_DEPTH_MAX]; /* innermost first */
	u32 nr_natives;
	u32 nr_evals;
	const struct anchor *leaf; /* the innermost that names a function, or NULL */
	u64 mixed[MIXED_DEPTH_MAX + PYTHON_DEPTH_MAX]; /* outermost first */
	u32 nr_mixed;
	int depth; /* at which the next C frame begins in the snapshots, or -1 */
};

/* Rewrites the @nr @ips, leaf first, and returns how many there are then, at most @max. */
u32 mixer__mix(struct mixer *mixer, u64 *ips, u32 nr, u32 max);

#endif /* XTOP_PYTHON_MIXER_H */
