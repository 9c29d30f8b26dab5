// SPDX-License-Identifier: GPL-2.0
#include "util/profile/reader/pprof-code.h"

#include <linux/kernel.h>
#include <linux/string.h>

#include "util/symbol/demangle.h"

/* Each frame hashes its names anew, so a longer one would make a small file slow. */
#define NAME_SIZE_MAX 65536

struct pprof_mapping {
	const char *name;
	const char *build_id; /* or NULL */
};

struct pprof_function {
	const char *name;
	const char *file; /* or NULL */
	/* Its latest frame, which the next location is likely to have too. */
	const struct pprof_mapping *mapping;
	u32 line;
	u32 frame;
};

struct decoding {
	struct pprof_code *code;
	struct pprof_file *file;
	const struct stack_reader *reader;
	struct pprof_ids mapping_ids, function_ids;
	ARRAY(struct pprof_mapping) mappings;
	ARRAY(struct pprof_function) functions;
};

static int pprof_ids__init(struct pprof_ids *ids, size_t nr)
{
	ids->nr_dense = 2 * nr + 1;
	ids->dense = calloc(ids->nr_dense, sizeof(*ids->dense));
	return ids->dense ? 0 : -ENOMEM;
}

static int pprof_ids__add(struct pprof_ids *ids, struct pprof_file *file, u64 id, u32 index)
{
	if (pprof_ids__find(ids, id) >= 0)
		return pprof_file__reject(file, "two of its items have the same id");
	if (id >= ids->nr_dense)
		return idmap__set_index(&ids->sparse, id, index);
	ids->dense[id] = index + 1;
	return 0;
}

static void pprof_ids__exit(struct pprof_ids *ids)
{
	free(ids->dense);
	idmap__exit(&ids->sparse);
}

/* The string at @index, or NULL if it is empty. */
static const char *decoding__name(struct decoding *d, u64 index)
{
	const char *name = pprof_file__string(d->file, index);

	if (strnlen(name, NAME_SIZE_MAX + 1) > NAME_SIZE_MAX)
		pprof_file__reject(d->file, "a name is longer than 64 KiB");
	return *name ? name : NULL;
}

static int decoding__add_mapping(struct decoding *d, struct cursor message)
{
	u64 fields[MAPPING_BUILD_ID + 1];
	struct pprof_mapping mapping;
	const char *path;

	pprof_file__decode(d->file, message, fields, ARRAY_SIZE(fields));
	path = decoding__name(d, fields[MAPPING_FILENAME]);
	mapping = (struct pprof_mapping){ .name = path ? basename(path) : FRAME_NAME_UNKNOWN,
					  .build_id = decoding__name(d, fields[MAPPING_BUILD_ID]) };
	return pprof_ids__add(&d->mapping_ids, d->file, fields[MAPPING_ID], d->mappings.nr) ?:
		       array__push(&d->mappings, mapping);
}

static int decoding__add_function(struct decoding *d, struct cursor message)
{
	u64 fields[FUNCTION_FILENAME + 1];
	struct pprof_function function;

	pprof_file__decode(d->file, message, fields, ARRAY_SIZE(fields));
	function = (struct pprof_function){
		.name = decoding__name(d, fields[FUNCTION_NAME]) ?:
				decoding__name(d, fields[FUNCTION_SYSTEM_NAME]),
		.file = decoding__name(d, fields[FUNCTION_FILENAME]),
	};
	return pprof_ids__add(&d->function_ids, d->file, fields[FUNCTION_ID], d->functions.nr) ?:
		       array__push(&d->functions, function);
}

static int decoding__add_frame(struct decoding *d, const struct pprof_mapping *mapping,
			       struct pprof_function *function, u32 line)
{
	bool lines = d->reader->lines;

