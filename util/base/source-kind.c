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
/* What is looked at of a file that has no magic number. */
#define HEAD_SIZE ((size_t)64 << 10)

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

static const struct signature pprof = {
	.kind = SOURCE_PPROF,
	.what = "a pprof profile",
	.fix = "Read it with: perf xtop report -i FILE",
};

static const struct signature folded = {
	.kind = SOURCE_FOLDED,
	.what = "a list of folded stacks",
	.fix = "Read it with: perf xtop report -i FILE",
};

/* Whether @line ends in a word that begins like a number, or is cut in the middle of a stack. */
static bool looks_like_stack(const char *line, bool is_cut)
{
	size_t end = strcspn(line, "\r\n"), start;

	if (is_cut && !line[end])
		return strchr(line, ';');
	while (end && isblank((u8)line[end - 1]))
		end--;
	for (start = end; start && strchr("0123456789.,eE+-", line[start - 1]);)
		start--;
	return start && isblank((u8)line[start - 1]) &&
	       strcspn(line + start, "0123456789") < end - start;
}

/* A stack may begin with a bracket too, as in "[unknown];main 1". */
static const struct signature *recognise_text(const char *text, bool is_cut)
{
	const char *first = text + strspn(text, " \t\r\n");

	if (*first == '{' || *first == '[')
		return first[strcspn(first, "\"\r\n")] != '"' && looks_like_stack(first, is_cut) ?
			       &folded :
			       &chrome_trace;
	/* Any line will do, so that the reader gets to name a bad one. */
	for (const char *line = text; *line; line += strspn(line, "\r\n")) {
		if (looks_like_stack(line, is_cut))
			return &folded;
		line += strcspn(line, "\r\n");
	}
	return NULL;
}

static bool is_binary(const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size && i < 64; i++)
		if (bytes[i] < ' ' && !isspace(bytes[i]))
			return true;
	return false;
}

/* A run of length-delimited field 1, whose tag is a newline. */
static bool looks_like_perfetto(const u8 *bytes, size_t size)
{
	struct cursor c = cursor__of(bytes, size);

	for (int packets = 0; packets < 4 && cursor__left(&c); packets++) {
		if (cursor__u8(&c) != '\n')
			return false;
		cursor__bytes(&c, cursor__uleb(&c));
	}
	return true;
}

/* Field 1 is a few sample types, and so unlike in a Perfetto trace, other fields follow it. */
static bool looks_like_pprof(const u8 *bytes, size_t size)
{
	/* The tags of profile.proto: messages and strings, and then numbers. */
	static const char delimited[] = "\x0a\x12\x1a\x22\x2a\x32\x5a\x6a\x7a";
	static const char numbers[] = "\x38\x40\x48\x50\x60\x68\x70\x78";
	struct cursor c = cursor__of(bytes, size);
	int nr_others = 0;

	while (nr_others < 4 && cursor__left(&c)) {
		u8 tag = cursor__u8(&c);
		u64 value = cursor__uleb(&c);

		if (tag && strchr(delimited, tag))
			cursor__bytes(&c, value);
		else if (!tag || !strchr(numbers, tag))
			return false;
		nr_others += tag != '\n' && !cursor__overrun(&c);
	}
	return nr_others;
}

static const struct signature *recognise_magic(const u8 *bytes, size_t size)
{
	struct cursor c = cursor__of(bytes, size);

	if (is_perf_magic(cursor__u64(&c)))
		return &perf_data;
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++)
		if (size >= signatures[i].size &&
		    !memcmp(bytes, signatures[i].magic, signatures[i].size))
			return &signatures[i];
	return NULL;
}

static const struct signature *recognise_content(const u8 *bytes, size_t size)
{
	bool is_cut = size >= HEAD_SIZE;
	const struct signature *found;
	char *text;

	if (is_binary(bytes, size) && looks_like_pprof(bytes, size))
		return &pprof;
	if (is_binary(bytes, size) && looks_like_perfetto(bytes, size))
		return &perfetto_trace;
	text = decode_text(bytes, size, &size);
	found = text ? recognise_text(text, is_cut) : NULL;
	free(text);
	return found;
}

static void describe(unsigned int kinds, char *buf, size_t size)
{
	static const char *const names[] = { "perf.data",	  "trace.dat", "Go trace",
					     "Chrome JSON trace", "pprof",     "folded" };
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
	found = recognise_magic(bytes, size);
	if (!found) {
		size = input__peek(in, HEAD_SIZE, &bytes, err);
		if (size < 0)
			return size;
		found = recognise_content(bytes, size);
	}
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
	return error__fix(err, "Give a %s file, and check that whatever wrote it succeeded.",
			  wanted);
}
