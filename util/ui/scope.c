// SPDX-License-Identifier: GPL-2.0
#include "util/ui/scope.h"

#include <string.h>

bool origin__is_thread(const struct origin *origin)
{
	return origin->tid >= 0 || origin->pid >= 0 || origin->name;
}

static bool is_same_thread(const struct origin *thread, const struct origin *origin)
{
	if (thread->tid >= 0)
		return origin->tid == thread->tid;
	if (thread->pid >= 0)
		return origin->pid == thread->pid;
	return origin->name && !strcmp(origin->name, thread->name);
}

struct thread_choice scope__threads(const struct scope *scope)
{
	const struct origin *thread = &scope->thread;

	if (!scope->by_thread)
		return (struct thread_choice){};
	if (thread->tid >= 0)
		return (struct thread_choice){ .by_tid = true, .tid = thread->tid };
	if (thread->pid >= 0)
		return (struct thread_choice){ .by_pid = true, .pid = thread->pid };
	return (struct thread_choice){ .name = thread->name };
}

bool scope__admits_thread(const struct scope *scope, const struct origin *origin)
{
	return !scope->by_thread || is_same_thread(&scope->thread, origin);
}

bool scope__admits(const struct scope *scope, const struct origin *origin,
		   const struct frame *frame)
{
	if (!scope__admits_thread(scope, origin))
		return false;
	if (scope->dso && (!frame || frame->dso != scope->dso))
		return false;
	return !scope->kernel || (frame && frame->flags & FRAME_KERNEL);
}

bool scope__admits_row(const struct scope *scope, const struct hists_row *row,
		       const struct sort_order *sort)
{
	struct hists_cell cell;

	if (!scope__admits(scope, &row->origin, row->frame))
		return false;
	if (!scope->text[0])
		return true;
	if (row->sym)
		return strcasestr(row->sym, scope->text);
	for (u32 i = 0; i < sort->nr; i++)
		if (strcasestr(hists_row__cell(row, sort->keys[i], &cell), scope->text))
			return true;
	return false;
}

bool scope__widen(struct scope *scope)
{
	if (scope->text[0]) {
		scope->text[0] = '\0';
	} else if (scope->dso || scope->kernel) {
		scope->dso = NULL;
		scope->kernel = false;
	} else if (scope->by_thread) {
		scope->by_thread = false;
	} else {
		return false;
	}
	return true;
}

void scope__draw(const struct scope *scope, struct pen *pen)
{
	const struct origin *thread = &scope->thread;

	if (scope->by_thread && (thread->tid >= 0 || thread->pid >= 0))
		pen__printf(pen, STYLE_NOTICE, "Thread: %s(%d)  ", thread->name ?: "",
			    thread->tid >= 0 ? thread->tid : thread->pid);
	else if (scope->by_thread)
		pen__printf(pen, STYLE_NOTICE, "Thread: %s  ", thread->name);
	if (scope->dso || scope->kernel)
		pen__printf(pen, STYLE_NOTICE, "DSO: %s  ", scope->dso ?: "kernel");
	if (scope->text[0])
		pen__printf(pen, STYLE_NOTICE, "Filter: %s  ", scope->text);
}
