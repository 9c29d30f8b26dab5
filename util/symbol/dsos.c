// SPDX-License-Identifier: GPL-2.0
/* The registry, and the lifetime of its dsos. */
#include <stdio.h>
#include <string.h>

#include "util/symbol/cfi.h"
#include "util/symbol/downloads.h"
#include "util/symbol/internal.h"

static void dsos__find_cache_dir(struct dsos *dsos)
{
	const char *dir = dsos->options.buildid_dir ?: getenv("PERF_BUILDID_DIR");

	if (dir)
		snprintf(dsos->cache_dir, sizeof(dsos->cache_dir), "%s", dir);
	else
		snprintf(dsos->cache_dir, sizeof(dsos->cache_dir), "%s/.debug",
			 getenv("HOME") ?: "");
}

struct dsos *dsos__new(const struct symbol_options *options, struct notes *notes)
{
	struct dsos *dsos = calloc(1, sizeof(*dsos));

	if (!dsos)
		return NULL;
	if (options)
		dsos->options = *options;
	dsos->recorded = dsos->options.live ? NULL : recorded_names__new();
	if (!dsos->options.live && !dsos->recorded) {
		free(dsos);
		return NULL;
	}
	dsos->notes = notes__hold(notes);
	dsos->downloads = downloads__new(&dsos->options, notes);
	dsos__find_cache_dir(dsos);
	kernel__init(&dsos->kernel, dsos->options.live);
	jit_watch__init(&dsos->jit_watch);
	pthread_mutex_init(&dsos->lock, NULL);
	INIT_LIST_HEAD(&dsos->idle);
	INIT_LIST_HEAD(&dsos->pins);
	INIT_LIST_HEAD(&dsos->watched);
	return dsos;
}

static void dsos__free(struct dsos *dsos)
{
	downloads__delete(dsos->downloads);
	recorded_names__delete(dsos->recorded);
	notes__delete(dsos->notes);
	kernel__exit(&dsos->kernel);
	idmap__exit(&dsos->by_hash);
	pthread_mutex_destroy(&dsos->lock);
	free(dsos);
}

static void dso__free(struct dso *dso, bool prompt)
{
	errand__close(prompt, dso->evicted_fds);
	jit__delete(dso->jit, prompt);
	dso_names__exit(&dso->names);
	rule_cache__exit(&dso->rules[0]);
	rule_cache__exit(&dso->rules[1]);
	cfi__delete(dso->cfi);
	pthread_mutex_destroy(&dso->rules_lock);
	pthread_mutex_destroy(&dso->lock);
	free(dso);
}

static void dsos__unhash(struct dsos *dsos, struct dso *dso)
{
	struct idmap_slot *slot = idmap__probe(&dsos->by_hash, dso->hash);
	struct dso *before = slot->value;

	if (before != dso) {
		while (before->same_hash != dso)
			before = before->same_hash;
		before->same_hash = dso->same_hash;
	} else if (dso->same_hash) {
		slot->value = dso->same_hash;
	} else {
		idmap__remove(&dsos->by_hash, dso->hash);
	}
}

/* Forgets an idle dso, and moves it to @evicted. */
static void dsos__evict(struct dsos *dsos, struct dso *dso, struct list_head *evicted)
{
	dsos__unhash(dsos, dso);
	dso__unpin(dso, dso->evicted_fds);
	list_del(&dso->watch_node);
	list_move(&dso->idle_node, evicted);
	dsos->nr_idle--;
}

/* Trims the idle dsos, drops the lock, and only then frees. */
static void dsos__trim_and_unlock(struct dsos *dsos, struct list_head *evicted)
{
	struct dso *dso, *next;
	bool last, prompt = dsos->options.prompt;

	while (dsos->nr_idle > (dsos->deleted ? 0 : DSOS_IDLE_MAX))
		dsos__evict(dsos, list_first_entry(&dsos->idle, struct dso, idle_node), evicted);
	last = dsos->deleted && !dsos->by_hash.nr;
	pthread_mutex_unlock(&dsos->lock);

	list_for_each_entry_safe(dso, next, evicted, idle_node)
		dso__free(dso, prompt);
	if (last)
		dsos__free(dsos);
}

void dsos__delete(struct dsos *dsos)
{
	LIST_HEAD(evicted);

	if (!dsos)
		return;
	jit_watch__stop(&dsos->jit_watch);
	pthread_mutex_lock(&dsos->lock);
	dsos->deleted = true;
	dsos__trim_and_unlock(dsos, &evicted);
}

struct dso *dso__get(struct dso *dso)
{
	if (dso)
		atomic_fetch_add_explicit(&dso->refs, 1, memory_order_relaxed);
	return dso;
}

