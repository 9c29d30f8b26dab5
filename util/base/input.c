// SPDX-License-Identifier: GPL-2.0
#include "util/base/input.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "util/base/array.h"
#include "util/base/fd.h"

/* Small enough to stay in the L2 cache between read() and the parser. */
#define WINDOW_SIZE ((size_t)256 * 1024)
#define PACKED_SIZE ((size_t)64 * 1024)
/* The densest JSON of this size is parsed well within a second. */
#define BOMB_GRACE ((u64)16 << 20)

struct gunzip {
	z_stream stream;
	bool in_member;
	u64 unpacked;
	u8 packed[PACKED_SIZE];
};

struct input {
	int fd;
	char *name;
	bool regular;	  /* fd is a file that starts with the content */
	bool was_regular; /* so it was when it was opened, and st is of then */
	struct stat st;
	bool ended;
	const char *damage;
	u64 file_size;
	u64 file_read;
	u64 offset; /* of window.items[pos] */
	size_t pos;
	ARRAY(u8) window;
	struct gunzip *gunzip;
	void (*progress)(u64 done, u64 total);
};

static ssize_t input__read_file(struct input *in, void *buf, size_t size, struct error *err)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(in->fd, buf, size));

	if (got < 0)
		return error__errno(err, "cannot read %s", in->name);
	in->file_read += got;
	if (in->progress)
		in->progress(in->file_read, in->file_size);
	return got;
}

/*
 * zlib's inflate(), and not its gzread(), which in 1.2.13 loses data: it reports a clean end at
 * a later member whose first byte is damaged or that follows padding, and at a bad checksum it
 * withholds all that the call had unpacked.
 */
static ssize_t input__read_gzip(struct input *in, void *buf, size_t size, struct error *err)
{
	struct gunzip *gz = in->gunzip;
	z_stream *z = &gz->stream;

	z->next_out = buf;
	z->avail_out = size;
	while (z->avail_out == size && !in->damage) {
		int ret;

		if (!z->avail_in) {
			ssize_t got = input__read_file(in, gz->packed, PACKED_SIZE, err);

			if (got < 0 || (!got && !gz->in_member))
				return got;
			z->next_in = gz->packed;
			z->avail_in = got;
		}
		if (!gz->in_member && !*z->next_in) { /* padding after a member, as gzip allows */
			z->next_in++;
			z->avail_in--;
			continue;
		}
		gz->in_member = true;
		ret = inflate(z, Z_NO_FLUSH);
		if (ret == Z_STREAM_END) {
			gz->in_member = false;
			inflateReset(z);
		} else if (ret == Z_MEM_ERROR) {
			return error__nomem(err);
		} else if (ret != Z_OK) {
			in->damage = ret == Z_BUF_ERROR ? "the gzip data is cut short" :
							  "the gzip data is corrupt";
		}
	}
	gz->unpacked += size - z->avail_out;
	if (gz->unpacked > BOMB_GRACE &&
	    gz->unpacked / INPUT_RATIO_MAX > in->file_read - z->avail_in) {
		error__set(err, -EFBIG, "%s unpacks to more than %d times its size", in->name,
			   INPUT_RATIO_MAX);
		return error__fix(err, "If you trust the file, unpack it with gunzip first.");
	}
	return size - z->avail_out;
}

ssize_t input__peek(struct input *in, size_t want, const void **data, struct error *err)
{
	if (want > INPUT_PEEK_MAX)
		return error__set(err, -EFBIG, "%s has an item of %zu bytes, over the limit of %zu",
				  in->name, want, INPUT_PEEK_MAX);

	while (in->window.nr - in->pos < want && !in->ended) {
		size_t room;
		ssize_t got;

		if (in->pos) {
			in->window.nr -= in->pos;
			memmove(in->window.items, in->window.items + in->pos, in->window.nr);
			in->pos = 0;
		}
		/* Grow with the data that arrives, not with what a header claims. */
		if (array__reserve(&in->window, in->window.nr + PACKED_SIZE))
			return error__nomem(err);
		room = in->window.cap - in->window.nr;
		got = (in->gunzip ?
			       input__read_gzip :
			       input__read_file)(in, in->window.items + in->window.nr, room, err);
		if (got < 0)
			return got;
		in->window.nr += got;
		in->ended = !got;
	}
	*data = in->window.items + in->pos;
	return in->window.nr - in->pos;
}

void input__consume(struct input *in, size_t size)
{
	in->pos += size;
	in->offset += size;
}

s64 input__skip(struct input *in, u64 size, struct error *err)
{
	u64 left = size;

	while (left) {
		const void *data;
		ssize_t got = input__peek(in, 1, &data, err);

		if (got < 0)
			return got;
		if (!got)
			break;
		got = min_t(u64, got, left);
		input__consume(in, got);
		left -= got;
	}
	return size - left;
}

