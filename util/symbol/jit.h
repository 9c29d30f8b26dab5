/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_JIT_H
#define XTOP_SYMBOL_JIT_H

#include "util/symbol/dso.h"

/*
 * The dso of a process's JIT code. What an address there means changes with time, so a
 * sample takes along a moment: a time that stands for all those at which names are the same.
 * dso__symbol() and dso__lines() give what is there last.
 */
struct dso_desc;
struct runtime;

bool dso__is_jit(const struct dso *dso);
bool dso__is_python_jit(const struct dso *dso);

/* These are for the processing thread. */

/* Takes in a mapping of @dso, which may be the one that announces a jitdump. */
void dso__add_jit_mapping(struct dso *dso, const struct dso_desc *desc);
void dso__set_runtime(struct dso *dso, const struct runtime *runtime);

/* The moment of @time, or 0 if times do not matter. In a replay it reads the jitdump. */
u64 dso__jit_moment(struct dso *dso, u64 time);

/* Says that @addr is in a sample, so that a live session can see to its name in time. */
void dso__want_jit_name(struct dso *dso, u64 addr);

/* As dso__symbol() and dso__lines(), at a @moment. */
bool dso__jit_symbol(struct dso *dso, u64 addr, u64 moment, struct symbol *symbol);
int dso__jit_line(struct dso *dso, u64 addr, u64 moment, struct source_line *line);

#endif /* XTOP_SYMBOL_JIT_H */
