/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_NAMING_H
#define XTOP_SESSION_HISTORY_NAMING_H

#include "util/profile/late-objects.h"
#include "util/session/history/journal.h"

/* How the stacks of a history are named. Those of waits always have their inlined functions. */
struct naming_options {
	enum resolver_lines sample_lines;
	enum resolver_lines wait_lines;
	bool sample_inlines;
	bool instructions; /* keep each sample's, for annotation */
};

/*
 * Names what the moments and sums of @journal refer to, and gives them the ids that
 * this has in @lexicon. It reads files, and adds the objects whose files hang to @late.
 * Returns 0 or -ENOMEM.
 */
int journal__name(struct journal *journal, struct lexicon *lexicon, struct late_objects *late,
		  const struct naming_options *options);

#endif /* XTOP_SESSION_HISTORY_NAMING_H */
