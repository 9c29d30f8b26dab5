// SPDX-License-Identifier: GPL-2.0
#include "util/output/chrome-writer.h"

#include <linux/time64.h>

#define FRACTION_DIGITS 3
#define DAY_NS (24ULL * 60 * 60 * NSEC_PER_SEC)
/* A double of microseconds is exact to the nanosecond for 50 days. This leaves 20 for the trace. */
#define EXACT_DAYS 30

void chrome_time__write(struct json *json, const char *key, s64 time)
{
	char digits[24], *first = digits + sizeof(digits) - 1;
	u64 ns = time < 0 ? -(u64)time : (u64)time;

	*first = '\0';
	if (ns % NSEC_PER_USEC) {
		for (int i = 0; i < FRACTION_DIGITS; i++, ns /= 10)
			*--first = '0' + ns % 10;
		*--first = '.';
	} else {
		ns /= NSEC_PER_USEC;
	}
	do {
		*--first = '0' + ns % 10;
		ns /= 10;
	} while (ns);
	if (time < 0)
		*--first = '-';
	json__raw(json, key, first);
}

static void chrome_writer__open(struct chrome_writer *writer)
{
	json__begin_object(&writer->json, NULL);
	json__string(&writer->json, "displayTimeUnit", "ns");
	json__begin_array(&writer->json, "traceEvents");
	writer->is_open = true;
}

/* Each event gets a line of its own, for the sake of grep and of editors. */
static void chrome_writer__close_event(struct chrome_writer *writer)
{
	if (!writer->is_open)
		chrome_writer__open(writer);
	if (writer->in_args)
		json__end_object(&writer->json);
	if (writer->in_event)
		json__end_object(&writer->json);
	putc_unlocked('\n', writer->json.out);
	writer->in_args = false;
	writer->in_event = false;
}

void chrome_writer__prepare(struct chrome_writer *writer, FILE *out)
{
	*writer = (struct chrome_writer){ .json = { .out = out } };
}

void chrome_writer__begin(struct chrome_writer *writer, FILE *out)
{
	chrome_writer__prepare(writer, out);
	chrome_writer__open(writer);
}

void chrome_writer__end(struct chrome_writer *writer, const struct health *health)
{
	chrome_writer__close_event(writer);
	json__end_array(&writer->json);
	if (writer->origin)
		json__u64(&writer->json, "origin_ns", writer->origin);
	if (health)
		json__health(&writer->json, health);
	json__end_object(&writer->json);
}

struct json *chrome_writer__event(struct chrome_writer *writer, const struct chrome_mark *mark,
				  char phase)
{
	struct json *json = &writer->json;

	chrome_writer__close_event(writer);
	writer->in_event = true;
	json__begin_object(json, NULL);
	json__stringn(json, "ph", &phase, 1);
	json__string(json, "name", mark->name ?: "");
	if (mark->category)
		json__string(json, "cat", mark->category);
	json__s64(json, "pid", mark->pid);
	json__s64(json, "tid", mark->tid);
	chrome_time__write(json, "ts", phase == 'M' ? 0 : mark->time - writer->origin);
	return json;
}

struct json *chrome_writer__args(struct chrome_writer *writer)
{
	if (!writer->in_args)
		json__begin_object(&writer->json, "args");
	writer->in_args = true;
	return &writer->json;
}

static void chrome_writer__name(struct chrome_writer *writer, const struct chrome_mark *mark,
				const char *name)
{
	chrome_writer__event(writer, mark, 'M');
	json__string(chrome_writer__args(writer), "name", name ?: "");
}

void chrome_writer__process_name(struct chrome_writer *writer, s64 pid, const char *name)
{
	struct chrome_mark mark = { .name = "process_name", .pid = pid, .tid = pid };

	chrome_writer__name(writer, &mark, name);
}

void chrome_writer__thread_name(struct chrome_writer *writer, s64 pid, s64 tid, const char *name)
{
	struct chrome_mark mark = { .name = "thread_name", .pid = pid, .tid = tid };

	chrome_writer__name(writer, &mark, name);
}

/* The origin is a day or more before @time, since older events may follow. */
static void chrome_writer__settle_origin(struct chrome_writer *writer, u64 time)
{
	if (!writer->has_origin && time / DAY_NS >= EXACT_DAYS)
		writer->origin = (time / DAY_NS - 1) * DAY_NS;
	writer->has_origin = true;
}

void chrome_writer__slice(struct chrome_writer *writer, const struct chrome_mark *mark,
			  u64 duration)
{
	chrome_writer__settle_origin(writer, mark->time);
	chrome_time__write(chrome_writer__event(writer, mark, 'X'), "dur", duration);
}

void chrome_writer__instant(struct chrome_writer *writer, const struct chrome_mark *mark)
{
	chrome_writer__settle_origin(writer, mark->time);
	json__string(chrome_writer__event(writer, mark, 'i'), "s", "t");
}

void chrome_writer__counter(struct chrome_writer *writer, const struct chrome_mark *mark,
			    const char *series, s64 value)
{
	chrome_writer__event(writer, mark, 'C');
	json__s64(chrome_writer__args(writer), series, value);
}
