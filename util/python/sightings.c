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
/* In a longer gap a whole phase of the program may lie, with callers of its own. */
#define GAP_MAX_NS (200 * NSEC_PER_MSEC)

/* These count moves. What lasts for fewer than the first may also come and go unseen. */
#define LASTING 4
#define STILL 32
/* The first term of a doubt, and of one that rests on a single read. How terms grow, and how far. */
#define TERM 128
#define GLIMPSE_TERM 16
#define TERM_FACTOR 4
#define TERM_MAX 8192
/* The weight of a visit, of one that was read only once, and of those that make a habit. */
#define VISIT 2
#define GLIMPSE 1
#define HABIT_VISITS (8 * VISIT)

void sightings__init(struct sightings *sightings)
{
	*sightings = (struct sightings){ .calls = INTERN_INIT(struct call) };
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

static void doubt__raise(struct doubt *doubt, u32 least)
{
	if (!doubt->left)
		doubt->term = min_t(u32, doubt->term * TERM_FACTOR, TERM_MAX);
	doubt->left = doubt->term = max(doubt->term, least);
}

static void doubt__ease(struct doubt *doubt)
{
	doubt->left -= !!doubt->left;
}

static void habit__visit(struct habit *habit, u32 weight)
{
	habit->visits = min_t(u32, habit->visits + weight, HABIT_VISITS);
}

/* Takes the @value that @snapshot shows. @call is still as the snapshots before have left it. */
static void habit__see(struct habit *habit, u64 value, const struct call *call,
		       const struct snapshot *snapshot)
{
	if (!call->last || call->last_move != snapshot->nr_moves)
		doubt__ease(&habit->doubt);
	if (call->last && habit->value != value) {
		if (habit->run < LASTING)
			doubt__raise(&habit->doubt, TERM);
		*habit = (struct habit){ .since = snapshot->start,
					 .first_move = snapshot->nr_moves,
					 .other_move = call->last_move,
					 .doubt = habit->doubt };
	}
	habit->value = value;
	if (!habit->run || (habit->run < LASTING && call->last_move != snapshot->nr_moves))
		habit->run++;
	if (!call->last || call->last != snapshot->number - 1)
		habit__visit(habit, VISIT);
}

/* A frame that was read only once may be torn, so it changes no habit. Returns whether it fits one. */
static bool habit__glimpse(struct habit *habit, u64 value)
{
	if (habit->value != value) {
		doubt__raise(&habit->doubt, GLIMPSE_TERM);
		return false;
	}
	doubt__ease(&habit->doubt);
	habit__visit(habit, GLIMPSE);
	return true;
}

/* Whether many visits have had one value. Once another is known, any visit may have that one. */
static bool habit__is_fixed(const struct habit *habit)
{
	return !habit->since && !habit->doubt.left && habit->visits == HABIT_VISITS;
}

/* Whether its values last, so that one which two snapshots share held between them too. */
static bool habit__is_slow(const struct habit *habit)
{
	return !habit->doubt.left && (habit->since || habit->run >= LASTING);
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

	if (!call)
		return -ENOMEM;
	habit__see(&call->caller, outer ? (uintptr_t)outer->call : CALLED_FROM_C, call, snapshot);
	habit__see(&call->site, outer ? outer->line : 0, call, snapshot);
	if (!call->last || call->last != snapshot->number - 1) {
		if (call->last && snapshot->nr_moves - call->last_move <= LASTING)
			doubt__raise(&call->doubt, TERM);
		call->first_move = snapshot->nr_moves;
	} else if (call->last_move != snapshot->nr_moves) {
		doubt__ease(&call->doubt);
	}
	call->function = key.function;
	call->address = key.address;
	call->depth = snapshot->nr;
	call->last = snapshot->number;
	call->last_move = snapshot->nr_moves;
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
	u64 caller = CALLED_FROM_C;

	for (size_t i = 0; i < sight->frames->all.nr; i++) {
		const struct python_frame *frame = &sight->frames->all.items[i];
		const struct python_code *code = python_codes__at(codes, frame->code, sight->start,
								  i < sight->nr_held);
		struct call *call;

		/* Before it starts, a frame points just before its bytecode. */
		if (!code || frame->instruction + CODE_UNIT < code->start ||
		    frame->instruction >= code->end)
			return 0;
		caller = frame->is_entry ? CALLED_FROM_C : caller;
		/* Tracebacks leave these out too: frames being set up, and the interpreter's own. */
		if (frame->instruction < code->body)
			continue;
		if (i < sight->nr_sure) {
			if (sightings__see(sightings, snapshot, code, frame,
					   caller == CALLED_FROM_C))
				return -ENOMEM;
			caller = (uintptr_t)snapshot->frames[snapshot->nr - 1].call;
			continue;
		}
		/* What lies above a frame that is running has been left over from an earlier call. */
		if (!frame->is_entry && frame[-1].is_running)
			return 0;
		/* A caller that no snapshot has had is still another than the usual one. */
		call = sightings__call(sightings, code, frame->address);
		if (call && !habit__glimpse(&call->caller, caller))
			return 0;
		caller = (uintptr_t)call;
	}
	snapshot->is_whole = sight->nr_sure == sight->frames->all.nr;
	return 0;
}

/* A thread that runs in one long call to C moves too, though its frames stay as they are. */
static void sightings__count_move(struct sightings *sightings, const struct sight *sight, u64 now)
{
	if (sight->has_changed) {
		sightings->last_changed = now;
		sightings->nr_runs = 0;
	} else if (sightings->nr_runs) {
		sightings->nr_runs--;
	} else {
		return;
	}
	sightings->nr_moves++;
}

int sightings__add(struct sightings *sightings, struct python_codes *codes,
		   const struct sight *sight)
{
	struct snapshot *snapshot =
		malloc(sizeof(*snapshot) + sight->nr_sure * sizeof(*snapshot->frames));
	u64 now = clock__now();

	if (sightings->snapshots.nr == SNAPSHOTS_MAX)
		sightings__drop(sightings, SNAPSHOTS_MAX / 4);
	if (!snapshot || array__push(&sightings->snapshots, snapshot)) {
		free(snapshot);
		return -ENOMEM;
	}
	sightings__count_move(sightings, sight, now);
	*snapshot = (struct snapshot){ .start = sight->start,
				       .end = now,
				       .last_ran = sightings->last_ran,
				       .number = ++sightings->nr_taken,
				       .nr_moves = sightings->nr_moves };
	return sightings__fill(sightings, snapshot, codes, sight);
}

void sightings__note_run(struct sightings *sightings, u64 time)
{
	struct snapshot **items = sightings->snapshots.items;

	sightings->last_ran = max(sightings->last_ran, time);
	if (time > sightings->last_changed && sightings->nr_runs < STILL)
		sightings->nr_runs++;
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

	if (!call || call->doubt.left ||
	    bracket->after->start - bracket->before->start > BRACKET_MAX_NS)
		return false;
	first = bracket->after->frames[depth].first_move;
	return (call->first_move == first ? call->last_move : bracket->after->nr_moves) - first >=
	       STILL;
}

bool bracket__encloses(const struct bracket *bracket, u32 depth, const struct call *leaf)
{
	const struct sighted_frame *outer = &bracket->after->frames[depth];

	return leaf && (bracket__has(bracket, leaf) ||
			(outer->call->first_move == outer->first_move &&
			 leaf->last_move >= outer->first_move && leaf->last <= outer->call->last));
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

/* Whether snapshots were being taken at the time of the sample. */
static bool bracket__is_watched(const struct bracket *bracket)
{
	if (!bracket->after)
		return false;
	/* An earlier one may have been dropped, if samples are delivered late. */
	return bracket->before ? bracket->after->start - bracket->before->start <= GAP_MAX_NS :
				 bracket->after->number > 1;
}

/* Whether @leaf has been seen under a call with @habit while @usual was the caller of that. */
static bool bracket__knows_path(const struct bracket *bracket, const struct call *leaf,
				const struct habit *habit, const struct call *usual)
{
	/* C code is in the sample, and all calls lie under the thread's outermost frame. */
	if (!leaf)
		return !habit->since && (!usual || !usual->depth);
	return !habit->since || bracket__has(bracket, leaf) ||
	       (habit->since <= bracket->time && leaf->last_move >= habit->first_move);
}

/* Whether a call with @habit, which names @usual, was made by that. */
static bool bracket__bears_out(const struct bracket *bracket, const struct habit *habit,
			       const struct call *usual)
{
	if (!usual || !bracket__is_still(bracket, usual->depth))
		return habit__is_fixed(habit);
	/* One visit is enough where the caller has been there all along, and no other has. */
	return bracket__has(bracket, usual) &&
	       (!habit->since ||
		habit->other_move < bracket->after->frames[usual->depth].first_move);
}

bool bracket__caller(const struct bracket *bracket, const struct call *leaf,
		     const struct call *call, const struct call **caller, u64 *line)
{
	const struct habit *habit = &call->caller;
	const struct call *usual = habit->value == CALLED_FROM_C ?
					   NULL :
					   (const struct call *)(uintptr_t)habit->value;

	if (!bracket__is_watched(bracket) || !bracket__knows_path(bracket, leaf, habit, usual))
		return false;
	if (bracket__shared_caller(bracket, call, caller, line))
		return true;
	if (!bracket__bears_out(bracket, habit, usual))
		return false;
	*caller = usual;
	if (usual)
		*line = habit__is_fixed(&call->site) ? call->site.value : usual->function;
	return true;
}
