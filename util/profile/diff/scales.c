// SPDX-License-Identifier: GPL-2.0
/* Finds the unit that all runs can be compared in, and the factor that takes each run there. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/event/event-name.h"
#include "util/profile/diff/diff.h"

#define SAMPLES "samples"
/* The letters that may follow the name of an event, as in "cycles:uP". */
#define EVENT_MODIFIERS "ukhIGHpPSDWeb"
/* A total above this is more likely to be nanoseconds than samples. */
#define SAMPLES_LIKELY_MAX 1e7

struct measure {
	const char *unit;
	char words[sizeof(((struct diff *)0)->measure)];
};

/* As a folded file is: it does not tell what a sample weighs. */
static bool diff_run__has_only_samples(const struct diff_run *run)
{
	return !run->info.value_is_ns && !strcmp(run->info.name, SAMPLES);
}

static bool diff_run__has_samples(const struct diff_run *run)
{
	return run->info.kind == PROFILE_CPU && run->has_counts && !run->info.unit[0];
}

static struct event_name diff_run__event(const struct diff_run *run)
{
	struct event_name name = event_name__on_any_core(run->info.name);
	char *colon = strrchr(name.text, ':');

	if (colon && !colon[1 + strspn(colon + 1, EVENT_MODIFIERS)])
		*colon = '\0';
	return name;
}

static struct measure diff_run__measure(const struct diff_run *run, bool in_samples)
{
	const struct profile_info *info = &run->info;
	const struct event_name event = diff_run__event(run);
	struct measure measure = { .unit = info->unit[0] ? info->unit : "count" };
	const char *what = event.text;

	if (diff_run__has_only_samples(run) || (in_samples && diff_run__has_samples(run)))
		return (struct measure){ SAMPLES, SAMPLES };
	if (info->kind == PROFILE_CPU && !info->value_is_ns) {
		snprintf(measure.words, sizeof(measure.words), "%s of %s",
			 strcmp(measure.unit, "count") ? measure.unit : "counts", what);
		return measure;
	}
	if (info->kind != PROFILE_CPU)
		what = info->kind == PROFILE_WALL ? "wall time" : "waiting";
	else if (!strcmp(what, "cpu") || !strcmp(what, "cpu-clock") || !strcmp(what, "task-clock"))
		what = "CPU time";
	measure.unit = "ns";
	snprintf(measure.words, sizeof(measure.words), "nanoseconds of %s", what);
	return measure;
}

static int explain_units(const struct diff_run *a, const struct diff_run *b, bool in_samples,
			 struct error *err)
{
	error__set(err, -EINVAL, "the units differ: %s has %s, and %s has %s", a->name,
		   diff_run__measure(a, in_samples).words, b->name,
		   diff_run__measure(b, in_samples).words);
	if (in_samples && (a->info.kind != PROFILE_CPU || b->info.kind != PROFILE_CPU))
		return error__fix(
			err, "If a folded file holds nanoseconds, say of what with --profile.");
	return error__fix(
		err,
		"Compare profiles of one kind. --profile picks the kind, and -e an event or a sample type.");
}

static void diff__note_doubts(const struct diff *diff, const struct diff_run *run, bool in_samples)
{
	const struct diff_run *first = diff->sides[DIFF_OLD].items;

	if (in_samples && !diff_run__has_only_samples(run))
		notes__add(
			diff->notes,
			"a folded file does not tell its sampling rate, so all files are compared in samples; if their rates differ, use --normalize total");
	else if (in_samples && run->has_counts && run->count > SAMPLES_LIKELY_MAX)
		notes__add(
			diff->notes,
			"the weights of %s are taken as samples; if they are nanoseconds, give --profile, or noise will look significant",
			run->name);
	else if (!in_samples && strcmp(run->info.name, first->info.name) != 0 &&
		 !strcmp(diff_run__event(run).text, diff_run__event(first).text))
		notes__add(diff->notes, "the events differ in their modifiers: %s and %s",
			   first->info.name, run->info.name);
}

static int diff__find_unit(struct diff *diff, struct error *err)
{
	const struct diff_run *first = diff->sides[DIFF_OLD].items;
	bool in_samples = false;
	struct measure measure;

	diff__for_each_run(run, diff)
		in_samples |= diff_run__has_only_samples(run);
	measure = diff_run__measure(first, in_samples);
	diff__for_each_run(run, diff)
		if (strcmp(diff_run__measure(run, in_samples).words, measure.words) != 0)
			return explain_units(first, run, in_samples, err);
	diff__for_each_run(run, diff) {
		run->scale = pow(10, -run->info.decimals);
		if (in_samples && !diff_run__has_only_samples(run) && run->total.value)
			run->scale = (double)run->count / run->total.value;
		diff__note_doubts(diff, run, in_samples);
	}
	diff->unit = measure.unit;
	memcpy(diff->measure, measure.words, sizeof(diff->measure));
	return 0;
}

/* What a run is normalised by. */
static double diff__size_of(const struct diff *diff, const struct diff_run *run)
{
	return diff->normalize == DIFF_BY_DURATION ? run->info.duration_ns :
						     run->total.value * run->scale;
}

static int diff__normalize(struct diff *diff, struct error *err)
{
	double goal = 0;

	diff__for_each_run(run, diff) {
		if (diff__size_of(diff, run))
			continue;
		if (diff->normalize == DIFF_BY_TOTAL) {
			error__set(err, -ENODATA, "the total of %s is 0", run->name);
			return error__fix(err, "Leave out --normalize.");
		}
		error__set(err, -ENODATA, "%s does not tell its duration", run->name);
		return error__fix(err, "Use --normalize total, or leave the option out.");
	}
	array__for_each(run, &diff->sides[DIFF_OLD])
		goal += diff__size_of(diff, run) / diff->sides[DIFF_OLD].nr;
	diff__for_each_run(run, diff)
		run->scale *= goal / diff__size_of(diff, run);
	return 0;
}

int diff__find_scales(struct diff *diff, struct error *err)
{
	return diff__find_unit(diff, err) ?: diff->normalize ? diff__normalize(diff, err) : 0;
}
