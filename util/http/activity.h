/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_ACTIVITY_H
#define XTOP_HTTP_ACTIVITY_H

#include "util/http/views.h"

/* The JSON of /activity, from which pages draw their timeline. Write errors stay in @out. */
int scene__write_activity(const struct scene *scene, enum format format, FILE *out,
			  struct error *err);

#endif /* XTOP_HTTP_ACTIVITY_H */
