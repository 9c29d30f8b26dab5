/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_UNWIND_H
#define XTOP_SYMBOL_UNWIND_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/symbol/dso.h"

/*
 * Walks the copy of a user stack that a sample carries, for x86-64 and arm64 on
 * any host. Where the copy ends, it goes on along the chain that the kernel walked, if that
 * runs through the very frame that it has come to, and for as long as the code keeps frame
 * pointers or has no tables. The rules are cached in the dsos, apart from their names. Any
 * number of threads may unwind at once, and the result depends on the arguments alone.
 */

struct unwind_map {
	struct dso *dso; /* borrowed */
	u64 start;
	u64 end;
	u64 bias; /* dso__bias() */
};

struct registers;

#define UNWIND_ROOTS_MAX 4

/*
 * The C library's frames below main() or a thread's function keep no frame pointers on most
 * systems, but in one program they are always the same. A walk that passes them remembers
 * them here, for those that cannot. It starts zeroed.
 */
struct unwind_roots {
	u32 next;
	struct unwind_root {
		u32 nr;
		u64 ips[3]; /* innermost first */
	} roots[UNWIND_ROOTS_MAX];
};

bool unwind_roots__equal(const struct unwind_roots *a, const struct unwind_roots *b);

struct unwind_sample {
	u16 machine;	 /* dsos__machine() */
	u64 regs_mask;	 /* attr.sample_regs_user */
	const u64 *regs; /* one for each bit of the mask */
	const void *stack;
	u64 stack_size;
	const u64 *chain; /* the return addresses that the kernel found by frame pointers */
	u64 nr_chain;
	bool chain_is_cut; /* by the kernel's limit */
	/* Takes the registers of each frame, of which only those that calls preserve are right; or NULL. */
	struct registers *frames;
	struct unwind_roots *roots; /* of the sample's program, or NULL */
	/* Fills @map with the mapping that holds @ip, or returns false. */
	bool (*find_map)(void *context, u64 ip, struct unwind_map *map);
	void *context;
};

/* The need of a walk that a larger copy would have taken further. */
#define UNWIND_NEEDS_MORE UINT32_MAX

struct unwind_result {
	bool whole; /* it reached the thread's first frame */
	u32 need;   /* the bytes of the copy that the kernel's chain could not have stood in for */
};

/*
 * Fills @ips, leaf first, and returns how many of the @max it filled. A caller's
 * ip lies inside its call instruction.
 */
u32 unwind__stack(const struct unwind_sample *sample, u64 *ips, u32 max,
		  struct unwind_result *result);

enum chain_place {
	CHAIN_ALONE, /* a leaf with no caller in any code */
	CHAIN_LEAF,
	CHAIN_CALLER,
	CHAIN_END, /* the last caller that lies in any code */
};

/*
 * Whether the tables tell that the kernel's chain does not go on from @addr of @dso to its
 * caller. A caller's @addr lies inside its call. Processing thread only.
 */
bool unwind__breaks_chain(struct dso *dso, u64 addr, enum chain_place place);

/* arm64: gives the caller of a leaf that has left it in the link register. It needs no stack. */
bool unwind__link_register(const struct unwind_sample *sample, u64 ip, u64 *caller);

/* Gives the ip at which that walk would begin, if the registers have it. */
bool unwind__first_ip(const struct unwind_sample *sample, u64 *ip);

#endif /* XTOP_SYMBOL_UNWIND_H */
