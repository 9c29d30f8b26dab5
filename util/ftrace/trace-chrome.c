// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/trace-chrome.h"

#include <errno.h>
#include <linux/kernel.h>

#include "util/ftrace/calls.h"
#include "util/ftrace/trace-json.h"

/* Above every real pid. */
#define CPUS_PID (1 << 23)
/* Perfetto mixes up threads of different processes that share a tid, and tid 0 with others. */
#define CPU_TID(cpu) (CPUS_PID + (s64)(cpu))
#define IDLE_TID(cpu) (2LL * CPUS_PID + (s64)(cpu))

struct cpu_track {
	u64 since;
	s32 pid; /* 0 if it is idle, or not known */
};

void trace_chrome__begin(struct trace_chrome *chrome, FILE *out, struct trace_catalog *catalog,
			 struct trace_printer *printer)
{
	*chrome = (struct trace_chrome){
		.catalog = catalog,
		.printer = printer,
		.sched_switch = trace_catalog__find(catalog, "sched:sched_switch"),
		.cpus = INTERN_INIT(struct cpu_track),
	};
	if (chrome->sched_switch)
		chrome->next_pid = tracepoint__field(chrome->sched_switch->event, "next_pid");
	chrome_writer__begin(&chrome->writer, out);
}

/* A slice needs both of its switches: a loss or a filter may have taken one. */
static void trace_chrome__switch(struct trace_chrome *chrome, struct cpu_track *track,
				 const struct trace_record *record)
{
	struct chrome_mark mark = { record->comm, "sched", CPUS_PID, CPU_TID(record->cpu),
				    track->since };
	u64 next;

	if (track->pid && track->pid == record->pid && record->time >= track->since) {
		chrome_writer__slice(&chrome->writer, &mark, record->time - track->since);
		json__s64(chrome_writer__args(&chrome->writer), "pid", record->pid);
	}
	tracepoint_field__number(&chrome->next_pid, record->data, record->size, &next);
	*track = (struct cpu_track){ .since = record->time, .pid = next };
}

/* The times of the two records nest for certain. The duration is from another clock. */
static int trace_chrome__return(struct trace_chrome *chrome, const struct trace_record *record)
{
	const struct trace_call *call = record->call;
	u64 ns = call->entry_time ? record->time - min(call->entry_time, record->time) :
				    min(call->duration_ns, record->time);
	struct chrome_mark mark = { call->function->name, "function", record->pid ?: CPUS_PID,
				    record->pid ?: IDLE_TID(record->cpu), record->time - ns };

	if ((record->pid ?
		     intern__add(&chrome->threads, &record->pid, sizeof(record->pid), NULL) :
		     intern__add(&chrome->idlers, &record->cpu, sizeof(record->cpu), NULL)) < 0)
		return -ENOMEM;
	chrome_writer__slice(&chrome->writer, &mark, ns);
	return 0;
}

int trace_chrome__record(struct trace_chrome *chrome, const struct trace_record *record)
{
	const struct trace_format *format = record->format;
	struct chrome_mark mark = { TRACE_LOSS_EVENT, "xtop", CPUS_PID, CPU_TID(record->cpu),
				    record->time };
	struct json *args;

	if (record->call && record->call->kind != CALL_SEEN)
		return record->call->kind == CALL_RETURN ? trace_chrome__return(chrome, record) : 0;
	if (!format || format == chrome->sched_switch) {
		struct cpu_track *track = intern__get(&chrome->cpus, &record->cpu,
						      sizeof(record->cpu));

		if (!track)
			return -ENOMEM;
		if (format)
			trace_chrome__switch(chrome, track, record);
		else
			track->pid = 0;
	}
	if (format) {
		if (intern__add(&chrome->threads, &record->pid, sizeof(record->pid), NULL) < 0)
			return -ENOMEM;
		mark = (struct chrome_mark){ format->event->name, format->event->system,
					     record->pid, record->pid, record->time };
	}
	chrome_writer__instant(&chrome->writer, &mark);
	args = chrome_writer__args(&chrome->writer);
	json__u64(args, "common_cpu", record->cpu);
	if (record->call) {
		json__string(args, "function", record->call->function->name);
		json__string(args, "caller", record->call->caller->name);
	}
	json__trace_fields(args, record, chrome->printer);
	return 0;
}

static void trace_chrome__name_tracks(struct trace_chrome *chrome, const struct intern *cpus,
				      const char *prefix, s64 first_tid)
{
	for (u32 i = 0; i < intern__nr(cpus); i++) {
		u32 cpu = *(const u32 *)intern__key(cpus, i);
		char name[sizeof("idle 4294967295")];

		snprintf(name, sizeof(name), "%s %u", prefix, cpu);
		chrome_writer__thread_name(&chrome->writer, CPUS_PID, first_tid + cpu, name);
	}
}

void trace_chrome__end(struct trace_chrome *chrome, const struct health *health)
{
	for (u32 i = 0; i < intern__nr(&chrome->threads); i++) {
		s32 pid = *(const s32 *)intern__key(&chrome->threads, i);
		const char *name = trace_comms__name(&chrome->catalog->comms, pid);

		chrome_writer__process_name(&chrome->writer, pid, name);
		chrome_writer__thread_name(&chrome->writer, pid, pid, name);
	}
	if (intern__nr(&chrome->cpus) || intern__nr(&chrome->idlers))
		chrome_writer__process_name(&chrome->writer, CPUS_PID, "CPUs");
	trace_chrome__name_tracks(chrome, &chrome->cpus, "CPU", CPU_TID(0));
	trace_chrome__name_tracks(chrome, &chrome->idlers, "idle", IDLE_TID(0));
	chrome_writer__end(&chrome->writer, health);
	intern__exit(&chrome->threads);
	intern__exit(&chrome->idlers);
	intern__exit(&chrome->cpus);
}
