// SPDX-License-Identifier: GPL-2.0
/* A summary of a live target, from the best events that the kernel lets us have. */
#include <unistd.h>

#include "util/session/live/census.h"
#include "util/session/summarizer-internal.h"
#include "util/session/live/wakeups.h"
#include "util/perf/live/event-open.h"

#define SWITCH_EVENT "sched:sched_switch"
#define SYSCALL_EVENTS "raw_syscalls:sys_enter,raw_syscalls:sys_exit"
/* The kernel sets the whole of it aside in the ring at each switch. */
#define DEFAULT_STACK_SIZE 4096
/* With such copies, this holds 0.15 s of 50,000 switches a second: a small machine can spare it. */
#define LARGE_RING_SIZE (32ULL << 20)
#define LARGE_RINGS_MAX 4
#define STACK_FIELDS (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

static void drop_user_stack(struct perf_event_attr *attr)
{
	attr->sample_type &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	attr->sample_regs_user = attr->sample_stack_user = 0;
	attr->exclude_callchain_user = 1;
}

/* The first event is for switches, and the second for the entry to syscalls. */
static void configure(struct evsel *evsel, void *context)
{
	const struct summarizer_options *options = context;
	struct perf_event_attr *attr = &evsel->attr;
	bool switches = evsel->index == 0;
	unsigned int users = switches	       ? ~(1U << THREAD_SYSCALL) :
			     evsel->index == 1 ? 1U << THREAD_SYSCALL :
						 0;

	attr->context_switch = switches;
	/* At the entry to a syscall, the kernel's frames are always the same. */
	attr->exclude_callchain_kernel |= !switches;
	attr->sample_type &= ~(PERF_SAMPLE_PERIOD);
	if (attr->exclude_kernel || !(options->stacks & users)) {
		drop_user_stack(attr);
		/* The kernel's stack at a switch still gives the reason. */
		if (attr->exclude_kernel || !switches)
			attr->sample_type &= ~STACK_FIELDS;
	}
}

static int summarizer__open_events(struct summarizer *summarizer, struct target *target,
				   const char *events, struct error *err)
{
	struct sampling_options sampling = summarizer->options.sampling;

	sampling.events[0] = (struct event_request){ .spec = events };
	sampling.nr_events = 1;
	sampling.frequency = 0;
	sampling.period = 1;
	sampling.sample_cpu = true;
	sampling.sample_cgroup = false;
	if (!sampling.call_graph)
		sampling.call_graph = summarizer->options.stacks ? CALL_GRAPH_DWARF : CALL_GRAPH_FP;
	sampling.stack_size = sampling.stack_size ?: DEFAULT_STACK_SIZE;
	if (!sampling.ring_size && sampling.call_graph == CALL_GRAPH_DWARF && !geteuid() &&
	    sysconf(_SC_NPROCESSORS_CONF) <= LARGE_RINGS_MAX)
		sampling.ring_size = LARGE_RING_SIZE;
	sampling.configure = configure;
	sampling.configure_ctx = &summarizer->options;
	summarizer->live = live__new(target, &sampling, summarizer->options.notes, err);
	return summarizer->live ? 0 : error__code(err);
}

static bool may_sample_kernel(void)
{
	struct perf_event_attr attr = event__dummy();
	int fd;

	attr.exclude_kernel = 0;
	fd = event__open(&attr, (struct event_site){ .tid = 0, .cgroup_fd = -1, .cpu = -1 });
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* Returns 1 with tracepoints, 0 with switch records alone, or a negative errno. */
static int summarizer__open_best_events(struct summarizer *summarizer, struct target *target,
					struct error *err)
{
	const struct summarizer_options *options = &summarizer->options;
	bool kernel = may_sample_kernel();
	struct error refusal;
	int ret;

	ret = summarizer__open_events(summarizer, target,
				      options->no_syscalls ? SWITCH_EVENT :
							     SWITCH_EVENT "," SYSCALL_EVENTS,
				      &refusal);
	if (!ret)
		return 1;
	if (ret == -ENOMEM || ret == -EMFILE || ret == -ESRCH) {
		*err = refusal;
		return ret;
	}
	if (summarizer__open_events(summarizer, target, kernel ? "context-switches" : "dummy:u",
				    err))
		return error__code(err);
	notes__add(
		options->notes,
		"tracepoints cannot be had (%s), so wakers, time in syscalls%s are missing, and the wait for a CPU comes from schedstat; %s",
		refusal.cause,
		kernel ? " and wake-up latencies" : ", stacks and the reasons of waits",
		geteuid() ? "run as root to get them" : "they need tracefs");
	return 0;
}

static int summarizer__open(struct summarizer *summarizer, struct target *target, struct error *err)
{
	struct sched_coverage *coverage = thread_times__coverage(summarizer->times);
	int tracepoints = summarizer__open_best_events(summarizer, target, err);
	struct perf_feed *feed = &summarizer->feed;
	bool some_cpus = target->cpus.end;

	summarizer->target = target;
	if (tracepoints < 0 || summarizer__connect(summarizer, live__evlist(summarizer->live), err))
		return error__code(err);
	coverage->scope = target->kind == TARGET_SYSTEM && !some_cpus ? SCHED_SCOPE_CPUS :
									SCHED_SCOPE_TASKS;
	coverage->some_cpus = some_cpus;
	coverage->all_known = target->kind == TARGET_COMMAND || some_cpus;
	feed->tracks_others = target->kind == TARGET_THREADS || target->kind == TARGET_CGROUP ||
			      some_cpus || summarizer->options.sampling.no_inherit;
	if (perf_feed__update(feed))
		return error__nomem(err);
	feed->preloads = feed->has_switch_stacks;
	if (some_cpus)
		notes__add(
			summarizer->options.notes,
			"what a thread does on other CPUs is not seen, so most of its time is unknown");
	summarizer->wakeups = wakeups__new(summarizer->live, target, &summarizer->pipeline,
					   &feed->decoder, tracepoints, err);
	return summarizer->wakeups ? 0 : error__code(err);
}

struct summarizer *summarizer__new(struct target *target, const struct summarizer_options *options,
				   struct error *err)
{
	struct summarizer *summarizer = summarizer__alloc(options, err);

	if (!summarizer || !summarizer__open(summarizer, target, err))
		return summarizer;
	summarizer__delete(summarizer);
	return NULL;
}

int summarizer__start(struct summarizer *summarizer, struct error *err)
{
	bool all_known = thread_times__coverage(summarizer->times)->all_known;

	if (live__start(summarizer->live, &summarizer->pipeline, err))
		return error__code(err);
	return all_known ?
		       0 :
		       census__take(summarizer->live, summarizer->target, &summarizer->feed, err);
}

struct summarizer *summarizer__join(const struct target *target,
				    const struct summarizer_options *options, struct error *err)
{
	struct target *shadow = target__shadow(target, err);
	struct summarizer *summarizer = shadow ? summarizer__new(shadow, options, err) : NULL;

	if (!summarizer) {
		target__delete(shadow);
		return NULL;
	}
	summarizer->shadow = shadow;
	if (!summarizer__start(summarizer, err))
		return summarizer;
	summarizer__delete(summarizer);
	return NULL;
}

int summarizer__stop(struct summarizer *summarizer, struct error *err)
{
	int ret = live__stop(summarizer->live, err);

	wakeups__stop(summarizer->wakeups);
	return ret;
}

int summarizer__ended_fd(const struct summarizer *summarizer)
{
	return summarizer->live ? live__ended_fd(summarizer->live) : -1;
}
