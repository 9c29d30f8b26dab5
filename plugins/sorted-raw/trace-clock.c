// SPDX-License-Identifier: GPL-2.0
#include "plugins/sorted-raw/trace-clock.h"

#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

/* Those that the kernel's trace_clocks[] marks as in_ns. */
static const char *const in_ns[] = { "local", "global", "perf", "mono", "mono_raw", "boot", "tai" };

struct trace_clock trace_clock__parse(const char *text)
{
	const char *chosen = text ? strchr(text, '[') : NULL;
	struct trace_clock clock = {};

	if (text)
		sscanf(chosen ? chosen + 1 : text, "%23[a-z0-9_-]", clock.ticks);
	for (size_t i = 0; i < ARRAY_SIZE(in_ns); i++)
		if (!strcmp(clock.ticks, in_ns[i]))
			return (struct trace_clock){};
	return clock;
}
