// SPDX-License-Identifier: GPL-2.0
#include "util/machine/variable.h"

#include <stdio.h>
#include <string.h>

#include "util/symbol/dso.h"
#include "util/symbol/runtime.h"

struct variable machine__variable(struct machine *machine, s32 pid, u64 address)
{
	struct thread *thread = pid < 0 ? machine__thread(machine, 0, 0) :
					  machine__find_thread(machine, pid);
	const struct map *map = NULL;

	if (thread)
		map = machine__find_map_below(machine, thread, address, pid < 0);
	if (!map)
		return (struct variable){};
	return (struct variable){ dso__get(map->dso), map->offset, address - map->start };
}

const char *variable__name(const struct variable *variable, char name[VARIABLE_NAME_SIZE])
{
	const char *symbol;
	u64 offset;

	symbol = variable->dso ?
			 dso__variable(variable->dso, variable->code, variable->distance, &offset) :
			 NULL;
	if (!symbol)
		return NULL;
	if (offset)
		snprintf(name, VARIABLE_NAME_SIZE, "%.200s+%#llx", symbol,
			 (unsigned long long)offset);
	else
		snprintf(name, VARIABLE_NAME_SIZE, "%s", symbol);
	return name;
}

/* All other locks of the interpreter are on the heap or on a stack, or have no futex in them. */
bool machine__is_gil(struct machine *machine, s32 pid, u64 address)
{
	const struct thread *thread = pid > 0 ? machine__find_thread(machine, pid) : NULL;
	const struct runtime *runtime = thread ? thread->process->runtime : NULL;
	struct variable variable;
	const char *symbol = NULL;
	u64 offset;

	if (!runtime || !runtime->is_python)
		return false;
	variable = machine__variable(machine, pid, address);
	if (variable.dso && strstr(dso__name(variable.dso), "python"))
		symbol = dso__variable(variable.dso, variable.code, variable.distance, &offset);
	dso__put(variable.dso);
	return symbol && !strcmp(symbol, "_PyRuntime");
}
