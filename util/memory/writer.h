/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MEMORY_WRITER_H
#define XTOP_MEMORY_WRITER_H

#include "util/memory/diff.h"
#include "util/output/chrome-writer.h"
#include "util/output/format.h"

#define MEMORY_FORMATS (FORMAT_TEXT | FORMAT_JSON | FORMAT_CHROME)
#define MEMORY_DEFAULT_DEPTH 2

/*
 * What to show of composed dumps. They are only read, so several threads may write
 * them at once. Write errors stay in the FILE, for its owner to report.
 */
struct memory_view {
	const struct memory_dumps *dumps;
	const struct global_dump *only; /* NULL for all, of which text details the last */
	const struct health *health;
	struct notes *notes; /* hears of bad edges; may be NULL */
	unsigned int depth;  /* levels of the allocator tree; 0 is all, and all nodes */
};

/* Writes one of MEMORY_FORMATS. */
int memory_view__write(const struct memory_view *view, enum format format, FILE *out,
		       struct error *err);

/* Writes what changed between the dumps that memory_dumps__find() names, as text or JSON. */
int memory_view__write_diff(const struct memory_view *view, const char *before, const char *after,
			    enum format format, FILE *out, struct error *err);

/* The pieces of the above, for dumps that are written as they are taken. */

/* Prints nothing for a single dump. */
void memory_view__print_trend(const struct memory_view *view, FILE *out);
void chrome_writer__dump(struct chrome_writer *writer, const struct memory_dumps *dumps,
			 const struct global_dump *dump);

/* These return 0 or -ENOMEM. */
int memory_view__print_dump(const struct memory_view *view, const struct global_dump *dump,
			    FILE *out);
int memory_view__write_json(const struct memory_view *view, FILE *out);

void memory_view__print_diff(const struct memory_view *view, const struct memory_diff *diff,
			     FILE *out);
void memory_view__write_diff_json(const struct memory_view *view, const struct memory_diff *diff,
				  FILE *out);

/* The dumps of the view, and their number. */
const struct global_dump *const *memory_view__list(const struct memory_view *view, size_t *nr);

/* Whether the view goes down to a node with @depth components. */
static inline bool memory_view__reaches(const struct memory_view *view, unsigned int depth)
{
	return !view->depth || depth <= view->depth;
}

/* Writes the id of @dump as the trace had it: a string or a number. */
void json__dump_id(struct json *json, const char *key, const struct global_dump *dump);

#endif /* XTOP_MEMORY_WRITER_H */
