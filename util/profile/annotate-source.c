// SPDX-License-Identifier: GPL-2.0
#include "util/profile/annotate-source.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/decoder.h"
#include "util/base/trust.h"

struct source_file {
	char *text;
	bool edited;
	ARRAY(const char *) lines;
};

void sources__init(struct sources *sources)
{
	*sources = (struct sources){ .files = INTERN_INIT(struct source_file),
				     .author = geteuid() };
}

void sources__exit(struct sources *sources)
{
	for (u32 i = 0; i < intern__nr(&sources->files); i++) {
		struct source_file *file = intern__value(&sources->files, i);

		free(file->text);
		array__exit(&file->lines);
	}
	intern__exit(&sources->files);
}

/* The path comes from the profiled binary, so it may name a device or a FIFO. */
static char *read_regular_file(const char *path, uid_t author)
{
	struct stat st;
	char *bytes, *text;
	ssize_t size;
	size_t len;
	int fd;

	if (stat(path, &st) || !S_ISREG(st.st_mode) || !st.st_size || st.st_size > SOURCE_SIZE_MAX)
		return NULL;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return NULL;
	bytes = trust__may_show(fd, author) ? malloc(st.st_size) : NULL;
	size = bytes ? read(fd, bytes, st.st_size) : -1;
	text = size < 0 ? NULL : decode_text(bytes, size, &len);
	free(bytes);
	close(fd);
	return text;
}

static void source_file__load(struct source_file *file, const char *path,
			      const struct sources *sources)
{
	char *rest, *line;
	struct stat st;

	file->text = read_regular_file(path, sources->author);
	file->edited = file->text && sources->built && !stat(path, &st) &&
		       st.st_mtim.tv_sec * (u64)NSEC_PER_SEC + st.st_mtim.tv_nsec > sources->built;
	for (rest = file->text; rest;) {
		char *end = strpbrk(rest, "\r\n");
		bool is_pair = end && end[0] == '\r' && end[1] == '\n';

		/* A lone CR ends a line for compilers too. */
		line = strsep(&rest, "\r\n");
		if (is_pair)
			rest++;
		for (char *tab = line; (tab = strchr(tab, '\t'));)
			*tab = ' ';
		if (array__push(&file->lines, line + strspn(line, " ")))
			return;
	}
}

const char *sources__line(struct sources *sources, const char *path, u32 line)
{
	struct source_file *file;
	bool added;
	s64 id = intern__add(&sources->files, path, strlen(path), &added);

	if (id < 0)
		return NULL;
	file = intern__value(&sources->files, id);
	if (added)
		source_file__load(file, path, sources);
	if (file->edited)
		return SOURCE_EDITED;
	return line && line <= file->lines.nr ? file->lines.items[line - 1] : NULL;
}
