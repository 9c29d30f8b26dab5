// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/names.h"

#include <limits.h>
#include <stdio.h>
#include <tracefs.h>

#include "util/base/clock.h"
#include "util/event/tracefs.h"
#include "util/target/procfs.h"

#define ANSWER_LIFE_NS NSEC_PER_SEC

struct live_names {
	struct trace_catalog *catalog;
	struct tracefs_instance *top; /* NULL if the folder is in no tracefs */
	bool in_procfs;		      /* the trace's ids are those of /proc */
	bool cmdlines_read;	      /* in this round */
	u64 epoch;
};

struct live_names *live_names__new(struct trace_catalog *catalog, const char *dir,
				   struct error *err)
{
	struct live_names *names = calloc(1, sizeof(*names));
	bool is_real = tracefs__holds(dir);
	char top[PATH_MAX];

	if (!names) {
		error__nomem(err);
		return NULL;
	}
	names->catalog = catalog;
	names->in_procfs = is_real && tracefs__shares_pids();
	snprintf(top, sizeof(top), "%s/../..", dir);
	names->top = tracefs_instance_alloc(tracefs__holds(top) ? top : dir, NULL);
	if (names->top)
		catalog->strings.path = tracefs_instance_get_file(names->top, "printk_formats");
	if (is_real)
		catalog->symbols.path = strdup("/proc/kallsyms");
	return names;
}

void live_names__delete(struct live_names *names)
{
	if (names)
		tracefs_instance_free(names->top);
	free(names);
}

void live_names__begin_round(struct live_names *names)
{
	names->epoch = clock__now() / ANSWER_LIFE_NS + 1;
	names->cmdlines_read = false;
}

static int live_names__read_cmdlines(struct live_names *names)
{
	int size = 0, ret;
	char *text;

	if (names->cmdlines_read || !names->top)
		return 0;
	names->cmdlines_read = true;
	text = tracefs_instance_file_read(names->top, "saved_cmdlines", &size);
	ret = text ? trace_comms__parse(&names->catalog->comms, text, size, false) : 0;
	free(text);
	return ret;
}

int live_names__look_up(struct live_names *names, s32 pid)
{
	struct trace_comm *comm;
	struct task_stat stat;

	if (pid <= 0)
		return 0;
	comm = trace_comms__get(&names->catalog->comms, pid);
	if (!comm)
		return -ENOMEM;
	if (comm->learned || comm->checked == names->epoch)
		return 0;
	comm->checked = names->epoch;
	if (names->in_procfs && !procfs__stat(pid, &stat))
		trace_comm__set(comm, stat.comm, strlen(stat.comm));
	return comm->name[0] ? 0 : live_names__read_cmdlines(names);
}
