/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_PYTHON_H
#define XTOP_PYTHON_PYTHON_H

#include "util/base/notes.h"
#include "util/event/sample.h"
#include "util/symbol/dsos.h"
#include "util/symbol/unwind.h"

/*
 * The Python frames of the processes of a live session. They join call chains as the addresses
 * of util/symbol/script.h. Only the processing thread may call. Once it has met an interpreter, a
 * thread of its own takes snapshots of the frames of the threads that run.
 */
struct python;

/* Borrows @notes. Returns NULL without memory. */
struct python *python__new(struct dsos *dsos, struct notes *notes);
void python__delete(struct python *python);

/* Says that a process has mapped what may be an interpreter. */
void python__expect(struct python *python);

/* Says that thread @tid has ended or is a new one. If it leads its process, so is that. */
void python__forget(struct python *python, s32 pid, s32 tid);

/* How soon the rings should be drained again, in nanoseconds; 0 if it does not matter. */
u64 python__tick(const struct python *python);

/* Whether python__notice() is of any use. */
bool python__is_watching(const struct python *python);

/* Takes each record as soon as it is out of its ring, before any of them is delivered. */
void python__notice(struct python *python, const union perf_event *record,
		    const struct perf_sample *sample);

/* Says that all records up to @drained have been noticed, and all up to @delivered are done with. */
void python__advance(struct python *python, u64 drained, u64 delivered);

/* As unwind__stack() of @copy, which is of @sample, with Python frames for the interpreter's. */
u32 python__unwind(struct python *python, const struct perf_sample *sample,
		   const struct unwind_sample *copy, u64 *ips, u32 max,
		   struct unwind_result *result);

#endif /* XTOP_PYTHON_PYTHON_H */
