// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/preload.h"

#include <linux/kernel.h>

#include "util/base/pool.h"
#include "util/symbol/internal.h"

struct preloader {
	struct pool *pool;
	bool lines;
	struct list_head loads; /* oldest first */
};

struct load {
	struct job job;
	struct list_head node;
	struct dso *dso; /* counted */
	bool lines;
};

static void load__run(struct job *job)
{
	struct load *load = container_of(job, struct load, job);

	dso__load_names(load->dso, load->lines);
}

struct preloader *preloader__new(struct pool *pool, bool lines)
{
	struct preloader *preloader = malloc(sizeof(*preloader));

	if (!preloader)
		return NULL;
	*preloader = (struct preloader){ .pool = pool, .lines = lines };
	INIT_LIST_HEAD(&preloader->loads);
	return preloader;
}

/* Forgets the oldest loads while they are done, or @all. */
static void preloader__reap(struct preloader *preloader, bool all)
{
	struct load *load, *next;

	list_for_each_entry_safe(load, next, &preloader->loads, node) {
		if (!all && !job__is_idle(&load->job))
			break;
		pool__cancel(preloader->pool, &load->job);
		list_del(&load->node);
		dso__put(load->dso);
		free(load);
	}
}

void preloader__delete(struct preloader *preloader)
{
	if (preloader)
		preloader__reap(preloader, true);
	free(preloader);
}

void preloader__add(struct preloader *preloader, struct dso *dso)
{
	enum dso_kind kind = dso->key.kind;
	struct load *load;

	preloader__reap(preloader, false);
	/* The names of JIT code depend on when they are read. */
	if ((kind != DSO_FILE && kind != DSO_KERNEL) || dso->preloaded ||
	    !pool__width(preloader->pool))
		return;
	load = malloc(sizeof(*load));
	if (!load)
		return;
	*load = (struct load){ .job.run = load__run,
			       .dso = dso__get(dso),
			       .lines = preloader->lines };
	dso->preloaded = true;
	list_add_tail(&load->node, &preloader->loads);
	pool__submit(preloader->pool, &load->job);
}
