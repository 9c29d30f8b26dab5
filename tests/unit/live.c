// SPDX-License-Identifier: GPL-2.0
/*
 * The live session, on the real kernel and a child of the test.
 * builds: asan tsan
 */
#include "util/event/private-records.h"
#include "util/session/live/live.h"

#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "tests/lib/harness.h"
#include "util/base/clock.h"
#include "util/base/pool.h"
#include "util/machine/callchain.h"
#include "util/machine/unwinding.h"
#include "util/session/pipeline.h"
#include "util/perf/live/twins.h"
#include "util/symbol/options.h"

#define MIB (1 << 20)

/* A session that samples each page fault of a shell script, in which $0 is the faults workload. */
struct run {
	struct analysis analysis;
	struct sampling_options sampling;
	struct symbol_options symbols;
	char faults[PATH_MAX];
	const char *argv[5];
	struct target *target;
	struct live *live;
	struct machine *machine;
	struct pipeline pipeline;
	struct error err;

	u64 nr[PERF_RECORD_MAX];
	u64 nr_private[XTOP_RECORD_LOST_WAITS - XTOP_RECORD_FIRST + 1];
	u64 latest;
	u64 backwards;
	u64 fail_at;
	int exec_seen; /* an eventfd */
};

static int run__event(struct analysis *analysis, const union perf_event *record,
		      const struct perf_sample *sample, struct error *err)
{
	struct run *run = (struct run *)analysis;

	if (record->header.type >= XTOP_RECORD_FIRST)
		run->nr_private[record->header.type - XTOP_RECORD_FIRST]++;
	else
		run->nr[record->header.type]++;
	if (sample->time) {
		run->backwards += sample->time < run->latest;
		run->latest = sample->time;
	}
	if (record->header.type == PERF_RECORD_COMM && !strcmp(record->comm.comm, "sleep"))
		eventfd_write(run->exec_seen, 1);
	if (record->header.type != PERF_RECORD_SAMPLE)
		return 0;
	return run->nr[PERF_RECORD_SAMPLE] == run->fail_at ? error__set(err, -EDOM, "enough") : 0;
}

static void run__open(struct run *run, const char *script)
{
	const struct target_options options = { .argv = run->argv };
	char self[PATH_MAX - 32] = "";

	if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
		abort();
	*strrchr(self, '/') = '\0';
	snprintf(run->faults, sizeof(run->faults), "%s/../workloads/faults", self);
	memcpy(run->argv, (const char *[]){ "sh", "-c", script, run->faults, NULL },
	       sizeof(run->argv));
	run->sampling.events[run->sampling.nr_events++].spec = "page-faults/period=1/u";
	run->analysis.event = run__event;
	run->exec_seen = eventfd(0, EFD_CLOEXEC);

	run->target = target__new(&options, &run->err);
	run->live = run->target ? live__new(run->target, 0, NULL, &run->err) : NULL;
	if (!run->live ||
	    live__attach(run->live, RING_SAMPLES, run->target, &run->sampling, &run->err)) {
		printf("# %s\n", run->err.cause);
		abort();
	}
	run->machine = machine__new(live__evlist(run->live), &run->symbols, NULL);
	pipeline__init(&run->pipeline, live__evlist(run->live), run->machine, NULL);
	pipeline__add(&run->pipeline, &run->analysis);
}

static int run__start(struct run *run)
{
	return live__start(run->live, &run->pipeline, &run->err);
}

static bool becomes_readable(int fd, int timeout_ms)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, timeout_ms) > 0;
}

static int run__wait(void *run)
{
	return !becomes_readable(live__ended_fd(((struct run *)run)->live), -1);
}

static int run__finish(struct run *run)
{
	return run__wait(run) ?: live__stop(run->live, &run->err);
}

static void run__close(struct run *run)
{
	pipeline__exit(&run->pipeline);
	machine__delete(run->machine);
	live__delete(run->live);
	target__delete(run->target);
}

/* Returns 1 if the statistics do not match what has been delivered. */
static int run__check_stats(void *arg)
{
	struct run *run = arg;

	return live__stats(run->live).samples != run->nr[PERF_RECORD_SAMPLE];
}

static void *call_until_the_end(void *arg)
{
	struct run *run = arg;
	bool wrong = false;

	while (!becomes_readable(live__ended_fd(run->live), 1))
		wrong |= live__call(run->live, run__check_stats, run);
	return wrong ? run : NULL;
}

