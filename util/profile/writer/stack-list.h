/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_STACK_LIST_H
#define XTOP_PROFILE_WRITER_STACK_LIST_H

#include "util/profile/profile.h"
#include "util/base/intern.h"

enum stack_owners {
	OWNERS_NONE,
	OWNERS_BY_NAME, /* and by state, as is the next */
	OWNERS_BY_THREAD,
};

/*
 * A profile as it reads: each frame is reduced to a label, and stacks with the
 * same labels and owner are one row. It borrows nothing.
 */
struct stack_list {
	ARRAY(struct stack_row) rows; /* by their labels, from the root down */
	u64 count;
	u64 value;
	enum stack_owners owners;
	struct intern labels;
	struct intern stacks;
};

/* What a list tells apart of a stack's origin. The rest is NULL or -1. */
struct stack_owner {
	const char *name;
	const char *state;
	long tid;
};

struct stack_row {
	const struct stack_owner *owner;
	const char *const *labels; /* leaf first */
	u32 depth;
	u64 count;
	u64 value;
	u64 longest;
};

enum stack_labels {
	LABELS_FUNCTION,
	LABELS_FUNCTION_LINE,
	LABELS_FOLDED, /* the function as safe text without ';', and no stack is empty */
};

/* What stands for a function without a name, or for a stack without frames. */
#define LABEL_UNKNOWN "[unknown]"

/* Returns 0 or -ENOMEM. Call stack_list__exit() either way. */
int stack_list__init(struct stack_list *list, const struct profile *profile,
		     enum stack_labels style, enum stack_owners owners);
void stack_list__exit(struct stack_list *list);

/*
 * Gives each row its share of the value, times the count of all, as its count. The counts
 * keep their sum, and those of each leaf are within 1 of its share. No stack may be empty.
 */
void stack_list__weigh_counts(struct stack_list *list);

/* Puts the heaviest row first. Rows of equal weight keep their order. */
void stack_list__sort_by_value(struct stack_list *list);

#endif /* XTOP_PROFILE_WRITER_STACK_LIST_H */
