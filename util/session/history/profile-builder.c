// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/profile-builder.h"

#include <errno.h>
#include <linux/kernel.h>

const struct frame unknown_frame = { .function = FRAME_NAME_UNKNOWN,
				     .dso = FRAME_NAME_UNKNOWN,
				     .flags = FRAME_UNKNOWN };

void profile_builder__init(struct profile_builder *builder, const struct excerpt *excerpt,
			   const struct profile_info *info, struct extent extent,
			   size_t stack_memory)
{
	const struct run_facts *facts = &excerpt->past->facts;
	struct profile_info *own;

	*builder =
		(struct profile_builder){ .lexicon = excerpt->past->lexicon,
					  .profile = profile__new(info->kind, info->name, NULL) };
	if (!builder->profile) {
		builder->ret = -ENOMEM;
		return;
	}
	builder->copier.from = builder->lexicon->frames;
	builder->copier.to = profile__frames(builder->profile);
	profile__set_limit(builder->profile, stack_memory);
	own = profile__info(builder->profile);
	*own = *info;
	own->extent = extent;
	own->duration_ns = time_ranges__overlap(facts->picked, extent.start_ns, extent.end_ns);
	own->wall_clock_ns = facts->wall_clock_offset ? extent.start_ns + facts->wall_clock_offset :
							0;
	own->health = excerpt->health;
}

static int profile_builder__copy(struct profile_builder *builder, u32 id,
				 const struct frame *otherwise, u32 *frames)
{
	u32 depth;
	const u32 *stack = lexicon__stack(builder->lexicon, id, &depth);
	s64 frame;

	if (depth)
		return frame_copier__copy(&builder->copier, stack, depth, frames);
	frame = frames__add(builder->copier.to, otherwise);
	frames[0] = frame;
	return frame < 0 ? frame : 1;
}

u32 profile_builder__origin(struct profile_builder *builder, const struct origin *origin)
{
	s64 own = builder->ret ?: profile__add_origin(builder->profile, origin);

	if (own >= 0)
		return own;
	builder->ret = own;
	return 0;
}

void profile_builder__add_to(struct profile_builder *builder, u32 origin, u32 id,
			     const struct frame *otherwise, u64 count, u64 value, u64 longest)
{
	u32 frames[PROFILE_DEPTH_MAX];
	int depth = builder->ret ?: profile_builder__copy(builder, id, otherwise, frames);

	if (depth < 0)
		builder->ret = depth;
	else
		builder->ret = profile__add(builder->profile,
					    &(struct profile_sample){ .frames = frames,
								      .depth = depth,
								      .origin = origin,
								      .count = count,
								      .value = value,
								      .longest = longest });
}

void profile_builder__add(struct profile_builder *builder, const struct origin *origin, u32 id,
			  const struct frame *otherwise, u64 count, u64 value, u64 longest)
{
	profile_builder__add_to(builder, profile_builder__origin(builder, origin), id, otherwise,
				count, value, longest);
}

struct profile *profile_builder__finish(struct profile_builder *builder)
{
	frame_copier__exit(&builder->copier);
	if (!builder->ret)
		return builder->profile;
	profile__delete(builder->profile);
	return NULL;
}
