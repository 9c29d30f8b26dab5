// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/timeline-writer.h"

#include <inttypes.h>
#include <linux/time64.h>

#include "util/chrome/report.h"
#include "util/base/text.h"
#include "util/output/json.h"
#include "util/profile/writer/profile-writer.h"

static size_t timeline_view__rows(const struct timeline_view *view, const struct slice_rows *rows)
{
	return view->max_rows && view->max_rows < rows->rows.nr ? view->max_rows : rows->rows.nr;
}

/* A process is listed if it is wanted, and has a wanted thread where threads are picked. */
static bool report__lists(const struct timeline_report *report,
			  const struct timeline_process *process, const struct timeline_row *first,
			  const struct timeline_row *end)
{
	if (report->filter->threads)
		return first != end;
	return timeline_filter__takes_process(report->filter, report->timeline, process);
}

typedef void (*process_fn)(void *out, const struct timeline *timeline,
			   const struct timeline_process *process, const struct timeline_row *first,
			   const struct timeline_row *end);

/* Calls @write for each listed process, with the rows of its threads. */
static void report__write_processes(const struct timeline_report *report, process_fn write,
				    void *out)
{
	const struct timeline_row *end = report->threads.items;
	size_t left = report->threads.nr;

	array__for_each(process, &report->timeline->processes) {
		const struct timeline_row *first = end;

		for (; left && end->thread->process == *process; left--)
			end++;
		if (report__lists(report, *process, first, end))
			write(out, report->timeline, *process, first, end);
	}
}

static void print_seconds(FILE *out, s64 time)
{
	u64 ns = time < 0 ? -(u64)time : (u64)time;

	fprintf(out, "%s%" PRIu64 ".%06" PRIu64, time < 0 ? "-" : "", (u64)(ns / NSEC_PER_SEC),
		(u64)(ns % NSEC_PER_SEC / NSEC_PER_USEC));
}

static void print_counts(FILE *out, const struct timeline *timeline)
{
	const struct timeline_counts *counts = &timeline->counts;

	fprintf(out, "# %s, from ", text__duration((u64)timeline->end - timeline->start).text);
	print_seconds(out, timeline->start);
	fputs(" to ", out);
	print_seconds(out, timeline->end);
	if (timeline->times) {
		fputs("; the tables are cut to ", out);
		print_seconds(out, timeline__extent(timeline).start_ns);
		putc(',', out);
		print_seconds(out, timeline__extent(timeline).end_ns);
	}
	fprintf(out, "\n# Events: %" PRIu64 ", processes: %zu, threads: %zu\n", counts->events,
		timeline->processes.nr, timeline->threads.nr);
	fprintf(out,
		"# Slices: %" PRIu64 ", at the top level: %" PRIu64 ", unfinished: %" PRIu64 "\n",
		counts->slices, counts->toplevel_slices, counts->unfinished_slices);
	fprintf(out,
		"# Async slices: %" PRIu64 ", never finished: %" PRIu64 ", flow links: %" PRIu64
		"\n",
		counts->async_slices, counts->unfinished_async, counts->flow_links);
	fprintf(out,
		"# Counters: %" PRIu64 ", samples: %" PRIu64 ", objects: %" PRIu64
		", pieces of memory dumps: %" PRIu64 "\n",
		counts->counters, counts->samples, counts->phases['N'], counts->phases['v']);
}

/* Prints @text, unless there is none, between @before and @after. */
static void print_part(FILE *out, const char *before, const char *text, const char *after)
{
	if (!text || !*text)
		return;
	fputs(before, out);
	text__print(out, text, 0);
	fputs(after, out);
}

