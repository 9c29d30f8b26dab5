// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/script.h"

#include <stdio.h>
#include <string.h>

#include "util/symbol/internal.h"

#define SCRIPT_NAMES_MAX (64 << 20)

/* A key is the name, a NUL and the file. */
u64 dso__add_script_function(struct dso *dso, const char *name, const char *file)
{
	struct intern *functions = &dso->names.functions;
	char *key;
	int size = asprintf(&key, "%s%c%s", name, '\0', file);
	s64 id;

	if (size < 0)
		return 0;
	pthread_mutex_lock(&dso->lock);
	if (intern__nr(functions) < SCRIPT_FUNCTIONS_MAX &&
	    intern__memory(functions) < SCRIPT_NAMES_MAX)
		id = intern__add(functions, key, size, NULL);
	else
		id = intern__find(functions, key, size);
	pthread_mutex_unlock(&dso->lock);
	free(key);
	return id < 0 ? 0 : SCRIPT_START + id * SCRIPT_FUNCTION_SIZE;
}

bool dso__script_symbol(struct dso *dso, u64 addr, struct symbol *symbol, struct reach *reach)
{
	u64 id = (addr - SCRIPT_START) / SCRIPT_FUNCTION_SIZE;
	bool found;

	pthread_mutex_lock(&dso->lock);
	found = id < intern__nr(&dso->names.functions);
	if (found)
		*symbol = (struct symbol){ intern__key(&dso->names.functions, id),
					   script__function(addr), SCRIPT_FUNCTION_SIZE };
	pthread_mutex_unlock(&dso->lock);
	reach__stop_at_ends(reach, addr, script__function(addr), SCRIPT_FUNCTION_SIZE);
	return found;
}

int dso__script_line(struct dso *dso, u64 addr, struct source_line *line)
{
	struct symbol symbol;

	if (!dso__script_symbol(dso, addr, &symbol, &(struct reach){}))
		return 0;
	*line = (struct source_line){ symbol.name, symbol.name + strlen(symbol.name) + 1,
				      addr - symbol.start };
	return line->line != 0;
}
