// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/calls.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "util/base/intern.h"

static const struct {
	const char *name;
	enum call_kind kind;
} call_events[] = {
	{ "ftrace:funcgraph_entry", CALL_ENTRY },
	{ "ftrace:funcgraph_exit", CALL_RETURN },
	{ "ftrace:function", CALL_SEEN },
	{ "ftrace:fgraph_retaddr_entry", CALL_ENTRY },
};

struct call_layout {
	const struct trace_format *format; /* or NULL */
	enum call_kind kind;
	struct tracepoint_field address, caller, depth, start, end;
};

/* A call that has not returned yet. If its entry was not seen, it has no function. */
struct open_call {
	const struct traced_function *function;
	u64 entry_time;
	u16 depth;
	bool wanted;
	bool graphed, ungraphed; /* it is in that list, or one of its callers is */
};

struct call_stack {
	ARRAY(struct open_call) calls; /* by the depth that was recorded */
};

struct thread_key {
	u64 instance;
	s32 pid;
	u32 idle_cpu;
};

struct call_tracker {
	struct trace_catalog *catalog;
	const struct tracer_options *options;
	struct call_layout layouts[ARRAY_SIZE(call_events)];
	struct idmap functions; /* by address */
	struct arena arena;
	struct intern threads; /* their stacks */
	struct trace_call call;
};

struct call_tracker *call_tracker__new(struct trace_catalog *catalog,
				       const struct tracer_options *options)
{
	static const struct tracer_options all;
	struct call_tracker *tracker = calloc(1, sizeof(*tracker));

	if (!tracker)
		return NULL;
	tracker->catalog = catalog;
	tracker->options = options ?: &all;
	tracker->threads = INTERN_INIT(struct call_stack);
	for (size_t i = 0; i < ARRAY_SIZE(call_events); i++) {
		const struct trace_format *format = trace_catalog__find(catalog,
									call_events[i].name);
		struct tep_event *event = format ? format->event : NULL;
		enum call_kind kind = call_events[i].kind;

		tracker->layouts[i] = (struct call_layout){
			.format = format,
			.kind = kind,
			.address = tracepoint__field(event, kind == CALL_SEEN ? "ip" : "func"),
			.caller = tracepoint__field(event, "parent_ip"),
			.depth = tracepoint__field(event, "depth"),
			.start = tracepoint__field(event, "calltime"),
			.end = tracepoint__field(event, "rettime"),
		};
	}
	return tracker;
}

void call_tracker__delete(struct call_tracker *tracker)
{
	if (!tracker)
		return;
	for (u32 id = 0; id < intern__nr(&tracker->threads); id++) {
		struct call_stack *stack = intern__value(&tracker->threads, id);

		array__exit(&stack->calls);
	}
	intern__exit(&tracker->threads);
	idmap__exit(&tracker->functions);
	arena__exit(&tracker->arena);
	free(tracker);
}

/* An empty list of what to take has every function. */
static u32 lists_of(const struct tracer_options *options, const char *name)
{
	u32 lists = !options->lists[FUNCS_TRACED].nr << FUNCS_TRACED |
		    !options->lists[FUNCS_GRAPHED].nr << FUNCS_GRAPHED;

	for (int list = 0; list < NR_FUNCTION_LISTS; list++)
		array__for_each(glob, &options->lists[list])
			lists |= !fnmatch(*glob, name, 0) << list;
	return lists;
}

static noinline struct traced_function *call_tracker__add_function(struct call_tracker *tracker,
								   u64 address)
{
	const struct address_entry *symbol = address_table__find(&tracker->catalog->symbols,
								 address);
	struct traced_function *function = arena__alloc(&tracker->arena, sizeof(*function));
	char hex[sizeof("0xffffffffffffffff")];
	int len = snprintf(hex, sizeof(hex), "0x%" PRIx64, address);
	const char *name = symbol ? symbol->text : arena__strndup(&tracker->arena, hex, len);

	if (!function || !name)
		return NULL;
	*function = (struct traced_function){ .name = name,
					      .id = tracker->functions.nr,
					      .lists = lists_of(tracker->options, name) };
	return idmap__set(&tracker->functions, address, function) ? NULL : function;
}

static const struct traced_function *call_tracker__function(struct call_tracker *tracker,
							    u64 address)
{
	return idmap__get(&tracker->functions, address) ?:
		       call_tracker__add_function(tracker, address);
}

static bool is_in(const struct traced_function *function, enum function_list list)
{
	return function->lists & 1U << list;
}

static bool is_traced(const struct traced_function *function)
{
	return is_in(function, FUNCS_TRACED) && !is_in(function, FUNCS_UNTRACED);
}

