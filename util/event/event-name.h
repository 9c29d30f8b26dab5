/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_EVENT_EVENT_NAME_H
#define XTOP_EVENT_EVENT_NAME_H

#include <linux/perf_event.h>
#include <stdbool.h>

#include "util/base/error.h"
#include <stdbool.h>

/* The names of the kernel's generic events, as perf spells them. Any thread may call. */

struct event_name {
	char text[128];
};

/* What perf calls an event that was given no name, such as "cycles:u". */
struct event_name event_name__of(const struct perf_event_attr *attr);

/*
 * Sets the type and config of @attr if @name, which has no modifiers, is a
 * hardware, software or cache event: "cycles", "cs", "L1-dcache-load-misses".
 */
bool event_name__lookup(const char *name, struct perf_event_attr *attr);

/* @name without the PMU of one kind of core: "cycles:u" for "cpu_atom/cycles/u". */
struct event_name event_name__on_any_core(const char *name);

/*
 * Whether the user means the event @name by @wanted. "cycles" also names "cycles:u"
 * and "cpu_atom/cycles/".
 */
bool event_name__matches(const char *wanted, const char *name);

/* Fails with why a recording has no event that is @wanted, or with NULL none at all. */
int event_name__explain_none(const char *wanted, struct error *err);

#endif /* XTOP_EVENT_EVENT_NAME_H */
