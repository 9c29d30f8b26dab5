// SPDX-License-Identifier: GPL-2.0
/* The answer for someone who has been paged: the worst stall first, and all on one screen. */
#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/text.h"
#include "util/sched/stack-writer.h"
#include "util/sched/why/digest.h"
#include "util/sched/why/namesakes.h"
#include "util/sched/why/writer.h"

/* A chain shows the causes that have this part of its time, and at most so many. */
#define LEAST_PART 50
#define FINDINGS_SHOWN 6
#define NAMESAKES_SHOWN 4
#define MORE_STALLS_SHOWN 5
#define CALLERS_SHOWN 2
#define FUNCTION_COLUMNS 48

struct chain_text {
	const struct why *why;
	FILE *out;
	const struct cause_list *list;
	struct digest digest;
};

static void print_ms(u64 ns, int width, FILE *out)
{
	fprintf(out, "%*.*f ms", width, ns < NSEC_PER_MSEC ? 3 : 1, (double)ns / NSEC_PER_MSEC);
}

static void print_name(const struct why *why, const struct thread_id *id, FILE *out)
{
	char buf[THREAD_NAME_SIZE];

	text__print(out, why__name(why, id, buf), 0);
}

static void print_thread(const struct why *why, const struct thread_id *id, FILE *out)
{
	print_name(why, id, out);
	if (id->tid > 0)
		fprintf(out, " (%s %" PRId64 ")", why->of_goroutines ? "goroutine" : "tid",
			why__number(why, id));
}

static void print_place(const struct why *why, u32 stack, u32 first, int callers, FILE *out)
{
	u32 depth, at = lanes__telling_frame(&why->lanes, stack, first);
	const u32 *frames = lanes__stack(&why->lanes, stack, &depth);
	const struct frame *frame = at < depth ? frames__at(why->lanes.frames, frames[at]) : NULL;

	if (!frame)
		return;
	fputs(" in ", out);
	frame__write_function(frame, FUNCTION_COLUMNS, out);
	if (frame->file) {
		putc(' ', out);
		text__print(out, basename(frame->file), 0);
		fprintf(out, ":%u", frame->line);
	}
	while (callers-- && ++at < depth && lanes__telling_frame(&why->lanes, stack, at) == at) {
		frame = frames__at(why->lanes.frames, frames[at]);
		if (frame->flags & (FRAME_UNKNOWN | FRAME_MARKER) ||
		    (frame->dso && !strncmp(frame->dso, "libc.", 5)))
			break;
		fputs(" < ", out);
		frame__write_function(frame, FUNCTION_COLUMNS, out);
	}
}

static void print_doing(enum thread_state state, enum wait_detail detail, FILE *out)
{
	static const char *const verbs[NR_THREAD_STATES] = {
		[THREAD_RUNNING] = "ran",
		[THREAD_RUNNABLE] = "waited for a CPU",
		[THREAD_LOCK] = "waited for a lock",
		[THREAD_DISK] = "waited for the disk",
		[THREAD_NET] = "waited for the network",
		[THREAD_SLEEP] = "slept",
		[THREAD_OTHER] = "waited",
		[THREAD_UNKNOWN] = "did something unknown",
	};

	fprintf(out, " %s", verbs[state]);
	if (detail && strcmp(wait_detail__name(detail), thread_state__name(state)))
		fprintf(out, " (%s)", wait_detail__name(detail));
}

static void print_other(const struct why *why, const struct cause_key *key, bool advises, FILE *out)
{
	static const char *const phrases[] = {
		[RELATION_WOKEN_BY] = ", until woken by ",
		[RELATION_HAD_CPU] = ", while the CPU ran ",
		[RELATION_PREEMPTED_BY] = ", which went first to ",
		[RELATION_THROTTLED] = ", throttled while the CPU went idle",
	};
	const struct thread_id *other = lanes__waker_id(&why->lanes, key->other);

	fputs(phrases[key->relation], out);
	if (key->relation == RELATION_THROTTLED) {
		fputs(advises ? "; see cpu.max and cpu.stat of its cgroup" : "", out);
		return;
	}
	print_thread(why, other, out);
	if (key->relation != RELATION_WOKEN_BY || !advises)
		return;
	if (other->pid > 0)
		fprintf(out, ", which is not watched; use -a, or give -p a list that has %d too",
			other->pid);
	else
		fputs(", which is not watched; -a would include it", out);
}

