// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/overview.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/percent.h"
#include "util/base/text.h"

#define COMM_SIZE 16
/* Deeper tasks are indented no further, so that a chain of forks does not print its square. */
#define INDENT_MAX 128

/* By type, as perf spells them: the kernel's from 1, and its own from 64. */
static const char kernel_types[] =
	"MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START LOST_SAMPLES SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE AUX_OUTPUT_HW_ID CALLCHAIN_DEFERRED";
static const char user_types[] =
	"ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE AUXTRACE_ERROR THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV FEATURE COMPRESSED FINISHED_INIT COMPRESSED2 BPF_METADATA";

struct event_stats {
	u64 samples;
	u64 lost;
};

struct stats {
	u64 by_type[PERF_DATA_TYPES];
	ARRAY(struct event_stats) events;
};

static int stats__add(struct stats *stats, const struct evlist *evlist,
		      const union perf_event *record)
{
	u32 type = record->header.type;
	const struct evsel *evsel;

	if (type >= PERF_RECORD_USER_TYPE_START)
		return 0;
	stats->by_type[type]++;
	if (type != PERF_RECORD_SAMPLE && (type != PERF_RECORD_LOST_SAMPLES ||
					   record->header.size < sizeof(record->lost_samples)))
		return 0;
	evsel = evlist__record_evsel(evlist, record, false);
	if (!evsel)
		return 0;
	while (stats->events.nr <= evsel->index)
		if (array__push(&stats->events, (struct event_stats){}))
			return -ENOMEM;
	if (type == PERF_RECORD_SAMPLE)
		stats->events.items[evsel->index].samples++;
	else
		stats->events.items[evsel->index].lost += record->lost_samples.lost;
	return 0;
}

/* Without a @total, it has no share. */
static void print_count(FILE *out, const char *name, u64 count, u64 total)
{
	if (!count)
		return;
	fprintf(out, "%16.*s events: %10" PRIu64, (int)strcspn(name, " "), name, count);
	if (total)
		fprintf(out, "  (%4.1f%%)", percent__of(count, total));
	fputc('\n', out);
}

static void print_counts(FILE *out, const char *names, const u64 *counts, u64 total)
{
	for (; *names; names += strspn(names, " ")) {
		print_count(out, names, *counts++, total);
		names += strcspn(names, " ");
	}
}

static void stats__print(const struct stats *stats, const struct evlist *evlist, u64 unknown,
			 FILE *out)
{
	u64 total = unknown;

	for (u32 type = 0; type < PERF_DATA_TYPES; type++)
		total += stats->by_type[type];
	fputs("\nAggregated stats:\n", out);
	print_count(out, "TOTAL", total, 0);
	print_counts(out, kernel_types, &stats->by_type[PERF_RECORD_MMAP], total);
	print_counts(out, user_types, &stats->by_type[PERF_RECORD_USER_TYPE_START], total);
	print_count(out, "UNKNOWN", unknown, total);
	for (size_t i = 0; i < stats->events.nr; i++) {
		const struct event_stats *event = &stats->events.items[i];

		if (!event->samples && !event->lost)
			continue;
		text__print(out, evlist->evsels.items[i]->name, 0);
		fputs(" stats:\n", out);
		print_count(out, "SAMPLE", event->samples, 0);
		print_count(out, "LOST_SAMPLES", event->lost, 0);
	}
}

int perf_data__print_stats(struct perf_data *data, FILE *out, struct error *err)
{
	const struct evlist *evlist = perf_data__evlist(data);
	struct perf_data_record record;
	struct stats stats = {};
	int ret;

	while ((ret = perf_data__next(data, &record, err)) > 0) {
		if (stats__add(&stats, evlist, record.event)) {
			ret = error__nomem(err);
			break;
		}
	}
	for (u32 type = PERF_RECORD_USER_TYPE_START; type < PERF_DATA_TYPES; type++)
		stats.by_type[type] = perf_data__nr_own(data, type);
	if (!ret)
		stats__print(&stats, evlist, perf_data__nr_unknown(data), out);
	array__exit(&stats.events);
	return ret;
}

