/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_FOREGROUND_H
#define XTOP_BUILTIN_FOREGROUND_H

#include <sys/types.h>

/*
 * Keeps the terminal's Ctrl-C from @perf, our parent. It may fork, and then returns
 * only in the child, which gets @death_signal if the other process is killed.
 * Call it before there are threads.
 */
void foreground__shield(pid_t perf, int death_signal);

#endif /* XTOP_BUILTIN_FOREGROUND_H */
