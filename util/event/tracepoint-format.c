// SPDX-License-Identifier: GPL-2.0
#include "util/event/tracepoint-format.h"

#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/cursor.h"

#define LINE_MAX_BYTES 512
#define EVENT_ID_MAX 0xffff
#define FIELD_EXTENT_MAX (1U << 24)
#define PRINT_MARK "\nprint fmt:"
#define ATTRIBUTE "__attribute__"
/* libtraceevent replaces words such as VIF_PR_FMT with text of its own, wherever they stand. */
#define MACRO_SUFFIX "_PR_FMT"
#define IDENTIFIER "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

struct declaration {
	char type[LINE_MAX_BYTES];
	char name[LINE_MAX_BYTES];
	bool is_array, dynamic;
	unsigned int length, offset, size, is_signed;
};

static bool is_identifier(char ch)
{
	return ch && strchr(IDENTIFIER, ch);
}

/* Takes the next line, cut to LINE_MAX_BYTES and without the blanks at its start. */
static const char *next_line(struct cursor *c, char *line)
{
	const u8 *newline;
	size_t len, kept;

	if (!cursor__left(c))
		return NULL;
	newline = memchr(c->pos, '\n', cursor__left(c));
	len = newline ? (size_t)(newline - c->pos) + 1 : cursor__left(c);
	kept = min(len, (size_t)LINE_MAX_BYTES - 1);
	memcpy(line, c->pos, kept);
	line[kept] = '\0';
	cursor__bytes(c, len);
	return line + strspn(line, " \t");
}

static bool number_after(const char *line, const char *label, unsigned int limit,
			 unsigned int *value)
{
	const char *start = strstr(line, label);
	unsigned long number;
	char *end;

	if (!start)
		return false;
	start += strlen(label);
	number = strtoul(start, &end, 10);
	*value = number;
	return end != start && number <= limit;
}

/* Reduces a C type to words and one trailing star. */
static bool simplify_type(char *type, const char *text, size_t len)
{
	bool pointer = memchr(text, '*', len);
	const char *attribute = memmem(text, len, ATTRIBUTE, strlen(ATTRIBUTE));
	size_t used = 0;

	if (attribute)
		len = attribute - text;
	for (size_t i = 0; i < len && !strchr("*([", text[i]); i++) {
		if (is_identifier(text[i]))
			type[used++] = text[i];
		else if (used && type[used - 1] != ' ')
			type[used++] = ' ';
	}
	while (used && type[used - 1] == ' ')
		used--;
	memcpy(type + used, pointer ? " *" : "\0\0", sizeof(" *"));
	return used;
}

/* Parses "field:TYPE NAME[LENGTH]; offset:N; size:N; signed:N;". */
static bool parse_declaration(struct declaration *field, const char *line)
{
	const char *start = strchr(line, ':'), *end = start ? strchr(start, ';') : NULL;
	const char *bracket, *name;

	if (!end || !number_after(end, "offset:", FIELD_EXTENT_MAX, &field->offset) ||
	    !number_after(end, "size:", FIELD_EXTENT_MAX, &field->size))
		return false;
	if (!number_after(end, "signed:", 1, &field->is_signed))
		field->is_signed = 0;

	start++;
	bracket = memchr(start, '[', end - start);
	field->is_array = bracket;
	if (!bracket || !number_after(bracket, "[", field->size, &field->length))
		field->length = 0;
	if (bracket && end[-1] == ']')
		end = bracket;
	for (name = end; name > start && is_identifier(name[-1]);)
		name--;
	snprintf(field->name, sizeof(field->name), "%.*s", (int)(end - name), name);
	if (name == end || !strcmp(field->name, ATTRIBUTE) ||
	    !simplify_type(field->type, start, name - start))
		return false;
	/* libtraceevent would take a lone "__data_loc" for the field's name. */
	field->dynamic = strstr(field->type, "__data_loc") || strstr(field->type, "__rel_loc");
	return !field->dynamic || strchr(field->type, ' ');
}

