// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/wakeups.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/event/private-records.h"
#include "util/event/tracefs.h"
#include "util/ftrace/live.h"
#include "util/ftrace/stack-format.h"
#include "util/session/live/local-ids.h"
#include "util/target/members.h"

#define WAKEUP_EVENT "sched:sched_waking"
/* Names of wakers are looked up anew past this many, which is twice what the kernel saves. */
#define NAMES_MAX 65536

/* Enough to reach the sender of a packet on the loopback device. */
#define WAKER_FRAMES_MAX 48
#define PAYLOAD_MAX 64

/* A wake-up that waits for its stack, which is a record of its own. */
struct held_wakeup {
	u64 time;
	s32 cpu;
	s32 waker;
	u32 size;
	char waker_name[THREAD_NAME_SIZE];
	u8 payload[PAYLOAD_MAX];
};

struct wakeups {
	struct analysis analysis;
	struct live *live;
	struct pipeline *pipeline;
	struct perf_feed *feed;
	struct sched_decoder *decoder;
	struct sched_format format;
	struct local_ids local_ids; /* used in a pid namespace */
	struct live_source source;

	/* The reader thread's. */
	struct trace_live *trace;
	const struct trace_format *waking;
	struct stack_format stack;
	ARRAY(struct held_wakeup) held;
	struct record_queue *queue;
};

static int append_wakeup(struct record_queue *queue, const struct held_wakeup *held, const u64 *ips,
			 u32 nr_ips)
{
	size_t size = round_up(sizeof(struct wakeup_record) + nr_ips * sizeof(*ips) + held->size,
			       sizeof(u64));
	struct wakeup_record *record = record_queue__append(queue, size);

	if (!record)
		return -ENOMEM;
	memset(record, 0, size);
	record->head.header = (struct perf_event_header){ .type = XTOP_RECORD_WAKEUP,
							  .size = size };
	record->head.time = held->time;
	record->waker = held->waker;
	record->size = held->size;
	record->nr_ips = nr_ips;
	memcpy(record->waker_name, held->waker_name, sizeof(record->waker_name));
	for (u32 i = 0; i < nr_ips; i++)
		record->ips[i] = ips[i];
	memcpy(record->ips + nr_ips, held->payload, held->size);
	return 0;
}

static int wakeups__hold(struct wakeups *wakeups, const struct trace_record *from)
{
	struct held_wakeup held = { .time = from->time,
				    .cpu = from->cpu,
				    .waker = from->pid,
				    .size = min_t(size_t, from->size, PAYLOAD_MAX) };

	memcpy(held.waker_name, from->comm, strnlen(from->comm, sizeof(held.waker_name) - 1));
	memcpy(held.payload, from->data, held.size);
	return array__push(&wakeups->held, held);
}

/* A stack is that of its CPU's latest wake-up that has none: an interrupt may come between the two. */
static int wakeups__add_stack(struct wakeups *wakeups, const struct trace_record *stack)
{
	struct held_wakeup *held = wakeups->held.items;
	size_t i = wakeups->held.nr;
	u64 ips[WAKER_FRAMES_MAX];

	while (i && held[i - 1].cpu != (s32)stack->cpu)
		i--;
	if (!i)
		return 0;
	if (append_wakeup(wakeups->queue, &held[i - 1], ips,
			  stack_format__read(&wakeups->stack, stack, ips, ARRAY_SIZE(ips))))
		return -ENOMEM;
	memmove(&held[i - 1], &held[i], (wakeups->held.nr-- - i) * sizeof(*held));
	return 0;
}

/* Passes on those whose stacks will not come, or not in time. */
static int wakeups__release(struct wakeups *wakeups)
{
	array__for_each(held, &wakeups->held)
		if (append_wakeup(wakeups->queue, held, NULL, 0))
			return -ENOMEM;
	wakeups->held.nr = 0;
	return 0;
}

static int append_loss(struct record_queue *queue, const struct trace_record *marker)
{
	struct lost_waits_record *record = record_queue__append(queue, sizeof(*record));

	if (!record)
		return -ENOMEM;
	*record = (struct lost_waits_record){
		.head = { { .type = XTOP_RECORD_LOST_WAITS, .size = sizeof(*record) },
			  marker->time },
		.lost = marker->lost == TRACE_LOST_UNKNOWN ? 1 : marker->lost,
	};
	return 0;
}

static int wakeups__take(const struct trace_record *record, void *context, struct error *err)
{
	struct wakeups *wakeups = context;
	int ret = 0;

	if (!record->format)
		ret = wakeups__release(wakeups) ?: append_loss(wakeups->queue, record);
	else if (record->format == wakeups->waking)
		ret = wakeups__hold(wakeups, record);
	else if (record->format == wakeups->stack.format)
		ret = wakeups__add_stack(wakeups, record);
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
	if (ret >= 0 && wakeups__release(wakeups))
		return error__nomem(err);
	trace_comms__trim(&trace_reader__host(reader)->catalog.comms, NAMES_MAX);
	return min(ret, 0);
}

