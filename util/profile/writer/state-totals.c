// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/state-totals.h"

#include <errno.h>
#include <string.h>

static int state_totals__add(struct state_totals *totals, const char *state, u64 value)
{
	const struct state_total first = { .state = state, .value = value };

	array__for_each(total, &totals->all) {
		if (total->state == state) {
			total->value += value;
			return 0;
		}
	}
	return array__push(&totals->all, first);
}

static int compare_totals(const void *left, const void *right)
{
	const struct state_total *a = left, *b = right;

	return compare_values(b->value, a->value) ?: strcmp(a->state, b->state);
}

int state_totals__init(struct state_totals *totals, const struct profile *profile)
{
	*totals = (struct state_totals){};
	if (profile__info(profile)->kind != PROFILE_WALL)
		return 0;
	for (u32 i = 0; i < profile__nr(profile); i++) {
		struct profile_sample sample = profile__at(profile, i);
		const char *state = profile__origin(profile, sample.origin)->state;

		if (sample.value && state_totals__add(totals, state, sample.value))
			return -ENOMEM;
	}
	array__sort(&totals->all, compare_totals);
	return 0;
}

void state_totals__exit(struct state_totals *totals)
{
	array__exit(&totals->all);
}
