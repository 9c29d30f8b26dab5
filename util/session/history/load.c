// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/load.h"

#include <errno.h>
#include <linux/kernel.h>

struct loader {
	const struct load_request *request;
	struct load *load;
	u64 to;	      /* the end of the last bucket, or of the run if that is sooner */
	bool *chosen; /* by actor */
};

/* A thread goes by its latest facts, as in a table. */
static int loader__choose(struct loader *loader, const struct past *past)
{
	u32 nr = intern__nr(&past->lexicon->actors);
	struct idmap latest = {};
	int ret = 0;

	loader->chosen = calloc(nr, sizeof(*loader->chosen));
	if (!loader->chosen)
		return -ENOMEM;
	for (u32 id = 0; !ret && id < nr; id++) {
		const struct actor *actor = lexicon__actor(past->lexicon, id);
		const struct thread_facts *known = idmap__get(&latest, actor->facts.key);

		if (actor->facts.key && !actor->is_sampled &&
		    (!known || known->version < actor->facts.version))
			ret = idmap__set(&latest, actor->facts.key, (void *)&actor->facts);
	}
	for (u32 id = 0; id < nr; id++) {
		const struct actor *actor = lexicon__actor(past->lexicon, id);
		const struct thread_facts *facts = actor->is_sampled ?
							   &actor->facts :
							   idmap__get(&latest, actor->facts.key);

		loader->chosen[id] = facts && (!facts->hearsay || past->facts.trusts_hearsay) &&
				     thread_choice__has(&loader->request->threads, facts);
	}
	idmap__exit(&latest);
	return ret;
}

static bool loader__takes(const struct loader *loader, const struct weight_key *key)
{
	if (key->kind == WEIGHT_SAMPLE)
		return key->event == loader->request->event && loader->chosen[key->actor];
	return key->kind < NR_THREAD_STATES && !loader->request->samples_only &&
	       loader->chosen[key->actor];
}

/* The part of @value that falls in the first @ns of @length. */
static u64 part_of(u64 value, u64 ns, u64 length)
{
	return value == length || !ns ? ns : (u64)((unsigned __int128)value * ns / length);
}

/* Shares @value out evenly over @time, without losing any to rounding. */
static void loader__add(const struct loader *loader, const struct weight_key *key, u64 value,
			struct extent time, bool coarse)
{
	struct load *load = loader->load;
	u64 at = max(time.start_ns, load->from), end = min(time.end_ns, loader->to);
	u64 length = extent__duration(&time);

	while (at < end) {
		u64 index = (at - load->from) / load->step_ns;
		u64 next = min(end, load->from + (index + 1) * load->step_ns);
		u64 share = part_of(value, next - time.start_ns, length) -
			    part_of(value, at - time.start_ns, length);
		struct load_bucket *bucket = &load->buckets[index];

		if (key->kind == WEIGHT_SAMPLE) {
			bucket->period += share;
		} else {
			bucket->ns[span__sure_state(key->kind, key->flags)] += share;
			bucket->has_waits = true;
		}
		bucket->spread |= coarse && length > load->step_ns;
		at = next;
	}
}

/* A clock's sample stands for the period that led up to it, and any other for an instant. */
static struct extent load__time_of(const struct load *load, const struct moment *moment)
{
	u64 end = moment__end(moment), first = load->run.start_ns;

	if (weight_key__is_span(&moment->key))
		return (struct extent){ .start_ns = moment->start, .end_ns = end };
	end = max(end, first + 1);
	return (struct extent){
		.start_ns = end - clamp(load->is_clock ? moment->value : 1, (u64)1, end - first),
		.end_ns = end,
	};
}

static void loader__add_slice(const struct loader *loader, const struct time_slice *slice)
{
	const struct load *load = loader->load;
	const struct extent whole = { .start_ns = max(slice->start, load->run.start_ns),
				      .end_ns = slice->end };

	if (slice->end < load->from)
		return;
	for (size_t i = 0; i < slice->nr_weights; i++) {
		const struct weight *weight = &slice->weights[i];

		if (loader__takes(loader, &weight->key))
			loader__add(loader, &weight->key, weight->value, whole, true);
	}
	for (size_t i = 0; i < slice->nr_moments; i++) {
		const struct moment *moment = &slice->moments[i];

		if (loader__takes(loader, &moment->key))
			loader__add(loader, &moment->key, moment->value,
				    load__time_of(load, moment), false);
	}
}

/* Samples stand in for the running time of which no spans tell. */
static void loader__finish(const struct loader *loader, const struct extent *waits)
{
	struct load *load = loader->load;

	for (u32 i = 0; i < load->nr; i++) {
		struct load_bucket *bucket = &load->buckets[i];
		u64 start = max(load->from + i * load->step_ns, load->run.start_ns);
		u64 end = min(load->from + (i + 1) * load->step_ns, loader->to);

		bucket->covered_ns = end - min(start, end);
		if (load->is_clock && (loader->request->samples_only || start < waits->start_ns ||
				       end > waits->end_ns))
			bucket->ns[THREAD_RUNNING] = max(bucket->ns[THREAD_RUNNING],
							 bucket->period);
	}
}

struct load *load__new(const struct past *past, const struct load_request *request)
{
	struct load *load = calloc(1, sizeof(*load) + request->nr * sizeof(*load->buckets));
	struct loader loader = {
		.request = request,
		.load = load,
		.to = min(request->from + request->nr * request->step_ns, past->facts.run.end_ns),
	};

	if (!load || loader__choose(&loader, past)) {
		free(loader.chosen);
		free(load);
		return NULL;
	}
	load->run = past->facts.run;
	load->from = request->from;
	load->step_ns = request->step_ns;
	load->nr = request->nr;
	load->is_clock = request->event < past->events.nr &&
			 past->events.items[request->event].info.value_is_ns;
	array__for_each(slice, &past->slices)
		loader__add_slice(&loader, *slice);
	if (past->open)
		loader__add_slice(&loader, past->open);
	loader__finish(&loader, &past->facts.waits);
	free(loader.chosen);
	return load;
}
