/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SORTED_RAW_TRACE_CLOCK_H
#define SORTED_RAW_TRACE_CLOCK_H

/* The clock that stamps a buffer's events. A zeroed struct is one that counts nanoseconds. */
struct trace_clock {
	char ticks[24]; /* its name if it counts something else, such as cycles or events */
};

/* @text is a clock's name, or a list as in the file trace_clock. It may be NULL. */
struct trace_clock trace_clock__parse(const char *text);

#endif /* SORTED_RAW_TRACE_CLOCK_H */
