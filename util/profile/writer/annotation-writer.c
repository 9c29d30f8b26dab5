// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/annotation-writer.h"

#include <inttypes.h>

#include "util/base/percent.h"
#include "util/base/text.h"
#include "util/output/json.h"
#include "util/profile/annotate-source.h"
#include "util/profile/annotate-weights.h"
#include "util/profile/writer/hists-text.h"

#define PERCENT_WIDTH 9
#define COUNT_WIDTH 13
/* As in perf, the summary has the source lines above this percentage of their function. */
#define SOURCE_LIMIT 0.5

static const struct {
	const char *key;
	const char *remark;
} origins[] = {
	[CODE_FROM_FILE] = { "file", NULL },
	[CODE_FROM_KERNEL_FILE] = { "file",
				    "The code is as it was built, before the kernel patched it." },
	[CODE_FROM_KCORE] = { "kcore", "The code is from /proc/kcore, as it runs now." },
};

struct annotation_writer {
	const struct hists_style *rows;
	const struct annotation_style *style;
	struct annotation_options options;
	struct json json;
	FILE *out;
	/* What is being written. */
	const struct hists_view *view;
	const struct frame *frame;
	const struct annotation *annotation;
	struct annotation_weights weights;
	u64 nr_listed; /* of this event */
	u64 nr_unnamed;
};

static int annotation_writer__width(const struct annotation_writer *w)
{
	return w->rows->show_period || w->rows->show_samples ? COUNT_WIDTH : PERCENT_WIDTH;
}

static void print_heading(const struct annotation_writer *w, const char *what)
{
	const char *unit = w->rows->show_period	 ? "Period" :
			   w->rows->show_samples ? "Samples" :
						   "Percent";

	if (!w->rows->rows_only)
		fprintf(w->out, "#\n#%*s   %s\n", annotation_writer__width(w) - 1, unit, what);
}

static void print_weight(const struct annotation_writer *w, struct code_weight weight)
{
	const struct code_weight event = { w->view->samples, w->view->period };
	const struct code_weight whole = w->style->of_event ? event : w->weights.total;
	int width = annotation_writer__width(w);

	if (w->rows->show_period || w->rows->show_samples)
		fprintf(w->out, "%*" PRIu64, width,
			w->rows->show_period ? weight.period : weight.samples);
	else if (w->style->of_samples)
		fprintf(w->out, "%*.2f", width, percent__of(weight.samples, whole.samples));
	else
		fprintf(w->out, "%*.2f", width, percent__of(weight.period, whole.period));
}

static void print_source(const struct annotation_writer *w, const struct annotation_line *line)
{
	text__print(w->out, w->style->full_paths ? line->file : line->place, 0);
	if (w->style->full_paths)
		fprintf(w->out, ":%u", line->line);
	if (line->source) {
		fputs("  ", w->out);
		text__print(w->out, line->source, 0);
	}
	fputc('\n', w->out);
}

static void print_title(const struct annotation_writer *w)
{
	const struct annotation *annotation = w->annotation;
	const struct code_weight *total = &w->weights.total;

	fputs("# ", w->out);
	text__print(w->out, w->frame->function, 0);
	fputs(" in ", w->out);
	text__print(w->out, w->frame->dso, 0);
	fprintf(w->out, ": %" PRIu64 " sample%s, %.2f%% of the event\n", total->samples,
		total->samples == 1 ? "" : "s", percent__of(total->period, w->view->period));
	if (annotation->no_code)
		fprintf(w->out, "# No disassembly: %s.\n", annotation->no_code);
	else if (origins[annotation->origin].remark)
		fprintf(w->out, "# %s\n", origins[annotation->origin].remark);
}

static void print_function(const struct annotation_writer *w)
{
	const struct annotation *annotation = w->annotation;
	bool shows_source = !w->options.hide_source;

	print_title(w);
	if (shows_source && w->style->source_summary && w->weights.sources.nr) {
		print_heading(w, "Hottest source lines");
		array__for_each(source, &w->weights.sources) {
			if (percent__of(source->weight.period, w->weights.total.period) <
			    SOURCE_LIMIT)
				break;
			print_weight(w, source->weight);
			fputs("   ", w->out);
			print_source(w, source->line);
		}
	}
	print_heading(w, annotation->no_code ? "Sampled addresses" : "Instructions");
	array__for_each(line, &annotation->lines) {
		if (line->place && shows_source) {
			fprintf(w->out, "%*s : ", annotation_writer__width(w), "");
			print_source(w, line);
		}
		print_weight(w, w->weights.instructions[line - annotation->lines.items]);
		fprintf(w->out, " :   %" PRIx64 ":  ", line->vaddr);
		text__print(w->out, line->text, 0);
		fputc('\n', w->out);
	}
	fputc('\n', w->out);
}

static void json__weight(struct json *json, struct code_weight weight)
{
	json__u64(json, "samples", weight.samples);
	json__u64(json, "period", weight.period);
}

/* As a string, since a kernel's addresses do not fit the numbers of most readers. */
static void json__address(struct json *json, const char *key, u64 address)
{
	char text[24];

	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	json__string(json, key, text);
}

static void json__place(struct json *json, const struct annotation_line *line)
{
	if (!line->file)
		return;
	json__string(json, "file", line->file);
	json__u64(json, "line", line->line);
}

