// SPDX-License-Identifier: GPL-2.0
#include "util/machine/stack-table.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/array.h"
#include "util/base/hash.h"
#include "util/base/idmap.h"
#include "util/machine/callchain.h"
#include "util/symbol/jit.h"
#include "util/symbol/unwind.h"

#define CACHE_BITS 12
#define RECENT_BITS 14
#define VERDICT_BITS 14
#define PAGES_MAX (UINT32_MAX / CODE_PAGE_SIZE)
/* What the resolver takes to remember the names on one page. */
#define PAGE_COST 1024
/*
 * Code without frame pointers gives chains this short, which end in any number at all.
 * They are quick to look up in the maps, and then they are few.
 */
#define SHORT_CHAIN_WORDS 8

/* Addresses on one page, in one generation of one address space, and where they are. */
struct cached_range {
	u64 start;
	u64 generation;
	u32 size;
	u32 id; /* of the location of the start */
};

/* The key of a chain of callers. The leaf's ip is cleared, and its context stays. */
struct raw_chain {
	u64 kernel_generation;
	u64 process_generation;
	u64 words[CALLCHAIN_MAX];
};

/* A long chain that was seen lately. A table of all of them would not stay in the cache. */
struct recent_chain {
	u64 hash; /* of its struct raw_chain */
	u32 id;
	bool broken;
};

/*
 * A chain is known by the 64-bit hash of its locations, and a recent one also by that of
 * its raw form, which is not kept: comparing it took a third of a replay in cache
 * misses, and two thirds of the table's memory. A page is known by a hash too. Two of
 * the 100,000 keys of a full tally share one once in 3 billion tallies.
 */
struct stack_table {
	struct idmap chain_ids; /* hash -> the chain's offset in chains */
	ARRAY(u32) chains;	/* for each, its length and then its locations */
	struct idmap page_ids;	/* hash -> an index in pages */
	ARRAY(struct location) pages;
	/* These are negative until they are needed. */
	s64 truncated;	   /* the location of the mark */
	s64 no_callers[2]; /* the empty chain, and that of the mark alone */
	struct cached_range cache[1 << CACHE_BITS];
	struct recent_chain recent[1 << RECENT_BITS];
	/* Of unwind__breaks_chain(), at recent locations. */
	struct verdict {
		u32 id;
		u8 place; /* plus 1 */
		bool breaks;
	} verdicts[1 << VERDICT_BITS];
};

static s64 stack_id(s64 chain, s64 leaf)
{
	return chain < 0 || leaf < 0 ? -ENOMEM : chain << 32 | leaf;
}

struct stack_table *stack_table__new(void)
{
	struct stack_table *table = calloc(1, sizeof(*table));

	if (table)
		table->truncated = table->no_callers[0] = table->no_callers[1] = -1;
	return table;
}

void stack_table__delete(struct stack_table *table)
{
	if (!table)
		return;
	array__for_each(page, &table->pages)
		dso__put(page->dso);
	idmap__exit(&table->chain_ids);
	array__exit(&table->chains);
	idmap__exit(&table->page_ids);
	array__exit(&table->pages);
	free(table);
}

static s64 stack_table__add_location(struct stack_table *table, struct location location)
{
	u32 offset = location.addr % CODE_PAGE_SIZE;
	u64 object = hash__u64((uintptr_t)location.dso ^ (u64)location.flags << 56) +
		     (location.moment ? hash__u64(location.moment) : 0);
	u64 hash = hash__u64(object + location.addr - offset);
	s64 page = idmap__get_index(&table->page_ids, hash);

	if (page < 0) {
		page = table->pages.nr;
		if (page == PAGES_MAX || array__reserve(&table->pages, page + 1) ||
		    idmap__set_index(&table->page_ids, hash, page))
			return -ENOMEM;
		location.addr -= offset;
		dso__get(location.dso);
		table->pages.items[table->pages.nr++] = location;
	}
	return page * CODE_PAGE_SIZE + offset;
}

