/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_WAIT_FRAMES_H
#define XTOP_SESSION_HISTORY_WAIT_FRAMES_H

#include "util/profile/profile.h"

/* What is read from the named stack of a wait: @depth ids of @frames, leaf first. */

/*
 * How many frames at its leaf are the tracer's. With @scheduler it also counts those that every
 * wait passes through, which /proc leaves out of the stack of one that began before the run.
 */
u32 wait_frames__nr_hidden(const struct frames *frames, const u32 *stack, u32 depth,
			   bool scheduler);

/* The result of waiter_clue__of_functions() for its user frames. */
unsigned int wait_frames__clue(const struct frames *frames, const u32 *stack, u32 depth);

/* Copies it, with the syscall @id in place of its kernel frames. Returns the depth, or -ENOMEM. */
int wait_frames__end_in_syscall(struct frames *frames, const u32 *stack, u32 depth, u16 id,
				u32 copy[PROFILE_DEPTH_MAX]);

#endif /* XTOP_SESSION_HISTORY_WAIT_FRAMES_H */
