// SPDX-License-Identifier: GPL-2.0
#include "util/go/reader/tables.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/go/reader/wire.h"

#define STRING_SIZE_MAX 1024
#define STW_FORMAT "stop-the-world (%.*s)"

struct string_entry {
	const char *bytes;
	int size;
	const char *lasting[GO_STRING_USES];
};

struct frame_entry {
	u64 pc;
	u64 function;
	u64 file;
	u64 line;
};

struct stack_entry {
	const struct go_stack *lasting;
	u32 depth;
	const struct frame_entry *frames[];
};

void go_tables__init(struct go_tables *tables)
{
	*tables = (struct go_tables){ .lasting_stacks = INTERN_INIT(struct go_stack) };
}

void go_tables__reset(struct go_tables *tables)
{
	idmap__exit(&tables->strings);
	idmap__exit(&tables->stacks);
	idmap__exit(&tables->frames);
	arena__exit(&tables->entries);
}

void go_tables__exit(struct go_tables *tables)
{
	go_tables__reset(tables);
	intern__exit(&tables->lasting_strings);
	intern__exit(&tables->lasting_reasons);
	intern__exit(&tables->lasting_stacks);
}

/* Returns @size zeroed bytes that @map now holds for @id, or NULL. */
static void *go_tables__new_entry(struct go_tables *tables, struct idmap *map, u64 id, size_t size)
{
	void *entry = arena__alloc(&tables->entries, size);

	return entry && !idmap__set(map, id, entry) ? memset(entry, 0, size) : NULL;
}

int go_tables__add_strings(struct go_tables *tables, struct cursor *batch, struct error *err)
{
	while (cursor__left(batch)) {
		u8 type = cursor__u8(batch);
		u64 id = cursor__uleb(batch);
		u64 size = cursor__uleb(batch);
		const char *bytes = cursor__bytes(batch, size);
		struct string_entry *entry;

		if (cursor__overrun(batch) || type != GO_WIRE_STRING || size > STRING_SIZE_MAX ||
		    !id || idmap__get(&tables->strings, id))
			return error__set(err, -EBADMSG, "its string table is malformed");
		entry = go_tables__new_entry(tables, &tables->strings, id, sizeof(*entry));
		if (!entry)
			return error__nomem(err);
		entry->bytes = bytes;
		entry->size = size;
	}
	return 0;
}

int go_tables__check_string(const struct go_tables *tables, u64 id, struct error *err)
{
	if (id && !idmap__get(&tables->strings, id))
		return error__set(err, -EBADMSG, "its string %" PRIu64 " is missing", id);
	return 0;
}

/* As in Go's reader, the first frame to give a pc speaks for all the others. */
static const struct frame_entry *go_tables__add_frame(struct go_tables *tables,
						      struct cursor *batch, struct error *err)
{
	struct frame_entry frame, *entry;

	frame.pc = cursor__uleb(batch);
	frame.function = cursor__uleb(batch);
	frame.file = cursor__uleb(batch);
	frame.line = cursor__uleb(batch);
	entry = idmap__get(&tables->frames, frame.pc);
	if (entry)
		return entry;
	if (go_tables__check_string(tables, frame.function, err) ||
	    go_tables__check_string(tables, frame.file, err))
		return NULL;
	entry = go_tables__new_entry(tables, &tables->frames, frame.pc, sizeof(*entry));
	if (entry)
		*entry = frame;
	else
		error__nomem(err);
	return entry;
}

