// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/wait-events.h"

#include <linux/kernel.h>
#include <string.h>
#include <unistd.h>

#include "util/perf/live/event-open.h"

#define SWITCH_EVENT "sched:sched_switch"
#define SYSCALL_EVENTS "raw_syscalls:sys_enter,raw_syscalls:sys_exit"
#define LOCK_EVENTS SWITCH_EVENT "," SYSCALL_EVENTS ",sched:sched_waking"
#define FILE_LOCK_EVENTS "filelock:flock_lock_inode,filelock:posix_lock_inode"
#define KERNEL_LOCK_EVENTS "lock:contention_begin,lock:contention_end"
#define INTERRUPT_EVENTS \
	"irq:irq_handler_entry,irq:irq_handler_exit,irq:softirq_entry,irq:softirq_exit"
/* Those of x86 that can be frequent. Its kernel refuses to sample irq_work_exit. */
#define VECTOR_EVENTS \
	"irq_vectors:local_timer_*,irq_vectors:reschedule_*,irq_vectors:call_function_*"
/* The kernel sets the whole of it aside in the ring at each switch. */
#define DEFAULT_STACK_SIZE 4096
/* Under auto: room for a char[PATH_MAX] and the frames around it. */
#define USUAL_STACK_SIZE 6144
/* With such copies, this holds 0.15 s of 50,000 switches a second: a small machine can spare it. */
#define LARGE_RING_SIZE (32ULL << 20)
#define LARGE_RINGS_MAX 4
#define STACK_FIELDS (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

struct wait_events {
	struct live *live;
	const struct target *target;
	const struct wait_options *options;
	const struct sampling_options *sampling;
	u32 first;		/* in the evlist */
	const char *interrupts; /* their events, or NULL */
};

static void drop_user_stack(struct perf_event_attr *attr)
{
	attr->sample_type &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	attr->sample_regs_user = attr->sample_stack_user = 0;
	attr->exclude_callchain_user = 1;
}

/* After those of switches and syscalls, with --locks. A spinlock is too frequent for a user stack. */
static void configure_for_locks(struct evsel *evsel)
{
	evsel->attr.sample_type &= ~(PERF_SAMPLE_PERIOD);
	if (strstr(evsel->name, "sched_waking"))
		return;
	drop_user_stack(&evsel->attr);
	if (!strstr(evsel->name, "contention_begin"))
		evsel->attr.sample_type &= ~STACK_FIELDS;
}

