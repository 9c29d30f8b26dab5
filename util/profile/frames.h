/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_FRAMES_H
#define XTOP_PROFILE_FRAMES_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * Named stack frames. Equal frames get equal ids, counted from 0, and equal
 * strings in one table are equal pointers. Frames and their strings never move,
 * so another thread may keep reading those it was given. One thread adds at a time.
 */
struct frames;

struct frame {
	const char *function; /* never NULL */
	const char *dso;      /* NULL where it is not known, as is the file */
	const char *file;
	const char *build_id; /* of the dso, in hexadecimal; only where lines were asked for */
	const char *srcline;  /* as --sort srcline shows it, with LINES_OF_INSTRUCTION; or NULL */
	u64 address;	      /* tells apart frames that read the same; usually 0 */
	u32 line;
	u32 flags;
};

enum frame_flags {
	FRAME_KERNEL = 1 << 0,
	FRAME_INLINED = 1 << 1,
	FRAME_UNKNOWN = 1 << 2, /* no symbol covers the address */
	FRAME_MARKER = 1 << 3,	/* stands for frames that are missing; it is not code */
};

/* The bits from here on are 0 but in a placeholder; see late-objects.h. */
#define FRAME_LATE_SHIFT 8

#define FRAME_NAME_UNKNOWN "[unknown]"
/* Stands for the stack of running time in which no sample fell. */
#define FRAME_NAME_NO_SAMPLES "[no samples]"
#define FRAME_NAME_TRUNCATED "[truncated]"
/* A marker for a whole stack that was folded. Unlike the others, it gets a row. */
#define FRAME_NAME_OTHER "[other]"

/* Which line a frame has. */
enum resolver_lines {
	LINES_NONE,
	LINES_OF_FUNCTION,    /* in the frame's function, where it calls any inlined code */
	LINES_OF_INSTRUCTION, /* in the innermost inlined code, as addr2line gives it */
	/* Added to any of them: a frame's address is its offset in the function. */
	LINES_WITH_OFFSETS = 1 << 2,
};

/* The table is counted: the last frames__put() frees it. */
struct frames *frames__new(void);
struct frames *frames__get(struct frames *frames);
void frames__put(struct frames *frames);

/* Returns the id of @frame, whose strings are copied, or -ENOMEM. */
s64 frames__add(struct frames *frames, const struct frame *frame);
const struct frame *frames__at(const struct frames *frames, u32 id);
u32 frames__nr(const struct frames *frames);

/* The table's own copy of @text, or NULL without memory. */
const char *frames__string(struct frames *frames, const char *text);

/* Bytes of heap in use. */
size_t frames__memory(const struct frames *frames);

/*
 * A table of the frames that @frames has now, which cannot grow. Any number of
 * threads may read it while @frames does. Returns NULL without memory.
 */
struct frames *frames__view(struct frames *frames);

/* Copies frames from one table to another, each at most once. Zero all but the tables. */
struct frame_copier {
	const struct frames *from; /* must not grow meanwhile */
	struct frames *to;
	unsigned int skipped; /* frames with one of these flags are left out */
	u32 *ids;	      /* by id in @from: 1 + that in @to */
};

/* Fills @copy with the ids of the @depth frames in @stack. Returns how many, or -ENOMEM. */
int frame_copier__copy(struct frame_copier *copier, const u32 *stack, u32 depth, u32 *copy);
void frame_copier__exit(struct frame_copier *copier);

#endif /* XTOP_PROFILE_FRAMES_H */
