// SPDX-License-Identifier: GPL-2.0
/*
 * A process whose load comes and goes. The thread "idler" waits for ever, and "napper" sleeps
 * at three places for 60, 30 and 10% of its time. Each SIGUSR1 starts or ends a flood: of
 * switches between "ping" and "pong", or with "syscalls", of syscalls in "ping" alone.
 * With "orphan" the flood is of switches, and napper is a process that has lost its parent.
 * With "stalls" there is also a quick "worker". After each SIGUSR2 it waits for a lock for
 * 0.4 s, and then computes for as long.
 *
 * usage: flood switches|syscalls|orphan|stalls
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define noinline __attribute__((noinline))
#define LIFETIME_SECONDS 120
#define BRIEF_NAPS 5
#define STALL_US 400000

static int there[2], back[2];
static atomic_bool floods, has_job;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool switches;
static sem_t start;
static volatile int naps;

static noinline void long_nap(void)
{
	usleep(120000);
	naps += 1;
}

static noinline void short_nap(void)
{
	usleep(60000);
	naps += 2;
}

static noinline void brief_nap(void)
{
	usleep(4000);
	naps += 3;
}

static noinline void *napper(void *arg)
{
	for (;;) {
		long_nap();
		short_nap();
		for (int i = 0; i < BRIEF_NAPS; i++)
			brief_nap();
	}
	return arg;
}

static noinline void *idler(void *arg)
{
	while (pause())
		;
	return arg;
}

static noinline void *pong(void *arg)
{
	char byte;

	while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
		;
	return arg;
}

static noinline void *ping(void *arg)
{
	char byte = 0;

	while (!sem_wait(&start))
		while (floods)
			if (!switches)
				getppid();
			else if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
				abort();
	return arg;
}

static long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static noinline void compute(void)
{
	for (long end = now_us() + STALL_US; now_us() < end;)
		naps += 4;
}

static noinline void *worker(void *arg)
{
	while (!usleep(1000)) {
		pthread_mutex_lock(&lock);
		pthread_mutex_unlock(&lock);
		if (atomic_exchange(&has_job, false))
			compute();
	}
	return arg;
}

static void stall_worker(void)
{
	pthread_mutex_lock(&lock);
	usleep(STALL_US);
	has_job = true;
	pthread_mutex_unlock(&lock);
}

static void run(void *(*fn)(void *), const char *name)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, fn, NULL) || pthread_setname_np(thread, name))
		abort();
}

/* It ends with this process, which holds the other end of its pipe. */
static void leave_orphan(void)
{
	int life[2];
	char byte;

	if (pipe(life) || fork())
		return;
	if (!fork()) {
		close(life[1]);
		run(napper, "napper");
		_exit(read(life[0], &byte, 1));
	}
	_exit(0);
}

int main(int argc, char **argv)
{
	cpu_set_t cpus;
	sigset_t toggle;

	sigemptyset(&toggle);
	sigaddset(&toggle, SIGUSR1);
	sigaddset(&toggle, SIGUSR2);
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (argc != 2 || sigprocmask(SIG_BLOCK, &toggle, NULL) || sem_init(&start, 0, 0)) {
		fprintf(stderr, "usage: flood switches|syscalls|orphan|stalls\n");
		return 2;
	}
	alarm(LIFETIME_SECONDS);
	switches = strcmp(argv[1], "syscalls") != 0;
	if (strcmp(argv[1], "orphan") != 0)
		run(napper, "napper");
	else
		leave_orphan();
	run(idler, "idler");
	if (!strcmp(argv[1], "stalls"))
		run(worker, "worker");
	if (sched_setaffinity(0, sizeof(cpus), &cpus) || pipe(there) || pipe(back))
		abort();
	run(pong, "pong");
	run(ping, "ping");
	printf("%d\n", getpid());
	fflush(stdout);
	for (int got; (got = sigwaitinfo(&toggle, NULL));) {
		if (got == SIGUSR2)
			stall_worker();
		if (got != SIGUSR1)
			continue;
		floods = !floods;
		if (floods)
			sem_post(&start);
	}
	return 0;
}