static void print_finding(const struct why *why, const struct finding *finding, bool in_full,
			  FILE *out)
{
	const struct cause_key *key = &finding->key;
	const struct thread_id *id = &why->lanes.all.items[key->lane]->facts.id;

	if (in_full)
		print_thread(why, id, out);
	else
		print_name(why, id, out);
	print_doing(key->state, key->detail, out);
	print_place(why, key->stack, finding->frame, in_full ? CALLERS_SHOWN : 0, out);
	if (key->relation)
		print_other(why, key, in_full, out);
	if (key->relation && finding->has_others)
		fputs(" or others", out);
	putc('\n', out);
}

/* The link of the chain @via that follows @before, or 0 if @via does not go on from there. */
static u32 link_after(const struct why *why, u32 via, u32 before)
{
	while (via && links__at(&why->links, via)->before != before)
		via = links__at(&why->links, via)->before;
	return via;
}

static void chain_text__begin_line(const struct chain_text *text, u64 ns, int level)
{
	print_ms(ns, 9, text->out);
	fprintf(text->out, "  %*s", 2 * level, "");
}

static void chain_text__print_link(const struct chain_text *text, u32 id, int level)
{
	const struct link *link = links__at(&text->why->links, id);
	u64 ns = 0;

	array__for_each(cause, &text->list->all)
		ns += link_after(text->why, cause->key.via, link->before) == id ? cause->ns : 0;
	chain_text__begin_line(text, ns, level);
	print_thread(text->why, &text->why->lanes.all.items[link->lane]->facts.id, text->out);
	if (link->state != THREAD_RUNNING) {
		print_doing(link->state, link->detail, text->out);
		print_place(text->why, link->stack, 0, CALLERS_SHOWN, text->out);
	}
	putc('\n', text->out);
}

/* Prints what lies at and beyond the chain @via, with the heaviest finding first. */
static void chain_text__print(const struct chain_text *text, u32 via, int level)
{
	const struct finding *findings = text->digest.findings.items;

	for (size_t i = 0; i < text->digest.findings.nr; i++) {
		u32 next = link_after(text->why, findings[i].key.via, via);
		bool printed = false;

		if (findings[i].key.via == via) {
			chain_text__begin_line(text, findings[i].ns, level);
			print_finding(text->why, &findings[i], true, text->out);
		}
		for (size_t j = 0; j < i; j++)
			printed |= link_after(text->why, findings[j].key.via, via) == next;
		if (next && !printed) {
			chain_text__print_link(text, next, level);
			chain_text__print(text, next, level + 1);
		}
	}
}

/* Says nothing unless threads that share a name lead the list. */
static int chain_text__print_namesakes(const struct chain_text *text)
{
	struct namesakes_list list;
	int ret = namesakes_list__init(&list, text->why, text->list);
	size_t shown = !ret && list.all.nr && list.all.items->are_several ?
			       min_t(size_t, list.all.nr, NAMESAKES_SHOWN) :
			       0;

	fputs(shown ? "The same time, added up by the names of the threads:\n" : "", text->out);
	for (size_t i = 0; i < shown; i++) {
		const struct namesakes *namesakes = &list.all.items[i];

		chain_text__begin_line(text, namesakes->ns, 0);
		print_name(text->why, &namesakes->first->facts.id, text->out);
		print_doing(namesakes->state, 0, text->out);
		putc('\n', text->out);
	}
	array__exit(&list.all);
	return ret;
}

