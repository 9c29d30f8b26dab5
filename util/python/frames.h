/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_FRAMES_H
#define XTOP_PYTHON_FRAMES_H

#include "util/base/array.h"
#include "util/python/objects.h"

/* The frames that Python 3.11 and later keep in the heap, read while their thread runs on. */

#define PYTHON_DEPTH_MAX 2048

struct python_frame {
	u64 address;
	u64 code;
	u64 instruction;
	bool is_entry;	 /* it is the first of those that one C frame of the interpreter runs */
	bool is_running; /* it cannot be waiting for a call that has no C frame */
};

/* Outermost first. A zeroed struct is empty. */
struct python_frames {
	ARRAY(struct python_frame) all;
};

/*
 * The address of the PyThreadState of the thread that the process itself knows as @tid, or 0.
 * After a fork, some versions keep the id of the parent, which is then left in @tid.
 */
u64 python_thread_state__find(const struct python_memory *memory, u64 *tid, bool is_leader);

/* Returns 0, -ESTALE if @state is no longer that of @tid, or another negative errno. */
int python_frames__read(struct python_frames *frames, const struct python_memory *memory, u64 state,
			u64 tid);

/* How many of the outermost frames are the same calls in both, and had not returned in @a. */
size_t python_frames__common(const struct python_frames *a, const struct python_frames *b);

#endif /* XTOP_PYTHON_FRAMES_H */
