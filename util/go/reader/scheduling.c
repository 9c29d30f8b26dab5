// SPDX-License-Identifier: GPL-2.0
/* The events that move goroutines and procs between states and threads. */
#include "util/go/reader/rules.h"

static struct go_sequence sequence_at(const struct go_runtime *runtime, u64 number)
{
	return (struct go_sequence){ runtime->generation->number, number };
}

/* Moves @sequence on to @number, if that is its next. */
static bool sequence_step(const struct go_runtime *runtime, struct go_sequence *sequence,
			  u64 number)
{
	if (sequence->generation != runtime->generation->number || number != sequence->number + 1)
		return false;
	sequence->number = number;
	return true;
}

static int emit_proc_idle(struct go_runtime *runtime, const struct go_proc *proc, u64 time)
{
	struct go_event event = { .kind = GO_EVENT_PROC_IDLE, .proc = proc->id };

	return go_runtime__emit(runtime, time, &event);
}

GO_RULE(proc_status)
{
	struct go_proc *proc = idmap__get(&runtime->procs, wire->args[0]);
	u64 status = wire->args[1];

	if (status < GO_PROC_RUNNING || status > GO_PROC_ABANDONED)
		return go_runtime__reject(runtime, thread, "gives a proc an unknown status");
	if (!proc) {
		proc = arena__alloc(&runtime->arena, sizeof(*proc));
		if (!proc || idmap__set(&runtime->procs, wire->args[0], proc))
			return error__nomem(runtime->err);
		*proc = (struct go_proc){ .id = wire->args[0],
					  .status = status,
					  .sweeper = GO_NONE };
	}
	/* A thread that is about to steal a proc does not know who has it, but the model does. */
	if (proc->status != status &&
	    (status != GO_PROC_ABANDONED || proc->status != GO_PROC_SYSCALL))
		return go_runtime__reject(runtime, thread, "contradicts the status of a proc");
	proc->sequence = sequence_at(runtime, 0);
	if (status == GO_PROC_RUNNING || status == GO_PROC_SYSCALL)
		thread->proc = proc;
	return 0;
}

GO_RULE(proc_start)
{
	struct go_proc *proc = idmap__get(&runtime->procs, wire->args[0]);

	/* A thread that still has a proc is waiting for it to be stolen. */
	if (!proc || proc->status != GO_PROC_IDLE || thread->proc ||
	    !sequence_step(runtime, &proc->sequence, wire->args[1]))
		return GO_NOT_YET;
	proc->status = GO_PROC_RUNNING;
	thread->proc = proc;
	return 0;
}

GO_RULE(proc_stop)
{
	struct go_proc *proc = thread->proc;

	if (proc->status != GO_PROC_RUNNING && proc->status != GO_PROC_SYSCALL)
		return go_runtime__reject(runtime, thread, "stops an idle proc");
	proc->status = GO_PROC_IDLE;
	thread->proc = NULL;
	return emit_proc_idle(runtime, proc, wire->time);
}

GO_RULE(proc_steal)
{
	struct go_proc *proc = idmap__get(&runtime->procs, wire->args[0]);
	struct go_thread *victim = idmap__get(&runtime->threads, wire->args[2]);
	bool held = proc && proc->status == GO_PROC_SYSCALL;

	if (!proc || (!held && proc->status != GO_PROC_ABANDONED) ||
	    !sequence_step(runtime, &proc->sequence, wire->args[1]))
		return GO_NOT_YET;
	proc->status = GO_PROC_IDLE;
	if (!held)
		return 0;
	if (!victim || victim->proc != proc)
		return go_runtime__reject(runtime, thread, "steals a proc from the wrong thread");
	victim->proc = NULL;
	return emit_proc_idle(runtime, proc, wire->time);
}

/* A change of state, as @thread reports it. */
static struct go_event state_change(const struct go_thread *thread, u64 goroutine,
				    enum go_state from, enum go_state to)
{
	return (struct go_event){
		.kind = GO_EVENT_STATE,
		.from = from,
		.to = to,
		.goroutine = goroutine,
		.proc = thread->proc ? thread->proc->id : GO_NONE,
	};
}

static int find_stack(struct go_runtime *runtime, u64 id, const struct go_stack **stack)
{
	return go_tables__stack(&runtime->generation->tables, id, stack, runtime->err);
}

/* For an event whose stack is that of the goroutine that it changes. */
static int find_own_stack(struct go_runtime *runtime, u64 id, struct go_event *event)
{
	int ret = find_stack(runtime, id, &event->stack);

	event->own_stack = event->stack;
	return ret;
}

static int find_reason(struct go_runtime *runtime, u64 id, struct go_event *event)
{
	event->text = go_tables__string(&runtime->generation->tables, id, GO_STRING_REASON,
					runtime->err);
	return event->text ? 0 : error__code(runtime->err);
}

