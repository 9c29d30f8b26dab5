// SPDX-License-Identifier: GPL-2.0
/*
 * This machine as a process host, through /proc and pidfds. A pidfd is opened
 * first and the process's start time is checked after that, so whatever is then
 * done through the pidfd reaches the process that was listed or nobody.
 */
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/kernel.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/own-proc.h"
#include "util/base/sysfile.h"
#include "util/process/host.h"

#define STAT_SIZE_MAX 2048
#define EVENTS_MAX 256
#define EVENT_CANCEL UINT64_MAX

struct local_host {
	struct process_host host;
	DIR *proc;
	ARRAY(int) held;
};

static struct local_host *to_local(struct process_host *host)
{
	return container_of(host, struct local_host, host);
}

/* Whether @code is our own trouble, as against a file that has gone or is not for us. */
static bool is_shortage(int code)
{
	return code == -EMFILE || code == -ENFILE || code == -ENOMEM;
}

static int shortage__report(int code, struct error *err)
{
	error__set(err, code, "cannot look at the processes: %s", strerror(-code));
	return error__fix(err,
			  "Free some memory, or raise the limit on open files with ulimit -n.");
}

static int local__read_stat(struct local_host *local, pid_t pid, struct process_stat *stat)
{
	char path[32], text[STAT_SIZE_MAX];
	ssize_t size;

	snprintf(path, sizeof(path), "%d/stat", pid);
	size = sysfile__read_start(dirfd(local->proc), path, text, sizeof(text) - 1);
	if (size < 0)
		return size;
	text[size] = '\0';
	return process_stat__parse(stat, text) ? 0 : -ESRCH;
}

static int local__add(struct local_host *local, struct processes *processes, pid_t pid)
{
	char path[32], exe[PATH_MAX];
	struct process_stat stat;
	struct process *process;
	ssize_t len;
	int ret = local__read_stat(local, pid, &stat);

	if (ret)
		return ret;
	process = processes__add(processes, &stat);
	if (!process)
		return -ENOMEM;
	snprintf(path, sizeof(path), "%d/exe", pid);
	len = readlinkat(dirfd(local->proc), path, exe, sizeof(exe) - 1);
	if (len <= 0)
		return 0;
	exe[len] = '\0';
	return process__set_exe(process, exe);
}

static int local__list(struct process_host *host, struct processes *processes, pid_t *self,
		       struct error *err)
{
	struct local_host *local = to_local(host);
	struct dirent *entry;

	*self = getpid();
	rewinddir(local->proc);
	while ((entry = readdir(local->proc))) {
		pid_t pid = atoi(entry->d_name);
		int ret = pid > 0 ? local__add(local, processes, pid) : 0;

		if (is_shortage(ret))
			return shortage__report(ret, err);
	}
	return 0;
}

static int fetch__dir(struct fetch *fetch)
{
	DIR *dir = opendir(fetch->path);
	struct dirent *entry;
	FILE *names;

	if (!dir)
		return -errno;
	names = open_memstream(&fetch->data, &fetch->size);
	while (names && (entry = readdir(dir)))
		if (entry->d_name[0] != '.')
			fprintf(names, "%s\n", entry->d_name);
	closedir(dir);
	return !names || fclose(names) ? -ENOMEM : 0;
}

static int fetch__run(struct fetch *fetch)
{
	char buf[FETCH_FILE_MAX];
	struct stat st;
	ssize_t size;

	if (fetch->kind == FETCH_DIR)
		return fetch__dir(fetch);
	if (fetch->kind == FETCH_LINK)
		size = readlink(fetch->path, buf, sizeof(buf));
	else if (stat(fetch->path, &st) || !S_ISREG(st.st_mode))
		size = 0; /* a pipe's data is not ours to take */
	else if (fetch->kind == FETCH_SIZE)
		size = snprintf(buf, sizeof(buf), "%" PRId64, (s64)st.st_size);
	else
		size = sysfile__read_start(AT_FDCWD, fetch->path, buf, sizeof(buf));
	return size < 0 ? -errno : fetch__set(fetch, buf, size);
}

static int local__fetch(struct process_host *host __maybe_unused, struct fetches *fetches,
			struct error *err)
{
	array__for_each(fetch, &fetches->all) {
		int ret = fetch__run(fetch);

		if (is_shortage(ret))
			return shortage__report(ret, err);
	}
	return 0;
}

static int local__find_user(struct process_host *host __maybe_unused, const char *name, uid_t *uid,
			    struct error *err __maybe_unused)
{
	const struct passwd *user = getpwnam(name);

	*uid = user ? user->pw_uid : PROCESS_UID_UNKNOWN;
	return 0;
}

/* Returns a pidfd and renews the process's stat. For -ESRCH it is marked as gone. */
static int local__pin(struct local_host *local, struct process *process)
{
	int fd = pidfd_open(process->stat.pid, 0), ret;
	struct process_stat stat;

	if (fd < 0) {
		/* The other two mean that the number is now a thread's, or is being freed. */
		process->gone = errno == ESRCH || errno == EINVAL || errno == ENOENT;
		return process->gone ? -ESRCH : -errno;
	}
	ret = local__read_stat(local, process->stat.pid, &stat);
	if (!ret && process__lives_in(process, &stat)) {
		process->stat = stat;
		return fd;
	}
	close(fd);
	process->gone = !is_shortage(ret);
	return process->gone ? -ESRCH : ret;
}

