// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/go/summary-writer.h"

static void write_tally(struct json *json, const char *key, const struct go_tally *tally)
{
	json__begin_object(json, key);
	array__for_each(entry, tally)
		json__u64(json, entry->name, entry->ns);
	json__end_object(json);
}

static void write_times(struct json *json, const struct go_times *times)
{
	json__u64(json, "exec_ns", times->exec);
	json__u64(json, "sched_wait_ns", times->sched_wait);
	json__u64(json, "syscall_ns", times->syscall);
	json__u64(json, "syscall_blocked_ns", times->syscall_blocked);
	write_tally(json, "block_ns", &times->block);
	json__u64(json, "total_ns", times->total);
	write_tally(json, "range_ns", &times->ranges);
}

static void write_goroutine(struct json *json, const struct goroutine *goroutine)
{
	json__begin_object(json, NULL);
	json__u64(json, "id", goroutine->id);
	json__string(json, "name", goroutine->name);
	write_times(json, &goroutine->times);
	json__u64(json, "regions", goroutine->regions);
	json__end_object(json);
}

static void begin_named(struct json *json, const char *name, u64 count)
{
	json__begin_object(json, NULL);
	json__string(json, "name", name);
	json__u64(json, "count", count);
}

static void write_latency(struct json *json, const struct go_latency *latency)
{
	json__u64(json, "complete", latency->complete);
	json__u64(json, "min_ns", latency->min);
	json__u64(json, "mean_ns", go_latency__mean(latency));
	json__u64(json, "max_ns", latency->max);
}

static void write_group(struct json *json, const struct go_group *group, bool with_latency)
{
	begin_named(json, group->name, group->latency.count);
	if (with_latency)
		write_latency(json, &group->latency);
	write_times(json, &group->times);
	json__end_object(json);
}

static void write_tasks(struct json *json, const struct go_group *tasks)
{
	begin_named(json, tasks->name, tasks->latency.count);
	write_latency(json, &tasks->latency);
	json__u64(json, "total_ns", tasks->latency.sum);
	json__u64(json, "regions", tasks->regions);
	json__u64(json, "logs", tasks->logs);
	json__end_object(json);
}

void go_summary__write_json(const struct go_summary *summary, const char *name, FILE *out)
{
	const struct go_groups *regions = name ? &summary->owned_regions : &summary->regions;
	const struct go_groups *tasks = name ? &summary->owned_tasks : &summary->tasks;
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__begin_array(&json, "goroutines");
	array__for_each(goroutine, &summary->goroutines)
		if (!name || !strcmp(name, (*goroutine)->name))
			write_goroutine(&json, *goroutine);
	json__end_array(&json);

	json__begin_array(&json, "groups");
	array__for_each(group, &summary->groups)
		if (!name || !strcmp(name, (*group)->name))
			write_group(&json, *group, false);
	json__end_array(&json);

	json__begin_array(&json, "tasks");
	array__for_each(group, tasks)
		if (!name || !strcmp(name, (*group)->owner))
			write_tasks(&json, *group);
	json__end_array(&json);

	json__begin_array(&json, "regions");
	array__for_each(group, regions)
		if (!name || !strcmp(name, (*group)->owner))
			write_group(&json, *group, true);
	json__end_array(&json);

	json__extent(&json, &summary->extent);
	json__u64(&json, "duration_ns", summary->duration_ns);
	json__health(&json, &summary->health);
	json__end_object(&json);
}
