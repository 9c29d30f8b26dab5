// SPDX-License-Identifier: GPL-2.0
/*
 * A process that waits for a child once in each of several ways. Each child computes
 * for 60 ms in a function that is named after the way, and then ends the wait.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define BURN_NS 60000000ULL

#define must(call) ((call) < 0 ? err(1, #call) : (void)0)

static volatile unsigned long sink;

static uint64_t cpu_time(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ts);
	return ts.tv_sec * 1000000000ULL + ts.tv_nsec;
}

#define DEFINE_BURN(name)                                                    \
	static __attribute__((noipa)) void name(void)                        \
	{                                                                    \
		for (uint64_t end = cpu_time() + BURN_NS; cpu_time() < end;) \
			for (int i = 0; i < 20000; i++)                      \
				sink += i;                                   \
	}

DEFINE_BURN(before_futex)
DEFINE_BURN(before_pipe)
DEFINE_BURN(before_unix)
DEFINE_BURN(before_tcp)
DEFINE_BURN(before_eventfd)
DEFINE_BURN(before_flock)
DEFINE_BURN(before_signal)
DEFINE_BURN(before_exit)

static int parent_is_blocked(void)
{
	char path[32], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/stat", getppid());
	file = fopen(path, "r");
	if (!file || fscanf(file, "%*d %*s %c", &state) != 1)
		err(1, "%s", path);
	fclose(file);
	return state == 'S';
}

/* Returns 1 in the child, once that has burned. */
static int fork_culprit(void (*burn)(void))
{
	pid_t pid = fork();

	must(pid);
	if (pid)
		return 0;
	prctl(PR_SET_NAME, "culprit");
	while (!parent_is_blocked())
		usleep(200);
	burn();
	return 1;
}

static void through_fds(void (*burn)(void), int in, int out)
{
	uint64_t word = 1;

	if (fork_culprit(burn))
		_exit(write(out, &word, sizeof(word)) < 0);
	must(read(in, &word, sizeof(word)));
}

static void through_tcp(void)
{
	struct sockaddr_in at = { .sin_family = AF_INET,
				  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(at);

	must(listener);
	must(client);
	must(bind(listener, &at, size));
	must(listen(listener, 1));
	must(getsockname(listener, &at, &size));
	must(connect(client, &at, size));
	through_fds(before_tcp, client, accept(listener, NULL, NULL));
}

static void through_futex(void)
{
	sem_t *sem = mmap(NULL, sizeof(*sem), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			  -1, 0);

	must(sem == MAP_FAILED ? -1 : sem_init(sem, 1, 0));
	if (fork_culprit(before_futex))
		_exit(sem_post(sem));
	must(sem_wait(sem));
}

static void through_flock(void)
{
	int held = open("lock", O_CREAT | O_RDWR, 0600), wanted = open("lock", O_RDWR);

	must(held);
	must(wanted);
	must(flock(held, LOCK_EX));
	if (fork_culprit(before_flock))
		_exit(flock(held, LOCK_UN));
	must(flock(wanted, LOCK_EX));
}

static void through_signal(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	if (fork_culprit(before_signal))
		_exit(kill(getppid(), SIGUSR1));
	must(sigwaitinfo(&set, NULL));
}

int main(void)
{
	int fds[2];

	/* This is first, and SIGCHLD then ignored, so that no other child's exit ends a wait. */
	if (fork_culprit(before_exit))
		_exit(0);
	must(wait(NULL));
	signal(SIGCHLD, SIG_IGN);

	must(pipe(fds));
	through_fds(before_pipe, fds[0], fds[1]);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, fds));
	through_fds(before_unix, fds[0], fds[1]);
	must(fds[0] = eventfd(0, 0));
	through_fds(before_eventfd, fds[0], fds[0]);
	through_tcp();
	through_futex();
	through_flock();
	through_signal();
	return 0;
}
