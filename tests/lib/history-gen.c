// SPDX-License-Identifier: GPL-2.0
#include "tests/lib/history-gen.h"

#include <linux/kernel.h>
#include <stdio.h>

#include "tests/lib/support.h"

#define PID 10
#define CODE_BASE 0x10000000ULL
#define DEPTH 12
#define NR_LEAVES 64
#define NR_CALLERS 64
#define NR_NAMES 5

static void must(bool holds)
{
	if (!holds)
		abort();
}

static u64 address_of(u64 object)
{
	return CODE_BASE + object * CODE_PAGE_SIZE + 16;
}

static void history_gen__map_objects(struct history_gen *gen)
{
	for (u32 i = 0; i < HISTORY_GEN_OBJECTS; i++) {
		union perf_event record = { .mmap = { .pid = PID, .tid = PID } };

		record.header = (struct perf_event_header){ PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
							    sizeof(record.mmap) };
		record.mmap.start = round_down(address_of(i), CODE_PAGE_SIZE);
		record.mmap.len = CODE_PAGE_SIZE;
		snprintf(record.mmap.filename, sizeof(record.mmap.filename), "/nonexistent/%u", i);
		must(!machine__process(gen->model.machine, &record, &(struct perf_sample){}));
	}
}

/* The tally's id for the stack that @thread is in. */
static u64 history_gen__stack(struct history_gen *gen, const struct gen_thread *thread)
{
	u64 chain[1 + DEPTH] = { PERF_CONTEXT_USER, address_of(thread->open.leaf) };
	const struct perf_sample sample = { .evsel = gen->model.evlist->evsels.items[0],
					    .ip = chain[1],
					    .cpumode = PERF_RECORD_MISC_USER,
					    .nr_callchain = ARRAY_SIZE(chain),
					    .callchain = chain };
	struct machine *machine = gen->model.machine;
	u64 seed = thread->code;
	s64 id;

	for (u32 i = 2; i < ARRAY_SIZE(chain); i++)
		chain[i] = address_of(random__below(&seed, NR_CALLERS));
	id = stack_table__intern(gen->journal->tally->stacks, machine,
				 machine__thread(machine, PID, PID), &sample, 0);
	must(id >= 0);
	return id;
}

static void history_gen__log(struct history_gen *gen, struct generated what)
{
	must(!gen->logs || !array__push(&gen->log, what));
}

/* Begins the next span. The low stacks of a thread are the likelier. */
static void history_gen__enter(struct history_gen *gen, struct gen_thread *thread, u8 state)
{
	u64 stack = random__below(&gen->seed, 1 + random__below(&gen->seed, gen->nr_stacks));

	thread->code = (thread->facts.key % 16) << 32 | stack;
	thread->open = (struct generated){
		.thread = thread->facts.key,
		.start = gen->now,
		.leaf = (gen->first_leaf + stack % NR_LEAVES) % HISTORY_GEN_OBJECTS,
		.kind = state,
		.flags = SPAN_COUNTS,
	};
}

static void history_gen__give_birth(struct history_gen *gen, struct gen_thread *thread)
{
	u64 key = ++gen->nr_born;

	thread->facts = (struct thread_facts){ .key = key,
					       .born = gen->now,
					       .id = { .pid = PID, .tid = PID + key },
					       .hearsay = gen->has_hearsay && key % 4 == 0 };
	snprintf(thread->facts.id.name, THREAD_NAME_SIZE, "worker-%d", (int)(key % NR_NAMES));
	history_gen__enter(gen, thread, THREAD_RUNNABLE);
}

static struct thread_span history_gen__span(struct history_gen *gen, struct gen_thread *thread)
{
	const struct generated *open = &thread->open;
	s64 stack = open->kind == THREAD_RUNNING ?
			    0 :
			    journal__add_stack(gen->journal, history_gen__stack(gen, thread));

	must(stack >= 0);
	return (struct thread_span){ .start = open->start,
				     .end = gen->now,
				     .stack = stack,
				     .state = open->kind,
				     .flags = open->kind == THREAD_RUNNING ? 0 : open->flags };
}

static void history_gen__sample(struct history_gen *gen, struct gen_thread *thread)
{
	const struct perf_sample sample = { .time = gen->now,
					    .period = 1 + random__below(&gen->seed, 1000) };
	struct tally_key key = { .pid = PID, .tid = thread->facts.id.tid, .cpu = -1 };

	memcpy(key.comm, thread->facts.id.name, THREAD_NAME_SIZE);
	must(!journal__add_sample(gen->journal, &key, thread->facts.key,
				  history_gen__stack(gen, thread), &sample));
	history_gen__log(gen, (struct generated){ .thread = thread->facts.key,
						  .start = gen->now,
						  .end = gen->now,
						  .value = sample.period,
						  .leaf = thread->open.leaf,
						  .kind = WEIGHT_SAMPLE });
}

