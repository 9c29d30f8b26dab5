// SPDX-License-Identifier: GPL-2.0
#include "util/event/off-cpu.h"

#include <errno.h>

#include "util/base/cursor.h"

/* The layout is that which __set_offcpu_sample() reads, in perf's util/evsel.c. */
int off_cpu__unpack(struct perf_sample *sample, u64 *words)
{
	struct cursor c = cursor__of(sample->raw, sample->raw_size);
	const void *chain;
	u64 nr;

	/* Older versions write ordinary samples. */
	if (!(sample->evsel->attr.sample_type & PERF_SAMPLE_RAW))
		return 0;
	sample->pid = cursor__u32(&c);
	sample->tid = cursor__u32(&c);
	sample->period = cursor__u64(&c);
	nr = cursor__u64(&c);
	chain = cursor__array(&c, nr, sizeof(*words));
	sample->cgroup = cursor__u64(&c);
	if (cursor__overrun(&c))
		return -EBADMSG;

	/* Raw data is not aligned. The chain is of user space, and starts with its marker. */
	sample->callchain = memcpy(words, chain, nr * sizeof(*words));
	sample->nr_callchain = nr;
	sample->ip = nr > 1 ? words[1] : 0;
	sample->cpumode = PERF_RECORD_MISC_USER;
	return 0;
}
