/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_POOL_H
#define XTOP_BASE_POOL_H

#include <linux/list.h>
#include <stdatomic.h>
#include <stdbool.h>

/*
 * Threads that do work ahead of the thread that needs it. Whoever waits for a job that no
 * thread has begun does it itself, so all works the same with no threads at all. A thread
 * starts when a job finds none idle. Any thread may call.
 */
struct pool;

#define POOL_JOBS_MAX 256
/* The thread that takes the results in order keeps no more than this many busy. */
#define POOL_JOBS_DEFAULT_MAX 16

enum job_state {
	JOB_IDLE,
	JOB_QUEUED,
	JOB_RUNNING,
};

/* Its owner embeds it, and keeps it until it is idle again. Zeroed but for @run, it is idle. */
struct job {
	void (*run)(struct job *job);
	_Atomic enum job_state state;
	struct list_head node;
};

/* @jobs counts the caller too; 0 is one for each CPU that it may use. Returns NULL without memory. */
struct pool *pool__new(unsigned int jobs);

/* All jobs must be idle. */
void pool__delete(struct pool *pool);

/* How many threads may work now. At first that is all. */
unsigned int pool__width(const struct pool *pool);

/* Lets @width threads work, or all that there may be. Jobs that run are not disturbed. */
void pool__set_width(struct pool *pool, unsigned int width);

/* Queues @job, which is idle. Jobs begin in the order in which they came. */
void pool__submit(struct pool *pool, struct job *job);

/* Makes @job idle without running it, and returns true, if it is still queued. */
bool pool__withdraw(struct pool *pool, struct job *job);

/* Returns once @job has run, here if it is still queued. */
void pool__wait(struct pool *pool, struct job *job);

/* Returns once @job is idle, whether or not it has run. */
static inline void pool__cancel(struct pool *pool, struct job *job)
{
	if (!pool__withdraw(pool, job))
		pool__wait(pool, job);
}

/* If so, the caller sees all that the job wrote. */
static inline bool job__is_idle(const struct job *job)
{
	return atomic_load(&job->state) == JOB_IDLE;
}

#endif /* XTOP_BASE_POOL_H */
