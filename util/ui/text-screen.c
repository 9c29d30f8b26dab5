// SPDX-License-Identifier: GPL-2.0
#include "util/ui/text-screen.h"

#include <linux/kernel.h>
#include <string.h>

#include "util/base/array.h"
#include "util/base/text.h"
#include "util/ui/display.h"
#include "util/ui/list.h"

#define MARGIN 1
#define GAP 2
#define MIN_TEXT_WIDTH 16
#define LINE_BYTES 1024

/* A label, and beside it text that wraps. */
struct paragraph {
	const char *label;
	const char *text;
};

struct text_line {
	const char *label;
	const char *text;
	int len;
};

struct text_screen {
	struct screen screen;
	const char *title;
	ARRAY(struct paragraph) paragraphs;
	ARRAY(struct text_line) lines;
	int indent;
	struct list list;
	/* Of an answer, and the worker's until it is published. */
	int (*write)(void *arg, FILE *out, struct error *err);
	void *arg;
	char *answer;
};

/* The bytes of @text to put on a line of @width columns, ending between words if it can. */
static int line_length(const char *text, int width)
{
	int end = strcspn(text, "\n"), len = 0, last_space = 0;

	while (len < end) {
		u32 ch;
		int size = text__decode(text + len, end - len, &ch) ?: 1;

		if (ch == ' ')
			last_space = len;
		width -= text__write(NULL, text + len, size);
		if (width < 0 || len + size >= LINE_BYTES)
			return last_space ?: len;
		len += size;
	}
	return len;
}

/* Without memory the page is cut short, until it is next drawn. */
static void text_screen__wrap(struct text_screen *page, int width)
{
	page->lines.nr = 0;
	array__for_each(paragraph, &page->paragraphs) {
		struct text_line line = { .label = paragraph->label, .text = paragraph->text };

		do {
			line.len = line_length(line.text, max(width, MIN_TEXT_WIDTH));
			if (array__push(&page->lines, line))
				return;
			line.label = "";
			line.text += line.len;
			line.text += strspn(line.text, " \n");
		} while (*line.text);
	}
}

static void draw_line(void *arg, size_t index, struct pen *pen)
{
	const struct text_screen *page = arg;
	const struct text_line *line = &page->lines.items[index];

	pen->x += MARGIN;
	pen__cell(pen, STYLE_ACCENT, line->label, page->indent);
	pen__printf(pen, STYLE_PLAIN, "%.*s", line->len, line->text);
}

static void text_screen__draw(struct screen *screen, struct area *area)
{
	struct text_screen *page = container_of(screen, struct text_screen, screen);
	struct pen title = area__take_top(area);

	text_screen__wrap(page, area->width - page->indent - 2 * MARGIN);
	page->list.nr = page->lines.nr;
	list__draw(&page->list, area, draw_line, page);
	if (page->list.top + page->list.height < page->list.nr)
		pen__right(&title, STYLE_FAINT, "more below ");
	pen__text(&title, STYLE_HEADING, page->title);
}

static int text_screen__key(struct screen *screen, int key)
{
	struct text_screen *page = container_of(screen, struct text_screen, screen);

	if (!list__key(&page->list, key))
		display__pop(screen->display);
	return 1;
}

static void text_screen__release(struct screen *screen)
{
	struct text_screen *page = container_of(screen, struct text_screen, screen);

	array__exit(&page->paragraphs);
	array__exit(&page->lines);
	free(page->arg);
	free(page->answer);
	free(page);
}

static const struct screen_ops text_screen_ops = {
	.draw = text_screen__draw,
	.key = text_screen__key,
	.release = text_screen__release,
};

static struct text_screen *text_screen__new(const char *title)
{
	struct text_screen *page = calloc(1, sizeof(*page));

	if (!page)
		return NULL;
	page->screen.ops = &text_screen_ops;
	page->title = title;
	page->list.no_cursor = true;
	return page;
}

static int text_screen__add(struct text_screen *page, const char *label, const char *text)
{
	page->indent = max(page->indent, text__width(label) + GAP);
	return array__push(&page->paragraphs, (struct paragraph){ label, text });
}

static int text_screen__add_keys(struct text_screen *page, const struct key_help *help)
{
	for (; help->keys; help++)
		if (text_screen__add(page, help->keys, help->meaning))
			return -ENOMEM;
	return 0;
}

struct screen *text_screen__of_keys(const struct screen_ops *screen, const struct screen_ops *frame)
{
	struct text_screen *page = text_screen__new(screen->title);

	if (!page)
		return NULL;
	if (text_screen__add_keys(page, screen->help) || text_screen__add_keys(page, frame->help)) {
		text_screen__release(&page->screen);
		return NULL;
	}
	return &page->screen;
}

struct screen *text_screen__of_notes(struct notes *notes)
{
	struct text_screen *page = text_screen__new("Notes");
	const char *note;

	if (!page)
		return NULL;
	for (size_t i = 0; (note = notes__get(notes, i)); i++) {
		if (text_screen__add(page, "*", note)) {
			text_screen__release(&page->screen);
			return NULL;
		}
	}
	return &page->screen;
}

struct screen *text_screen__of_error(const char *title, const struct error *err)
{
	struct text_screen *page = text_screen__new(title);

	if (!page)
		return NULL;
	if (text_screen__add(page, "", err->cause) || text_screen__add(page, "", "") ||
	    text_screen__add(page, "", err->fix)) {
		text_screen__release(&page->screen);
		return NULL;
	}
	return &page->screen;
}

static int text_screen__work(struct screen *screen, struct error *err)
{
	struct text_screen *page = container_of(screen, struct text_screen, screen);
	struct error failure = {};
	size_t size;
	FILE *out;

	if (page->answer)
		return 0;
	out = open_memstream(&page->answer, &size);
	if (!out)
		return error__nomem(err);
	if (page->write(page->arg, out, &failure))
		fprintf(out, "%s\n\n%s\n", failure.cause, failure.fix);
	return ferror(out) | fclose(out) ? error__nomem(err) : 0;
}

static int text_screen__publish(struct screen *screen)
{
	struct text_screen *page = container_of(screen, struct text_screen, screen);

	if (!page->write || !page->answer)
		return 0;
	page->write = NULL;
	page->paragraphs.nr = 0;
	for (char *rest = page->answer, *line; (line = strsep(&rest, "\n")) && rest;)
		if (text_screen__add(page, "", line))
			return -ENOMEM;
	return 0;
}

static const struct screen_ops answer_screen_ops = {
	.draw = text_screen__draw,
	.key = text_screen__key,
	.work = text_screen__work,
	.publish = text_screen__publish,
	.release = text_screen__release,
};

struct screen *text_screen__of_answer(const char *title,
				      int (*write)(void *arg, FILE *out, struct error *err),
				      void *arg)
{
	struct text_screen *page = text_screen__new(title);

	if (!page) {
		free(arg);
		return NULL;
	}
	page->screen.ops = &answer_screen_ops;
	page->screen.stale = true;
	page->write = write;
	page->arg = arg;
	if (!text_screen__add(page, "", "Working..."))
		return &page->screen;
	text_screen__release(&page->screen);
	return NULL;
}
