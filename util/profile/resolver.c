// SPDX-License-Identifier: GPL-2.0
#include "util/profile/resolver.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdio.h>

#include "util/profile/row-keys.h"
#include "util/base/hash.h"
#include "util/symbol/jit.h"
#include "util/symbol/srcline.h"

/* The names of a location are a frame's id, or this bit and an index in inlined. */
#define NAMES_INLINED (1U << 31)
#define CELL_SIZE 32U

/* Neighbouring addresses mostly read the same, so a bit for each does to remember them. */
struct page_names {
	struct cell {
		u32 addresses;
		u32 names;
	} cells[CODE_PAGE_SIZE / CELL_SIZE];
};

#define RECENT_FRAMES 4096

struct named {
	const char *function;
	const char *dso;
	u32 flags;
	u32 id;
};

/* A function has many addresses, and this spares hashing its name for each. */
static s64 resolver__add_frame(struct resolver *resolver, const struct frame *frame)
{
	struct named *recent =
		&resolver->recent[hash__u64((uintptr_t)frame->function) % RECENT_FRAMES];
	s64 id;

	if (resolver->lines || !resolver->recent)
		return frames__add(resolver->frames, frame);
	if (recent->function == frame->function && recent->dso == frame->dso &&
	    recent->flags == frame->flags)
		return recent->id;
	id = frames__add(resolver->frames, frame);
	if (id >= 0)
		*recent = (struct named){ frame->function, frame->dso, frame->flags, id };
	return id;
}

static enum resolver_lines resolver__lines(const struct resolver *resolver)
{
	return resolver->lines & ~LINES_WITH_OFFSETS;
}

/* Appends the inlined functions among the @nr @lines, given the frame that holds them. */
static int resolver__add_inlined(struct resolver *resolver, const struct frame *holder,
				 const struct source_line *lines, int nr)
{
	struct srcline srcline;

	for (int i = 0; i < nr - 1; i++) {
		struct frame frame = {
			.function = lines[i].function ?: FRAME_NAME_UNKNOWN,
			.dso = holder->dso,
			.build_id = holder->build_id,
			.file = resolver->lines ? lines[i].file : NULL,
			.address = holder->address,
			.srcline = resolver__lines(resolver) == LINES_OF_INSTRUCTION ?
					   srcline__spell(&srcline, lines + i, nr - i) :
					   NULL,
			.line = resolver->lines ? lines[i].line : 0,
			.flags = (holder->flags & FRAME_KERNEL) | FRAME_INLINED,
		};
		s64 id = frames__add(resolver->frames, &frame);

		if (id < 0 || array__push(&resolver->inlined, id))
			return -ENOMEM;
	}
	return 0;
}

static const char *dso_name_of(const struct location *location)
{
	return location->dso ? dso__name(location->dso) : FRAME_NAME_UNKNOWN;
}

static bool find_symbol(const struct location *location, struct symbol *symbol, struct reach *reach)
{
	if (!location->moment)
		return dso__symbol_around(location->dso, location->addr, symbol, reach);
	*reach = (struct reach){};
	return dso__jit_symbol(location->dso, location->addr, location->moment, symbol);
}

static struct frame name_location(const struct location *location, bool with_symbol,
				  struct reach *reach)
{
	struct frame frame = { .function = FRAME_NAME_UNKNOWN, .dso = dso_name_of(location) };
	struct symbol symbol;

	if (location->flags & LOCATION_TRUNCATED)
		return (struct frame){ .function = FRAME_NAME_TRUNCATED, .flags = FRAME_MARKER };
	if (location->flags & LOCATION_KERNEL)
		frame.flags |= FRAME_KERNEL;
	if (with_symbol && find_symbol(location, &symbol, reach))
		frame.function = symbol.name;
	else
		frame.flags |= FRAME_UNKNOWN;
	return frame;
}

static bool resolver__wants_symbol(const struct resolver *resolver, const struct location *location)
{
	return location->dso &&
	       (!resolver->rows || row_keys__needs_symbols(resolver->rows, dso_name_of(location)));
}

void resolver__try_leaf(const struct resolver *resolver, u64 id)
{
	struct location leaf = stack_table__location(resolver->stacks,
						     stack_table__stack(resolver->stacks, id).leaf);

	if (resolver__wants_symbol(resolver, &leaf))
		dso__symbol(leaf.dso, leaf.addr, &(struct symbol){});
}

