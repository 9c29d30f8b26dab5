// SPDX-License-Identifier: GPL-2.0
#include "util/ui/strip.h"

#include <linux/kernel.h>
#include <linux/time64.h>
#include <math.h>

#define LABEL_WIDTH 9
#define SCALE_WIDTH 11
#define MIN_WIDTH 40
#define MIN_HEIGHT 12
/* Of so many lines, one may have bars. */
#define LINES_PER_LANE 5
/* A full bar is at least so many threads, lest a state that hardly occurs look heavy. */
#define LEAST_SCALE 0.1

/* One line of bars. */
struct lane {
	const char *name;
	unsigned int states; /* as bits; with none it has the samples' periods */
	enum style style;
};

u32 strip__columns(int width)
{
	return max(width, MIN_WIDTH) - LABEL_WIDTH - SCALE_WIDTH;
}

struct quantity strip__seconds(u64 ns, u64 apart_ns)
{
	struct quantity result;
	int decimals = 1;

	for (u64 unit = NSEC_PER_SEC; unit > apart_ns && unit > 10; unit /= 10)
		decimals++;
	snprintf(result.text, sizeof(result.text), "%.*f", decimals, (double)ns / NSEC_PER_SEC);
	return result;
}

/* The mean number of threads in the lane's states; or events in a nanosecond. */
static double lane__level(const struct lane *lane, const struct load *load, u32 index)
{
	const struct load_bucket *bucket = &load->buckets[index];
	u64 sum = lane->states ? 0 : bucket->period;

	for (int state = 0; state < NR_THREAD_STATES; state++)
		sum += lane->states & 1U << state ? bucket->ns[state] : 0;
	/* One sample in the sliver at the end of a run is no peak. */
	return (double)sum / fmax(bucket->covered_ns, load->step_ns / 2.0);
}

/* Whether the lane's states were looked for then. Samples tell only of running. */
static bool lane__knows(const struct lane *lane, const struct load *load, u32 index)
{
	return !lane->states || load->buckets[index].has_waits ||
	       (lane->states == 1U << THREAD_RUNNING && load->is_clock);
}

static void lane__draw(const struct lane *lane, const struct load *load, struct pen pen)
{
	static const char *const bars[][2] = {
		{ " ", " " }, { "▁", "_" }, { "▂", "." }, { "▃", ":" }, { "▄", "-" },
		{ "▅", "=" }, { "▆", "+" }, { "▇", "*" }, { "█", "#" },
	};
	double scale = lane->states ? LEAST_SCALE : 0;

	for (u32 i = 0; i < load->nr; i++)
		scale = max(scale, lane__level(lane, load, i));
	pen__cell(&pen, lane->style, lane->name, LABEL_WIDTH - 1);
	pen.x++;
	for (u32 i = 0; i < load->nr; i++) {
		double level = lane__level(lane, load, i);
		long height = level ? max(lround(level / scale * (ARRAY_SIZE(bars) - 1)), 1L) : 0;

		if (lane__knows(lane, load, i))
			pen__text(&pen, STYLE_PLAIN, glyph(bars[height][0], bars[height][1]));
		else
			pen__text(&pen, STYLE_FAINT, glyph("·", "'"));
	}
	if (lane->states)
		pen__printf(&pen, STYLE_FAINT, " max %.*f", scale < 100, scale);
	else
		pen__printf(&pen, STYLE_FAINT, " %.2g/s", scale * NSEC_PER_SEC);
}

/* Fills in a lane for each state that occurs, but at most @room. Returns how many. */
static int load__lanes(const struct load *load, struct lane *lanes, int room)
{
	unsigned int states = 0;
	bool uncounted = false;
	int nr = 0;

	for (u32 i = 0; i < load->nr; i++) {
		const struct load_bucket *bucket = &load->buckets[i];

		uncounted |= !load->is_clock && bucket->period && !bucket->has_waits;
		for (int state = 0; state < NR_THREAD_STATES; state++)
			states |= bucket->ns[state] ? 1U << state : 0;
	}
	if (uncounted || (!states && !load->is_clock))
		lanes[nr++] = (struct lane){ "events", 0, STYLE_PLAIN };
	if (load->is_clock)
		states |= 1U << THREAD_RUNNING;
	for (int state = 0; state < NR_THREAD_STATES; state++) {
		if (!(states & 1U << state))
			continue;
		if (!nr || nr < room)
			lanes[nr++] = (struct lane){ thread_state__name(state), 1U << state,
						     STYLE_STATE_FIRST + state };
		else
			lanes[nr - 1] = (struct lane){ "the rest",
						       lanes[nr - 1].states | 1U << state,
						       STYLE_PLAIN };
	}
	return nr;
}

static bool load__overlaps(const struct load *load, u32 index, const struct extent *range)
{
	u64 start = load->from + index * load->step_ns;

	return range->start_ns < start + load->step_ns && range->end_ns > start;
}

static void draw_axis(const struct load *load, const struct extent *asked,
		      const struct extent *shown, struct pen pen)
{
	u64 length = load->nr * load->step_ns, end = min(load->from + length, load->run.end_ns);

	pen__printf(&pen, STYLE_FAINT, "%*ss ", LABEL_WIDTH - 2,
		    strip__seconds(load->from - load->run.start_ns, length).text);
	for (u32 i = 0; i < load->nr; i++) {
		if (load__overlaps(load, i, asked))
			pen__text(&pen, STYLE_NOTICE, "^");
		else if (load__overlaps(load, i, shown))
			pen__text(&pen, STYLE_NOTICE, "=");
		else
			pen__text(&pen, STYLE_FAINT,
				  load->buckets[i].spread ? "~" : glyph("─", "-"));
	}
	pen__printf(&pen, STYLE_FAINT, " %ss",
		    strip__seconds(end - load->run.start_ns, length).text);
}

void strip__draw(const struct load *load, const struct extent *asked, const struct extent *shown,
		 struct area *area)
{
	struct lane lanes[NR_THREAD_STATES + 1] = {};
	int nr;

	if (!load || !extent__duration(&load->run) || area->height < MIN_HEIGHT ||
	    area->width < MIN_WIDTH)
		return;
	nr = load__lanes(load, lanes, (area->height + 1) / LINES_PER_LANE);
	draw_axis(load, asked, shown, area__take_bottom(area));
	while (nr--)
		lane__draw(&lanes[nr], load, area__take_bottom(area));
}
