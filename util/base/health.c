// SPDX-License-Identifier: GPL-2.0
#include "util/base/health.h"

#include <ctype.h>

/* Rounded down, so that only all is 100%. */
static double percent_traced(const struct health *health, enum tracing_time lacking)
{
	return (int)(1000 * health__coverage(health, lacking)) / 10.0;
}

struct shedding_text health__shedding(const struct health *health)
{
	const u64 *ns = health->tracing;
	struct shedding_text sentence = {};
	char syscalls[96] = "";

	if (ns[TRACING_NO_SYSCALLS])
		snprintf(
			syscalls, sizeof(syscalls),
			"syscalls were timed for %.1f%% of the time, and their times are not scaled up",
			percent_traced(health, TRACING_NO_SYSCALLS));
	if (health__lacks_waits(health))
		snprintf(
			sentence.text, sizeof(sentence.text),
			"to keep within --overhead, %s were traced for %.1f%% of the time, and the rest %s%s%s",
			ns[TRACING_SHED] ? "waits" : "the stacks of waits",
			percent_traced(health, ns[TRACING_SHED] ? TRACING_SHED : TRACING_NO_STACKS),
			ns[TRACING_SHED] ? "is unknown in tables and estimated in profiles" :
					   "are estimated",
			syscalls[0] ? "; " : "", syscalls);
	else if (syscalls[0])
		snprintf(sentence.text, sizeof(sentence.text), "to keep within --overhead, %s",
			 syscalls);
	return sentence;
}

void health__print_shedding(const struct health *health, const char *prefix, FILE *out)
{
	const struct shedding_text sentence = health__shedding(health);

	if (sentence.text[0])
		fprintf(out, "%s%c%s.\n", prefix, toupper(sentence.text[0]), sentence.text + 1);
}
