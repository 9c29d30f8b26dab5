// SPDX-License-Identifier: GPL-2.0
#include "util/http/choices.h"

#include <limits.h>

#include "util/base/text.h"

/* The most names, and the most threads, that a page offers. Others can be given in the URL. */
#define OFFERED_MAX 2000

/* JSON would replace bad bytes, and name= takes them back as escapes. */
static void write_name(struct json *json, const char *key, const char *name)
{
	char safe[QUERY_UNESCAPED_MAX];

	text__fit(safe, sizeof(safe), name, INT_MAX / 2);
	json__string(json, key, safe);
}

static int offer_name(struct intern *offered, const char *name, struct json *json)
{
	bool added = false;

	if (!name || !*name || intern__nr(offered) >= OFFERED_MAX)
		return 0;
	if (intern__add(offered, name, strlen(name), &added) < 0)
		return -ENOMEM;
	if (added)
		write_name(json, NULL, name);
	return 0;
}

/* Whether @actor tells more of its thread's present than @known, which came later. */
static bool actor__is_fresher(const struct actor *actor, const struct actor *known)
{
	if (actor->is_sampled || known->is_sampled)
		return !actor->is_sampled;
	return actor->facts.key > known->facts.key || (actor->facts.key == known->facts.key &&
						       actor->facts.version > known->facts.version);
}

/* Fills @threads with the latest actor of each tid, for the newest threads. */
static int past__find_threads(const struct past *past, struct idmap *threads)
{
	for (u32 id = intern__nr(&past->lexicon->actors); id-- > 1;) {
		const struct actor *actor = lexicon__actor(past->lexicon, id), *known;
		const struct thread_facts *facts = &actor->facts;

		if (facts->id.tid < 0 || (!facts->key && !actor->is_sampled) ||
		    (facts->hearsay && !past->facts.trusts_hearsay))
			continue;
		known = idmap__get(threads, facts->id.tid);
		if ((known ? actor__is_fresher(actor, known) : threads->nr < OFFERED_MAX) &&
		    idmap__set(threads, facts->id.tid, (void *)actor))
			return -ENOMEM;
	}
	return 0;
}

static bool actor__lived_in(const struct actor *actor, const struct extent *extent)
{
	return actor->facts.born <= extent->end_ns &&
	       (!actor->facts.died || actor->facts.died >= extent->start_ns);
}

int scene__write_choices(const struct scene *scene, struct json *json)
{
	const struct site *site = scene->site;
	const struct go_trace *go = session__go_trace(site->session);
	struct past *past = site__has_history(site) ? session__past(site->session) : NULL;
	struct idmap threads = {};
	struct intern offered = {};
	int ret = past ? past__find_threads(past, &threads) : 0;

	json__begin_array(json, "threads");
	idmap__for_each(slot, &threads) {
		const struct actor *actor = slot->value;
		char buf[THREAD_NAME_SIZE];

		if (!actor__lived_in(actor, &scene->extent))
			continue;
		json__begin_object(json, NULL);
		json__s64(json, "tid", actor->facts.id.tid);
		write_name(json, "name", thread_id__label(&actor->facts.id, buf));
		json__end_object(json);
	}
	json__end_array(json);

	json__begin_array(json, "names");
	idmap__for_each(slot, &threads)
		if (actor__lived_in(slot->value, &scene->extent))
			ret = ret   ?:
				      offer_name(&offered,
						 ((struct actor *)slot->value)->facts.id.name,
						 json);
	for (size_t i = 0; !ret && go && i < go_trace__summary(go)->groups.nr; i++)
		ret = offer_name(&offered, go_trace__summary(go)->groups.items[i]->name, json);
	for (u32 i = 0; !ret && scene->whole && i < profile__nr_origins(scene->whole); i++)
		ret = offer_name(&offered, profile__origin(scene->whole, i)->name, json);
	json__end_array(json);

	intern__exit(&offered);
	idmap__exit(&threads);
	past__put(past);
	return ret;
}
