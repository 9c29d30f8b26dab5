/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_FTRACE_RECORD_H
#define XTOP_EVENT_FTRACE_RECORD_H

#include "util/event/tracepoint.h"

struct trace_field {
	const char *name;
	struct tracepoint_field at;
};

/* A kind of event. It belongs to a catalog, and never changes. */
struct trace_format {
	struct tep_event *event; /* for its system and name, and for tracepoint__field() */
	const char *full_name;	 /* "sched:sched_switch" */
	const char *text;	 /* the format file */
	u32 index;		 /* in the catalog, counted from 0 */
	u32 nr_fields;
	struct trace_field *fields; /* without the common ones */
	struct tracepoint_field pid, flags;
};

#define TRACE_LOST_UNKNOWN (~0ULL)

/* An ftrace event, or a marker for those that one CPU lost just before this time. */
struct trace_record {
	u64 time;
	u32 cpu;
	s32 pid;			   /* the running thread; -1 in a marker */
	const char *comm;		   /* its name; untrusted, and never NULL */
	const char *instance;		   /* the named buffer of a trace.dat, or NULL */
	const struct trace_format *format; /* NULL in a marker */
	const void *data;
	u32 size;
	u64 lost;		       /* in a marker: how many, or TRACE_LOST_UNKNOWN */
	const struct trace_call *call; /* if it is of a function tracer; see ftrace/calls.h */
};

#define TRACE_FLAG_HARDIRQ 0x08
#define TRACE_FLAG_SOFTIRQ 0x10
#define TRACE_FLAG_NMI 0x40

/* The common_flags of an event, which tell what it interrupted. */
static inline unsigned int trace_record__flags(const struct trace_record *record)
{
	u64 flags;

	tracepoint_field__number(&record->format->flags, record->data, record->size, &flags);
	return flags;
}

#endif /* XTOP_EVENT_FTRACE_RECORD_H */
