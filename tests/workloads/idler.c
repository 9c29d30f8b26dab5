// SPDX-License-Identifier: GPL-2.0
/*
 * A process to find and to stop. It sets itself up as the options say, creates
 * ready.PID in the current directory, and waits. Operands are ignored.
 *
 *   -c N     fork until there are N of it
 *   -i       ignore SIGINT
 *   -l MS    after SIGINT, linger; then add the time of day in microseconds to ./exits
 *   -n NAME  rename itself
 *   -p N     start N more threads
 *   -t       let the first thread exit, and wait in another
 *   -z       leave a zombie child
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int linger_ms = -1;
static sigset_t interrupt;

static void *idle(void *unused)
{
	struct timeval now;
	int signal;

	while (linger_ms < 0)
		pause();
	sigwait(&interrupt, &signal);
	usleep(linger_ms * 1000);
	gettimeofday(&now, NULL);
	dprintf(open("exits", O_WRONLY | O_CREAT | O_APPEND, 0666), "%ld%06ld\n", (long)now.tv_sec,
		(long)now.tv_usec);
	_exit(0);
	return unused;
}

static void start_threads(int nr)
{
	pthread_t thread;

	while (nr--)
		if (pthread_create(&thread, NULL, idle, NULL))
			abort();
}

static void leave_zombie(void)
{
	siginfo_t info;

	if (!fork())
		_exit(0);
	waitid(P_ALL, 0, &info, WEXITED | WNOWAIT);
}

int main(int argc, char **argv)
{
	bool in_thread = false;
	int copies = 1, option;
	pthread_t thread;
	char ready[32];

	signal(SIGINT, SIG_DFL); /* a script's background jobs start with it ignored */
	while ((option = getopt(argc, argv, "c:il:n:p:tz")) > 0) {
		if (option == 'c')
			copies = atoi(optarg);
		else if (option == 'i')
			signal(SIGINT, SIG_IGN);
		else if (option == 'l')
			linger_ms = atoi(optarg);
		else if (option == 'n')
			prctl(PR_SET_NAME, optarg);
		else if (option == 'p')
			start_threads(atoi(optarg));
		else if (option == 't')
			in_thread = true;
		else if (option == 'z')
			leave_zombie();
		else
			return 1;
	}
	sigemptyset(&interrupt);
	if (linger_ms >= 0)
		sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, NULL);
	while (--copies > 0)
		if (!fork())
			idle(NULL);

	snprintf(ready, sizeof(ready), "ready.%d", getpid());
	close(creat(ready, 0666));
	if (in_thread && !pthread_create(&thread, NULL, idle, NULL))
		pthread_exit(NULL);
	idle(NULL);
}
