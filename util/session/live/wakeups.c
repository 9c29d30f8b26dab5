// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/wakeups.h"

#include <string.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/session/live/local-ids.h"
#include "util/ftrace/live.h"
#include "util/target/members.h"
#include "util/event/tracefs.h"
#include "util/target/task-state.h"

#define WAKEUP_EVENT "sched:sched_waking"
/* What a thread waited after the last reading before its exit stays unknown. */
#define SETTLE_PERIOD_NS (20 * NSEC_PER_MSEC)
/* Names of wakers are looked up anew past this many, which is twice what the kernel saves. */
#define NAMES_MAX 65536

/* A sample that carries the waker's name and the tracepoint's payload; or no payload, as a tick. */
struct wakeup_record {
	struct perf_event_header header;
	u64 id;
	s32 pid;
	s32 tid;
	u64 time;
	u32 raw_size;
	char name[THREAD_NAME_SIZE];
	u8 payload[];
};

struct loss_record {
	struct perf_record_lost lost;
	s32 pid;
	s32 tid;
	u64 time;
	u64 id;
};

struct wakeups {
	struct analysis analysis;
	struct sched_decoder *decoder;
	const struct evsel *evsel;
	struct sched_format format;
	struct local_ids local_ids; /* used in a pid namespace */

	/* The reader thread's. */
	struct trace_live *trace;
	const struct trace_format *waking;
	struct record_queue *queue;
	int timer; /* without ftrace, else -1 */
};

static int append_wakeup(struct record_queue *queue, const struct trace_record *from)
{
	size_t size = round_up(offsetof(struct wakeup_record, payload) + from->size, sizeof(u64));
	struct wakeup_record *record = record_queue__append(queue, size);

	if (!record)
		return -ENOMEM;
	memset(record, 0, size);
	record->header = (struct perf_event_header){ .type = PERF_RECORD_SAMPLE, .size = size };
	record->id = LIVE_SOURCE_ID;
	record->pid = -1;
	record->tid = from->pid;
	record->time = from->time;
	record->raw_size = size - offsetof(struct wakeup_record, name);
	memcpy(record->name, from->comm, strnlen(from->comm, sizeof(record->name) - 1));
	memcpy(record->payload, from->data, from->size);
	return 0;
}

static int append_loss(struct record_queue *queue, const struct trace_record *marker)
{
	struct loss_record *record = record_queue__append(queue, sizeof(*record));

	if (!record)
		return -ENOMEM;
	*record = (struct loss_record){
		.lost.header = { .type = PERF_RECORD_LOST, .size = sizeof(*record) },
		.lost.id = LIVE_SOURCE_ID,
		.lost.lost = marker->lost == TRACE_LOST_UNKNOWN ? 1 : marker->lost,
		.pid = -1,
		.tid = -1,
		.time = marker->time,
		.id = LIVE_SOURCE_ID,
	};
	return 0;
}

static int wakeups__take(const struct trace_record *record, void *context, struct error *err)
{
	struct wakeups *wakeups = context;
	int ret = 0;

	if (!record->format)
		ret = append_loss(wakeups->queue, record);
	else if (record->format == wakeups->waking)
		ret = append_wakeup(wakeups->queue, record);
	return ret ? error__nomem(err) : 0;
}

static int wakeups__drain_trace(void *context, struct record_queue *queue, struct error *err)
{
	struct wakeups *wakeups = context;
	struct trace_reader *reader = trace_live__reader(wakeups->trace);
	int ret = trace_live__refresh(wakeups->trace, err);

	wakeups->queue = queue;
	if (!ret)
		ret = trace_reader__read(reader, UINT64_MAX, wakeups__take, wakeups, err);
	trace_comms__trim(&trace_reader__host(reader)->catalog.comms, NAMES_MAX);
	return min(ret, 0);
}

static int wakeups__drain_timer(void *context, struct record_queue *queue, struct error *err)
{
	const struct trace_record tick = { .time = clock__now(),
					   .pid = -1,
					   .comm = "",
					   .data = "" };
	const struct wakeups *wakeups = context;
	u64 expirations;

	if (read(wakeups->timer, &expirations, sizeof(expirations)) <= 0)
		return 0;
	return append_wakeup(queue, &tick) ? error__nomem(err) : 0;
}

int wakeups__settle(struct wakeups *wakeups, u64 time)
{
	static const struct thread_probe procfs = { .run_delay = task_state__run_delay,
						    .sleeps = task_state__sleeps };

	if (wakeups->timer < 0)
		return 0;
	return thread_times__settle(wakeups->decoder->times, &procfs, time);
}

static int wakeups__event(struct analysis *analysis, const union perf_event *record,
			  const struct perf_sample *sample, struct error *err)
{
	struct wakeups *wakeups = container_of(analysis, struct wakeups, analysis);
	struct sched_hit hit;

	/* The instance is on before the events of the target are. */
	if (sample->evsel != wakeups->evsel || record->header.type != PERF_RECORD_SAMPLE ||
	    !thread_times__has_begun(wakeups->decoder->times))
		return 0;
	if (wakeups->timer >= 0)
		return wakeups__settle(wakeups, sample->time) ? error__nomem(err) : 0;
	hit = (struct sched_hit){
		.time = sample->time,
		.cpu = -1,
		.current = { .pid = -1, .tid = sample->tid },
		.data = (const u8 *)sample->raw + THREAD_NAME_SIZE,
		.size = sample->raw_size - THREAD_NAME_SIZE,
	};
	memcpy(hit.current.name, sample->raw, THREAD_NAME_SIZE);
	return sched_decoder__feed(wakeups->decoder, &wakeups->format, &hit) ? error__nomem(err) :
									       0;
}

