/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_METRICS_H
#define XTOP_HTTP_METRICS_H

#include <pthread.h>
#include <stdio.h>

#include "util/http/process-times.h"
#include "util/session/session.h"

#define METRICS_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/*
 * The counters of a session, in Prometheus's text format. Those of threads grow by one
 * query after another, so that they never fall, whatever history folds. Any thread may call.
 */
struct metrics {
	struct session *session;
	bool counts_threads; /* for the owner to set, before any other thread calls */

	pthread_mutex_t lock; /* of all that follows; nothing waits under it */
	struct process_times processes;
	u64 mark; /* how far they have been counted */
};

void metrics__init(struct metrics *metrics, struct session *session);
void metrics__exit(struct metrics *metrics);

/* Brings the counters up to now. Call it now and then, before history folds the threads. */
int metrics__update(struct metrics *metrics, struct error *err);

/* Updates them and writes them. */
int metrics__write(struct metrics *metrics, u32 nr_windows, FILE *out, struct error *err);

#endif /* XTOP_HTTP_METRICS_H */
