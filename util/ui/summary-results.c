// SPDX-License-Identifier: GPL-2.0
#include "util/ui/summary-results.h"

#include "util/profile/writer/profile-writer.h"

#define STACK_MEMORY ((size_t)256 << 20)
/* Running time is measured, so samples need only say how it is shared. */
#define WALL_FREQUENCY 1000

static bool summary_results__is_wall(const struct summary_results *results)
{
	return results->has_profile && results->profile == WAIT_WALL;
}

struct session_options summary_results__begin(struct summary_results *results)
{
	struct session_options options = {
		.samples = summary_results__is_wall(results) ? SAMPLES_IN_HISTORY : SAMPLES_NONE,
		.sampler = { .only_cpu_time = true, .by_thread = true },
		.hists = { .inlines = true,
			   .lines = results->format == FORMAT_PPROF,
			   .stacks = true },
		.waits = &results->waits,
		.history = { .memory = STACK_MEMORY, .forgets = true },
		.sampling = { .events[0].spec = "cpu-clock",
			      .nr_events = 1,
			      .frequency = WALL_FREQUENCY },
	};

	results->waits.stacks = results->has_profile ? wait_kind__thread_states(results->profile) :
						       0;
	if (results->format == FORMAT_CHROME) {
		thread_chrome__begin(&results->chrome, results->out);
		results->waits.on_span = thread_chrome__add;
		results->waits.on_span_context = &results->chrome;
	}
	return options;
}

void summary_results__exit(struct summary_results *results)
{
	thread_chrome__end(&results->chrome, NULL);
}

static int summary_results__write_profile(const struct summary_results *results,
					  const struct excerpt *excerpt, struct error *err)
{
	struct profile *profile =
		excerpt__profile(excerpt, results->profile,
				 &(struct profile_request){ .stack_memory = STACK_MEMORY });
	int ret;

	if (!profile)
		return error__nomem(err);
	ret = profile__write(profile, results->format, results->out, err);
	profile__delete(profile);
	return ret;
}

static int summary_results__write_table(const struct summary_results *results,
					const struct excerpt *excerpt, struct error *err)
{
	struct thread_summary *summary = excerpt__table(excerpt, &(struct thread_choice){}, 0);
	struct thread_summary *rows = summary ? thread_summary__group(summary, results->grouping) :
						NULL;
	int ret = rows ? 0 : -ENOMEM;

	if (rows && results->format == FORMAT_JSON)
		thread_summary__write_json(rows, results->out);
	else if (rows)
		ret = thread_summary__write_text(rows, results->out);
	thread_summary__delete(rows);
	thread_summary__delete(summary);
	return ret ? error__nomem(err) : 0;
}

static int summary_results__write_excerpt(struct summary_results *results,
					  const struct excerpt *excerpt, struct error *err)
{
	health__add(&results->health, &excerpt->health);
	if (results->has_profile)
		return summary_results__write_profile(results, excerpt, err);
	if (results->format != FORMAT_CHROME)
		return summary_results__write_table(results, excerpt, err);
	thread_chrome__end(&results->chrome, &excerpt->health);
	return 0;
}

int summary_results__write(struct summary_results *results, struct session *session,
			   struct error *err)
{
	struct excerpt excerpt;
	int ret =
		session__query_next(session, &results->mark, (struct history_query){}, &excerpt, err) ?:
			summary_results__write_excerpt(results, &excerpt, err);

	excerpt__exit(&excerpt);
	return ret;
}