/* A fork or a new name, and once they are in order of time, the task that it is the first word of. */
struct task {
	u64 time;
	size_t serial;
	s32 pid, tid, parent_tid;
	bool is_fork;
	bool is_new; /* and not just another name */
	char comm[COMM_SIZE];
	struct task *parent, *first_child, *last_child, *next;
	struct task *ancestor; /* a short cut, for refusing a loop of parents */
};

typedef ARRAY(struct task) tasks_t;

static int tasks__add(tasks_t *tasks, const struct perf_data_record *record)
{
	struct task task = { .time = record->time, .serial = tasks->nr, .parent_tid = -1 };
	const union perf_event *event = record->event;
	const size_t comm_offset = offsetof(struct perf_record_comm, comm);

	if (event->header.type == PERF_RECORD_FORK && event->header.size >= sizeof(event->fork)) {
		task.is_fork = true;
		task.pid = event->fork.pid;
		task.tid = event->fork.tid;
		task.parent_tid = event->fork.ptid;
	} else if (event->header.type == PERF_RECORD_COMM && event->header.size > comm_offset) {
		task.pid = event->comm.pid;
		task.tid = event->comm.tid;
		memcpy(task.comm, event->comm.comm,
		       min(event->header.size - comm_offset, sizeof(task.comm) - 1));
	} else {
		return 0;
	}
	return array__push(tasks, task);
}

static int compare_tasks(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return compare_values(a->time, b->time) ?: compare_values(a->serial, b->serial);
}

static int task__enter(struct task *task, struct idmap *by_tid)
{
	struct task *known = idmap__get(by_tid, (u32)task->tid);

	if (known && !task->is_fork) {
		memcpy(known->comm, task->comm, sizeof(known->comm));
		return 0;
	}
	task->is_new = true;
	task->parent = task->is_fork ? idmap__get(by_tid, (u32)task->parent_tid) : NULL;
	if (task->parent)
		memcpy(task->comm, task->parent->comm, sizeof(task->comm));
	return idmap__set(by_tid, (u32)task->tid, task);
}

/* The head of the tree that @task is in so far. */
static struct task *task__head(struct task *task)
{
	for (; task->ancestor; task = task->ancestor)
		task->ancestor = task->ancestor->ancestor ?: task->ancestor;
	return task;
}

static void task__link(struct task *task, const struct idmap *by_tid, struct task *root)
{
	struct task *parent = task->parent;

	/* Those that ran before the recording come without a time, and some before their parents. */
	if (!parent && task->is_fork && !task->time)
		parent = idmap__get(by_tid, (u32)task->parent_tid);
	if (!parent || task__head(parent) == task)
		parent = root;
	task->parent = task->ancestor = parent;
	*(parent->last_child ? &parent->last_child->next : &parent->first_child) = task;
	parent->last_child = task;
}

static void print_tasks(const struct task *task, FILE *out)
{
	fprintf(out, "# %8s %8s %8s  %s\n", "pid", "tid", "ppid", "comm");
	for (int depth = 0; task;) {
		fprintf(out, "  %8d %8d %8d |%*s", task->pid, task->tid, task->parent_tid,
			min(depth, INDENT_MAX), "");
		if (task->comm[0])
			text__print(out, task->comm, 0);
		else
			fprintf(out, ":%d", task->tid);
		fputc('\n', out);
		if (task->first_child) {
			task = task->first_child;
			depth++;
			continue;
		}
		for (; !task->next && depth; depth--)
			task = task->parent;
		task = task->next;
	}
}

int perf_data__print_tasks(struct perf_data *data, FILE *out, struct error *err)
{
	struct task root = {}, idle = { .parent_tid = -1, .comm = "swapper" };
	struct perf_data_record record;
	struct idmap by_tid = {};
	tasks_t tasks = {};
	int ret, failed = task__enter(&idle, &by_tid);

	while ((ret = perf_data__next(data, &record, err)) > 0 && !failed)
		failed = tasks__add(&tasks, &record);
	array__sort(&tasks, compare_tasks);
	array__for_each(task, &tasks)
		failed = failed ?: task__enter(task, &by_tid);
	if (failed)
		ret = error__nomem(err);
	task__link(&idle, &by_tid, &root);
	array__for_each(task, &tasks)
		if (task->is_new)
			task__link(task, &by_tid, &root);
	if (!ret)
		print_tasks(root.first_child, out);
	idmap__exit(&by_tid);
	array__exit(&tasks);
	return ret;
}
