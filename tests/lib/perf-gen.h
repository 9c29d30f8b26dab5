/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TESTS_LIB_PERF_GEN_H
#define XTOP_TESTS_LIB_PERF_GEN_H

#include <linux/types.h>
#include <perf/event.h>
#include <stdbool.h>
#include <stdio.h>

/*
 * Writes perf.data recordings for tests, and shares no code with the reader. Add
 * the events, then any features, then records, and finish. Failures abort.
 */
struct perf_gen;

#define PERF_GEN_COMPRESSED2 83
/* The sample id of the event with that index. */
#define PERF_GEN_ID(event) (100 + (event))
/* What stands in the fields of a sample that struct perf_gen_sample lacks. */
#define PERF_GEN_FILLER 0x0102030405060708ULL

struct perf_gen_options {
	bool pipe;
	bool swap;	 /* write the other byte order */
	bool long32;	 /* with @swap: lay the feature bits out as a 32-bit recorder does */
	bool unfinished; /* leave the file as a killed recorder does */
	u32 attr_size;	 /* 0 for that of perf 6.1 */
	u32 compress;	 /* 0, PERF_RECORD_COMPRESSED or PERF_GEN_COMPRESSED2 */
	u32 piece_size;	 /* of the compressed records; 0 for the largest */
};

/* What every record says about where it comes from. */
struct perf_gen_at {
	u32 event; /* an index */
	u32 pid;
	u32 tid;
	u32 cpu;
	u64 time;
};

/* Of these, a sample gets the fields in its event's sample_type. */
struct perf_gen_sample {
	bool kernel;
	u64 ip;
	u64 period;
	u64 cgroup;
	const u64 *counters; /* PERF_SAMPLE_READ: the event's own, or one for each event */
	const u64 *callchain;
	u32 nr_callchain;
	const struct perf_branch_entry *branches; /* or NULL for two of filler */
	u32 nr_branches;
	const void *raw;
	u32 raw_size;
	const u64 *regs; /* the user's, or NULL */
	const u64 *stack;
	u32 stack_size; /* at most attr.sample_stack_user */
};

/* @out must be seekable, unless the recording is a pipe. */
struct perf_gen *perf_gen__new(FILE *out, const struct perf_gen_options *options);

/* Completes the recording, flushes the stream and frees @gen. */
void perf_gen__finish(struct perf_gen *gen);

/* Returns the index of the event. Its @name is borrowed. */
u32 perf_gen__event(struct perf_gen *gen, const struct perf_event_attr *attr, const char *name);

/* Adds the feature section @id. The host name, arch and event names are always there. */
void perf_gen__feature(struct perf_gen *gen, u32 id, const void *data, size_t size);
void perf_gen__build_id(struct perf_gen *gen, const char *path, const u8 *id, u8 size);

void perf_gen__sample(struct perf_gen *gen, struct perf_gen_at at,
		      const struct perf_gen_sample *sample);
void perf_gen__comm(struct perf_gen *gen, struct perf_gen_at at, const char *comm, bool exec);
void perf_gen__mmap(struct perf_gen *gen, struct perf_gen_at at, u64 start, u64 len, u64 pgoff,
		    const char *path);
/* @type is PERF_RECORD_FORK or PERF_RECORD_EXIT. */
void perf_gen__task(struct perf_gen *gen, struct perf_gen_at at, u32 type, u32 ppid, u32 ptid);
void perf_gen__round(struct perf_gen *gen);

/* Any record whose body is @nr @words. One of the kernel's types gets a trailer. */
void perf_gen__record(struct perf_gen *gen, struct perf_gen_at at, u32 type, u16 misc,
		      const u64 *words, size_t nr);

/* Bytes between the records, as they are: a payload, or damage. */
void perf_gen__bytes(struct perf_gen *gen, const void *data, size_t size);

#endif /* XTOP_TESTS_LIB_PERF_GEN_H */