static s64 resolver__add_placeholder(struct resolver *resolver, const struct location *location)
{
	const struct late_object object = { .dso = location->dso,
					    .lines = resolver->lines,
					    .inlines = resolver->inlines };
	struct frame frame = name_location(location, false, NULL);

	if (late_objects__hold(resolver->late, &object, location->addr, &frame))
		return -ENOMEM;
	return frames__add(resolver->frames, &frame);
}

/* Where there is no line, perf shows the function and a decimal offset. */
static const char *resolver__spell_offset(struct resolver *resolver,
					  const struct location *location)
{
	struct symbol symbol;
	const char *copy;
	char *text;

	if (!dso__symbol(location->dso, location->addr, &symbol) ||
	    asprintf(&text, "%s+%llu", symbol.name,
		     (unsigned long long)(location->addr - symbol.start)) < 0)
		return NULL;
	copy = frames__string(resolver->frames, text);
	free(text);
	return copy;
}

/* Returns the names of @location, or -ENOMEM. */
static s64 resolver__look_up(struct resolver *resolver, const struct location *location,
			     struct reach *reach)
{
	enum resolver_lines which = resolver__lines(resolver);
	struct source_line lines[INLINE_DEPTH_MAX];
	bool wanted = resolver__wants_symbol(resolver, location);
	size_t first = resolver->inlined.nr;
	struct build_id_text build_id;
	struct srcline srcline;
	struct frame frame;
	int nr = 0;
	s64 id;

	if (wanted && resolver->late &&
	    !dso__load_names(location->dso, which || resolver->inlines)) {
		*reach = (struct reach){};
		return resolver__add_placeholder(resolver, location);
	}
	frame = name_location(location, wanted, reach);
	if (wanted && (resolver->lines & LINES_WITH_OFFSETS)) {
		struct symbol symbol;

		frame.address = location->addr -
				(find_symbol(location, &symbol, reach) ? symbol.start : 0);
		*reach = (struct reach){};
	}
	if (wanted && (which || resolver->inlines)) {
		nr = location->moment ?
			     dso__jit_line(location->dso, location->addr, location->moment, lines) :
			     dso__lines(location->dso, location->addr, lines, ARRAY_SIZE(lines));
		*reach = (struct reach){};
	}
	if (wanted && which) {
		build_id = dso__build_id_text(location->dso);
		frame.build_id = build_id.text[0] ? build_id.text : NULL;
	}
	if (nr > 0 && which) {
		bool innermost = which == LINES_OF_INSTRUCTION && !resolver->inlines;

		frame.file = lines[innermost ? 0 : nr - 1].file;
		frame.line = lines[innermost ? 0 : nr - 1].line;
		if (innermost)
			frame.srcline = srcline__spell(&srcline, lines, nr);
	}
	if (wanted && which == LINES_OF_INSTRUCTION && !frame.file)
		frame.srcline = resolver__spell_offset(resolver, location);
	id = resolver__add_frame(resolver, &frame);
	if (id < 0 || nr <= 1 || !resolver->inlines)
		return id;

	if (array__push(&resolver->inlined, nr) ||
	    resolver__add_inlined(resolver, &frame, lines, nr) ||
	    array__push(&resolver->inlined, id))
		return -ENOMEM;
	return NAMES_INLINED | first;
}

/* Gives @names to the offsets from @first to @last, in the cells that have no others. */
static void page_names__fill(struct page_names *page, u32 first, u32 last, u32 names)
{
	for (u32 at = first; at <= last; at = round_down(at, CELL_SIZE) + CELL_SIZE) {
		struct cell *cell = &page->cells[at / CELL_SIZE];
		u32 end = min(last, at | (CELL_SIZE - 1));

		if (cell->addresses && cell->names != names)
			continue;
		cell->names = names;
		cell->addresses |= ~0U >> (CELL_SIZE - 1 - (end - at)) << at % CELL_SIZE;
	}
}

static __always_inline const struct cell *page_names__find(const struct page_names *page, u32 id)
{
	const struct cell *cell = page ? &page->cells[id % CODE_PAGE_SIZE / CELL_SIZE] : NULL;

	return cell && (cell->addresses >> id % CELL_SIZE & 1) ? cell : NULL;
}

