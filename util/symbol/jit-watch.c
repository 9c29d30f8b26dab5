// SPDX-License-Identifier: GPL-2.0
/*
 * The two threads that keep the names of sampled JIT code up to date in a live session. One
 * reads perf maps as they grow, which gives their lines a time. The other asks JVMs for theirs.
 */
#include <linux/kernel.h>

#include "util/base/clock.h"
#include "util/base/thread.h"
#include "util/symbol/internal.h"

#define TICK_NS (20 * NSEC_PER_MSEC)
/* A process without a map is looked at in one of so many ticks. */
#define IDLE_TICKS 16

/* The pause between two requests to a JVM grows with the time since the first. */
#define PAUSE_MIN_NS (100 * NSEC_PER_MSEC)
#define PAUSE_MAX_NS (2 * NSEC_PER_SEC)
#define PAUSE_PER_AGE 4
/* It is also so many times as long as the JVM took for the last. */
#define PAUSE_PER_COST 10
/* Code is freed and replaced, so a map goes stale even while it has a name for each address. */
#define STALE_NS (2 * NSEC_PER_SEC)
#define CATCH_UP_NS (2 * NSEC_PER_SEC)

void jit_watch__init(struct jit_watch *watch)
{
	pthread_condattr_t monotonic;

	pthread_mutex_init(&watch->lock, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&watch->changed, &monotonic);
	pthread_condattr_destroy(&monotonic);
}

/* Returns false once it is time to end. */
static bool jit_watch__tick(struct jit_watch *watch)
{
	const struct timespec until = clock__timespec(clock__now() + TICK_NS);

	pthread_mutex_lock(&watch->lock);
	if (!watch->quit)
		pthread_cond_timedwait(&watch->changed, &watch->lock, &until);
	pthread_mutex_unlock(&watch->lock);
	return !watch->quit;
}

static bool dso__follow(struct dso *dso)
{
	return dso__is_jit(dso) && (!(dso->jit->nr_ticks++ % IDLE_TICKS) || dso->pinned) &&
	       dso__poll(dso);
}

static void *follow_maps(void *arg)
{
	struct dsos *dsos = arg;

	do
		dsos__visit_watched(dsos, dso__follow);
	while (jit_watch__tick(&dsos->jit_watch));
	return NULL;
}

static bool dso__is_due(struct dso *dso, u64 now, bool urgent)
{
	struct jit *jit = dso->jit;
	u64 age = clock__read(CLOCK_REALTIME) - jit->first_asked;
	u64 pause = urgent ? 0 : min_t(u64, age / PAUSE_PER_AGE, PAUSE_MAX_NS);

	if (jit->answer >= JVM_DISABLED || jit->has_gone || jit->dump_path ||
	    jit->nr_wanted == jit->nr_served)
		return false;
	if (!jit->asked)
		return true;
	if (now < jit->asked + max(max_t(u64, pause, PAUSE_MIN_NS), jit->cost * PAUSE_PER_COST))
		return false;
	return urgent || jit->answer != JVM_WROTE_MAP || now > jit->asked + STALE_NS ||
	       dso__lacks_jit_names(dso);
}

static bool dso__ask_jvm(struct dso *dso)
{
	struct jit_watch *watch = &dso->dsos->jit_watch;
	enum jvm_answer answer = JVM_NOT_READY;
	struct jit *jit = dso->jit;
	u64 began = clock__now(), nr_wanted;
	bool listened;

	if (watch->quit || !dso__is_jit(dso) || !dso__is_jvm(dso) ||
	    !dso__is_due(dso, began, watch->is_urgent))
		return false;
	nr_wanted = jit->nr_wanted;
	listened = jit->answer == JVM_WROTE_MAP;
	jit->first_asked = jit->first_asked ?: clock__read(CLOCK_REALTIME);
	jit->jvm.pid = dso->key.pid;
	if (dso__writer_runs(dso, &jit->jvm.start_tick))
		answer = jvm__write_map(&jit->jvm, &watch->quit);
	jit->asked = clock__now();
	/* The first answer takes a wait for the JVM's listener, which is no work of the JVM's. */
	jit->cost = listened || answer == JVM_SILENT ? jit->asked - began : 0;
	if (answer == JVM_WROTE_MAP)
		jit->nr_served = nr_wanted;
	dso__take_answer(dso, answer, !dso__writer_runs(dso, &jit->jvm.start_tick));
	return false;
}

static void *ask_jvms(void *arg)
{
	struct dsos *dsos = arg;
	struct jit_watch *watch = &dsos->jit_watch;

	do {
		u64 nr_urged = watch->nr_urged;

		watch->is_urgent = nr_urged != watch->nr_heeded;
		dsos__visit_watched(dsos, dso__ask_jvm);
		pthread_mutex_lock(&watch->lock);
		watch->nr_heeded = nr_urged;
		if (watch->is_urgent)
			pthread_cond_broadcast(&watch->changed);
		pthread_mutex_unlock(&watch->lock);
	} while (jit_watch__tick(watch));
	return NULL;
}

void jit_watch__start(struct dsos *dsos, bool for_jvm)
{
	struct jit_watch *watch = &dsos->jit_watch;
	struct error err;

	if (!watch->follows)
		watch->follows = !thread__spawn(&watch->follower, "xtop-jit", follow_maps, dsos,
						&err);
	if (for_jvm && !dsos->options.no_jcmd && !watch->asks)
		watch->asks = !thread__spawn(&watch->asker, "xtop-jcmd", ask_jvms, dsos, &err);
}

void jit_watch__catch_up(struct jit_watch *watch)
{
	const struct timespec until = clock__timespec(clock__now() + CATCH_UP_NS);
	u64 turn;

	if (!watch->asks || !watch->is_patient)
		return;
	pthread_mutex_lock(&watch->lock);
	turn = ++watch->nr_urged;
	pthread_cond_broadcast(&watch->changed);
	while (watch->nr_heeded < turn && !watch->quit &&
	       !pthread_cond_timedwait(&watch->changed, &watch->lock, &until))
		;
	pthread_mutex_unlock(&watch->lock);
}

void jit_watch__stop(struct jit_watch *watch)
{
	pthread_mutex_lock(&watch->lock);
	watch->quit = true;
	pthread_cond_broadcast(&watch->changed);
	pthread_mutex_unlock(&watch->lock);
	if (watch->follows)
		pthread_join(watch->follower, NULL);
	if (watch->asks)
		pthread_join(watch->asker, NULL);
}