TEST(records_of_parallel_processes_come_in_order_while_threads_call)
{
	struct run run = {};
	struct live_stats stats;
	pthread_t callers[2];
	void *wrong;

	run__open(&run, "for i in 1 2 3 4; do $0 now 5000 & done; wait; exit 3");
	ASSERT_EQ(0, run__start(&run));
	for (int i = 0; i < 2; i++)
		pthread_create(&callers[i], NULL, call_until_the_end, &run);
	EXPECT_EQ(0, run__finish(&run));
	for (int i = 0; i < 2; i++) {
		pthread_join(callers[i], &wrong);
		EXPECT_EQ(NULL, wrong);
	}

	stats = live__stats(run.live);
	EXPECT_EQ(0, live__call(run.live, run__check_stats, &run));
	EXPECT_LE(20000, stats.samples);
	EXPECT_EQ(0, stats.health.lost + stats.health.dropped + stats.queued_bytes);
	EXPECT_LE(run.backwards, stats.health.late);
	EXPECT_GT(100, stats.health.late);
	EXPECT_LE(run.latest, stats.time);
	EXPECT_EQ(4, run.nr[PERF_RECORD_FORK]);
	EXPECT_EQ(5, run.nr[PERF_RECORD_EXIT]);
	EXPECT_EQ(TARGET_EXITED, stats.end);
	EXPECT_EQ(3, target__finish(run.target));
	run__close(&run);
}

TEST(an_exec_is_delivered_without_a_full_ring_or_a_call)
{
	struct run run = {};

	run__open(&run, "exec sleep 100");
	ASSERT_EQ(0, run__start(&run));
	EXPECT_TRUE(becomes_readable(run.exec_seen, 20000));
	EXPECT_EQ(0, live__stop(run.live, &run.err));
	EXPECT_EQ(0, target__finish(run.target));
	run__close(&run);
}

/* Takes so long over each stack that the run falls behind, until one has been unwound ahead. */
struct laggard {
	struct analysis analysis;
	struct machine *machine;
	u64 nr_wrong;
	int helped; /* an eventfd */
};

static int laggard__event(struct analysis *analysis, const union perf_event *record,
			  const struct perf_sample *sample, struct error *err __maybe_unused)
{
	struct laggard *laggard = (struct laggard *)analysis;
	struct unwinding_turn *turn = machine__turn(laggard->machine);
	u64 pooled[CALLCHAIN_MAX], alone[CALLCHAIN_MAX];
	struct thread *thread;
	u32 nr;

	if (record->header.type != PERF_RECORD_SAMPLE)
		return 0;
	if (turn->offered && turn->offered->is_done)
		eventfd_write(laggard->helped, 1);
	if (!becomes_readable(laggard->helped, 0))
		usleep(100);
	thread = machine__thread(laggard->machine, sample->pid, sample->tid);
	nr = callchain__read(pooled, laggard->machine, thread, sample, 0);
	turn->offered = NULL;
	laggard->nr_wrong += nr != callchain__read(alone, laggard->machine, thread, sample, 0) ||
			     memcmp(pooled, alone, nr * sizeof(u64)) != 0;
	return 0;
}

TEST(a_run_that_falls_behind_gets_the_same_stacks_from_the_pool)
{
	struct run run = { .sampling = { .call_graph = CALL_GRAPH_DWARF,
					 .stack_size = 16384,
					 .ring_size = 8 * MIB } };
	struct laggard laggard = { .analysis.event = laggard__event, .helped = eventfd(0, 0) };
	struct pool *pool = pool__new(3);

	run__open(&run, "for i in $(seq 1000); do $0 now 2000; done");
	pool__set_width(pool, 0);
	run.pipeline.pool = pool;
	laggard.machine = run.machine;
	pipeline__add(&run.pipeline, &laggard.analysis);
	ASSERT_EQ(0, run__start(&run));
	EXPECT_TRUE(becomes_readable(laggard.helped, 25000));
	EXPECT_EQ(0, live__stop(run.live, &run.err));
	EXPECT_EQ(0, laggard.nr_wrong);
	EXPECT_LE(run.backwards, live__stats(run.live).health.late);
	target__finish(run.target);
	run__close(&run);
	pool__delete(pool);
}

/* Holds the processing thread up to the end of the run, and returns the MiB queued by then. */
static int run__stall(void *arg)
{
	struct run *run = arg;

	kill(run->target->workload.pid, SIGUSR1);
	run__wait(run);
	return live__stats(run->live).queued_bytes / MIB;
}