/* Where the addresses of a run of a call chain are looked up. */
struct space {
	struct machine *machine;
	struct thread *thread;
	bool kernel;
	bool checks;	/* whether frame pointers can have given the right callers */
	bool broken;	/* they have not */
	u64 generation; /* 0 where nothing is mapped */
	u64 moment;	/* of the process's JIT code, or 0 */
};

/* As JIT code changes, so does the meaning of addresses. */
static u64 space__user_generation(const struct space *space)
{
	u64 generation = maps__generation(space->thread->process->maps);

	return unlikely(space->moment) ? generation + hash__u64(space->moment) : generation;
}

static void space__enter(struct space *space, u64 context)
{
	space->kernel = context == PERF_CONTEXT_KERNEL;
	space->generation = 0;
	if (space->kernel)
		space->generation = machine__kernel_generation(space->machine);
	else if (context == PERF_CONTEXT_USER)
		space->generation = space__user_generation(space);
}

static noinline s64 stack_table__locate_slowly(struct stack_table *table, const struct space *space,
					       u64 ip, struct cached_range *cached)
{
	struct location location = { .flags = space->kernel ? LOCATION_KERNEL : 0 };
	const struct map *map = NULL;
	struct reach reach;
	s64 id;

	if (space->generation)
		map = machine__find_map(space->machine, space->thread, ip, space->kernel);
	if (map) {
		location.dso = map->dso;
		location.addr = map__dso_addr(map, ip);
		if (dso__is_jit(map->dso)) {
			location.moment = space->moment;
			dso__want_jit_name(map->dso, location.addr);
		}
	}
	id = stack_table__add_location(table, location);
	if (id < 0 || !map)
		return id;
	reach = location__page_reach(id);
	machine__reach(space->machine, space->thread, ip, space->kernel, &reach);
	*cached = (struct cached_range){
		.start = ip - reach.below,
		.generation = space->generation,
		.size = reach.below + 1 + reach.above,
		.id = id - reach.below,
	};
	return id;
}

static __always_inline s64 stack_table__locate(struct stack_table *table, const struct space *space,
					       u64 ip)
{
	u64 hash = (ip / CODE_PAGE_SIZE + (space->generation << 20)) * HASH_ODD_A;
	struct cached_range *cached = &table->cache[hash >> (64 - CACHE_BITS)];

	if (likely(ip - cached->start < cached->size && cached->generation == space->generation))
		return cached->id + (ip - cached->start);
	return stack_table__locate_slowly(table, space, ip, cached);
}

static s64 stack_table__add_chain(struct stack_table *table, const u32 *locations, u32 nr)
{
	u64 hash = hash__bytes(locations, nr * sizeof(*locations));
	s64 id = idmap__get_index(&table->chain_ids, hash);

	if (id >= 0)
		return id;
	id = table->chains.nr;
	if (id > INT32_MAX || array__reserve(&table->chains, id + 1 + nr) ||
	    idmap__set_index(&table->chain_ids, hash, id))
		return -ENOMEM;
	table->chains.items[id] = nr;
	memcpy(table->chains.items + id + 1, locations, nr * sizeof(*locations));
	table->chains.nr += 1 + nr;
	return id;
}

static __always_inline bool stack_table__breaks_chain(struct stack_table *table, u32 id,
						      enum chain_place place)
{
	struct verdict *verdict = &table->verdicts[id * HASH_ODD_A >> (64 - VERDICT_BITS)];

	if (unlikely(verdict->id != id || verdict->place != place + 1)) {
		struct location at = stack_table__location(table, id);

		*verdict = (struct verdict){
			id, place + 1, at.dso && unwind__breaks_chain(at.dso, at.addr, place)
		};
	}
	return verdict->breaks;
}

/*
 * Whether callers are missing among the user's @nr locations, the first of which is at @first.
 * It begins at the root, where addresses are few, and their verdicts known.
 */
static __always_inline bool stack_table__has_gap(struct stack_table *table, const u32 *ids, u32 nr,
						 enum chain_place first)
{
	const struct location *page;

