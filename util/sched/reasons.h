/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_REASONS_H
#define XTOP_SCHED_REASONS_H

#include "util/sched/states.h"

/* The rules for why a thread is blocked, as perf-xtop-summary(1) states them. Any thread may call. */

/* What a syscall, or a kernel stack, says about a wait inside it. */
enum wait_clue {
	CLUE_NONE,
	CLUE_FILE, /* it works on a descriptor or a path of any kind */
	CLUE_LOCK = THREAD_LOCK,
	CLUE_DISK = THREAD_DISK,
	CLUE_NET = THREAD_NET,
	CLUE_SLEEP = THREAD_SLEEP,
	CLUE_OTHER = THREAD_OTHER,
};

enum syscall_abi {
	SYSCALL_ABI_X86_64,
	SYSCALL_ABI_GENERIC, /* arm64, RISC-V and LoongArch */
	SYSCALL_ABI_I386,
	SYSCALL_ABI_ARM,
	SYSCALL_ABI_UNKNOWN,
};

/* @arch is as uname -m spells it, or NULL. */
enum syscall_abi syscall_abi__of(const char *arch);

#define SYSCALL_NUMBERS 512

/* The clues of one ABI, by syscall number. A plain value. */
struct syscall_clues {
	struct syscall_clue {
		u8 clue;
		u8 count_arg; /* 1 + the argument that counts descriptors; with none it sleeps */
	} by_number[SYSCALL_NUMBERS];
};

void syscall_clues__init(struct syscall_clues *clues, enum syscall_abi abi);

static inline struct syscall_clue syscall_clues__get(const struct syscall_clues *clues, u64 number)
{
	return number < SYSCALL_NUMBERS ? clues->by_number[number] : (struct syscall_clue){};
}

struct syscall_clue syscall_clue__of_name(const char *name);

/*
 * Takes in one function of a kernel stack, from the leaf towards the root. Start
 * with CLUE_NONE, and pass each result on with the next function.
 */
enum wait_clue wait_clue__add_frame(enum wait_clue so_far, const char *function);

/* One of the blocked states. */
enum thread_state wait_clue__decide(enum wait_clue of_stack, enum wait_clue of_syscall,
				    bool uninterruptible);

#endif /* XTOP_SCHED_REASONS_H */
