// SPDX-License-Identifier: GPL-2.0
#include "util/profile/diff/writer.h"

#include <linux/kernel.h>
#include <math.h>
#include <string.h>

#include "util/output/json.h"
#include "util/profile/writer/flame-graph.h"

/* Beyond these, text has only the rows that are significant. */
#define TEXT_ROWS 20
#define WEIGHT_WIDTH 10
#define PERCENT_WIDTH 8

static const char *const side_names[] = { "old", "new" };

const char *diff_normalize__name(unsigned int normalize)
{
	static const char *const names[] = { "none", "duration", "total" };

	return normalize < ARRAY_SIZE(names) ? names[normalize] : NULL;
}

static bool diff__is_in(const struct diff *diff, const char *unit)
{
	return !strcmp(diff->unit, unit);
}

static void json__real(struct json *json, const char *key, double value, int digits)
{
	char text[32];

	snprintf(text, sizeof(text), "%.*g", digits, value);
	json__raw(json, key, text);
}

static void write_json_change(struct json *json, const struct diff *diff,
			      const struct diff_change *change)
{
	bool whole = diff__is_in(diff, "ns") || diff__is_in(diff, "bytes");

	for (int side = 0; side < DIFF_SIDES; side++) {
		double weight = change->weights[side];

		if (weight < 0x1p63 && (whole || weight == floor(weight)))
			json__u64(json, side_names[side], llround(weight));
		else
			json__real(json, side_names[side], weight, 12);
	}
	json__bool(json, "significant", change->significant);
	if (diff->test == DIFF_TEST_NONE || change->p == 1)
		json__raw(json, "p", diff->test == DIFF_TEST_NONE ? "null" : "1");
	else
		json__real(json, "p", change->p, 3);
}

static void write_json_files(struct json *json, const struct diff *diff)
{
	json__begin_object(json, "files");
	for (int side = 0; side < DIFF_SIDES; side++) {
		json__begin_array(json, side_names[side]);
		array__for_each(run, &diff->sides[side]) {
			json__begin_object(json, NULL);
			json__string(json, "name", run->name);
			if (run->has_counts)
				json__u64(json, "count", run->count);
			if (run->info.duration_ns)
				json__u64(json, "duration_ns", run->info.duration_ns);
			if (run->info.extent.end_ns)
				json__extent(json, &run->info.extent);
			json__end_object(json);
		}
		json__end_array(json);
	}
	json__end_object(json);
}

static void write_json(const struct diff *diff, u32 entries, FILE *out)
{
	static const char *const tests[] = { "none", "sampling", "spread" };
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__begin_array(&json, "rows");
	for (size_t i = 0; i < diff->rows.nr && (!entries || i < entries); i++) {
		const struct diff_row *row = &diff->rows.items[i];

		json__begin_object(&json, NULL);
		json__string(&json, "sym", row->name);
		write_json_change(&json, diff, &row->self);
		json__begin_object(&json, "children");
		write_json_change(&json, diff, &row->children);
		json__end_object(&json);
		json__end_object(&json);
	}
	json__end_array(&json);
	json__string(&json, "unit", diff->unit);
	json__begin_object(&json, "total");
	write_json_change(&json, diff, &diff->total);
	json__end_object(&json);
	json__string(&json, "test", tests[diff->test]);
	json__string(&json, "normalize", diff_normalize__name(diff->normalize));
	write_json_files(&json, diff);
	json__health(&json, &diff->health);
	json__end_object(&json);
}

static struct quantity weight_text(const struct diff *diff, double weight)
{
	struct quantity plain;

	if (weight && weight < 0x1p63 && diff__is_in(diff, "ns"))
		return text__duration(llround(weight));
	if (weight && weight < 0x1p63 && diff__is_in(diff, "bytes"))
		return text__bytes(llround(weight));
	snprintf(plain.text, sizeof(plain.text), weight >= 1000 && weight < 1e10 ? "%.0f" : "%.4g",
		 weight);
	return plain;
}

struct quantity diff_change__percent(const struct diff_change *change)
{
	double old = change->weights[DIFF_OLD], delta = diff_change__delta(change);
	struct quantity percent;

	if (!delta)
		return (struct quantity){};
	if (!old || !change->weights[DIFF_NEW])
		return old ? (struct quantity){ "gone" } : (struct quantity){ "new" };
	if (delta >= 99 * old)
		snprintf(percent.text, sizeof(percent.text), "x%.3g", (old + delta) / old);
	else
		snprintf(percent.text, sizeof(percent.text), "%+.1f%%", 100 * delta / old);
	return percent;
}

static void print_change(const struct diff *diff, const struct diff_change *change, FILE *out)
{
	double delta = diff_change__delta(change);
	char text[sizeof(struct quantity) + 1];

	snprintf(text, sizeof(text), "%s%s",
		 delta > 0 ? "+" :
		 delta < 0 ? "-" :
			     "",
		 weight_text(diff, fabs(delta)).text);
	fprintf(out, " %*s %*s %c", WEIGHT_WIDTH, text, PERCENT_WIDTH,
		diff_change__percent(change).text, change->significant ? '*' : ' ');
}

