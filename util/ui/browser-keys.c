// SPDX-License-Identifier: GPL-2.0
/* The keys that work on every screen of the browser. */
#include <linux/time64.h>

#include "util/ui/browser-frame.h"
#include "util/ui/text-screen.h"
#include "util/ui/why-screen.h"

const struct key_help browser_help[] = {
	{ "Tab", NULL, "Next event; Shift-Tab goes back" },
	{ "b", NULL, "Mark a baseline, so that rows show their change; or drop it" },
	{ "z", NULL, "Zero the samples at each refresh, or let them decay" },
	{ "f", NULL, "Freeze the display, or let it go on" },
	{ "{ }", NULL, "Start the range of time earlier, or later; [ and ] move it" },
	{ "T", NULL, "Type a range of time" },
	{ "Z", NULL, "Zoom the strip into the range, or out again" },
	{ "=", NULL, "Leave the range: back to now, or to the whole recording" },
	{ "y", NULL, "Why: the stalls of the range, and the causes of the chosen thread's time" },
	{ "P", NULL, "Save the view to perf.hist.N" },
	{ "R", NULL, "Save the recent past of a live run to perf.data.TIMESTAMP" },
	{ "i", NULL, "Read the notes, as on missing symbols" },
	{ "q", NULL, "Go back, or quit; Ctrl-C quits from anywhere" },
	{},
};

static int browser__switch_event(struct browser *browser, int step)
{
	size_t nr = browser->events.nr;

	if (nr < 2)
		return display__say(browser->frame.display, "There is only one event");
	browser->scope.event = (browser->scope.event + nr + step) % nr;
	display__invalidate(browser->frame.display);
	return 1;
}

/* Rows that were held while the run ended still have its last samples to get. */
static int browser__freeze(struct browser *browser)
{
	browser->header.frozen = !browser->header.frozen;
	if (!browser->header.frozen)
		browser->wanted.refresh = browser->frame.stale = true;
	return 1;
}

static int browser__open_wall(struct browser *browser)
{
	struct header *header = &browser->header;

	/* A view that has only just begun has nothing to hold still. */
	if (header->frozen && !header->wall.traced)
		browser__freeze(browser);
	browser->wanted.refresh_wall = !header->frozen;
	browser->frame.stale = true;
	return display__push(browser->frame.display,
			     wall_screen__new(&browser->next.feed, &browser->wall));
}

/* The keys that mean something else while @screen, the wall-time view, is open. */
static int browser__wall_key(struct browser *browser, struct screen *screen, int key)
{
	switch (key) {
	case 'x':
		display__pop_through(browser->frame.display, screen);
		wall_view__exit(&browser->wall);
		browser->header.wall = (struct wall_totals){};
		browser->wanted.close_wall = true;
		browser->wanted.refresh_wall = false;
		browser->frame.stale = true;
		return 1;
	case 'w':
		display__pop_through(browser->frame.display, screen);
		return 1;
	case 'b':
	case K_TAB:
	case K_UNTAB:
		return display__say(browser->frame.display,
				    "That key is for the CPU view: press w");
	default:
		return 0;
	}
}

/* Has the screens and the strip follow what has changed since the axis was @old. */
static int browser__move(struct browser *browser, struct time_axis old)
{
	const struct time_axis *axis = &browser->header.axis;

	if (axis->range.start_ns != old.range.start_ns || axis->range.end_ns != old.range.end_ns) {
		browser->wanted.move = true;
		browser->header.frozen = false;
	}
	if (axis->zoom.start_ns != old.zoom.start_ns || axis->zoom.end_ns != old.zoom.end_ns)
		browser->wanted.reload = true;
	browser->frame.stale = true;
	return 1;
}

