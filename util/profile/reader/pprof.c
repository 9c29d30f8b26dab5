// SPDX-License-Identifier: GPL-2.0
/* Reads the samples of a pprof file. Each has a value for every sample type, of which one is chosen. */
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>

#include "util/profile/reader/pprof-code.h"

#define TYPES_MAX 64
/* One byte of a sample can stand for a long chain of inlined calls, so size alone bounds no work. */
#define FRAMES_MAX ((u64)1 << 30)
#define LABEL_SIZE_MAX 256

struct value_type {
	const char *name;
	const char *unit;
};

struct pprof_reader {
	struct stack_reader *reader;
	struct input *in;
	struct error *err;
	struct pprof_file file;
	struct pprof_code code;
	struct value_type types[TYPES_MAX];
	int nr_types;
	int chosen;
	u64 scale;   /* from its unit to ours */
	int counter; /* the type that counts the events behind the chosen one, or -1 */
	int sampled; /* the type of which each period brought one sample, or -1 */
	u64 period;
	u64 nr_frames;
};

struct pprof_sample {
	u32 frames[PROFILE_DEPTH_MAX];
	size_t depth; /* it may be more than is kept */
	u64 values[TYPES_MAX];
	size_t nr_values;
	struct origin origin;
};

static struct value_type pprof_reader__decode_type(struct pprof_reader *p, struct cursor message)
{
	u64 fields[VALUE_TYPE_UNIT + 1];

	pprof_file__decode(&p->file, message, fields, ARRAY_SIZE(fields));
	return (struct value_type){ pprof_file__string(&p->file, fields[VALUE_TYPE_TYPE]),
				    pprof_file__string(&p->file, fields[VALUE_TYPE_UNIT]) };
}

static int pprof_reader__find_type(const struct pprof_reader *p, const char *name)
{
	for (int i = p->nr_types; *name && i--;)
		if (!strcmp(p->types[i].name, name))
			return i;
	return -1;
}

static const char *pprof_reader__list_types(const struct pprof_reader *p, char *buf, size_t size)
{
	size_t len = 0;

	for (int i = 0; i < p->nr_types && len < size; i++)
		len += snprintf(buf + len, size - len, "%s%s", i ? ", " : "", p->types[i].name);
	return buf;
}

static int pprof_reader__choose_type(struct pprof_reader *p)
{
	const char *wanted = p->reader->type;
	char list[256];

	if (p->file.fields[PROFILE_SAMPLE_TYPE].nr > TYPES_MAX)
		return pprof_file__reject(&p->file, "it has more than 64 sample types");
	pprof_file__for_each(message, &p->file, PROFILE_SAMPLE_TYPE)
		p->types[p->nr_types++] = pprof_reader__decode_type(p, message);
	p->chosen = pprof_reader__find_type(
		p, wanted ?:
			    pprof_file__string(&p->file,
					       p->file.fields[PROFILE_DEFAULT_SAMPLE_TYPE].number));
	if (p->file.flaw)
		return -EBADMSG;
	if (wanted && p->chosen < 0) {
		error__set(p->err, -ENOENT, "%s has no sample type '%s'", input__name(p->in),
			   wanted);
		return error__fix(p->err, "Give -e one of: %s.",
				  pprof_reader__list_types(p, list, sizeof(list)));
	}
	if (p->chosen < 0)
		p->chosen = p->nr_types - 1;
	if (!wanted && p->nr_types > 2)
		notes__add(p->reader->notes, "%s is shown; -e picks among %s",
			   p->types[p->chosen].name,
			   pprof_reader__list_types(p, list, sizeof(list)));
	return 0;
}

static bool pprof_reader__has_unit(const struct pprof_reader *p, int type, const char *unit)
{
	return type >= 0 && type < p->nr_types && !strcmp(p->types[type].unit, unit);
}

static bool pprof_reader__counts_samples(const struct pprof_reader *p)
{
	return p->counter >= 0 && !strcmp(p->types[p->counter].name, "samples");
}

/*
 * By convention a count comes just before the amount that it belongs to. In a heap profile
 * both are estimates, scaled up from one sample for each period of bytes.
 */
static void pprof_reader__find_counts(struct pprof_reader *p)
{
	bool is_count = pprof_reader__has_unit(p, p->chosen, "count");
	int amount = is_count && pprof_reader__has_unit(p, p->chosen + 1, "bytes") ? p->chosen + 1 :
										     p->chosen;

	if (p->chosen && !strcmp(p->types[p->chosen - 1].name, "samples"))
		p->counter = p->chosen - 1;
	else if (is_count)
		p->counter = p->chosen;
	else
		p->counter = pprof_reader__has_unit(p, p->chosen - 1, "count") ? p->chosen - 1 : -1;
	p->period = p->file.fields[PROFILE_PERIOD].number;
	p->sampled = -1;
	pprof_file__for_each(message, &p->file, PROFILE_PERIOD_TYPE)
		if (!pprof_reader__counts_samples(p) && p->period > 1 &&
		    pprof_reader__has_unit(p, amount, pprof_reader__decode_type(p, message).unit))
			p->sampled = amount;
	p->reader->has_counts = p->counter >= 0 || p->sampled >= 0;
}

