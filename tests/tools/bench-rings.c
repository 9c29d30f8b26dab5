// SPDX-License-Identifier: GPL-2.0
/*
 * A live session behind the rings of many busy CPUs, which this program fills as the kernel
 * would: with frame-pointer chains, at the rate and in rings of the size that xtop picks for
 * such a machine. Only a sleeping child is really watched.
 *
 * usage: bench-rings CPUS SECONDS
 * Prints: frequency, samples written, lost and counted, xtop's CPU seconds, and its peak MiB.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/session/internal.h"
#include "util/session/live/internal.h"
#include "util/symbol/options.h"

#define DEPTH 24
#define NR_STACKS 20000
#define NR_FUNCTIONS 2000

extern const char _init[], etext[];

struct sample {
	struct perf_event_header header;
	u64 id, ip;
	u32 pid, tid;
	u64 time, period, nr, chain[1 + DEPTH];
};

struct kernel {
	struct live *live;
	int first, nr_cpus; /* among the rings */
	u64 frequency, batch;
	struct sample sample;
	u64 random, written, lost;
};

static void die(const struct error *err)
{
	fprintf(stderr, "%s\n", err->cause);
	exit(1);
}

static void kernel__add_cpus(struct kernel *kernel)
{
	struct rings *rings = &kernel->live->rings;

	kernel->first = rings->nr;
	for (int i = 0; i < kernel->nr_cpus; i++) {
		struct cpu_rings *cpu = &rings->cpus[rings->nr++];

		for (int kind = RING_TRACKING; kind <= RING_SAMPLES; kind++) {
			struct perf_event_mmap_page *control =
				mmap(NULL, getpagesize() + rings->size[kind],
				     PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			if (control == MAP_FAILED)
				abort();
			control->data_offset = getpagesize();
			cpu->ring[kind] = (struct ring){ .fd = -1, .control = control };
		}
	}
}

/* A few stacks are hot, and many are rare. */
static void kernel__choose_stack(struct kernel *kernel)
{
	u64 bits = hash__u64(++kernel->random);
	u64 stack = (bits % NR_STACKS) >> (bits >> 32) % 8;

	for (int i = 0; i < DEPTH; i++) {
		u64 function = hash__u64((stack >> i / 2) * DEPTH + i) % NR_FUNCTIONS;

		kernel->sample.chain[1 + i] = (uintptr_t)_init +
					      ((uintptr_t)etext - (uintptr_t)_init) / NR_FUNCTIONS *
						      function;
	}
	kernel->sample.ip = kernel->sample.chain[1] += bits >> 60;
}

static void kernel__write(struct kernel *kernel, int cpu)
{
	const struct rings *rings = &kernel->live->rings;
	struct perf_event_mmap_page *control =
		rings->cpus[kernel->first + cpu].ring[RING_SAMPLES].control;
	u64 *data = (u64 *)((char *)control + control->data_offset),
	    size = rings->size[RING_SAMPLES];
	u64 head = control->data_head, end = head + sizeof(struct sample);

	kernel->written++;
	if (end - __atomic_load_n(&control->data_tail, __ATOMIC_ACQUIRE) > size) {
		kernel->lost++;
		return;
	}
	kernel__choose_stack(kernel);
	kernel->sample.tid = kernel->sample.pid + cpu;
	kernel->sample.time = clock__now();
	for (size_t i = 0; i < sizeof(struct sample) / sizeof(u64); i++)
		data[(head / sizeof(u64) + i) % (size / sizeof(u64))] = ((u64 *)&kernel->sample)[i];
	__atomic_store_n(&control->data_head, end, __ATOMIC_RELEASE);
	if (!cpu && head / kernel->batch != end / kernel->batch)
		eventfd_write(kernel->live->wake_fd, 1);
}

static void kernel__run(struct kernel *kernel, u64 seconds)
{
	u64 start = clock__now();

	for (u64 tick = 0; tick < seconds * kernel->frequency; tick++) {
		u64 due = start + tick * kernel->sample.period;
		struct timespec time = { due / NSEC_PER_SEC, due % NSEC_PER_SEC };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
		for (int cpu = 0; cpu < kernel->nr_cpus; cpu++)
			kernel__write(kernel, cpu);
	}
}

/* Asks for what xtop would choose by itself on such a machine. */
static void kernel__plan(struct kernel *kernel, struct sampling_options *sampling)
{
	struct evlist *evlist = evlist__new();
	struct perf_event_attr *attr;
	struct error err;

	if (sampling__add_events(sampling, true, evlist, NULL, &err))
		die(&err);
	attr = &evlist->evsels.items[0]->attr;
	sampling->ring_size = rings__default_size(RING_SAMPLES, evlist, 0, kernel->nr_cpus);
	kernel->batch = rings__batch(sampling->ring_size, sampling__data_rate(evlist, 0),
				     kernel->nr_cpus);
	sampling__fit_frequency(attr, kernel->nr_cpus, sampling->ring_size);
	sampling->default_frequency = kernel->frequency = attr->sample_freq;
	evlist__delete(evlist);
}

static void kernel__connect(struct kernel *kernel, struct live *live, pid_t pid)
{
	kernel->live = live;
	kernel->sample = (struct sample){
		.header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(struct sample) },
		.pid = pid,
		.period = NSEC_PER_SEC / kernel->frequency,
		.nr = 1 + DEPTH,
		.chain[0] = PERF_CONTEXT_USER,
	};
	array__for_each(counter, &live->counters.open)
		if (counter->kind == RING_SAMPLES)
			kernel->sample.id = counter->id;
	kernel__add_cpus(kernel);
}

int main(int argc, char **argv)
{
	struct session_options options = {
		.samples = SAMPLES_IN_HISTORY,
		.sampler.by_thread = true,
		.hists = { .stacks = true, .hits = true },
		/* The browser's, which are the largest of any live run. */
		.history = { .memory = 64 << 20, .recent_memory = HISTORY_RECENT_MEMORY },
		.sampling = { .events[0].spec = "cpu-clock:u",
			      .nr_events = 1,
			      .call_graph = CALL_GRAPH_FP },
		.symbols = &(struct symbol_options){},
	};
	struct kernel kernel = {};
	struct session *session;
	struct target *target;
	struct rusage usage;
	struct error err;
	char text[16];
	pid_t child;

	if (argc != 3)
		return 2;
	child = fork();
	if (!child)
		return pause();
	snprintf(text, sizeof(text), "%d", child);
	kernel.nr_cpus = atoi(argv[1]);
	kernel__plan(&kernel, &options.sampling);
	target = target__new(&(struct target_options){ .pids = text }, &err);
	session = target ? session__new(target, &options, &err) : NULL;
	if (session) {
		kernel__connect(&kernel, session->live, child);
		if (!session__start(session, &err))
			kernel__run(&kernel, atoi(argv[2]));
	}
	kill(child, SIGKILL);
	if (!kernel.written || session__stop(session, &err))
		die(&err);

	getrusage(RUSAGE_SELF, &usage);
	printf("%llu %llu %llu %llu %.3f %ld\n", (unsigned long long)kernel.frequency,
	       (unsigned long long)kernel.written, (unsigned long long)kernel.lost,
	       (unsigned long long)session__status(session).samples,
	       (double)(clock__read(CLOCK_PROCESS_CPUTIME_ID) -
			clock__read(CLOCK_THREAD_CPUTIME_ID)) /
		       NSEC_PER_SEC,
	       usage.ru_maxrss / 1024);
	session__delete(session);
	target__delete(target);
	return waitpid(child, NULL, 0) != child;
}
