// SPDX-License-Identifier: GPL-2.0
#include "util/profile/row-keys.h"

#include <inttypes.h>
#include <linux/time64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/idmap.h"
#include "util/base/name-list.h"
#include "util/base/text.h"
#include "util/profile/field-keys.h"

void row_keys__init(struct row_keys *keys, const struct hists_options *options,
		    struct frames *frames)
{
	*keys = (struct row_keys){
		.sort = options->sort,
		.frames = frames,
		.owners.value_size = (options->sort.nr_fields * sizeof(char *) + 7) & ~7U,
		.parent = options->parent,
		.names_all = options->parent || options->hide_unresolved,
		.symbol_part = options->symbol_part,
		.comms = options->comms,
		.dsos = options->dsos,
		.symbols = options->symbols,
		.pids = options->pids,
		.tids = options->tids,
	};
}

void row_keys__exit(struct row_keys *keys)
{
	intern__exit(&keys->owners);
	intern__exit(&keys->places);
	array__exit(&keys->by_frame);
	array__exit(&keys->is_parent);
}

bool row_keys__keeps_dso(const struct row_keys *keys, const char *dso)
{
	return name_list__keeps(keys->dsos, dso);
}

bool row_keys__needs_symbols(const struct row_keys *keys, const char *dso)
{
	bool by_symbol = keys->symbols || keys->symbol_part;

	for (u32 i = 0; i < keys->sort.nr; i++)
		by_symbol |= keys->sort.keys[i] != SORT_DSO &&
			     sort_key__is_of_code(keys->sort.keys[i]);
	return keys->names_all || (by_symbol && name_list__keeps(keys->dsos, dso));
}

static int row_keys__split_fields(struct row_keys *keys, const char *fields, const char **cells)
{
	char *copy = strdup(fields), *rest = copy;
	u32 nr = 0;

	for (; rest && nr < keys->sort.nr_fields; nr++) {
		cells[nr] = frames__string(keys->frames, strsep(&rest, FIELD_KEYS_END));
		if (!cells[nr])
			break;
	}
	free(copy);
	return nr == keys->sort.nr_fields ? 0 : -ENOMEM;
}

s64 row_keys__owner(struct row_keys *keys, const struct origin *origin)
{
	const struct sort_order *sort = &keys->sort;
	struct origin owner;
	bool added;
	s64 id;

	if (!name_list__keeps(keys->comms, origin->name) ||
	    (keys->pids && !idmap__get(keys->pids, origin->pid)) ||
	    (keys->tids && !idmap__get(keys->tids, origin->tid)))
		return ROW_KEY_NONE;
	memset(&owner, 0, sizeof(owner));
	/* The columns of ids show the name too. */
	if (sort_order__has(sort, SORT_COMM) || sort_order__has(sort, SORT_PID) ||
	    sort_order__has(sort, SORT_TID))
		owner.name = origin->name;
	owner.cgroup = sort_order__has(sort, SORT_CGROUP) ? origin->cgroup : NULL;
	owner.pid = sort_order__has(sort, SORT_PID) ? origin->pid : -1;
	owner.tid = sort_order__has(sort, SORT_TID) ? origin->tid : -1;
	owner.cpu = sort_order__has(sort, SORT_CPU) ? origin->cpu : -1;
	owner.time = origin->time;
	owner.parent = origin->parent;
	owner.fields = origin->fields;
	id = intern__add(&keys->owners, &owner, sizeof(owner), &added);
	if (id < 0 || !added || !owner.fields)
		return id;
	return row_keys__split_fields(keys, owner.fields, intern__value(&keys->owners, id)) ?: id;
}

/* Returns the frames' own copy of @text, a result of asprintf() that it frees, or NULL. */
static const char *row_keys__adopt(struct row_keys *keys, int printed, char *const *text)
{
	const char *copy;

	if (printed < 0)
		return NULL;
	copy = frames__string(keys->frames, *text);
	free(*text);
	return copy;
}

/* A name without parameters stands for all of its overloads. */
static bool row_keys__keeps_function(const struct row_keys *keys, const char *function)
{
	const char *at = keys->symbols ? strrchr(function, ')') : NULL;
	char *plain;
	bool kept;

	if (keys->symbol_part && !strstr(function, keys->symbol_part))
		return false;
	if (name_list__keeps(keys->symbols, function))
		return true;
	if (!at || at[1 + strspn(at + 1, " &constvlaie")])
		return false;
	for (int depth = 1; depth && at > function;) {
		at--;
		depth += (*at == ')') - (*at == '(');
	}
	plain = strndup(function, at - function);
	kept = plain && name_list__keeps(keys->symbols, plain);
	free(plain);
	return kept;
}

/* Without a symbol, the offset counts from the start of the object. */
static const char *row_keys__spell_offset(struct row_keys *keys, const struct frame *frame)
{
	const char *base = frame->flags & FRAME_UNKNOWN ? frame->dso : frame->function;
	char *text;

	if (frame->flags >> FRAME_LATE_SHIFT ||
	    !strcmp(base ?: FRAME_NAME_UNKNOWN, FRAME_NAME_UNKNOWN) ||
	    (frame->flags & FRAME_MARKER))
		return frame->function;
	return row_keys__adopt(keys, asprintf(&text, "%s+0x%" PRIx64, base, frame->address), &text);
}

