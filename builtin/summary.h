/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_SUMMARY_H
#define XTOP_BUILTIN_SUMMARY_H

#include "builtin/cli.h"
#include "util/base/source-kind.h"
#include "util/profile/wait-kind.h"
#include "util/perf/live/sampling.h"
#include "util/sched/summary-order.h"
#include "util/session/sample-filter.h"
#include "util/session/session.h"
#include "util/target/target.h"
#include "util/symbol/options.h"

/* The options of perf xtop summary. */

enum summary_grouping {
	GROUP_BY_DEFAULT, /* the source's own choice */
	GROUP_BY_NONE,
	GROUP_BY_NAME,
	GROUP_BY_PROCESS,
	GROUP_BY_TREE,
};

struct summary_options {
	struct cli_output output;
	bool has_profile; /* it replaces the table */
	enum wait_kind profile;
	bool locks; /* these replace it too */
	enum summary_grouping grouping;
	struct row_order order;
	bool show_idle;
	struct symbol_options symbols;
	struct sample_filter filter; /* of a recording */

	struct target_options target;
	struct sampling_options sampling;
	bool no_syscalls;
	bool interrupts;
	struct overhead overhead;
	u32 iterations;
	u64 delay_ns;
};

/* These summarise a Go trace, the threads of a recording, or a live target, and return the exit status. */
int summary__go_trace(struct summary_options *options, struct input *in);
int summary__recording(struct summary_options *options, struct input *in, enum source_kind kind);
int summary__target(struct summary_options *options);

#endif /* XTOP_BUILTIN_SUMMARY_H */
