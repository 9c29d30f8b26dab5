// SPDX-License-Identifier: GPL-2.0
#include "util/profile/hits.h"

#include <stdlib.h>
#include <string.h>

#include "util/symbol/dso.h"

struct function {
	const char *name;
	const char *object;
};

struct instruction {
	struct function function;
	struct dso *dso;
	u64 addr;
};

struct hit {
	u64 samples;
	u64 period;
	u32 previous; /* 1 + the id of another instruction of the function, or 0 */
};

void hits__init(struct hits *hits)
{
	hits->instructions = INTERN_INIT(struct hit);
	hits->functions = INTERN_INIT(u32);
}

static const struct instruction *hits__instruction(const struct hits *hits, u32 id)
{
	return intern__key(&hits->instructions, id);
}

static struct hit *hits__at(const struct hits *hits, u32 id)
{
	return intern__value(&hits->instructions, id);
}

void hits__exit(struct hits *hits)
{
	for (u32 id = 0; id < intern__nr(&hits->instructions); id++)
		dso__put(hits__instruction(hits, id)->dso);
	intern__exit(&hits->instructions);
	intern__exit(&hits->functions);
}

static int hits__count(struct hits *hits, const struct instruction *instruction, u64 samples,
		       u64 period)
{
	bool added;
	s64 id = intern__add(&hits->instructions, instruction, sizeof(*instruction), &added);
	u32 *latest;

	if (id < 0)
		return id;
	hits__at(hits, id)->samples += samples;
	hits__at(hits, id)->period += period;
	if (!added)
		return 0;
	dso__get(instruction->dso);
	latest = intern__get(&hits->functions, &instruction->function, sizeof(struct function));
	if (!latest)
		return -ENOMEM;
	hits__at(hits, id)->previous = *latest;
	*latest = id + 1;
	return 0;
}

int hits__add(struct hits *hits, const struct frame *frame, const struct location *location,
	      u64 samples, u64 period)
{
	struct instruction instruction;

	if (frame->flags & (FRAME_UNKNOWN | FRAME_MARKER))
		return 0;
	memset(&instruction, 0, sizeof(instruction));
	instruction.function = (struct function){ frame->function, frame->dso };
	instruction.dso = location->dso;
	instruction.addr = location->addr;
	return hits__count(hits, &instruction, samples, period);
}

int hits__decay(struct hits *hits)
{
	struct hits kept;

	hits__init(&kept);
	for (u32 id = 0; id < intern__nr(&hits->instructions); id++) {
		const struct hit *hit = hits__at(hits, id);
		u64 period = weight__decay(hit->period);

		if (period && hits__count(&kept, hits__instruction(hits, id),
					  weight__decay(hit->samples), period)) {
			hits__exit(&kept);
			return -ENOMEM;
		}
	}
	hits__exit(hits);
	*hits = kept;
	return 0;
}

static int compare_hits(const void *a, const void *b)
{
	return compare_values(((const struct hists_hit *)a)->addr,
			      ((const struct hists_hit *)b)->addr);
}

static bool dsos_hold(struct dso *const *dsos, size_t nr, const struct dso *dso)
{
	while (nr--)
		if (dsos[nr] == dso)
			return true;
	return false;
}

struct hists_hits *hits__of_function(const struct hits *hits, const struct frame *frame,
				     struct dso *const *skipped, size_t nr_skipped)
{
	const struct function function = { frame->function, frame->dso };
	s64 found = intern__find(&hits->functions, &function, sizeof(function));
	u32 latest = found < 0 ? 0 : *(u32 *)intern__value(&hits->functions, found);
	struct hists_hits *result;
	struct dso *dso = NULL;
	size_t room = 0;
	u64 hottest = 0;

	for (u32 next = latest; next; next = hits__at(hits, next - 1)->previous, room++) {
		struct dso *its = hits__instruction(hits, next - 1)->dso;

		if (hits__at(hits, next - 1)->period >= hottest &&
		    !dsos_hold(skipped, nr_skipped, its)) {
			hottest = hits__at(hits, next - 1)->period;
			dso = its;
		}
	}
	result = calloc(1, sizeof(*result) + room * sizeof(result->hits[0]));
	if (!result)
		return NULL;
	result->dso = dso__get(dso);
	for (u32 next = latest; next; next = hits__at(hits, next - 1)->previous) {
		const struct instruction *instruction = hits__instruction(hits, next - 1);
		const struct hit *hit = hits__at(hits, next - 1);

		if (instruction->dso == dso)
			result->hits[result->nr++] =
				(struct hists_hit){ instruction->addr, hit->period, hit->samples };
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
