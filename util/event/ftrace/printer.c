// SPDX-License-Identifier: GPL-2.0
#include "util/event/ftrace/printer.h"

#include <linux/kernel.h>

#include "util/event/ftrace/conversion.h"
#include "util/event/tracepoint-format.h"

/* With the limit on expressions, this bounds the work that one record can cause. */
#define STEPS_MAX 1024

struct step {
	struct conversion conversion;
	const struct expr *width, *precision, *value;
	struct step *next;
};

enum field_use {
	FIELD_SHOWN = 1 << 0,
	FIELD_MISSED = 1 << 1, /* it is in an argument that is not understood */
};

struct program {
	bool compiled;
	struct step *steps; /* NULL to print by field */
	u8 *uses;	    /* of each field */
	/* Of trace_printk(), whose arguments are packed in the record. */
	struct tracepoint_field ip, format, packed;
};

struct trace_printer {
	struct trace_catalog *catalog;
	ARRAY(struct program) programs; /* by the format's index */
	struct arena arena;
	char text[TRACE_TEXT_MAX + 1];
};

struct trace_printer *trace_printer__new(struct trace_catalog *catalog)
{
	struct trace_printer *printer = calloc(1, sizeof(*printer));

	if (printer)
		printer->catalog = catalog;
	return printer;
}

void trace_printer__delete(struct trace_printer *printer)
{
	if (!printer)
		return;
	array__exit(&printer->programs);
	arena__exit(&printer->arena);
	free(printer);
}

bool trace_format__is_message(const struct trace_format *format)
{
	return !strcmp(format->full_name, "ftrace:bprint") ||
	       !strcmp(format->full_name, "ftrace:bputs");
}

static bool parse_arg(struct expr_parser *parser, bool wanted, const struct expr **expr)
{
	*expr = wanted && lexer__take(&parser->lexer, ",") ? expr__parse(parser) : NULL;
	return *expr || !wanted;
}

/* Passes over one argument, and marks the fields that it names with @use. */
static void skip_arg(struct lexer *lexer, const struct trace_format *format, u8 *uses,
		     enum field_use use)
{
	for (int depth = 0; lexer->kind != TOKEN_END && (depth || !lexer__is(lexer, ","));
	     lexer__next(lexer)) {
		depth += lexer__is(lexer, "(") - lexer__is(lexer, ")");
		for (u32 i = 0; lexer->kind == TOKEN_WORD && i < format->nr_fields; i++)
			uses[i] |= lexer__is(lexer, format->fields[i].name) ? use : 0;
	}
}

/* Leaves @step without a value if that is not understood, as one with a kernel variable is not. */
static bool parse_value(struct expr_parser *parser, const struct trace_format *format, u8 *uses,
			struct step *step)
{
	struct expr_parser ahead;

	step->value = NULL;
	if (!step->conversion.letter)
		return true;
	if (!lexer__take(&parser->lexer, ","))
		return false;
	ahead = *parser;
	step->value = expr__parse(&ahead);
	parser->nodes = ahead.nodes;
	if (ahead.lexer.kind != TOKEN_END && !lexer__is(&ahead.lexer, ","))
		step->value = NULL;
	skip_arg(&parser->lexer, format, uses, step->value ? FIELD_SHOWN : FIELD_MISSED);
	return true;
}

static struct step *compile_steps(struct expr_parser *parser, const struct trace_format *event,
				  u8 *uses)
{
	const struct expr *format = expr__parse(parser);
	const char *rest = format ? format->string : NULL;
	struct step *first = NULL, **last = &first;
	bool shows = false, misses = false;

	for (int nr = 0; rest && (*rest || !first); nr++) {
		struct step *step = arena__alloc(parser->arena, sizeof(*step));

		if (!step || nr >= STEPS_MAX)
			return NULL;
		rest = conversion__parse(&step->conversion, rest, parser->long_size);
		if (!parse_arg(parser, step->conversion.width_is_arg, &step->width) ||
		    !parse_arg(parser, step->conversion.precision_is_arg, &step->precision) ||
		    !parse_value(parser, event, uses, step))
			return NULL;
		shows |= !!step->value;
		misses |= step->conversion.letter && !step->value;
		step->next = NULL;
		*last = step;
		last = &step->next;
	}
	return rest && parser->lexer.kind == TOKEN_END && (shows || !misses) ? first : NULL;
}

static void program__compile(struct program *program, const struct trace_format *format,
			     struct arena *arena)
{
	size_t len;
	const char *text = tracepoint_format__print_text(format->text, strlen(format->text), &len);
	struct expr_parser parser = {
		.lexer = lexer__of(text ?: ""),
		.event = format->event,
		.arena = arena,
		.long_size = tep_get_long_size(format->event->tep),
	};

	program->compiled = true;
	if (strcmp(format->full_name, "ftrace:bprint")) {
		program->uses = arena__alloc(arena, format->nr_fields + 1);
		if (program->uses)
			program->steps = compile_steps(&parser, format,
						       memset(program->uses, 0, format->nr_fields));
		return;
	}
	program->ip = tracepoint__field(format->event, "ip");
	program->format = tracepoint__field(format->event, "fmt");
	program->packed = tracepoint__field(format->event, "buf");
}

static void run_step(const struct step *step, struct expr_scope *scope, struct line *line)
{
	const struct conversion *conversion = &step->conversion;
	struct conversion adjusted;
	char *start = line->pos;

	if (step->width || step->precision) {
		adjusted = *conversion;
		if (step->width)
			conversion__set_width(&adjusted, expr__number(step->width, scope));
		if (step->precision)
			conversion__set_precision(&adjusted, expr__number(step->precision, scope));
		conversion = &adjusted;
	}
	if (conversion->letter == 's') {
		expr__text(step->value, scope, line);
		conversion__fit(conversion, start, line);
	} else if (!conversion__dereferences(conversion) ||
		   !conversion__pointee(conversion, expr__bytes(step->value, scope), line)) {
		conversion__number(conversion, expr__number(step->value, scope),
				   &scope->catalog->symbols, line);
	}
}

