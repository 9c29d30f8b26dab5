// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/deadlocks.h"

#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/text.h"
#include "util/sched/stack-writer.h"

#define FRAMES_SHOWN 8
#define FRAME_INDENT "\n      "

/* The index after the last thread of the cycle that begins at @first. */
static size_t deadlocks__cycle_end(const struct deadlocks *deadlocks, size_t first)
{
	const struct deadlocked *threads = deadlocks->threads.items;
	size_t end = first;

	while (end < deadlocks->threads.nr && threads[end].cycle == threads[first].cycle)
		end++;
	return end;
}

static void deadlocked__write_json(const struct deadlocked *thread, const struct lanes *lanes,
				   struct json *json)
{
	char buf[THREAD_NAME_SIZE];
	u32 depth;
	const u32 *stack = lanes__stack(lanes, thread->stack, &depth);

	json__begin_object(json, NULL);
	json__s64(json, "pid", thread->id.pid);
	json__s64(json, "tid", thread->id.tid);
	json__string(json, "name", thread_id__label(&thread->id, buf));
	json__s64(json, "waits_for", thread->waits_for);
	json__string(json, "detail", wait_detail__name(thread->detail));
	lock__write_identity(thread->address, "lock", thread->lock, json);
	if (thread->since)
		json__u64(json, "since_ns", thread->since);
	else
		json__raw(json, "since_ns", "null");
	stack__write_json(lanes->frames, stack, depth, json);
	json__end_object(json);
}

void deadlocks__write_json(const struct deadlocks *deadlocks, const struct lanes *lanes,
			   struct json *json)
{
	json__begin_array(json, "deadlocks");
	for (size_t i = 0; i < deadlocks->threads.nr;) {
		json__begin_object(json, NULL);
		json__begin_array(json, "threads");
		for (size_t end = deadlocks__cycle_end(deadlocks, i); i < end; i++)
			deadlocked__write_json(&deadlocks->threads.items[i], lanes, json);
		json__end_array(json);
		json__end_object(json);
	}
	json__end_array(json);
}

static void print_thread(const struct thread_id *id, FILE *out)
{
	char buf[THREAD_NAME_SIZE];

	text__print(out, thread_id__label(id, buf), 0);
	fprintf(out, " (tid %d)", id->tid);
}

static void deadlocked__write_text(const struct deadlocked *thread, const struct deadlocked *next,
				   const struct lanes *lanes, FILE *out)
{
	bool for_exit = !wait_detail__is_contention(thread->detail);
	u32 depth;
	const u32 *stack = lanes__stack(lanes, thread->stack, &depth);

	fputs("  ", out);
	print_thread(&thread->id, out);
	fputs(" waits for ", out);
	if (thread->address)
		fprintf(out, "the %s ", wait_detail__name(thread->detail));
	if (thread->lock)
		text__print(out, thread->lock, 0);
	else if (thread->address)
		fprintf(out, "at %#" PRIx64, thread->address);
	else
		fputs(for_exit ? "the end of " : "a file lock", out);
	fputs(for_exit ? "" : ", held by ", out);
	print_thread(&next->id, out);
	fputs(FRAME_INDENT, out);
	stack__write_text(lanes->frames, stack, depth, FRAMES_SHOWN, FRAME_INDENT, out);
}

void deadlocks__write_text(const struct deadlocks *deadlocks, const struct lanes *lanes, FILE *out)
{
	const struct deadlocked *threads = deadlocks->threads.items;

	for (size_t first = 0, end; first < deadlocks->threads.nr; first = end) {
		u64 since = 0;

		end = deadlocks__cycle_end(deadlocks, first);
		for (size_t i = first; i < end; i++)
			since = max(since, threads[i].since);
		fprintf(out, "Deadlock of %zu thread%s", end - first, end - first == 1 ? "" : "s");
		if (since)
			fprintf(out, ", since %s", text__seconds(since).text);
		fputs(":\n", out);
		for (size_t i = first; i < end; i++)
			deadlocked__write_text(&threads[i], &threads[i + 1 < end ? i + 1 : first],
					       lanes, out);
		putc('\n', out);
	}
}
