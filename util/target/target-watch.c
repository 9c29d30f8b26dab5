// SPDX-License-Identifier: GPL-2.0
#include "util/target/target-watch.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/pidfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/fd.h"

/* How often to look for tasks that have no pidfd: single threads, or any on an old kernel. */
#define LOOK_PERIOD_NS (100 * NSEC_PER_MSEC)

struct watched {
	pid_t id;
	int pidfd; /* or -1 */
	bool thread;
};

struct target_watch {
	int epoll;
	int deadline;
	int ticker;
	struct watched command; /* its id is 0 without one */
	ARRAY(struct watched) tasks;
	enum target_end end;
};

static int add_fd(struct target_watch *watch, int fd)
{
	struct epoll_event event = { .events = EPOLLIN };

	if (fd >= 0 && epoll_ctl(watch->epoll, EPOLL_CTL_ADD, fd, &event)) {
		close(fd);
		return -1;
	}
	return fd;
}

static int add_timer(struct target_watch *watch)
{
	return add_fd(watch, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
}

static void arm_timer(int fd, u64 first, u64 period)
{
	struct itimerspec spec = { clock__timespec(period), clock__timespec(first) };

	timerfd_settime(fd, 0, &spec, NULL);
}

static bool has_expired(int timer)
{
	u64 count;

	return read(timer, &count, sizeof(count)) > 0;
}

static struct watched watch_task(struct target_watch *watch, pid_t id, bool thread)
{
	int pidfd = thread ? -1 : add_fd(watch, pidfd_open(id, 0));

	if (pidfd < 0)
		arm_timer(watch->ticker, LOOK_PERIOD_NS, LOOK_PERIOD_NS);
	return (struct watched){ .id = id, .pidfd = pidfd, .thread = thread };
}

static void unwatch_task(struct target_watch *watch, const struct watched *task)
{
	if (task->pidfd < 0)
		return;
	epoll_ctl(watch->epoll, EPOLL_CTL_DEL, task->pidfd, NULL);
	close(task->pidfd);
}

static bool has_gone(const struct watched *task)
{
	if (task->pidfd >= 0)
		return fd__is_ready(task->pidfd);
	return task->thread ? procfs__thread_has_gone(task->id) :
			      procfs__process_has_gone(task->id);
}

int target__watch(struct target *target, struct error *err)
{
	struct target_watch *watch = calloc(1, sizeof(*watch));

	if (!watch)
		return error__nomem(err);
	target->watch = watch;
	watch->command.pidfd = -1;
	watch->epoll = epoll_create1(EPOLL_CLOEXEC);
	watch->deadline = add_timer(watch);
	watch->ticker = add_timer(watch);
	if (watch->epoll < 0 || watch->deadline < 0 || watch->ticker < 0) {
		error__set(err, -EMFILE, "cannot watch the target: out of file descriptors");
		return error__fix(err, "Raise the limit with ulimit -n.");
	}

	if (target->workload.pid)
		watch->command = watch_task(watch, target->workload.pid, false);
	if (target->kind == TARGET_COMMAND)
		return 0;
	if (array__reserve(&watch->tasks, target->ids.nr))
		return error__nomem(err);
	array__for_each(id, &target->ids)
		watch->tasks.items[watch->tasks.nr++] = watch_task(watch, *id,
								   target->kind == TARGET_THREADS);
	return 0;
}

void target__unwatch(struct target *target)
{
	struct target_watch *watch = target->watch;

	if (!watch)
		return;
	array__for_each(task, &watch->tasks)
		unwatch_task(watch, task);
	unwatch_task(watch, &watch->command);
	array__exit(&watch->tasks);
	close(watch->ticker);
	close(watch->deadline);
	close(watch->epoll);
	free(watch);
	target->watch = NULL;
}

int target__start(struct target *target, struct error *err)
{
	if (target->workload.pid && workload__release(&target->workload, err))
		return error__code(err);
	arm_timer(target->watch->deadline, target->duration, 0);
	return 0;
}

int target__fd(const struct target *target)
{
	return target->watch->epoll;
}

/* Forgets the tasks that have gone, and tells whether the last one just did. */
static bool last_task_went(struct target_watch *watch)
{
	size_t before = watch->tasks.nr;

	for (size_t i = before; i--;) {
		struct watched *task = &watch->tasks.items[i];

		if (has_gone(task)) {
			unwatch_task(watch, task);
			*task = watch->tasks.items[--watch->tasks.nr];
		}
	}
	return before && !watch->tasks.nr;
}

enum target_end target__ended(struct target *target)
{
	struct target_watch *watch = target->watch;

	if (watch->end)
		return watch->end;
	has_expired(watch->ticker);
	if ((watch->command.id && has_gone(&watch->command)) || last_task_went(watch))
		watch->end = TARGET_EXITED;
	else if (has_expired(watch->deadline))
		watch->end = TARGET_TIME_UP;
	return watch->end;
}
