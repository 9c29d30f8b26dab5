// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/stack-format.h"

struct stack_format stack_format__find(const struct trace_catalog *catalog, const char *event)
{
	struct stack_format layout = { .format = trace_catalog__find(catalog, event) };

	if (!layout.format)
		return layout;
	layout.depth = tracepoint__field(layout.format->event, "size");
	layout.callers = tracepoint__field(layout.format->event, "caller");
	/* The format declares eight, however many follow. */
	layout.callers.size = 0;
	return layout;
}

u32 stack_format__read(const struct stack_format *layout, const struct trace_record *record,
		       u64 *callers, u32 max)
{
	struct cursor content = tracepoint_field__content(&layout->callers, record->data,
							  record->size);
	u64 depth;
	u32 nr;

	if (layout->callers.kind != TRACEPOINT_ARRAY)
		return 0;
	if (tracepoint_field__number(&layout->depth, record->data, record->size, &depth) &&
	    depth < max)
		max = depth;
	for (nr = 0; nr < max; nr++) {
		callers[nr] = tracepoint_field__element(&layout->callers, &content);
		/* Old kernels end them with all bits set. */
		if (cursor__overrun(&content) || !callers[nr] || (u32)callers[nr] == ~0U)
			break;
	}
	return nr;
}
