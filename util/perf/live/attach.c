// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/attach.h"

#include <string.h>
#include <unistd.h>

#include "util/event/parse-events.h"
#include "util/event/tracefs.h"

/*
 * Threads that were born during one pass over a process are attached by the next.
 * Where they never stop coming, the passes soon take less time than a birth does.
 */
#define PASSES_MAX 8
/* A listing of /proc/PID/task can skip a thread while another exits, so one is not enough. */
#define QUIET_PASSES 2

/* An idmap as a set, whose values mean nothing. */
static int set__add(struct idmap *set, pid_t id)
{
	static const char member;

	return idmap__set(set, id, (void *)&member);
}

/* With @again, only those that have come online since the last time. */
static int attach_cpus(struct attachment *attachment, bool again, struct error *err)
{
	struct counters *counters = attachment->counters;
	unsigned int kinds = attachment->kinds & attachment->on_cpus;

	for (int i = 0; kinds && i < counters->rings->nr; i++) {
		int cpu = counters->rings->cpus[i].cpu, ret;
		u64 incarnation = cpu__incarnation(cpu);

		if ((size_t)i == attachment->incarnations.nr &&
		    array__push(&attachment->incarnations, 0))
			return error__nomem(err);
		if (again && (!incarnation || incarnation == attachment->incarnations.items[i]))
			continue;
		if (again && core_pmus__read(&counters->core_pmus, PMU_DIRECTORY))
			return error__nomem(err);

		if (again)
			counters__close_cpu(counters, cpu, kinds);
		ret = counters__open(counters, -1, i, kinds, err);
		/* The CPU is offline, or still on its way up. */
		if (ret == -ENODEV && (again || !incarnation))
			continue;
		if (kinds == attachment->on_cpus)
			attachment->incarnations.items[i] = incarnation;
		if (ret)
			return ret;
	}
	return 0;
}

static int attach_thread(struct attachment *attachment, pid_t pid, pid_t tid, struct error *err)
{
	struct counters *counters = attachment->counters;
	const struct target *target = attachment->added ?: counters->target;
	/* The other threads of a process still map code that the target's threads run. */
	bool sampled = target->kind != TARGET_THREADS || pid_list__has(&target->ids, tid);
	unsigned int kinds = attachment->kinds & (sampled ? ~0U : 1U << RING_TRACKING);
	int ret = 0;

	if (attachment->on_cpus && task_filter__add(&attachment->filter, pid, tid, sampled))
		return error__nomem(err);
	kinds &= ~attachment->on_cpus;
	for (int i = 0; kinds && !ret && i < counters->rings->nr; i++)
		ret = counters__open(counters, tid, i, kinds, err);
	return ret == -ESRCH ? 0 : ret;
}

/* Attaches the threads of @pid that are not in @seen. Returns how many, or a negative errno. */
static int attach_pass(struct attachment *attachment, pid_t pid, struct idmap *seen,
		       struct error *err)
{
	struct pid_list threads = {};
	int ret = procfs__list_threads(pid, &threads), nr = 0;

	if (ret == -ENOENT || ret == -ESRCH)
		ret = 0;
	else if (ret)
		event__explain(ret, NULL, attachment->counters->target, pid, err);

	for (size_t i = 0; !ret && i < threads.nr; i++) {
		pid_t tid = threads.items[i];

		if (idmap__get(seen, tid))
			continue;
		ret = set__add(seen, tid) ? error__nomem(err) :
					    attach_thread(attachment, pid, tid, err);
		nr++;
	}
	array__exit(&threads);
	return ret ?: nr;
}

static int attach_process(struct attachment *attachment, pid_t pid, struct error *err)
{
	struct idmap seen = {};
	int nr = 0, quiet = 0;

	for (int pass = 0; nr >= 0 && quiet < QUIET_PASSES && pass < PASSES_MAX; pass++) {
		nr = attach_pass(attachment, pid, &seen, err);
		attachment->has_twins |= pass && nr;
		quiet = nr ? 0 : quiet + 1;
	}
	idmap__exit(&seen);
	return nr < 0 ? nr : 0;
}

