// SPDX-License-Identifier: GPL-2.0
#include "util/python/sightings.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdint.h>

#include "util/base/clock.h"

#define CALLED_FROM_C 1
#define SNAPSHOTS_MAX 256
/* Snapshots that lie further apart do not show that a frame stayed. */
#define BRACKET_MAX_NS (50 * NSEC_PER_MSEC)

/* These count snapshots. What lasts for fewer than the first may also come and go unseen. */
#define LASTING 4
#define UNQUIET 128
/* This counts moves: a thread that sleeps tells nothing of where it is while it runs. */
#define STILL 32
/* The weight of a visit, and of one that was read only once. What makes a habit, and a new one. */
#define VISIT 2
#define GLIMPSE 1
#define HABIT_VISITS (4 * VISIT)
#define NEW_HABIT_VISITS (64 * VISIT)

void sightings__init(struct sightings *sightings)
{
	/* The first snapshot must not seem to follow one that had a new call. */
	*sightings = (struct sightings){ .calls = INTERN_INIT(struct call),
					 .nr_taken = LASTING + 1 };
}

static void sightings__drop(struct sightings *sightings, size_t nr)
{
	struct snapshot **items = sightings->snapshots.items;

	if (!nr)
		return;
	for (size_t i = 0; i < nr; i++)
		free(items[i]);
	sightings->snapshots.nr -= nr;
	memmove(items, items + nr, sightings->snapshots.nr * sizeof(void *));
}

void sightings__exit(struct sightings *sightings)
{
	sightings__drop(sightings, sightings->snapshots.nr);
	array__exit(&sightings->snapshots);
	intern__exit(&sightings->calls);
}

static void habit__see(struct habit *habit, u64 value, bool is_visit, u64 time)
{
	if (habit->run && habit->value != value)
		*habit = (struct habit){ .since = time,
					 .unquiet = habit->run < LASTING ? UNQUIET :
									   habit->unquiet };
	habit->value = value;
	habit->run += habit->run < UINT32_MAX;
	habit->visits += is_visit && habit->visits < NEW_HABIT_VISITS ? VISIT : 0;
	habit->unquiet -= !!habit->unquiet;
}

/* A frame that was read only once may be torn, so it makes no habit. Returns whether it fits one. */
static bool habit__glimpse(struct habit *habit, u64 value)
{
	if (habit->value != value)
		habit->visits = 0;
	else if (habit->visits < NEW_HABIT_VISITS)
		habit->visits += GLIMPSE;
	return habit->value == value;
}

/* Whether it has had its value at @time for so many visits that no other is to be expected. */
static bool habit__is_fixed(const struct habit *habit, u64 time)
{
	return habit->since <= time &&
	       habit->visits >= (habit->since ? NEW_HABIT_VISITS : HABIT_VISITS);
}

/* Whether its values last, so that one which two snapshots share held between them too. */
static bool habit__is_slow(const struct habit *habit)
{
	return !habit->unquiet && (habit->since || habit->run >= LASTING);
}

struct call_key {
	u64 function;
	u64 code;
	u64 address;
};

static struct call_key call_key__of(const struct python_code *code, u64 address)
{
	return (struct call_key){ code->function, code->address,
				  python_code__is_resumable(code) ? 0 : address };
}

struct call *sightings__call(const struct sightings *sightings, const struct python_code *code,
			     u64 address)
{
	const struct call_key key = call_key__of(code, address);
	s64 id = intern__find(&sightings->calls, &key, sizeof(key));

	return id < 0 ? NULL : intern__value(&sightings->calls, id);
}

static int sightings__see(struct sightings *sightings, struct snapshot *snapshot,
			  const struct python_code *code, const struct python_frame *frame,
			  bool is_entry)
{
	const struct sighted_frame *outer = is_entry ? NULL : &snapshot->frames[snapshot->nr - 1];
	const struct call_key key = call_key__of(code, frame->address);
	struct call *call = intern__get(&sightings->calls, &key, sizeof(key));
	u32 absence;

	if (!call)
		return -ENOMEM;
	absence = snapshot->number - call->last - 1;
	call->function = key.function;
	call->address = key.address;
	call->depth = snapshot->nr;
	call->last = snapshot->number;
	if (absence)
		call->first_move = snapshot->nr_moves;
	call->last_move = snapshot->nr_moves;
	call->unquiet = absence && absence < LASTING ? UNQUIET : call->unquiet - !!call->unquiet;
	habit__see(&call->caller, outer ? (uintptr_t)outer->call : CALLED_FROM_C, absence,
		   snapshot->start);
	habit__see(&call->site, outer ? outer->line : 0, absence, snapshot->start);
	snapshot->frames[snapshot->nr++] = (struct sighted_frame){
		.call = call,
		.line = python_code__line_address(code, frame->instruction),
		.first_move = call->first_move,
		.is_entry = is_entry,
	};
	return 0;
}

static int sightings__fill(struct sightings *sightings, struct snapshot *snapshot,
			   struct python_codes *codes, const struct sight *sight)
{
	const struct call *outer = NULL;

