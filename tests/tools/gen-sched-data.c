// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a perf.data of scheduler events from a script on standard input. Each
 * line is "MICROSECONDS CPU TID WHAT ARGUMENTS", and thread N is called tN:
 *
 *	switch STATE NEXT [KERNEL_ADDRESS...]	in, out, preempted (switch records)
 *	wake TID [FLAGS], new TID, ran MICROSECONDS
 *	enter NUMBER [ARG0 ARG1], leave		exit, lost COUNT, round
 *	irq, softirq or timer NUMBER, and then irq-end, softirq-end or timer-end NUMBER
 *
 * usage: gen-sched-data FILE [tasks|cpus] [vendor] [arch=NAME] [release=VERSION] <SCRIPT
 *
 * A vendor's kernel has one more common field, which moves all the others. Only
 * the events that the script uses are said to be recorded.
 */
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "tests/lib/perf-gen.h"

#define PID 100
#define FEATURE_TRACING_DATA 1
#define FEATURE_OSRELEASE 4
#define FEATURE_ARCH 6
#define FEATURE_NRCPUS 7
#define NR_CPUS 8
#define START_NS 1000000000ULL
#define KERNEL_START 0xffffffff81000000ULL
#define ARGS_MAX 16
#define FIRST_ID 300

enum {
	SWITCH,
	WAKE,
	NEW,
	RAN,
	ENTER,
	LEAVE,
	IRQ,
	IRQ_END,
	SOFTIRQ,
	SOFTIRQ_END,
	TIMER,
	TIMER_END,
	NR_EVENTS
};

static const struct event {
	const char *word, *name;
	struct field {
		const char *declaration;
		u32 size;
	} fields[8];
} events[NR_EVENTS] = {
	{ "switch",
	  "sched:sched_switch",
	  { { "char prev_comm[16]", 16 },
	    { "pid_t prev_pid", 4 },
	    { "int prev_prio", 4 },
	    { "long prev_state", 8 },
	    { "char next_comm[16]", 16 },
	    { "pid_t next_pid", 4 },
	    { "int next_prio", 4 } } },
	{ "wake",
	  "sched:sched_waking",
	  { { "char comm[16]", 16 }, { "pid_t pid", 4 }, { "int prio", 4 } } },
	{ "new",
	  "sched:sched_wakeup_new",
	  { { "char comm[16]", 16 }, { "pid_t pid", 4 }, { "int prio", 4 } } },
	{ "ran",
	  "sched:sched_stat_runtime",
	  { { "char comm[16]", 16 }, { "pid_t pid", 4 }, { "int pad", 4 }, { "u64 runtime", 8 } } },
	{ "enter",
	  "raw_syscalls:sys_enter",
	  { { "long id", 8 }, { "unsigned long args[6]", 48 } } },
	{ "leave", "raw_syscalls:sys_exit", { { "long id", 8 }, { "long ret", 8 } } },
	{ "irq",
	  "irq:irq_handler_entry",
	  { { "int irq", 4 }, { "__data_loc char[] name", 4 }, { "char tail[8]", 8 } } },
	{ "irq-end", "irq:irq_handler_exit", { { "long irq", 8 } } },
	{ "softirq", "irq:softirq_entry", { { "long vec", 8 } } },
	{ "softirq-end", "irq:softirq_exit", { { "long vec", 8 } } },
	{ "timer", "irq_vectors:local_timer_entry", { { "long vector", 8 } } },
	{ "timer-end", "irq_vectors:local_timer_exit", { { "long vector", 8 } } },
};

struct line {
	struct perf_gen_at at;
	char word[12];
	u32 nr;
	u64 args[ARGS_MAX];
};

static struct line *lines;
static size_t nr_lines;
static u32 common_size = 8;
static int index_of[NR_EVENTS];

static void read_script(void)
{
	char text[512], *rest, *end;
	size_t room = 0;

	while (fgets(text, sizeof(text), stdin)) {
		struct line line = {};
		size_t len;

		line.at.time = START_NS + strtoull(text, &rest, 10) * 1000;
		line.at.cpu = strtoul(rest, &rest, 10);
		line.at.tid = strtoul(rest, &rest, 10);
		line.at.pid = line.at.tid ? PID : 0;
		rest += strspn(rest, " ");
		len = strcspn(rest, " \n");
		snprintf(line.word, sizeof(line.word), "%.*s", (int)len, rest);
		for (rest += len; line.nr < ARGS_MAX; line.nr++, rest = end) {
			line.args[line.nr] = strtoull(rest, &end, 0);
			if (end == rest)
				break;
		}
		if (nr_lines == room) {
			room = 2 * room + 64;
			lines = realloc(lines, room * sizeof(*lines));
			if (!lines)
				abort();
		}
		lines[nr_lines++] = line;
	}
}

