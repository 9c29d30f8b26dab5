/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TARGET_CPUS_H
#define XTOP_TARGET_CPUS_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/error.h"

/* The most CPUs that a kernel can be built for. */
#define CPUS_MAX 8192

/* A set of CPUs, as a plain value. A zeroed one is empty. */
struct cpus {
	u64 words[CPUS_MAX / 64];
	int end; /* one past the highest */
};

/* Parses a list such as "0,2-5". Returns false for anything else. */
bool cpus__parse(struct cpus *cpus, const char *text);

/* The same for the value of -C, with an error that says how to write one. */
int cpus__parse_option(struct cpus *cpus, const char *text, struct error *err);

/* The machine's CPUs that are "online", or "present" whether online or not. */
int cpus__read(struct cpus *cpus, const char *state);

/* Reads the list in the file @name of the directory @dir. */
int cpus__read_file(struct cpus *cpus, const char *dir, const char *name);

bool cpu__is_offline(int cpu);

/* A number that is new each time that @cpu comes online, and 0 while it is offline. */
u64 cpu__incarnation(int cpu);

static inline bool cpus__has(const struct cpus *cpus, int cpu)
{
	return cpu < cpus->end && (cpus->words[cpu / 64] >> (cpu % 64) & 1);
}

#endif /* XTOP_TARGET_CPUS_H */
