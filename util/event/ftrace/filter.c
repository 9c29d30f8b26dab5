// SPDX-License-Identifier: GPL-2.0
#include "util/event/ftrace/filter.h"

#include <fnmatch.h>
#include <linux/kernel.h>
#include <stdio.h>

#include "util/base/array.h"
#include "util/event/ftrace/lexer.h"

#define STRING_BYTES 4096

enum filter_op {
	OP_EQ,
	OP_NE,
	OP_GLOB,
	OP_LT,
	OP_LE,
	OP_GT,
	OP_GE,
	OP_BITS,
	OP_NOT,
	OP_AND,
	OP_OR,
};

static const char *const op_tokens[] = {
	[OP_EQ] = "==", [OP_NE] = "!=",	 [OP_GLOB] = "~", [OP_LT] = "<",
	[OP_LE] = "<=", [OP_GT] = ">",	 [OP_GE] = ">=",  [OP_BITS] = "&",
	[OP_NOT] = "!", [OP_AND] = "&&", [OP_OR] = "||",
};

struct trace_filter {
	enum filter_op op;
	const struct trace_filter *left, *right;
	struct tracepoint_field field; /* absent for the record's CPU, or with a string its comm */
	const char *string;
	u64 number;
};

struct parser {
	struct lexer lexer;
	const char *text;
	const struct trace_format *format;
	struct arena *arena;
	struct error *err;
	int terms;
};

static const struct trace_filter *parse_chain(struct parser *p, enum filter_op op);

static const struct trace_filter *expected(struct parser *p, const char *what)
{
	error__set(p->err, -EINVAL, "the filter '%s' needs %s at column %td", p->text, what,
		   p->lexer.text - p->text + 1);
	error__fix(p->err, "A filter looks like: pid == 12 && (comm ~ \"sh*\" || prio < 100)");
	return NULL;
}

static const struct trace_filter *store(struct parser *p, struct trace_filter model)
{
	struct trace_filter *filter = arena__alloc(p->arena, sizeof(*filter));

	if (filter)
		*filter = model;
	else
		error__nomem(p->err);
	return filter;
}

static int explain_absence(const struct trace_format *format, const char *name, struct error *err)
{
	char names[sizeof(err->fix)] = "";
	size_t len = 0;

	for (u32 i = 0; i < format->nr_fields && len < sizeof(names); i++)
		len += snprintf(names + len, sizeof(names) - len, "%s, ", format->fields[i].name);
	error__set(err, -ENOENT, "%s has no field '%s'", format->full_name, name);
	return error__fix(err, "It has %scommon_pid, CPU and COMM.", names);
}

/* Finds the field that the current word names, and whether it holds a string. */
static int parse_field(struct parser *p, struct trace_filter *filter, bool *is_string)
{
	const char *name = arena__strndup(p->arena, p->lexer.text, p->lexer.len);

	if (!name)
		return error__nomem(p->err);
	lexer__next(&p->lexer);
	filter->field = tracepoint__field(p->format->event, name);
	if (filter->field.kind) {
		*is_string = filter->field.kind != TRACEPOINT_NUMBER;
		return 0;
	}
	*is_string = !strcasecmp(name, "comm") || !strcmp(name, "common_comm");
	if (*is_string || !strcasecmp(name, "cpu") || !strcmp(name, "common_cpu"))
		return 0;
	return explain_absence(p->format, name, p->err);
}

static const struct trace_filter *parse_string(struct parser *p, struct trace_filter filter)
{
	bool quoted = p->lexer.kind == TOKEN_QUOTED;

	if (!quoted && p->lexer.kind != TOKEN_WORD)
		return expected(p, "a string");
	filter.string = arena__strndup(p->arena, p->lexer.text + quoted,
				       p->lexer.len - 2UL * quoted);
	lexer__next(&p->lexer);
	if (filter.string)
		return store(p, filter);
	error__nomem(p->err);
	return NULL;
}

static const struct trace_filter *parse_number(struct parser *p, struct trace_filter filter)
{
	bool negative = lexer__take(&p->lexer, "-");
	char *end;

	filter.number = strtoull(p->lexer.text, &end, 0);
	if (p->lexer.kind != TOKEN_NUMBER || end != p->lexer.text + p->lexer.len)
		return expected(p, "a number");
	lexer__next(&p->lexer);
	filter.number = negative ? -filter.number : filter.number;
	return store(p, filter);
}

