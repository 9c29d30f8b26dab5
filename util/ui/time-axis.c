// SPDX-License-Identifier: GPL-2.0
#include "util/ui/time-axis.h"

#include <linux/kernel.h>
#include <linux/time64.h>
#include <math.h>
#include <string.h>

/* The shortest round time that is at least @ns. */
static u64 round_step(u64 ns)
{
	static const u64 tenths[] = { 10, 15, 20, 25, 30, 40, 50, 60, 80 };

	for (u64 unit = NSEC_PER_USEC; unit < UINT64_MAX / 100; unit *= 10)
		for (size_t i = 0; i < ARRAY_SIZE(tenths); i++)
			if (tenths[i] * unit >= ns)
				return tenths[i] * unit;
	return ns;
}

void time_axis__divide(const struct time_axis *axis, const struct extent *run, u32 columns,
		       struct load_request *request)
{
	const struct extent *shown = axis->zoom.end_ns ? &axis->zoom : run;
	u64 duration = extent__duration(shown);

	request->from = shown->start_ns;
	request->step_ns = round_step(DIV_ROUND_UP(duration, columns));
	request->nr = DIV_ROUND_UP(duration, request->step_ns) ?: 1;
}

/* The last edge between columns before @time, or the first one after it; within the run. */
static u64 load__edge(const struct load *load, u64 time, bool later)
{
	u64 step = load->step_ns;
	u64 past = (time % step + step - load->from % step) % step;

	if (later)
		return min(time + step - past, load->run.end_ns);
	return time - min(past ?: step, time - load->run.start_ns);
}

/* Moves a zoomed strip as far as it takes to keep the range on it. */
static void time_axis__follow(struct time_axis *axis)
{
	const struct extent *range = &axis->range;
	struct extent *zoom = &axis->zoom;
	u64 length = max(extent__duration(zoom), extent__duration(range));

	if (!zoom->end_ns)
		return;
	if (range->end_ns > zoom->end_ns)
		zoom->start_ns = range->end_ns - length;
	zoom->start_ns = min(zoom->start_ns, range->start_ns);
	zoom->end_ns = zoom->start_ns + length;
}

void time_axis__step(struct time_axis *axis, const struct load *load, int key)
{
	struct extent *range = &axis->range;
	const struct extent *run = &load->run;
	bool later = key == ']' || key == '}';

	if (!time_axis__has_range(axis)) {
		range->start_ns = later ? run->start_ns : load__edge(load, run->end_ns, false);
		range->end_ns = load__edge(load, range->start_ns, true);
	} else if (key == '{' || key == '}') {
		u64 start = load__edge(load, range->start_ns, later);

		if (start < range->end_ns)
			range->start_ns = start;
	} else if (later ? range->end_ns < run->end_ns : range->start_ns > run->start_ns) {
		struct extent moved = { .start_ns = load__edge(load, range->start_ns, later),
					.end_ns = load__edge(load, range->end_ns, later) };

		if (moved.start_ns < moved.end_ns)
			*range = moved;
	}
	time_axis__follow(axis);
}

/* Leaves @seconds alone if there is no number. Returns what follows. */
static const char *parse_seconds(const char *text, double *seconds)
{
	char *end;
	double value = strtod(text, &end);

	if (end != text)
		*seconds = value;
	return end + strspn(end, " ");
}

bool time_axis__parse(struct time_axis *axis, const struct extent *run, const char *text)
{
	double length = (double)extent__duration(run) / NSEC_PER_SEC, start = 0, end = length;
	struct extent range = {};

	text = parse_seconds(text, &start);
	if (*text != ',' || *parse_seconds(text + 1, &end) ||
	    !(start >= 0 && start < end && start < length))
		return false;
	range.start_ns = run->start_ns + (u64)round(start * NSEC_PER_SEC);
	range.end_ns = end < length ? run->start_ns + (u64)round(end * NSEC_PER_SEC) : run->end_ns;
	if (range.start_ns >= range.end_ns)
		return false;
	axis->range = range;
	time_axis__follow(axis);
	return true;
}
