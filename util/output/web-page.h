/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_OUTPUT_WEB_PAGE_H
#define XTOP_OUTPUT_WEB_PAGE_H

#include <stdio.h>
#include <sys/types.h>

#include "util/base/extent.h"
#include "util/base/health.h"
#include "util/base/notes.h"

/*
 * HTML pages that need nothing else: styles, scripts and data are all inside.
 * A page is begin, any markup and data, and end. Write errors stay in @out.
 */

void web_page__begin(FILE *out, const char *title);

/* @script draws the page's data. */
void web_page__end(FILE *out, const char *script);

/* Writes untrusted @text as safe text, for an element or a quoted attribute. */
void web_page__text(FILE *out, const char *text);

/* A badge that says what the data lacks, or that it lacks nothing. */
void web_page__health(FILE *out, const struct health *health);

/*
 * Between these two the caller writes one document through struct json, which
 * keeps names inert. The script finds it under @name.
 */
void web_page__begin_data(FILE *out, const char *name);
void web_page__end_data(FILE *out);

/*
 * Where the results of this process come from, for whoever is sent a saved page. The main
 * thread fills in each part as it learns it. What is not known is empty, and all is untrusted.
 */
struct web_caption {
	char source[256]; /* the target or the file */
	char machine[256];
	time_t written;	    /* when that file was */
	const char **words; /* xtop's arguments, without a command's, which may hold secrets */
	int nr_words;
	struct notes *notes;
};

extern struct web_caption web_caption;

/* The strings of @words must last. */
void web_caption__set_words(int nr, const char **words);
void web_caption__set_file(const char *path, const char *name);
void web_caption__set_live(const char *target);
void web_caption__set_machine(const char *hostname, const char *release);

/*
 * Writes it as the items of a <dl>, for a result that covers @extent and began at
 * @wall_clock_ns, or 0. A NULL @extent is a result of several sources, and names none.
 */
void web_page__write_caption(FILE *out, const struct extent *extent, u64 wall_clock_ns);

#endif /* XTOP_OUTPUT_WEB_PAGE_H */