static bool script_has(const char *word)
{
	for (size_t i = 0; i < nr_lines; i++)
		if (!strcmp(lines[i].word, word))
			return true;
	return false;
}

static void put_number(FILE *out, u64 value, size_t size)
{
	fwrite(&value, size, 1, out);
}

static void put_file(FILE *out, const char *text)
{
	put_number(out, strlen(text), 8);
	fputs(text, out);
}

static void put_format(FILE *out, int id)
{
	static const struct field common[] = {
		{ "unsigned short common_type", 2 },
		{ "unsigned char common_flags", 1 },
		{ "unsigned char common_preempt_count", 1 },
		{ "int common_pid", 4 },
		{ "u64 common_vendor", 8 },
	};
	const char *name = strchr(events[id].name, ':') + 1;
	const struct field *field = common;
	char text[2048], *end = text;

	end += sprintf(end, "name: %s\nID: %d\nformat:\n", name, FIRST_ID + id);
	for (u32 offset = 0;; offset += field++->size) {
		if (offset == common_size) {
			field = events[id].fields;
			*end++ = '\n';
		}
		if (!field->size)
			break;
		end += sprintf(end, "\tfield:%s;\toffset:%u;\tsize:%u;\tsigned:0;\n",
			       field->declaration, offset, field->size);
	}
	sprintf(end, "\nprint fmt: \"\"\n");
	fwrite(events[id].name, name - 1 - events[id].name, 1, out);
	put_number(out, 0, 1);
	put_number(out, 1, 4);
	put_file(out, text);
}

static void add_tracing_data(struct perf_gen *gen)
{
	static const char start[] = "\x17\x08\x44tracing0.6\0\0\x08";
	size_t size;
	char *data;
	FILE *out = open_memstream(&data, &size);

	fwrite(start, sizeof(start) - 1, 1, out);
	put_number(out, 4096, 4);
	fwrite("header_page", sizeof("header_page"), 1, out);
	put_file(out, "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		      "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
		      "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n");
	fwrite("header_event", sizeof("header_event"), 1, out);
	put_file(out, "");
	put_number(out, 0, 4);
	put_number(out, NR_EVENTS, 4);
	for (int id = 0; id < NR_EVENTS; id++)
		put_format(out, id);
	put_number(out, 0, 8); /* no symbols, and no printk formats */
	put_file(out, "");
	fclose(out);
	perf_gen__feature(gen, FEATURE_TRACING_DATA, data, size);
	free(data);
}

static void add_text(struct perf_gen *gen, u32 feature, const char *text)
{
	struct {
		u32 size;
		char text[60];
	} string = { .size = sizeof(string.text) };

	snprintf(string.text, sizeof(string.text), "%s", text);
	perf_gen__feature(gen, feature, &string, sizeof(string));
}

static void add_events(struct perf_gen *gen)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW,
		.sample_id_all = 1,
		.context_switch = script_has("in"),
	};

	for (size_t i = 0; i < nr_lines; i++)
		if (!strcmp(lines[i].word, "switch") && lines[i].nr > 2)
			attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	for (int id = 0; id < NR_EVENTS; id++) {
		attr.config = FIRST_ID + id;
		if (script_has(events[id].word))
			index_of[id] = perf_gen__event(gen, &attr, events[id].name);
	}
	attr.type = PERF_TYPE_SOFTWARE;
	attr.config = PERF_COUNT_SW_DUMMY;
	perf_gen__event(gen, &attr, "dummy");
}

static u8 *put_thread(u8 *at, u32 tid)
{
	snprintf((char *)at, 16, tid ? "t%u" : "swapper", tid);
	memcpy(at + 16, &tid, sizeof(tid));
	return at + 24;
}

