// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/cmdlines.h"

#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <stdio.h>
#include <string.h>

#include "util/base/clock.h"
#include "util/base/idmap.h"
#include "util/base/sysfile.h"
#include "util/base/thread.h"

/* Readings that nobody has collected are dropped past this. */
#define UNCOLLECTED_MAX ((size_t)16 << 20)

/* The wait before each read of one process. The last one repeats. */
static const u32 delays_us[] = { 0,    100,   100,    200,    400,     800,	2000,
				 8000, 32000, 128000, 512000, 2000000, 8000000, 32000000 };

enum step {
	STEP_EXEC = 0,	  /* the arguments are set up a little after the exec's record */
	STEP_FORK = 6,	  /* most children call exec before this */
	STEP_STARTED = 9, /* the first after a line has been read */
	STEP_OLD = 12,	  /* the same, for a process that was there before */
	NR_STEPS = ARRAY_SIZE(delays_us),
};

struct subject {
	struct list_head node;
	pid_t pid;
	u64 due;
	u64 digest;	/* of the line last handed on, or 0 */
	u8 step;	/* whose queue it is in */
	u8 step_on_hit; /* the least that follows a successful read */
};

struct result {
	struct list_head node;
	struct cmdline_reading reading;
	char text[];
};

struct cmdlines {
	pthread_t thread;
	pthread_mutex_t lock; /* guards all below, and is not held over a read */
	pthread_cond_t changed;
	struct idmap subjects;		   /* by pid */
	struct list_head queues[NR_STEPS]; /* each in order of the time that is due */
	struct list_head results;
	size_t result_bytes;
	u64 sleeps_until; /* or 0 while the thread is awake */
	bool reading;
	bool stopped;
	bool abandoned; /* the thread frees all this */
};

static void cmdlines__free(struct cmdlines *cmdlines)
{
	struct result *result, *next;

	list_for_each_entry_safe(result, next, &cmdlines->results, node)
		free(result);
	idmap__for_each(slot, &cmdlines->subjects)
		free(slot->value);
	idmap__exit(&cmdlines->subjects);
	free(cmdlines);
}

static void cmdlines__schedule(struct cmdlines *cmdlines, struct subject *subject, int step)
{
	subject->step = min(step, NR_STEPS - 1);
	subject->due = clock__now() + (u64)delays_us[subject->step] * NSEC_PER_USEC;
	list_move_tail(&subject->node, &cmdlines->queues[subject->step]);
}

static void cmdlines__forget(struct cmdlines *cmdlines, pid_t pid)
{
	struct subject *subject = idmap__remove(&cmdlines->subjects, pid);

	if (subject)
		list_del(&subject->node);
	free(subject);
}

static struct subject *cmdlines__next(struct cmdlines *cmdlines)
{
	struct subject *next = NULL;

	for (int step = 0; step < NR_STEPS; step++) {
		struct subject *first = list_first_entry_or_null(&cmdlines->queues[step],
								 struct subject, node);

		if (first && (!next || first->due < next->due))
			next = first;
	}
	return next;
}

/* Returns the length, which is 0 for a kernel thread and during an exec, or a negative errno. */
static ssize_t read_line(pid_t pid, char text[CMDLINE_MAX + 1])
{
	char path[32];
	ssize_t len;
	bool cut;

	snprintf(path, sizeof(path), "/proc/%d/cmdline", pid);
	len = sysfile__read_start(AT_FDCWD, path, text, CMDLINE_MAX + 1);
	cut = len > CMDLINE_MAX && text[CMDLINE_MAX];
	len = min_t(ssize_t, len, CMDLINE_MAX);
	for (ssize_t i = 0; i < len; i++)
		if (!text[i])
			text[i] = ' ';
	/* A rewritten title is padded. */
	while (len > 0 && text[len - 1] == ' ')
		len--;
	if (cut && len > 3)
		memset(text + len - 3, '.', 3);
	if (len >= 0)
		text[len] = '\0';
	return len;
}

/* The time is taken under the lock, so whoever collects up to some time misses nothing older. */
static bool cmdlines__hand_on(struct cmdlines *cmdlines, pid_t pid, u64 before, const char *text)
{
	size_t size = strlen(text) + 1;
	struct result *result = cmdlines->result_bytes < UNCOLLECTED_MAX ?
					malloc(sizeof(*result) + size) :
					NULL;

	if (!result)
		return false;
	result->reading = (struct cmdline_reading){ .pid = pid,
						    .before = before,
						    .after = clock__now(),
						    .text = memcpy(result->text, text, size) };
	list_add_tail(&result->node, &cmdlines->results);
	cmdlines->result_bytes += sizeof(*result) + size;
	return true;
}

static void cmdlines__read(struct cmdlines *cmdlines, struct subject *subject)
{
	u64 due = subject->due, known = subject->digest, before = clock__now(), digest;
	char text[CMDLINE_MAX + 1];
	pid_t pid = subject->pid;
	ssize_t len;

	cmdlines->reading = true;
	pthread_mutex_unlock(&cmdlines->lock);
	len = read_line(pid, text);
	digest = len > 0 ? hash__bytes(text, len) : known;
	pthread_mutex_lock(&cmdlines->lock);
	cmdlines->reading = false;

	if (digest != known && !cmdlines__hand_on(cmdlines, pid, before, text))
		digest = known;
	/* Meanwhile it may have exited, or begun anew. */
	subject = idmap__get(&cmdlines->subjects, pid);
	if (!subject || subject->due != due)
		return;
	subject->digest = digest;
	if (len == -ENOENT || len == -ESRCH)
		cmdlines__forget(cmdlines, pid);
	else if (len || subject->step_on_hit == STEP_OLD)
		cmdlines__schedule(cmdlines, subject,
				   max_t(int, subject->step + 1, subject->step_on_hit));
	else
		cmdlines__schedule(cmdlines, subject, subject->step + 1);
}

