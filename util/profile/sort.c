// SPDX-License-Identifier: GPL-2.0
#include "util/profile/sort.h"

#include <string.h>
#include <strings.h>

static const struct {
	const char *name;
	const char *alias;
	const char *heading;
} sort_keys[NR_SORT_KEYS] = {
	[SORT_COMM] = { "comm", "command", "Command" },
	[SORT_PID] = { "pid", "tgid", "Pid:Command" },
	[SORT_TID] = { "tid", "thread", "Tid:Command" },
	[SORT_CPU] = { "cpu", "cpu", "CPU" },
	[SORT_CGROUP] = { "cgroup", "cgroup", "Cgroup" },
	[SORT_DSO] = { "dso", "dso", "Shared Object" },
	[SORT_SYM] = { "sym", "symbol", "Symbol" },
	[SORT_SRCLINE] = { "srcline", "srcline", "Source:Line" },
	[SORT_TIME] = { "time", "time", "Time" },
};

static bool is_word(const char *word, const char *text, size_t len)
{
	return strlen(word) == len && !strncasecmp(word, text, len);
}

static int sort_key__find(const char *text, size_t len)
{
	for (int key = 0; key < NR_SORT_KEYS; key++)
		if (is_word(sort_keys[key].name, text, len) ||
		    is_word(sort_keys[key].alias, text, len))
			return key;
	return -ENOENT;
}

int sort_order__parse(struct sort_order *order, const char *list, struct error *err)
{
	static const char separators[] = ", ";

	*order = (struct sort_order){};
	list += strspn(list, separators);
	do {
		size_t len = strcspn(list, separators);
		int key = sort_key__find(list, len);

		if (order->nr == 1 && order->keys[0] == SORT_TIME &&
		    is_word("overhead", list, len)) {
			order->oldest_first = true;
		} else if (key < 0) {
			error__set(err, -EINVAL, "there is no sort key '%.*s'", (int)len, list);
			return error__fix(
				err,
				"Choose among: comm, pid, tid, cpu, cgroup, dso, sym, srcline, time.");
		} else if (!sort_order__has(order, key)) {
			order->keys[order->nr++] = key;
		}
		list += len + strspn(list + len, separators);
	} while (*list);
	return 0;
}

bool sort_order__has(const struct sort_order *order, enum sort_key key)
{
	for (u32 i = 0; i < order->nr; i++)
		if (order->keys[i] == key)
			return true;
	return false;
}

const char *sort_key__name(enum sort_key key)
{
	return sort_keys[key].name;
}

const char *sort_key__heading(enum sort_key key)
{
	return sort_keys[key].heading;
}
