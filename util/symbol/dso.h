/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_DSO_H
#define XTOP_SYMBOL_DSO_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#include "util/base/reach.h"
#include "util/symbol/build-id.h"

/*
 * Something that holds code: a file, the vDSO, a process's JIT code, the kernel,
 * a module, or one ksymbol. It is counted, and any thread may call. Strings that
 * it returns are untrusted, and stay valid while the caller holds a reference.
 *
 * An address in a dso is ip - dso__bias(): a file offset for files and the vDSO,
 * and the ip itself for all others.
 */
struct dso;

/* Both accept NULL. */
struct dso *dso__get(struct dso *dso);
void dso__put(struct dso *dso);

/* The name that perf report shows. */
const char *dso__name(const struct dso *dso);
bool dso__is_kernel(const struct dso *dso);

/* Counts from 1, and is never used again in its registry. A recording knows it by this. */
u64 dso__number(const struct dso *dso);

/* What to subtract from an ip in a mapping of @dso at @start with offset @pgoff. */
u64 dso__bias(const struct dso *dso, u64 start, u64 pgoff);

/*
 * Secures the file that process @pid has mapped at [@start, @end), so that its
 * names outlive the process, the file and their namespaces. Call it when a map
 * is first hit. It costs a few system calls until it has succeeded once, never
 * waits for a load, and does nothing unless the session is live.
 */
void dso__pin(struct dso *dso, s32 pid, u64 start, u64 end);

/*
 * The same for a map that is new: its samples may wait in a ring until the process
 * has gone. Such a pin is the first to give way. Only the processing thread may call.
 * Returns false if the file turns out to be overwritten: the registry then has a new dso for it.
 */
bool dso__pin_early(struct dso *dso, s32 pid, u64 start, u64 end);

/*
 * The calls from here on read files when first used, and take turns on a lock of
 * the dso's. Keep them off the reader and processing threads of a live session.
 */

/*
 * With the option for promptness, no call waits long for a file that hangs. The object is
 * then slow until the file has been read, and the calls below find nothing in it.
 */
bool dso__is_slow(const struct dso *dso);

/* Reads the symbols, and if asked the @lines. Returns false if the object is slow. */
bool dso__load_names(struct dso *dso, bool lines);

struct symbol {
	const char *name; /* demangled, and without parameters unless it is overloaded */
	u64 start;	  /* an address in the dso */
	u64 size;
};

/*
 * Returns false if no symbol covers @addr. Either way it narrows @reach. A dso
 * without names adds a note, once.
 */
bool dso__symbol_around(struct dso *dso, u64 addr, struct symbol *symbol, struct reach *reach);

static inline bool dso__symbol(struct dso *dso, u64 addr, struct symbol *symbol)
{
	return dso__symbol_around(dso, addr, symbol, &(struct reach){});
}

/* The variable that is loaded @distance after the code at @addr, and the @offset in it; or NULL. */
const char *dso__variable(struct dso *dso, u64 addr, u64 distance, u64 *offset);

struct source_line {
	const char *function; /* NULL where it is not known, as is the file */
	const char *file;
	u32 line;
};

/*
 * The source of @addr, innermost first: each inlined function, then the function
 * that holds them. Returns how many of the @max entries it filled: 0 without lines.
 */
int dso__lines(struct dso *dso, u64 addr, struct source_line *lines, int max);

/* The build id, or "" if none is known. That of a file may be known only once its names are read. */
struct build_id_text dso__build_id_text(struct dso *dso);

/* What the paths of dso__lines() rest on. */
struct lines_origin {
	uid_t author; /* the owner of the program, or of its debug file */
	u64 built;    /* when the program was written, on the wall clock; or 0 */
};

struct lines_origin dso__lines_origin(struct dso *dso);

enum code_origin {
	CODE_FROM_FILE,
	CODE_FROM_KERNEL_FILE, /* as it was built, before the kernel patched it */
	CODE_FROM_KCORE,       /* as it runs now */
};

/* A place in the code of a module's file that the loader fills with the address of @name. */
struct code_reference {
	u64 offset; /* from the start of what was read */
	char name[120];
};

/* How to disassemble the code at an address. */
struct dso_code {
	u16 machine; /* EM_X86_64, EM_AARCH64, ... */
	u64 vaddr;   /* the address that objdump would show */
	enum code_origin origin;
	struct code_reference *references; /* for the caller to free(); or NULL */
	size_t nr_references;
};

/*
 * Copies up to @size bytes of code at @addr and fills @code. Returns how many,
 * or -ENOENT where the code is not to be had, as for JIT code.
 */
ssize_t dso__read_code(struct dso *dso, u64 addr, void *buf, size_t size, struct dso_code *code);

/* The name of the reference within the @size bytes at @offset, or NULL. */
const char *dso_code__reference(const struct dso_code *code, u64 offset, u64 size);

/* As dso__symbol(), in the running kernel itself, for what the code of a module calls. */
bool dso__core_symbol(struct dso *dso, u64 addr, struct symbol *symbol);

#endif /* XTOP_SYMBOL_DSO_H */
