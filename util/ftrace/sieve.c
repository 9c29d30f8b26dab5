// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/sieve.h"

#include "util/ftrace/stack-format.h"

static int take_event(void *context, size_t index, const char *filter, struct error *err)
{
	struct trace_sieve *sieve = context;
	struct sieve_rule *rule = &sieve->rules.items[index];

	if (filter && !sieve->kernel_filters) {
		rule->filter = trace_filter__parse(filter, sieve->catalog->formats.items[index],
						   &sieve->arena, err);
		if (!rule->filter)
			return error__code(err);
	}
	rule->wanted = true;
	return 0;
}

int trace_sieve__select(struct trace_sieve *sieve, const struct trace_catalog *catalog,
			const struct trace_selection *selection, bool kernel_filters,
			struct notes *notes, struct error *err)
{
	const char **names = arena__alloc(&sieve->arena,
					  (catalog->formats.nr + 1) * sizeof(*names));
	struct event_menu menu = {
		.names = names,
		.nr = catalog->formats.nr,
		.hint = "Leave out -e to see which events the trace has.",
		.take = take_event,
		.context = sieve,
	};

	if (!names)
		return error__nomem(err);
	sieve->catalog = catalog;
	sieve->kernel_filters = kernel_filters;
	for (size_t i = 0; i < menu.nr; i++) {
		names[i] = catalog->formats.items[i]->full_name;
		if (array__push(&sieve->rules, (struct sieve_rule){}))
			return error__nomem(err);
	}
	return trace_selection__apply(selection, &menu, notes, err);
}

int trace_sieve__follow(struct trace_sieve *sieve, const struct trace_catalog *catalog,
			const struct pid_list *threads, struct error *err)
{
	sieve->by_thread = true;
	sieve->fork = trace_catalog__find(catalog, "sched:sched_process_fork");
	if (sieve->fork)
		sieve->child = tracepoint__field(sieve->fork->event, "child_pid");
	array__for_each(tid, threads)
		if (idmap__set(&sieve->threads, *tid, sieve))
			return error__nomem(err);
	return 0;
}

void trace_sieve__keep_stacks(struct trace_sieve *sieve, const struct trace_catalog *catalog)
{
	sieve->keeps_stacks = true;
	sieve->stacks[0] = trace_catalog__find(catalog, STACK_EVENT);
	sieve->stacks[1] = trace_catalog__find(catalog, USER_STACK_EVENT);
}

static int trace_sieve__judge(struct trace_sieve *sieve, const struct trace_record *record)
{
	const struct sieve_rule *rule;
	u64 child;

	if (sieve->by_thread) {
		if (!idmap__get(&sieve->threads, record->pid))
			return 0;
		if (record->format == sieve->fork &&
		    tracepoint_field__number(&sieve->child, record->data, record->size, &child) &&
		    idmap__set(&sieve->threads, child, sieve))
			return -ENOMEM;
	}
	if (sieve->wants_calls && record->call)
		return 1;
	if (record->format->index >= sieve->rules.nr)
		return !sieve->rules.nr && !sieve->wants_calls;
	rule = &sieve->rules.items[record->format->index];
	return rule->wanted && (!rule->filter || trace_filter__matches(rule->filter, record));
}

/* An interrupt's events may come between an event and its stack. */
static u8 level_bit(const struct trace_record *record)
{
	unsigned int flags = trace_record__flags(record);

	return flags & TRACE_FLAG_NMI		  ?:
		       flags & TRACE_FLAG_HARDIRQ ?:
		       flags & TRACE_FLAG_SOFTIRQ ?:
						    1;
}

int trace_sieve__passes(struct trace_sieve *sieve, const struct trace_record *record,
			bool candidate)
{
	int verdict = candidate ? trace_sieve__judge(sieve, record) : 0;
	u8 *passed = &sieve->passed[record->cpu % CPUS_MAX];

	if (!sieve->keeps_stacks)
		return verdict;
	if (record->format == sieve->stacks[0] || record->format == sieve->stacks[1])
		return !!(*passed & level_bit(record));
	*passed = verdict ? *passed | level_bit(record) : *passed & ~level_bit(record);
	return verdict;
}

void trace_sieve__exit(struct trace_sieve *sieve)
{
	array__exit(&sieve->rules);
	arena__exit(&sieve->arena);
	idmap__exit(&sieve->threads);
}
