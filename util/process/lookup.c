// SPDX-License-Identifier: GPL-2.0
/*
 * The lookup makes two passes. The first lists every process cheaply and rules
 * out nearly all. The second reads the command lines of the rest and decides.
 */
#include "util/process/lookup.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/process/names.h"

#define BRIEF_ITEM_SIZE 128
#define BRIEF_TAIL_SIZE 32

/*
 * What the second pass fetches of each process. The stat shows whether the names before
 * it were still this process's. The status is costly, and is fetched only for its uid.
 */
enum detail {
	DETAIL_ARGS,
	DETAIL_EXE,
	DETAIL_STAT,
	DETAIL_STATUS,
	NR_DETAILS
};

typedef bool name_test_fn(const struct process *process, const char *name, bool substring);

void brief_list__add(struct brief_list *list, const char *fmt, ...)
{
	size_t room = sizeof(list->text) - list->len;
	char item[BRIEF_ITEM_SIZE], *end = list->text + list->len;
	va_list args;

	va_start(args, fmt);
	vsnprintf(item, sizeof(item), fmt, args);
	va_end(args);
	if (list->left_out || strlen(item) + BRIEF_TAIL_SIZE > room)
		snprintf(end, room, " and %zu more", ++list->left_out);
	else
		list->len += snprintf(end, room, "%s%s", list->len ? ", " : "", item);
}

static bool process_query__any(const struct process_query *query, const struct process *process,
			       name_test_fn *test)
{
	for (size_t i = 0; i < query->nr_names; i++)
		if (test(process, query->names[i], query->substring))
			return true;
	return false;
}

static int resolve_user(struct process_host *host, const char *user, uid_t *uid, struct error *err)
{
	char *end;
	u64 number = strtoull(user, &end, 10);

	if (end != user && !*end && number < PROCESS_UID_UNKNOWN)
		*uid = number;
	else if (host->ops->find_user(host, user, uid, err))
		return error__code(err);
	if (*uid != PROCESS_UID_UNKNOWN)
		return 0;
	error__set(err, -ENOENT, "there is no user '%s'", user);
	return error__fix(err, "Give a user's name or number.");
}

static void drop_ancestors(struct processes *processes, pid_t pid)
{
	struct process *process;

	while ((process = processes__find(processes, pid)) && !process->gone) {
		process->gone = true;
		pid = process->stat.ppid;
	}
}

static int list_candidates(struct process_host *host, const struct process_query *query,
			   struct processes *found, struct error *err)
{
	pid_t self;

	if (host->ops->list(host, found, &self, err))
		return error__code(err);
	processes__sort(found);
	for (size_t i = 0; query->everyone && i < found->all.nr; i++)
		if (!processes__add(query->everyone, &found->all.items[i].stat))
			return error__nomem(err);
	drop_ancestors(found, self);
	array__for_each(process, &found->all)
		if (process_stat__is_dead(&process->stat) ||
		    (query->parent && process->stat.ppid != query->parent) ||
		    !process_query__any(query, process, process__may_be_named))
			process->gone = true;
	processes__prune(found);
	return 0;
}

/* Once a process's first thread has exited, /proc shows its details only under the others. */
static int find_live_thread(struct process_host *host, struct process *process, struct error *err)
{
	struct fetches fetches = {};
	int ret;

	fetches__add(&fetches, FETCH_DIR, "/proc/%d/task", process->stat.pid);
	ret = process_host__fetch(host, &fetches, err);
	if (!ret) {
		char *rest = fetches.all.items[0].data;

		while (rest && process->tid == process->stat.pid)
			process->tid = atoi(strsep(&rest, "\n")) ?: process->tid;
	}
	fetches__exit(&fetches);
	return ret;
}

