// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/live.h"

#include <poll.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/ftrace/instance.h"
#include "util/ftrace/kernel-ids.h"
#include "util/ftrace/tracer.h"
#include "util/target/members.h"

#define REFRESH_PERIOD_NS (500 * NSEC_PER_MSEC)
/* A thread that is started between listing its process and setting the filter needs another pass. */
#define ATTACH_PASSES 3
/* The least pause between two reads, for rings that call for one at every event. */
#define PAUSE_MS 1

enum {
	POLL_STOP,
	POLL_OUT,
	POLL_TARGET,
	POLL_RINGS
};

struct trace_live {
	const struct target *target;
	struct notes *notes;
	struct tracefs tracefs;
	struct ftrace_instance *instance; /* NULL if it is someone else's */
	struct ftrace_loan *loan;	  /* NULL without a tracer */
	struct trace_reader *reader;
	struct kernel_ids *kernel_ids; /* NULL if ours are the kernel's, or no task is named */
	bool on;
	u64 next_refresh;
};

void trace_live__delete(struct trace_live *live)
{
	if (!live)
		return;
	trace_reader__close(live->reader);
	ftrace_instance__delete(live->instance, live->notes);
	ftrace_loan__delete(live->loan, live->notes);
	kernel_ids__delete(live->kernel_ids);
	tracefs__close(&live->tracefs);
	free(live);
}

pid_t trace_live__kernel_id(struct trace_live *live, pid_t tid, struct error *err)
{
	return live->kernel_ids ? kernel_ids__of(live->kernel_ids, tid, err) : tid;
}

/* Lists the target's threads twice, in step: by our ids, and by those that ftrace knows. */
static int trace_live__list(struct trace_live *live, struct pid_list *ours, struct pid_list *traced,
			    struct error *err)
{
	if (target__list_members(live->target, ours, err))
		return error__code(err);
	array__for_each(tid, ours) {
		pid_t id = trace_live__kernel_id(live, *tid, err);

		if (id < 0)
			return id;
		if (!id)
			continue;
		ours->items[traced->nr] = *tid;
		if (array__push(traced, id))
			return error__nomem(err);
	}
	ours->nr = traced->nr;
	return 0;
}

/* Takes the names now: the threads may have gone when their first event is read. */
static int name_threads(struct trace_reader *reader, const struct pid_list *ours,
			const struct pid_list *traced, struct error *err)
{
	struct trace_comms *comms = &trace_reader__host(reader)->catalog.comms;

	for (size_t i = 0; i < traced->nr; i++) {
		struct trace_comm *comm = trace_comms__get(comms, traced->items[i]);
		struct task_stat stat;

		if (!comm)
			return error__nomem(err);
		if (comm->learned || procfs__stat(ours->items[i], &stat))
			continue;
		trace_comm__set(comm, stat.comm, strlen(stat.comm));
		comm->learned = true;
	}
	return 0;
}

/* Returns how many threads were new. Tracing stays off until there is one to limit it to. */
static int trace_live__attach(struct trace_live *live, struct error *err)
{
	struct pid_list ours = {}, traced = {};
	int ret = trace_live__list(live, &ours, &traced, err);

	if (!ret)
		ret = ftrace_instance__add_threads(live->instance, &traced, err);
	if (ret > 0 && !live->on) {
		live->on = true;
		ret = ftrace_instance__switch(live->instance, true, err) ?: ret;
	}
	if (ret > 0)
		ret = name_threads(live->reader, &ours, &traced, err) ?: ret;
	array__exit(&ours);
	array__exit(&traced);
	return ret;
}

static int trace_live__open_tracefs(struct trace_live *live, struct error *err)
{
	return live->tracefs.path[0] ? 0 : tracefs__open(&live->tracefs, err);
}

static int trace_live__prepare_ids(struct trace_live *live, struct error *err)
{
	if (tracefs__shares_pids())
		return 0;
	if (!trace_live__open_tracefs(live, err))
		live->kernel_ids = kernel_ids__new(&live->tracefs, err);
	return live->kernel_ids ? 0 : error__code(err);
}

