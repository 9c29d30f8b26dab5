/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_HTTP_SUBJECT_H
#define XTOP_HTTP_SUBJECT_H

#include <pthread.h>

#include "util/http/process-times.h"
#include "util/chrome/trace.h"
#include "util/session/collector.h"
#include "util/go/trace.h"
#include "util/base/source-kind.h"

/* What can be asked for, beyond the parts of a stretch. */
enum {
	PART_GOROUTINES = NR_STRETCH_PARTS,
	PART_TIMELINE,
	PART_MEMORY,
	NR_PARTS,
};

#define PARTS_OF_WAITS ((1U << WAIT_KINDS) - 1)
#define PARTS_OF_THREADS (PARTS_OF_WAITS | 1U << PART_THREADS)

/* The exited threads that a live run or a window tells apart. A server runs for months. */
#define SUBJECT_EXITED_MAX 4096

/*
 * What a server serves: a live run so far, or a recording. Its owner calls init,
 * then load or start, and exit in any case. In between any thread may read it.
 */
struct subject {
	char source[256]; /* untrusted text */
	const char *kind; /* "live", "perf.data", "trace.dat", "Go trace" or "Chrome trace" */
	struct collector_options options;
	unsigned int expected;		/* the parts that one of its kind may have, as bits */
	struct error missing[NR_PARTS]; /* why a part is not there; the code is 0 if it is */
	struct collector *collector;	/* each of these three is empty for other kinds */
	struct go_trace *go;
	struct chrome_trace chrome;

	/* Guards all below. Replies are made under it, but never sent. No pipeline takes it. */
	pthread_mutex_t lock;
	struct stretch total;
	struct process_times processes;
	struct collector_status status;
	u64 update_time; /* when the latest began */
};

void subject__init(struct subject *subject, const struct collector_options *options);
void subject__exit(struct subject *subject);

/* Reads a recording of @kind. Of a perf.data it serves @event, or the first that has samples. */
int subject__load(struct subject *subject, struct input *in, enum source_kind kind,
		  const char *event, struct error *err);

/* Opens the events of @target, which it borrows, and then starts it. */
int subject__attach(struct subject *subject, struct target *target, struct error *err);
int subject__start(struct subject *subject, struct error *err);

/* Takes the lock, even if it fails, and brings a live run up to now. */
int subject__lock(struct subject *subject, struct error *err);
void subject__unlock(struct subject *subject);

/* Brings a live run up to now, unless another thread is at work on it. */
int subject__keep_up(struct subject *subject, struct error *err);

/* For load and start: fills in what is missing, given why there are no threads, if that is so. */
void subject__explain(struct subject *subject, const struct error *no_threads);

#endif /* XTOP_HTTP_SUBJECT_H */
