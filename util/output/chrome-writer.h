/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_OUTPUT_CHROME_WRITER_H
#define XTOP_OUTPUT_CHROME_WRITER_H

#include "util/output/json.h"

/*
 * Streams trace-event JSON, which Perfetto and chrome://tracing open. It keeps
 * nothing, so events may come in any order. Times go in as nanoseconds and come
 * out as exact fractional microseconds. One thread at a time.
 *
 * Viewers read a time as a double, which loses the nanoseconds of an uptime of
 * months. Adjacent slices then overlap, and Perfetto drops them. So where the
 * first slice or instant is that late, it and all later events count from an
 * origin, which the document gives as "origin_ns".
 *
 *	chrome_writer__begin(&writer, out);
 *	chrome_writer__thread_name(&writer, pid, tid, "worker");
 *	chrome_writer__slice(&writer, &mark, duration);
 *	json__u64(chrome_writer__args(&writer), "bytes", 7);
 *	chrome_writer__end(&writer, &health);
 */
struct chrome_writer {
	struct json json;
	u64 origin;
	bool is_open;
	bool has_origin;
	bool in_event;
	bool in_args;
};

/* What an event is called, and where and when it happened. */
struct chrome_mark {
	const char *name;
	const char *category; /* may be NULL */
	s64 pid;
	s64 tid;
	u64 time;
};

void chrome_writer__begin(struct chrome_writer *writer, FILE *out);

/* The same, but nothing is written before the first event or the end: a failure leaves no stub. */
void chrome_writer__prepare(struct chrome_writer *writer, FILE *out);

/* Ends the document, with @health unless that is NULL. */
void chrome_writer__end(struct chrome_writer *writer, const struct health *health);

void chrome_writer__process_name(struct chrome_writer *writer, s64 pid, const char *name);
void chrome_writer__thread_name(struct chrome_writer *writer, s64 pid, s64 tid, const char *name);

/* The slices of one thread should nest or follow each other: viewers drop the others. */
void chrome_writer__slice(struct chrome_writer *writer, const struct chrome_mark *mark,
			  u64 duration);
void chrome_writer__instant(struct chrome_writer *writer, const struct chrome_mark *mark);

/* A point of the process's counter @mark->name. Further series can be added as args. */
void chrome_writer__counter(struct chrome_writer *writer, const struct chrome_mark *mark,
			    const char *series, s64 value);

/* An event of any other @phase. Returns where its further members are written. */
struct json *chrome_writer__event(struct chrome_writer *writer, const struct chrome_mark *mark,
				  char phase);

/* Returns the "args" object of the latest event. The next event, or the end, closes it. */
struct json *chrome_writer__args(struct chrome_writer *writer);

/* Writes a @time in nanoseconds as microseconds, with a fraction where it needs one. */
void chrome_time__write(struct json *json, const char *key, s64 time);

#endif /* XTOP_OUTPUT_CHROME_WRITER_H */
