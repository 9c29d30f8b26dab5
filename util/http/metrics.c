// SPDX-License-Identifier: GPL-2.0
#include "util/http/metrics.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#define THREAD_SECONDS "xtop_thread_seconds_total"

void metrics__init(struct metrics *metrics, struct session *session)
{
	*metrics = (struct metrics){ .session = session, .lock = PTHREAD_MUTEX_INITIALIZER };
	process_times__init(&metrics->processes);
}

void metrics__exit(struct metrics *metrics)
{
	process_times__exit(&metrics->processes);
}

static int metrics__count_until(struct metrics *metrics, u64 now, struct error *err)
{
	const struct history_query next = { .from = metrics->mark,
					    .to = now,
					    .kinds = WEIGHTS_OF_THREADS,
					    .no_stacks = true };
	struct thread_summary *table = NULL;
	struct excerpt excerpt;
	int ret = session__query(metrics->session, &next, &excerpt, err);

	if (!ret)
		table = excerpt__table(&excerpt, &(struct thread_choice){}, 0);
	if (!ret && (!table || process_times__add(&metrics->processes, table)))
		ret = error__nomem(err);
	thread_summary__delete(table);
	excerpt__exit(&excerpt);
	return ret;
}

int metrics__update(struct metrics *metrics, struct error *err)
{
	u64 now, spent;
	int ret = 0;

	if (!metrics->counts_threads)
		return 0;
	if (session__mark(metrics->session, &now, err))
		return error__code(err);
	pthread_mutex_lock(&metrics->lock);
	spent = min(now, metrics->mark);
	if (now > metrics->mark) {
		ret = metrics__count_until(metrics, now, err);
		metrics->mark = now;
	}
	pthread_mutex_unlock(&metrics->lock);
	session__unmark(metrics->session, spent);
	return ret;
}

static void describe(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_metric(FILE *out, const char *name, const char *type, u64 value, const char *help)
{
	describe(out, name, type, help);
	fprintf(out, "%s %" PRIu64 "\n", name, value);
}

static void write_seconds(FILE *out, const char *name, u64 ns, const char *help)
{
	describe(out, name, "counter", help);
	fprintf(out, "%s %" PRIu64 ".%09" PRIu64 "\n", name, (u64)(ns / NSEC_PER_SEC),
		(u64)(ns % NSEC_PER_SEC));
}

static void write_share(FILE *out, const char *name, double share, const char *help)
{
	describe(out, name, "gauge", help);
	fprintf(out, "%s %.6g\n", name, share);
}

static void write_tracing(FILE *out, const struct health *health)
{
	const u64 *ns = health->tracing;

	write_share(out, "xtop_coverage_ratio", health__coverage(health, TRACING_SHED),
		    "The share of the run in which waits were traced.");
	write_share(
		out, "xtop_overhead_ratio", health__overhead(health),
		"What tracing waits has cost the target, as an estimated share of its CPU time.");
	write_seconds(out, "xtop_shed_seconds_total", ns[TRACING_SHED],
		      "Time in which waits were not traced, to keep within --overhead.");
	write_seconds(out, "xtop_stacks_shed_seconds_total", ns[TRACING_NO_STACKS],
		      "Time in which most or all stacks of waits were left out.");
	write_seconds(out, "xtop_syscalls_shed_seconds_total", ns[TRACING_NO_SYSCALLS],
		      "Time in which syscalls were not timed.");
	write_seconds(out, "xtop_overhead_seconds_total", ns[TRACING_COST],
		      "CPU time that tracing waits has taken from the target, as estimated.");
}

/* @name is safe text, and so has no newline. */
static void write_process(FILE *out, const char *name, const struct state_times *times)
{
	for (int state = 0; state < NR_THREAD_STATES; state++) {
		fputs(THREAD_SECONDS "{process=\"", out);
		for (const char *pos = name; *pos; pos++) {
			if (*pos == '\\' || *pos == '"')
				putc('\\', out);
			putc(*pos, out);
		}
		fprintf(out, "\",state=\"%s\"} %" PRIu64 ".%09" PRIu64 "\n",
			thread_state__name(state), (u64)(times->ns[state] / NSEC_PER_SEC),
			(u64)(times->ns[state] % NSEC_PER_SEC));
	}
}

int metrics__write(struct metrics *metrics, u32 nr_windows, FILE *out, struct error *err)
{
	/* What is queued is only of interest before the update has emptied the queue. */
	u64 queued_bytes = session__status(metrics->session).queued_bytes;
	const struct intern *names = &metrics->processes.names;
	struct session_status status;

	if (metrics->counts_threads ? metrics__update(metrics, err) :
				      session__sync(metrics->session, NULL, err))
		return error__code(err);
	status = session__status(metrics->session);
	write_metric(out, "xtop_samples_total", "counter", status.samples, "CPU samples taken.");
	write_metric(out, "xtop_lost_events_total", "counter", status.health.lost,
		     "Events that the kernel lost.");
	write_metric(out, "xtop_dropped_events_total", "counter", status.health.dropped,
		     "Events that xtop threw away.");
	write_metric(out, "xtop_late_events_total", "counter", status.health.late,
		     "Events that were delivered out of order.");
	write_metric(out, "xtop_queue_depth_bytes", "gauge", queued_bytes,
		     "CPU samples that are read from the kernel and not yet counted.");
	write_metric(out, "xtop_open_windows", "gauge", nr_windows,
		     "Requests with seconds= that are being recorded.");
	write_metric(out, "xtop_history_bytes", "gauge", status.history_bytes,
		     "Memory that the history of the run takes.");
	write_metric(out, "xtop_history_full_total", "counter", status.times_full,
		     "Times that the history has reached its bound, and made room.");
	write_metric(out, "xtop_sampling", "gauge", !status.ended,
		     "1 while a live run goes on, else 0.");
	if (health__has_tracing(&status.health))
		write_tracing(out, &status.health);

	pthread_mutex_lock(&metrics->lock);
	if (intern__nr(names))
		describe(out, THREAD_SECONDS, "counter",
			 "Wall time of threads, by the name of their process and their state.");
	for (u32 id = 0; id < intern__nr(names); id++)
		write_process(out, intern__key(names, id), intern__value(names, id));
	pthread_mutex_unlock(&metrics->lock);
	return 0;
}
