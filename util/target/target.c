// SPDX-License-Identifier: GPL-2.0
#include "util/target/target.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/base/own-proc.h"
#include "util/target/cgroup.h"
#include "util/target/target-watch.h"

#define SPARED_NAMED_MAX 4

bool target_options__given(const struct target_options *options)
{
	return options->all || options->cpus || options->pids || options->tids || options->user ||
	       options->name || options->cgroup || options->argv || options->duration ||
	       options->tree;
}

static int check_exclusive(const struct target_options *options, struct error *err)
{
	/* perf wants -a beside -G, so that pair is allowed. */
	const bool given[] = { options->all && !options->cgroup, options->pids, options->tids,
			       options->user, options->cgroup };
	static const char letters[] = "aptuG";
	char first = 0;

	for (size_t i = 0; i < ARRAY_SIZE(given); i++) {
		if (given[i] && first) {
			error__set(err, -EINVAL, "-%c and -%c name different targets", first,
				   letters[i]);
			return error__fix(err, "Give only one of -a, -p, -t, -u and -G.");
		}
		if (given[i])
			first = letters[i];
	}
	return 0;
}

int target_options__list_ids(const struct target_options *options, struct pid_list *ids,
			     struct error *err)
{
	if (options->pids)
		return pid_list__parse(ids, options->pids, "process", "-p", 1, err);
	return options->tids ? pid_list__parse(ids, options->tids, "thread", "-t", 1, err) : 0;
}

static int parse_options(const struct target_options *options, struct cpus *cpus,
			 struct pid_list *ids, struct error *err)
{
	if (options->tree && !options->pids && !options->name) {
		error__set(err, -EINVAL, "--tree adds the descendants of -p or --name");
		return error__fix(err, "Name a process with -p, or leave --tree out.");
	}
	if (check_exclusive(options, err) ||
	    (options->cpus && cpus__parse_option(cpus, options->cpus, err)))
		return error__code(err);
	return target_options__list_ids(options, ids, err);
}

int target_options__check(const struct target_options *options, struct error *err)
{
	struct pid_list ids = {};
	struct cpus cpus;
	int ret = parse_options(options, &cpus, &ids, err);

	array__exit(&ids);
	return ret;
}

static enum target_kind kind_of(const struct target_options *options)
{
	if (options->pids)
		return TARGET_PROCESSES;
	if (options->tids)
		return TARGET_THREADS;
	if (options->user)
		return TARGET_USER;
	if (options->cgroup)
		return TARGET_CGROUP;
	return options->argv && !options->all && !options->cpus ? TARGET_COMMAND : TARGET_SYSTEM;
}

static int find_cpus(const struct target *target, struct error *err)
{
	struct cpus present;

	if (!target->cpus.end || cpus__read(&present, "present"))
		return 0;
	for (int cpu = 0; cpu < target->cpus.end; cpu++) {
		if (cpus__has(&target->cpus, cpu) && !cpus__has(&present, cpu)) {
			error__set(err, -ENODEV, "there is no CPU %d", cpu);
			return error__fix(err, "This machine's CPUs are numbered 0 to %d.",
					  present.end - 1);
		}
	}
	return 0;
}

/* Checks that the tasks exist and drops repeats. With -p, a thread stands for its process. */
static int find_tasks(struct target *target, bool by_name, struct error *err)
{
	bool threads = target->kind == TARGET_THREADS;
	struct pid_list *ids = &target->ids;
	size_t nr = ids->nr;

	ids->nr = 0;
	for (size_t i = 0; i < nr; i++) {
		pid_t given = ids->items[i], id = threads ? given : procfs__tgid(given);

		if (id < 0 ||
		    (threads ? procfs__thread_has_gone(id) : procfs__process_has_gone(id))) {
			/* Of a program's instances, any one that is left will do. */
			if (by_name && (ids->nr || i + 1 < nr))
				continue;
			error__set(err, -ESRCH, "no such %s: %s %d is not running",
				   threads ? "thread" : "process", threads ? "tid" : "pid", given);
			return error__fix(err, "Look its id up with: %s",
					  threads ? "ps -eL" : "perf xtop pids NAME");
		}
		if (!pid_list__has(ids, id))
			ids->items[ids->nr++] = id;
	}
	return 0;
}

