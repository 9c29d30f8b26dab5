// SPDX-License-Identifier: GPL-2.0
#include "util/python/codes.h"

#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>

#include "util/base/clock.h"
#include "util/base/hash.h"
#include "util/symbol/script.h"

#define CO_OPTIMIZED 0x1 /* a function, and not the body of a module or a class */
#define CO_RESUMABLE (0x20 | 0x80 | 0x200)
#define WARMUP_NEVER_RUN (-8)

/* Past either, all are forgotten and read again. */
#define CODES_MAX 65536
#define RUNS_MAX (4 << 20)
#define BYTECODE_MAX (16 << 20)
#define LINE_TABLE_MAX (4 << 20)
#define SEARCH_PAGES_MAX 8

/* A function is taken to last a quarter as long again as it has, up to this. */
#define GRACE_MAX_NS (20 * NSEC_PER_MSEC)
/* Code that a process had when it ended. */
#define GRACE_AT_EXIT_NS (100 * NSEC_PER_MSEC)
/* Code that was first seen so soon after a sample is the sample's. */
#define PROMPT_NS (2 * NSEC_PER_MSEC)
/* For so long after code was freed, more may have been. */
#define CHURN_NS (50 * NSEC_PER_MSEC)
/* Code that may be taking turns with other code at its address is read so often, and so far apart. */
#define DOUBTS 10
#define DOUBT_NS (4 * NSEC_PER_MSEC)
#define TRANSIENT_NS (2 * NSEC_PER_SEC)

/* A code object as it was just read. */
struct reading {
	struct python_code code;
	u8 head[PYTHON_STRUCT_MAX];
	char name[PYTHON_TEXT_SIZE];
};

