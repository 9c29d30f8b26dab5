/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_SURVEY_H
#define XTOP_SESSION_SURVEY_H

#include "util/base/extent.h"
#include "util/base/input.h"
#include "util/ftrace/reader.h"

/*
 * A first reading of a recording, for its first and last time, which are 0 if it has
 * none. Nothing of @in may have been consumed, and it is left so; a pipe is spooled.
 * Damage is passed over in silence, since the second reading will tell of it.
 */

/* The times are those of its samples, as in perf, or else of all its records. */
int survey__perf_data(struct input *in, struct extent *whole, struct error *err);

/* Of @options, only the plugins and the instance count. */
int survey__trace_dat(struct input *in, const struct trace_reader_options *options,
		      struct extent *whole, struct error *err);
int survey__go_trace(struct input *in, struct extent *whole, struct error *err);

#endif /* XTOP_SESSION_SURVEY_H */
