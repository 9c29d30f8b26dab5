/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_READER_DUMP_DECODER_H
#define XTOP_CHROME_READER_DUMP_DECODER_H

#include "util/memory/piece.h"
#include "util/chrome/reader/json-stream.h"

#define DUMP_DEPTH_MAX 5

/*
 * Turns the tokens of an event's "args.dumps" into a memory piece. Start from a
 * zeroed struct with piece.strings set. The calls are those of a json_handler.
 */
struct dump_decoder {
	struct memory_piece piece;
	const char *fault; /* the first key whose value was of no use, or NULL */
	int depth;	   /* 0 outside of "dumps" */
	const struct dump_field *containers[DUMP_DEPTH_MAX];
	const struct dump_field *field; /* that the next value belongs to */
	const char *name;		/* of the node or attribute that comes next */
	const char *units;		/* the last that were seen */
	enum {
		ATTR_UNTYPED,
		ATTR_SCALAR,
		ATTR_TEXT
	} attr_type;
	bool attr_is_number;
};

/* Forgets the last piece. */
void dump_decoder__reset(struct dump_decoder *decoder);

int dump_decoder__key(struct dump_decoder *decoder, const struct json_token *key);
int dump_decoder__value(struct dump_decoder *decoder, const struct json_token *value);
int dump_decoder__end(struct dump_decoder *decoder);

#endif /* XTOP_CHROME_READER_DUMP_DECODER_H */
