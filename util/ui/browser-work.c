// SPDX-License-Identifier: GPL-2.0
/* What the browser's worker asks of the session for each refresh. */
#include "util/base/percent.h"
#include "util/ui/browser-frame.h"

int browser__prepare(struct screen *frame)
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

int browser__work(struct screen *frame, struct error *err)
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
