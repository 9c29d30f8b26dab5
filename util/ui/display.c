// SPDX-License-Identifier: GPL-2.0
#include "util/ui/display.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/output/outfile.h"
#include "util/base/clock.h"
#include "util/ui/footer.h"
#include "util/ui/terminal.h"
#include "util/ui/text-screen.h"
#include "util/ui/worker.h"

/* A window lower than this has its last line only when there is something to say. */
#define HINTS_MIN_HEIGHT 6
#define BURST_PATIENCE_NS (50 * NSEC_PER_MSEC)

/* What the worker has in hand. Its results are its own until it is collected. */
struct job {
	struct screen *screen; /* NULL while the worker is idle */
	bool save;
	int ret;
	struct error err;
	char path[32];
};

struct display {
	struct terminal *terminal;
	struct worker *worker;
	struct screen *frame;
	struct screen *top;
	struct screen *closed; /* off the stack, but the worker still has it */
	struct screen *to_save;
	struct job job;
	struct footer footer;
	bool shared;
	bool overwritten;
	bool quit;
};

struct display *display__open(struct screen *frame, bool shared, struct error *err)
{
	struct display *display = calloc(1, sizeof(*display));

	if (!display) {
		error__nomem(err);
		return NULL;
	}
	display->worker = worker__new(err);
	if (!display->worker)
		goto out_free;
	display->terminal = terminal__open(err);
	if (!display->terminal)
		goto out_worker;
	display->frame = frame;
	display->shared = shared;
	frame->display = display;
	return display;

out_worker:
	worker__delete(display->worker);
out_free:
	free(display);
	return NULL;
}

static void screen__delete(struct screen *screen)
{
	if (screen && screen->ops->release)
		screen->ops->release(screen);
}

void display__close(struct display *display)
{
	if (display->job.screen)
		atomic_store(&display->job.screen->unwanted, true);
	terminal__close(display->terminal);
	worker__delete(display->worker);
	display->job.screen = NULL;
	screen__delete(display->closed);
	while (display->top)
		display__pop(display);
	free(display);
}

int display__push(struct display *display, struct screen *screen)
{
	if (!screen)
		return -ENOMEM;
	screen->display = display;
	screen->below = display->top;
	screen->stale = true;
	display->top = screen;
	return 1;
}

void display__pop(struct display *display)
{
	struct screen *screen = display->top;

	display->top = screen->below;
	display->footer.question = NULL;
	if (screen == display->to_save)
		display->to_save = NULL;
	if (screen == display->job.screen)
		display->closed = screen;
	else
		screen__delete(screen);
}

void display__pop_through(struct display *display, const struct screen *screen)
{
	const struct screen *below = screen->below;

	while (display->top != below)
		display__pop(display);
}

struct screen *display__find(const struct display *display, const struct screen_ops *ops)
{
	struct screen *screen = display->top;

	while (screen && screen->ops != ops)
		screen = screen->below;
	return screen;
}

struct screen *display__frame(const struct display *display)
{
	return display->frame;
}

void display__invalidate(struct display *display)
{
	for (struct screen *screen = display->top; screen; screen = screen->below)
		screen->stale = true;
}

int display__say(struct display *display, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(display->footer.message, sizeof(display->footer.message), fmt, args);
	va_end(args);
	return 1;
}

int display__ask(struct display *display, const char *question, const char *old,
		 void (*changed)(struct screen *screen, const char *answer))
{
	struct footer *footer = &display->footer;

	footer->question = question;
	footer->changed = changed;
	footer->answer[0] = '\0';
	snprintf(footer->old_answer, sizeof(footer->old_answer), "%s", old);
	return 1;
}

/* Writes the screen to the first perf.hist.N that does not exist yet. */
static int job__save(struct job *job)
{
	unsigned int serial = 0;
	FILE *out;
	int ret, fd;

	do {
		snprintf(job->path, sizeof(job->path), "perf.hist.%u", serial++);
		fd = outfile__create(AT_FDCWD, job->path);
	} while (fd < 0 && errno == EEXIST);
	if (fd < 0)
		return -errno;
	out = fdopen(fd, "w");
	if (!out) {
		close(fd);
		unlink(job->path);
		return -ENOMEM;
	}

	ret = job->screen->ops->save(job->screen, out);
	if (!ret && ferror(out))
		ret = error__negative(-errno);
	if (fclose(out) && !ret)
		ret = -errno;
	if (ret)
		unlink(job->path);
	return ret;
}

static void job__run(void *arg)
{
	struct job *job = arg;

	job->ret = job->save ? job__save(job) : job->screen->ops->work(job->screen, &job->err);
}

/* The screen that fills the page. */
static struct screen *display__page(const struct display *display)
{
	return display->top->ops->overlay ? display->top->below : display->top;
}

bool display__page_is_behind(const struct display *display)
{
	const struct screen *page = display__page(display);

	return page->ops->work && (page->stale || page == display->job.screen);
}

/* What the user waits for goes before the frame's routine work. */
static int display__start_job(struct display *display)
{
	struct screen *screen = display__page(display);
	bool save = false;

	if (display->job.screen)
		return 0;
	if (screen->stale && screen->ops->work) {
		screen->stale = false;
	} else if (display->to_save) {
		screen = display->to_save;
		display->to_save = NULL;
		save = true;
	} else if (display->frame->stale) {
		screen = display->frame;
		screen->stale = false;
	} else {
		return 0;
	}
	if (screen->ops->prepare && screen->ops->prepare(screen))
		return -ENOMEM;
	display->job.screen = screen;
	display->job.save = save;
	worker__start(display->worker, job__run, &display->job);
	return 0;
}