/* A thread that is asleep gives no sample to learn its ids from before it is woken. */
static int wakeups__learn_ids(struct wakeups *wakeups, const struct target *target,
			      struct error *err)
{
	struct pid_list threads = {};
	int ret = target__list_members(target, &threads, err);

	local_ids__init(&wakeups->local_ids, wakeups->format.current);
	for (size_t i = 0; !ret && i < threads.nr; i++) {
		pid_t id = trace_live__kernel_id(wakeups->trace, threads.items[i], err);

		if (id < 0)
			ret = id;
		else if (local_ids__add(&wakeups->local_ids, id, threads.items[i]))
			ret = error__nomem(err);
	}
	array__exit(&threads);
	wakeups->decoder->local_ids = &wakeups->local_ids.by_kernel_id;
	return ret;
}

static int wakeups__open_trace(struct wakeups *wakeups, const struct target *target,
			       struct notes *notes, struct live_source *source, struct error *err)
{
	struct trace_selection selection = {};
	/* The session holds records back itself, so they need not settle here. */
	const struct trace_reader_options options = { .notes = notes,
						      .selection = &selection,
						      .settle_ns = 1 };
	struct trace_reader *reader;

	if (!tracefs__shares_pids() && !target__has_tasks(target))
		return error__set(err, -ENOTSUP, "in a pid namespace that takes a target of tasks");
	if (trace_selection__add(&selection, WAKEUP_EVENT))
		error__nomem(err);
	else
		wakeups->trace = trace_live__new(target, &options, 0, err);
	trace_selection__exit(&selection);
	if (!wakeups->trace)
		return error__code(err);

	reader = trace_live__reader(wakeups->trace);
	wakeups->waking = trace_catalog__find(&trace_reader__host(reader)->catalog, WAKEUP_EVENT);
	wakeups->format = sched_decoder__add_format(wakeups->decoder,
						    wakeups->waking ? wakeups->waking->event :
								      NULL);
	/* A thread may be woken from a CPU that is not watched. */
	thread_times__coverage(wakeups->decoder->times)->all_wakeups = !target->cpus.end;
	source->nr_fds = trace_reader__fds(reader, &source->fds);
	source->drain = wakeups__drain_trace;
	return 0;
}

static int wakeups__open_timer(struct wakeups *wakeups, struct live_source *source,
			       struct error *err)
{
	const struct itimerspec period = { clock__timespec(SETTLE_PERIOD_NS),
					   clock__timespec(SETTLE_PERIOD_NS) };

	wakeups->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (wakeups->timer < 0 || timerfd_settime(wakeups->timer, 0, &period, NULL))
		return error__errno(err, "cannot make a timer");
	source->fds = &wakeups->timer;
	source->nr_fds = 1;
	source->drain = wakeups__drain_timer;
	return 0;
}

static int wakeups__open(struct wakeups *wakeups, const struct target *target, struct notes *notes,
			 bool may_trace, struct live_source *source, struct error *err)
{
	if (may_trace && !wakeups__open_trace(wakeups, target, notes, source, err))
		return tracefs__shares_pids() ? 0 : wakeups__learn_ids(wakeups, target, err);
	if (may_trace)
		notes__add(
			notes,
			"wake-ups are not seen (%s), so wakers are missing, and the wait for a CPU comes from schedstat",
			err->cause);
	return wakeups__open_timer(wakeups, source, err);
}

struct wakeups *wakeups__new(struct live *live, const struct target *target,
			     struct pipeline *pipeline, struct sched_decoder *decoder,
			     bool may_trace, struct error *err)
{
	static const struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_RAW,
		.sample_id_all = 1,
	};
	struct evsel *evsel = evlist__add(live__evlist(live), &attr, WAKEUP_EVENT);
	struct wakeups *wakeups = malloc(sizeof(*wakeups));
	struct live_source source = { .ctx = wakeups };

	if (!wakeups || !evsel || evlist__add_id(live__evlist(live), evsel, LIVE_SOURCE_ID)) {
		free(wakeups);
		error__nomem(err);
		return NULL;
	}
	*wakeups = (struct wakeups){ .analysis.event = wakeups__event,
				     .decoder = decoder,
				     .evsel = evsel,
				     .timer = -1 };
	if (wakeups__open(wakeups, target, pipeline->notes, may_trace, &source, err)) {
		wakeups__delete(wakeups);
		return NULL;
	}
	if (wakeups->decoder->local_ids)
		pipeline__add(pipeline, &wakeups->local_ids.analysis);
	live__add_source(live, &source);
	pipeline__add(pipeline, &wakeups->analysis);
	return wakeups;
}

void wakeups__stop(struct wakeups *wakeups)
{
	trace_live__delete(wakeups->trace);
	wakeups->trace = NULL;
}

void wakeups__delete(struct wakeups *wakeups)
{
	if (!wakeups)
		return;
	wakeups__stop(wakeups);
	if (wakeups->timer >= 0)
		close(wakeups->timer);
	local_ids__exit(&wakeups->local_ids);
	free(wakeups);
}