	line = lines ? line : 0;
	if (!function->mapping || function->mapping != mapping || function->line != line) {
		struct demangled buf;
		const struct frame frame = {
			.function = function->name ? demangle(function->name, &buf) :
						     FRAME_NAME_UNKNOWN,
			.dso = mapping->name,
			.file = lines ? function->file : NULL,
			.build_id = lines ? mapping->build_id : NULL,
			.line = line,
			.flags = (function->name ? 0 : FRAME_UNKNOWN) |
				 (strstarts(mapping->name, "[kernel") ? FRAME_KERNEL : 0),
		};
		s64 id = frames__add(d->reader->frames, &frame);

		if (id < 0)
			return id;
		function->mapping = mapping;
		function->line = line;
		function->frame = id;
	}
	return array__push(&d->code->inlined, function->frame);
}

static int decoding__add_line(struct decoding *d, const struct pprof_mapping *mapping,
			      struct cursor message)
{
	u64 fields[LINE_LINE + 1];
	s64 index;

	pprof_file__decode(d->file, message, fields, ARRAY_SIZE(fields));
	index = pprof_ids__find(&d->function_ids, fields[LINE_FUNCTION_ID]);
	if (index < 0 && fields[LINE_FUNCTION_ID])
		return pprof_file__reject(d->file, "it refers to a function that it does not have");
	return decoding__add_frame(d, mapping,
				   index < 0 ? &(struct pprof_function){} :
					       &d->functions.items[index],
				   fields[LINE_LINE]);
}

static int decoding__add_location(struct decoding *d, struct cursor message)
{
	static const struct pprof_mapping no_mapping = { .name = FRAME_NAME_UNKNOWN };
	struct pprof_code *code = d->code;
	struct pprof_location location = { .first = code->inlined.nr };
	const struct pprof_mapping *mapping;
	u64 fields[LOCATION_MAPPING_ID + 1];
	struct wire_field field;
	s64 index;
	int ret;

	pprof_file__decode(d->file, message, fields, ARRAY_SIZE(fields));
	index = pprof_ids__find(&d->mapping_ids, fields[LOCATION_MAPPING_ID]);
	mapping = index < 0 ? &no_mapping : &d->mappings.items[index];
	ret = pprof_ids__add(&code->location_ids, d->file, fields[LOCATION_ID], code->locations.nr);
	while (!ret && pprof_file__next(d->file, &message, &field))
		if (field.id == LOCATION_LINE)
			ret = decoding__add_line(d, mapping, field.content);
	if (!ret && code->inlined.nr == location.first)
		ret = decoding__add_frame(d, mapping, &(struct pprof_function){}, 0);
	if (ret)
		return ret;
	location.depth = code->inlined.nr - location.first;
	if (location.depth == 1 || d->reader->no_inlines) {
		u32 outermost = code->inlined.items[code->inlined.nr - 1];

		code->inlined.nr = location.first;
		location = (struct pprof_location){ .depth = 1, .first = outermost };
	}
	return array__push(&code->locations, location);
}

static int decoding__add_all(struct decoding *d, int field, struct pprof_ids *ids,
			     int (*add)(struct decoding *d, struct cursor message))
{
	if (pprof_ids__init(ids, d->file->fields[field].nr))
		return -ENOMEM;
	pprof_file__for_each(message, d->file, field) {
		int ret = add(d, message);

		if (ret)
			return ret;
	}
	return d->file->flaw ? -EBADMSG : 0;
}

int pprof_code__init(struct pprof_code *code, struct pprof_file *file,
		     const struct stack_reader *reader)
{
	struct decoding d = { .code = code, .file = file, .reader = reader };
	int ret = decoding__add_all(&d, PROFILE_MAPPING, &d.mapping_ids, decoding__add_mapping);

	ret = ret   ?:
		      decoding__add_all(&d, PROFILE_FUNCTION, &d.function_ids,
					decoding__add_function);
	ret = ret   ?:
		      decoding__add_all(&d, PROFILE_LOCATION, &code->location_ids,
					decoding__add_location);
	pprof_ids__exit(&d.mapping_ids);
	pprof_ids__exit(&d.function_ids);
	array__exit(&d.mappings);
	array__exit(&d.functions);
	return ret;
}

void pprof_code__exit(struct pprof_code *code)
{
	pprof_ids__exit(&code->location_ids);
	array__exit(&code->locations);
	array__exit(&code->inlined);
}
