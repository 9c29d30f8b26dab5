/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_COMPACT_H
#define XTOP_SESSION_HISTORY_COMPACT_H

#include "util/session/history/past.h"

/*
 * Gives @past, which is not published, a new lexicon with only what is still in use, and
 * folds until that and the coarse slices take about @bytes. The lightest stacks lose
 * their callers, and then their functions too. The lightest of the threads that have
 * gone become one for each name. Returns 0, or -ENOMEM with nothing changed.
 */
int past__compact(struct past *past, size_t bytes);

#endif /* XTOP_SESSION_HISTORY_COMPACT_H */
