// SPDX-License-Identifier: GPL-2.0
/* What the processing thread does for util/python. */
#include "util/python/python.h"

#include <string.h>
#include <sys/mman.h>

#include "util/event/private-records.h"
#include "util/session/live/internal.h"
#include "util/session/pipeline.h"
#include "util/symbol/runtime.h"
#include "util/symbol/script.h"

static struct python *live__python(const struct live *live)
{
	return machine__python(live->processor.pipeline->machine);
}

static bool live__copies_stacks(const struct live *live)
{
	array__for_each(evsel, &live->evlist->evsels)
		if ((*evsel)->attr.sample_stack_user)
			return true;
	return false;
}

int live__map_python(struct live *live, const union perf_event *record,
		     const struct perf_sample *sample)
{
	const struct runtime *runtime = runtime__of_file(record->mmap2.filename);
	size_t size = offsetof(struct perf_record_mmap2, filename) +
		      round_up(sizeof(SCRIPT_DSO_NAME), sizeof(u64));
	union perf_event script;
	size_t trailer;

	if (!runtime || !runtime->is_python || !sample->evsel)
		return 0;
	trailer = evsel__trailer_size(sample->evsel);
	script.mmap2 = (struct perf_record_mmap2){
		.header = { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, size + trailer },
		.pid = record->mmap2.pid,
		.tid = record->mmap2.tid,
		.start = SCRIPT_START,
		.len = SCRIPT_SIZE,
		.prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
		.filename = SCRIPT_DSO_NAME,
	};
	memcpy((u8 *)&script + size, (const u8 *)record + record->header.size - trailer, trailer);
	return pipeline__deliver_sample(live->processor.pipeline, &script, sample,
					&live->processor.err);
}

void live__alert_python(struct live *live, const struct record_queue *queue,
			const struct live_round *round)
{
	struct python *python = live__python(live);
	const union perf_event *record;
	struct perf_sample sample;
	size_t offset = 0;

	if (!python || !python__is_watching(python))
		return;
	while ((record = record_queue__next(queue, &offset)))
		if (record->header.type < XTOP_RECORD_FIRST &&
		    !evlist__parse_sample(live->evlist, record, &sample))
			python__notice(python, record, &sample);
	python__advance(python, round->drained, live->processor.ordered.last_flush);
}

u64 live__python_tick(const struct live *live)
{
	const struct python *python = live__python(live);

	return python && live__copies_stacks(live) ? python__tick(python) : 0;
}
