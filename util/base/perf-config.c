// SPDX-License-Identifier: GPL-2.0
#include "util/base/perf-config.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/decoder.h"
#include "util/base/fd.h"

#define SYSTEM_CONFIG "/etc/perfconfig"
#define BLANKS " \t\r"
#define NAME_MAX_LEN 255

struct parser {
	struct perf_config *config;
	const char *path;
	char *pos;
	unsigned int line;
	char section[NAME_MAX_LEN + 1]; /* empty before the first, and after a bad one */
};

void perf_config__init(struct perf_config *config)
{
	*config = (struct perf_config){ .settings = INTERN_INIT(struct perf_setting) };
}

void perf_config__exit(struct perf_config *config)
{
	intern__exit(&config->settings);
	intern__exit(&config->strings);
}

const struct perf_setting *perf_config__get(const struct perf_config *config, const char *key)
{
	s64 id = intern__find(&config->settings, key, strlen(key));

	return id < 0 ? NULL : intern__value(&config->settings, id);
}

static bool parser__take_name(struct parser *parser, char name[NAME_MAX_LEN + 1])
{
	size_t len = 0;

	for (; len < NAME_MAX_LEN && *parser->pos &&
	       (isalnum((unsigned char)*parser->pos) || strchr("-_.", *parser->pos));
	     len++)
		name[len] = tolower(*parser->pos++);
	name[len] = '\0';
	parser->pos += strspn(parser->pos, BLANKS);
	return len;
}

static bool parser__take_section(struct parser *parser)
{
	bool good;

	parser->pos++;
	good = parser__take_name(parser, parser->section);
	/* No key of ours is in a [section "subsection"]. */
	if (good && *parser->pos == '"') {
		parser->pos += strcspn(parser->pos, "]\n");
		strcpy(parser->section, "\"");
	}
	good = good && *parser->pos == ']';
	parser->pos += good;
	if (!good)
		parser->section[0] = '\0';
	return good;
}

static bool parser__at_end_of_line(const struct parser *parser)
{
	return strchr("\n#;", *parser->pos);
}

/* Decodes a value in place, up to the end of its line. Returns its length, or -1. */
static ssize_t parser__take_value(struct parser *parser)
{
	static const char escapes[] = "tbn\\\"", meanings[] = "\t\b\n\\\"";
	char *start = parser->pos, *to = start, *end = start;
	bool quoted = false;

	while (quoted ? !strchr("\n", *parser->pos) : !parser__at_end_of_line(parser)) {
		char ch = *parser->pos++;
		const char *escape;

		if (ch == '"') {
			quoted = !quoted;
		} else if (ch != '\\') {
			bool blank = !quoted && strchr(BLANKS, ch);

			if (!blank || to != start)
				*to++ = blank ? ' ' : ch;
			end = blank ? end : to;
		} else if (parser->pos[*parser->pos == '\r'] == '\n') {
			parser->pos = strchr(parser->pos, '\n') + 1;
			parser->line++;
		} else {
			escape = *parser->pos ? strchr(escapes, *parser->pos) : NULL;
			if (!escape)
				return -1;
			parser->pos++;
			*to++ = meanings[escape - escapes];
			end = to;
		}
	}
	return quoted ? -1 : end - start;
}

/* Returns 1 if it took a setting, 0 if there is none, or -ENOMEM. */
static int parser__take_setting(struct parser *parser)
{
	char name[NAME_MAX_LEN + 1], key[2 * sizeof(name)];
	struct perf_config *config = parser->config;
	struct perf_setting *setting;
	const char *value = "true";
	ssize_t len = strlen(value);
	s64 id;

	if (!parser__take_name(parser, name) || !parser->section[0])
		return 0;
	if (*parser->pos == '=') {
		value = ++parser->pos;
		len = parser__take_value(parser);
	}
	if (len < 0 || !parser__at_end_of_line(parser))
		return 0;
	snprintf(key, sizeof(key), "%s.%s", parser->section, name);
	id = intern__add(&config->strings, value, len, NULL);
	setting = id < 0 ? NULL : intern__get(&config->settings, key, strlen(key));
	if (!setting)
		return -ENOMEM;
	*setting = (struct perf_setting){ intern__key(&config->strings, id), parser->path };
	return 1;
}