/* Tracing its own reads would give xtop ever more to read. */
static void trace_live__spare_self(struct trace_live *live)
{
	struct error ignored;
	pid_t self = trace_live__prepare_ids(live, &ignored) ?:
			     trace_live__kernel_id(live, gettid(), &ignored);

	if (self > 0)
		ftrace_instance__spare_thread(live->instance, self);
}

static int trace_live__open_private(struct trace_live *live, struct trace_reader_options *options,
				    unsigned int buffer_kb, struct error *err)
{
	int ret = 1;

	if (trace_live__open_tracefs(live, err))
		return error__code(err);
	live->instance = options->tracer ? tracer__prepare(&live->tracefs, options->tracer,
							   buffer_kb, &live->loan, err) :
					   ftrace_instance__new(&live->tracefs, buffer_kb, err);
	if (!live->instance ||
	    ftrace_instance__enable(live->instance, options->selection, live->notes, err) ||
	    (options->cpus->end && ftrace_instance__set_cpus(live->instance, options->cpus, err)))
		return error__code(err);
	/* A kernel that cannot take stacks still gives the events. */
	if (options->stacks)
		ftrace_instance__add_stacks(live->instance, &(struct error){});
	if (options->tracer && live->target->kind == TARGET_SYSTEM)
		trace_live__spare_self(live);
	if (options->tracer && tracer__start(&live->tracefs, live->instance, options->tracer, err))
		return error__code(err);
	options->unfiltered = !ftrace_instance__filters(live->instance);
	live->reader = trace_reader__open_instance(ftrace_instance__dir(live->instance), true,
						   options, err);
	if (!live->reader)
		return error__code(err);
	/* Reading the symbols takes longer than a tracer does to fill the rings. */
	if (options->tracer)
		address_table__find(&trace_reader__host(live->reader)->catalog.symbols, 0);
	if (live->target->kind == TARGET_SYSTEM)
		return ftrace_instance__switch(live->instance, true, err);
	if (trace_live__prepare_ids(live, err))
		return error__code(err);
	for (int pass = 0; pass < ATTACH_PASSES && ret > 0; pass++)
		ret = trace_live__attach(live, err);
	return min(ret, 0);
}

static int trace_live__find_instance(struct trace_live *live, const char *name, char *dir,
				     size_t size, struct error *err)
{
	if (strchr(name, '/'))
		snprintf(dir, size, "%s", name);
	else if (!trace_live__open_tracefs(live, err))
		snprintf(dir, size, "%s/instances/%s", live->tracefs.path, name);
	else
		return error__code(err);
	if (!access(dir, R_OK | X_OK))
		return 0;
	if (error__errno(err, "cannot read the instance '%s'", name) == -ENOENT)
		return error__fix(err, "Name a folder of instances/ in tracefs, or give a path.");
	return tracefs__explain(err);
}

static int trace_live__open_existing(struct trace_live *live, struct trace_reader_options options,
				     bool by_thread, struct error *err)
{
	struct pid_list ours = {}, traced = {};
	char dir[2 * PATH_MAX];

	if (trace_live__find_instance(live, options.instance, dir, sizeof(dir), err) ||
	    (by_thread && trace_live__prepare_ids(live, err)))
		return error__code(err);
	options.threads = by_thread ? &traced : NULL;
	if (!by_thread || !trace_live__list(live, &ours, &traced, err))
		live->reader = trace_reader__open_instance(dir, false, &options, err);
	array__exit(&ours);
	array__exit(&traced);
	return live->reader ? 0 : tracefs__explain(err);
}

struct trace_live *trace_live__new(const struct target *target,
				   const struct trace_reader_options *options,
				   unsigned int buffer_kb, struct error *err)
{
	/* Someone else's instance has its own idea of whom to trace: a command only times the run. */
	bool by_thread = target->kind != TARGET_SYSTEM &&
			 (target->kind != TARGET_COMMAND || !options->instance);
	struct trace_reader_options own = *options;
	struct trace_live *live = calloc(1, sizeof(*live));

	if (!live) {
		error__nomem(err);
		return NULL;
	}
	live->target = target;
	live->notes = options->notes;
	live->tracefs.mount_fd = -1;
	own.cpus = &target->cpus;
	if (options->instance ? !trace_live__open_existing(live, own, by_thread, err) :
				!trace_live__open_private(live, &own, buffer_kb, err))
		return live;
	trace_live__delete(live);
	return NULL;
}

