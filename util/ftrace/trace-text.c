// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/trace-text.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "util/base/text.h"
#include "util/event/ftrace/line.h"
#include "util/ftrace/trace-json.h"

#define COMM_COLUMNS 16
#define PID_COLUMNS 5
#define CPU_DIGITS 3
#define SECONDS_COLUMNS 5
#define TICKS_COLUMNS 12
#define NANOSECOND_DIGITS 9
#define NAME_COLUMNS 21
#define DURATION_COLUMNS 7
#define INDENT 2
#define STACK_DEPTH_MAX 512

static void add_loss(struct line *line, const struct trace_record *record)
{
	line__string(line, "CPU:");
	line__number(line, record->cpu, 10, 0);
	line__string(line, " [");
	if (record->lost != TRACE_LOST_UNKNOWN) {
		line__number(line, record->lost, 10, 0);
		line__char(line, ' ');
	}
	line__string(line, "EVENTS DROPPED]");
}

static void add_time(struct line *line, u64 time, bool is_ticks)
{
	char *start = line->pos;

	line__number(line, is_ticks ? time : time / NSEC_PER_SEC, 10, 0);
	line__justify(line, start, is_ticks ? TICKS_COLUMNS : SECONDS_COLUMNS);
	if (is_ticks)
		return;
	line__char(line, '.');
	line__number(line, time % NSEC_PER_SEC, 10, NANOSECOND_DIGITS);
}

static void add_event_head(struct line *line, const struct trace_record *record, bool is_ticks)
{
	size_t len = strlen(record->comm);
	char *start;

	line__fill(line, ' ', COMM_COLUMNS - (ptrdiff_t)len);
	line__add(line, record->comm, len);
	line__char(line, '-');
	start = line->pos;
	line__signed(line, record->pid);
	line__justify(line, start, -PID_COLUMNS);

	line__string(line, " [");
	line__number(line, record->cpu, 10, CPU_DIGITS);
	line__string(line, "] ");
	add_time(line, record->time, is_ticks);
	line__string(line, ": ");

	start = line->pos;
	line__string(line, record->format->event->name);
	line__char(line, ':');
	line__justify(line, start, -NAME_COLUMNS);
	line__char(line, ' ');
}

/* The column of durations, with a mark for the long ones. */
static void add_duration(struct line *line, u64 ns)
{
	u64 us = ns / NSEC_PER_USEC;
	char *start;
	int len;

	line__string(line, ns > NSEC_PER_SEC	    ? "$ " :
			   ns > NSEC_PER_MSEC	    ? "# " :
			   ns > 100 * NSEC_PER_USEC ? "! " :
			   ns > 10 * NSEC_PER_USEC  ? "+ " :
						      "  ");
	start = line->pos;
	line__number(line, us, 10, 0);
	if (us < USEC_PER_SEC) {
		line__char(line, '.');
		line__number(line, ns % NSEC_PER_USEC, 10, 3);
	}
	len = line->pos - start;
	line__string(line, " us ");
	line__fill(line, ' ', DURATION_COLUMNS - len);
}

/* Ends a line of the call graph. @end is the return of @call, if that is on this line. */
static void write_call(struct trace_writer *writer, const struct trace_call *call,
		       const struct trace_call *end)
{
	static const char no_duration[] = "             ";
	char text[TRACE_HEAD_BYTES + CALL_DEPTH_MAX * INDENT];
	struct line line = { text, text + sizeof(text) };

	if (end)
		add_duration(&line, end->duration_ns);
	else
		line__string(&line, no_duration);
	line__char(&line, '|');
	line__fill(&line, ' ', (ptrdiff_t)(call->depth + 1) * INDENT);
	if (call != end) {
		line__string(&line, call->function->name);
		line__string(&line, end ? "();" : "() {");
	} else if (writer->name_returns || call->entry_time < writer->first_time) {
		line__string(&line, "} /* ");
		line__string(&line, call->function->name);
		line__string(&line, " */");
	} else {
		line__char(&line, '}');
	}
	text__write(writer->out, text, line.pos - text);
	putc_unlocked('\n', writer->out);
}

static void trace_writer__release(struct trace_writer *writer, const struct trace_call *end)
{
	text__write(writer->out, writer->head, writer->head_len);
	write_call(writer, &writer->held, end);
	writer->held.function = NULL;
}

void trace_writer__flush(struct trace_writer *writer)
{
	if (writer->held.function)
		trace_writer__release(writer, NULL);
}

/* Fills @callers if @record is a stack, and returns how many there are. Otherwise it returns -1. */
static int trace_writer__read_stack(const struct trace_writer *writer,
				    const struct trace_record *record, u64 *callers)
{
	for (size_t i = 0; record->format && i < ARRAY_SIZE(writer->stacks); i++)
		if (record->format == writer->stacks[i].format)
			return stack_format__read(&writer->stacks[i], record, callers,
						  STACK_DEPTH_MAX);
	return -1;
}

