// SPDX-License-Identifier: GPL-2.0
/* One row's waits of one kind: who ended them, and where they began. */
#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/percent.h"
#include "util/base/text.h"
#include "util/sched/summary-writer.h"
#include "util/ui/flame.h"
#include "util/ui/wall-screens.h"

/* With more wakers than this, they come after the stacks, lest they push those off the screen. */
#define FEW_WAKERS 6

struct waits {
	struct thread_summary *rows;
	const struct thread_row *row; /* NULL if it had no time in this stretch */
	struct calltree *tree;
};

struct waits_screen {
	struct screen screen;
	const struct feed *feed;
	enum thread_grouping grouping;
	enum thread_state state;
	u64 key;
	struct thread_id id;
	/* Folds and zooms know a frame by its address, so one table serves all refreshes. */
	struct frames *frames;
	struct waits waits; /* its tree belongs to the flame */
	struct outline outline;
	struct flame flame;
	bool as_flame;
	/* The worker's. */
	struct {
		double min_share;
		struct waits waits;
		struct outline outline;
	} next;
};

static const struct key_help waits_help[] = {
	{ "Arrows", NULL, "Move; also PgUp, PgDn, Home and End" },
	{ "Enter", "expand", "Expand or collapse one level; in the flame graph, zoom" },
	{ "e", NULL, "Expand or collapse all levels of this line" },
	{ "E C", NULL, "Expand all, collapse all" },
	{ "g", "flame", "Show the stacks as a flame graph, or as a list again" },
	{ "w", "CPU", "Back to the CPU view" },
	{},
};

static struct waits_screen *waits_screen__of(struct screen *screen)
{
	return container_of(screen, struct waits_screen, screen);
}

static int waits_screen__prepare(struct screen *screen)
{
	struct waits_screen *page = waits_screen__of(screen);

	page->next.min_share = flame__min_share(&page->flame);
	return folds__copy(&page->next.outline.folds, &page->outline.folds);
}

static struct calltree *waits_screen__tree(struct waits_screen *page, const struct thread_row *row)
{
	const struct profile_request request = { thread_choice__of_row(row),
						 page->feed->stack_memory };
	struct profile *stacks = excerpt__wait_profile(&page->feed->wall, 1U << page->state,
						       thread_state__name(page->state), &request);
	struct profile *own = profile__new(PROFILE_WAIT, "", page->frames);
	struct calltree *tree = NULL;

	if (stacks && own && !profile__merge(own, stacks, NULL))
		tree = calltree__of_profile(own, page->next.min_share, NULL, NULL);
	profile__delete(own);
	profile__delete(stacks);
	return tree;
}

static int waits_screen__work(struct screen *screen, struct error *err)
{
	struct waits_screen *page = waits_screen__of(screen);
	struct waits *waits = &page->next.waits;

	if (!page->feed->summary)
		return 0;
	waits->rows = thread_summary__group(page->feed->summary, page->grouping);
	if (!waits->rows)
		return error__nomem(err);
	waits->row = idmap__get(&waits->rows->by_key, page->key);
	if (!waits->row)
		return 0;
	waits->tree = waits_screen__tree(page, waits->row);
	return waits->tree ? 0 : error__nomem(err);
}

static size_t waits_screen__nr_wakers(const struct waits_screen *page)
{
	size_t nr = 0;

	array__for_each(waker, &page->waits.row->wakers)
		nr += waker->state == page->state;
	return nr;
}

static void lay_out_wakers(const struct waits_screen *page, struct outline *outline)
{
	struct outline_line label;

	if (page->state == THREAD_RUNNABLE)
		return;
	if (!waits_screen__nr_wakers(page)) {
		outline__add_label(outline, NULL, "no wake-up was seen", false);
		return;
	}
	label = outline__add_label(outline, NULL, "woken by", true);
	array__for_each(waker, &page->waits.row->wakers)
		if (label.fold.open && waker->state == page->state)
			outline__add_row(outline, &label, hash__u64(waker->who.tid), waker, false);
}

static void lay_out_stacks(const struct waits_screen *page, struct outline *outline)
{
	const struct calltree_node *root = calltree__root(page->waits.tree);
	u64 ns = max(page->waits.row->ns[page->state], root->value);
	struct outline_line label;

	if (!root->nr_children) {
		outline__add_label(outline, NULL, "no stacks were recorded", false);
		return;
	}
	label = outline__add_label(outline, NULL, "stacks", true);
	if (label.fold.open)
		outline__add_tree(outline, &label, root, percent__of(root->value, ns));
}

static int waits_screen__lay_out(const struct waits_screen *page, struct outline *outline)
{
	outline__begin(outline);
	if (page->waits.row && waits_screen__nr_wakers(page) <= FEW_WAKERS) {
		lay_out_wakers(page, outline);
		lay_out_stacks(page, outline);
	} else if (page->waits.row) {
		lay_out_stacks(page, outline);
		lay_out_wakers(page, outline);
	}
	return outline__end(outline);
}

static int waits_screen__publish(struct screen *screen)
{
	struct waits_screen *page = waits_screen__of(screen);

	thread_summary__delete(page->waits.rows);
	page->waits = page->next.waits;
	page->next.waits = (struct waits){};
	return flame__set_tree(&page->flame, page->waits.tree) ?:
		       waits_screen__lay_out(page, &page->outline);
}

