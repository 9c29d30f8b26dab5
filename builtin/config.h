/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_CONFIG_H
#define XTOP_BUILTIN_CONFIG_H

#include "util/profile/annotate.h"
#include "util/symbol/options.h"

/*
 * The user's perfconfig, read when it is first asked for. It holds only for what people read,
 * so ask only once the format is known to be text. Main thread only.
 */

/* The value of @key, which lasts for the whole run, or NULL. */
const char *config__get(const char *key);

/* Warns that the value of @key is ignored, because of @why. */
void config__ignore(const char *key, const char *why);

/* Each changes its last argument if the configuration has a good value for it. */
void config__get_bool(const char *key, bool *value);
void config__get_percent(const char *key, double *percent);

/* These fill in what the command line has left open. */
void config__fill_symbols(struct symbol_options *symbols);
void config__fill_syntax(enum disasm_syntax *syntax);

#endif /* XTOP_BUILTIN_CONFIG_H */
