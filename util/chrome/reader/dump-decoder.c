// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/reader/dump-decoder.h"

#include <stdint.h>

#include "util/chrome/reader/numbers.h"

/*
 * The shape of a dump, as a tree of fields. Each handler returns 0, -ENOMEM, or
 * -EINVAL for a value that is of no use.
 */
struct dump_field {
	const char *key;
	/* Takes a scalar, or begins a container. */
	int (*take)(struct dump_decoder *decoder, const struct json_token *value);
	int index; /* for handlers that serve several fields */

	/* A container has a type, and either fixed members or one shape for all it holds. */
	enum json_type type;
	const struct dump_field *members;
	const struct dump_field *each;
	int (*end)(struct dump_decoder *decoder);
};

#define CONTENT(decoder) (&(decoder)->piece.content)
#define LAST(decoder, list) (&CONTENT(decoder)->list.items[CONTENT(decoder)->list.nr - 1])

static int take_text(struct dump_decoder *decoder, const struct json_token *value,
		     const char **text)
{
	if (value->type != JSON_STRING && value->type != JSON_NUMBER)
		return -EINVAL;
	*text = memory_piece__string(&decoder->piece, value->text, value->len);
	return *text ? 0 : -ENOMEM;
}

static int take_size(const struct json_token *value, u64 *size)
{
	return json_token__size(value, size) ? 0 : -EINVAL;
}

static int take_s32(const struct json_token *value, s32 *result)
{
	s64 number;

	if (!json_token__integer(value, &number) || number != (s32)number)
		return -EINVAL;
	*result = number;
	return 0;
}

static bool is_word(const struct json_token *token, const char *word)
{
	return token->len && token->text[0] == word[0] && strlen(word) == token->len &&
	       !memcmp(token->text, word, token->len);
}

static int take_detail(struct dump_decoder *decoder, const struct json_token *value)
{
	for (int i = MEMORY_DETAIL_BACKGROUND; i < NR_MEMORY_DETAILS; i++)
		if (is_word(value, memory_detail_keys[i]))
			CONTENT(decoder)->detail = i;
	return value->type == JSON_STRING ? 0 : -EINVAL;
}

static int take_total(struct dump_decoder *decoder, const struct json_token *value)
{
	u64 bytes;

	if (take_size(value, &bytes))
		return -EINVAL;
	memory_totals__set(&CONTENT(decoder)->totals, decoder->field->index, bytes);
	return 0;
}

static int begin_node(struct dump_decoder *decoder, const struct json_token *value __maybe_unused)
{
	struct memory_content *content = CONTENT(decoder);
	struct memory_node node = { .name = decoder->name, .first_attr = content->attrs.nr };

	return array__push(&content->nodes, node);
}

static int take_guid(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_text(decoder, value, &LAST(decoder, nodes)->guid);
}

static int take_flags(struct dump_decoder *decoder, const struct json_token *value)
{
	s32 flags = 0;
	int ret = take_s32(value, &flags);

	LAST(decoder, nodes)->weak = flags & MEMORY_NODE_WEAK;
	return ret;
}

static int begin_attr(struct dump_decoder *decoder, const struct json_token *value __maybe_unused)
{
	struct memory_attr attr = { .name = decoder->name, .units = "" };

	decoder->attr_type = ATTR_UNTYPED;
	decoder->attr_is_number = false;
	LAST(decoder, nodes)->nr_attrs++;
	return array__push(&CONTENT(decoder)->attrs, attr);
}

static int take_attr_type(struct dump_decoder *decoder, const struct json_token *value)
{
	decoder->attr_type = json_token__is(value, "string") ? ATTR_TEXT : ATTR_SCALAR;
	return value->type == JSON_STRING ? 0 : -EINVAL;
}

static int take_attr_units(struct dump_decoder *decoder, const struct json_token *value)
{
	int ret = 0;

	/* Most attributes have the units of the one before, which saves a look-up. */
	if (!decoder->units || !is_word(value, decoder->units))
		ret = take_text(decoder, value, &decoder->units);
	if (!ret)
		LAST(decoder, attrs)->units = decoder->units;
	return ret;
}

