// SPDX-License-Identifier: GPL-2.0
#include "util/profile/profile.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/intern.h"

struct weights {
	u64 count;
	u64 value;
	u64 longest;
};

struct profile {
	struct profile_info info;
	struct frames *frames;
	struct intern origins;
	struct intern stacks; /* the origin and then the frames -> struct weights */
	size_t limit;
	size_t threshold; /* the size at which to shrink next */
};

struct profile *profile__new(enum profile_kind kind, const char *name, struct frames *frames)
{
	struct profile *profile = calloc(1, sizeof(*profile));

	if (!profile)
		return NULL;
	profile->info.kind = kind;
	snprintf(profile->info.name, sizeof(profile->info.name), "%s", name);
	profile->stacks = INTERN_INIT(struct weights);
	profile->frames = frames ? frames__get(frames) : frames__new();
	if (profile->frames)
		return profile;
	free(profile);
	return NULL;
}

void profile__delete(struct profile *profile)
{
	if (!profile)
		return;
	intern__exit(&profile->stacks);
	intern__exit(&profile->origins);
	frames__put(profile->frames);
	free(profile);
}

struct profile_info *profile__info(const struct profile *profile)
{
	return (struct profile_info *)&profile->info;
}

struct frames *profile__frames(const struct profile *profile)
{
	return profile->frames;
}

s64 profile__add_origin(struct profile *profile, const struct origin *origin)
{
	struct origin key;

	memset(&key, 0, sizeof(key));
	key.name = origin->name ? frames__string(profile->frames, origin->name) : NULL;
	key.cgroup = origin->cgroup ? frames__string(profile->frames, origin->cgroup) : NULL;
	key.parent = origin->parent ? frames__string(profile->frames, origin->parent) : NULL;
	key.fields = origin->fields ? frames__string(profile->frames, origin->fields) : NULL;
	key.state = origin->state;
	key.pid = origin->pid;
	key.tid = origin->tid;
	key.cpu = origin->cpu;
	key.time = origin->time;
	if ((origin->name && !key.name) || (origin->cgroup && !key.cgroup) ||
	    (origin->parent && !key.parent) || (origin->fields && !key.fields))
		return -ENOMEM;
	return intern__add(&profile->origins, &key, sizeof(key), NULL);
}

const struct origin *profile__origin(const struct profile *profile, u32 id)
{
	return intern__key(&profile->origins, id);
}

u32 profile__nr_origins(const struct profile *profile)
{
	return intern__nr(&profile->origins);
}

u32 profile__nr(const struct profile *profile)
{
	return intern__nr(&profile->stacks);
}

struct profile_sample profile__at(const struct profile *profile, u32 index)
{
	const struct weights *weights = intern__value(&profile->stacks, index);
	const u32 *key = intern__key(&profile->stacks, index);

	return (struct profile_sample){
		.origin = key[0],
		.frames = key + 1,
		.depth = intern__key_size(&profile->stacks, index) / sizeof(u32) - 1,
		.count = weights->count,
		.value = weights->value,
		.longest = weights->longest,
	};
}

static int stacks__add(struct intern *stacks, const struct profile_sample *sample)
{
	u32 depth = min_t(u32, sample->depth, PROFILE_DEPTH_MAX);
	u32 key[1 + PROFILE_DEPTH_MAX];
	struct weights *weights;

	key[0] = sample->origin;
	if (depth)
		memcpy(key + 1, sample->frames, depth * sizeof(u32));
	weights = intern__get(stacks, key, (1 + depth) * sizeof(u32));
	if (!weights)
		return -ENOMEM;
	weights->count += sample->count;
	weights->value += sample->value;
	weights->longest = max(weights->longest, sample->longest);
	return 0;
}

static unsigned int weight_class(u64 value)
{
	return value ? 64 - __builtin_clzll(value) : 0;
}

