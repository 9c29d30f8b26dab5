// SPDX-License-Identifier: GPL-2.0
/*
 * Assembles a Go execution trace from a script on standard input.
 *
 * usage: gen-go-trace VERSION
 *
 *	generation TIME [HZ]	ends the one before; a tick is 1 ns unless HZ says otherwise
 *	thread ID		whose events follow
 *	TIME EVENT ARGUMENT...	in the order of the wire format
 *	string ID TEXT
 *	stack ID FUNCTION:LINE...	leaf first
 *	sample TIME [GOROUTINE STACK]	of the CPU profiler
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/hash.h"
#include "util/output/protobuf.h"
#include "util/go/reader/wire.h"

#define SPACES " \t\n"
#define LINE_MAX_BYTES 4096
#define FIRST_FUNCTION_STRING 1000
#define WALL_SECONDS 1700000000

static const char *const event_names[] = {
	[GO_WIRE_PROC_START] = "proc-start",
	[GO_WIRE_PROC_STOP] = "proc-stop",
	[GO_WIRE_PROC_STEAL] = "proc-steal",
	[GO_WIRE_PROC_STATUS] = "proc-status",
	[GO_WIRE_CREATE] = "create",
	[GO_WIRE_CREATE_SYSCALL] = "create-syscall",
	[GO_WIRE_START] = "start",
	[GO_WIRE_DESTROY] = "destroy",
	[GO_WIRE_DESTROY_SYSCALL] = "destroy-syscall",
	[GO_WIRE_STOP] = "stop",
	[GO_WIRE_BLOCK] = "block",
	[GO_WIRE_UNBLOCK] = "unblock",
	[GO_WIRE_SYSCALL_BEGIN] = "syscall-begin",
	[GO_WIRE_SYSCALL_END] = "syscall-end",
	[GO_WIRE_SYSCALL_END_BLOCKED] = "syscall-end-blocked",
	[GO_WIRE_STATUS] = "status",
	[GO_WIRE_STW_BEGIN] = "stw-begin",
	[GO_WIRE_STW_END] = "stw-end",
	[GO_WIRE_GC_BEGIN] = "gc-begin",
	[GO_WIRE_GC_END] = "gc-end",
	[GO_WIRE_SWEEP_BEGIN] = "sweep-begin",
	[GO_WIRE_SWEEP_END] = "sweep-end",
	[GO_WIRE_ASSIST_ACTIVE] = "assist-active",
	[GO_WIRE_ASSIST_BEGIN] = "assist-begin",
	[GO_WIRE_ASSIST_END] = "assist-end",
	[GO_WIRE_TASK_BEGIN] = "task-begin",
	[GO_WIRE_TASK_END] = "task-end",
	[GO_WIRE_REGION_BEGIN] = "region-begin",
	[GO_WIRE_REGION_END] = "region-end",
	[GO_WIRE_LOG] = "log",
	[GO_WIRE_SWITCH] = "switch",
	[GO_WIRE_SWITCH_DESTROY] = "switch-destroy",
	[GO_WIRE_CREATE_BLOCKED] = "create-blocked",
	[GO_WIRE_STATUS_STACK] = "status-stack",
};

struct batch {
	u8 first_byte; /* of a table */
	u64 thread;
	u64 time;
	size_t size;
	u8 bytes[GO_BATCH_SIZE_MAX];
};

static struct batch events, clocks = { .thread = ~0ULL };
static struct batch samples = { .first_byte = GO_WIRE_CPU_SAMPLES, .thread = ~0ULL };
static struct batch stacks = { .first_byte = GO_WIRE_STACKS, .thread = ~0ULL };
static struct batch strings = { .first_byte = GO_WIRE_STRINGS, .thread = ~0ULL };
static u64 generation, last_time, next_string;
static int version;

static void put(struct batch *batch, u64 value)
{
	if (!batch->size && batch->first_byte)
		batch->bytes[batch->size++] = batch->first_byte;
	batch->size = protobuf__varint(batch->bytes + batch->size, value) - batch->bytes;
}

#define put_all(batch, ...)                                               \
	do {                                                              \
		const u64 values[] = { __VA_ARGS__ };                     \
		for (size_t i = 0; i < sizeof(values) / sizeof(u64); i++) \
			put(batch, values[i]);                            \
	} while (0)

