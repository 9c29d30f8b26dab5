/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_ANCHOR_H
#define XTOP_PYTHON_ANCHOR_H

#include "util/python/image.h"
#include "util/python/sightings.h"

/*
 * What a sample itself tells of the Python frame that a C frame of the interpreter was running.
 * It is of the sample's own instant.
 */
struct anchor {
	u64 instruction;	 /* the interpreter's pointer; 0 if it was not found */
	u64 line;		 /* a script address; 0 if not even the function is known */
	u64 frame;		 /* the address of the Python frame, or 0 */
	const struct call *call; /* or NULL */
};

/* One frame of _PyEval_EvalFrameDefault(). */
struct eval_frame {
	const struct unwind_arch *arch;
	const struct registers *regs;
	const struct stack_copy *stack;
	u64 addr;	     /* of its pc, in the dso */
	bool is_interrupted; /* all of its registers are right */
};

struct anchor anchor__find(const struct eval_frame *frame, struct python_image *image,
			   struct python_codes *codes, const struct sightings *sightings,
			   struct sampled sampled);

#endif /* XTOP_PYTHON_ANCHOR_H */
