/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_NAME_LISTS_H
#define XTOP_BUILTIN_NAME_LISTS_H

#include <subcmd/parse-options.h>

/*
 * Reads --comms, --dsos or --symbols as perf does, where file://PATH stands for the lines of
 * a file. It stores a list for name_list__keeps() in a const char *, which lasts for the
 * whole run, or exits after a message.
 */
int cli__parse_names(const struct option *opt, const char *arg, int unset);

#define OPT_NAMES(s, l, list, help) OPT_CALLBACK(s, l, list, "names", help, cli__parse_names)

#endif /* XTOP_BUILTIN_NAME_LISTS_H */
