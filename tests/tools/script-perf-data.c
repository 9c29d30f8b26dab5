// SPDX-License-Identifier: GPL-2.0
/*
 * Writes to standard output, which must be a file, the perf.data of process 100
 * that standard input describes. Numbers are hexadecimal, and an ID is a build id or "-".
 *
 *   arch NAME, release NAME, regs MASK    these come first
 *   event TYPE CONFIG NAME                any number of these, in place of cpu-clock
 *   map START SIZE PGOFF ID PATH          kmap likewise, for the kernel and modules
 *   ksymbol START SIZE NAME
 *   sample IP                             ksample likewise, in the kernel
 *   unwind IP REG... STACK_WORD...        a REG for each bit of the mask
 *   linked LR 0 PERIOD IP CALLER...       after "regs 40000000": as perf record -g on arm64
 *   chain EVENT PERIOD IP CALLER...       after "event"
 */
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/lib/perf-gen.h"

#define PID 100
#define FEATURE_RELEASE 4
#define FEATURE_ARCH 6
#define WORDS_MAX 2048
#define ARM64_LINK_REGISTER (1ULL << 30)
#define STACK_WORDS 512
#define EVENTS_MAX 16

struct script {
	struct perf_gen *gen;
	struct perf_gen_at at;
	u64 regs_mask;
	u32 nr_events;
	char names[EVENTS_MAX][64];
	char *rest; /* of the line */
};

static char *next_word(struct script *script)
{
	return strsep(&script->rest, " ") ?: "";
}

static u64 next_number(struct script *script)
{
	return strtoull(next_word(script), NULL, 16);
}

static void add_text_feature(struct script *script, u32 id)
{
	struct {
		u32 size;
		char text[64];
	} feature = { .size = sizeof(feature.text) };

	snprintf(feature.text, sizeof(feature.text), "%s", next_word(script));
	perf_gen__feature(script->gen, id, &feature, sizeof(feature));
}

#define SAMPLE_TYPE (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)

static void add_event(struct script *script)
{
	struct perf_event_attr attr = {
		.sample_type = SAMPLE_TYPE | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_CALLCHAIN,
		.sample_id_all = 1,
		.freq = 1,
		.sample_freq = 4000,
	};

	attr.type = next_number(script);
	attr.config = next_number(script);
	if (script->nr_events == EVENTS_MAX)
		abort();
	snprintf(script->names[script->nr_events], sizeof(script->names[0]), "%s",
		 next_word(script));
	perf_gen__event(script->gen, &attr, script->names[script->nr_events++]);
}

static void start_records(struct script *script)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.sample_type = SAMPLE_TYPE,
		.sample_id_all = 1,
	};

	if (script->at.time++)
		return;
	if (script->regs_mask) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
				    PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = script->regs_mask;
		attr.sample_stack_user = STACK_WORDS * sizeof(u64);
	}
	if (script->regs_mask == ARM64_LINK_REGISTER)
		attr.sample_type &= ~PERF_SAMPLE_STACK_USER;
	if (!script->nr_events)
		perf_gen__event(script->gen, &attr, "cpu-clock");
	perf_gen__comm(script->gen, script->at, "app", true);
}

/* Writes @record, whose last field, @name, gets the rest of the line. */
static void add_named(struct script *script, union perf_event *record, u32 type, u16 misc,
		      char *name)
{
	u64 *body = (u64 *)(&record->header + 1);
	size_t size = stpcpy(name, script->rest ?: "") + 1 - (char *)body;

	perf_gen__record(script->gen, script->at, type, misc, body,
			 DIV_ROUND_UP(size, sizeof(u64)));
}

static void add_map(struct script *script, bool kernel)
{
	union perf_event record = { .mmap2 = { .pid = kernel ? -1 : PID,
					       .prot = PROT_READ | PROT_EXEC } };
	u16 misc = kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct perf_record_mmap2 *map = &record.mmap2;

	map->tid = kernel ? 0 : PID;
	map->start = next_number(script);
	map->len = next_number(script);
	map->pgoff = next_number(script);
	for (const char *id = next_word(script); id[0] && id[1]; id += 2) {
		map->build_id[map->build_id_size++] = strtoul((char[]){ id[0], id[1], 0 }, NULL,
							      16);
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	}
	add_named(script, &record, PERF_RECORD_MMAP2, misc, map->filename);
}

static void add_ksymbol(struct script *script)
{
	union perf_event record = { .ksymbol.ksym_type = PERF_RECORD_KSYMBOL_TYPE_BPF };

	record.ksymbol.addr = next_number(script);
	record.ksymbol.len = next_number(script);
	add_named(script, &record, PERF_RECORD_KSYMBOL, 0, record.ksymbol.name);
}

static void add_sample(struct script *script, bool kernel)
{
	struct perf_gen_sample sample = { .kernel = kernel,
					  .ip = next_number(script),
					  .period = 1 };
	u32 nr = 0, nr_regs = __builtin_popcountll(script->regs_mask);
	u64 words[STACK_WORDS];

	while (script->rest && nr < STACK_WORDS)
		words[nr++] = next_number(script);
	if (nr && nr >= nr_regs) {
		sample.regs = words;
		sample.stack = words + nr_regs;
		sample.stack_size = (nr - nr_regs) * sizeof(u64);
	}
	perf_gen__sample(script->gen, script->at, &sample);
}

static void add_chain(struct script *script, const u64 *regs)
{
	u64 chain[WORDS_MAX] = { PERF_CONTEXT_USER };
	struct perf_gen_sample sample = { .callchain = chain, .nr_callchain = 1, .regs = regs };
	struct perf_gen_at at = script->at;

	at.event = next_number(script);
	sample.period = next_number(script);
	while (script->rest && sample.nr_callchain < WORDS_MAX)
		chain[sample.nr_callchain++] = next_number(script);
	sample.ip = chain[1];
	perf_gen__sample(script->gen, at, &sample);
}

static void run_record(struct script *script, const char *command)
{
	bool kernel = command[0] == 'k';

	start_records(script);
	if (!strcmp(command + kernel, "map"))
		add_map(script, kernel);
	else if (!strcmp(command, "ksymbol"))
		add_ksymbol(script);
	else if (!strcmp(command + kernel, "sample") || !strcmp(command, "unwind"))
		add_sample(script, kernel);
	else if (!strcmp(command, "chain"))
		add_chain(script, NULL);
	else if (!strcmp(command, "linked"))
		add_chain(script, &(u64){ next_number(script) });
	else
		abort();
}

int main(void)
{
	struct script script = {
		.gen = perf_gen__new(
			stdout, &(struct perf_gen_options){ .attr_size = PERF_ATTR_SIZE_VER5 }),
		.at = { .pid = PID, .tid = PID },
	};
	char line[WORDS_MAX * 17];

	while (fgets(line, sizeof(line), stdin)) {
		const char *command;

		line[strcspn(line, "\n")] = '\0';
		script.rest = line;
		command = next_word(&script);
		if (!strcmp(command, "arch"))
			add_text_feature(&script, FEATURE_ARCH);
		else if (!strcmp(command, "release"))
			add_text_feature(&script, FEATURE_RELEASE);
		else if (!strcmp(command, "regs"))
			script.regs_mask = next_number(&script);
		else if (!strcmp(command, "event"))
			add_event(&script);
		else
			run_record(&script, command);
	}
	perf_gen__finish(script.gen);
	return 0;
}
