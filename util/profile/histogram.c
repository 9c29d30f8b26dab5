// SPDX-License-Identifier: GPL-2.0
#include "util/profile/histogram.h"

#include <stdlib.h>
#include <string.h>

/* A row under one part in so many of its event reads 0.00%. */
#define FADED_RATIO 20000

struct row {
	u32 owner;
	u32 frame;
	u64 stamp; /* of the stack that last counted here; 0 in a new row */
	u64 children_period;
	u64 period;
	u64 kernel_period; /* of that; it decays with it, and so never exceeds it */
	u64 samples;
};

struct histogram *histogram__new(struct row_keys *keys, const struct hists_options *options)
{
	struct histogram *histogram = calloc(1, sizeof(*histogram));

	if (!histogram)
		return NULL;
	histogram->keys = keys;
	histogram->children = options->children;
	histogram->relative = options->relative;
	histogram->rows = INTERN_INIT(struct row);
	hits__init(&histogram->hits);
	histogram->profile = profile__new(PROFILE_CPU, "", keys->frames);
	if (histogram->profile)
		return histogram;
	free(histogram);
	return NULL;
}

void histogram__clear(struct histogram *histogram)
{
	intern__exit(&histogram->rows);
	array__exit(&histogram->recent);
	hits__exit(&histogram->hits);
	profile__clear(histogram->profile);
	profile__info(histogram->profile)->duration_ns = 0;
	histogram->hidden_samples = 0;
	histogram->hidden_period = 0;
	histogram->hidden_kernel_period = 0;
}

void histogram__delete(struct histogram *histogram)
{
	if (!histogram)
		return;
	histogram__clear(histogram);
	profile__delete(histogram->profile);
	free(histogram);
}

static struct row *histogram__look_up(struct histogram *histogram, u32 owner, u32 place, u32 frame)
{
	u64 id = row_keys__id(owner, place);
	struct row *row = intern__get(&histogram->rows, &id, sizeof(id));

	while (row && histogram->recent.nr <= place)
		if (array__push(&histogram->recent, NULL))
			return NULL;
	if (!row)
		return NULL;
	if (!row->stamp)
		*row = (struct row){ .owner = owner, .frame = frame };
	histogram->recent.items[place] = row;
	return row;
}

static inline struct row *histogram__row(struct histogram *histogram, u32 owner, u32 place,
					 u32 frame)
{
	struct row *row = place < histogram->recent.nr ? histogram->recent.items[place] : NULL;

	return likely(row && row->owner == owner) ?
		       row :
		       histogram__look_up(histogram, owner, place, frame);
}

void histogram__add_hidden(struct histogram *histogram, u64 count, u64 value, bool kernel)
{
	if (histogram->relative)
		return;
	histogram->hidden_samples += count;
	histogram->hidden_period += value;
	histogram->hidden_kernel_period += kernel ? value : 0;
}

int histogram__add(struct histogram *histogram, u32 owner, const struct profile_sample *sample)
{
	const u32 *places = histogram->keys->by_frame.items;
	u32 depth = histogram->children ? sample->depth : 1;
	u64 stamp = ++histogram->stamp;
	bool kernel = frames__at(histogram->keys->frames, sample->frames[0])->flags & FRAME_KERNEL;
	bool taken = false;

	if (places[sample->frames[0]] == ROW_KEY_NONE)
		histogram__add_hidden(histogram, sample->count, sample->value, kernel);
	for (u32 i = 0; i < depth; i++) {
		u32 place = places[sample->frames[i]];
		struct row *row;

		if (place == ROW_KEY_NONE)
			continue;
		row = histogram__row(histogram, owner, place, sample->frames[i]);
		if (!row)
			return -ENOMEM;
		if (!i) {
			row->samples += sample->count;
			row->period += sample->value;
			row->kernel_period += kernel ? sample->value : 0;
		}
		if (row->stamp != stamp)
			row->children_period += sample->value;
		row->stamp = stamp;
		taken = true;
	}
	return taken;
}

static bool row__is_empty(const struct row *row)
{
	return !row->children_period && !row->samples;
}

static int histogram__drop_empty_rows(struct histogram *histogram)
{
	struct intern rows = INTERN_INIT(struct row);

	for (u32 i = 0; i < intern__nr(&histogram->rows); i++) {
		const struct row *row = intern__value(&histogram->rows, i);
		struct row *copy;

		if (row__is_empty(row))
			continue;
		copy = intern__get(&rows, intern__key(&histogram->rows, i), sizeof(u64));
		if (!copy) {
			intern__exit(&rows);
			return -ENOMEM;
		}
		*copy = *row;
	}
	intern__exit(&histogram->rows);
	histogram->rows = rows;
	histogram->recent.nr = 0;
	return 0;
}

static u64 histogram__period(const struct histogram *histogram)
{
	u64 period = histogram->hidden_period;

	for (u32 i = 0; i < intern__nr(&histogram->rows); i++)
		period += ((const struct row *)intern__value(&histogram->rows, i))->period;
	return period;
}

