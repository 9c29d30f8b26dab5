// SPDX-License-Identifier: GPL-2.0
#include "tests/lib/perf-gen.h"

#include <linux/kernel.h>
#include <sys/mman.h>

#include "tests/lib/perf-gen-writer.h"

static void put_if(struct perf_gen_bytes *b, u64 present, u64 value)
{
	if (present)
		put64(b, value);
}

static void put_words(struct perf_gen_bytes *b, const u64 *words, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		put64(b, words ? words[i] : PERF_GEN_FILLER);
}

/* The fields from the thread to the CPU, which samples and trailers share. */
static void put_identity(struct perf_gen_bytes *b, u64 type, struct perf_gen_at at)
{
	if (type & PERF_SAMPLE_TID) {
		put32(b, at.pid);
		put32(b, at.tid);
	}
	put_if(b, type & PERF_SAMPLE_TIME, at.time);
	put_if(b, type & PERF_SAMPLE_ADDR, PERF_GEN_FILLER);
	put_if(b, type & PERF_SAMPLE_ID, PERF_GEN_ID(at.event));
	put_if(b, type & PERF_SAMPLE_STREAM_ID, PERF_GEN_FILLER);
	if (type & PERF_SAMPLE_CPU) {
		put32(b, at.cpu);
		put32(b, 0);
	}
}

static void end_with_trailer(struct perf_gen *gen, struct perf_gen_at at)
{
	const struct perf_event_attr *attr = &gen->events.items[at.event].attr;

	if (attr->sample_id_all) {
		put_identity(&gen->record, attr->sample_type & ~(u64)PERF_SAMPLE_ADDR, at);
		put_if(&gen->record, attr->sample_type & PERF_SAMPLE_IDENTIFIER,
		       PERF_GEN_ID(at.event));
	}
	perf_gen__end(gen);
}

static void put_counters(struct perf_gen *gen, u32 event, const u64 *counters)
{
	u64 format = gen->events.items[event].attr.read_format;
	bool group = format & PERF_FORMAT_GROUP;
	size_t nr = group ? gen->events.nr : 1;
	struct perf_gen_bytes *b = &gen->record;

	put64(b, group ? nr : counters[0]);
	put_if(b, format & PERF_FORMAT_TOTAL_TIME_ENABLED, PERF_GEN_FILLER);
	put_if(b, format & PERF_FORMAT_TOTAL_TIME_RUNNING, PERF_GEN_FILLER);
	for (size_t i = 0; i < nr; i++) {
		put_if(b, group, counters[i]);
		put_if(b, format & PERF_FORMAT_ID, PERF_GEN_ID(group ? i : event));
		put_if(b, format & PERF_FORMAT_LOST, 0);
	}
}

static void put_raw(struct perf_gen_bytes *b, const void *raw, u32 size)
{
	u32 padded = round_up(size + sizeof(u32), sizeof(u64)) - sizeof(u32);

	put32(b, padded);
	put_padded(b, raw, size, padded);
}

static void put_branches(struct perf_gen_bytes *b, u64 branch_type,
			 const struct perf_gen_sample *sample)
{
	const size_t nr = sample->branches ? sample->nr_branches : 2;

	put64(b, nr);
	put_if(b, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX, PERF_GEN_FILLER);
	put_words(b, (const u64 *)sample->branches,
		  nr * sizeof(struct perf_branch_entry) / sizeof(u64));
}

static void put_regs(struct perf_gen_bytes *b, const u64 *regs, u64 mask)
{
	put64(b, mask ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_NONE);
	put_words(b, regs, __builtin_popcountll(mask));
}

static void put_stack(struct perf_gen_bytes *b, const struct perf_gen_sample *sample, u32 room)
{
	put64(b, sample->stack ? room : 0);
	if (!sample->stack)
		return;
	put_words(b, sample->stack, sample->stack_size / sizeof(u64));
	put_padded(b, NULL, 0, room - sample->stack_size);
	put64(b, sample->stack_size);
}

