// SPDX-License-Identifier: GPL-2.0
#include "util/profile/field-keys.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "util/event/ftrace/line.h"
#include "util/event/ftrace/printer.h"
#include "util/event/tracepoint-format.h"

#define RAW_SUFFIX "/raw"
/* The key for the whole text of an event. */
#define WHOLE_EVENT "trace"
/* The most bytes of one field that tell rows apart, and that its cell shows. */
#define VALUE_MAX 4096

/* One key, as one event has it. */
struct field {
	const char *name; /* NULL if the event lacks it */
	struct tracepoint_field at;
	bool whole;
	bool raw;
	bool hex;
};

struct event_fields {
	bool ready;
	const struct trace_format *format; /* NULL if it cannot be printed */
	struct field fields[SORT_FIELDS_MAX];
};

struct field_keys {
	struct sort_order sort;
	struct machine *machine;
	bool raw;
	ARRAY(struct event_fields) events;
	struct trace_catalog catalog;
	struct trace_printer *printer;
	bool names_addresses;
	bool met_address;	     /* while it did not */
	struct address_entry symbol; /* the latest that was looked up */
	char values[sizeof(u32) + SORT_FIELDS_MAX * (sizeof(u32) + VALUE_MAX)];
	char text[SORT_FIELDS_MAX * (VALUE_MAX + 1) + 1];
};

/* As in perf: by its number from 1, by its whole name, or by a part of that. */
static bool evsel__is_called(const struct evsel *evsel, const char *name)
{
	char whole[2 * SORT_FIELD_NAME_SIZE];

	if (name[0] == '%')
		return strtoul(name + 1, NULL, 10) == evsel->index + 1;
	snprintf(whole, sizeof(whole), "%s:%s", evsel->format->system, evsel->format->name);
	return strchr(name, ':') ? !strcmp(whole, name) : !!strstr(whole, name);
}

/* All that follows the fields that every event has. */
static struct field field__of_whole_event(const struct tep_event *event)
{
	const struct tep_format_field *first = event->format.fields;

	return (struct field){
		.name = WHOLE_EVENT,
		.whole = true,
		.at = { .kind = TRACEPOINT_ARRAY,
			.offset = first ? first->offset : 0,
			.size = !first,
			.element_size = 1 },
	};
}

static struct field field__find(const struct evsel *evsel, const char *key)
{
	char event[SORT_FIELD_NAME_SIZE], *name, *suffix;
	const struct tep_format_field *found;

	snprintf(event, sizeof(event), "%s", key);
	suffix = strchr(event, '/');
	if (!evsel->format || (suffix && strcmp(suffix, RAW_SUFFIX) != 0))
		return (struct field){};
	if (suffix)
		*suffix = '\0';
	name = strchr(event, '.');
	if (name)
		*name++ = '\0';
	else if (!strcmp(event, WHOLE_EVENT))
		return field__of_whole_event(evsel->format);
	found = !name || evsel__is_called(evsel, event) ?
			tep_find_any_field(evsel->format, name ?: event) :
			NULL;
	if (!found)
		return (struct field){};
	return (struct field){
		.name = found->name,
		.at = tracepoint_field__of(found),
		.raw = suffix,
		.hex = (found->flags & (TEP_FIELD_IS_POINTER | TEP_FIELD_IS_LONG)) &&
		       !(found->flags & TEP_FIELD_IS_SIGNED),
	};
}

static int explain_lack(const char *key, const struct evlist *evlist, struct error *err)
{
	struct line fix = { err->fix, err->fix + sizeof(err->fix) - 1 };

	sort_order__refuse(key, err);
	fix.pos += strlen(err->fix);
	array__for_each(evsel, &evlist->evsels) {
		if (!(*evsel)->format)
			continue;
		line__char(&fix, ' ');
		line__string(&fix, (*evsel)->name);
		line__string(&fix, " has: " WHOLE_EVENT);
		for (const struct tep_format_field *field = (*evsel)->format->format.fields; field;
		     field = field->next) {
			line__string(&fix, ", ");
			line__string(&fix, field->name);
		}
		line__char(&fix, '.');
	}
	*fix.pos = '\0';
	return SORT_NO_KEY;
}

