// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/name-writer.h"

#include <errno.h>
#include <stdio.h>

#include "util/base/intern.h"
#include "util/symbol/internal.h"
#include "util/symbol/recorded.h"

#define STRING_LEN_MAX 32000
/* Any entry fits in this. */
#define ENTRY_SIZE_MAX (STRING_LEN_MAX + 2)
/* Past this many, the older half stays without a name. */
#define UNNAMED_MAX 65536
/* Past this many addresses, they are forgotten, and written again as they come up. */
#define WRITTEN_MAX (1 << 21)

struct name_writer {
	struct name_sink sink;
	struct bytes piece;
	int failure;
	u64 object; /* that the latest entries tell of */
	struct idmap objects;
	struct intern strings;
	struct idmap written;	    /* the hash of a spot -> that of what was written for it */
	ARRAY(struct spot) unnamed; /* each holds its dso */
};

struct name_writer *name_writer__new(const struct name_sink *sink)
{
	struct name_writer *writer = calloc(1, sizeof(*writer));

	if (writer)
		writer->sink = *sink;
	return writer;
}

void name_writer__delete(struct name_writer *writer)
{
	if (!writer)
		return;
	array__for_each(spot, &writer->unnamed)
		dso__put(spot->dso);
	array__exit(&writer->unnamed);
	idmap__exit(&writer->written);
	idmap__exit(&writer->objects);
	intern__exit(&writer->strings);
	array__exit(&writer->piece);
	free(writer);
}

int name_writer__flush(struct name_writer *writer)
{
	struct bytes *piece = &writer->piece;

	if (piece->failed)
		writer->failure = -ENOMEM;
	if (!writer->failure && piece->nr)
		writer->failure = writer->sink.piece(writer->sink.context, piece->items, piece->nr);
	piece->nr = 0;
	return writer->failure;
}

static struct bytes *name_writer__begin(struct name_writer *writer, enum recorded_entry entry)
{
	if (writer->piece.nr + ENTRY_SIZE_MAX > NAMES_PIECE_MAX)
		name_writer__flush(writer);
	bytes__uleb(&writer->piece, entry);
	return &writer->piece;
}

/* The number of @text, which is written if it is new. That of NULL is 0. */
static u32 name_writer__string(struct name_writer *writer, const char *text)
{
	bool added = false;
	s64 id;

	if (!text)
		return 0;
	id = intern__add(&writer->strings, text, strlen(text), &added);
	if (id < 0)
		writer->failure = id;
	else if (added)
		bytes__text(name_writer__begin(writer, RECORDED_STRING), text, STRING_LEN_MAX);
	return id + 1;
}

static void name_writer__put_build_id(struct name_writer *writer, struct dso *dso)
{
	const struct build_id_text text = dso__build_id_text(dso);
	struct dso_build_id id = { .size = strlen(text.text) / 2 };
	struct bytes *b;

	if (!id.size)
		return;
	for (size_t i = 0; i < id.size; i++)
		id.data[i] = strtoul((char[]){ text.text[2 * i], text.text[2 * i + 1], '\0' }, NULL,
				     16);
	b = name_writer__begin(writer, RECORDED_BUILD_ID);
	bytes__uleb(b, id.size);
	bytes__put(b, id.data, id.size);
	if (writer->sink.build_id(writer->sink.context,
				  dso->key.kind == DSO_KERNEL ? dso->name : dso->path, &id,
				  dso__is_kernel(dso)))
		writer->failure = -ENOMEM;
}

/* Call it after a lookup in @dso, since only that finds the build id of a file. */
static void name_writer__enter(struct name_writer *writer, struct dso *dso)
{
	if (writer->object == dso->number)
		return;
	writer->object = dso->number;
	bytes__uleb(name_writer__begin(writer, RECORDED_OBJECT), dso->number);
	if (idmap__get(&writer->objects, dso->number))
		return;
	if (idmap__set(&writer->objects, dso->number, writer))
		writer->failure = -ENOMEM;
	name_writer__put_build_id(writer, dso);
}

static u64 spot__hash(const struct spot *spot)
{
	return hash__bytes((u64[]){ spot->dso->number, spot->addr, spot->distance },
			   3 * sizeof(u64));
}

static void name_writer__remember(struct name_writer *writer, const struct spot *spot, u64 hash)
{
	if (writer->written.nr == WRITTEN_MAX)
		idmap__exit(&writer->written);
	if (idmap__set(&writer->written, spot__hash(spot), (void *)(uintptr_t)(hash | 1)))
		writer->failure = -ENOMEM;
}

