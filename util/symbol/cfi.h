/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_CFI_H
#define XTOP_SYMBOL_CFI_H

#include "util/symbol/expression.h"
#include "util/symbol/internal.h"

/* How to get from a frame to its caller, worked out once for each address. Any thread may call. */
struct cfi;

enum rule_kind {
	RULE_NONE,	/* nothing is known: try the frame pointer */
	RULE_LATE,	/* a file that may have it is slow to read */
	RULE_OUTERMOST, /* the frame has no caller */
	RULE_CALL,
	RULE_SIGNAL, /* the caller was interrupted: its pc is exact, and it may have another stack */
};

/* A register that the frame has changed. */
struct saved_register {
	u8 reg;
	bool is_value; /* the result is the value itself, not its address */
	s64 offset;    /* from the CFA, unless there is an expression */
	struct expression expression;
};

struct rule {
	u8 kind;
	u8 ra; /* the register that then holds the caller's pc */
	u8 nr_saved;
	u8 cfa_reg;  /* plus the offset, unless there is an expression */
	bool framed; /* the frame pointer points to the caller's, and the return address follows */
	/* It calls with no frame of its own, so the frame pointer leads past its caller. */
	bool hides_caller;
	s64 cfa_offset;
	s64 record_offset; /* from the CFA to where the frame pointer points, if @framed */
	struct expression cfa;
	const struct saved_register *saved;
};

const struct rule *dso__rule_slowly(struct dso *dso, const struct unwind_arch *arch, u64 addr,
				    bool caller);

/*
 * The rule at @addr of @dso, valid as long as that; never NULL. For a @caller,
 * @addr is its return address less 1.
 */
static inline const struct rule *dso__rule(struct dso *dso, const struct unwind_arch *arch,
					   u64 addr, bool caller)
{
	return rule_cache__find(&dso->rules[caller], addr) ?:
		       dso__rule_slowly(dso, arch, addr, caller);
}

/* Where the function that keeps a frame pointer at @addr has just set it. False if it is not known. */
bool dso__frame_setup(struct dso *dso, const struct unwind_arch *arch, u64 addr, u64 *setup);

/* Whether @addr is in the code at the entry point. After dso__rule() has found a rule in @dso. */
bool dso__is_entry_code(const struct dso *dso, u64 addr);

#define CODE_WINDOW_SIZE 64

/* Copies the code at @addr, or returns false. After dso__rule(). */
bool dso__code_window(struct dso *dso, u64 addr, u8 code[CODE_WINDOW_SIZE]);

void cfi__delete(struct cfi *cfi);

#endif /* XTOP_SYMBOL_CFI_H */
