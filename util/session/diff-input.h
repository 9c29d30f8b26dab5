/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_DIFF_INPUT_H
#define XTOP_SESSION_DIFF_INPUT_H

#include "util/profile/diff/diff.h"
#include "util/session/session.h"

#define SOURCES_OF_DIFF (SOURCE_PERF_DATA | SOURCE_TRACE_DAT | SOURCE_GO_TRACE | SOURCES_OF_STACKS)

/* Which profile of which file is to be a run of a diff. It borrows all that it points to. */
struct diff_input {
	struct input *in;
	enum source_kind kind;
	const char *times; /* as --time takes them; or NULL */
	const char *event; /* or the sample type; NULL is the file's default */
	bool of_waits;	   /* the profile of that kind, in place of the samples */
	enum wait_kind waits;
	bool no_inlines; /* of a pprof file, as in struct stack_reader */
	const struct symbol_options *symbols;
};

/* Reads the whole file, and adds it to @side. */
int diff_input__read(const struct diff_input *input, struct diff *diff, enum diff_side side,
		     struct error *err);

#endif /* XTOP_SESSION_DIFF_INPUT_H */
