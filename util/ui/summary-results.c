// SPDX-License-Identifier: GPL-2.0
#include "util/ui/summary-results.h"

#include <inttypes.h>

#include "util/base/text.h"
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
			      .default_frequency = WALL_FREQUENCY },
	};

	results->waits.stacks = results->has_profile ? wait_kind__thread_states(results->profile) :
						       0;
	if (results->locks) {
		results->waits.stacks = 1U << THREAD_LOCK;
		results->waits.locks = true;
		options.history.locks = results->locks;
		options.hists.lines = results->format == FORMAT_TEXT;
		return options;
	}
	if (!results->has_profile && results->format != FORMAT_CHROME) {
		options.processes = PROCESSES_ALL;
		results->waits.interrupts = true;
	}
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

/* Finds the keys of the idle threads that would bury the others, and their wall time. */
static int find_idle(const struct excerpt *excerpt, struct idmap *keys, u64 *ns)
{
	struct thread_summary *table = excerpt__table(excerpt, &(struct thread_choice){}, 0);
	size_t nr = table ? thread_summary__nr_to_fold(table) : 0;
	int ret = table ? 0 : -ENOMEM;

	for (size_t i = 0; !ret && nr && nr < table->rows.nr && i < table->rows.nr; i++) {
		const struct thread_row *row = table->rows.items[i];

		if (row->id.tid < 0 || !thread_summary__is_idle(table, row))
			continue;
		*ns += thread_row__total(row);
		ret = idmap__set_index(keys, row->key, 0);
	}
	thread_summary__delete(table);
	return ret;
}

static int summary_results__write_profile(const struct summary_results *results,
					  const struct excerpt *excerpt, struct error *err)
{
	struct idmap idle = {};
	const struct profile_request request = { .threads.except = &idle,
						 .stack_memory = STACK_MEMORY };
	struct profile *profile = NULL;
	u64 idle_ns = 0;
	int ret;

	if (results->format != FORMAT_TEXT || results->show_idle ||
	    !find_idle(excerpt, &idle, &idle_ns))
		profile = excerpt__profile(excerpt, results->profile, &request);
	ret = profile ? profile__write(profile, results->format, results->out, err) :
			error__nomem(err);
	if (!ret && idle.nr)
		fprintf(results->out,
			"\nLeft out: %zu idle threads with %s of wall time (--show-idle counts them)\n",
			idle.nr, text__duration(idle_ns).text);
	profile__delete(profile);
	idmap__exit(&idle);
	return ret;
}

static struct thread_summary *summary_results__rows(const struct summary_results *results,
						    const struct thread_summary *threads)
{
	struct thread_summary *rows;

	if (results->as_tree)
		return thread_summary__tree(threads, &results->order);
	rows = thread_summary__group(threads, results->grouping);
	if (rows && (results->order.nr || results->format != FORMAT_JSON))
		thread_summary__sort_by(rows, &results->order);
	return rows;
}

static int summary_results__write_table(const struct summary_results *results,
					struct session *session, const struct excerpt *excerpt,
					struct error *err)
{
	struct thread_summary *threads = session__table(session, excerpt, &(struct thread_choice){},
							0);
	struct thread_summary *rows = threads ? summary_results__rows(results, threads) : NULL;
	int ret = rows ? 0 : -ENOMEM;

	if (rows && results->format == FORMAT_JSON)
		thread_summary__write_json(rows, results->out);
	else if (rows)
		ret = thread_summary__write_text(rows, results->show_idle, results->out);
	thread_summary__delete(rows);
	thread_summary__delete(threads);
	return ret ? error__nomem(err) : 0;
}

static int summary_results__write_locks(const struct summary_results *results,
					const struct excerpt *excerpt)
{
	struct locks *locks = results->locks;

	locks->extent = excerpt__waits_extent(excerpt);
	locks->health = excerpt->health;
	locks__sort(locks);
	if (results->format == FORMAT_JSON)
		locks__write_json(locks, results->out);
	else
		locks__write_text(locks, results->out);
	return 0;
}

static int summary_results__write_excerpt(struct summary_results *results, struct session *session,
					  const struct excerpt *excerpt, struct error *err)
{
	health__add(&results->health, &excerpt->health);
	if (results->locks)
		return summary_results__write_locks(results, excerpt);
	if (results->has_profile)
		return summary_results__write_profile(results, excerpt, err);
	if (results->format != FORMAT_CHROME)
		return summary_results__write_table(results, session, excerpt, err);
	thread_chrome__end(&results->chrome, &excerpt->health);
	return 0;
}

int summary_results__write(struct summary_results *results, struct session *session,
			   struct error *err)
{
	struct excerpt excerpt;
	int ret =
		session__query_next(session, &results->mark, (struct history_query){}, &excerpt, err) ?:
			summary_results__write_excerpt(results, session, &excerpt, err);

	excerpt__exit(&excerpt);
	return ret;
}
