// SPDX-License-Identifier: GPL-2.0
/*
 * HotSpot takes jcmd's commands on the socket /tmp/.java_pidPID, which it opens at a SIGQUIT
 * if /tmp/.attach_pidPID exists. The program jcmd is not run: it is a JVM itself, slow to
 * start, absent from most containers, and it signals whatever has the pid.
 */
#include "util/symbol/jvm.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/stat-line.h"
#include "util/base/sysfile.h"
#include "util/symbol/file.h"

/* The same on every architecture. */
#define NR_PIDFD_SEND_SIGNAL 424
#if defined(__x86_64__) && !defined(SYS_setresuid)
/* The headers of the kernel's tools hide the C library's. */
#define SYS_setresuid 117
#define SYS_setresgid 119
#endif

#define PATIENCE_NS (5 * NSEC_PER_SEC)
#define STEP_MS 5
#define FIRST_WITH_PERFMAP 16
#define PERFDATA_MAX (256 << 10)

/* The protocol's version, the operation and its three arguments. */
static const char request[] = "1\0jcmd\0Compiler.perfmap\0\0";

struct visit {
	struct jvm *jvm;
	int proc; /* /proc/PID, which stays this process's whoever gets its pid */
	int tmp;
	s32 inner_pid;
	uid_t uid;
	gid_t gid;
	bool catches_quit;
};

static bool visit__read(const struct visit *visit, const char *name, char *text, size_t size)
{
	ssize_t got = sysfile__read_start(visit->proc, name, text, size - 1);

	text[got > 0 ? got : 0] = '\0';
	return got > 0;
}

static bool visit__see_process(struct visit *visit)
{
	const char *uid, *gid, *caught, *pids;
	struct stat_line line;
	char text[8192];

	if (!visit__read(visit, "stat", text, sizeof(text)) ||
	    !stat_line__parse(&line, text, STAT_START) || strchr("TtZX", line.state) ||
	    line.fields[STAT_START] != visit->jvm->start_tick ||
	    !visit__read(visit, "status", text, sizeof(text)))
		return false;
	uid = strstr(text, "\nUid:\t");
	gid = strstr(text, "\nGid:\t");
	pids = strstr(text, "\nNStgid:\t");
	caught = strstr(text, "\nSigCgt:\t");
	if (!uid || !gid || !pids || !caught)
		return false;
	/* The effective ids come second. */
	visit->uid = atol(strchrnul(uid + strlen("\nUid:\t"), '\t'));
	visit->gid = atol(strchrnul(gid + strlen("\nGid:\t"), '\t'));
	visit->inner_pid = atol(memrchr(pids, '\t', strchrnul(pids + 1, '\n') - pids));
	visit->catches_quit = strtoull(strchr(caught, '\t'), NULL, 16) >> (SIGQUIT - 1) & 1;
	return true;
}

/* The first takes SIGQUIT, and the second starts once the JVM can be attached to. */
static bool jvm__has_started(const struct jvm *jvm)
{
	bool dispatcher = false, service = false;
	char text[64];
	glob_t names;

	snprintf(text, sizeof(text), "/proc/%d/task/*/comm", jvm->pid);
	if (glob(text, GLOB_NOSORT, NULL, &names))
		return false;
	for (size_t i = 0; i < names.gl_pathc && !(dispatcher && service); i++) {
		sysfile__read(text, sizeof(text), "%s", names.gl_pathv[i]);
		dispatcher |= !strcmp(text, "Signal Dispatch");
		service |= !strcmp(text, "Service Thread");
	}
	globfree(&names);
	return dispatcher && service;
}

/* An agent that has the map open would lose what it has written. */
static bool visit__finds_agent(const struct visit *visit)
{
	char text[64], map[32];
	bool found = false;
	glob_t fds;
	ssize_t len = snprintf(map, sizeof(map), "/tmp/perf-%d.map", visit->inner_pid);

	snprintf(text, sizeof(text), "/proc/%d/fd/*", visit->jvm->pid);
	if (glob(text, GLOB_NOSORT, NULL, &fds))
		return false;
	for (size_t i = 0; i < fds.gl_pathc && !found; i++)
		found = readlink(fds.gl_pathv[i], text, sizeof(text)) == len &&
			!memcmp(text, map, len);
	globfree(&fds);
	return found;
}

