// SPDX-License-Identifier: GPL-2.0
#include "util/target/task-state.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/base/stat-line.h"
#include "util/base/sysfile.h"

#define DESCRIPTORS_MAX 4096

static bool read_file(pid_t tid, const char *name, char *buf, size_t size)
{
	return sysfile__read(buf, size, "/proc/%d/task/%d/%s", tid, tid, name) > 0;
}

/* The file has "running", or "-1 SP PC", or "NUMBER ARG... SP PC". */
static void read_syscall(pid_t tid, struct task_state *state)
{
	char text[256], *rest;
	s64 number;

	if (!read_file(tid, "syscall", text, sizeof(text)))
		return;
	number = strtoll(text, &rest, 10);
	if (rest == text)
		return;
	for (int i = 0; number >= 0 && i < TASK_SYSCALL_ARGS; i++)
		state->args[i] = strtoull(rest, &rest, 16);
	state->sp = strtoull(rest, &rest, 16);
	state->pc = strtoull(rest, &rest, 16);
	/* A kernel thread has zeros throughout. */
	state->syscall = state->pc ? number : -1;
}

/* Root has the lines "[<0>] function+0x1/0x2". Others have the leaf alone. */
static void read_functions(pid_t tid, struct task_state *state)
{
	char text[sizeof(state->functions)], *out = state->functions;

	if (!read_file(tid, "stack", text, sizeof(text))) {
		if (!read_file(tid, "wchan", out, sizeof(state->functions)))
			*out = '\0';
		return;
	}
	for (const char *name = text; (name = strstr(name, ">] "));) {
		size_t len;

		name += strlen(">] ");
		len = strcspn(name, "/\n");
		out = mempcpy(out, name, len);
		*out++ = ' ';
		name += len;
	}
	*out = '\0';
}

/* Returns 0 if the thread has gone. */
static char read_letter(pid_t tid)
{
	struct stat_line line;
	char text[1024];

	if (!read_file(tid, "stat", text, sizeof(text)) ||
	    !stat_line__parse(&line, text, STAT_STATE) || strchr("ZXx", line.state))
		return 0;
	return line.state;
}

bool task_state__sleeps(pid_t tid)
{
	char letter = read_letter(tid);

	return letter && letter != 'R';
}

bool task_state__is_awake(pid_t tid, u64 *blockings)
{
	static const char key[] = "\nvoluntary_ctxt_switches:";
	char text[8192];
	const char *line;

	if (!read_file(tid, "status", text, sizeof(text)) || !strstr(text, "\nState:\tR"))
		return false;
	line = strstr(text, key);
	if (line)
		*blockings = strtoull(line + strlen(key), NULL, 10);
	return line;
}

bool task_state__read(pid_t tid, struct task_state *state)
{
	*state = (struct task_state){ .letter = read_letter(tid), .syscall = -1 };
	if (!state->letter)
		return false;
	if (state->letter != 'R') {
		read_syscall(tid, state);
		read_functions(tid, state);
	}
	return true;
}

bool task_state__schedstat(pid_t tid, u64 *running, u64 *runnable, u64 *turns)
{
	char text[96], *rest;

	/* A kernel that does not count says "0 0 0". */
	if (!read_file(tid, "schedstat", text, sizeof(text)) || !strcmp(text, "0 0 0"))
		return false;
	*running = strtoull(text, &rest, 10);
	*runnable = strtoull(rest, &rest, 10);
	*turns = strtoull(rest, NULL, 10);
	return true;
}

bool task_state__run_delay(pid_t tid, u64 *ns)
{
	u64 running, turns;

	return task_state__schedstat(tid, &running, ns, &turns);
}

size_t task_state__read_memory(pid_t tid, u64 address, void *buf, size_t size)
{
	char path[32];
	ssize_t got;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/mem", tid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	got = pread(fd, buf, size, address);
	close(fd);
	return max_t(ssize_t, got, 0);
}

/* Unlike stat(), this asks no file system, which might hang. */
static bool has_inode(pid_t tid, const char *fd, u64 inode)
{
	char text[256];
	const char *line;

	if (sysfile__read(text, sizeof(text), "/proc/%d/fdinfo/%s", tid, fd) <= 0)
		return false;
	line = strstr(text, "\nino:");
	return line && strtoull(line + strlen("\nino:"), NULL, 10) == inode;
}

char *task_state__path_of_inode(pid_t tid, u64 inode)
{
	char path[PATH_MAX];
	struct dirent *entry;
	ssize_t len = 0;
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%d/fd", tid);
	dir = opendir(path);
	if (!dir)
		return NULL;
	for (int i = 0; !len && i < DESCRIPTORS_MAX && (entry = readdir(dir)); i++)
		if (has_inode(tid, entry->d_name, inode))
			len = readlinkat(dirfd(dir), entry->d_name, path, sizeof(path));
	closedir(dir);
	return len > 0 ? strndup(path, len) : NULL;
}
