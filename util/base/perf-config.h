/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_PERF_CONFIG_H
#define XTOP_BASE_PERF_CONFIG_H

#include "util/base/intern.h"
#include "util/base/notes.h"

/*
 * The settings of perf-config(1). Like perf it reads $PERF_CONFIG alone, or else
 * /etc/perfconfig and then ~/.perfconfig, and the last value of a key holds. What cannot be
 * read is left out with a note. Start with perf_config__init(). One thread at a time.
 */
struct perf_config {
	struct intern settings; /* "section.name", in lower case -> struct perf_setting */
	struct intern strings;
};

struct perf_setting {
	const char *value; /* "true" for a key that stands alone */
	const char *path;
};

#define PERF_CONFIG_SIZE_MAX (1 << 20)

void perf_config__init(struct perf_config *config);
void perf_config__exit(struct perf_config *config);

/* Adds the files that perf would read. Returns 0 or -ENOMEM. */
int perf_config__load(struct perf_config *config, struct notes *notes);

/* The setting of @key, which lasts as long as @config, or NULL. */
const struct perf_setting *perf_config__get(const struct perf_config *config, const char *key);

/* Reads a boolean as perf does. Returns 1, 0 or -EINVAL. */
int perf_config__truth(const char *value);

#endif /* XTOP_BASE_PERF_CONFIG_H */
