// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/jitdump.h"

#include <errno.h>
#include <limits.h>
#include <linux/kernel.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/cursor.h"

#define MAGIC 0x4a695444
#define HEADER_SIZE 40
#define PREFIX_SIZE 16
#define FLAG_ARCH_TIMESTAMP 1

/* V8 signs the header's padding, and adds the size of an ELF header to the address of a line. */
#define V8_PADDING 0xdeadbeef
#define V8_LINE_BIAS 0x40

enum {
	CODE_LOAD,
	CODE_MOVE,
	CODE_DEBUG_INFO
};

struct jitdump_line {
	u32 offset; /* in its code */
	u32 line;
	const char *file;
};

static int jitdump__read_header(struct jitdump *dump, int fd)
{
	u8 bytes[HEADER_SIZE] = {};
	struct cursor c = cursor__of(bytes, sizeof(bytes));
	u32 magic, version, size;

	if (pread(fd, bytes, sizeof(bytes), 0) != sizeof(bytes))
		return -EIO;
	magic = cursor__u32(&c);
	c.swap = dump->swap = magic != MAGIC;
	version = cursor__u32(&c);
	size = cursor__u32(&c);
	if ((c.swap && magic != bswap_32(MAGIC)) || version > 2 || size < HEADER_SIZE)
		return -EBADMSG;
	cursor__u32(&c); /* the machine */
	dump->is_v8 = cursor__u32(&c) == V8_PADDING;
	cursor__u32(&c); /* the pid, in its own namespace */
	dump->began = cursor__u64(&c);
	if ((cursor__u64(&c) & FLAG_ARCH_TIMESTAMP) && dump->clock != JITDUMP_UNTIMED) {
		dump->clock = JITDUMP_UNTIMED;
		dump->origin = 0;
	}
	dump->offset = size;
	return 0;
}

static u64 jitdump__time(struct jitdump *dump, u64 stamp)
{
	if (dump->clock == JITDUMP_SAME_CLOCK)
		return stamp;
	if (dump->clock == JITDUMP_UNTIMED)
		return dump->origin;
	/* V8's header has the time of day, but its first record follows at once. */
	if (!dump->codes.all.nr && (dump->is_v8 || !dump->began || dump->began > stamp))
		dump->began = stamp;
	return dump->origin + max(stamp, dump->began) - dump->began;
}

static const char *jitdump__text(struct jitdump *dump, const char *text, size_t len)
{
	char copy[PATH_MAX];

	*(char *)mempcpy(copy, text, min(len, sizeof(copy) - 1)) = '\0';
	return intern__string(&dump->strings, copy);
}

static bool is_file_name(const char *name)
{
	for (const char *at = name; *at; at++)
		if ((u8)*at < ' ' || *at == 0x7f)
			return false;
	return *name;
}

/*
 * Reads the lines of @code from @c. With a @script, that is their file, and as many bytes
 * as it has are skipped. Returns 0, -ENOMEM, or -EBADMSG if they do not fit the code.
 */
static int jitdump__read_lines(struct jitdump *dump, struct cursor c, const struct jit_code *code,
			       const char *script)
{
	u64 base = code->start + (dump->is_v8 ? V8_LINE_BIAS : 0);
	const char *file = script;

	dump->lines.nr = code->first_line;
	for (u64 nr = cursor__u64(&c); nr; nr--) {
		u64 offset = cursor__u64(&c) - base;
		u32 line = cursor__u32(&c);
		const char *name = script;

		cursor__u32(&c); /* the column */
		if (script)
			cursor__bytes(&c, strlen(script) + 1);
		else
			name = cursor__string(&c);
		if (cursor__overrun(&c) || offset > code->size || !is_file_name(name))
			return -EBADMSG;
		/* That one byte stands for the file before. */
		if (!file || (strcmp(name, "\xff") && strcmp(name, file)))
			file = jitdump__text(dump, name, strlen(name));
		if (!file || dump->lines.nr == UINT32_MAX ||
		    array__push(&dump->lines, (struct jitdump_line){ offset, line, file }))
			return -ENOMEM;
	}
	return 0;
}

/* The script in one of V8's names, "JS:*f /a.js:1:11", or NULL. */
static const char *jitdump__script(struct jitdump *dump, const char *name)
{
	const char *start = strstr(name, " /") ?: strrchr(name, ' '), *end = strchr(name, '\0');

	for (int i = 0; i < 2 && start && end; i++)
		end = memrchr(start, ':', end - start);
	return start && end ? jitdump__text(dump, start + 1, end - start - 1) : NULL;
}

static int line__compare(const void *left, const void *right)
{
	const struct jitdump_line *a = left, *b = right;

	return compare_values(a->offset, b->offset);
}