static int process__take_details(struct process *process, struct fetch *details, bool with_uid)
{
	const char *uids = with_uid ? strstr(details[DETAIL_STATUS].data ?: "", "\nUid:") : NULL;
	struct fetch *args = &details[DETAIL_ARGS];

	process->gone = !fetch__shows_alive(&details[DETAIL_STAT], process);
	if (uids)
		sscanf(uids, " Uid: %*u %u", &process->uid);
	process->args = args->data;
	process->args_size = args->size;
	args->data = NULL;
	/* The last argument of a long command line is cut, and must not pass for a shorter name. */
	if (args->size >= FETCH_FILE_MAX)
		while (process->args_size && process->args[process->args_size - 1])
			process->args_size--;
	return process__set_exe(process, details[DETAIL_EXE].data);
}

static int read_details(struct process_host *host, struct processes *found, bool with_uid,
			struct error *err)
{
	size_t stride = with_uid ? NR_DETAILS : DETAIL_STATUS;
	struct fetches fetches = {};
	int ret = 0;

	array__for_each(process, &found->all) {
		if (!ret && process->stat.state == 'Z')
			ret = find_live_thread(host, process, err);
		fetches__add(&fetches, FETCH_FILE, "/proc/%d/cmdline", process->tid);
		fetches__add(&fetches, FETCH_LINK, "/proc/%d/exe", process->tid);
		fetches__add(&fetches, FETCH_FILE, "/proc/%d/stat", process->stat.pid);
		if (with_uid)
			fetches__add(&fetches, FETCH_FILE, "/proc/%d/status", process->tid);
	}
	ret = ret ?: process_host__fetch(host, &fetches, err);
	for (size_t i = 0; !ret && i < found->all.nr; i++)
		if (process__take_details(&found->all.items[i], &fetches.all.items[i * stride],
					  with_uid))
			ret = error__nomem(err);
	fetches__exit(&fetches);
	return ret;
}

int process_host__lookup(struct process_host *host, const struct process_query *query,
			 struct processes *found, struct error *err)
{
	uid_t uid = PROCESS_UID_UNKNOWN;

	for (size_t i = 0; i < query->nr_names; i++)
		if (!*query->names[i])
			return error__set(err, -EINVAL, "a process's name cannot be empty");
	if ((query->user && resolve_user(host, query->user, &uid, err)) ||
	    list_candidates(host, query, found, err) || read_details(host, found, query->user, err))
		return error__code(err);

	array__for_each(process, &found->all)
		if ((query->user && process->uid != uid) ||
		    !process_query__any(query, process, process__is_named))
			process->gone = true;
	processes__prune(found);
	return 0;
}

size_t process_query__count(const struct process_query *query, size_t index,
			    const struct processes *found)
{
	size_t nr = 0;

	array__for_each(process, &found->all)
		nr += process__is_named(process, query->names[index], query->substring);
	return nr;
}

int process_host__lookup_one(struct process_host *host, const struct process_query *query,
			     struct processes *found, struct error *err)
{
	if (process_host__lookup(host, query, found, err))
		return error__code(err);

	for (size_t i = 0; i < query->nr_names; i++) {
		size_t nr = process_query__count(query, i, found);
		struct brief_list pids = {};

		if (nr <= 1)
			continue;
		array__for_each(process, &found->all)
			if (process__is_named(process, query->names[i], query->substring))
				brief_list__add(&pids, "%d", process->stat.pid);
		error__set(err, -ENOTUNIQ, "expected one instance of '%s', but there are %zu: %s",
			   query->names[i], nr, pids.text);
		return error__fix(err,
				  "Narrow the search with --user or --parent, or stop the others.");
	}
	return 0;
}

int process_query__no_match(const struct process_query *query, struct error *err)
{
	struct brief_list names = {};

	for (size_t i = 0; i < query->nr_names; i++)
		brief_list__add(&names, "'%s'", query->names[i]);
	error__set(err, -ESRCH, "no process%s%s is named %s", query->user ? " of that user" : "",
		   query->parent ? " with that parent" : "", names.text);
	return error__fix(
		err, "%s",
		query->substring ?
			"Only the names of programs and scripts count, not their arguments." :
			"Names must match exactly; to look for a part of one, use: perf xtop pids --substring PART");
}
