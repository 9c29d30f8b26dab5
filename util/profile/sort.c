// SPDX-License-Identifier: GPL-2.0
#include "util/profile/sort.h"

#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "util/base/name-list.h"

static const struct {
	const char *name;
	const char *alias;
	const char *heading;
} sort_keys[NR_COLUMNS] = {
	[SORT_COMM] = { "comm", "command", "Command" },
	[SORT_PID] = { "pid", "tgid", "Pid:Command" },
	[SORT_TID] = { "tid", "thread", "Tid:Command" },
	[SORT_CPU] = { "cpu", NULL, "CPU" },
	[SORT_CGROUP] = { "cgroup", NULL, "Cgroup" },
	[SORT_DSO] = { "dso", NULL, "Shared Object" },
	[SORT_SYM] = { "sym", "symbol", "Symbol" },
	[SORT_SRCLINE] = { "srcline", NULL, "Source:Line" },
	[SORT_TIME] = { "time", NULL, "Time" },
	[SORT_SRCFILE] = { "srcfile", NULL, "Source File" },
	[SORT_SYMOFF] = { "symoff", NULL, "Symbol Offset" },
	[SORT_PARENT] = { "parent", NULL, "Parent symbol" },
	[SORT_CHILDREN] = { "overhead_children", NULL, "Children" },
	[SORT_OVERHEAD] = { "overhead", NULL, "Overhead" },
	[SORT_OVERHEAD_SYS] = { "overhead_sys", NULL, "sys" },
	[SORT_OVERHEAD_US] = { "overhead_us", NULL, "usr" },
	[SORT_SAMPLES] = { "sample", "samples", "Samples" },
	[SORT_PERIOD] = { "period", NULL, "Period" },
};

/* The other keys of perf 6.12. As there, a field of the same name needs its event. */
static const struct {
	const char *names;
	const char *nearest;
} lacking_keys[] = {
	{ "overhead_guest_sys,overhead_guest_us", "For guests, use perf kvm report." },
	{ "socket", "The nearest key is cpu." },
	{ "cgroup_id", "The nearest key is cgroup." },
	{ "addr,symbol_size", "The nearest key is symoff." },
	{ "dso_size,code_page_size", "The nearest key is dso." },
	{ "dso_from,dso_to,symbol_from,symbol_to,srcline_from,srcline_to,addr_from,addr_to,mispredict,abort,in_tx,cycles,ipc_lbr,ipc_null,transaction",
	  "With -b, the keys dso, sym, symoff and srcline are those of each branch's target." },
	{ "weight,local_weight,weight1,weight2,weight3,ins_lat,local_ins_lat,p_stage_cyc,local_p_stage_cyc,retire_lat,local_retire_lat,simd,type,typeoff,typecln,symbol_daddr,dso_daddr,symbol_iaddr,phys_daddr,data_page_size,locked,tlb,mem,snoop,dcacheline,blocked",
	  "For weights and memory accesses, use perf mem report." },
};

int sort_order__refuse(const char *word, struct error *err)
{
	error__set(err, SORT_NO_KEY, "there is no sort key '%s'", word);
	return error__fix(
		err,
		"Choose among: comm, pid, tid, cpu, cgroup, dso, sym, symoff, srcline, srcfile, parent, time, and a tracepoint's fields.");
}

static int sort_order__add_field(struct sort_order *order, const char *word, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(lacking_keys); i++) {
		if (!name_list__keeps(lacking_keys[i].names, word))
			continue;
		error__set(err, SORT_NO_KEY, "xtop lacks perf's sort key '%s'", word);
		return error__fix(err, "%s A tracepoint's field of that name is EVENT.%s.",
				  lacking_keys[i].nearest, word);
	}
	for (u32 i = 0; i < order->nr_fields; i++)
		if (!strcmp(order->fields[i], word))
			return SORT_FIELD + i;
	if (order->nr_fields == SORT_FIELDS_MAX) {
		error__set(err, -E2BIG, "'%s' is more than the limit of %d fields of tracepoints",
			   word, SORT_FIELDS_MAX);
		return error__fix(err, "The key trace stands for all the fields of an event.");
	}
	snprintf(order->fields[order->nr_fields], sizeof(order->fields[0]), "%s", word);
	return SORT_FIELD + order->nr_fields++;
}

