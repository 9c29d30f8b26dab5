// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/srcline.h"

#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

static bool is_library(const char *path)
{
	static const char *const folders[] = {
		"/usr/include/",     "/usr/local/include/",
		"/include/c++/",     "/lib/gcc/",
		"/lib/clang/",	     "/rustc/",
		"/usr/src/rustc-",   "/rust/deps/",
		"/lib/rustlib/src/", "/cargo/registry/",
		"/.cargo/",
	};

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (strstr(path, folders[i]))
			return true;
	return false;
}

const char *srcline__spell(struct srcline *buf, const struct source_line *lines, int nr)
{
	int own = 0;

	if (nr < 1 || !lines->file)
		return NULL;
	while (own < nr && (!lines[own].file || is_library(lines[own].file)))
		own++;
	if (own && own < nr)
		snprintf(buf->text, sizeof(buf->text), "%s:%u in %s:%u", basename(lines->file),
			 lines->line, basename(lines[own].file), lines[own].line);
	else
		snprintf(buf->text, sizeof(buf->text), "%s:%u", basename(lines->file), lines->line);
	return buf->text;
}
