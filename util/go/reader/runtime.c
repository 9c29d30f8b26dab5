// SPDX-License-Identifier: GPL-2.0
/* The table of rules, and those for the garbage collector and the user's annotations. */
#include <inttypes.h>

#include "util/go/reader/rules.h"

/* What the thread must hold before a rule applies. */
enum {
	NEEDS_PROC = 1 << 0,
	NEEDS_GOROUTINE = 1 << 1,
	NEEDS_BOTH = NEEDS_PROC | NEEDS_GOROUTINE,
};

static const char assist_range[] = "GC mark assist";
static const char sweep_range[] = "GC incremental sweep";

int go_runtime__reject(struct go_runtime *runtime, const struct go_thread *thread, const char *what)
{
	return error__set(runtime->err, -EBADMSG, "thread %" PRId64 " %s", (s64)thread->id, what);
}

static int emit_range(struct go_runtime *runtime, u64 time, enum go_event_kind kind, u64 goroutine,
		      const char *name)
{
	struct go_event event = { .kind = kind, .goroutine = goroutine, .text = name };

	return go_runtime__emit(runtime, time, &event);
}

static GO_RULE(ignore)
{
	return 0;
}

static GO_RULE(gc)
{
	bool opens = wire->type == GO_WIRE_GC_BEGIN ||
		     (wire->type == GO_WIRE_GC_ACTIVE &&
		      runtime->generation->number == runtime->first_generation);

	if (runtime->gc_seen ? wire->args[0] != runtime->gc_sequence + 1 : !opens)
		return GO_NOT_YET;
	runtime->gc_seen = true;
	runtime->gc_sequence = wire->args[0];
	return 0;
}

static GO_RULE(stop_the_world)
{
	struct go_goroutine *goroutine = idmap__get(&runtime->goroutines, thread->goroutine);
	bool begins = wire->type == GO_WIRE_STW_BEGIN;
	const char *name;

	if (!goroutine || begins == (goroutine->stw != NULL))
		return go_runtime__reject(runtime, thread, "stops or starts the world twice");
	name = goroutine->stw ?:
		       go_tables__string(&runtime->generation->tables, wire->args[0], GO_STRING_STW,
					 runtime->err);
	if (!name)
		return error__code(runtime->err);
	goroutine->stw = begins ? name : NULL;
	return emit_range(runtime, wire->time, begins ? GO_EVENT_RANGE_BEGIN : GO_EVENT_RANGE_END,
			  thread->goroutine, name);
}

static GO_RULE(assist)
{
	bool begins = wire->type == GO_WIRE_ASSIST_BEGIN;

	return emit_range(runtime, wire->time, begins ? GO_EVENT_RANGE_BEGIN : GO_EVENT_RANGE_END,
			  thread->goroutine, assist_range);
}

static GO_RULE(assist_active)
{
	return emit_range(runtime, wire->time, GO_EVENT_RANGE_ACTIVE, wire->args[0], assist_range);
}

/* A sweep belongs to a proc. It counts for a goroutine that is there at both ends. */
static GO_RULE(sweep_begin)
{
	bool begins = wire->type == GO_WIRE_SWEEP_BEGIN;
	struct go_proc *proc = begins ? thread->proc : idmap__get(&runtime->procs, wire->args[0]);

	if (!proc)
		return go_runtime__reject(runtime, thread, "sweeps on an unknown proc");
	if (thread->goroutine == GO_NONE)
		return 0;
	proc->sweeper = thread->goroutine;
	return emit_range(runtime, wire->time,
			  begins ? GO_EVENT_RANGE_BEGIN : GO_EVENT_RANGE_ACTIVE, thread->goroutine,
			  sweep_range);
}

static GO_RULE(sweep_end)
{
	u64 sweeper = thread->proc->sweeper;

	thread->proc->sweeper = GO_NONE;
	if (sweeper == GO_NONE || sweeper != thread->goroutine)
		return 0;
	return emit_range(runtime, wire->time, GO_EVENT_RANGE_END, sweeper, sweep_range);
}

static int emit_annotation(struct go_runtime *runtime, const struct go_thread *thread,
			   const struct go_wire_event *wire, enum go_event_kind kind,
			   const u64 *name)
{
	struct go_event event = { .kind = kind,
				  .goroutine = thread->goroutine,
				  .task = wire->args[0] };

	if (name) {
		event.text = go_tables__string(&runtime->generation->tables, *name, GO_STRING_NAME,
					       runtime->err);
		if (!event.text)
			return error__code(runtime->err);
	}
	return go_runtime__emit(runtime, wire->time, &event);
}

