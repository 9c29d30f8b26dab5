// SPDX-License-Identifier: GPL-2.0
#include "util/python/anchor.h"

#include <linux/kernel.h>

#include "util/python/spills.h"
#include "util/symbol/script.h"

#define CALL_SITES_MAX 8192

/* The registers that a call preserves, by their DWARF numbers. */
#define X86_64_PRESERVED (1ULL << 3 | 1ULL << 6 | 0xfULL << 12)
#define ARM64_PRESERVED (0x3ffULL << 19)

struct search {
	const struct eval_frame *frame;
	struct python_image *image;
	struct python_codes *codes;
	const struct sightings *sightings;
	struct sampled sampled;
	struct places places;
	struct python_code code; /* once it is found: a copy, without its lines */
};

/* What the frame has saved across the call that it is in, or NULL. */
static const struct spills *search__spills(const struct search *search)
{
	const struct eval_frame *frame = search->frame;
	const struct python_memory *memory = search->codes->memory;
	struct intern *known = &search->image->spills;
	s64 id = intern__find(known, &frame->addr, sizeof(frame->addr));
	u8 code[2 * SPILL_REACH];
	struct spills *spills;

	if (id >= 0)
		return intern__value(known, id);
	if (frame->arch->machine != EM_X86_64 || intern__nr(known) == CALL_SITES_MAX ||
	    memory->read(memory, frame->regs->values[X86_64_PC] - SPILL_REACH, code, sizeof(code)))
		return NULL;
	spills = intern__get(known, &frame->addr, sizeof(frame->addr));
	if (spills)
		spills__find(spills, code);
	return spills;
}

static u64 eval_frame__preserved(const struct eval_frame *frame)
{
	return frame->arch->machine == EM_X86_64 ? X86_64_PRESERVED : ARM64_PRESERVED;
}

static void search__fill_places(struct search *search)
{
	const struct eval_frame *frame = search->frame;
	u64 preserved = eval_frame__preserved(frame);
	u64 *values = search->places.values, sp = frame->regs->values[frame->arch->sp];
	const struct spills *spills = frame->is_interrupted ? NULL : search__spills(search);

	for (int reg = 0; reg < frame->arch->pc; reg++) {
		if (preserved >> reg & 1 || frame->is_interrupted)
			registers__get(frame->regs, reg, &values[reg]);
		else if (spills)
			values[reg] = spills__value(spills, reg, frame->regs, frame->stack);
	}
	for (u64 i = 0; i < min_t(u64, search->image->frame_size / sizeof(u64), SLOTS_MAX); i++)
		stack_copy__read(frame->stack, sp + i * sizeof(u64), &values[NR_UNWIND_REGS + i]);
}

/* The interpreter points past the start of the instruction that it runs. */
static bool code__runs(const struct python_code *code, u64 instruction)
{
	return code && instruction > code->start && instruction <= code->end &&
	       !(instruction % CODE_UNIT);
}

static u64 judge_code_object(void *context, u64 value)
{
	struct search *search = context;
	const struct python_code *code = python_codes__was_at(search->codes, value,
							      search->sampled);

	for (int reg = 0; code && reg < NR_UNWIND_REGS; reg++)
		if (code__runs(code, search->places.values[reg]))
			return value;
	return 0;
}

static u64 judge_instruction_of_code(void *context, u64 value)
{
	return code__runs(&((struct search *)context)->code, value);
}

/* Before 3.11, functions that do the same may share their bytecode. */
static struct anchor search__by_code_object(struct search *search)
{
	u64 address = ballot__pick(&search->image->frame, &search->places, NR_PLACES,
				   judge_code_object, search);
	const struct python_code *code = python_codes__was_at(search->codes, address,
							      search->sampled);
	struct anchor anchor = {};

	if (!code)
		return anchor;
	search->code = *code;
	anchor.instruction = ballot__pick(&search->image->instruction, &search->places,
					  NR_UNWIND_REGS, judge_instruction_of_code, search);
	anchor.line = anchor.instruction ?
			      python_code__line_address(code, anchor.instruction - CODE_UNIT) :
			      code->function;
	return anchor;
}

static const struct python_code *search__code_running(struct search *search, u64 instruction)
{
	const struct python_code *code = python_codes__was_around(search->codes,
								  instruction - CODE_UNIT,
								  search->sampled, true);

	return code__runs(code, instruction) ? code : NULL;
}

