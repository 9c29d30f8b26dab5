// SPDX-License-Identifier: GPL-2.0
#include "builtin/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "builtin/cli.h"

static int parse_path(const struct option *opt, const char *path, bool directory)
{
	struct error err;
	struct stat st;

	*(const char **)opt->value = path;
	if (!path)
		return 0;
	destination__protect(path);
	if (stat(path, &st) || access(path, R_OK))
		error__errno(&err, "cannot read --%s %s", opt->long_name, path);
	else if (directory ? !S_ISDIR(st.st_mode) : !S_ISREG(st.st_mode))
		error__set(&err, -EINVAL, "--%s %s is not a %s", opt->long_name, path,
			   directory ? "directory" : "regular file");
	else
		return 0;
	error__fix(&err, "Check the path, or leave the option out.");
	/* Returning would print the usage, as if the option had been misspelled. */
	exit(cli__fail(&err));
}

int symbols__parse_file(const struct option *opt, const char *arg, int unset)
{
	return parse_path(opt, unset ? NULL : arg, false);
}

int symbols__parse_directory(const struct option *opt, const char *arg, int unset)
{
	return parse_path(opt, unset ? NULL : arg, true);
}