/* Puts a call of @function on @stack. One that is not known is taken to pass the filters. */
static int call_tracker__push(const struct call_tracker *tracker, struct call_stack *stack,
			      const struct traced_function *function, bool in_irq)
{
	const struct tracer_options *options = tracker->options;
	struct open_call call = { .graphed = !options->lists[FUNCS_GRAPHED].nr };

	if (stack->calls.nr) {
		call = stack->calls.items[stack->calls.nr - 1];
		call.depth += call.wanted;
	}
	call.function = function;
	call.entry_time = 0;
	call.graphed |= function && is_in(function, FUNCS_GRAPHED);
	call.ungraphed |= function && is_in(function, FUNCS_UNGRAPHED);
	call.wanted = call.graphed && !call.ungraphed && (!function || is_traced(function)) &&
		      (!options->max_depth || call.depth < options->max_depth) &&
		      !(in_irq && options->no_irqs);
	return array__push(&stack->calls, call);
}

/* Makes the call of @record the top of @stack, at @depth, whatever was missed before. */
static struct open_call *call_tracker__place(const struct call_tracker *tracker,
					     struct call_stack *stack, u32 depth,
					     const struct trace_record *record)
{
	const struct trace_call *call = &tracker->call;

	if (call->kind == CALL_RETURN && depth < stack->calls.nr &&
	    stack->calls.items[depth].function == call->function) {
		stack->calls.nr = depth + 1;
		return &stack->calls.items[depth];
	}
	stack->calls.nr = min_t(size_t, stack->calls.nr, depth);
	while (stack->calls.nr < depth)
		if (call_tracker__push(tracker, stack, NULL, false))
			return NULL;
	if (call_tracker__push(tracker, stack, call->function,
			       trace_record__flags(record) & TRACE_FLAG_HARDIRQ))
		return NULL;
	return &stack->calls.items[depth];
}

static bool read_number(const struct tracepoint_field *field, const struct trace_record *record,
			u64 *value)
{
	return tracepoint_field__number(field, record->data, record->size, value);
}

static int call_tracker__take_graph(struct call_tracker *tracker, const struct call_layout *layout,
				    const struct trace_record *record)
{
	struct call_stack *stack = intern__value(&tracker->threads, tracker->call.thread);
	u64 threshold = tracker->options->threshold_ns, depth, start, end;
	struct trace_call *call = &tracker->call;
	struct open_call *open;

	if (!read_number(&layout->depth, record, &depth) || depth >= CALL_DEPTH_MAX)
		return -EBADMSG;
	open = call_tracker__place(tracker, stack, depth, record);
	if (!open)
		return -ENOMEM;
	call->depth = open->depth;
	if (call->kind == CALL_ENTRY) {
		open->entry_time = threshold ? 0 : record->time;
		return open->wanted && !threshold;
	}
	stack->calls.nr--;
	if (!read_number(&layout->start, record, &start) ||
	    !read_number(&layout->end, record, &end))
		return -EBADMSG;
	/* The two may come from the clocks of different CPUs. */
	call->duration_ns = end - min(start, end);
	call->entry_time = open->entry_time;
	return open->wanted && call->duration_ns >= threshold;
}

static noinline int call_tracker__take_call(struct call_tracker *tracker,
					    const struct call_layout *layout,
					    struct trace_record *record)
{
	const struct thread_key key = { (uintptr_t)record->instance, record->pid,
					record->pid ? 0 : record->cpu };
	s64 thread = intern__add(&tracker->threads, &key, sizeof(key), NULL);
	enum tracer_kind wanted = tracker->options->kind;
	struct trace_call *call = &tracker->call;
	u64 address;

	if (!read_number(&layout->address, record, &address))
		return -EBADMSG;
	*call = (struct trace_call){ .kind = layout->kind,
				     .thread = thread,
				     .function = call_tracker__function(tracker, address) };
	if (thread < 0 || !call->function)
		return -ENOMEM;
	record->call = call;
	if (call->kind != CALL_SEEN)
		return wanted == TRACER_FUNCTION ?
			       0 :
			       call_tracker__take_graph(tracker, layout, record);
	if (!read_number(&layout->caller, record, &address))
		return -EBADMSG;
	call->caller = call_tracker__function(tracker, address);
	return call->caller ? wanted != TRACER_GRAPH && is_traced(call->function) : -ENOMEM;
}

int call_tracker__take(struct call_tracker *tracker, struct trace_record *record)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracker->layouts); i++)
		if (tracker->layouts[i].format == record->format)
			return call_tracker__take_call(tracker, &tracker->layouts[i], record);
	return 1;
}