/*
 * Periods are large numbers, so decay alone would list a dead row at 0.00% for
 * minutes. A row that still gets samples stays, or a small one could never add
 * up; and what goes stays in the totals, so that no other share changes.
 */
static void histogram__drop_if_faded(struct histogram *histogram, struct row *row, u64 least)
{
	if (row->stamp > histogram->decay_stamp || row->children_period >= least)
		return;
	histogram->hidden_samples += row->samples;
	histogram->hidden_period += row->period;
	histogram->hidden_kernel_period += row->kernel_period;
	row->samples = row->period = row->kernel_period = row->children_period = 0;
}

int histogram__decay(struct histogram *histogram)
{
	u64 least = histogram__period(histogram) / FADED_RATIO;
	u32 empty = 0;

	for (u32 i = 0; i < intern__nr(&histogram->rows); i++) {
		struct row *row = intern__value(&histogram->rows, i);

		histogram__drop_if_faded(histogram, row, least);
		row->samples = weight__decay(row->samples);
		row->period = weight__decay(row->period);
		row->kernel_period = weight__decay(row->kernel_period);
		row->children_period = weight__decay(row->children_period);
		empty += row__is_empty(row);
	}
	histogram->decay_stamp = histogram->stamp;
	histogram->hidden_samples = weight__decay(histogram->hidden_samples);
	histogram->hidden_period = weight__decay(histogram->hidden_period);
	histogram->hidden_kernel_period = weight__decay(histogram->hidden_kernel_period);

	if (empty > intern__nr(&histogram->rows) / 2 && histogram__drop_empty_rows(histogram))
		return -ENOMEM;
	return profile__decay(histogram->profile) ?: hits__decay(&histogram->hits);
}

static int compare_names(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

static int compare_keys(const struct hists_row *x, const struct hists_row *y)
{
	int order = compare_values(x->origin.time, y->origin.time);

	order = order ?: compare_names(x->origin.name, y->origin.name);
	order = order ?: compare_names(x->dso, y->dso);
	order = order ?: compare_names(x->sym, y->sym);
	order = order ?: compare_names(x->srcline, y->srcline);
	order = order ?: compare_names(x->srcfile, y->srcfile);
	order = order ?: compare_names(x->symoff, y->symoff);
	order = order ?: compare_names(x->origin.parent, y->origin.parent);
	order = order ?: compare_names(x->origin.fields, y->origin.fields);
	order = order ?: compare_values(x->origin.pid, y->origin.pid);
	order = order ?: compare_values(x->origin.tid, y->origin.tid);
	order = order ?: compare_values(x->origin.cpu, y->origin.cpu);
	order = order ?: compare_names(x->origin.cgroup, y->origin.cgroup);
	return order ?: compare_values(x->frame->flags, y->frame->flags);
}

/* Hottest first, and then by the keys, so that the order does not depend on that of arrival. */
static int compare_rows(const void *a, const void *b)
{
	const struct hists_row *x = a, *y = b;

	return compare_values(y->children_period, x->children_period) ?:
		       compare_values(y->period, x->period)	      ?:
		       compare_values(y->samples, x->samples)	      ?:
									compare_keys(x, y);
}

struct hists_view *histogram__view(const struct histogram *histogram)
{
	struct hists_view *view =
		malloc(sizeof(*view) + intern__nr(&histogram->rows) * sizeof(view->rows[0]));

	if (!view)
		return NULL;
	*view = (struct hists_view){
		.name = frames__string(histogram->keys->frames, profile__info(histogram->profile)->name) ?:
				"",
		.sort = histogram->keys->sort,
		.has_callchains = histogram->has_callchains,
		.has_children = histogram->has_callchains && histogram->children,
		.samples = histogram->hidden_samples,
		.period = histogram->hidden_period,
		.kernel_period = histogram->hidden_kernel_period,
		.decimals = profile__info(histogram->profile)->decimals,
		.kin = histogram->kin,
		.leader = histogram->leader,
		.unmeasured = histogram->unmeasured,
	};
	for (u32 i = 0; i < intern__nr(&histogram->rows); i++) {
		const struct row *row = intern__value(&histogram->rows, i);
		struct hists_row *copy = &view->rows[view->nr_rows];

		if (row__is_empty(row))
			continue;
		*copy = (struct hists_row){
			.id = *(const u64 *)intern__key(&histogram->rows, i),
			.frame = frames__at(histogram->keys->frames, row->frame),
			.samples = row->samples,
			.period = row->period,
			.kernel_period = row->kernel_period,
			.children_period = view->has_children ? row->children_period : 0,
		};
		row_keys__describe(histogram->keys, copy);
		view->samples += row->samples;
		view->period += row->period;
		view->kernel_period += row->kernel_period;
		view->nr_rows++;
	}
	qsort(view->rows, view->nr_rows, sizeof(view->rows[0]), compare_rows);
	return view;
}
