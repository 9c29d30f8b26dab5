/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_DLFILTER_REQUEST_H
#define XTOP_DLFILTER_REQUEST_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/profile/wait-kind.h"
#include "util/output/format.h"

enum job {
	JOB_NONE,
	JOB_SUMMARY,
	JOB_CPU_PROFILE,
	JOB_WAIT_PROFILE,
	JOB_MIN_WAIT,
};

/* What the --dlarg options ask for. It borrows their strings. */
struct request {
	enum job job;
	enum wait_kind wait_kind;
	u64 min_wait_ns;
	enum format format;
	const char *output; /* or NULL */
	const char *event;  /* or NULL */
};

int request__parse(struct request *request, int argc, char **argv, struct error *err);

#endif /* XTOP_DLFILTER_REQUEST_H */
