// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/trace-text.h"

#include <linux/time64.h>

#include "util/base/text.h"
#include "util/event/ftrace/line.h"
#include "util/ftrace/trace-json.h"

#define HEAD_BYTES 1024
#define COMM_COLUMNS 16
#define PID_COLUMNS 5
#define CPU_DIGITS 3
#define SECONDS_COLUMNS 5
#define TICKS_COLUMNS 12
#define NANOSECOND_DIGITS 9
#define NAME_COLUMNS 21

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

static void write_text(struct trace_writer *writer, const struct trace_record *record)
{
	char head[HEAD_BYTES];
	struct line line = { head, head + sizeof(head) };

	if (record->instance) {
		line__string(&line, record->instance);
		line__string(&line, ": ");
	}
	if (record->format)
		add_event_head(&line, record, writer->tick_clock);
	else
		add_loss(&line, record);
	text__write(writer->out, head, line.pos - head);
	if (record->format) {
		size_t len;
		const char *text = trace_printer__print(writer->printer, record, &len);

		text__write(writer->out, text, len);
	}
	putc_unlocked('\n', writer->out);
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
	json__begin_object(&json, "fields");
	json__trace_fields(&json, record, writer->printer);
	json__end_object(&json);
	json__end_object(&json);
}

void trace_writer__begin(struct trace_writer *writer, FILE *out, enum format format,
			 struct trace_catalog *catalog, struct trace_printer *printer,
			 const char *tick_clock)
{
	*writer = (struct trace_writer){ .out = out,
					 .format = format,
					 .printer = printer,
					 .tick_clock = tick_clock };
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
	if (writer->format == FORMAT_CHROME)
		trace_chrome__end(&writer->chrome, health);
}
