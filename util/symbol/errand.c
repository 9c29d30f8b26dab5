// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/errand.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/thread.h"
#include "util/symbol/internal.h"

/* A helper is looked at this often, and may be found asleep so many times in one errand. */
#define LOOK_NS (20 * NSEC_PER_MSEC)
#define SLEEPS_MAX 20
/* Files hang together, and the waits for those of one mount must not add up. */
#define SLEEPS_MAX_WHILE_OVERDUE 2
#define NOTED_MAX 10

/* Each calling thread has its own. One that is dismissed frees itself, after any errand. */
struct helper {
	pthread_mutex_t lock; /* of all that follows */
	pthread_cond_t changed;
	char stat_path[64];
	bool dismissed;
	errand_fn fn;	 /* NULL while it is idle */
	struct dso *dso; /* or NULL */
	enum errand_kind kind;
	void *data;
};

static pthread_key_t own_helper;
static bool has_key;
static atomic_uint nr_overdue;

static void helper__free(struct helper *helper)
{
	pthread_cond_destroy(&helper->changed);
	pthread_mutex_destroy(&helper->lock);
	free(helper);
}

static void helper__end_overdue(struct helper *helper)
{
	if (helper->dso)
		atomic_fetch_sub(&helper->dso->overdue[helper->kind], 1);
	atomic_fetch_sub(&nr_overdue, 1);
	dso__put(helper->dso);
	free(helper->data);
}

static void *helper__run(void *arg)
{
	struct helper *helper = arg;
	char self[40] = "";

	pthread_mutex_lock(&helper->lock);
	/* gettid() would be wrong for a /proc of another pid namespace. */
	if (readlink("/proc/thread-self", self, sizeof(self) - 1) > 0)
		snprintf(helper->stat_path, sizeof(helper->stat_path), "/proc/%s/stat", self);
	for (;;) {
		while (!helper->fn && !helper->dismissed)
			pthread_cond_wait(&helper->changed, &helper->lock);
		if (!helper->fn)
			break;
		pthread_mutex_unlock(&helper->lock);
		helper->fn(helper->dso, helper->data);
		pthread_mutex_lock(&helper->lock);
		if (helper->dismissed)
			break;
		helper->fn = NULL;
		pthread_cond_signal(&helper->changed);
	}
	pthread_mutex_unlock(&helper->lock);
	if (helper->fn)
		helper__end_overdue(helper);
	helper__free(helper);
	return NULL;
}

static void helper__dismiss(void *arg)
{
	struct helper *helper = arg;

	pthread_mutex_lock(&helper->lock);
	helper->dismissed = true;
	pthread_cond_signal(&helper->changed);
	pthread_mutex_unlock(&helper->lock);
}

static void create_key(void)
{
	has_key = !pthread_key_create(&own_helper, helper__dismiss);
}

/* The calling thread's helper, or NULL if it can have none. */
static struct helper *helper__find(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct helper *helper;
	struct error ignored;
	pthread_t thread;

	pthread_once(&once, create_key);
	if (!has_key)
		return NULL;
	helper = pthread_getspecific(own_helper);
	if (helper)
		return helper;
	helper = calloc(1, sizeof(*helper));
	if (!helper)
		return NULL;
	pthread_mutex_init(&helper->lock, NULL);
	pthread_cond_init(&helper->changed, NULL);
	if (thread__spawn(&thread, "xtop-files", helper__run, helper, &ignored)) {
		helper__free(helper);
		return NULL;
	}
	pthread_detach(thread);
	if (!pthread_setspecific(own_helper, helper))
		return helper;
	helper__dismiss(helper);
	return NULL;
}

/* One whose state cannot be read counts as asleep: names that come late do less harm than a hang. */
static bool helper__is_asleep(const struct helper *helper)
{
	int fd = open(helper->stat_path, O_RDONLY | O_CLOEXEC);
	char stat[64] = "";
	const char *end_of_name;

	if (fd < 0)
		return true;
	end_of_name = read(fd, stat, sizeof(stat) - 1) > 0 ? strrchr(stat, ')') : NULL;
	close(fd);
	return !end_of_name || strncmp(end_of_name, ") R", 3);
}

/* Returns whether the errand is done. The caller holds the lock. */
static bool helper__wait(struct helper *helper)
{
	unsigned int sleeps = 0;

	while (helper->fn && sleeps < (nr_overdue ? SLEEPS_MAX_WHILE_OVERDUE : SLEEPS_MAX)) {
		u64 time = clock__now() + LOOK_NS;
		const struct timespec until = { time / NSEC_PER_SEC, time % NSEC_PER_SEC };

		if (pthread_cond_clockwait(&helper->changed, &helper->lock, CLOCK_MONOTONIC,
					   &until) &&
		    helper->fn)
			sleeps += helper__is_asleep(helper);
	}
	return !helper->fn;
}

static bool run_promptly(struct dso *dso, enum errand_kind kind, errand_fn fn, void *data,
			 size_t size)
{
	struct helper *helper = helper__find();
	void *copy = helper ? malloc(size + 1) : NULL;
	bool done;

	if (!copy) {
		fn(dso, data);
		return true;
	}
	if (size)
		memcpy(copy, data, size);
	pthread_mutex_lock(&helper->lock);
	helper->fn = fn;
	helper->dso = dso;
	helper->kind = kind;
	helper->data = copy;
	pthread_cond_signal(&helper->changed);
	done = helper__wait(helper);
	if (!done) {
		helper->dismissed = true;
		pthread_setspecific(own_helper, NULL);
		atomic_fetch_add(&nr_overdue, 1);
		if (dso__get(dso))
			atomic_fetch_add(&dso->overdue[kind], 1);
	}
	pthread_mutex_unlock(&helper->lock);
	if (!done)
		return false;
	if (size)
		memcpy(data, copy, size);
	free(copy);
	return true;
}

static void dso__note_slowness(struct dso *dso)
{
	struct dsos *dsos = dso->dsos;

	if (atomic_exchange(&dso->noted_slow, true))
		return;
	if (atomic_fetch_add(&dsos->nr_slow, 1) >= NOTED_MAX)
		notes__add(dsos->notes, "More objects than those above are slow to read.");
	else
		notes__add(
			dsos->notes,
			"%s or its debug file is slow to read. Until it has been read, its functions are [unknown] and DWARF stacks end there.",
			dso->path);
}

bool dso__run_errand(struct dso *dso, enum errand_kind kind, errand_fn fn, void *data, size_t size)
{
	if (!dso->dsos->options.prompt) {
		fn(dso, data);
		return true;
	}
	if (dso__is_overdue(dso, kind))
		return false;
	if (run_promptly(dso, kind, fn, data, size))
		return true;
	dso__note_slowness(dso);
	return false;
}

static void close_both(struct dso *dso __maybe_unused, void *data)
{
	const int *fds = data;

	for (int i = 0; i < 2; i++)
		if (fds[i] >= 0)
			close(fds[i]);
}

void errand__close(bool prompt, const int fds[2])
{
	int copy[2] = { fds[0], fds[1] };

	if (prompt && (fds[0] >= 0 || fds[1] >= 0))
		run_promptly(NULL, ERRAND_PIN, close_both, copy, sizeof(copy));
	else
		close_both(NULL, copy);
}
