// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/stack-list.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "util/base/percent.h"
#include "util/base/text.h"

static const char *stack_list__label(struct stack_list *list, const struct frame *frame,
				     enum stack_labels style)
{
	const char *label = NULL;
	char *text = NULL;
	size_t size;
	FILE *out;

	if (style == LABELS_FUNCTION)
		return intern__string(&list->labels, frame->function);
	out = open_memstream(&text, &size);
	if (!out)
		return NULL;
	if (style == LABELS_FOLDED)
		text__print(out, frame->function[0] ? frame->function : LABEL_UNKNOWN, 0);
	else
		fprintf(out, "%s:%u", frame->function, frame->line);
	if (!fclose(out) && text) {
		for (char *at = text; style == LABELS_FOLDED && (at = strchr(at, ';'));)
			*at = ':';
		label = intern__string(&list->labels, text);
	}
	free(text);
	return label;
}

struct row_key {
	struct stack_owner owner;
	const char *labels[PROFILE_DEPTH_MAX];
};

static int stack_list__find_owner(struct stack_list *list, const struct origin *origin,
				  struct stack_owner *owner)
{
	*owner = (struct stack_owner){ .tid = list->owners == OWNERS_BY_THREAD ? origin->tid : -1 };
	if (list->owners == OWNERS_NONE)
		return 0;
	owner->state = origin->state;
	owner->name = intern__string(&list->labels, origin->name ?: "");
	return owner->name ? 0 : -ENOMEM;
}

/* @known holds the label of each frame that has been met. */
static int stack_list__add(struct stack_list *list, const struct profile *profile, u32 index,
			   enum stack_labels style, const char **known)
{
	struct profile_sample sample = profile__at(profile, index);
	struct row_key key;
	const char **labels = key.labels;
	struct stack_row *row;
	bool added;
	s64 id;

	if (!sample.count && !sample.value)
		return 0;
	if (stack_list__find_owner(list, profile__origin(profile, sample.origin), &key.owner))
		return -ENOMEM;
	for (u32 i = 0; i < sample.depth; i++) {
		u32 frame = sample.frames[i];

		if (!known[frame])
			known[frame] =
				stack_list__label(list, frames__at(profile__frames(profile), frame),
						  style);
		if (!known[frame])
			return -ENOMEM;
		labels[i] = known[frame];
	}
	if (!sample.depth) {
		labels[0] = intern__string(&list->labels, LABEL_UNKNOWN);
		if (!labels[0])
			return -ENOMEM;
		sample.depth = style == LABELS_FOLDED;
	}

	id = intern__add(&list->stacks, &key, sizeof(key.owner) + sample.depth * sizeof(*labels),
			 &added);
	if (id < 0 || array__reserve(&list->rows, id + 1))
		return -ENOMEM;
	row = &list->rows.items[id];
	if (added) {
		const struct stack_owner *owner = intern__key(&list->stacks, id);

		*row = (struct stack_row){ .owner = owner,
					   .labels = (const void *)(owner + 1),
					   .depth = sample.depth };
		list->rows.nr++;
	}
	row->count += sample.count;
	row->value += sample.value;
	if (sample.longest > row->longest)
		row->longest = sample.longest;
	list->count += sample.count;
	list->value += sample.value;
	return 0;
}

static int compare_owners(const struct stack_owner *a, const struct stack_owner *b)
{
	return compare_values(a->tid, b->tid) ?:
		       strcmp(a->name ?: "", b->name ?: "") ?:
		       strcmp(a->state ?: "", b->state ?: "");
}

static int compare_labels(const void *left, const void *right)
{
	const struct stack_row *a = left, *b = right;
	u32 i = a->depth, j = b->depth;

	for (; i && j; i--, j--)
		if (a->labels[i - 1] != b->labels[j - 1])
			return strcmp(a->labels[i - 1], b->labels[j - 1]);
	return compare_values(i, j) ?: compare_owners(a->owner, b->owner);
}

static int compare_weights(const void *left, const void *right)
{
	const struct stack_row *a = left, *b = right;

	return compare_values(b->value, a->value) ?: compare_labels(a, b);
}

static int compare_leaves(const void *left, const void *right)
{
	const struct stack_row *a = left, *b = right;

	return a->labels[0] == b->labels[0] ? compare_labels(a, b) :
					      strcmp(a->labels[0], b->labels[0]);
}

static bool stack_list__has_one_period(const struct stack_list *list)
{
	array__for_each(row, &list->rows)
		if (row->value != row->count * (list->value / list->count))
			return false;
	return true;
}

/* It is the running total that is rounded, so errors do not add up over the stacks of a leaf. */
void stack_list__weigh_counts(struct stack_list *list)
{
	u64 value = 0, given = 0;

	if (!list->count || !list->value || stack_list__has_one_period(list))
		return;
	array__sort(&list->rows, compare_leaves);
	array__for_each(row, &list->rows) {
		value += row->value;
		row->count = (share__of(2 * list->count, value, list->value) + 1) / 2 - given;
		given += row->count;
	}
	array__sort(&list->rows, compare_labels);
}

int stack_list__init(struct stack_list *list, const struct profile *profile,
		     enum stack_labels style, enum stack_owners owners)
{
	const char **known = calloc(frames__nr(profile__frames(profile)) + 1, sizeof(*known));
	int ret = known ? 0 : -ENOMEM;

	memset(list, 0, sizeof(*list));
	list->owners = owners;
	for (u32 i = 0; !ret && i < profile__nr(profile); i++)
		ret = stack_list__add(list, profile, i, style, known);
	free(known);
	array__sort(&list->rows, compare_labels);
	return ret;
}

void stack_list__exit(struct stack_list *list)
{
	array__exit(&list->rows);
	intern__exit(&list->stacks);
	intern__exit(&list->labels);
}

void stack_list__sort_by_value(struct stack_list *list)
{
	array__sort(&list->rows, compare_weights);
}
