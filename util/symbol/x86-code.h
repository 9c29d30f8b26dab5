/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_X86_CODE_H
#define XTOP_SYMBOL_X86_CODE_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/* The few x86-64 instructions that tell an unwinder what the tables do not. */

#define X86_CALL_MAX 7

/* Whether the X86_CALL_MAX bytes at @code, which end at @end, end in a call. @target is 0 if it is computed. */
bool x86_code__ends_in_call(const u8 *code, u64 end, u64 *target);

/* Whether the function whose first 8 bytes are at @code begins by saving rbp. */
bool x86_code__sets_frame_pointer(const u8 *code);

/* What the @size bytes of a prologue at @code subtract from rsp. */
u64 x86_code__locals_size(const u8 *code, size_t size);

#endif /* XTOP_SYMBOL_X86_CODE_H */
