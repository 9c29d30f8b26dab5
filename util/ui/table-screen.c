// SPDX-License-Identifier: GPL-2.0
/* The browser's first screen: rows, and the call trees that open below them. */
#include <limits.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/ui/menu.h"
#include "util/ui/screens.h"
#include "util/ui/table-lines.h"

struct table_screen {
	struct screen screen;
	const struct feed *feed;
	struct scope *scope;
	struct table_settings settings;
	struct table *table;
	struct outline outline;
	struct table_columns columns;
	/* The worker's. */
	struct {
		struct table_request request;
		struct outline outline;
		struct table *table;
	} next;
};

static const struct key_help table_help[] = {
	{ "Up Down", NULL, "Move; also PgUp, PgDn, Space, Home and End" },
	{ "Left Right", NULL, "Scroll sideways" },
	{ "Enter +", "expand", "Expand or collapse one level of callers and callees" },
	{ "e", NULL, "Expand or collapse all levels of this line" },
	{ "E C", NULL, "Expand all, collapse all" },
	{ "a", "annotate", "Annotate this symbol: source and instructions" },
	{ "g", "flame", "Flame graph" },
	{ "w", "wall", "Wall time: where each thread ran and waited" },
	{ "[ ]", "time", "Pause, and step back or forward in time" },
	{ "/", "filter", "Filter by symbol name" },
	{ "t d k", NULL, "Zoom into this thread, this object or the kernel, or out again" },
	{ "Esc", NULL, "Undo the filter or a zoom" },
	{ "H", NULL, "Hierarchy: one level for each sort key" },
	{ "o", NULL, "Order the rows by Self, or by Children" },
	{ "M", NULL, "Merge the rows of all threads, or part them again" },
	{ "L", NULL, "Change the percent limit" },
	{ "m", "menu", "Menu for this line" },
	{},
};

static struct table_screen *table_screen__of(struct screen *screen)
{
	return container_of(screen, struct table_screen, screen);
}

static int table_screen__lay_out(struct table_screen *page)
{
	int ret = page->table ? table__lay_out(page->table, &page->outline) : 0;

	if (ret > 0)
		page->screen.stale = true;
	return min(ret, 0);
}

static int table_screen__prepare(struct screen *screen)
{
	struct table_screen *page = table_screen__of(screen);

	page->next.request = (struct table_request){
		.scope = *page->scope,
		.settings = page->settings,
		.folds = &page->next.outline.folds,
		.unwanted = &screen->unwanted,
	};
	return folds__copy(&page->next.outline.folds, &page->outline.folds);
}

static int table_screen__work(struct screen *screen, struct error *err)
{
	struct table_screen *page = table_screen__of(screen);

	page->next.table = table__new(page->feed, &page->next.request);
	return page->next.table ? 0 : error__nomem(err);
}

static int table_screen__publish(struct screen *screen)
{
	struct table_screen *page = table_screen__of(screen);

	table__delete(page->table);
	page->table = page->next.table;
	page->next.table = NULL;
	return table_screen__lay_out(page);
}

static int table_screen__save(struct screen *screen, FILE *out)
{
	struct table_screen *page = table_screen__of(screen);
	struct table_columns columns = table__columns(page->table, INT_MAX);
	struct pen pen = pen__for_file(out);

	if (table__lay_out(page->table, &page->next.outline) < 0)
		return -ENOMEM;
	table_columns__draw_headings(&columns, &pen);
	pen__end_line(&pen);
	array__for_each(line, &page->next.outline.lines) {
		table_columns__draw_line(&columns, line, &pen);
		pen__end_line(&pen);
	}
	array__exit(&page->next.outline.lines);
	return 0;
}

static void draw_line(void *arg, size_t index, struct pen *pen)
{
	const struct table_screen *page = arg;

	table_columns__draw_line(&page->columns, &page->outline.lines.items[index], pen);
}

