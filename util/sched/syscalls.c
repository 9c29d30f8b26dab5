// SPDX-License-Identifier: GPL-2.0
#include "util/sched/syscalls.h"

#include <fnmatch.h>
#include <linux/futex.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <linux/string.h>
#include <string.h>

#if defined(__x86_64__)
#define OWN_ABI SYSCALL_ABI_X86_64
#elif defined(__i386__)
#define OWN_ABI SYSCALL_ABI_I386
#elif defined(__arm__)
#define OWN_ABI SYSCALL_ABI_ARM
#elif defined(__aarch64__) || defined(__riscv) || defined(__loongarch__)
#define OWN_ABI SYSCALL_ABI_GENERIC
#else
#define OWN_ABI SYSCALL_ABI_UNKNOWN
#endif

/* What the C library's low-level lock holds while others wait for it. */
#define LOCK_CONTENDED 2

#define NONE (-1)

/* The syscalls that say something about a wait. The numbers are in order of enum syscall_abi. */
static const struct {
	const char *name;
	struct syscall_clue clue;
	s16 numbers[SYSCALL_ABI_UNKNOWN];
} syscalls[] = {
	{ "futex", { DETAIL_FUTEX, ARGS_FUTEX }, { 202, 98, 240, 240 } },
	{ "futex_time64", { DETAIL_FUTEX, ARGS_FUTEX }, { NONE, 422, 422, 422 } },
	{ "futex_waitv", { DETAIL_FUTEX, 0 }, { 449, 449, 449, 449 } },
	{ "futex_wait", { DETAIL_FUTEX, 0 }, { 455, 455, 455, 455 } },
	{ "flock", { DETAIL_FILE_LOCK, 0 }, { 73, 32, 143, 143 } },
	{ "fcntl", { DETAIL_FILE_LOCK, 0 }, { 72, 25, 55, 55 } },
	{ "fcntl64", { DETAIL_FILE_LOCK, 0 }, { NONE, NONE, 221, 221 } },
	{ "semop", { DETAIL_SEMAPHORE, 0 }, { 65, 193, NONE, 298 } },
	{ "semtimedop", { DETAIL_SEMAPHORE, 0 }, { 220, 192, NONE, 312 } },
	{ "semtimedop_time64", { DETAIL_SEMAPHORE, 0 }, { NONE, 420, 420, 420 } },

	{ "nanosleep", { DETAIL_SLEEP, 0 }, { 35, 101, 162, 162 } },
	{ "clock_nanosleep", { DETAIL_SLEEP, 0 }, { 230, 115, 267, 265 } },
	{ "clock_nanosleep_time64", { DETAIL_SLEEP, 0 }, { NONE, 407, 407, 407 } },
	{ "pause", { DETAIL_SLEEP, 0 }, { 34, NONE, 29, 29 } },

	{ "fsync", { DETAIL_SYNC, 0 }, { 74, 82, 118, 118 } },
	{ "fdatasync", { DETAIL_SYNC, 0 }, { 75, 83, 148, 148 } },
	{ "sync", { DETAIL_SYNC, 0 }, { 162, 81, 36, 36 } },
	{ "syncfs", { DETAIL_SYNC, 0 }, { 306, 267, 344, 373 } },
	{ "sync_file_range", { DETAIL_SYNC, 0 }, { 277, 84, 314, 341 } },
	{ "msync", { DETAIL_SYNC, 0 }, { 26, 227, 144, 144 } },
	{ "fallocate", { DETAIL_DISK, 0 }, { 285, 47, 324, 352 } },
	{ "readahead", { DETAIL_DISK, 0 }, { 187, 213, 225, 225 } },
	{ "io_submit", { DETAIL_DISK, 0 }, { 209, 2, 248, 246 } },
	{ "io_getevents", { DETAIL_DISK, 0 }, { 208, 4, 247, 245 } },
	{ "io_pgetevents", { DETAIL_DISK, 0 }, { 333, 292, 385, 399 } },

	{ "accept", { DETAIL_ACCEPT, 0 }, { 43, 202, NONE, 285 } },
	{ "accept4", { DETAIL_ACCEPT, 0 }, { 288, 242, 364, 366 } },
	{ "connect", { DETAIL_SOCKET, 0 }, { 42, 203, 362, 283 } },
	{ "recv", { DETAIL_SOCKET, 0 }, { NONE, NONE, NONE, 291 } },
	{ "recvfrom", { DETAIL_SOCKET, 0 }, { 45, 207, 371, 292 } },
	{ "recvmsg", { DETAIL_SOCKET, 0 }, { 47, 212, 372, 297 } },
	{ "recvmmsg", { DETAIL_SOCKET, 0 }, { 299, 243, 337, 365 } },
	{ "recvmmsg_time64", { DETAIL_SOCKET, 0 }, { NONE, 417, 417, 417 } },
	{ "send", { DETAIL_SOCKET, 0 }, { NONE, NONE, NONE, 289 } },
	{ "sendto", { DETAIL_SOCKET, 0 }, { 44, 206, 369, 290 } },
	{ "sendmsg", { DETAIL_SOCKET, 0 }, { 46, 211, 370, 296 } },
	{ "sendmmsg", { DETAIL_SOCKET, 0 }, { 307, 269, 345, 374 } },
	{ "socketcall", { DETAIL_SOCKET, 0 }, { NONE, NONE, 102, NONE } },
	{ "epoll_wait", { DETAIL_POLL, 0 }, { 232, NONE, 256, 252 } },
	{ "epoll_pwait", { DETAIL_POLL, 0 }, { 281, 22, 319, 346 } },
	{ "epoll_pwait2", { DETAIL_POLL, 0 }, { 441, 441, 441, 441 } },
	{ "poll", { DETAIL_POLL, ARGS_POLL }, { 7, NONE, 168, 168 } },
	{ "ppoll", { DETAIL_POLL, ARGS_POLL }, { 271, 73, 309, 336 } },
	{ "ppoll_time64", { DETAIL_POLL, ARGS_POLL }, { NONE, 414, 414, 414 } },
	{ "select", { DETAIL_POLL, ARGS_SELECT }, { 23, NONE, 142, 142 } },
	{ "pselect6", { DETAIL_POLL, ARGS_SELECT }, { 270, 72, 308, 335 } },
	{ "pselect6_time64", { DETAIL_POLL, ARGS_SELECT }, { NONE, 413, 413, 413 } },
	{ "io_uring_enter", { DETAIL_POLL, 0 }, { 426, 426, 426, 426 } },

	{ "wait4", { DETAIL_CHILD, 0 }, { 61, 260, 114, 114 } },
	{ "waitid", { DETAIL_CHILD, 0 }, { 247, 95, 284, 280 } },
	{ "waitpid", { DETAIL_CHILD, 0 }, { NONE, NONE, 7, NONE } },
	{ "vfork", { DETAIL_CHILD, 0 }, { 58, NONE, 190, 190 } },
	{ "rt_sigsuspend", { DETAIL_SIGNAL, 0 }, { 130, 133, 179, 179 } },
	{ "rt_sigtimedwait", { DETAIL_SIGNAL, 0 }, { 128, 137, 177, 177 } },
	{ "rt_sigtimedwait_time64", { DETAIL_SIGNAL, 0 }, { NONE, 421, 421, 421 } },

	{ "read", { CLUE_FILE, 0 }, { 0, 63, 3, 3 } },
	{ "write", { CLUE_FILE, 0 }, { 1, 64, 4, 4 } },
	{ "readv", { CLUE_FILE, 0 }, { 19, 65, 145, 145 } },
	{ "writev", { CLUE_FILE, 0 }, { 20, 66, 146, 146 } },
	{ "pread64", { CLUE_FILE, 0 }, { 17, 67, 180, 180 } },
	{ "pwrite64", { CLUE_FILE, 0 }, { 18, 68, 181, 181 } },
	{ "preadv", { CLUE_FILE, 0 }, { 295, 69, 333, 361 } },
	{ "pwritev", { CLUE_FILE, 0 }, { 296, 70, 334, 362 } },
	{ "preadv2", { CLUE_FILE, 0 }, { 327, 286, 378, 392 } },
	{ "pwritev2", { CLUE_FILE, 0 }, { 328, 287, 379, 393 } },
	{ "sendfile", { CLUE_FILE, 0 }, { 40, 71, 187, 187 } },
	{ "sendfile64", { CLUE_FILE, 0 }, { NONE, NONE, 239, 239 } },
	{ "copy_file_range", { CLUE_FILE, 0 }, { 326, 285, 377, 391 } },
	{ "open", { CLUE_FILE, 0 }, { 2, NONE, 5, 5 } },
	{ "openat", { CLUE_FILE, 0 }, { 257, 56, 295, 322 } },
	{ "getdents64", { CLUE_FILE, 0 }, { 217, 61, 220, 217 } },
	{ "newfstatat", { CLUE_FILE, 0 }, { 262, 79, 300, 327 } },
	{ "statx", { CLUE_FILE, 0 }, { 332, 291, 383, 397 } },
	{ "ftruncate", { CLUE_FILE, 0 }, { 77, 46, 93, 93 } },
	{ "unlink", { CLUE_FILE, 0 }, { 87, NONE, 10, 10 } },
	{ "unlinkat", { CLUE_FILE, 0 }, { 263, 35, 301, 328 } },
	{ "rename", { CLUE_FILE, 0 }, { 82, NONE, 38, 38 } },
	{ "renameat", { CLUE_FILE, 0 }, { 264, 38, 302, 329 } },
};

