// SPDX-License-Identifier: GPL-2.0
#include "util/output/precious.h"

#include <ctype.h>
#include <elf.h>
#include <linux/kernel.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "util/base/cursor.h"
#include "util/base/decoder.h"
#include "util/base/fd.h"
#include "util/base/input.h"
#include "util/base/perf-magic.h"

#define HEAD_BYTES 65536
#define GZIP_MAGIC "\x1f\x8b"
/* How chrome_writer__begin() starts a document. */
#define OWN_CHROME_TRACE "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
#define BINARY_DATA "a recording or other binary data"
#define PPROF_FIELDS 15
#define WIRE_VARINT 0
#define WIRE_BYTES 2

struct head {
	const char *bytes;
	size_t size;
};

static bool head__starts_with(struct head head, const char *text)
{
	return head.size >= strlen(text) && !memcmp(head.bytes, text, strlen(text));
}

static bool head__has(struct head head, const char *text)
{
	return memmem(head.bytes, head.size, text, strlen(text));
}

static bool head__is_binary(struct head head)
{
	for (size_t i = 0; i < head.size; i++) {
		u8 byte = head.bytes[i];

		if (byte < ' ' && !isspace(byte) && byte != '\033')
			return true;
	}
	return false;
}

/* The fields of profile.proto. A Perfetto trace has the first alone. */
static bool head__is_pprof(struct head head)
{
	struct cursor c = cursor__of(head.bytes, head.size);
	bool has_others = false;

	while (cursor__left(&c) && !cursor__overrun(&c)) {
		u8 tag = cursor__u8(&c), field = tag >> 3, wire = tag & 7;
		u64 value = cursor__uleb(&c);

		if (!field || field > PPROF_FIELDS || (wire != WIRE_VARINT && wire != WIRE_BYTES))
			return false;
		if (wire == WIRE_BYTES)
			cursor__bytes(&c, value);
		has_others |= field > 1;
	}
	return has_others;
}

/* A Chrome trace of another tool. No JSON of ours but a Chrome trace has these keys. */
static bool head__is_foreign_trace(struct head head)
{
	size_t i = 0;

	while (i + 1 < head.size && isspace((u8)head.bytes[i]))
		i++;
	if (i == head.size || head__starts_with(head, OWN_CHROME_TRACE))
		return false;
	if (head.bytes[i] == '[')
		return head__has(head, "\"ph\"");
	return head.bytes[i] == '{' &&
	       (head__has(head, "\"traceEvents\":") || head__has(head, "\"traceEvents\" :"));
}

/* What cannot be decoded may be one, too. */
static bool head__decodes_to_foreign_trace(struct head head)
{
	char *text = decode_text(head.bytes, head.size, &head.size);
	bool is_trace = !text || head__is_foreign_trace((struct head){ text, head.size });

	free(text);
	return is_trace;
}

static const char *describe(struct input *in, bool is_gzip, bool is_executable)
{
	struct error err;
	const void *bytes;
	ssize_t size = input__peek(in, HEAD_BYTES, &bytes, &err);
	struct cursor start;
	struct head head;

	if (size <= 0)
		return BINARY_DATA;
	head = (struct head){ bytes, min_t(size_t, size, HEAD_BYTES) };
	start = cursor__of(head.bytes, head.size);
	if (is_perf_magic(cursor__u64(&start)) || head__decodes_to_foreign_trace(head))
		return "a recording";
	if (head__starts_with(head, ELFMAG) || head__starts_with(head, "!<arch>\n"))
		return "a program or a library";
	if (head__starts_with(head, "#!") || is_executable)
		return "a program";
	return (is_gzip ? head__is_pprof(head) : !head__is_binary(head)) ? NULL : BINARY_DATA;
}

/* As FAT and some network file systems do, where the bit then says nothing. */
static bool makes_all_executable(int fd)
{
	struct statfs fs;

	return !fstatfs(fd, &fs) &&
	       (fs.f_type == MSDOS_SUPER_MAGIC || fs.f_type == EXFAT_SUPER_MAGIC ||
		fs.f_type == SMB2_SUPER_MAGIC || fs.f_type == CIFS_SUPER_MAGIC);
}

const char *precious__describe(int fd)
{
	char magic[sizeof(GZIP_MAGIC)] = "";
	const char *what = "a file that cannot be read";
	struct error err;
	struct input *in;
	struct stat st;
	bool is_executable = !fstat(fd, &st) && (st.st_mode & S_IXUSR) && !makes_all_executable(fd);

	fd__read_at(fd, magic, sizeof(magic) - 1, 0);
	in = input__from_fd(fd, "", &err);
	if (in)
		what = describe(in, !strcmp(magic, GZIP_MAGIC), is_executable);
	input__close(in);
	return what;
}