static s64 row_keys__place(struct row_keys *keys, const struct frame *frame)
{
	bool is_other = (frame->flags & FRAME_MARKER) && !strcmp(frame->function, FRAME_NAME_OTHER);
	const char *dso = is_other ? frame->function : frame->dso;
	struct place place = {};
	char *text;

	if (((frame->flags & FRAME_MARKER) && !is_other) || !name_list__keeps(keys->dsos, dso) ||
	    !row_keys__keeps_function(keys, frame->function))
		return ROW_KEY_NONE;
	if (sort_order__has(&keys->sort, SORT_DSO))
		place.dso = dso;
	if (sort_order__has(&keys->sort, SORT_SYM)) {
		place.sym = frame->function;
		place.kernel = frame->flags & FRAME_KERNEL;
		if (frame->flags & FRAME_INLINED)
			place.sym = row_keys__adopt(
				keys, asprintf(&text, "%s (inlined)", frame->function), &text);
		if (!place.sym)
			return -ENOMEM;
	}
	if (sort_order__has(&keys->sort, SORT_SRCLINE)) {
		const char *file = frame->file ? basename(frame->file) : "??";

		place.srcline = frame->srcline ?:
						 row_keys__adopt(keys,
								 asprintf(&text, "%s:%u", file, frame->line),
								 &text);
		if (!place.srcline)
			return -ENOMEM;
	}
	if (sort_order__has(&keys->sort, SORT_SRCFILE)) {
		place.srcfile = frames__string(keys->frames,
					       frame->file ? basename(frame->file) : "??");
		if (!place.srcfile)
			return -ENOMEM;
	}
	if (sort_order__has(&keys->sort, SORT_SYMOFF)) {
		place.kernel = frame->flags & FRAME_KERNEL;
		place.symoff = row_keys__spell_offset(keys, frame);
		if (!place.symoff)
			return -ENOMEM;
	}
	return intern__add(&keys->places, &place, sizeof(place), NULL);
}

int row_keys__place_new_frames(struct row_keys *keys)
{
	while (keys->by_frame.nr < frames__nr(keys->frames)) {
		const struct frame *frame = frames__at(keys->frames, keys->by_frame.nr);
		s64 place = row_keys__place(keys, frame);

		if (place < 0 || array__push(&keys->by_frame, place))
			return -ENOMEM;
		if (keys->parent &&
		    array__push(&keys->is_parent,
				!(frame->flags & (FRAME_UNKNOWN | FRAME_MARKER)) &&
					!regexec(keys->parent, frame->function, 0, NULL, 0)))
			return -ENOMEM;
	}
	return 0;
}

const char *row_keys__parent(const struct row_keys *keys, const struct profile_sample *sample)
{
	for (u32 i = 0; i < sample->depth; i++)
		if (keys->is_parent.items[sample->frames[i]])
			return frames__at(keys->frames, sample->frames[i])->function;
	return NULL;
}

void row_keys__describe(const struct row_keys *keys, struct hists_row *row)
{
	const struct place *place = intern__key(&keys->places, (u32)row->id);

	row->origin = *(const struct origin *)intern__key(&keys->owners, row->id >> 32);
	row->dso = place->dso;
	row->sym = place->sym;
	row->srcline = place->srcline;
	row->srcfile = place->srcfile;
	row->symoff = place->symoff;
	row->fields = intern__value(&keys->owners, row->id >> 32);
}

u64 hists_row__pooled_id(const struct hists_row *row)
{
	return row_keys__id(ROW_KEY_POOLED, (u32)row->id);
}

const char *hists_row__cell(const struct hists_row *row, enum sort_key key, struct hists_cell *cell)
{
	switch (key) {
	case SORT_COMM:
		return row->origin.name;
	case SORT_PID:
	case SORT_TID:
		snprintf(cell->buf, sizeof(cell->buf), "%d:%s",
			 key == SORT_PID ? row->origin.pid : row->origin.tid, row->origin.name);
		return cell->buf;
	case SORT_CPU:
		snprintf(cell->buf, sizeof(cell->buf), "%.3d", row->origin.cpu);
		return cell->buf;
	case SORT_CGROUP:
		return row->origin.cgroup ?: "N/A";
	case SORT_TIME:
		snprintf(cell->buf, sizeof(cell->buf), "%s", text__seconds(row->origin.time).text);
		/* perf prints microseconds. */
		if (!(row->origin.time % NSEC_PER_USEC))
			cell->buf[strlen(cell->buf) - strlen("000")] = '\0';
		return cell->buf;
	case SORT_DSO:
		return row->dso;
	case SORT_SRCLINE:
		return row->srcline;
	case SORT_SYM:
		return row->sym;
	case SORT_SRCFILE:
		return row->srcfile;
	case SORT_SYMOFF:
		return row->symoff;
	case SORT_PARENT:
		return row->origin.parent ?: FRAME_NAME_OTHER;
	default:
		return row->origin.fields ? row->fields[key - SORT_FIELD] : FIELD_KEYS_ABSENT;
	}
}
