/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_ROUTES_H
#define XTOP_HTTP_ROUTES_H

#include <semaphore.h>
#include <stdatomic.h>

#include "util/http/query.h"
#include "util/http/site.h"

#define WINDOWS_MAX 64
/* Views that are made at once. Each may take the memory of a profile. */
#define RENDERINGS_MAX 4
/* A window's stacks get this fraction of the memory that the whole run's get. */
#define WINDOW_MEMORY_DIVISOR 4
/* While the views that clients have yet to take pass this, no more are begun. */
#define UNSENT_BYTES_MAX (256 << 20)

/* Turns requests into replies, in memory. Any number of threads may call at once. */
struct routes {
	struct site *site;
	int stop_fd;	  /* cuts windows short once it is readable */
	sem_t renderings; /* starts at RENDERINGS_MAX */
	atomic_uint nr_windows;
	atomic_size_t unsent;
};

struct request {
	const char *path;
	const struct parameter *parameters;
	size_t nr_parameters;
	bool accepts_json;
	int fd; /* the client's socket, to notice when it hangs up */
};

struct reply {
	const char *content_type;
	const char *download; /* the name of the file, without its extension, or NULL */
	const char *extension;
	char *body; /* to free(), even after a failure */
	size_t size;
	bool has_extent;
	struct extent extent; /* the time that a view covers */
	struct health health; /* of that time */
	size_t unsent; /* to take off that of the routes, once the body is sent or given up */
};

/*
 * Fills a zeroed @reply, which takes as long as the window that is asked for.
 * Fails with -EINVAL for a bad parameter, -ENOENT for what is not there, and
 * -EBUSY at a limit. Any other failure is the server's own.
 */
int routes__answer(struct routes *routes, const struct request *request, struct reply *reply,
		   struct error *err);

#endif /* XTOP_HTTP_ROUTES_H */