int field_keys__check(const struct sort_order *sort, const struct evlist *evlist, struct error *err)
{
	for (u32 i = 0; i < sort->nr_fields; i++) {
		bool found = false, has_payload = false;

		array__for_each(evsel, &evlist->evsels) {
			if (!field__find(*evsel, sort->fields[i]).name)
				continue;
			found = true;
			has_payload |= !!((*evsel)->attr.sample_type & PERF_SAMPLE_RAW);
		}
		if (!found)
			return explain_lack(sort->fields[i], evlist, err);
		if (has_payload)
			continue;
		error__set(err, -ENODATA, "the samples were recorded without the field '%s'",
			   sort->fields[i]);
		return error__fix(err, "Record again with perf record -R.");
	}
	return 0;
}

static const struct address_entry *field_keys__find_symbol(void *context, u64 address)
{
	struct field_keys *keys = context;
	const struct map *map;
	struct symbol symbol;

	keys->met_address = !keys->names_addresses;
	map = keys->names_addresses ? machine__find_map(keys->machine, NULL, address, true) : NULL;
	if (!map || !dso__symbol(map->dso, address, &symbol))
		return NULL;
	keys->symbol = (struct address_entry){ .address = symbol.start, .text = symbol.name };
	return &keys->symbol;
}

struct field_keys *field_keys__new(const struct sort_order *sort, struct machine *machine, bool raw)
{
	struct field_keys *keys = calloc(1, sizeof(*keys));

	if (!keys)
		return NULL;
	keys->sort = *sort;
	keys->machine = machine;
	keys->raw = raw;
	keys->catalog.symbols.find = field_keys__find_symbol;
	keys->catalog.symbols.context = keys;
	keys->printer = trace_printer__new(&keys->catalog);
	if (keys->printer)
		return keys;
	free(keys);
	return NULL;
}

void field_keys__delete(struct field_keys *keys)
{
	if (!keys)
		return;
	trace_printer__delete(keys->printer);
	trace_catalog__exit(&keys->catalog);
	array__exit(&keys->events);
	free(keys);
}

static const struct trace_format *field_keys__format(struct field_keys *keys,
						     const struct tep_event *event)
{
	const char *text = tracepoint_format__text(event);

	/* A tracepoint may be recorded twice. */
	array__for_each(format, &keys->catalog.formats)
		if ((*format)->event->id == event->id)
			return *format;
	trace_catalog__set_machine(&keys->catalog, tep_is_file_bigendian(event->tep),
				   tep_get_long_size(event->tep));
	return trace_catalog__add_format(&keys->catalog, event->system, text, strlen(text));
}

static const struct event_fields *field_keys__event(struct field_keys *keys,
						    const struct evsel *evsel)
{
	struct event_fields *event;

	while (keys->events.nr <= evsel->index)
		if (array__push(&keys->events, (struct event_fields){}))
			return NULL;
	event = &keys->events.items[evsel->index];
	if (likely(event->ready))
		return event;
	event->ready = true;
	event->format = evsel->format ? field_keys__format(keys, evsel->format) : NULL;
	for (u32 i = 0; i < keys->sort.nr_fields; i++) {
		event->fields[i] = field__find(evsel, keys->sort.fields[i]);
		event->fields[i].raw |= keys->raw;
	}
	return event;
}

/* As in perf, the word that follows NAME= in the @printed event. Returns NULL if there is none. */
static const char *find_printed(const char *printed, const char *name, size_t *len)
{
	size_t name_len = strlen(name);

	for (const char *at = printed; name_len && (at = strstr(at, name)); at++) {
		if ((at != printed && at[-1] != ' ') || at[name_len] != '=')
			continue;
		at += name_len + 1;
		*len = strcspn(at, " ");
		*len -= *len && at[*len - 1] == ',';
		return *len ? at : NULL;
	}
	return NULL;
}

static void field__spell_value(const struct field *field, struct cursor content, struct line *line)
{
	for (bool first = true; cursor__left(&content) >= field->at.element_size; first = false) {
		u64 value = tracepoint_field__element(&field->at, &content);

		line__fill(line, ',', !first);
		if (field->hex)
			line__hex(line, value);
		else if (field->at.is_signed)
			line__signed(line, value);
		else
			line__number(line, value, 10, 0);
	}
}

