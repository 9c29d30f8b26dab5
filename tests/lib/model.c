// SPDX-License-Identifier: GPL-2.0
#include "tests/lib/model.h"

#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PERIOD 10

static void check(bool ok)
{
	if (!ok)
		abort();
}

static void model__cut(struct model *model)
{
	check(!sampler__close_tally(model->sampler) &&
	      !hists__add(model->hists, model->sink.tally));
	tally__delete(model->sink.tally);
	model->sink.tally = tally__new();
	check(model->sink.tally);
}

static int model__cut_if_full(struct sample_sink *sink, struct error *err __maybe_unused)
{
	if (tally__is_full(sink->tally))
		model__cut(container_of(sink, struct model, sink));
	return 0;
}

void model__init(struct model *model, const char *sort, struct hists_options options, u32 max_stack)
{
	const struct perf_event_attr attr = { .sample_type = PERF_SAMPLE_IP |
							     PERF_SAMPLE_CALLCHAIN };
	const struct sampler_options sampler = { .max_stack = max_stack };
	struct error err;

	*model = (struct model){ .sink = { .tally = tally__new(), .check = model__cut_if_full },
				 .evlist = evlist__new() };
	check(model->evlist && evlist__add(model->evlist, &attr, "ticks"));
	check(!sort_order__parse(&options.sort, sort, &err));
	model->notes = notes__new();
	model->machine = machine__new(model->evlist, &model->symbols, model->notes);
	model->hists = hists__new(&options);
	model->sampler = sampler__new(model->machine, model->evlist, &sampler, &options.sort,
				      &model->sink);
	check(model->notes && model->machine && model->hists && model->sampler);
}

void model__exit(struct model *model)
{
	sampler__delete(model->sampler);
	tally__delete(model->sink.tally);
	hists__delete(model->hists);
	machine__delete(model->machine);
	evlist__delete(model->evlist);
	notes__delete(model->notes);
}

static void model__deliver(struct model *model, const union perf_event *record,
			   const struct perf_sample *sample)
{
	struct analysis *analysis = sampler__analysis(model->sampler);
	struct error err;

	check(!machine__process(model->machine, record, sample));
	check(!analysis->event(analysis, record, sample, &err));
}

void model__comm(struct model *model, s32 pid, s32 tid, const char *comm, bool exec)
{
	union perf_event record = { .comm = { .pid = pid, .tid = tid } };

	record.header = (struct perf_event_header){ PERF_RECORD_COMM,
						    exec ? PERF_RECORD_MISC_COMM_EXEC : 0,
						    sizeof(record.comm) };
	snprintf(record.comm.comm, sizeof(record.comm.comm), "%s", comm);
	model__deliver(model, &record, &(struct perf_sample){});
}

static void model__task(struct model *model, u32 type, s32 ppid, s32 pid, s32 tid)
{
	union perf_event record = {
		.fork = { .pid = pid, .tid = tid, .ppid = ppid, .ptid = ppid, .time = model->time }
	};

	record.header = (struct perf_event_header){ type, 0, sizeof(record.fork) };
	model__deliver(model, &record, &(struct perf_sample){});
}

void model__fork(struct model *model, s32 ppid, s32 pid, s32 tid)
{
	model__task(model, PERF_RECORD_FORK, ppid, pid, tid);
}

void model__exit_thread(struct model *model, s32 pid, s32 tid)
{
	model__task(model, PERF_RECORD_EXIT, pid, pid, tid);
}

void model__mmap(struct model *model, s32 pid, u64 start, u64 size, const char *path)
{
	union perf_event record = {
		.mmap = { .pid = pid, .tid = pid, .start = start, .len = size }
	};

	record.header = (struct perf_event_header){ PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
						    sizeof(record.mmap) };
	snprintf(record.mmap.filename, sizeof(record.mmap.filename), "/nonexistent/%s", path);
	model__deliver(model, &record, &(struct perf_sample){});
}

static void model__sample_in(struct model *model, bool kernel, s32 pid, s32 tid, const u64 *ips)
{
	static const union perf_event record = { .header = { PERF_RECORD_SAMPLE, 0,
							     sizeof(record.header) } };
	static u64 chain[4096];
	struct perf_sample sample = {
		.evsel = model->evlist->evsels.items[0],
		.ip = ips[0],
		.period = PERIOD,
		.pid = pid,
		.tid = tid,
		.cpumode = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.callchain = chain,
		.nr_callchain = 1,
	};

	chain[0] = kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	while (*ips)
		chain[sample.nr_callchain++] = *ips++;
	model__deliver(model, &record, &sample);
}

void model__sample(struct model *model, s32 pid, s32 tid, const u64 *ips)
{
	model__sample_in(model, false, pid, tid, ips);
}

void model__kernel_sample(struct model *model, s32 pid, s32 tid, u64 ip)
{
	model__sample_in(model, true, pid, tid, IPS(ip));
}

const char *model__rows(struct model *model)
{
	static char text[4096];
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct hists_view *view;
	struct hists_cell cell;

	text[0] = '\0';
	check(out);
	model__cut(model);
	view = hists__view(model->hists, 0);
	check(view);
	for (size_t i = 0; i < view->nr_rows; i++) {
		const struct hists_row *row = &view->rows[i];

		fputs(i ? ", " : "", out);
		for (u32 key = 0; key < view->sort.nr; key++)
			fprintf(out, "%s ", hists_row__cell(row, view->sort.keys[key], &cell));
		fprintf(out, "%d", (int)row->samples);
		if (view->has_children)
			fprintf(out, "/%d", (int)(row->children_period / PERIOD));
	}
	fclose(out);
	free(view);
	return text;
}
