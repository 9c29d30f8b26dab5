/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_JVM_H
#define XTOP_SYMBOL_JVM_H

#include <linux/types.h>
#include <stdatomic.h>

enum jvm_answer {
	JVM_NOT_ASKED,
	JVM_WROTE_MAP,
	JVM_NOT_READY, /* it is starting, is stopped or has gone */
	JVM_SILENT,
	JVM_UNSURE,   /* it does not tell whether it may be signalled */
	JVM_EMBEDDED, /* in a program that may have its own use for the signal */
	/* These are final. */
	JVM_DISABLED,
	JVM_HAS_AGENT, /* which keeps the map up to date */
	JVM_TOO_OLD,
	JVM_DENIED,
	JVM_PATH_TAKEN,
};

/* A HotSpot process. The caller fills in the fields above the gap. */
struct jvm {
	s32 pid;
	u64 start_tick; /* as /proc has it */

	bool has_answered;
	bool signalled; /* and has not listened since */
};

/*
 * Has @jvm write its perf map, as "jcmd PID Compiler.perfmap" does. It can take seconds, or
 * less once @cancel is set. Meanwhile the calling thread takes on the JVM's user.
 */
enum jvm_answer jvm__write_map(struct jvm *jvm, const atomic_bool *cancel);

#endif /* XTOP_SYMBOL_JVM_H */
