/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_OUTLINE_H
#define XTOP_UI_OUTLINE_H

#include "util/profile/calltree.h"
#include "util/base/array.h"
#include "util/ui/folds.h"
#include "util/ui/list.h"

/*
 * A list whose lines open into more lines: rows that its owner draws, and below
 * them call trees. The owner lays it out afresh whenever the data or the folds
 * change, and the selection stays on the line with the same id. A zeroed struct
 * is empty. It borrows what its lines point to. One thread at a time.
 */
struct outline {
	ARRAY(struct outline_line) lines;
	struct folds folds;
	struct list list;
	bool follows;
	bool missing; /* the line that it follows has gone, and may come back */
	bool failed;
	u64 selected_id;
	u64 selected_row_id;
};

enum outline_kind {
	OUTLINE_ROW,
	OUTLINE_LABEL,
	OUTLINE_LINK, /* a frame with the same share as the one above */
	/* These show their share. */
	OUTLINE_BRANCH, /* a frame */
	OUTLINE_MORE,	/* opens into the rest of a long list */
	OUTLINE_DUST,	/* the branches that are too small to list */
};

struct outline_line {
	u64 id;
	u64 row_id;
	const void *row; /* the owner's, for the row that this line is or belongs to */
	union {
		const struct frame *frame;
		const char *label;
	};
	struct fold fold;
	float percent;
	u16 indent;
	u8 kind;
	bool foldable;
};

/* Lines are added between these two. The latter returns -ENOMEM if any could not be. */
void outline__begin(struct outline *outline);
int outline__end(struct outline *outline);

/* These return a copy of the new line. If that is open, add what is below it next. */
struct outline_line outline__add_row(struct outline *outline, const struct outline_line *parent,
				     u64 id, const void *row, bool foldable);
struct outline_line outline__add_label(struct outline *outline, const struct outline_line *parent,
				       const char *label, bool foldable);

/* Adds the branches of @node, whose whole value stands for @percent. */
void outline__add_tree(struct outline *outline, const struct outline_line *parent,
		       const struct calltree_node *node, double percent);

/* Branches worth less than this fraction of their tree are not listed. */
#define OUTLINE_MIN_SHARE 0.005

/* The selected line, or NULL. */
const struct outline_line *outline__selected(const struct outline *outline);

/* Whether the selection stays with its line, as once the user has moved it, or at the top. */
void outline__follow(struct outline *outline, bool follow);

/* The frame on @line, or NULL if it is none of a call tree's. */
const struct frame *outline_line__frame(const struct outline_line *line);

enum outline_result {
	OUTLINE_IGNORED,
	OUTLINE_MOVED,
	OUTLINE_FOLDED, /* it must be laid out again */
};

/* Takes the list's keys, and Enter, +, e, E and C. Returns a result or -ENOMEM. */
int outline__key(struct outline *outline, int key);

/* Draws @line: all of it, but of a row only the indentation and the sign. */
void outline_line__draw(const struct outline_line *line, struct pen *pen);

void outline__exit(struct outline *outline);

#endif /* XTOP_UI_OUTLINE_H */
