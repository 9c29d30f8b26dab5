/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_CHROME_EVENT_H
#define XTOP_CHROME_EVENT_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/memory/piece.h"

/* Stands for a "ph" that is missing, or is not one printable ASCII character. */
#define CHROME_PHASE_ODD '?'
#define CHROME_NR_PHASES 128
/* Only this many of an event's args are told apart. */
#define CHROME_ARG_KEYS_MAX 64
/* Times and durations stay below this many nanoseconds, so that their sum fits. */
#define CHROME_TIME_MAX (1LL << 62)
/* A pid or tid that is a word, not a number, is given a number from here downwards. */
#define CHROME_FIRST_WORD_ID (-1000000)

/* A NUL ends the text, and there is none inside. A field that is absent has a NULL text. */
struct chrome_text {
	const char *text;
	size_t len;
};

/* A process or a thread. A missing one is 0. */
struct chrome_task {
	s64 number;
	const char *word; /* what stood in place of the number, or NULL */
};

/* An element of a Chrome trace's event array. It is gone once its consumer returns. */
struct chrome_event {
	char phase;
	bool malformed; /* only the phase may be used */
	bool has_duration;
	bool id_is_number;
	bool id_is_local; /* to the process */
	bool flow_in;	  /* the flow of bind_id comes to this slice */
	bool flow_out;
	struct chrome_task pid;
	struct chrome_task tid;
	s64 time;
	s64 duration; /* not negative */
	struct chrome_text name;
	struct chrome_text category;
	struct chrome_text id;
	struct chrome_text scope; /* of the id */
	struct chrome_text bind_id;

	/* Of the args, what the phases give a meaning to, and a hash of each key. */
	struct chrome_text arg_name;
	struct chrome_text arg_labels;
	struct chrome_text arg_step;
	const u64 *arg_keys;
	u32 nr_arg_keys;
	const struct memory_piece *piece; /* for phase 'v', where dumps were asked for */
};

#endif /* XTOP_CHROME_EVENT_H */
