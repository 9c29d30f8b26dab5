// SPDX-License-Identifier: GPL-2.0
/* The stand-alone program, which stock perf runs from PATH as `perf xtop`. */
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/foreground.h"
#include "util/target/procfs.h"

/*
 * perf runs us as its child and passes no signal on, so one that is sent to the
 * pid which the user knows would end perf alone, and leave us running for good.
 */
static void end_with_perf(void)
{
	pid_t parent = getppid();
	struct task_stat stat;
	struct sigaction hangup;
	int signal;

	/* Some distributions call it perf_VERSION. */
	if (procfs__stat(parent, &stat) ||
	    (strcmp(stat.comm, "perf") != 0 && strncmp(stat.comm, "perf_", strlen("perf_")) != 0))
		return;
	/* Unlike SIGTERM, a hangup never kills a command that we wait for. nohup ignores it. */
	signal = !sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_DFL ? SIGHUP :
										     SIGTERM;
	prctl(PR_SET_PDEATHSIG, signal);
	if (getppid() != parent)
		raise(signal);
	foreground__shield(parent, signal);
}

int main(int argc, const char **argv)
{
	end_with_perf();
	return cmd_xtop(argc, argv);
}
