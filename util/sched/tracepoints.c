// SPDX-License-Identifier: GPL-2.0
#include "util/sched/tracepoints.h"

#include <fnmatch.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "util/machine/variable.h"

/* The bits of prev_state. Those above STATE_MASK mark preemption, or qualify a state. */
#define STATE_MASK 0xff
#define STATE_UNINTERRUPTIBLE 0x02
#define STATE_EXITED 0x30
#define STATE_OLD_DEAD 0x40    /* parked, since Linux 4.14 */
#define STATE_OLD_NOLOAD 0x400 /* an idle kernel thread's, beside STATE_UNINTERRUPTIBLE */

/* In common_flags: hard and soft interrupts. */
#define FLAGS_HARDIRQ 0x08
#define FLAGS_INTERRUPT 0x18

static const struct tracepoint_rule {
	const char *system, *event;
	enum sched_tracepoint kind;
	const char *tid, *name, *value;
} rules[] = {
	{ "sched", "sched_switch", SCHED_TP_SWITCH, "prev_pid", "prev_comm", "prev_state" },
	{ "sched", "sched_waking", SCHED_TP_WAKEUP, "pid", "comm", NULL },
	{ "sched", "sched_wakeup", SCHED_TP_WAKEUP, "pid", "comm", NULL },
	{ "sched", "sched_wakeup_new", SCHED_TP_WAKEUP_NEW, "pid", "comm", NULL },
	{ "sched", "sched_stat_runtime", SCHED_TP_RUNTIME, "pid", "comm", "runtime" },
	{ "sched", "sched_process_fork", SCHED_TP_FORK, "child_pid", "child_comm", NULL },
	{ "task", "task_rename", SCHED_TP_RENAME, "pid", "newcomm", NULL },
	{ "raw_syscalls", "sys_enter", SCHED_TP_SYSCALL_ENTER, "common_pid", NULL, "id" },
	{ "raw_syscalls", "sys_exit", SCHED_TP_SYSCALL_EXIT, "common_pid", NULL, NULL },
	{ "syscalls", "sys_enter_*", SCHED_TP_SYSCALL_ENTER, "common_pid", NULL, NULL },
	{ "syscalls", "sys_exit_*", SCHED_TP_SYSCALL_EXIT, "common_pid", NULL, NULL },
	{ "irq", "irq_handler_e*", SCHED_TP_INTERRUPT, "common_pid", NULL, NULL },
	{ "irq", "softirq_e*", SCHED_TP_INTERRUPT, "common_pid", NULL, NULL },
	{ "irq_vectors", "*_entry", SCHED_TP_INTERRUPT, "common_pid", NULL, NULL },
	{ "irq_vectors", "*_exit", SCHED_TP_INTERRUPT, "common_pid", NULL, NULL },
};

static bool is_before_4_14(const char *release)
{
	char *end;
	unsigned long major = strtoul(release, &end, 10);

	return *end == '.' && (major < 4 || (major == 4 && strtoul(end + 1, NULL, 10) < 14));
}

void sched_decoder__init(struct sched_decoder *decoder, struct thread_times *times,
			 const char *arch, const char *release)
{
	*decoder = (struct sched_decoder){ .times = times,
					   .blank = { .hearsay = true, .thread.pid = -1 },
					   .old_states = release && is_before_4_14(release) };
	syscall_clues__init(&decoder->syscalls, syscall_abi__of(arch));
	syscall_clues__init(&decoder->narrow_syscalls, syscall_abi__of_narrow(arch));
}

static const struct tracepoint_rule *find_rule(const struct tep_event *event)
{
	for (size_t i = 0; event && event->system && event->name && i < ARRAY_SIZE(rules); i++)
		if (!strcmp(event->system, rules[i].system) &&
		    !fnmatch(rules[i].event, event->name, 0))
			return &rules[i];
	return NULL;
}

static struct tracepoint_field optional_field(struct tep_event *event, const char *name)
{
	return name ? tracepoint__field(event, name) : (struct tracepoint_field){};
}

/* An event for one syscall has a field for each argument, all of one size and in order. */
static struct tracepoint_field fields_as_args(struct tep_event *event, struct syscall_clue syscall)
{
	static const char *const
		firsts[] = { [ARGS_SELECT] = "n", [ARGS_POLL] = "ufds", [ARGS_FUTEX] = "uaddr" };
	struct tracepoint_field args = optional_field(event, firsts[syscall.args]);

