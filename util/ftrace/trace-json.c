// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/trace-json.h"

static void json__element(struct json *json, const char *key, const struct tracepoint_field *field,
			  struct cursor *content)
{
	u64 value = tracepoint_field__element(field, content);

	if (field->is_signed)
		json__s64(json, key, value);
	else
		json__u64(json, key, value);
}

static void json__field(struct json *json, const struct trace_field *field,
			const struct trace_record *record)
{
	struct cursor content = tracepoint_field__content(&field->at, record->data, record->size);
	const char *text;
	size_t len;

	if (cursor__overrun(&content)) {
		json__string(json, field->name, NULL);
	} else if (field->at.kind == TRACEPOINT_NUMBER) {
		json__element(json, field->name, &field->at, &content);
	} else if (field->at.kind == TRACEPOINT_STRING) {
		text = tracepoint_field__text(&field->at, record->data, record->size, &len);
		json__stringn(json, field->name, text, len);
	} else {
		json__begin_array(json, field->name);
		while (cursor__left(&content) >= field->at.element_size)
			json__element(json, NULL, &field->at, &content);
		json__end_array(json);
	}
}

void json__trace_fields(struct json *json, const struct trace_record *record,
			struct trace_printer *printer)
{
	size_t len;

	if (!record->format) {
		if (record->lost == TRACE_LOST_UNKNOWN)
			json__string(json, "count", NULL);
		else
			json__u64(json, "count", record->lost);
		return;
	}
	for (u32 i = 0; i < record->format->nr_fields; i++)
		json__field(json, &record->format->fields[i], record);
	if (trace_format__is_message(record->format))
		json__string(json, "message", trace_printer__print(printer, record, &len));
}
