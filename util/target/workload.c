// SPDX-License-Identifier: GPL-2.0
#include "util/target/workload.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/target/procfs.h"

#define LOOK_PERIOD_NS (20 * NSEC_PER_MSEC)
#define STATUS_NOT_RUN 127
#define STATUS_SIGNAL_BASE 128

static _Noreturn void run_child(int control, const char *const *argv)
{
	sigset_t winch;
	int error;
	char go;

	if (TEMP_FAILURE_RETRY(read(control, &go, 1)) != 1)
		_exit(STATUS_NOT_RUN);

	/* perf blocks SIGWINCH before it runs any of its commands; the user did not. */
	sigemptyset(&winch);
	sigaddset(&winch, SIGWINCH);
	sigprocmask(SIG_UNBLOCK, &winch, NULL);

	execvp(argv[0], (char *const *)argv);
	error = errno;
	send(control, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(STATUS_NOT_RUN);
}

int workload__prepare(struct workload *workload, const char *const *argv,
		      const struct workload_options *options, struct error *err)
{
	int pair[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		return error__errno(err, "cannot start '%s'", argv[0]);
	pid = fork();
	if (!pid) {
		close(pair[0]);
		if (options->no_terminal_input && isatty(STDIN_FILENO))
			dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
		if (options->output_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		run_child(pair[1], argv);
	}
	if (pid < 0) {
		error__errno(err, "cannot start '%s'", argv[0]);
		close(pair[0]);
		close(pair[1]);
		return error__fix(err, "Check the limit on processes (ulimit -u) and free memory.");
	}
	close(pair[1]);
	/* If SIGCHLD came to us ignored, the kernel would throw the exit status away. */
	signal(SIGCHLD, SIG_DFL);
	*workload = (struct workload){ .name = argv[0],
				       .options = *options,
				       .pid = pid,
				       .control = pair[0] };
	return 0;
}

int workload__release(struct workload *workload, struct error *err)
{
	int error = 0;

	/* A successful exec closes the other end. */
	if (send(workload->control, "", 1, MSG_NOSIGNAL) != 1 ||
	    TEMP_FAILURE_RETRY(read(workload->control, &error, sizeof(error))) < 0)
		error = ESRCH;
	close(workload->control);
	workload->control = -1;
	if (!error)
		return 0;

	error__set(err, -error, "cannot run '%s': %s", workload->name, strerror(error));
	if (error == ENOENT)
		return error__fix(err, "Check its name and PATH, or give its full path.");
	return error__fix(err, "Check that it is a program that you may execute.");
}

static bool workload__has_exited(const struct workload *workload)
{
	siginfo_t info = {};

	return waitid(P_PID, workload->pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

/* A shell dies at once, while the program that it started may still be saving its work. */
static void workload__follow(struct workload *workload, pid_t pid)
{
	struct workload_relative relative = { .pid = pid, .pidfd = -1 };

	/* The result, which is yet to be written, needs descriptors too. */
	if (workload->family.nr < (size_t)fd__limit() / 4)
		relative.pidfd = pidfd_open(pid, 0);
	if (relative.pidfd >= 0 && array__push(&workload->family, relative))
		close(relative.pidfd);
}

/* Returns whether it sent SIGTERM, of which one that saves its work on Ctrl-C may well die. */
static bool ask_to_end(pid_t pid, bool had_ctrl_c)
{
	bool is_needed = !had_ctrl_c || getpgid(pid) != getpgrp();

	if (is_needed)
		kill(pid, SIGTERM);
	kill(pid, SIGCONT); /* a suspended one could not act on either */
	return is_needed;
}

void workload__stop(struct workload *workload)
{
	struct pid_list family = {};
	bool had_ctrl_c;

	if (!workload->pid || workload->stopped)
		return;
	workload->stopped = true;
	if (workload->control >= 0) {
		close(workload->control);
		workload->control = -1;
		workload->sent = SIGKILL;
		kill(workload->pid, SIGKILL);
		return;
	}
	if (workload__has_exited(workload))
		return;

	/* The child shares our process group, to keep the terminal, so its family is found in /proc. */
	if (!array__push(&family, workload->pid))
		procfs__add_descendants(&family);
	array__for_each(pid, &family)
		workload__follow(workload, *pid);
	had_ctrl_c = workload->options.had_ctrl_c && workload->options.had_ctrl_c();
	if (ask_to_end(workload->pid, had_ctrl_c))
		workload->sent = SIGTERM;
	for (size_t i = 1; i < family.nr; i++)
		ask_to_end(family.items[i], had_ctrl_c);
	array__exit(&family);
}

pid_t workload__wait(struct workload *workload, u64 deadline)
{
	workload__stop(workload);
	array__for_each(relative, &workload->family) {
		struct pollfd gone = { .fd = relative->pidfd, .events = POLLIN };

		if (!fd__poll_until(&gone, 1, deadline))
			return relative->pid;
	}
	/* An old kernel has no pidfds. */
	while (workload->pid && workload->family.nr == 0 && !workload__has_exited(workload)) {
		if (workload->sent == SIGKILL)
			break;
		if (clock__now() >= deadline)
			return workload->pid;
		fd__poll_until(NULL, 0, clock__now() + LOOK_PERIOD_NS);
	}
	return 0;
}

static void workload__forget_family(struct workload *workload)
{
	array__for_each(relative, &workload->family)
		close(relative->pidfd);
	array__exit(&workload->family);
}

void workload__kill(struct workload *workload)
{
	struct pid_list left = {};

	if (!workload->pid)
		return;
	if (!array__push(&left, workload->pid)) {
		array__for_each(relative, &workload->family)
			if (!fd__is_ready(relative->pidfd) && array__push(&left, relative->pid))
				break;
		procfs__add_descendants(&left);
	}
	kill(workload->pid, SIGKILL);
	array__for_each(pid, &left)
		kill(*pid, SIGKILL);
	array__exit(&left);
	/* One of another user cannot be killed, and must not keep us. */
	workload__forget_family(workload);
}

void workload__finish(struct workload *workload)
{
	int status = 0;

	if (!workload->pid)
		return;
	workload__wait(workload, FD_NO_DEADLINE);
	workload__forget_family(workload);
	TEMP_FAILURE_RETRY(waitpid(workload->pid, &status, 0));
	workload->pid = 0;

	status = WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
	workload->status = workload->sent && status == STATUS_SIGNAL_BASE + workload->sent ? 0 :
											     status;
}