	if (args.kind == TRACEPOINT_NUMBER) {
		args.kind = TRACEPOINT_ARRAY;
		args.size *= SYSCALL_CLUE_ARGS;
	}
	return args;
}

struct sched_format sched_decoder__add_format(struct sched_decoder *decoder,
					      struct tep_event *event)
{
	struct sched_coverage *coverage = thread_times__coverage(decoder->times);
	const struct tracepoint_rule *rule = find_rule(event);
	struct sched_format format = {};

	if (!rule)
		return format;
	format.kind = rule->kind;
	format.by_waker = !strcmp(rule->event, "sched_waking");
	format.flags = tracepoint__field(event, "common_flags");
	format.current = tracepoint__field(event, "common_pid");
	format.tid = tracepoint__field(event, rule->tid);
	format.name = optional_field(event, rule->name);
	format.value = optional_field(event, rule->value);
	format.next_tid = tracepoint__field(event, "next_pid");
	format.next_name = tracepoint__field(event, "next_comm");
	if (rule->kind == SCHED_TP_SYSCALL_ENTER && rule->value) {
		format.args = tracepoint__field(event, "args");
	} else if (rule->kind == SCHED_TP_SYSCALL_ENTER) {
		format.syscall = syscall_clue__of_name(event->name + strlen("sys_enter_"));
		format.syscall_nr = tracepoint__field(event, "__syscall_nr");
		format.args = fields_as_args(event, format.syscall);
	} else if (rule->kind == SCHED_TP_INTERRUPT) {
		format.interrupt = interrupt_format__of(event, coverage);
	}
	/* Some kernels leave the pid out, where it is the current thread's. */
	if ((rule->kind == SCHED_TP_RENAME || rule->kind == SCHED_TP_SWITCH) && !format.tid.kind)
		format.tid = format.current;

	decoder->kinds |= 1U << rule->kind;
	coverage->wakeups |= rule->kind == SCHED_TP_WAKEUP;
	coverage->syscall_exits = sched_decoder__has(decoder, SCHED_TP_SYSCALL_ENTER) &&
				  sched_decoder__has(decoder, SCHED_TP_SYSCALL_EXIT);
	return format;
}

static __always_inline bool read_number(const struct tracepoint_field *field,
					const struct sched_hit *hit, u64 *value)
{
	return tracepoint_field__number(field, hit->data, hit->size, value);
}

/* Copies all of the usual array: what follows its NUL is cleared only when the name is new. */
static __always_inline void read_name(const struct tracepoint_field *field,
				      const struct sched_hit *hit, char name[THREAD_NAME_SIZE])
{
	if (field->size == THREAD_NAME_SIZE && !field->dynamic &&
	    (u64)field->offset + THREAD_NAME_SIZE <= hit->size)
		memcpy(name, (const u8 *)hit->data + field->offset, THREAD_NAME_SIZE);
	else if (field->kind)
		tracepoint_field__string(field, hit->data, hit->size, name, THREAD_NAME_SIZE);
}

/* Starts the event of the thread that the payload has in @tid and @name. */
static __always_inline bool read_thread(const struct sched_decoder *decoder,
					const struct tracepoint_field *tid,
					const struct tracepoint_field *name,
					const struct sched_hit *hit, struct sched_event *event)
{
	u64 value;
	bool whole = read_number(tid, hit, &value);

	*event = decoder->blank;
	event->time = hit->time;
	event->cpu = hit->cpu;
	event->thread.tid = value;
	read_name(name, hit, event->thread.name);
	return whole;
}

static enum sched_how how_of_state(const struct sched_decoder *decoder, u64 state)
{
	if (!(state & STATE_MASK))
		return SCHED_PREEMPTED;
	if ((state & STATE_EXITED) || (decoder->old_states && (state & STATE_OLD_DEAD)))
		return SCHED_DEAD;
	if ((state & STATE_UNINTERRUPTIBLE) && !(state & STATE_OLD_NOLOAD))
		return SCHED_UNINTERRUPTIBLE;
	return SCHED_BLOCKED;
}

