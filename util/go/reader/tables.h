/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_READER_TABLES_H
#define XTOP_GO_READER_TABLES_H

#include "util/base/cursor.h"
#include "util/base/error.h"
#include "util/base/idmap.h"
#include "util/base/intern.h"
#include "util/go/event.h"

/*
 * The strings and stacks of a Go trace. Ids, and the bytes that define them,
 * belong to one generation. What is looked up is copied, once, and lasts until
 * go_tables__exit(); the rest, such as log messages, goes with the generation.
 * Malformed content and unknown ids are -EBADMSG.
 */
struct go_tables {
	struct idmap strings;
	struct idmap stacks;
	struct idmap frames; /* by pc */
	struct arena entries;
	struct intern lasting_strings;
	struct intern lasting_reasons;
	struct intern lasting_stacks;
};

/* The runtime has about forty reasons to wait or to stop the world. */
#define GO_REASONS_MAX 256

enum go_string_use {
	GO_STRING_NAME,
	GO_STRING_REASON,
	GO_STRING_STW, /* a reason, as the name of a stop-the-world range */
	GO_STRING_USES,
};

void go_tables__init(struct go_tables *tables);
void go_tables__exit(struct go_tables *tables);

/* Forgets the ids, for the next generation. */
void go_tables__reset(struct go_tables *tables);

/* Each takes a batch after its first byte, and borrows it. All strings come before any stack. */
int go_tables__add_strings(struct go_tables *tables, struct cursor *batch, struct error *err);
int go_tables__add_stacks(struct go_tables *tables, struct cursor *batch, struct error *err);

/* Id 0 is "". Returns NULL on failure. */
const char *go_tables__string(struct go_tables *tables, u64 id, enum go_string_use use,
			      struct error *err);

/* Only makes sure that there is such a string. */
int go_tables__check_string(const struct go_tables *tables, u64 id, struct error *err);

/* Id 0, like a stack without frames, gives NULL in @stack. */
int go_tables__stack(struct go_tables *tables, u64 id, const struct go_stack **stack,
		     struct error *err);

#endif /* XTOP_GO_READER_TABLES_H */
