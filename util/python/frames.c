// SPDX-License-Identifier: GPL-2.0
#include "util/python/frames.h"

#include <errno.h>
#include <linux/kernel.h>

#define INTERPRETERS_MAX 64
#define THREAD_STATES_MAX 8192
/* 3.14 keeps a tag there. */
#define REFERENCE_TAG 3ULL
#define STACK_TOP_IN_USE (-1)

/* Frames lie side by side, so one read brings many, and all of about one moment. */
struct window {
	u64 start;
	u64 size;
	u8 bytes[PYTHON_PAGE_SIZE + PYTHON_STRUCT_MAX];
};

u64 python_thread_state__find(const struct python_memory *memory, u64 *tid, bool is_leader)
{
	const struct python_layout *layout = memory->layout;
	u64 interpreter = python_memory__word(memory,
					      memory->runtime + layout->runtime_interpreters);
	u64 found = 0, oldest = 0, oldest_tid = 0;
	u8 head[PYTHON_STRUCT_MAX];
	int nr = 0;

	/* Both lists have the newest first. A new state has its creator's id until it starts. */
	for (int i = 0; interpreter && i < INTERPRETERS_MAX; i++) {
		u64 state = python_memory__word(memory, interpreter + layout->interpreter_threads);

		while (state && nr++ < THREAD_STATES_MAX &&
		       !memory->read(memory, state, head, layout->thread_id + sizeof(u64))) {
			oldest = state;
			oldest_tid = field__u64(head, layout->thread_id);
			if (oldest_tid == *tid)
				found = state;
			state = field__u64(head, layout->thread_next);
		}
		interpreter = python_memory__word(memory, interpreter + layout->interpreter_next);
	}
	if (found || !is_leader || nr != 1)
		return found;
	*tid = oldest_tid;
	return oldest;
}

static const u8 *window__get(struct window *window, const struct python_memory *memory, u64 address)
{
	u32 size = memory->layout->frame_size;

	if (!is_object_address(address))
		return NULL;
	if (address < window->start || address + size > window->start + window->size) {
		window->start = round_down(address, PYTHON_PAGE_SIZE);
		window->size = address + size - window->start;
		if (memory->read(memory, window->start, window->bytes, window->size))
			return NULL;
	}
	return window->bytes + (address - window->start);
}

/* Adds the frames from the one at @address outwards. */
static int python_frames__walk(struct python_frames *frames, const struct python_memory *memory,
			       u64 address)
{
	const struct python_layout *layout = memory->layout;
	struct window window;

	window.start = window.size = 0;
	for (int steps = 0; address; steps++) {
		const u8 *bytes = window__get(&window, memory, address);
		struct python_frame *frame;

		if (!bytes || frames->all.nr == PYTHON_DEPTH_MAX || steps == 2 * PYTHON_DEPTH_MAX)
			return -EINVAL;
		if (!layout->owner_of_entry ||
		    bytes[layout->frame_owner] < layout->owner_of_entry) {
			frame = array__add(&frames->all);
			if (!frame)
				return -ENOMEM;
			*frame = (struct python_frame){
				.address = address,
				.code = field__u64(bytes, layout->frame_code) & ~REFERENCE_TAG,
				.instruction = field__u64(bytes, layout->frame_instruction),
				.is_entry = layout->frame_is_entry && bytes[layout->frame_is_entry],
				.is_running = layout->frame_stack_top &&
					      (s32)field__u32(bytes, layout->frame_stack_top) ==
						      STACK_TOP_IN_USE,
			};
		} else if (frames->all.nr && bytes[layout->frame_owner] == layout->owner_of_entry) {
			frames->all.items[frames->all.nr - 1].is_entry = true;
		}
		address = field__u64(bytes, layout->frame_previous);
	}
	return 0;
}

int python_frames__read(struct python_frames *frames, const struct python_memory *memory, u64 state,
			u64 tid)
{
	const struct python_layout *layout = memory->layout;
	struct python_frame *all;
	u8 head[PYTHON_STRUCT_MAX];
	size_t nr;
	u64 top;
	int ret;

	frames->all.nr = 0;
	if (memory->read(memory, state, head,
			 max(layout->thread_id, layout->thread_frame) + sizeof(u64)) ||
	    field__u64(head, layout->thread_id) != tid)
		return -ESTALE;
	top = field__u64(head, layout->thread_frame);
	if (layout->has_cframe)
		top = python_memory__word(memory, top + layout->cframe_frame);
	ret = python_frames__walk(frames, memory, top);
	all = frames->all.items;
	nr = frames->all.nr;
	if (ret || (nr && !all[nr - 1].is_entry)) {
		frames->all.nr = 0;
		return ret ?: -EINVAL;
	}
	for (size_t i = 0; i < nr / 2; i++) {
		struct python_frame inner = all[i];

		all[i] = all[nr - 1 - i];
		all[nr - 1 - i] = inner;
	}
	return 0;
}

size_t python_frames__common(const struct python_frames *a, const struct python_frames *b)
{
	const struct python_frame *x = a->all.items, *y = b->all.items;
	size_t nr = 0;

	while (nr < a->all.nr && nr < b->all.nr && x[nr].address == y[nr].address &&
	       x[nr].code == y[nr].code && x[nr].is_entry == y[nr].is_entry &&
	       (!nr || (x[nr - 1].instruction == y[nr - 1].instruction &&
			(x[nr].is_entry || !x[nr - 1].is_running))))
		nr++;
	return nr;
}
