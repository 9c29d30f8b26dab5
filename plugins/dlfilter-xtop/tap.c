// SPDX-License-Identifier: GPL-2.0
#include "plugins/dlfilter-xtop/tap.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/fd.h"
#include "util/base/perf-magic.h"
#include "util/base/thread.h"

#define STDIN_NAME "standard input"
#define RELAY_SIZE ((size_t)64 * 1024)

struct tap {
	int file; /* the recording, or the copy of the pipe */
	char name[PATH_MAX];

	bool is_pipe;
	int source;
	int sink; /* the relay closes it at the end */
	bool relaying;
	pthread_t relay;
	atomic_bool copying;
	atomic_int copy_errno;
};

struct fd_path {
	char text[32];
};

static struct fd_path fd_path(int fd)
{
	struct fd_path path;

	snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", fd);
	return path;
}

/* A descriptor that perf merely inherited is still at the start of its file. */
static bool is_being_read(int fd)
{
	u64 magic;

	return lseek(fd, 0, SEEK_CUR) > 0 && pread(fd, &magic, sizeof(magic), 0) == sizeof(magic) &&
	       is_perf_magic(magic);
}

/* perf's descriptor of a recording in a file, or -1. */
static int find_file(void)
{
	DIR *dir = opendir("/proc/self/fd");
	struct dirent *entry;
	int found = -1;

	if (!dir)
		return -1;
	while (found <= STDIN_FILENO && (entry = readdir(dir))) {
		int fd = strtol(entry->d_name, NULL, 10);

		if (entry->d_name[0] != '.' && is_being_read(fd))
			found = fd;
	}
	closedir(dir);
	return found;
}

static int tap__take_file(struct tap *tap, int fd, const char *name, struct error *err)
{
	struct stat named, opened;

	if (fd == STDIN_FILENO)
		strcpy(tap->name, STDIN_NAME);
	else if (!stat(name, &named) && !fstat(fd, &opened) && named.st_dev == opened.st_dev &&
		 named.st_ino == opened.st_ino)
		snprintf(tap->name, sizeof(tap->name), "%s", name);
	else if (readlink(fd_path(fd).text, tap->name, sizeof(tap->name) - 1) < 0)
		return error__errno(err, "cannot tell which file perf reads");
	tap->file = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return tap->file < 0 ? error__errno(err, "cannot keep %s open", tap->name) : 0;
}

static void tap__copy(struct tap *tap, const void *data, size_t size)
{
	if (tap->copying && !fd__write_all(tap->file, data, size)) {
		tap->copy_errno = errno;
		tap->copying = false;
	}
}

/* Puts back the header that perf has taken, in the byte order of the record that follows it. */
static void tap__copy_header(struct tap *tap, const struct perf_event_header *first)
{
	u64 header[] = { PERF_MAGIC, PERF_PIPE_HEADER_SIZE };

	if (first->type > USHRT_MAX) {
		header[0] = bswap_64(header[0]);
		header[1] = bswap_64(header[1]);
	}
	tap__copy(tap, header, sizeof(header));
}

static bool tap__pass(struct tap *tap, const void *data, size_t size)
{
	tap__copy(tap, data, size);
	return fd__write_all(tap->sink, data, size);
}

static void *tap__relay(void *arg)
{
	struct perf_event_header first = {};
	struct tap *tap = arg;
	u8 buf[RELAY_SIZE];
	ssize_t got = 0;

	while (got < (ssize_t)sizeof(first) && read(tap->source, buf + got, 1) == 1)
		got++;
	memcpy(&first, buf, got);
	tap__copy_header(tap, &first);
	while (got > 0 && tap__pass(tap, buf, got))
		got = read(tap->source, buf, sizeof(buf));

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	close(tap->sink);
	tap->sink = -1;
	return NULL;
}

static int tap__copy_failed(struct error *err)
{
	error__errno(err, "cannot copy " STDIN_NAME " to %s", fd__temp_dir());
	return error__fix(err, "Set TMPDIR to a directory with room, or name a file with -i.");
}

