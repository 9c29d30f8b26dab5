/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_HISTORY_LEXICON_H
#define XTOP_SESSION_HISTORY_LEXICON_H

#include <stdatomic.h>

#include "util/base/intern.h"
#include "util/machine/stack-table.h"
#include "util/profile/frames.h"
#include "util/sched/span.h"

/*
 * Whose a moment is, or who ended it. A thread is another actor after each change of
 * its facts. A waker has the id alone, and a sampled thread perhaps the key too. It has
 * no padding.
 */
struct actor {
	struct thread_facts facts;
	union {
		const char *cgroup; /* lasts as long as the machine; or NULL */
		u64 cgroup_bits;
	};
	s32 cpu; /* or -1 */
	u32 is_sampled;
};

/*
 * What the ids in a history stand for. It only grows, and is freed by copying what is
 * still in use to a new one. It is counted. One thread adds, and others read views.
 */
struct lexicon {
	atomic_uint refs;
	struct frames *frames;
	struct intern actors;	    /* the first is nobody */
	struct intern stacks;	    /* ids of frames, leaf first; the first is empty */
	struct intern instructions; /* struct location, holding its object; the first is none */
	struct lexicon *viewed;
};

/* These return NULL without memory. A view has what @lexicon has now, and never changes. */
struct lexicon *lexicon__new(void);
struct lexicon *lexicon__view(struct lexicon *lexicon);
void lexicon__put(struct lexicon *lexicon);

/* These return an id, or -ENOMEM. */
s64 lexicon__add_actor(struct lexicon *lexicon, const struct actor *actor);
s64 lexicon__add_stack(struct lexicon *lexicon, const u32 *frames, u32 depth);
s64 lexicon__add_instruction(struct lexicon *lexicon, const struct location *location);

size_t lexicon__memory(const struct lexicon *lexicon);

static inline const struct actor *lexicon__actor(const struct lexicon *lexicon, u32 id)
{
	return intern__key(&lexicon->actors, id);
}

static inline const u32 *lexicon__stack(const struct lexicon *lexicon, u32 id, u32 *depth)
{
	*depth = intern__key_size(&lexicon->stacks, id) / sizeof(u32);
	return intern__key(&lexicon->stacks, id);
}

static inline const struct location *lexicon__instruction(const struct lexicon *lexicon, u32 id)
{
	return id ? intern__key(&lexicon->instructions, id) : NULL;
}

#endif /* XTOP_SESSION_HISTORY_LEXICON_H */
