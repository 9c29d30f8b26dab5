// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/writer.h"

#include <linux/kernel.h>

#include "util/profile/writer/profile-writer.h"

u32 why__chain(const struct why *why, u32 via, const struct lane *lanes[CHAIN_MAX])
{
	u32 length = via ? links__at(&why->links, via)->length : 0;

	for (u32 i = length; i--; via = links__at(&why->links, via)->before)
		lanes[i] = why->lanes.all.items[links__at(&why->links, via)->lane];
	return length;
}

const char *cause_key__placeholder(const struct cause_key *cause)
{
	return cause->state == THREAD_RUNNING ? FRAME_NAME_NO_SAMPLES : FRAME_NAME_UNKNOWN;
}

struct graph {
	const struct why *why;
	struct profile *profile;
	struct frame_copier copier;
};

static int graph__push_marker(struct graph *graph, const char *name, u32 *frames, int depth)
{
	s64 id = depth < 0 ?
			 depth :
			 frames__add(graph->copier.to,
				     &(struct frame){ .function = name, .flags = FRAME_MARKER });

	if (id < 0)
		return id;
	frames[depth] = id;
	return depth + 1;
}

static int graph__push_thread(struct graph *graph, const struct lane *lane, u32 *frames, int depth)
{
	char buf[THREAD_NAME_SIZE], *name;

	if (asprintf(&name, "[%s]", why__name(graph->why, &lane->facts.id, buf)) < 0)
		return -ENOMEM;
	depth = graph__push_marker(graph, name, frames, depth);
	free(name);
	return depth;
}

static int graph__add(struct graph *graph, const struct cause *cause)
{
	const struct lane *lane = graph->why->lanes.all.items[cause->key.lane], *chain[CHAIN_MAX];
	const struct thread_id *id = &lane->facts.id;
	u32 frames[PROFILE_DEPTH_MAX + CHAIN_MAX + 2], nr,
		length = why__chain(graph->why, cause->key.via, chain);
	const u32 *stack = lanes__stack(&graph->why->lanes, cause->key.stack, &nr);
	int depth = frame_copier__copy(&graph->copier, stack, nr, frames);
	char buf[THREAD_NAME_SIZE];
	s64 origin = profile__add_origin(graph->profile,
					 &(struct origin){
						 .name = why__name(graph->why, id, buf),
						 .state = thread_state__name(cause->key.state),
						 .pid = graph->why->of_goroutines ? -1 : id->pid,
						 .tid = graph->why->of_goroutines ? -1 : id->tid,
						 .cpu = -1 });

	if (!depth)
		depth = graph__push_marker(graph, cause_key__placeholder(&cause->key), frames,
					   depth);
	depth = graph__push_thread(graph, lane, frames, depth);
	while (length--)
		depth = graph__push_thread(graph, chain[length], frames, depth);
	if (depth < 0 || origin < 0)
		return -ENOMEM;
	return profile__add(graph->profile, &(struct profile_sample){ .frames = frames,
								      .depth = depth,
								      .origin = origin,
								      .count = 1,
								      .value = cause->ns });
}

struct profile *why__profile(const struct why *why)
{
	struct graph graph = { .why = why, .profile = profile__new(PROFILE_WALL, "why", NULL) };
	struct profile_info *info;
	int ret = 0;

	if (!graph.profile)
		return NULL;
	graph.copier = (struct frame_copier){ .from = why->lanes.frames,
					      .to = profile__frames(graph.profile) };
	info = profile__info(graph.profile);
	info->extent = why->extent;
	info->duration_ns = extent__duration(&why->extent);
	info->health = why->health;
	array__for_each(cause, &why->subject.all)
		ret = ret ?: graph__add(&graph, cause);
	for (size_t i = 0; !why->nr_subjects && i < why->stalls.all.nr; i++)
		array__for_each(cause, &why->stalls.all.items[i].causes.all)
			ret = ret ?: graph__add(&graph, cause);
	frame_copier__exit(&graph.copier);
	if (!ret)
		return graph.profile;
	profile__delete(graph.profile);
	return NULL;
}

int why__name_tracks(const struct why *why, struct thread_chrome *chrome)
{
	for (u32 i = 0; i < intern__nr(&chrome->tracks); i++) {
		const struct thread_id *track = intern__value(&chrome->tracks, i);
		char buf[THREAD_NAME_SIZE], *name;

		if (asprintf(&name, "%s (goroutine %" PRId64 ")", why__name(why, track, buf),
			     why__number(why, track)) < 0)
			return -ENOMEM;
		chrome_writer__thread_name(&chrome->writer, track->pid, track->tid, name);
		free(name);
	}
	intern__exit(&chrome->tracks);
	return 0;
}

int why__write(const struct why *why, enum format format, FILE *out, struct error *err)
{
	struct profile *profile;
	int ret;

	if (format == FORMAT_TEXT)
		return why__write_text(why, out) ? error__nomem(err) : 0;
	if (format == FORMAT_JSON)
		return why__write_json(why, out) ? error__nomem(err) : 0;
	profile = why__profile(why);
	ret = profile ? profile__write(profile, format, out, err) : error__nomem(err);
	profile__delete(profile);
	return ret;
}