static void field__spell(const struct field *field, const struct perf_sample *sample,
			 const char *printed, struct line *line)
{
	struct cursor content = tracepoint_field__content(&field->at, sample->raw,
							  sample->raw_size);
	const char *text = NULL;
	size_t len;

	if (!field->name || cursor__overrun(&content)) {
		line__string(line, FIELD_KEYS_ABSENT);
		return;
	}
	if (field->whole) {
		line__string(line, printed);
		return;
	}
	/* A string may hold spaces, so the printed event does not tell where it ends. */
	if (field->at.kind == TRACEPOINT_STRING)
		text = tracepoint_field__text(&field->at, sample->raw, sample->raw_size, &len);
	else if (!field->raw)
		text = find_printed(printed, field->name, &len);
	if (text)
		line__add(line, text, len);
	else
		field__spell_value(field, content, line);
}

static const char *field_keys__spell_anew(struct field_keys *keys, const struct event_fields *event,
					  const struct perf_sample *sample)
{
	const struct trace_record record = { .comm = "",
					     .format = event->format,
					     .data = sample->raw,
					     .size = sample->raw_size };
	const char *printed = "";
	char *pos = keys->text;
	size_t len;

	if (event->format && sample->raw)
		printed = trace_printer__print(keys->printer, &record, &len);
	for (u32 i = 0; i < keys->sort.nr_fields; i++) {
		struct line line = { pos, pos + VALUE_MAX };

		field__spell(&event->fields[i], sample, printed, &line);
		for (; pos < line.pos; pos++)
			if (*pos == FIELD_KEYS_END[0])
				*pos = '?';
		*pos++ = FIELD_KEYS_END[0];
	}
	*pos = '\0';
	return keys->text;
}

/* Reading the kernel's symbols takes long, so that waits until an address shows in a cell. */
static const char *field_keys__intern(struct field_keys *keys, const struct event_fields *event,
				      const struct perf_sample *sample, struct tally *tally)
{
	const char *text;

	keys->met_address = false;
	text = field_keys__spell_anew(keys, event, sample);
	if (keys->met_address && strstr(text, "0x")) {
		keys->names_addresses = true;
		text = field_keys__spell_anew(keys, event, sample);
	}
	return intern__string(&tally->field_texts, text);
}

/* The usual order has one field, with a small number in it. */
static bool field_keys__pack(const struct field_keys *keys, const struct event_fields *event,
			     const struct perf_sample *sample, u64 *packed)
{
	u64 value;

	if (keys->sort.nr_fields != 1 ||
	    !tracepoint_field__number(&event->fields->at, sample->raw, sample->raw_size, &value) ||
	    value > UINT32_MAX)
		return false;
	*packed = (u64)sample->evsel->index << 32 | value;
	return true;
}

static noinline const char *field_keys__look_up(struct field_keys *keys,
						const struct event_fields *event,
						const struct perf_sample *sample,
						struct tally *tally)
{
	char *end = mempcpy(keys->values, &sample->evsel->index, sizeof(u32));
	const char **text;

	for (u32 i = 0; i < keys->sort.nr_fields; i++) {
		struct cursor content = tracepoint_field__content(&event->fields[i].at, sample->raw,
								  sample->raw_size);
		u32 size = min_t(size_t, cursor__left(&content), VALUE_MAX);

		end = mempcpy(end, &size, sizeof(size));
		if (size)
			end = mempcpy(end, content.pos, size);
	}
	text = intern__get(&tally->field_values, keys->values, end - keys->values);
	if (text && !*text)
		*text = field_keys__intern(keys, event, sample, tally);
	return text ? *text : NULL;
}

const char *field_keys__spell(struct field_keys *keys, const struct perf_sample *sample,
			      struct tally *tally)
{
	const struct event_fields *event = field_keys__event(keys, sample->evsel);
	const char *text;
	u64 packed;

	if (!event)
		return NULL;
	if (!field_keys__pack(keys, event, sample, &packed))
		return field_keys__look_up(keys, event, sample, tally);
	text = idmap__get(&tally->field_numbers, packed);
	if (likely(text))
		return text;
	text = field_keys__intern(keys, event, sample, tally);
	return text && !idmap__set(&tally->field_numbers, packed, (void *)text) ? text : NULL;
}