/* The file of counters that the JVM has mapped. It may also map those of others. */
static int visit__open_perfdata(const struct visit *visit)
{
	char *maps = sysfile__load("/proc/%d/maps", visit->jvm->pid), *end, own[16];
	int fd = -ENOENT;

	snprintf(own, sizeof(own), "/%d", visit->inner_pid);
	for (char *at = maps; at && fd < 0 && (at = strstr(at, " /tmp/hsperfdata_"));
	     at = end + 1) {
		end = strchrnul(at, '\n');
		if (*end)
			*end = '\0';
		else
			end--;
		if (!strcmp(strrchr(at, '/'), own))
			fd = file__open_no_link(visit->jvm->pid, at + 1);
	}
	free(maps);
	return fd;
}

/* A program that embeds a JVM, as a web server may, can take SIGQUIT back and end on it. */
static bool jvm__has_launcher(const struct jvm *jvm)
{
	char *maps = sysfile__load("/proc/%d/maps", jvm->pid);
	bool found = maps && strstr(maps, "/libjli.so");

	free(maps);
	return found;
}

/* A counter that is text has it right after its name. */
static const char *perfdata__text(const char *data, ssize_t size, const char *name)
{
	const char *at = size > 0 ? memmem(data, size, name, strlen(name) + 1) : NULL;

	return at ? at + strlen(name) + 1 : "";
}

/* Returns JVM_NOT_ASKED if the JVM is sure to take SIGQUIT as a call to listen. */
static enum jvm_answer visit__may_signal(const struct visit *visit)
{
	enum jvm_answer answer = JVM_UNSURE;
	const char *capabilities, *version;
	ssize_t size;
	char *data;
	int fd;

	if (!visit->catches_quit || !jvm__has_started(visit->jvm))
		return JVM_NOT_READY;
	if (!jvm__has_launcher(visit->jvm))
		return JVM_EMBEDDED;
	fd = visit__open_perfdata(visit);
	if (fd < 0)
		return JVM_UNSURE;
	data = calloc(1, PERFDATA_MAX + 1);
	size = data ? read(fd, data, PERFDATA_MAX) : 0;
	close(fd);
	capabilities = perfdata__text(data, size, "sun.rt.jvmCapabilities");
	version = perfdata__text(data, size, "java.property.java.vm.specification.version");
	if (*capabilities == '0')
		answer = JVM_DISABLED;
	else if (*capabilities == '1' && *version)
		answer = atoi(version) < FIRST_WITH_PERFMAP ? JVM_TOO_OLD : JVM_NOT_ASKED;
	free(data);
	return answer;
}

/* Returns 1 if the JVM's user has a file of @type at @prefix PID @suffix, 0 for no file, else -1. */
static int visit__look(const struct visit *visit, const char *prefix, const char *suffix,
		       mode_t type)
{
	struct stat st;
	char name[32];

	snprintf(name, sizeof(name), "%s%d%s", prefix, visit->inner_pid, suffix);
	if (fstatat(visit->tmp, name, &st, AT_SYMLINK_NOFOLLOW))
		return 0;
	return (st.st_mode & S_IFMT) == type && st.st_uid == visit->uid && st.st_nlink == 1 ? 1 :
											      -1;
}

static int visit__listens(const struct visit *visit)
{
	return visit__look(visit, ".java_pid", "", S_IFSOCK);
}

