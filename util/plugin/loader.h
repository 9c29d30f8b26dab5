/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PLUGIN_LOADER_H
#define XTOP_PLUGIN_LOADER_H

#include <stdbool.h>

#include "util/base/array.h"
#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/plugin/xtop-plugin.h"

/*
 * The plugins that are loaded. They are sought in the absolute folders of
 * XTOP_PLUGIN_PATH, then relative to the running program, then in the install
 * folder; of two with one name the first stays. A zeroed struct is an empty set.
 * One thread at a time.
 */

#define PLUGIN_SORTED_RAW "sorted-raw"

/* The tables are copies of full size: what an older plugin lacks is NULL. */
struct plugin {
	const char *name, *version, *description; /* untrusted text, never NULL */
	char *path;
	void *handle;
	struct xtop_source_ops source;	   /* there is one if it can open */
	struct xtop_consumer_ops consumer; /* there is one if it takes records */
};

struct plugins {
	ARRAY(struct plugin *) all;
	struct notes *notes; /* for folders and files that are passed over; may be NULL */
};

/* These return a plugin that lasts until plugins__exit(), or NULL. */
const struct plugin *plugins__load_file(struct plugins *plugins, const char *path,
					struct error *err);
const struct plugin *plugins__get(struct plugins *plugins, const char *name, struct error *err);

/* Takes over @handle, which is NULL for a plugin that is linked into the program. */
const struct plugin *plugins__add(struct plugins *plugins, const struct xtop_plugin *info,
				  const char *path, void *handle, struct error *err);

/* Loads whatever the folders hold. Refusals become notes. */
void plugins__load_all(struct plugins *plugins);

/* The source for a file that begins with @head, or NULL. It loads others as it has to. */
const struct plugin *plugins__find_source(struct plugins *plugins, const void *head, size_t size);

/* Fails for a @result that a later release may have given a meaning. */
int plugin__unknown_result(const struct plugin *plugin, int result, struct error *err);

void plugins__exit(struct plugins *plugins);

#endif /* XTOP_PLUGIN_LOADER_H */