/* Adds the goroutine that @event tells of for the first time. */
static int introduce(struct go_runtime *runtime, const struct go_thread *thread, u64 time,
		     struct go_event *event)
{
	struct go_goroutine *goroutine;

	if (event->goroutine == GO_NONE || idmap__get(&runtime->goroutines, event->goroutine))
		return go_runtime__reject(runtime, thread, "creates a goroutine that exists");
	if (event->to == GO_WAITING && find_reason(runtime, 0, event))
		return error__code(runtime->err);
	goroutine = malloc(sizeof(*goroutine));
	if (!goroutine || idmap__set(&runtime->goroutines, event->goroutine, goroutine)) {
		free(goroutine);
		return error__nomem(runtime->err);
	}
	*goroutine = (struct go_goroutine){ .state = event->to,
					    .sequence = sequence_at(runtime, 0) };
	event->creator = thread->goroutine;
	return go_runtime__emit(runtime, time, event);
}

/* Applies @event to the thread's own goroutine. */
static int change_own(struct go_runtime *runtime, struct go_thread *thread, u64 time,
		      struct go_event *event)
{
	struct go_goroutine *goroutine = idmap__get(&runtime->goroutines, thread->goroutine);

	if (!goroutine || goroutine->state != event->from)
		return go_runtime__reject(runtime, thread,
					  "finds its goroutine in the wrong state");
	goroutine->state = event->to;
	if (event->to == GO_ABSENT)
		free(idmap__remove(&runtime->goroutines, thread->goroutine));
	if (event->to != GO_RUNNING && event->to != GO_SYSCALL)
		thread->goroutine = GO_NONE;
	return go_runtime__emit(runtime, time, event);
}

static int move_own(struct go_runtime *runtime, struct go_thread *thread, u64 time,
		    enum go_state from, enum go_state to)
{
	struct go_event event = state_change(thread, thread->goroutine, from, to);

	return change_own(runtime, thread, time, &event);
}

/* Moves the goroutine that @wire names from one state to another, if its turn has come. */
static bool take_turn(struct go_runtime *runtime, const struct go_wire_event *wire,
		      enum go_state from, enum go_state to)
{
	struct go_goroutine *goroutine = idmap__get(&runtime->goroutines, wire->args[0]);

	if (!goroutine || goroutine->state != from ||
	    !sequence_step(runtime, &goroutine->sequence, wire->args[1]))
		return false;
	goroutine->state = to;
	return true;
}

/* Any thread may report a goroutine that is in a syscall on thread @id. */
static int bind_syscall(struct go_runtime *runtime, struct go_thread *thread, u64 id, u64 goroutine)
{
	struct go_thread *holder = go_runtime__thread(runtime, id);

	if (!holder)
		return error__nomem(runtime->err);
	if (id == GO_NONE ||
	    (holder != thread && holder->goroutine != GO_NONE && holder->goroutine != goroutine))
		return go_runtime__reject(runtime, thread, "puts a syscall on the wrong thread");
	holder->goroutine = goroutine;
	return 0;
}

GO_RULE(status)
{
	u64 id = wire->args[0], state = wire->args[2];
	struct go_goroutine *goroutine = idmap__get(&runtime->goroutines, id);
	struct go_event event = state_change(thread, id, GO_UNSEEN, state);

	if (state < GO_RUNNABLE || state > GO_WAITING)
		return go_runtime__reject(runtime, thread, "gives a goroutine an unknown status");
	if (goroutine ? goroutine->state != state :
			runtime->generation->number != runtime->first_generation)
		return go_runtime__reject(runtime, thread, "contradicts the status of a goroutine");
	if (wire->type == GO_WIRE_STATUS_STACK && find_own_stack(runtime, wire->args[3], &event))
		return error__code(runtime->err);
	if (state == GO_SYSCALL && bind_syscall(runtime, thread, wire->args[1], id))
		return error__code(runtime->err);
	if (state == GO_RUNNING)
		thread->goroutine = id;
	if (!goroutine)
		return introduce(runtime, thread, wire->time, &event);
	goroutine->sequence = sequence_at(runtime, 0);
	return 0;
}

GO_RULE(create)
{
	enum go_state state = wire->type == GO_WIRE_CREATE ? GO_RUNNABLE : GO_WAITING;
	struct go_event event = state_change(thread, wire->args[0], GO_ABSENT, state);

	if (find_stack(runtime, wire->args[1], &event.own_stack) ||
	    find_stack(runtime, wire->args[2], &event.stack))
		return error__code(runtime->err);
	return introduce(runtime, thread, wire->time, &event);
}

