/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MACHINE_MACHINE_H
#define XTOP_MACHINE_MACHINE_H

#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/event/sample.h"
#include "util/machine/thread.h"

struct dsos;
struct health;
struct preloader;
struct python;
struct symbol_options;
struct unwinding_turn;

/*
 * The state of the profiled machine at the time of the latest record: its
 * threads, their names, and what is mapped where. Only the processing thread
 * may call. It borrows the evlist, the options and the notes.
 */
struct machine;

struct machine *machine__new(const struct evlist *evlist, const struct symbol_options *options,
			     struct notes *notes);
void machine__delete(struct machine *machine);

/*
 * Applies a COMM, FORK, EXIT, MMAP, MMAP2, KSYMBOL or CGROUP record, and ignores
 * all others. Returns 0, -ENOMEM, or -EBADMSG for a malformed record, which
 * changes nothing.
 */
int machine__process(struct machine *machine, const union perf_event *record,
		     const struct perf_sample *sample);

/* Says that a recording of ours knows what @pid maps at @start, in the next record, as @object. */
struct recorded_map {
	u64 object;
	u32 pid;
	u64 start;
};

void machine__expect_map(struct machine *machine, const struct recorded_map *map);

/* The dso__number() of what the latest record has mapped, or 0. */
u64 machine__latest_object(const struct machine *machine);

/* A live session opens a file when it is mapped, or with @defer at the first sample in it. */
void machine__defer_pins(struct machine *machine, bool defer);

/* From now on @preloader, which it borrows, gets the object of each map that is first hit. */
void machine__preload(struct machine *machine, struct preloader *preloader);

/* Where the source offers the stack of the record that it is delivering, unwound ahead. */
struct unwinding_turn *machine__turn(struct machine *machine);

/* The thread @tid, which is made if it is new, or NULL without memory. It lasts until the next record. */
struct thread *machine__thread(struct machine *machine, s32 pid, s32 tid);

/* The thread @tid if it is known, else NULL. */
struct thread *machine__find_thread(const struct machine *machine, s32 tid);

/* Whether another thread of its process has yet to exit. It looks at every thread. */
bool machine__has_siblings(const struct machine *machine, const struct thread *thread);

/* What holds @ip in @thread's process, or in the kernel, or NULL. It lasts until the next record. */
const struct map *machine__find_map(struct machine *machine, struct thread *thread, u64 ip,
				    bool kernel);

/* The same for the last map that starts at or below @address. */
const struct map *machine__find_map_below(struct machine *machine, struct thread *thread,
					  u64 address, bool kernel);

/* Narrows @reach to the addresses for which machine__find_map() finds the same. */
void machine__reach(const struct machine *machine, const struct thread *thread, u64 ip, bool kernel,
		    struct reach *reach);

/* Changes whenever a kernel address may have changed its meaning. */
u64 machine__kernel_generation(const struct machine *machine);

/* The count of stacks that are marked because frame pointers cannot have given all their callers. */
void machine__count_broken_chain(struct machine *machine);
u64 machine__broken_chains(const struct machine *machine);

/* Whether any process has mapped JIT code. */
bool machine__has_jit(const struct machine *machine);

/* What reads Python's frames, once a live session has seen an interpreter mapped; else NULL. */
struct python *machine__python(const struct machine *machine);

/* Whether any process has had the map of Python's frames, also in a recording. */
bool machine__has_python(const struct machine *machine);

/* The one counts a stack with Python frames, and the other sets those counts in @health. */
void machine__count_python_stack(struct machine *machine, bool is_confirmed);
void machine__tell_health(const struct machine *machine, struct health *health);

/* The path of a cgroup, which lasts as long as the machine, or NULL. */
const char *machine__cgroup(const struct machine *machine, u64 id);

/* The registry of its objects. Any thread may ask for it. */
struct dsos *machine__dsos(const struct machine *machine);

#endif /* XTOP_MACHINE_MACHINE_H */
