// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/kernel-ids.h"

#include <linux/kernel.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/event/parse-events.h"
#include "util/event/tracepoint.h"
#include "util/perf/live/event-open.h"

#define WAIT_EVENT "sched:sched_process_wait"
#define PAYLOAD_MAX 256

struct kernel_ids {
	struct perf_event_attr attr;
	struct tracepoint_field pid;
	size_t page_size;
	/* A control page and one of data. Being read-only, the kernel overwrites it as it goes. */
	struct perf_event_mmap_page *ring;
	pid_t sampled; /* the thread of ours that the ring is for */
};

static int explain(struct error *err)
{
	struct error why = *err;

	error__set(err, why.code,
		   "cannot tell ftrace's ids for the tasks of this pid namespace: %s", why.cause);
	return error__fix(
		err,
		"Allow perf_event_open for tracepoints (CAP_PERFMON, and the seccomp profile), or run it outside the container.");
}

static void kernel_ids__unmap(struct kernel_ids *ids)
{
	if (ids->ring)
		munmap(ids->ring, 2 * ids->page_size);
}

/* The mapping holds the event. The old one goes last, as the last of a tracepoint is slow to. */
static int kernel_ids__sample_caller(struct kernel_ids *ids, struct error *err)
{
	int fd = event__open(&ids->attr,
			     (struct event_site){ .tid = 0, .cgroup_fd = -1, .cpu = -1 });
	void *ring;

	if (fd < 0)
		return error__set(err, fd, "cannot sample " WAIT_EVENT ": %s", strerror(-fd));
	ring = mmap(NULL, 2 * ids->page_size, PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED) {
		error__errno(err, "cannot map a ring for " WAIT_EVENT);
		close(fd);
		return error__code(err);
	}
	close(fd);
	kernel_ids__unmap(ids);
	ids->ring = ring;
	ids->sampled = gettid();
	return 0;
}

static int kernel_ids__describe(struct kernel_ids *ids, const struct tracefs *tracefs,
				struct error *err)
{
	const struct event_dirs dirs = { .pmus = PMU_DIRECTORY, .tracefs = tracefs->path };
	struct evlist *evlist = evlist__new();
	int ret = evlist ? parse_events(evlist, WAIT_EVENT, &dirs, err) : error__nomem(err);

	if (!ret) {
		const struct evsel *evsel = evlist->evsels.items[0];

		ids->pid = tracepoint__field(evsel->format, "pid");
		ids->attr = (struct perf_event_attr){
			.type = PERF_TYPE_TRACEPOINT,
			.size = sizeof(ids->attr),
			.config = evsel->attr.config,
			.sample_period = 1,
			.sample_type = PERF_SAMPLE_RAW,
		};
	}
	evlist__delete(evlist);
	return ret;
}

struct kernel_ids *kernel_ids__new(const struct tracefs *tracefs, struct error *err)
{
	struct kernel_ids *ids = calloc(1, sizeof(*ids));

	if (!ids) {
		error__nomem(err);
		return NULL;
	}
	ids->page_size = sysconf(_SC_PAGESIZE);
	if (!kernel_ids__describe(ids, tracefs, err) && !kernel_ids__sample_caller(ids, err))
		return ids;
	explain(err);
	free(ids);
	return NULL;
}

void kernel_ids__delete(struct kernel_ids *ids)
{
	if (ids)
		kernel_ids__unmap(ids);
	free(ids);
}

static u64 kernel_ids__head(const struct kernel_ids *ids)
{
	return __atomic_load_n(&ids->ring->data_head, __ATOMIC_ACQUIRE);
}

/* Reads the id in the sample at @start, which may wrap around the end of the ring. */
static bool kernel_ids__read(const struct kernel_ids *ids, u64 start, u64 *id)
{
	const u8 *data = (const u8 *)ids->ring + ids->page_size;
	u64 at = start + sizeof(struct perf_event_header) + sizeof(u32);
	u8 payload[PAYLOAD_MAX];
	size_t size = 0;

	while (at < kernel_ids__head(ids) && size < sizeof(payload))
		payload[size++] = data[at++ % ids->page_size];
	return size && tracepoint_field__number(&ids->pid, payload, size, id);
}

pid_t kernel_ids__of(struct kernel_ids *ids, pid_t tid, struct error *err)
{
	siginfo_t info;
	u64 start, id;

	/* A cgroup lists the threads of other namespaces as 0. */
	if (tid <= 0)
		return 0;
	if (ids->sampled != gettid() && kernel_ids__sample_caller(ids, err))
		return explain(err);
	start = kernel_ids__head(ids);
	waitid(P_PID, tid, &info, WEXITED | WNOHANG | WNOWAIT);
	if (kernel_ids__read(ids, start, &id))
		return id;
	error__set(err, -ENODATA, "the kernel gave no sample of " WAIT_EVENT);
	return explain(err);
}