static void write_function(struct annotation_writer *w)
{
	const struct annotation *annotation = w->annotation;
	struct json *json = &w->json;

	json__begin_object(json, NULL);
	json__string(json, "sym", w->frame->function);
	json__string(json, "dso", w->frame->dso);
	if (w->frame->flags & FRAME_KERNEL)
		json__bool(json, "kernel", true);
	json__weight(json, w->weights.total);
	json__string(json, "code", annotation->no_code ? NULL : origins[annotation->origin].key);
	json__begin_array(json, "instructions");
	array__for_each(line, &annotation->lines) {
		json__begin_object(json, NULL);
		json__address(json, "address", line->vaddr);
		json__string(json, "text", line->text);
		if (line->target >= 0)
			json__address(json, "target", annotation->lines.items[line->target].vaddr);
		json__place(json, line);
		json__weight(json, w->weights.instructions[line - annotation->lines.items]);
		json__end_object(json);
	}
	json__end_array(json);
	json__begin_array(json, "lines");
	array__for_each(source, &w->weights.sources) {
		json__begin_object(json, NULL);
		json__place(json, source->line);
		json__string(json, "srcline", source->line->place);
		if (source->line->source && !w->options.hide_source)
			json__string(json, "source", source->line->source);
		json__weight(json, source->weight);
		json__end_object(json);
	}
	json__end_array(json);
	json__end_object(json);
}

static bool annotation_writer__goes_on(const struct annotation_writer *w)
{
	return !ferror(w->out) && (!w->rows->entries || w->nr_listed < w->rows->entries);
}

/* Static functions may share a name, and so a row. Each gets its own listing. */
static int write_namesakes(struct hists_hits *hits, void *arg)
{
	struct annotation_writer *w = arg;
	int ret = 0;

	while (!ret && hits->nr && annotation_writer__goes_on(w)) {
		struct annotation *annotation = annotation__new(hits, &w->options);

		w->annotation = annotation;
		w->weights = (struct annotation_weights){};
		ret = annotation ? annotation_weights__take(&w->weights, annotation, hits) :
				   -ENOMEM;
		if (!ret && w->rows->format == FORMAT_JSON)
			write_function(w);
		else if (!ret)
			print_function(w);
		w->nr_listed++;
		annotation_weights__exit(&w->weights);
		annotation__delete(annotation);
	}
	return ret;
}

static int write_functions(struct annotation_writer *w, struct hists *hists,
			   const struct event_view *event)
{
	const struct hists_view *view = event->view;
	int ret = 0;

	w->view = view;
	w->nr_listed = 0;
	for (const struct hists_row *row = view->rows; !ret && row < view->rows + view->nr_rows;
	     row++) {
		if (!annotation_writer__goes_on(w) ||
		    !hists_style__shows(w->rows, row->period, view->period))
			break;
		w->frame = row->frame;
		if (row->frame->flags & (FRAME_UNKNOWN | FRAME_MARKER))
			w->nr_unnamed += row->samples;
		else
			ret = hists__walk_hits(hists, event->event, row->frame, write_namesakes, w);
	}
	return ret;
}

static int write_text(struct annotation_writer *w, struct hists *hists,
		      const struct event_selection *selection, const struct hists_run *run)
{
	if (!w->rows->rows_only)
		hists_text__print_run(run, w->out);
	array__for_each(event, &selection->events) {
		if (!event->view->samples && selection->nr_sampled)
			continue;
		if (!w->rows->rows_only)
			hists_text__print_totals(event, 1, w->out);
		if (write_functions(w, hists, event))
			return -ENOMEM;
	}
	return 0;
}

static int write_json(struct annotation_writer *w, struct hists *hists,
		      const struct event_selection *selection, const struct hists_run *run)
{
	struct json *json = &w->json;

	json__begin_object(json, NULL);
	json__begin_array(json, "events");
	array__for_each(event, &selection->events) {
		json__begin_object(json, NULL);
		json__string(json, "name", event->view->name);
		json__weight(json,
			     (struct code_weight){ event->view->samples, event->view->period });
		json__begin_array(json, "functions");
		if (write_functions(w, hists, event))
			return -ENOMEM;
		json__end_array(json);
		json__end_object(json);
	}
	json__end_array(json);
	json__extent(json, &run->extent);
	json__health(json, &run->health);
	json__end_object(json);
	return 0;
}

/* A function that was named must be there. Other filters may leave nothing, with a warning. */
static int check_rows(const struct event_selection *selection, const char *symbol,
		      struct notes *notes, struct error *err)
{
	static const char list[] = "perf xtop report --no-children -g none -i FILE";

	array__for_each(event, &selection->events)
		if (event->view->nr_rows)
			return 0;
	if (symbol) {
		error__set(err, -ENOENT, "no sample fell in the code of a function called '%s'",
			   symbol);
		return error__fix(err, "List those that have samples with: %s", list);
	}
	if (selection->nr_sampled)
		notes__add(notes, "no sample passes the filters; see what there is with: %s", list);
	return 0;
}

int annotations__write(struct hists *hists, const struct hists_style *rows,
		       const struct annotation_style *style, const struct hists_run *run, FILE *out,
		       struct notes *notes, struct error *err)
{
	struct annotation_writer w = { .rows = rows,
				       .style = style,
				       .options = style->options,
				       .json.out = out,
				       .out = out };
	struct event_selection selection = {};
	struct sources sources;
	int ret = event_selection__fill(&selection, hists, rows->event, err);

	sources__init(&sources);
	w.options.sources = &sources;
	if (!ret)
		ret = check_rows(&selection, style->symbol, notes, err);
	if (!ret &&
	    (rows->format == FORMAT_JSON ? write_json : write_text)(&w, hists, &selection, run))
		ret = error__nomem(err);
	if (w.nr_unnamed)
		notes__add(notes,
			   "%" PRIu64
			   " of the samples fell in code without a symbol, which is not listed",
			   w.nr_unnamed);
	sources__exit(&sources);
	event_selection__exit(&selection);
	return ret;
}