static noinline s64 resolver__name_slowly(struct resolver *resolver, u32 id)
{
	struct location location = stack_table__location(resolver->stacks, id);
	struct page_names **page = &resolver->pages[id / CODE_PAGE_SIZE];
	s64 names = idmap__get_index(&resolver->others, id);
	struct reach reach = location__page_reach(id);
	u32 offset = id % CODE_PAGE_SIZE;

	if (names >= 0)
		return names;
	if (!*page)
		*page = calloc(1, sizeof(**page));
	names = *page ? resolver__look_up(resolver, &location, &reach) : -ENOMEM;
	if (names < 0)
		return names;
	page_names__fill(*page, offset - reach.below, offset + reach.above, names);
	if (page_names__find(*page, id))
		return names;
	return idmap__set_index(&resolver->others, id, names) ?: names;
}

bool resolver__reaches(const struct resolver *resolver, u64 id, const struct row_keys *rows,
		       bool callers)
{
	struct stack stack = stack_table__stack(resolver->stacks, id);

	for (u32 i = 0; i <= (callers ? stack.nr_callers : 0); i++) {
		struct location location = stack_table__location(resolver->stacks,
								 i ? stack.callers[i - 1] :
								     stack.leaf);

		if (row_keys__keeps_dso(rows, dso_name_of(&location)))
			return true;
	}
	return false;
}

/* Appends the frames of @names to the @depth in @frames, and returns how many there are then. */
static __always_inline u32 resolver__append(const struct resolver *resolver, u32 names, u32 *frames,
					    u32 depth)
{
	const u32 *inlined;

	if (likely(names < NAMES_INLINED)) {
		frames[depth] = names;
		return depth + 1;
	}
	inlined = &resolver->inlined.items[names - NAMES_INLINED];
	for (u32 j = 1; j <= inlined[0] && depth < PROFILE_DEPTH_MAX; j++)
		frames[depth++] = inlined[j];
	return depth;
}

int resolver__stack(struct resolver *resolver, u64 id, u32 frames[PROFILE_DEPTH_MAX])
{
	struct stack stack = stack_table__stack(resolver->stacks, id);
	u32 depth = 0;

	if (!resolver->pages)
		resolver->pages = calloc(stack_table__nr_pages(resolver->stacks), sizeof(void *));
	if (!resolver->recent)
		resolver->recent = calloc(RECENT_FRAMES, sizeof(struct named));
	if (!resolver->pages || !resolver->recent)
		return -ENOMEM;

	for (u32 i = 0; i <= stack.nr_callers && depth < PROFILE_DEPTH_MAX; i++) {
		u32 location = i ? stack.callers[i - 1] : stack.leaf;
		const struct cell *cell =
			page_names__find(resolver->pages[location / CODE_PAGE_SIZE], location);
		s64 names = likely(cell) ? cell->names : resolver__name_slowly(resolver, location);

		if (unlikely(names < 0))
			return names;
		depth = resolver__append(resolver, names, frames, depth);
	}
	return depth;
}

/* Returns the names that take the place of frame @id, or -ENOMEM. */
static s64 resolver__rename_frame(struct resolver *resolver, u32 id)
{
	const struct frame *frame = frames__at(resolver->frames, id);
	const struct late_object *object = late_objects__of(resolver->late, frame);
	struct location location = { .addr = frame->address,
				     .flags = frame->flags & FRAME_KERNEL ? LOCATION_KERNEL : 0 };
	s64 names;

	if (!object || !object->due)
		return id;
	names = idmap__get_index(&resolver->others, id);
	if (names >= 0)
		return names;
	location.dso = object->dso;
	resolver->lines = object->lines;
	resolver->inlines = object->inlines;
	names = resolver__look_up(resolver, &location, &(struct reach){});
	return names < 0 ? names : idmap__set_index(&resolver->others, id, names) ?: names;
}

int resolver__rename(struct resolver *resolver, const u32 *stack, u32 depth,
		     u32 frames[PROFILE_DEPTH_MAX])
{
	u32 nr = 0;

	for (u32 i = 0; i < depth && nr < PROFILE_DEPTH_MAX; i++) {
		s64 names = resolver__rename_frame(resolver, stack[i]);

		if (names < 0)
			return names;
		nr = resolver__append(resolver, names, frames, nr);
	}
	return nr;
}

void resolver__exit(struct resolver *resolver)
{
	for (u32 i = 0; resolver->pages && i < stack_table__nr_pages(resolver->stacks); i++)
		free(resolver->pages[i]);
	free(resolver->pages);
	idmap__exit(&resolver->others);
	free(resolver->recent);
	array__exit(&resolver->inlined);
}