/*
 * A pipe can be read only once, and perf hands a filter neither its switch records nor its
 * formats. tee(2) could copy only those bytes that perf had not yet taken. So the only way
 * to all of them is to stand between the pipe and perf, whose standard input gets the same
 * bytes. tap__delete() gives it its own descriptor back. A file needs none of this.
 */
static int tap__take_pipe(struct tap *tap, struct error *err)
{
	int ends[2], ret;

	strcpy(tap->name, STDIN_NAME);
	tap->is_pipe = true;
	tap->copying = true;
	tap->file = fd__open_temp("tap");
	if (tap->file < 0)
		return tap__copy_failed(err);

	tap->source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	if (tap->source < 0 || pipe2(ends, O_CLOEXEC))
		return error__errno(err, "cannot relay " STDIN_NAME);
	tap->sink = ends[1];
	ret = dup2(ends[0], STDIN_FILENO) < 0 ? error__errno(err, "cannot relay " STDIN_NAME) : 0;
	close(ends[0]);
	ret = ret ?: thread__spawn(&tap->relay, "xtop-relay", tap__relay, tap, err);
	tap->relaying = !ret;
	return ret;
}

static bool stdin_is_stream(void)
{
	struct stat st;

	return !fstat(STDIN_FILENO, &st) && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode));
}

struct tap *tap__new(const char *name, struct error *err)
{
	struct tap *tap = calloc(1, sizeof(*tap));
	int fd = find_file();

	if (!tap) {
		error__nomem(err);
		return NULL;
	}
	tap->file = tap->source = tap->sink = -1;
	if (fd < 0 && !stdin_is_stream()) {
		error__set(err, -ENOENT, "cannot find the recording among perf's open files");
		error__fix(err, "Give it to perf xtop summary or perf xtop report, with -i.");
	} else if (!(fd < 0 ? tap__take_pipe(tap, err) : tap__take_file(tap, fd, name, err))) {
		return tap;
	}
	tap__delete(tap);
	return NULL;
}

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

void tap__delete(struct tap *tap)
{
	if (!tap)
		return;
	if (tap->relaying) {
		pthread_cancel(tap->relay);
		pthread_join(tap->relay, NULL);
	}
	if (tap->source >= 0)
		dup2(tap->source, STDIN_FILENO);
	close_if_open(tap->sink);
	close_if_open(tap->source);
	close_if_open(tap->file);
	free(tap);
}

bool tap__is_pipe(const struct tap *tap)
{
	return tap->is_pipe;
}

struct input *tap__open(const struct tap *tap, struct error *err)
{
	int fd;

	errno = tap->copy_errno;
	if (errno) {
		tap__copy_failed(err);
		return NULL;
	}
	/* Unlike a duplicate, this has an offset of its own. */
	fd = open(fd_path(tap->file).text, O_RDONLY | O_CLOEXEC);
	if (fd >= 0)
		return input__from_fd(fd, tap->name, err);
	error__errno(err, "cannot open %s", tap->name);
	return NULL;
}

void tap__stop_copying(struct tap *tap)
{
	tap->copying = false;
}

int preamble__read(struct preamble *preamble, const struct tap *tap, struct error *err)
{
	struct perf_data_record record;
	int ret;

	*preamble = (struct preamble){ .name = tap->name, .in = tap__open(tap, err) };
	if (preamble->in)
		preamble->data = perf_data__open(preamble->in, NULL, err);
	if (!preamble->data)
		return error__code(err);
	preamble->evlist = perf_data__evlist(preamble->data);
	do
		ret = perf_data__next(preamble->data, &record, err);
	while (ret > 0 && record.event->header.type != PERF_RECORD_SAMPLE);
	preamble->has_samples = ret > 0;
	return ret < 0 ? ret : 0;
}

void preamble__exit(struct preamble *preamble)
{
	perf_data__close(preamble->data);
	input__close(preamble->in);
}