static const struct trace_filter *parse_comparison(struct parser *p)
{
	struct trace_filter filter = { .op = OP_EQ };
	bool is_string = false;

	if (p->lexer.kind != TOKEN_WORD)
		return expected(p, "a field");
	if (parse_field(p, &filter, &is_string))
		return NULL;
	while (filter.op < OP_NOT && !lexer__is(&p->lexer, op_tokens[filter.op]))
		filter.op++;
	if (is_string && filter.op > OP_GLOB)
		return expected(p, "==, != or ~");
	if (!is_string && (filter.op == OP_GLOB || filter.op == OP_NOT))
		return expected(p, "==, !=, <, <=, >, >= or &");
	lexer__next(&p->lexer);
	return is_string ? parse_string(p, filter) : parse_number(p, filter);
}

static const struct trace_filter *parse_term(struct parser *p)
{
	const struct trace_filter *inner;

	if (++p->terms > TRACE_FILTER_TERMS_MAX)
		return expected(p, "to end, having too many terms,");
	if (lexer__take(&p->lexer, op_tokens[OP_NOT])) {
		inner = parse_term(p);
		return inner ? store(p, (struct trace_filter){ .op = OP_NOT, .left = inner }) :
			       NULL;
	}
	if (!lexer__take(&p->lexer, "("))
		return parse_comparison(p);
	inner = parse_chain(p, OP_OR);
	return !inner || lexer__take(&p->lexer, ")") ? inner : expected(p, "a closing bracket");
}

static const struct trace_filter *parse_chain(struct parser *p, enum filter_op op)
{
	struct trace_filter filter = { .op = op };

	filter.left = op == OP_OR ? parse_chain(p, OP_AND) : parse_term(p);
	if (!filter.left || !lexer__take(&p->lexer, op_tokens[op]))
		return filter.left;
	filter.right = parse_chain(p, op);
	return filter.right ? store(p, filter) : NULL;
}

const struct trace_filter *trace_filter__parse(const char *text, const struct trace_format *format,
					       struct arena *arena, struct error *err)
{
	struct parser p = { lexer__of(text), text, format, arena, err, 0 };
	const struct trace_filter *filter = parse_chain(&p, OP_OR);

	return !filter || p.lexer.kind == TOKEN_END ? filter : expected(&p, "&& or ||");
}

static bool string_matches(const struct trace_filter *filter, const struct trace_record *record)
{
	const char *value = record->comm;
	char copy[STRING_BYTES];

	if (filter->field.kind) {
		tracepoint_field__string(&filter->field, record->data, record->size, copy,
					 sizeof(copy));
		value = copy;
	}
	if (filter->op == OP_GLOB)
		return !fnmatch(filter->string, value, 0);
	return !strcmp(filter->string, value) == (filter->op == OP_EQ);
}

static bool number_matches(const struct trace_filter *filter, const struct trace_record *record)
{
	u64 value = record->cpu;
	int order;

	if (filter->field.kind &&
	    !tracepoint_field__number(&filter->field, record->data, record->size, &value))
		return false;
	order = filter->field.is_signed ? compare_values((s64)value, (s64)filter->number) :
					  compare_values(value, filter->number);
	if (filter->op == OP_BITS)
		return value & filter->number;
	if (!order)
		return filter->op == OP_EQ || filter->op == OP_LE || filter->op == OP_GE;
	if (order < 0)
		return filter->op == OP_NE || filter->op == OP_LT || filter->op == OP_LE;
	return filter->op == OP_NE || filter->op == OP_GT || filter->op == OP_GE;
}

bool trace_filter__matches(const struct trace_filter *filter, const struct trace_record *record)
{
	switch (filter->op) {
	case OP_NOT:
		return !trace_filter__matches(filter->left, record);
	case OP_AND:
		return trace_filter__matches(filter->left, record) &&
		       trace_filter__matches(filter->right, record);
	case OP_OR:
		return trace_filter__matches(filter->left, record) ||
		       trace_filter__matches(filter->right, record);
	default:
		return filter->string ? string_matches(filter, record) :
					number_matches(filter, record);
	}
}