int go_tables__add_stacks(struct go_tables *tables, struct cursor *batch, struct error *err)
{
	while (cursor__left(batch)) {
		u8 type = cursor__u8(batch);
		u64 id = cursor__uleb(batch);
		u64 depth = cursor__uleb(batch);
		struct stack_entry *entry;

		if (type == GO_WIRE_STACK && depth > GO_STACK_DEPTH_MAX)
			return error__set(err, -EBADMSG,
					  "a stack has more than the limit of %d frames",
					  GO_STACK_DEPTH_MAX);
		if (type != GO_WIRE_STACK || !id || idmap__get(&tables->stacks, id))
			cursor__fail(batch);
		if (cursor__overrun(batch))
			break;
		entry = go_tables__new_entry(tables, &tables->stacks, id,
					     sizeof(*entry) + depth * sizeof(entry->frames[0]));
		if (!entry)
			return error__nomem(err);
		for (; entry->depth < depth; entry->depth++) {
			entry->frames[entry->depth] = go_tables__add_frame(tables, batch, err);
			if (!entry->frames[entry->depth])
				return error__code(err);
		}
		/* Some runtimes write a lone pc of 0 where there was nothing to unwind. */
		if (depth == 1 && !entry->frames[0]->pc)
			entry->depth = 0;
	}
	return cursor__overrun(batch) ? error__set(err, -EBADMSG, "its stack table is malformed") :
					0;
}

static const char *go_tables__keep_string(struct go_tables *tables,
					  const struct string_entry *entry, enum go_string_use use,
					  struct error *err)
{
	char text[STRING_SIZE_MAX + sizeof(STW_FORMAT)];
	const char *kept;

	snprintf(text, sizeof(text), use == GO_STRING_STW ? STW_FORMAT : "%.*s", entry->size,
		 entry->bytes);
	kept = intern__string(use == GO_STRING_NAME ? &tables->lasting_strings :
						      &tables->lasting_reasons,
			      text);
	if (!kept) {
		error__nomem(err);
	} else if (intern__nr(&tables->lasting_reasons) > GO_REASONS_MAX) {
		error__set(err, -EBADMSG, "it has more than %d reasons to wait", GO_REASONS_MAX);
		return NULL;
	}
	return kept;
}

const char *go_tables__string(struct go_tables *tables, u64 id, enum go_string_use use,
			      struct error *err)
{
	struct string_entry *entry = idmap__get(&tables->strings, id);

	if (unlikely(!entry)) {
		if (go_tables__check_string(tables, id, err))
			return NULL;
		return go_tables__keep_string(tables, &(struct string_entry){ .bytes = "" }, use,
					      err);
	}
	if (unlikely(!entry->lasting[use]))
		entry->lasting[use] = go_tables__keep_string(tables, entry, use, err);
	return entry->lasting[use];
}

static int go_tables__keep_stack(struct go_tables *tables, struct stack_entry *entry,
				 struct error *err)
{
	struct go_frame frames[GO_STACK_DEPTH_MAX];
	struct go_stack *stack;
	s64 id;

	for (u32 i = 0; i < entry->depth; i++) {
		const struct frame_entry *frame = entry->frames[i];

		frames[i] = (struct go_frame){
			.function = go_tables__string(tables, frame->function, GO_STRING_NAME, err),
			.file = go_tables__string(tables, frame->file, GO_STRING_NAME, err),
			.pc = frame->pc,
			.line = frame->line,
		};
		if (!frames[i].function || !frames[i].file)
			return error__code(err);
	}
	id = intern__add(&tables->lasting_stacks, frames, entry->depth * sizeof(*frames), NULL);
	if (id < 0)
		return error__nomem(err);
	stack = intern__value(&tables->lasting_stacks, id);
	stack->frames = intern__key(&tables->lasting_stacks, id);
	stack->depth = entry->depth;
	entry->lasting = stack;
	return 0;
}

int go_tables__stack(struct go_tables *tables, u64 id, const struct go_stack **stack,
		     struct error *err)
{
	struct stack_entry *entry = idmap__get(&tables->stacks, id);

	*stack = NULL;
	if (!entry)
		return id ? error__set(err, -EBADMSG, "its stack %" PRIu64 " is missing", id) : 0;
	if (unlikely(!entry->lasting) && entry->depth && go_tables__keep_stack(tables, entry, err))
		return error__code(err);
	*stack = entry->lasting;
	return 0;
}
