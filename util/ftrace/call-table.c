// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/call-table.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/percent.h"
#include "util/base/text.h"
#include "util/profile/writer/profile-writer.h"

int call_order__parse(enum call_order *order, const char *name, struct error *err)
{
	static const char *const names[] = {
		[CALLS_BY_SELF] = "self",
		[CALLS_BY_TOTAL] = "total",
		[CALLS_BY_COUNT] = "calls",
		[CALLS_BY_MAX] = "max",
	};

	for (*order = 0; *order < ARRAY_SIZE(names); ++*order)
		if (!strcmp(name, names[*order]))
			return 0;
	return error__set(err, -EINVAL, "--sort takes self, total, calls or max, not '%s'", name);
}

static u64 call_row__key(const struct call_row *row, enum call_order order)
{
	const u64 keys[] = { row->self_ns, row->total_ns, row->calls, row->max_ns };

	return keys[order];
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct call_row *a = left, *b = right;
	enum call_order order = *(enum call_order *)context;

	return compare_values(call_row__key(b, order), call_row__key(a, order)) ?:
		       compare_values(b->calls, a->calls)			?:
		       strcmp(a->name, b->name);
}

/* Also drops the functions that were only callers, or outside the times that count. */
static void call_table__sort(struct call_table *table, enum call_order order)
{
	size_t nr = 0;

	array__for_each(row, &table->rows)
		if (row->name && (row->calls || row->total_ns))
			table->rows.items[nr++] = *row;
	table->rows.nr = nr;
	qsort_r(table->rows.items, nr, sizeof(*table->rows.items), compare_rows, &order);
}

static void write_timed_row(const struct call_row *row, u64 all_ns, FILE *out)
{
	fprintf(out, "%7.2f%% %10s %7.2f%% %10s %10" PRIu64 " %10s  ",
		percent__of(row->self_ns, all_ns), text__duration(row->self_ns).text,
		percent__of(row->total_ns, all_ns), text__duration(row->total_ns).text, row->calls,
		row->calls ? text__duration(row->max_ns).text : "-");
}

static void call_table__write_text(const struct call_table *table, FILE *out)
{
	u64 calls = 0, ns = 0;

	array__for_each(row, &table->rows) {
		calls += row->calls;
		ns += row->self_ns;
	}
	fprintf(out, "# %" PRIu64 " calls of %zu kernel functions%s%s\n", calls, table->rows.nr,
		table->timed ? " took " : "", table->timed ? text__duration(ns).text : "");
	extent__print(&profile__info(table->stacks)->extent, out);
	if (table->unfinished)
		fprintf(out,
			"# %" PRIu64
			" more calls were not seen to return, so only their callees' time counts.\n",
			table->unfinished);
	if (table->timed)
		fprintf(out, "#\n#%18s %19s %10s %10s  Function\n", "Self", "Total", "Calls",
			"Longest");
	else
		fprintf(out, "#\n#%7s %10s  Function\n", "Share", "Calls");
	array__for_each(row, &table->rows) {
		if (table->timed)
			write_timed_row(row, ns, out);
		else
			fprintf(out, "%7.2f%% %10" PRIu64 "  ", percent__of(row->calls, calls),
				row->calls);
		text__print(out, row->name, 0);
		putc('\n', out);
	}
}

static int call_table__write_json(const struct call_table *table, FILE *out)
{
	struct json json = { .out = out };
	int ret;

	json__begin_object(&json, NULL);
	json__begin_array(&json, "functions");
	array__for_each(row, &table->rows) {
		json__begin_object(&json, NULL);
		json__string(&json, "sym", row->name);
		json__u64(&json, "calls", row->calls);
		if (table->timed) {
			json__u64(&json, "self_ns", row->self_ns);
			json__u64(&json, "total_ns", row->total_ns);
			json__u64(&json, "max_ns", row->max_ns);
		}
		json__end_object(&json);
	}
	json__end_array(&json);
	json__u64(&json, "unfinished", table->unfinished);
	ret = json__profile(&json, table->stacks);
	json__end_object(&json);
	return ret;
}

int call_table__write(struct call_table *table, enum call_order order, enum format format,
		      FILE *out, struct error *err)
{
	if (format & FORMATS_OF_STACKS)
		return profile__write(table->stacks, format, out, err);
	call_table__sort(table, order);
	if (format == FORMAT_JSON)
		return call_table__write_json(table, out) ? error__nomem(err) : 0;
	call_table__write_text(table, out);
	return 0;
}
