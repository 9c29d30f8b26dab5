/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_PRIVATE_RECORDS_H
#define XTOP_EVENT_PRIVATE_RECORDS_H

#include <linux/types.h>
#include <perf/event.h>

/*
 * Records of our own, which join the kernel's in live runs alone. No file can hold
 * their types. They have no sample_id trailer, and each starts as a struct private_record.
 */
enum {
	XTOP_RECORD_FIRST = 0x10000,
	XTOP_RECORD_RING_FULL = XTOP_RECORD_FIRST,
	XTOP_RECORD_WAKEUP,
	XTOP_RECORD_LOST_WAITS,
	XTOP_RECORD_ESCAPED, /* the thread of its sample lives on, but its events have ended */
	XTOP_RECORD_SHEDDING,
};

struct private_record {
	struct perf_event_header header;
	u64 time; /* 0 for that of the record before it */
};

/* The kernel tells of a loss only once it is over. This follows the last switch that fitted. */
struct ring_full_record {
	struct private_record head;
	u64 until; /* when the ring had room again */
	s32 cpu;
};

/* A hit of sched:sched_waking, from ftrace. */
struct wakeup_record {
	struct private_record head;
	s32 waker;
	u16 size; /* of the payload, which follows the addresses */
	u16 nr_ips;
	char waker_name[16];
	u64 ips[]; /* the kernel stack of the waker, leaf first */
};

/* Events that tell of waits were lost, and no record of the kernel's says so. */
struct lost_waits_record {
	struct private_record head;
	u64 lost;
};

/* How much of the tracing of waits is left out. Each leaves out what those before it do. */
enum shed_level {
	SHED_NOTHING,
	SHED_SYSCALLS,
	SHED_STACKS, /* but for those of one switch in SHED_STACKS_PERIOD */
	SHED_ALL,
};

/* A prime, so that it does not fall in step with a thread's round of waits. */
#define SHED_STACKS_PERIOD 17

/* The level holds from here on. Any events of waits that it leaves out are to be ignored. */
struct shedding_record {
	struct private_record head;
	u32 level;
};

#endif /* XTOP_EVENT_PRIVATE_RECORDS_H */