/* Attaches the processes of @target that are not in @seen. Returns how many, or a negative errno. */
static int attach_unseen(struct attachment *attachment, const struct target *target,
			 struct idmap *seen, struct error *err)
{
	struct pid_list pids = {};
	int ret = target__list_processes(target, &pids), nr = 0;

	if (ret)
		ret = error__nomem(err);
	for (size_t i = 0; !ret && i < pids.nr; i++) {
		pid_t pid = pids.items[i];

		if (idmap__get(seen, pid))
			continue;
		ret = set__add(seen, pid) ? error__nomem(err) :
					    attach_process(attachment, pid, err);
		nr++;
	}
	array__exit(&pids);
	return ret ?: nr;
}

/* A child that is born before its parent is attached inherits nothing, so a tree is listed again. */
static int attach_named(struct attachment *attachment, const struct target *target,
			struct error *err)
{
	struct idmap seen = {};
	int nr = 1;

	for (int pass = 0; nr > 0 && pass < (target->tree ? PASSES_MAX : 1); pass++) {
		nr = attach_unseen(attachment, target, &seen, err);
		attachment->has_twins |= pass && nr;
	}
	idmap__exit(&seen);
	return nr < 0 ? nr : 0;
}

/* Whether @pid, which is new since the last look, descends from a process that had its counters. */
static bool has_inherited(const struct attachment *attachment, pid_t pid)
{
	struct task_stat stat = { .ppid = pid };

	if (!attachment->covered.nr || !attachment->counters->tracking.attr.inherit)
		return false;
	while (stat.ppid > 0 && !idmap__get(&attachment->known, stat.ppid)) {
		if (procfs__stat(stat.ppid, &stat))
			return false;
	}
	return idmap__get(&attachment->covered, stat.ppid);
}

/* Returns 1 if the new process @pid has counters now, 0 if it is out of reach, or a negative errno. */
static int cover_process(struct attachment *attachment, pid_t pid, struct pid_list *added,
			 struct error *err)
{
	struct counters *counters = attachment->counters;
	size_t nr_open = counters->open.nr;
	int ret;

	if (has_inherited(attachment, pid))
		return 1;
	ret = attach_process(attachment, pid, err);
	if (!ret)
		return array__push(added, pid) ? error__nomem(err) : 1;
	/* Where only an event was refused, the tracking counter did open. */
	if (ret != -EACCES || geteuid() != counters->target->uid || counters->open.nr != nr_open)
		return ret;
	notes__add(counters->notes,
		   "some of the user's processes have privileges, and only root can sample those");
	return 0;
}

static int attach_user(struct attachment *attachment, struct pid_list *added, struct error *err)
{
	struct idmap known = {}, covered = {};
	struct pid_list pids = {};
	int ret = 0;

	/* An orphan may have inherited after all, and so may one that has changed its user. */
	attachment->has_twins = true;
	if (target__list_processes(attachment->counters->target, &pids)) {
		array__exit(&pids);
		return error__set(err, -EIO, "cannot list the processes in /proc");
	}
	array__for_each(pid, &pids) {
		int has = !!idmap__get(&attachment->covered, *pid);

		if (!idmap__get(&attachment->known, *pid))
			has = cover_process(attachment, *pid, added, err);
		if (set__add(&known, *pid) || (has > 0 && set__add(&covered, *pid)))
			has = error__nomem(err);
		ret = has < 0 ? has : ret;
	}
	idmap__exit(&attachment->known);
	idmap__exit(&attachment->covered);
	attachment->known = known;
	attachment->covered = covered;
	array__exit(&pids);
	return ret;
}

/* Gives more events to the user's processes that have some. The next refresh finds any others. */
static int attach_covered(struct attachment *attachment, struct error *err)
{
	int ret = 0;

	idmap__for_each(slot, &attachment->covered)
		ret = ret ?: attach_process(attachment, slot->key, err);
	return ret;
}

/* With nothing to attach to yet, the events are still tried, so that they fall back or fail now. */
static int try_on_self(struct counters *counters, unsigned int kinds, struct error *err)
{
	int ret = counters->rings->nr ? counters__open(counters, getpid(), 0, kinds, err) : 0;

	counters__close_cpu(counters, -1, kinds);
	if (counters->target->kind == TARGET_USER || !target__has_tasks(counters->target))
		notes__add(counters->notes, "nothing runs for %s yet",
			   counters->target->description);
	return ret;
}

