// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/calltree-text.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/base/percent.h"
#include "util/base/text.h"

#define MARGIN "            "
#define BRANCH_INDENT 10
#define SAME_BRANCH_SHARE 0.97

struct printer {
	FILE *out;
	u64 total;
	u32 branches;
	/* The margin, and for each open level a bar if a later branch hangs from it. */
	char indent[sizeof(MARGIN) + PROFILE_DEPTH_MAX * BRANCH_INDENT];
};

static void print_name(const struct frame *frame, FILE *out)
{
	text__print(out, frame->function, 0);
	if (frame->flags & FRAME_INLINED)
		fputs(" (inlined)", out);
	if ((frame->flags & FRAME_UNKNOWN) && strcmp(frame->dso, frame->function) != 0) {
		fputs(" in ", out);
		text__print(out, frame->dso, 0);
	}
	fputc('\n', out);
}

static void print_branches(struct printer *printer, const struct calltree_node *node, size_t width)
{
	u32 nr = min(node->nr_children, printer->branches);
	FILE *out = printer->out;

	if (node->cut) {
		fwrite(printer->indent, 1, width, out);
		fputs("... (it goes on under the row of this function)\n", out);
	}
	for (u32 i = 0; i < nr; i++) {
		const struct calltree_node *child = &node->children[i];
		bool open = i + 1 < nr;

		fwrite(printer->indent, 1, width, out);
		fprintf(out, "%c-%6.2f%%-", open ? '|' : '`',
			percent__of(child->value, printer->total));
		print_name(child->frame, out);
		memset(printer->indent + width, ' ', BRANCH_INDENT);
		printer->indent[width] = open ? '|' : ' ';
		/* Frames that nearly all of a branch passes through line up under its first. */
		while (child->nr_children == 1 &&
		       child->children->value >= child->value * SAME_BRANCH_SHARE) {
			child = child->children;
			fwrite(printer->indent, 1, width + BRANCH_INDENT, out);
			print_name(child->frame, out);
		}
		print_branches(printer, child, width + BRANCH_INDENT);
	}
}

void calltree__print(const struct calltree *tree, u64 total, u32 branches, FILE *out)
{
	const struct calltree_node *root = calltree__root(tree);
	struct printer printer = { out, total, branches ?: UINT32_MAX, MARGIN };

	if (!root->nr_children || (root->nr_children == 1 && !root->children->nr_children))
		return;
	print_branches(&printer, root, strlen(MARGIN));
	fputc('\n', out);
}
