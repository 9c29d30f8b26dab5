// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/demangle.h"

#include <setjmp.h>
#include <stdbool.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

struct sink {
	struct demangled *buf;
	size_t len;
	jmp_buf full;
};

typedef int demangler_fn(const char *name, int options, demangle_callbackref callback, void *sink);

static void sink__append(const char *text, size_t len, void *opaque)
{
	struct sink *sink = opaque;

	/* The callback has no other way to stop a demangler. */
	if (len >= sizeof(sink->buf->text) - sink->len)
		longjmp(sink->full, 1);
	memcpy(sink->buf->text + sink->len, text, len);
	sink->len += len;
	sink->buf->text[sink->len] = '\0';
}

static bool run_demangler(demangler_fn *demangler, const char *name, int options,
			  struct demangled *buf)
{
	struct sink sink = { .buf = buf };

	if (setjmp(sink.full))
		return false;
	return demangler(name, options, sink__append, &sink) && sink.len;
}

const char *demangle(const char *name, struct demangled *buf)
{
	if (name[0] != '_')
		return name;
	/* Rust first, since its older names are valid C++ names too. */
	if (run_demangler(rust_demangle_callback, name, DMGL_NO_OPTS, buf) ||
	    run_demangler(cplus_demangle_v3_callback, name, DMGL_NO_OPTS, buf))
		return buf->text;
	return name;
}

const char *demangle_signature(const char *name, struct demangled *buf)
{
	char *clone;

	if (!run_demangler(cplus_demangle_v3_callback, name, DMGL_PARAMS | DMGL_RET_DROP, buf))
		return NULL;
	clone = strstr(buf->text, " [clone ");
	if (clone)
		*clone = '\0';
	return buf->text;
}