enum syscall_abi syscall_abi__of(const char *arch)
{
	if (!arch)
		return SYSCALL_ABI_UNKNOWN;
	if (!strcmp(arch, "x86_64"))
		return SYSCALL_ABI_X86_64;
	if (strstarts(arch, "aarch64") || !strcmp(arch, "arm64") || strstarts(arch, "riscv") ||
	    strstarts(arch, "loongarch"))
		return SYSCALL_ABI_GENERIC;
	if (!fnmatch("i?86", arch, 0))
		return SYSCALL_ABI_I386;
	return strstarts(arch, "arm") ? SYSCALL_ABI_ARM : SYSCALL_ABI_UNKNOWN;
}

enum syscall_abi syscall_abi__of_narrow(const char *arch)
{
	enum syscall_abi abi = syscall_abi__of(arch);

	if (abi == SYSCALL_ABI_X86_64)
		return SYSCALL_ABI_I386;
	return abi == SYSCALL_ABI_GENERIC && arch[0] == 'a' ? SYSCALL_ABI_ARM : abi;
}

void syscall_clues__init(struct syscall_clues *clues, enum syscall_abi abi)
{
	*clues = (struct syscall_clues){ .abi = abi };
	for (size_t i = 0; abi != SYSCALL_ABI_UNKNOWN && i < ARRAY_SIZE(syscalls); i++)
		if (syscalls[i].numbers[abi] != NONE)
			clues->by_number[syscalls[i].numbers[abi]] = syscalls[i].clue;
}

