// SPDX-License-Identifier: GPL-2.0
/* Memory dumps as trace events, with everything as it was dumped and nothing discounted. */
#include <inttypes.h>

#include "util/memory/writer.h"

#define DUMP_CATEGORY "disabled-by-default-memory-infra"

static void json__hex(struct json *json, const char *key, u64 value)
{
	char digits[20];

	snprintf(digits, sizeof(digits), "%" PRIx64, value);
	json__string(json, key, digits);
}

static void json__totals(struct json *json, const struct memory_totals *totals)
{
	json__begin_object(json, "process_totals");
	for (int i = 0; i < NR_MEMORY_TOTALS; i++)
		if (memory_totals__has(totals, i))
			json__hex(json, memory_total_keys[i], totals->bytes[i]);
	if (memory_totals__has(totals, MEMORY_PEAK_RESIDENT))
		json__bool(json, "is_peak_rss_resettable", false);
	json__end_object(json);
}

static void json__regions(struct json *json, const struct memory_content *content)
{
	json__begin_object(json, "process_mmaps");
	json__begin_array(json, "vm_regions");
	array__for_each(region, &content->regions) {
		json__begin_object(json, NULL);
		json__hex(json, "sa", region->start);
		json__hex(json, "sz", region->size);
		json__s64(json, "pf", (s32)region->protection);
		json__string(json, "mf", region->file);
		json__begin_object(json, "bs");
		for (int i = 0; i < NR_REGION_STATS; i++)
			json__hex(json, region_stat_keys[i], region->stats[i]);
		json__end_object(json);
		json__end_object(json);
	}
	json__end_array(json);
	json__end_object(json);
}

static void json__attr(struct json *json, const struct memory_attr *attr)
{
	json__begin_object(json, attr->name);
	json__string(json, "type", attr->text ? "string" : "scalar");
	json__string(json, "units", attr->units);
	if (attr->text)
		json__string(json, "value", attr->text);
	else
		json__hex(json, "value", attr->value);
	json__end_object(json);
}

static void json__nodes(struct json *json, const struct memory_content *content)
{
	json__begin_object(json, "allocators");
	array__for_each(node, &content->nodes) {
		json__begin_object(json, node->name);
		if (node->guid)
			json__string(json, "guid", node->guid);
		if (node->weak)
			json__u64(json, "flags", MEMORY_NODE_WEAK);
		json__begin_object(json, "attrs");
		for (u32 i = 0; i < node->nr_attrs; i++)
			json__attr(json, &content->attrs.items[node->first_attr + i]);
		json__end_object(json);
		json__end_object(json);
	}
	json__end_object(json);
}

static void json__edges(struct json *json, const struct memory_content *content)
{
	json__begin_array(json, "allocators_graph");
	array__for_each(edge, &content->edges) {
		json__begin_object(json, NULL);
		json__string(json, "source", edge->source);
		json__string(json, "target", edge->target);
		json__string(json, "type", edge->owns ? "ownership" : "retention");
		json__s64(json, "importance", edge->importance);
		json__end_object(json);
	}
	json__end_array(json);
}

/* Opens the "dumps" object of a piece, for the caller to fill and to close. */
static struct json *chrome_writer__piece(struct chrome_writer *writer,
					 const struct global_dump *dump,
					 const struct process_dump *process, s64 time)
{
	struct chrome_mark mark = { "periodic_interval", DUMP_CATEGORY, process->pid, -1, time };
	const char *detail = memory_detail_keys[process->content.detail];
	struct json *json = chrome_writer__event(writer, &mark, 'v');

	json__dump_id(json, "id", dump);
	json__begin_object(chrome_writer__args(writer), "dumps");
	if (detail)
		json__string(json, "level_of_detail", detail);
	return json;
}

/* The totals are one piece, at the start, and the rest is another, at the end. */
static void chrome_writer__pieces(struct chrome_writer *writer, const struct global_dump *dump,
				  const struct process_dump *process)
{
	const struct memory_content *content = &process->content;
	struct json *json = chrome_writer__piece(writer, dump, process, process->start);

	if (content->totals.known)
		json__totals(json, &content->totals);
	json__end_object(json);

	chrome_writer__piece(writer, dump, process, process->end);
	if (content->regions.nr)
		json__regions(json, content);
	if (content->nodes.nr)
		json__nodes(json, content);
	if (content->edges.nr)
		json__edges(json, content);
	json__end_object(json);
}

/* For viewers that draw counters but not dumps. */
static void chrome_writer__figures(struct chrome_writer *writer, const struct process_dump *process)
{
	struct chrome_mark mark = { NULL, "memory", process->pid, process->pid, process->start };

	for (int i = 0; i < NR_MEMORY_TOTALS; i++) {
		mark.name = memory_total_keys[i];
		if (memory_totals__has(&process->totals, i))
			chrome_writer__counter(writer, &mark, "bytes", process->totals.bytes[i]);
	}
	array__for_each(entry, &process->usage.entries) {
		mark.name = entry->key;
		chrome_writer__counter(writer, &mark, "bytes", entry->bytes);
	}
}

void chrome_writer__dump(struct chrome_writer *writer, const struct memory_dumps *dumps,
			 const struct global_dump *dump)
{
	array__for_each(process, &dump->processes) {
		const char *name = memory_dumps__process_name(dumps, (*process)->pid);

		if (name)
			chrome_writer__process_name(writer, (*process)->pid, name);
		chrome_writer__pieces(writer, dump, *process);
		chrome_writer__figures(writer, *process);
	}
}