/* It cannot be cancelled: a JVM that misses the file prints its threads instead. */
static void visit__wake(const struct visit *visit)
{
	u64 end = clock__now() + PATIENCE_NS;
	char name[32];

	snprintf(name, sizeof(name), ".attach_pid%d", visit->inner_pid);
	if (mknodat(visit->tmp, name, S_IFREG | 0600, 0))
		return;
	visit->jvm->signalled = !syscall(NR_PIDFD_SEND_SIGNAL, visit->proc, SIGQUIT, NULL, 0);
	while (visit->jvm->signalled && !visit__listens(visit) && clock__now() < end &&
	       !syscall(NR_PIDFD_SEND_SIGNAL, visit->proc, 0, NULL, 0))
		poll(NULL, 0, STEP_MS);
	unlinkat(visit->tmp, name, 0);
}

/* The reply is a status on a line, and then the command's complaints. */
static enum jvm_answer read_reply(int fd, const atomic_bool *cancel)
{
	u64 end = clock__now() + PATIENCE_NS;
	struct pollfd polled = { .fd = fd, .events = POLLIN };
	char reply[256] = "";
	size_t len = 0;
	ssize_t got = 1;

	while (got && len < sizeof(reply) - 1) {
		if (atomic_load(cancel) || clock__now() > end)
			return JVM_SILENT;
		if (poll(&polled, 1, STEP_MS) <= 0)
			continue;
		got = read(fd, reply + len, sizeof(reply) - 1 - len);
		if (got < 0)
			return JVM_SILENT;
		len += got;
	}
	if (strstr(reply, "Unknown diagnostic command"))
		return JVM_TOO_OLD;
	return strncmp(reply, "0\n", 2) ? JVM_SILENT : JVM_WROTE_MAP;
}

static enum jvm_answer visit__ask(const struct visit *visit, const atomic_bool *cancel)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	enum jvm_answer answer = JVM_SILENT;
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (fd < 0)
		return answer;
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/.java_pid%d",
		 visit->tmp, visit->inner_pid);
	if (!connect(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.pid == visit->jvm->pid &&
	    send(fd, request, sizeof(request), MSG_NOSIGNAL) == sizeof(request)) {
		visit->jvm->signalled = false;
		visit->jvm->has_answered = true;
		answer = read_reply(fd, cancel);
	}
	close(fd);
	return answer;
}

/* For this thread alone: the C library's calls would change all of them. */
static bool set_uid(uid_t uid)
{
	return uid == geteuid() || !syscall(SYS_setresuid, -1, uid, -1);
}

static bool set_gid(gid_t gid)
{
	return gid == getegid() || !syscall(SYS_setresgid, -1, gid, -1);
}

static enum jvm_answer visit__run(struct visit *visit, const atomic_bool *cancel)
{
	int listens = visit__listens(visit), has_map = visit__look(visit, "perf-", ".map", S_IFREG);
	enum jvm_answer answer;
	uid_t uid = geteuid();
	gid_t gid = getegid();

	/* The JVM would write through a link. */
	if (listens < 0 || has_map < 0)
		return JVM_PATH_TAKEN;
	if (has_map && !visit->jvm->has_answered && visit__finds_agent(visit))
		return JVM_HAS_AGENT;
	if (!listens) {
		answer = visit->jvm->signalled ? JVM_SILENT : visit__may_signal(visit);
		if (answer)
			return answer;
	}
	answer = JVM_DENIED;
	if (set_gid(visit->gid) && set_uid(visit->uid)) {
		if (!listens)
			visit__wake(visit);
		answer = visit__listens(visit) > 0 ? visit__ask(visit, cancel) : JVM_SILENT;
	}
	return set_uid(uid) && set_gid(gid) ? answer : JVM_DENIED;
}

enum jvm_answer jvm__write_map(struct jvm *jvm, const atomic_bool *cancel)
{
	struct visit visit = { .jvm = jvm };
	enum jvm_answer answer = JVM_NOT_READY;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d", jvm->pid);
	visit.proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (visit.proc < 0)
		return answer;
	if (visit__see_process(&visit)) {
		visit.tmp = openat(visit.proc, "root/tmp",
				   O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		if (visit.tmp >= 0) {
			answer = visit__run(&visit, cancel);
			close(visit.tmp);
		} else if (errno == EACCES) {
			answer = JVM_DENIED;
		}
	}
	close(visit.proc);
	return answer;
}