static void write_declaration(FILE *out, const struct declaration *field)
{
	if (!field->is_array)
		fprintf(out, "\tfield:%s %s;", field->type, field->name);
	else if (field->dynamic)
		fprintf(out, "\tfield:%s[] %s;", field->type, field->name);
	else
		fprintf(out, "\tfield:%s %s[%u];", field->type, field->name, field->length);
	fprintf(out, "\toffset:%u;\tsize:%u;\tsigned:%u;\n", field->offset, field->size,
		field->is_signed);
}

/* The common fields end at the first blank line, and the others at the end of @c. */
static bool rewrite_fields(FILE *out, struct cursor *c)
{
	char buf[LINE_MAX_BYTES];
	struct declaration field;
	bool common = true;
	int nr = 0;

	for (const char *line; (line = next_line(c, buf));) {
		if (*line == '\n') {
			if (common && nr)
				fputc('\n', out);
			common = !nr;
			continue;
		}
		if (++nr > TRACEPOINT_FIELDS_MAX || !parse_declaration(&field, line))
			return false;
		write_declaration(out, &field);
	}
	fprintf(out, "%s\nprint fmt: \"-\"\n", common ? "\n" : "");
	return nr;
}

static bool rewrite(FILE *out, struct tep_handle *tep, struct cursor *c)
{
	char buf[LINE_MAX_BYTES];
	const char *line = next_line(c, buf);
	unsigned int id;
	int len;

	if (!line || strncmp(line, "name: ", strlen("name: ")))
		return false;
	line += strlen("name: ");
	len = strspn(line, IDENTIFIER);
	if (!len || line[len] != '\n')
		return false;
	fprintf(out, "name: %.*s\n", len, line);

	line = next_line(c, buf);
	if (!line || !number_after(line, "ID:", EVENT_ID_MAX, &id) || tep_find_event(tep, id))
		return false;
	fprintf(out, "ID: %u\nformat:\n", id);
	return next_line(c, buf) && rewrite_fields(out, c);
}

struct tep_handle *tracepoint_formats__new(bool big_endian, int long_size)
{
	struct tep_handle *tep = tep_alloc();

	if (!tep)
		return NULL;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tep, long_size);
	return tep;
}

struct tep_event *tracepoint_formats__add(struct tep_handle *tep, const char *system,
					  const char *text, size_t size)
{
	const char *print = size ? memmem(text, size, PRINT_MARK, strlen(PRINT_MARK)) : NULL;
	struct cursor c = cursor__of(text, print ? (size_t)(print - text) + 1 : size);
	struct tep_event *event = NULL;
	char *clean = NULL;
	size_t len;
	FILE *out;
	bool good;

	if (tep_get_events_count(tep) >= TRACEPOINT_FORMATS_MAX)
		return NULL;
	out = open_memstream(&clean, &len);
	if (!out)
		return NULL;
	good = rewrite(out, tep, &c);
	good = !fclose(out) && good && !strstr(clean, MACRO_SUFFIX) &&
	       !tep_parse_format(tep, &event, clean, len, system);
	free(clean);
	/* It reports success even where it gave up among the fields, and has not counted them. */
	if (!good || (event->flags & TEP_EVENT_FL_FAILED))
		return NULL;
	/* The library frees this with the event, and reads it only to print one. */
	free(event->print_fmt.format);
	event->print_fmt.format = strndup(text, size);
	return event;
}

const char *tracepoint_format__text(const struct tep_event *event)
{
	return event->print_fmt.format ?: "";
}

const char *tracepoint_format__print_text(const char *text, size_t size, size_t *len)
{
	const char *print = size ? memmem(text, size, PRINT_MARK, strlen(PRINT_MARK)) : NULL;

	if (!print)
		return NULL;
	print += strlen(PRINT_MARK);
	*len = text + size - print;
	return print;
}

bool tracepoint_format__find_field(const char *text, size_t size, const char *name,
				   unsigned int *offset, unsigned int *field_size)
{
	struct cursor c = cursor__of(text, size);
	char buf[LINE_MAX_BYTES];
	struct declaration field;

	for (const char *line; (line = next_line(&c, buf));) {
		if (!parse_declaration(&field, line) || strcmp(field.name, name))
			continue;
		*offset = field.offset;
		*field_size = field.size;
		return true;
	}
	return false;
}
