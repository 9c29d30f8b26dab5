// SPDX-License-Identifier: GPL-2.0
#include "util/event/evlist.h"

#include <errno.h>
#include <event-parse.h>
#include <string.h>

#include "util/event/event-name.h"

struct evlist *evlist__new(void)
{
	return calloc(1, sizeof(struct evlist));
}

static void evsel__delete(struct evsel *evsel)
{
	free(evsel->name);
	free(evsel->filter);
	free(evsel);
}

static void perf_env__exit(struct perf_env *env)
{
	array__for_each(build_id, &env->build_ids)
		free(build_id->path);
	array__exit(&env->build_ids);
	free(env->arch);
	free(env->os_release);
	free(env->hostname);
	free(env->perf_version);
	free(env->cpu_desc);
	free(env->cpuid);
	free(env->cmdline);
}

bool evlist__reads_counts(const struct evlist *evlist, size_t first)
{
	for (size_t i = first; i < evlist->evsels.nr; i++)
		if (evlist->evsels.items[i]->reads_counts)
			return true;
	return false;
}

void evlist__truncate(struct evlist *evlist, size_t nr)
{
	while (evlist->evsels.nr > nr)
		evsel__delete(evlist->evsels.items[--evlist->evsels.nr]);
}

void evlist__delete(struct evlist *evlist)
{
	if (!evlist)
		return;
	evlist__truncate(evlist, 0);
	array__exit(&evlist->evsels);
	idmap__exit(&evlist->ids);
	if (evlist->tep)
		tep_free(evlist->tep);
	perf_env__exit(&evlist->env);
	free(evlist);
}

int evsel__set_name(struct evsel *evsel, const char *name)
{
	char *copy = strdup(name);

	if (!copy)
		return -ENOMEM;
	free(evsel->name);
	evsel->name = copy;
	return 0;
}

struct evsel *evlist__add(struct evlist *evlist, const struct perf_event_attr *attr,
			  const char *name)
{
	struct event_name generic = event_name__of(attr);
	struct evsel *evsel = calloc(1, sizeof(*evsel));

	if (!evsel)
		return NULL;
	evsel->attr = *attr;
	evsel->index = evlist->evsels.nr;
	if (evsel__set_name(evsel, name ?: generic.text) || array__push(&evlist->evsels, evsel)) {
		evsel__delete(evsel);
		return NULL;
	}
	return evsel;
}

int evlist__add_id(struct evlist *evlist, struct evsel *evsel, u64 id)
{
	if (idmap__set(&evlist->ids, id, evsel))
		return -ENOMEM;
	evlist->near_ids[id % EVLIST_NEAR_IDS] = (struct idmap_slot){ id, evsel };
	return 0;
}

void evlist__remove_id(struct evlist *evlist, u64 id)
{
	struct idmap_slot *near = &evlist->near_ids[id % EVLIST_NEAR_IDS];

	idmap__remove(&evlist->ids, id);
	if (near->key == id)
		*near = (struct idmap_slot){};
}
