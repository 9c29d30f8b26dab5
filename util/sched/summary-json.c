// SPDX-License-Identifier: GPL-2.0
#include "util/sched/summary-writer.h"

#include "util/sched/interrupts-writer.h"

static void write_id(struct json *json, const struct thread_id *id)
{
	char buf[THREAD_NAME_SIZE];

	json__s64(json, "pid", id->pid);
	json__s64(json, "tid", id->tid);
	json__string(json, "name", thread_id__label(id, buf));
}

static void write_waker(struct json *json, const struct thread_waker *waker)
{
	json__begin_object(json, NULL);
	write_id(json, &waker->who);
	json__string(json, "reason", thread_state__name(waker->state));
	json__u64(json, "count", waker->count);
	json__u64(json, "blocked_ns", waker->blocked_ns);
	json__end_object(json);
}

static void write_times(struct json *json, const u64 ns[NR_THREAD_TIMES])
{
	u64 total = 0;

	for (int state = 0; state < NR_THREAD_STATES; state++)
		total += ns[state];
	json__u64(json, "total_ns", total);
	json__u64(json, "exec_ns", ns[THREAD_RUNNING]);
	json__u64(json, "sched_wait_ns", ns[THREAD_RUNNABLE]);
	json__begin_object(json, "block_ns");
	for (int state = THREAD_LOCK; state <= THREAD_OTHER; state++)
		json__u64(json, thread_state__name(state), ns[state]);
	json__end_object(json);
	json__u64(json, "unknown_ns", ns[THREAD_UNKNOWN]);
	json__u64(json, "syscall_ns", ns[THREAD_SYSCALL]);
}

static void write_details(struct json *json, const u64 ns[NR_WAIT_DETAILS])
{
	json__begin_object(json, "detail_ns");
	for (int detail = 0; detail < NR_WAIT_DETAILS; detail++)
		if (ns[detail])
			json__u64(json, wait_detail__name(detail), ns[detail]);
	json__end_object(json);
}

static void write_branch(struct json *json, const struct thread_summary *summary,
			 const struct row_branch *branch)
{
	json__u64(json, "depth", branch->depth);
	json__u64(json, "processes", branch->nr_processes);
	json__begin_object(json, "self");
	write_times(json, branch->own_ns);
	json__interrupt_ns(json, &summary->interrupts, branch->own_interrupt_ns);
	json__end_object(json);
}

static void write_row(struct json *json, const struct thread_summary *summary,
		      const struct thread_row *row)
{
	json__begin_object(json, NULL);
	write_id(json, &row->id);
	if (row->process.ppid > 0)
		json__s64(json, "ppid", row->process.ppid);
	else
		json__raw(json, "ppid", "null");
	json__string(json, "cmdline", row->process.cmdline);
	json__u64(json, "start_ns", row->start_ns);
	json__u64(json, "end_ns", row->end_ns);
	write_times(json, row->ns);
	write_details(json, row->detail_ns);
	json__interrupt_times(json, &summary->interrupts, &row->interrupts);
	if (summary->is_tree)
		write_branch(json, summary, &row->branch);
	json__u64(json, "count", row->nr_threads);
	json__bool(json, "exited", row->exited);
	json__u64(json, "switches", row->switches);
	json__u64(json, "max_latency_ns", row->max_latency_ns);
	json__begin_array(json, "wakers");
	array__for_each(waker, &row->wakers)
		write_waker(json, waker);
	json__end_array(json);
	json__end_object(json);
}

static void write_delays(struct json *json, const struct sched_delays *delays)
{
	json__begin_array(json, "worst");
	for (const struct sched_delay *delay = delays->worst; delay < delays->worst + delays->nr;
	     delay++) {
		json__begin_object(json, NULL);
		write_id(json, &delay->thread);
		json__u64(json, "start_ns", delay->end - delay->ns);
		json__u64(json, "end_ns", delay->end);
		json__u64(json, "ns", delay->ns);
		json__end_object(json);
	}
	json__end_array(json);
}

static void write_latency(struct json *json, const struct latency *latency,
			  const struct sched_delays *delays)
{
	json__begin_object(json, "sched_latency");
	json__u64(json, "count", latency->count);
	json__u64(json, "p50_ns", latency__percentile(latency, 50));
	json__u64(json, "p99_ns", latency__percentile(latency, 99));
	json__u64(json, "max_ns", latency->max);
	write_delays(json, delays);
	json__begin_array(json, "histogram");
	for (unsigned int power = 0; power < 64; power++) {
		u64 count = latency__octave(latency, power);

		if (!count)
			continue;
		json__begin_object(json, NULL);
		json__u64(json, "from_ns", power ? 1ULL << power : 0);
		json__u64(json, "count", count);
		json__end_object(json);
	}
	json__end_array(json);
	json__end_object(json);
}

void thread_summary__write_json(const struct thread_summary *summary, FILE *out)
{
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__begin_array(&json, "threads");
	array__for_each(row, &summary->rows)
		write_row(&json, summary, *row);
	json__end_array(&json);
	write_latency(&json, &summary->latency, &summary->delays);
	json__cpu_interrupts(&json, &summary->interrupts);
	json__extent(&json, &summary->extent);
	json__u64(&json, "duration_ns", summary->duration_ns);
	json__health(&json, &summary->health);
	json__end_object(&json);
}
