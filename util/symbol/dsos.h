/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_DSOS_H
#define XTOP_SYMBOL_DSOS_H

#include <linux/types.h>
#include <stdbool.h>

#include "util/base/cursor.h"
#include "util/base/notes.h"
#include "util/symbol/build-id.h"
#include "util/symbol/dso.h"
#include "util/symbol/options.h"

/*
 * The registry of one machine's dsos: equal descriptions give the same dso. Any
 * thread may call. It copies the options, and borrows their strings and holds the
 * notes. Its memory goes once it is deleted and the last of its dsos is put.
 */
struct dsos;

/* How many dsos that nobody refers to are kept for reuse. */
#define DSOS_IDLE_MAX 128

struct dsos *dsos__new(const struct symbol_options *options, struct notes *notes);
void dsos__delete(struct dsos *dsos);

/* The kernel that a recording was made on. What is not known is NULL or empty. */
struct kernel_desc {
	const char *release;
	const char *arch;  /* as uname -m spells it */
	const char *image; /* the kernel's name in the recording's table of build ids */
	struct dso_build_id build_id;
};

/* Call it before the first dsos__find(). A live session need not. The strings are copied. */
void dsos__set_kernel(struct dsos *dsos, const struct kernel_desc *desc);

/* Where and when a recording was made. What is not known is NULL or 0. */
struct recording_origin {
	const char *hostname;
	uid_t owner;   /* of its file */
	u64 written;   /* when that was last written, on CLOCK_REALTIME */
	u64 last_time; /* of its last sample */
};

/* Call it before the first dsos__find(). A live session need not. */
void dsos__set_origin(struct dsos *dsos, const struct recording_origin *origin);

/* The ELF machine (EM_X86_64, ...) of that kernel, else of this one; EM_NONE if it is unfamiliar. */
u16 dsos__machine(const struct dsos *dsos);

/* For a live run: where the running kernel has the core symbol @name, or 0. Any thread may ask. */
u64 dsos__running_address(struct dsos *dsos, const char *name);

enum dso_space {
	DSO_SPACE_USER,
	DSO_SPACE_KERNEL,  /* an MMAP or MMAP2 record of the kernel: its image, or a module */
	DSO_SPACE_KSYMBOL, /* a KSYMBOL record: a BPF program, a trampoline, ... */
};

/* A mapping, as its record has it. What the record lacks is 0. */
struct dso_desc {
	enum dso_space space;
	const char *name; /* "/bin/sh", "//anon", "[vdso]", "[kernel.kallsyms]_text", ... */
	u64 start;
	u64 size;
	u64 pgoff; /* for the kernel's image: the address of the symbol that ends its name */
	s32 pid;
	u64 incarnation;	      /* tells the process from others that had its pid */
	u64 time;		      /* of the record */
	u64 started;		      /* the time of the process's latest fork or exec */
	bool data;		      /* it is not executable */
	bool hugetlb;		      /* MAP_HUGETLB */
	bool shared;		      /* MAP_SHARED */
	bool monotonic;		      /* times are on CLOCK_MONOTONIC */
	struct dso_build_id build_id; /* the record's, else that in the recording's table */
	u32 maj;
	u32 min;
	u64 ino;
	u64 ino_generation;
	u64 recorded; /* its number among the names in a recording of ours */
};

/* Returns a new reference, or NULL without memory. It may stat the file, in an errand. */
struct dso *dsos__find(struct dsos *dsos, const struct dso_desc *desc);

/* As recorded_names__add(). Those names come before any file's. For the replaying thread. */
int dsos__add_recorded(struct dsos *dsos, struct cursor piece);

/*
 * Looks for names that have arrived in a live session: JIT maps that grew, and
 * finished downloads. Call it before each pass of naming. The number that it
 * returns grows whenever some have.
 */
u64 dsos__refresh(struct dsos *dsos);

/*
 * Says that no display is kept waiting any more: waits for the downloads under
 * way, and makes later ones synchronous. Call it before naming a final result.
 */
void dsos__settle(struct dsos *dsos);

#endif /* XTOP_SYMBOL_DSOS_H */
