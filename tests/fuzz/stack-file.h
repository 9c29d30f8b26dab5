/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TESTS_FUZZ_STACK_FILE_H
#define XTOP_TESTS_FUZZ_STACK_FILE_H

/* What the targets of pprof and folded files share. */
#include <linux/kernel.h>

#include "tests/fuzz/fuzz.h"
#include "util/profile/reader/stack-reader.h"

struct tallying {
	struct stack_reader reader;
	u64 value;
};

static int tallying__add(struct stack_reader *reader, const struct origin *origin,
			 const struct profile_sample *sample)
{
	fuzz__assert(origin->name && sample->depth && sample->depth <= PROFILE_DEPTH_MAX);
	for (u32 i = 0; i < sample->depth; i++) {
		fuzz__assert(sample->frames[i] < frames__nr(reader->frames));
		fuzz__assert(*frames__at(reader->frames, sample->frames[i])->function);
	}
	container_of(reader, struct tallying, reader)->value += sample->value;
	return 0;
}

static void fuzz__stack_file(const u8 *data, size_t size, enum source_kind kind)
{
	struct tallying tallying = { .reader = { .frames = frames__new(),
						 .lines = size & 1,
						 .no_inlines = size & 2,
						 .add = tallying__add } };
	struct input *in = input__from_bytes(data, size);
	struct error err;

	source_kind__detect(in, SOURCES_OF_STACKS, &err);
	if (!stack_reader__read(&tallying.reader, in, kind, &err))
		fuzz__assert(tallying.value <= INT64_MAX);
	input__close(in);
	frames__put(tallying.reader.frames);
}

#endif /* XTOP_TESTS_FUZZ_STACK_FILE_H */
