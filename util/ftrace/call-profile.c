// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/call-profile.h"

#include <linux/kernel.h>
#include <linux/string.h>
#include <string.h>

#include "util/base/intern.h"
#include "util/ftrace/stack-format.h"

#define STACKS_MEMORY_MAX ((size_t)256 << 20)
/* Past this many calls that wait for their callers' names, those are given up on. */
#define WAITING_MAX (1U << 20)
/* The first frame of the profile. */
#define UNKNOWN 0

struct running_call {
	u32 frame;
	bool picked; /* it began in the times that count */
	u64 callees_ns;
};

struct ended_call {
	u32 frame;
	u16 depth;
	bool counts;
	u64 self_ns, total_ns;
};

struct thread_calls {
	ARRAY(struct running_call) running; /* by depth */
	ARRAY(struct ended_call) ended;	    /* callees before their callers */
	u32 nr_unknown;			    /* among the running */
	u32 origin;
	u64 losses; /* as of its last record */
	char comm[TRACE_COMM_BYTES];
};

/* A call of the function tracer, which its CPU's next record may give a whole stack. */
struct held_call {
	u32 frames[2];
	u32 origin;
	bool is_held;
};

struct call_profile {
	struct trace_catalog *catalog;
	const struct time_ranges *times;
	struct call_table table;
	struct stack_format stack;
	ARRAY(u32) frames; /* by the id of a function; UNKNOWN until it is needed */
	ARRAY(struct thread_calls) threads;
	struct intern held; /* by CPU */
	struct extent extent;
	u64 losses, last_loss;
	size_t nr_waiting;
	bool has_kind;
};

static s64 call_profile__add_frame(struct call_profile *calls, const char *name, u32 flags)
{
	const struct frame frame = { .function = name, .dso = "[kernel.kallsyms]", .flags = flags };
	struct frames *frames = profile__frames(calls->table.stacks);
	s64 id = frames__add(frames, &frame);

	while (id >= 0 && calls->table.rows.nr <= (u64)id)
		if (array__push(&calls->table.rows, (struct call_row){}))
			return -ENOMEM;
	if (id > UNKNOWN)
		calls->table.rows.items[id].name = frames__at(frames, id)->function;
	return id;
}

static s64 call_profile__frame(struct call_profile *calls, const struct traced_function *function)
{
	s64 id;

	while (calls->frames.nr <= function->id)
		if (array__push(&calls->frames, UNKNOWN))
			return -ENOMEM;
	id = calls->frames.items[function->id] ?:
		     call_profile__add_frame(calls, function->name, FRAME_KERNEL);
	if (id >= 0)
		calls->frames.items[function->id] = id;
	return id;
}

struct call_profile *call_profile__new(struct trace_catalog *catalog,
				       const struct time_ranges *times)
{
	struct call_profile *calls = calloc(1, sizeof(*calls));

	if (!calls)
		return NULL;
	calls->catalog = catalog;
	calls->times = times;
	calls->stack = stack_format__find(catalog, STACK_EVENT);
	calls->held = INTERN_INIT(struct held_call);
	calls->table.timed = true;
	calls->table.stacks = profile__new(PROFILE_CALL, "functions", NULL);
	if (!calls->table.stacks ||
	    call_profile__add_frame(calls, FRAME_NAME_UNKNOWN, FRAME_MARKER) != UNKNOWN) {
		call_profile__delete(calls);
		return NULL;
	}
	profile__set_limit(calls->table.stacks, STACKS_MEMORY_MAX);
	return calls;
}

void call_profile__delete(struct call_profile *calls)
{
	if (!calls)
		return;
	array__for_each(thread, &calls->threads) {
		array__exit(&thread->running);
		array__exit(&thread->ended);
	}
	array__exit(&calls->threads);
	array__exit(&calls->frames);
	intern__exit(&calls->held);
	array__exit(&calls->table.rows);
	profile__delete(calls->table.stacks);
	free(calls);
}

/* Adds @call, whose stack is @frames. Recursion adds to a function's total only once. */
static int call_profile__add(struct call_profile *calls, const struct ended_call *call,
			     const u32 *frames, u32 origin)
{
	struct call_row *row = &calls->table.rows.items[call->frame];
	const struct profile_sample sample = { .frames = frames,
					       .depth = call->depth + 1,
					       .origin = origin,
					       .count = call->counts,
					       .value = call->self_ns };
	bool is_outermost = true;

	for (u32 i = 1; i < sample.depth; i++)
		is_outermost &= frames[i] != call->frame;
	row->calls += call->counts;
	row->self_ns += call->self_ns;
	row->total_ns += is_outermost ? call->total_ns : 0;
	return call->counts ? profile__add(calls->table.stacks, &sample) : 0;
}

