// SPDX-License-Identifier: GPL-2.0
#include "util/session/survey.h"

#include "util/event/off-cpu.h"
#include "util/go/trace.h"
#include "util/perf/data/perf-data.h"

static int scan_records(struct perf_data *data, struct extent *whole, struct error *err)
{
	struct extent samples = {}, others = {};
	struct perf_data_record record;
	int ret;

	while ((ret = perf_data__next(data, &record, err)) > 0)
		if (record.time < OFF_CPU_TOTALS_TIME)
			extent__add_time(record.event->header.type == PERF_RECORD_SAMPLE ?
						 &samples :
						 &others,
					 record.time);
	*whole = samples.end_ns ? samples : others;
	return ret;
}

int survey__perf_data(struct input *in, struct extent *whole, struct error *err)
{
	struct perf_data *data = input__rewind(in, err) ? NULL : perf_data__open(in, NULL, err);
	const struct perf_env *env;
	int ret = 0;

	if (!data)
		return error__code(err);
	env = &perf_data__evlist(data)->env;
	*whole = (struct extent){ .start_ns = env->first_sample_time,
				  .end_ns = env->last_sample_time };
	if (!whole->start_ns || whole->start_ns > whole->end_ns ||
	    whole->end_ns >= OFF_CPU_TOTALS_TIME)
		ret = scan_records(data, whole, err);
	perf_data__close(data);
	return ret ?: input__rewind(in, err);
}

static int take_time(const struct trace_record *record, void *whole,
		     struct error *err __maybe_unused)
{
	extent__add_time(whole, record->time);
	return 0;
}

int survey__trace_dat(struct input *in, const struct trace_reader_options *options,
		      struct extent *whole, struct error *err)
{
	const struct trace_reader_options all = { .plugins = options->plugins,
						  .instance = options->instance,
						  .needs_ns = true };
	struct trace_reader *reader = trace_reader__open_file(in, &all, err);
	int ret;

	if (!reader)
		return error__code(err);
	*whole = (struct extent){};
	ret = trace_reader__read(reader, UINT64_MAX, take_time, whole, err);
	trace_reader__close(reader);
	return ret < 0 ? ret : input__rewind(in, err);
}

int survey__go_trace(struct input *in, struct extent *whole, struct error *err)
{
	static const struct go_trace_options nothing;
	struct go_trace *trace = input__rewind(in, err) ? NULL :
							  go_trace__load(in, &nothing, NULL, err);

	if (!trace)
		return error__code(err);
	*whole = go_trace__summary(trace)->extent;
	go_trace__delete(trace);
	return input__rewind(in, err);
}
