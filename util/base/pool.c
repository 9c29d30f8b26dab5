// SPDX-License-Identifier: GPL-2.0
#include "util/base/pool.h"

#include <linux/kernel.h>
#include <sched.h>
#include <stdlib.h>

#include "util/base/thread.h"

struct pool {
	pthread_mutex_t lock; /* for changes of all that follows, and of the states of jobs */
	pthread_cond_t has_work;
	pthread_cond_t job_done;
	struct list_head queue;
	unsigned int nr_queued;
	unsigned int nr_running;
	atomic_uint width;
	unsigned int width_max;
	bool quit;
	unsigned int nr_threads;
	pthread_t threads[];
};

static unsigned int default_jobs(void)
{
	cpu_set_t cpus;

	/* It fails where there are more CPUs than the set holds. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return POOL_JOBS_DEFAULT_MAX;
	return min(CPU_COUNT(&cpus), POOL_JOBS_DEFAULT_MAX);
}

struct pool *pool__new(unsigned int jobs)
{
	unsigned int threads = (jobs ?: default_jobs()) - 1;
	struct pool *pool = calloc(1, sizeof(*pool) + threads * sizeof(pthread_t));

	if (!pool)
		return NULL;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->has_work, NULL);
	pthread_cond_init(&pool->job_done, NULL);
	INIT_LIST_HEAD(&pool->queue);
	pool->width = pool->width_max = threads;
	return pool;
}

void pool__delete(struct pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->quit = true;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->has_work);
	for (unsigned int i = 0; i < pool->nr_threads; i++)
		pthread_join(pool->threads[i], NULL);
	pthread_cond_destroy(&pool->job_done);
	pthread_cond_destroy(&pool->has_work);
	pthread_mutex_destroy(&pool->lock);
	free(pool);
}

unsigned int pool__width(const struct pool *pool)
{
	return atomic_load_explicit(&pool->width, memory_order_relaxed);
}

void pool__set_width(struct pool *pool, unsigned int width)
{
	pthread_mutex_lock(&pool->lock);
	pool->width = min(width, pool->width_max);
	pthread_mutex_unlock(&pool->lock);
}

static void pool__dequeue(struct pool *pool, struct job *job, enum job_state state)
{
	list_del(&job->node);
	pool->nr_queued--;
	job->state = state;
}

/* The caller holds the lock, which is dropped meanwhile. */
static void pool__run_job(struct pool *pool, struct job *job)
{
	pool__dequeue(pool, job, JOB_RUNNING);
	pthread_mutex_unlock(&pool->lock);
	job->run(job);
	pthread_mutex_lock(&pool->lock);
	job->state = JOB_IDLE;
	pthread_cond_broadcast(&pool->job_done);
}

static void *pool__work(void *arg)
{
	struct pool *pool = arg;

	pthread_mutex_lock(&pool->lock);
	while (!pool->quit) {
		if (!pool->nr_queued || pool->nr_running >= pool->width) {
			pthread_cond_wait(&pool->has_work, &pool->lock);
			continue;
		}
		pool->nr_running++;
		pool__run_job(pool, list_first_entry(&pool->queue, struct job, node));
		pool->nr_running--;
	}
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* Where the system allows no more threads, those that there are will do. */
static void pool__add_thread(struct pool *pool)
{
	struct error ignored;

	if (thread__spawn(&pool->threads[pool->nr_threads], "xtop-pool", pool__work, pool,
			  &ignored))
		pool->width = pool->width_max = pool->nr_threads;
	else
		pool->nr_threads++;
}

void pool__submit(struct pool *pool, struct job *job)
{
	bool has_room;

	pthread_mutex_lock(&pool->lock);
	job->state = JOB_QUEUED;
	list_add_tail(&job->node, &pool->queue);
	pool->nr_queued++;
	if (pool->nr_threads < min(pool__width(pool), pool->nr_queued + pool->nr_running))
		pool__add_thread(pool);
	has_room = pool->nr_running < pool->width;
	pthread_mutex_unlock(&pool->lock);
	if (has_room)
		pthread_cond_signal(&pool->has_work);
}

bool pool__withdraw(struct pool *pool, struct job *job)
{
	bool queued;

	if (job->state != JOB_QUEUED)
		return false;
	pthread_mutex_lock(&pool->lock);
	queued = job->state == JOB_QUEUED;
	if (queued)
		pool__dequeue(pool, job, JOB_IDLE);
	pthread_mutex_unlock(&pool->lock);
	return queued;
}

void pool__wait(struct pool *pool, struct job *job)
{
	if (job__is_idle(job))
		return;
	pthread_mutex_lock(&pool->lock);
	if (job->state == JOB_QUEUED)
		pool__run_job(pool, job);
	while (job->state == JOB_RUNNING)
		pthread_cond_wait(&pool->job_done, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}
