/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_SAMPLING_H
#define XTOP_BUILTIN_SAMPLING_H

#include "builtin/cli.h"
#include "util/perf/live/sampling.h"

/* Each of these exits with STATUS_USAGE on a bad value. */
int cli__parse_event(const struct option *opt, const char *arg, int unset);
int cli__parse_filter(const struct option *opt, const char *arg, int unset);
int cli__parse_frequency(const struct option *opt, const char *arg, int unset);
int cli__parse_period(const struct option *opt, const char *arg, int unset);
int cli__parse_ring_size(const struct option *opt, const char *arg, int unset);
int cli__parse_realtime(const struct option *opt, const char *arg, int unset);
int cli__parse_call_graph(const struct option *opt, const char *arg, int unset);
int cli__parse_overhead(const struct option *opt, const char *arg, int unset);

/* For a zeroed struct overhead. @otherwise is the default, as the help gives it. */
#define OPT_OVERHEAD(overhead, otherwise)                                                    \
	OPT_CALLBACK(0, "overhead", overhead, "percent",                                     \
		     "most that tracing waits may cost the target (default: " otherwise ")", \
		     cli__parse_overhead)

/* Takes a way to record call chains, such as "dwarf,4096". Returns false if @mode is none. */
bool sampling__take_call_graph(struct sampling_options *options, const char *mode);

/* The options of any live session, for a zeroed struct sampling_options. */
#define OPT_RINGS(sampling)                                                                        \
	LIST_OF(OPT_CALLBACK('m', "mmap-pages", sampling, "pages",                                 \
			     "size of each CPU's ring: pages, or bytes with K, M or G",            \
			     cli__parse_ring_size),                                                \
		OPT_CALLBACK('r', "realtime", sampling, "priority",                                \
			     "read the rings with this SCHED_FIFO priority", cli__parse_realtime), \
		OPT_BOOLEAN(0, "no-inherit", &(sampling)->no_inherit,                              \
			    "do not follow new threads and children"))

/* Those, and the options that say what to sample. */
#define OPT_SAMPLING(sampling) OPT_SAMPLING_WITH(sampling, cli__parse_call_graph, sampling)

/* The same, where --call-graph goes to @parse with @value. */
#define OPT_SAMPLING_WITH(sampling, parse, value)                                                  \
	LIST_OF(OPT_CALLBACK('e', "event", sampling, "event",                                      \
			     "events to sample (default: cycles, or else cpu-clock)",              \
			     cli__parse_event),                                                    \
		OPT_CALLBACK(0, "filter", sampling, "filter",                                      \
			     "filter for the tracepoints of the -e before it", cli__parse_filter), \
		OPT_CALLBACK('F', "freq", sampling, "hz",                                          \
			     "samples a second, or 'max' (default: 4000)", cli__parse_frequency),  \
		OPT_CALLBACK('c', "count", sampling, "period",                                     \
			     "take a sample every so many events", cli__parse_period),             \
		OPT_CALLBACK_NOOPT('g', NULL, sampling, NULL, "record call chains",                \
				   cli__parse_call_graph),                                         \
		OPT_CALLBACK(0, "call-graph", value, "auto|fp|dwarf[,size]|lbr",                   \
			     "record call chains in this way", parse),                             \
		OPT_RINGS(sampling))

#endif /* XTOP_BUILTIN_SAMPLING_H */