static int wakeups__event(struct analysis *analysis, const union perf_event *record,
			  const struct perf_sample *sample, struct error *err)
{
	struct wakeups *wakeups = container_of(analysis, struct wakeups, analysis);
	const struct wakeup_record *wakeup = (const void *)record;
	struct sched_hit hit;
	int wake;

	/* The instance is on before the events of the target are. */
	if (record->header.type != XTOP_RECORD_WAKEUP || sample->time < wakeups->feed->first_time ||
	    !thread_times__has_begun(wakeups->decoder->times))
		return 0;
	wake = perf_feed__wake(wakeups->feed, wakeup->ips, wakeup->nr_ips);
	if (wake < 0)
		return error__nomem(err);
	hit = (struct sched_hit){
		.clue = wake,
		.time = sample->time,
		.cpu = -1,
		.current = { .pid = -1, .tid = wakeup->waker },
		.data = wakeup->ips + wakeup->nr_ips,
		.size = wakeup->size,
	};
	memcpy(hit.current.name, wakeup->waker_name, THREAD_NAME_SIZE);
	return sched_decoder__feed(wakeups->decoder, &wakeups->format, &hit) ? error__nomem(err) :
									       0;
}

/* A thread that is asleep gives no sample to learn its ids from before it is woken. */
static int wakeups__learn_ids(struct wakeups *wakeups, const struct target *target,
			      struct error *err)
{
	struct pid_list threads = {};
	int ret = target__list_members(target, &threads, err);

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
						      .stacks = true,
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
	wakeups->stack = stack_format__find(&trace_reader__host(reader)->catalog, STACK_EVENT);
	wakeups->format = sched_decoder__add_format(wakeups->decoder,
						    wakeups->waking ? wakeups->waking->event :
								      NULL);
	/* A thread may be woken from a CPU that is not watched. */
	thread_times__coverage(wakeups->decoder->times)->all_wakeups = !target->cpus.end;
	source->nr_fds = trace_reader__fds(reader, &source->fds);
	source->drain = wakeups__drain_trace;
	return 0;
}

int wakeups__start(struct wakeups **started, struct live *live, const struct target *target,
		   struct pipeline *pipeline, struct perf_feed *feed, struct error *err)
{
	struct wakeups *wakeups = malloc(sizeof(*wakeups));
	struct live_source source = { .ctx = wakeups };

	if (!wakeups)
		return error__nomem(err);
	*wakeups = (struct wakeups){ .analysis.event = wakeups__event,
				     .live = live,
				     .pipeline = pipeline,
				     .feed = feed,
				     .decoder = &feed->decoder };
	if (wakeups__open_trace(wakeups, target, pipeline->notes, &source, err)) {
		notes__add(
			pipeline->notes,
			"wake-ups are not seen (%s), so wakers are missing, and the wait for a CPU comes from schedstat",
			err->cause);
		wakeups__delete(wakeups);
		return 0;
	}
	*started = wakeups;
	if (!tracefs__shares_pids()) {
		local_ids__init(&wakeups->local_ids, wakeups->format.current);
		if (wakeups__learn_ids(wakeups, target, err))
			return error__code(err);
		pipeline__add(pipeline, &wakeups->local_ids.analysis);
	}
	pipeline__add(pipeline, &wakeups->analysis);
	wakeups->source = source;
	live__set_source(live, &source);
	return 0;
}

void wakeups__pause(struct wakeups *wakeups)
{
	/* Should that fail, wakeups__rest() follows soon. */
	trace_live__pause(wakeups->trace, &(struct error){});
}

int wakeups__rest(struct wakeups *wakeups, struct error *err)
{
	live__set_source(wakeups->live, NULL);
	return trace_live__rest(wakeups->trace, WAKEUP_EVENT, err);
}

int wakeups__resume(struct wakeups *wakeups, const struct target *target, struct error *err)
{
	if (trace_live__resume(wakeups->trace, WAKEUP_EVENT, target, err) ||
	    (!tracefs__shares_pids() && wakeups__learn_ids(wakeups, target, err)))
		return error__code(err);
	live__set_source(wakeups->live, &wakeups->source);
	return 0;
}

void wakeups__delete(struct wakeups *wakeups)
{
	if (!wakeups)
		return;
	live__set_source(wakeups->live, NULL);
	pipeline__remove(wakeups->pipeline, &wakeups->analysis);
	pipeline__remove(wakeups->pipeline, &wakeups->local_ids.analysis);
	wakeups->decoder->local_ids = NULL;
	trace_live__delete(wakeups->trace);
	local_ids__exit(&wakeups->local_ids);
	array__exit(&wakeups->held);
	free(wakeups);
}
