/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_DEMANGLE_H
#define XTOP_SYMBOL_DEMANGLE_H

/* Longer results are given up: a short name can be made to expand exponentially. */
#define DEMANGLED_MAX 16384

struct demangled {
	char text[DEMANGLED_MAX];
};

/* A C++ or Rust @name as perf prints it, without parameters, in @buf. Any other is returned as it is. */
const char *demangle(const char *name, struct demangled *buf);

/* A C++ function with its parameters and without the suffix of a clone, in @buf; or NULL. */
const char *demangle_signature(const char *name, struct demangled *buf);

#endif /* XTOP_SYMBOL_DEMANGLE_H */
