// SPDX-License-Identifier: GPL-2.0
#include "util/sched/reasons.h"

#include <fnmatch.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "util/sched/syscalls.h"

/* The patterns have spaces between them, and leave out a function's leading underscores. */
struct rule {
	enum wait_detail detail;
	const char *patterns;
};

/* Where a thread waits in the kernel. */
static const struct rule waiting_rules[] = {
	{ DETAIL_FUTEX, "futex_* do_futex" },
	{ DETAIL_KERNEL_LOCK, "mutex_lock* ww_mutex_lock* rwsem_down_* percpu_rwsem_*" },
	{ DETAIL_KERNEL_LOCK, "rt_mutex_* down_common" },
	{ DETAIL_SEMAPHORE, "do_semtimedop" },
	{ DETAIL_FILE_LOCK, "locks_lock_* do_lock_file_*" },
	{ DETAIL_SYNC, "vfs_fsync*" },
	{ DETAIL_DISK, "io_schedule* folio_wait_* wait_on_page_* filemap_* bit_wait_io*" },
	{ DETAIL_DISK, "submit_bio* blk_* blkdev_* iomap_* balance_dirty_pages* wb_wait_*" },
	{ DETAIL_DISK, "jbd2_* ext4_* xfs_file_* xfs_log_* xfs_buf_* btrfs_* f2fs_* nfs_*" },
	{ DETAIL_DISK, "fuse_simple_* do_swap_page wait_for_completion_io*" },
	{ DETAIL_ACCEPT, "inet_csk_accept unix_accept" },
	{ DETAIL_SOCKET, "sock_* sk_wait_* sk_stream_wait_* skb_wait_* lock_sock* inet_*" },
	{ DETAIL_SOCKET, "inet6_* tcp_* udp_* unix_stream_* unix_dgram_* unix_wait_*" },
	{ DETAIL_POLL, "ep_poll do_epoll_wait do_sys_poll do_select poll_schedule_timeout*" },
	{ DETAIL_POLL, "io_cqring_wait*" },
	{ DETAIL_SLEEP, "do_nanosleep hrtimer_nanosleep* msleep* usleep_range* timerfd_read*" },
	{ DETAIL_PIPE, "pipe_* anon_pipe_* fifo_open" },
	{ DETAIL_TERMINAL, "n_tty_*" },
	{ DETAIL_EVENTFD, "eventfd_*" },
	{ DETAIL_CHILD, "do_wait wait_for_vfork_done" },
	{ DETAIL_SIGNAL, "sigsuspend* do_sigtimedwait* signalfd_*" },
	{},
};

/* Where in the kernel a thread is woken from. */
static const struct rule waking_rules[] = {
	{ DETAIL_CHILD, "do_notify_parent* do_notify_pidfd complete_vfork_done exit_notify" },
	{ DETAIL_JOIN, "mm_release exit_mm_release" },
	{ DETAIL_FUTEX, "futex_wake* futex_requeue*" },
	{ DETAIL_SIGNAL, "send_signal* complete_signal signal_wake_up* send_sigqueue" },
	{ DETAIL_SIGNAL, "do_send_sig_info posixtimer_send_sigqueue" },
	{ DETAIL_SOCKET, "sock_def_* sock_wfree sk_stream_* unix_* tcp_* udp_* udpv6_*" },
	{ DETAIL_SOCKET, "inet_* netlink_* packet_rcv tpacket_rcv vsock_*" },
	{ DETAIL_PIPE, "pipe_* anon_pipe_*" },
	{ DETAIL_EVENTFD, "eventfd_write" },
	{ DETAIL_TERMINAL, "n_tty_* tty_* pty_*" },
	{ DETAIL_DISK, "bio_endio blk_update_request blk_mq_* blkdev_* iomap_dio_*" },
	{ DETAIL_DISK, "io_complete_rw aio_complete* folio_end_* folio_wake_bit folio_unlock" },
	{ DETAIL_TIMEOUT, "hrtimer_wakeup hrtimer_run_queues process_timeout call_timer_fn" },
	{ DETAIL_TIMEOUT, "timerfd_tmrproc io_timeout_fn" },
	{},
};

