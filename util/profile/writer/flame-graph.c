// SPDX-License-Identifier: GPL-2.0
/*
 * web/call-tree.js reads a call tree from two flat arrays. "nodes" has five numbers
 * for each node, parents first: frame, count, value, self and number of children.
 * "frames" has each function once, as [name, object, kind]. The root's frame is -1.
 * For a wall profile, "states" has the nodes of each state's own tree, by its name.
 * A comparison is one wall profile of both sides, whose states are "old" and "new".
 */
#include "util/profile/writer/flame-graph.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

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
/* While more nodes than this are left, the least share is made four times as large. */
#define PRUNED_NODES_MAX 50000
/* The most names of threads that the caption of a page lists. */
#define CAPTION_NAMES 5

extern const char asset_saved_js[];

static const char *const side_names[] = { "old", "new" };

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

struct drawing {
	const struct profile *profile;
	struct json json;
	struct intern frames;
	struct state_totals states;
	struct calltree_entry *entries; /* room for one of each sample */
	u64 min_value;			/* lighter nodes are left out */
};

/* Which tree: from the outermost call of @function, or else from one end of each stack. */
struct shape {
	enum calltree_direction direction;
	const char *function;
};

/* The frame at which @sample enters the tree, or -ENOENT if it does not. */
static s64 shape__entry(const struct shape *shape, const struct profile *profile,
			const struct profile_sample *sample)
{
	if (!shape->function)
		return shape->direction == CALLTREE_CALLERS ? 0 : sample->depth - 1;
	for (u32 i = sample->depth; i--;) {
		const char *name =
			frames__at(profile__frames(profile), sample->frames[i])->function;

		if (!strcmp(*name ? name : LABEL_UNKNOWN, shape->function))
			return i;
	}
	return -ENOENT;
}

/* Of the samples in @state, or of all if that is NULL. */
static int drawing__write_tree(struct drawing *drawing, const struct shape *shape,
			       const char *state)
{
	const struct profile *profile = drawing->profile;
	struct calltree *tree;
	size_t nr = 0;
	int ret;

	for (u32 i = 0; i < profile__nr(profile); i++) {
		struct profile_sample sample = profile__at(profile, i);
		s64 frame;

		if (state && profile__origin(profile, sample.origin)->state != state)
			continue;
		frame = shape__entry(shape, profile, &sample);
		if (frame >= 0)
			drawing->entries[nr++] = (struct calltree_entry){ i, frame };
	}
	tree = calltree__new(profile, drawing->entries, nr, shape->direction, drawing->min_value, 0,
			     CALLTREE_BY_FUNCTION);
	json__begin_array(&drawing->json, state ?: "nodes");
	ret = tree ? write_node(&drawing->json, &drawing->frames, calltree__root(tree)) : -ENOMEM;
	json__end_array(&drawing->json);
	calltree__delete(tree);
	return ret;
}

/* As the member @key, or with NULL among the members of the open object. */
static int drawing__write_shape(struct drawing *drawing, const char *key,
				enum calltree_direction direction, const char *function)
{
	const struct shape shape = { direction, function };
	int ret;

	if (key)
		json__begin_object(&drawing->json, key);
	ret = drawing__write_tree(drawing, &shape, NULL);
	if (profile__info(drawing->profile)->kind == PROFILE_WALL) {
		json__begin_object(&drawing->json, "states");
		array__for_each(total, &drawing->states.all)
			ret = ret ?: drawing__write_tree(drawing, &shape, total->state);
		json__end_object(&drawing->json);
	}
	if (key)
		json__end_object(&drawing->json);
	return ret;
}

/* Sets the least value of a node. Returns how many of those make the total, or -ENOMEM. */
static int drawing__prune(struct drawing *drawing)
{
	const struct profile *profile = drawing->profile;

	for (int one_in = PRUNED_ONE_IN;; one_in /= 4) {
		u64 total = 0;
		int ret;

		for (u32 i = 0; i < profile__nr(profile); i++) {
			struct profile_sample sample = profile__at(profile, i);

			drawing->entries[i] = (struct calltree_entry){ i, sample.depth - 1 };
			total += sample.value;
		}
		drawing->min_value = total / one_in;
		if (one_in < 100)
			return one_in;
		ret = calltree__check_size(profile, drawing->entries, profile__nr(profile),
					   drawing->min_value, PRUNED_NODES_MAX);
		if (ret != -E2BIG)
			return ret ?: one_in;
	}
}