static void cmdlines__sleep(struct cmdlines *cmdlines, u64 until)
{
	const struct timespec deadline = clock__timespec(until);

	cmdlines->sleeps_until = until;
	if (until == UINT64_MAX)
		pthread_cond_wait(&cmdlines->changed, &cmdlines->lock);
	else
		pthread_cond_clockwait(&cmdlines->changed, &cmdlines->lock, CLOCK_MONOTONIC,
				       &deadline);
	cmdlines->sleeps_until = 0;
}

static void *cmdlines__run(void *arg)
{
	struct cmdlines *cmdlines = arg;
	bool abandoned;

	pthread_mutex_lock(&cmdlines->lock);
	while (!cmdlines->stopped) {
		struct subject *next = cmdlines__next(cmdlines);

		if (next && next->due <= clock__now())
			cmdlines__read(cmdlines, next);
		else
			cmdlines__sleep(cmdlines, next ? next->due : UINT64_MAX);
	}
	abandoned = cmdlines->abandoned;
	pthread_mutex_unlock(&cmdlines->lock);
	if (abandoned)
		cmdlines__free(cmdlines);
	return NULL;
}

struct cmdlines *cmdlines__new(struct error *err)
{
	struct cmdlines *cmdlines = malloc(sizeof(*cmdlines));

	if (!cmdlines) {
		error__nomem(err);
		return NULL;
	}
	*cmdlines = (struct cmdlines){ .lock = PTHREAD_MUTEX_INITIALIZER,
				       .changed = PTHREAD_COND_INITIALIZER };
	INIT_LIST_HEAD(&cmdlines->results);
	for (int step = 0; step < NR_STEPS; step++)
		INIT_LIST_HEAD(&cmdlines->queues[step]);
	if (!thread__spawn(&cmdlines->thread, "xtop-cmdlines", cmdlines__run, cmdlines, err))
		return cmdlines;
	free(cmdlines);
	return NULL;
}

void cmdlines__stop(struct cmdlines *cmdlines)
{
	if (!cmdlines)
		return;
	pthread_mutex_lock(&cmdlines->lock);
	cmdlines->stopped = true;
	pthread_cond_signal(&cmdlines->changed);
	pthread_mutex_unlock(&cmdlines->lock);
}

void cmdlines__delete(struct cmdlines *cmdlines)
{
	pthread_t thread;
	bool abandoned;

	if (!cmdlines)
		return;
	thread = cmdlines->thread;
	pthread_mutex_lock(&cmdlines->lock);
	cmdlines->stopped = true;
	cmdlines->abandoned = abandoned = cmdlines->reading;
	pthread_cond_signal(&cmdlines->changed);
	pthread_mutex_unlock(&cmdlines->lock);
	if (abandoned) {
		pthread_detach(thread);
		return;
	}
	pthread_join(thread, NULL);
	cmdlines__free(cmdlines);
}

static struct subject *cmdlines__subject(struct cmdlines *cmdlines, pid_t pid)
{
	struct subject *subject = idmap__get(&cmdlines->subjects, pid);

	if (subject)
		return subject;
	subject = calloc(1, sizeof(*subject));
	if (!subject || idmap__set(&cmdlines->subjects, pid, subject)) {
		free(subject);
		return NULL;
	}
	subject->pid = pid;
	INIT_LIST_HEAD(&subject->node);
	return subject;
}

static void cmdlines__begin(struct cmdlines *cmdlines, pid_t pid, enum step step, enum step on_hit)
{
	struct subject *subject;
	bool wakes = false;

	pthread_mutex_lock(&cmdlines->lock);
	subject = pid > 0 ? cmdlines__subject(cmdlines, pid) : NULL;
	/* The record of a fork may come after that of its exec, from another CPU. */
	if (subject && (list_empty(&subject->node) || step <= subject->step)) {
		subject->digest = 0;
		subject->step_on_hit = on_hit;
		cmdlines__schedule(cmdlines, subject, step);
		wakes = subject->due < cmdlines->sleeps_until;
	}
	pthread_mutex_unlock(&cmdlines->lock);
	if (wakes)
		pthread_cond_signal(&cmdlines->changed);
}

void cmdlines__ask(struct cmdlines *cmdlines, pid_t pid)
{
	cmdlines__begin(cmdlines, pid, STEP_EXEC, STEP_OLD);
}

void cmdlines__notice(struct cmdlines *cmdlines, const union perf_event *record)
{
	const struct perf_event_header *header = &record->header;

	if (header->type == PERF_RECORD_COMM && (header->misc & PERF_RECORD_MISC_COMM_EXEC)) {
		cmdlines__begin(cmdlines, record->comm.pid, STEP_EXEC, STEP_STARTED);
	} else if (header->type == PERF_RECORD_FORK && record->fork.pid == record->fork.tid) {
		cmdlines__begin(cmdlines, record->fork.pid, STEP_FORK, STEP_FORK);
	}
	/* An exit shows in the next read. Its record may be that of a leader whose thread calls exec. */
}

void cmdlines__collect(struct cmdlines *cmdlines, u64 time,
		       void (*fn)(void *context, const struct cmdline_reading *reading),
		       void *context)
{
	struct result *result, *next;

	pthread_mutex_lock(&cmdlines->lock);
	list_for_each_entry_safe(result, next, &cmdlines->results, node) {
		if (result->reading.after > time)
			break;
		fn(context, &result->reading);
		cmdlines->result_bytes -= sizeof(*result) + strlen(result->text) + 1;
		list_del(&result->node);
		free(result);
	}
	pthread_mutex_unlock(&cmdlines->lock);
}