static const char *trace_writer__symbol(struct trace_writer *writer,
					const struct trace_record *stack, u64 address)
{
	const struct address_entry *symbol = stack->format == writer->stacks[0].format ?
						     address_table__find(&writer->catalog->symbols,
									 address) :
						     NULL;

	return symbol ? symbol->text : NULL;
}

static void write_body(struct trace_writer *writer, const struct trace_record *record)
{
	u64 callers[STACK_DEPTH_MAX];
	int nr = trace_writer__read_stack(writer, record, callers);
	size_t len;

	if (nr < 0) {
		const char *text = trace_printer__print(writer->printer, record, &len);

		text__write(writer->out, text, len);
		return;
	}
	fputs_unlocked("<stack trace >", writer->out);
	for (int i = 0; i < nr; i++) {
		const char *name = trace_writer__symbol(writer, record, callers[i]);

		fputs_unlocked("\n=> ", writer->out);
		text__print(writer->out, name ?: "", 0);
		fprintf(writer->out, name ? " (%" PRIx64 ")" : "%" PRIx64, callers[i]);
	}
}

static void write_text(struct trace_writer *writer, const struct trace_record *record)
{
	struct line line = { writer->head, writer->head + sizeof(writer->head) };
	const struct trace_call *call = record->call;

	if (call && call->kind == CALL_RETURN && call->function == writer->held.function &&
	    call->thread == writer->held.thread && call->depth == writer->held.depth) {
		trace_writer__release(writer, call);
		return;
	}
	trace_writer__flush(writer);
	writer->first_time = writer->first_time ?: record->time;
	if (record->instance) {
		line__string(&line, record->instance);
		line__string(&line, ": ");
	}
	if (record->format)
		add_event_head(&line, record, writer->tick_clock);
	else
		add_loss(&line, record);
	writer->head_len = line.pos - writer->head;
	if (call && call->kind == CALL_ENTRY) {
		writer->held = *call;
		return;
	}
	text__write(writer->out, writer->head, writer->head_len);
	if (call && call->kind == CALL_RETURN) {
		write_call(writer, call, call);
		return;
	}
	if (record->format)
		write_body(writer, record);
	putc_unlocked('\n', writer->out);
}

static void json__call(struct json *json, const struct trace_call *call)
{
	json__string(json, "function", call->function->name);
	if (call->kind == CALL_SEEN)
		json__string(json, "caller", call->caller->name);
	else
		json__u64(json, "depth", call->depth);
	if (call->kind == CALL_RETURN)
		json__u64(json, "duration_ns", call->duration_ns);
}

static void json__stack(struct json *json, struct trace_writer *writer,
			const struct trace_record *record)
{
	char hex[sizeof("0xffffffffffffffff")];
	u64 callers[STACK_DEPTH_MAX];
	int nr = trace_writer__read_stack(writer, record, callers);

	if (nr < 0)
		return;
	json__begin_array(json, "stack");
	for (int i = 0; i < nr; i++) {
		snprintf(hex, sizeof(hex), "0x%" PRIx64, callers[i]);
		json__string(json, NULL, trace_writer__symbol(writer, record, callers[i]) ?: hex);
	}
	json__end_array(json);
}

static void write_json(struct trace_writer *writer, const struct trace_record *record)
{
	struct json json = { .out = writer->out };

	json__begin_object(&json, NULL);
	json__u64(&json, "ts", record->time);
	if (writer->tick_clock)
		json__string(&json, "clock", writer->tick_clock);
	json__u64(&json, "cpu", record->cpu);
	json__s64(&json, "pid", record->pid);
	json__string(&json, "comm", record->comm);
	json__string(&json, "event", record->format ? record->format->full_name : TRACE_LOSS_EVENT);
	if (record->instance)
		json__string(&json, "instance", record->instance);
	if (record->call)
		json__call(&json, record->call);
	json__stack(&json, writer, record);
	json__begin_object(&json, "fields");
	json__trace_fields(&json, record, writer->printer);
	json__end_object(&json);
	json__end_object(&json);
}

void trace_writer__begin(struct trace_writer *writer, FILE *out, enum format format,
			 struct trace_catalog *catalog, struct trace_printer *printer,
			 const char *tick_clock)
{
	*writer = (struct trace_writer){
		.out = out,
		.format = format,
		.printer = printer,
		.tick_clock = tick_clock,
		.catalog = catalog,
		.stacks = { stack_format__find(catalog, STACK_EVENT),
			    stack_format__find(catalog, USER_STACK_EVENT) },
	};
	if (format == FORMAT_CHROME)
		trace_chrome__begin(&writer->chrome, out, catalog, printer);
}

int trace_writer__record(struct trace_writer *writer, const struct trace_record *record)
{
	if (writer->format == FORMAT_CHROME)
		return trace_chrome__record(&writer->chrome, record);
	if (writer->format == FORMAT_JSON)
		write_json(writer, record);
	else
		write_text(writer, record);
	return 0;
}

void trace_writer__end(struct trace_writer *writer, const struct health *health)
{
	trace_writer__flush(writer);
	if (writer->format == FORMAT_CHROME)
		trace_chrome__end(&writer->chrome, health);
}
