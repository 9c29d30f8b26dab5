/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_RECORD_H
#define XTOP_BUILTIN_RECORD_H

#include "builtin/cli.h"
#include "util/session/record/recorder.h"
#include "util/session/record/triggers.h"
#include "util/target/target.h"

/* What the two kinds of perf xtop record share. */
struct record {
	const char *path;
	bool compress;
	struct triggers triggers;
	u32 max_files;

	struct target *target;
	struct session_options options;
	struct session *session;
	struct cli_output output; /* for @path */
	int stop_fd;
	struct error err;
};

/* Says that the file at @path is whole, and why it was written unless @cause is NULL. */
void record__announce(const char *path, const struct recorded *recorded, const char *cause);

/* From now on SIGUSR2 asks a flight recorder for a file, and does no harm to any other. */
int record__catch_usr2(struct error *err);

/* Starts the session, and runs the flight recorder to the end. */
int record__fly(struct record *record);

#endif /* XTOP_BUILTIN_RECORD_H */
