/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_FLAME_H
#define XTOP_UI_FLAME_H

#include "util/profile/calltree.h"
#include "util/base/array.h"
#include "util/ui/pen.h"

/*
 * A flame graph of any call tree, with the root on top and siblings in order of
 * name. The zoom and the selection are kept as a path of frames, so they outlast
 * the tree. A zeroed struct is empty. For the terminal's thread.
 */
struct flame {
	struct calltree *tree;
	const char *highlight; /* frames with this in their name stand out; may be NULL */
	bool value_is_ns;      /* show the selection's time, and not its samples */

	ARRAY(const struct frame *) path; /* from below the root to the selection */
	size_t zoom;			  /* how much of the path fills the width */
	ARRAY(struct flame_box) boxes;
	size_t selected;
	int width;
	int top;
	int height;
};

struct flame_box {
	const struct calltree_node *node; /* NULL for all those that are too narrow */
	size_t parent;
	int depth;
	int x;
	int width;
};

/* Takes over @tree, which may be NULL. Returns 0 or -ENOMEM. */
int flame__set_tree(struct flame *flame, struct calltree *tree);

/* The min_share with which a tree has all that the present zoom can show. */
double flame__min_share(const struct flame *flame);

/* The selected frame, or NULL at the root. */
const struct frame *flame__selected(const struct flame *flame);

/* Takes the arrows, the paging keys, Enter, and Esc while zoomed. Returns as a screen's key(). */
int flame__key(struct flame *flame, int key);

/* Fills @area, with a line on the selection at its foot. */
void flame__draw(struct flame *flame, struct area *area);

void flame__exit(struct flame *flame);

#endif /* XTOP_UI_FLAME_H */
