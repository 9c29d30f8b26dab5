// SPDX-License-Identifier: GPL-2.0
#include "util/base/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_BYTES ((size_t)256 << 10)

struct duty {
	int socket;
	const char *folder;
	keeper_fn *clean_up;
	void *context;
};

/* Replaces the command line too, so that "pkill -f" of the parent spares the keeper. */
static void take_own_name(void)
{
	int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	char chunk[PATH_MAX];
	size_t size = 0;

	prctl(PR_SET_NAME, KEEPER_COMM);
	for (ssize_t got; (got = read(fd, chunk, sizeof(chunk))) > 0;)
		size += got;
	if (size)
		strncpy(program_invocation_name, KEEPER_COMM, size - 1);
}

static int keep(void *context)
{
	const struct duty *duty = context;
	char name[NAME_MAX + 1] = "";

	if (setsid() < 0 || chdir(duty->folder) || dup2(duty->socket, STDIN_FILENO) < 0)
		return 1;
	take_own_name();
	closefrom(STDIN_FILENO + 1);
	send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);
	while (TEMP_FAILURE_RETRY(read(STDIN_FILENO, name, sizeof(name))) > 0)
		;
	if (name[0])
		duty->clean_up(name, duty->context);
	return 0;
}

/* Unlike fork(), this asks for no SIGCHLD, which hides the child from those who wait for any. */
static pid_t spawn(struct duty *duty)
{
	char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	sigset_t all, old;
	pid_t pid;

	if (stack == MAP_FAILED)
		return -1;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	pid = clone(keep, stack + STACK_BYTES, 0, duty);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	munmap(stack, STACK_BYTES);
	return pid;
}

int keeper__start(struct keeper *keeper, const char *folder, keeper_fn *clean_up, void *context)
{
	int pair[2];
	char ready;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
		return -1;
	pid = spawn(&(struct duty){ pair[1], folder, clean_up, context });
	close(pair[1]);
	if (pid < 0) {
		close(pair[0]);
		return -1;
	}
	*keeper = (struct keeper){ .pid = pid, .socket = pair[0] };
	if (TEMP_FAILURE_RETRY(read(keeper->socket, &ready, 1)) == 1)
		return 0;
	keeper__dismiss(keeper);
	errno = ECHILD;
	return -1;
}

int keeper__entrust(struct keeper *keeper, const char *name)
{
	return send(keeper->socket, name, strlen(name) + 1, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

void keeper__dismiss(struct keeper *keeper)
{
	if (!keeper->pid)
		return;
	kill(keeper->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(keeper->pid, NULL, __WALL));
	close(keeper->socket);
	keeper->pid = 0;
}
