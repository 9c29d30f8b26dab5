// SPDX-License-Identifier: GPL-2.0
/* History keeps no addresses of locks. It keeps stacks, so a row here follows any range or thread. */
#include "util/http/lock-sites.h"

#include <linux/kernel.h>

#include "util/sched/locks.h"
#include "util/sched/stack-writer.h"

/* It has no padding. Equal names are equal pointers. */
struct lock_site_key {
	const char *function;
	u64 detail;
};

struct lock_site {
	struct lock_site_key key;
	struct lock_sums sums;
	const struct thread_id *waker; /* who has ended most of this time, or NULL */
	u64 waker_ns;
};

struct lock_sites {
	const struct lexicon *lexicon;
	struct intern sites;  /* struct lock_site_key -> struct lock_site */
	struct intern wakers; /* site and tid -> nanoseconds */
};

static int lock_sites__add(struct lock_sites *table, const struct weight *weight)
{
	const struct lexicon *lexicon = table->lexicon;
	const struct thread_id *waker = &lexicon__actor(lexicon, weight->key.waker)->facts.id;
	u32 depth;
	const u32 *stack = lexicon__stack(lexicon, weight->key.stack, &depth);
	const struct lock_site_key key = { stack__locking_function(lexicon->frames, stack, depth),
					   weight->key.detail };
	struct lock_site *site = intern__get(&table->sites, &key, sizeof(key));
	const u64 pair[] = { (uintptr_t)site, waker->tid };
	u64 *ns;

	if (!site)
		return -ENOMEM;
	site->key = key;
	lock_sums__add(&site->sums,
		       &(struct lock_sums){ weight->count, weight->value, weight->longest });
	if (!weight->key.waker || waker->tid <= 0)
		return 0;
	ns = intern__get(&table->wakers, pair, sizeof(pair));
	if (!ns)
		return -ENOMEM;
	*ns += weight->value;
	if (*ns > site->waker_ns) {
		site->waker = waker;
		site->waker_ns = *ns;
	}
	return 0;
}

static int compare_sites(const void *left, const void *right)
{
	const struct lock_site *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(b->sums.ns, a->sums.ns) ?: strcmp(a->key.function, b->key.function);
}

static void write_site(struct json *json, const struct lock_site *site)
{
	char buf[THREAD_NAME_SIZE];

	json__begin_object(json, NULL);
	json__string(json, "function", site->key.function);
	json__string(json, "detail", wait_detail__name(site->key.detail));
	json__u64(json, "waits", site->sums.waits);
	json__u64(json, "wait_ns", site->sums.ns);
	json__u64(json, "max_ns", site->sums.longest);
	if (site->waker) {
		json__begin_object(json, "woken_by");
		json__s64(json, "tid", site->waker->tid);
		json__string(json, "name", thread_id__label(site->waker, buf));
		json__u64(json, "ns", site->waker_ns);
		json__end_object(json);
	}
	json__end_object(json);
}

int scene__write_lock_sites(const struct scene *scene, enum format format __maybe_unused, FILE *out,
			    struct error *err)
{
	const struct excerpt *excerpt = &scene->excerpt;
	const struct thread_choice choice = scene__threads(scene);
	struct lock_sites table = { excerpt->past->lexicon, INTERN_INIT(struct lock_site),
				    INTERN_INIT(u64) };
	ARRAY(const struct lock_site *) sorted = {};
	struct json json = { .out = out };
	int ret = 0;

	array__for_each(weight, &excerpt->sums.all) {
		const struct thread_facts *thread =
			excerpt__thread(excerpt, lexicon__actor(table.lexicon, weight->key.actor));

		if (!ret && weight_key__is_span(&weight->key) &&
		    thread_state__is_blocked(
			    span__sure_state(weight->key.kind, weight->key.flags)) &&
		    weight->value && wait_detail__is_contention(weight->key.detail) && thread &&
		    thread_choice__has(&choice, thread))
			ret = lock_sites__add(&table, weight);
	}
	for (u32 i = 0; !ret && i < intern__nr(&table.sites); i++)
		ret = array__push(&sorted, intern__value(&table.sites, i));
	array__sort(&sorted, compare_sites);
	json__begin_object(&json, NULL);
	json__begin_array(&json, "sites");
	array__for_each(site, &sorted)
		write_site(&json, *site);
	json__end_array(&json);
	json__extent(&json, &scene->extent);
	json__health(&json, &scene->health);
	json__end_object(&json);

	array__exit(&sorted);
	intern__exit(&table.sites);
	intern__exit(&table.wakers);
	return ret ? error__nomem(err) : 0;
}
