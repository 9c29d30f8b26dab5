// SPDX-License-Identifier: GPL-2.0
#include "util/ui/summary-results.h"

#include "util/profile/writer/profile-writer.h"

#define STACK_MEMORY ((size_t)256 << 20)

struct summarizer_options summary_results__begin(struct summary_results *results)
{
	struct summarizer_options options = {
		.stacks = results->has_profile ? wait_kind__thread_states(results->profile) : 0,
		.lines = results->format == FORMAT_PPROF,
		.stack_memory = STACK_MEMORY,
	};

	if (results->format == FORMAT_CHROME) {
		results->spans = thread_chrome__begin(&results->chrome, results->out);
		options.spans = &results->spans;
	}
	return options;
}

void summary_results__exit(struct summary_results *results)
{
	thread_chrome__end(&results->chrome, NULL);
}

static int summary_results__write_profile(const struct summary_results *results,
					  const struct thread_summary *summary, struct error *err)
{
	struct profile *profile = thread_summary__profile(summary, results->profile, NULL);
	int ret;

	if (!profile)
		return error__nomem(err);
	ret = profile__write(profile, results->format, results->out, err);
	profile__delete(profile);
	return ret;
}

static int summary_results__write_table(const struct summary_results *results,
					const struct thread_summary *summary, struct error *err)
{
	struct thread_summary *rows = thread_summary__group(summary, results->grouping);
	int ret = rows ? 0 : -ENOMEM;

	if (rows && results->format == FORMAT_JSON)
		thread_summary__write_json(rows, NULL, results->out);
	else if (rows)
		ret = thread_summary__write_text(rows, results->out);
	thread_summary__delete(rows);
	return ret ? error__nomem(err) : 0;
}

int summary_results__write(struct summary_results *results, struct summarizer *summarizer,
			   struct error *err)
{
	struct thread_summary *summary = summarizer__snapshot(summarizer, SNAPSHOT_DRAIN, err);
	int ret = 0;

	if (!summary)
		return error__code(err);
	health__add(&results->health, &summary->health);
	if (results->has_profile)
		ret = summary_results__write_profile(results, summary, err);
	else if (results->format == FORMAT_CHROME)
		thread_chrome__end(&results->chrome, &summary->health);
	else
		ret = summary_results__write_table(results, summary, err);
	thread_summary__delete(summary);
	return ret;
}
