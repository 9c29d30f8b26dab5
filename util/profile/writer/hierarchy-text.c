// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/hierarchy-text.h"

#include <inttypes.h>

#include "util/profile/hierarchy.h"
#include "util/base/percent.h"
#include "util/base/text.h"
#include "util/profile/writer/calltree-text.h"

#define INDENT_STEP 3
#define PERCENT_WIDTH 8
#define SAMPLES_WIDTH 12

struct printer {
	FILE *out;
	const struct hists_view *view;
	const struct hists_style *style;
	struct calltree *const *trees;
	u64 lines_left;
	int ret;
};

static void print_dots(FILE *out, int nr)
{
	while (nr-- > 0)
		putc('.', out);
}

static void print_headings(const struct printer *printer)
{
	const struct sort_order *sort = &printer->view->sort;
	int width = PERCENT_WIDTH + INDENT_STEP * (sort->nr - 1), keys_width = 0;
	FILE *out = printer->out;

	fprintf(out, "# %*s  ", width, "Overhead");
	if (printer->style->show_samples)
		fprintf(out, "%*s  ", SAMPLES_WIDTH, "Samples");
	if (printer->style->show_period)
		fprintf(out, "%*s  ", SAMPLES_WIDTH, "Period");
	for (u32 i = 0; i < sort->nr; i++)
		keys_width += fprintf(out, "%s%s", i ? " / " : "",
				      sort_order__heading(sort, sort->keys[i]));
	fputs("\n# ", out);
	print_dots(out, width);
	fputs("  ", out);
	for (int nr = printer->style->show_samples + printer->style->show_period; nr; nr--) {
		print_dots(out, SAMPLES_WIDTH);
		fputs("  ", out);
	}
	print_dots(out, keys_width);
	fputs("\n#\n", out);
}

static void print_children(struct printer *printer, const struct hierarchy_node *parent)
{
	const struct hists_view *view = printer->view;
	FILE *out = printer->out;

	for (u32 i = 0; i < parent->nr_children && printer->lines_left; i++) {
		const struct hierarchy_node *node = parent->children[i];
		double percent = percent__of(node->period, view->period);
		enum sort_key key = view->sort.keys[node->level];
		struct hists_cell cell;

		if (percent < printer->style->percent_limit)
			continue;
		fprintf(out, "  %*s%*.2f%%", INDENT_STEP * node->level, "", PERCENT_WIDTH - 1,
			percent);
		if (printer->style->show_samples)
			fprintf(out, "  %*" PRIu64, SAMPLES_WIDTH, node->samples);
		if (printer->style->show_period)
			fprintf(out, "  %*s", SAMPLES_WIDTH,
				text__decimal(node->period, view->decimals).text);
		fprintf(out, "%*s  %s", INDENT_STEP * (view->sort.nr - 1), "",
			hierarchy__mark(node->row, key));
		text__print(out, hists_row__cell(node->row, key, &cell), 0);
		putc('\n', out);
		printer->lines_left--;
		if (!node->nr_children && printer->trees[node->row - view->rows])
			printer->ret =
				printer->ret ?:
					       calltree__print(printer->trees[node->row - view->rows],
							       view->period, view->decimals,
							       &printer->style->tree, out);
		print_children(printer, node);
	}
}

int hierarchy_text__print(const struct hists_view *view, const struct hists_style *style,
			  struct calltree *const *trees, FILE *out)
{
	struct hierarchy *hierarchy = hierarchy__new(&view->sort, view->rows, view->nr_rows);
	struct printer printer = { out, view, style, trees, style->entries ?: UINT64_MAX, 0 };

	if (!hierarchy)
		return -ENOMEM;
	if (!style->rows_only)
		print_headings(&printer);
	print_children(&printer, hierarchy__root(hierarchy));
	putc('\n', out);
	hierarchy__delete(hierarchy);
	return printer.ret;
}