static void table_screen__draw(struct screen *screen, struct area *area)
{
	struct table_screen *page = table_screen__of(screen);
	struct pen pen = area->height > 1 ? area__take_top(area) : (struct pen){};

	if (!page->table || !page->table->entries.nr) {
		pen = area__take_top(area);
		pen__text(&pen, STYLE_FAINT,
			  page->table && page->table->has_samples ?
				  "  No rows match. Esc zooms out, and L sets the percent limit." :
				  "  No samples.");
		return;
	}
	page->columns = table__columns(page->table, area->width);
	pen.x = -page->outline.list.shift;
	table_columns__draw_headings(&page->columns, &pen);
	list__draw(&page->outline.list, area, draw_line, page);
}

/* What the selected line tells of. Each is NULL if it has no one such thing. */
struct subject {
	const struct outline_line *line;
	const struct origin *thread;
	const char *dso;
	const struct frame *function;
};

static struct subject table_screen__subject(const struct table_screen *page)
{
	struct subject subject = { .line = outline__selected(&page->outline) };
	const struct table_entry *entry;
	struct sort_order keys;

	if (!subject.line)
		return subject;
	entry = subject.line->row;
	keys = page->table->sort;
	if (page->table->settings.hierarchy)
		keys.nr = entry->level + 1;

	if (origin__is_thread(&entry->row.origin) &&
	    (sort_order__has(&keys, SORT_COMM) || sort_order__has(&keys, SORT_PID) ||
	     sort_order__has(&keys, SORT_TID)))
		subject.thread = &entry->row.origin;
	subject.function = outline_line__frame(subject.line);
	if (!subject.function &&
	    (sort_order__has(&keys, SORT_SYM) || sort_order__has(&keys, SORT_SYMOFF)))
		subject.function = entry->row.frame;
	if (subject.function)
		subject.dso = subject.function->dso;
	else if (sort_order__has(&keys, SORT_DSO) && entry->row.frame)
		subject.dso = entry->row.frame->dso;
	return subject;
}

static bool table_screen__tells_objects(const struct table_screen *page)
{
	return page->table && (sort_order__has(&page->table->sort, SORT_DSO) ||
			       sort_order__has(&page->table->sort, SORT_SYM));
}

static int table_screen__zoom(struct table_screen *page, int key)
{
	struct subject subject = table_screen__subject(page);
	struct display *display = page->screen.display;
	struct scope *scope = page->scope;

	if (key == 't') {
		if (!scope->by_thread && !subject.thread)
			return display__say(
				display,
				page->settings.merged ?
					"The threads are merged: press M first" :
					"No thread on this line: sort by comm, pid or tid");
		scope->by_thread = !scope->by_thread;
		if (scope->by_thread)
			scope->thread = *subject.thread;
	} else if (scope->kernel || (key == 'd' && scope->dso)) {
		scope->kernel = false;
		scope->dso = NULL;
	} else if (!table_screen__tells_objects(page) || (key == 'd' && !subject.dso)) {
		return display__say(display, "No object on this line: sort by dso or sym");
	} else {
		scope->kernel = key == 'k';
		scope->dso = key == 'd' ? subject.dso : NULL;
	}
	outline__follow(&page->outline, key != 'k' || !scope->kernel);
	page->screen.stale = true;
	return 1;
}

static int table_screen__open_menu(struct table_screen *page)
{
	struct subject subject = table_screen__subject(page);
	const struct scope *scope = page->scope;
	struct screen *menu = menu__new();

	if (subject.function)
		menu__add(menu, 'a', "Annotate %s", subject.function->function);
	if (subject.line && subject.line->foldable)
		menu__add(menu, 'e', "%s all levels",
			  subject.line->fold.open ? "Collapse" : "Expand");
	if (scope->by_thread)
		menu__add(menu, 't', "Zoom out of the thread");
	else if (subject.thread)
		menu__add(menu, 't', "Zoom into thread %s", subject.thread->name ?: "");
	if (scope->dso)
		menu__add(menu, 'd', "Zoom out of %s", scope->dso);
	else if (subject.dso && !scope->kernel && table_screen__tells_objects(page))
		menu__add(menu, 'd', "Zoom into %s", subject.dso);
	if (table_screen__tells_objects(page))
		menu__add(menu, 'k', "Zoom %s the kernel", scope->kernel ? "out of" : "into");
	menu__add(menu, 'g', "Flame graph");
	menu__add(menu, 'P', "Save the view");
	outline__follow(&page->outline, true);
	return display__push(page->screen.display, menu);
}