/* The index of the first code that ends after @pointer. */
static size_t python_codes__index(const struct python_codes *codes, u64 pointer)
{
	size_t low = 0, high = codes->sorted.nr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (codes->sorted.items[middle]->extent <= pointer)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct python_code *python_codes__find(const struct python_codes *codes, u64 pointer)
{
	size_t i = python_codes__index(codes, pointer);

	return i < codes->sorted.nr && codes->sorted.items[i]->address <= pointer ?
		       codes->sorted.items[i] :
		       NULL;
}

static void python_codes__free(struct python_codes *codes, struct python_code *code)
{
	codes->nr_runs -= code->lines.runs.nr;
	array__exit(&code->lines.runs);
	free(code);
}

void python_codes__exit(struct python_codes *codes)
{
	array__for_each(code, &codes->sorted)
		python_codes__free(codes, *code);
	array__exit(&codes->sorted);
}

static u64 *python_codes__vacated(struct python_codes *codes, u64 address)
{
	return &codes->vacated[hash__u64(address) % VACATED_MAX];
}

/* Forgets the codes that overlap the range, and returns the index of their place. */
static size_t python_codes__clear(struct python_codes *codes, u64 start, u64 end)
{
	size_t first = python_codes__index(codes, start), last = first;
	struct python_code **items = codes->sorted.items;

	for (; last < codes->sorted.nr && items[last]->address < end; last++) {
		*python_codes__vacated(codes, items[last]->address) = items[last]->address;
		python_codes__free(codes, items[last]);
	}
	if (last > first) {
		memmove(items + first, items + last, (codes->sorted.nr - last) * sizeof(void *));
		codes->sorted.nr -= last - first;
		codes->last_freed = clock__now();
	}
	return first;
}

static bool reading__find_bytecode(struct reading *reading, struct python_memory *memory)
{
	const struct python_layout *layout = memory->layout;
	struct python_code *code = &reading->code;
	u64 size;

	if (python_layout__inlines_calls(layout)) {
		code->start = code->address + layout->code_bytecode;
		code->body = code->start +
			     (u64)CODE_UNIT *
				     field__u32(reading->head, layout->code_first_traceable);
		size = field__u64(reading->head, OBJECT_LENGTH) * CODE_UNIT;
	} else {
		u64 bytes = field__u64(reading->head, layout->code_bytecode);

		code->body = code->start = bytes + layout->bytes_data;
		size = python_memory__bytes_length(memory, bytes);
	}
	code->end = code->start + size;
	code->extent = python_layout__inlines_calls(layout) ? code->end :
							      code->address + layout->code_size;
	return size <= BYTECODE_MAX;
}

/* Returns 0, -ESRCH if the process has gone, or another negative errno. */
static int reading__take(struct reading *reading, struct python_memory *memory, u64 address)
{
	const struct python_layout *layout = memory->layout;
	struct python_code *code = &reading->code;
	const u8 *head = reading->head;
	int ret = is_object_address(address) ?
			  memory->read(memory, address, reading->head, layout->code_size) :
			  -EINVAL;

	if (ret)
		return ret;
	*code = (struct python_code){ .address = address };
	if (!python_memory__is(memory, head, TYPE_CODE) ||
	    !reading__find_bytecode(reading, memory) ||
	    !python_memory__text(memory, field__u64(head, layout->code_name), reading->name))
		return -EINVAL;
	code->flags = field__u32(head, layout->code_flags);
	code->version = layout->code_version ? field__u32(head, layout->code_version) : 0;
	code->has_run = !layout->code_warmup ||
			(s16)field__u32(head, layout->code_warmup) != WARMUP_NEVER_RUN;
	code->identity = hash__bytes((u64[]){ hash__bytes(reading->name, strlen(reading->name)),
					      field__u64(head, layout->code_file),
					      field__u64(head, layout->code_lines),
					      field__u32(head, layout->code_first_line),
					      code->version, code->address, code->start,
					      code->end },
				     8 * sizeof(u64));
	return 0;
}

static void reading__take_lines(struct reading *reading, struct python_memory *memory)
{
	const struct python_layout *layout = memory->layout;
	u64 table = field__u64(reading->head, layout->code_lines);
	s64 size = python_memory__bytes_length(memory, table);
	u8 *data = size >= 0 && size <= LINE_TABLE_MAX ? malloc(size + 1) : NULL;

	if (data && !memory->read(memory, table + layout->bytes_data, data, size))
		line_table__decode(&reading->code.lines, layout->minor,
				   field__u32(reading->head, layout->code_first_line), data, size);
	free(data);
}

/*
 * Before 3.12 code has no version, so two reads that agree do not rule out that other code lay
 * there in between. Before 3.11 there are no snapshots either, which would soon notice that.
 */
static void python_codes__suspect(struct python_codes *codes, struct python_code *code,
				  const char *file)
{
	const struct python_layout *layout = codes->memory->layout;
	bool is_successor = *python_codes__vacated(codes, code->address) == code->address;

	code->is_transient = is_successor || (file[0] == '<' && !strstarts(file, "<frozen"));
	if (python_layout__inlines_calls(layout) ? is_successor && !layout->code_version :
						   code->is_transient)
		code->doubts = DOUBTS;
	code->last_doubted = code->first_seen;
}

static struct python_code *python_codes__add(struct python_codes *codes, struct reading *reading)
{
	char file[PYTHON_TEXT_SIZE], name[2 * PYTHON_TEXT_SIZE + sizeof("py:::")];
	struct python_memory *memory = codes->memory;
	struct python_code *code;
	size_t i;

	if (!python_memory__text(memory, field__u64(reading->head, memory->layout->code_file),
				 file))
		return NULL;
	snprintf(name, sizeof(name), "py::%s:%s", reading->name, file);
	reading->code.function = dso__add_script_function(codes->script, name, file);
	if (codes->sorted.nr == CODES_MAX || codes->nr_runs > RUNS_MAX)
		python_codes__exit(codes);
	if (!reading->code.function || array__reserve(&codes->sorted, codes->sorted.nr + 1))
		return NULL;
	code = malloc(sizeof(*code));
	if (!code)
		return NULL;
	reading__take_lines(reading, memory);
	*code = reading->code;
	code->first_seen = code->last_seen = clock__now();
	codes->nr_runs += code->lines.runs.nr;
	if (code->version > codes->newest_version) {
		codes->newest_version = code->version;
		codes->newest_seen = code->first_seen;
	}

	i = python_codes__clear(codes, code->address, code->extent);
	python_codes__suspect(codes, code, file);
	memmove(codes->sorted.items + i + 1, codes->sorted.items + i,
		(codes->sorted.nr++ - i) * sizeof(void *));
	codes->sorted.items[i] = code;
	return code;
}

/* Whether @code was still there at @time. If that is false, it has been forgotten. */
static bool python_codes__lasted(struct python_codes *codes, struct python_code *code, u64 time,
				 bool held)
{
	u64 now, grace = min_t(u64, (code->last_seen - code->first_seen) / 4, GRACE_MAX_NS);
	struct reading reading;
	int ret;

	if (code->doubts || code->is_transient || !(held || code->flags & CO_OPTIMIZED))
		grace = 0;
	if (time <= code->last_seen + grace)
		return true;
	now = clock__now();
	ret = reading__take(&reading, codes->memory, code->address);
	if (ret == -ESRCH && !code->is_transient && time <= code->last_seen + GRACE_AT_EXIT_NS)
		return true;
	if (ret || reading.code.identity != code->identity) {
		python_codes__clear(codes, code->address, code->extent);
		return false;
	}
	if (code->doubts && now > code->last_doubted + DOUBT_NS) {
		code->doubts--;
		code->last_doubted = now;
	}
	code->is_transient &= now < code->first_seen + TRANSIENT_NS;
	code->last_seen = now;
	code->has_run = reading.code.has_run;
	return true;
}

const struct python_code *python_codes__at(struct python_codes *codes, u64 address, u64 now,
					   bool held)
{
	struct python_code *code = python_codes__find(codes, address);
	struct reading reading;

	if (code && code->address == address && python_codes__lasted(codes, code, now, held))
		return code;
	return reading__take(&reading, codes->memory, address) ? NULL :
								 python_codes__add(codes, &reading);
}

/* Whether @code was there already, and has not been made since in the place of other code. */
static bool python_codes__existed(struct python_codes *codes, const struct python_code *code,
				  struct sampled sampled)
{
	u64 time = sampled.time;

	if (sampled.is_frozen)
		return true;
	if (code->doubts)
		return false;
	if (time >= codes->newest_seen)
		codes->settled_version = codes->newest_version;
	if (code->is_transient || codes->last_freed + CHURN_NS > time)
		return code->first_seen <= time;
	if (code->first_seen <= time + PROMPT_NS)
		return true;
	/* Before 3.11, the sample has pointed to the code object as well as to its bytecode. */
	if (!python_layout__inlines_calls(codes->memory->layout))
		return true;
	return code->flags & CO_OPTIMIZED && code->has_run &&
	       code->version <= codes->settled_version;
}

const struct python_code *python_codes__was_at(struct python_codes *codes, u64 address,
					       struct sampled sampled)
{
	const struct python_code *code = python_codes__at(codes, address, sampled.time, false);

	return code && python_codes__existed(codes, code, sampled) ? code : NULL;
}

/* The address of the last code object that starts before @pointer, or 0. */
static u64 python_codes__scan_back(const struct python_codes *codes, u64 pointer)
{
	const struct python_memory *memory = codes->memory;
	u64 words[PYTHON_PAGE_SIZE / sizeof(u64)], end = round_down(pointer, sizeof(u64));

	for (int page = 0; memory->types[TYPE_CODE] && page < SEARCH_PAGES_MAX; page++) {
		u64 start = round_down(end - 1, PYTHON_PAGE_SIZE);

		if (memory->read(memory, start, words, end - start))
			break;
		for (u64 i = (end - start) / sizeof(u64); i--;)
			if (words[i] == memory->types[TYPE_CODE])
				return start + i * sizeof(u64) - OBJECT_TYPE;
		end = start;
	}
	return 0;
}

const struct python_code *python_codes__was_around(struct python_codes *codes, u64 pointer,
						   struct sampled sampled, bool search)
{
	const struct python_code *code = python_codes__find(codes, pointer);
	u64 address = code ? code->address : 0;

	if (!code && search && pointer >= PYTHON_PAGE_SIZE && !(pointer % CODE_UNIT))
		address = python_codes__scan_back(codes, pointer);
	code = python_codes__was_at(codes, address, sampled);
	return code && pointer < code->end ? code : NULL;
}

u64 python_code__line_address(const struct python_code *code, u64 pointer)
{
	return script__line_address(code->function,
				    line_table__find(&code->lines,
						     (pointer - code->start) / CODE_UNIT));
}

bool python_code__is_resumable(const struct python_code *code)
{
	return code->flags & CO_RESUMABLE;
}
