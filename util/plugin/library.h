/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PLUGIN_LIBRARY_H
#define XTOP_PLUGIN_LIBRARY_H

#include <limits.h>

#include "util/base/error.h"

/*
 * Loads the shared object at @path, unless a stranger can have written it or put it there.
 * Returns a handle for dlclose() and fills @absolute, or returns NULL.
 */
void *plugin_library__open(const char *path, char absolute[PATH_MAX], struct error *err);

#endif /* XTOP_PLUGIN_LIBRARY_H */
