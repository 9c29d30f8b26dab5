// SPDX-License-Identifier: GPL-2.0
/* How Go lays out its frames: see cmd/compile/abi-internal.md in its source. */
#include "util/symbol/go-rule.h"

/* After making its frame, x86-64 code takes at most this many bytes to point at it. */
#define X86_PROLOGUE_MAX 16
/* And it has the caller's frame pointer back at most this many before the frame is gone. */
#define X86_EPILOGUE_MAX 7

static void save(struct rule *rule, struct saved_register *saved, u8 reg, s64 offset)
{
	saved[rule->nr_saved].reg = reg;
	saved[rule->nr_saved++].offset = offset;
}

/* The scheduler starts afresh below these, and the goroutine may by now run elsewhere. */
static bool leaves_goroutine(const struct go_frame *frame)
{
	return !strcmp(frame->function, "runtime.mcall") ||
	       !strcmp(frame->function, "runtime.morestack");
}

static bool x86_has_frame_pointer(const struct go_frame *frame, u64 vaddr, bool caller)
{
	/* Whatever stack such code is on, it leaves the frame pointer on the one that it came from. */
	if (frame->flags & GO_WRITES_SP)
		return caller || (frame->size && !(frame->is_first && vaddr == frame->start));
	if (!frame->size)
		return false;
	/* Assembly may use the register for anything, but the runtime's has it right at a call. */
	if (frame->flags & GO_ASSEMBLY)
		return caller && !strncmp(frame->function, "runtime.", strlen("runtime."));
	return caller ||
	       (vaddr - frame->start >= X86_PROLOGUE_MAX && frame->end - vaddr > X86_EPILOGUE_MAX);
}

static void x86_rule(const struct go_frame *frame, u64 vaddr, bool caller, struct rule *rule,
		     struct saved_register *saved)
{
	bool by_pointer = x86_has_frame_pointer(frame, vaddr, caller);

	rule->hides_caller = caller && !frame->size;
	rule->cfa_reg = by_pointer ? X86_64_FP : X86_64_SP;
	rule->cfa_offset = by_pointer ? 16 : frame->size + 8LL;
	/* Before Go 1.21 the frame is made first, and the next instruction saves the pointer. */
	if (by_pointer || (frame->size && !(frame->is_first && vaddr == frame->start)))
		save(rule, saved, X86_64_FP, -16);
	save(rule, saved, X86_64_PC, -8);
	/* A signal handler has made up this call, between any two instructions. */
	if (!strcmp(frame->function, "runtime.asyncPreempt"))
		rule->kind = RULE_SIGNAL;
}

static void arm64_rule(const struct go_frame *frame, struct rule *rule,
		       struct saved_register *saved)
{
	rule->cfa_reg = ARM64_SP;
	rule->cfa_offset = frame->size;
	if (frame->size) {
		save(rule, saved, ARM64_FP, -(s64)frame->size - 8);
		save(rule, saved, ARM64_LR, -(s64)frame->size);
	}
	if (frame->flags & GO_WRITES_SP)
		rule->kind = RULE_NONE;
}

bool go_table__rule(const struct go_table *table, const struct unwind_arch *arch, u64 vaddr,
		    bool caller, struct rule *rule, struct saved_register saved[GO_SAVED_MAX])
{
	struct go_frame frame;

	if (!table || !go_table__frame(table, vaddr, &frame))
		return false;
	rule->kind = RULE_CALL;
	rule->ra = arch->ra;
	if (frame.flags & GO_TOP_FRAME || leaves_goroutine(&frame))
		rule->kind = RULE_OUTERMOST;
	else if (arch->machine == EM_X86_64)
		x86_rule(&frame, vaddr, caller, rule, saved);
	else
		arm64_rule(&frame, rule, saved);
	return true;
}
