// SPDX-License-Identifier: GPL-2.0
/* The flame graph of the samples that the zooms admit. */
#include <linux/kernel.h>

#include "util/ui/flame.h"
#include "util/ui/screens.h"

struct flame_screen {
	struct screen screen;
	const struct feed *feed;
	struct scope *scope;
	struct flame flame;
	/* The worker's. */
	struct {
		struct scope scope;
		double min_share;
		struct calltree *tree;
	} next;
};

static const struct key_help flame_help[] = {
	{ "Arrows", "move", "Move to the caller, the heaviest callee or a neighbour" },
	{ "PgUp PgDn", NULL, "Move by a page; Home and End go to the root and the tip" },
	{ "Enter", "zoom", "Zoom into this frame" },
	{ "Esc", "unzoom", "Zoom out" },
	{ "/", "find", "Highlight symbols by name" },
	{ "a", "annotate", "Annotate this symbol" },
	{ "g", NULL, "Back to the table" },
	{},
};

static struct flame_screen *flame_screen__of(struct screen *screen)
{
	return container_of(screen, struct flame_screen, screen);
}

static int flame_screen__prepare(struct screen *screen)
{
	struct flame_screen *page = flame_screen__of(screen);

	page->next.scope = *page->scope;
	page->next.min_share = flame__min_share(&page->flame);
	return 0;
}

static bool is_in_scope(const struct profile *profile, const struct profile_sample *sample,
			void *scope)
{
	const struct frame *leaf = sample->depth ?
					   frames__at(profile__frames(profile), sample->frames[0]) :
					   NULL;

	return scope__admits(scope, profile__origin(profile, sample->origin), leaf);
}

static int flame_screen__work(struct screen *screen, struct error *err)
{
	struct flame_screen *page = flame_screen__of(screen);
	struct scope *scope = &page->next.scope;
	struct hists *hists;

	if (!feed__view(page->feed, scope->event))
		return 0;
	hists = page->feed->hists;
	page->next.tree = calltree__of_profile(hists__profile(hists, scope->event),
					       page->next.min_share, is_in_scope, scope);
	return page->next.tree ? 0 : error__nomem(err);
}

static int flame_screen__publish(struct screen *screen)
{
	struct flame_screen *page = flame_screen__of(screen);
	struct calltree *tree = page->next.tree;

	page->next.tree = NULL;
	return flame__set_tree(&page->flame, tree);
}

static void flame_screen__draw(struct screen *screen, struct area *area)
{
	struct flame_screen *page = flame_screen__of(screen);

	if (!page->flame.tree) {
		struct pen pen = area__take_top(area);

		pen__text(&pen, STYLE_FAINT, "Reading the stacks...");
	}
	flame__draw(&page->flame, area);
}

static void set_highlight(struct screen *screen, const char *answer)
{
	struct scope *scope = flame_screen__of(screen)->scope;

	snprintf(scope->text, sizeof(scope->text), "%s", answer);
	screen->below->stale = true;
}

static int flame_screen__key(struct screen *screen, int key)
{
	struct flame_screen *page = flame_screen__of(screen);
	struct display *display = screen->display;
	size_t zoom = page->flame.zoom;
	int ret;

	switch (key) {
	case 'a':
		return annotate_screen__open(display, page->feed, page->scope,
					     flame__selected(&page->flame));
	case '/':
		return display__ask(display, "Symbol to highlight", page->scope->text,
				    set_highlight);
	case 'g':
		display__pop(display);
		return 1;
	default:
		ret = flame__key(&page->flame, key);
		screen->stale |= page->flame.zoom != zoom;
		return ret;
	}
}

static void flame_screen__release(struct screen *screen)
{
	struct flame_screen *page = flame_screen__of(screen);

	flame__exit(&page->flame);
	if (page->next.tree)
		calltree__delete(page->next.tree);
	free(page);
}

static const struct screen_ops flame_screen_ops = {
	.title = "Keys of the flame graph",
	.help = flame_help,
	.draw = flame_screen__draw,
	.key = flame_screen__key,
	.prepare = flame_screen__prepare,
	.work = flame_screen__work,
	.publish = flame_screen__publish,
	.release = flame_screen__release,
};

struct screen *flame_screen__new(const struct feed *feed, struct scope *scope)
{
	struct flame_screen *page = calloc(1, sizeof(*page));

	if (!page)
		return NULL;
	page->screen.ops = &flame_screen_ops;
	page->feed = feed;
	page->scope = scope;
	page->flame.highlight = scope->text;
	return &page->screen;
}
