// SPDX-License-Identifier: GPL-2.0
#include "util/sched/interrupts.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/intern.h"
#include "util/sched/times-internal.h"

#define OTHER_HANDLER(kind) (INTERRUPT_UNPAIRED + 1 + (kind))
#define FIRST_HANDLER OTHER_HANDLER(NR_INTERRUPT_KINDS)

struct open_interrupt {
	u64 start;
	u64 nested_ns;
	u64 number;
	s32 tid;
	u16 handler; /* INTERRUPT_UNPAIRED while none is open */
};

struct interrupts {
	const struct time_ranges *picked;
	interrupt_fn fn;
	void *context;
	struct intern ids; /* of the handlers from FIRST_HANDLER on */
	struct interrupt_handler handlers[FIRST_HANDLER + INTERRUPT_HANDLERS_MAX];
	struct open_interrupt open[SCHED_CPUS_MAX][NR_INTERRUPT_LEVELS];
};

struct interrupts *interrupts__new(const struct time_ranges *picked, interrupt_fn fn, void *context)
{
	struct interrupts *interrupts = calloc(1, sizeof(*interrupts));

	if (!interrupts)
		return NULL;
	interrupts->picked = picked;
	interrupts->fn = fn;
	interrupts->context = context;
	for (int kind = 0; kind < NR_INTERRUPT_KINDS; kind++)
		interrupts->handlers[OTHER_HANDLER(kind)] = (struct interrupt_handler){ kind, -1,
											"[other]" };
	return interrupts;
}

void interrupts__delete(struct interrupts *interrupts)
{
	if (interrupts)
		intern__exit(&interrupts->ids);
	free(interrupts);
}

const struct interrupt_handler *interrupts__handlers(const struct interrupts *interrupts)
{
	return interrupts->handlers;
}

static enum interrupt_kind interrupt_level__kind(enum interrupt_level level)
{
	return level == LEVEL_SOFTIRQ ? INTERRUPT_SOFT : INTERRUPT_HARD;
}

struct interrupt_format interrupt_format__of(struct tep_event *event,
					     struct sched_coverage *coverage)
{
	static const char *const numbers[] = {
		[LEVEL_SOFTIRQ] = "vec",
		[LEVEL_VECTOR] = "vector",
		[LEVEL_HANDLER] = "irq",
	};
	enum interrupt_level level = LEVEL_VECTOR;

	if (!strcmp(event->system, "irq"))
		level = strstr(event->name, "softirq") ? LEVEL_SOFTIRQ : LEVEL_HANDLER;
	coverage->interrupts |= 1U << interrupt_level__kind(level);
	return (struct interrupt_format){
		.level = level,
		.is_exit = !strcmp(strrchr(event->name, '_'), "_exit"),
		.event = event->name,
		.number = tracepoint__field(event, numbers[level]),
		.name = tracepoint__field(event, "name"),
	};
}

static void interrupt_handler__name(struct interrupt_handler *handler,
				    const struct interrupt_format *format, const void *data,
				    size_t size)
{
	static const char *const softirqs[] = { "HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
						"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU" };
	const char *name = NULL;
	size_t len = SIZE_MAX;

	if (format->level == LEVEL_VECTOR) {
		handler->number = -1;
		name = format->event;
		len = strrchr(name, '_') - name;
	} else if (format->level == LEVEL_HANDLER) {
		name = tracepoint_field__text(&format->name, data, size, &len);
	} else if ((u32)handler->number < ARRAY_SIZE(softirqs)) {
		name = softirqs[handler->number];
	}
	if (name)
		memcpy(handler->name, name, strnlen(name, min(len, sizeof(handler->name) - 1)));
	else
		strcpy(handler->name, "[unknown]");
}