static int display__collect_job(struct display *display, struct error *err)
{
	struct job *job = &display->job;
	struct screen *screen = job->screen;
	int ret = 0;

	if (!worker__collect(display->worker))
		return 0;
	job->screen = NULL;
	if (job->save && job->ret) {
		display__say(display, "Cannot write %s: %s", job->path, strerror(-job->ret));
	} else if (job->save) {
		display__say(display, "Saved to %s", job->path);
	} else if (job->ret) {
		*err = job->err;
		ret = job->ret;
	} else if (screen != display->closed && screen->ops->publish(screen)) {
		ret = error__nomem(err);
	}
	if (screen == display->frame) {
		display__invalidate(display);
		display->overwritten = display->shared;
	}
	screen__delete(display->closed);
	display->closed = NULL;
	return ret;
}

static void display__draw(struct display *display)
{
	const struct footer *footer = &display->footer;
	struct area area = {}, page;

	terminal__begin(display->terminal, &area.height, &area.width);
	if (area.height >= HINTS_MIN_HEIGHT || footer->question || footer->message[0]) {
		struct pen pen = area__take_bottom(&area);

		footer__draw(footer, display->top, &pen);
	}
	display->frame->ops->draw(display->frame, &area);
	page = area;
	display__page(display)->ops->draw(display__page(display), &page);
	if (display->top->ops->overlay)
		display->top->ops->draw(display->top, &area);
	terminal__show(display->terminal, display->overwritten);
	display->overwritten = false;
}

static int display__common_key(struct display *display, int key)
{
	struct screen *top = display->top;

	switch (key) {
	case 'q':
	case K_ESC:
	case K_LEFT:
		if (top->below)
			display__pop(display);
		else if (key == 'q')
			display->quit = true;
		else if (key == K_ESC)
			display__say(display, "Press q to quit");
		return 1;
	case '?':
	case 'h':
	case K_F1:
		if (!top->ops->help)
			return 1;
		return display__push(display, text_screen__of_keys(top->ops, display->frame->ops));
	case 'P':
		if (!top->ops->save)
			return display__say(display, "This screen cannot be saved");
		display->to_save = top;
		return 1;
	default:
		return 1;
	}
}

int display__press(struct display *display, int key)
{
	int ret;

	display->footer.message[0] = '\0';
	if (key == K_CTRL('C')) {
		display->quit = true;
		return 1;
	}
	if (display->footer.question) {
		footer__key(&display->footer, display->top, key);
		return 1;
	}
	ret = display->top->ops->key(display->top, key);
	if (!ret)
		ret = display->frame->ops->key(display->frame, key);
	return ret ?: display__common_key(display, key);
}

/*
 * Keys that come in a burst, as from a script or a paste, are meant for the
 * result of those before them. That gets until @deadline to arrive.
 */
static int display__catch_up(struct display *display, u64 deadline, struct error *err)
{
	struct pollfd done = { .fd = worker__fd(display->worker), .events = POLLIN };
	u64 now;

	while (!display->footer.question && display__page_is_behind(display) &&
	       (now = clock__now()) < deadline) {
		if (display__start_job(display))
			return error__nomem(err);
		poll(&done, 1, (deadline - now) / NSEC_PER_MSEC + 1);
		if (display__collect_job(display, err))
			return error__code(err);
	}
	return 0;
}

static int display__read_keys(struct display *display, struct error *err)
{
	u64 deadline = 0;
	int key;

	while (!display->quit && (key = terminal__key(display->terminal)) != K_NONE) {
		if (key == K_UNKNOWN)
			continue;
		if (display__catch_up(display, deadline, err))
			return error__code(err);
		if (display__press(display, key) < 0)
			return error__nomem(err);
		deadline = deadline ?: clock__now() + BURST_PATIENCE_NS;
	}
	return 0;
}

int display__step(struct display *display, struct pollfd *watch, int nr, int timeout_ms,
		  struct error *err)
{
	enum {
		KEYS,
		SIGNALS,
		WORKER,
		WATCH
	};
	struct pollfd fds[WATCH + DISPLAY_WATCH_MAX] = {
		[KEYS] = { .fd = terminal__key_fd(display->terminal), .events = POLLIN },
		[SIGNALS] = { .fd = terminal__signal_fd(display->terminal), .events = POLLIN },
		[WORKER] = { .fd = worker__fd(display->worker), .events = POLLIN },
	};

	/* A job that is told to end while suspended must not wait for the terminal. */
	if (poll(watch, nr, 0) > 0)
		return 1;
	/* Drawing comes first, as it may find that a result no longer fits the window. */
	display__draw(display);
	if (display__start_job(display))
		return error__nomem(err);

	memcpy(fds + WATCH, watch, nr * sizeof(*watch));
	if (poll(fds, WATCH + nr, timeout_ms) < 0 && errno != EINTR)
		return error__errno(err, "cannot wait for the terminal");
	memcpy(watch, fds + WATCH, nr * sizeof(*watch));

	if (fds[KEYS].revents & (POLLHUP | POLLERR | POLLNVAL))
		return 0;
	if (fds[SIGNALS].revents)
		terminal__follow_signals(display->terminal);
	/* Keys first: they are meant for the picture that the user has seen. */
	if (fds[KEYS].revents && display__read_keys(display, err))
		return error__code(err);
	return display__collect_job(display, err) ?: !display->quit;
}
