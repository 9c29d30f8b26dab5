/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_GO_RULE_H
#define XTOP_SYMBOL_GO_RULE_H

#include "util/symbol/cfi.h"
#include "util/symbol/go-table.h"

#define GO_SAVED_MAX 2

/*
 * Fills @rule and @saved as dso__rule() would, from the size of the frame at @vaddr.
 * Returns false if that is not in Go's code. @table may be NULL.
 */
bool go_table__rule(const struct go_table *table, const struct unwind_arch *arch, u64 vaddr,
		    bool caller, struct rule *rule, struct saved_register saved[GO_SAVED_MAX]);

#endif /* XTOP_SYMBOL_GO_RULE_H */
