// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/triggers.h"

#include <linux/string.h>

#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/session/internal.h"
#include "util/session/record/tape.h"
#include "util/session/why.h"

#define LOOK_PERIOD_NS (250 * NSEC_PER_MSEC)
/* A look is followed by this many times its cost in rest, up to the delay. */
#define REST_FACTOR 20
/* What is usual for a thread is judged by at least this much of the past, if that fits. */
#define JUDGED_NS (30 * NSEC_PER_SEC)
#define CPU_PERIOD_NS NSEC_PER_SEC

int triggers__parse(struct triggers *triggers, const char *word, struct error *err)
{
	char *end;

	if (strstarts(word, "stall=")) {
		if (text__parse_duration(word + strlen("stall="), &triggers->stall_ns) &&
		    triggers->stall_ns)
			return 0;
	} else if (strstarts(word, "cpu=")) {
		triggers->cpu_percent = strtod(word + strlen("cpu="), &end);
		if (triggers->cpu_percent > 0 && (!*end || !strcmp(end, "%")))
			return 0;
	} else if (!strcmp(word, "exit") || !strcmp(word, "crash")) {
		return 0; /* the end of a run always writes a file */
	}
	return error__set(
		err, -EINVAL,
		"--trigger takes stall=DURATION such as stall=50ms, cpu=PERCENT such as cpu=90, or exit, not '%s'",
		word);
}

void triggers__prepare(const struct triggers *triggers, struct session_options *options)
{
	if (!triggers->stall_ns)
		return;
	options->history.recent_memory = HISTORY_RECENT_MEMORY;
	options->history.recent_ns = max_t(u64, JUDGED_NS, triggers->last_ns);
	options->tape.keep_ns += TRIGGER_DELAY_NS;
}

int triggers__check(const struct triggers *triggers, struct session *session, struct error *err)
{
	const struct evsel *first = session->pipeline.evlist->evsels.items[0];

	if (triggers->cpu_percent && !event_attr__clock_period(&first->attr)) {
		error__set(err, -EINVAL, "--trigger cpu= goes by a clock, and %s is not one",
			   first->name);
		return error__fix(err, "Name cpu-clock first with -e, or leave -e out.");
	}
	if (triggers->stall_ns && session__lack_of_waits(session)) {
		*err = *session__lack_of_waits(session);
		return error__code(err);
	}
	return 0;
}

/* It fires as the use rises past the limit, and not again until that has been under it. */
static void triggers__look_at_cpu(struct triggers *triggers, struct tape *tape,
				  struct trigger_cause *cause)
{
	u64 time, ns = tape__cpu_ns(tape, &time);
	double percent;

	if (triggers->cpu_time) {
		if (time - triggers->cpu_time < min_t(u64, CPU_PERIOD_NS, triggers->last_ns / 2) ||
		    time == triggers->cpu_time)
			return;
		percent = 100.0 * (ns - triggers->cpu_ns) / (time - triggers->cpu_time);
		if (percent >= triggers->cpu_percent && !triggers->was_busy)
			snprintf(cause->text, sizeof(cause->text),
				 "the target used %.0f%% of a CPU", percent);
		triggers->was_busy = percent >= triggers->cpu_percent;
	}
	triggers->cpu_time = time;
	triggers->cpu_ns = ns;
}

/* A stall that goes on is news once, while the tape still has its start, and again at its end. */
static bool triggers__is_news(const struct triggers *triggers, const struct stall *stall)
{
	if (!stall->ongoing)
		return stall->end > triggers->covered;
	return stall->start > triggers->hang && stall->end - stall->start >= triggers->last_ns / 2;
}

static int triggers__look_for_stalls(struct triggers *triggers, struct session *session,
				     struct trigger_cause *cause, struct error *err)
{
	const struct why_options question = { .slower_than_ns = triggers->stall_ns,
					      .from = triggers->covered };
	u64 hang = triggers->hang;
	struct why *why;

	if (session__sync(session, NULL, err))
		return error__code(err);
	why = session__why(session, &question, 0, err);
	if (!why)
		return err->code == -ERANGE ? 0 : error__code(err);
	array__for_each(stall, &why->stalls.all) {
		char name[THREAD_NAME_SIZE];

		if (!triggers__is_news(triggers, stall))
			continue;
		if (stall->ongoing)
			hang = max(hang, stall->start);
		if (!cause->text[0])
			snprintf(cause->text, sizeof(cause->text), "%s (tid %d) %s for %s%s",
				 why__name(why, &stall->lane->facts.id, name),
				 stall->lane->facts.id.tid,
				 stall->ongoing ? "has been stalled" : "stalled",
				 stall->partial ? "at least " : "",
				 text__duration(stall->end - stall->start).text);
	}
	triggers->hang = hang;
	/* The file that follows holds all up to here. */
	if (cause->text[0])
		triggers->covered = why->extent.end_ns;
	why__delete(why);
	return 0;
}

int triggers__look(struct triggers *triggers, struct session *session, struct trigger_cause *cause,
		   struct error *err)
{
	u64 rest, begun = clock__read(CLOCK_THREAD_CPUTIME_ID);

	cause->text[0] = '\0';
	if (triggers->stall_ns && triggers__look_for_stalls(triggers, session, cause, err))
		return error__code(err);
	if (triggers->cpu_percent)
		triggers__look_at_cpu(triggers, session->tape, cause);
	rest = max_t(u64, LOOK_PERIOD_NS,
		     REST_FACTOR * (clock__read(CLOCK_THREAD_CPUTIME_ID) - begun));
	triggers->due = clock__now() + min_t(u64, rest, TRIGGER_DELAY_NS - LOOK_PERIOD_NS);
	return 0;
}