static int find_user(struct target *target, const char *name, struct error *err)
{
	const struct passwd *user = getpwnam(name);
	unsigned long long uid = user ? user->pw_uid : strtoull(name, NULL, 10);

	if (!user && (!*name || name[strspn(name, "0123456789")] || uid >= UINT_MAX)) {
		error__set(err, -ENOENT, "there is no user '%s'", name);
		return error__fix(err, "Give -u a login name or a numeric user id.");
	}
	target->uid = uid;
	return 0;
}

static int find_target(struct target *target, const struct target_options *options,
		       struct error *err)
{
	switch (target->kind) {
	case TARGET_PROCESSES:
	case TARGET_THREADS:
		return find_tasks(target, options->name, err);
	case TARGET_USER:
		return find_user(target, options->user, err);
	case TARGET_CGROUP:
		target->cgroup_fd = cgroup__open(options->cgroup, err);
		return min(target->cgroup_fd, 0);
	default:
		return 0;
	}
}

static void describe(struct target *target, const struct target_options *options)
{
	const char *const parts[][2] = {
		[TARGET_SYSTEM] = { options->cpus ? "CPU" : "all", options->cpus ?: "CPUs" },
		[TARGET_CGROUP] = { "cgroup", options->cgroup },
		[TARGET_USER] = { "user", options->user },
		[TARGET_PROCESSES] = { options->name ? "program" : "pid",
				       options->name ?: options->pids },
		[TARGET_THREADS] = { "tid", options->tids },
		[TARGET_COMMAND] = { "command", target->workload.name },
	};
	bool narrowed = options->cpus && target->kind != TARGET_SYSTEM;

	snprintf(target->description, sizeof(target->description), "%s %s%s%s",
		 parts[target->kind][0], parts[target->kind][1], narrowed ? " on CPU " : "",
		 narrowed ? options->cpus : "");
}

static int prepare_command(struct target *target, const struct target_options *options,
			   struct error *err)
{
	if (!options->argv)
		return 0;
	if (workload__prepare(&target->workload, options->argv, &options->command, err))
		return error__code(err);
	if (target->kind == TARGET_COMMAND && array__push(&target->ids, target->workload.pid))
		return error__nomem(err);
	return 0;
}

/* xtop may itself descend from the target, as from its user's shell. */
static int find_spared(struct target *target, struct error *err)
{
	struct pid_list family = {};
	int ret;

	if (target->kind != TARGET_PROCESSES)
		return 0;
	ret = target->tree			      ? 0 :
	      target__list_processes(target, &family) ?:
							procfs__add_descendants(&family);
	for (size_t i = target->ids.nr; !ret && i < family.nr; i++)
		ret = array__push(&target->spared, family.items[i]);
	array__exit(&family);
	return ret || array__push(&target->spared, getpid()) ?
		       error__set(err, -EIO, "cannot list the processes in /proc") :
		       0;
}

struct target *target__new(const struct target_options *options, struct error *err)
{
	struct target *target = calloc(1, sizeof(*target));

	if (!target) {
		error__nomem(err);
		return NULL;
	}
	target->kind = kind_of(options);
	target->cgroup_fd = -1;
	target->duration = options->duration;
	target->tree = options->tree;
	if (parse_options(options, &target->cpus, &target->ids, err) ||
	    own_proc__refuse_foreign(err) || find_cpus(target, err) ||
	    find_target(target, options, err) || find_spared(target, err) ||
	    prepare_command(target, options, err) || target__watch(target, err)) {
		target__delete(target);
		return NULL;
	}
	describe(target, options);
	return target;
}

static int copy_tasks(struct target *shadow, const struct target *target, bool inherits,
		      struct error *err)
{
	array__for_each(id, &target->ids) {
		if (array__push(&shadow->ids, *id))
			return error__nomem(err);
	}
	array__for_each(id, &target->spared) {
		if (array__push(&shadow->spared, *id))
			return error__nomem(err);
	}
	/* A command that has been started is attached to like any other process. */
	if (target->kind == TARGET_COMMAND && target->workload.control < 0)
		shadow->kind = TARGET_PROCESSES;
	shadow->tree = shadow->kind == TARGET_PROCESSES && (inherits || target->tree);
	if (target->cgroup_fd < 0)
		return 0;
	shadow->cgroup_fd = fcntl(target->cgroup_fd, F_DUPFD_CLOEXEC, 0);
	return shadow->cgroup_fd < 0 ? error__errno(err, "cannot open %s", target->description) : 0;
}

