// SPDX-License-Identifier: GPL-2.0
#include "util/session/lineage.h"

#include <linux/kernel.h>
#include <linux/list.h>
#include <pthread.h>
#include <string.h>

#include "util/event/evlist.h"
#include "util/session/live/cmdlines.h"

#define LINEAGE_MEMORY ((size_t)32 << 20)
/* How many earlier holders of one pid are looked at. */
#define REUSES_MAX 64

struct lifetime {
	struct list_head exited;	/* empty while it lives */
	struct lifetime *older, *newer; /* with the same pid */
	u64 key;
	s32 pid, ppid;
	u64 born;  /* 0 if that was before the run */
	u64 since; /* its latest exec, or its birth */
	char *cmdline;
};

struct lineage {
	struct cmdlines *cmdlines;
	size_t exited_max;

	pthread_mutex_t lock; /* guards all below, and is taken after that of the cmdlines */
	struct idmap latest;  /* by pid */
	struct list_head exited;
	size_t nr_exited;
	size_t bytes;
	u64 last_key;
};

struct lineage *lineage__new(size_t exited_max, struct cmdlines *cmdlines)
{
	struct lineage *lineage = malloc(sizeof(*lineage));

	if (!lineage)
		return NULL;
	*lineage = (struct lineage){ .cmdlines = cmdlines,
				     .exited_max = exited_max,
				     .lock = PTHREAD_MUTEX_INITIALIZER };
	INIT_LIST_HEAD(&lineage->exited);
	return lineage;
}

void lineage__delete(struct lineage *lineage)
{
	if (!lineage)
		return;
	idmap__for_each(slot, &lineage->latest) {
		for (struct lifetime *life = slot->value, *older; life; life = older) {
			older = life->older;
			free(life->cmdline);
			free(life);
		}
	}
	idmap__exit(&lineage->latest);
	free(lineage);
}

static void lineage__drop_line(struct lineage *lineage, struct lifetime *life)
{
	lineage->bytes -= life->cmdline ? strlen(life->cmdline) + 1 : 0;
	free(life->cmdline);
	life->cmdline = NULL;
}

/* Returns whether @bytes more will fit. The holders of a pid exit in order, so the oldest goes. */
static bool lineage__make_room(struct lineage *lineage, size_t bytes)
{
	struct lifetime *life, *next;

	list_for_each_entry_safe(life, next, &lineage->exited, exited) {
		if (lineage->nr_exited <= lineage->exited_max &&
		    lineage->bytes + bytes <= LINEAGE_MEMORY)
			break;
		if (life->newer)
			life->newer->older = NULL;
		else
			idmap__remove(&lineage->latest, life->pid);
		lineage__drop_line(lineage, life);
		list_del(&life->exited);
		lineage->nr_exited--;
		lineage->bytes -= sizeof(*life);
		free(life);
	}
	return lineage->bytes + bytes <= LINEAGE_MEMORY;
}

static struct lifetime *lineage__living(struct lineage *lineage, s32 pid)
{
	struct lifetime *life = idmap__get(&lineage->latest, pid);

	return life && list_empty(&life->exited) ? life : NULL;
}

static void lineage__bury(struct lineage *lineage, struct lifetime *life)
{
	if (!life)
		return;
	list_add_tail(&life->exited, &lineage->exited);
	lineage->nr_exited++;
}

static struct lifetime *lineage__add(struct lineage *lineage, s32 pid, s32 ppid, u64 time)
{
	struct lifetime *life, *older;

	lineage__bury(lineage, lineage__living(lineage, pid));
	if (pid <= 0 || !lineage__make_room(lineage, sizeof(*life)))
		return NULL;
	older = idmap__get(&lineage->latest, pid);
	life = malloc(sizeof(*life));
	if (!life || idmap__set(&lineage->latest, pid, life)) {
		free(life);
		return NULL;
	}
	*life = (struct lifetime){ .older = older,
				   .key = ++lineage->last_key,
				   .pid = pid,
				   .ppid = ppid,
				   .born = time,
				   .since = time };
	INIT_LIST_HEAD(&life->exited);
	if (older)
		older->newer = life;
	lineage->bytes += sizeof(*life);
	return life;
}

void lineage__fork(struct lineage *lineage, s32 pid, s32 ppid, u64 time)
{
	pthread_mutex_lock(&lineage->lock);
	if (time || !lineage__living(lineage, pid))
		lineage__add(lineage, pid, ppid, time);
	pthread_mutex_unlock(&lineage->lock);
}

