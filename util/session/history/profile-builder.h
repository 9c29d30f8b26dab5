/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_PROFILE_BUILDER_H
#define XTOP_SESSION_HISTORY_PROFILE_BUILDER_H

#include "util/session/history/excerpt.h"

/* Adds the stacks of an excerpt to a new profile, which has frames of its own. */
struct profile_builder {
	const struct lexicon *lexicon;
	struct profile *profile;
	struct frame_copier copier;
	int ret; /* the first failure */
};

/* Starts a profile with @info, which gets its times from @extent and its health from @excerpt. */
void profile_builder__init(struct profile_builder *builder, const struct excerpt *excerpt,
			   const struct profile_info *info, struct extent extent,
			   size_t stack_memory);

/* Adds the stack @id of the lexicon; or, if that is none, the one frame @otherwise. */
void profile_builder__add(struct profile_builder *builder, const struct origin *origin, u32 id,
			  const struct frame *otherwise, u64 count, u64 value, u64 longest);

/* The same in two steps, for an origin that has many stacks. */
u32 profile_builder__origin(struct profile_builder *builder, const struct origin *origin);
void profile_builder__add_to(struct profile_builder *builder, u32 origin, u32 id,
			     const struct frame *otherwise, u64 count, u64 value, u64 longest);

/* Returns the profile, or NULL if anything has failed. */
struct profile *profile_builder__finish(struct profile_builder *builder);

extern const struct frame unknown_frame;

#endif /* XTOP_SESSION_HISTORY_PROFILE_BUILDER_H */