/* Taken from last to first, each of the ended calls comes after its callers. */
static int call_profile__flush(struct call_profile *calls, struct thread_calls *thread)
{
	u32 frames[CALL_DEPTH_MAX], *root = frames + CALL_DEPTH_MAX - 1;

	for (size_t depth = 0; depth < thread->running.nr; depth++)
		*(root - depth) = thread->running.items[depth].frame;
	calls->nr_waiting -= thread->ended.nr;
	while (thread->ended.nr) {
		const struct ended_call *call = &thread->ended.items[--thread->ended.nr];

		*(root - call->depth) = call->frame;
		if (call_profile__add(calls, call, root - call->depth, thread->origin))
			return -ENOMEM;
	}
	return 0;
}

/* Ends the innermost call of @thread, which was of @frame and took @ns in all. */
static int call_profile__pop(struct call_profile *calls, struct thread_calls *thread, u32 frame,
			     bool counts, u64 ns)
{
	const struct running_call *call = &thread->running.items[--thread->running.nr];
	u64 total = max(ns, call->callees_ns);
	const struct ended_call ended = { frame, thread->running.nr, counts,
					  total - call->callees_ns, total };

	thread->nr_unknown -= call->frame == UNKNOWN;
	if (thread->running.nr)
		thread->running.items[thread->running.nr - 1].callees_ns += total;
	if (!counts && !total && !thread->ended.nr)
		return 0;
	if (array__push(&thread->ended, ended))
		return -ENOMEM;
	if (++calls->nr_waiting < WAITING_MAX && thread->nr_unknown)
		return 0;
	return call_profile__flush(calls, thread);
}

/* Makes @thread @depth calls deep. Those that are dropped will not be seen to return. */
static int call_profile__set_depth(struct call_profile *calls, struct thread_calls *thread,
				   u32 depth)
{
	static const struct running_call unknown = { .frame = UNKNOWN };

	while (thread->running.nr > depth) {
		const struct running_call *call = &thread->running.items[thread->running.nr - 1];

		calls->table.unfinished += call->frame != UNKNOWN &&
					   (call->picked || call->callees_ns);
		if (call_profile__pop(calls, thread, call->frame, false, 0))
			return -ENOMEM;
	}
	for (; thread->running.nr < depth; thread->nr_unknown++)
		if (array__push(&thread->running, unknown))
			return -ENOMEM;
	return 0;
}

static int call_profile__return(struct call_profile *calls, struct thread_calls *thread, u32 frame,
				const struct trace_record *record)
{
	const struct trace_call *call = record->call;
	u64 start = record->time - min(call->duration_ns, record->time);
	u32 entered = call->depth < thread->running.nr ? thread->running.items[call->depth].frame :
							 UNKNOWN;
	struct call_row *row = &calls->table.rows.items[frame];
	bool counts;

	if ((entered != frame && entered != UNKNOWN &&
	     call_profile__set_depth(calls, thread, call->depth)) ||
	    call_profile__set_depth(calls, thread, call->depth + 1))
		return -ENOMEM;
	/* Of its time before a loss, its callees' part has been counted, and the rest is not known. */
	if (entered != frame)
		start = clamp(calls->last_loss, start, record->time);
	counts = time_ranges__touch(calls->times, start, record->time);
	if (counts)
		row->max_ns = max(row->max_ns, call->duration_ns);
	return call_profile__pop(calls, thread, frame, counts,
				 time_ranges__overlap(calls->times, start, record->time));
}

static struct thread_calls *call_profile__thread(struct call_profile *calls,
						 const struct trace_record *record)
{
	struct origin origin = ORIGIN_NAMED(record->comm);
	struct thread_calls *thread;
	s64 id;

	while (calls->threads.nr <= record->call->thread)
		if (array__push(&calls->threads, (struct thread_calls){}))
			return NULL;
	thread = &calls->threads.items[record->call->thread];
	if (thread->comm[0] && !strcmp(thread->comm, record->comm))
		return thread;
	origin.tid = record->pid;
	id = profile__add_origin(calls->table.stacks, &origin);
	thread->origin = id;
	strlcpy(thread->comm, record->comm, sizeof(thread->comm));
	return id < 0 ? NULL : thread;
}

static int call_profile__take_graph(struct call_profile *calls, struct thread_calls *thread,
				    u32 frame, const struct trace_record *record)
{
	const struct running_call call = { .frame = frame,
					   .picked = time_ranges__has(calls->times, record->time) };

	/* Any thread may have run on the CPU that lost events. */
	if (thread->losses != calls->losses && call_profile__set_depth(calls, thread, 0))
		return -ENOMEM;
	thread->losses = calls->losses;
	if (record->call->kind == CALL_RETURN)
		return call_profile__return(calls, thread, frame, record);
	return call_profile__set_depth(calls, thread, record->call->depth) ?:
		       array__push(&thread->running, call);
}

