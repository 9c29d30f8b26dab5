/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_LIVE_BPF_PROGRAMS_H
#define XTOP_PERF_LIVE_BPF_PROGRAMS_H

#include <linux/types.h>

typedef int bpf_function_fn(u64 addr, u32 len, const char *name, void *ctx);

/*
 * Calls @fn for each compiled function of the BPF programs that are loaded, and
 * returns its first failure. Without CAP_SYS_ADMIN there are none.
 */
int bpf_programs__walk_functions(bpf_function_fn *fn, void *ctx);

#endif /* XTOP_PERF_LIVE_BPF_PROGRAMS_H */