static int print_chain(const struct why *why, const struct cause_list *list, FILE *out)
{
	struct chain_text text = { .why = why, .out = out, .list = list };
	int ret = digest__init(&text.digest, why, list, list->total_ns / LEAST_PART);
	u64 rest = list->total_ns;

	/* Where time is spread thinly, as over the jobs of a long build, the largest still say something. */
	if (!ret && text.digest.findings.nr < 2) {
		digest__exit(&text.digest);
		ret = digest__init(&text.digest, why, list,
				   list->all.nr ? list->all.items[0].ns / LEAST_PART : 0);
	}
	text.digest.findings.nr = min_t(size_t, text.digest.findings.nr, FINDINGS_SHOWN);
	chain_text__print(&text, 0, 0);
	array__for_each(finding, &text.digest.findings)
		rest -= finding->ns;
	if (rest > list->total_ns / LEAST_PART) {
		chain_text__begin_line(&text, rest, 0);
		fputs("in smaller causes, which --format json lists\n", out);
	}
	if (!ret && rest > list->total_ns / 2)
		ret = chain_text__print_namesakes(&text);
	digest__exit(&text.digest);
	return ret;
}

static int print_worst_stall(const struct why *why, const struct stall *stall, FILE *out)
{
	fputs("\nThe worst stall: ", out);
	print_thread(why, &stall->lane->facts.id, out);
	fputs(stall->ongoing ? " had taken " : " took ", out);
	fputs(stall->partial ? "at least " : "", out);
	print_ms(stall->end - stall->start, 0, out);
	fprintf(out, "%s, from %s (+%s). It usually takes %s.\n",
		stall->ongoing ? " by the end" : "", text__seconds(stall->start).text,
		text__duration(stall->start - min(why->extent.start_ns, stall->start)).text,
		text__duration(stall->usual_ns).text);
	return print_chain(why, &stall->causes, out);
}

static int print_brief_stall(const struct why *why, const struct stall *stall, FILE *out)
{
	struct digest digest;
	int ret = digest__init(&digest, why, &stall->causes, 0);

	print_ms(stall->end - stall->start, 9, out);
	fprintf(out, "  at +%s, ",
		text__duration(stall->start - min(why->extent.start_ns, stall->start)).text);
	print_thread(why, &stall->lane->facts.id, out);
	fputs(stall->partial ? ", seen in part: " : ": ", out);
	if (digest.findings.nr)
		print_finding(why, digest.findings.items, false, out);
	digest__exit(&digest);
	return ret;
}

static int print_stalls(const struct why *why, FILE *out)
{
	const struct stalls *stalls = &why->stalls;
	u64 nr = stalls->all.nr + stalls->nr_more;
	size_t shown = min_t(size_t, stalls->all.nr, 1 + MORE_STALLS_SHOWN);
	int ret;

	if (nr)
		fprintf(out, "%" PRIu64 " stall%s", nr, nr == 1 ? "" : "s");
	else
		fputs("No stall", out);
	fprintf(out, " of %s or more in %s%s.", text__duration(stalls->limit_ns).text,
		health__lacks_waits(&why->health) ? "what was traced of " : "",
		text__duration(extent__duration(&why->extent)).text);
	if (!nr) {
		fputs(why->nr_subjects || !why->options.advises ?
			      "\n" :
			      " Try a lower --slower-than, or explain one with --thread.\n",
		      out);
		return 0;
	}
	putc('\n', out);
	ret = print_worst_stall(why, stalls->all.items, out);
	if (shown > 1)
		fputs("\nThe next worst, each with its main cause:\n", out);
	for (size_t i = 1; !ret && i < shown; i++)
		ret = print_brief_stall(why, &stalls->all.items[i], out);
	return ret;
}

int why__write_text(const struct why *why, FILE *out)
{
	extent__print(&why->extent, out);
	health__print_shedding(&why->health, "", out);
	deadlocks__write_text(&why->deadlocks, &why->lanes, out);
	array__for_each(caveat, &why->caveats) {
		text__print(out, *caveat, 0);
		putc('\n', out);
	}
	if (print_stalls(why, out))
		return -ENOMEM;
	if (!why->nr_subjects)
		return 0;
	fputs("\nWhat the ", out);
	print_ms(why->subject.total_ns, 0, out);
	fputs(" of ", out);
	if (why->nr_subjects > 1) {
		fprintf(out, "the %u called ", why->nr_subjects);
		print_name(why, &why->first_subject->facts.id, out);
	} else {
		print_thread(why, &why->first_subject->facts.id, out);
	}
	fputs(why->options.thread ? " went to:\n" : " depended on:\n", out);
	return print_chain(why, &why->subject, out);
}