/* Names the kernel stack of @record from @leaf on. Returns its depth, or 0 if @leaf is not in it. */
static int call_profile__read_stack(struct call_profile *calls, const struct trace_record *record,
				    u32 leaf, u32 frames[CALL_DEPTH_MAX])
{
	u64 callers[CALL_DEPTH_MAX];
	u32 nr = stack_format__read(&calls->stack, record, callers, CALL_DEPTH_MAX);
	int depth = 0;

	for (u32 i = 0; i < nr; i++) {
		const struct address_entry *symbol = address_table__find(&calls->catalog->symbols,
									 callers[i]);
		s64 frame = symbol ? call_profile__add_frame(calls, symbol->text, FRAME_KERNEL) :
				     UNKNOWN;

		if (frame < 0)
			return frame;
		if (depth || frame == leaf)
			frames[depth++] = frame;
	}
	return depth;
}

/* @next is the record that follows on its CPU, or NULL. */
static int call_profile__release(struct call_profile *calls, struct held_call *held,
				 const struct trace_record *next)
{
	struct profile_sample sample = { .frames = held->frames,
					 .depth = ARRAY_SIZE(held->frames),
					 .origin = held->origin,
					 .count = 1,
					 .value = 1 };
	u32 frames[CALL_DEPTH_MAX];
	int depth = 0;

	if (!held->is_held)
		return 0;
	held->is_held = false;
	if (next && next->format && next->format == calls->stack.format)
		depth = call_profile__read_stack(calls, next, held->frames[0], frames);
	if (depth < 0)
		return depth;
	if (depth) {
		sample.frames = frames;
		sample.depth = depth;
	}
	calls->table.rows.items[held->frames[0]].calls++;
	return profile__add(calls->table.stacks, &sample);
}

static int call_profile__take_seen(struct call_profile *calls, const struct trace_record *record)
{
	struct held_call *held = intern__get(&calls->held, &record->cpu, sizeof(record->cpu));
	const struct trace_call *call = record->call;
	struct thread_calls *thread;
	s64 frame, caller;

	if (!held || call_profile__release(calls, held, record))
		return -ENOMEM;
	if (!call || call->kind != CALL_SEEN || !time_ranges__has(calls->times, record->time))
		return 0;
	thread = call_profile__thread(calls, record);
	frame = call_profile__frame(calls, call->function);
	caller = call_profile__frame(calls, call->caller);
	if (!thread || frame < 0 || caller < 0)
		return -ENOMEM;
	*held = (struct held_call){ { frame, caller }, thread->origin, true };
	return 0;
}

int call_profile__record(struct call_profile *calls, const struct trace_record *record)
{
	const struct trace_call *call = record->call;
	struct thread_calls *thread;
	s64 frame;

	if (!record->format) {
		calls->losses++;
		calls->last_loss = record->time;
	}
	/* Times and counts do not add up, so in a file of both tracers the first one wins. */
	if (call && !calls->has_kind) {
		calls->has_kind = true;
		calls->table.timed = call->kind != CALL_SEEN;
		calls->extent.start_ns = record->time;
	}
	if (call)
		calls->extent.end_ns = max(calls->extent.end_ns, record->time);
	if (!calls->table.timed)
		return call_profile__take_seen(calls, record);
	if (!call || call->kind == CALL_SEEN)
		return 0;
	thread = call_profile__thread(calls, record);
	frame = call_profile__frame(calls, call->function);
	return thread && frame >= 0 ? call_profile__take_graph(calls, thread, frame, record) :
				      -ENOMEM;
}

struct call_table *call_profile__finish(struct call_profile *calls, const struct health *health)
{
	struct profile_info *info = profile__info(calls->table.stacks);

	array__for_each(thread, &calls->threads)
		if (call_profile__set_depth(calls, thread, 0))
			return NULL;
	for (u32 id = 0; id < intern__nr(&calls->held); id++)
		if (call_profile__release(calls, intern__value(&calls->held, id), NULL))
			return NULL;
	if (!calls->table.timed) {
		info->kind = PROFILE_CPU;
		strlcpy(info->name, "calls", sizeof(info->name));
	}
	info->extent = time_ranges__narrow(calls->times, calls->extent);
	info->duration_ns = time_ranges__overlap(calls->times, info->extent.start_ns,
						 info->extent.end_ns);
	info->health = *health;
	return &calls->table;
}
