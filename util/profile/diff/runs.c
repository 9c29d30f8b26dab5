// SPDX-License-Identifier: GPL-2.0
/* Sums the stacks of each run by function. */
#include <linux/kernel.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/profile/diff/diff.h"
#include "util/profile/diff/stable-name.h"

/* A page adds up in doubles, which hold whole numbers of this size exactly. */
#define WHOLE_MAX 1e15
#define DECIMALS_MAX 15

int diff__begin_run(struct diff *diff, enum diff_side side, const char *name,
		    const struct frames *frames)
{
	struct diff_run *run;

	diff->functions = diff->functions ?: frames__new();
	run = diff->functions ? array__add(&diff->sides[side]) : NULL;
	if (!run)
		return -ENOMEM;
	*run = (struct diff_run){};
	snprintf(run->name, sizeof(run->name), "%s", name);
	diff->run = run;
	diff->frames = frames;
	diff->function_of_frame.nr = 0;
	if (!diff->keeps_stacks)
		return 0;
	run->stacks = profile__new(PROFILE_CPU, "", diff->functions);
	return run->stacks ? 0 : -ENOMEM;
}

/* A new string, or NULL. A library's name loses its version, which differs between builds. */
static char *name_by_object(const char *dso)
{
	const char *object = basename(dso), *version = strstr(object, ".so.");
	int len = version ? version + strlen(".so") - object : (int)strlen(object);
	char *name;

	return asprintf(&name, FRAME_NAME_UNKNOWN " in %.*s", len, object) < 0 ? NULL : name;
}

static s64 diff__add_function(struct diff *diff, const struct frame *frame)
{
	bool by_object = diff->has_objects && !strcmp(frame->function, FRAME_NAME_UNKNOWN) &&
			 frame->dso && strcmp(frame->dso, FRAME_NAME_UNKNOWN) != 0;
	char *name = by_object ? name_by_object(frame->dso) : strdup(frame->function);
	s64 id;

	if (!name)
		return -ENOMEM;
	stable_name__make(name);
	id = frames__add(diff->functions, &(struct frame){ .function = name });
	free(name);
	return id;
}

static int diff__learn_frames(struct diff *diff)
{
	struct diff_run *run = diff->run;

	while (diff->function_of_frame.nr < frames__nr(diff->frames)) {
		s64 id = diff__add_function(diff,
					    frames__at(diff->frames, diff->function_of_frame.nr));

		if (id < 0 || array__push(&diff->function_of_frame, id))
			return -ENOMEM;
	}
	while (run->functions.nr < frames__nr(diff->functions))
		if (array__push(&run->functions, (struct diff_function){}))
			return -ENOMEM;
	return 0;
}

/*
 * Samples weigh the same. Of a stack's waits only the longest is known, which bounds their squares.
 * Where that is not known either, their lengths are taken to be exponentially distributed.
 */
static struct diff_sum diff_sum__of(const struct profile_sample *sample, bool of_waits)
{
	double value = sample->value, count = sample->count ?: 1;
	double longest = min(sample->longest, sample->value);
	struct diff_sum sum = { .value = sample->value };

	if (longest * count >= value)
		sum.squares = longest * value;
	else
		sum.squares = value * value / (of_waits ? (count + 1) / 2 : count);
	if (of_waits)
		sum.waits = (struct noise_waits){ count, value, sum.squares };
	return sum;
}

static void diff_sum__add(struct diff_sum *sum, const struct diff_sum *more)
{
	sum->value += more->value;
	sum->squares += more->squares;
	noise_waits__add(&sum->waits, &more->waits);
}

int diff__add(struct diff *diff, const struct profile_sample *sample, bool of_waits)
{
	const struct diff_sum weight = diff_sum__of(sample, of_waits);
	struct diff_run *run = diff->run;
	u32 stack[PROFILE_DEPTH_MAX];
	u64 stamp = ++diff->stamp;

	if (diff__learn_frames(diff))
		return -ENOMEM;
	run->count += sample->count;
	diff_sum__add(&run->total, &weight);
	for (u32 i = 0; i < sample->depth; i++) {
		struct diff_function *function;

		stack[i] = diff->function_of_frame.items[sample->frames[i]];
		function = &run->functions.items[stack[i]];
		if (!i)
			diff_sum__add(&function->self, &weight);
		if (function->stamp != stamp)
			diff_sum__add(&function->children, &weight);
		function->stamp = stamp;
	}
	if (!run->stacks)
		return 0;
	return profile__add(run->stacks, &(struct profile_sample){ .frames = stack,
								   .depth = sample->depth,
								   .count = sample->count,
								   .value = sample->value });
}

void diff__end_run(struct diff *diff, const struct profile_info *info, bool has_counts)
{
	diff->run->info = *info;
	diff->run->has_counts = has_counts;
	health__add(&diff->health, &info->health);
}

static int profile__add_scaled(struct profile *profile, const struct profile *from, double scale)
{
	for (u32 i = 0; i < profile__nr(from); i++) {
		struct profile_sample sample = profile__at(from, i);

		sample.value = llround(fmin(sample.value * scale, 0x1p62));
		if (profile__add(profile, &sample))
			return -ENOMEM;
	}
	return 0;
}

/* Means and scaled weights have fractions, so they get as many decimals as there is room for. */
static u8 diff__decimals(const struct diff *diff)
{
	double both = diff->total.weights[DIFF_OLD] + diff->total.weights[DIFF_NEW];
	bool are_whole = true;
	u8 decimals = 0;

	diff__for_each_run(run, diff)
		are_whole &= run->scale == 1 && diff->test != DIFF_TEST_SPREAD;
	while (!are_whole && decimals < DECIMALS_MAX && both * pow(10, decimals + 1) < WHOLE_MAX)
		decimals++;
	return decimals;
}

struct profile *diff__profile(const struct diff *diff, enum diff_side side)
{
	const struct diff_run *first = diff->sides[side].items;
	struct profile *profile = profile__new(first->info.kind, "", diff->functions);
	struct profile_info *info;
	double scale;
	int ret;

	if (!profile)
		return NULL;
	info = profile__info(profile);
	*info = first->info;
	info->value_is_ns = !strcmp(diff->unit, "ns");
	if (!strcmp(diff->unit, "samples"))
		snprintf(info->name, sizeof(info->name), "%s", diff->unit);
	info->decimals = diff__decimals(diff);
	info->health = (struct health){};
	scale = pow(10, info->decimals) / diff->sides[side].nr;
	ret = profile__add_origin(profile, &ORIGIN_NAMED(NULL));
	array__for_each(run, &diff->sides[side]) {
		health__add(&info->health, &run->info.health);
		ret = ret ?: profile__add_scaled(profile, run->stacks, run->scale * scale);
	}
	if (!ret)
		return profile;
	profile__delete(profile);
	return NULL;
}

void diff__exit(struct diff *diff)
{
	diff__for_each_run(run, diff) {
		array__exit(&run->functions);
		profile__delete(run->stacks);
	}
	array__exit(&diff->sides[DIFF_OLD]);
	array__exit(&diff->sides[DIFF_NEW]);
	array__exit(&diff->function_of_frame);
	array__exit(&diff->rows);
	frames__put(diff->functions);
}
