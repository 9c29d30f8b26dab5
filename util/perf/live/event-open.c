// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/event-open.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "util/base/fd.h"

/* The highest kernel.perf_event_paranoid that lets anyone do each thing. */
#define PARANOID_TRACEPOINTS (-1)
#define PARANOID_SYSTEM_WIDE 0
#define PARANOID_KERNEL 1
#define PARANOID_USER 2

/* A perf_event_attr that may be longer than our header's. The kernel may write to it. */
union long_attr {
	struct perf_event_attr attr;
	struct {
		u8 head[PERF_ATTR_SIZE_VER7];
		__u64 late_configs[NR_LATE_CONFIGS];
	};
};

static int open_long(union long_attr copy, struct event_site site)
{
	bool cgroup = site.tid < 0 && site.cgroup_fd >= 0;
	int fd = syscall(__NR_perf_event_open, &copy, cgroup ? site.cgroup_fd : site.tid, site.cpu,
			 site.leader_fd ?: -1,
			 PERF_FLAG_FD_CLOEXEC | (cgroup ? PERF_FLAG_PID_CGROUP : 0));

	if (fd < 0)
		return -errno;
	if (fd < fd__limit() - FD_SPARE)
		return fd;
	close(fd);
	return -EMFILE;
}

int event__open(const struct perf_event_attr *attr, struct event_site site)
{
	return open_long((union long_attr){ .attr = *attr }, site);
}

int evsel__open(const struct evsel *evsel, const struct core_pmus *pmus, struct event_site site)
{
	union long_attr event = { .attr = evsel->attr };
	int fd;

	/* An older kernel takes a longer struct as long as the rest of it is zero. */
	memcpy(event.late_configs, evsel->late_configs, sizeof(event.late_configs));
	event.attr.size = sizeof(event);
	if (evsel->any_core)
		event.attr.type = core_pmus__raw_type(pmus, site.cpu);
	if (!core_pmus__fit(pmus, &event.attr, site.cpu))
		return -EXDEV;
	fd = open_long(event, site);
	/* Before Linux 6.6 arm64 takes no PMU in the config, and picks the right one itself. */
	if ((fd == -ENOENT || fd == -EINVAL) && event.attr.config != evsel->attr.config) {
		event.attr.config = evsel->attr.config;
		fd = open_long(event, site);
	}
	return fd;
}

static void raise_limit(int resource)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(resource, &limit);
}

void event__raise_limits(void)
{
	raise_limit(RLIMIT_NOFILE);
	raise_limit(RLIMIT_MEMLOCK);
}

