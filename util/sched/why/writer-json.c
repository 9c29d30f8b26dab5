// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "util/output/json.h"
#include "util/profile/profile.h"
#include "util/sched/why/writer.h"

static void write_id(struct json *json, const struct why *why, const struct thread_id *id)
{
	char buf[THREAD_NAME_SIZE];

	json__s64(json, "pid", id->pid < 0 ? id->tid : id->pid);
	json__s64(json, "tid", why__number(why, id));
	json__string(json, "name", why__name(why, id, buf));
}

static void write_other(struct json *json, const struct why *why, const struct cause_key *key)
{
	static const char *const keys[] = { [RELATION_WOKEN_BY] = "woken_by",
					    [RELATION_HAD_CPU] = "had_cpu",
					    [RELATION_PREEMPTED_BY] = "preempted_by" };
	const struct thread_id *other = lanes__waker_id(&why->lanes, key->other);
	char buf[THREAD_NAME_SIZE];

	json__begin_object(json, keys[key->relation]);
	json__s64(json, "pid", other->pid);
	json__s64(json, "tid", why__number(why, other));
	json__string(json, "name", why__name(why, other, buf));
	json__end_object(json);
}

static void write_cause(struct json *json, const struct why *why, const struct cause *cause)
{
	const struct cause_key *key = &cause->key;
	const struct lane *chain[CHAIN_MAX];
	u32 depth, length = why__chain(why, key->via, chain);
	const u32 *stack = lanes__stack(&why->lanes, key->stack, &depth);
	char buf[THREAD_NAME_SIZE];

	json__begin_object(json, NULL);
	json__u64(json, "ns", cause->ns);
	write_id(json, why, &why->lanes.all.items[key->lane]->facts.id);
	json__string(json, "state", thread_state__name(key->state));
	if (key->detail)
		json__string(json, "detail", wait_detail__name(key->detail));
	json__begin_array(json, "stack");
	for (u32 i = 0; i < depth; i++)
		json__string(json, NULL, frames__at(why->lanes.frames, stack[i])->function);
	if (!depth)
		json__string(json, NULL, cause_key__placeholder(key));
	json__end_array(json);
	json__begin_array(json, "via");
	for (u32 i = 0; i < length; i++)
		json__string(json, NULL, why__name(why, &chain[i]->facts.id, buf));
	json__end_array(json);
	if (key->relation == RELATION_THROTTLED)
		json__bool(json, "throttled", true);
	else if (key->relation)
		write_other(json, why, key);
	json__end_object(json);
}

/* Causes that differ only in lines, or in where the threads of their chain waited, read the same. */
static struct cause *find_twin(struct intern *twins, const struct why *why,
			       const struct cause *cause)
{
	struct {
		struct cause_key key;
		u32 length;
		const void *names[CHAIN_MAX + PROFILE_DEPTH_MAX];
	} reading;
	const struct lane *chain[CHAIN_MAX];
	u32 depth, nr = 0;
	const u32 *stack = lanes__stack(&why->lanes, cause->key.stack, &depth);

	reading.key = cause->key;
	reading.key.via = reading.key.stack = 0;
	reading.length = why__chain(why, cause->key.via, chain);
	for (u32 i = 0; i < reading.length; i++)
		reading.names[nr++] = chain[i];
	for (u32 i = 0; i < depth; i++)
		reading.names[nr++] = frames__at(why->lanes.frames, stack[i])->function;
	return intern__get(twins, &reading,
			   (const char *)&reading.names[nr] - (const char *)&reading);
}

static int compare_causes(const void *left, const void *right)
{
	const struct cause *a = *(void *const *)left, *b = *(void *const *)right;

	return compare_values(b->ns, a->ns) ?: memcmp(&a->key, &b->key, sizeof(a->key));
}

static int write_causes(struct json *json, const struct why *why, const struct cause_list *list)
{
	struct intern twins = INTERN_INIT(struct cause);
	ARRAY(const struct cause *) merged = {};
	int ret = 0;

	for (size_t i = 0; !ret && i < list->all.nr; i++) {
		struct cause *twin = find_twin(&twins, why, &list->all.items[i]);

		if (!twin || (!twin->ns && array__push(&merged, twin))) {
			ret = -ENOMEM;
			break;
		}
		twin->key = list->all.items[i].key;
		twin->ns += list->all.items[i].ns;
	}
	array__sort(&merged, compare_causes);
	json__begin_array(json, "causes");
	array__for_each(cause, &merged)
		write_cause(json, why, *cause);
	json__end_array(json);
	array__exit(&merged);
	intern__exit(&twins);
	return ret;
}

static int write_stall(struct json *json, const struct why *why, const struct stall *stall)
{
	int ret;

	json__begin_object(json, NULL);
	write_id(json, why, &stall->lane->facts.id);
	json__u64(json, "start_ns", stall->start);
	json__u64(json, "end_ns", stall->end);
	json__u64(json, "usual_ns", stall->usual_ns);
	json__bool(json, "ongoing", stall->ongoing);
	if (stall->partial)
		json__bool(json, "partial", true);
	ret = write_causes(json, why, &stall->causes);
	json__end_object(json);
	return ret;
}

int why__write_json(const struct why *why, FILE *out)
{
	struct json json = { .out = out };
	int ret;

	json__begin_object(&json, NULL);
	deadlocks__write_json(&why->deadlocks, &why->lanes, &json);
	json__u64(&json, "total_ns", why->subject.total_ns);
	ret = write_causes(&json, why, &why->subject);
	json__begin_array(&json, "stalls");
	array__for_each(stall, &why->stalls.all)
		ret = ret ?: write_stall(&json, why, stall);
	json__end_array(&json);
	json__u64(&json, "more_stalls", why->stalls.nr_more);
	json__begin_array(&json, "warnings");
	array__for_each(caveat, &why->caveats)
		json__string(&json, NULL, *caveat);
	json__end_array(&json);
	json__extent(&json, &why->extent);
	json__health(&json, &why->health);
	json__end_object(&json);
	return ret;
}