static bool run_steps(const struct step *step, struct expr_scope *scope, struct line *line)
{
	for (; step; step = step->next) {
		line__add(line, step->conversion.literal, step->conversion.literal_len);
		if (step->value)
			run_step(step, scope, line);
		else if (step->conversion.letter)
			line__char(line, '?');
	}
	return !scope->failed;
}

/* The kernel aligns each packed number to its size, up to four bytes. */
static u64 unpack_number(struct cursor *args, const u8 *base, u8 size)
{
	struct tracepoint_field number = { .element_size = size };
	size_t alignment = min((size_t)size, sizeof(u32));

	cursor__bytes(args, -(size_t)(args->pos - base) & (alignment - 1));
	return tracepoint_field__element(&number, args);
}

static bool print_packed(const char *format, struct cursor args, struct expr_scope *scope,
			 struct line *line)
{
	const u8 *base = args.pos;

	for (int nr = 0; *format && nr < STEPS_MAX; nr++) {
		struct conversion conversion;

		format = conversion__parse(&conversion, format, scope->long_size);
		if (!format)
			return false;
		line__add(line, conversion.literal, conversion.literal_len);
		if (conversion.width_is_arg)
			conversion__set_width(&conversion, unpack_number(&args, base, sizeof(s32)));
		if (conversion.precision_is_arg)
			conversion__set_precision(&conversion,
						  unpack_number(&args, base, sizeof(s32)));
		/* What a pointer points at was turned into text when it was recorded. */
		if (conversion.letter == 's' || conversion__dereferences(&conversion)) {
			char *start = line->pos;

			line__string(line, cursor__string(&args));
			conversion__fit(&conversion, start, line);
		} else if (conversion.letter) {
			conversion__number(&conversion, unpack_number(&args, base, conversion.size),
					   &scope->catalog->symbols, line);
		}
	}
	return !*format && !cursor__overrun(&args);
}

static bool print_printk(const struct program *program, struct expr_scope *scope, struct line *line)
{
	struct conversion caller = { .letter = 'p', .pointer = "s", .size = scope->long_size };
	const struct address_entry *format;
	u64 ip, address;

	tracepoint_field__number(&program->ip, scope->data, scope->size, &ip);
	tracepoint_field__number(&program->format, scope->data, scope->size, &address);
	format = address_table__find(&scope->catalog->strings, address);
	if (!format || format->address != address)
		return false;
	conversion__number(&caller, ip, &scope->catalog->symbols, line);
	line__string(line, ": ");
	return print_packed(format->text,
			    tracepoint_field__content(&program->packed, scope->data, scope->size),
			    scope, line);
}

static void print_field(const struct tracepoint_field *field, struct cursor content,
			struct line *line)
{
	bool is_array = field->kind == TRACEPOINT_ARRAY;

	if (field->kind == TRACEPOINT_STRING) {
		if (cursor__left(&content))
			line__add(line, content.pos,
				  strnlen((const char *)content.pos, cursor__left(&content)));
		return;
	}
	line__fill(line, '[', is_array);
	while (cursor__left(&content) >= field->element_size && line->pos < line->end) {
		u64 value = tracepoint_field__element(field, &content);

		if (field->is_signed)
			line__signed(line, value);
		else
			line__number(line, value, 10, 0);
		line__fill(line, ',', cursor__left(&content) >= field->element_size);
	}
	line__fill(line, ']', is_array);
}

/* With @uses, it adds only those that the print format has failed to show. */
static void print_by_field(const struct trace_record *record, const u8 *uses, struct line *line)
{
	for (u32 i = 0; i < record->format->nr_fields; i++) {
		const struct trace_field *field = &record->format->fields[i];
		struct cursor content;

		if (uses && uses[i] != FIELD_MISSED)
			continue;
		content = tracepoint_field__content(&field->at, record->data, record->size);
		line__fill(line, ' ', i > 0 || uses);
		line__string(line, field->name);
		line__char(line, '=');
		if (cursor__overrun(&content))
			line__char(line, '?');
		else
			print_field(&field->at, content, line);
	}
}

static bool trace_printer__run(struct trace_printer *printer, const struct trace_record *record,
			       struct line *line)
{
	struct expr_scope scope = {
		.data = record->data,
		.size = record->size,
		.catalog = printer->catalog,
		.long_size = tep_get_long_size(printer->catalog->tep),
	};
	struct program *program;

	while (printer->programs.nr <= record->format->index)
		if (array__push(&printer->programs, (struct program){}))
			return false;
	program = &printer->programs.items[record->format->index];
	if (!program->compiled)
		program__compile(program, record->format, &printer->arena);
	if (!program->steps)
		return program->packed.kind && print_printk(program, &scope, line);
	if (!run_steps(program->steps, &scope, line))
		return false;
	print_by_field(record, program->uses, line);
	return true;
}

const char *trace_printer__print(struct trace_printer *printer, const struct trace_record *record,
				 size_t *len)
{
	struct line line = { printer->text, printer->text + TRACE_TEXT_MAX };

	if (!trace_printer__run(printer, record, &line)) {
		line.pos = printer->text;
		print_by_field(record, NULL, &line);
	}
	while (line.pos > printer->text && line.pos[-1] == '\n')
		line.pos--;
	*line.pos = '\0';
	*len = line.pos - printer->text;
	return printer->text;
}