static void print_process(void *out, const struct timeline *timeline,
			  const struct timeline_process *process, const struct timeline_row *first,
			  const struct timeline_row *end)
{
	u64 slices = 0, self_ns = 0;

	for (const struct timeline_row *row = first; row != end; row++) {
		slices += row->slices;
		self_ns += row->self_ns;
	}
	fprintf(out, "%9" PRId64 " %9s %9" PRIu64 " %10s", process->pid, "", slices,
		text__duration(self_ns).text);
	print_part(out, "  ", process->name, "");
	print_part(out, "  (", process->labels, ")");
	print_part(out, "  [", timeline__role(timeline, process), " process]");
	fputc('\n', out);
	for (const struct timeline_row *row = first; row != end; row++) {
		fprintf(out, "%9s %9" PRId64 " %9" PRIu64 " %10s", "", row->thread->tid,
			row->slices, text__duration(row->self_ns).text);
		print_part(out, "    ", row->thread->name, "");
		fputc('\n', out);
	}
}

static void print_rows(FILE *out, const struct timeline_view *view, const char *title,
		       const struct slice_rows *rows, bool has_self)
{
	size_t nr = timeline_view__rows(view, rows);

	if (!nr)
		return;
	fprintf(out, "\n# %s", title);
	if (nr < rows->rows.nr)
		fprintf(out, ", the top %zu of %zu", nr, rows->rows.nr);
	fprintf(out, "\n%10s ", "Total");
	if (has_self)
		fprintf(out, "%10s ", "Self");
	fprintf(out, "%9s %10s  %s\n", "Count", "Longest", "Name  [category]");
	for (const struct slice_row *row = rows->rows.items; nr--; row++) {
		fprintf(out, "%10s ", text__duration(row->total_ns).text);
		if (has_self)
			fprintf(out, "%10s ", text__duration(row->self_ns).text);
		fprintf(out, "%9" PRIu64 " %10s", row->count, text__duration(row->max_ns).text);
		print_part(out, "  ", *row->name ? row->name : SLICE_UNNAMED, "");
		print_part(out, "  [", row->category, "]");
		fputc('\n', out);
	}
}

static void write_text(const struct timeline_view *view, const struct timeline_report *report,
		       FILE *out)
{
	const u64 *errors = view->timeline->counts.errors;

	print_counts(out, view->timeline);
	fprintf(out, "\n# Processes and threads\n%9s %9s %9s %10s  %s\n", "PID", "TID", "Slices",
		"Time", "Name");
	report__write_processes(report, print_process, out);
	print_rows(out, view, "Slices by total time", &report->by_total, true);
	print_rows(out, view, "Slices by self time", &report->by_self, true);
	print_rows(out, view, "Async slices by total time", &report->async, false);

	if (timeline__nr_errors(view->timeline))
		fputs("\n# Import errors\n", out);
	for (int i = 0; i < NR_IMPORT_ERRORS; i++)
		if (errors[i])
			fprintf(out, "%10" PRIu64 "  %s\n", errors[i], import_error_kinds[i].what);
}

static void json__pid(struct json *json, const char *key, const struct timeline_process *process)
{
	if (process)
		json__s64(json, key, process->pid);
	else
		json__raw(json, key, "null");
}

static void json__counts(struct json *json, const struct timeline *timeline)
{
	const struct timeline_counts *counts = &timeline->counts;

	json__u64(json, "events", counts->events);
	json__u64(json, "processes", timeline->processes.nr);
	json__u64(json, "threads", timeline->threads.nr);
	json__u64(json, "slices", counts->slices);
	json__u64(json, "toplevel_slices", counts->toplevel_slices);
	json__u64(json, "unfinished_slices", counts->unfinished_slices);
	json__u64(json, "async_slices", counts->async_slices);
	json__u64(json, "unfinished_async_slices", counts->unfinished_async);
	json__u64(json, "flow_links", counts->flow_links);
	json__u64(json, "counters", counts->counters);
	json__u64(json, "samples", counts->samples);
	json__pid(json, "browser_pid", timeline->browser);
	json__pid(json, "gpu_pid", timeline->gpu);
	json__u64(json, "import_errors", timeline__nr_errors(timeline));

	json__begin_object(json, "import_errors_by_kind");
	for (int i = 0; i < NR_IMPORT_ERRORS; i++)
		if (counts->errors[i])
			json__u64(json, import_error_kinds[i].key, counts->errors[i]);
	json__end_object(json);
	json__begin_object(json, "phases");
	for (int i = 0; i < CHROME_NR_PHASES; i++)
		if (counts->phases[i])
			json__u64(json, (char[]){ i, '\0' }, counts->phases[i]);
	json__end_object(json);
}

