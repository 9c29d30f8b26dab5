// SPDX-License-Identifier: GPL-2.0
#include "util/machine/lbr.h"

#include "util/machine/callchain.h"

/* No CPU holds more calls, so a stack this deep has lost its oldest. */
#define LBR_DEPTH_MAX 32

void lbr__make_chain(struct perf_sample *sample, u64 *words)
{
	u64 nr = 0, leaf;

	for (; nr < sample->nr_callchain && sample->callchain[nr] != (u64)PERF_CONTEXT_USER; nr++)
		words[nr] = sample->callchain[nr];
	if (sample->cpumode == PERF_RECORD_MISC_USER)
		leaf = sample->ip;
	else if (nr + 1 < sample->nr_callchain)
		leaf = sample->callchain[nr + 1];
	else
		leaf = sample->branches[0].to;
	words[nr++] = PERF_CONTEXT_USER;
	words[nr++] = leaf;
	/* A record has the address of a call, and a chain has one just past its start. */
	for (u64 i = 0; i < sample->nr_branches && sample->branches[i].from; i++)
		words[nr++] = sample->branches[i].from + 1;
	if (sample->nr_branches >= LBR_DEPTH_MAX)
		words[nr++] = CALLCHAIN_TRUNCATED;
	sample->callchain = words;
	sample->nr_callchain = nr;
}
