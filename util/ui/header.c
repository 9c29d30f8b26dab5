// SPDX-License-Identifier: GPL-2.0
#include "util/ui/header.h"

#include <inttypes.h>
#include <linux/time64.h>
#include <string.h>

#include "util/base/text.h"
#include "util/ui/strip.h"

/* The lines that must be left for the screen before the header takes another. */
#define MIN_BODY_HEIGHT 3
#define LARGEST_EXACT_COUNT 99999
/* Above half, since a main thread that only waits for one worker is no news. */
#define MOSTLY_OFF_CPU_PERCENT 55

static struct quantity short_count(u64 count)
{
	static const char *const units[] = { "", "K", "M", "G", "T", "P" };
	struct quantity result;
	size_t unit = 0;

	for (; count > LARGEST_EXACT_COUNT; unit++)
		count /= 1000;
	snprintf(result.text, sizeof(result.text), "%" PRIu64 "%s", count, units[unit]);
	return result;
}

static void draw_totals(const struct header *header, struct pen pen)
{
	const struct health *health = header->range.end_ns ? &header->facts.health :
							     &header->status.health;
	char text[128];

	if (header->shows_wall)
		health = &header->wall.health;
	pen__paint(&pen, STYLE_BAR);
	snprintf(text, sizeof(text), " lost %s, dropped %s, late %s ",
		 short_count(health->lost).text, short_count(health->dropped).text,
		 short_count(health->late).text);
	pen__right(&pen, health->lost || health->dropped ? STYLE_BAR_ALERT : STYLE_BAR, text);
	if (header->shows_wall && header->wall.traced) {
		pen__printf(&pen, STYLE_BAR, "Wall time of %s thread%s over %s",
			    short_count(header->wall.nr_threads).text,
			    header->wall.nr_threads == 1 ? "" : "s",
			    text__duration(header->wall.duration_ns).text);
		return;
	}
	if (!header->event || header->shows_wall) {
		pen__text(&pen, STYLE_BAR, "perf xtop");
		return;
	}
	pen__printf(&pen, STYLE_BAR, "Samples: %s of '%s'",
		    short_count(header->event->samples).text, header->event->name);
	if (header->nr_events > 1)
		pen__printf(&pen, STYLE_BAR, " [%u/%zu]", header->scope->event + 1,
			    header->nr_events);
	if (header->status.live && !header->status.ended && !header->range.end_ns)
		pen__printf(&pen, STYLE_BAR, ", %s Hz", short_count(header->rate).text);
}

static void draw_tracing(const struct health *health, struct pen *pen)
{
	bool has_gaps = health->tracing[TRACING_SHED];
	enum tracing_time lacking = has_gaps			       ? TRACING_SHED :
				    health->tracing[TRACING_NO_STACKS] ? TRACING_NO_STACKS :
									 TRACING_NO_SYSCALLS;
	char text[48];

	if (!health__has_tracing(health))
		return;
	snprintf(text, sizeof(text), " overhead %.1f%% ", 100 * health__overhead(health));
	pen__right(pen, STYLE_PLAIN, text);
	if (!health__has_shed(health))
		return;
	snprintf(text, sizeof(text), " %s %d%% ",
		 has_gaps		      ? "traced" :
		 lacking == TRACING_NO_STACKS ? "stacks" :
						"syscalls",
		 (int)(100 * health__coverage(health, lacking)));
	pen__right(pen, STYLE_NOTICE, text);
}

static void draw_mode(const struct header *header, struct pen *pen)
{
	const struct session_status *status = &header->status;
	const char *aging = header->zero ? "zero" : header->shows_wall ? "total" : "decay";
	u64 seconds = extent__duration(&status->extent) / NSEC_PER_SEC;
	char text[48];

	if (status->health.truncated)
		pen__right(pen, STYLE_NOTICE, " damaged: only the good part ");
	if (status->live && status->ended) {
		pen__right(pen, STYLE_NOTICE,
			   header->frozen || header->range.end_ns ?
				   " target exited " :
				   " target exited: final result ");
	} else if (status->live) {
		snprintf(text, sizeof(text), " %s %" PRIu64 ":%02" PRIu64 " ",
			 header->range.end_ns ? "paused" : aging, seconds / 60, seconds % 60);
		pen__right(pen, STYLE_PLAIN, text);
	}
	if (header->frozen)
		pen__right(pen, STYLE_NOTICE, " frozen ");
	if (header->shows_wall) {
		draw_tracing(&header->wall.health, pen);
		return;
	}
	if (header->facts.folded_percent) {
		snprintf(text, sizeof(text), " %.1f%% folded ", header->facts.folded_percent);
		pen__right(pen, STYLE_NOTICE, text);
	}
	if (header->has_baseline)
		pen__right(pen, STYLE_NOTICE, " baseline ");
	if (header->wall.traced && status->live && !status->ended)
		pen__right(pen, STYLE_NOTICE, " tracing waits ");
}