static int attach_tasks(struct attachment *attachment, const struct target *target,
			struct error *err)
{
	struct pid_list added = {};
	int ret;

	if (target->kind != TARGET_USER)
		return attach_named(attachment, target, err);
	if (!(attachment->kinds & 1U << RING_TRACKING))
		return attach_covered(attachment, err);
	ret = attach_user(attachment, &added, err);
	array__exit(&added);
	return ret;
}

int attachment__find_threads(struct attachment *attachment, struct error *err)
{
	attachment->kinds = 0;
	return attachment__filters(attachment) && attachment->filter.inherits ?
		       attach_tasks(attachment, attachment->counters->target, err) :
		       0;
}

int attachment__add(struct attachment *attachment, unsigned int kinds, bool on_cpus,
		    const struct target *target, struct error *err)
{
	struct counters *counters = attachment->counters;
	int ret;

	attachment->kinds = kinds;
	attachment->on_cpus |= on_cpus ? kinds : 0;
	attachment->filter.inherits = counters->tracking.attr.inherit;
	ret = attach_cpus(attachment, false, err);
	attachment->added = target;
	if (!ret && target__has_tasks(target))
		ret = attach_tasks(attachment, target, err);
	attachment->added = NULL;

	if (!ret && !target__has_tasks(counters->target) && !tracefs__shares_pids())
		notes__add(
			counters->notes,
			"programs outside this pid namespace count as [outside], without names, and the kernel's threads as swapper");
	if (!ret && !counters->open.nr)
		ret = try_on_self(counters, kinds, err);
	for (int kind = 0; kind < NR_RING_KINDS; kind++)
		counters->groups[kind].settled = true;
	/* With the tracking events goes all that was known of the target. */
	if (ret && (kinds & 1U << RING_TRACKING))
		attachment__exit(attachment);
	return ret;
}

int attachment__regain(struct attachment *attachment, pid_t pid, struct pid_list *added,
		       struct error *err)
{
	struct counters *counters = attachment->counters;
	size_t first;
	int ret = 0;

	counters__close_finished(counters);
	first = counters->open.nr;
	attachment->kinds = counters->rings->kinds;
	attachment->has_twins = true;
	twins__forget(&counters->twins, pid);
	if (array__push(added, pid))
		return error__nomem(err);
	/* Its children are listed after it, as those that are born from then on inherit. */
	for (size_t i = 0; !ret && i < added->nr; i++) {
		ret = attach_process(attachment, added->items[i], err);
		counters__enable_from(counters, first);
		first = counters->open.nr;
		if (!ret && !i && counters->tracking.attr.inherit && procfs__add_descendants(added))
			ret = error__set(err, -EIO, "cannot list the processes in /proc");
	}
	return ret;
}

void attachment__remove(struct attachment *attachment, unsigned int kinds)
{
	attachment->on_cpus &= ~kinds;
	/* A filter that sees no exits would admit the next owners of its ids. */
	if (!attachment->on_cpus)
		task_filter__exit(&attachment->filter);
}

void attachment__exit(struct attachment *attachment)
{
	task_filter__exit(&attachment->filter);
	array__exit(&attachment->incarnations);
	idmap__exit(&attachment->known);
	idmap__exit(&attachment->covered);
}

bool attachment__needs_refresh(const struct attachment *attachment)
{
	return attachment->on_cpus || attachment->counters->target->kind == TARGET_USER;
}

void attachment__refresh(struct attachment *attachment, struct pid_list *added)
{
	struct counters *counters = attachment->counters;
	struct error err;
	int ret;

	attachment->kinds = counters->rings->kinds;
	if (!target__has_tasks(counters->target) && rings__add_new_cpus(counters->rings, &err))
		notes__add(counters->notes, "a new CPU is not sampled: %s", err.cause);
	ret = attach_cpus(attachment, true, &err);
	if (!ret && counters->target->kind == TARGET_USER) {
		ret = attach_user(attachment, added, &err);
		counters__close_finished(counters);
	}
	if (ret)
		notes__add(counters->notes, "a part of the target is missing: %s", err.cause);
}