/* Where a program waits. ProcSleep is the wait of PostgreSQL for a row or a table. */
static const struct rule user_rules[] = {
	{ DETAIL_MUTEX, "pthread_mutex_*lock* *Mutex::lock* ObjectMonitor::EnterI" },
	{ DETAIL_RWLOCK, "pthread_rwlock_* *RwLock::*_contended LWLockAcquire*" },
	{ DETAIL_GIL, "[[]gil] take_gil*" },
	{ DETAIL_COND, "pthread_cond_*wait* *Condvar::wait* pthread_barrier_wait" },
	{ DETAIL_SEMAPHORE, "sem_*wait* new_sem_wait*" },
	{ DETAIL_JOIN, "pthread_*join*" },
	{ DETAIL_SIGNAL, "ProcSleep" },
	{},
};

/* The frames below these are of whatever the interrupt landed on. */
#define INTERRUPT_FUNCTIONS "irq_exit* handle_irq_event* sysvec_* common_interrupt el?_interrupt"
#define SOFTIRQ_FUNCTIONS "handle_softirqs do_softirq*"
#define FOREIGN_ENTRIES "ia32_* x32_* do_int80_* do_fast_syscall_32 el0_svc_compat"

static bool matches(const char *function, const char *patterns)
{
	char pattern[64];
	int len;

	if (!function)
		return false;
	function += strspn(function, "_");
	if (!strncmp(function, "GI_", strlen("GI_")))
		return matches(function + strlen("GI_"), patterns);
	for (; *patterns; patterns += len + (patterns[len] == ' ')) {
		len = strcspn(patterns, " ");
		if (*patterns != '*' && *patterns != *function)
			continue;
		snprintf(pattern, sizeof(pattern), "%.*s", len, patterns);
		if (!fnmatch(pattern, function, 0))
			return true;
	}
	return false;
}

/* The index of the first of @functions that matches, or @nr. */
static u32 find(const char *const *functions, u32 nr, const char *patterns)
{
	u32 i = 0;

	while (i < nr && !matches(functions[i], patterns))
		i++;
	return i;
}

static enum wait_detail rules__apply(const struct rule *rule, const char *function)
{
	while (rule->patterns && !matches(function, rule->patterns))
		rule++;
	return rule->detail;
}

/* The clue of the syscall that @function is the entry of, as in x64_sys_futex or SyS_futex. */
static unsigned int clue_of_entry(const char *function)
{
	const char *infix = strstr(function, "_sys_");

	if (infix)
		return syscall_clue__of_name(infix + strlen("_sys_")).clue;
	if (strncasecmp(function, "sys_", strlen("sys_")))
		return CLUE_NONE;
	return syscall_clue__of_name(function + strlen("sys_")).clue;
}

static bool is_specific(unsigned int clue)
{
	return clue != CLUE_NONE && clue != CLUE_FILE;
}

/* A syscall outweighs what is inside it, but io_uring_enter may do any I/O itself. */
static unsigned int clues__join(unsigned int inner, unsigned int of_syscall)
{
	if (of_syscall == DETAIL_POLL && (inner == DETAIL_DISK || inner == DETAIL_KERNEL_LOCK))
		return inner;
	return is_specific(of_syscall) || !inner ? of_syscall : inner;
}

unsigned int wait_clue__of_functions(const char *const *functions, u32 nr)
{
	unsigned int clue = CLUE_NONE;

	for (u32 i = 0; i < nr; i++) {
		enum wait_detail own = rules__apply(waiting_rules, functions[i]);

		/* Some kernels wait for io_uring in io_schedule(), whatever was asked for. */
		if (own && (!is_specific(clue) || own == DETAIL_POLL))
			clue = own;
		if (functions[i])
			clue = clues__join(clue, clue_of_entry(functions[i]));
	}
	return find(functions, nr, FOREIGN_ENTRIES) < nr ? clue | CLUE_FOREIGN : clue;
}

static enum wait_detail detail_of_waker(const char *const *functions, u32 nr)
{
	enum wait_detail detail = DETAIL_NONE;

	for (u32 i = 0; i < nr && (!detail || detail == DETAIL_SIGNAL || detail == DETAIL_FUTEX);
	     i++) {
		enum wait_detail own = rules__apply(waking_rules, functions[i]);

		/* An exit is told by a signal, or through a futex. */
		if (!detail || own == DETAIL_CHILD || own == DETAIL_JOIN)
			detail = own;
	}
	return detail;
}

