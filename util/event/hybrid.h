/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_HYBRID_H
#define XTOP_EVENT_HYBRID_H

#include "util/event/evlist.h"

/*
 * On a CPU with several kinds of core, perf records an event once for each kind. Those
 * are kin. Returns the index of the first of @evsel's kin, which is mostly its own.
 */
u32 evlist__first_of_kin(const struct evlist *evlist, const struct evsel *evsel);

#endif /* XTOP_EVENT_HYBRID_H */
