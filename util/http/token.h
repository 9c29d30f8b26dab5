/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_TOKEN_H
#define XTOP_HTTP_TOKEN_H

#include <stdbool.h>

#include "util/base/error.h"

#define TOKEN_BYTES_MAX 4096

/* The secret that clients must show. A plain value. */
struct token {
	char text[TOKEN_BYTES_MAX + 1];
};

/*
 * Reads one word of printable ASCII from @path, which must pass trust__secret(). A BOM and
 * white space may surround it.
 */
int token__read(struct token *token, const char *path, struct error *err);

/* How long it takes does not tell how much of @shown is right. */
bool token__matches(const struct token *token, const char *shown);

#endif /* XTOP_HTTP_TOKEN_H */
