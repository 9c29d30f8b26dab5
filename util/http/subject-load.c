// SPDX-License-Identifier: GPL-2.0
/* Reads each kind of recording into a subject. */
#include <fcntl.h>
#include <unistd.h>

#include "util/chrome/report.h"
#include "util/http/subject.h"
#include "util/profile/writer/hists-writer.h"

static int subject__load_go(struct subject *subject, struct input *in, struct error *err)
{
	const struct go_trace_options options = { .summary = true, .profiles = true };

	subject->kind = "Go trace";
	subject->expected = PARTS_OF_WAITS | 1U << PART_GOROUTINES;
	subject->go = go_trace__load(in, &options, subject->options.notes, err);
	if (!subject->go)
		return error__code(err);
	subject->status.elapsed_ns = go_trace__summary(subject->go)->duration_ns;
	subject->status.health = go_trace__summary(subject->go)->health;
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		if (stretch__add_profile(&subject->total, kind,
					 go_trace__profile(subject->go, kind)))
			return error__nomem(err);
	return 0;
}

static int subject__load_chrome(struct subject *subject, struct input *in, struct error *err)
{
	struct chrome_trace *trace = &subject->chrome;
	const struct timeline_filter all = {};
	struct timeline_report report;
	struct profile *slices;
	int ret;

	subject->kind = "Chrome trace";
	subject->expected = 1U << PART_SLICES | 1U << PART_TIMELINE | 1U << PART_MEMORY;
	if (chrome_trace__load(trace, in, CHROME_TRACE_TIMELINE | CHROME_TRACE_DUMPS,
			       subject->options.notes, err))
		return error__code(err);
	subject->status.elapsed_ns = (u64)trace->timeline->end - trace->timeline->start;
	subject->status.health = trace->health;

	slices = subject->total.profiles[PART_SLICES] = timeline_report__new_stacks();
	if (!slices)
		return error__nomem(err);
	profile__info(slices)->health = trace->health;
	ret = timeline_report__init(&report, trace->timeline, &all, slices);
	timeline_report__exit(&report);
	return ret ? error__nomem(err) : 0;
}

static int subject__take_event(struct subject *subject, struct hists *hists, const char *name,
			       struct error *err)
{
	int event = hists__first_event(hists, name, err);
	struct profile *profile;

	if (event < 0)
		return event;
	if (!hists__nr_events(hists)) {
		error__set(err, -ENODATA, "the recording has no events");
		return error__fix(err, "Record it again with perf record.");
	}
	profile = hists__profile(hists, event);
	profile__info(profile)->health = subject->status.health;
	subject->status.elapsed_ns = profile__info(profile)->duration_ns;
	return stretch__add_profile(&subject->total, PART_CPU, profile) ? error__nomem(err) : 0;
}

static int subject__load_samples(struct subject *subject, struct input *in, const char *event,
				 struct error *err)
{
	struct profiler_options options = collector_options__for_profiler(&subject->options);
	struct profiler *profiler = profiler__replay(in, &options, err);
	struct profiler_status status;
	int ret;

	if (!profiler)
		return error__code(err);
	profiler__status(profiler, &status);
	subject->status.samples = status.samples;
	subject->status.health = status.health;
	ret = subject__take_event(subject, profiler__lock(profiler), event, err);
	profiler__unlock(profiler);
	profiler__delete(profiler);
	return ret;
}

static int subject__load_threads(struct subject *subject, struct input *in, struct error *err)
{
	struct summarizer_options options = collector_options__for_summarizer(&subject->options);
	struct summarizer *summarizer = summarizer__replay(in, &options, err);
	struct thread_summary *summary;

	if (!summarizer)
		return error__code(err);
	summary = summarizer__snapshot(summarizer, SNAPSHOT_STACKS, err);
	summarizer__delete(summarizer);
	if (!summary)
		return error__code(err);
	if (stretch__take_threads(&subject->total, summary) ||
	    process_times__add(&subject->processes, summary))
		return error__nomem(err);
	return 0;
}

static int subject__load_trace_dat(struct subject *subject, struct input *in, struct error *err)
{
	subject->kind = "trace.dat";
	subject->expected = PARTS_OF_THREADS;
	if (subject__load_threads(subject, in, err))
		return error__code(err);
	subject->status.elapsed_ns = subject->total.threads->duration_ns;
	subject->status.health = subject->total.threads->health;
	return 0;
}

/* A second input on the content of the seekable @fd, from its start. */
static struct input *read_again(int fd, const char *name, struct error *err)
{
	int copy = lseek(fd, 0, SEEK_SET) ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (copy >= 0)
		return input__from_fd(copy, name, err);
	error__errno(err, "cannot read %s a second time", name);
	return NULL;
}

/* Samples and threads take a pass each. The samples are served even without the threads. */
static int subject__load_perf_data(struct subject *subject, struct input *in, const char *event,
				   struct error *no_threads, struct error *err)
{
	u64 size;
	int fd = input__seekable(in, &size, err);
	struct error refusal;
	struct input *again;

	subject->kind = "perf.data";
	subject->expected = 1U << PART_CPU | PARTS_OF_THREADS;
	if (fd < 0 || subject__load_samples(subject, in, event, err))
		return error__code(err);
	if (!(subject->options.parts & 1U << PART_THREADS))
		return 0;
	again = read_again(fd, input__name(in), err);
	if (!again)
		return error__code(err);
	if (subject__load_threads(subject, again, &refusal))
		*no_threads = refusal;
	input__close(again);
	return no_threads->code == -ENOMEM ? error__nomem(err) : 0;
}

int subject__load(struct subject *subject, struct input *in, enum source_kind kind,
		  const char *event, struct error *err)
{
	struct error no_threads = {};
	int ret;

	snprintf(subject->source, sizeof(subject->source), "%s", input__name(in));
	subject->status.ended = true;
	if (kind == SOURCE_GO_TRACE)
		ret = subject__load_go(subject, in, err);
	else if (kind == SOURCE_CHROME_TRACE)
		ret = subject__load_chrome(subject, in, err);
	else if (kind == SOURCE_TRACE_DAT)
		ret = subject__load_trace_dat(subject, in, err);
	else
		ret = subject__load_perf_data(subject, in, event, &no_threads, err);
	subject__explain(subject, &no_threads);
	return ret;
}