struct perf_event_attr event__dummy(void)
{
	return (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(struct perf_event_attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

static bool is_denial(int code)
{
	return code == -EACCES || code == -EPERM;
}

static bool is_unsupported(int code)
{
	return code == -ENOENT || code == -ENXIO || code == -ENODEV || code == -EOPNOTSUPP ||
	       code == -EINVAL || code == -E2BIG;
}

bool evsel__fall_back(struct evsel *evsel, int code, bool is_default, unsigned int *taken)
{
	struct perf_event_attr *attr = &evsel->attr;

	if (is_denial(code)) {
		/* Nothing would be left of a tracepoint, or of an event for the kernel alone. */
		if (attr->exclude_kernel || attr->exclude_user ||
		    attr->type == PERF_TYPE_TRACEPOINT)
			return false;
		attr->exclude_kernel = attr->exclude_hv = attr->exclude_callchain_kernel = 1;
		*taken |= FALLBACK_USER_ONLY;
	} else if (!is_unsupported(code) && code != -EBUSY) {
		return false;
	} else if (code == -EINVAL && attr->inherit && (attr->sample_type & PERF_SAMPLE_READ)) {
		attr->inherit = 0;
		*taken |= FALLBACK_NO_INHERIT;
	} else if (attr->exclude_guest) {
		/* Some PMUs cannot tell guests apart. AMD's precise one is such, so this goes first. */
		attr->exclude_guest = 0;
		*taken |= FALLBACK_WITH_GUESTS;
	} else if (evsel->precise_max && attr->precise_ip) {
		attr->precise_ip--;
		attr->exclude_guest = !!(*taken & FALLBACK_WITH_GUESTS);
	} else if (is_default && attr->type == PERF_TYPE_HARDWARE && !attr->branch_sample_type) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_CPU_CLOCK;
		*taken |= FALLBACK_CPU_CLOCK;
	} else {
		return false;
	}
	return true;
}

static long paranoid_level(void)
{
	return procfs__kernel_sysctl("perf_event_paranoid", PARANOID_USER);
}

int evsel__accept_fallbacks(struct evsel *evsel, unsigned int taken, struct notes *notes)
{
	char *name;
	int ret;

	/* The event's name says what was sampled, and virtual machines would warn at every run. */
	if ((taken & FALLBACK_CPU_CLOCK) && evsel__set_name(evsel, "cpu-clock"))
		return -ENOMEM;
	if (taken & FALLBACK_NO_INHERIT)
		notes__add(
			notes,
			"before Linux 6.12, the modifier S cannot follow new threads and children, so they are not sampled; -a or -G would see them");
	if (!(taken & FALLBACK_USER_ONLY))
		return 0;

	notes__add(
		notes,
		"sampling user space only, as kernel.perf_event_paranoid is %ld; to see the kernel too, run as root or set it to %d",
		paranoid_level(), PARANOID_KERNEL);
	if (asprintf(&name, "%s%s", evsel->name, strpbrk(evsel->name, ":/") ? "u" : ":u") < 0)
		return -ENOMEM;
	ret = evsel__set_name(evsel, name);
	free(name);
	return ret;
}

static int paranoid_level_needed(const struct evsel *evsel, const struct target *target)
{
	if (evsel && evsel->attr.type == PERF_TYPE_TRACEPOINT)
		return PARANOID_TRACEPOINTS;
	if (!target__has_tasks(target))
		return PARANOID_SYSTEM_WIDE;
	return evsel && !evsel->attr.exclude_kernel ? PARANOID_KERNEL : PARANOID_USER;
}

static int explain_denial(int code, const struct evsel *evsel, const struct target *target,
			  pid_t tid, struct error *err)
{
	int needed = paranoid_level_needed(evsel, target);
	long level = paranoid_level();
	const char *what = target->description;

	if (level > needed && geteuid()) {
		error__set(
			err, code,
			"cannot sample %s: permission denied (kernel.perf_event_paranoid is %ld)",
			what, level);
		return error__fix(
			err, "%s as root, or allow it with: sysctl kernel.perf_event_paranoid=%d",
			needed == PARANOID_SYSTEM_WIDE && level <= PARANOID_USER ?
				"Name a program of your own (-p PID or -- COMMAND), run" :
				"Run",
			needed);
	}
	if (tid >= 0 && !evsel) {
		error__set(
			err, code,
			"cannot sample %s: permission denied (it is another user's, or has privileges)",
			what);
		return error__fix(err, "Run as root, or with the capability CAP_PERFMON.");
	}
	error__set(err, code,
		   "cannot sample %s: permission denied (kernel.perf_event_paranoid is %ld)", what,
		   level);
	return error__fix(
		err,
		"Lower that sysctl, or get the capability CAP_PERFMON. In a container, also allow perf_event_open in its seccomp profile.");
}

static int explain_descriptors(const struct target *target, struct error *err)
{
	error__set(err, -EMFILE,
		   "cannot sample %s: too many open files (the descriptor limit is %d)",
		   target->description, fd__limit());
	return error__fix(
		err,
		geteuid() ?
			"Each event takes a descriptor for each thread and CPU. Raise the hard limit (ulimit -n), watch fewer with -C, or run as root, which needs none for threads." :
			"Each event takes a descriptor for each CPU. Raise the hard limit (ulimit -n), or watch fewer with -C.");
}

static int explain_unsupported(int code, const struct evsel *evsel, struct error *err)
{
	if (evsel->attr.branch_sample_type) {
		error__set(err, code, "this machine has no LBR call stacks for the event '%s' (%s)",
			   evsel->name, strerror(-code));
		return error__fix(
			err,
			"They need a hardware event, on an Intel CPU from Haswell on. Use -g instead.");
	}
	error__set(err, code, "this machine cannot sample the event '%s' (%s)", evsel->name,
		   strerror(-code));
	/* Without a PMU for the event, its precision makes no difference. */
	if (evsel->attr.precise_ip && code != -ENOENT)
		return error__fix(err, "Try it without the modifier p.");
	if (code == -E2BIG || evsel->attr.type == PERF_TYPE_SOFTWARE ||
	    evsel->attr.type == PERF_TYPE_TRACEPOINT)
		return error__fix(
			err, "The kernel may be too old for it; see what it has with: perf list");
	return error__fix(
		err,
		"Some PMUs only count, and virtual machines often have none. Try: -e cpu-clock");
}

int event__explain(int code, const struct evsel *evsel, const struct target *target, pid_t tid,
		   struct error *err)
{
	if (is_denial(code))
		return explain_denial(code, evsel, target, tid, err);
	if (code == -EMFILE)
		return explain_descriptors(target, err);
	if (code == -ENOENT && target->kind == TARGET_CGROUP && evsel &&
	    evsel->attr.type == PERF_TYPE_SOFTWARE) {
		error__set(err, code, "cannot sample %s: it has no perf_event controller",
			   target->description);
		return error__fix(
			err,
			"Enabling any controller brings that one along: echo +pids >/sys/fs/cgroup/cgroup.subtree_control");
	}
	if (evsel && is_unsupported(code))
		return explain_unsupported(code, evsel, err);

	error__set(err, code, "cannot sample %s: %s", target->description, strerror(-code));
	if (code == -ENOSYS)
		return error__fix(
			err,
			"Use a kernel with CONFIG_PERF_EVENTS, outside any sandbox that hides it.");
	if (code == -EBUSY)
		return error__fix(err,
				  "Another profiler holds the PMU. Stop it, or try: -e cpu-clock");
	return error__fix(err, "Try fewer events or a smaller target; dmesg may say more.");
}
