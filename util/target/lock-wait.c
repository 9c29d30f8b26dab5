// SPDX-License-Identifier: GPL-2.0
#include "util/target/lock-wait.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "util/base/syscall-names.h"
#include "util/base/sysfile.h"
#include "util/target/task-state.h"

/* How glibc uses the words of its locks. */
#define MUTEX_CONTENDED 2
#define MUTEX_ROBUST 0x10
#define MUTEX_KINDS 0x3b3 /* the type, and the bits for robust, inheriting, shared and elided */
#define RWLOCK_WRITTEN 3

static bool read_memory(pid_t tid, u64 address, void *buf, size_t size)
{
	return task_state__read_memory(tid, address, buf, size) == size;
}

/* Other libraries wait on a word that holds 2 as well, so all the rest must fit too. */
static bool lock_wait__read_mutex(struct lock_wait *wait, u64 address, bool word_has_owner)
{
	struct __pthread_mutex_s mutex;

	if (!read_memory(wait->tid, address, &mutex, sizeof(mutex)) || !mutex.__nusers ||
	    (mutex.__kind & ~MUTEX_KINDS) ||
	    (mutex.__list.__next && !(mutex.__kind & MUTEX_ROBUST)))
		return false;
	wait->kind = LOCK_WAIT_MUTEX;
	wait->address = address;
	wait->owner = mutex.__owner;
	return word_has_owner ? (mutex.__lock & FUTEX_TID_MASK) == mutex.__owner :
				mutex.__lock == MUTEX_CONTENDED;
}

/* Readers wait on one word, and writers on the next. Only a writer records that it holds the lock. */
static bool lock_wait__read_rwlock(struct lock_wait *wait, u64 word)
{
	struct __pthread_rwlock_arch_t rwlock;
	u64 address = (word - offsetof(typeof(rwlock), __wrphase_futex)) &
		      -(u64) __alignof__(pthread_rwlock_t);

	if (!read_memory(wait->tid, address, &rwlock, sizeof(rwlock)))
		return false;
	wait->kind = LOCK_WAIT_RWLOCK;
	wait->address = address;
	wait->owner = rwlock.__cur_writer;
	return (rwlock.__readers & RWLOCK_WRITTEN) == RWLOCK_WRITTEN &&
	       (rwlock.__wrphase_futex & rwlock.__writers_futex & 1) && !rwlock.__pad3 &&
	       !rwlock.__pad4;
}

static bool lock_wait__read_futex(struct lock_wait *wait, const u64 args[TASK_SYSCALL_ARGS])
{
	u32 command = args[1] & FUTEX_CMD_MASK, value = args[2], word;
	bool has_timeout = args[3];

	wait->owner_is_local = args[1] & FUTEX_PRIVATE_FLAG;
	if (has_timeout)
		return false;
	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
		return lock_wait__read_mutex(wait, args[0], true);
	if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET)
		return false;
	if (value == MUTEX_CONTENDED || (value & FUTEX_WAITERS))
		return lock_wait__read_mutex(wait, args[0], value & FUTEX_WAITERS);
	if (value == RWLOCK_WRITTEN && lock_wait__read_rwlock(wait, args[0]))
		return true;
	if (wait->owner_is_local || value < MUTEX_CONTENDED)
		return false;

	/* The word holds the id of a thread until the kernel clears it at that thread's exit. */
	wait->kind = LOCK_WAIT_JOIN;
	wait->address = 0;
	wait->owner = value;
	wait->owner_is_local = true;
	return read_memory(wait->tid, args[0], &word, sizeof(word)) && word == value;
}

/* The line of a holder, "1: FLOCK ADVISORY WRITE PID ...", is followed by its waiters', with "->". */
static bool lock_wait__read_file_lock(struct lock_wait *wait, char **file_locks)
{
	*file_locks = *file_locks ?: sysfile__load("/proc/locks");
	wait->kind = LOCK_WAIT_FILE;
	for (const char *next = *file_locks; next && *next;) {
		size_t len = strcspn(next, "\n");
		char line[256];
		pid_t pid;

		snprintf(line, sizeof(line), "%.*s", (int)len, next);
		next += len + !!next[len];
		/* NOLINTBEGIN(cert-err34-c): the kernel wrote these numbers */
		if (sscanf(line, "%*d: -> %*s %*s %*s %d", &pid) != 1)
			wait->owner = sscanf(line, "%*d: %*s %*s %*s %d", &pid) == 1 ? pid : 0;
		else if (pid == wait->tid)
			return true;
		/* NOLINTEND(cert-err34-c) */
	}
	return false;
}

/* With several children, the exit of any might do. */
static bool lock_wait__read_child(struct lock_wait *wait)
{
	char children[64], *rest;

	if (sysfile__read(children, sizeof(children), "/proc/%d/task/%d/children", wait->tid,
			  wait->tid) <= 0)
		return false;
	wait->kind = LOCK_WAIT_CHILD;
	wait->owner = strtol(children, &rest, 10);
	return !rest[strspn(rest, " \n")];
}

static bool lock_wait__read_thread(struct lock_wait *wait, bool *catches_alarms)
{
	char *status = sysfile__load("/proc/%d/task/%d/status", wait->tid, wait->tid), path[32];
	struct task_stat task;
	struct stat namespace;

	if (!status)
		return false;
	wait->pid = sysfile__last_number(status, "\nTgid:", 10);
	wait->inner_tid = sysfile__last_number(status, "\nNSpid:", 10) ?: (u64)wait->tid;
	wait->alone = sysfile__last_number(status, "\nThreads:", 10) == 1;
	wait->switches = sysfile__last_number(status, "\nvoluntary_ctxt_switches:", 10) +
			 sysfile__last_number(status, "\nnonvoluntary_ctxt_switches:", 10);
	*catches_alarms = sysfile__last_number(status, "\nSigCgt:", 16) & 1ULL << (SIGALRM - 1);
	free(status);
	snprintf(path, sizeof(path), "/proc/%d/ns/pid", wait->tid);
	wait->namespace = stat(path, &namespace) ? 0 : namespace.st_ino;
	if (procfs__stat(wait->tid, &task))
		return false;
	memcpy(wait->name, task.comm, sizeof(wait->name));
	return true;
}

bool lock_wait__read(struct lock_wait *wait, pid_t tid, char **file_locks)
{
	struct task_state state;
	const char *call;
	bool catches_alarms;

	*wait = (struct lock_wait){ .tid = tid };
	if (!task_state__read(tid, &state) || state.letter != 'S')
		return false;
	call = (u64)state.syscall < SYSCALL_NUMBERS ? own_syscall_names[state.syscall] : NULL;
	if (!call)
		return false;
	if (!strcmp(call, "futex"))
		return lock_wait__read_futex(wait, state.args) &&
		       lock_wait__read_thread(wait, &catches_alarms);
	/* An alarm is how a program puts a limit on this wait. */
	if (!strcmp(call, "flock") || !strcmp(call, "fcntl"))
		return lock_wait__read_thread(wait, &catches_alarms) && wait->alone &&
		       !catches_alarms && lock_wait__read_file_lock(wait, file_locks);
	if (!strcmp(call, "wait4") || !strcmp(call, "waitid"))
		return lock_wait__read_thread(wait, &catches_alarms) && wait->alone &&
		       lock_wait__read_child(wait);
	return false;
}
