/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_LOCK_SITES_H
#define XTOP_HTTP_LOCK_SITES_H

#include "util/http/views.h"

/* The JSON of /locks: the waits for locks, by the function that waited. Write errors stay in @out. */
int scene__write_lock_sites(const struct scene *scene, enum format format, FILE *out,
			    struct error *err);

#endif /* XTOP_HTTP_LOCK_SITES_H */
