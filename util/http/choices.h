/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_CHOICES_H
#define XTOP_HTTP_CHOICES_H

#include "util/http/views.h"
#include "util/output/json.h"

/* The members "names" and "threads": what a page offers to narrow to. Returns 0 or -ENOMEM. */
int scene__write_choices(const struct scene *scene, struct json *json);

#endif /* XTOP_HTTP_CHOICES_H */
