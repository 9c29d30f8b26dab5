/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_UNPACK_H
#define XTOP_PERF_DATA_UNPACK_H

#include <linux/types.h>
#include <stddef.h>
#include <sys/types.h>

/*
 * Undoes `perf record -z`. The compressed records of a file are pieces of one
 * zstd stream, cut without regard to its frames or to the records inside. This
 * unpacks them through a small window, at most a megabyte ahead of its reader.
 */
struct unpack;
struct pool;

/*
 * Past its first 128 MiB, data that unpacks to more than this many times its size
 * is a bomb. Samples that each hold 64 KiB of an idle stack come to about half of it.
 */
#define UNPACK_RATIO_MAX 4096

struct unpack *unpack__new(void);
void unpack__delete(struct unpack *unpack);

/* Adds the next piece. Returns 0 or -ENOMEM, as does the next. */
int unpack__feed(struct unpack *unpack, const void *packed, size_t size);

/*
 * Tells of the first piece that has been neither fed nor offered, so that @pool, which it
 * borrows, can unpack it ahead. No peek sees it until it is fed too.
 */
int unpack__offer(struct unpack *unpack, struct pool *pool, const void *packed, size_t size);

/*
 * Points @data at the unread bytes and returns their number: at least @want, up to
 * 64 KiB, unless the pieces so far end sooner. Fails with -EBADMSG for corrupt data,
 * -EFBIG for a bomb, or -ENOMEM.
 */
ssize_t unpack__peek(struct unpack *unpack, size_t want, const void **data);

/* Consumes one record of @size bytes, which stays valid until the next peek. */
void unpack__consume(struct unpack *unpack, size_t size);

#endif /* XTOP_PERF_DATA_UNPACK_H */
