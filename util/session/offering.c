// SPDX-License-Identifier: GPL-2.0
#include "util/session/offering.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/base/text.h"

void offering__add(struct offering *offering, const struct thread_facts *thread,
		   const struct thread_span *span)
{
	if (span->cpu >= 0) {
		offering->first_cpu = offering->end_cpu ? min(offering->first_cpu, span->cpu) :
							  span->cpu;
		offering->end_cpu = max(offering->end_cpu, min(span->cpu, INT32_MAX - 1) + 1);
	}
	if (offering->has_more || thread->hearsay)
		return;
	for (u32 i = 0; i < offering->nr_threads; i++)
		if (!strcmp(offering->threads[i].name, thread->id.name))
			return;
	offering->has_more = offering->nr_threads == OFFERED_THREADS_MAX;
	if (!offering->has_more)
		offering->threads[offering->nr_threads++] = thread->id;
}

void offering__tell(const struct offering *offering, const struct extent *run, struct notes *notes)
{
	char threads[OFFERED_THREADS_MAX * 64] = "", cpus[64] = "", buf[THREAD_NAME_SIZE];
	int len = 0;

	if (offering->picked)
		return;
	for (u32 i = 0; i < offering->nr_threads; i++) {
		const struct thread_id *id = &offering->threads[i];

		len += snprintf(threads + len, sizeof(threads) - len, "%s%s %d/%d", i ? ", " : "",
				thread_id__label(id, buf), id->pid < 0 ? id->tid : id->pid,
				id->tid);
	}
	if (offering->end_cpu)
		snprintf(cpus, sizeof(cpus), " on CPUs %d-%d", offering->first_cpu,
			 offering->end_cpu - 1);
	notes__add(notes, "nothing is selected; the recording runs from %s to %s%s",
		   text__seconds(run->start_ns).text, text__seconds(run->end_ns).text, cpus);
	if (len)
		notes__add(notes, "among its threads (name pid/tid) are %s", threads);
}
