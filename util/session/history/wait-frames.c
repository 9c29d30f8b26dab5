// SPDX-License-Identifier: GPL-2.0
#include "util/session/history/wait-frames.h"

#include "util/sched/syscalls.h"

u32 wait_frames__nr_hidden(const struct frames *frames, const u32 *stack, u32 depth, bool scheduler)
{
	u32 hidden = 0;

	for (u32 i = 0; i + 1 < depth; i++) {
		const struct frame *frame = frames__at(frames, stack[i]);

		if (!(frame->flags & FRAME_KERNEL))
			break;
		if (function__is_tracer(frame->function) ||
		    (scheduler && function__is_scheduler(frame->function)))
			hidden = i + 1;
		else if (!(frame->flags & FRAME_INLINED))
			break;
	}
	return hidden;
}

unsigned int wait_frames__clue(const struct frames *frames, const u32 *stack, u32 depth)
{
	const char *functions[WAITER_FRAMES_MAX];
	u32 nr = 0;

	for (u32 i = 0; i < depth && nr < WAITER_FRAMES_MAX; i++) {
		const struct frame *frame = frames__at(frames, stack[i]);

		if (!(frame->flags & FRAME_KERNEL))
			functions[nr++] = frame->function;
	}
	return waiter_clue__of_functions(functions, nr);
}

int wait_frames__end_in_syscall(struct frames *frames, const u32 *stack, u32 depth, u16 id,
				u32 copy[PROFILE_DEPTH_MAX])
{
	char buf[SYSCALL_NAME_SIZE];
	s64 leaf = frames__add(frames, &(struct frame){ .function = syscall_id__name(id, buf),
							.dso = "[kernel.kallsyms]",
							.flags = FRAME_KERNEL });
	int nr = 1;

	if (leaf < 0)
		return leaf;
	copy[0] = leaf;
	for (u32 i = 0; i < depth && nr < PROFILE_DEPTH_MAX; i++)
		if (!(frames__at(frames, stack[i])->flags & FRAME_KERNEL))
			copy[nr++] = stack[i];
	return nr;
}