/* Lines that make no sense cost their function its lines. */
static int jitdump__add_lines(struct jitdump *dump, struct jit_code *code)
{
	struct cursor c = cursor__of(dump->debug_info.items, dump->debug_info.nr);
	const char *script;
	int ret;

	c.swap = dump->swap;
	if (cursor__u64(&c) != code->start)
		return 0;
	dump->debug_info.nr = 0;
	code->first_line = dump->lines.nr;
	ret = jitdump__read_lines(dump, c, code, NULL);
	/* The V8 of node 20 writes the right number of wrong bytes for the name of the file. */
	script = ret == -EBADMSG && dump->is_v8 ? jitdump__script(dump, code->name) : NULL;
	if (script)
		ret = jitdump__read_lines(dump, c, code, script);
	if (ret)
		dump->lines.nr = code->first_line;
	code->nr_lines = dump->lines.nr - code->first_line;
	if (code->nr_lines)
		qsort(dump->lines.items + code->first_line, code->nr_lines,
		      sizeof(*dump->lines.items), line__compare);
	return ret == -ENOMEM ? ret : 0;
}

static int jitdump__load(struct jitdump *dump, struct cursor *c, u64 stamp)
{
	struct jit_code code = { .since = jitdump__time(dump, stamp) };
	const char *name;

	cursor__bytes(c, 16); /* pid, tid and vma */
	code.start = cursor__u64(c);
	code.size = cursor__u64(c);
	cursor__u64(c); /* the index */
	name = cursor__string(c);
	if (cursor__overrun(c) || code.size > cursor__left(c))
		return -EBADMSG;
	code.name = intern__string(&dump->strings, name);
	if (!code.name)
		return -ENOMEM;
	return jitdump__add_lines(dump, &code) ?: jit_codes__add(&dump->codes, code);
}

static int jitdump__move(struct jitdump *dump, struct cursor *c, u64 stamp)
{
	struct jit_code *old, code;
	u64 from, to;

	cursor__bytes(c, 16); /* pid, tid and vma */
	from = cursor__u64(c);
	to = cursor__u64(c);
	old = jit_codes__last_at(&dump->codes, from, cursor__u64(c));
	if (cursor__overrun(c))
		return -EBADMSG;
	if (!old)
		return 0;
	code = *old;
	code.start = to;
	code.since = jitdump__time(dump, stamp);
	if (dump->clock != JITDUMP_UNTIMED)
		old->until = code.since;
	return jit_codes__add(&dump->codes, code);
}

/* Returns 1 after a record, 0 if the @left bytes of the file hold no whole one, or an error. */
static int jitdump__read_record(struct jitdump *dump, int fd, u64 left)
{
	u8 prefix[PREFIX_SIZE] = {};
	struct cursor c = cursor__of(prefix, sizeof(prefix));
	u32 type, size;
	int ret = 0;
	u64 stamp;

	if (pread(fd, prefix, sizeof(prefix), dump->offset) != sizeof(prefix))
		return 0;
	c.swap = dump->swap;
	type = cursor__u32(&c);
	size = cursor__u32(&c);
	stamp = cursor__u64(&c);
	if (size < PREFIX_SIZE || size > JITDUMP_RECORD_MAX)
		return -EBADMSG;
	if (size > left)
		return 0;
	if (type <= CODE_DEBUG_INFO) {
		struct jitdump_body *body = type == CODE_DEBUG_INFO ? &dump->debug_info :
								      &dump->record;

		if (array__reserve(body, size))
			return -ENOMEM;
		body->nr = size - PREFIX_SIZE;
		if (pread(fd, body->items, body->nr, dump->offset + PREFIX_SIZE) !=
		    (ssize_t)body->nr)
			return -EIO;
		c = cursor__of(body->items, body->nr);
		c.swap = dump->swap;
	}
	if (type == CODE_LOAD)
		ret = jitdump__load(dump, &c, stamp);
	else if (type == CODE_MOVE)
		ret = jitdump__move(dump, &c, stamp);
	if (!ret)
		dump->offset += size;
	return ret ?: 1;
}

int jitdump__update(struct jitdump *dump, int fd)
{
	size_t known = dump->codes.all.nr;
	struct stat st;
	int ret = 0;

	if (dump->error)
		return dump->error;
	if (fstat(fd, &st))
		return -errno;
	if (!dump->offset && st.st_size >= HEADER_SIZE)
		ret = jitdump__read_header(dump, fd);
	while (ret >= 0 && dump->offset && dump->offset < (u64)st.st_size) {
		ret = jitdump__read_record(dump, fd, st.st_size - dump->offset);
		if (!ret)
			break;
	}
	dump->is_cut = !dump->offset || dump->offset != (u64)st.st_size;
	if (ret >= 0)
		return dump->codes.all.nr != known;
	/* What cannot be read may have replaced any of it. */
	jit_codes__exit(&dump->codes);
	return dump->error = ret;
}

bool jitdump__line(const struct jitdump *dump, const struct jit_code *code, u64 addr,
		   struct source_line *line)
{
	size_t low = code->first_line, high = low + code->nr_lines;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (dump->lines.items[middle].offset <= addr - code->start)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == code->first_line)
		return false;
	*line = (struct source_line){ .file = dump->lines.items[low - 1].file,
				      .line = dump->lines.items[low - 1].line };
	return true;
}

void jitdump__exit(struct jitdump *dump)
{
	jit_codes__exit(&dump->codes);
	array__exit(&dump->lines);
	array__exit(&dump->record);
	array__exit(&dump->debug_info);
	intern__exit(&dump->strings);
}
