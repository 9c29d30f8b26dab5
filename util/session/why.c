// SPDX-License-Identifier: GPL-2.0
/* Asks a session why. */
#include "util/session/why.h"

#include "util/target/procfs.h"

/* Running time is measured, so samples need only say how it is shared. */
#define WHY_FREQUENCY 1000

struct session_options session_options__for_why(struct why *why, struct wait_options *waits,
						const struct sampling_options *sampling)
{
	struct session_options options = {
		.samples = SAMPLES_IN_HISTORY,
		.sampler = { .only_cpu_time = true, .by_thread = true },
		.hists = { .inlines = true, .lines = true, .stacks = true },
		.waits = waits,
		/* The walks keep the moments that they need, so history may sum them at once. */
		.history = { .recent_memory = 1, .why = why },
		.sampling = *sampling,
		.patient = true,
	};

	*waits = (struct wait_options){
		.stacks = wait_kind__thread_states(WAIT_WALL),
		.call_graph = sampling->call_graph,
		.needs_wakeups = true,
	};
	options.sampling.events[0].spec = "cpu-clock";
	options.sampling.nr_events = 1;
	options.sampling.frequency = sampling->frequency ?: WHY_FREQUENCY;
	options.sampling.call_graph = sampling->call_graph ?: CALL_GRAPH_AUTO;
	options.sampling.stack_size = sampling->stack_size ?: SAMPLING_DEFAULT_STACK_SIZE;
	return options;
}

/* ftrace tells only the tid of a waker, and the user needs its pid to watch it. */
static void find_outside_processes(struct why *why, struct cause_list *list)
{
	array__for_each(cause, &list->all) {
		struct thread_id other = *lanes__waker_id(&why->lanes, cause->key.other);
		s64 id;

		if (cause->key.relation != RELATION_WOKEN_BY || other.pid > 0 || other.tid <= 0)
			continue;
		other.pid = procfs__tgid(other.tid);
		id = other.pid > 0 ? lanes__add_waker(&why->lanes, &other) : -ESRCH;
		cause->key.other = id < 0 ? cause->key.other : id;
	}
}

int session__finish_why(struct session *session, struct why *why, struct error *err)
{
	const struct history_query health = { .kinds = WEIGHTS_OF_HEALTH, .no_stacks = true };
	struct excerpt excerpt;
	int ret = session__query(session, &health, &excerpt, err);

	if (!ret) {
		why->extent = excerpt__waits_extent(&excerpt);
		why->health = excerpt.health;
	}
	excerpt__exit(&excerpt);
	if (ret || why__finish(why, err))
		return error__code(err);
	if (!session__status(session).live)
		return 0;
	find_outside_processes(why, &why->subject);
	array__for_each(stall, &why->stalls.all)
		find_outside_processes(why, &stall->causes);
	return 0;
}
