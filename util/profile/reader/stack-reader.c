// SPDX-License-Identifier: GPL-2.0
#include "util/profile/reader/stack-reader.h"

#include <inttypes.h>

#include "util/base/text.h"

int stack_reader__check_size(const struct input *in, u64 more, struct error *err)
{
	if (more <= STACK_FILE_SIZE_MAX && input__offset(in) + more <= STACK_FILE_SIZE_MAX)
		return 0;
	error__set(err, -EFBIG, "%s holds more than the limit of %s", input__name(in),
		   text__bytes(STACK_FILE_SIZE_MAX).text);
	return error__fix(err, "Take a shorter profile, or split this one.");
}

static s64 stack_reader__add_marker(struct stack_reader *reader, const char *name, u32 flags)
{
	return frames__add(reader->frames, &(struct frame){ .function = name,
							    .dso = FRAME_NAME_UNKNOWN,
							    .flags = flags });
}

int stack_reader__emit(struct stack_reader *reader, const struct origin *origin, u32 *frames,
		       size_t depth, u64 count, u64 value)
{
	s64 id = 0;

	if (!value)
		return 0;
	if (__builtin_add_overflow(reader->count, count, &reader->count) ||
	    __builtin_add_overflow(reader->value, value, &reader->value) ||
	    (reader->count | reader->value) > INT64_MAX)
		return -EOVERFLOW;
	if (unlikely(!depth)) {
		id = stack_reader__add_marker(reader, FRAME_NAME_UNKNOWN, FRAME_UNKNOWN);
		frames[depth++] = id;
	} else if (unlikely(depth > PROFILE_DEPTH_MAX)) {
		id = stack_reader__add_marker(reader, FRAME_NAME_TRUNCATED, FRAME_MARKER);
		depth = PROFILE_DEPTH_MAX;
		frames[depth - 1] = id;
		reader->nr_cut++;
	}
	if (id < 0)
		return id;
	return reader->add(reader, origin,
			   &(struct profile_sample){ .frames = frames,
						     .depth = depth,
						     .count = count,
						     .value = value });
}

int stack_reader__read(struct stack_reader *reader, struct input *in, enum source_kind kind,
		       struct error *err)
{
	int ret = kind == SOURCE_PPROF ? stack_reader__read_pprof(reader, in, err) :
					 stack_reader__read_folded(reader, in, err);

	if (ret == -ENOMEM)
		return error__nomem(err);
	if (ret == -EOVERFLOW) {
		error__set(err, ret, "the weights of %s add up to more than 2^63", input__name(in));
		return error__fix(err, "Write them in a larger unit.");
	}
	if (!ret && reader->nr_cut)
		notes__add(reader->notes,
			   "%" PRIu64
			   " stacks of %s are deeper than %d frames, so " FRAME_NAME_TRUNCATED
			   " stands for their outermost callers",
			   reader->nr_cut, input__name(in), PROFILE_DEPTH_MAX);
	return ret;
}
