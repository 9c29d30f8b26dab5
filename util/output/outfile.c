// SPDX-License-Identifier: GPL-2.0
#include "util/output/outfile.h"

#include <fcntl.h>
#include <linux/kernel.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/base/invoker.h"

#define RESULT_MODE 0600
#define SUFFIX_MAX 16
#define PARTIAL_SUFFIX ".partial"
#define OLD_SUFFIX ".old"

static int outfile__fail(const struct outfile *out, int code, struct error *err)
{
	const char *path = out->path ?: "standard output";

	if (out->path && out->dest.refusal) {
		error__set(err, code, "will not write to %s: it is %s", path, out->dest.refusal);
		return error__fix(err, "Name another file with %s.", out->option);
	}
	error__set(err, code, "cannot write %s: %s", path, strerror(-code));
	if (code == -EMFILE)
		return error__code(err);
	if (code == -EPIPE)
		return error__fix(
			err, "The reader closed the pipe early; to keep the whole result, use %s.",
			out->option);
	if (code == -ENOSPC || code == -EDQUOT || code == -EFBIG)
		return error__fix(err, "Make room, or write somewhere else with %s.", out->option);
	return error__fix(err,
			  "With %s, name one in a directory that exists and that you may write to.",
			  out->option);
}

int outfile__create(int dir, const char *name)
{
	int fd = openat(dir, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, RESULT_MODE);
	struct invoker invoker = invoker__get();

	/* Some file systems have no owners to give. The file is then ours, and as private. */
	if (fd >= 0 && invoker.uid != geteuid() && fchown(fd, invoker.uid, invoker.gid))
		errno = 0;
	return fd;
}

static void outfile__name_beside(const struct outfile *out, const char *suffix,
				 char name[NAME_MAX + 1])
{
	snprintf(name, NAME_MAX + 1, "%.*s%s", NAME_MAX - SUFFIX_MAX, out->dest.name, suffix);
}

/* Opens a new file beside the final one. */
static int outfile__open_temp(struct outfile *out)
{
	char suffix[SUFFIX_MAX];
	int fd;

	do {
		snprintf(suffix, sizeof(suffix), ".%08x", arc4random());
		outfile__name_beside(out, suffix, out->temp);
		fd = outfile__create(out->dest.dir, out->temp);
	} while (fd < 0 && errno == EEXIST);
	if (fd >= 0)
		return fd;
	out->temp[0] = '\0';
	return -errno;
}