static void history_gen__close(struct history_gen *gen, struct gen_thread *thread)
{
	size_t next = (thread - gen->threads + 1 + random__below(&gen->seed, 2)) % gen->nr_threads;
	struct thread_span span = history_gen__span(gen, thread);
	struct generated done = thread->open;

	span.flags = SPAN_COUNTS | (span.state == THREAD_RUNNABLE ? SPAN_LATENCY : 0);
	if (thread_state__is_blocked(span.state)) {
		span.waker = &gen->threads[next].facts.id;
		done.waker = span.waker->tid;
	}
	if (span.state == THREAD_RUNNING)
		history_gen__sample(gen, thread);
	must(!journal__add_span(gen->journal, &thread->facts, &span));
	done.end = gen->now;
	done.flags = span.flags;
	history_gen__log(gen, done);
}

static void history_gen__log_instant(struct history_gen *gen, u64 thread, u8 kind, u64 value)
{
	history_gen__log(gen, (struct generated){ .thread = thread,
						  .start = gen->now,
						  .end = gen->now,
						  .value = value,
						  .leaf = -1,
						  .kind = kind });
}

static void history_gen__step(struct history_gen *gen)
{
	u64 few = random__below(&gen->seed, 256) ? gen->nr_threads - gen->nr_threads / 4 :
						   gen->nr_threads;
	struct gen_thread *thread = &gen->threads[random__below(&gen->seed, few)];
	u8 state = thread->open.kind;

	history_gen__close(gen, thread);
	if (!random__below(&gen->seed, 64)) {
		must(!journal__add_health(gen->journal, &(struct health){ .lost = 3 }, gen->now));
		history_gen__log_instant(gen, 0, WEIGHT_LOST, 3);
	}
	if (gen->lifetime && !random__below(&gen->seed, gen->lifetime)) {
		thread->facts.died = gen->now;
		thread->facts.version++;
		must(!journal__add_exit(gen->journal, &thread->facts));
		history_gen__log_instant(gen, thread->facts.key, WEIGHT_EXIT, 0);
		history_gen__give_birth(gen, thread);
	} else if (state == THREAD_RUNNING) {
		history_gen__enter(gen, thread, THREAD_LOCK + random__below(&gen->seed, 2));
	} else {
		history_gen__enter(gen, thread,
				   state == THREAD_RUNNABLE ? THREAD_RUNNING : THREAD_RUNNABLE);
	}
}

static void history_gen__begin_journal(struct history_gen *gen, u64 start)
{
	const struct tally_event clock = { .info = { .name = "cpu-clock", .value_is_ns = true },
					   .has_callchains = true,
					   .is_cpu_time = true };

	journal__delete(gen->journal);
	gen->journal = journal__new(start, gen->options.recent_memory);
	must(gen->journal && !array__push(&gen->journal->tally->events, clock));
}

void history_gen__run(struct history_gen *gen, u64 ns, bool mark)
{
	struct journal *journal = gen->journal;

	for (u64 end = gen->now + ns; gen->now < end;) {
		gen->now += 1 + random__below(&gen->seed, 2 * gen->step_ns);
		history_gen__step(gen);
	}
	for (u32 i = 0; i < gen->nr_threads; i++) {
		const struct thread_span span = history_gen__span(gen, &gen->threads[i]);

		must(!journal__add_open_span(journal, &gen->threads[i].facts, &span));
	}
	must(journal->end == gen->now);
	journal->facts.run = (struct extent){ .start_ns = HISTORY_GEN_START, .end_ns = gen->now };
	journal->facts.waits = journal->facts.run;
	must(!mark || !history__mark(gen->history, gen->now));
	must(!history__add(gen->history, journal));
	history_gen__begin_journal(gen, gen->now);
}

void history_gen__init(struct history_gen *gen)
{
	model__init(&gen->model, "sym", (struct hists_options){}, 0);
	history_gen__map_objects(gen);
	gen->now = HISTORY_GEN_START;
	gen->history = history__new(&gen->options);
	gen->threads = calloc(gen->nr_threads, sizeof(*gen->threads));
	must(gen->history && gen->threads);
	history_gen__begin_journal(gen, 0);
	for (u32 i = 0; i < gen->nr_threads; i++)
		history_gen__give_birth(gen, &gen->threads[i]);
}

void history_gen__exit(struct history_gen *gen)
{
	journal__delete(gen->journal);
	history__delete(gen->history);
	model__exit(&gen->model);
	array__exit(&gen->log);
	free(gen->threads);
}
