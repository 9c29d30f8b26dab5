// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/recorded.h"

#include <errno.h>
#include <linux/kernel.h>
#include <pthread.h>

#include "util/base/intern.h"

/* A late name for JIT code is sorted in among no more than so many later ones. */
#define LATE_MAX 4096

/* What an address stood for from some time on. */
struct meaning {
	u64 since;
	struct symbol symbol; /* without a name if none was known */
	const struct source_line *lines;
	u32 nr_lines;
};

struct place {
	u64 object;
	u64 addr;
};

/* Few addresses ever change their meaning, so the first is not in the array. */
struct meanings {
	struct meaning first;
	ARRAY(struct meaning) later; /* oldest first */
};

struct recorded_variable {
	const char *name;
	u64 offset;
};

struct recorded_names {
	pthread_mutex_t lock;
	struct arena arena;
	ARRAY(const char *) strings;
	bool is_damaged;
	u64 object;		 /* that the next entries tell of */
	struct intern addresses; /* struct place -> struct meanings */
	struct intern variables; /* struct place -> struct recorded_variable */
	struct intern build_ids; /* object -> struct dso_build_id */
};

struct recorded_names *recorded_names__new(void)
{
	struct recorded_names *names = malloc(sizeof(*names));

	if (names)
		*names = (struct recorded_names){
			.lock = PTHREAD_MUTEX_INITIALIZER,
			.addresses = INTERN_INIT(struct meanings),
			.variables = INTERN_INIT(struct recorded_variable),
			.build_ids = INTERN_INIT(struct dso_build_id),
		};
	return names;
}

void recorded_names__delete(struct recorded_names *names)
{
	if (!names)
		return;
	for (u32 i = 0; i < intern__nr(&names->addresses); i++)
		array__exit(&((struct meanings *)intern__value(&names->addresses, i))->later);
	intern__exit(&names->addresses);
	intern__exit(&names->variables);
	intern__exit(&names->build_ids);
	array__exit(&names->strings);
	arena__exit(&names->arena);
	free(names);
}

static const char *recorded_names__take_string(struct recorded_names *names, struct cursor *c)
{
	u64 number = cursor__uleb(c);

	if (number > names->strings.nr)
		cursor__fail(c);
	return number && !cursor__overrun(c) ? names->strings.items[number - 1] : NULL;
}

static int recorded_names__add_string(struct recorded_names *names, struct cursor *c)
{
	const char *text = cursor__string(c);
	char *copy = arena__alloc(&names->arena, strlen(text) + 1);

	return copy ? array__push(&names->strings, strcpy(copy, text)) : -ENOMEM;
}

static int recorded_names__add_build_id(struct recorded_names *names, struct cursor *c)
{
	u64 size = cursor__uleb(c);
	const void *bytes = cursor__bytes(c, size);
	struct dso_build_id *id;

	if (cursor__overrun(c))
		return 0;
	id = intern__get(&names->build_ids, &names->object, sizeof(names->object));
	if (id)
		*id = build_id__of(bytes, size);
	return id ? 0 : -ENOMEM;
}

/* Of two with the same time, the one that came later counts. */
static int meanings__add(struct meanings *meanings, struct meaning meaning)
{
	size_t nr = meanings->later.nr, i = nr;
	struct meaning *later;

	if (array__reserve(&meanings->later, nr + 1))
		return -ENOMEM;
	later = meanings->later.items;
	while (i && nr - i < LATE_MAX && later[i - 1].since > meaning.since)
		i--;
	if (nr - i == LATE_MAX)
		return 0;
	memmove(later + i + 1, later + i, (nr - i) * sizeof(*later));
	later[i] = meaning;
	meanings->later.nr++;
	return 0;
}

static int recorded_names__add_address(struct recorded_names *names, struct cursor *c)
{
	struct place place = { names->object, cursor__uleb(c) };
	struct meaning meaning = { .since = cursor__uleb(c) };
	struct source_line *lines = NULL;
	struct meanings *meanings;
	u64 nr_lines;
	bool added;
	s64 id;

	meaning.symbol.name = recorded_names__take_string(names, c);
	meaning.symbol.start = place.addr - cursor__uleb(c);
	meaning.symbol.size = cursor__uleb(c);
	nr_lines = cursor__uleb(c);
	if (nr_lines > RECORDED_LINES_MAX) {
		cursor__fail(c);
	} else if (nr_lines) {
		lines = arena__alloc(&names->arena, nr_lines * sizeof(*lines));
		if (!lines)
			return -ENOMEM;
	}
	for (; lines && meaning.nr_lines < nr_lines; meaning.nr_lines++) {
		lines[meaning.nr_lines].function = recorded_names__take_string(names, c);
		lines[meaning.nr_lines].file = recorded_names__take_string(names, c);
		lines[meaning.nr_lines].line = cursor__uleb(c);
	}
	meaning.lines = lines;
	if (cursor__overrun(c))
		return 0;

	id = intern__add(&names->addresses, &place, sizeof(place), &added);
	if (id < 0)
		return id;
	meanings = intern__value(&names->addresses, id);
	if (!added)
		return meanings__add(meanings, meaning);
	meanings->first = meaning;
	return 0;
}

