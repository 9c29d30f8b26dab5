// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/decoder.h"
#include "util/base/fd.h"

/* The same on every architecture. The headers of the kernel's tools hide the C library's. */
#define NR_OPENAT2 437
#define XZ_MEMORY_MAX ((u64)128 << 20)
#define XZ_MAGIC "\3757zXZ"

int file__open(const char *path)
{
	struct stat st;
	int fd;

	if (stat(path, &st))
		return -errno;
	if (!S_ISREG(st.st_mode))
		return -ENODEV;
	/* The path may have changed hands since. */
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return -errno;
	if (fstat(fd, &st) || !S_ISREG(st.st_mode)) {
		close(fd);
		return -ENODEV;
	}
	return fd;
}

int file__stat_cached(int fd, struct stat *st)
{
	struct statx cached;

	if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_MTIME | STATX_NLINK, &cached))
		return -errno;
	*st = (struct stat){ .st_nlink = cached.stx_nlink,
			     .st_mtim = { cached.stx_mtime.tv_sec, cached.stx_mtime.tv_nsec } };
	return 0;
}

/* Opens the file of an O_PATH @handle, and closes that. */
static int reopen(int handle)
{
	struct stat st;
	char link[32];
	int ret;

	if (handle < 0)
		return -errno;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", handle);
	ret = !fstat(handle, &st) && S_ISLNK(st.st_mode) ? -ELOOP : file__open(link);
	close(handle);
	return ret;
}

static int open_in_root(s32 pid, const char *path, int flags)
{
	struct open_how how = { .flags = O_PATH | O_CLOEXEC | flags, .resolve = RESOLVE_IN_ROOT };
	int root, handle, ret;
	char link[32];

	snprintf(link, sizeof(link), "/proc/%d/root", pid);
	root = open(link, O_PATH | O_CLOEXEC | O_DIRECTORY);
	if (root < 0)
		return -errno;
	handle = syscall(NR_OPENAT2, root, path, &how, sizeof(how));
	/* Before Linux 5.6, and under some seccomp filters. */
	if (handle < 0 && (errno == ENOSYS || errno == EPERM))
		handle = openat(root, path + strspn(path, "/"), how.flags | O_NOFOLLOW);
	ret = reopen(handle);
	close(root);
	return ret;
}

int file__open_in_root(s32 pid, const char *path)
{
	return open_in_root(pid, path, 0);
}

int file__open_no_link(s32 pid, const char *path)
{
	return pid ? open_in_root(pid, path, O_NOFOLLOW) :
		     reopen(open(path, O_PATH | O_CLOEXEC | O_NOFOLLOW));
}

int file__from_memory(const void *data, size_t size)
{
	int fd = memfd_create("xtop-image", MFD_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (!fd__write_all(fd, data, size)) {
		close(fd);
		return -ENOMEM;
	}
	return fd;
}

int file__from_xz(const void *data, size_t size)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	int fd = file__from_memory(NULL, 0);
	lzma_ret status;
	u8 chunk[16384];

	if (fd < 0)
		return fd;
	status = lzma_stream_decoder(&stream, XZ_MEMORY_MAX, 0);
	stream.next_in = data;
	stream.avail_in = size;
	while (status == LZMA_OK && stream.total_out <= FILE_UNPACKED_MAX) {
		stream.next_out = chunk;
		stream.avail_out = sizeof(chunk);
		status = lzma_code(&stream, LZMA_FINISH);
		if (!fd__write_all(fd, chunk, sizeof(chunk) - stream.avail_out))
			status = LZMA_MEM_ERROR;
	}
	lzma_end(&stream);
	if (status == LZMA_STREAM_END)
		return fd;
	close(fd);
	return -ENOEXEC;
}

int file__unpack(int fd)
{
	char magic[sizeof(XZ_MAGIC)];
	int ret = -ENOEXEC;
	struct stat st;
	void *packed;

	if (fd < 0 || fstat(fd, &st) || pread(fd, magic, sizeof(magic), 0) != sizeof(magic) ||
	    memcmp(magic, XZ_MAGIC, sizeof(magic)))
		return fd;
	packed = (u64)st.st_size <= FILE_UNPACKED_MAX ? malloc(st.st_size) : NULL;
	if (packed && pread(fd, packed, st.st_size, 0) == st.st_size)
		ret = file__from_xz(packed, st.st_size);
	free(packed);
	close(fd);
	return ret;
}