static int parser__run(struct parser *parser, struct notes *notes)
{
	bool noted = false;

	while (*(parser->pos += strspn(parser->pos, BLANKS))) {
		int taken = 1;

		if (*parser->pos == '\n') {
			parser->pos++;
			parser->line++;
		} else if (parser__at_end_of_line(parser)) {
			parser->pos += strcspn(parser->pos, "\n");
		} else {
			taken = *parser->pos == '[' ? parser__take_section(parser) :
						      parser__take_setting(parser);
		}
		if (taken < 0)
			return taken;
		if (taken)
			continue;
		if (!noted)
			notes__add(
				notes,
				"line %u of %s is neither a [section] nor a key = value in one; such lines are ignored",
				parser->line, parser->path);
		noted = true;
		parser->pos += strcspn(parser->pos, "\n");
	}
	return 0;
}

/* Returns why the file cannot be used, or NULL. */
static const char *check_file(int fd, bool any_owner, struct stat *st)
{
	if (fd < 0 || fstat(fd, st))
		return strerror(errno);
	/* People point $PERF_CONFIG at /dev/null to be rid of their settings. */
	if (S_ISCHR(st->st_mode))
		return NULL;
	if (!S_ISREG(st->st_mode))
		return "it is not a regular file";
	if (!any_owner && st->st_uid && st->st_uid != geteuid())
		return "it is neither yours nor root's";
	return st->st_size > PERF_CONFIG_SIZE_MAX ? "it is over 1 MiB" : NULL;
}

static int perf_config__read(struct perf_config *config, const char *path, int fd, size_t size,
			     struct notes *notes)
{
	struct parser parser = { .config = config,
				 .path = intern__string(&config->strings, path),
				 .line = 1 };
	char *bytes = malloc(size + 1), *text = NULL;
	ssize_t got = bytes ? fd__read_at(fd, bytes, size, 0) : 0;
	int ret = -ENOMEM;
	size_t len;

	if (got < 0)
		notes__add(notes, "%s is ignored: %m", path);
	if (bytes && parser.path)
		text = decode_text(bytes, got < 0 ? 0 : got, &len);
	if (text) {
		if (strlen(text) != len)
			notes__add(notes, "%s is ignored from its first NUL byte on", path);
		for (char *cr = text; (cr = strchr(cr, '\r')); cr++)
			*cr = cr[1] == '\n' ? '\r' : '\n';
		parser.pos = text;
		ret = parser__run(&parser, notes);
	}
	free(text);
	free(bytes);
	return ret;
}

static int perf_config__add_file(struct perf_config *config, const char *path, bool any_owner,
				 struct notes *notes)
{
	int ret = 0, fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat st = {};
	const char *why;

	if (fd < 0 &&
	    (errno == ENOENT || errno == ENOTDIR || (errno == EACCES && access(path, F_OK))))
		return 0;
	why = check_file(fd, any_owner, &st);
	if (why)
		notes__add(notes, "%s is ignored: %s", path, why);
	else if (st.st_size)
		ret = perf_config__read(config, path, fd, st.st_size, notes);
	if (fd >= 0)
		close(fd);
	return ret;
}

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && perf_config__truth(value) > 0;
}

int perf_config__truth(const char *value)
{
	char *end;
	long number = strtol(value, &end, 0);

	if (!strcasecmp(value, "true") || !strcasecmp(value, "yes") || !strcasecmp(value, "on"))
		return 1;
	if (!strcasecmp(value, "false") || !strcasecmp(value, "no") || !strcasecmp(value, "off"))
		return 0;
	return *end ? -EINVAL : number != 0;
}

int perf_config__load(struct perf_config *config, struct notes *notes)
{
	const char *only = getenv("PERF_CONFIG"), *home = getenv("HOME");
	char path[PATH_MAX];

	if (only)
		return perf_config__add_file(config, only, true, notes);
	if (!is_set("PERF_CONFIG_NOSYSTEM") &&
	    perf_config__add_file(config, SYSTEM_CONFIG, true, notes))
		return -ENOMEM;
	if (!home || !*home || is_set("PERF_CONFIG_NOGLOBAL"))
		return 0;
	snprintf(path, sizeof(path), "%s/.perfconfig", home);
	return perf_config__add_file(config, path, false, notes);
}