struct trace_reader *trace_live__reader(struct trace_live *live)
{
	return live->reader;
}

int trace_live__refresh(struct trace_live *live, struct error *err)
{
	enum target_kind kind = live->target->kind;

	if (!live->instance || (kind != TARGET_USER && kind != TARGET_CGROUP) ||
	    clock__now() < live->next_refresh)
		return 0;
	live->next_refresh = clock__now() + REFRESH_PERIOD_NS;
	return min(trace_live__attach(live, err), 0);
}

int trace_live__pause(struct trace_live *live, struct error *err)
{
	live->next_refresh = UINT64_MAX;
	return ftrace_instance__switch(live->instance, false, err);
}

int trace_live__rest(struct trace_live *live, const char *event, struct error *err)
{
	return ftrace_instance__switch_event(live->instance, event, false, err) ?:
		       ftrace_instance__clear_threads(live->instance, err);
}

int trace_live__resume(struct trace_live *live, const char *event, const struct target *now,
		       struct error *err)
{
	const struct target *target = live->target;
	int ret = 1;

	live->next_refresh = 0;
	live->on = false;
	if (ftrace_instance__switch_event(live->instance, event, true, err))
		return error__code(err);
	if (target->kind == TARGET_SYSTEM)
		return ftrace_instance__switch(live->instance, true, err);
	live->target = now;
	for (int pass = 0; pass < ATTACH_PASSES && ret > 0; pass++)
		ret = trace_live__attach(live, err);
	live->target = target;
	return min(ret, 0);
}

/* Ends the tracing, so that the next read delivers all that is left. */
static int trace_live__stop(struct trace_live *live, struct error *err)
{
	if (live->instance && ftrace_instance__switch(live->instance, false, err))
		return error__code(err);
	trace_reader__finish(live->reader);
	return 0;
}

static int trace_live__pump(struct trace_live *live, const struct trace_sink *sink,
			    struct error *err)
{
	int ret = trace_reader__read(live->reader, UINT64_MAX, sink->record, sink->context, err);

	return ret < 0 ? ret : sink->flush(sink->context, err) ?: ret;
}

/* Returns the last result of reading. */
static int trace_live__follow(struct trace_live *live, struct target *target,
			      const struct trace_sink *sink, struct pollfd *fds, size_t nr,
			      struct error *err)
{
	int ret = XTOP_READ_AGAIN;

	while (ret == XTOP_READ_AGAIN) {
		if (!poll(fds, POLL_RINGS, PAUSE_MS))
			poll(fds, nr, TRACE_LIVE_PERIOD_MS - PAUSE_MS);
		if (fds[POLL_STOP].revents || fds[POLL_OUT].revents || target__ended(target))
			return trace_live__stop(live, err) ?: trace_live__pump(live, sink, err);
		ret = trace_live__refresh(live, err) ?: trace_live__pump(live, sink, err);
	}
	return ret;
}

int trace_live__run(struct trace_live *live, struct target *target, const struct trace_sink *sink,
		    struct error *err)
{
	const int *rings;
	size_t nr_rings = trace_reader__fds(live->reader, &rings);
	struct pollfd *fds = calloc(POLL_RINGS + nr_rings, sizeof(*fds));
	int ret;

	if (!fds)
		return error__nomem(err);
	ret = target__start(target, err);
	fds[POLL_STOP] = (struct pollfd){ .fd = sink->stop_fd, .events = POLLIN };
	fds[POLL_OUT] = (struct pollfd){ .fd = sink->out_fd };
	fds[POLL_TARGET] = (struct pollfd){ .fd = target__fd(target), .events = POLLIN };
	for (size_t i = 0; i < nr_rings; i++)
		fds[POLL_RINGS + i] = (struct pollfd){ .fd = rings[i], .events = POLLIN };
	if (!ret)
		ret = trace_live__follow(live, target, sink, fds, POLL_RINGS + nr_rings, err);
	free(fds);
	return min(ret, 0);
}
