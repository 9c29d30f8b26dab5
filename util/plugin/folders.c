// SPDX-License-Identifier: GPL-2.0
#include "util/plugin/folders.h"

#include <limits.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From the program's folder: a build tree, perf's build tree, an install that may have been moved. */
static const char *const beside_program[] = { "plugins", "xtop/build/plugins",
					      "../lib/perf-xtop/plugins" };

/* An empty or relative entry would load from wherever the user happens to be. */
static bool search_variable(plugin_folder_fn fn, void *context, struct notes *notes)
{
	char *list = strdup(secure_getenv("XTOP_PLUGIN_PATH") ?: ""), *rest = list;
	bool done = false;

	while (rest && !done) {
		const char *folder = strsep(&rest, ":");

		if (*folder == '/')
			done = fn(folder, context);
		else if (*folder)
			notes__add(notes, "ignoring '%s' in XTOP_PLUGIN_PATH: it is not absolute",
				   folder);
	}
	free(list);
	return done;
}

static bool search_beside_program(plugin_folder_fn fn, void *context)
{
	char *program = realpath("/proc/self/exe", NULL);
	char path[PATH_MAX], folder[PATH_MAX];
	bool done = false;

	if (program) {
		*strrchr(program, '/') = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(beside_program) && !done; i++) {
			snprintf(path, sizeof(path), "%s/%s", program, beside_program[i]);
			done = realpath(path, folder) && fn(folder, context);
		}
	}
	free(program);
	return done;
}

bool plugin_folders__search(plugin_folder_fn fn, void *context, struct notes *notes)
{
	return search_variable(fn, context, notes) || search_beside_program(fn, context) ||
	       fn(XTOP_PLUGIN_DIR, context);
}

const char *plugin_folders__installed(void)
{
	return XTOP_PLUGIN_DIR;
}