static void draw_subject(const struct header *header, struct pen pen)
{
	const struct event_summary *event = header->shows_wall ? NULL : header->event;
	char text[32];

	draw_mode(header, &pen);
	if (!header->shows_wall)
		scope__draw(header->scope, &pen);
	if (!pen.x && event && event->samples) {
		if (event->unmeasured)
			snprintf(text, sizeof(text), " %s not measured ", event->unmeasured);
		else
			snprintf(text, sizeof(text), " kernel %.1f%% ", event->kernel_percent);
		pen__right(&pen, STYLE_PLAIN, text);
	}
	pen__cell(&pen, STYLE_PLAIN, header->status.source ?: "", pen.right - pen.x);
}

/* The range on view, if that is more than was asked for; else the one that was. */
static struct extent header__shown(const struct header *header)
{
	const struct extent *got = header->shows_wall ? &header->wall.extent :
							&header->facts.extent;

	return header->range.end_ns && got->widened ? *got : header->range;
}

static void draw_range(const struct header *header, struct pen pen)
{
	const struct extent shown = header__shown(header);
	u64 origin = header->load->run.start_ns, length = extent__duration(&shown);

	pen__printf(&pen, STYLE_NOTICE, "Range: %ss to %ss (%s)%s",
		    strip__seconds(shown.start_ns - origin, length / 10).text,
		    strip__seconds(shown.end_ns - origin, length / 10).text,
		    text__duration(length).text, shown.widened ? ", widened to whole slices" : "");
	pen__text(&pen, STYLE_FAINT, "  = leaves it");
}

static void draw_latest_note(struct notes *notes, struct area *area)
{
	char text[512];
	struct pen pen;
	const char *note;
	size_t nr = 0;

	while (notes__get(notes, nr))
		nr++;
	if (!nr)
		return;
	pen = area__take_bottom(area);
	snprintf(text, sizeof(text), " i: %zu note%s ", nr, nr == 1 ? "" : "s");
	pen__right(&pen, STYLE_NOTICE, text);
	note = notes__get(notes, nr - 1);
	snprintf(text, sizeof(text), "%.*s", (int)strcspn(note, "\n"), note);
	pen__cell(&pen, STYLE_FAINT, text, pen.right);
}

static void draw_off_cpu_hint(const struct header *header, struct area *area)
{
	struct pen pen;

	if (header->shows_wall || header->range.end_ns ||
	    header->off_cpu_percent < MOSTLY_OFF_CPU_PERCENT)
		return;
	pen = area__take_bottom(area);
	pen__printf(&pen, STYLE_NOTICE,
		    "The target's threads are off CPU %d%% of the time. Press w to see why.",
		    header->off_cpu_percent);
}

void header__draw(const struct header *header, struct area *area)
{
	const struct extent shown = header__shown(header);

	if (area->height > MIN_BODY_HEIGHT)
		draw_totals(header, area__take_top(area));
	if (area->height > MIN_BODY_HEIGHT)
		draw_subject(header, area__take_top(area));
	if (area->height > MIN_BODY_HEIGHT && header->range.end_ns)
		draw_range(header, area__take_top(area));
	if (area->height > MIN_BODY_HEIGHT && header->notes)
		draw_latest_note(header->notes, area);
	if (area->height > MIN_BODY_HEIGHT)
		draw_off_cpu_hint(header, area);
	strip__draw(header->load, &header->axis.range, shown.widened ? &shown : &header->axis.range,
		    area);
}
