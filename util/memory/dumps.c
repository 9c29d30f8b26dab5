// SPDX-License-Identifier: GPL-2.0
#include "util/memory/dumps.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/base/idmap.h"

/* Whose pieces are being put together. */
struct composer {
	struct notes *notes;
	const struct global_dump *global;
	struct process_dump *process;
};

static __printf(2, 3) void composer__conflict(const struct composer *composer, const char *fmt, ...)
{
	char what[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(what, sizeof(what), fmt, args);
	va_end(args);
	notes__add(composer->notes,
		   "dump %.64s, pid %" PRId64 ": conflicting pieces give %s; the first stays",
		   composer->global->id, composer->process->pid, what);
}

struct memory_dumps *memory_dumps__new(struct notes *notes)
{
	struct memory_dumps *dumps = calloc(1, sizeof(*dumps));

	if (!dumps)
		return NULL;
	dumps->notes = notes;
	dumps->global_table = INTERN_INIT(struct global_dump);
	dumps->process_table = INTERN_INIT(struct process_dump);
	dumps->process_names = INTERN_INIT(const char *);
	return dumps;
}

void memory_dumps__delete(struct memory_dumps *dumps)
{
	if (!dumps)
		return;
	for (u32 i = 0; i < intern__nr(&dumps->process_table); i++) {
		struct process_dump *process = intern__value(&dumps->process_table, i);

		memory_content__exit(&process->content);
		memory_usage__exit(&process->usage);
		free(process->maps);
	}
	for (u32 i = 0; i < intern__nr(&dumps->global_table); i++) {
		struct global_dump *global = intern__value(&dumps->global_table, i);

		array__exit(&global->processes);
		memory_usage__exit(&global->usage);
	}
	array__exit(&dumps->dumps);
	intern__exit(&dumps->strings);
	intern__exit(&dumps->global_table);
	intern__exit(&dumps->process_table);
	intern__exit(&dumps->process_names);
	free(dumps);
}

static struct global_dump *memory_dumps__global(struct memory_dumps *dumps,
						const struct memory_piece *piece)
{
	struct global_dump *global;
	bool added;
	s64 id = intern__add(&dumps->global_table, piece->dump_id, strlen(piece->dump_id), &added);

	if (id < 0)
		return NULL;
	global = intern__value(&dumps->global_table, id);
	if (added) {
		global->id = intern__key(&dumps->global_table, id);
		global->id_is_number = true;
		global->start = global->end = piece->time;
		if (array__push(&dumps->dumps, global))
			return NULL;
	}
	global->id_is_number &= piece->id_is_number;
	global->start = min(global->start, piece->time);
	global->end = max(global->end, piece->time);
	return global;
}

static struct process_dump *memory_dumps__process(struct memory_dumps *dumps,
						  struct global_dump *global,
						  const struct memory_piece *piece)
{
	const u64 key[] = { (uintptr_t)global, piece->pid };
	struct process_dump *process;
	bool added;
	s64 id = intern__add(&dumps->process_table, key, sizeof(key), &added);

	if (id < 0)
		return NULL;
	process = intern__value(&dumps->process_table, id);
	if (added) {
		process->pid = piece->pid;
		process->start = process->end = piece->time;
		if (array__push(&global->processes, process))
			return NULL;
	}
	process->start = min(process->start, piece->time);
	process->end = max(process->end, piece->time);
	return process;
}

/* Appends the items of the array @from to the array @to. Yields 0 or -ENOMEM. */
#define append_all(to, from)                                          \
	({                                                            \
		int ret_ = array__reserve(to, (to)->nr + (from)->nr); \
		for (size_t i_ = 0; !ret_ && i_ < (from)->nr; i_++)   \
			(to)->items[(to)->nr++] = (from)->items[i_];  \
		ret_;                                                 \
	})

static int composer__take(const struct composer *composer, const struct memory_content *piece)
{
	struct memory_content *whole = &composer->process->content;
	size_t first_node = whole->nodes.nr, first_attr = whole->attrs.nr;

	whole->detail = max(whole->detail, piece->detail);
	if (!whole->totals.known)
		whole->totals = piece->totals;
	else if (piece->totals.known)
		composer__conflict(composer, "process totals twice");

	if (whole->regions.nr && piece->regions.nr)
		composer__conflict(composer, "two lists of memory maps");
	else if (append_all(&whole->regions, &piece->regions))
		return -ENOMEM;

	if (append_all(&whole->attrs, &piece->attrs) || append_all(&whole->nodes, &piece->nodes))
		return -ENOMEM;
	for (size_t i = first_node; i < whole->nodes.nr; i++) {
		whole->nodes.items[i].first_attr += first_attr;
		whole->nodes.items[i].arrival = i;
	}
	return append_all(&whole->edges, &piece->edges);
}

int memory_dumps__add(struct memory_dumps *dumps, const struct memory_piece *piece)
{
	struct global_dump *global = memory_dumps__global(dumps, piece);
	struct composer composer = { dumps->notes, global, NULL };

	composer.process = global ? memory_dumps__process(dumps, global, piece) : NULL;
	return composer.process ? composer__take(&composer, &piece->content) : -ENOMEM;
}

int memory_dumps__name_process(struct memory_dumps *dumps, s64 pid, const char *name)
{
	const char *copy = intern__string(&dumps->strings, name);
	const char **slot = intern__get(&dumps->process_names, &pid, sizeof(pid));

	if (!copy || !slot)
		return -ENOMEM;
	*slot = copy;
	return 0;
}

const char *memory_dumps__process_name(const struct memory_dumps *dumps, s64 pid)
{
	s64 id = intern__find(&dumps->process_names, &pid, sizeof(pid));

	return id < 0 ? NULL : *(const char **)intern__value(&dumps->process_names, id);
}

static int compare_nodes(const void *a, const void *b)
{
	const struct memory_node *x = a, *y = b;

	return strcmp(x->name, y->name) ?: compare_values(x->arrival, y->arrival);
}

/* Merging nodes of one name, which follow each other, into a new list of attributes. */
struct merge {
	struct memory_content *content;
	struct memory_content merged;
	struct idmap holders; /* for an attribute's name, the last node to have got it */
};

static int composer__merge_node(const struct composer *composer, struct merge *merge,
				struct memory_node *node, const struct memory_node *part)
{
	if (node->guid && part->guid && node->guid != part->guid) {
		composer__conflict(composer, "the allocator %s two guids", node->name);
		return 0;
	}
	node->guid = node->guid ?: part->guid;
	node->weak &= part->weak;
	for (u32 i = 0; i < part->nr_attrs; i++) {
		const struct memory_attr *attr = &merge->content->attrs.items[part->first_attr + i];

		if (idmap__get(&merge->holders, (uintptr_t)attr->name) == node) {
			composer__conflict(composer, "the %s of the allocator %s twice", attr->name,
					   node->name);
			continue;
		}
		if (idmap__set(&merge->holders, (uintptr_t)attr->name, node) ||
		    array__push(&merge->merged.attrs, *attr))
			return -ENOMEM;
		node->nr_attrs++;
	}
	return 0;
}

static int composer__merge_nodes(const struct composer *composer)
{
	struct memory_content *content = &composer->process->content;
	struct merge merge = { .content = content };
	struct memory_node *node = NULL;
	size_t nr = 0;
	int ret = 0;

	array__sort(&content->nodes, compare_nodes);
	for (size_t i = 0; !ret && i < content->nodes.nr; i++) {
		struct memory_node part = content->nodes.items[i];

		if (!node || node->name != part.name) {
			node = &content->nodes.items[nr++];
			*node = (struct memory_node){ .name = part.name, .weak = true };
			node->first_attr = merge.merged.attrs.nr;
		}
		ret = composer__merge_node(composer, &merge, node, &part);
	}
	content->nodes.nr = nr;
	array__exit(&content->attrs);
	content->attrs = merge.merged.attrs;
	idmap__exit(&merge.holders);
	return ret;
}

/* What Chromium's tracing took of the resident memory, by its own account. */
static u64 tracing_overhead(const struct memory_content *content)
{
	const struct memory_attr *attr = NULL;

	array__for_each(node, &content->nodes)
		if (!strcmp(node->name, "tracing"))
			attr = memory_content__bytes(content, node, "resident_size");
	return attr ? attr->value : 0;
}

static int process_dump__add_up(struct process_dump *process, struct intern *strings)
{
	const struct memory_content *content = &process->content;
	u64 overhead = tracing_overhead(content), *bytes = process->totals.bytes;

	process->totals = content->totals;
	bytes[MEMORY_RESIDENT] -= min(overhead, bytes[MEMORY_RESIDENT]);
	bytes[MEMORY_PEAK_RESIDENT] -= min(overhead, bytes[MEMORY_PEAK_RESIDENT]);
	if (content->regions.nr) {
		process->maps = memory_maps__new(content, overhead);
		if (!process->maps)
			return -ENOMEM;
	}
	return memory_usage__roll_up(&process->usage, content, process->maps, strings);
}

static int compare_processes(const void *a, const void *b)
{
	const struct process_dump *const *x = a, *const *y = b;

	return compare_values((*x)->pid, (*y)->pid);
}

static int memory_dumps__compose_one(struct memory_dumps *dumps, struct global_dump *global)
{
	array__sort(&global->processes, compare_processes);
	array__for_each(process, &global->processes) {
		struct composer composer = { dumps->notes, global, *process };

		if (composer__merge_nodes(&composer) ||
		    process_dump__add_up(*process, &dumps->strings) ||
		    append_all(&global->usage.entries, &(*process)->usage.entries))
			return -ENOMEM;
		global->has_maps |= (*process)->maps != NULL;
	}
	memory_usage__combine(&global->usage);
	global->is_composed = true;
	return 0;
}

static int compare_globals(const void *a, const void *b)
{
	const struct global_dump *const *x = a, *const *y = b;

	return compare_values((*x)->start, (*y)->start) ?: strverscmp((*x)->id, (*y)->id);
}

int memory_dumps__compose(struct memory_dumps *dumps)
{
	struct global_dump **list = dumps->dumps.items;
	bool in_order = true;

	/* The new dumps are the last ones. */
	for (size_t i = dumps->dumps.nr; i-- && !list[i]->is_composed;) {
		if (memory_dumps__compose_one(dumps, list[i]))
			return -ENOMEM;
		in_order &= !i || compare_globals(&list[i - 1], &list[i]) < 0;
	}
	if (!in_order)
		array__sort(&dumps->dumps, compare_globals);
	return 0;
}

void memory_dumps__pick(struct memory_dumps *dumps, const struct time_ranges *times)
{
	size_t kept = 0;

	array__for_each(dump, &dumps->dumps) {
		(*dump)->is_left_out = !time_ranges__has(times, (*dump)->start + times->bias);
		if (!(*dump)->is_left_out)
			dumps->dumps.items[kept++] = *dump;
	}
	dumps->dumps.nr = kept;
}

const struct global_dump *memory_dumps__find(const struct memory_dumps *dumps, const char *which,
					     struct error *err)
{
	s64 id = intern__find(&dumps->global_table, which, strlen(which));
	const struct global_dump *named = id < 0 ? NULL : intern__value(&dumps->global_table, id);
	char *end;
	unsigned long position = strtoul(which, &end, 10);

	if (named && !named->is_left_out)
		return named;
	if (!named && *which && !*end && position < dumps->dumps.nr)
		return dumps->dumps.items[position];
	error__set(err, -ENOENT, "there is no dump '%s' among the %zu", which, dumps->dumps.nr);
	error__fix(
		err,
		"Give a dump's id, or its position from 0. Without --dump and --diff they are listed.");
	return NULL;
}

void global_dump__forget_regions(struct global_dump *dump)
{
	array__for_each(process, &dump->processes)
		array__exit(&(*process)->content.regions);
}

bool global_dump__total(const struct global_dump *dump, enum memory_total total, u64 *bytes)
{
	bool known = false;

	*bytes = 0;
	array__for_each(process, &dump->processes) {
		known |= memory_totals__has(&(*process)->totals, total);
		*bytes += (*process)->totals.bytes[total];
	}
	return known;
}