/* The first event is for switches, and the second for the entry to syscalls. */
static void configure(struct evsel *evsel, void *context)
{
	const struct wait_events *events = context;
	const struct wait_options *options = events->options;
	struct perf_event_attr *attr = &evsel->attr;
	bool switches = evsel->index == events->first;
	unsigned int users = switches			       ? ~(1U << THREAD_SYSCALL) :
			     evsel->index == events->first + 1 ? 1U << THREAD_SYSCALL :
								 0;

	if (options->locks && evsel->index > events->first + 2) {
		configure_for_locks(evsel);
		return;
	}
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

static int wait_events__try(struct wait_events *events, const char *list, struct error *err)
{
	struct sampling_options sampling = *events->sampling;

	sampling.events[0] = (struct event_request){ .spec = list };
	sampling.nr_events = 1;
	if (events->interrupts)
		sampling.events[sampling.nr_events++] =
			(struct event_request){ .spec = events->interrupts };
	sampling.frequency = 0;
	sampling.period = 1;
	sampling.sample_cpu = true;
	sampling.sample_cgroup = false;
	sampling.call_graph = events->options->call_graph;
	if (!sampling.call_graph || sampling.call_graph == CALL_GRAPH_LBR)
		sampling.call_graph = events->options->stacks ? CALL_GRAPH_AUTO : CALL_GRAPH_FP;
	sampling.stack_size = sampling.stack_size			     ?:
				      sampling.call_graph == CALL_GRAPH_AUTO ? USUAL_STACK_SIZE :
									       DEFAULT_STACK_SIZE;
	/* A server keeps its rings for good, so it does without. */
	if (!sampling.ring_size && sampling.call_graph != CALL_GRAPH_FP &&
	    events->options->stacks && !sampling.lasting && !geteuid() &&
	    sysconf(_SC_NPROCESSORS_CONF) <= LARGE_RINGS_MAX)
		sampling.ring_size = LARGE_RING_SIZE;
	sampling.configure = configure;
	sampling.configure_ctx = events;
	return live__attach(events->live, RING_WAITS, events->target, &sampling, err);
}

/* Kernels differ in the tracepoints that they have for locks. */
static int wait_events__try_locks(struct wait_events *events, struct notes *notes,
				  struct error *err)
{
	static const struct {
		const char *list, *lack;
	} tries[] = {
		{ LOCK_EVENTS "," FILE_LOCK_EVENTS "," KERNEL_LOCK_EVENTS, NULL },
		{ LOCK_EVENTS "," FILE_LOCK_EVENTS, "its own locks" },
		{ LOCK_EVENTS, "its own locks and file locks" },
	};
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(tries); i++) {
		ret = wait_events__try(events, tries[i].list, err);
		if (!ret && tries[i].lack)
			notes__add(
				notes,
				"this kernel's tracepoints for %s cannot be had, so those are not told apart",
				tries[i].lack);
		if (!ret)
			break;
	}
	return ret;
}

/* Other architectures have no vectors apart: their timers and IPIs have ordinary handlers. */
static int wait_events__try_interrupts(struct wait_events *events, const char *list,
				       struct error *err)
{
	int ret;

	events->interrupts = INTERRUPT_EVENTS "," VECTOR_EVENTS;
	ret = wait_events__try(events, list, err);
	if (ret != -ENOENT)
		return ret;
	events->interrupts = INTERRUPT_EVENTS;
	return wait_events__try(events, list, err);
}

bool wait_events__may_sample_kernel(void)
{
	struct perf_event_attr attr = event__dummy();
	int fd;

	attr.exclude_kernel = 0;
	fd = event__open(&attr, (struct event_site){ .tid = 0, .cgroup_fd = -1, .cpu = -1 });
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

int wait_events__attach(struct live *live, const struct target *target,
			const struct wait_options *options, const struct sampling_options *sampling,
			struct notes *notes, struct error *err)
{
	struct wait_events events = {
		live, target, options, sampling, live__evlist(live)->evsels.nr, NULL
	};
	const char *list = options->no_syscalls ? SWITCH_EVENT : SWITCH_EVENT "," SYSCALL_EVENTS;
	bool kernel = wait_events__may_sample_kernel();
	struct error refusal;
	int ret;

	if (options->trace_interrupts)
		return wait_events__try_interrupts(&events, list, err) ?: 1;
	if (options->locks)
		ret = wait_events__try_locks(&events, notes, &refusal);
	else
		ret = wait_events__try(&events, list, &refusal);
	if (!ret)
		return 1;
	if (ret == -ENOMEM || ret == -EMFILE || ret == -ESRCH) {
		*err = refusal;
		return ret;
	}
	if (wait_events__try(&events, kernel ? "context-switches" : "dummy:u", err))
		return error__code(err);
	if (options->needs_wakeups && geteuid()) {
		notes__add(
			notes,
			"without privileges there are no wake-ups, so no wait is followed, and only the stalls of busy or starved threads are found; to see all, run: sudo perf xtop why ...");
		return 0;
	}
	notes__add(
		notes,
		"tracepoints cannot be had (%s), so wakers, time in syscalls%s are missing, and the wait for a CPU comes from schedstat; %s",
		refusal.cause,
		kernel ? " and wake-up latencies" : ", stacks and the reasons of waits",
		geteuid() ? "run as root to get them" : "they need tracefs");
	return 0;
}
