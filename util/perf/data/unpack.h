/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_UNPACK_H
#define XTOP_PERF_DATA_UNPACK_H

#include <linux/types.h>
#include <stddef.h>
#include <sys/types.h>

/*
 * Undoes `perf record -z`. The compressed records of a file are pieces of one
 * zstd stream, cut without regard to its frames or to the records inside. This
 * unpacks them through a small window, only as far as its reader asks.
 */
struct unpack;

/*
 * Past its first 128 MiB, data that unpacks to more than this many times its size
 * is a bomb. Samples that each hold 64 KiB of an idle stack come to about half of it.
 */
#define UNPACK_RATIO_MAX 4096

struct unpack *unpack__new(void);
void unpack__delete(struct unpack *unpack);

/* Adds a piece, which must stay in place until a peek has returned less than it wanted. */
void unpack__feed(struct unpack *unpack, const void *packed, size_t size);

/*
 * Points @data at the unread bytes and returns their number: at least @want, up to
 * 64 KiB, unless the pieces so far end sooner. Fails with -EBADMSG for corrupt data,
 * -EFBIG for a bomb, or -ENOMEM.
 */
ssize_t unpack__peek(struct unpack *unpack, size_t want, const void **data);

/* Consumes one record of @size bytes, which stays valid until the next peek. */
void unpack__consume(struct unpack *unpack, size_t size);

#endif /* XTOP_PERF_DATA_UNPACK_H */
