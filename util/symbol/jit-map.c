// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/jit-map.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/hash.h"
#include "util/symbol/file.h"

/* How much of what was read last is compared, to tell a file that grew from one written anew. */
#define TAIL_SIZE 256

static u64 jit_map__hash_tail(const struct jit_map *map, int fd)
{
	size_t size = map->offset < TAIL_SIZE ? map->offset : TAIL_SIZE;
	char tail[TAIL_SIZE];
	ssize_t got = pread(fd, tail, size, map->offset - size);

	return got > 0 ? hash__bytes(tail, got) : 0;
}

static int jit_map__add_line(void *context, const char *line, const char *end)
{
	struct jit_map *map = context;
	char text[FILE_LINE_MAX + 1];
	struct jit_code *old;
	const char *name;
	u64 start, size;

	line = file__hex_field(line, end, &start);
	line = line ? file__hex_field(line, end, &size) : NULL;
	if (!line || line == end || !*line)
		return 0;
	*(char *)mempcpy(text, line, end - line) = '\0';
	name = intern__string(&map->strings, text);
	if (!name)
		return -ENOMEM;
	/* A file that is written anew mostly says the same again. */
	old = jit_codes__last_at(&map->codes, start, size);
	if (old && old->name == name && old->until == map->now) {
		old->until = JIT_FOREVER;
		return 0;
	}
	return jit_codes__add(&map->codes,
			      (struct jit_code){ start, size, map->since, .name = name });
}

int jit_map__update(struct jit_map *map, int fd, bool growing)
{
	bool restarted = false;
	struct stat st;
	size_t known;
	int ret;

	if (fstat(fd, &st))
		return -errno;
	if (st.st_ino != map->inode || jit_map__hash_tail(map, fd) != map->tail_hash) {
		restarted = map->codes.all.nr;
		array__for_each(code, &map->codes.all)
			if (code->until == JIT_FOREVER)
				code->until = map->now;
		map->offset = map->tail_hash = 0;
		map->inode = st.st_ino;
	}
	if ((u64)st.st_size == map->offset)
		return restarted;
	if ((u64)st.st_size > JIT_MAP_SIZE_MAX)
		return -EFBIG;
	known = map->codes.all.nr;
	ret = file__read_lines(fd, &map->offset, growing, jit_map__add_line, map);
	map->tail_hash = jit_map__hash_tail(map, fd);
	return ret ?: restarted || map->codes.all.nr != known;
}

const struct jit_code *jit_map__code(const struct jit_map *map, u64 addr, u64 time)
{
	return jit_codes__find(&map->codes, addr, time) ?:
		       jit_codes__find_next(&map->codes, addr, time);
}

void jit_map__exit(struct jit_map *map)
{
	jit_codes__exit(&map->codes);
	intern__exit(&map->strings);
}
