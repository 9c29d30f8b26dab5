// SPDX-License-Identifier: GPL-2.0
/* Asks a session why. */
#include "util/session/why.h"

#include <linux/kernel.h>

#include "util/base/text.h"
#include "util/session/go-why.h"
#include "util/session/history/why-feed.h"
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
	options.sampling.default_frequency = WHY_FREQUENCY;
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

static int session__conclude_why(struct session *session, struct why *why, struct error *err)
{
	if (why__finish(why, err))
		return error__code(err);
	if (!session__status(session).live)
		return 0;
	find_outside_processes(why, &why->subject);
	array__for_each(stall, &why->stalls.all)
		find_outside_processes(why, &stall->causes);
	return 0;
}

int session__finish_why(struct session *session, struct why *why, struct error *err)
{
	const struct history_query health = { .kinds = WEIGHTS_OF_HEALTH, .no_stacks = true };
	const struct go_trace *go = session__go_trace(session);
	struct excerpt excerpt;
	int ret;

	if (go) {
		why->extent = go_trace__summary(go)->extent;
		why->health = go_trace__summary(go)->health;
		return why__finish(why, err);
	}
	ret = session__query(session, &health, &excerpt, err);
	if (!ret) {
		why->extent = excerpt__waits_extent(&excerpt);
		why->health = excerpt.health;
	}
	excerpt__exit(&excerpt);
	return ret ?: session__conclude_why(session, why, err);
}

/* Narrows @range, a part of the run, to what is @kept of it, and has @why ask for that alone. */
static int why__settle_range(struct why *why, struct extent range, struct extent kept,
			     struct error *err)
{
	why->extent = (struct extent){ .start_ns = max(range.start_ns, kept.start_ns),
				       .end_ns = min(range.end_ns, kept.end_ns) };
	if (why->extent.start_ns > why->extent.end_ns) {
		error__set(err, -ERANGE, "the single waits and wake-ups of that time are not kept");
		return error__fix(err, "Ask for a time from %s to %s s, or use: perf xtop why",
				  text__seconds(kept.start_ns).text,
				  text__seconds(kept.end_ns).text);
	}
	if (extent__duration(&why->extent) < extent__duration(&range) &&
	    array__push(
		    &why->caveats,
		    "This covers less time than was asked for: single waits and wake-ups are not kept for the rest."))
		return error__nomem(err);
	return 0;
}

/* The part of @run that @question and @last_ns ask for. */
static int find_range(const struct why_options *question, u64 last_ns, struct extent run,
		      struct extent *range, struct error *err)
{
	u64 to = min(question->to ?: UINT64_MAX, run.end_ns);
	u64 from = last_ns ? to - min(last_ns, to) : question->from;

	*range = (struct extent){ .start_ns = max(from, run.start_ns), .end_ns = to };
	if (range->start_ns <= range->end_ns)
		return 0;
	error__set(err, -ERANGE, "no waits were watched in that time");
	return error__fix(err, "Ask for a time from %s to %s s.", text__seconds(run.start_ns).text,
			  text__seconds(run.end_ns).text);
}

static struct why *why__new_for(struct why_options question, struct extent range, struct error *err)
{
	struct why *why;

	question.from = range.start_ns;
	question.to = range.end_ns;
	why = why__new(&question);
	if (!why)
		error__nomem(err);
	return why;
}

static int go_trace__why(const struct go_trace *trace, const struct why_options *question,
			 u64 last_ns, struct why **why, struct error *err)
{
	const struct go_summary *summary = go_trace__summary(trace);
	struct extent range, kept = summary->extent;
	struct go_why feed = {};
	s64 end;

	if (find_range(question, last_ns, summary->extent, &range, err))
		return error__code(err);
	feed.why = *why = why__new_for(*question, range, err);
	if (!*why)
		return error__code(err);
	(*why)->health = summary->health;
	end = go_trace__replay(trace, &(struct go_sink){ go_why__event, &feed });
	if (end >= 0 && go_why__finish(&feed))
		end = -ENOMEM;
	go_why__exit(&feed);
	if (end < 0)
		return error__nomem(err);
	kept.end_ns = (u64)end ?: kept.end_ns;
	return why__settle_range(*why, range, kept, err);
}

/* The time of which @past has every moment. */
static struct extent past__fine_extent(const struct past *past)
{
	struct extent fine = past->facts.run;

	array__for_each(slice, &past->slices)
		if (!(*slice)->fine)
			fine.start_ns = max(fine.start_ns, (*slice)->end);
	return fine;
}

static bool lanes__have_wakeups(const struct lanes *lanes)
{
	array__for_each(lane, &lanes->all)
		array__for_each(span, &(*lane)->spans)
			if (span->waker && thread_state__is_blocked(span->state))
				return true;
	return false;
}

static int why__take_health(struct why *why, struct past *past, struct error *err)
{
	const struct history_query query = { .from = why->extent.start_ns,
					     .to = why->extent.end_ns,
					     .kinds = WEIGHTS_OF_HEALTH,
					     .no_stacks = true };
	struct excerpt excerpt;
	int ret = excerpt__init(&excerpt, past, &query, err);

	why->health = excerpt.health;
	excerpt__exit(&excerpt);
	return ret;
}

/* All of the recent past is fed, as it tells what is usual for a thread. */
static int past__why(struct past *past, const struct why_options *question, u64 last_ns,
		     struct why **why, struct error *err)
{
	struct extent range, kept = past__fine_extent(past);
	struct extent watched =
		excerpt__waits_extent(&(struct excerpt){ .past = past, .extent = past->facts.run });

	if (find_range(question, last_ns, watched, &range, err))
		return error__code(err);
	*why = why__new_for(*question,
			    (struct extent){ .start_ns = max(range.start_ns, kept.start_ns),
					     .end_ns = range.end_ns },
			    err);
	if (!*why || why__settle_range(*why, range, kept, err) || why__take_health(*why, past, err))
		return error__code(err);
	if (past__feed_why(past, 0, *why))
		return error__nomem(err);
	if (!lanes__have_wakeups(&(*why)->lanes) &&
	    array__push(
		    &(*why)->caveats,
		    "No wake-up was seen, so no wait is followed to its cause. That takes root, or a recording with sched:sched_waking."))
		return error__nomem(err);
	return 0;
}

struct why *session__why(struct session *session, const struct why_options *question, u64 last_ns,
			 struct error *err)
{
	const struct error *lack = session__lack_of_waits(session);
	const struct go_trace *go = session__go_trace(session);
	struct why *why = NULL;
	int ret;

	if (go) {
		ret = go_trace__why(go, question, last_ns, &why, err);
	} else if (lack) {
		*err = *lack;
		return NULL;
	} else {
		struct past *past = session__past(session);

		ret = past__why(past, question, last_ns, &why, err);
		past__put(past);
	}
	if (!ret && !session__conclude_why(session, why, err))
		return why;
	why__delete(why);
	return NULL;
}