const char *syscall_id__name(u16 id, char buf[SYSCALL_NAME_SIZE])
{
	enum syscall_abi abi = id / SYSCALL_NUMBERS - 1;
	int number = id % SYSCALL_NUMBERS;

	if (abi < SYSCALL_ABI_UNKNOWN) {
		if (abi == OWN_ABI && own_syscall_names[number])
			return own_syscall_names[number];
		for (size_t i = 0; i < ARRAY_SIZE(syscalls); i++)
			if (syscalls[i].numbers[abi] == number)
				return syscalls[i].name;
	}
	snprintf(buf, SYSCALL_NAME_SIZE, "syscall_%d", number);
	return buf;
}

struct syscall_clue syscall_clue__of_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(syscalls); i++) {
		const char *rest = name + strnlen(name, strlen(syscalls[i].name));

		if (strstarts(name, syscalls[i].name) &&
		    (!*rest || *rest == '.' || !strcmp(rest, "_time32")))
			return syscalls[i].clue;
	}
	return (struct syscall_clue){};
}

/* Each of the C library's objects waits with an operation and a value of its own. */
static enum wait_detail detail_of_futex(u32 operation, u32 value)
{
	bool shared = !(operation & FUTEX_PRIVATE_FLAG);

	switch (operation & FUTEX_CMD_MASK) {
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return DETAIL_MUTEX;
	case FUTEX_WAIT:
		if (value == LOCK_CONTENDED)
			return DETAIL_MUTEX;
		break;
	case FUTEX_WAIT_BITSET:
		if (!value && !shared)
			return DETAIL_COND;
		break;
	default:
		return DETAIL_FUTEX;
	}
	return shared && value > LOCK_CONTENDED ? DETAIL_JOIN : DETAIL_FUTEX;
}

unsigned int syscall_clue__of_call(struct syscall_clue syscall, const u64 args[SYSCALL_CLUE_ARGS])
{
	if (syscall.args == ARGS_FUTEX)
		return detail_of_futex(args[1], args[2]);
	if (syscall.args && !(u32)args[syscall.args == ARGS_POLL])
		return DETAIL_SLEEP;
	return syscall.clue;
}