static void write_sample(struct perf_gen *gen, struct line *line, int id)
{
	u64 chain[ARGS_MAX] = { PERF_CONTEXT_KERNEL }, ran = line->args[0] * 1000;
	u8 raw[128] = { (FIRST_ID + id) & 0xff, (FIRST_ID + id) >> 8 }, *body = raw + common_size;
	struct perf_gen_sample sample = { .kernel = true,
					  .ip = KERNEL_START,
					  .callchain = chain,
					  .raw = raw,
					  .raw_size = common_size + 4 };

	for (const struct field *field = events[id].fields; field->size; field++)
		sample.raw_size += field->size;
	memcpy(raw + 4, &line->at.tid, sizeof(line->at.tid));
	if (id == SWITCH) {
		body = mempcpy(put_thread(body, line->at.tid), line->args, sizeof(u64));
		put_thread(body, line->args[1]);
		for (u32 i = 2; i < line->nr; i++)
			chain[i - 1] = KERNEL_START + line->args[i];
		sample.nr_callchain = line->nr > 2 ? line->nr - 1 : 0;
		sample.ip = chain[1] ?: KERNEL_START;
	} else if (id == WAKE || id == NEW) {
		put_thread(body, line->args[0]);
		raw[2] = line->args[1];
	} else if (id == RAN) {
		memcpy(put_thread(body, line->at.tid), &ran, sizeof(ran));
	} else if (id == IRQ) {
		const u32 head[] = { line->args[0], sizeof("eth0") << 16 | (common_size + 8) };

		strcpy(mempcpy(body, head, sizeof(head)), "eth0");
	} else {
		memcpy(body, line->args, 3 * sizeof(u64));
	}
	line->at.event = index_of[id];
	perf_gen__sample(gen, line->at, &sample);
}

static void write_line(struct perf_gen *gen, struct line *line)
{
	const char *word = line->word;
	u16 misc = PERF_RECORD_MISC_SWITCH_OUT;

	for (int id = 0; id < NR_EVENTS; id++)
		if (!strcmp(word, events[id].word))
			return write_sample(gen, line, id);
	if (!strcmp(word, "round"))
		return perf_gen__round(gen);
	if (!strcmp(word, "exit"))
		return perf_gen__task(gen, line->at, PERF_RECORD_EXIT, PID, PID);
	if (!strcmp(word, "lost"))
		return perf_gen__record(gen, line->at, PERF_RECORD_LOST, 0,
					(u64[]){ PERF_GEN_ID(0), line->args[0] }, 2);
	if (!strcmp(word, "in"))
		misc = 0;
	else if (!strcmp(word, "preempted"))
		misc |= PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	else if (strcmp(word, "out"))
		abort();
	perf_gen__record(gen, line->at, PERF_RECORD_SWITCH, misc, line->args, 0);
}

static void map_kernel(struct perf_gen *gen)
{
	u64 words[7] = { (u32)-1, KERNEL_START, 1 << 20, KERNEL_START };

	strcpy((char *)&words[4], "[kernel.kallsyms]_text");
	perf_gen__record(gen, (struct perf_gen_at){}, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
			 words, ARRAY_SIZE(words));
}

int main(int argc, char **argv)
{
	FILE *out = argc > 1 ? fopen(argv[1], "w") : NULL;
	u64 thread_map[4] = { 1 };
	struct perf_gen *gen;

	if (!out)
		return 2;
	read_script();
	gen = perf_gen__new(out, &(struct perf_gen_options){});
	add_events(gen);
	for (int i = 2; i < argc; i++) {
		const char *value = strchr(argv[i], '=');

		if (value)
			add_text(gen, argv[i][0] == 'a' ? FEATURE_ARCH : FEATURE_OSRELEASE,
				 value + 1);
		else if (!strcmp(argv[i], "vendor"))
			common_size += 8;
		else
			thread_map[1] = strcmp(argv[i], "tasks") ? -1 : PID;
	}
	add_tracing_data(gen);
	perf_gen__feature(gen, FEATURE_NRCPUS, (u32[]){ NR_CPUS, NR_CPUS }, 2 * sizeof(u32));
	if (thread_map[1])
		perf_gen__record(gen, (struct perf_gen_at){}, PERF_RECORD_THREAD_MAP, 0, thread_map,
				 ARRAY_SIZE(thread_map));
	map_kernel(gen);
	for (size_t i = 0; i < nr_lines; i++)
		write_line(gen, &lines[i]);
	perf_gen__finish(gen);
	free(lines);
	return fclose(out) != 0;
}
