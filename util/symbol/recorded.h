/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_RECORDED_H
#define XTOP_SYMBOL_RECORDED_H

#include "util/base/cursor.h"
#include "util/symbol/dso.h"

/*
 * The names that travel in a recording: for each address that it holds, the function, the
 * lines and the inlined calls. They come in pieces, each ahead of the records that need it.
 * Documentation/recordings.md states the format. One thread adds while any may look up.
 */
struct recorded_names;

/* The numbers are those in files. */
enum recorded_entry {
	RECORDED_PADDING = 0,
	RECORDED_STRING = 1,
	RECORDED_OBJECT = 2,
	RECORDED_BUILD_ID = 3,
	RECORDED_ADDRESS = 4,
	RECORDED_VARIABLE = 5,
};

#define RECORDED_LINES_MAX 256

struct recorded_names *recorded_names__new(void);
void recorded_names__delete(struct recorded_names *names);

/* Takes in one piece. Returns 0, -ENOMEM, or -EBADMSG having taken in its good part. */
int recorded_names__add(struct recorded_names *names, struct cursor piece);

/*
 * These tell of @object, or return false, 0, NULL or an empty id. @moment is 0 for the latest
 * code at @addr. Strings last as long as the names do.
 */
bool recorded_names__symbol(struct recorded_names *names, u64 object, u64 addr, u64 moment,
			    struct symbol *symbol);
int recorded_names__lines(struct recorded_names *names, u64 object, u64 addr, u64 moment,
			  struct source_line *lines, int max);
const char *recorded_names__variable(struct recorded_names *names, u64 object, u64 addr,
				     u64 *offset);
struct dso_build_id recorded_names__build_id(struct recorded_names *names, u64 object);

#endif /* XTOP_SYMBOL_RECORDED_H */