/* Where the type is yet to come, the value is kept both ways. */
static int take_attr_value(struct dump_decoder *decoder, const struct json_token *value)
{
	struct memory_attr *attr = LAST(decoder, attrs);

	decoder->attr_is_number = json_token__size(value, &attr->value);
	if (decoder->attr_is_number && decoder->attr_type == ATTR_SCALAR)
		return 0;
	return take_text(decoder, value, &attr->text);
}

static int end_attr(struct dump_decoder *decoder)
{
	struct memory_attr *attr = LAST(decoder, attrs);
	bool is_text = decoder->attr_type == ATTR_TEXT;

	if (decoder->attr_is_number && !is_text) {
		attr->text = NULL;
		return 0;
	}
	attr->value = 0;
	/* Old versions wrote ratios as decimal fractions. Only sizes have to be numbers. */
	return attr->text && (is_text || strcmp(attr->units, "bytes")) ? 0 : -EINVAL;
}

static int begin_edge(struct dump_decoder *decoder, const struct json_token *value __maybe_unused)
{
	return array__push(&CONTENT(decoder)->edges, (struct memory_edge){ .owns = true });
}

static int take_source(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_text(decoder, value, &LAST(decoder, edges)->source);
}

static int take_target(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_text(decoder, value, &LAST(decoder, edges)->target);
}

static int take_edge_type(struct dump_decoder *decoder, const struct json_token *value)
{
	LAST(decoder, edges)->owns = json_token__is(value, "ownership");
	return value->type == JSON_STRING ? 0 : -EINVAL;
}

static int take_importance(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_s32(value, &LAST(decoder, edges)->importance);
}

static int end_edge(struct dump_decoder *decoder)
{
	return LAST(decoder, edges)->source && LAST(decoder, edges)->target ? 0 : -EINVAL;
}

static int begin_region(struct dump_decoder *decoder, const struct json_token *value __maybe_unused)
{
	return array__push(&CONTENT(decoder)->regions, (struct memory_region){ .file = "" });
}

static int take_start(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_size(value, &LAST(decoder, regions)->start);
}

static int take_extent(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_size(value, &LAST(decoder, regions)->size);
}

static int take_protection(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_s32(value, (s32 *)&LAST(decoder, regions)->protection);
}

static int take_file(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_text(decoder, value, &LAST(decoder, regions)->file);
}

static int take_stat(struct dump_decoder *decoder, const struct json_token *value)
{
	return take_size(value, &LAST(decoder, regions)->stats[decoder->field->index]);
}

#define SCALAR(name, handler, number)                         \
	{                                                     \
		.key = name, .take = handler, .index = number \
	}
#define OBJECT(name, fields)                                        \
	{                                                           \
		.key = name, .type = JSON_OBJECT, .members = fields \
	}
#define LIST(name, kind, shape)                           \
	{                                                 \
		.key = name, .type = kind, .each = &shape \
	}
#define ITEM(name, fields, first, last)                                                         \
	{                                                                                       \
		.key = name, .take = first, .type = JSON_OBJECT, .members = fields, .end = last \
	}

static const struct dump_field total_fields[] = {
	SCALAR("resident_set_bytes", take_total, MEMORY_RESIDENT),
	SCALAR("peak_resident_set_bytes", take_total, MEMORY_PEAK_RESIDENT),
	SCALAR("peak_resident_set_size", take_total, MEMORY_PEAK_RESIDENT),
	SCALAR("private_footprint_bytes", take_total, MEMORY_PRIVATE_FOOTPRINT),
	SCALAR("proportional_set_bytes", take_total, MEMORY_PROPORTIONAL),
	{},
};

static const struct dump_field attr_fields[] = {
	SCALAR("type", take_attr_type, 0),
	SCALAR("units", take_attr_units, 0),
	SCALAR("value", take_attr_value, 0),
	{},
};
static const struct dump_field attr_item = ITEM("attrs", attr_fields, begin_attr, end_attr);

