// SPDX-License-Identifier: GPL-2.0
/*
 * The frame around the screens: it times the refreshes, draws the header, and
 * has the keys that work everywhere.
 */
#include "util/ui/browser.h"

#include <limits.h>
#include <linux/kernel.h>

#include "util/base/percent.h"
#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/output/outfile.h"
#include "util/session/record/recorder.h"
#include "util/target/busy-meter.h"
#include "util/ui/header.h"
#include "util/ui/screens.h"
#include "util/ui/strip.h"
#include "util/ui/terminal.h"
#include "util/ui/text-screen.h"
#include "util/ui/wall-screens.h"
#include "util/ui/why-screen.h"

/* The first refreshes come sooner than the delay, starting with this. */
#define FIRST_DELAY_NS (250 * NSEC_PER_MSEC)
/* Losses and notes show this soon, however rare the refreshes. */
#define HEADER_DELAY_NS NSEC_PER_SEC
#define NEVER UINT64_MAX

/* What the worker is to do to the feed. */
struct request {
	bool refresh; /* take in what is new; while the rows are held, for the strip alone */
	bool move;    /* the range has changed */
	bool reload;  /* the strip is for other threads or columns */
	bool change_baseline;
	int baseline_event; /* as feed__mark_baseline() takes it */
	bool close_wall;
	bool refresh_wall;
	bool record;
};

/* What the strip is made for. */
struct strip_choice {
	struct thread_choice threads;
	u32 event;
	u32 columns;
};

struct browser {
	struct screen frame;
	const struct browser_options *options;
	struct session *session;
	struct scope scope;
	struct header header;
	ARRAY(struct event_summary) events;
	struct request wanted;
	u64 next_refresh;
	bool drained;  /* the last samples are in the strip */
	bool complete; /* the rows have no more to wait for */
	bool final;    /* and the page shows them */
	struct strip_choice strip;
	struct load *load;
	struct time_axis axis_before;	 /* as it was before a range was typed */
	struct session_status refreshed; /* as of the last refresh */
	struct wall_view wall;
	u64 wall_start; /* when the tracing began, in the run's elapsed time */
	struct error wall_error;
	/* The worker's. */
	struct {
		struct request request;
		enum hists_aging aging;
		bool has_baseline;
		bool rows; /* they are made anew */
		struct time_axis axis;
		struct strip_choice strip;
		struct load *load;
		struct session_status status;
		ARRAY(struct event_summary) events;
		struct feed feed;
		struct busy_meter meter;
		bool wall_failed;
		struct error wall_error;
		struct stamped_path recording;
		struct recorded recorded;
		struct error record_error; /* its code is 0 without one */
	} next;
};

