// SPDX-License-Identifier: GPL-2.0
#include "util/sched/reasons.h"

#include <fnmatch.h>
#include <linux/kernel.h>
#include <string.h>

#define NONE (-1)

/* The syscalls that say something about a wait. The numbers are in order of enum syscall_abi. */
static const struct {
	const char *name;
	struct syscall_clue clue;
	s16 numbers[SYSCALL_ABI_UNKNOWN];
} syscalls[] = {
	{ "futex", { CLUE_LOCK, 0 }, { 202, 98, 240, 240 } },
	{ "futex_time64", { CLUE_LOCK, 0 }, { NONE, 422, 422, 422 } },
	{ "futex_waitv", { CLUE_LOCK, 0 }, { 449, 449, 449, 449 } },
	{ "futex_wait", { CLUE_LOCK, 0 }, { 455, 455, 455, 455 } },
	{ "flock", { CLUE_LOCK, 0 }, { 73, 32, 143, 143 } },
	{ "fcntl", { CLUE_LOCK, 0 }, { 72, 25, 55, 55 } },
	{ "fcntl64", { CLUE_LOCK, 0 }, { NONE, NONE, 221, 221 } },
	{ "semop", { CLUE_LOCK, 0 }, { 65, 193, NONE, 298 } },
	{ "semtimedop", { CLUE_LOCK, 0 }, { 220, 192, NONE, 312 } },
	{ "semtimedop_time64", { CLUE_LOCK, 0 }, { NONE, 420, 420, 420 } },

	{ "nanosleep", { CLUE_SLEEP, 0 }, { 35, 101, 162, 162 } },
	{ "clock_nanosleep", { CLUE_SLEEP, 0 }, { 230, 115, 267, 265 } },
	{ "clock_nanosleep_time64", { CLUE_SLEEP, 0 }, { NONE, 407, 407, 407 } },
	{ "pause", { CLUE_SLEEP, 0 }, { 34, NONE, 29, 29 } },

	{ "fsync", { CLUE_DISK, 0 }, { 74, 82, 118, 118 } },
	{ "fdatasync", { CLUE_DISK, 0 }, { 75, 83, 148, 148 } },
	{ "sync", { CLUE_DISK, 0 }, { 162, 81, 36, 36 } },
	{ "syncfs", { CLUE_DISK, 0 }, { 306, 267, 344, 373 } },
	{ "sync_file_range", { CLUE_DISK, 0 }, { 277, 84, 314, 341 } },
	{ "msync", { CLUE_DISK, 0 }, { 26, 227, 144, 144 } },
	{ "fallocate", { CLUE_DISK, 0 }, { 285, 47, 324, 352 } },
	{ "readahead", { CLUE_DISK, 0 }, { 187, 213, 225, 225 } },
	{ "io_submit", { CLUE_DISK, 0 }, { 209, 2, 248, 246 } },
	{ "io_getevents", { CLUE_DISK, 0 }, { 208, 4, 247, 245 } },
	{ "io_pgetevents", { CLUE_DISK, 0 }, { 333, 292, 385, 399 } },

	{ "accept", { CLUE_NET, 0 }, { 43, 202, NONE, 285 } },
	{ "accept4", { CLUE_NET, 0 }, { 288, 242, 364, 366 } },
	{ "connect", { CLUE_NET, 0 }, { 42, 203, 362, 283 } },
	{ "recv", { CLUE_NET, 0 }, { NONE, NONE, NONE, 291 } },
	{ "recvfrom", { CLUE_NET, 0 }, { 45, 207, 371, 292 } },
	{ "recvmsg", { CLUE_NET, 0 }, { 47, 212, 372, 297 } },
	{ "recvmmsg", { CLUE_NET, 0 }, { 299, 243, 337, 365 } },
	{ "recvmmsg_time64", { CLUE_NET, 0 }, { NONE, 417, 417, 417 } },
	{ "send", { CLUE_NET, 0 }, { NONE, NONE, NONE, 289 } },
	{ "sendto", { CLUE_NET, 0 }, { 44, 206, 369, 290 } },
	{ "sendmsg", { CLUE_NET, 0 }, { 46, 211, 370, 296 } },
	{ "sendmmsg", { CLUE_NET, 0 }, { 307, 269, 345, 374 } },
	{ "socketcall", { CLUE_NET, 0 }, { NONE, NONE, 102, NONE } },
	{ "epoll_wait", { CLUE_NET, 0 }, { 232, NONE, 256, 252 } },
	{ "epoll_pwait", { CLUE_NET, 0 }, { 281, 22, 319, 346 } },
	{ "epoll_pwait2", { CLUE_NET, 0 }, { 441, 441, 441, 441 } },
	{ "poll", { CLUE_NET, 2 }, { 7, NONE, 168, 168 } },
	{ "ppoll", { CLUE_NET, 2 }, { 271, 73, 309, 336 } },
	{ "ppoll_time64", { CLUE_NET, 2 }, { NONE, 414, 414, 414 } },
	{ "select", { CLUE_NET, 1 }, { 23, NONE, 142, 142 } },
	{ "pselect6", { CLUE_NET, 1 }, { 270, 72, 308, 335 } },
	{ "pselect6_time64", { CLUE_NET, 1 }, { NONE, 413, 413, 413 } },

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

/* Patterns of kernel functions, without their leading underscores. */
static const char *const lock_functions[] = {
	"futex_*",	 "do_futex",	 "mutex_lock*",	   "ww_mutex_lock*",
	"rt_mutex_*",	 "rwsem_down_*", "percpu_rwsem_*", "down_common",
	"do_semtimedop", "locks_lock_*", "do_lock_file_*", NULL,
};

static const char *const disk_functions[] = {
	"io_schedule*",
	"folio_wait_*",
	"wait_on_page_*",
	"filemap_*",
	"bit_wait_io*",
	"submit_bio*",
	"blk_*",
	"blkdev_*",
	"iomap_*",
	"balance_dirty_pages*",
	"wb_wait_*",
	"vfs_fsync*",
	"jbd2_*",
	"ext4_*",
	"xfs_file_*",
	"xfs_log_*",
	"xfs_buf_*",
	"btrfs_*",
	"f2fs_*",
	"nfs_*",
	"fuse_simple_*",
	"do_swap_page",
	"wait_for_completion_io*",
	NULL,
};

static const char *const net_functions[] = {
	"sock_*",     "sk_wait_*",     "sk_stream_wait_*", "skb_wait_*",
	"lock_sock*", "inet_*",	       "inet6_*",	   "tcp_*",
	"udp_*",      "unix_stream_*", "unix_dgram_*",	   "unix_wait_*",
	"ep_poll",    "do_epoll_wait", "do_sys_poll",	   "do_select",
	NULL,
};

static const char *const sleep_functions[] = {
	"do_nanosleep", "hrtimer_nanosleep*", "msleep*", "usleep_range*", "timerfd_read*", NULL,
};

static const char *const other_functions[] = {
	"pipe_*", "anon_pipe_*", "n_tty_*", "eventfd_*", NULL,
};

static const struct {
	enum wait_clue clue;
	const char *const *patterns;
} function_rules[] = {
	{ CLUE_LOCK, lock_functions },	 { CLUE_DISK, disk_functions },
	{ CLUE_NET, net_functions },	 { CLUE_SLEEP, sleep_functions },
	{ CLUE_OTHER, other_functions },
};

static bool has_prefix(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

enum syscall_abi syscall_abi__of(const char *arch)
{
	if (!arch)
		return SYSCALL_ABI_UNKNOWN;
	if (!strcmp(arch, "x86_64"))
		return SYSCALL_ABI_X86_64;
	if (has_prefix(arch, "aarch64") || !strcmp(arch, "arm64") || has_prefix(arch, "riscv") ||
	    has_prefix(arch, "loongarch"))
		return SYSCALL_ABI_GENERIC;
	if (!fnmatch("i?86", arch, 0))
		return SYSCALL_ABI_I386;
	return has_prefix(arch, "arm") ? SYSCALL_ABI_ARM : SYSCALL_ABI_UNKNOWN;
}

void syscall_clues__init(struct syscall_clues *clues, enum syscall_abi abi)
{
	memset(clues, 0, sizeof(*clues));
	for (size_t i = 0; abi != SYSCALL_ABI_UNKNOWN && i < ARRAY_SIZE(syscalls); i++)
		if (syscalls[i].numbers[abi] != NONE)
			clues->by_number[syscalls[i].numbers[abi]] = syscalls[i].clue;
}

struct syscall_clue syscall_clue__of_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(syscalls); i++) {
		const char *rest = name + strnlen(name, strlen(syscalls[i].name));

		if (has_prefix(name, syscalls[i].name) &&
		    (!*rest || *rest == '.' || !strcmp(rest, "_time32")))
			return syscalls[i].clue;
	}
	return (struct syscall_clue){};
}

