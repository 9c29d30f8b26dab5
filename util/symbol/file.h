/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_FILE_H
#define XTOP_SYMBOL_FILE_H

#include <linux/types.h>
#include <sys/stat.h>
#include <stdbool.h>
#include <stddef.h>

/* Files at untrusted paths. Those that return a descriptor return a negative errno on failure. */

/* The longest line that file__read_lines() passes on. */
#define FILE_LINE_MAX ((size_t)64 << 10)
/* The most that xz data may unpack to. */
#define FILE_UNPACKED_MAX ((size_t)64 << 20)

/* Opens a regular file. Anything else, such as a FIFO or a device, is -ENODEV and is not opened. */
int file__open(const char *path);

/* As file__open(), with @path and its symbolic links resolved under the root of process @pid. */
int file__open_in_root(s32 pid, const char *path);

/* As file__open_in_root(), or for a @pid of 0 as file__open(), but a symbolic link is -ELOOP. */
int file__open_no_link(s32 pid, const char *path);

/* An unnamed file that holds a copy of @data, or what the xz stream @data unpacks to. */
int file__from_memory(const void *data, size_t size);
int file__from_xz(const void *data, size_t size);

/* Returns @fd, which may be an error, or for an xz file closes it and returns what it unpacks to. */
int file__unpack(int fd);

typedef int file_line_fn(void *context, const char *line, const char *end);

/*
 * Calls @fn for each line of @fd from @offset on, decoded and without its LF, CRLF or CR,
 * and moves @offset past it. Empty lines are passed over.
 * A last line without a newline is left for a later call
 * if the file is @growing. Returns 0, a negative errno, or the first error of @fn.
 */
int file__read_lines(int fd, u64 *offset, bool growing, file_line_fn *fn, void *context);

/* Parses hexadecimal digits, perhaps after 0x, and the blanks that must follow. Returns what is next, or NULL. */
const char *file__hex_field(const char *pos, const char *end, u64 *value);

/* Like fstat(), for the time of modification and the links, but it asks no file server. */
int file__stat_cached(int fd, struct stat *st);

#endif /* XTOP_SYMBOL_FILE_H */
