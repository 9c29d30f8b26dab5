/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_TESTS_LIB_MODEL_H
#define XTOP_TESTS_LIB_MODEL_H

#include "util/profile/hists.h"
#include "util/profile/sampler.h"
#include "util/base/notes.h"
#include "util/symbol/options.h"

/*
 * A machine, a sampler and histograms, driven by hand. The objects that it maps
 * do not exist, so tests tell code apart by object. Every call aborts on failure.
 */
struct model {
	struct sample_sink sink;
	struct symbol_options symbols;
	struct notes *notes;
	struct evlist *evlist;
	struct machine *machine;
	struct sampler *sampler;
	struct hists *hists;
	u64 time;
};

void model__init(struct model *model, const char *sort, struct hists_options options,
		 u32 max_stack);
void model__exit(struct model *model);

void model__comm(struct model *model, s32 pid, s32 tid, const char *comm, bool exec);
void model__fork(struct model *model, s32 ppid, s32 pid, s32 tid);
void model__exit_thread(struct model *model, s32 pid, s32 tid);
void model__mmap(struct model *model, s32 pid, u64 start, u64 size, const char *path);

/* A user-space sample with a period of 10. @ips are leaf first, and end with 0. */
void model__sample(struct model *model, s32 pid, s32 tid, const u64 *ips);

/* The same in the kernel, with no callers. */
void model__kernel_sample(struct model *model, s32 pid, s32 tid, u64 ip);

#define IPS(...) ((const u64[]){ __VA_ARGS__, 0 })

/* The rows so far as "CELL CELL SAMPLES[/CHILDREN_SAMPLES], ...", valid until the next call. */
const char *model__rows(struct model *model);

#endif /* XTOP_TESTS_LIB_MODEL_H */
