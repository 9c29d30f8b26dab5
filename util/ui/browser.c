// SPDX-License-Identifier: GPL-2.0
/* The frame around the screens: it times the refreshes, takes in their results and draws the header. */
#include "util/ui/browser.h"

#include <limits.h>
#include <linux/kernel.h>

#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/ui/browser-frame.h"
#include "util/ui/strip.h"
#include "util/ui/terminal.h"
#include "util/ui/text-screen.h"

/* The first refreshes come sooner than the delay, starting with this. */
#define FIRST_DELAY_NS (250 * NSEC_PER_MSEC)
/* Losses and notes show this soon, however rare the refreshes. */
#define HEADER_DELAY_NS NSEC_PER_SEC
#define NEVER UINT64_MAX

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
