/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SESSION_LIVE_INTERNAL_H
#define XTOP_SESSION_LIVE_INTERNAL_H

#include <pthread.h>

#include "util/session/live/escapes.h"
#include "util/session/live/live.h"
#include "util/session/live/pace.h"
#include "util/session/live/shedder.h"
#include "util/session/lookahead.h"
#include "util/perf/live/attach.h"
#include "util/perf/live/synthesize.h"

/*
 * The two threads work in rounds. The reader notes the time, drains every ring
 * into the filling queue, and sets the horizon a little before that time: no ring
 * can still yield anything older. The processing thread swaps the queues, sorts
 * the one that it took, and delivers up to the horizon; the rest waits for the
 * next round. While it is busy, rounds pile up in the filling queue.
 */

enum call_state {
	CALL_NONE,
	CALL_ASKED,
	CALL_DRAINED, /* a whole round has begun and ended since */
	CALL_DONE,
};

struct live_call {
	enum call_state state;
	int (*fn)(void *arg);
	void *arg;
	int result;
};

/* What the reader hands over with a queue. */
struct live_round {
	bool ready;
	bool last;
	bool refresh;		/* it is time for attachment__refresh() */
	unsigned int just_full; /* see struct rings */
	u64 drained;		/* when the latest drain began */
	u64 horizon;
};

/* The processing thread's own. */
struct live_processor {
	struct pipeline *pipeline;
	struct ordered_events ordered;
	struct lookahead ahead;
	struct pace pace;
	struct known_modules modules;
	struct error err;
	u64 samples;
	u64 throttles;
	u64 nr_skipped;			  /* by thinning, as of the latest round */
	u64 lost_in_rings[NR_RING_KINDS]; /* by their LOST records */
	u64 lost_ahead[NR_RING_KINDS]; /* counted already, though no LOST record has told of it */
	ARRAY(struct escape) escapes;
	bool has_outsiders;   /* CPUs are watched from inside a pid namespace */
	bool tracking_lost;   /* since the last resynthesis */
	u64 next_resynthesis; /* is no sooner */
};

struct live {
	struct target *target;
	struct notes *notes;
	struct evlist *evlist;
	struct rings rings;
	struct cmdlines *cmdlines; /* or NULL */
	bool eager;
	int realtime;
	int wake_fd; /* makes the reader run a round */
	int ended_fd;
	struct live_processor processor;

	/* The owner's own. */
	pthread_t threads[2];
	int nr_threads;

	/* The processing thread refreshes these, while others enable and disable them. */
	pthread_mutex_t counters_lock;
	struct counters counters;
	struct attachment attachment;

	/* Held through a whole live__call(), and taken before any other. */
	pthread_mutex_t call_lock;

	/* Guards all below. It is held for no longer than a drain takes. */
	pthread_mutex_t lock;
	pthread_cond_t round_ready;
	pthread_cond_t call_done;
	struct record_queue queues[2];
	struct record_queue *filling;
	struct live_source source;
	struct shedder *shedder; /* or NULL */
	u64 shed_tick_ns;	 /* as tick_ns, for that */
	u64 frequency;		 /* of the samples, if the reader may thin them out; else 0 */
	u64 tick_ns;
	u64 resize_tick_ns; /* the same, for live__resize() */
	u64 python_tick_ns; /* and for python__tick() */
	bool has_jit;	    /* a process has mapped JIT code */
	struct live_round round;
	struct live_call call;
	struct live_stats stats;
	u64 taken_bytes; /* in the other queue */
	bool stalled;	 /* the filling queue is at its bound */
	bool stopping;
	bool processing;      /* that thread runs, and will answer a call */
	struct error failure; /* the first; its code is 0 without one */
};

void *live__read(void *arg);
void *live__process(void *arg);

/* Readies the processor, and delivers what was there before the events. */
int live__synthesize(struct live *live, struct pipeline *pipeline, struct error *err);

/* Picks the events of @kind whose copies follow the need, and once their rings are open, the sizes. */
void live__choose_resized(struct live *live, enum ring_kind kind, bool lasting);
void live__fit_resized(struct live *live, enum ring_kind kind);

/* Changes the sizes if the samples up to @horizon call for that. */
void live__resize(struct live *live, u64 horizon);

/* Whether the event of another size speaks for the moment of @sample, whose evsel has several. */
bool live__is_duplicate(const struct live *live, const struct perf_sample *sample);

struct synthesizer live__synthesizer(struct live *live);

/* Delivers the threads and maps of @pids, and frees the list. */
int live__synthesize_processes(struct live *live, struct pid_list *pids, bool are_new);

/* Keeps @err if it is the first, and ends the session. Not under the lock. */
void live__fail(struct live *live, const struct error *err);

/* python.c; for the processing thread */

/*
 * If the MMAP2 @record is of an interpreter, gives its process the map in which Python's frames
 * lie. That goes as a record too, so that forks inherit it and recordings have it.
 */
int live__map_python(struct live *live, const union perf_event *record,
		     const struct perf_sample *sample);

/* Python's frames must be read while they last, so it hears of records before they are in order. */
void live__alert_python(struct live *live, const struct record_queue *queue,
			const struct live_round *round);

/* As python__tick(), if any event copies stacks; else 0. */
u64 live__python_tick(const struct live *live);

#endif /* XTOP_SESSION_LIVE_INTERNAL_H */
