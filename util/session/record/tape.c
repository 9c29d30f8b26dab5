// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/tape.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "util/session/record/prologue.h"

/* However well they compress, the records kept are at most this many times the memory. */
#define RATIO_MAX 12

struct kept_segment {
	struct segment *segment;
	size_t memory;
};

struct tape {
	struct tape_options options;
	int fd;

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t has_room;
	enum tape_flow flow;
	struct written_events events;
	u32 first_wait;
	ARRAY(struct kept_segment) kept;
	size_t memory, size; /* of those: what they take, and their records in a file */
	u64 end, cpu_ns;
	struct prologue prologue;
	bool has_prologue;
	bool is_short;
};

void reel__exit(struct reel *reel)
{
	array__for_each(segment, &reel->segments)
		segment__put(*segment);
	array__exit(&reel->segments);
	array__exit(&reel->events);
}

struct tape *tape__new(const struct tape_options *options)
{
	struct tape *tape = malloc(sizeof(*tape));

	if (!tape)
		return NULL;
	*tape = (struct tape){ .options = *options,
			       .fd = options->keep_ns ? -1 : eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
			       .lock = PTHREAD_MUTEX_INITIALIZER,
			       .has_room = PTHREAD_COND_INITIALIZER };
	if (options->keep_ns || tape->fd >= 0)
		return tape;
	free(tape);
	return NULL;
}

static void tape__empty(struct tape *tape)
{
	array__for_each(kept, &tape->kept)
		segment__put(kept->segment);
	tape->kept.nr = tape->memory = tape->size = 0;
}

void tape__delete(struct tape *tape)
{
	if (!tape)
		return;
	tape__empty(tape);
	array__exit(&tape->kept);
	array__exit(&tape->events);
	prologue__exit(&tape->prologue);
	if (tape->fd >= 0)
		close(tape->fd);
	free(tape);
}

static int written_events__copy(struct written_events *to, const struct written_events *from)
{
	to->nr = 0;
	array__for_each(event, from)
		if (array__push(to, *event))
			return -ENOMEM;
	return 0;
}

int tape__set_events(struct tape *tape, const struct written_events *events, u32 first_wait)
{
	int ret;

	pthread_mutex_lock(&tape->lock);
	ret = written_events__copy(&tape->events, events);
	tape->first_wait = first_wait;
	pthread_mutex_unlock(&tape->lock);
	return ret;
}

/* Moves the oldest segment into the prologue. A reel may still hold it, but not its relics. */
static int tape__let_go(struct tape *tape)
{
	struct kept_segment oldest = tape->kept.items[0];
	int ret = 0;

	array__for_each(relic, &oldest.segment->relics) {
		ret = ret ?: prologue__add(&tape->prologue, *relic);
		relic__put(*relic);
	}
	array__exit(&oldest.segment->relics);
	tape->has_prologue = true;
	tape->memory -= oldest.memory;
	tape->size -= oldest.segment->size;
	memmove(tape->kept.items, tape->kept.items + 1, --tape->kept.nr * sizeof(oldest));
	segment__put(oldest.segment);
	return ret;
}

static int tape__trim(struct tape *tape)
{
	const struct tape_options *options = &tape->options;
	int ret = 0;

	while (!ret && tape->kept.nr > 1) {
		bool is_old = tape->end - tape->kept.items[0].segment->extent.end_ns >=
			      options->keep_ns;

		if (!is_old && tape->memory <= options->memory &&
		    tape->size / RATIO_MAX <= options->memory)
			break;
		tape->is_short = !is_old;
		ret = tape__let_go(tape);
	}
	return ret;
}

int tape__rewind(struct tape *tape)
{
	int ret = 0;

	pthread_mutex_lock(&tape->lock);
	while (!ret && tape->options.keep_ns && tape->kept.nr)
		ret = tape__let_go(tape);
	prologue__forget_doings(&tape->prologue);
	pthread_mutex_unlock(&tape->lock);
	return ret;
}

int tape__add(struct tape *tape, struct segment *segment)
{
	struct kept_segment kept = { .segment = segment };
	int ret = 0;

	/* Only this thread changes the size of such a tape. A slow run is spared the work. */
	if (tape->options.keep_ns)
		segment__shrink(segment, tape->size > tape->options.memory / 4);
	kept.memory = segment__memory(segment);

	pthread_mutex_lock(&tape->lock);
	while (tape->flow == TAPE_HOLDS_BACK && tape->memory > tape->options.memory)
		pthread_cond_wait(&tape->has_room, &tape->lock);
	tape->end = segment->extent.end_ns;
	tape->cpu_ns += segment->cpu_ns;
	if (tape->flow != TAPE_DISCARDS)
		ret = array__push(&tape->kept, kept);
	if (ret || tape->flow == TAPE_DISCARDS) {
		segment__put(segment);
	} else {
		tape->memory += kept.memory;
		tape->size += segment->size;
		if (tape->options.keep_ns)
			ret = tape__trim(tape);
		else
			eventfd_write(tape->fd, 1);
	}
	pthread_mutex_unlock(&tape->lock);
	return ret;
}

static int tape__fill_reel(const struct tape *tape, struct reel *reel)
{
	struct segment *first = tape->kept.nr ? tape->kept.items[0].segment : NULL;

	*reel = (struct reel){ .first_wait = tape->first_wait,
			       .extent = { .start_ns = first ? first->extent.start_ns : tape->end,
					   .end_ns = tape->end },
			       .is_short = tape->is_short };
	if (written_events__copy(&reel->events, &tape->events) ||
	    array__reserve(&reel->segments, tape->kept.nr + 1))
		return -ENOMEM;
	if (first && tape->has_prologue) {
		first = prologue__segment(&tape->prologue, first, &tape->events.items[0].attr);
		if (!first)
			return -ENOMEM;
		reel->segments.items[reel->segments.nr++] = first;
	}
	array__for_each(kept, &tape->kept) {
		kept->segment->refs++;
		reel->segments.items[reel->segments.nr++] = kept->segment;
	}
	return 0;
}

int tape__take(struct tape *tape, struct reel *reel)
{
	int ret;

	pthread_mutex_lock(&tape->lock);
	ret = tape__fill_reel(tape, reel);
	if (!tape->options.keep_ns) {
		tape__empty(tape);
		eventfd_read(tape->fd, &(eventfd_t){ 0 });
	}
	pthread_mutex_unlock(&tape->lock);
	pthread_cond_signal(&tape->has_room);
	return ret;
}

void tape__set_flow(struct tape *tape, enum tape_flow flow)
{
	pthread_mutex_lock(&tape->lock);
	tape->flow = flow;
	pthread_mutex_unlock(&tape->lock);
	pthread_cond_signal(&tape->has_room);
}

int tape__fd(const struct tape *tape)
{
	return tape->fd;
}

u64 tape__cpu_ns(struct tape *tape, u64 *time)
{
	u64 ns;

	pthread_mutex_lock(&tape->lock);
	ns = tape->cpu_ns;
	*time = tape->end;
	pthread_mutex_unlock(&tape->lock);
	return ns;
}