static void name_writer__put_variable(struct name_writer *writer, const struct spot *spot)
{
	u64 offset;
	u32 name = name_writer__string(writer, dso__variable(spot->dso, spot->addr, spot->distance,
							     &offset));
	struct bytes *b;

	if (!name)
		return;
	name_writer__enter(writer, spot->dso);
	b = name_writer__begin(writer, RECORDED_VARIABLE);
	bytes__uleb(b, spot->addr + spot->distance);
	bytes__uleb(b, name);
	bytes__uleb(b, offset);
	name_writer__remember(writer, spot, 0);
}

/* The numbers of an address's entry, from its name on. */
struct description {
	u32 nr;
	u64 numbers[4 + 3 * RECORDED_LINES_MAX];
};

static void name_writer__describe(struct name_writer *writer, const struct spot *spot,
				  struct description *description)
{
	struct source_line lines[RECORDED_LINES_MAX];
	struct symbol symbol = { .start = spot->addr };
	u64 *number = description->numbers;
	int nr;

	if (spot->moment) {
		dso__jit_symbol(spot->dso, spot->addr, spot->moment, &symbol);
		nr = dso__jit_line(spot->dso, spot->addr, spot->moment, lines);
	} else {
		if (!dso__symbol(spot->dso, spot->addr, &symbol))
			symbol = (struct symbol){ .start = spot->addr };
		nr = max(dso__lines(spot->dso, spot->addr, lines, ARRAY_SIZE(lines)), 0);
	}
	*number++ = name_writer__string(writer, symbol.name);
	*number++ = spot->addr - symbol.start;
	*number++ = symbol.size;
	*number++ = nr;
	for (int i = 0; i < nr; i++) {
		*number++ = name_writer__string(writer, lines[i].function);
		*number++ = name_writer__string(writer, lines[i].file);
		*number++ = lines[i].line;
	}
	description->nr = number - description->numbers;
}

static void name_writer__put_address(struct name_writer *writer, const struct spot *spot,
				     const struct description *description)
{
	struct bytes *b;

	name_writer__enter(writer, spot->dso);
	b = name_writer__begin(writer, RECORDED_ADDRESS);
	bytes__uleb(b, spot->addr);
	bytes__uleb(b, dso__moment_start(spot->dso, spot->moment));
	for (u32 i = 0; i < description->nr; i++)
		bytes__uleb(b, description->numbers[i]);
}

static void name_writer__put_off(struct name_writer *writer, const struct spot *spot)
{
	struct spot *unnamed = writer->unnamed.items;

	if (writer->unnamed.nr == UNNAMED_MAX) {
		writer->unnamed.nr /= 2;
		for (size_t i = 0; i < writer->unnamed.nr; i++) {
			dso__put(unnamed[i].dso);
			unnamed[i] = unnamed[writer->unnamed.nr + i];
		}
	}
	if (array__push(&writer->unnamed, *spot))
		writer->failure = -ENOMEM;
	else
		dso__get(spot->dso);
}

int name_writer__add(struct name_writer *writer, const struct spot *spot)
{
	uintptr_t before = (uintptr_t)idmap__get(&writer->written, spot__hash(spot));
	struct description description;
	u64 hash;

	if (before && !spot->moment)
		return 0;
	if (spot->distance) {
		name_writer__put_variable(writer, spot);
		return writer->failure;
	}
	name_writer__describe(writer, spot, &description);
	hash = hash__bytes(description.numbers, description.nr * sizeof(u64));
	/* A name that is found later is for its own moment alone, so each of those gets an entry. */
	if (spot->moment && !description.numbers[0])
		name_writer__put_off(writer, spot);
	else if (before == (uintptr_t)(hash | 1))
		return writer->failure;
	name_writer__put_address(writer, spot, &description);
	name_writer__remember(writer, spot, hash);
	return writer->failure;
}

int name_writer__retry(struct name_writer *writer)
{
	struct description description;
	size_t kept = 0;

	array__for_each(spot, &writer->unnamed) {
		name_writer__describe(writer, spot, &description);
		if (!description.numbers[0]) {
			writer->unnamed.items[kept++] = *spot;
			continue;
		}
		name_writer__put_address(writer, spot, &description);
		/* That may have been the latest entry for its address. */
		idmap__remove(&writer->written, spot__hash(spot));
		dso__put(spot->dso);
	}
	writer->unnamed.nr = kept;
	return writer->failure;
}
