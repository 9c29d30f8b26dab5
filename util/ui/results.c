// SPDX-License-Identifier: GPL-2.0
#include "util/ui/results.h"

#include <linux/kernel.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/ui/feed.h"
#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/base/text.h"
#include "util/ui/quit-keys.h"

#define CLEAR_SCREEN "\033[H\033[2J"
/* The lines of a text result that are not rows: once, and for each event. */
#define LINES_OF_RUN 3
#define LINES_OF_EVENT 8

static struct hists *results__lock(struct results *results)
{
	return results->summed ?: session__lock_table(results->session);
}

static void results__unlock(struct results *results)
{
	if (!results->summed)
		session__unlock_table(results->session);
}

/* What has happened between the last result and @now. */
static struct hists_run results__next_run(struct results *results, const struct session_status *now)
{
	const struct session_status before = results->shown;
	const struct extent extent = { .start_ns = before.extent.end_ns ?: now->extent.start_ns,
				       .end_ns = now->extent.end_ns };

	results->shown = *now;
	return (struct hists_run){
		.source = results->shown.source,
		.extent = extent,
		.folded = results->folded,
		.left_out_ns = now->left_out_ns,
		.elapsed_ns = now->live ? extent__duration(&extent) : 0,
		.samples = results->shown.samples - before.samples,
		.health = health__since(&results->shown.health, &before.health),
	};
}

int results__write(struct results *results, struct error *err)
{
	struct session_status now;
	struct hists_run run;
	struct hists *hists;
	int ret;

	now = session__status(results->session);
	run = results__next_run(results, &now);
	hists = results__lock(results);
	if (results->annotations)
		ret = annotations__write(hists, &results->style, results->annotations, &run,
					 results->out->file, results->notes, err);
	else
		ret = hists__write(hists, &results->style, &run, results->out->file, results->notes,
				   err);
	results__unlock(results);
	return ret;
}

/* Writes a result to memory, so that a slow reader does not hold the histograms. */
static int results__render(struct results *results, const struct hists_run *run,
			   enum hists_aging aging, char **text, size_t *size, struct error *err)
{
	FILE *memory = open_memstream(text, size);
	struct hists *hists;
	int ret;

	if (!memory)
		return error__nomem(err);
	hists = results__lock(results);
	ret = hists__write(hists, &results->style, run, memory, results->notes, err);
	hists__age_before_next_add(hists, aging);
	results__unlock(results);
	if ((ferror(memory) | fclose(memory)) && !ret)
		ret = error__nomem(err);
	return ret;
}

/* Waits until @deadline, or for ever if that is 0. Returns false if the run ends first. */
static bool results__wait(struct results *results, u64 deadline, struct quit_keys *keys)
{
	for (;;) {
		struct pollfd fds[] = {
			{ .fd = results->stop_fd, .events = POLLIN },
			{ .fd = session__ended_fd(results->session), .events = POLLIN },
			{ .fd = keys->key_fd, .events = POLLIN },
			{ .fd = keys->signal_fd, .events = POLLIN },
		};
		int ready = fd__poll_until(fds, ARRAY_SIZE(fds), deadline ?: FD_NO_DEADLINE);

		if (!ready)
			return true;
		if (ready < 0 || fds[0].revents || fds[1].revents)
			return false;
		if (fds[3].revents)
			quit_keys__follow_signals(keys);
		else if (quit_keys__read(keys))
			return false;
	}
}

/* The end of the next interval. After a stall it is a whole interval away, not overdue. */
static u64 results__next_deadline(const struct results *results, u64 last)
{
	u64 now = clock__now();

	return last + results->delay_ns > now ? last + results->delay_ns : now + results->delay_ns;
}

static int results__write_interval(struct results *results, const struct session_status *now,
				   struct error *err)
{
	struct hists_run run = results__next_run(results, now);
	char *text = NULL;
	size_t size;
	int ret = results__render(results, &run, HISTS_CLEAR, &text, &size, err);

	if (!ret) {
		fwrite(text, 1, size, results->out->file);
		ret = outfile__flush(results->out, err);
	}
	free(text);
	if (results->on_result)
		results->on_result();
	return ret;
}

int results__run_batch(struct results *results, struct error *err)
{
	struct quit_keys no_keys = QUIT_KEYS_OFF;
	struct session_status now;
	u64 deadline = 0;

	for (u32 done = 1;; done++) {
		if (results->iterations)
			deadline = results__next_deadline(results, deadline);
		if (!results__wait(results, deadline, &no_keys) || done == results->iterations)
			break;
		if (session__sync(results->session, &now, err) ||
		    results__write_interval(results, &now, err))
			return error__code(err);
	}
	return session__stop(results->session, err) ?: results__write(results, err);
}

static void print_cut_lines(FILE *out, char *text, int columns)
{
	char fitted[4096];

	for (char *line; (line = strsep(&text, "\n")) && text;) {
		text__fit(fitted, sizeof(fitted), line, columns);
		fprintf(out, "%s\n", fitted);
	}
}

/* The rows that each event may have if all are to fit in @lines. */
static u32 results__rows_that_fit(struct results *results, int lines)
{
	int nr_events = hists__nr_events(results__lock(results)) ?: 1;

	results__unlock(results);
	return max((lines - LINES_OF_RUN) / nr_events - LINES_OF_EVENT, 1);
}

static int results__draw(struct results *results, const struct session_status *now,
			 struct error *err)
{
	struct hists_run run = results__next_run(results, now);
	struct winsize window = {};
	u32 entries = results->style.entries;
	FILE *out = results->out->file;
	char *text = NULL;
	size_t size;
	int ret;

	ioctl(fileno(out), TIOCGWINSZ, &window);
	run.health = results->shown.health;
	results->style.entries = entries ?: results__rows_that_fit(results, window.ws_row ?: 24);
	ret = results__render(results, &run, results->zero ? HISTS_CLEAR : HISTS_DECAY, &text,
			      &size, err);
	results->style.entries = entries;
	if (!ret) {
		fputs(CLEAR_SCREEN, out);
		print_cut_lines(out, text, window.ws_col ?: 80);
		ret = outfile__flush(results->out, err);
	}
	free(text);
	return ret;
}

int results__run_stdio(struct results *results, struct error *err)
{
	struct quit_keys keys = QUIT_KEYS_OFF;
	struct session_status now;
	u64 deadline = 0;
	int ret = 0;

	if (results->keys)
		quit_keys__init(&keys);
	while (!ret) {
		deadline = results__next_deadline(results, deadline);
		if (!results__wait(results, deadline, &keys))
			break;
		ret = session__sync(results->session, &now, err) ?:
								   results__draw(results, &now, err);
	}
	quit_keys__exit(&keys);
	if (ret || session__stop(results->session, err))
		return error__code(err);
	now = session__status(results->session);
	return results__draw(results, &now, err);
}

int results__draw_history(struct results *results, struct error *err)
{
	const struct history_query all = { .kinds = 1U << WEIGHT_SAMPLE };
	struct excerpt excerpt = {};
	struct session_status now;
	int ret = session__stop(results->session, err) ?:
			  session__query(results->session, &all, &excerpt, err);

	now = session__status(results->session);
	results->summed = session__new_hists(results->session);
	if (!ret && (!results->summed || excerpt__add_to_hists(&excerpt, results->summed)))
		ret = error__nomem(err);
	results->folded = excerpt__note_folding(&excerpt, results->notes);
	ret = ret ?: results__draw(results, &now, err);
	hists__delete(results->summed);
	results->summed = NULL;
	excerpt__exit(&excerpt);
	return ret;
}
