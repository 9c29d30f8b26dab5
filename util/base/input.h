/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_INPUT_H
#define XTOP_BASE_INPUT_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "util/base/error.h"

/*
 * A file or pipe, read once from front to back through a window, so that memory
 * does not follow its size. Gzipped content is unpacked on the way, and offsets
 * count unpacked bytes. Damaged or cut gzip data ends the content early and
 * sets input__damage(). One thread at a time.
 */
struct input;

/* The most that can be looked at in one piece. */
#define INPUT_PEEK_MAX ((size_t)256 << 20)
/* Beyond its first 16 MiB, gzip data that unpacks to more than this many times its size is a bomb. */
#define INPUT_RATIO_MAX 400

/*
 * Opens @path, or standard input for "-". Of a directory, as perf record --threads
 * and --kcore write, it opens the file "data". Returns NULL on failure.
 */
struct input *input__open(const char *path, struct error *err);

/* As input__open(), taking over @fd even on failure. */
struct input *input__from_fd(int fd, const char *name, struct error *err);
void input__close(struct input *in);

/* What messages call the input. */
const char *input__name(const struct input *in);

/* Fills @st, and returns whether the input is a regular file. */
bool input__stat(const struct input *in, struct stat *st);

/* When the file was made, on CLOCK_REALTIME; or 0. */
u64 input__created(const struct input *in);

/*
 * Points @data at the unread bytes, without consuming them. Returns how many are
 * there: at least @want unless the content ends sooner, and often more. They
 * stay valid until the next peek or skip. Returns a negative errno on failure.
 */
ssize_t input__peek(struct input *in, size_t want, const void **data, struct error *err);

/* Consumes @size bytes out of those last peeked, and leaves them valid. */
void input__consume(struct input *in, size_t size);

/* Consumes @size bytes unseen. Returns how many there were, or a negative errno. */
s64 input__skip(struct input *in, u64 size, struct error *err);

/* The offset of the next unread byte. */
u64 input__offset(const struct input *in);

/* Why gzip data ended early, or NULL if it did not. */
const char *input__damage(const struct input *in);

/*
 * For formats that need random access: a descriptor for pread(), owned by @in,
 * of the whole content, whose size goes to @size. A pipe or gzip data is first
 * spooled to an unlinked file in $TMPDIR. Call it before consuming anything.
 * Reading from the front still works afterwards.
 */
int input__seekable(struct input *in, u64 *size, struct error *err);

/* Goes back to the start. Call it before the first reading too, so that a pipe is spooled. */
int input__rewind(struct input *in, struct error *err);

/* Calls @fn after each read with the bytes read so far and in all (0 for a pipe). */
void input__on_progress(struct input *in, void (*fn)(u64 done, u64 total));

#endif /* XTOP_BASE_INPUT_H */
