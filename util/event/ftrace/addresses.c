// SPDX-License-Identifier: GPL-2.0
#include "util/event/ftrace/addresses.h"

#include <errno.h>
#include <string.h>

#include "util/base/sysfile.h"

#define STRING_MARK " : \""
#define SYMBOL_TYPE_BYTES (sizeof(" T ") - 1)
#define ENTRIES_MAX (4U << 20)

size_t unescape_literal(char *text)
{
	char *to = text;

	for (const char *from = text; *from; from++) {
		if (*from != '\\' || !from[1]) {
			*to++ = *from;
			continue;
		}
		from++;
		*to++ = (char)(*from == 'n' ? '\n' : *from == 't' ? '\t' : *from);
	}
	*to = '\0';
	return to - text;
}

/* Returns the text of the line whose address is followed by @rest, or NULL. */
static const char *parse_text(char *rest)
{
	size_t len = strlen(rest);

	if (len > strlen(STRING_MARK) && !strncmp(rest, STRING_MARK, strlen(STRING_MARK))) {
		rest[len - 1] = '\0';
		rest += strlen(STRING_MARK);
		unescape_literal(rest);
		return rest;
	}
	/* Absolute symbols and ARM's mapping symbols name no code. */
	if (len <= SYMBOL_TYPE_BYTES || strchr("Aa", rest[1]) || rest[SYMBOL_TYPE_BYTES] == '$')
		return NULL;
	rest += SYMBOL_TYPE_BYTES;
	return strsep(&rest, "\t ");
}

static int compare_entries(const void *left, const void *right)
{
	const struct address_entry *a = left, *b = right;

	return compare_values(a->address, b->address) ?: compare_values(b->text, a->text);
}

static void address_table__parse(struct address_table *table)
{
	table->parsed = true;
	if (table->path && !table->text)
		table->text = sysfile__load("%s", table->path);
	for (char *rest = table->text; rest && table->entries.nr < ENTRIES_MAX;) {
		char *line = strsep(&rest, "\n");
		struct address_entry entry = { .address = strtoull(line, &line, 16) };

		/* Addresses are zero where kernel.kptr_restrict hides them. */
		entry.text = entry.address ? parse_text(line) : NULL;
		if (entry.text && array__push(&table->entries, entry))
			break;
	}
	array__sort(&table->entries, compare_entries);
}

int address_table__set(struct address_table *table, const char *text, size_t size)
{
	address_table__exit(table);
	table->text = strndup(size ? text : "", size);
	return table->text ? 0 : -ENOMEM;
}

const struct address_entry *address_table__find(struct address_table *table, u64 address)
{
	size_t low = 0;

	if (table->find)
		return table->find(table->context, address);
	if (!table->parsed)
		address_table__parse(table);
	for (size_t high = table->entries.nr; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (table->entries.items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &table->entries.items[low - 1] : NULL;
}

void address_table__exit(struct address_table *table)
{
	free(table->path);
	free(table->text);
	array__exit(&table->entries);
	*table = (struct address_table){};
}
