/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MACHINE_STACK_TABLE_H
#define XTOP_MACHINE_STACK_TABLE_H

#include <linux/perf_event.h>
#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/machine/machine.h"

struct dso;

/*
 * Interned call stacks, not yet named. Equal addresses in the same generation of
 * an address space get equal ids, and a recent stack is not looked up in the maps again.
 * Each frame is then a location, which holds on to its object, so the table stays
 * right whatever the process does next and may go to another thread. Only the
 * processing thread may add.
 *
 * A stack's id joins those of its leaf and of its callers, which are stored apart:
 * a hot loop has many instructions and one chain of callers. A location's id joins
 * that of its page of code and its offset there, so only pages are stored.
 */
struct stack_table;

struct location {
	struct dso *dso; /* NULL where nothing is mapped */
	u64 addr;	 /* for dso__symbol(); a caller's lies inside its call instruction */
	u64 moment;	 /* for dso__jit_symbol(), or 0 */
	u32 flags;
};

enum location_flags {
	LOCATION_KERNEL = 1 << 0,
	LOCATION_TRUNCATED = 1 << 1, /* not code: the callers from here on are missing */
};

#define CODE_PAGE_SIZE 4096U

/* Ids of locations. Divided by CODE_PAGE_SIZE they are ids of pages, which count from 0. */
struct stack {
	u32 leaf;
	u32 nr_callers;
	const u32 *callers; /* innermost first */
};

/* The rest of the page of location @id. */
static inline struct reach location__page_reach(u32 id)
{
	return (struct reach){ id % CODE_PAGE_SIZE, CODE_PAGE_SIZE - 1 - id % CODE_PAGE_SIZE };
}

struct stack_table *stack_table__new(void);
void stack_table__delete(struct stack_table *table);

/*
 * Returns the id of the stack of @sample, taken in @thread, or -ENOMEM. It keeps
 * @max_stack frames from the leaf, or all if that is 0.
 */
s64 stack_table__intern(struct stack_table *table, struct machine *machine, struct thread *thread,
			const struct perf_sample *sample, u32 max_stack);

/* Adds the stack too, but returns whether its frame pointers skipped callers, or -ENOMEM. */
int stack_table__finds_gap(struct stack_table *table, struct machine *machine,
			   struct thread *thread, const struct perf_sample *sample);

/* Adds the stack @id of @from to @table. Returns its id there, or -ENOMEM. */
s64 stack_table__copy(struct stack_table *table, const struct stack_table *from, u64 id);

/* Says that stack @id will be read soon. */
void stack_table__prefetch(const struct stack_table *table, u64 id);

/* The callers are valid until the table grows. */
struct stack stack_table__stack(const struct stack_table *table, u64 id);
struct location stack_table__location(const struct stack_table *table, u32 id);
u32 stack_table__nr_pages(const struct stack_table *table);

/* Its own memory, and what naming its pages will take. */
size_t stack_table__memory(const struct stack_table *table);

#endif /* XTOP_MACHINE_STACK_TABLE_H */
