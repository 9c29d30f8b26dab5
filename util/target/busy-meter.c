// SPDX-License-Identifier: GPL-2.0
#include "util/target/busy-meter.h"

#include <linux/kernel.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/stat-line.h"
#include "util/base/sysfile.h"

/* The accounts are in ticks of 10 ms, so a shorter stretch would tell little. */
#define SHORTEST_STRETCH_NS (750 * NSEC_PER_MSEC)
/* Finding descendants means reading all of /proc. It gets one part in so many of a CPU. */
#define COST_RATIO 500

/* A process's figures include the children that it has reaped, so short-lived ones count too. */
static void busy_meter__add_task(struct busy_meter *meter, pid_t id, bool whole_process)
{
	struct stat_line line;
	u64 threads, ticks;
	char text[1024];

	if (whole_process)
		sysfile__read(text, sizeof(text), "/proc/%d/stat", id);
	else
		sysfile__read(text, sizeof(text), "/proc/%d/task/%d/stat", id, id);
	if (!stat_line__parse(&line, text, STAT_NR_THREADS))
		return;
	threads = line.fields[STAT_NR_THREADS];
	ticks = line.fields[STAT_USER_TICKS] + line.fields[STAT_SYSTEM_TICKS];
	if (whole_process)
		ticks += line.fields[STAT_CHILDREN_USER_TICKS] +
			 line.fields[STAT_CHILDREN_SYSTEM_TICKS];
	meter->cpu_ns += ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
	meter->threads += (whole_process ? threads : 1) - (line.state == 'Z' && threads);
}

static void busy_meter__add_target(struct busy_meter *meter, const struct target *target)
{
	bool processes = target->kind != TARGET_THREADS;
	struct pid_list tasks = {};
	int ret = 0;

	array__for_each(id, &target->ids)
		ret = ret ?: array__push(&tasks, *id);
	if (!ret && processes)
		ret = procfs__add_descendants(&tasks);
	for (size_t i = 0; !ret && i < tasks.nr; i++)
		busy_meter__add_task(meter, tasks.items[i], processes);
	array__exit(&tasks);
}

void busy_meter__update(struct busy_meter *meter, const struct target *target)
{
	struct busy_meter now = { .time = clock__now() };
	u64 cost, available;

	if (now.time < meter->due || !target__has_tasks(target) || target->kind == TARGET_USER)
		return;
	cost = clock__read(CLOCK_THREAD_CPUTIME_ID);
	busy_meter__add_target(&now, target);
	cost = clock__read(CLOCK_THREAD_CPUTIME_ID) - cost;
	now.due = now.time + max(meter->time ? cost * COST_RATIO : 0, (u64)SHORTEST_STRETCH_NS);

	/* Where tasks have come or gone, this errs towards busy. */
	available = min(now.threads, meter->threads) * (now.time - meter->time);
	if (now.cpu_ns >= meter->cpu_ns && now.cpu_ns - meter->cpu_ns < available)
		now.off_percent = 100.5 - 100.0 * (now.cpu_ns - meter->cpu_ns) / available;
	*meter = now;
}
