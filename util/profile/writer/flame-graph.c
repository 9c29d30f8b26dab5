// SPDX-License-Identifier: GPL-2.0
/*
 * web/flame.js draws the call tree from two flat arrays. "nodes" has five numbers
 * for each node, parents first: frame, count, value, self and number of children.
 * "frames" has each function once, as [name, object, kind]. The root's frame is -1.
 * For a wall profile, "states" has the nodes of each state's own tree, by its name.
 */
#include "util/profile/writer/flame-graph.h"

#include <errno.h>

#include "util/profile/calltree.h"
#include "util/base/intern.h"
#include "util/base/text.h"
#include "util/output/json.h"
#include "util/profile/writer/stack-list.h"
#include "util/profile/writer/state-totals.h"
#include "util/output/web-page.h"

/* A profile whose stacks have more frames than this loses the nodes below 1 / PRUNED_ONE_IN. */
#define WHOLE_FRAMES_MAX 200000
#define PRUNED_ONE_IN 20000

extern const char asset_flame_js[];

static const char *const counted[] = {
	[PROFILE_CPU] = "samples", [PROFILE_WAIT] = "waits", [PROFILE_WALL] = "samples and waits",
	[PROFILE_SPAN] = "slices", [PROFILE_CALL] = "calls",
};

static bool needs_pruning(const struct profile *profile)
{
	u64 frames = 0;

	for (u32 i = 0; i < profile__nr(profile) && frames <= WHOLE_FRAMES_MAX; i++)
		frames += profile__at(profile, i).depth;
	return frames > WHOLE_FRAMES_MAX;
}

/* It recurses no deeper than PROFILE_DEPTH_MAX. */
static int write_node(struct json *json, struct intern *frames, const struct calltree_node *node)
{
	const void *key = node->frame;
	s64 id = key ? intern__add(frames, &key, sizeof(key), NULL) : -1;

	if (key && id < 0)
		return -ENOMEM;
	json__s64(json, NULL, id);
	json__u64(json, NULL, node->count);
	json__u64(json, NULL, node->value);
	json__u64(json, NULL, node->self);
	json__u64(json, NULL, node->nr_children);
	for (u32 i = 0; i < node->nr_children; i++)
		if (write_node(json, frames, &node->children[i]))
			return -ENOMEM;
	return 0;
}

static const char *frame_kind(const struct frame *frame)
{
	if (frame->flags & (FRAME_UNKNOWN | FRAME_MARKER))
		return "unnamed";
	if (frame->flags & FRAME_KERNEL)
		return "kernel";
	return frame->flags & FRAME_INLINED ? "inlined" : "user";
}

static void write_frames(struct json *json, const struct intern *frames)
{
	json__begin_array(json, "frames");
	for (u32 id = 0; id < intern__nr(frames); id++) {
		const struct frame *frame = *(const struct frame *const *)intern__key(frames, id);

		json__begin_array(json, NULL);
		json__string(json, NULL, *frame->function ? frame->function : LABEL_UNKNOWN);
		json__string(json, NULL, frame->dso ?: "");
		json__string(json, NULL, frame_kind(frame));
		json__end_array(json);
	}
	json__end_array(json);
}

static bool is_of_state(const struct profile *profile, const struct profile_sample *sample,
			void *total)
{
	return profile__origin(profile, sample->origin)->state ==
	       ((struct state_total *)total)->state;
}

/* Nodes worth less than @min_value are left out. */
static int write_states(struct json *json, struct intern *frames, const struct profile *profile,
			u64 min_value)
{
	struct state_totals states;
	int ret = state_totals__init(&states, profile);

	json__begin_object(json, "states");
	array__for_each(total, &states.all) {
		struct calltree *tree = calltree__of_profile(profile,
							     (double)min_value / total->value,
							     is_of_state, total);

		json__begin_array(json, total->state);
		if (!tree || write_node(json, frames, calltree__root(tree)))
			ret = -ENOMEM;
		json__end_array(json);
		calltree__delete(tree);
	}
	json__end_object(json);
	state_totals__exit(&states);
	return ret;
}

int flame_graph__write_view(const struct profile *profile, FILE *out)
{
	const struct profile_info *info = profile__info(profile);
	bool pruned = needs_pruning(profile);
	struct calltree *tree = calltree__of_profile(profile, pruned ? 1.0 / PRUNED_ONE_IN : 0,
						     NULL, NULL);
	struct json json = { .out = out };
	struct intern frames = {};
	int ret;

	if (!tree)
		return -ENOMEM;
	web_page__begin_view(out, "flame", asset_flame_js);
	json__begin_object(&json, NULL);
	json__string(&json, "name", info->name);
	json__string(&json, "counted", counted[info->kind]);
	json__bool(&json, "is_time", info->kind != PROFILE_CPU || info->value_is_ns);
	json__u64(&json, "pruned_one_in", pruned ? PRUNED_ONE_IN : 0);
	json__begin_array(&json, "nodes");
	ret = write_node(&json, &frames, calltree__root(tree));
	json__end_array(&json);
	if (!ret && info->kind == PROFILE_WALL)
		ret = write_states(&json, &frames, profile,
				   pruned ? calltree__root(tree)->value / PRUNED_ONE_IN : 0);
	write_frames(&json, &frames);
	json__end_object(&json);
	web_page__end_view(out);

	intern__exit(&frames);
	calltree__delete(tree);
	return ret;
}

int flame_graph__write(const struct profile *profile, FILE *out)
{
	const struct profile_info *info = profile__info(profile);
	int ret;

	web_page__begin(out, info->name);
	fputs("<header><b>perf xtop</b><span id=\"status\">", out);
	web_page__text(out, info->name);
	if (info->duration_ns)
		fprintf(out, ", %s", text__duration(info->duration_ns).text);
	web_page__health(out, &info->health);
	fputs("</span></header>\n", out);
	ret = flame_graph__write_view(profile, out);
	web_page__end(out);
	return ret;
}
