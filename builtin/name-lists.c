// SPDX-License-Identifier: GPL-2.0
#include "builtin/name-lists.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "builtin/cli.h"
#include "util/base/array.h"
#include "util/base/decoder.h"
#include "util/base/text.h"

#define FILE_PREFIX "file://"
#define FILE_SIZE_MAX (1 << 20)

/* The options borrow these. */
static ARRAY(char *) lists;

static __noreturn void fail_without_memory(void)
{
	struct error err;

	error__nomem(&err);
	exit(cli__fail(&err));
}

/* Returns the text of the file, to free(), or NULL. */
static char *read_list(const char *path, struct error *err)
{
	FILE *file = fopen(path, "re");
	char *bytes = malloc(FILE_SIZE_MAX + 1), *text = NULL;
	size_t size = file && bytes ? fread(bytes, 1, FILE_SIZE_MAX + 1, file) : 0, len;
	int ret = 0;

	if (file && bytes && !ferror(file))
		text = decode_text(bytes, size, &len);
	if (!text)
		ret = error__errno(err, "cannot read the list %s", path);
	else if (size > FILE_SIZE_MAX)
		ret = error__set(err, -EFBIG, "the list %s is over %s", path,
				 text__bytes(FILE_SIZE_MAX).text);
	else if (strlen(text) != len || !text[strspn(text, ", \t\r\n")])
		ret = error__set(err, -EINVAL, "%s is no list of names", path);
	if (file)
		fclose(file);
	free(bytes);
	if (!ret)
		return text;
	free(text);
	error__fix(err, "After " FILE_PREFIX ", name a text file with one name on each line.");
	return NULL;
}

static void add_name(const struct option *opt, const char *name, FILE *list)
{
	if (!strcmp(opt->long_name, "symbols") && !strncmp(name, "0x", 2))
		exit(cli__usage("--symbols takes the names of functions, not the address %s",
				name));
	/* perf also knows an object by its path. */
	if (!strcmp(opt->long_name, "dsos") && name[0] == '/')
		name = basename(name);
	fprintf(list, "%s%s", ftell(list) ? "," : "", name);
}

static void add_file(const struct option *opt, const char *path, FILE *list)
{
	struct error err;
	char *text = read_list(path, &err), *rest;

	if (!text)
		exit(cli__fail(&err));
	destination__protect(path);
	for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
		add_name(opt, line, list);
	free(text);
}

int cli__parse_names(const struct option *opt, const char *arg, int unset)
{
	char *names = NULL;
	size_t size;
	FILE *list = open_memstream(&names, &size);

	if (!list)
		fail_without_memory();
	for (char *rest = strdupa(unset ? "" : arg), *word; (word = strsep(&rest, ","));) {
		if (!strncmp(word, FILE_PREFIX, strlen(FILE_PREFIX)))
			add_file(opt, word + strlen(FILE_PREFIX), list);
		else
			add_name(opt, word, list);
	}
	if (fclose(list) || array__push(&lists, names))
		fail_without_memory();
	*(const char **)opt->value = *names ? names : NULL;
	return 0;
}