/* The nanoseconds in one @unit, or 0 if it is none of time. */
static u64 unit_ns(const char *unit)
{
	static const char *const names[][3] = {
		{ "nanoseconds", "nanosecond", "ns" },
		{ "microseconds", "microsecond", "us" },
		{ "milliseconds", "millisecond", "ms" },
		{ "seconds", "second", "s" },
	};
	u64 ns = 1;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++, ns *= 1000)
		for (size_t j = 0; j < ARRAY_SIZE(names[i]); j++)
			if (!strcasecmp(unit, names[i][j]))
				return ns;
	return 0;
}

static u8 unit_decimals(const char *unit)
{
	unsigned long decimals;
	char *end;

	if (!strstarts(unit, PPROF_FRACTION_UNIT))
		return 0;
	decimals = strtoul(unit + strlen(PPROF_FRACTION_UNIT), &end, 10);
	return !*end && decimals <= STACK_DECIMALS_MAX ? decimals : 0;
}

static void pprof_reader__describe(struct pprof_reader *p)
{
	const struct value_type *type = &p->types[p->chosen];
	s64 start = p->file.fields[PROFILE_TIME_NANOS].number;
	s64 duration = p->file.fields[PROFILE_DURATION_NANOS].number;
	struct profile_info *info = &p->reader->info;
	u64 ns = unit_ns(type->unit);

	*info = (struct profile_info){ .value_is_ns = ns,
				       .wall_clock_ns = start > 0 ? start : 0,
				       .duration_ns = duration > 0 ? duration : 0 };
	info->extent.start_ns = info->wall_clock_ns;
	info->extent.end_ns = info->wall_clock_ns + info->duration_ns;
	snprintf(info->name, sizeof(info->name), "%s", *type->name ? type->name : "samples");
	p->scale = ns ?: 1;
	info->decimals = unit_decimals(type->unit);
	if (info->decimals) {
		snprintf(info->name, sizeof(info->name), "samples");
		p->reader->has_counts = false;
		return;
	}
	if (ns && !strcmp(type->name, "delay"))
		info->kind = PROFILE_WAIT;
	else if (ns && !strcmp(type->name, "wall"))
		info->kind = PROFILE_WALL;
	else if (ns ? !p->reader->has_counts :
		      strcmp(type->unit, "count") != 0 || !pprof_reader__counts_samples(p))
		snprintf(info->unit, sizeof(info->unit), "%s",
			 ns	     ? "nanoseconds" :
			 *type->unit ? type->unit :
				       "count");
}

static __always_inline void pprof_reader__add_location(struct pprof_reader *p,
						       struct pprof_sample *sample, u64 id)
{
	s64 index = pprof_ids__find(&p->code.location_ids, id);
	const struct pprof_location *location;

	if (unlikely(index < 0)) {
		pprof_file__reject(&p->file, "it refers to a location that it does not have");
		return;
	}
	location = &p->code.locations.items[index];
	if (likely(sample->depth < PROFILE_DEPTH_MAX)) {
		if (location->depth == 1)
			sample->frames[sample->depth] = location->first;
		else
			memcpy(sample->frames + sample->depth,
			       p->code.inlined.items + location->first,
			       min_t(size_t, location->depth, PROFILE_DEPTH_MAX - sample->depth) *
				       sizeof(u32));
	}
	sample->depth += location->depth;
}

static void pprof_sample__add_value(struct pprof_sample *sample, u64 value)
{
	if (sample->nr_values < TYPES_MAX)
		sample->values[sample->nr_values] = value;
	sample->nr_values++;
}

/* Takes the labels that xtop writes, and the names that other profilers give to threads. */
static void pprof_reader__add_label(struct pprof_reader *p, struct origin *origin,
				    struct cursor message)
{
	u64 fields[LABEL_NUM + 1];
	const char *key, *text;

	pprof_file__decode(&p->file, message, fields, ARRAY_SIZE(fields));
	key = pprof_file__string(&p->file, fields[LABEL_KEY]);
	text = pprof_file__string(&p->file, fields[LABEL_STR]);
	if (strnlen(text, LABEL_SIZE_MAX + 1) > LABEL_SIZE_MAX)
		return;
	if (*text) {
		if (!strcmp(key, "name") || !strcmp(key, "comm") || !strcmp(key, "thread") ||
		    !strcmp(key, "thread_name"))
			origin->name = text;
	} else if (fields[LABEL_NUM] <= INT32_MAX) {
		if (!strcmp(key, "pid"))
			origin->pid = fields[LABEL_NUM];
		else if (!strcmp(key, "tid"))
			origin->tid = fields[LABEL_NUM];
		else if (!strcmp(key, "cpu"))
			origin->cpu = fields[LABEL_NUM];
	}
}

