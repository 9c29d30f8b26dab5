// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/sched/summary-writer.h"

/* The arrow ends in the slice that follows the wait. A waker that is not watched has no track to start from. */
static void thread_chrome__add_flow(struct thread_chrome *chrome, const struct thread_id *waker,
				    const struct chrome_mark *woken, u64 time)
{
	s64 id = intern__find(&chrome->tracks, &waker->tid, sizeof(waker->tid));
	struct chrome_mark mark = { .name = "wake-up",
				    .category = "thread",
				    .tid = waker->tid,
				    .time = time };
	struct json *json;

	if (id < 0)
		return;
	mark.pid = ((const struct thread_id *)intern__value(&chrome->tracks, id))->pid;
	json__u64(chrome_writer__event(&chrome->writer, &mark, 's'), "id", ++chrome->nr_flows);
	mark.pid = woken->pid;
	mark.tid = woken->tid;
	json = chrome_writer__event(&chrome->writer, &mark, 'f');
	json__u64(json, "id", chrome->nr_flows);
}

int thread_chrome__add(void *context, const struct thread_facts *facts,
		       const struct thread_span *span)
{
	enum thread_state state = span__sure_state(span->state, span->flags);
	const struct thread_id *thread = &facts->id;
	struct chrome_mark mark = { .category = "thread", .tid = thread->tid, .time = span->start };
	struct thread_chrome *chrome = context;
	struct thread_id *track;
	char name[32];

	if (state == THREAD_SYSCALL || span->end == span->start || (span->flags & SPAN_HEARSAY))
		return 0;
	track = intern__get(&chrome->tracks, &thread->tid, sizeof(thread->tid));
	if (!track)
		return -ENOMEM;
	if (ferror_unlocked(chrome->writer.json.out))
		return -EIO;
	/* A thread's slices stay together, even if its process becomes known later. */
	if (!track->tid)
		*track = (struct thread_id){ .pid = thread->pid < 0 ? thread->tid : thread->pid,
					     .tid = thread->tid };
	memcpy(track->name, thread->name, sizeof(track->name));
	snprintf(name, sizeof(name), "%s%s", thread_state__is_blocked(state) ? "blocked: " : "",
		 thread_state__name(state));
	mark.name = name;
	mark.pid = track->pid;
	chrome_writer__slice(&chrome->writer, &mark, span->end - span->start);
	if (chrome->has_flows && span->waker && span->state != THREAD_RUNNABLE)
		thread_chrome__add_flow(chrome, span->waker, &mark, span->end);
	return 0;
}

void thread_chrome__begin(struct thread_chrome *chrome, FILE *out)
{
	chrome->tracks = INTERN_INIT(struct thread_id);
	chrome_writer__prepare(&chrome->writer, out);
}

void thread_chrome__end(struct thread_chrome *chrome, const struct health *health)
{
	for (u32 i = 0; health && i < intern__nr(&chrome->tracks); i++) {
		const struct thread_id *track = intern__value(&chrome->tracks, i);
		char buf[THREAD_NAME_SIZE];
		const char *name = thread_id__label(track, buf);

		chrome_writer__thread_name(&chrome->writer, track->pid, track->tid, name);
		if (track->pid == track->tid)
			chrome_writer__process_name(&chrome->writer, track->pid, name);
	}
	if (health)
		chrome_writer__end(&chrome->writer, health);
	intern__exit(&chrome->tracks);
}
