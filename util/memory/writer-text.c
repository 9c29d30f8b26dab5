// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/memory/tree.h"
#include "util/base/text.h"
#include "util/memory/writer.h"

#define CELL_WIDTH 11
#define INDENT 2
#define BRIEF_CHILDREN 8

static const char *const total_titles[NR_MEMORY_TOTALS] = {
	[MEMORY_RESIDENT] = "Resident",
	[MEMORY_PEAK_RESIDENT] = "Peak",
	[MEMORY_PRIVATE_FOOTPRINT] = "Footprint",
	[MEMORY_PROPORTIONAL] = "PSS",
};

static const char *const stat_titles[NR_REGION_STATS] = {
	[REGION_PSS] = "PSS",
	[REGION_PRIVATE_DIRTY] = "Priv dirty",
	[REGION_PRIVATE_CLEAN] = "Priv clean",
	[REGION_SHARED_DIRTY] = "Shr dirty",
	[REGION_SHARED_CLEAN] = "Shr clean",
	[REGION_SWAPPED] = "Swapped",
};

static const char *const change_prefixes[NR_CHANGE_KINDS] = {
	[CHANGE_TOTAL] = "",
	[CHANGE_USAGE] = "",
	[CHANGE_ALLOCATOR] = "effective size of ",
	[CHANGE_MAPS] = "PSS of ",
};

/* Every table has its figures on the left, in cells of one width, and then a name. */

static void print_cell(FILE *out, const char *text)
{
	fprintf(out, " %*s", CELL_WIDTH, text);
}

static void print_signed(FILE *out, s64 bytes, const char *plus)
{
	char text[sizeof(struct quantity) + 1];

	snprintf(text, sizeof(text), "%s%s", bytes < 0 ? "-" : plus,
		 text__bytes(bytes < 0 ? -(u64)bytes : (u64)bytes).text);
	print_cell(out, text);
}

static void print_bytes(FILE *out, bool known, s64 bytes)
{
	if (known)
		print_signed(out, bytes, "");
	else
		print_cell(out, "-");
}

static void print_growth(FILE *out, s64 before, s64 after)
{
	print_signed(out, (u64)after - before, before == after ? "" : "+");
}

static void print_name(FILE *out, int level, const char *name)
{
	fprintf(out, "%*s", INDENT * (level + 1), "");
	text__print(out, name, 0);
	fputc('\n', out);
}

static void print_titles(FILE *out, const char *const *titles, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		print_cell(out, titles[i]);
}

static void print_heading(FILE *out, const char *first, const char *second, const char *third,
			  const char *name)
{
	print_titles(out, (const char *const[]){ first, second, third }, third ? 3 : 2);
	print_name(out, 0, name);
}

static void print_process_title(FILE *out, const struct memory_view *view, s64 pid)
{
	const char *name = memory_dumps__process_name(view->dumps, pid);

	fprintf(out, "# Process %" PRId64 "%s", pid, name ? ", " : "");
	text__print(out, name ?: "", 0);
	fputc('\n', out);
}

static s64 global_dump__allocated(const struct global_dump *dump, bool *known)
{
	static const char prefix[] = "allocator_";
	u64 sum = 0;

	*known = false;
	array__for_each(entry, &dump->usage.entries) {
		if (strncmp(entry->key, prefix, strlen(prefix)))
			continue;
		sum += entry->bytes;
		*known = true;
	}
	return sum;
}

static void print_trend_row(FILE *out, const struct global_dump *dump, size_t position, s64 origin)
{
	bool known;
	s64 allocated = global_dump__allocated(dump, &known);

	fprintf(out, "%5zu", position);
	print_cell(out, text__duration((u64)dump->start - origin).text);
	fprintf(out, " %*zu", CELL_WIDTH, dump->processes.nr);
	print_bytes(out, known, allocated);
	for (int i = 0; i < NR_MEMORY_TOTALS; i++) {
		u64 bytes;

		known = global_dump__total(dump, i, &bytes);
		print_bytes(out, known, bytes);
	}
	print_name(out, 0, dump->id);
}

static void print_usage_row(FILE *out, const struct usage_entry *old, const struct usage_entry *new,
			    const char *key)
{
	s64 before = old ? old->bytes : 0, after = new ? new->bytes : 0;

	print_bytes(out, old, before);
	print_bytes(out, new, after);
	print_growth(out, before, after);
	print_name(out, 0, key);
}

void memory_view__print_trend(const struct memory_view *view, FILE *out)
{
	const struct global_dump *first, *last;
	size_t nr = view->dumps->dumps.nr;

	if (nr < 2)
		return;
	first = view->dumps->dumps.items[0];
	last = view->dumps->dumps.items[nr - 1];
	fprintf(out, "# Trend across %zu dumps, summed over their processes\n%5s", nr, "Dump");
	print_titles(out, (const char *const[]){ "Time", "Processes", "Allocators" }, 3);
	print_titles(out, total_titles, NR_MEMORY_TOTALS);
	print_name(out, 0, "Id");
	for (size_t i = 0; i < nr; i++)
		print_trend_row(out, view->dumps->dumps.items[i], i, first->start);

	fputc('\n', out);
	print_heading(out, "First", "Last", "Change", "Usage");
	array__for_each(entry, &last->usage.entries)
		print_usage_row(out, memory_usage__find(&first->usage, entry->key), entry,
				entry->key);
	array__for_each(entry, &first->usage.entries)
		if (!memory_usage__find(&last->usage, entry->key))
			print_usage_row(out, entry, NULL, entry->key);
	fputc('\n', out);
}

