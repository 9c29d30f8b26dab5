// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/calltree-text.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/array.h"
#include "util/base/percent.h"
#include "util/base/text.h"

#define MARGIN "            "
#define BRANCH_INDENT 10
#define SAME_BRANCH_SHARE 0.97

#define PATH_MARGIN "                "

/* A node, with the way back to the root. */
struct step {
	const struct calltree_node *node;
	size_t previous; /* 1 + an index in the steps, or 0 */
};

/* The stacks that end at a step, or that go on below where the tree is cut. */
struct path {
	size_t last; /* as a step's previous */
	u64 count;
	u64 value;
};

struct printer {
	FILE *out;
	u64 total;
	u8 decimals;
	const struct calltree_style *style;
	ARRAY(struct step) steps;
	ARRAY(struct path) paths;
	/* The margin, and for each open level a bar if a later branch hangs from it. */
	char indent[sizeof(MARGIN) + PROFILE_DEPTH_MAX * BRANCH_INDENT];
};

static void print_name(const struct printer *printer, const struct frame *frame)
{
	FILE *out = printer->out;

	text__print(out, frame->function, 0);
	if (printer->style->key == CALLTREE_BY_ADDRESS && !(frame->flags & FRAME_MARKER))
		fprintf(out, "+0x%" PRIx64, frame->address);
	if (printer->style->key != CALLTREE_BY_FUNCTION && frame->srcline &&
	    (frame->file || printer->style->key == CALLTREE_BY_LINE)) {
		fputc(' ', out);
		text__print(out, frame->srcline, 0);
	}
	if (frame->flags & FRAME_INLINED)
		fputs(" (inlined)", out);
	if ((frame->flags & FRAME_UNKNOWN) && strcmp(frame->dso, frame->function) != 0) {
		fputs(" in ", out);
		text__print(out, frame->dso, 0);
	}
}

static void print_value(const struct printer *printer, int width, u64 count, u64 value, u64 whole)
{
	if (printer->style->value == CALLTREE_PERCENT)
		fprintf(printer->out, "%*.2f%%", max(width - 1, 0), percent__of(value, whole));
	else if (printer->style->value == CALLTREE_COUNT)
		fprintf(printer->out, "%*" PRIu64, width, count);
	else
		fprintf(printer->out, "%*s", width, text__decimal(value, printer->decimals).text);
}

static void print_branches(struct printer *printer, const struct calltree_node *node, size_t width)
{
	const struct calltree_style *style = printer->style;
	bool relative = style->layout == CALLTREE_FRACTAL;
	u32 nr = min(node->nr_children, style->branches ?: UINT32_MAX);
	/* Shares that multiply, and exact numbers, must not skip what a branch loses on its way. */
	double same = relative || style->value != CALLTREE_PERCENT ? 1 : SAME_BRANCH_SHARE;
	FILE *out = printer->out;

	while (relative && nr &&
	       percent__of(node->children[nr - 1].value, node->value) < style->limit)
		nr--;
	if (node->cut) {
		fwrite(printer->indent, 1, width, out);
		fputs("... (it goes on under the row of this function)\n", out);
	}
	for (u32 i = 0; i < nr; i++) {
		const struct calltree_node *child = &node->children[i];
		bool open = i + 1 < nr;

		fwrite(printer->indent, 1, width, out);
		fputs(open ? "|-" : "`-", out);
		print_value(printer, BRANCH_INDENT - strlen("|--"), child->count, child->value,
			    relative ? node->value : printer->total);
		fputc('-', out);
		print_name(printer, child->frame);
		fputc('\n', out);
		memset(printer->indent + width, ' ', BRANCH_INDENT);
		printer->indent[width] = open ? '|' : ' ';
		/* Frames that nearly all of a branch passes through line up under its first. */
		while (child->nr_children == 1 && child->children->value >= child->value * same) {
			child = child->children;
			fwrite(printer->indent, 1, width + BRANCH_INDENT, out);
			print_name(printer, child->frame);
			fputc('\n', out);
		}
		print_branches(printer, child, width + BRANCH_INDENT);
	}
}

static int collect_paths(struct printer *printer, const struct calltree_node *parent,
			 size_t previous)
{
	for (u32 i = 0; i < parent->nr_children; i++) {
		const struct calltree_node *node = &parent->children[i];
		const struct path path = { printer->steps.nr + 1,
					   node->cut ? node->count : node->self_count,
					   node->cut ? node->value : node->self };
		bool shown = path.value &&
			     percent__of(path.value, printer->total) >= printer->style->limit;

		if (array__push(&printer->steps, (struct step){ node, previous }) ||
		    (shown && array__push(&printer->paths, path)) ||
		    collect_paths(printer, node, path.last))
			return -ENOMEM;
	}
	return 0;
}

static int compare_paths(const void *left, const void *right)
{
	const struct path *a = left, *b = right;

	return compare_values(b->value, a->value) ?: compare_values(a->last, b->last);
}

static void print_steps(const struct printer *printer, size_t last, const char *between)
{
	const struct step *step = &printer->steps.items[last - 1];

	if (step->previous) {
		print_steps(printer, step->previous, between);
		fputs(between, printer->out);
	}
	print_name(printer, step->node->frame);
	if (step->node->cut)
		fprintf(printer->out, "%s...", between);
}

static void print_paths(struct printer *printer)
{
	const struct calltree_style *style = printer->style;
	bool flat = style->layout == CALLTREE_FLAT;
	FILE *out = printer->out;

	array__sort(&printer->paths, compare_paths);
	printer->paths.nr = min_t(size_t, printer->paths.nr, style->branches ?: UINT32_MAX);
	array__for_each(path, &printer->paths) {
		print_value(printer, flat ? strlen(PATH_MARGIN) + 1 : 0, path->count, path->value,
			    printer->total);
		fputs(flat ? "\n" PATH_MARGIN : " ", out);
		print_steps(printer, path->last, flat ? "\n" PATH_MARGIN : style->separator ?: ";");
		fputs(flat ? "\n\n" : "\n", out);
	}
}

int calltree__print(const struct calltree *tree, u64 total, u8 decimals,
		    const struct calltree_style *style, FILE *out)
{
	const struct calltree_node *root = calltree__root(tree);
	struct printer printer = { .out = out,
				   .total = total,
				   .decimals = decimals,
				   .style = style,
				   .indent = MARGIN };
	int ret = 0;

	if (calltree_style__lists_paths(style)) {
		ret = collect_paths(&printer, root, 0);
		if (!ret)
			print_paths(&printer);
		array__exit(&printer.steps);
		array__exit(&printer.paths);
	} else if (root->nr_children > 1 || (root->nr_children && root->children->nr_children)) {
		print_branches(&printer, root, strlen(MARGIN));
		fputc('\n', out);
	}
	return ret;
}