static void flush(struct batch *batch)
{
	static struct batch header;

	if (!batch->size)
		return;
	header.size = 0;
	put_all(&header, GO_WIRE_BATCH, generation, batch->thread, batch->time, batch->size);
	fwrite(header.bytes, 1, header.size, stdout);
	fwrite(batch->bytes, 1, batch->size, stdout);
	batch->size = 0;
}

/* Makes room for whatever one line adds. */
static void make_room(struct batch *batch)
{
	if (batch->size > GO_BATCH_SIZE_MAX / 2)
		flush(batch);
}

static u64 number(u64 otherwise)
{
	const char *word = strtok(NULL, SPACES);

	return word ? strtoull(word, NULL, 10) : otherwise;
}

static void end_generation(void)
{
	flush(&events);
	flush(&samples);
	flush(&stacks);
	flush(&strings);
	if (generation && version >= GO_VERSION_END_MARKER)
		putchar(GO_WIRE_END_OF_GENERATION);
}

static void begin_generation(void)
{
	end_generation();
	generation++;
	next_string = FIRST_FUNCTION_STRING;
	clocks.time = samples.time = stacks.time = strings.time = number(0);
	if (version >= GO_VERSION_SYNC_BATCH)
		put_all(&clocks, GO_WIRE_SYNC, GO_WIRE_CLOCK_SNAPSHOT, 0, 0, WALL_SECONDS, 0);
	put_all(&clocks, GO_WIRE_FREQUENCY, number(1000000000));
	flush(&clocks);
}

static void add_string(u64 id, const char *text, size_t len)
{
	make_room(&strings);
	put_all(&strings, GO_WIRE_STRING, id, len);
	memcpy(strings.bytes + strings.size, text, len);
	strings.size += len;
}

static void add_stack(void)
{
	u64 id = number(0), depth = 0;
	char *frames[LINE_MAX_BYTES];

	while ((frames[depth] = strtok(NULL, SPACES)))
		depth++;
	make_room(&stacks);
	put_all(&stacks, GO_WIRE_STACK, id, depth);
	for (char **frame = frames; *frame; frame++, next_string++) {
		const char *line = strchrnul(*frame, ':');

		add_string(next_string, *frame, line - *frame);
		put_all(&stacks, (u32)hash__bytes(*frame, strlen(*frame)), next_string, 0,
			*line ? atoi(line + 1) : 0);
	}
}

static void add_event(u64 time)
{
	const char *word = strtok(NULL, SPACES) ?: "";
	size_t type = 0;

	while (!event_names[type] || strcmp(event_names[type], word) != 0)
		if (++type == sizeof(event_names) / sizeof(*event_names))
			errx(1, "no event is called '%s'", word);
	make_room(&events);
	if (!events.size)
		events.time = last_time = time;
	put_all(&events, type, time - last_time);
	last_time = time;
	while ((word = strtok(NULL, SPACES)))
		put(&events, strtoull(word, NULL, 10));
}

static void assemble(const char *word)
{
	if (!strcmp(word, "generation")) {
		begin_generation();
	} else if (!strcmp(word, "thread")) {
		flush(&events);
		events.thread = number(0);
	} else if (!strcmp(word, "string")) {
		u64 id = number(0);
		const char *text = strtok(NULL, "\n") ?: "";

		add_string(id, text, strlen(text));
	} else if (!strcmp(word, "stack")) {
		add_stack();
	} else if (!strcmp(word, "sample")) {
		u64 time = number(0), goroutine = number(0);

		put_all(&samples, GO_WIRE_CPU_SAMPLE, time, 0, 0, goroutine, number(0));
	} else if (word[0] != '#') {
		add_event(strtoull(word, NULL, 10));
	}
}

int main(int argc, char **argv)
{
	char line[LINE_MAX_BYTES] = {};

	if (argc != 2)
		errx(1, "usage: gen-go-trace VERSION <SCRIPT");
	version = atoi(argv[1]);
	snprintf(line, sizeof(line), "go 1.%d trace", version);
	fwrite(line, 1, GO_HEADER_SIZE, stdout);
	while (fgets(line, sizeof(line), stdin)) {
		const char *word = strtok(line, SPACES);

		if (word)
			assemble(word);
	}
	end_generation();
	return fflush(stdout) != 0;
}