struct target *target__shadow(const struct target *target, bool inherits, struct error *err)
{
	struct target *shadow = malloc(sizeof(*shadow));

	if (!shadow) {
		error__nomem(err);
		return NULL;
	}
	*shadow = (struct target){ .kind = target->kind,
				   .cpus = target->cpus,
				   .uid = target->uid,
				   .cgroup_fd = -1 };
	memcpy(shadow->description, target->description, sizeof(shadow->description));
	if (!copy_tasks(shadow, target, inherits, err) && !target__watch(shadow, err))
		return shadow;
	target__delete(shadow);
	return NULL;
}

int target__refuse_ended(const struct target *target, struct error *err)
{
	if (target->kind != TARGET_PROCESSES && target->kind != TARGET_THREADS)
		return 0;
	array__for_each(id, &target->ids)
		if (target->kind == TARGET_THREADS ? !procfs__thread_has_gone(*id) :
						     !procfs__process_has_gone(*id))
			return 0;
	error__set(err, -ESRCH, "%s ended before xtop could watch it", target->description);
	return error__fix(err, "To see all of a short run, let xtop start it: -- COMMAND");
}

static bool is_our_ancestor(pid_t pid)
{
	struct task_stat stat = { .ppid = getpid() };

	while (stat.ppid > 0 && stat.ppid != pid)
		if (procfs__stat(stat.ppid, &stat))
			return false;
	return stat.ppid == pid;
}

void target__note_spared(const struct target *target, struct notes *notes)
{
	char names[SPARED_NAMED_MAX * (TASK_COMM_SIZE + 16)] = "";
	size_t nr = 0, len = 0;

	array__for_each(pid, &target->spared) {
		struct task_stat stat;

		if (procfs__stat(*pid, &stat) || stat.dead || stat.ppid == getpid() ||
		    is_our_ancestor(*pid))
			continue;
		if (nr++ < SPARED_NAMED_MAX)
			len += snprintf(names + len, sizeof(names) - len, "%s%s (%d)",
					len ? ", " : "", stat.comm, *pid);
	}
	if (nr)
		notes__add(
			notes,
			"%s already has %zu descendant%s not watched: %s%s; add --tree to watch them",
			target->description, nr, nr == 1 ? " that is" : "s that are", names,
			nr > SPARED_NAMED_MAX ? ", ..." : "");
}

int target__finish(struct target *target)
{
	workload__finish(&target->workload);
	return target->workload.status;
}

void target__delete(struct target *target)
{
	if (!target)
		return;
	target__finish(target);
	target__unwatch(target);
	if (target->cgroup_fd >= 0)
		close(target->cgroup_fd);
	array__exit(&target->ids);
	array__exit(&target->spared);
	free(target);
}

int target__list_processes(const struct target *target, struct pid_list *list)
{
	if (!target__has_tasks(target))
		return procfs__list_processes(list);
	if (target->kind == TARGET_USER)
		return procfs__list_user(target->uid, list);

	array__for_each(id, &target->ids) {
		pid_t pid = target->kind == TARGET_THREADS ? procfs__tgid(*id) : *id;

		if (pid > 0 && !pid_list__has(list, pid) && array__push(list, pid))
			return -ENOMEM;
	}
	return target->tree ? procfs__add_descendants_but(list, &target->spared) : 0;
}

int target__list_threads(const struct target *target, struct pid_list *list)
{
	struct pid_list pids = {};
	int ret = 0;

	if (target->kind == TARGET_THREADS) {
		for (size_t i = 0; !ret && i < target->ids.nr; i++)
			ret = array__push(list, target->ids.items[i]);
		return ret;
	}
	ret = target__list_processes(target, &pids);
	for (size_t i = 0; !ret && i < pids.nr; i++) {
		ret = procfs__list_threads(pids.items[i], list);
		if (ret == -ENOENT || ret == -ESRCH)
			ret = 0;
	}
	array__exit(&pids);
	return ret;
}