static void set_range(struct screen *screen, const char *answer)
{
	struct browser *browser = browser__of(display__frame(screen->display));
	const struct extent *run = &browser->load->run;
	struct time_axis old = browser->header.axis;

	browser->header.axis = browser->axis_before;
	if (*answer && !time_axis__parse(&browser->header.axis, run, answer))
		display__say(screen->display, "A range is START,END in seconds, from 0 to %.3f",
			     (double)extent__duration(run) / NSEC_PER_SEC);
	browser__move(browser, old);
}

static int browser__time_key(struct browser *browser, int key)
{
	struct time_axis *axis = &browser->header.axis, old = *axis;
	struct display *display = browser->frame.display;

	if (!browser->load || !extent__duration(&browser->load->run))
		return display__say(display, "There is no time to choose from");
	switch (key) {
	case 'T':
		browser->axis_before = old;
		return display__ask(display, "Range in seconds, as START,END", "", set_range);
	case 'Z':
		if (!time_axis__has_range(axis))
			return display__say(display, "Choose a range first, with [ ] { } or T");
		axis->zoom = axis->zoom.end_ns ? (struct extent){} : axis->range;
		break;
	case '=':
		*axis = (struct time_axis){};
		break;
	default:
		time_axis__step(axis, browser->load, key);
	}
	return browser__move(browser, old);
}

/* The subject is the row that is selected in the wall-time view, or else the thread of the zoom. */
static int browser__explain(struct browser *browser, bool shows_wall)
{
	const struct outline_line *line = shows_wall ? outline__selected(&browser->wall.outline) :
						       NULL;
	const struct thread_row *row = line ? line->row : NULL;
	const struct header *header = &browser->header;
	struct display *display = browser->frame.display;
	struct thread_choice choice = {};
	struct thread_id id = { .tid = -1 };

	if (header->status.live && !header->wall.traced)
		return display__say(display, "That needs the waits of threads: press w first");
	if (row)
		choice = thread_choice__of_row(row);
	else if (!shows_wall)
		choice = scope__threads(&browser->scope);
	if (choice.by_pid)
		return display__say(display, "Choose a thread or a name, not a process");
	if (choice.name)
		snprintf(id.name, sizeof(id.name), "%s", choice.name);
	else if (row || choice.by_tid)
		id.tid = row ? row->id.tid : choice.tid;
	return display__push(display, why_screen__new(browser->session,
						      id.tid >= 0 || choice.name ? &id : NULL,
						      &header->axis.range));
}

int browser__key(struct screen *frame, int key)
{
	struct browser *browser = browser__of(frame);
	struct header *header = &browser->header;
	struct display *display = frame->display;
	struct screen *wall = wall_screen__find(display);

	if (wall && browser__wall_key(browser, wall, key))
		return 1;
	switch (key) {
	case 'w':
		return browser__open_wall(browser);
	case 'y':
		return browser__explain(browser, wall);
	case K_TAB:
	case K_UNTAB:
		return browser__switch_event(browser, key == K_TAB ? 1 : -1);
	case '[':
	case ']':
	case '{':
	case '}':
	case 'T':
	case 'Z':
	case '=':
		return browser__time_key(browser, key);
	case 'z':
	case 'f':
		if (key == 'f' && time_axis__has_range(&header->axis))
			return browser__time_key(browser, '=');
		if (browser->complete && !header->frozen)
			return display__say(display, "No more samples will come");
		header->zero ^= key == 'z';
		return key == 'f' ? browser__freeze(browser) : 1;
	case 'b':
		header->has_baseline = !header->has_baseline;
		browser->wanted.change_baseline = true;
		/* A replay never changes, so there the comparison is between events. */
		browser->wanted.baseline_event = header->status.live ? -1 :
								       (int)browser->scope.event;
		frame->stale = true;
		return 1;
	case 'R':
		if (!session__tape(browser->session))
			return display__say(display, "This is a recording already");
		browser->wanted.record = frame->stale = true;
		return 1;
	case 'i':
		if (!header->notes || !notes__get(header->notes, 0))
			return display__say(display, "There are no notes");
		return display__push(display, text_screen__of_notes(header->notes));
	default:
		return 0;
	}
}