static const struct key_help browser_help[] = {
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

static struct browser *browser__of(struct screen *frame)
{
	return container_of(frame, struct browser, frame);
}

static int browser__prepare(struct screen *frame)
{
	struct browser *browser = browser__of(frame);
	const struct header *header = &browser->header;
	struct request *request = &browser->next.request;

	*request = browser->wanted;
	browser->wanted = (struct request){};
	browser->next.rows = request->move || (request->refresh && !header->frozen &&
					       !time_axis__has_range(&header->axis));
	if (request->move ? header->wall.traced :
			    browser->next.rows && wall_screen__find(frame->display))
		request->refresh_wall = true;
	browser->next.axis = header->axis;
	browser->next.strip = browser->strip;
	browser->next.aging = header->zero ? HISTS_CLEAR : HISTS_DECAY;
	browser->next.has_baseline = header->has_baseline;
	return 0;
}

/* A decaying table weighs as much as so many refreshes. */
#define DECAY_WEIGHT 8

static int browser__take_samples(struct browser *browser, struct error *err)
{
	const struct session_status *status = &browser->next.status;
	const struct time_axis *axis = &browser->next.axis;
	struct feed *feed = &browser->next.feed;
	u64 delay = browser->options->delay_ns;
	u64 afresh_ns = browser->next.request.move ? delay : 0;
	bool young = extent__duration(&status->extent) < delay / 2;

	if (!browser->next.rows)
		return 0;
	if (time_axis__has_range(axis) || status->ended)
		return feed__show(feed, &axis->range, err);
	if (feed__names_have_come(feed) && browser->next.aging == HISTS_DECAY)
		afresh_ns = DECAY_WEIGHT * delay;
	return feed__refresh(feed, afresh_ns, young ? HISTS_KEEP : browser->next.aging, err);
}

static int browser__refresh(struct browser *browser, struct error *err)
{
	struct session_status *status = &browser->next.status;
	struct feed *feed = &browser->next.feed;
	bool held = !browser->next.rows || time_axis__has_range(&browser->next.axis), last;

	*status = session__status(feed->session);
	last = status->ended;
	if (held && browser->next.request.refresh &&
	    session__sync(feed->session, &(struct session_status){}, err))
		return error__code(err);
	if (browser__take_samples(browser, err))
		return error__code(err);
	/* If the run has ended only just now, one more refresh is due. */
	*status = session__status(feed->session);
	status->ended = last;
	if (!last)
		busy_meter__update(&browser->next.meter, browser->options->target);
	browser->next.events.nr = 0;
	array__for_each(view, &feed->views) {
		struct event_summary event = { (*view)->name, (*view)->samples,
					       percent__of((*view)->kernel_period, (*view)->period),
					       (*view)->unmeasured };

		if (array__push(&browser->next.events, event))
			return error__nomem(err);
	}
	return 0;
}

/* The CPU view goes on without wall time, so a failure here is only shown. */
static int browser__work_on_wall(struct browser *browser, struct error *err)
{
	const struct request *request = &browser->next.request;
	bool ended = session__status(browser->session).ended;
	struct feed *feed = &browser->next.feed;

	if (request->close_wall && feed__close_wall(feed, err))
		return error__code(err);
	/* The final interval may be too short to stand alone. */
	browser->next.wall_failed =
		(request->refresh_wall || (browser->next.rows && ended && feed->summary)) &&
		feed__refresh_wall(feed, browser->options->waits,
				   browser->next.aging == HISTS_CLEAR && !ended,
				   &browser->next.axis.range, &browser->next.wall_error);
	return 0;
}

static int browser__work_on_strip(struct browser *browser, struct error *err)
{
	const struct strip_choice *strip = &browser->next.strip;
	struct load_request request = { .event = strip->event, .threads = strip->threads };

	browser->next.load = feed__load(&browser->next.feed, &browser->next.axis, strip->columns,
					&request, err);
	return browser->next.load ? 0 : error__code(err);
}

/* The view goes on without the file, so a failure here is only shown. */
static void browser__work_on_recording(struct browser *browser)
{
	struct error *err = &browser->next.record_error;

	browser->next.recording = stamped_path__of("perf.data");
	err->code = session__dump_to(browser->session, browser->next.recording.text, false,
				     &browser->next.recorded, err);
}

static int browser__work(struct screen *frame, struct error *err)
{
	struct browser *browser = browser__of(frame);
	const struct request *request = &browser->next.request;

	if (request->record)
		browser__work_on_recording(browser);
	if (browser->next.request.change_baseline) {
		feed__drop_baseline(&browser->next.feed);
		if (browser->next.has_baseline &&
		    feed__mark_baseline(&browser->next.feed, browser->next.request.baseline_event))
			return error__nomem(err);
	}
	if ((request->refresh || request->move) && browser__refresh(browser, err))
		return error__code(err);
	if ((request->refresh || request->reload) && browser__work_on_strip(browser, err))
		return error__code(err);
	return browser__work_on_wall(browser, err);
}

static int browser__publish_events(struct browser *browser)
{
	browser->events.nr = 0;
	array__for_each(event, &browser->next.events)
		if (array__push(&browser->events, *event))
			return -ENOMEM;
	return 0;
}

/* Makes sure of a refresh after the delay, or sooner while the view is only @age old. */
static void browser__refresh_within(struct browser *browser, u64 age)
{
	u64 delay = min(browser->options->delay_ns, max(age, (u64)FIRST_DELAY_NS));

	if (!browser->drained)
		browser->next_refresh = min(browser->next_refresh, clock__now() + delay);
}

static int browser__publish_wall(struct browser *browser)
{
	const struct thread_summary *summary = browser->next.feed.summary;
	struct wall_totals *totals = &browser->header.wall;
	u64 elapsed = extent__duration(&browser->header.status.extent);
	struct display *display = browser->frame.display;
	struct screen *screen = wall_screen__find(display);

	if (!totals->traced)
		browser->wall_start = elapsed;
	*totals = (struct wall_totals){ .traced = summary };
	if (summary) {
		array__for_each(row, &summary->rows)
			totals->nr_threads += (*row)->nr_threads;
		totals->duration_ns = summary->duration_ns;
		totals->health = summary->health;
		totals->extent = summary->extent;
	}
	if (summary && screen && browser->next.request.refresh_wall)
		browser__refresh_within(browser, elapsed - browser->wall_start);
	if (!browser->next.wall_failed || !screen)
		return 0;
	browser->wall_error = browser->next.wall_error;
	display__pop_through(display, screen);
	screen = text_screen__of_error("There is no wall time to show", &browser->wall_error);
	return min(display__push(display, screen), 0);
}

static void browser__publish_recording(struct browser *browser)
{
	struct display *display = browser->frame.display;

	if (browser->next.record_error.code)
		display__say(display, "Nothing was saved: %s", browser->next.record_error.cause);
	else
		display__say(display, "Saved the last %s to %s",
			     text__duration(extent__duration(&browser->next.recorded.extent)).text,
			     browser->next.recording.text);
}

static int browser__publish(struct screen *frame)
{
	struct browser *browser = browser__of(frame);
	const struct session_status *now = &browser->next.status, *then = &browser->refreshed;

	if (browser->next.request.record)
		browser__publish_recording(browser);
	if (browser->next.load) {
		free(browser->load);
		browser->header.load = browser->load = browser->next.load;
		browser->next.load = NULL;
	}
	if (browser->next.rows) {
		browser->header.facts = browser->next.feed.facts;
		browser->header.range = browser->next.axis.range;
		browser->complete = now->ended;
		if (browser__publish_events(browser))
			return -ENOMEM;
	}
	if (!browser->next.request.refresh)
		return browser__publish_wall(browser);
	if (extent__duration(&now->extent) > extent__duration(&then->extent))
		browser->header.rate =
			(double)(now->samples - then->samples) * NSEC_PER_SEC /
			(extent__duration(&now->extent) - extent__duration(&then->extent));
	browser->refreshed = *now;
	browser->drained = now->ended;
	browser->header.off_cpu_percent = browser->drained ? 0 : browser->next.meter.off_percent;
	browser->next_refresh = NEVER;
	browser__refresh_within(browser, extent__duration(&now->extent));
	return browser__publish_wall(browser);
}

/* The strip follows the window, the event and, in the CPU view, the zoom into a thread. */
static void browser__fit_strip(struct browser *browser, int width, bool shows_wall)
{
	const struct strip_choice *old = &browser->strip;
	struct strip_choice strip = { .event = browser->scope.event,
				      .columns = strip__columns(width) };

	if (!shows_wall)
		strip.threads = scope__threads(&browser->scope);
	if (strip.event == old->event && strip.columns == old->columns &&
	    strip.threads.name == old->threads.name && strip.threads.tid == old->threads.tid &&
	    strip.threads.pid == old->threads.pid && strip.threads.by_tid == old->threads.by_tid &&
	    strip.threads.by_pid == old->threads.by_pid)
		return;
	browser->strip = strip;
	browser->wanted.reload = browser->frame.stale = true;
}

static void browser__draw(struct screen *frame, struct area *area)
{
	struct browser *browser = browser__of(frame);
	struct header header = browser->header;

	header.shows_wall = wall_screen__find(frame->display);
	header.nr_events = browser->events.nr;
	if (header.nr_events)
		header.event = &browser->events.items[browser->scope.event];
	browser->final |= browser->complete && !display__page_is_behind(frame->display);
	header.status.ended &= browser->final || header.frozen || header.range.end_ns;
	browser__fit_strip(browser, area->width, header.shows_wall);
	header__draw(&header, area);
}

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

static int browser__key(struct screen *frame, int key)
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

static const struct screen_ops browser_ops = {
	.help = browser_help,
	.draw = browser__draw,
	.key = browser__key,
	.prepare = browser__prepare,
	.work = browser__work,
	.publish = browser__publish,
};

/* Asks for a refresh if one is due. Returns the nanoseconds until the next, or NEVER. */
static u64 browser__schedule(struct browser *browser)
{
	u64 now = clock__now();

	if (browser->next_refresh == NEVER)
		return NEVER;
	if (now < browser->next_refresh && !browser->header.status.ended)
		return browser->next_refresh - now;
	browser->next_refresh = NEVER;
	browser->wanted.refresh = true;
	browser->frame.stale = true;
	return NEVER;
}

static int browser__loop(struct browser *browser, struct error *err)
{
	enum {
		STOP,
		ENDED,
		NR_WATCHED
	};
	struct pollfd watch[NR_WATCHED] = {
		[STOP] = { .fd = browser->options->stop_fd, .events = POLLIN },
		[ENDED] = { .fd = session__ended_fd(browser->session), .events = POLLIN },
	};
	struct session_status *status = &browser->header.status;
	u64 duration = browser->options->duration_ns;
	int ret;

	do {
		u64 wait;

		*status = session__status(browser->session);
		wait = browser__schedule(browser);
		if (status->live && duration) {
			if (status->ended || extent__duration(&status->extent) >= duration)
				return BROWSER_CUT_SHORT;
			wait = min(wait, duration - extent__duration(&status->extent));
		}
		if (status->ended)
			watch[ENDED].fd = -1;
		else
			wait = min(wait, (u64)HEADER_DELAY_NS);
		ret = display__step(browser->frame.display, watch, NR_WATCHED,
				    min(wait / NSEC_PER_MSEC + 1, (u64)INT_MAX), err);
	} while (ret > 0 && !watch[STOP].revents);
	return ret > 0 && status->live ? BROWSER_CUT_SHORT : min(ret, 0);
}

int browser__check_terminal(struct error *err)
{
	return terminal__check(err);
}

int browser__run(struct session *session, const struct browser_options *options, struct error *err)
{
	const struct table_settings settings = {
		.percent_limit = options->percent_limit,
		.entries = options->entries,
		.hierarchy = options->hierarchy,
		.show_samples = options->show_samples,
		.show_period = options->show_period,
	};
	struct browser browser = {
		.frame.ops = &browser_ops,
		.options = options,
		.session = session,
		.scope.event = options->event,
		.header = { .scope = &browser.scope,
			    .notes = options->notes,
			    .zero = options->zero },
		.next.feed = { .session = session,
			       .notes = options->notes,
			       .stack_memory = options->stack_memory,
			       .annotation = options->annotation },
	};
	struct display *display = display__open(&browser.frame, options->shared_terminal, err);
	int ret;

	if (!display)
		return error__code(err);
	ret = display__push(display,
			    table_screen__new(&browser.next.feed, &browser.scope, &settings));
	ret = ret < 0 ? error__nomem(err) : browser__loop(&browser, err);
	display__close(display);
	wall_view__exit(&browser.wall);
	feed__exit(&browser.next.feed);
	free(browser.load);
	free(browser.next.load);
	array__exit(&browser.events);
	array__exit(&browser.next.events);
	return ret;
}
