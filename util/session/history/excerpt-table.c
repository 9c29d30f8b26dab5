// SPDX-License-Identifier: GPL-2.0
/* The table of thread times that an excerpt makes. */
#include <errno.h>
#include <linux/kernel.h>

#include "util/session/history/excerpt.h"

struct tabulation {
	const struct excerpt *excerpt;
	struct extent extent;
	ARRAY(struct thread_row) rows;
	struct idmap by_key;
	struct sched_delays delays;
};

static struct thread_row *tabulation__row(struct tabulation *table,
					  const struct thread_facts *thread)
{
	s64 index = idmap__get_index(&table->by_key, thread->key);
	const struct extent *extent = &table->extent;
	bool folded = thread->key & THREAD_KEY_OF_NAME;
	struct thread_row row;

	if (index >= 0)
		return &table->rows.items[index];
	row = (struct thread_row){
		.key = thread->key,
		.id = thread->id,
		.nr_threads = !folded,
		.exited = folded || thread->died,
		.start_ns = clamp(thread->born, extent->start_ns, extent->end_ns),
		.end_ns = clamp(thread->died ?: UINT64_MAX, extent->start_ns, extent->end_ns),
	};
	/* Where processes are not known, as in an ftrace recording, each thread is its own. */
	if (row.id.pid < 0)
		row.id.pid = row.id.tid;
	if (idmap__set_index(&table->by_key, thread->key, table->rows.nr) ||
	    array__push(&table->rows, row))
		return NULL;
	return &table->rows.items[table->rows.nr - 1];
}

static int tabulation__add_waker(const struct tabulation *table, struct thread_row *row,
				 const struct weight *weight)
{
	struct thread_waker waker = {
		.who = lexicon__actor(table->excerpt->past->lexicon, weight->key.waker)->facts.id,
		.state = weight->key.kind,
		.count = weight->count,
		.blocked_ns = weight->value,
	};

	if (waker.who.tid < 0)
		waker.who = (struct thread_id){ .pid = -1, .tid = WAKER_OTHERS };
	return thread_row__add_waker(row, &waker);
}

static struct interrupt_time tabulation__interrupt_time(const struct tabulation *table,
							const struct weight *weight)
{
	return (struct interrupt_time){ &table->excerpt->past->facts.handlers[weight->key.handler],
					weight->count, weight->value, weight->longest };
}

static int tabulation__add_to_cpu(const struct tabulation *table, struct cpu_interrupts *cpus,
				  const struct weight *weight)
{
	const struct interrupt_time time = tabulation__interrupt_time(table, weight);

	if (weight->key.handler != INTERRUPT_UNPAIRED)
		return cpu_interrupts__add(cpus, weight->key.cpu, &time);
	cpus->unpaired += weight->count;
	return 0;
}

static int tabulation__add(struct tabulation *table, const struct thread_facts *thread,
			   const struct weight *weight)
{
	struct thread_row *row = tabulation__row(table, thread);
	const struct weight_key *key = &weight->key;

	if (!row)
		return -ENOMEM;
	if (key->kind == WEIGHT_EXIT) {
		row->nr_threads += thread->key & THREAD_KEY_OF_NAME ? weight->count : 0;
		return 0;
	}
	if (key->kind == WEIGHT_INTERRUPT) {
		const struct interrupt_time time = tabulation__interrupt_time(table, weight);

		return interrupt_times__add(&row->interrupts, &time);
	}
	row->ns[span__sure_state(key->kind, key->flags)] += weight->value;
	if (thread_state__is_blocked(span__sure_state(key->kind, key->flags)))
		row->detail_ns[key->flags & SPAN_STACK_SHED ? DETAIL_NONE : key->detail] +=
			weight->value;
	if (key->kind == THREAD_RUNNING)
		row->switches += weight->count;
	if (key->flags & SPAN_LATENCY) {
		row->max_latency_ns = max(row->max_latency_ns, weight->longest);
		sched_delays__add(&table->delays,
				  &(struct sched_delay){ row->key, row->id, weight->longest_end,
							 weight->longest });
	}
	return key->waker ? tabulation__add_waker(table, row, weight) : 0;
}

static int tabulation__fill(struct tabulation *table, struct thread_summary *summary,
			    const struct thread_choice *choice)
{
	const struct excerpt *excerpt = table->excerpt;

	array__for_each(weight, &excerpt->sums.all) {
		const struct thread_facts *thread;

		if (weight->key.kind == WEIGHT_LATENCY)
			latency__add(&summary->latency, weight->count, weight->longest);
		if (weight->key.kind == WEIGHT_INTERRUPT && !weight->key.actor &&
		    tabulation__add_to_cpu(table, &summary->interrupts, weight))
			return -ENOMEM;
		if (!weight_key__is_span(&weight->key) && weight->key.kind != WEIGHT_EXIT &&
		    weight->key.kind != WEIGHT_INTERRUPT)
			continue;
		thread = excerpt__thread(excerpt,
					 lexicon__actor(excerpt->past->lexicon, weight->key.actor));
		if (thread && thread_choice__has(choice, thread) &&
		    tabulation__add(table, thread, weight))
			return -ENOMEM;
	}
	array__for_each(row, &table->rows) {
		row->nr_threads = row->nr_threads ?: 1;
		if (thread_summary__add_row(summary, row))
			return -ENOMEM;
	}
	return 0;
}

struct thread_summary *excerpt__table(const struct excerpt *excerpt,
				      const struct thread_choice *choice, size_t exited_max)
{
	struct tabulation table = { .excerpt = excerpt, .extent = excerpt__waits_extent(excerpt) };
	struct thread_summary *summary = thread_summary__new();
	int ret;

	if (!summary)
		return NULL;
	summary->extent = table.extent;
	summary->duration_ns = time_ranges__overlap(excerpt->past->facts.picked,
						    table.extent.start_ns, table.extent.end_ns);
	summary->health = excerpt->health;
	summary->exited_max = exited_max;
	summary->interrupts.kinds = excerpt->past->facts.interrupts;
	ret = tabulation__fill(&table, summary, choice);
	summary->delays = table.delays;
	array__for_each(row, &table.rows) {
		array__exit(&row->wakers);
		interrupt_times__exit(&row->interrupts);
	}
	array__exit(&table.rows);
	idmap__exit(&table.by_key);
	if (ret) {
		thread_summary__delete(summary);
		return NULL;
	}
	thread_summary__sort(summary);
	return summary;
}