/* Repeated numbers come packed, or as a field each. */
static void pprof_reader__decode_sample(struct pprof_reader *p, struct cursor message,
					struct pprof_sample *sample)
{
	struct wire_field field;

	sample->depth = sample->nr_values = 0;
	sample->origin = ORIGIN_NAMED(FRAME_NAME_UNKNOWN);
	while (pprof_file__next(&p->file, &message, &field)) {
		struct cursor packed = field.content;

		if (field.id == SAMPLE_LOCATION_ID) {
			if (!field.is_delimited)
				pprof_reader__add_location(p, sample, field.number);
			while (cursor__left(&packed))
				pprof_reader__add_location(p, sample, cursor__uleb(&packed));
		} else if (field.id == SAMPLE_VALUE) {
			if (!field.is_delimited)
				pprof_sample__add_value(sample, field.number);
			while (cursor__left(&packed))
				pprof_sample__add_value(sample, cursor__uleb(&packed));
		} else if (field.id == SAMPLE_LABEL) {
			pprof_reader__add_label(p, &sample->origin, packed);
		}
		if (cursor__overrun(&packed))
			pprof_file__reject(&p->file, "a message is malformed");
	}
	if (sample->nr_values != (size_t)p->nr_types)
		pprof_file__reject(&p->file,
				   "a sample does not have one value for each sample type");
}

static u64 pprof_reader__count(const struct pprof_reader *p, const struct pprof_sample *sample)
{
	u64 count = p->counter < 0 ? 1 : max_t(s64, sample->values[p->counter], 0), periods;

	if (p->sampled < 0)
		return count;
	periods = (max_t(s64, sample->values[p->sampled], 0) + p->period / 2) / p->period ?: 1;
	return p->counter < 0 ? periods : min(count, periods);
}

static int pprof_reader__add_sample(struct pprof_reader *p, struct cursor message)
{
	struct pprof_sample sample;
	u64 value;

	pprof_reader__decode_sample(p, message, &sample);
	if (p->file.flaw)
		return -EBADMSG;
	p->nr_frames += min_t(size_t, sample.depth, PROFILE_DEPTH_MAX);
	if (p->nr_frames > FRAMES_MAX) {
		error__set(p->err, -EFBIG, "the stacks of %s have more than 2^30 frames in all",
			   input__name(p->in));
		return error__fix(p->err, "Take a shorter profile, or split this one.");
	}
	if ((s64)sample.values[p->chosen] < 0) {
		error__set(p->err, -ERANGE, "%s has negative values of %s, so it is a difference",
			   input__name(p->in), p->types[p->chosen].name);
		return error__fix(
			p->err,
			"Give the two profiles that it was made from to perf xtop diff, or pick another type with -e.");
	}
	if (__builtin_mul_overflow(sample.values[p->chosen], p->scale, &value))
		return -EOVERFLOW;
	return stack_reader__emit(p->reader, &sample.origin, sample.frames, sample.depth,
				  pprof_reader__count(p, &sample), value);
}

static int pprof_reader__run(struct pprof_reader *p)
{
	struct stack_reader *reader = p->reader;
	int ret = pprof_file__load(&p->file, p->in, p->err) ?: pprof_reader__choose_type(p);

	if (ret)
		return ret;
	pprof_reader__find_counts(p);
	pprof_reader__describe(p);
	ret = pprof_code__init(&p->code, &p->file, reader);
	if (!ret && reader->begin)
		ret = reader->begin(reader);
	if (ret)
		return ret;
	if (p->file.fields[PROFILE_LOCATION].nr && !p->file.fields[PROFILE_FUNCTION].nr)
		notes__add(
			reader->notes,
			"%s has addresses but no names; add those with: go tool pprof -proto PROGRAM FILE >NAMED",
			input__name(p->in));
	pprof_file__for_each(message, &p->file, PROFILE_SAMPLE) {
		ret = pprof_reader__add_sample(p, message);
		if (ret)
			return ret;
	}
	return 0;
}

int stack_reader__read_pprof(struct stack_reader *reader, struct input *in, struct error *err)
{
	struct pprof_reader p = { .reader = reader, .in = in, .err = err };
	int ret = pprof_reader__run(&p);

	if (p.file.flaw)
		ret = pprof_file__explain(&p.file, in, err);
	pprof_code__exit(&p.code);
	pprof_file__exit(&p.file);
	return ret;
}