TEST(at_the_queues_bound_the_kernel_counts_the_loss_and_tasks_are_still_tracked)
{
	struct run run = { .sampling = { .call_graph = CALL_GRAPH_DWARF,
					 .stack_size = 60000,
					 .ring_size = 2 * MIB } };
	struct live_stats stats;

	/* 20000 samples of this size would take over 1 GB. */
	run__open(
		&run,
		"trap 'kill $!; for i in $(seq 100); do $0 now 200; done; exit' USR1; sleep 100 & wait");
	ASSERT_EQ(0, run__start(&run));
	ASSERT_TRUE(becomes_readable(run.exec_seen, 20000));
	EXPECT_GT(68 + 2 * sysconf(_SC_NPROCESSORS_CONF) * 2,
		  live__call(run.live, run__stall, &run));
	EXPECT_EQ(0, run__finish(&run));

	stats = live__stats(run.live);
	EXPECT_LE(20000, stats.samples + stats.health.lost);
	EXPECT_LT(0, stats.health.lost);
	EXPECT_EQ(0, stats.health.dropped);
	/* Only a ring of waits makes the states of threads unknown. */
	EXPECT_EQ(0, run.nr_private[XTOP_RECORD_RING_FULL - XTOP_RECORD_FIRST]);
	EXPECT_EQ(102, run.nr[PERF_RECORD_FORK]);
	run__close(&run);
}

TEST(a_failing_analysis_ends_the_session_with_its_error)
{
	struct run run = { .fail_at = 10 };

	run__open(&run, "exec sleep 100");
	ASSERT_EQ(0, run__start(&run));
	EXPECT_EQ(-EDOM, run__finish(&run));
	EXPECT_STREQ("enough", run.err.cause);
	EXPECT_EQ(10, run.nr[PERF_RECORD_SAMPLE]);
	run__close(&run);
}

/* A source that yields as many wake-ups as its eventfd has counted. */
static int drain_eventfd(void *fd, struct record_queue *queue, struct error *err)
{
	eventfd_t nr = 0;

	for (eventfd_read(*(int *)fd, &nr); nr; nr--) {
		const struct wakeup_record record = {
			.head = { { XTOP_RECORD_WAKEUP, 0, sizeof(record) }, clock__now() },
		};

		memcpy(record_queue__append(queue, sizeof(record)), &record, sizeof(record));
	}
	return 0;
}

static void ask_for_switches(struct evsel *evsel, void *ctx)
{
	evsel->attr.context_switch = 1;
}

TEST(a_second_source_and_configured_events_join_the_stream)
{
	struct run run = { .sampling.configure = ask_for_switches };
	int fd = eventfd(7, EFD_NONBLOCK | EFD_CLOEXEC);

	run__open(&run, "sleep 0.05");
	live__set_source(run.live, &(struct live_source){ &fd, 1, drain_eventfd, &fd });
	ASSERT_EQ(0, run__start(&run));
	EXPECT_EQ(0, run__finish(&run));
	EXPECT_EQ(7, run.nr_private[XTOP_RECORD_WAKEUP - XTOP_RECORD_FIRST]);
	EXPECT_LE(2, run.nr[PERF_RECORD_SWITCH]);
	run__close(&run);
}

static int is_twin(struct twins *twins, u32 type, u64 id, pid_t tid, pid_t child)
{
	const union perf_event record = { .fork = { .header.type = type, .tid = child } };

	return twins__check(twins, &record, &(struct perf_sample){ .id = id, .tid = tid });
}

TEST(one_counter_speaks_for_a_thread_in_each_slot_until_its_tid_is_reused)
{
	struct twins twins = {};

	ASSERT_EQ(0, twins__add_counter(&twins, 10, 0) | twins__add_counter(&twins, 20, 0) |
			     twins__add_counter(&twins, 21, 1));
	EXPECT_EQ(0, is_twin(&twins, PERF_RECORD_SAMPLE, 10, 5, 0));
	EXPECT_EQ(1, is_twin(&twins, PERF_RECORD_SAMPLE, 20, 5, 0));
	EXPECT_EQ(0, is_twin(&twins, PERF_RECORD_SAMPLE, 21, 5, 0));
	EXPECT_EQ(0, is_twin(&twins, PERF_RECORD_SAMPLE, 20, 6, 0));
	EXPECT_EQ(0, is_twin(&twins, PERF_RECORD_EXIT, 10, 5, 5));
	EXPECT_EQ(1, is_twin(&twins, PERF_RECORD_EXIT, 20, 5, 5));
	EXPECT_EQ(0, is_twin(&twins, PERF_RECORD_FORK, 20, 6, 5));
	EXPECT_EQ(0, is_twin(&twins, PERF_RECORD_SAMPLE, 20, 5, 0));
	twins__exit(&twins);
}

TEST_HARNESS_MAIN
