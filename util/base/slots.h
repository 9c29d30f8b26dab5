/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_SLOTS_H
#define XTOP_BASE_SLOTS_H

#include <stddef.h>

/* As calloc(), for the slots of a hash table: all of them will be touched soon, and in no order. */
void *slots__new(size_t nr, size_t size);

#endif /* XTOP_BASE_SLOTS_H */
