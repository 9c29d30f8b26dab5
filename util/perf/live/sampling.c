// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/sampling.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>
#include <time.h>

#include "util/event/parse-events.h"
#include "util/event/tracefs.h"
#include "util/target/procfs.h"

/* The registers that perf asks for, by their bits in asm/perf_regs.h. */
#if defined(__x86_64__)
#define USER_REGS 0xff0fffULL /* all but ds, es, fs and gs */
#elif defined(__aarch64__)
#define USER_REGS 0x1ffffffffULL /* x0 to x30, sp and pc */
#else
#define USER_REGS 0ULL
#endif

#ifdef __aarch64__
#define LINK_REGISTER (1ULL << 30)
#else
#define LINK_REGISTER 0ULL
#endif

/* Guesses that only size the rings. */
#define TYPICAL_HEAD_SIZE 64
#define TYPICAL_CHAIN_SIZE 320
#define TYPICAL_BRANCHES_SIZE 384
#define TYPICAL_RAW_SIZE 64
#define TYPICAL_EVENT_RATE 50000

/* Samples a second of all CPUs that take well under one core to process. */
#define CHAINS_PER_SECOND_MAX 256000
#define COPIES_PER_SECOND_MAX 64000
/* A ring holds at least this part of a second. */
#define RINGS_PER_SECOND_MAX 40

static int add_list(const char *list, struct evlist *evlist, struct error *err)
{
	struct event_dirs dirs = { .pmus = PMU_DIRECTORY };
	struct tracefs tracefs = { .mount_fd = -1 };
	int ret;

	/* Only a tracepoint needs tracefs, and the parser says so if it is not to be had. */
	if (strchr(list, ':') && !tracefs__open(&tracefs, err))
		dirs.tracefs = tracefs.path;
	ret = parse_events(evlist, list, &dirs, err);
	tracefs__close(&tracefs);
	return ret;
}

static int add_request(const struct event_request *request, struct evlist *evlist,
		       struct error *err)
{
	size_t first = evlist->evsels.nr;
	bool filtered = false;

	if (add_list(request->spec, evlist, err))
		return error__code(err);
	for (size_t i = first; request->filter && i < evlist->evsels.nr; i++) {
		struct evsel *evsel = evlist->evsels.items[i];

		if (evsel->attr.type != PERF_TYPE_TRACEPOINT)
			continue;
		evsel->filter = strdup(request->filter);
		if (!evsel->filter)
			return error__nomem(err);
		filtered = true;
	}
	if (request->filter && !filtered) {
		error__set(err, -EINVAL, "--filter is for tracepoints, and '%s' is not one",
			   request->spec);
		return error__fix(err, "Put the filter right after the -e of a tracepoint.");
	}
	return 0;
}

static void set_rate(struct perf_event_attr *attr, const struct sampling_options *options,
		     struct notes *notes)
{
	u64 max = procfs__kernel_sysctl("perf_event_max_sample_rate", INT_MAX);
	bool every_event = attr->type == PERF_TYPE_TRACEPOINT && !options->frequency;
	bool chosen = attr->sample_period || options->frequency;
	u64 frequency = options->frequency		   ?:
				options->default_frequency ?:
							     SAMPLING_DEFAULT_FREQUENCY;

	if (!attr->sample_period) {
		attr->freq = !options->period && !every_event;
		attr->sample_period = attr->freq ? frequency : options->period ?: 1;
	}
	if (attr->freq && attr->sample_freq > max) {
		attr->sample_freq = max;
		if (chosen)
			notes__add(notes,
				   "sampling at %" PRIu64
				   " Hz, the most that kernel.perf_event_max_sample_rate allows",
				   max);
	}
	/* With the period in its samples, a counting software event ignores a fixed one. */
	if (attr->freq || attr->sample_period == 1 || event_attr__clock_period(attr))
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static void set_call_graph(struct perf_event_attr *attr, const struct sampling_options *options)
{
	if (options->call_graph == CALL_GRAPH_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (options->max_stack)
		attr->sample_max_stack = min((long)options->max_stack,
					     procfs__kernel_sysctl("perf_event_max_stack", 0));
	if (options->call_graph == CALL_GRAPH_LBR) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_CYCLES |
					   PERF_SAMPLE_BRANCH_NO_FLAGS;
		return;
	}
	if (options->call_graph == CALL_GRAPH_FP || !USER_REGS) {
		attr->sample_type |= LINK_REGISTER ? PERF_SAMPLE_REGS_USER : 0;
		attr->sample_regs_user = LINK_REGISTER;
		return;
	}
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = USER_REGS;
	attr->sample_stack_user = round_up(options->stack_size ?: SAMPLING_DEFAULT_STACK_SIZE,
					   (u32)sizeof(u64));
}

static void configure(struct evsel *evsel, const struct sampling_options *options, bool system_wide,
		      struct notes *notes)
{
	struct perf_event_attr *attr = &evsel->attr;

	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME;
	if (system_wide || options->sample_cpu)
		attr->sample_type |= PERF_SAMPLE_CPU;
	if (options->sample_cgroup)
		attr->sample_type |= PERF_SAMPLE_CGROUP;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	if (evsel->reads_counts && !evsel->leader_distance)
		attr->sample_type |= PERF_SAMPLE_READ;
	attr->sample_id_all = 1;
	attr->inherit = !system_wide && !options->no_inherit;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	evsel->default_rate = !attr->sample_period && !options->frequency;
	set_rate(attr, options, notes);
	evsel->default_rate &= attr->freq;
	set_call_graph(attr, options);
	/* Only by a register can a task outside our pid namespace be told from the idle one. */
	if (system_wide && !attr->sample_regs_user && USER_REGS != 0 && !tracefs__shares_pids()) {
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
		attr->sample_regs_user = 1;
	}
	if (options->configure)
		options->configure(evsel, options->configure_ctx);
}

int sampling__add_events(const struct sampling_options *options, bool system_wide,
			 struct evlist *evlist, struct notes *notes, struct error *err)
{
	size_t first = evlist->evsels.nr;