static int sort_order__find(struct sort_order *order, const char *word, struct error *err)
{
	for (int key = 0; key < NR_COLUMNS; key++)
		if (sort_keys[key].name && (!strcasecmp(sort_keys[key].name, word) ||
					    !strcasecmp(sort_keys[key].alias ?: ",", word)))
			return key;
	return sort_order__add_field(order, word, err);
}

/* Adds the words of @list to @words, and those that are keys to @order. */
static int sort_order__take(struct sort_order *order, struct column_list *words, const char *list,
			    struct error *err)
{
	static const char separators[] = ", ";

	list += strspn(list, separators);
	do {
		size_t len = strcspn(list, separators);
		char word[SORT_FIELD_NAME_SIZE];
		int key;

		snprintf(word, sizeof(word), "%.*s", (int)min(len, sizeof(word)), list);
		key = len && len < sizeof(word) ? sort_order__find(order, word, err) :
						  sort_order__refuse(word, err);
		if (key < 0)
			return key;
		column_list__add(words, key);
		if (key < NR_SORT_KEYS)
			sort_order__add(order, key);
		list += len + strspn(list + len, separators);
	} while (*list);
	return 0;
}

/* As in perf, the words order the rows only where they say where the weight comes. */
static void columns__rank(struct columns *columns)
{
	if (!columns->strict && !column_list__has(&columns->sorted, SORT_OVERHEAD))
		return;
	columns->rank = columns->sorted;
	for (u32 i = 0; i < columns->fields.nr; i++)
		column_list__add(&columns->rank, columns->fields.keys[i]);
}

int sort_order__parse_columns(struct sort_order *order, struct columns *columns, const char *sort,
			      const char *fields, struct error *err)
{
	struct column_list unranked = {};

	*order = (struct sort_order){};
	*columns = (struct columns){ .strict = fields && fields[0] != '+' };
	if ((sort ? sort[0] == '+' : !columns->strict) &&
	    sort_order__take(order, &columns->sorted, SORT_DEFAULT, err))
		return error__code(err);
	if (sort && sort_order__take(order, &columns->sorted, sort + (sort[0] == '+'), err))
		return error__code(err);
	if (fields && sort_order__take(order, &columns->fields, fields + !columns->strict, err))
		return error__code(err);
	columns__rank(columns);
	order->oldest_first = columns->rank.nr && columns->rank.keys[0] == SORT_TIME;
	return order->nr ? 0 : sort_order__take(order, &unranked, SORT_DEFAULT, err);
}

int sort_order__parse(struct sort_order *order, const char *list, struct error *err)
{
	return sort_order__parse_columns(order, &(struct columns){}, list, NULL, err);
}

static bool keys__have(const enum sort_key *keys, u32 nr, enum sort_key key)
{
	while (nr--)
		if (keys[nr] == key)
			return true;
	return false;
}

bool sort_order__has(const struct sort_order *order, enum sort_key key)
{
	return keys__have(order->keys, order->nr, key);
}

void sort_order__add(struct sort_order *order, enum sort_key key)
{
	if (!sort_order__has(order, key))
		order->keys[order->nr++] = key;
}

bool column_list__has(const struct column_list *list, enum sort_key key)
{
	return keys__have(list->keys, list->nr, key);
}

void column_list__add(struct column_list *list, enum sort_key key)
{
	if (!column_list__has(list, key))
		list->keys[list->nr++] = key;
}

const char *sort_order__name(const struct sort_order *order, enum sort_key key)
{
	return sort_keys[key].name ?: order->fields[key - SORT_FIELD];
}

const char *sort_order__heading(const struct sort_order *order, enum sort_key key)
{
	const char *name = sort_keys[key].heading ?: order->fields[key - SORT_FIELD];

	if (!strcmp(name, "trace"))
		return "Trace output";
	return strchr(name, '.') ? strchr(name, '.') + 1 : name;
}
