// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/sched/summary-writer.h"

static int write_span(void *context, const struct thread_id *thread, enum thread_state state,
		      u64 start, u64 end)
{
	struct thread_chrome *chrome = context;
	struct thread_id *track = intern__get(&chrome->tracks, &thread->tid, sizeof(thread->tid));
	struct chrome_mark mark = { .category = "thread", .tid = thread->tid, .time = start };
	char name[32];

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
	chrome_writer__slice(&chrome->writer, &mark, end - start);
	return 0;
}

struct thread_observer thread_chrome__begin(struct thread_chrome *chrome, FILE *out)
{
	chrome->tracks = INTERN_INIT(struct thread_id);
	chrome_writer__begin(&chrome->writer, out);
	return (struct thread_observer){ .span = write_span, .context = chrome };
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
