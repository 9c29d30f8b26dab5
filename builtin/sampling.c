// SPDX-License-Identifier: GPL-2.0
#include "builtin/sampling.h"

#include <limits.h>
#include <linux/kernel.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/session/session.h"
#include "util/target/procfs.h"

#define RING_SIZE_MAX (1ULL << 30)
/* A record's size has 16 bits. */
#define STACK_SIZE_MAX 65528
/* Below the first, the mere presence of the events may cost more. */
#define OVERHEAD_PERCENT_MIN 0.1
#define OVERHEAD_PERCENT_MAX 1000.0

/* The number from 1 to @max that starts @text, or 0. With a NULL @rest nothing may follow. */
static u64 number(const char *text, u64 max, const char **rest)
{
	char *end;
	u64 value;

	if (*text < '0' || *text > '9')
		return 0;
	value = strtoull(text, &end, 10);
	if (rest)
		*rest = end;
	return value <= max && (rest || !*end) ? value : 0;
}

/* As number(), with k or M for thousands or millions. */
static u64 scaled_number(const char *text, u64 max)
{
	const char *unit = "";
	u64 value = number(text, max, &unit);
	u64 scale = !strcasecmp(unit, "k") ? 1000 : !strcmp(unit, "M") ? 1000000 : !*unit;

	return scale && value <= max / scale ? value * scale : 0;
}

/* libsubcmd accepts --no-X for every option, and then passes no value. */
static const char *required(const struct option *opt, const char *arg, int unset)
{
	if (unset)
		exit(cli__usage("there is no option --no-%s", opt->long_name));
	return arg;
}

int cli__parse_event(const struct option *opt, const char *arg, int unset)
{
	struct sampling_options *options = opt->value;

	if (options->nr_events == SAMPLING_EVENTS_MAX)
		exit(cli__usage("-e may be given %d times; list more events with commas",
				SAMPLING_EVENTS_MAX));
	options->events[options->nr_events++].spec = required(opt, arg, unset);
	return 0;
}

int cli__parse_filter(const struct option *opt, const char *arg, int unset)
{
	struct sampling_options *options = opt->value;

	if (!options->nr_events || options->events[options->nr_events - 1].filter)
		exit(cli__usage(
			"each --filter must follow a -e of its own that names a tracepoint"));
	options->events[options->nr_events - 1].filter = required(opt, arg, unset);
	return 0;
}

static int check_one_rate(const struct sampling_options *options)
{
	if (options->frequency && options->period)
		exit(cli__usage("-F and -c both set the sampling rate; give only one"));
	return 0;
}

int cli__parse_frequency(const struct option *opt, const char *arg, int unset)
{
	struct sampling_options *options = opt->value;

	if (!strcmp(required(opt, arg, unset), "max"))
		options->frequency = procfs__kernel_sysctl("perf_event_max_sample_rate",
							   SAMPLING_DEFAULT_FREQUENCY);
	else
		options->frequency = scaled_number(arg, INT_MAX);
	if (!options->frequency)
		exit(cli__usage("-F takes a frequency above zero, or 'max', not '%s'", arg));
	return check_one_rate(options);
}

int cli__parse_period(const struct option *opt, const char *arg, int unset)
{
	struct sampling_options *options = opt->value;

	options->period = scaled_number(required(opt, arg, unset), LLONG_MAX);
	if (!options->period)
		exit(cli__usage("-c takes a number of events above zero, not '%s'", arg));
	return check_one_rate(options);
}

int cli__parse_ring_size(const struct option *opt, const char *arg, int unset)
{
	static const char units[] = "BKMG";
	struct sampling_options *options = opt->value;
	const char *unit = "";
	u64 size = number(required(opt, arg, unset), RING_SIZE_MAX, &unit);
	u64 scale = *unit ? 0 : getpagesize();

	for (int i = 0; units[i]; i++) {
		if (!strcasecmp(unit, (char[]){ units[i], '\0' }))
			scale = 1ULL << (10 * i);
	}
	options->ring_size = size * scale;
	if (!options->ring_size || options->ring_size > RING_SIZE_MAX)
		exit(cli__usage(
			"-m takes a number of pages, or a size up to 1G such as 4M, not '%s'",
			arg));
	return 0;
}

int cli__parse_realtime(const struct option *opt, const char *arg, int unset)
{
	struct sampling_options *options = opt->value;
	int max = sched_get_priority_max(SCHED_FIFO);

	options->realtime = number(required(opt, arg, unset), max, NULL);
	if (!options->realtime && strcmp(arg, "0"))
		exit(cli__usage("-r takes a priority from 1 to %d, not '%s'", max, arg));
	return 0;
}

/* Whether @arg is @mode, or @mode, a comma and a number up to @max, which goes to @value. */
static bool is_mode(const char *arg, const char *mode, u32 max, u32 *value)
{
	size_t len = strlen(mode);

	if (strncmp(arg, mode, len) || (arg[len] && arg[len] != ','))
		return false;
	if (!arg[len])
		return true;
	*value = number(arg + len + 1, max, NULL);
	return *value;
}

bool sampling__take_call_graph(struct sampling_options *options, const char *mode)
{
	if (!strcmp(mode, "auto"))
		options->call_graph = CALL_GRAPH_AUTO;
	else if (is_mode(mode, "fp", USHRT_MAX, &options->max_stack))
		options->call_graph = CALL_GRAPH_FP;
	else if (!strcmp(mode, "lbr"))
		options->call_graph = CALL_GRAPH_LBR;
	else if (is_mode(mode, "dwarf", STACK_SIZE_MAX, &options->stack_size))
		options->call_graph = CALL_GRAPH_DWARF;
	else
		return false;
	return true;
}

int cli__parse_call_graph(const struct option *opt, const char *arg, int unset)
{
	struct sampling_options *options = opt->value;

	options->no_call_graph = unset || (arg && !strcmp(arg, "none"));
	if (options->no_call_graph)
		options->call_graph = CALL_GRAPH_NONE;
	else if (!arg)
		options->call_graph = options->call_graph ?: CALL_GRAPH_AUTO;
	else if (!sampling__take_call_graph(options, arg))
		exit(cli__usage(
			"--call-graph takes auto, fp[,DEPTH], dwarf[,SIZE] or lbr, with a depth from 1 to %u and a size from 1 to %u, not '%s'",
			USHRT_MAX, STACK_SIZE_MAX, arg));
	return 0;
}

int cli__parse_overhead(const struct option *opt, const char *arg, int unset)
{
	struct overhead *overhead = opt->value;
	double percent;
	char *end;

	*overhead = (struct overhead){ .chosen = true };
	if (unset || !strcmp(arg, "none"))
		return 0;
	percent = strtod(arg, &end);
	if ((*end && strcmp(end, "%") != 0) ||
	    !(percent >= OVERHEAD_PERCENT_MIN && percent <= OVERHEAD_PERCENT_MAX))
		exit(cli__usage("--overhead takes a percentage from %g to %g, or none, not '%s'",
				OVERHEAD_PERCENT_MIN, OVERHEAD_PERCENT_MAX, arg));
	overhead->share = percent / 100;
	return 0;
}
