// SPDX-License-Identifier: GPL-2.0
#include "util/memory/watch.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <poll.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/memory/proc-memory.h"

struct watched {
	struct proc_memory proc; /* closed once the process is given up */
	bool required;
};

struct memory_watch {
	struct memory_watch_options options;
	struct notes *notes;
	struct memory_dumps *dumps;
	struct global_dump *last;
	ARRAY(struct watched) processes;
	struct memory_piece totals;
	struct memory_piece regions;
	u64 nr_taken;
	u64 started;
	u64 due;
};

static int memory_watch__start_afresh(struct memory_watch *watch)
{
	struct memory_dumps *dumps = memory_dumps__new(watch->notes);

	if (!dumps)
		return -ENOMEM;
	memory_dumps__delete(watch->dumps);
	watch->dumps = dumps;
	watch->last = NULL;
	watch->totals.strings = watch->regions.strings = &dumps->strings;
	return 0;
}

struct memory_watch *memory_watch__new(const struct memory_watch_options *options,
				       struct notes *notes)
{
	struct memory_watch *watch = calloc(1, sizeof(*watch));

	if (!watch)
		return NULL;
	watch->options = *options;
	watch->notes = notes;
	if (memory_watch__start_afresh(watch)) {
		free(watch);
		return NULL;
	}
	return watch;
}

void memory_watch__delete(struct memory_watch *watch)
{
	if (!watch)
		return;
	array__for_each(process, &watch->processes)
		proc_memory__close(&process->proc);
	array__exit(&watch->processes);
	memory_content__exit(&watch->totals.content);
	memory_content__exit(&watch->regions.content);
	memory_dumps__delete(watch->dumps);
	free(watch);
}

int memory_watch__add(struct memory_watch *watch, pid_t pid, bool required, struct error *err)
{
	struct watched added = { .required = required };

	array__for_each(process, &watch->processes)
		if (process->proc.pid == pid)
			return 0;
	if (proc_memory__open(&added.proc, pid, err))
		return required || err->code != -ESRCH ? error__code(err) : 0;
	if (!array__push(&watch->processes, added))
		return 0;
	proc_memory__close(&added.proc);
	return error__nomem(err);
}

/* Returns false if the watch is over before the next dump is due. */
static bool memory_watch__wait(struct memory_watch *watch)
{
	const struct memory_watch_options *options = &watch->options;
	struct pollfd stop = { .fd = options->stop_fd, .events = POLLIN };
	u64 end = options->duration_ns ? watch->started + options->duration_ns : FD_NO_DEADLINE;

	if (watch->nr_taken == options->max_dumps)
		return false;
	watch->due = max(watch->due + options->interval_ns, clock__now());
	return fd__poll_until(&stop, 1, min(watch->due, end)) <= 0 && watch->due <= end;
}

/* Both pieces are read before either is added, so that a process is in a dump whole or not. */
static int memory_watch__read(struct memory_watch *watch, struct proc_memory *proc,
			      struct error *err)
{
	if (proc_memory__read_regions(proc, &watch->regions, err) ||
	    proc_memory__read_totals(proc, &watch->totals, err))
		return error__code(err);
	if (memory_dumps__add(watch->dumps, &watch->totals) ||
	    memory_dumps__add(watch->dumps, &watch->regions) ||
	    memory_dumps__name_process(watch->dumps, proc->pid, proc->name))
		return error__nomem(err);
	return 0;
}

static int memory_watch__take(struct memory_watch *watch, struct error *err)
{
	char id[24];

	snprintf(id, sizeof(id), "0x%" PRIx64, watch->nr_taken);
	watch->totals.dump_id = watch->regions.dump_id = id;
	array__for_each(process, &watch->processes) {
		if (process->proc.dir < 0 || !memory_watch__read(watch, &process->proc, err))
			continue;
		if (err->code == -ENOMEM || (process->required && !watch->nr_taken))
			return error__code(err);
		if (err->code == -ESRCH && watch->nr_taken)
			notes__add(watch->notes, "pid %d has exited", process->proc.pid);
		else
			notes__add(watch->notes, "%s", err->cause);
		proc_memory__close(&process->proc);
	}
	return memory_dumps__compose(watch->dumps) ? error__nomem(err) : 0;
}

int memory_watch__next(struct memory_watch *watch, const struct global_dump **dump,
		       struct error *err)
{
	size_t nr;

	*dump = NULL;
	if (watch->last)
		global_dump__forget_regions(watch->last);
	if (!watch->nr_taken)
		watch->started = watch->due = clock__now();
	else if (!memory_watch__wait(watch))
		return 0;
	else if (watch->options.latest_only && memory_watch__start_afresh(watch))
		return error__nomem(err);

	nr = watch->dumps->dumps.nr;
	if (memory_watch__take(watch, err))
		return error__code(err);
	if (watch->dumps->dumps.nr > nr) {
		*dump = watch->last = watch->dumps->dumps.items[nr];
		watch->nr_taken++;
	} else if (!watch->nr_taken) {
		error__set(err, -ESRCH, "none of the processes has memory maps that can be read");
		return error__fix(err,
				  "Check that they are running, and run as their user or root.");
	}
	return 0;
}

const struct memory_dumps *memory_watch__dumps(const struct memory_watch *watch)
{
	return watch->dumps;
}
