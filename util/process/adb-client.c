// SPDX-License-Identifier: GPL-2.0
#include "util/process/adb-client.h"

#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <linux/string.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/process/lookup.h"

#define READ_SIZE 65536
#define NR_STREAMS 2

void adb_output__exit(struct adb_output *output)
{
	for (int i = 0; i < NR_STREAMS; i++)
		array__exit(&output->streams[i]);
}

/* Returns how many bytes it added, which is 0 at the end, or a negative errno. */
static ssize_t adb_output__read(struct adb_output *output, int index, int fd)
{
	typeof(output->streams[0]) *stream = &output->streams[index];
	ssize_t got;

	if (stream->nr > ADB_OUTPUT_MAX)
		return -EFBIG;
	if (array__reserve(stream, stream->nr + READ_SIZE + 1))
		return -ENOMEM;
	got = read(fd, stream->items + stream->nr, READ_SIZE);
	if (got < 0)
		return -errno;
	stream->nr += got;
	stream->items[stream->nr] = '\0';
	return got;
}

static int adb_output__collect(struct adb_output *output, int pipes[NR_STREAMS][2])
{
	struct pollfd fds[NR_STREAMS] = {
		{ .fd = pipes[ADB_STDOUT][0], .events = POLLIN },
		{ .fd = pipes[ADB_STDERR][0], .events = POLLIN },
	};

	while (fds[ADB_STDOUT].fd >= 0 || fds[ADB_STDERR].fd >= 0) {
		int nr = poll(fds, NR_STREAMS, ADB_SILENCE_SECONDS * MSEC_PER_SEC);

		if (!nr)
			return -ETIMEDOUT;
		if (nr < 0 && errno != EINTR)
			return -errno;
		for (int i = 0; nr > 0 && i < NR_STREAMS; i++) {
			ssize_t got = fds[i].revents ? adb_output__read(output, i, fds[i].fd) : 1;

			if (got < 0)
				return got;
			if (!got)
				fds[i].fd = -1;
		}
	}
	return 0;
}

/* In a process group of its own, so that a Ctrl-C meant for us does not look like a lost device. */
static int spawn(const char *const *argv, int input, int pipes[NR_STREAMS][2], pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attr;
	int code;

	posix_spawn_file_actions_init(&actions);
	posix_spawnattr_init(&attr);
	code = posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETPGROUP)		       ?:
		       posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ?:
		       posix_spawn_file_actions_adddup2(&actions, pipes[ADB_STDOUT][1], STDOUT_FILENO) ?:
		       posix_spawn_file_actions_adddup2(&actions, pipes[ADB_STDERR][1], STDERR_FILENO) ?:
		       posix_spawnp(pid, argv[0], &actions, &attr, (char *const *)argv, environ);
	posix_spawnattr_destroy(&attr);
	posix_spawn_file_actions_destroy(&actions);
	return -code;
}

static int run(const char *const *argv, const char *input, struct adb_output *output)
{
	int fd = memfd_create("adb input", MFD_CLOEXEC), status = 0, ret;
	int pipes[NR_STREAMS][2] = { { -1, -1 }, { -1, -1 } };
	ssize_t size = strlen(input);
	pid_t pid = 0;

	if (fd < 0 || pwrite(fd, input, size, 0) != size || pipe2(pipes[ADB_STDOUT], O_CLOEXEC) ||
	    pipe2(pipes[ADB_STDERR], O_CLOEXEC))
		ret = error__negative(-errno);
	else
		ret = spawn(argv, fd, pipes, &pid);
	close(fd);
	for (int i = 0; i < NR_STREAMS; i++)
		close(pipes[i][1]);
	if (!ret) {
		ret = adb_output__collect(output, pipes);
		if (ret)
			kill(pid, SIGKILL);
		waitpid(pid, &status, 0);
		output->failed = status;
	}
	for (int i = 0; i < NR_STREAMS; i++)
		close(pipes[i][0]);
	return ret;
}

static int adb__run(const char *const *argv, const char *input, struct adb_output *output,
		    struct error *err)
{
	int ret = run(argv, input, output);

	if (!ret)
		return 0;
	if (ret == -ETIMEDOUT) {
		error__set(err, ret, "adb gave no answer for %d s", ADB_SILENCE_SECONDS);
		return error__fix(err, "Check the device's connection, or try: adb reconnect");
	}
	if (ret == -EFBIG) {
		error__set(err, ret, "adb printed more than %zu MiB", ADB_OUTPUT_MAX >> 20);
		return error__fix(err, "Check that 'adb shell' gives an ordinary shell.");
	}
	error__set(err, ret, "cannot run adb: %s", strerror(-ret));
	return error__fix(err, "Install Android's platform tools, and put adb on PATH.");
}

/* The last line of standard error, where adb says what went wrong. */
static const char *adb_output__complaint(const struct adb_output *output, int *len)
{
	const char *text = output->streams[ADB_STDERR].items ?: "";
	const char *end = text + strlen(text), *start;

	while (end > text && end[-1] == '\n')
		end--;
	for (start = end; start > text && start[-1] != '\n';)
		start--;
	*len = end - start;
	return start;
}