	for (size_t i = 0; i < sight->frames->all.nr; i++) {
		const struct python_frame *frame = &sight->frames->all.items[i];
		const struct python_code *code = python_codes__at(codes, frame->code, sight->start,
								  i < sight->nr_held);
		struct call *call;

		/* Before it starts, a frame points just before its bytecode. */
		if (!code || frame->instruction + CODE_UNIT < code->start ||
		    frame->instruction >= code->end)
			return 0;
		outer = frame->is_entry ? NULL : outer;
		/* Tracebacks leave these out too: frames being set up, and the interpreter's own. */
		if (frame->instruction < code->body)
			continue;
		if (i < sight->nr_sure) {
			if (sightings__see(sightings, snapshot, code, frame, !outer))
				return -ENOMEM;
			outer = snapshot->frames[snapshot->nr - 1].call;
			continue;
		}
		call = sightings__call(sightings, code, frame->address);
		if (!call ||
		    !habit__glimpse(&call->caller, outer ? (uintptr_t)outer : CALLED_FROM_C))
			return 0;
		outer = call;
	}
	snapshot->is_whole = sight->nr_sure == sight->frames->all.nr;
	return 0;
}

int sightings__add(struct sightings *sightings, struct python_codes *codes,
		   const struct sight *sight)
{
	struct snapshot *snapshot =
		malloc(sizeof(*snapshot) + sight->nr_sure * sizeof(*snapshot->frames));

	if (sightings->snapshots.nr == SNAPSHOTS_MAX)
		sightings__drop(sightings, SNAPSHOTS_MAX / 4);
	if (!snapshot || array__push(&sightings->snapshots, snapshot)) {
		free(snapshot);
		return -ENOMEM;
	}
	sightings->nr_moves += sight->has_moved;
	*snapshot = (struct snapshot){ .start = sight->start,
				       .end = clock__now(),
				       .last_ran = sightings->last_ran,
				       .number = ++sightings->nr_taken,
				       .nr_moves = sightings->nr_moves };
	return sightings__fill(sightings, snapshot, codes, sight);
}

void sightings__note_run(struct sightings *sightings, u64 time)
{
	struct snapshot **items = sightings->snapshots.items;

	sightings->last_ran = max(sightings->last_ran, time);
	for (size_t i = sightings->snapshots.nr; i-- && items[i]->end >= time;)
		items[i]->last_ran = max(items[i]->last_ran, time);
}

/* How many snapshots were begun before @time. */
static size_t sightings__count_before(const struct sightings *sightings, u64 time)
{
	size_t nr = 0;

	while (nr < sightings->snapshots.nr && sightings->snapshots.items[nr]->start < time)
		nr++;
	return nr;
}

void sightings__trim(struct sightings *sightings, u64 time)
{
	sightings__drop(sightings, (sightings__count_before(sightings, time) ?: 1) - 1);
}

struct bracket sightings__bracket(const struct sightings *sightings, u64 time)
{
	size_t nr = sightings__count_before(sightings, time);
	struct bracket bracket = { .time = time };

	if (nr == sightings->snapshots.nr)
		return bracket;
	bracket.after = sightings->snapshots.items[nr];
	if (nr)
		bracket.before = sightings->snapshots.items[nr - 1];
	return bracket;
}

/* The call that both snapshots have at @depth, or NULL. */
static const struct call *bracket__call_at(const struct bracket *bracket, u32 depth)
{
	const struct snapshot *before = bracket->before, *after = bracket->after;

	return before && depth < before->nr && depth < after->nr &&
			       before->frames[depth].call == after->frames[depth].call ?
		       after->frames[depth].call :
		       NULL;
}

bool bracket__has(const struct bracket *bracket, const struct call *call)
{
	return bracket__call_at(bracket, call->depth) == call;
}

bool bracket__is_still(const struct bracket *bracket, u32 depth)
{
	const struct call *call = bracket__call_at(bracket, depth);
	u32 first;

	if (!call || call->unquiet ||
	    bracket->after->start - bracket->before->start > BRACKET_MAX_NS)
		return false;
	first = bracket->after->frames[depth].first_move;
	return (call->first_move == first ? call->last_move : bracket->after->nr_moves) - first >=
	       STILL;
}

/* As bracket__caller(), from the two snapshots alone. */
static bool bracket__shared_caller(const struct bracket *bracket, const struct call *call,
				   const struct call **caller, u64 *line)
{
	const struct sighted_frame *before, *after;

	if (!bracket__has(bracket, call) || !habit__is_slow(&call->caller))
		return false;
	before = &bracket->before->frames[call->depth];
	after = &bracket->after->frames[call->depth];
	*caller = NULL;
	if (before->is_entry || after->is_entry)
		return before->is_entry && after->is_entry;
	*caller = bracket__call_at(bracket, call->depth - 1);
	if (!*caller)
		return false;
	*line = before[-1].line == after[-1].line && habit__is_slow(&call->site) ?
			after[-1].line :
			(*caller)->function;
	return true;
}

bool bracket__caller(const struct bracket *bracket, const struct call *call,
		     const struct call **caller, u64 *line)
{
	const struct habit *habit = &call->caller;
	const struct call *usual = habit->value == CALLED_FROM_C ?
					   NULL :
					   (const struct call *)(uintptr_t)habit->value;

	if (bracket__shared_caller(bracket, call, caller, line))
		return true;
	/* One visit is enough where its only caller has been there all along. */
	if (!habit__is_fixed(habit, bracket->time) &&
	    (habit->since || !usual || !bracket__has(bracket, usual) ||
	     !bracket__is_still(bracket, usual->depth)))
		return false;
	*caller = usual;
	if (usual)
		*line = habit__is_fixed(&call->site, bracket->time) ? call->site.value :
								      usual->function;
	return true;
}
