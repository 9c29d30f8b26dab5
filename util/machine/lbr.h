/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MACHINE_LBR_H
#define XTOP_MACHINE_LBR_H

#include "util/event/sample.h"

/* With --call-graph lbr, the CPU's branch records are the calls that have yet to return. */

/* The most words that lbr__make_chain() adds to those of the sample's chain and branches. */
#define LBR_EXTRA_WORDS 3

static inline bool lbr__has_calls(const struct perf_sample *sample)
{
	return sample->nr_branches &&
	       (sample->evsel->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

/* Gives @sample a call chain, in @words, whose user part is those calls. */
void lbr__make_chain(struct perf_sample *sample, u64 *words);

#endif /* XTOP_MACHINE_LBR_H */
