/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_LACKING_H
#define XTOP_BUILTIN_LACKING_H

#include <subcmd/parse-options.h>

/*
 * The options of perf 6.1 and 6.12 that xtop's commands of the same name do not have, for
 * OPT_PARENT(). Each exits with STATUS_USAGE after a message that names the nearest thing,
 * unless it asks for what xtop does anyway. Documentation/perf-options.txt lists them.
 */
extern const struct option lacking_in_report[];
extern const struct option lacking_in_top[];
extern const struct option lacking_in_annotate[];

#endif /* XTOP_BUILTIN_LACKING_H */
