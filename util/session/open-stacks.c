// SPDX-License-Identifier: GPL-2.0
/* Reads a pprof or a folded file. Its stacks have names already, so it needs no pipeline. */
#include <linux/kernel.h>
#include <stdio.h>

#include "util/profile/reader/stack-reader.h"
#include "util/session/internal.h"
#include "util/session/namer.h"

struct import {
	struct stack_reader reader;
	struct session *session;
	struct hists *table;	 /* NULL where there is a history */
	struct lexicon *lexicon; /* of that */
	struct weight_table sums;
};

static struct tally_event import__event(const struct import *import)
{
	const struct profile_info *info = &import->reader.info;

	return (struct tally_event){
		.info = *info,
		.has_callchains = true,
		.is_cpu_time = info->value_is_ns && !strcmp(info->name, "cpu"),
	};
}

static int import__begin(struct stack_reader *reader)
{
	struct import *import = container_of(reader, struct import, reader);
	const struct tally_event event = import__event(import);

	return import->table ? hists__begin(import->table, &event, 1) : 0;
}

static int import__add_weight(struct import *import, const struct origin *origin,
			      const struct profile_sample *sample)
{
	struct weight weight = { .key.kind = WEIGHT_SAMPLE,
				 .count = sample->count,
				 .value = sample->value };
	struct actor actor;
	s64 who, stack;

	memset(&actor, 0, sizeof(actor));
	actor.facts.id.pid = origin->pid;
	actor.facts.id.tid = origin->tid;
	snprintf(actor.facts.id.name, sizeof(actor.facts.id.name), "%s", origin->name);
	actor.cpu = origin->cpu;
	actor.is_sampled = true;
	who = lexicon__add_actor(import->lexicon, &actor);
	stack = lexicon__add_stack(import->lexicon, sample->frames, sample->depth);
	if (who < 0 || stack < 0)
		return -ENOMEM;
	weight.key.actor = who;
	weight.key.stack = stack;
	return weight_table__add(&import->sums, &weight);
}

static int import__add(struct stack_reader *reader, const struct origin *origin,
		       const struct profile_sample *whole)
{
	struct import *import = container_of(reader, struct import, reader);
	const struct sampler_options *options = &import->session->options.sampler;
	struct profile_sample sample = *whole;

	if (frames__at(reader->frames, sample.frames[0])->flags & FRAME_KERNEL ?
		    options->hide_kernel :
		    options->hide_user)
		return 0;
	if (options->max_stack && sample.depth > options->max_stack)
		sample.depth = options->max_stack;
	import->session->status.samples += sample.count;
	return import->table ? hists__add_sample(import->table, 0, origin, &sample, NULL) :
			       import__add_weight(import, origin, &sample);
}

static int import__prepare(struct import *import, struct error *err)
{
	struct session *session = import->session;
	const struct session_options *options = &session->options;
	bool has_table = options->samples == SAMPLES_IN_TABLE;

	if (options->filter || sort_order__has(&options->hists.sort, SORT_TIME)) {
		error__set(err, -EINVAL,
			   "%s holds sums of stacks, and no single samples to pick from",
			   session->source);
		return error__fix(err, "Leave out --time, --sort time, -C, --pid and --tid.");
	}
	if (!has_table) {
		session->history = history__new(&options->history);
		if (!session->history)
			return error__nomem(err);
	}
	session->namer = namer__new(has_table ? &options->hists : NULL, session->history, NULL,
				    false, err);
	if (!session->namer)
		return error__code(err);
	if (has_table) {
		import->table = namer__lock(session->namer);
		import->reader.frames = hists__frames(import->table);
	} else {
		import->lexicon = history__lexicon(session->history);
		import->reader.frames = import->lexicon->frames;
	}
	return 0;
}

int session__read_stacks(struct session *session, struct input *in, struct error *err)
{
	const struct session_options *options = &session->options;
	struct import import = {
		.reader = { .type = options->sample_type,
			    .lines = hists_options__lines(&options->hists) != LINES_NONE,
			    .notes = options->notes,
			    .begin = import__begin,
			    .add = import__add },
		.session = session,
	};
	int ret = import__prepare(&import, err) ?:
			  stack_reader__read(&import.reader, in, session->kind, err);
	const struct tally_event event = import__event(&import);

	if (import.table)
		namer__unlock(session->namer);
	else if (!ret && history__set_sums(session->history, &event, &import.sums))
		ret = error__nomem(err);
	weight_table__exit(&import.sums);
	session->status.extent = event.info.extent;
	session->status.health = event.info.health;
	error__set(&session->no_waits, -ENODATA, "%s holds one profile, and no scheduler events",
		   session->source);
	error__fix(&session->no_waits, "To see waits, open a recording of perf xtop record.");
	return ret;
}