static bool names_stdout(const char *path)
{
	return !path || !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

bool outfile__is_stdout(const char *path)
{
	struct stat named, out;

	return names_stdout(path) ||
	       (!stat(path, &named) && !fstat(STDOUT_FILENO, &out) && !S_ISCHR(out.st_mode) &&
		named.st_dev == out.st_dev && named.st_ino == out.st_ino);
}

/* The name that an older recording moves to is held to the same rules as its own. */
static int outfile__check_old(struct outfile *out, struct destination *old)
{
	int ret;

	*old = out->dest;
	outfile__name_beside(out, OLD_SUFFIX, old->name);
	ret = destination__check(old);
	if (ret == -EPERM || ret == -EISDIR || (!ret && destination__is_stream(old))) {
		out->dest.refusal = "to be kept as FILE" OLD_SUFFIX ", and that is something else";
		return -EPERM;
	}
	return ret;
}

static int outfile__check(struct outfile *out, struct destination *old)
{
	struct destination *dest = &out->dest;
	int ret = destination__check(dest);

	old->name[0] = '\0';
	if (ret || !dest->for_recording || !dest->exists || destination__is_stream(dest) ||
	    !dest->st.st_size)
		return ret;
	return outfile__check_old(out, old);
}

static int outfile__open_as(struct outfile *out, const char *path, const char *option,
			    bool for_recording, struct error *err)
{
	struct destination old;
	int fd;

	*out = (struct outfile){ .option = option };
	if (names_stdout(path)) {
		out->file = stdout;
		return 0;
	}
	out->path = path;
	fd = destination__find(&out->dest, path);
	out->dest.for_recording = for_recording;
	fd = fd ?: outfile__check(out, &old);
	if (!fd)
		fd = destination__is_stream(&out->dest) ?
			     destination__open(&out->dest, O_WRONLY | O_APPEND) :
			     outfile__open_temp(out);
	out->file = fd < 0 ? NULL : fdopen(fd, "w");
	if (out->file)
		return 0;

	outfile__fail(out, fd < 0 ? fd : -errno, err);
	if (fd >= 0)
		close(fd);
	outfile__discard(out);
	return error__code(err);
}

int outfile__open_by(struct outfile *out, const char *path, const char *option, struct error *err)
{
	return outfile__open_as(out, path, option, false, err);
}

int outfile__open_recording(struct outfile *out, const char *path, struct error *err)
{
	return outfile__open_as(out, path, "-o FILE", true, err);
}

int outfile__flush(struct outfile *out, struct error *err)
{
	if (out->failure)
		return outfile__fail(out, out->failure, err);
	/* After an earlier failure errno is stale, so provoke the failure again. */
	if (ferror(out->file))
		fputc('\n', out->file);
	errno = 0;
	if (!fflush(out->file) && !ferror(out->file))
		return 0;
	out->failure = error__negative(-errno);
	return outfile__fail(out, out->failure, err);
}

/* Gives the temporary file @name, unless that is taken. */
static bool outfile__take_name(struct outfile *out, const char *name)
{
	int dir = out->dest.dir;

	/* NFS has links, and no such rename. */
	if (renameat2(dir, out->temp, dir, name, RENAME_NOREPLACE) &&
	    (linkat(dir, out->temp, dir, name, 0) || unlinkat(dir, out->temp, 0)))
		return false;
	snprintf(out->temp, sizeof(out->temp), "%s", name);
	return true;
}

/* Leaves the temporary file for good, and says ahead of the fix that it holds @what. */
static void outfile__leave(struct outfile *out, const char *what, struct error *err)
{
	const char *path = out->dest.path, *slash = strrchr(path, '/');
	struct error before = *err;

	error__fix(err, "%s is in %.*s%s. %s", what, slash ? (int)(slash + 1 - path) : 0, path,
		   out->temp, before.fix);
	out->temp[0] = '\0';
}

/* The size of the file up to its last newline. */
static off_t whole_lines(int fd)
{
	char block[4096];

	for (off_t end = lseek(fd, 0, SEEK_END); end > 0;) {
		size_t size = min_t(off_t, end, sizeof(block));
		const char *newline;

		end -= size;
		if (fd__read_at(fd, block, size, end) != (ssize_t)size)
			return end + size;
		newline = memrchr(block, '\n', size);
		if (newline)
			return end + (newline + 1 - block);
	}
	return 0;
}

void outfile__salvage(struct outfile *out, struct error *err)
{
	char partial[NAME_MAX + 1];
	off_t size;

	if (!out->file || !out->temp[0])
		return;
	if (!ferror(out->file))
		fflush(out->file);
	__fpurge(out->file);
	size = whole_lines(fileno(out->file));
	if (!size)
		return;
	if (ftruncate(fileno(out->file), size))
		errno = 0; /* half a line more is no reason to lose the rest */
	outfile__name_beside(out, PARTIAL_SUFFIX, partial);
	if (!outfile__take_name(out, out->dest.name))
		outfile__take_name(out, partial);
	outfile__leave(out, "What was captured until then", err);
}

void outfile__keep_part(struct outfile *out, struct error *err)
{
	char partial[NAME_MAX + 1];

	if (!out->temp[0] || lseek(fileno(out->file), 0, SEEK_END) <= 0)
		return;
	outfile__name_beside(out, PARTIAL_SUFFIX, partial);
	outfile__take_name(out, partial);
	outfile__leave(out, "The part that was written", err);
}

/* The name may have been taken during the run, as by a command that records to it. */
static int outfile__replace(struct outfile *out, struct error *err)
{
	struct destination old, *dest = &out->dest;
	int ret = outfile__check(out, &old);

	if (!ret && old.name[0] && renameat(dest->dir, dest->name, dest->dir, old.name))
		ret = -errno;
	if (!ret && renameat(dest->dir, out->temp, dest->dir, dest->name))
		ret = -errno;
	if (ret) {
		outfile__fail(out, ret, err);
		outfile__leave(out, "The result", err);
	}
	out->temp[0] = '\0';
	return ret;
}

int outfile__publish(struct outfile *out, struct error *err)
{
	return outfile__flush(out, err) ?: out->temp[0] ? outfile__replace(out, err) : 0;
}

int outfile__commit(struct outfile *out, struct error *err)
{
	int ret = outfile__flush(out, err);

	/* NFS reports a full disk at a close, and the file must stay open to be salvaged. */
	if (!ret && out->path && close(dup(fileno(out->file))) && errno != EBADF)
		ret = outfile__fail(out, -errno, err);
	if (!ret && out->temp[0])
		ret = outfile__replace(out, err);
	if (!ret)
		outfile__discard(out);
	return ret;
}

void outfile__discard(struct outfile *out)
{
	if (out->file && out->path)
		fclose(out->file);
	if (out->temp[0])
		unlinkat(out->dest.dir, out->temp, 0);
	if (out->path && out->dest.dir >= 0)
		close(out->dest.dir);
	*out = (struct outfile){};
}

struct stamped_path stamped_path__of(const char *path)
{
	u64 hundredths = clock__read(CLOCK_REALTIME) / (NSEC_PER_SEC / 100);
	struct stamped_path stamped;
	struct stat st;

	do {
		time_t seconds = hundredths / 100;
		char stamp[32] = "";
		struct tm local;

		if (localtime_r(&seconds, &local))
			strftime(stamp, sizeof(stamp), "%Y%m%d%H%M%S", &local);
		snprintf(stamped.text, sizeof(stamped.text), "%.*s.%s%02u", PATH_MAX - 64, path,
			 stamp, (unsigned int)(hundredths++ % 100));
	} while (!lstat(stamped.text, &st));
	return stamped;
}
