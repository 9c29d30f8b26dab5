// SPDX-License-Identifier: GPL-2.0
#include "builtin/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "builtin/cli.h"
#include "util/base/pool.h"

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

int symbols__parse_jobs(const struct option *opt, const char *arg, int unset)
{
	char *end = NULL;
	long jobs = unset ? 0 : strtol(arg, &end, 10);

	if (!unset && (*end || jobs < 1 || jobs > POOL_JOBS_MAX))
		exit(cli__usage("--jobs takes a number from 1 to %d, not '%s'", POOL_JOBS_MAX,
				arg));
	*(unsigned int *)opt->value = jobs;
	return 0;
}
