/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_STACK_WRITER_H
#define XTOP_SCHED_STACK_WRITER_H

#include "util/output/json.h"
#include "util/profile/frames.h"

/* Stacks at locks: @depth ids of @frames, leaf first. Write errors stay in the file. */

/* The member "stack". */
void stack__write_json(const struct frames *frames, const u32 *stack, u32 depth, struct json *json);

/* At most @most frames, from the call into the lock's code on, with @separator between them. */
void stack__write_text(const struct frames *frames, const u32 *stack, u32 depth, u32 most,
		       const char *separator, FILE *out);

/* The function that called into the lock's code. The name is that of @frames, or a constant. */
const char *stack__locking_function(const struct frames *frames, const u32 *stack, u32 depth);

/* The members "address", which is null for 0, and @key, which is null without a @name. */
void lock__write_identity(u64 address, const char *key, const char *name, struct json *json);

/* Cuts the name to @columns, at most 60, and leaves the file out of that of a Python function. */
void frame__write_function(const struct frame *frame, int columns, FILE *out);

#endif /* XTOP_SCHED_STACK_WRITER_H */