static int drawing__write_shapes(struct drawing *drawing, const struct flame_shapes *shapes)
{
	bool pruned = needs_pruning(drawing->profile);
	int ret = pruned ? drawing__prune(drawing) : 0;

	if (ret < 0)
		return ret;
	json__u64(&drawing->json, "pruned_one_in", ret);
	ret = drawing__write_shape(drawing, NULL, CALLTREE_CALLEES, NULL);
	if (!ret && pruned && shapes->inverted)
		ret = drawing__write_shape(drawing, "inverted", CALLTREE_CALLERS, NULL);
	if (ret || !pruned || !shapes->function)
		return ret;
	json__string(&drawing->json, "function", shapes->function);
	return drawing__write_shape(drawing, "callers", CALLTREE_CALLERS, shapes->function) ?:
		       drawing__write_shape(drawing, "callees", CALLTREE_CALLEES, shapes->function);
}

static void write_sides(struct json *json, const struct flame_side *const sides[2])
{
	json__begin_object(json, "sides");
	for (int i = 0; i < 2; i++) {
		char scale[32];

		snprintf(scale, sizeof(scale), "%.17g", sides[i]->scale);
		json__begin_object(json, side_names[i]);
		json__string(json, "label", sides[i]->label ?: side_names[i]);
		json__raw(json, "scale", scale);
		json__end_object(json);
	}
	json__end_object(json);
}

/* @sides is NULL unless @profile is made of those two. */
static int write_data(const struct profile *profile, const struct flame_side *const sides[2],
		      const struct flame_shapes *shapes, FILE *out)
{
	const struct profile_info *info = profile__info(sides ? sides[1]->profile : profile);
	struct drawing drawing = {
		.profile = profile,
		.json.out = out,
		.entries = reallocarray(NULL, profile__nr(profile) + 1, sizeof(*drawing.entries)),
	};
	struct json *json = &drawing.json;
	int ret = drawing.entries ? state_totals__init(&drawing.states, profile) : -ENOMEM;

	web_page__begin_data(out, "graph");
	json__begin_object(json, NULL);
	json__string(json, "name", info->name);
	json__string(json, "counted", counted[info->kind]);
	json__bool(json, "is_time", info->kind != PROFILE_CPU || info->value_is_ns);
	json__string(json, "unit", *info->unit ? info->unit : info->name);
	json__u64(json, "decimals", info->decimals);
	if (sides)
		write_sides(json, sides);
	ret = ret ?: drawing__write_shapes(&drawing, shapes);
	write_frames(json, &drawing.frames);
	json__end_object(json);
	web_page__end_data(out);

	state_totals__exit(&drawing.states);
	intern__exit(&drawing.frames);
	free(drawing.entries);
	return ret;
}

int flame_graph__write_data(const struct profile *profile, const struct flame_shapes *shapes,
			    FILE *out)
{
	return write_data(profile, NULL, shapes, out);
}

/* Adds the stacks of @side to @both. Objects are dropped, as two builds have different paths. */
static int add_side(struct profile *both, const struct profile *side, const char *state)
{
	const struct frames *from = profile__frames(side);
	u32 stack[PROFILE_DEPTH_MAX], *ids = calloc(frames__nr(from) + 1, sizeof(*ids));
	s64 origin = profile__add_origin(both, &(struct origin){ .state = state });
	int ret = ids && origin >= 0 ? 0 : -ENOMEM;

	for (u32 i = 0; !ret && i < frames__nr(from); i++) {
		const struct frame *frame = frames__at(from, i);
		s64 id = frames__add(profile__frames(both),
				     &(struct frame){ .function = frame->function,
						      .flags = frame->flags });

		ids[i] = id;
		ret = id < 0 ? -ENOMEM : 0;
	}
	for (u32 i = 0; !ret && i < profile__nr(side); i++) {
		struct profile_sample sample = profile__at(side, i);

		for (u32 level = 0; level < sample.depth; level++)
			stack[level] = ids[sample.frames[level]];
		sample.frames = stack;
		sample.origin = origin;
		ret = profile__add(both, &sample);
	}
	free(ids);
	return ret;
}

