/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_LATE_OBJECTS_H
#define XTOP_PROFILE_LATE_OBJECTS_H

#include "util/base/array.h"
#include "util/profile/frames.h"

struct dso;

/* An object whose files were slow to read, and how its frames were to be named. */
struct late_object {
	struct dso *dso; /* held; NULL in a free slot */
	enum resolver_lines lines;
	bool inlines;
	bool due; /* it has been read, and its placeholders are being replaced */
};

/*
 * What placeholders stand for. Such a frame reads as [unknown], and has an address in the
 * object that its flags give the slot of. A zeroed struct is empty. One thread at a time.
 */
struct late_objects {
	ARRAY(struct late_object) slots;
};

/* Makes @frame the placeholder for @addr in @object. Returns 0 or -ENOMEM. */
int late_objects__hold(struct late_objects *late, const struct late_object *object, u64 addr,
		       struct frame *frame);

/* The object of @frame, if that is a placeholder; else NULL. It moves when another is held. */
const struct late_object *late_objects__of(const struct late_objects *late,
					   const struct frame *frame);

/* Marks those that are no longer slow, and returns whether there are any. */
bool late_objects__find_due(struct late_objects *late);

/* Forgets those that are marked. One that was held again meanwhile is not. */
void late_objects__drop_due(struct late_objects *late);
void late_objects__exit(struct late_objects *late);

#endif /* XTOP_PROFILE_LATE_OBJECTS_H */
