// SPDX-License-Identifier: GPL-2.0
/* One function's source and instructions, with percentages that follow each refresh. */
#include <linux/kernel.h>

#include "util/ui/listing.h"
#include "util/ui/screens.h"

struct annotate_screen {
	struct screen screen;
	const struct feed *feed;
	const struct scope *scope;
	const struct frame *frame;
	struct annotation *annotation;
	float *percents;
	struct listing listing;
	bool published;
	bool find_hottest; /* once the height is known */
	char search[ANSWER_MAX];
	/* The worker's. */
	struct {
		u32 event;
		bool hide_source;
		struct annotation *annotation; /* NULL while the published one will do */
		float *percents;
	} next;
};

static const struct key_help annotate_help[] = {
	{ "Up Down", NULL, "Move; also PgUp, PgDn, Space, Home and End" },
	{ "H", "hottest", "Go to the hottest instruction" },
	{ "Tab Shift-Tab", "next hot", "Go through the instructions from hot to cold, or back" },
	{ "Enter", "follow jump", "Go to the target of this jump" },
	{ "s", "source", "Hide or show the source" },
	{ "/ n", "search", "Search, and search again" },
	{},
};

static struct annotate_screen *annotate_screen__of(struct screen *screen)
{
	return container_of(screen, struct annotate_screen, screen);
}

static int annotate_screen__prepare(struct screen *screen)
{
	struct annotate_screen *page = annotate_screen__of(screen);

	page->next.event = page->scope->event;
	page->next.hide_source = page->listing.hide_source;
	return 0;
}

static int annotate_screen__weigh(struct annotate_screen *page, const struct hists_hits *hits)
{
	const struct annotation *annotation = page->annotation;

	if (hits->nr && (!annotation || annotation->no_code)) {
		page->next.annotation = annotation__new(hits, &page->feed->annotation);
		annotation = page->next.annotation;
		if (!annotation)
			return -ENOMEM;
	}
	if (!annotation)
		return 0;
	page->next.percents = annotation__weigh(annotation, hits);
	return page->next.percents ? 0 : -ENOMEM;
}

static int annotate_screen__work(struct screen *screen, struct error *err)
{
	struct annotate_screen *page = annotate_screen__of(screen);
	struct hists_hits *hits;
	int ret;

	hits = hists__hits(page->feed->hists, page->next.event, page->frame);
	if (!hits)
		return error__nomem(err);
	ret = annotate_screen__weigh(page, hits);
	hists_hits__delete(hits);
	return ret ? error__nomem(err) : 0;
}

static int annotate_screen__replace(struct annotate_screen *page, struct annotation *annotation)
{
	ssize_t index = listing__selected(&page->listing);

	if (index >= 0)
		index = annotation__find(annotation, page->annotation->lines.items[index].addr);
	annotation__delete(page->annotation);
	page->annotation = annotation;
	page->listing.annotation = annotation;
	if (listing__lay_out(&page->listing))
		return -ENOMEM;
	if (index >= 0)
		listing__select(&page->listing, index);
	page->find_hottest = index < 0;
	return 0;
}

static int annotate_screen__publish(struct screen *screen)
{
	struct annotate_screen *page = annotate_screen__of(screen);
	struct annotation *annotation = page->next.annotation;

	free(page->percents);
	page->percents = page->next.percents;
	page->listing.percents = page->percents;
	page->next.percents = NULL;
	page->next.annotation = NULL;
	page->published = true;
	return annotation ? annotate_screen__replace(page, annotation) : 0;
}

static void annotate_screen__draw_title(const struct annotate_screen *page, struct pen *pen)
{
	pen__printf(pen, STYLE_HEADING, "Percent %s  %s", glyph("│", "|"), page->frame->function);
	if (page->frame->dso)
		pen__printf(pen, STYLE_PLAIN, " in %s", page->frame->dso);
}

static int annotate_screen__save(struct screen *screen, FILE *out)
{
	struct annotate_screen *page = annotate_screen__of(screen);
	struct listing listing = {
		.annotation = page->annotation,
		.percents = page->percents,
		.hide_source = page->next.hide_source,
	};
	struct pen pen = pen__for_file(out);
	int ret = listing__lay_out(&listing);

	annotate_screen__draw_title(page, &pen);
	putc('\n', out);
	listing__write(&listing, out);
	listing__exit(&listing);
	return ret;
}

