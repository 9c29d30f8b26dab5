// SPDX-License-Identifier: GPL-2.0
#include "util/base/slots.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

void *slots__new(size_t nr, size_t size)
{
	size_t bytes;
	bool is_huge;
	void *slots;

	if (__builtin_mul_overflow(nr, size, &bytes))
		return NULL;
	is_huge = !(bytes % HUGE_PAGE_SIZE);
	slots = is_huge ? aligned_alloc(HUGE_PAGE_SIZE, bytes) : malloc(bytes);
	if (!slots)
		return NULL;
	/* In a large table, each probe would miss the TLB as well as the cache. */
	if (is_huge)
		madvise(slots, bytes, MADV_HUGEPAGE);
	/* Left fresh, a page faults for a probe's read and again for its write. gcc would undo a memset(). */
	explicit_bzero(slots, bytes);
	return slots;
}
