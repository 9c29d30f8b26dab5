/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_DLFILTER_PERF_OPTIONS_H
#define XTOP_DLFILTER_PERF_OPTIONS_H

#include "util/base/array.h"
#include "util/base/error.h"
#include "util/symbol/options.h"

/*
 * The options of perf script that say what a result's frames are. Its interface for
 * filters does not pass them on, so they are read from the command line.
 */
struct perf_options {
	const char *input; /* as the user spelled it */
	struct symbol_options symbols;
	u32 max_stack; /* 0 unless --max-stack or -G cuts the stacks */
	bool inlines;
	const char *unmet; /* an option that adds samples or frames which xtop cannot; or NULL */
	ARRAY(char *) words;
};

int perf_options__read(struct perf_options *options, struct error *err);

/* Keeps the result from replacing the files that they name. */
void perf_options__protect_inputs(const struct perf_options *options);
void perf_options__exit(struct perf_options *options);

#endif /* XTOP_DLFILTER_PERF_OPTIONS_H */
