// SPDX-License-Identifier: GPL-2.0
/* Finds the range of a query, and sums it. */
#include "util/session/history/excerpt.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "util/base/text.h"
#include "util/event/event-name.h"

static int explain_range(const struct extent *run, struct error *err)
{
	error__set(err, -ERANGE,
		   "that range is outside the run, which lasts from %" PRIu64 " to %" PRIu64
		   " ns (%s)",
		   run->start_ns, run->end_ns, text__duration(extent__duration(run)).text);
	return error__fix(err, "Choose times between those, the earlier one first.");
}

/* Where only whole slices are left, the range grows to their ends. */
static void past__widen(const struct past *past, struct extent *extent)
{
	const struct extent *run = &past->facts.run;
	struct extent asked = *extent;

	array__for_each(item, &past->slices) {
		const struct time_slice *slice = *item;

		if (slice->fine)
			break;
		if (slice->start < asked.start_ns && asked.start_ns < slice->end)
			extent->start_ns = max(slice->start, run->start_ns);
		if (slice->start < asked.end_ns && asked.end_ns < slice->end)
			extent->end_ns = min(slice->end, run->end_ns);
	}
	extent->widened = extent->start_ns != asked.start_ns || extent->end_ns != asked.end_ns;
}

static int past__find_range(const struct past *past, const struct history_query *query,
			    struct extent *extent, struct error *err)
{
	const struct extent *run = &past->facts.run;
	u64 to = query->to ? min(query->to, run->end_ns) : run->end_ns;
	u64 from = query->last_ns ? to - min(query->last_ns, to) : query->from;

	if (from > to || to < run->start_ns)
		return explain_range(run, err);
	*extent = (struct extent){ .start_ns = max(from, run->start_ns), .end_ns = to };
	past__widen(past, extent);
	return 0;
}

struct summing {
	struct weight_table *sums;
	unsigned int kinds;
	bool no_stacks;
	u64 from, to;
};

static __always_inline bool summing__takes(const struct summing *summing, struct weight_key *key)
{
	if (summing->no_stacks) {
		key->stack = 0;
		if (key->kind == WEIGHT_SAMPLE)
			key->instruction = 0;
	}
	return summing->kinds & 1U << key->kind;
}

static int summing__add(const struct summing *summing, const struct time_slice *slice)
{
	bool inside = slice->start >= summing->from && slice->end <= summing->to;

	if (slice->end <= summing->from || slice->earliest > summing->to)
		return 0;
	for (size_t i = 0; inside && i < slice->nr_weights; i++) {
		struct weight weight = slice->weights[i];

		if (summing__takes(summing, &weight.key) &&
		    weight_table__add(summing->sums, &weight))
			return -ENOMEM;
	}
	for (size_t i = 0; i < slice->nr_moments; i++) {
		struct moment moment = slice->moments[i];

		if (summing__takes(summing, &moment.key) &&
		    weight_table__add_moment(summing->sums, &moment, summing->from, summing->to))
			return -ENOMEM;
	}
	return 0;
}

/* Takes in what a sum says of the health, or of a thread. */
static int excerpt__learn(struct excerpt *excerpt, const struct weight *weight)
{
	const struct actor *actor = lexicon__actor(excerpt->past->lexicon, weight->key.actor),
			   *known;

	excerpt->health.lost += weight->key.kind == WEIGHT_LOST ? weight->value : 0;
	excerpt->health.dropped += weight->key.kind == WEIGHT_DROPPED ? weight->value : 0;
	excerpt->health.python_stacks += weight->key.kind == WEIGHT_PYTHON ? weight->value : 0;
	excerpt->health.unconfirmed += weight->key.kind == WEIGHT_UNCONFIRMED ? weight->value : 0;
	excerpt->health.late += weight->key.kind == WEIGHT_LATE ? weight->value : 0;
	if (weight->key.kind == WEIGHT_TRACING)
		excerpt->health.tracing[weight->key.detail] += weight->value;
	if (!actor->facts.key || actor->is_sampled)
		return 0;
	known = idmap__get(&excerpt->threads, actor->facts.key);
	if (known && known->facts.version >= actor->facts.version)
		return 0;
	return idmap__set(&excerpt->threads, actor->facts.key, (void *)actor);
}

int excerpt__init(struct excerpt *excerpt, struct past *past, const struct history_query *query,
		  struct error *err)
{
	const struct extent *run = &past->facts.run, *extent = &excerpt->extent;
	struct summing summing = { .sums = &excerpt->sums,
				   .kinds = query->kinds ? query->kinds | WEIGHTS_OF_HEALTH : ~0U,
				   .no_stacks = query->no_stacks };
	int ret = 0;