struct line_reader {
	file_line_fn *fn;
	void *context;
	struct decoder decoder;
	u64 offset;    /* of the start of the buffer */
	size_t filled; /* bytes in the buffer */
	bool overlong; /* the buffer starts inside a line that is being skipped */
	char buf[FILE_LINE_MAX];
};

static int line_reader__emit(struct line_reader *reader, const char *line, const char *end)
{
	if (reader->overlong) {
		reader->overlong = false;
		return 0;
	}
	return end > line ? reader->fn(reader->context, line, end) : 0;
}

static const char *find_or_end(const char *from, const char *end, char ch)
{
	return memchr(from, ch, end - from) ?: end;
}

/* Passes on the whole lines in the buffer, and keeps the rest unless it is the @last. */
static int line_reader__drain(struct line_reader *reader, bool last)
{
	const char *text, *line, *end, *lf, *cr;
	ssize_t len = decoder__run(&reader->decoder, reader->buf, reader->filled, &text);
	size_t taken;
	int ret = 0;

	if (len < 0)
		return len;
	end = text + len;
	lf = find_or_end(text, end, '\n');
	cr = find_or_end(text, end, '\r');
	for (line = text; !ret && lf != cr;) {
		const char **next = lf < cr ? &lf : &cr;

		ret = line_reader__emit(reader, line, *next);
		line = *next + 1;
		*next = find_or_end(line, end, **next);
	}
	if (line == text && reader->filled == sizeof(reader->buf)) {
		if (!len)
			return -EILSEQ;
		reader->overlong = true;
		line = end;
	} else if (!ret && last && reader->filled) {
		if (decoder__size_in_file(&reader->decoder, text, len) < reader->filled)
			return -EILSEQ;
		ret = line_reader__emit(reader, line, end);
		line = end;
	}
	taken = decoder__size_in_file(&reader->decoder, text, line - text);
	reader->offset += taken;
	reader->filled -= taken;
	memmove(reader->buf, reader->buf + taken, reader->filled);
	return ret;
}

static int line_reader__run(struct line_reader *reader, int fd, bool growing)
{
	ssize_t got = pread(fd, reader->buf, DECODER_MARK_MAX, 0);
	int ret = got < 0 ? -errno : decoder__init(&reader->decoder, reader->buf, got);

	if (ret < 0)
		return ret;
	reader->offset = reader->offset ?: (u64)ret;
	do {
		got = pread(fd, reader->buf + reader->filled, sizeof(reader->buf) - reader->filled,
			    reader->offset + reader->filled);
		if (got < 0)
			return -errno;
		reader->filled += got;
		ret = line_reader__drain(reader, !got && !growing);
	} while (got && !ret);
	return ret;
}

int file__read_lines(int fd, u64 *offset, bool growing, file_line_fn *fn, void *context)
{
	struct line_reader *reader = calloc(1, sizeof(*reader));
	int ret;

	if (!reader)
		return -ENOMEM;
	reader->fn = fn;
	reader->context = context;
	reader->offset = *offset;
	ret = line_reader__run(reader, fd, growing);
	*offset = reader->offset;
	decoder__exit(&reader->decoder);
	free(reader);
	return ret;
}

static bool is_blank(char ch)
{
	return ch == ' ' || ch == '\t';
}

const char *file__hex_field(const char *pos, const char *end, u64 *value)
{
	/* Each value plus 1. Most of reading kallsyms is this loop. */
	static const u8 digits[256] = {
		['0'] = 1,  ['1'] = 2,	['2'] = 3,  ['3'] = 4,	['4'] = 5,  ['5'] = 6,
		['6'] = 7,  ['7'] = 8,	['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
		['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
		['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
	};
	const char *first;
	u64 sum = 0;

	if (end - pos > 2 && pos[0] == '0' && (pos[1] | 0x20) == 'x')
		pos += 2;
	for (first = pos; pos < end && digits[(u8)*pos]; pos++)
		sum = (sum << 4) + digits[(u8)*pos] - 1;
	if (pos == first || pos - first > 16 || pos == end || !is_blank(*pos))
		return NULL;
	while (pos < end && is_blank(*pos))
		pos++;
	*value = sum;
	return pos;
}
