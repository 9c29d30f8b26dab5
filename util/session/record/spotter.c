// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/spotter.h"

#include "util/machine/callchain.h"
#include "util/machine/variable.h"
#include "util/symbol/jit.h"

void spotter__begin(struct spotter *spotter, struct spots *spots)
{
	idmap__exit(&spotter->listed);
	spotter->spots = spots;
	spotter->salt = hash__u64(spotter->salt + 1);
}

void spotter__exit(struct spotter *spotter)
{
	idmap__exit(&spotter->listed);
}

/* Whether @address of the address space @space was seen lately. From now on it has been. */
static inline bool spotter__recalls(struct spotter *spotter, u64 space, u64 address)
{
	u64 hash = hash__u64(space + address), *recent = &spotter->recent[hash % SPOTTER_RECENT];

	if (likely(*recent == hash))
		return true;
	*recent = hash;
	return false;
}

static void spotter__forget(struct spotter *spotter, u64 space, u64 address)
{
	spotter->recent[hash__u64(space + address) % SPOTTER_RECENT] = 0;
}

static int spotter__add(struct spotter *spotter, const struct spot *spot)
{
	u64 hash = hash__bytes(spot, sizeof(*spot));

	if (idmap__get(&spotter->listed, hash))
		return 0;
	return idmap__set(&spotter->listed, hash, spotter) ?: spots__add(spotter->spots, spot);
}

/* Returns 0, -ENOMEM, or -ENOENT if no map has @ip. */
static noinline int spotter__locate(struct spotter *spotter, struct thread *thread, u64 ip,
				    bool kernel, u64 moment)
{
	const struct map *map = machine__find_map(spotter->machine, thread, ip, kernel);
	struct spot spot;

	if (!map)
		return -ENOENT;
	spot = (struct spot){ .dso = map->dso, .addr = map__dso_addr(map, ip) };
	if (dso__is_jit(map->dso)) {
		spot.moment = moment;
		dso__want_jit_name(map->dso, spot.addr);
	}
	return spotter__add(spotter, &spot);
}

int spotter__add_stack(struct spotter *spotter, struct thread *thread, u64 time, u64 *words, u32 nr)
{
	const struct process *process = thread->process;
	u64 moment = unlikely(process->jit) ? dso__jit_moment(process->jit, time) : 0;
	u64 context = 0, space = 0;
	bool exact = false;

	for (u32 i = 0; i < nr; i++) {
		bool is_caller = !exact;
		u64 ip = words[i] - is_caller;

		exact = callchain__is_marker(words[i]);
		if (exact) {
			context = words[i];
			space = context == (u64)PERF_CONTEXT_KERNEL ?
					machine__kernel_generation(spotter->machine) :
					hash__u64(moment) + maps__generation(process->maps);
			space = hash__u64(space ^ spotter->salt);
		} else if ((context == (u64)PERF_CONTEXT_KERNEL ||
			    context == (u64)PERF_CONTEXT_USER) &&
			   !spotter__recalls(spotter, space, ip)) {
			bool kernel = context == (u64)PERF_CONTEXT_KERNEL;
			int ret = spotter__locate(spotter, thread, ip, kernel, moment);

			if (ret == -ENOMEM)
				return ret;
			if (ret && !kernel) {
				spotter__forget(spotter, space, ip);
				words[i] = is_caller ? SPOTTER_STRAY : words[i];
			}
		}
	}
	return 0;
}

int spotter__add_variable(struct spotter *spotter, const struct thread *thread, u64 address)
{
	u64 space = hash__u64(maps__generation(thread->process->maps) + spotter->salt);
	struct variable variable;
	int ret = 0;

	if (spotter__recalls(spotter, space, address))
		return 0;
	variable = machine__variable(spotter->machine, thread->process->pid, address);
	if (variable.dso && variable.distance)
		ret = spotter__add(spotter, &(struct spot){ .dso = variable.dso,
							    .addr = variable.code,
							    .distance = variable.distance });
	dso__put(variable.dso);
	return ret;
}
