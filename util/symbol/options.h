/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_OPTIONS_H
#define XTOP_SYMBOL_OPTIONS_H

#include <stdbool.h>

/* Where names come from. A zeroed struct holds the defaults for a recording. */
struct symbol_options {
	const char *kallsyms;
	const char *vmlinux;
	const char *symfs;
	const char *buildid_dir; /* else $PERF_BUILDID_DIR, else ~/.debug */
	/* Counts the times that the user has asked to stop; a wait for downloads ends at the next. */
	unsigned int (*nr_interrupts)(void);
	unsigned int jobs; /* for pool__new() */
	bool no_demangle;
	bool no_jcmd; /* no JVM is asked for its perf map */
	bool live;    /* the processes and the kernel are the ones running now */
	bool prompt;  /* a call gives up on a file that hangs; see dso__is_slow() */
};

#endif /* XTOP_SYMBOL_OPTIONS_H */
