// SPDX-License-Identifier: GPL-2.0
#include "util/python/mixer.h"

#include <linux/kernel.h>

#include "util/symbol/jit.h"
#include "util/symbol/script.h"

#define CALLERS_MAX 4096
/* A thread's frames lie in chunks of this size, inner ones higher. */
#define CHUNK_SIZE 16384

static void mixer__classify(struct mixer *mixer, const u64 *ips, u32 nr)
{
	const struct unwind_sample *sample = mixer->sample;
	struct unwind_map map = {};

	mixer->nr_natives = nr;
	for (u32 i = 0; i < nr; i++) {
		struct native_frame *native = &mixer->natives[i];
		enum image_part part;

		*native = (struct native_frame){ .ip = ips[i] };
		if (ips[i] - map.start >= map.end - map.start &&
		    !sample->find_map(sample->context, ips[i], &map))
			continue;
		if (map.dso != mixer->image->dso) {
			native->kind = dso__is_jit(map.dso) ? NATIVE_TRAMPOLINE : NATIVE_OTHER;
			continue;
		}
		native->addr = ips[i] - map.bias;
		part = python_image__part(mixer->image, native->addr);
		native->kind = part == PART_EVAL  ? NATIVE_EVAL :
			       part == PART_NAMED ? NATIVE_INTERPRETER :
						    NATIVE_NAMELESS;
	}
}

/* The size of frame @i, or 0 if it is not known. */
static u64 mixer__frame_size(const struct mixer *mixer, const struct unwind_arch *arch, u32 i)
{
	const struct registers *frames = mixer->sample->frames;
	u64 sp, cfa;

	return i + 1 < mixer->nr_natives && registers__get(&frames[i], arch->sp, &sp) &&
			       registers__get(&frames[i + 1], arch->sp, &cfa) ?
		       cfa - sp :
		       0;
}

static void mixer__learn_frames(struct mixer *mixer, const struct unwind_arch *arch)
{
	struct python_image *image = mixer->image;

	for (u32 i = 0; i < mixer->nr_natives; i++) {
		u64 size = mixer__frame_size(mixer, arch, i);

		if (mixer->natives[i].kind != NATIVE_EVAL || !size)
			continue;
		/* A leaf may be in its prologue. A caller may have pushed arguments. */
		if (!image->frame_size || (i && size < image->frame_size) ||
		    size > 2 * image->frame_size)
			image->frame_size = size;
		if (mixer->natives[i + 1].addr && image->callers.nr < CALLERS_MAX)
			idmap__set_index(&image->callers, mixer->natives[i + 1].addr, 0);
	}
}

/* No two C frames run one Python frame, so then @anchor is only what a caller has left in registers. */
static bool anchor__repeats(const struct anchor *anchor, const struct anchor *outer)
{
	return (outer->instruction && anchor->instruction == outer->instruction) ||
	       (outer->frame && anchor->frame == outer->frame);
}

/*
 * Finds the frames of the interpreter's loop, and what each runs. In a stripped file its rarely run
 * code has no name, and is known by the size of its frame, and by its caller or its instruction.
 */
static void mixer__find_anchors(struct mixer *mixer)
{
	const struct unwind_sample *sample = mixer->sample;
	const struct unwind_arch *arch = unwind_arch__find(sample->machine);
	const struct stack_copy stack = { sample->frames[0].values[arch->sp], sample->stack_size,
					  sample->stack };
	struct python_image *image = mixer->image;
	struct anchor outer = {};

	mixer__learn_frames(mixer, arch);
	mixer->nr_evals = 0;
	mixer->leaf = NULL;
	for (u32 i = mixer->nr_natives; i--;) {
		struct native_frame *native = &mixer->natives[i];
		const struct eval_frame frame = { arch, &sample->frames[i], &stack, native->addr,
						  !i };
		u64 size = mixer__frame_size(mixer, arch, i);
		bool is_inherited;

		if (native->kind != NATIVE_EVAL &&
		    (native->kind != NATIVE_NAMELESS || !size || size != image->frame_size))
			continue;
		native->anchor = anchor__find(&frame, image, mixer->codes, mixer->sightings,
					      mixer->sampled);
		is_inherited = anchor__repeats(&native->anchor, &outer);
		if (native->kind == NATIVE_NAMELESS &&
		    !idmap__get(&image->callers, mixer->natives[i + 1].addr) &&
		    (is_inherited || !native->anchor.instruction || !native->anchor.line ||
		     script__function(native->anchor.line) == script__function(outer.line)))
			continue;
		/* On its way in or out it runs no frame, and has the registers of its callers. */
		if (!i && (is_inherited || (size && size < image->frame_size))) {
			native->kind = NATIVE_NAMELESS;
			continue;
		}
		native->kind = NATIVE_EVAL;
		mixer->needs_more |= !(sample->frames[i].known >> arch->sp & 1);
		mixer->nr_evals++;
		outer = native->anchor;
		if (outer.line)
			mixer->leaf = &native->anchor;
	}
}

