/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SCHED_SYSCALLS_H
#define XTOP_SCHED_SYSCALLS_H

#include "util/base/syscall-names.h"
#include "util/sched/reasons.h"

/* What a syscall and its arguments say about a wait inside it. Any thread may call. */

enum syscall_abi {
	SYSCALL_ABI_X86_64,
	SYSCALL_ABI_GENERIC, /* arm64, RISC-V and LoongArch */
	SYSCALL_ABI_I386,
	SYSCALL_ABI_ARM,
	SYSCALL_ABI_UNKNOWN,
};

/* @arch is as uname -m spells it, or NULL. */
enum syscall_abi syscall_abi__of(const char *arch);

/* That of a 32-bit program on such a kernel. */
enum syscall_abi syscall_abi__of_narrow(const char *arch);

/* An x32 program adds this to the numbers of x86-64. */
#define SYSCALL_X32_BIT 0x40000000ULL
/* No later argument says anything. */
#define SYSCALL_CLUE_ARGS 3

enum syscall_args {
	ARGS_UNUSED,
	ARGS_SELECT, /* the first counts descriptors; with none it sleeps */
	ARGS_POLL,   /* the second does */
	ARGS_FUTEX,
};

/* The clues of one ABI, by syscall number. A plain value. */
struct syscall_clues {
	struct syscall_clue {
		u8 clue;
		u8 args;
	} by_number[SYSCALL_NUMBERS];
	enum syscall_abi abi;
};

void syscall_clues__init(struct syscall_clues *clues, enum syscall_abi abi);

static inline struct syscall_clue syscall_clues__get(const struct syscall_clues *clues, u64 number)
{
	return number < SYSCALL_NUMBERS ? clues->by_number[number] : (struct syscall_clue){};
}

/* One syscall of one ABI, in 16 bits and above any enum wait_detail; 0 if it is out of range. */
static inline u16 syscall_id__of(enum syscall_abi abi, u64 number)
{
	return number < SYSCALL_NUMBERS ? (abi + 1) * SYSCALL_NUMBERS + number : 0;
}

#define SYSCALL_NAME_SIZE 16

/* Its name, which may be made in @buf. */
const char *syscall_id__name(u16 id, char buf[SYSCALL_NAME_SIZE]);

struct syscall_clue syscall_clue__of_name(const char *name);

/* The clue of a call with @args. DETAIL_JOIN holds only if @args[2] is the id of a thread. */
unsigned int syscall_clue__of_call(struct syscall_clue syscall, const u64 args[SYSCALL_CLUE_ARGS]);

#endif /* XTOP_SCHED_SYSCALLS_H */
