// SPDX-License-Identifier: GPL-2.0
/*
 * Ctrl-C would kill stock perf, and whoever waits for perf would not wait for our
 * result: sudo even closes the terminal. So the work is done by a child, in a process
 * group that has the terminal to itself. Its parent stays in perf's group, the job
 * that the shell knows, and makes the two groups stop, continue and end as one.
 */
#include "builtin/foreground.h"

#include <linux/kernel.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "builtin/cli.h"

/* A shell's `fg` sends no signal to a job that is running. */
static const struct timespec look_period = { .tv_nsec = 100 * 1000 * 1000 };

struct relay {
	int terminal;
	pid_t perf;	    /* 0 once it has died */
	pid_t job;	    /* perf's process group */
	pid_t worker;	    /* the child, and its process group */
	bool owes_terminal; /* to the worker, as soon as the job has it */
	bool was_signalled;
};

static bool *had_ctrl_c; /* shared by the two processes */

static void tell_of_ctrl_c(void)
{
	*had_ctrl_c = cli__had_ctrl_c();
}

/* Returns a descriptor of our terminal, or -1 if the job should keep it. */
static int find_terminal(void)
{
	struct sigaction interrupt;
	int terminal = -1;

	/* A script's background job ignores it. */
	if (sigaction(SIGINT, NULL, &interrupt) || interrupt.sa_handler != SIG_DFL)
		return -1;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		struct stat st;

		/* The rest of a pipeline needs the keyboard and Ctrl-C too. */
		if (!fstat(fd, &st) && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode)))
			return -1;
		if (fd != STDIN_FILENO && tcgetpgrp(fd) > 0)
			terminal = fd;
	}
	return terminal;
}

static bool relay__pass_terminal(const struct relay *relay, pid_t from, pid_t to)
{
	return tcgetpgrp(relay->terminal) == from && !tcsetpgrp(relay->terminal, to);
}

static void relay__offer_terminal(struct relay *relay)
{
	relay->owes_terminal = relay->perf && tcgetpgrp(relay->terminal) != relay->worker &&
			       !relay__pass_terminal(relay, relay->job, relay->worker);
}

static bool relay__take_terminal(const struct relay *relay)
{
	return relay__pass_terminal(relay, relay->worker, relay->job);
}

/* Lets the blocked @sig act on this process, and sends it to @whom. */
static void suffer(pid_t whom, int sig)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, sig);
	kill(whom, sig);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

static void relay__follow_stop(struct relay *relay, int sig)
{
	/* Whoever sent this one to the worker alone will continue it alone. */
	if (sig == SIGSTOP)
		return;
	if (relay->perf && (sig == SIGTSTP || tcgetpgrp(relay->terminal) != relay->job)) {
		relay__take_terminal(relay);
		suffer(-relay->job, sig);
	}
	relay__offer_terminal(relay);
	kill(-relay->worker, SIGCONT);
}

static _Noreturn void relay__end(const struct relay *relay, int status)
{
	int sig = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	if (relay__take_terminal(relay) && !relay->was_signalled) {
		/* The job has yet to hear of the key. If perf leads it, no script is waiting to. */
		if (sig == SIGINT || sig == SIGQUIT)
			kill(-relay->job, sig);
		else if (*had_ctrl_c && relay->job != relay->perf)
			kill(-relay->job, SIGINT);
	}
	if (sig) {
		prctl(PR_SET_DUMPABLE, 0); /* the worker's core is the one to keep */
		signal(sig, SIG_DFL);
		suffer(getpid(), sig);
	}
	_exit(sig ? 128 + sig : WEXITSTATUS(status));
}

static void relay__follow_signal(struct relay *relay, int sig)
{
	if (sig == SIGTTIN || sig == SIGTTOU) {
		/* Another process of the job wants the terminal. */
		if (relay__take_terminal(relay))
			kill(-relay->job, SIGCONT);
	} else if (sig == SIGTSTP) {
		kill(-relay->worker, sig);
	} else if (sig != SIGCHLD) {
		relay->was_signalled = true;
		kill(relay->worker, sig);
	}
}

static _Noreturn void relay__run(struct relay *relay, const sigset_t *signals)
{
	relay__offer_terminal(relay);
	for (;;) {
		int sig = sigtimedwait(signals, NULL, relay->owes_terminal ? &look_period : NULL);
		int status;

		if (relay->perf && getppid() != relay->perf) {
			/* Nobody is left to continue the worker. The terminal stops no orphan. */
			relay__take_terminal(relay);
			relay->perf = 0;
			setsid();
		}
		if (relay->owes_terminal)
			relay__offer_terminal(relay);
		if (sig > 0)
			relay__follow_signal(relay, sig);
		if (waitpid(relay->worker, &status, WNOHANG | WUNTRACED) <= 0)
			continue;
		if (!WIFSTOPPED(status))
			relay__end(relay, status);
		relay__follow_stop(relay, WSTOPSIG(status));
	}
}

void foreground__shield(pid_t perf, int death_signal)
{
	static const int followed[] = { SIGHUP,	 SIGINT,  SIGQUIT, SIGTERM, SIGUSR2,
					SIGCHLD, SIGTSTP, SIGTTIN, SIGTTOU };
	struct relay relay = { .terminal = find_terminal(), .perf = perf, .job = getpgrp() };
	pid_t self = getpid();
	sigset_t signals, old;

	if (relay.terminal < 0)
		return;
	had_ctrl_c = mmap(NULL, sizeof(*had_ctrl_c), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (had_ctrl_c == MAP_FAILED)
		return;
	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(followed); i++)
		sigaddset(&signals, followed[i]);
	sigprocmask(SIG_BLOCK, &signals, &old);
	signal(SIGCHLD, SIG_DFL);

	/* Both set the group and the terminal, since either may run first. */
	relay.worker = fork();
	if (relay.worker > 0) {
		setpgid(relay.worker, relay.worker);
		relay__run(&relay, &signals);
	}
	if (!relay.worker) {
		setpgid(0, 0);
		relay__pass_terminal(&relay, relay.job, getpid());
		atexit(tell_of_ctrl_c);
		prctl(PR_SET_PDEATHSIG, death_signal);
		if (getppid() != self)
			raise(death_signal);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
}
