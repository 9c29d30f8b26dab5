/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_WHY_SCREEN_H
#define XTOP_UI_WHY_SCREEN_H

#include "util/session/session.h"
#include "util/ui/screen.h"

/*
 * The stalls in @range of @session, and the causes of the time of the thread that has the
 * tid or the name in @id, which may be NULL. A zeroed range is all time. NULL without memory.
 */
struct screen *why_screen__new(struct session *session, const struct thread_id *id,
			       const struct extent *range);

#endif /* XTOP_UI_WHY_SCREEN_H */
