// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "util/memory/tree.h"
#include "util/memory/writer.h"

static const char *const stat_keys[NR_REGION_STATS] = {
	[REGION_PSS] = "pss",
	[REGION_PRIVATE_DIRTY] = "private_dirty",
	[REGION_PRIVATE_CLEAN] = "private_clean",
	[REGION_SHARED_DIRTY] = "shared_dirty",
	[REGION_SHARED_CLEAN] = "shared_clean",
	[REGION_SWAPPED] = "swapped",
};

static const char *const change_keys[NR_CHANGE_KINDS] = {
	[CHANGE_TOTAL] = "total",
	[CHANGE_USAGE] = "usage",
	[CHANGE_ALLOCATOR] = "allocator",
	[CHANGE_MAPS] = "maps",
};

void json__dump_id(struct json *json, const char *key, const struct global_dump *dump)
{
	if (dump->id_is_number)
		json__raw(json, key, dump->id);
	else
		json__string(json, key, dump->id);
}

static void json__usage(struct json *json, const char *key, const struct memory_usage *usage)
{
	json__begin_object(json, key);
	array__for_each(entry, &usage->entries)
		json__s64(json, entry->key, entry->bytes);
	json__end_object(json);
}

static void json__global_dump(struct json *json, const struct global_dump *dump)
{
	json__begin_object(json, NULL);
	json__dump_id(json, "id", dump);
	json__begin_array(json, "pids");
	array__for_each(process, &dump->processes)
		json__s64(json, NULL, (*process)->pid);
	json__end_array(json);
	json__usage(json, "usage", &dump->usage);
	chrome_time__write(json, "start_us", dump->start);
	chrome_time__write(json, "end_us", dump->end);
	json__bool(json, "has_mmaps", dump->has_maps);
	json__begin_object(json, "usage_by_pid");
	array__for_each(process, &dump->processes) {
		char pid[24];

		snprintf(pid, sizeof(pid), "%" PRId64, (*process)->pid);
		json__usage(json, pid, &(*process)->usage);
	}
	json__end_object(json);
	json__end_object(json);
}

static void json__children(struct json *json, const struct memory_view *view, const char *key,
			   const struct tree_node *parent)
{
	json__begin_array(json, key);
	tree_node__for_each_child(node, parent) {
		json__begin_object(json, NULL);
		json__string(json, "name", node->name);
		if (node->has_size) {
			json__u64(json, "size", node->size);
			json__u64(json, "effective_size", node->effective_size);
		}
		if (!node->children || memory_view__reaches(view, node->depth + 1))
			json__children(json, view, "children", node);
		json__end_object(json);
	}
	json__end_array(json);
}

static void json__maps(struct json *json, const struct memory_maps *maps)
{
	json__begin_object(json, "maps");
	for (int i = 0; maps && i < NR_MAP_CLASSES; i++) {
		const struct map_sums *sums = &maps->classes[i];

		if (!sums->regions)
			continue;
		json__begin_object(json, map_classes[i].path);
		json__u64(json, "regions", sums->regions);
		json__u64(json, "size", sums->size);
		for (int stat = 0; stat < NR_REGION_STATS; stat++)
			json__s64(json, stat_keys[stat], sums->stats[stat]);
		json__end_object(json);
	}
	json__end_object(json);
}

static void json__process(struct json *json, const struct memory_view *view,
			  const struct process_dump *process, const struct tree_node *root)
{
	json__begin_object(json, NULL);
	json__s64(json, "pid", process->pid);
	json__string(json, "name", memory_dumps__process_name(view->dumps, process->pid));
	json__s64(json, "start_ns", process->start);
	json__s64(json, "end_ns", process->end);
	json__string(json, "level_of_detail", memory_detail_keys[process->content.detail]);
	json__begin_object(json, "totals");
	for (int i = 0; i < NR_MEMORY_TOTALS; i++)
		if (memory_totals__has(&process->totals, i))
			json__u64(json, memory_total_keys[i], process->totals.bytes[i]);
	json__end_object(json);
	json__children(json, view, "allocators", root);
	json__maps(json, process->maps);
	json__end_object(json);
}

static int json__details(struct json *json, const struct memory_view *view,
			 const struct global_dump *dump)
{
	struct memory_tree tree;
	int ret = memory_tree__init(&tree, dump, view->notes);

	if (!ret) {
		json__begin_object(json, NULL);
		json__dump_id(json, "id", dump);
		json__begin_array(json, "processes");
		for (size_t i = 0; i < dump->processes.nr; i++)
			json__process(json, view, dump->processes.items[i], tree.roots.items[i]);
		json__end_array(json);
		json__children(json, view, "shared", tree.roots.items[dump->processes.nr]);
		json__end_object(json);
	}
	memory_tree__exit(&tree);
	return ret;
}

int memory_view__write_json(const struct memory_view *view, FILE *out)
{
	struct json json = { .out = out };
	size_t nr;
	const struct global_dump *const *list = memory_view__list(view, &nr);

	json__begin_object(&json, NULL);
	json__begin_array(&json, "global_dumps");
	for (size_t i = 0; i < nr; i++)
		json__global_dump(&json, list[i]);
	json__end_array(&json);
	json__begin_array(&json, "details");
	for (size_t i = 0; i < nr; i++)
		if (json__details(&json, view, list[i]))
			return -ENOMEM;
	json__end_array(&json);
	json__health(&json, view->health);
	json__end_object(&json);
	return 0;
}

void memory_view__write_diff_json(const struct memory_view *view, const struct memory_diff *diff,
				  FILE *out)
{
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__dump_id(&json, "before", diff->before);
	json__dump_id(&json, "after", diff->after);
	json__begin_array(&json, "changes");
	array__for_each(change, &diff->changes) {
		if (!memory_view__reaches(view, change->depth))
			continue;
		json__begin_object(&json, NULL);
		if (change->is_overall)
			json__raw(&json, "pid", "null");
		else
			json__s64(&json, "pid", change->pid);
		json__string(&json, "kind", change_keys[change->kind]);
		json__string(&json, "name", change->name);
		json__s64(&json, "before", change->before);
		json__s64(&json, "after", change->after);
		json__s64(&json, "growth", memory_change__growth(change));
		json__end_object(&json);
	}
	json__end_array(&json);
	json__health(&json, view->health);
	json__end_object(&json);
}