static void print_row(const struct diff *diff, const struct diff_row *row, FILE *out)
{
	const struct diff_change *first = diff->by_children ? &row->children : &row->self;

	for (int side = 0; side < DIFF_SIDES; side++)
		fprintf(out, " %*s", WEIGHT_WIDTH, weight_text(diff, first->weights[side]).text);
	print_change(diff, first, out);
	print_change(diff, diff->by_children ? &row->self : &row->children, out);
	fputc(' ', out);
	text__print(out, row->name, 0);
	fputc('\n', out);
}

static void print_runs(const struct diff *diff, FILE *out)
{
	static const char *const counted[] = { [PROFILE_CPU] = "samples",
					       [PROFILE_WAIT] = "waits",
					       [PROFILE_WALL] = "samples and waits" };

	for (int side = 0; side < DIFF_SIDES; side++) {
		array__for_each(run, &diff->sides[side]) {
			fputs(side == DIFF_OLD ? "# Old: " : "# New: ", out);
			text__print(out, run->name, 0);
			if (run->has_counts)
				fprintf(out, ", %" PRIu64 " %s", run->count,
					counted[run->info.kind]);
			if (run->info.duration_ns)
				fprintf(out, ", over %s",
					text__duration(run->info.duration_ns).text);
			fputc('\n', out);
		}
	}
}

static void print_heading(const struct diff *diff, FILE *out)
{
	static const char *const legends[] = {
		[DIFF_TEST_NONE] =
			"The weights come without counts, so noise is not known. Give several files a side.",
		[DIFF_TEST_SAMPLING] =
			"* marks a change beyond sampling noise. To allow for the noise between runs, give several files a side.",
		[DIFF_TEST_SPREAD] =
			"* marks a change beyond the spread of the runs. Weights are means.",
	};
	const struct diff_change *total = &diff->total;

	print_runs(diff, out);
	fputs("# Weights: ", out);
	text__print(out, diff->measure, 0);
	if (diff->normalize)
		fprintf(out, ", scaled to the old %s", diff_normalize__name(diff->normalize));
	fprintf(out, "\n# Total: %s -> %s", weight_text(diff, total->weights[DIFF_OLD]).text,
		weight_text(diff, total->weights[DIFF_NEW]).text);
	if (diff_change__delta(total))
		fprintf(out, " (%s%s)", diff_change__percent(total).text,
			diff->test == DIFF_TEST_NONE ? "" :
			total->significant	     ? ", significant" :
						       ", within noise");
	fprintf(out, "\n# %s\n#\n#%*s %*s %*s   %*s   Symbol\n", legends[diff->test], WEIGHT_WIDTH,
		"Old", WEIGHT_WIDTH, "New", WEIGHT_WIDTH + 1 + PERCENT_WIDTH,
		diff->by_children ? "Change with callees" : "Change in self",
		WEIGHT_WIDTH + 1 + PERCENT_WIDTH, diff->by_children ? "In self" : "With callees");
}

static void write_text(const struct diff *diff, u32 entries, FILE *out)
{
	size_t nr_left = 0, nr_significant = 0;

	print_heading(diff, out);
	for (size_t i = 0; i < diff->rows.nr; i++) {
		const struct diff_row *row = &diff->rows.items[i];
		bool significant = diff->by_children ? row->children.significant :
						       row->self.significant;

		if (!diff_change__delta(&row->self) && !diff_change__delta(&row->children))
			continue;
		if (entries ? i < entries : i < TEXT_ROWS || significant) {
			print_row(diff, row, out);
		} else {
			nr_left++;
			nr_significant += significant || row->children.significant;
		}
	}
	if (nr_left)
		fprintf(out, "# Rows left out: %zu, of which %zu have a *. -E shows more.\n",
			nr_left, nr_significant);
}

static void label_side(const struct diff *diff, enum diff_side side, char *label, size_t size)
{
	const char *first = diff->sides[side].items->name;
	size_t nr = diff->sides[side].nr;
	int len = nr > 1 ? snprintf(label, size, "the mean of %s and %zu more", first, nr - 1) :
			   snprintf(label, size, "%s", first);

	if (diff->normalize && (side == DIFF_NEW || nr > 1))
		snprintf(label + len, size - len, " (scaled to the old %s)",
			 diff_normalize__name(diff->normalize));
}

static int write_html(const struct diff *diff, FILE *out)
{
	char labels[DIFF_SIDES][sizeof(diff->run->name) + 128];
	struct profile *profiles[DIFF_SIDES];
	struct flame_side sides[DIFF_SIDES];
	int ret = -ENOMEM;

	for (int side = 0; side < DIFF_SIDES; side++) {
		label_side(diff, side, labels[side], sizeof(labels[side]));
		profiles[side] = diff__profile(diff, side);
		sides[side] = (struct flame_side){ profiles[side], labels[side], 1 };
	}
	if (profiles[DIFF_OLD] && profiles[DIFF_NEW])
		ret = flame_graph__write_diff(&sides[DIFF_OLD], &sides[DIFF_NEW], out);
	profile__delete(profiles[DIFF_OLD]);
	profile__delete(profiles[DIFF_NEW]);
	return ret;
}

int diff__write(const struct diff *diff, enum format format, u32 entries, FILE *out)
{
	if (format == FORMAT_HTML)
		return write_html(diff, out);
	if (format == FORMAT_JSON)
		write_json(diff, entries, out);
	else
		write_text(diff, entries, out);
	return 0;
}
