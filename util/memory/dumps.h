/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_DUMPS_H
#define XTOP_MEMORY_DUMPS_H

#include "util/memory/maps.h"
#include "util/memory/usage.h"
#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/base/time-ranges.h"
#include "util/memory/piece.h"

/* All the pieces of one dump id and pid. */
struct process_dump {
	s64 pid;
	s64 start; /* the times of the earliest and the latest piece */
	s64 end;
	struct memory_content content; /* as dumped; once composed, the nodes are in byte order */

	/* Once composed. All are net of the memory that tracing itself took. */
	struct memory_totals totals;
	struct memory_maps *maps; /* NULL without regions */
	struct memory_usage usage;
};

struct global_dump {
	const char *id;
	bool id_is_number;
	bool is_composed;
	bool is_left_out; /* by memory_dumps__pick() */
	bool has_maps;	  /* for any process */
	s64 start;
	s64 end;
	ARRAY(struct process_dump *) processes; /* once composed: by pid */
	struct memory_usage usage;		/* once composed: the sums over them */
};

/*
 * Memory dumps, composed from pieces that come in any order. Nothing is added up
 * before memory_dumps__compose(). Where pieces conflict the first stays, and a
 * note names the dump and the pid. One thread adds and composes, and from then
 * on any number of threads may read.
 */
struct memory_dumps {
	ARRAY(struct global_dump *) dumps; /* once composed: by start */
	struct intern strings;		   /* for the sources of pieces to use */

	/* The rest is private. */
	struct notes *notes;
	struct intern global_table;
	struct intern process_table;
	struct intern process_names;
};

struct memory_dumps *memory_dumps__new(struct notes *notes);
void memory_dumps__delete(struct memory_dumps *dumps);

/* These return 0 or -ENOMEM. A dump that has been composed must get no more pieces. */
int memory_dumps__add(struct memory_dumps *dumps, const struct memory_piece *piece);
int memory_dumps__name_process(struct memory_dumps *dumps, s64 pid, const char *name);
int memory_dumps__compose(struct memory_dumps *dumps);

/* Leaves out the composed dumps that were not begun within @times. */
void memory_dumps__pick(struct memory_dumps *dumps, const struct time_ranges *times);

/* NULL where it has none. */
const char *memory_dumps__process_name(const struct memory_dumps *dumps, s64 pid);

/* The dump with the id @which, or else at that position, counted from 0. NULL on failure. */
const struct global_dump *memory_dumps__find(const struct memory_dumps *dumps, const char *which,
					     struct error *err);

/* Frees the regions of a composed dump and keeps their sums, so that a long watch stays small. */
void global_dump__forget_regions(struct global_dump *dump);

/* The sum of @total over the processes. Returns false if none has it. */
bool global_dump__total(const struct global_dump *dump, enum memory_total total, u64 *bytes);

#endif /* XTOP_MEMORY_DUMPS_H */
