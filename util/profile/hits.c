// SPDX-License-Identifier: GPL-2.0
#include "util/profile/hits.h"

#include <stdlib.h>
#include <string.h>

#include "util/symbol/dso.h"

struct instruction {
	const char *function;
	const char *object;
	struct dso *dso;
	u64 addr;
};

void hits__init(struct hits *hits)
{
	hits->periods = INTERN_INIT(u64);
}

static const struct instruction *hits__instruction(const struct hits *hits, u32 id)
{
	return intern__key(&hits->periods, id);
}

static u64 *hits__period(const struct hits *hits, u32 id)
{
	return intern__value(&hits->periods, id);
}

void hits__exit(struct hits *hits)
{
	for (u32 id = 0; id < intern__nr(&hits->periods); id++)
		dso__put(hits__instruction(hits, id)->dso);
	intern__exit(&hits->periods);
}

static int hits__count(struct hits *hits, const struct instruction *instruction, u64 period)
{
	bool added;
	s64 id = intern__add(&hits->periods, instruction, sizeof(*instruction), &added);

	if (id < 0)
		return id;
	if (added)
		dso__get(instruction->dso);
	*hits__period(hits, id) += period;
	return 0;
}

int hits__add(struct hits *hits, const struct frame *frame, const struct location *location,
	      u64 period)
{
	struct instruction instruction;

	if (frame->flags & (FRAME_UNKNOWN | FRAME_MARKER))
		return 0;
	memset(&instruction, 0, sizeof(instruction));
	instruction.function = frame->function;
	instruction.object = frame->dso;
	instruction.dso = location->dso;
	instruction.addr = location->addr;
	return hits__count(hits, &instruction, period);
}

int hits__decay(struct hits *hits)
{
	struct hits kept;

	hits__init(&kept);
	for (u32 id = 0; id < intern__nr(&hits->periods); id++) {
		u64 period = weight__decay(*hits__period(hits, id));

		if (period && hits__count(&kept, hits__instruction(hits, id), period)) {
			hits__exit(&kept);
			return -ENOMEM;
		}
	}
	hits__exit(hits);
	*hits = kept;
	return 0;
}

static bool instruction__is_in(const struct instruction *instruction, const struct frame *frame)
{
	return instruction->function == frame->function && instruction->object == frame->dso;
}

static int compare_hits(const void *a, const void *b)
{
	return compare_values(((const struct hists_hit *)a)->addr,
			      ((const struct hists_hit *)b)->addr);
}

struct hists_hits *hits__of_function(const struct hits *hits, const struct frame *frame)
{
	struct hists_hits *result;
	struct dso *dso = NULL;
	size_t room = 0;
	u64 hottest = 0;

	for (u32 id = 0; id < intern__nr(&hits->periods); id++) {
		if (!instruction__is_in(hits__instruction(hits, id), frame))
			continue;
		room++;
		if (*hits__period(hits, id) >= hottest) {
			hottest = *hits__period(hits, id);
			dso = hits__instruction(hits, id)->dso;
		}
	}
	result = calloc(1, sizeof(*result) + room * sizeof(result->hits[0]));
	if (!result)
		return NULL;
	result->dso = dso__get(dso);
	for (u32 id = 0; id < intern__nr(&hits->periods); id++) {
		const struct instruction *instruction = hits__instruction(hits, id);

		if (instruction__is_in(instruction, frame) && instruction->dso == dso)
			result->hits[result->nr++] = (struct hists_hit){ instruction->addr,
									 *hits__period(hits, id) };
	}
	qsort(result->hits, result->nr, sizeof(result->hits[0]), compare_hits);
	return result;
}

void hists_hits__delete(struct hists_hits *hits)
{
	if (hits)
		dso__put(hits->dso);
	free(hits);
}