/* One row for @node and the siblings after it. */
static void print_rest(FILE *out, const struct tree_node *node)
{
	u64 size = 0, effective_size = 0, nr = 0;
	int level = node->depth - 1;
	char name[32];

	for (; node; node = node->sibling, nr++) {
		size += node->size;
		effective_size += node->effective_size;
	}
	print_bytes(out, true, size);
	print_bytes(out, true, effective_size);
	snprintf(name, sizeof(name), "(%" PRIu64 " more)", nr);
	print_name(out, level, name);
}

static void print_nodes(FILE *out, const struct memory_view *view, const struct tree_node *parent)
{
	bool is_brief = view->depth && parent->depth;
	int nr = 0;

	tree_node__for_each_child(node, parent) {
		if (is_brief && nr++ == BRIEF_CHILDREN && node->sibling) {
			print_rest(out, node);
			return;
		}
		print_bytes(out, node->has_size, node->size);
		print_bytes(out, node->has_size, node->effective_size);
		print_name(out, parent->depth, node->name);
		if (memory_view__reaches(view, node->depth + 1))
			print_nodes(out, view, node);
	}
}

static void print_maps(FILE *out, const struct memory_maps *maps)
{
	print_cell(out, "Mapped");
	print_titles(out, stat_titles, NR_REGION_STATS);
	print_name(out, 0, "Maps");
	for (int i = 0; i < NR_MAP_CLASSES; i++) {
		if (!maps->classes[i].regions)
			continue;
		print_bytes(out, true, maps->classes[i].size);
		for (int stat = 0; stat < NR_REGION_STATS; stat++)
			print_bytes(out, true, maps->classes[i].stats[stat]);
		print_name(out, 0, map_classes[i].path);
	}
}

static void print_process(FILE *out, const struct memory_view *view,
			  const struct process_dump *process, const struct tree_node *root)
{
	print_process_title(out, view, process->pid);
	if (process->totals.known) {
		print_titles(out, total_titles, NR_MEMORY_TOTALS);
		fputc('\n', out);
		for (int i = 0; i < NR_MEMORY_TOTALS; i++)
			print_bytes(out, memory_totals__has(&process->totals, i),
				    process->totals.bytes[i]);
		fputs("\n\n", out);
	}
	if (root->children) {
		print_heading(out, "Size", "Effective", NULL, "Allocator");
		print_nodes(out, view, root);
		fputc('\n', out);
	}
	if (process->maps) {
		print_maps(out, process->maps);
		fputc('\n', out);
	}
}

static void print_dump(FILE *out, const struct memory_view *view, const struct global_dump *dump,
		       const struct memory_tree *tree)
{
	const struct tree_node *shared = tree->roots.items[dump->processes.nr]->children;

	fputs("# Dump ", out);
	text__print(out, dump->id, 0);
	fprintf(out, ", of %zu process%s\n", dump->processes.nr,
		dump->processes.nr == 1 ? "" : "es");
	array__for_each(entry, &dump->usage.entries) {
		print_bytes(out, true, entry->bytes);
		print_name(out, 0, entry->key);
	}
	if (shared && shared->has_size)
		fprintf(out, "# The processes share %s, of which they own all but %s\n",
			text__bytes(shared->size).text, text__bytes(shared->effective_size).text);
	fputc('\n', out);
	for (size_t i = 0; i < dump->processes.nr; i++)
		print_process(out, view, dump->processes.items[i], tree->roots.items[i]);
}

int memory_view__print_dump(const struct memory_view *view, const struct global_dump *dump,
			    FILE *out)
{
	struct memory_tree tree;
	int ret = memory_tree__init(&tree, dump, view->notes);

	if (!ret)
		print_dump(out, view, dump, &tree);
	memory_tree__exit(&tree);
	return ret;
}

void memory_view__print_diff(const struct memory_view *view, const struct memory_diff *diff,
			     FILE *out)
{
	const struct memory_change *last = NULL;

	fputs("# What grew from dump ", out);
	text__print(out, diff->before->id, 0);
	fputs(" to dump ", out);
	text__print(out, diff->after->id, 0);
	fputs(diff->changes.nr ? "\n" : ": nothing\n", out);

	array__for_each(change, &diff->changes) {
		if (!memory_view__reaches(view, change->depth))
			continue;
		if (!last || last->is_overall != change->is_overall || last->pid != change->pid) {
			fputs(change->is_overall ? "\n# All processes\n" : "\n", out);
			if (!change->is_overall)
				print_process_title(out, view, change->pid);
			print_heading(out, "Change", "Before", "After", "What");
		}
		print_growth(out, change->before, change->after);
		print_bytes(out, true, change->before);
		print_bytes(out, true, change->after);
		fprintf(out, "%*s%s", INDENT, "", change_prefixes[change->kind]);
		text__print(out, change->name, 0);
		fputc('\n', out);
		last = change;
	}
}
