// SPDX-License-Identifier: GPL-2.0
#include "util/base/source-kind.h"

#include <ctype.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/cursor.h"
#include "util/base/decoder.h"
#include "util/base/macro.h"
#include "util/base/perf-magic.h"

#define LONGEST_MAGIC 16

struct signature {
	const char *magic;
	size_t size;
	enum source_kind kind; /* 0 for what xtop knows but does not read */
	const char *what;
	const char *fix;
};

#define MAGIC(text) LIST_OF(text, sizeof(text) - 1)
#define PERF_DATA SOURCE_PERF_DATA, "a perf.data file", "Read it with: perf xtop report -i FILE"
#define HAS_NULS \
	0, "text with NUL bytes, as in UTF-16 without a byte order mark", "Save it as UTF-8."

static const struct signature signatures[] = {
	{ MAGIC("PERFFILE"), PERF_DATA },
	{ MAGIC("\x17\x08\x44tracing"), SOURCE_TRACE_DAT, "a trace.dat file",
	  "Read it with: perf xtop trace -i FILE" },
	{ MAGIC("go 1."), SOURCE_GO_TRACE, "a Go execution trace",
	  "Read it with: perf xtop summary -i FILE" },
	{ MAGIC("\177ELF"), 0, "an ELF file", "To profile a program, run: perf xtop -- PROGRAM" },
	{ MAGIC("\x28\xb5\x2f\xfd"), 0, "compressed with zstd",
	  "Unpack it first, or pipe it in with zstdcat and -i -" },
	{ MAGIC("\3757zXZ"), 0, "compressed with xz",
	  "Unpack it first, or pipe it in with xzcat and -i -" },
	{ MAGIC("BZh"), 0, "compressed with bzip2",
	  "Unpack it first, or pipe it in with bzcat and -i -" },
	{ MAGIC("PK\3\4"), 0, "a zip archive", "Unpack it, and name the recording inside." },
	{ MAGIC("[\0"), HAS_NULS },
	{ MAGIC("{\0"), HAS_NULS },
	{ MAGIC("\0["), HAS_NULS },
	{ MAGIC("\0{"), HAS_NULS },
};

static const struct signature perf_data = { NULL, 0, PERF_DATA };

static const struct signature chrome_trace = {
	.kind = SOURCE_CHROME_TRACE,
	.what = "JSON, such as a Chrome trace",
	.fix = "Read a Chrome trace with: perf xtop timeline -i FILE",
};

static const struct signature perfetto_trace = {
	.what = "a Perfetto protobuf trace",
	.fix = "Convert it to JSON with Perfetto's `traceconv json`, then run: perf xtop timeline -i FILE",
};

static bool looks_like_json(const u8 *bytes, size_t size)
{
	char *text = decode_text(bytes, size, &size);
	const char *first = text ? text + strspn(text, " \t\r\n") : "";
	bool is_json = *first == '{' || *first == '[';

	free(text);
	return is_json;
}

/* A run of length-delimited field 1, whose tag is a newline, that is not plain text. */
static bool looks_like_perfetto(const u8 *bytes, size_t size)
{
	struct cursor c = cursor__of(bytes, size);
	bool binary = false;

	for (size_t i = 0; i < size && i < 64; i++)
		binary |= bytes[i] < ' ' && !isspace(bytes[i]);
	for (int packets = 0; binary && packets < 4 && cursor__left(&c); packets++) {
		if (cursor__u8(&c) != '\n')
			return false;
		cursor__bytes(&c, cursor__uleb(&c));
	}
	return binary;
}

static const struct signature *recognise(const u8 *bytes, size_t size)
{
	struct cursor c = cursor__of(bytes, size);

	if (is_perf_magic(cursor__u64(&c)))
		return &perf_data;
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (size >= signatures[i].size &&
		    !memcmp(bytes, signatures[i].magic, signatures[i].size))
			return &signatures[i];
	if (looks_like_perfetto(bytes, size))
		return &perfetto_trace;
	return looks_like_json(bytes, size) ? &chrome_trace : NULL;
}

static void describe(unsigned int kinds, char *buf, size_t size)
{
	static const char *const names[] = { "perf.data", "trace.dat", "Go trace",
					     "Chrome JSON trace" };
	size_t len = 0;

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++) {
		const char *separator = kinds >> (bit + 1) ? ", " : " or ";

		if (kinds & (1U << bit))
			len += snprintf(buf + len, size - len, "%s%s", len ? separator : "",
					names[bit]);
	}
}

int source_kind__detect(struct input *in, unsigned int accepted, struct error *err)
{
	const struct signature *found;
	char wanted[96] = "";
	const void *bytes;
	ssize_t size = input__peek(in, LONGEST_MAGIC, &bytes, err);

	if (size < 0)
		return size;
	found = recognise(bytes, size);
	if (found && (found->kind & accepted))
		return found->kind;

	describe(accepted, wanted, sizeof(wanted));
	if (found) {
		error__set(err, -EINVAL, "%s is %s, not a %s file", input__name(in), found->what,
			   wanted);
		return error__fix(err, "%s", found->fix);
	}
	if (size)
		error__set(err, -EINVAL, "%s is not a %s file", input__name(in), wanted);
	else
		error__set(err, -ENODATA, "cannot read %s: %s", input__name(in),
			   input__damage(in) ?: "it is empty");
	return error__fix(err, "Give -i a %s file, and check that whatever wrote it succeeded.",
			  wanted);
}