/* Makes the current thread the subject of @event, which the payload has named already. */
static void take_current(struct sched_decoder *decoder, const struct sched_hit *hit,
			 struct sched_event *event)
{
	event->hearsay = false;
	if (hit->current.tid <= 0)
		return;
	decoder->foreign_ids |= hit->current.tid != event->thread.tid;
	event->thread.pid = hit->current.pid;
	event->thread.tid = hit->current.tid;
}

static int feed_switch(struct sched_decoder *decoder, const struct sched_format *format,
		       const struct sched_hit *hit, struct sched_event *out)
{
	struct sched_event in;
	u64 state;

	if (!read_number(&format->value, hit, &state) ||
	    !read_thread(decoder, &format->next_tid, &format->next_name, hit, &in)) {
		decoder->malformed++;
		return 0;
	}
	take_current(decoder, hit, out);
	in.kind = SCHED_SWITCH_IN;
	out->kind = SCHED_SWITCH_OUT;
	out->how = how_of_state(decoder, state);
	out->stack = hit->stack;
	out->clue = hit->clue;
	if (decoder->foreign_ids)
		return thread_times__event(decoder->times, out);
	out->has_successor = out->how == SCHED_PREEMPTED;
	if (out->has_successor)
		out->waker = in.thread;
	return thread_times__event(decoder->times, out) ?: thread_times__event(decoder->times, &in);
}

static void read_waker(const struct sched_format *format, const struct sched_hit *hit,
		       struct sched_event *event)
{
	struct thread_id *waker = &event->waker;
	u64 flags, current;
	s32 tid = hit->current.tid;

	read_number(&format->flags, hit, &flags);
	if (tid < 0 && read_number(&format->current, hit, &current))
		tid = current;
	event->clue = hit->clue;
	if (!hit->clue && (flags & FLAGS_HARDIRQ) && format->by_waker)
		event->clue = WAKE_HARDIRQ;
	if (((flags & FLAGS_INTERRUPT) && !(hit->clue & WAKE_BY_SENDER)) || tid <= 0) {
		waker->pid = -1;
		waker->tid = WAKER_INTERRUPT;
		return;
	}
	waker->pid = hit->current.pid;
	waker->tid = tid;
	memcpy(waker->name, hit->current.name, THREAD_NAME_SIZE);
}

static noinline int feed_foreign_wakeup(struct sched_decoder *decoder, struct sched_event *event)
{
	s32 waker = (intptr_t)idmap__get(decoder->local_ids, event->waker.tid);

	if (waker) {
		event->waker.tid = waker;
		thread_times__identify(decoder->times, &event->waker);
	} else if (event->waker.tid != WAKER_INTERRUPT) {
		event->waker = (struct thread_id){ .pid = -1, .tid = WAKER_OTHERS };
	}
	event->thread.tid = (intptr_t)idmap__get(decoder->local_ids, event->thread.tid);
	return event->thread.tid ? thread_times__event(decoder->times, event) : 0;
}

static __always_inline struct syscall_clue find_syscall(const struct sched_decoder *decoder,
							s32 pid, u64 number,
							struct sched_event *event)
{
	const struct syscall_clues *clues = &decoder->syscalls;

	if (unlikely(decoder->narrow.nr) && !(number & SYSCALL_X32_BIT) &&
	    idmap__get(&decoder->narrow, (u32)pid))
		clues = &decoder->narrow_syscalls;
	number &= ~SYSCALL_X32_BIT;
	if (event->stack)
		event->syscall = syscall_id__of(clues->abi, number);
	return syscall_clues__get(clues, number);
}

static unsigned int clue_of_call(const struct sched_decoder *decoder, s32 pid,
				 struct syscall_clue syscall, const u64 args[SYSCALL_CLUE_ARGS],
				 struct sched_event *event)
{
	unsigned int clue = syscall_clue__of_call(syscall, args);

	if (syscall.args == ARGS_FUTEX)
		event->futex = args[0];
	if ((clue == DETAIL_COND || clue == DETAIL_MUTEX) && decoder->machine &&
	    machine__is_gil(decoder->machine, pid, args[0]))
		return DETAIL_GIL;
	return clue == DETAIL_JOIN && !thread_times__key(decoder->times, args[2]) ? DETAIL_FUTEX :
										    clue;
}

unsigned int sched_decoder__call(const struct sched_decoder *decoder, s32 pid, u64 number,
				 const u64 args[SYSCALL_CLUE_ARGS], struct sched_event *event)
{
	return clue_of_call(decoder, pid, find_syscall(decoder, pid, number, event), args, event);
}

