// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/dwarf-names.h"

#include <dwarf.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* How many scopes a name may have, and how many references may lead to a declaration. */
#define SCOPES_MAX 32
#define CALL_OPERATOR "operator()"

const char *die__linkage_name(Dwarf_Die *die)
{
	return die__string(die, DW_AT_linkage_name) ?: die__string(die, DW_AT_MIPS_linkage_name);
}

/* Only the declaration is sure to be inside its scope. */
static void move_to_declaration(Dwarf_Die *die)
{
	Dwarf_Attribute attr;
	Dwarf_Die next;

	for (int i = 0; i < SCOPES_MAX; i++) {
		if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attr) ?:
					       dwarf_attr(die, DW_AT_specification, &attr),
				       &next))
			return;
		*die = next;
	}
}

/* Unlike dwarf_getscopes_die(), this does not visit all that comes before @die. */
static bool find_scope(Dwarf_Die *die, Dwarf_Die *scope)
{
	Dwarf_Die at, next;
	bool found = false;

	if (!dwarf_diecu(die, &at, NULL, NULL))
		return false;
	while (!dwarf_child(&at, &at)) {
		while (at.addr < die->addr && !dwarf_siblingof(&at, &next) &&
		       next.addr <= die->addr)
			at = next;
		if (at.addr >= die->addr)
			return found && at.addr == die->addr;
		if (dwarf_tag(&at) != DW_TAG_lexical_block) {
			*scope = at;
			found = true;
		}
	}
	return false;
}

static void append(struct demangled *buf, const char *text)
{
	size_t len = strlen(buf->text);

	snprintf(buf->text + len, sizeof(buf->text) - len, "%s%s", len ? "::" : "", text);
}

/* Appends the name of @die, which is the scope of something called @member. */
static void append_scoped(struct demangled *buf, Dwarf_Die die, const char *member, int depth)
{
	const char *mangled = die__linkage_name(&die), *name = dwarf_diename(&die);
	char unnamed[32];
	Dwarf_Die scope;
	int line = 0;

	/* Nothing comes before it. */
	if (mangled && dwarf_tag(&die) == DW_TAG_subprogram) {
		if (demangle(mangled, buf) == buf->text)
			return;
		buf->text[0] = '\0';
	}
	move_to_declaration(&die);
	if (depth < SCOPES_MAX && find_scope(&die, &scope))
		append_scoped(buf, scope, name ?: "", depth + 1);
	if (name || dwarf_tag(&die) == DW_TAG_namespace) {
		append(buf, name ?: "(anonymous namespace)");
		return;
	}
	dwarf_decl_line(&die, &line);
	snprintf(unnamed, sizeof(unnamed), "{%s:%d}",
		 strncmp(member, CALL_OPERATOR, strlen(CALL_OPERATOR)) ? "unnamed type" : "lambda",
		 line);
	append(buf, unnamed);
}

const char *die__scoped_name(Dwarf_Die *die, struct demangled *buf)
{
	if (!dwarf_diename(die))
		return NULL;
	buf->text[0] = '\0';
	append_scoped(buf, *die, "", 0);
	return buf->text;
}