	if (options->call_graph == CALL_GRAPH_DWARF && !USER_REGS) {
		error__set(err, -ENOTSUP, "--call-graph dwarf works on x86-64 and arm64 only");
		return error__fix(err, "Use --call-graph fp.");
	}
	if (options->call_graph == CALL_GRAPH_AUTO && !USER_REGS)
		notes__add(
			notes,
			"there is no unwinder for this architecture, so stacks follow frame pointers alone, as with --call-graph fp");
	if (!options->nr_events &&
	    add_request(&(struct event_request){ "cycles/name=cycles/P", NULL }, evlist, err))
		return error__code(err);
	for (u32 i = 0; i < options->nr_events; i++) {
		if (add_request(&options->events[i], evlist, err))
			return error__code(err);
	}
	for (size_t i = first; i < evlist->evsels.nr; i++)
		configure(evlist->evsels.items[i], options, system_wide, notes);
	return 0;
}

u64 sampling__sample_size(const struct perf_event_attr *attr)
{
	return TYPICAL_HEAD_SIZE + attr->sample_stack_user +
	       __builtin_popcountll(attr->sample_regs_user) * sizeof(u64) +
	       (attr->sample_type & PERF_SAMPLE_CALLCHAIN ? TYPICAL_CHAIN_SIZE : 0) +
	       (attr->branch_sample_type ? TYPICAL_BRANCHES_SIZE : 0) +
	       (attr->sample_type & PERF_SAMPLE_RAW ? TYPICAL_RAW_SIZE : 0);
}

bool sampling__fit_frequency(struct perf_event_attr *attr, int nr_cpus, u64 ring_size)
{
	struct perf_event_attr usual = *attr;
	u64 most = (attr->sample_stack_user ? COPIES_PER_SECOND_MAX : CHAINS_PER_SECOND_MAX) /
		   nr_cpus;

	/* A larger copy is taken only where the ring has room for it. */
	usual.sample_stack_user = min_t(u32, attr->sample_stack_user, SAMPLING_DEFAULT_STACK_SIZE);
	most = min(most, ring_size * RINGS_PER_SECOND_MAX / sampling__sample_size(&usual));
	while (attr->freq && attr->sample_freq > most &&
	       attr->sample_freq / 2 >= SAMPLING_LEAST_FREQUENCY)
		attr->sample_freq /= 2;
	return attr->sample_freq != usual.sample_freq;
}

u32 sampling__period_offset(const struct perf_event_attr *attr)
{
	u64 before = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
		     PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

	return sizeof(struct perf_event_header) +
	       __builtin_popcountll(attr->sample_type & before) * sizeof(u64);
}

u64 sampling__rate(const struct perf_event_attr *attr)
{
	u64 period = event_attr__clock_period(attr);

	if (attr->freq)
		return attr->sample_freq;
	return period ? NSEC_PER_SEC / period : TYPICAL_EVENT_RATE;
}

u64 sampling__data_rate(const struct evlist *evlist, u32 first)
{
	u64 rate = 0;

	for (u32 i = first; i < evlist->evsels.nr; i++) {
		const struct perf_event_attr *attr = &evlist->evsels.items[i]->attr;

		rate += sampling__rate(attr) * sampling__sample_size(attr);
	}
	return rate;
}
