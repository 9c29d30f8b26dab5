// SPDX-License-Identifier: GPL-2.0
#include "util/target/pid-list.h"

#include <limits.h>
#include <string.h>

#define SPACES " \n"

bool pid_list__has(const struct pid_list *list, pid_t pid)
{
	array__for_each(item, list) {
		if (*item == pid)
			return true;
	}
	return false;
}

int pid_list__parse(struct pid_list *list, const char *text, const char *kind, const char *option,
		    pid_t lowest, struct error *err)
{
	for (const char *next = text;; next += *next == ',') {
		long long id;
		size_t digits;

		next += strspn(next, SPACES);
		digits = strspn(next, "0123456789");
		id = digits ? strtoll(next, NULL, 10) : -1;
		next += digits;
		if (id < lowest || id > INT_MAX || (*next && !strchr("," SPACES, *next))) {
			error__set(err, -EINVAL, "'%s' is not a list of %s ids", text, kind);
			return error__fix(err, "Write it as in: %s 412,413", option);
		}
		if (array__push(list, id))
			return error__nomem(err);
		next += strspn(next, SPACES);
		if (!*next)
			return 0;
	}
}
