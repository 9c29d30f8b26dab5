// SPDX-License-Identifier: GPL-2.0
/* The program in the kept recordings. "teller" waits for a lock while main computes and sleeps. */
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile long balance;

static inline __attribute__((always_inline)) void add_up(void)
{
	for (long i = 0; i < 20000000; i++)
		balance += i;
}

static __attribute__((noinline)) void audit(void)
{
	add_up();
}

static void *teller(void *unused)
{
	pthread_setname_np(pthread_self(), "teller");
	pthread_mutex_lock(&ledger_lock);
	pthread_mutex_unlock(&ledger_lock);
	return unused;
}

int main(void)
{
	pthread_t thread;

	pthread_mutex_lock(&ledger_lock);
	pthread_create(&thread, NULL, teller, NULL);
	sleep(2);
	audit();
	usleep(100000);
	pthread_mutex_unlock(&ledger_lock);
	return pthread_join(thread, NULL);
}