static void annotate_screen__go(struct annotate_screen *page, ssize_t index)
{
	if (index >= 0)
		listing__select(&page->listing, index);
}

static void annotate_screen__draw(struct screen *screen, struct area *area)
{
	struct annotate_screen *page = annotate_screen__of(screen);
	struct pen pen = area__take_top(area);

	annotate_screen__draw_title(page, &pen);
	if (!page->annotation || page->annotation->no_code)
		pen = area__take_top(area);
	if (!page->published)
		pen__text(&pen, STYLE_FAINT, "Disassembling...");
	else if (!page->annotation)
		pen__text(&pen, STYLE_NOTICE, "No sample fell in this function's own code.");
	else if (page->annotation->no_code)
		pen__printf(&pen, STYLE_NOTICE, "No disassembly: %s.", page->annotation->no_code);

	if (page->find_hottest) {
		page->listing.list.height = max(area->height, 1);
		annotate_screen__go(page, listing__next_hot(&page->listing, -1, 1));
		page->find_hottest = false;
	}
	listing__draw(&page->listing, area);
}

static int annotate_screen__search(struct annotate_screen *page, bool again)
{
	if (page->search[0] && !listing__search(&page->listing, page->search, again))
		return display__say(page->screen.display, "No line has '%s'", page->search);
	return 1;
}

static void set_search(struct screen *screen, const char *answer)
{
	struct annotate_screen *page = annotate_screen__of(screen);

	snprintf(page->search, sizeof(page->search), "%s", answer);
	annotate_screen__search(page, false);
}

static int annotate_screen__key(struct screen *screen, int key)
{
	struct annotate_screen *page = annotate_screen__of(screen);
	struct listing *listing = &page->listing;
	ssize_t index = listing__selected(listing);

	switch (key) {
	case 'H':
		annotate_screen__go(page, listing__next_hot(listing, -1, 1));
		return 1;
	case K_TAB:
	case K_UNTAB:
		annotate_screen__go(page, listing__next_hot(listing, index, key == K_TAB ? 1 : -1));
		return 1;
	case K_ENTER:
		if (index < 0 || page->annotation->lines.items[index].target < 0)
			return display__say(screen->display, "This is no jump within the function");
		annotate_screen__go(page, page->annotation->lines.items[index].target);
		return 1;
	case 's':
		listing->hide_source = !listing->hide_source;
		if (listing__lay_out(listing))
			return -ENOMEM;
		annotate_screen__go(page, index);
		return 1;
	case '/':
		return display__ask(screen->display, "Search", page->search, set_search);
	case 'n':
		return annotate_screen__search(page, true);
	default:
		return list__key(&listing->list, key);
	}
}

static void annotate_screen__release(struct screen *screen)
{
	struct annotate_screen *page = annotate_screen__of(screen);

	listing__exit(&page->listing);
	annotation__delete(page->annotation);
	annotation__delete(page->next.annotation);
	free(page->percents);
	free(page->next.percents);
	free(page);
}

static const struct screen_ops annotate_screen_ops = {
	.title = "Keys of the annotation",
	.help = annotate_help,
	.draw = annotate_screen__draw,
	.key = annotate_screen__key,
	.prepare = annotate_screen__prepare,
	.work = annotate_screen__work,
	.publish = annotate_screen__publish,
	.save = annotate_screen__save,
	.release = annotate_screen__release,
};

int annotate_screen__open(struct display *display, const struct feed *feed,
			  const struct scope *scope, const struct frame *frame)
{
	struct annotate_screen *page;

	if (!frame || frame->flags & FRAME_MARKER)
		return display__say(display, "No symbol is selected");
	if (frame->flags & FRAME_UNKNOWN)
		return display__say(display, "These addresses have no symbol to annotate");
	page = calloc(1, sizeof(*page));
	if (!page)
		return -ENOMEM;
	page->screen.ops = &annotate_screen_ops;
	page->feed = feed;
	page->scope = scope;
	page->frame = frame;
	page->listing.hide_source = feed->annotation.hide_source;
	return display__push(display, &page->screen);
}