int flame_graph__write_diff_data(const struct flame_side *old, const struct flame_side *new,
				 const struct flame_shapes *shapes, FILE *out)
{
	const struct flame_side *const sides[] = { old, new };
	struct profile *both = profile__new(PROFILE_WALL, "", NULL);
	int ret = both ? 0 : -ENOMEM;

	for (int i = 0; !ret && i < 2; i++)
		ret = add_side(both, sides[i]->profile, side_names[i]);
	ret = ret ?: write_data(both, sides, shapes, out);
	profile__delete(both);
	return ret;
}

struct named_value {
	const char *name;
	u64 value;
};

static int compare_named_values(const void *left, const void *right)
{
	const struct named_value *a = left, *b = right;

	return compare_values(b->value, a->value) ?: strcmp(a->name, b->name);
}

/* The heaviest names of threads tell which program a recording is of. */
static int write_thread_names(const struct profile *profile, FILE *out)
{
	ARRAY(struct named_value) totals = {};
	struct intern names = INTERN_INIT(struct named_value);
	int ret = 0;

	for (u32 i = 0; !ret && i < profile__nr(profile); i++) {
		struct profile_sample sample = profile__at(profile, i);
		const char *name = profile__origin(profile, sample.origin)->name;
		struct named_value *total;

		if (!name || !*name)
			continue;
		total = intern__get(&names, name, strlen(name));
		if (total)
			*total = (struct named_value){ name, total->value + sample.value };
		else
			ret = -ENOMEM;
	}
	for (u32 i = 0; !ret && i < intern__nr(&names); i++)
		ret = array__push(&totals, *(struct named_value *)intern__value(&names, i));
	array__sort(&totals, compare_named_values);
	for (size_t i = 0; i < totals.nr && i < CAPTION_NAMES; i++) {
		fputs(i ? ", " : "<dt>Threads</dt><dd>", out);
		web_page__text(out, totals.items[i].name);
	}
	if (totals.nr > CAPTION_NAMES)
		fprintf(out, " and %zu more names", totals.nr - CAPTION_NAMES);
	fputs(totals.nr ? "</dd>\n" : "", out);
	array__exit(&totals);
	intern__exit(&names);
	return ret;
}

/* @old is NULL unless the page is a comparison. */
static int write_page(const struct flame_side *old, const struct flame_side *new, FILE *out)
{
	static const struct flame_shapes shapes = { .inverted = true };
	const struct profile_info *info = profile__info(new->profile);
	struct health health = info->health;
	int ret;

	if (old)
		health__add(&health, &profile__info(old->profile)->health);
	web_page__begin(out, info->name);
	fputs("<header><b>perf xtop</b><span id=\"status\">", out);
	web_page__text(out, info->name);
	if (info->duration_ns && !old)
		fprintf(out, ", %s", text__duration(info->duration_ns).text);
	web_page__health(out, &health);
	fputs("</span></header>\n<section><dl id=\"caption\">\n", out);
	ret = write_thread_names(new->profile, out);
	web_page__write_caption(out, old ? NULL : &info->extent, info->wall_clock_ns);
	fputs("</dl></section>\n", out);
	if (!ret)
		ret = old ? flame_graph__write_diff_data(old, new, &shapes, out) :
			    flame_graph__write_data(new->profile, &shapes, out);
	fputs("<main id=\"view\"></main>\n", out);
	web_page__end(out, asset_saved_js);
	return ret;
}

int flame_graph__write(const struct profile *profile, FILE *out)
{
	return write_page(NULL, &(struct flame_side){ .profile = profile }, out);
}

int flame_graph__write_diff(const struct flame_side *old, const struct flame_side *new, FILE *out)
{
	return write_page(old, new, out);
}
