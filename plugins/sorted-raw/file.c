// SPDX-License-Identifier: GPL-2.0
#include "plugins/sorted-raw/file.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "util/base/fd.h"

void file__release(struct file *file, struct buffer *buffer)
{
	file->allocated -= buffer->capacity;
	free(buffer->data);
	*buffer = (struct buffer){};
}

void file__exit(struct file *file)
{
	file__release(file, &file->packed);
	ZSTD_freeDCtx(file->zstd);
}

static int file__reserve(struct file *file, struct buffer *buffer, u64 size, struct error *err)
{
	buffer->size = 0;
	if (size <= buffer->capacity)
		return 0;
	file__release(file, buffer);
	if (size > FILE_PIECE_MAX || file->allocated + size > FILE_BUDGET)
		return error__set(err, -EBADMSG,
				  "a part of %" PRIu64
				  " bytes is past the limits of %zu MiB each and %zu MiB in all",
				  size, FILE_PIECE_MAX >> 20, FILE_BUDGET >> 20);
	buffer->data = malloc(size);
	if (!buffer->data)
		return error__nomem(err);
	buffer->capacity = size;
	file->allocated += size;
	return 0;
}

static u64 file__clamp(const struct file *file, u64 offset, u64 size)
{
	return offset < file->size ? min(size, file->size - offset) : 0;
}

int file__read(struct file *file, u64 offset, u64 size, struct buffer *buffer, struct error *err)
{
	ssize_t got;

	size = file__clamp(file, offset, size);
	if (file__reserve(file, buffer, size, err))
		return error__code(err);
	got = fd__read_at(file->fd, buffer->data, size, offset);
	if (got < 0)
		return error__errno(err, "cannot read the trace at byte %" PRIu64, offset);
	buffer->size = got;
	return 0;
}

struct cursor file__peek(const struct file *file, u64 offset, void *space, size_t size)
{
	ssize_t got = pread(file->fd, space, file__clamp(file, offset, size), offset);

	return file__cursor(file, &(struct buffer){ .data = space, .size = got > 0 ? got : 0 });
}

struct cursor file__cursor(const struct file *file, const struct buffer *buffer)
{
	struct cursor c = cursor__of(buffer->data, buffer->size);

	c.swap = file->swap;
	return c;
}

static bool file__decompress(struct file *file, u8 *out, size_t size)
{
	const struct buffer *in = &file->packed;
	uLongf got = size;

	if (file->codec == CODEC_ZLIB)
		return uncompress(out, &got, in->data, in->size) == Z_OK && got == size;
	if (!file->zstd)
		file->zstd = ZSTD_createDCtx();
	return file->codec == CODEC_ZSTD && file->zstd &&
	       ZSTD_decompressDCtx(file->zstd, out, size, in->data, in->size) == size;
}

/* Counts a chunk that has proved its sizes, since a claim alone may be mere damage. */
static int file__check_ratio(struct file *file, u32 packed, u32 unpacked, struct error *err)
{
	file->total_packed += packed;
	file->total_unpacked += unpacked;
	if (file->total_unpacked <= FILE_BOMB_GRACE ||
	    file->total_unpacked / FILE_RATIO_MAX <= min(file->total_packed, file->size))
		return 0;
	error__set(err, -EFBIG, "the trace unpacks to more than %d times its size", FILE_RATIO_MAX);
	return error__fix(
		err,
		"If you trust the file, unpack it with: trace-cmd convert --compression none -i FILE -o NEW_FILE");
}

int file__unpack(struct file *file, u64 *offset, struct buffer *buffer, struct error *err)
{
	u32 sizes[2];
	struct cursor c = file__peek(file, *offset, sizes, sizeof(sizes));
	u32 packed = cursor__u32(&c), unpacked = cursor__u32(&c);
	u64 start = *offset + sizeof(sizes);

	if (cursor__overrun(&c) || file__clamp(file, start, packed) < packed)
		return error__set(err, -EBADMSG,
				  "the compressed data at byte %" PRIu64 " is cut short", *offset);
	if (file__read(file, start, packed, &file->packed, err) ||
	    file__reserve(file, buffer, unpacked, err))
		return error__code(err);
	if (!packed || (unpacked && !file__decompress(file, buffer->data, unpacked)))
		return error__set(err, -EBADMSG,
				  "the compressed data at byte %" PRIu64 " is corrupt", *offset);
	if (file__check_ratio(file, packed, unpacked, err))
		return error__code(err);
	buffer->size = unpacked;
	*offset = start + packed;
	return 0;
}