static GO_RULE(task_begin)
{
	return emit_annotation(runtime, thread, wire, GO_EVENT_TASK_BEGIN, &wire->args[2]);
}

static GO_RULE(task_end)
{
	return emit_annotation(runtime, thread, wire, GO_EVENT_TASK_END, NULL);
}

static GO_RULE(region)
{
	bool begins = wire->type == GO_WIRE_REGION_BEGIN;

	return emit_annotation(runtime, thread, wire,
			       begins ? GO_EVENT_REGION_BEGIN : GO_EVENT_REGION_END,
			       &wire->args[1]);
}

static GO_RULE(log)
{
	const struct go_tables *tables = &runtime->generation->tables;

	if (go_tables__check_string(tables, wire->args[1], runtime->err) ||
	    go_tables__check_string(tables, wire->args[2], runtime->err))
		return error__code(runtime->err);
	return emit_annotation(runtime, thread, wire, GO_EVENT_LOG, NULL);
}

const struct go_rule go_rules[256] = {
	[GO_WIRE_PROCS_CHANGE] = { go_rule__ignore, 2, NEEDS_BOTH },
	[GO_WIRE_PROC_START] = { go_rule__proc_start, 2, 0 },
	[GO_WIRE_PROC_STOP] = { go_rule__proc_stop, 0, NEEDS_PROC },
	[GO_WIRE_PROC_STEAL] = { go_rule__proc_steal, 3, 0 },
	[GO_WIRE_PROC_STATUS] = { go_rule__proc_status, 2, 0 },
	[GO_WIRE_CREATE] = { go_rule__create, 3, NEEDS_PROC },
	[GO_WIRE_CREATE_SYSCALL] = { go_rule__create_syscall, 1, 0 },
	[GO_WIRE_START] = { go_rule__start, 2, 0 },
	[GO_WIRE_DESTROY] = { go_rule__destroy, 0, NEEDS_BOTH },
	[GO_WIRE_DESTROY_SYSCALL] = { go_rule__destroy_syscall, 0, NEEDS_GOROUTINE },
	[GO_WIRE_STOP] = { go_rule__stop, 2, NEEDS_BOTH },
	[GO_WIRE_BLOCK] = { go_rule__stop, 2, NEEDS_BOTH },
	[GO_WIRE_UNBLOCK] = { go_rule__unblock, 3, 0 },
	[GO_WIRE_SYSCALL_BEGIN] = { go_rule__syscall_begin, 2, NEEDS_BOTH },
	[GO_WIRE_SYSCALL_END] = { go_rule__syscall_end, 0, NEEDS_BOTH },
	[GO_WIRE_SYSCALL_END_BLOCKED] = { go_rule__syscall_end_blocked, 0, NEEDS_GOROUTINE },
	[GO_WIRE_STATUS] = { go_rule__status, 3, 0 },
	[GO_WIRE_STW_BEGIN] = { go_rule__stop_the_world, 2, NEEDS_BOTH },
	[GO_WIRE_STW_END] = { go_rule__stop_the_world, 0, NEEDS_BOTH },
	[GO_WIRE_GC_ACTIVE] = { go_rule__gc, 1, 0 },
	[GO_WIRE_GC_BEGIN] = { go_rule__gc, 2, 0 },
	[GO_WIRE_GC_END] = { go_rule__gc, 1, 0 },
	[GO_WIRE_SWEEP_ACTIVE] = { go_rule__sweep_begin, 1, 0 },
	[GO_WIRE_SWEEP_BEGIN] = { go_rule__sweep_begin, 1, NEEDS_PROC },
	[GO_WIRE_SWEEP_END] = { go_rule__sweep_end, 2, NEEDS_PROC },
	[GO_WIRE_ASSIST_ACTIVE] = { go_rule__assist_active, 1, 0 },
	[GO_WIRE_ASSIST_BEGIN] = { go_rule__assist, 1, NEEDS_BOTH },
	[GO_WIRE_ASSIST_END] = { go_rule__assist, 0, NEEDS_BOTH },
	[GO_WIRE_HEAP_ALLOC] = { go_rule__ignore, 1, NEEDS_PROC },
	[GO_WIRE_HEAP_GOAL] = { go_rule__ignore, 1, NEEDS_PROC },
	[GO_WIRE_LABEL] = { go_rule__ignore, 1, NEEDS_BOTH },
	[GO_WIRE_TASK_BEGIN] = { go_rule__task_begin, 4, NEEDS_BOTH },
	[GO_WIRE_TASK_END] = { go_rule__task_end, 2, NEEDS_BOTH },
	[GO_WIRE_REGION_BEGIN] = { go_rule__region, 3, NEEDS_BOTH },
	[GO_WIRE_REGION_END] = { go_rule__region, 3, NEEDS_BOTH },
	[GO_WIRE_LOG] = { go_rule__log, 4, NEEDS_BOTH },
	[GO_WIRE_SWITCH] = { go_rule__coroutine_switch, 2, NEEDS_BOTH },
	[GO_WIRE_SWITCH_DESTROY] = { go_rule__coroutine_switch, 2, NEEDS_BOTH },
	[GO_WIRE_CREATE_BLOCKED] = { go_rule__create, 3, NEEDS_PROC },
	[GO_WIRE_STATUS_STACK] = { go_rule__status, 4, 0 },
	[GO_WIRE_SPAN] = { go_rule__ignore, 3, 0 },
	[GO_WIRE_SPAN_ALLOC] = { go_rule__ignore, 3, 0 },
	[GO_WIRE_SPAN_FREE] = { go_rule__ignore, 1, 0 },
	[GO_WIRE_OBJECT] = { go_rule__ignore, 2, 0 },
	[GO_WIRE_OBJECT_ALLOC] = { go_rule__ignore, 2, 0 },
	[GO_WIRE_OBJECT_FREE] = { go_rule__ignore, 1, 0 },
	[GO_WIRE_GOROUTINE_STACK] = { go_rule__ignore, 2, 0 },
	[GO_WIRE_GOROUTINE_STACK_ALLOC] = { go_rule__ignore, 2, 0 },
	[GO_WIRE_GOROUTINE_STACK_FREE] = { go_rule__ignore, 1, 0 },
};