unsigned int wake__of_functions(const char *const *functions, u32 nr)
{
	u32 interrupt = find(functions, nr, INTERRUPT_FUNCTIONS);
	u32 own = find(functions, interrupt, SOFTIRQ_FUNCTIONS);
	unsigned int wake = detail_of_waker(functions, own);

	if (wake == DETAIL_SIGNAL && find(functions, own, "ep_poll_callback pollwake") < own &&
	    find(functions, own, "*sys_kill *sys_tgkill *sys_tkill") < own)
		return wake | WAKE_HANDOVER;
	if (interrupt == nr && find(functions, own, "process_backlog") < own &&
	    find(functions + own, nr - own, "dev_queue_xmit ip_finish_output* ip6_finish_output*") <
		    nr - own)
		return wake | WAKE_BY_SENDER;
	return wake;
}

unsigned int waiter_clue__of_functions(const char *const *functions, u32 nr)
{
	enum wait_detail detail = DETAIL_NONE;

	for (u32 i = 0; i < nr && !wait_detail__is_contention(detail); i++) {
		enum wait_detail own = rules__apply(user_rules, functions[i]);

		/* A runtime builds its locks on condition variables or semaphores. */
		if (!detail || wait_detail__is_contention(own))
			detail = own;
	}
	return detail;
}

bool function__is_tracer(const char *function)
{
	return matches(
		function,
		"traceiter_* perf_trace_* trace_event_* perf_tp_event* perf_syscall_* bpf_trace_run* ftrace_trace_stack trace_buffer_*");
}

bool function__is_scheduler(const char *function)
{
	return matches(function, "schedule schedule_* io_schedule* preempt_schedule* do_nanosleep");
}

static struct wait_reason wait_reason__of(enum wait_detail detail)
{
	static const u8 states[NR_WAIT_DETAILS] = {
		[DETAIL_NONE] = THREAD_OTHER,
		[DETAIL_MUTEX... DETAIL_JOIN] = THREAD_LOCK,
		[DETAIL_CHILD... DETAIL_POLL] = THREAD_OTHER,
		[DETAIL_ACCEPT... DETAIL_SOCKET] = THREAD_NET,
		[DETAIL_DISK... DETAIL_SYNC] = THREAD_DISK,
		[DETAIL_SLEEP... DETAIL_TIMEOUT] = THREAD_SLEEP,
	};

	return (struct wait_reason){ states[detail], detail };
}

struct wait_reason wait_reason__of_clues(unsigned int of_stack, unsigned int of_syscall,
					 bool uninterruptible)
{
	unsigned int clue = of_stack & CLUE_FOREIGN ? of_stack & ~CLUE_FOREIGN :
						      clues__join(of_stack, of_syscall);

	if (clue == CLUE_FILE)
		clue = uninterruptible ? DETAIL_DISK : DETAIL_NONE;
	return wait_reason__of(clue);
}

struct wait_reason wait_reason__end(struct wait_reason reason, unsigned int wake)
{
	enum wait_detail cause = wake & WAKE_DETAIL;

	/* No device wakes a futex. */
	if (wait_detail__is_futex(reason.detail) && (wake & WAKE_HARDIRQ))
		cause = DETAIL_TIMEOUT;
	if (!cause || reason.state == THREAD_DISK || reason.state == THREAD_SLEEP ||
	    reason.detail == DETAIL_KERNEL_LOCK || reason.detail == DETAIL_GIL)
		return reason;
	if (wait_detail__may_be_lock(reason.detail) && (wake & WAKE_HANDOVER))
		return (struct wait_reason){ THREAD_LOCK, DETAIL_SIGNAL };
	if (cause == DETAIL_TIMEOUT || reason.detail == DETAIL_POLL ||
	    (reason.detail == DETAIL_NONE && cause != DETAIL_SIGNAL) ||
	    (reason.detail == DETAIL_SIGNAL && cause == DETAIL_CHILD) ||
	    (wait_detail__is_futex(reason.detail) && cause == DETAIL_JOIN))
		return wait_reason__of(cause);
	return reason;
}

struct wait_reason wait_reason__add_waiter(struct wait_reason reason, unsigned int waiter_clue)
{
	/* A wait for the GIL times out every few milliseconds, only to ask for it again. */
	if (reason.detail == DETAIL_GIL ||
	    (waiter_clue == DETAIL_GIL && reason.detail == DETAIL_TIMEOUT))
		return wait_reason__of(DETAIL_GIL);
	if (wait_detail__is_futex(reason.detail) && wait_detail__is_futex(waiter_clue))
		return wait_reason__of(waiter_clue);
	if (wait_detail__may_be_lock(reason.detail) && waiter_clue == DETAIL_SIGNAL)
		return (struct wait_reason){ THREAD_LOCK, DETAIL_SIGNAL };
	return reason;
}
