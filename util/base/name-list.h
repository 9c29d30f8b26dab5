/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_NAME_LIST_H
#define XTOP_BASE_NAME_LIST_H

#include <stdbool.h>

/* Whether @list, of names with commas between, keeps @name. An empty or NULL list keeps all. */
bool name_list__keeps(const char *list, const char *name);

#endif /* XTOP_BASE_NAME_LIST_H */
