// SPDX-License-Identifier: GPL-2.0
#include "util/session/namer.h"

#include <pthread.h>
#include <stdlib.h>

#include "util/base/thread.h"
#include "util/symbol/dsos.h"

struct namer {
	struct history *history;
	struct dsos *dsos;
	bool threaded;
	pthread_t thread;

	pthread_mutex_t hists_lock;
	struct hists *hists;

	pthread_mutex_t lock; /* of all that follows */
	pthread_cond_t changed;
	struct journal *backlog[NAMER_BACKLOG_MAX]; /* a ring, from named up to taken */
	u64 taken;
	u64 named;
	bool failed;
	bool quit;
};

static int namer__name(struct namer *namer, struct journal *journal)
{
	int ret;

	dsos__refresh(namer->dsos);
	if (namer->history) {
		ret = history__add(namer->history, journal);
	} else {
		ret = hists__add(namer__lock(namer), journal->tally);
		namer__unlock(namer);
	}
	journal__delete(journal);
	return ret;
}

static void *namer__run(void *arg)
{
	struct namer *namer = arg;

	pthread_mutex_lock(&namer->lock);
	while (!namer->quit) {
		struct journal *journal;
		int ret;

		if (namer->named == namer->taken) {
			pthread_cond_wait(&namer->changed, &namer->lock);
			continue;
		}
		journal = namer->backlog[namer->named % NAMER_BACKLOG_MAX];
		pthread_mutex_unlock(&namer->lock);
		ret = namer__name(namer, journal);
		pthread_mutex_lock(&namer->lock);
		namer->failed |= ret != 0;
		namer->named++;
		pthread_cond_broadcast(&namer->changed);
	}
	pthread_mutex_unlock(&namer->lock);
	return NULL;
}

int namer__take(struct namer *namer, struct journal *journal, struct error *err)
{
	bool failed;

	if (!namer->threaded)
		return namer__name(namer, journal) ? error__nomem(err) : 0;

	pthread_mutex_lock(&namer->lock);
	while (namer->taken - namer->named == NAMER_BACKLOG_MAX)
		pthread_cond_wait(&namer->changed, &namer->lock);
	namer->backlog[namer->taken++ % NAMER_BACKLOG_MAX] = journal;
	failed = namer->failed;
	pthread_cond_broadcast(&namer->changed);
	pthread_mutex_unlock(&namer->lock);
	return failed ? error__nomem(err) : 0;
}

struct namer *namer__new(const struct hists_options *table, struct history *history,
			 struct dsos *dsos, bool threaded, struct error *err)
{
	struct namer *namer = calloc(1, sizeof(*namer));

	if (!namer) {
		error__nomem(err);
		return NULL;
	}
	namer->history = history;
	namer->dsos = dsos;
	pthread_mutex_init(&namer->hists_lock, NULL);
	pthread_mutex_init(&namer->lock, NULL);
	pthread_cond_init(&namer->changed, NULL);
	namer->hists = table ? hists__new(table) : NULL;
	if (table && !namer->hists) {
		error__nomem(err);
	} else if (!threaded ||
		   !thread__spawn(&namer->thread, "xtop-namer", namer__run, namer, err)) {
		namer->threaded = threaded;
		return namer;
	}
	namer__delete(namer);
	return NULL;
}

void namer__delete(struct namer *namer)
{
	if (!namer)
		return;
	if (namer->threaded) {
		pthread_mutex_lock(&namer->lock);
		namer->quit = true;
		pthread_cond_broadcast(&namer->changed);
		pthread_mutex_unlock(&namer->lock);
		pthread_join(namer->thread, NULL);
	}
	while (namer->named < namer->taken)
		journal__delete(namer->backlog[namer->named++ % NAMER_BACKLOG_MAX]);
	hists__delete(namer->hists);
	pthread_cond_destroy(&namer->changed);
	pthread_mutex_destroy(&namer->lock);
	pthread_mutex_destroy(&namer->hists_lock);
	free(namer);
}

int namer__sync(struct namer *namer, struct error *err)
{
	bool failed;

	pthread_mutex_lock(&namer->lock);
	for (u64 wanted = namer->taken; namer->named < wanted;)
		pthread_cond_wait(&namer->changed, &namer->lock);
	failed = namer->failed;
	pthread_mutex_unlock(&namer->lock);
	return failed ? error__nomem(err) : 0;
}

struct hists *namer__lock(struct namer *namer)
{
	pthread_mutex_lock(&namer->hists_lock);
	return namer->hists;
}

void namer__unlock(struct namer *namer)
{
	pthread_mutex_unlock(&namer->hists_lock);
}