	do {
		if (!nr)
			return false;
		page = &table->pages.items[ids[--nr] / CODE_PAGE_SIZE];
	} while (!page->dso);
	if (!nr && first == CHAIN_LEAF)
		return unwind__breaks_chain(page->dso, page->addr + ids[0] % CODE_PAGE_SIZE,
					    CHAIN_ALONE);
	if (stack_table__breaks_chain(table, ids[nr], CHAIN_END))
		return true;
	while (nr--)
		if (stack_table__breaks_chain(table, ids[nr], nr ? CHAIN_CALLER : first))
			return true;
	return false;
}

static s64 stack_table__truncated(struct stack_table *table)
{
	if (unlikely(table->truncated < 0))
		table->truncated =
			stack_table__add_location(table,
						  (struct location){ .flags = LOCATION_TRUNCATED });
	return table->truncated;
}

/*
 * Looks up the callers in @words, and returns their chain. @space is the leaf's, whose location
 * is @leaf, or negative if that is not to be checked.
 */
static s64 stack_table__resolve(struct stack_table *table, struct space *space, const u64 *words,
				u32 nr, s64 leaf)
{
	u32 ids[1 + CALLCHAIN_MAX], depth = 1, user = leaf < 0;
	enum chain_place first = leaf < 0 ? CHAIN_CALLER : CHAIN_LEAF;
	bool exact = false, in_user = words[0] == PERF_CONTEXT_USER;
	s64 id;

	ids[0] = leaf;
	for (u32 i = 2; i < nr; i++) {
		if (likely(!callchain__is_marker(words[i]))) {
			/* After a call that never returns, the next function may begin. */
			id = stack_table__locate(table, space, words[i] - !exact);
			exact = false;
		} else if (words[i] == CALLCHAIN_TRUNCATED) {
			id = stack_table__truncated(table);
		} else {
			space__enter(space, words[i]);
			exact = true;
			/* Garbage in the user's part may look like a marker. */
			if (!in_user) {
				in_user = words[i] == PERF_CONTEXT_USER;
				user = depth;
				first = CHAIN_LEAF;
			}
			continue;
		}
		if (id < 0)
			return id;
		ids[depth++] = id;
	}
	if (space->checks && in_user && words[nr - 1] != CALLCHAIN_TRUNCATED &&
	    stack_table__has_gap(table, ids + user, depth - user, first)) {
		id = stack_table__truncated(table);
		if (id < 0)
			return id;
		ids[depth++] = id;
		space->broken = true;
	}
	return stack_table__add_chain(table, ids + 1, depth - 1);
}

/* As stack_table__resolve(), for the commonest chain of all. */
static s64 stack_table__no_callers(struct stack_table *table, struct space *space, u32 leaf)
{
	s64 *chain;

	space->broken = space->checks && !space->kernel &&
			stack_table__has_gap(table, &leaf, 1, CHAIN_LEAF);
	chain = &table->no_callers[space->broken];
	if (unlikely(*chain < 0)) {
		s64 mark = space->broken ? stack_table__truncated(table) : 0;

		*chain = mark < 0 ? mark :
				    stack_table__add_chain(table, &(u32){ mark }, space->broken);
	}
	return *chain;
}

/* As stack_table__resolve(), for a long chain of @nr words, which it changes. */
static s64 stack_table__recall(struct stack_table *table, struct space *space,
			       struct raw_chain *raw, u32 nr, s64 leaf)
{
	struct recent_chain *recent;
	u64 hash;
	s64 id;

	if (space->checks && leaf >= 0 && raw->words[0] == PERF_CONTEXT_USER &&
	    raw->words[nr - 1] != CALLCHAIN_TRUNCATED &&
	    stack_table__breaks_chain(table, leaf, CHAIN_LEAF)) {
		raw->words[nr++] = CALLCHAIN_TRUNCATED;
		space->broken = true;
	}
	raw->words[1] = 0;
	raw->kernel_generation = machine__kernel_generation(space->machine);
	raw->process_generation = space__user_generation(space);
	hash = hash__bytes(raw, offsetof(struct raw_chain, words) + nr * sizeof(u64));
	recent = &table->recent[hash >> (64 - RECENT_BITS)];
	if (recent->hash == hash) {
		space->broken = recent->broken;
		return recent->id;
	}
	id = stack_table__resolve(table, space, raw->words, nr, -1);
	if (id >= 0)
		*recent = (struct recent_chain){ hash, id, space->broken };
	return id;
}