/* The id of @handler, or -ENOMEM. */
static s64 interrupts__id(struct interrupts *interrupts, const struct interrupt_handler *handler)
{
	s64 id = intern__find(&interrupts->ids, handler, sizeof(*handler));

	if (id >= 0)
		return FIRST_HANDLER + id;
	if (intern__nr(&interrupts->ids) == INTERRUPT_HANDLERS_MAX)
		return OTHER_HANDLER(handler->kind);
	id = intern__add(&interrupts->ids, handler, sizeof(*handler), NULL);
	if (id < 0)
		return id;
	interrupts->handlers[FIRST_HANDLER + id] = *handler;
	return FIRST_HANDLER + id;
}

static int interrupts__tell(const struct interrupts *interrupts, const struct thread_life *life,
			    const struct interrupt *interrupt)
{
	if ((life && life->hidden) ||
	    !time_ranges__touch(interrupts->picked, interrupt->start, interrupt->end))
		return 0;
	return interrupts->fn(interrupts->context, life ? &life->facts : NULL, interrupt);
}

static int interrupts__tell_unpaired(const struct interrupts *interrupts,
				     const struct thread_life *life,
				     const struct sched_event *event)
{
	const struct interrupt instant = { .start = event->time,
					   .end = event->time,
					   .cpu = max(event->cpu, 0),
					   .handler = INTERRUPT_UNPAIRED };

	return interrupts__tell(interrupts, life, &instant);
}

/* Whether @event is sure to end @open. With PREEMPT_RT, a thread can leave its CPU in a softirq. */
static bool open_interrupt__ends_with(const struct open_interrupt *open,
				      const struct thread_times *times,
				      const struct thread_life *life,
				      const struct sched_event *event)
{
	return open->handler && open->tid == event->thread.tid && open->start <= event->time &&
	       open->start >= max(times->last_loss, times->cpus[event->cpu].blind_until) &&
	       (!life || life->entered <= open->start);
}

static int interrupts__leave(struct interrupts *interrupts, const struct thread_life *life,
			     const struct sched_event *event, enum interrupt_level level,
			     const struct open_interrupt *ended)
{
	u64 ns = time_ranges__overlap(interrupts->picked, ended->start, event->time);
	const struct interrupt interrupt = { .start = ended->start,
					     .end = event->time,
					     .ns = ns - min(ended->nested_ns, ns),
					     .cpu = event->cpu,
					     .handler = ended->handler };

	while (level--)
		interrupts->open[event->cpu][level].nested_ns += interrupt.ns;
	return interrupts__tell(interrupts, life, &interrupt);
}

int thread_times__interrupt(struct thread_times *times, const struct sched_event *event,
			    const struct interrupt_format *format, const void *data, size_t size)
{
	struct interrupts *interrupts = times->world.observer.interrupts;
	struct interrupt_handler handler = { .kind = interrupt_level__kind(format->level) };
	const struct thread_life *life;
	struct open_interrupt *open, was;
	u64 number;
	s64 id;

	if (!interrupts)
		return 0;
	if (!tracepoint_field__number(&format->number, data, size, &number))
		return -EBADMSG;
	life = event->thread.tid > 0 ? idmap__get(&times->lives, event->thread.tid) : NULL;
	if (event->cpu < 0 || event->cpu >= SCHED_CPUS_MAX)
		return format->is_exit ? interrupts__tell_unpaired(interrupts, life, event) : 0;

	open = &interrupts->open[event->cpu][format->level];
	was = *open;
	if (format->is_exit) {
		open->handler = INTERRUPT_UNPAIRED;
		if (was.number == number && open_interrupt__ends_with(&was, times, life, event))
			return interrupts__leave(interrupts, life, event, format->level, &was);
		return interrupts__tell_unpaired(interrupts, life, event);
	}
	handler.number = number;
	interrupt_handler__name(&handler, format, data, size);
	id = interrupts__id(interrupts, &handler);
	if (id < 0)
		return id;
	*open = (struct open_interrupt){
		.start = event->time,
		.number = number,
		.tid = event->thread.tid,
		.handler = id,
	};
	return was.handler ? interrupts__tell_unpaired(interrupts, life, event) : 0;
}
