/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_READER_RULES_H
#define XTOP_GO_READER_RULES_H

#include "util/go/reader/runtime.h"

/* What the parts of struct go_runtime share. */

/* Orders the events of one goroutine or proc. It starts again in each generation. */
struct go_sequence {
	u64 generation;
	u64 number;
};

struct go_proc {
	u64 id;
	enum go_proc_status status;
	struct go_sequence sequence;
	u64 sweeper; /* the goroutine that is sweeping on it */
};

struct go_goroutine {
	enum go_state state;
	struct go_sequence sequence;
	const char *stw; /* the range in which it has stopped the world */
};

static inline int go_runtime__emit(struct go_runtime *runtime, u64 time, struct go_event *event)
{
	event->time = go_runtime__tick(runtime, time);
	if (runtime->sink.event && runtime->sink.event(runtime->sink.context, event))
		return error__nomem(runtime->err);
	return 0;
}

/* Fails because of an event that contradicts the model, as @what says. */
int go_runtime__reject(struct go_runtime *runtime, const struct go_thread *thread,
		       const char *what);

#define GO_RULE(name)                                                  \
	int go_rule__##name(struct go_runtime *runtime __maybe_unused, \
			    struct go_thread *thread __maybe_unused,   \
			    const struct go_wire_event *wire __maybe_unused)

/* Scheduling */
GO_RULE(proc_status);
GO_RULE(proc_start);
GO_RULE(proc_stop);
GO_RULE(proc_steal);
GO_RULE(status);
GO_RULE(create);
GO_RULE(create_syscall);
GO_RULE(start);
GO_RULE(stop);
GO_RULE(destroy);
GO_RULE(destroy_syscall);
GO_RULE(unblock);
GO_RULE(coroutine_switch);
GO_RULE(syscall_begin);
GO_RULE(syscall_end);
GO_RULE(syscall_end_blocked);

#endif /* XTOP_GO_READER_RULES_H */
