/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_FIELD_KEYS_H
#define XTOP_PROFILE_FIELD_KEYS_H

#include "util/event/sample.h"
#include "util/machine/machine.h"
#include "util/profile/sort.h"
#include "util/profile/tally.h"

/*
 * Spells the fields of tracepoints that a sort order names, as their event's print format
 * does. It borrows the machine, for the names of kernel addresses. Processing thread only.
 */
struct field_keys;

/* Ends each field in a text of several. */
#define FIELD_KEYS_END "\x1f"
/* The cell of an event that has no such field. */
#define FIELD_KEYS_ABSENT "N/A"

/* Fails with SORT_NO_KEY if no event of @evlist has one of the fields of @sort. */
int field_keys__check(const struct sort_order *sort, const struct evlist *evlist,
		      struct error *err);

/* With @raw, every field is spelled as its plain value. Returns NULL without memory. */
struct field_keys *field_keys__new(const struct sort_order *sort, struct machine *machine,
				   bool raw);
void field_keys__delete(struct field_keys *keys);

/* The text of all the fields of @sample, which belongs to @tally. Returns NULL without memory. */
const char *field_keys__spell(struct field_keys *keys, const struct perf_sample *sample,
			      struct tally *tally);

#endif /* XTOP_PROFILE_FIELD_KEYS_H */