/* A thread of C code calls into Go. */
GO_RULE(create_syscall)
{
	struct go_event event = state_change(thread, wire->args[0], GO_ABSENT, GO_SYSCALL);
	int ret;

	if (thread->goroutine != GO_NONE)
		return go_runtime__reject(runtime, thread, "takes on a second goroutine");
	ret = introduce(runtime, thread, wire->time, &event);
	thread->goroutine = wire->args[0];
	return ret;
}

static int run(struct go_runtime *runtime, struct go_thread *thread,
	       const struct go_wire_event *wire)
{
	struct go_event event = state_change(thread, wire->args[0], GO_RUNNABLE, GO_RUNNING);

	if (!thread->proc || thread->goroutine != GO_NONE)
		return go_runtime__reject(runtime, thread,
					  "starts a goroutine without a free proc");
	thread->goroutine = wire->args[0];
	return go_runtime__emit(runtime, wire->time, &event);
}

GO_RULE(start)
{
	if (!take_turn(runtime, wire, GO_RUNNABLE, GO_RUNNING))
		return GO_NOT_YET;
	return run(runtime, thread, wire);
}

GO_RULE(stop)
{
	enum go_state state = wire->type == GO_WIRE_STOP ? GO_RUNNABLE : GO_WAITING;
	struct go_event event = state_change(thread, thread->goroutine, GO_RUNNING, state);

	if (find_reason(runtime, wire->args[0], &event) ||
	    find_own_stack(runtime, wire->args[1], &event))
		return error__code(runtime->err);
	return change_own(runtime, thread, wire->time, &event);
}

GO_RULE(destroy)
{
	return move_own(runtime, thread, wire->time, GO_RUNNING, GO_ABSENT);
}

/* The thread goes back to C code, and leaves any proc behind for another to steal. */
GO_RULE(destroy_syscall)
{
	struct go_proc *proc = thread->proc;

	if (proc) {
		if (proc->status != GO_PROC_SYSCALL)
			return go_runtime__reject(runtime, thread, "abandons a running proc");
		proc->status = GO_PROC_ABANDONED;
		thread->proc = NULL;
		if (emit_proc_idle(runtime, proc, wire->time))
			return error__code(runtime->err);
	}
	return move_own(runtime, thread, wire->time, GO_SYSCALL, GO_ABSENT);
}

GO_RULE(unblock)
{
	struct go_event event = state_change(thread, wire->args[0], GO_WAITING, GO_RUNNABLE);

	if (!take_turn(runtime, wire, GO_WAITING, GO_RUNNABLE))
		return GO_NOT_YET;
	event.waker = thread->goroutine;
	return find_stack(runtime, wire->args[2], &event.stack) ?:
		       go_runtime__emit(runtime, wire->time, &event);
}

/* Three changes in one: the other goroutine wakes, this one waits or ends, and the other runs. */
GO_RULE(coroutine_switch)
{
	enum go_state state = wire->type == GO_WIRE_SWITCH ? GO_WAITING : GO_ABSENT;
	struct go_event wake = state_change(thread, wire->args[0], GO_WAITING, GO_RUNNABLE);
	struct go_event leave = state_change(thread, thread->goroutine, GO_RUNNING, state);

	if (wire->args[0] == thread->goroutine || !take_turn(runtime, wire, GO_WAITING, GO_RUNNING))
		return GO_NOT_YET;
	wake.waker = thread->goroutine;
	if (find_reason(runtime, 0, &leave) || go_runtime__emit(runtime, wire->time, &wake) ||
	    change_own(runtime, thread, wire->time, &leave))
		return error__code(runtime->err);
	return run(runtime, thread, wire);
}

GO_RULE(syscall_begin)
{
	struct go_event event = state_change(thread, thread->goroutine, GO_RUNNING, GO_SYSCALL);

	if (!sequence_step(runtime, &thread->proc->sequence, wire->args[0]))
		return go_runtime__reject(runtime, thread, "enters a syscall out of turn");
	thread->proc->status = GO_PROC_SYSCALL;
	return find_own_stack(runtime, wire->args[1], &event) ?:
		       change_own(runtime, thread, wire->time, &event);
}

GO_RULE(syscall_end)
{
	if (thread->proc->status != GO_PROC_SYSCALL)
		return go_runtime__reject(runtime, thread, "leaves a syscall that it is not in");
	thread->proc->status = GO_PROC_RUNNING;
	return move_own(runtime, thread, wire->time, GO_SYSCALL, GO_RUNNING);
}

GO_RULE(syscall_end_blocked)
{
	/* It lost its proc, so the theft comes first. */
	if (thread->proc && thread->proc->status == GO_PROC_SYSCALL)
		return GO_NOT_YET;
	return move_own(runtime, thread, wire->time, GO_SYSCALL, GO_RUNNABLE);
}