static int local__signal_one(struct local_host *local, struct process *process, int signal)
{
	int fd = local__pin(local, process), ret = 0;

	if (fd < 0)
		return fd;
	if (pidfd_send_signal(fd, signal, NULL, 0))
		ret = -errno;
	else if (strchr("TZ", process->stat.state)) /* an exited first thread hides a stop */
		pidfd_send_signal(fd, SIGCONT, NULL, 0);
	close(fd);
	return ret;
}

static int local__signal(struct process_host *host, struct processes *processes, int signal,
			 struct error *err)
{
	array__for_each(process, &processes->all) {
		int ret;

		if (!process__is_pending(process) || process->spared)
			continue;
		ret = local__signal_one(to_local(host), process, signal);
		if (ret == -ENOSYS) {
			error__set(err, ret,
				   "this kernel has no pidfds, so a pid could be mistaken");
			return error__fix(
				err, "Use Linux 5.3 or later, or: kill $(perf xtop pids NAME)");
		}
		if (ret == -ESRCH)
			process->gone = true;
		else
			process->signal_error = ret;
	}
	return 0;
}

/* Waits on as many pidfds as may be open at once, and takes on more as those end. */
struct waiter {
	struct local_host *local;
	struct processes *processes;
	int epoll;
	int *fds; /* for each process before @next; negative if it is not watched */
	size_t next;
	size_t nr_watched;
};

static int waiter__watch_more(struct waiter *waiter)
{
	for (; waiter->next < waiter->processes->all.nr; waiter->next++) {
		struct process *process = &waiter->processes->all.items[waiter->next];
		struct epoll_event event = { .events = EPOLLIN, .data.u64 = waiter->next };
		int fd = process__is_pending(process) ? local__pin(waiter->local, process) : -ESRCH;

		waiter->fds[waiter->next] = fd;
		if (fd == -ESRCH)
			continue;
		if (fd < 0)
			return waiter->nr_watched ? 0 : fd;
		if (epoll_ctl(waiter->epoll, EPOLL_CTL_ADD, fd, &event)) {
			close(fd);
			return -ENOMEM;
		}
		waiter->nr_watched++;
	}
	return 0;
}

static int waiter__run(struct waiter *waiter, u64 deadline)
{
	struct epoll_event events[EVENTS_MAX];
	int ret;

	while (!(ret = waiter__watch_more(waiter)) && waiter->nr_watched) {
		int msecs = deadline__msecs_left(deadline);
		int nr = epoll_wait(waiter->epoll, events, EVENTS_MAX, msecs);

		if (!nr && !msecs)
			break;
		for (int i = 0; i < nr; i++) {
			u64 index = events[i].data.u64;

			if (index == EVENT_CANCEL)
				return -EINTR;
			close(waiter->fds[index]);
			waiter->fds[index] = -1;
			waiter->nr_watched--;
			waiter->processes->all.items[index].gone = true;
		}
	}
	return ret;
}

/* Closes the pidfds, and looks once at those processes that there was no room to watch. */
static void waiter__exit(struct waiter *waiter)
{
	for (size_t i = 0; i < waiter->processes->all.nr; i++) {
		int fd = i < waiter->next ?
				 waiter->fds[i] :
				 local__pin(waiter->local, &waiter->processes->all.items[i]);

		if (fd >= 0)
			close(fd);
	}
	close(waiter->epoll);
	free(waiter->fds);
}

static int local__wait(struct process_host *host, struct processes *processes, u64 deadline,
		       struct error *err)
{
	struct epoll_event cancel = { .events = EPOLLIN, .data.u64 = EVENT_CANCEL };
	struct waiter waiter = { .local = to_local(host), .processes = processes };
	int ret = -ENOMEM;

	waiter.epoll = epoll_create1(EPOLL_CLOEXEC);
	if (waiter.epoll < 0)
		return shortage__report(-errno, err);
	if (host->cancel_fd >= 0)
		epoll_ctl(waiter.epoll, EPOLL_CTL_ADD, host->cancel_fd, &cancel);
	waiter.fds = calloc(processes->all.nr + 1, sizeof(*waiter.fds));
	if (waiter.fds)
		ret = waiter__run(&waiter, deadline);
	waiter__exit(&waiter);
	return !ret || ret == -EINTR ? ret : shortage__report(ret, err);
}

static char *local__hold(struct process_host *host, const char *path)
{
	int fd = open(path, O_PATH | O_CLOEXEC);
	char *link;

	if (fd < 0)
		return NULL;
	/* Half of the descriptors are left for signalling and waiting. */
	if (fd > sysconf(_SC_OPEN_MAX) / 2 || array__push(&to_local(host)->held, fd)) {
		close(fd);
		return NULL;
	}
	return asprintf(&link, "/proc/self/fd/%d", fd) < 0 ? NULL : link;
}

static void local__delete(struct process_host *host)
{
	struct local_host *local = to_local(host);

	array__for_each(fd, &local->held)
		close(*fd);
	array__exit(&local->held);
	closedir(local->proc);
	free(local);
}

static const struct process_host_ops local_ops = {
	.list = local__list,
	.fetch = local__fetch,
	.find_user = local__find_user,
	.signal = local__signal,
	.wait = local__wait,
	.hold = local__hold,
	.delete = local__delete,
};

struct process_host *process_host__new_local(struct error *err)
{
	struct local_host *local;

	if (own_proc__require(err))
		return NULL;
	local = calloc(1, sizeof(*local));
	if (local)
		local->proc = opendir("/proc");
	if (!local || !local->proc) {
		error__errno(err, "cannot read /proc");
		free(local);
		return NULL;
	}
	local->host = (struct process_host){ .ops = &local_ops, .cancel_fd = -1 };
	return &local->host;
}