	*excerpt = (struct excerpt){ .past = past__get(past),
				     .health.truncated = past->facts.truncated,
				     .health.open_ended = past->facts.open_ended };
	if (past__find_range(past, query, &excerpt->extent, err))
		return error__code(err);
	/* What lies just beyond an end of the run, such as a loss that was found late, counts too. */
	summing.from = extent->start_ns > run->start_ns ? extent->start_ns : 0;
	summing.to = extent->end_ns < run->end_ns ? extent->end_ns : UINT64_MAX;
	array__for_each(slice, &past->slices)
		ret = ret ?: summing__add(&summing, *slice);
	if (!ret && past->open)
		ret = summing__add(&summing, past->open);
	array__for_each(weight, &excerpt->sums.all)
		ret = ret ?: excerpt__learn(excerpt, weight);
	return ret ? error__nomem(err) : 0;
}

void excerpt__exit(struct excerpt *excerpt)
{
	idmap__exit(&excerpt->threads);
	weight_table__exit(&excerpt->sums);
	past__put(excerpt->past);
	excerpt->past = NULL;
}

struct extent excerpt__waits_extent(const struct excerpt *excerpt)
{
	const struct extent *waits = &excerpt->past->facts.waits;
	struct extent extent = excerpt->extent;

	extent.start_ns = clamp(waits->start_ns, extent.start_ns, extent.end_ns);
	extent.end_ns = clamp(waits->end_ns, extent.start_ns, extent.end_ns);
	return extent;
}

const struct thread_facts *excerpt__thread(const struct excerpt *excerpt, const struct actor *actor)
{
	const struct actor *latest = idmap__get(&excerpt->threads, actor->facts.key);

	if (!latest || (latest->facts.hearsay && !excerpt->past->facts.trusts_hearsay))
		return NULL;
	return &latest->facts;
}

static bool is_wanted(const struct tally_event *event, const char *wanted)
{
	return !wanted || event_name__matches(wanted, event->info.name);
}

int excerpt__first_event(const struct excerpt *excerpt, const char *wanted, struct error *err)
{
	const struct past *past = excerpt->past;
	size_t first = past->events.nr;

	array__for_each(weight, &excerpt->sums.all)
		if (weight->key.kind == WEIGHT_SAMPLE && weight->key.event < first &&
		    is_wanted(&past->events.items[weight->key.event], wanted))
			first = weight->key.event;
	for (size_t i = 0; first == past->events.nr && i < past->events.nr; i++)
		if (is_wanted(&past->events.items[i], wanted))
			first = i;
	return first < past->events.nr ? (int)first : event_name__explain_none(wanted, err);
}

bool excerpt__joins_event(const struct excerpt *excerpt, u32 event, u32 other, const char *wanted)
{
	const struct tally_event *events = excerpt->past->events.items;

	return other == event ||
	       (other - events[other].kin_distance == event - events[event].kin_distance &&
		is_wanted(&events[other], wanted));
}

struct profile_info excerpt__event_info(const struct excerpt *excerpt, u32 event,
					const char *wanted)
{
	struct profile_info info = excerpt->past->events.items[event].info;
	const struct event_name joined = event_name__on_any_core(info.name);

	for (u32 other = 0; other < excerpt->past->events.nr; other++)
		if (other != event && excerpt__joins_event(excerpt, event, other, wanted))
			snprintf(info.name, sizeof(info.name), "%s", joined.text);
	return info;
}

struct thread_choice thread_choice__of_row(const struct thread_row *row)
{
	if (row->id.tid >= 0)
		return (struct thread_choice){ .key = row->key };
	/* The key of a process's row is its pid. */
	if (row->key == (u32)row->id.pid)
		return (struct thread_choice){ .by_pid = true, .pid = row->id.pid };
	return (struct thread_choice){ .name = row->id.name };
}

bool thread_choice__has(const struct thread_choice *choice, const struct thread_facts *thread)
{
	const struct thread_id *id = &thread->id;

	return (!choice->name || !strcmp(choice->name, id->name)) &&
	       (!choice->by_tid || choice->tid == id->tid) &&
	       (!choice->by_pid || choice->pid == (id->pid < 0 ? id->tid : id->pid)) &&
	       (!choice->key || choice->key == thread->key) &&
	       (!choice->except || !idmap__get(choice->except, thread->key));
}