static void set_filter(struct screen *screen, const char *answer)
{
	struct table_screen *page = table_screen__of(screen);

	snprintf(page->scope->text, sizeof(page->scope->text), "%s", answer);
	outline__follow(&page->outline, false);
	screen->stale = true;
}

static void set_percent_limit(struct screen *screen, const char *answer)
{
	struct table_screen *page = table_screen__of(screen);
	char *end;
	double limit = strtod(answer, &end);

	if (!strchr("%", *end) || !(limit >= 0 && limit <= 100)) {
		display__say(screen->display, "The percent limit is a number from 0 to 100");
		return;
	}
	page->settings.percent_limit = limit;
	screen->stale = true;
}

static int table_screen__rearrange(struct table_screen *page, int key)
{
	struct display *display = page->screen.display;
	const struct table *table = page->table;

	if (key == 'M' && (!table || !table->sort.nr))
		return display__say(display, "There are no rows yet");
	if (key == 'o' && table && table->sort.nr && !table->has_children)
		return display__say(display,
				    "These rows have no Children, and are in order of Self");
	if (key == 'M' && !sort_order__merged(&table->sort).nr)
		return display__say(display, "No column would be left: sort by dso or sym too");
	page->settings.by_self ^= key == 'o';
	page->settings.merged ^= key == 'M';
	outline__follow(&page->outline, false);
	page->screen.stale = true;
	return 1;
}

static int table_screen__key(struct screen *screen, int key)
{
	struct table_screen *page = table_screen__of(screen);
	int ret = outline__key(&page->outline, key);
	struct display *display = screen->display;
	char limit[32];

	if (ret == OUTLINE_FOLDED)
		return table_screen__lay_out(page) ?: 1;
	if (ret)
		return ret;

	switch (key) {
	case K_ENTER:
		if (!outline__selected(&page->outline))
			return display__say(display, "There is no row to open");
		return table_screen__open_menu(page);
	case 'm':
		return table_screen__open_menu(page);
	case '+':
	case 'e':
		if (page->table && !page->table->has_callchains)
			return display__say(
				display,
				"There are no call chains: record or watch with -g to get them");
		return 1;
	case 'a':
		outline__follow(&page->outline, true);
		return annotate_screen__open(display, page->feed, page->scope,
					     table_screen__subject(page).function);
	case 'g':
		return display__push(display, flame_screen__new(page->feed, page->scope));
	case 't':
	case 'd':
	case 'k':
		return table_screen__zoom(page, key);
	case K_ESC:
	case K_LEFT:
		screen->stale = true;
		return scope__widen(page->scope);
	case '/':
		return display__ask(display, "Symbol to show", page->scope->text, set_filter);
	case 'L':
		snprintf(limit, sizeof(limit), "%g", page->settings.percent_limit);
		return display__ask(display, "Percent limit", limit, set_percent_limit);
	case 'o':
	case 'M':
		return table_screen__rearrange(page, key);
	case 'H':
		page->settings.hierarchy = !page->settings.hierarchy;
		screen->stale = true;
		return 1;
	default:
		return 0;
	}
}

static void table_screen__release(struct screen *screen)
{
	struct table_screen *page = table_screen__of(screen);

	table__delete(page->table);
	table__delete(page->next.table);
	outline__exit(&page->outline);
	outline__exit(&page->next.outline);
	free(page);
}

static const struct screen_ops table_screen_ops = {
	.title = "Keys of the table",
	.help = table_help,
	.draw = table_screen__draw,
	.key = table_screen__key,
	.prepare = table_screen__prepare,
	.work = table_screen__work,
	.publish = table_screen__publish,
	.save = table_screen__save,
	.release = table_screen__release,
};

struct screen *table_screen__new(const struct feed *feed, struct scope *scope,
				 const struct table_settings *settings)
{
	struct table_screen *page = calloc(1, sizeof(*page));

	if (!page)
		return NULL;
	page->screen.ops = &table_screen_ops;
	page->feed = feed;
	page->scope = scope;
	page->settings = *settings;
	return &page->screen;
}
