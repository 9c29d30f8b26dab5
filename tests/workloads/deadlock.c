// SPDX-License-Identifier: GPL-2.0
/*
 * deadlock KIND: the threads "left" and "right" each take a lock, and then wait for the other.
 * It prints a line once both hold theirs, and ends after 30 s.
 *
 *   mutex, robust, inherit   two mutexes of that kind
 *   rwlock                   right wants to read what left is writing
 *   join                     left joins right
 *   timed                    left gives up in a minute, so this is no deadlock
 *   passing                  left gives up and tries again every 20 ms: nor is this
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define noipa __attribute__((noipa))

static pthread_mutex_t accounts_lock, ledger_lock;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t both_hold;
static pthread_t right_thread;
static const char *kind;

static int is(const char *name)
{
	return !strcmp(kind, name);
}

static void try_ledger(long ms)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += ms * 1000000;
	until.tv_sec += until.tv_nsec / 1000000000;
	until.tv_nsec %= 1000000000;
	pthread_mutex_timedlock(&ledger_lock, &until);
}

static noipa void *transfer(void *arg)
{
	pthread_setname_np(pthread_self(), "left");
	pthread_rwlock_wrlock(&table_lock);
	pthread_mutex_lock(&accounts_lock);
	pthread_barrier_wait(&both_hold);
	while (is("timed") || is("passing"))
		try_ledger(is("timed") ? 60000 : 20);
	if (is("join"))
		pthread_join(right_thread, NULL);
	else
		pthread_mutex_lock(&ledger_lock);
	return arg;
}

static noipa void *audit(void *arg)
{
	pthread_setname_np(pthread_self(), "right");
	pthread_mutex_lock(&ledger_lock);
	pthread_barrier_wait(&both_hold);
	if (is("rwlock"))
		pthread_rwlock_rdlock(&table_lock);
	else
		pthread_mutex_lock(&accounts_lock);
	return arg;
}

int main(int argc, char **argv)
{
	pthread_mutexattr_t attr;
	pthread_t left_thread;

	kind = argc > 1 ? argv[1] : "mutex";
	pthread_mutexattr_init(&attr);
	if (is("robust"))
		pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&accounts_lock, &attr);
	/* The kernel refuses to close a cycle of inheriting mutexes alone. */
	if (is("inherit"))
		pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&ledger_lock, &attr);
	pthread_barrier_init(&both_hold, NULL, 3);
	pthread_create(&right_thread, NULL, audit, NULL);
	pthread_create(&left_thread, NULL, transfer, NULL);
	pthread_barrier_wait(&both_hold);
	puts("ready");
	fflush(stdout);
	sleep(30);
	return 0;
}