int go_runtime__apply(struct go_runtime *runtime, struct go_thread *thread,
		      const struct go_wire_event *wire)
{
	const struct go_rule *rule = &go_rules[wire->type];
	u8 holds = (thread->proc ? NEEDS_PROC : 0) |
		   (thread->goroutine != GO_NONE ? NEEDS_GOROUTINE : 0);
	u64 before = runtime->now;
	int ret;

	if (rule->needs & ~holds)
		return go_runtime__reject(runtime, thread, "acts without a proc or a goroutine");
	ret = rule->apply(runtime, thread, wire);
	if (!ret && runtime->now == before)
		go_runtime__tick(runtime, wire->time);
	/* The batches of no thread report on others, and hold nothing. */
	if (thread->id == GO_NONE)
		*thread = (struct go_thread){ .id = GO_NONE, .goroutine = GO_NONE };
	return ret;
}

struct go_thread *go_runtime__thread(struct go_runtime *runtime, u64 id)
{
	struct go_thread *thread = idmap__get(&runtime->threads, id);

	if (thread)
		return thread;
	thread = arena__alloc(&runtime->arena, sizeof(*thread));
	if (!thread || idmap__set(&runtime->threads, id, thread))
		return NULL;
	*thread = (struct go_thread){ .id = id, .goroutine = GO_NONE };
	return thread;
}

int go_runtime__begin(struct go_runtime *runtime, struct go_generation *generation,
		      struct error *err)
{
	struct go_event sync = { .kind = GO_EVENT_SYNC, .wall_time = generation->wall_time };

	runtime->generation = generation;
	runtime->err = err;
	if (!runtime->first_generation)
		runtime->first_generation = generation->number;
	return go_runtime__emit(runtime, generation->start_time, &sync);
}

int go_runtime__end(struct go_runtime *runtime, struct error *err)
{
	struct go_event sync = { .kind = GO_EVENT_SYNC };

	runtime->err = err;
	return go_runtime__emit(runtime, runtime->now, &sync);
}

void go_runtime__exit(struct go_runtime *runtime)
{
	idmap__for_each(slot, &runtime->goroutines)
		free(slot->value);
	idmap__exit(&runtime->goroutines);
	idmap__exit(&runtime->procs);
	idmap__exit(&runtime->threads);
	arena__exit(&runtime->arena);
}
