/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_RUNTIME_H
#define XTOP_SYMBOL_RUNTIME_H

#include <stdbool.h>

/* A language's runtime that compiles code as it goes. They are static. */
struct runtime {
	const char *file;   /* how the name of its program or library starts */
	const char *advice; /* a sentence on how to have it name its code */
	bool is_hotspot;
	bool is_python;
};

/* The runtime that the file at @path is, or NULL. */
const struct runtime *runtime__of_file(const char *path);

/* @runtime may be NULL. */
const char *runtime__advice(const struct runtime *runtime);

#endif /* XTOP_SYMBOL_RUNTIME_H */
