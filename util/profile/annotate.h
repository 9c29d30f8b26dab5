/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_ANNOTATE_H
#define XTOP_PROFILE_ANNOTATE_H

#include "util/profile/annotate-disasm.h"
#include "util/profile/hists.h"
#include "util/base/arena.h"
#include "util/base/array.h"
#include "util/symbol/dso.h"

struct sources;

/* Of a larger function only the sampled addresses are listed. */
#define ANNOTATION_CODE_MAX (1 << 20)

struct annotation_line {
	u64 addr;  /* in the dso, as hits have it */
	u64 vaddr; /* as objdump shows it */
	u32 size;
	enum instruction_flow flow;
	ssize_t target; /* the line that it jumps to, or -1 */
	bool is_target;
	const char *text;
	const char *file; /* of the innermost source line, or NULL */
	u32 line;
	/* Where an instruction starts another source line: "file:line", and its text if found. */
	const char *place;
	const char *source;
};

/*
 * The instructions of one function, by address, with their source. It holds no
 * weights, so it is made once, however the samples change. Any thread may read it.
 */
struct annotation {
	ARRAY(struct annotation_line) lines;
	/* Why there is no disassembly, but only a line for each sampled address; or NULL. */
	const char *no_code;
	enum code_origin origin; /* otherwise */
	struct arena arena;
};

struct annotation_options {
	enum disasm_syntax syntax;
	bool hide_source;	 /* in what shows it, at first */
	struct sources *sources; /* to read each file once for many functions; or NULL */
};

/*
 * Lists the function with the hottest of @hits, which has some. A line is sure to cover that
 * hit. Returns NULL without memory.
 */
struct annotation *annotation__new(const struct hists_hits *hits,
				   const struct annotation_options *options);
void annotation__delete(struct annotation *annotation);

/* The line that covers @addr, or -1. */
ssize_t annotation__find(const struct annotation *annotation, u64 addr);

/* Each line's percentage of @hits, in an array to free(). Returns NULL without memory. */
float *annotation__weigh(const struct annotation *annotation, const struct hists_hits *hits);

#endif /* XTOP_PROFILE_ANNOTATE_H */