static u64 judge_instruction(void *context, u64 value)
{
	const struct python_code *code = search__code_running(context, value);

	return code ? code->address : 0;
}

static u64 judge_frame(void *context, u64 value)
{
	struct search *search = context;

	return sightings__call(search->sightings, &search->code, value) ? value : 0;
}

/* The call that @place points into, if snapshots have had that code's frame at @frame; or NULL. */
static const struct call *search__call_in(struct search *search, u32 place, u64 frame)
{
	u64 value = search->places.values[place];
	const struct python_code *code = value ? python_codes__was_around(search->codes, value,
									  search->sampled, false) :
						 NULL;

	return code && !code->is_transient && !python_code__is_resumable(code) ?
		       sightings__call(search->sightings, code, frame) :
		       NULL;
}

static void search__test_witnesses(struct search *search, const struct anchor *anchor)
{
	struct witnesses *witnesses = &search->image->witnesses;

	if (!anchor->call || !anchor->frame || !witnesses__are_due(witnesses))
		return;
	for (u32 i = 0; i < NR_PLACES; i++) {
		const struct call *call = search__call_in(search, i, anchor->frame);

		if (call)
			witnesses__note(witnesses, i, call == anchor->call);
	}
}

/* Where the instruction pointer is not in its usual place, others may still tell the function. */
static struct anchor search__by_witnesses(struct search *search)
{
	struct anchor anchor = { .frame = ballot__value(&search->image->frame, &search->places) };

	for (u32 i = 0; anchor.frame && i < NR_PLACES; i++) {
		const struct call *call = witnesses__trust(&search->image->witnesses, i) ?
						  search__call_in(search, i, anchor.frame) :
						  NULL;

		if (call && anchor.call && call != anchor.call)
			return (struct anchor){};
		anchor.call = call ?: anchor.call;
	}
	anchor.line = anchor.call ? anchor.call->function : 0;
	return anchor;
}

/*
 * Just after a call has returned, a scratch register may still hold the instruction pointer of the
 * callee. So a place that calls leave alone must point into the code too.
 */
static bool search__is_own_code(const struct search *search)
{
	u64 preserved = eval_frame__preserved(search->frame);
	const struct python_code *code = &search->code;

	for (u32 i = 0; i < NR_PLACES; i++)
		if ((i >= NR_UNWIND_REGS || preserved >> i & 1) &&
		    search->places.values[i] - code->address <= code->end - code->address)
			return true;
	return !search->frame->is_interrupted;
}

static struct anchor search__by_instruction(struct search *search)
{
	struct anchor anchor = { .instruction = ballot__pick(&search->image->instruction,
							     &search->places, NR_UNWIND_REGS,
							     judge_instruction, search) };
	const struct python_code *code = anchor.instruction ?
						 search__code_running(search, anchor.instruction) :
						 NULL;

	if (!code)
		return search__by_witnesses(search);
	/* A frame that is being set up has other callers than a generator will have, or is no function's. */
	if (anchor.instruction <= code->body)
		return (struct anchor){};
	search->code = *code;
	anchor.line = python_code__line_address(code, anchor.instruction - CODE_UNIT);
	if (!python_code__is_resumable(code))
		anchor.frame =
			ballot__pick(&search->image->frame, &search->places, NR_PLACES, judge_frame, search) ?:
				ballot__value(&search->image->frame, &search->places);
	anchor.call = sightings__call(search->sightings, &search->code, anchor.frame);
	/* A known call at that address bears the pointer out. A generator has no address. */
	if (!anchor.call || !anchor.frame) {
		/* The end of the code may also be the start of another object. */
		if (anchor.instruction == search->code.end &&
		    !(anchor.instruction % OBJECT_ALIGNMENT))
			return (struct anchor){};
		if (!search__is_own_code(search))
			return (struct anchor){ .instruction = anchor.instruction };
	}
	search__test_witnesses(search, &anchor);
	return anchor;
}

struct anchor anchor__find(const struct eval_frame *frame, struct python_image *image,
			   struct python_codes *codes, const struct sightings *sightings,
			   struct sampled sampled)
{
	struct search search = { .frame = frame,
				 .image = image,
				 .codes = codes,
				 .sightings = sightings,
				 .sampled = sampled };

	if (!(frame->regs->known >> frame->arch->sp & 1))
		return (struct anchor){};
	search__fill_places(&search);
	return python_layout__inlines_calls(image->layout) ? search__by_instruction(&search) :
							     search__by_code_object(&search);
}