/* The lightest power-of-two class of weight from which all stacks fit in @bytes. */
static unsigned int profile__lightest_kept(const struct profile *profile, size_t bytes)
{
	size_t sizes[65] = {}, total = 0;
	unsigned int class = ARRAY_SIZE(sizes);

	for (u32 i = 0; i < profile__nr(profile); i++) {
		struct profile_sample sample = profile__at(profile, i);

		sizes[weight_class(sample.value)] += sample.depth * sizeof(u32) + 64;
	}
	while (class && total + sizes[class - 1] <= bytes)
		total += sizes[--class];
	return class;
}

/* Builds the table anew without empty stacks, merging the callers of those below class @lightest. */
static int profile__rebuild(struct profile *profile, unsigned int lightest)
{
	static const struct frame marker = { .function = PROFILE_MERGED_CALLERS,
					     .flags = FRAME_MARKER };
	struct intern stacks = INTERN_INIT(struct weights);
	s64 others = lightest ? frames__add(profile->frames, &marker) : 0;

	if (others < 0)
		return others;
	for (u32 i = 0; i < profile__nr(profile); i++) {
		struct profile_sample sample = profile__at(profile, i);
		u32 stub[] = { 0, others };

		if (sample.depth > ARRAY_SIZE(stub) && weight_class(sample.value) < lightest) {
			stub[0] = sample.frames[0];
			sample.frames = stub;
			sample.depth = ARRAY_SIZE(stub);
		}
		if ((sample.count || sample.value) && stacks__add(&stacks, &sample)) {
			intern__exit(&stacks);
			return -ENOMEM;
		}
	}
	intern__exit(&profile->stacks);
	profile->stacks = stacks;
	/* Leaves are never merged, so leave room to work in even if they alone pass the limit. */
	profile->threshold = max(profile->limit, 2 * intern__memory(&stacks));
	return 0;
}

int profile__add(struct profile *profile, const struct profile_sample *sample)
{
	if (stacks__add(&profile->stacks, sample))
		return -ENOMEM;
	if (!profile->limit || intern__memory(&profile->stacks) <= profile->threshold)
		return 0;
	return profile__rebuild(profile, profile__lightest_kept(profile, profile->limit / 3));
}

void profile__set_limit(struct profile *profile, size_t bytes)
{
	profile->limit = bytes;
	profile->threshold = bytes;
}

u64 profile__merged(const struct profile *profile)
{
	u64 count = 0;

	for (u32 i = 0; profile->limit && i < profile__nr(profile); i++) {
		struct profile_sample sample = profile__at(profile, i);

		if (sample.depth == 2 &&
		    !strcmp(frames__at(profile->frames, sample.frames[1])->function,
			    PROFILE_MERGED_CALLERS))
			count += sample.count;
	}
	return count;
}

int profile__decay(struct profile *profile)
{
	u32 empty = 0;

	for (u32 i = 0; i < profile__nr(profile); i++) {
		struct weights *weights = intern__value(&profile->stacks, i);

		weights->value = weight__decay(weights->value);
		weights->count = weights->value ? weight__decay(weights->count) : 0;
		empty += !weights->value;
	}
	return empty > profile__nr(profile) / 2 ? profile__rebuild(profile, 0) : 0;
}

void profile__clear(struct profile *profile)
{
	intern__exit(&profile->stacks);
	profile->threshold = profile->limit;
}

int profile__merge_state(struct profile *profile, const struct profile *from, const char *name,
			 const char *state)
{
	struct frame_copier copier = { .from = from->frames, .to = profile->frames };
	u32 own[PROFILE_DEPTH_MAX];
	int ret = 0;

	for (u32 i = 0; !ret && i < profile__nr(from); i++) {
		struct profile_sample sample = profile__at(from, i);
		const struct origin *origin = profile__origin(from, sample.origin);
		s64 id;

		if ((name && strcmp(origin->name ?: "", name) != 0) ||
		    (state && strcmp(origin->state ?: "", state) != 0))
			continue;
		id = profile__add_origin(profile, origin);
		if (id < 0 || frame_copier__copy(&copier, sample.frames, sample.depth, own) < 0) {
			ret = -ENOMEM;
			break;
		}
		sample.origin = id;
		sample.frames = own;
		ret = profile__add(profile, &sample);
	}
	frame_copier__exit(&copier);
	return ret;
}