static int recorded_names__add_variable(struct recorded_names *names, struct cursor *c)
{
	struct place place = { names->object, cursor__uleb(c) };
	struct recorded_variable *kept, variable = { recorded_names__take_string(names, c), 0 };

	variable.offset = cursor__uleb(c);
	if (cursor__overrun(c))
		return 0;
	kept = intern__get(&names->variables, &place, sizeof(place));
	if (kept)
		*kept = variable;
	return kept ? 0 : -ENOMEM;
}

static int recorded_names__add_entry(struct recorded_names *names, struct cursor *c)
{
	switch (cursor__u8(c)) {
	case RECORDED_PADDING:
		return 0;
	case RECORDED_STRING:
		return recorded_names__add_string(names, c);
	case RECORDED_OBJECT:
		names->object = cursor__uleb(c);
		return 0;
	case RECORDED_BUILD_ID:
		return recorded_names__add_build_id(names, c);
	case RECORDED_ADDRESS:
		return recorded_names__add_address(names, c);
	case RECORDED_VARIABLE:
		return recorded_names__add_variable(names, c);
	default:
		return -EBADMSG;
	}
}

int recorded_names__add(struct recorded_names *names, struct cursor piece)
{
	int ret = 0;

	pthread_mutex_lock(&names->lock);
	/* After damage, the numbers of strings may be off, and would give wrong names. */
	while (!ret && !names->is_damaged && cursor__left(&piece))
		ret = recorded_names__add_entry(names, &piece);
	if (!ret && cursor__overrun(&piece))
		ret = -EBADMSG;
	names->is_damaged |= ret != 0;
	pthread_mutex_unlock(&names->lock);
	return ret;
}

/* Copies the value of @key in @table to @value, if it is there. */
static void recorded_names__copy(struct recorded_names *names, const struct intern *table,
				 const void *key, size_t key_size, void *value, size_t size)
{
	s64 id;

	pthread_mutex_lock(&names->lock);
	id = intern__find(table, key, key_size);
	if (id >= 0)
		memcpy(value, intern__value(table, id), size);
	pthread_mutex_unlock(&names->lock);
}

static struct meaning meanings__at(const struct meanings *meanings, u64 time)
{
	size_t low = 0, high = meanings->later.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (meanings->later.items[middle].since <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? meanings->later.items[low - 1] : meanings->first;
}

static struct meaning recorded_names__find(struct recorded_names *names, struct place place,
					   u64 moment)
{
	struct meaning meaning = {};
	s64 id;

	pthread_mutex_lock(&names->lock);
	id = intern__find(&names->addresses, &place, sizeof(place));
	if (id >= 0)
		meaning = meanings__at(intern__value(&names->addresses, id), moment ?: UINT64_MAX);
	pthread_mutex_unlock(&names->lock);
	return meaning;
}

bool recorded_names__symbol(struct recorded_names *names, u64 object, u64 addr, u64 moment,
			    struct symbol *symbol)
{
	struct meaning meaning = recorded_names__find(names, (struct place){ object, addr },
						      moment);

	if (meaning.symbol.name)
		*symbol = meaning.symbol;
	return meaning.symbol.name;
}

int recorded_names__lines(struct recorded_names *names, u64 object, u64 addr, u64 moment,
			  struct source_line *lines, int max)
{
	struct meaning meaning = recorded_names__find(names, (struct place){ object, addr },
						      moment);
	int nr = min_t(int, meaning.nr_lines, max);

	for (int i = 0; i < nr; i++)
		lines[i] = meaning.lines[i];
	return nr;
}

const char *recorded_names__variable(struct recorded_names *names, u64 object, u64 addr,
				     u64 *offset)
{
	const struct place place = { object, addr };
	struct recorded_variable variable = {};

	recorded_names__copy(names, &names->variables, &place, sizeof(place), &variable,
			     sizeof(variable));
	*offset = variable.offset;
	return variable.name;
}

struct dso_build_id recorded_names__build_id(struct recorded_names *names, u64 object)
{
	struct dso_build_id id = {};

	recorded_names__copy(names, &names->build_ids, &object, sizeof(object), &id, sizeof(id));
	return id;
}