static int check_state(const char *serial, const char *state, struct error *err)
{
	/* The states in which a device offers a shell. */
	if (!strcmp(state, "device") || !strcmp(state, "recovery"))
		return 0;
	if (!strcmp(state, "unauthorized") || !strcmp(state, "authorizing")) {
		error__set(err, -EACCES, "device '%s' is unauthorized", serial);
		return error__fix(err, "Unlock it, and allow debugging from this computer.");
	}
	error__set(err, -ENODEV, "device '%s' is not ready: adb calls it '%s'", serial, state);
	if (strstarts(state, "no permissions"))
		return error__fix(
			err,
			"Install Android's udev rules (on Debian: android-sdk-platform-tools-common), join the group plugdev, and plug it in again.");
	if (!strcmp(state, "bootloader") || !strcmp(state, "sideload") || !strcmp(state, "rescue"))
		return error__fix(err, "It has no shell in that mode. Boot it into Android.");
	return error__fix(err, "Plug it in again, or try: adb reconnect offline");
}

/* Picks from the output of `adb devices`, whose lines are a serial, a tab and a state. */
static const char *pick_listed(char *lines, const char *wanted, struct error *err)
{
	const char *serial = NULL, *state = NULL;
	struct brief_list all = {};
	size_t nr = 0;

	while (lines) {
		char *line = strsep(&lines, "\n"), *tab = strchr(line, '\t');

		if (!tab)
			continue;
		*tab = '\0';
		brief_list__add(&all, "%s", line);
		if (wanted && strcmp(line, wanted))
			continue;
		serial = line;
		state = tab + 1;
		nr++;
	}
	if (nr == 1)
		return check_state(serial, state, err) ? NULL : serial;
	if (!all.len) {
		error__set(err, -ENODEV, "no Android device is connected");
		error__fix(err, "Plug one in with USB debugging on, or use: adb connect HOST:PORT");
		return NULL;
	}
	if (nr)
		error__set(err, -ENOTUNIQ, "more than one device is connected: %s", all.text);
	else
		error__set(err, -ENXIO, "device '%s' is not connected, only: %s", wanted, all.text);
	error__fix(err, "Name one of them with --adb=SERIAL.");
	return NULL;
}

static char *adb__pick_listed(const char *wanted, struct error *err)
{
	static const char *const argv[] = { "adb", "devices", NULL };
	struct adb_output output = {};
	const char *text;
	char *serial = NULL;
	int len;

	if (adb__run(argv, "", &output, err))
		goto out;
	if (output.failed) {
		text = adb_output__complaint(&output, &len);
		error__set(err, -EIO, "adb cannot list the devices: %.*s", len, text);
		error__fix(err, "Run 'adb devices' to see more.");
		goto out;
	}
	text = pick_listed(output.streams[ADB_STDOUT].items, wanted, err);
	serial = text ? strdup(text) : NULL;
	if (text && !serial)
		error__nomem(err);
out:
	adb_output__exit(&output);
	return serial;
}

/* adb also takes a host without its port, model:NAME and the like, and knows what they mean. */
char *adb__pick_device(const char *wanted, struct error *err)
{
	const char *const argv[] = { "adb", "-s", wanted, "get-serialno", NULL };
	char *serial = adb__pick_listed(wanted, err), *answer;
	struct adb_output output = {};
	const char *complaint;
	int len;

	if (serial || !wanted || err->code != -ENXIO)
		return serial;
	if (!adb__run(argv, "", &output, err)) {
		answer = output.streams[ADB_STDOUT].items;
		complaint = output.streams[ADB_STDERR].items;
		if (!output.failed && answer) {
			serial = adb__pick_listed(strsep(&answer, "\r\n"), err);
		} else if (complaint && *complaint && !strstr(complaint, "not found")) {
			complaint = adb_output__complaint(&output, &len);
			error__set(err, -ENODEV, "adb cannot use '%s': %.*s", wanted, len,
				   complaint);
			error__fix(err, "Give --adb one of the serials that 'adb devices' lists.");
		}
	}
	adb_output__exit(&output);
	return serial;
}

int adb__shell(const char *serial, const char *script, struct adb_output *output, struct error *err)
{
	/* Without a terminal, bytes pass unchanged. On standard input, a script may be any length. */
	const char *const argv[] = { "adb", "-s", serial, "shell", "-T", "exec sh", NULL };

	return adb__run(argv, script, output, err);
}

int adb__lost(const char *serial, const struct adb_output *output, struct error *err)
{
	int len;
	const char *complaint = adb_output__complaint(output, &len);

	error__set(err, -ECONNRESET, "lost the connection to device '%s'%s%.*s", serial,
		   len ? ": " : "", len, complaint);
	return error__fix(
		err, "Reconnect it and run the command again; what was signalled may still run.");
}
