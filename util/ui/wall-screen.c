// SPDX-License-Identifier: GPL-2.0
/* The wall-time view: a stacked bar for each thread, which opens into its states. */
#include <linux/kernel.h>

#include "util/ui/wall-screens.h"

#define SAVED_WIDTH 100
/* A lower page does without the legend. */
#define LEGEND_MIN_HEIGHT 4

struct wall_screen {
	struct screen screen;
	const struct feed *feed;
	struct wall_view *view;
	int width;
	struct wall_view next; /* the worker's */
};

static const struct key_help wall_help[] = {
	{ "Up Down", NULL, "Move; also PgUp, PgDn, Space, Home and End" },
	{ "Enter +", "open",
	  "Open a thread into its states, or a state into its wakers and stacks" },
	{ "E C", NULL, "Expand all, with the selected state; or collapse all" },
	{ "s", "sort", "Sort by the time in the next state" },
	{ "t", "group", "A row for each thread, name or process" },
	{ "/", "filter", "Filter by name; Esc undoes it" },
	{ "[ ]", "time", "Pause, and step back or forward in time" },
	{ "w", "CPU", "Back to the CPU view, while the tracing goes on" },
	{ "x", "stop", "Stop the tracing, which slows the target, and go back" },
	{},
};

static struct wall_screen *wall_screen__of(struct screen *screen)
{
	return container_of(screen, struct wall_screen, screen);
}

static int wall_screen__prepare(struct screen *screen)
{
	struct wall_screen *page = wall_screen__of(screen);

	page->next.choice = page->view->choice;
	return folds__copy(&page->next.outline.folds, &page->view->outline.folds);
}

static int wall_screen__work(struct screen *screen, struct error *err)
{
	struct wall_screen *page = wall_screen__of(screen);

	if (!page->feed->summary)
		return 0;
	page->next.rows = wall_choice__rows(&page->next.choice, page->feed->summary);
	return page->next.rows ? 0 : error__nomem(err);
}

static int wall_screen__publish(struct screen *screen)
{
	struct wall_screen *page = wall_screen__of(screen);

	thread_summary__delete(page->view->rows);
	page->view->rows = page->next.rows;
	page->next.rows = NULL;
	return wall_view__lay_out(page->view);
}

static int wall_screen__save(struct screen *screen, FILE *out)
{
	struct wall_screen *page = wall_screen__of(screen);
	struct wall_view *view = &page->next;
	struct pen pen = pen__for_file(out);
	struct error err;

	if (wall_screen__work(screen, &err) || wall_view__lay_out(view))
		return -ENOMEM;
	wall_view__draw_legend(&pen);
	pen__end_line(&pen);
	wall_view__draw_headings(view, &pen);
	pen__end_line(&pen);
	array__for_each(line, &view->outline.lines) {
		wall_view__draw_line(view, line, SAVED_WIDTH, &pen);
		pen__end_line(&pen);
	}
	wall_view__exit(view);
	return 0;
}

static void draw_line(void *arg, size_t index, struct pen *pen)
{
	const struct wall_screen *page = arg;

	wall_view__draw_line(page->view, &page->view->outline.lines.items[index], page->width, pen);
}

static void wall_screen__draw(struct screen *screen, struct area *area)
{
	struct wall_screen *page = wall_screen__of(screen);
	struct wall_view *view = page->view;
	struct pen pen;

	if (area->height >= LEGEND_MIN_HEIGHT) {
		pen = area__take_top(area);
		wall_view__draw_legend(&pen);
	}
	pen = area__take_top(area);
	if (!view->rows) {
		pen__text(&pen, STYLE_FAINT, "  Reading scheduler events...");
		return;
	}
	if (!view->rows->rows.nr) {
		pen__text(&pen, STYLE_FAINT, "  No thread was traced in this time.");
		return;
	}
	if (view->choice.text[0]) {
		struct pen filter = area__take_bottom(area);

		pen__printf(&filter, STYLE_NOTICE, "Filter: %s", view->choice.text);
	}
	pen.x = -view->outline.list.shift;
	wall_view__draw_headings(view, &pen);
	page->width = area->width;
	list__draw(&view->outline.list, area, draw_line, page);
}

static int wall_screen__open_state(struct wall_screen *page)
{
	const struct outline_line *line = outline__selected(&page->view->outline);
	struct display *display = page->screen.display;
	int state = line ? wall_line__state(line) : -1;

	switch (state) {
	case -1:
		return 1;
	case THREAD_RUNNING:
		return display__say(display,
				    "The CPU view has the stacks of running time: press w");
	case THREAD_UNKNOWN:
		return display__say(display,
				    "The events do not tell what it did then; see the notes");
	case THREAD_SYSCALL:
		return display__say(display,
				    "For their stacks, use: perf xtop summary --profile syscall");
	default:
		return display__push(display,
				     waits_screen__new(page->feed, page->view->choice.grouping,
						       line->row, state));
	}
}

/* After a change of order or of rows, the selection starts from the top. */
static int wall_screen__start_over(struct wall_screen *page)
{
	outline__follow(&page->view->outline, false);
	page->screen.stale = true;
	return 1;
}

static void set_filter(struct screen *screen, const char *answer)
{
	struct wall_screen *page = wall_screen__of(screen);

	snprintf(page->view->choice.text, sizeof(page->view->choice.text), "%s", answer);
	wall_screen__start_over(page);
}

static int wall_screen__key(struct screen *screen, int key)
{
	struct wall_screen *page = wall_screen__of(screen);
	struct wall_choice *choice = &page->view->choice;
	int ret = outline__key(&page->view->outline, key);

	if (ret == OUTLINE_FOLDED)
		return wall_view__lay_out(page->view) ?:
			       key == 'E'	      ? wall_screen__open_state(page) :
							1;
	if (ret)
		return ret;

	switch (key) {
	case K_ENTER:
	case '+':
	case 'e':
		return wall_screen__open_state(page);
	case 's':
		choice->order = (choice->order + 1) % NR_THREAD_STATES;
		return wall_screen__start_over(page);
	case 't':
		choice->grouping = (choice->grouping + 1) % (THREADS_BY_PROCESS + 1);
		return wall_screen__start_over(page);
	case '/':
		return display__ask(screen->display, "Name to show", choice->text, set_filter);
	case K_ESC:
		if (!choice->text[0])
			return 0;
		choice->text[0] = '\0';
		return wall_view__lay_out(page->view) ?: 1;
	default:
		return 0;
	}
}

static void wall_screen__release(struct screen *screen)
{
	struct wall_screen *page = wall_screen__of(screen);

	wall_view__exit(&page->next);
	free(page);
}

static const struct screen_ops wall_screen_ops = {
	.title = "Keys of the wall-time view",
	.help = wall_help,
	.draw = wall_screen__draw,
	.key = wall_screen__key,
	.prepare = wall_screen__prepare,
	.work = wall_screen__work,
	.publish = wall_screen__publish,
	.save = wall_screen__save,
	.release = wall_screen__release,
};

struct screen *wall_screen__new(const struct feed *feed, struct wall_view *view)
{
	struct wall_screen *page = calloc(1, sizeof(*page));

	if (!page)
		return NULL;
	page->screen.ops = &wall_screen_ops;
	page->feed = feed;
	page->view = view;
	return &page->screen;
}

struct screen *wall_screen__find(const struct display *display)
{
	return display__find(display, &wall_screen_ops);
}
