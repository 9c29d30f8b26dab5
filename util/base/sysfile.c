// SPDX-License-Identifier: GPL-2.0
#include "util/base/sysfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ssize_t sysfile__read_start(int dir, const char *path, void *buf, size_t size)
{
	int fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t got;

	if (fd < 0)
		return -errno;
	got = read(fd, buf, size);
	if (got < 0)
		got = -errno;
	close(fd);
	return got;
}

ssize_t sysfile__read(char *buf, size_t size, const char *path_fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	ssize_t len;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);

	len = sysfile__read_start(AT_FDCWD, path, buf, size - 1);
	if (len > 0 && buf[len - 1] == '\n')
		len--;
	buf[len > 0 ? len : 0] = '\0';
	return len;
}

char *sysfile__load(const char *path_fmt, ...)
{
	char path[PATH_MAX], *text = NULL;
	size_t capacity = 0;
	va_list args;
	FILE *file;
	int error;

	va_start(args, path_fmt);
	vsnprintf(path, sizeof(path), path_fmt, args);
	va_end(args);

	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getdelim(&text, &capacity, '\0', file) >= 0) {
		fclose(file);
		return text;
	}
	error = feof(file) ? ENODATA : errno;
	free(text);
	fclose(file);
	errno = error;
	return NULL;
}

u64 sysfile__last_number(const char *status, const char *key, int base)
{
	const char *line = strstr(status, key), *tab;

	if (!line)
		return 0;
	tab = memrchr(line, '\t', strchrnul(line + 1, '\n') - line);
	return tab ? strtoull(tab + 1, NULL, base) : 0;
}