void perf_gen__sample(struct perf_gen *gen, struct perf_gen_at at,
		      const struct perf_gen_sample *sample)
{
	const struct perf_event_attr *attr = &gen->events.items[at.event].attr;
	struct perf_gen_bytes *b = perf_gen__begin(gen, PERF_RECORD_SAMPLE,
						   sample->kernel ? PERF_RECORD_MISC_KERNEL :
								    PERF_RECORD_MISC_USER);
	u64 type = attr->sample_type;

	put_if(b, type & PERF_SAMPLE_IDENTIFIER, PERF_GEN_ID(at.event));
	put_if(b, type & PERF_SAMPLE_IP, sample->ip);
	put_identity(b, type, at);
	put_if(b, type & PERF_SAMPLE_PERIOD, sample->period);
	if (type & PERF_SAMPLE_READ)
		put_counters(gen, at.event, sample->counters);
	if (type & PERF_SAMPLE_CALLCHAIN) {
		put64(b, sample->nr_callchain);
		put_words(b, sample->callchain, sample->nr_callchain);
	}
	if (type & PERF_SAMPLE_RAW)
		put_raw(b, sample->raw, sample->raw_size);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(b, attr->branch_sample_type, sample);
	if (type & PERF_SAMPLE_REGS_USER)
		put_regs(b, sample->regs, sample->regs ? attr->sample_regs_user : 0);
	if (type & PERF_SAMPLE_STACK_USER)
		put_stack(b, sample, attr->sample_stack_user);
	put_if(b, type & PERF_SAMPLE_WEIGHT_TYPE, PERF_GEN_FILLER);
	put_if(b, type & PERF_SAMPLE_DATA_SRC, PERF_GEN_FILLER);
	put_if(b, type & PERF_SAMPLE_TRANSACTION, PERF_GEN_FILLER);
	if (type & PERF_SAMPLE_REGS_INTR)
		put_regs(b, NULL, attr->sample_regs_intr);
	put_if(b, type & PERF_SAMPLE_PHYS_ADDR, PERF_GEN_FILLER);
	put_if(b, type & PERF_SAMPLE_CGROUP, sample->cgroup);
	put_if(b, type & PERF_SAMPLE_DATA_PAGE_SIZE, PERF_GEN_FILLER);
	put_if(b, type & PERF_SAMPLE_CODE_PAGE_SIZE, PERF_GEN_FILLER);
	put_if(b, type & PERF_SAMPLE_AUX, 0);
	perf_gen__end(gen);
}

void perf_gen__comm(struct perf_gen *gen, struct perf_gen_at at, const char *comm, bool exec)
{
	struct perf_gen_bytes *b = perf_gen__begin(gen, PERF_RECORD_COMM,
						   exec ? PERF_RECORD_MISC_COMM_EXEC : 0);

	put32(b, at.pid);
	put32(b, at.tid);
	put_text(b, comm);
	end_with_trailer(gen, at);
}

void perf_gen__mmap(struct perf_gen *gen, struct perf_gen_at at, u64 start, u64 len, u64 pgoff,
		    const char *path)
{
	struct perf_gen_bytes *b = perf_gen__begin(gen, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);

	put32(b, at.pid);
	put32(b, at.tid);
	put_words(b, (u64[]){ start, len, pgoff, 0, 0, 0 }, 6); /* no device or inode */
	put32(b, PROT_READ | PROT_EXEC);
	put32(b, MAP_PRIVATE);
	put_text(b, path);
	end_with_trailer(gen, at);
}

void perf_gen__task(struct perf_gen *gen, struct perf_gen_at at, u32 type, u32 ppid, u32 ptid)
{
	struct perf_gen_bytes *b = perf_gen__begin(gen, type, 0);

	put32(b, at.pid);
	put32(b, ppid);
	put32(b, at.tid);
	put32(b, ptid);
	put64(b, at.time);
	end_with_trailer(gen, at);
}

void perf_gen__record(struct perf_gen *gen, struct perf_gen_at at, u32 type, u16 misc,
		      const u64 *words, size_t nr)
{
	put_words(perf_gen__begin(gen, type, misc), words, nr);
	if (type < PERF_RECORD_USER_TYPE_START && type != PERF_RECORD_SAMPLE)
		end_with_trailer(gen, at);
	else
		perf_gen__end(gen);
}

void perf_gen__round(struct perf_gen *gen)
{
	perf_gen__begin(gen, PERF_RECORD_FINISHED_ROUND, 0);
	perf_gen__end(gen);
}