/* Peeks at the first bytes, and hands them to zlib if they are gzip's. */
static int input__detect_gzip(struct input *in, struct error *err)
{
	struct gunzip *gz;
	const void *data;
	ssize_t got;

	/* The window is still no larger than the buffer for packed bytes. */
	got = input__peek(in, 1, &data, err);
	if (got == 1) {
		ssize_t more = input__read_file(in, in->window.items + 1, PACKED_SIZE - 1, err);

		if (more < 0)
			return more;
		got += more;
		in->window.nr = got;
	}
	if (got < 2 || memcmp(data, "\x1f\x8b", 2) != 0)
		return got < 0 ? got : 0;

	gz = calloc(1, sizeof(*gz));
	if (!gz || inflateInit2(&gz->stream, MAX_WBITS + 16) != Z_OK) {
		free(gz);
		return error__nomem(err);
	}
	gz->stream.next_in = memcpy(gz->packed, data, got);
	gz->stream.avail_in = got;
	in->gunzip = gz;
	in->window.nr = 0;
	return 0;
}

static void input__drop_gzip(struct input *in)
{
	if (in->gunzip)
		inflateEnd(&in->gunzip->stream);
	free(in->gunzip);
	in->gunzip = NULL;
}

struct input *input__from_fd(int fd, const char *name, struct error *err)
{
	struct input *in = calloc(1, sizeof(*in));

	if (!in) {
		close(fd);
		error__nomem(err);
		return NULL;
	}
	in->fd = fd;
	in->name = strdup(name);
	if (!in->name)
		goto out_nomem;
	if (!fstat(fd, &in->st) && S_ISREG(in->st.st_mode) && lseek(fd, 0, SEEK_CUR) == 0) {
		in->regular = in->was_regular = true;
		in->file_size = in->st.st_size;
	}
	if (input__detect_gzip(in, err)) {
		if (err->code == -EISDIR)
			error__fix(err, "Name a file, not a directory.");
		goto out_close;
	}
	if (!array__reserve(&in->window, WINDOW_SIZE))
		return in;
out_nomem:
	error__nomem(err);
out_close:
	input__close(in);
	return NULL;
}

struct input *input__open(const char *path, struct error *err)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? "standard input" : path;
	char inner[PATH_MAX];
	int fd;

	snprintf(inner, sizeof(inner), "%s/data", path);
	if (!is_stdin && *path && !access(inner, F_OK))
		name = path = inner;
	if (is_stdin && isatty(STDIN_FILENO)) {
		error__set(err, -EINVAL, "standard input is a terminal");
		error__fix(err, "Pipe a recording in, or name a file with -i FILE.");
		return NULL;
	}
	fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		error__errno(err, "cannot open %s", name);
		error__fix(err, "Name a file that exists and that you may read.");
		return NULL;
	}
	return input__from_fd(fd, name, err);
}

void input__close(struct input *in)
{
	if (!in)
		return;
	input__drop_gzip(in);
	array__exit(&in->window);
	close(in->fd);
	free(in->name);
	free(in);
}

static int input__spool(struct input *in, struct error *err)
{
	int fd = fd__open_temp("spool");
	const void *data;
	ssize_t got;

	if (fd < 0)
		goto out_spool;
	while ((got = input__peek(in, 1, &data, err)) > 0) {
		if (!fd__write_all(fd, data, got))
			goto out_spool;
		input__consume(in, got);
	}
	if (got < 0)
		goto out_close;

	lseek(fd, 0, SEEK_SET);
	close(in->fd);
	input__drop_gzip(in);
	in->fd = fd;
	in->regular = true;
	in->ended = false;
	in->file_size = in->offset;
	in->file_read = 0;
	in->offset = 0;
	return 0;

out_spool:
	error__errno(err, "cannot spool %s to %s", in->name, fd__temp_dir());
	error__fix(err, "Set TMPDIR to a directory with room, or give an unpacked file.");
out_close:
	if (fd >= 0)
		close(fd);
	return error__code(err);
}

int input__seekable(struct input *in, u64 *size, struct error *err)
{
	if ((!in->regular || in->gunzip) && input__spool(in, err))
		return error__code(err);
	*size = in->file_size;
	return in->fd;
}

int input__rewind(struct input *in, struct error *err)
{
	u64 size;

	if (input__seekable(in, &size, err) < 0)
		return error__code(err);
	if (lseek(in->fd, 0, SEEK_SET))
		return error__errno(err, "cannot read %s again", in->name);
	in->ended = false;
	in->file_read = in->offset = 0;
	in->pos = in->window.nr = 0;
	return 0;
}

const char *input__name(const struct input *in)
{
	return in->name;
}

bool input__stat(const struct input *in, struct stat *st)
{
	*st = in->st;
	return in->was_regular;
}

u64 input__created(const struct input *in)
{
	struct statx st;

	if (statx(in->fd, "", AT_EMPTY_PATH, STATX_BTIME, &st) || !(st.stx_mask & STATX_BTIME))
		return 0;
	return st.stx_btime.tv_sec * NSEC_PER_SEC + st.stx_btime.tv_nsec;
}

u64 input__offset(const struct input *in)
{
	return in->offset;
}

const char *input__damage(const struct input *in)
{
	return in->damage;
}

void input__on_progress(struct input *in, void (*fn)(u64 done, u64 total))
{
	in->progress = fn;
}