static void mixer__add(struct mixer *mixer, u64 ip)
{
	if (ip == SCRIPT_UNCONFIRMED && mixer->nr_mixed && mixer->mixed[mixer->nr_mixed - 1] == ip)
		return;
	/* The outermost frames give way. */
	if (mixer->nr_mixed == ARRAY_SIZE(mixer->mixed)) {
		memmove(mixer->mixed, mixer->mixed + PYTHON_DEPTH_MAX,
			MIXED_DEPTH_MAX * sizeof(u64));
		mixer->nr_mixed = MIXED_DEPTH_MAX;
		mixer->is_whole = false;
	}
	mixer->mixed[mixer->nr_mixed++] = ip;
}

/*
 * If the thread has not run since the sample and the snapshot after it bears that out, returns
 * the depth there at which the outermost C frame begins. Else returns -1.
 */
static int mixer__match_frozen(const struct mixer *mixer)
{
	const struct snapshot *snapshot = mixer->bracket.after;
	u32 depth;

	if (!mixer->sampled.is_frozen || !snapshot || !snapshot->is_whole)
		return -1;
	depth = snapshot->nr;
	for (u32 i = 0; i < mixer->nr_natives; i++) {
		const struct anchor *anchor = &mixer->natives[i].anchor;
		const struct call *call;

		if (mixer->natives[i].kind != NATIVE_EVAL)
			continue;
		if (!depth)
			return -1;
		call = snapshot->frames[depth - 1].call;
		if ((anchor->line && script__function(anchor->line) != call->function) ||
		    (anchor->call && anchor->call != call))
			return -1;
		while (!snapshot->frames[--depth].is_entry)
			;
	}
	return depth && mixer->is_whole ? -1 : (int)depth;
}

static void mixer__add_frozen(struct mixer *mixer)
{
	const struct snapshot *snapshot = mixer->bracket.after;

	do
		mixer__add(mixer, snapshot->frames[mixer->depth++].line);
	while ((u32)mixer->depth < snapshot->nr && !snapshot->frames[mixer->depth].is_entry);
}

/*
 * Whether the frame at @depth, which is still, is a caller of what a sample has at the address
 * @frame. The one just below that is not: a call between two snapshots may have taken its place.
 */
static bool mixer__is_below(const struct mixer *mixer, u32 depth, u64 frame)
{
	const struct snapshot *after = mixer->bracket.after;

	if (!frame)
		return bracket__is_still(&mixer->bracket, depth + 1);
	return depth + 1 < after->nr && after->frames[depth].call->address - frame >= CHUNK_SIZE &&
	       after->frames[depth + 1].call->address - frame >= CHUNK_SIZE;
}

/* Adds the outer frames of this C frame that have been there all along, and the mark. */
static void mixer__add_still(struct mixer *mixer, u64 frame)
{
	const struct bracket *bracket = &mixer->bracket;

	for (int i = mixer->depth; i >= 0 && bracket__is_still(bracket, i); i++) {
		const struct sighted_frame *sighted = &bracket->after->frames[i];

		if (sighted->is_entry != (i == mixer->depth) || !mixer__is_below(mixer, i, frame))
			break;
		/* If snapshots have missed the sampled call, they may have missed its callers too. */
		if (i && mixer->leaf && !bracket__encloses(bracket, i, mixer->leaf->call))
			break;
		mixer__add(mixer, bracket__is_still(bracket, i + 1) ? sighted->line :
								      sighted->call->function);
	}
	mixer__add(mixer, SCRIPT_UNCONFIRMED);
}