void dso__put(struct dso *dso)
{
	LIST_HEAD(evicted);
	unsigned int refs;
	struct dsos *dsos;

	if (!dso)
		return;
	/* Only under the lock may the count reach 0, or leave it. */
	for (refs = atomic_load(&dso->refs); refs > 1;)
		if (atomic_compare_exchange_weak(&dso->refs, &refs, refs - 1))
			return;
	dsos = dso->dsos;
	pthread_mutex_lock(&dsos->lock);
	if (atomic_fetch_sub(&dso->refs, 1) == 1) {
		list_add_tail(&dso->idle_node, &dsos->idle);
		dsos->nr_idle++;
		/* No other process will have this code. */
		if (dso->key.kind == DSO_JIT)
			dsos__evict(dsos, dso, &evicted);
	}
	dsos__trim_and_unlock(dsos, &evicted);
}

static struct dso *dsos__add(struct dsos *dsos, const struct dso_desc *desc,
			     const struct dso_identity *identity, u64 hash)
{
	size_t path_size = strlen(identity->path) + 1;
	struct dso *dso = calloc(1, sizeof(*dso) + 2 * path_size + DSO_NAME_SLACK);

	if (!dso)
		return NULL;
	dso->same_hash = idmap__get(&dsos->by_hash, hash);
	dso->jit = identity->key.kind == DSO_JIT ? jit__new() : NULL;
	if ((identity->key.kind == DSO_JIT && !dso->jit) || idmap__set(&dsos->by_hash, hash, dso)) {
		free(dso->jit);
		free(dso);
		return NULL;
	}
	dso->dsos = dsos;
	dso->key = identity->key;
	dso->hash = hash;
	dso->number = ++dsos->nr_made;
	dso->refs = 1;
	dso->pin.fd = dso->debug_fd = -1;
	if (dsos->options.live || desc->ino)
		dso->mapped = dsos__mapped_by(dsos, desc->time);
	dso->writer.user = dsos->recorder;
	dso->writer.started = dsos__wall_time(dsos, desc->started);
	memcpy(dso->path, identity->path, path_size);
	dso_identity__name(identity, &dsos->kernel, dso->path + path_size);
	dso->name = dso->path + path_size;
	INIT_LIST_HEAD(&dso->watch_node);
	pthread_mutex_init(&dso->lock, NULL);
	/* A rule takes less time to work out than a thread to wake. */
	dso->rules_lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	return dso;
}

/* Takes a reference under the lock, where the dso may be idle. */
static struct dso *dsos__revive(struct dsos *dsos, struct dso *dso)
{
	if (!atomic_fetch_add(&dso->refs, 1)) {
		list_del(&dso->idle_node);
		dsos->nr_idle--;
	}
	return dso;
}

struct dso *dsos__find(struct dsos *dsos, const struct dso_desc *desc)
{
	struct dso_identity identity;
	struct dso *dso, *old;
	u64 hash;

	dso_identity__init(&identity, desc, &dsos->kernel);
	hash = hash__bytes(&identity.key, sizeof(identity.key)) ^
	       hash__bytes(identity.path, strlen(identity.path));

	pthread_mutex_lock(&dsos->lock);
	dso = idmap__get(&dsos->by_hash, hash);
	while (dso && (memcmp(&dso->key, &identity.key, sizeof(dso->key)) ||
		       strcmp(dso->path, identity.path)))
		dso = dso->same_hash;
	old = dso ? dsos__revive(dsos, dso) : NULL;
	dso = old ?: dsos__add(dsos, desc, &identity, hash);
	pthread_mutex_unlock(&dsos->lock);
	if (!old || !dso__is_overwritten(old))
		return dso;

	/* A new dso hides the old one, which keeps what names it has for its own maps. */
	pthread_mutex_lock(&dsos->lock);
	dso = dsos__add(dsos, desc, &identity, hash);
	pthread_mutex_unlock(&dsos->lock);
	dso__put(old);
	return dso;
}

void dso__watch(struct dso *dso)
{
	pthread_mutex_lock(&dso->dsos->lock);
	list_move_tail(&dso->watch_node, &dso->dsos->watched);
	pthread_mutex_unlock(&dso->dsos->lock);
}

void dsos__visit_watched(struct dsos *dsos, bool (*visit)(struct dso *dso))
{
	ARRAY(struct dso *) watched = {};
	struct dso *dso;

	pthread_mutex_lock(&dsos->lock);
	list_for_each_entry(dso, &dsos->watched, watch_node)
		if (!array__push(&watched, dso))
			dsos__revive(dsos, dso);
	pthread_mutex_unlock(&dsos->lock);

	array__for_each(item, &watched) {
		if (visit(*item))
			atomic_fetch_add(&dsos->generation, 1);
		dso__put(*item);
	}
	array__exit(&watched);
}

int dsos__add_recorded(struct dsos *dsos, struct cursor piece)
{
	return recorded_names__add(dsos->recorded, piece);
}

u64 dsos__refresh(struct dsos *dsos)
{
	jit_watch__catch_up(&dsos->jit_watch);
	dsos__visit_watched(dsos, dso__poll);
	return atomic_load(&dsos->generation);
}

void dsos__settle(struct dsos *dsos)
{
	dsos->jit_watch.is_patient = true;
	downloads__settle(dsos->downloads);
}
