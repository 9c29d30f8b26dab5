// SPDX-License-Identifier: GPL-2.0
#include "util/profile/annotate-weights.h"

#include <string.h>

static void code_weight__add(struct code_weight *sum, struct code_weight more)
{
	sum->samples += more.samples;
	sum->period += more.period;
}

static int compare_places(const void *left, const void *right)
{
	const struct annotation_line *a = ((const struct weighed_source *)left)->line;
	const struct annotation_line *b = ((const struct weighed_source *)right)->line;

	return strcmp(a->file, b->file)			?:
		       compare_values(a->line, b->line) ?:
							  strcmp(a->place, b->place);
}

static int compare_sources(const void *left, const void *right)
{
	const struct weighed_source *a = left, *b = right;

	return compare_values(b->weight.period, a->weight.period) ?: compare_places(a, b);
}

static int annotation_weights__sum_sources(struct annotation_weights *weights,
					   const struct annotation *annotation)
{
	const struct annotation_line *start = NULL;
	size_t nr = 0;

	array__for_each(line, &annotation->lines) {
		struct code_weight weight = weights->instructions[line - annotation->lines.items];

		start = line->place ? line : start;
		if (weight.samples && line->file &&
		    array__push(&weights->sources, (struct weighed_source){ start, weight }))
			return -ENOMEM;
	}
	array__sort(&weights->sources, compare_places);
	array__for_each(source, &weights->sources) {
		if (nr && !compare_places(source, &weights->sources.items[nr - 1]))
			code_weight__add(&weights->sources.items[nr - 1].weight, source->weight);
		else
			weights->sources.items[nr++] = *source;
	}
	weights->sources.nr = nr;
	array__sort(&weights->sources, compare_sources);
	return 0;
}

int annotation_weights__take(struct annotation_weights *weights,
			     const struct annotation *annotation, struct hists_hits *hits)
{
	size_t nr_left = 0;

	weights->instructions = calloc(annotation->lines.nr + 1, sizeof(*weights->instructions));
	if (!weights->instructions)
		return -ENOMEM;
	for (size_t i = 0; i < hits->nr; i++) {
		const struct code_weight weight = { hits->hits[i].samples, hits->hits[i].period };
		ssize_t line = annotation__find(annotation, hits->hits[i].addr);

		if (line < 0) {
			hits->hits[nr_left++] = hits->hits[i];
			continue;
		}
		code_weight__add(&weights->instructions[line], weight);
		code_weight__add(&weights->total, weight);
	}
	hits->nr = nr_left;
	return annotation_weights__sum_sources(weights, annotation);
}

void annotation_weights__exit(struct annotation_weights *weights)
{
	free(weights->instructions);
	array__exit(&weights->sources);
}
