/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_UI_LISTING_H
#define XTOP_UI_LISTING_H

#include "util/profile/annotate.h"
#include "util/ui/list.h"

/*
 * An annotation as a list: instructions with their percentages, and source lines
 * between them. It borrows both. A zeroed struct is empty. One thread at a time.
 */
struct listing {
	const struct annotation *annotation;
	const float *percents;
	bool hide_source;
	ARRAY(struct listing_line) lines;
	struct list list;
};

struct listing_line {
	u32 index; /* in the annotation */
	bool is_source;
};

/* Makes the lines afresh, once the annotation or hide_source has changed. Returns 0 or -ENOMEM. */
int listing__lay_out(struct listing *listing);

/* The index of the selected instruction, or of the one below the selected source; or -1. */
ssize_t listing__selected(const struct listing *listing);
void listing__select(struct listing *listing, size_t index);

/* The next colder (@step 1) or hotter (-1) sampled instruction after @from, going round; or -1. */
ssize_t listing__next_hot(const struct listing *listing, ssize_t from, int step);

/* Selects the next line that has @text, going round, and returns whether there is one. */
bool listing__search(struct listing *listing, const char *text, bool skip_selected);

void listing__draw(struct listing *listing, struct area *area);
void listing__write(const struct listing *listing, FILE *out);
void listing__exit(struct listing *listing);

#endif /* XTOP_UI_LISTING_H */
