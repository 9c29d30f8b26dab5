// SPDX-License-Identifier: GPL-2.0
#include "util/profile/reader/pprof-file.h"

#include <inttypes.h>
#include <linux/kernel.h>

#include "util/profile/reader/stack-reader.h"

/* A tag and a number or a size. */
#define FIELD_HEADER_MAX 20

int pprof_file__reject(struct pprof_file *file, const char *flaw)
{
	file->flaw = file->flaw ?: flaw;
	return -EBADMSG;
}

int pprof_file__explain(const struct pprof_file *file, const struct input *in, struct error *err)
{
	error__set(err, -EBADMSG, "%s is a damaged pprof file: %s", input__name(in),
		   input__damage(in) ?: file->flaw);
	return error__fix(err,
			  "Fetch or write it again. No part of it can be read without the rest.");
}

static int pprof_file__keep(struct pprof_file *file, const struct wire_field *wire)
{
	const void *content = wire->content.pos ?: (const u8 *)"";
	size_t size = cursor__left(&wire->content);
	struct pprof_field *field;
	u8 *end;

	if (wire->id >= ARRAY_SIZE(file->fields))
		return 0;
	field = &file->fields[wire->id];
	field->number = wire->number;
	if (!wire->is_delimited)
		return wire->id > PROFILE_STRING_TABLE ?
			       0 :
			       pprof_file__reject(file, "a field has the wrong type");
	if (++field->nr > PPROF_ITEMS_MAX && wire->id != PROFILE_SAMPLE)
		return -EFBIG;
	if (array__reserve(&field->bytes, field->bytes.nr + PROTOBUF_FIELD_MAX + size))
		return -ENOMEM;
	end = field->bytes.items + field->bytes.nr;
	if (wire->id == PROFILE_STRING_TABLE) {
		if (array__push(&file->strings, field->bytes.nr))
			return -ENOMEM;
		end = mempcpy(end, content, size);
		*end++ = '\0';
	} else {
		end = mempcpy(protobuf__varint(end, size), content, size);
	}
	field->bytes.nr = end - field->bytes.items;
	return 0;
}

/* Returns 1 for a field, and 0 at the end. */
static int pprof_file__load_field(struct pprof_file *file, struct input *in, struct error *err)
{
	const void *bytes;
	ssize_t size = input__peek(in, FIELD_HEADER_MAX, &bytes, err);
	struct wire_field field;
	struct cursor c;
	u64 more = 0;
	int ret;

	if (size <= 0)
		return size;
	c = cursor__of(bytes, size);
	if ((cursor__uleb(&c) & 7) == PROTOBUF_DELIMITED)
		more = cursor__uleb(&c);
	if (more > INPUT_PEEK_MAX - FIELD_HEADER_MAX)
		return pprof_file__reject(file, "a field claims more than 256 MiB");
	if (stack_reader__check_size(in, more, err))
		return error__code(err);
	if (more > cursor__left(&c)) {
		more += size - cursor__left(&c);
		size = input__peek(in, more, &bytes, err);
		if (size < 0)
			return size;
		if ((u64)size < more)
			return pprof_file__reject(file, "it is cut short");
	}
	c = cursor__of(bytes, size);
	if (!pprof_file__next(file, &c, &field) || !field.id)
		return pprof_file__reject(file, "a message is malformed");
	input__consume(in, size - cursor__left(&c));
	ret = pprof_file__keep(file, &field);
	if (ret != -EFBIG)
		return ret ?: 1;
	error__set(err, ret, "%s has more than %u strings, functions or locations", input__name(in),
		   PPROF_ITEMS_MAX);
	return error__fix(err, "Take a shorter profile, or split this one.");
}

int pprof_file__load(struct pprof_file *file, struct input *in, struct error *err)
{
	int ret;

	do {
		ret = pprof_file__load_field(file, in, err);
	} while (ret > 0);
	if (!ret && input__damage(in))
		return pprof_file__reject(file, input__damage(in));
	if (!ret && (!file->strings.nr || !file->fields[PROFILE_SAMPLE_TYPE].nr))
		return pprof_file__reject(file, "it lacks its strings or its sample types");
	return ret;
}

void pprof_file__exit(struct pprof_file *file)
{
	for (size_t i = 0; i < ARRAY_SIZE(file->fields); i++)
		array__exit(&file->fields[i].bytes);
	array__exit(&file->strings);
}

const char *pprof_file__string(struct pprof_file *file, u64 index)
{
	if (index < file->strings.nr)
		return (char *)file->fields[PROFILE_STRING_TABLE].bytes.items +
		       file->strings.items[index];
	pprof_file__reject(file, "it refers to a string that it does not have");
	return "";
}

void pprof_file__decode(struct pprof_file *file, struct cursor message, u64 *numbers, size_t nr)
{
	struct wire_field field;

	memset(numbers, 0, nr * sizeof(*numbers));
	while (pprof_file__next(file, &message, &field))
		if (field.id < nr)
			numbers[field.id] = field.number;
}