static unsigned int read_syscall(const struct sched_decoder *decoder,
				 const struct sched_format *format, const struct sched_hit *hit,
				 struct sched_event *event)
{
	struct syscall_clue syscall = format->syscall;
	u64 number, args[SYSCALL_CLUE_ARGS];
	struct cursor content;

	if (read_number(&format->value, hit, &number))
		syscall = find_syscall(decoder, hit->current.pid, number, event);
	else if (event->stack && read_number(&format->syscall_nr, hit, &number))
		event->syscall = syscall_id__of(decoder->syscalls.abi, number);
	if (!syscall.args || format->args.kind != TRACEPOINT_ARRAY)
		return syscall.clue;
	content = tracepoint_field__content(&format->args, hit->data, hit->size);
	for (int i = 0; i < SYSCALL_CLUE_ARGS; i++)
		args[i] = tracepoint_field__element(&format->args, &content);
	return cursor__overrun(&content) ?
		       syscall.clue :
		       clue_of_call(decoder, hit->current.pid, syscall, args, event);
}

void sched_decoder__blank_args(const struct sched_decoder *decoder,
			       const struct sched_format *format, s32 pid, void *data, size_t size)
{
	size_t from = format->args.offset, to = min(size, from + format->args.size);
	struct sched_event event = decoder->blank;
	u64 number;

	if (!tracepoint_field__number(&format->value, data, size, &number))
		return;
	if (find_syscall(decoder, pid, number, &event).args)
		from += (size_t)SYSCALL_CLUE_ARGS * format->args.element_size;
	if (from < to)
		memset(data + from, 0, to - from);
}

/* An interrupt also shows which thread has the CPU, and may be all that is seen of a busy one. */
static noinline int feed_interrupt(struct sched_decoder *decoder, const struct sched_format *format,
				   const struct sched_hit *hit, struct sched_event *event)
{
	int ret;

	event->kind = SCHED_RAN;
	take_current(decoder, hit, event);
	memcpy(event->thread.name, hit->current.name, THREAD_NAME_SIZE);
	thread_times__identify(decoder->times, &event->thread);
	ret = thread_times__event(decoder->times, event) ?:
		      thread_times__interrupt(decoder->times, event, &format->interrupt, hit->data,
					      hit->size);
	decoder->malformed += ret == -EBADMSG;
	return ret == -EBADMSG ? 0 : ret;
}

int sched_decoder__feed(struct sched_decoder *decoder, const struct sched_format *format,
			const struct sched_hit *hit)
{
	struct sched_event event;

	if (!format->kind)
		return 0;
	if (!read_thread(decoder, &format->tid, &format->name, hit, &event)) {
		decoder->malformed++;
		return 0;
	}
	switch (format->kind) {
	case SCHED_TP_SWITCH:
		return feed_switch(decoder, format, hit, &event);
	case SCHED_TP_WAKEUP:
		event.kind = SCHED_WAKING;
		read_waker(format, hit, &event);
		if (unlikely(decoder->local_ids))
			return feed_foreign_wakeup(decoder, &event);
		thread_times__identify(decoder->times, &event.waker);
		break;
	case SCHED_TP_RUNTIME:
		event.kind = SCHED_RAN;
		read_number(&format->value, hit, &event.ns);
		/* One CPU may bring another's account up to date. */
		if (event.thread.tid == hit->current.tid)
			take_current(decoder, hit, &event);
		else
			event.cpu = -1;
		break;
	case SCHED_TP_SYSCALL_ENTER:
		event.kind = SCHED_SYSCALL_ENTER;
		event.stack = hit->stack;
		event.clue = read_syscall(decoder, format, hit, &event);
		take_current(decoder, hit, &event);
		break;
	case SCHED_TP_SYSCALL_EXIT:
		event.kind = SCHED_SYSCALL_EXIT;
		take_current(decoder, hit, &event);
		break;
	case SCHED_TP_INTERRUPT:
		return feed_interrupt(decoder, format, hit, &event);
	default:
		event.kind = format->kind == SCHED_TP_RENAME ? SCHED_RENAME : SCHED_FORK;
		event.waker.tid = hit->current.tid;
	}
	return event.hearsay && decoder->foreign_ids ? 0 :
						       thread_times__event(decoder->times, &event);
}
