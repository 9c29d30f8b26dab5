// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/calltree-text.h"

#include <string.h>

#include "util/base/percent.h"
#include "util/base/text.h"

#define MARGIN "            "
#define BRANCH_INDENT 10
#define SAME_BRANCH_SHARE 0.97

/* One level of indentation: whether a later branch hangs from it. */
struct indent {
	const struct indent *outer;
	bool open;
};

static void indent__print(const struct indent *indent, FILE *out)
{
	if (!indent) {
		fputs(MARGIN, out);
		return;
	}
	indent__print(indent->outer, out);
	fprintf(out, "%-*s", BRANCH_INDENT, indent->open ? "|" : "");
}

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

static void print_branches(const struct calltree_node *node, const struct indent *indent, u64 total,
			   FILE *out)
{
	for (u32 i = 0; i < node->nr_children; i++) {
		const struct indent inner = { .outer = indent, .open = i + 1 < node->nr_children };
		const struct calltree_node *child = &node->children[i];

		indent__print(indent, out);
		fprintf(out, "%c-%6.2f%%-", inner.open ? '|' : '`',
			percent__of(child->value, total));
		print_name(child->frame, out);
		/* Frames that nearly all of a branch passes through line up under its first. */
		while (child->nr_children == 1 &&
		       child->children->value >= child->value * SAME_BRANCH_SHARE) {
			child = child->children;
			indent__print(&inner, out);
			print_name(child->frame, out);
		}
		print_branches(child, &inner, total, out);
	}
}

void calltree__print(const struct calltree *tree, u64 total, FILE *out)
{
	const struct calltree_node *root = calltree__root(tree);

	if (!root->nr_children || (root->nr_children == 1 && !root->children->nr_children))
		return;
	print_branches(root, NULL, total, out);
	fputc('\n', out);
}