static void json__process(void *json, const struct timeline *timeline __maybe_unused,
			  const struct timeline_process *process, const struct timeline_row *first,
			  const struct timeline_row *end)
{
	json__begin_object(json, NULL);
	json__s64(json, "pid", process->pid);
	json__string(json, "name", process->name);
	json__string(json, "labels", process->labels);
	json__begin_array(json, "threads");
	for (const struct timeline_row *row = first; row != end; row++) {
		json__begin_object(json, NULL);
		json__s64(json, "tid", row->thread->tid);
		json__string(json, "name", row->thread->name);
		json__u64(json, "slices", row->slices);
		json__u64(json, "self_ns", row->self_ns);
		json__end_object(json);
	}
	json__end_array(json);
	json__end_object(json);
}

static void json__rows(struct json *json, const struct timeline_view *view, const char *key,
		       const struct slice_rows *rows, bool has_self)
{
	size_t nr = timeline_view__rows(view, rows);

	json__begin_array(json, key);
	for (const struct slice_row *row = rows->rows.items; nr--; row++) {
		json__begin_object(json, NULL);
		json__string(json, "name", row->name);
		json__string(json, "category", row->category);
		json__u64(json, "count", row->count);
		json__u64(json, "total_ns", row->total_ns);
		if (has_self)
			json__u64(json, "self_ns", row->self_ns);
		json__u64(json, "max_ns", row->max_ns);
		json__end_object(json);
	}
	json__end_array(json);
}

static void write_json(const struct timeline_view *view, const struct timeline_report *report,
		       FILE *out)
{
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__counts(&json, view->timeline);
	json__s64(&json, "start_ns", view->timeline->start);
	json__s64(&json, "end_ns", view->timeline->end);
	json__u64(&json, "selected_slices", report->nr_slices);
	json__begin_array(&json, "process_list");
	report__write_processes(report, json__process, &json);
	json__end_array(&json);
	json__rows(&json, view, "slices_by_total", &report->by_total, true);
	json__rows(&json, view, "slices_by_self", &report->by_self, true);
	json__rows(&json, view, "async_by_total", &report->async, false);
	json__health(&json, view->health);
	json__end_object(&json);
}

int timeline_view__write(const struct timeline_view *view, enum format format, FILE *out,
			 struct notes *notes, struct error *err)
{
	struct timeline_report report;
	struct profile *stacks = NULL;
	int ret = 0;

	if (format & FORMATS_OF_STACKS) {
		stacks = timeline_report__new_stacks();
		if (!stacks)
			return error__nomem(err);
		profile__info(stacks)->health = *view->health;
	}
	if (timeline_report__init(&report, view->timeline, &view->filter, stacks))
		ret = error__nomem(err);
	else if (stacks)
		ret = profile__write(stacks, format, out, err);
	else if (format == FORMAT_JSON)
		write_json(view, &report, out);
	else
		write_text(view, &report, out);

	if (!report.nr_slices && !report.async.rows.nr && view->timeline->counts.slices)
		notes__add(notes, "no slice passes the filters");
	if (stacks && profile__merged(stacks))
		notes__add(notes, "to save memory, the callers of %" PRIu64 " slices were merged",
			   profile__merged(stacks));
	timeline_report__exit(&report);
	profile__delete(stacks);
	return ret;
}