static const struct dump_field node_fields[] = {
	LIST("attrs", JSON_OBJECT, attr_item),
	SCALAR("guid", take_guid, 0),
	SCALAR("flags", take_flags, 0),
	{},
};
static const struct dump_field node_item = ITEM("allocators", node_fields, begin_node, NULL);

static const struct dump_field edge_fields[] = {
	SCALAR("source", take_source, 0),
	SCALAR("target", take_target, 0),
	SCALAR("type", take_edge_type, 0),
	SCALAR("importance", take_importance, 0),
	{},
};
static const struct dump_field edge_item = ITEM("allocators_graph", edge_fields, begin_edge,
						end_edge);

static const struct dump_field stat_fields[] = {
	SCALAR("pss", take_stat, REGION_PSS),
	SCALAR("pd", take_stat, REGION_PRIVATE_DIRTY),
	SCALAR("pc", take_stat, REGION_PRIVATE_CLEAN),
	SCALAR("sd", take_stat, REGION_SHARED_DIRTY),
	SCALAR("sc", take_stat, REGION_SHARED_CLEAN),
	SCALAR("sw", take_stat, REGION_SWAPPED),
	{},
};

static const struct dump_field region_fields[] = {
	SCALAR("sa", take_start, 0), SCALAR("sz", take_extent, 0), SCALAR("pf", take_protection, 0),
	SCALAR("mf", take_file, 0),  OBJECT("bs", stat_fields),	   {},
};
static const struct dump_field region_item = ITEM("vm_regions", region_fields, begin_region, NULL);

static const struct dump_field mmaps_fields[] = {
	LIST("vm_regions", JSON_ARRAY, region_item),
	{},
};

static const struct dump_field dump_fields[] = {
	SCALAR("level_of_detail", take_detail, 0),	 OBJECT("process_totals", total_fields),
	OBJECT("process_mmaps", mmaps_fields),		 LIST("allocators", JSON_OBJECT, node_item),
	LIST("allocators_graph", JSON_ARRAY, edge_item), {},
};
static const struct dump_field dump_root = OBJECT("dumps", dump_fields);

void dump_decoder__reset(struct dump_decoder *decoder)
{
	memory_content__clear(CONTENT(decoder));
	decoder->fault = NULL;
}

/* Keeps -EINVAL as a fault of the piece, so that the reading goes on. */
static int dump_decoder__check(struct dump_decoder *decoder, const struct dump_field *field,
			       int ret)
{
	if (ret != -EINVAL)
		return ret;
	decoder->fault = decoder->fault ?: field->key;
	return JSON_SKIP;
}

int dump_decoder__key(struct dump_decoder *decoder, const struct json_token *key)
{
	const struct dump_field *container = decoder->containers[decoder->depth - 1];

	if (container->each)
		return take_text(decoder, key, &decoder->name);
	for (decoder->field = container->members; decoder->field->key; decoder->field++)
		if (is_word(key, decoder->field->key))
			return 0;
	return JSON_SKIP;
}

int dump_decoder__value(struct dump_decoder *decoder, const struct json_token *value)
{
	const struct dump_field *field = &dump_root;
	bool is_container = value->type == JSON_OBJECT || value->type == JSON_ARRAY;
	int ret;

	if (decoder->depth)
		field = decoder->containers[decoder->depth - 1]->each ?: decoder->field;
	/* Chromium writes null for a part that the dump's level of detail leaves out. */
	if (value->type == JSON_NULL && field->type != JSON_NULL)
		return 0;
	if (field->type != (is_container ? value->type : JSON_NULL))
		return dump_decoder__check(decoder, field, -EINVAL);
	ret = field->take ? field->take(decoder, value) : 0;
	if (!ret && is_container)
		decoder->containers[decoder->depth++] = field;
	return dump_decoder__check(decoder, field, ret);
}

int dump_decoder__end(struct dump_decoder *decoder)
{
	const struct dump_field *field = decoder->containers[--decoder->depth];

	return field->end ? dump_decoder__check(decoder, field, field->end(decoder)) : 0;
}
