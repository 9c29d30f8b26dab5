/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_OWN_RECORDING_H
#define XTOP_PERF_DATA_OWN_RECORDING_H

#include "util/event/extra.h"
#include "util/perf/data/recording.h"
#include "util/perf/data/writer.h"

/*
 * The extras with which a recording of ours describes itself. They repeat what perf keeps
 * at the end of a file, so that one whose recorder was killed loses nothing but its end.
 */

void own_recording__put_head(struct bytes *b, const struct perf_env *env, u32 first_wait);

/* @format is the text of its format file, or NULL. */
void own_recording__put_event(struct bytes *b, u32 index, const struct written_event *event,
			      const char *format);

/* Returns 1 for an extra that is for the analyses, 0 for any other, or a negative errno. */
int own_recording__read(struct recording *rec, struct extra *extra, struct error *err);

#endif /* XTOP_PERF_DATA_OWN_RECORDING_H */
