// SPDX-License-Identifier: GPL-2.0
#include "util/machine/unwinding.h"

#include <string.h>

#define CACHE_LINE 64
/* Of a copy of the stack. The CPU follows on from there by itself. */
#define PREFETCHED_SIZE 1024

/* Only the processing thread pins files, so the first stack in each map is left to it. */
static bool unwinding__find_map(void *context, u64 ip, struct unwind_map *found)
{
	struct unwinding *unwinding = context;
	const struct map *map = maps__search(unwinding->maps, ip);

	if (!map)
		return false;
	if (!map__is_pinned(map)) {
		unwinding->is_done = false;
		return false;
	}
	*found = map__for_unwinding(map);
	return true;
}

void unwinding__init(struct unwinding *unwinding, const struct unwind_sample *copy,
		     struct process *process)
{
	unwinding->copy = *copy;
	unwinding->copy.find_map = unwinding__find_map;
	unwinding->copy.context = unwinding;
	unwinding->maps = maps__get(process->maps);
	unwinding->is_done = false;
	if (copy->roots) {
		unwinding->roots_before = unwinding->roots_after = *copy->roots;
		unwinding->copy.roots = &unwinding->roots_after;
	}
}

void unwinding__exit(struct unwinding *unwinding)
{
	maps__put(unwinding->maps);
}

u32 unwinding__run(struct unwinding *unwinding, u64 *ips, u32 max)
{
	unwinding->is_done = true;
	unwinding->ips = ips;
	unwinding->depth = unwind__stack(&unwinding->copy, ips, max, &unwinding->result);
	return unwinding->depth;
}

void unwinding__prefetch(const struct unwinding *unwinding)
{
	const struct unwind_sample *copy = &unwinding->copy;

	__builtin_prefetch(copy->regs);
	for (u64 at = 0; at < copy->stack_size && at < PREFETCHED_SIZE; at += CACHE_LINE)
		__builtin_prefetch((const u8 *)copy->stack + at);
}

/* Maps that are shared are replaced, not changed, so the same pointer means the same maps. */
static bool unwinding__fits(const struct unwinding *unwinding, const struct unwind_sample *copy,
			    const struct process *process, u32 max)
{
	const struct unwind_sample *own = &unwinding->copy;

	return unwinding->is_done && unwinding->depth < max && unwinding->maps == process->maps &&
	       own->regs == copy->regs && own->regs_mask == copy->regs_mask &&
	       own->stack == copy->stack && own->stack_size == copy->stack_size &&
	       own->chain == copy->chain && own->nr_chain == copy->nr_chain &&
	       own->machine == copy->machine &&
	       (!copy->roots || unwind_roots__equal(copy->roots, &unwinding->roots_before));
}

u32 unwinding_turn__unwind(const struct unwinding_turn *turn, const struct unwind_sample *copy,
			   const struct process *process, u64 *ips, u32 max,
			   struct unwind_result *result)
{
	const struct unwinding *offered = turn->offered;

	if (!offered || !unwinding__fits(offered, copy, process, max))
		return unwind__stack(copy, ips, max, result);
	if (copy->roots)
		*copy->roots = offered->roots_after;
	memcpy(ips, offered->ips, offered->depth * sizeof(*ips));
	*result = offered->result;
	return offered->depth;
}