/* The syscall that @function is the entry of, as in x64_sys_futex or SyS_futex, or NULL. */
static const char *syscall_of_function(const char *function)
{
	const char *infix = strstr(function, "_sys_");

	if (infix)
		return infix + strlen("_sys_");
	return strncasecmp(function, "sys_", strlen("sys_")) ? NULL : function + strlen("sys_");
}

enum wait_clue wait_clue__add_frame(enum wait_clue so_far, const char *function)
{
	const char *syscall;
	enum wait_clue clue;

	function += strspn(function, "_");
	syscall = syscall_of_function(function);
	clue = syscall ? syscall_clue__of_name(syscall).clue : CLUE_NONE;
	if (clue > CLUE_FILE)
		return clue;
	if (so_far > CLUE_FILE)
		return so_far;
	for (size_t i = 0; i < ARRAY_SIZE(function_rules); i++)
		for (const char *const *pattern = function_rules[i].patterns; *pattern; pattern++)
			if (!fnmatch(*pattern, function, 0))
				return function_rules[i].clue;
	return clue ?: so_far;
}

enum thread_state wait_clue__decide(enum wait_clue of_stack, enum wait_clue of_syscall,
				    bool uninterruptible)
{
	if (of_syscall > CLUE_FILE)
		return (enum thread_state)of_syscall;
	if (of_stack > CLUE_FILE)
		return (enum thread_state)of_stack;
	return uninterruptible && (of_stack || of_syscall) ? THREAD_DISK : THREAD_OTHER;
}
