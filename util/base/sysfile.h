/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_SYSFILE_H
#define XTOP_BASE_SYSFILE_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <sys/types.h>

/*
 * Files that the kernel makes up as they are read, in /proc, /sys and tracefs,
 * and whose size stat() does not tell. Any thread may call.
 */

/* Reads up to @size bytes of @path, under the directory @dir. Returns how many, or a negative errno. */
ssize_t sysfile__read_start(int dir, const char *path, void *buf, size_t size);

/*
 * Reads a small file as a string without its last newline. Returns the length,
 * or a negative errno and an empty string.
 */
ssize_t sysfile__read(char *buf, size_t size, const char *path_fmt, ...) __printf(3, 4);

/* Returns the whole text of a file, to be freed. With NULL errno is set, to ENODATA if it is empty. */
char *sysfile__load(const char *path_fmt, ...) __printf(1, 2);

/* The last number on the line of a task's @status that begins with @key, such as "\nNSpid:"; or 0. */
u64 sysfile__last_number(const char *status, const char *key, int base);

#endif /* XTOP_BASE_SYSFILE_H */
