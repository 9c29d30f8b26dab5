/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_QUERY_H
#define XTOP_HTTP_QUERY_H

#include <linux/types.h>
#include <stddef.h>
#include <stdio.h>

#include "util/output/format.h"

#define QUERY_SECONDS_MAX 300
#define QUERY_WAIT_MAX 10
#define QUERY_STRIPS_MAX 200
#define QUERY_UNESCAPED_MAX 1024

/* One decoded parameter of a URL. */
struct parameter {
	const char *key;
	const char *value; /* NULL without an equals sign */
};

enum query_key {
	QUERY_NAME = 1 << 0,
	QUERY_SECONDS = 1 << 1,
	QUERY_FORMAT = 1 << 2, /* format=, and raw= and debug=, which are short for one */
	QUERY_RANGE = 1 << 3,  /* from=, to= and last= */
	QUERY_TID = 1 << 4,
	QUERY_SLOWER_THAN = 1 << 5,
	QUERY_LONG_TID = 1 << 6, /* tid= may be the id of a goroutine */
	QUERY_OTHERS = 1 << 7,	 /* unknown parameters are ignored, as net/http/pprof does */
	QUERY_STATE = 1 << 8,
	QUERY_BASE = 1 << 9,   /* base_from= and base_to= */
	QUERY_SHAPE = 1 << 10, /* invert= and function= */
	QUERY_STRIPS = 1 << 11,
	QUERY_WAIT = 1 << 12,
};

/* What a request asks for. It borrows from the parameters, and a copy from the original. */
struct query {
	const char *name; /* or NULL */
	u32 seconds;	  /* or 0 */
	u64 from, to;	  /* or 0 */
	u64 last_ns;	  /* or 0 */
	bool has_range;	  /* any of those three was given */
	bool has_tid;
	s32 tid;		 /* 0 with QUERY_LONG_TID */
	const char *id;		 /* its digits */
	const char *slower_than; /* as it was given, or NULL */
	u64 slower_than_ns;
	const char *state;	/* or NULL */
	u64 base_from, base_to; /* the range to compare with; without an end there is none */
	bool invert;
	const char *function; /* or NULL */
	u32 strips;
	u32 wait;
	enum format format; /* or FORMAT_UNSET */
	char unescaped[QUERY_UNESCAPED_MAX];
};

/* Parses the @parameters of a route that takes @keys and @formats. A fault is -EINVAL. */
int query__parse(struct query *query, const struct parameter *parameters, size_t nr,
		 unsigned int keys, unsigned int formats, struct error *err);

/* The names of the parameters that are among @keys, with a space after each. */
void query__write_keys(unsigned int keys, FILE *out);

#endif /* XTOP_HTTP_QUERY_H */