/* Whether our recorder marked a gap in @words. The kernel's limit leaves the same mark. */
static bool has_recorded_gap(const struct evsel *evsel, const u64 *words, u32 nr)
{
	return unlikely(evsel->has_final_chains) && words[nr - 1] == CALLCHAIN_TRUNCATED &&
	       nr <= (u32)(evsel->attr.sample_max_stack ?: PERF_MAX_STACK_DEPTH);
}

static __always_inline s64 stack_table__add(struct stack_table *table, struct machine *machine,
					    struct thread *thread, const struct perf_sample *sample,
					    u32 max_stack, bool *broken)
{
	struct space space = { .machine = machine, .thread = thread };
	struct raw_chain raw;
	u32 nr = callchain__read(raw.words, machine, thread, sample, max_stack);
	s64 id, leaf;

	if (unlikely(thread->process->jit))
		space.moment = dso__jit_moment(thread->process->jit, sample->time);
	space__enter(&space, raw.words[0]);
	leaf = stack_table__locate(table, &space, raw.words[1]);
	/* A stack that the user has had cut short is not marked. */
	space.checks = callchain__is_unmended(sample) && (!max_stack || nr <= max_stack);
	*broken = space.checks && has_recorded_gap(sample->evsel, raw.words, nr);
	if (nr == 2 && leaf >= 0)
		id = stack_table__no_callers(table, &space, leaf);
	else if (nr <= SHORT_CHAIN_WORDS)
		id = stack_table__resolve(table, &space, raw.words, nr, leaf);
	else
		id = stack_table__recall(table, &space, &raw, nr, leaf);
	*broken |= space.broken;
	return stack_id(id, leaf);
}

s64 stack_table__intern(struct stack_table *table, struct machine *machine, struct thread *thread,
			const struct perf_sample *sample, u32 max_stack)
{
	bool broken;
	s64 id = stack_table__add(table, machine, thread, sample, max_stack, &broken);

	if (broken)
		machine__count_broken_chain(machine);
	return id;
}

int stack_table__finds_gap(struct stack_table *table, struct machine *machine,
			   struct thread *thread, const struct perf_sample *sample)
{
	bool broken;

	return stack_table__add(table, machine, thread, sample, 0, &broken) < 0 ? -ENOMEM : broken;
}

static s64 stack_table__copy_location(struct stack_table *table, const struct stack_table *from,
				      u32 id)
{
	return stack_table__add_location(table, stack_table__location(from, id));
}

s64 stack_table__copy(struct stack_table *table, const struct stack_table *from, u64 id)
{
	struct stack source = stack_table__stack(from, id);
	u32 ids[CALLCHAIN_MAX];
	s64 copy;

	for (u32 i = 0; i < source.nr_callers; i++) {
		copy = stack_table__copy_location(table, from, source.callers[i]);
		if (copy < 0)
			return copy;
		ids[i] = copy;
	}
	copy = stack_table__add_chain(table, ids, source.nr_callers);
	return stack_id(copy, stack_table__copy_location(table, from, source.leaf));
}

struct stack stack_table__stack(const struct stack_table *table, u64 id)
{
	const u32 *chain = table->chains.items + (id >> 32);

	return (struct stack){ .leaf = (u32)id, .nr_callers = chain[0], .callers = chain + 1 };
}

void stack_table__prefetch(const struct stack_table *table, u64 id)
{
	__builtin_prefetch(table->chains.items + (id >> 32));
}

struct location stack_table__location(const struct stack_table *table, u32 id)
{
	struct location location = table->pages.items[id / CODE_PAGE_SIZE];

	location.addr += id % CODE_PAGE_SIZE;
	return location;
}

u32 stack_table__nr_pages(const struct stack_table *table)
{
	return table->pages.nr;
}

size_t stack_table__memory(const struct stack_table *table)
{
	return (table->chain_ids.mask + table->page_ids.mask) * sizeof(struct idmap_slot) +
	       table->chains.nr * sizeof(u32) + table->pages.nr * PAGE_COST;
}
