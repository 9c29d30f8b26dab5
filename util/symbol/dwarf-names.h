/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_DWARF_NAMES_H
#define XTOP_SYMBOL_DWARF_NAMES_H

#include <elfutils/libdw.h>

#include "util/symbol/demangle.h"

static inline const char *die__string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attr));
}

/* NULL for most functions of C, and from g++ for those that no other unit can call. */
const char *die__linkage_name(Dwarf_Die *die);

/*
 * The name of a C++ function that has no linkage name, after its namespaces, classes and
 * functions, in @buf. A lambda's class is {lambda:LINE}. Returns NULL if it has no name.
 */
const char *die__scoped_name(Dwarf_Die *die, struct demangled *buf);

#endif /* XTOP_SYMBOL_DWARF_NAMES_H */
