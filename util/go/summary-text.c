// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/text.h"
#include "util/go/summary-writer.h"

#define NUMBER_COLUMN "%9" PRIu64
#define TIME_COLUMN " %10s"
#define REASON_COLUMNS 26

static void print_time(FILE *out, u64 ns)
{
	fprintf(out, TIME_COLUMN, ns ? text__duration(ns).text : "-");
}

static void print_name(FILE *out, const char *name)
{
	fputs("  ", out);
	text__print(out, name[0] ? name : GO_NAME_UNKNOWN, 0);
	putc('\n', out);
}

static void print_times_header(FILE *out, const char *title, const char *first, const char *last)
{
	static const char *const columns[] = { "Total",	  "Running",   "Runnable",
					       "Syscall", "Sys block", "Blocked" };

	fprintf(out, "\n# %s\n#%8s", title, first);
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		fprintf(out, TIME_COLUMN, columns[i]);
	fprintf(out, "  %-*s  %s\n", REASON_COLUMNS, "Mostly on", last);
}

static void print_times(FILE *out, u64 number, const struct go_times *times, const char *name)
{
	const char *reason = times->block.nr ? times->block.items[0].name : "-";
	char fitted[4 * REASON_COLUMNS + 1];

	fprintf(out, NUMBER_COLUMN, number);
	print_time(out, times->total);
	print_time(out, times->exec);
	print_time(out, times->sched_wait);
	print_time(out, times->syscall);
	print_time(out, times->syscall_blocked);
	print_time(out, go_tally__sum(&times->block));
	text__fit(fitted, sizeof(fitted), reason[0] ? reason : GO_NAME_UNKNOWN, REASON_COLUMNS);
	fputs("  ", out);
	text__print(out, fitted, REASON_COLUMNS);
	print_name(out, name);
}

static void print_latency_header(FILE *out, const char *title, const char *last)
{
	fprintf(out, "\n# %s\n#%8s %9s" TIME_COLUMN TIME_COLUMN TIME_COLUMN "  %s\n", title,
		"Count", "Complete", "Min", "Mean", "Max", last);
}

static void print_latency(FILE *out, const struct go_latency *latency, const char *name)
{
	fprintf(out, NUMBER_COLUMN " " NUMBER_COLUMN, latency->count, latency->complete);
	print_time(out, latency->min);
	print_time(out, go_latency__mean(latency));
	print_time(out, latency->max);
	print_name(out, name);
}

static void print_annotations(FILE *out, const struct go_summary *summary)
{
	if (summary->tasks.nr)
		print_latency_header(out, "How long tasks took", "Task");
	array__for_each(tasks, &summary->tasks)
		print_latency(out, &(*tasks)->latency, (*tasks)->name);
	if (!summary->regions.nr)
		return;
	print_latency_header(out, "How long regions took", "Region");
	array__for_each(group, &summary->regions)
		print_latency(out, &(*group)->latency, (*group)->name);
	print_times_header(out, "Where the time in regions went", "Count", "Region");
	array__for_each(group, &summary->regions)
		print_times(out, (*group)->latency.count, &(*group)->times, (*group)->name);
}

void go_summary__write_text(const struct go_summary *summary, bool grouped, FILE *out)
{
	fprintf(out, "# Go trace of %s: %zu goroutines in %zu groups\n",
		text__duration(summary->duration_ns).text, summary->goroutines.nr,
		summary->groups.nr);
	extent__print(&summary->extent, out);
	if (grouped) {
		print_times_header(out, "Goroutines by start function (--group-by none lists each)",
				   "Count", "Start function");
		array__for_each(group, &summary->groups)
			print_times(out, (*group)->latency.count, &(*group)->times, (*group)->name);
	} else {
		print_times_header(out, "Goroutines", "Id", "Start function");
		array__for_each(goroutine, &summary->goroutines)
			print_times(out, (*goroutine)->id, &(*goroutine)->times,
				    (*goroutine)->name);
	}
	print_annotations(out, summary);
}
