// SPDX-License-Identifier: GPL-2.0
#include "util/base/name-list.h"

#include <string.h>

/* Names may hold commas themselves, as in pair<int, long>, so @list is searched and not split. */
bool name_list__keeps(const char *list, const char *name)
{
	size_t len;

	if (!list || !*list)
		return true;
	if (!name)
		return false;
	len = strlen(name);
	while (list) {
		list += strspn(list, ", ");
		if (!strncmp(list, name, len) && (!list[len] || list[len] == ','))
			return true;
		list = strchr(list, ',');
	}
	return false;
}
