// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/slice.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

/* All of @parts but the weights. */
static struct time_slice *time_slice__alloc(const struct slice_parts *parts)
{
	struct time_slice *slice =
		malloc(sizeof(*slice) + parts->nr_moments * sizeof(struct moment));

	if (!slice)
		return NULL;
	*slice = (struct time_slice){
		.refs = 1,
		.fine = parts->fine,
		.start = parts->start,
		.end = parts->end,
		.earliest = parts->start,
		.nr_moments = parts->nr_moments,
	};
	for (size_t i = 0; i < parts->nr_moments; i++) {
		slice->moments[i] = parts->moments[i];
		slice->earliest = min(slice->earliest, parts->moments[i].start);
	}
	return slice;
}

struct time_slice *time_slice__new(const struct slice_parts *parts)
{
	struct time_slice *slice = time_slice__alloc(parts);
	size_t size = parts->nr_weights * sizeof(struct weight);

	if (!slice || !size)
		return slice;
	slice->weights = malloc(size);
	if (!slice->weights) {
		free(slice);
		return NULL;
	}
	memcpy(slice->weights, parts->weights, size);
	slice->nr_weights = parts->nr_weights;
	return slice;
}

/* Takes the weights of @sums, which may be as large as the whole history, without a copy. */
static struct time_slice *time_slice__of_sums(const struct slice_parts *parts,
					      struct weight_table *sums)
{
	struct time_slice *slice = time_slice__alloc(parts);

	if (!slice || !sums->all.nr)
		return slice;
	slice->nr_weights = sums->all.nr;
	slice->weights = reallocarray(sums->all.items, sums->all.nr, sizeof(struct weight)) ?:
				 sums->all.items;
	sums->all.items = NULL;
	return slice;
}

struct time_slice *time_slice__without_spans(const struct time_slice *slice)
{
	ARRAY(struct moment) instants = {};
	struct time_slice *copy = NULL;
	int ret = 0;

	for (size_t i = 0; !ret && i < slice->nr_moments; i++)
		if (!weight_key__is_span(&slice->moments[i].key))
			ret = array__push(&instants, slice->moments[i]);
	if (!ret)
		copy = time_slice__new(&(struct slice_parts){ .fine = true,
							      .start = slice->start,
							      .end = slice->end,
							      .moments = instants.items,
							      .nr_moments = instants.nr });
	array__exit(&instants);
	return copy;
}

struct time_slice *time_slice__merge(struct time_slice *const *slices, size_t nr)
{
	ARRAY(struct moment) reaching = {};
	struct time_slice *merged = NULL;
	struct weight_table sums = {};
	u64 start = slices[0]->start;
	int ret = 0;

	for (size_t n = 0; n < nr; n++) {
		const struct time_slice *slice = slices[n];

		for (size_t i = 0; !ret && i < slice->nr_weights; i++)
			ret = weight_table__add(&sums, &slice->weights[i]);
		for (size_t i = 0; !ret && i < slice->nr_moments; i++) {
			const struct moment *moment = &slice->moments[i];

			ret = moment__is_after(moment, start) ?
				      weight_table__add_moment(&sums, moment, 0, UINT64_MAX) :
				      array__push(&reaching, *moment);
		}
	}
	if (!ret)
		merged = time_slice__of_sums(
			&(struct slice_parts){
				.start = start,
				.end = slices[nr - 1]->end,
				.moments = reaching.items,
				.nr_moments = reaching.nr,
			},
			&sums);
	weight_table__exit(&sums);
	array__exit(&reaching);
	return merged;
}

struct time_slice *time_slice__rewrite(const struct time_slice *slice,
				       int (*change)(void *context, struct weight_key *key),
				       void *context)
{
	struct time_slice *copy = NULL;
	struct weight_table sums = {};
	int ret = 0;

	for (size_t i = 0; !ret && i < slice->nr_weights; i++) {
		struct weight weight = slice->weights[i];

		ret = change(context, &weight.key) ?: weight_table__add(&sums, &weight);
	}
	if (!ret)
		copy = time_slice__of_sums(
			&(struct slice_parts){
				.fine = slice->fine,
				.start = slice->start,
				.end = slice->end,
				.moments = slice->moments,
				.nr_moments = slice->nr_moments,
			},
			&sums);
	weight_table__exit(&sums);
	for (size_t i = 0; copy && i < copy->nr_moments; i++) {
		if (change(context, &copy->moments[i].key)) {
			time_slice__put(copy);
			return NULL;
		}
	}
	return copy;
}

struct time_slice *time_slice__get(struct time_slice *slice)
{
	slice->refs++;
	return slice;
}

void time_slice__put(struct time_slice *slice)
{
	if (!slice || --slice->refs)
		return;
	free(slice->weights);
	free(slice);
}

size_t time_slice__memory(const struct time_slice *slice)
{
	return sizeof(*slice) + slice->nr_weights * sizeof(struct weight) +
	       slice->nr_moments * sizeof(struct moment);
}
