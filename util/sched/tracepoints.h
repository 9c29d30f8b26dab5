/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_TRACEPOINTS_H
#define XTOP_SCHED_TRACEPOINTS_H

#include "util/sched/interrupts.h"
#include "util/sched/syscalls.h"
#include "util/sched/times.h"
#include "util/base/idmap.h"
#include "util/event/tracepoint.h"

/*
 * Turns the payloads of scheduler, syscall and irq tracepoints into scheduler events,
 * the same for perf samples, ftrace records and a dlfilter. Offsets come from the
 * formats. Only the processing thread may call.
 */

struct machine;

enum sched_tracepoint {
	SCHED_TP_NONE, /* of no use here */
	SCHED_TP_SWITCH,
	SCHED_TP_WAKEUP,
	SCHED_TP_WAKEUP_NEW,
	SCHED_TP_RUNTIME,
	SCHED_TP_FORK,
	SCHED_TP_RENAME,
	SCHED_TP_SYSCALL_ENTER,
	SCHED_TP_SYSCALL_EXIT,
	SCHED_TP_INTERRUPT,
};

/* One tracepoint's layout. A plain value. */
struct sched_format {
	enum sched_tracepoint kind;
	struct tracepoint_field flags, current, tid, name, value, next_tid, next_name, args;
	struct syscall_clue syscall;	    /* of an event for one syscall */
	struct tracepoint_field syscall_nr; /* likewise */
	bool by_waker; /* a wake-up that fires in its waker, and not after an IPI */
	struct interrupt_format interrupt;
};

struct sched_decoder {
	struct thread_times *times;
	struct machine *machine; /* borrowed; NULL where the source tells of no maps */
	struct syscall_clues syscalls, narrow_syscalls;
	struct idmap narrow; /* the pids of 32-bit programs, where the source knows them */
	struct sched_event
		blank;	    /* copying this is faster than the string instruction that clears one */
	unsigned int kinds; /* a bit for each kind among the formats */
	bool old_states;    /* prev_state is as before Linux 4.14 */
	bool foreign_ids;   /* the payloads' ids have proved to be of another pid namespace */
	const struct idmap *local_ids; /* our ids by those in wake-ups, if they differ */
	u64 malformed;		       /* payloads that were too short */
};

/* One hit of a tracepoint. */
struct sched_hit {
	u64 time;
	s32 cpu;
	struct thread_id current; /* a tid of -1 is taken from the payload */
	const void *data;
	size_t size;
	u64 stack; /* used for SCHED_TP_SWITCH and SCHED_TP_SYSCALL_ENTER */
	u8 clue;   /* of the kernel stack, for SCHED_TP_SWITCH; its WAKE_* for SCHED_TP_WAKEUP */
};

/* @arch and @release are the traced kernel's, as uname gives them, or NULL. It borrows @times. */
void sched_decoder__init(struct sched_decoder *decoder, struct thread_times *times,
			 const char *arch, const char *release);

/* The layout of @event, which is being recorded and may be NULL. It adds to the coverage. */
struct sched_format sched_decoder__add_format(struct sched_decoder *decoder,
					      struct tep_event *event);

/* Gives @event, of a thread of process @pid, the id and futex of a call. Returns the call's clue. */
unsigned int sched_decoder__call(const struct sched_decoder *decoder, s32 pid, u64 number,
				 const u64 args[SYSCALL_CLUE_ARGS], struct sched_event *event);

/* Zeroes the arguments that are not read here, in a payload of raw_syscalls:sys_enter. */
void sched_decoder__blank_args(const struct sched_decoder *decoder,
			       const struct sched_format *format, s32 pid, void *data, size_t size);

/* Passes on what @hit says of its threads. Returns 0 or -ENOMEM. */
int sched_decoder__feed(struct sched_decoder *decoder, const struct sched_format *format,
			const struct sched_hit *hit);

static inline bool sched_decoder__has(const struct sched_decoder *decoder,
				      enum sched_tracepoint kind)
{
	return decoder->kinds & (1U << kind);
}

#endif /* XTOP_SCHED_TRACEPOINTS_H */
