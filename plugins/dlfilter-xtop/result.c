// SPDX-License-Identifier: GPL-2.0
#include "plugins/dlfilter-xtop/result.h"

#include <fcntl.h>
#include <unistd.h>

#include "util/output/messages.h"
#include "util/ui/results.h"
#include "util/ui/summary-results.h"

/* What else perf script prints, such as the errors of a hardware trace, goes to standard error. */
static int result__take_stdout(struct result *result, struct error *err)
{
	FILE *own = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");

	if (!own)
		return error__errno(err, "cannot write standard output");
	result->out.file = own;
	dup2(STDERR_FILENO, STDOUT_FILENO);
	return 0;
}

static int result__check_options(const struct result *result, struct error *err)
{
	const struct perf_options *perf = result->perf;

	if (perf->unmet)
		error__set(err, -EINVAL, "the result cannot follow perf script's %s", perf->unmet);
	else if (perf->max_stack && result->request->job == JOB_WAIT_PROFILE)
		error__set(err, -EINVAL, "--max-stack and -G cut the stacks of profile=cpu alone");
	else
		return 0;
	return error__fix(err, "Leave that option out.");
}

int result__init(struct result *result, const struct request *request,
		 const struct perf_options *perf, struct notes *notes, struct error *err)
{
	*result = (struct result){
		.request = request,
		.perf = perf,
		.notes = notes,
		.choice = choice__new(request->job == JOB_CPU_PROFILE),
	};
	if (!result->choice)
		return error__nomem(err);
	if (result__check_options(result, err) ||
	    outfile__open_by(&result->out, request->output, "--dlarg output=FILE", err))
		return error__code(err);
	if (result->out.file == stdout && (request->format & ~FORMAT_TEXT) &&
	    result__take_stdout(result, err))
		return error__code(err);
	if (request->format != FORMAT_PPROF || !isatty(fileno(result->out.file)))
		return 0;
	error__set(err, -EINVAL, "the output is a terminal, and pprof is binary");
	return error__fix(err, "Name a file with --dlarg output=FILE.");
}

void result__exit(struct result *result)
{
	outfile__discard(&result->out);
	choice__delete(result->choice);
}

static int result__write_summary(struct result *result, struct input *in, struct error *err)
{
	struct summary_results results = {
		.format = result->request->format,
		.has_profile = result->request->job == JOB_WAIT_PROFILE,
		.profile = result->request->wait_kind,
		.out = result->out.file,
	};
	struct session_options options = summary_results__begin(&results);
	struct session *session;
	int ret;

	options.symbols = &result->perf->symbols;
	options.notes = result->notes;
	options.gate = choice__settle(result->choice, result->notes);
	session = session__open(in, SOURCE_PERF_DATA, &options, err);
	ret = session ? summary_results__write(&results, session, err) : error__code(err);
	result->health = results.health;
	session__delete(session);
	summary_results__exit(&results);
	return ret;
}

static bool is_software(const struct perf_event_attr *attr, u64 config)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

static bool is_about_waits(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_TRACEPOINT ||
	       is_software(attr, PERF_COUNT_SW_CONTEXT_SWITCHES);
}

/* Names the event of a CPU profile where the recording has tracepoints as well. */
static int pick_cpu_event(const struct preamble *preamble, const char **event, struct error *err)
{
	const char *first = NULL;
	bool mixed = false;

	array__for_each(evsel, &preamble->evlist->evsels) {
		if (is_about_waits(&(*evsel)->attr))
			mixed = true;
		else if (!first && !is_software(&(*evsel)->attr, PERF_COUNT_SW_DUMMY))
			first = (*evsel)->name;
	}
	*event = mixed ? first : NULL;
	if (first)
		return 0;
	error__set(err, -ENODATA, "%s has no samples of CPU time", preamble->name);
	return error__fix(err, "Record them with: perf record -g -e cpu-clock -- COMMAND");
}

static int result__write_cpu_profile(struct result *result, const struct preamble *preamble,
				     struct input *in, struct error *err)
{
	const struct request *request = result->request;
	struct session_options options = {
		.samples = SAMPLES_IN_TABLE,
		.hists = { .children = true,
			   .inlines = result->perf->inlines,
			   .stack_memory = SESSION_REPLAY_STACK_MEMORY },
		.sampler.branches = !(request->format & FORMATS_OF_STACKS),
		.sampler.max_stack = result->perf->max_stack,
		.symbols = &result->perf->symbols,
		.gate = choice__settle(result->choice, result->notes),
		.notes = result->notes,
	};
	struct results results = {
		.style = { .format = request->format,
			   .event = request->event,
			   .trees = TREES_AUTO,
			   .tree.limit = HISTS_TREE_LIMIT },
		.out = &result->out,
		.notes = result->notes,
	};
	int ret;

	if ((!request->event && pick_cpu_event(preamble, &results.style.event, err)) ||
	    sort_order__parse(&options.hists.sort, SORT_DEFAULT, err))
		return error__code(err);
	hists_style__settle(&results.style, &options.hists);
	results.session = session__open(in, SOURCE_PERF_DATA, &options, err);
	ret = results.session ? results__write(&results, err) : error__code(err);
	result->health = results.shown.health;
	session__delete(results.session);
	return ret;
}

static int result__replay(struct result *result, const struct tap *tap,
			  const struct preamble *preamble, struct error *err)
{
	struct input *in;
	int ret;

	if (preamble->has_samples && !choice__saw_samples(result->choice)) {
		error__set(err, -ECANCELED, "perf script gave up before the first sample of %s",
			   preamble->name);
		return error__fix(err,
				  "Mend what it reported, or give the recording to perf xtop.");
	}
	in = tap__open(tap, err);
	if (!in)
		return error__code(err);
	ret = result->request->job == JOB_CPU_PROFILE ?
		      result__write_cpu_profile(result, preamble, in, err) :
		      result__write_summary(result, in, err);
	input__close(in);
	return ret;
}

int result__write(struct result *result, const struct tap *tap, struct error *err)
{
	struct preamble preamble;
	int ret = preamble__read(&preamble, tap, err) ?:
							result__replay(result, tap, &preamble, err);

	preamble__exit(&preamble);
	if (ret)
		return ret;
	if (choice__was_cut_short(result->choice)) {
		notes__add(result->notes, "perf script stopped early, and the result ends there");
		result->health.truncated = true;
	}
	health__note_loss(&result->health, result->notes);
	return outfile__commit(&result->out, err);
}