/* Adds the frames of one C frame, from the function that it runs outwards as far as is confirmed. */
static void mixer__add_running(struct mixer *mixer, const struct anchor *anchor)
{
	const struct call *call = anchor->call, *caller;
	u64 lines[MIXED_DEPTH_MAX], frame = anchor->frame;
	bool is_complete = anchor->line && !python_layout__inlines_calls(mixer->image->layout);
	u32 nr = !!anchor->line;

	lines[0] = anchor->line;
	while (call && nr < ARRAY_SIZE(lines) &&
	       bracket__caller(&mixer->bracket, mixer->leaf->call, call, &caller, &lines[nr])) {
		is_complete = !caller;
		/* A generator that calls itself is one call, at unknown depths. */
		if (!caller || (!caller->address && caller->depth >= call->depth))
			break;
		nr++;
		call = caller;
		frame = call->address;
	}
	if (!is_complete)
		mixer__add_still(mixer, frame);
	while (nr)
		mixer__add(mixer, lines[--nr]);
	mixer->depth = anchor->call && bracket__has(&mixer->bracket, anchor->call) ?
			       (int)anchor->call->depth + 1 :
			       -1;
}

static void mixer__add_all(struct mixer *mixer)
{
	int frozen = mixer__match_frozen(mixer);
	u32 left = mixer->nr_evals, gil = 0;

	mixer->nr_mixed = 0;
	mixer->depth = frozen >= 0 ? frozen : mixer->is_whole ? 0 : -1;
	for (int i = 0; i < frozen; i++)
		mixer__add(mixer, mixer->bracket.after->frames[i].line);
	while (gil < mixer->nr_natives && mixer->natives[gil].kind == NATIVE_OTHER)
		gil++;

	for (u32 i = mixer->nr_natives; i--;) {
		const struct native_frame *native = &mixer->natives[i];
		bool is_inside = left < mixer->nr_evals;

		switch (native->kind) {
		case NATIVE_EVAL:
			left--;
			/* With -X perf it runs one frame, which its trampoline names. */
			if (i + 1 < mixer->nr_natives && native[1].kind == NATIVE_TRAMPOLINE &&
			    frozen < 0)
				mixer__add(mixer, native->anchor.line ?: native[1].ip);
			else if (frozen >= 0)
				mixer__add_frozen(mixer);
			else
				mixer__add_running(mixer, &native->anchor);
			break;
		case NATIVE_TRAMPOLINE:
			if (!i || native[-1].kind != NATIVE_EVAL)
				mixer__add(mixer, native->ip);
			break;
		case NATIVE_INTERPRETER:
		case NATIVE_NAMELESS:
			/*
			 * Of the interpreter's own frames, only the work of the last Python frame tells much.
			 * A leaf without a name counts for that frame, but for no C function.
			 */
			if (!is_inside || (!left && native->kind == NATIVE_INTERPRETER) ||
			    (!i && !script__has(mixer->mixed[mixer->nr_mixed - 1])))
				mixer__add(mixer, native->ip);
			break;
		default:
			mixer__add(mixer, native->ip);
		}
		if (i == gil && mixer->gil)
			mixer__add(mixer, mixer->gil);
	}
}

u32 mixer__mix(struct mixer *mixer, u64 *ips, u32 nr, u32 max)
{
	mixer->needs_more = false;
	mixer__classify(mixer, ips, nr);
	mixer__find_anchors(mixer);
	mixer__add_all(mixer);
	mixer->is_whole &= mixer->nr_mixed <= max;
	nr = min(mixer->nr_mixed, max);
	for (u32 i = 0; i < nr; i++)
		ips[i] = mixer->mixed[mixer->nr_mixed - 1 - i];
	return nr;
}