static void waits_screen__draw_title(const struct waits_screen *page, struct pen *pen)
{
	const struct thread_row *row = page->waits.row;
	char buf[THREAD_NAME_SIZE];

	pen__text(pen, STYLE_HEADING, thread_id__label(&page->id, buf));
	if (page->id.tid >= 0)
		pen__printf(pen, STYLE_HEADING, " (%d)", page->id.tid);
	pen__printf(pen, STYLE_HEADING, ", %s", thread_state__name(page->state));
	if (!row)
		return;
	pen__printf(pen, STYLE_PLAIN, ": %s, %.1f%% of its wall time",
		    text__duration(row->ns[page->state]).text,
		    percent__of(row->ns[page->state], thread_row__total(row)));
	if (page->state == THREAD_RUNNABLE && row->max_latency_ns)
		pen__printf(pen, STYLE_PLAIN, "; longest %s",
			    text__duration(row->max_latency_ns).text);
}

static void waits_screen__draw_line(const struct waits_screen *page,
				    const struct outline_line *line, struct pen *pen)
{
	const struct thread_waker *waker = line->row;
	char buf[THREAD_NAME_SIZE];
	double percent;

	outline_line__draw(line, pen);
	if (line->kind != OUTLINE_ROW)
		return;
	percent = percent__of(waker->blocked_ns,
			      max(page->waits.row->ns[page->state], waker->blocked_ns));
	pen__printf(pen, style__of_percent(percent), "%.2f%% ", percent);
	pen__text(pen, STYLE_PLAIN, thread_id__label(&waker->who, buf));
	if (waker->who.tid > WAKER_INTERRUPT)
		pen__printf(pen, STYLE_PLAIN, " (%d)", waker->who.tid);
	pen__printf(pen, STYLE_FAINT, ", %" PRIu64 " time%s", waker->count,
		    waker->count == 1 ? "" : "s");
}

static int waits_screen__save(struct screen *screen, FILE *out)
{
	struct waits_screen *page = waits_screen__of(screen);
	struct pen pen = pen__for_file(out);

	if (waits_screen__lay_out(page, &page->next.outline))
		return -ENOMEM;
	waits_screen__draw_title(page, &pen);
	pen__end_line(&pen);
	array__for_each(line, &page->next.outline.lines) {
		waits_screen__draw_line(page, line, &pen);
		pen__end_line(&pen);
	}
	return 0;
}

static void draw_line(void *arg, size_t index, struct pen *pen)
{
	const struct waits_screen *page = arg;

	waits_screen__draw_line(page, &page->outline.lines.items[index], pen);
}

static void waits_screen__draw(struct screen *screen, struct area *area)
{
	struct waits_screen *page = waits_screen__of(screen);
	struct pen pen = area__take_top(area);

	waits_screen__draw_title(page, &pen);
	if (page->as_flame)
		flame__draw(&page->flame, area);
	else
		list__draw(&page->outline.list, area, draw_line, page);
}

static int waits_screen__key(struct screen *screen, int key)
{
	struct waits_screen *page = waits_screen__of(screen);
	size_t zoom = page->flame.zoom;
	int ret;

	if (key == 'g' || (key == 'q' && page->as_flame)) {
		page->as_flame = !page->as_flame;
		return 1;
	}
	if (page->as_flame) {
		ret = flame__key(&page->flame, key);
		screen->stale |= page->flame.zoom != zoom;
		return ret;
	}
	ret = outline__key(&page->outline, key);
	if (ret == OUTLINE_FOLDED)
		return waits_screen__lay_out(page, &page->outline) ?: 1;
	return ret;
}

static void waits_screen__release(struct screen *screen)
{
	struct waits_screen *page = waits_screen__of(screen);

	flame__exit(&page->flame);
	outline__exit(&page->outline);
	outline__exit(&page->next.outline);
	thread_summary__delete(page->waits.rows);
	thread_summary__delete(page->next.waits.rows);
	if (page->next.waits.tree)
		calltree__delete(page->next.waits.tree);
	frames__put(page->frames);
	free(page);
}

static const struct screen_ops waits_screen_ops = {
	.title = "Keys of the waits",
	.help = waits_help,
	.draw = waits_screen__draw,
	.key = waits_screen__key,
	.prepare = waits_screen__prepare,
	.work = waits_screen__work,
	.publish = waits_screen__publish,
	.save = waits_screen__save,
	.release = waits_screen__release,
};

struct screen *waits_screen__new(const struct feed *feed, enum thread_grouping grouping,
				 const struct thread_row *row, enum thread_state state)
{
	struct waits_screen *page = malloc(sizeof(*page));

	if (!page)
		return NULL;
	*page = (struct waits_screen){
		.screen.ops = &waits_screen_ops,
		.feed = feed,
		.grouping = grouping,
		.state = state,
		.key = row->key,
		.id = row->id,
		.frames = frames__new(),
		.flame.value_is_ns = true,
	};
	folds__set_all(&page->outline.folds, true);
	if (page->frames)
		return &page->screen;
	free(page);
	return NULL;
}
