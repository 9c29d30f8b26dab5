/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_VIEWS_H
#define XTOP_HTTP_VIEWS_H

#include <stdio.h>

#include "util/http/query.h"
#include "util/http/site.h"

struct scene;

/* One way to look at a session, which is served at /NAME. */
struct view {
	const char *name;
	unsigned int part;
	const char *title;
	const char *about;
	unsigned int keys;    /* of enum query_key */
	unsigned int formats; /* all but HTML are what write() takes */
	int (*write)(const struct scene *scene, enum format format, FILE *out, struct error *err);
};

/* In the order in which pages list them. The last has no name. */
extern const struct view views[];

#define views__for_each(view) for (const struct view *view = views; view->name; view++)

/* The view called @name, or NULL. */
const struct view *views__find(const char *name);

static inline bool view__is_profile(const struct view *view)
{
	return view->part < NR_PROFILE_PARTS;
}

static inline bool view__has_page(const struct view *view)
{
	return view->formats & FORMAT_HTML;
}

/* The parameters that the front page takes. */
#define FRONT_KEYS (QUERY_FORMAT | QUERY_RANGE | QUERY_TID | QUERY_NAME | QUERY_WAIT)

/* What one reply shows. It is the request's own, so a reply holds up no other. */
struct scene {
	const struct site *site;
	const struct view *view; /* NULL for the front page */
	struct query query;
	bool is_running_total; /* a scraper asks for the whole run so far */
	struct session_status status;
	size_t stack_memory;
	struct extent extent; /* of what the view shows, as is the next */
	struct health health;
	struct excerpt excerpt;	       /* without a past, unless the view is of a history */
	const struct profile *whole;   /* of a Go or Chrome trace: the profile of all names */
	const struct profile *profile; /* what a view that is a profile shows */
	struct profile *own;
	struct profile *base; /* of the range that it is compared with; or NULL */
	struct why *why;      /* of that view alone */
};

/* Finds what the scene shows of the time @from, or else of its query's range. */
int scene__gather(struct scene *scene, u64 from, struct error *err);
void scene__exit(struct scene *scene);

static inline struct thread_choice scene__threads(const struct scene *scene)
{
	return (struct thread_choice){ .name = scene->query.name,
				       .by_tid = scene->query.has_tid,
				       .tid = scene->query.tid };
}

#endif /* XTOP_HTTP_VIEWS_H */