static void lineage__exec(struct lineage *lineage, s32 pid, u64 time)
{
	struct lifetime *life;

	pthread_mutex_lock(&lineage->lock);
	life = idmap__get(&lineage->latest, pid) ?: lineage__add(lineage, pid, 0, 0);
	if (life) {
		/* The exec of another thread ends the leader first. */
		lineage->nr_exited -= !list_empty(&life->exited);
		list_del_init(&life->exited);
		lineage__drop_line(lineage, life);
		life->since = time;
	}
	pthread_mutex_unlock(&lineage->lock);
}

static void lineage__exit(struct lineage *lineage, s32 pid, s32 ppid)
{
	struct lifetime *life;

	pthread_mutex_lock(&lineage->lock);
	life = lineage__living(lineage, pid);
	if (life && !life->ppid && ppid != pid)
		life->ppid = ppid;
	lineage__bury(lineage, life);
	pthread_mutex_unlock(&lineage->lock);
}

/* Any process may have called exec unseen. Only the caller's thread changes the table. */
static void lineage__lose(struct lineage *lineage, u64 time)
{
	idmap__for_each(slot, &lineage->latest) {
		struct lifetime *life = slot->value;

		if (!list_empty(&life->exited))
			continue;
		pthread_mutex_lock(&lineage->lock);
		lineage__drop_line(lineage, life);
		life->since = max(life->since, time);
		pthread_mutex_unlock(&lineage->lock);
		cmdlines__ask(lineage->cmdlines, life->pid);
	}
}

/* No event lies between the latest one and the reading's end, so it is of the present program. */
static void lineage__take_reading(void *context, const struct cmdline_reading *reading)
{
	size_t size = strlen(reading->text) + 1;
	struct lineage *lineage = context;
	struct lifetime *life;

	pthread_mutex_lock(&lineage->lock);
	life = lineage__living(lineage, reading->pid);
	if (life && life->since <= reading->before) {
		lineage__drop_line(lineage, life);
		life->cmdline = lineage__make_room(lineage, size) ? strdup(reading->text) : NULL;
		lineage->bytes += life->cmdline ? size : 0;
	}
	pthread_mutex_unlock(&lineage->lock);
}

void lineage__advance(struct lineage *lineage, u64 time)
{
	if (lineage->cmdlines)
		cmdlines__collect(lineage->cmdlines, time, lineage__take_reading, lineage);
}

void lineage__event(struct lineage *lineage, const union perf_event *record,
		    const struct perf_sample *sample)
{
	const struct perf_record_fork *task = &record->fork;
	u32 type = record->header.type;

	lineage__advance(lineage, sample->time);
	if (type == PERF_RECORD_FORK && task->pid == task->tid) {
		lineage__fork(lineage, task->pid, task->ppid, sample->time);
		if (!sample->time && lineage->cmdlines)
			cmdlines__ask(lineage->cmdlines, task->pid);
	} else if (type == PERF_RECORD_EXIT && task->pid == task->tid) {
		lineage__exit(lineage, task->pid, task->ppid);
	} else if (type == PERF_RECORD_COMM && (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)) {
		lineage__exec(lineage, record->comm.pid, sample->time);
	} else if (type == PERF_RECORD_LOST && lineage->cmdlines &&
		   (!sample->evsel || sample->evsel->use == EVSEL_TRACKING)) {
		lineage__lose(lineage, sample->time);
	}
}

/* The last holder of @pid that was born by @start, or before @end. */
static const struct lifetime *lineage__find(const struct lineage *lineage, s32 pid, u64 start,
					    u64 end)
{
	const struct lifetime *life = idmap__get(&lineage->latest, pid);

	for (int i = 0; life && i < REUSES_MAX; i++, life = life->older)
		if (life->born <= start || life->born < end)
			return life;
	return NULL;
}

static int lineage__describe_row(const struct lineage *lineage, struct thread_row *row)
{
	const struct lifetime *life = lineage__find(lineage, row->id.pid, row->start_ns,
						    row->end_ns);
	const struct lifetime *parent;

	if (!life)
		return 0;
	parent = lineage__find(lineage, life->ppid, life->born, life->born);
	row->process = (struct row_process){ .key = life->key,
					     .parent_key = parent ? parent->key : 0,
					     .ppid = life->ppid };
	if (!life->cmdline || life->since > row->end_ns)
		return 0;
	row->process.cmdline = strdup(life->cmdline);
	return row->process.cmdline ? 0 : -ENOMEM;
}

int lineage__describe(struct lineage *lineage, struct thread_summary *table)
{
	int ret = 0;

	for (size_t i = 0; !ret && i < table->rows.nr; i++) {
		if (table->rows.items[i]->id.tid < 0)
			continue;
		pthread_mutex_lock(&lineage->lock);
		ret = lineage__describe_row(lineage, table->rows.items[i]);
		pthread_mutex_unlock(&lineage->lock);
	}
	return ret;
}
