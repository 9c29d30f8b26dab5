/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_DLFILTER_RESULT_H
#define XTOP_DLFILTER_RESULT_H

#include "plugins/dlfilter-xtop/choice.h"
#include "plugins/dlfilter-xtop/perf-options.h"
#include "plugins/dlfilter-xtop/request.h"
#include "plugins/dlfilter-xtop/tap.h"
#include "util/output/outfile.h"

/* A summary or a profile, made as perf xtop makes it once perf has read the recording. */
struct result {
	const struct request *request;
	const struct perf_options *perf;
	struct notes *notes;
	struct choice *choice;
	struct outfile out;
	struct health health;
};

/* Opens the output. It borrows the rest. A zeroed struct, or one that failed, may be ended. */
int result__init(struct result *result, const struct request *request,
		 const struct perf_options *perf, struct notes *notes, struct error *err);
void result__exit(struct result *result);

/* Replays the recording under the choice, and puts the output in place. */
int result__write(struct result *result, const struct tap *tap, struct error *err);

#endif /* XTOP_DLFILTER_RESULT_H */
