/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_JITDUMP_H
#define XTOP_SYMBOL_JITDUMP_H

#include "util/base/intern.h"
#include "util/symbol/dso.h"
#include "util/symbol/jit-code.h"

/* A larger record is damage. */
#define JITDUMP_RECORD_MAX ((u32)64 << 20)

/* How the file's times relate to those of the samples. */
enum jitdump_clock {
	JITDUMP_SAME_CLOCK,
	JITDUMP_ALIGNED, /* the file began at @origin */
	JITDUMP_UNTIMED, /* a record counts from the @origin at which it is read */
};

struct jitdump_body {
	ARRAY(u8);
};

/*
 * A jit-PID.dump file, as in perf's jitdump-specification.txt: records of code that was
 * loaded or moved, with times and source lines. Set the fields above the gap and zero
 * the rest. One thread at a time. Strings stay valid until jitdump__exit().
 */
struct jitdump {
	enum jitdump_clock clock;
	u64 origin;

	struct jit_codes codes;
	ARRAY(struct jitdump_line) lines;
	struct intern strings;
	struct jitdump_body record;
	struct jitdump_body debug_info; /* kept until its code comes */
	u64 offset;			/* of the first record not yet read */
	u64 began;			/* on the file's clock */
	bool swap;
	bool is_v8;
	bool is_cut; /* the file ends inside a record */
	int error;
};

/*
 * Reads the whole records that are new in @fd. Returns 1 if there were any, 0 if not,
 * or a negative errno: -EBADMSG for damage at @offset. After an error it has no codes.
 */
int jitdump__update(struct jitdump *dump, int fd);

/* Fills in the file and the line of @addr in @code, if it has them. */
bool jitdump__line(const struct jitdump *dump, const struct jit_code *code, u64 addr,
		   struct source_line *line);
void jitdump__exit(struct jitdump *dump);

#endif /* XTOP_SYMBOL_JITDUMP_H */
