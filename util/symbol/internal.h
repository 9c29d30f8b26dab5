/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_INTERNAL_H
#define XTOP_SYMBOL_INTERNAL_H

/*
 * What the files of this layer share. A dso has three parts that threads use
 * apart: its pin, under the registry's lock, which is never held across file I/O;
 * its names, under its own lock; and its unwind rules, which are worked out
 * under another. Each opens the files for itself and keeps no descriptor of them.
 * All work on files is done in errands.
 *
 * Lock order: dso->lock or dso->rules_lock, then kernel.lock or dsos->lock.
 */
#include <limits.h>
#include <linux/list.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/utsname.h>
#include <time.h>

#include "util/base/idmap.h"
#include "util/base/intern.h"
#include "util/base/trust.h"
#include "util/symbol/dsos.h"
#include "util/symbol/elf-file.h"
#include "util/symbol/errand.h"
#include "util/symbol/jit-map.h"
#include "util/symbol/jit.h"
#include "util/symbol/jitdump.h"
#include "util/symbol/jvm.h"
#include "util/symbol/kallsyms.h"
#include "util/symbol/recorded.h"
#include "util/symbol/rule-cache.h"
#include "util/symbol/runtime.h"

enum dso_kind {
	DSO_FILE,
	DSO_VDSO,
	DSO_JIT,
	DSO_SCRIPT,
	DSO_NAMELESS, /* anonymous data, [vsyscall], ... */
	DSO_KERNEL,
	DSO_MODULE,
	DSO_KSYMBOL,
};

/* With the path, what tells dsos apart. Fields that do not matter to a kind are 0. */
struct dso_key {
	u64 ino;
	u64 ino_generation;
	u64 start; /* of a module or ksymbol; for the kernel, that of its reference symbol */
	u64 size;
	u64 incarnation;
	u64 recorded;
	u32 maj;
	u32 min;
	s32 pid;
	struct dso_build_id build_id;
	u8 kind;
	bool narrow;   /* the vDSO of a 32-bit process */
	bool archived; /* a library inside the file, around the offset @start */
	u8 padding[4];
};

/* Where a dso was last seen running, and the file that was found there. */
struct pin {
	int fd; /* or -1 */
	s32 pid;
	u64 start;
	u64 end;
	struct dso_build_id build_id;
	struct timespec modified;
	bool at_path; /* the file could be opened again without the process */
};

/* The process that a JIT map must come from. */
struct jit_writer {
	u64 started;	/* on the wall clock, or 0 */
	u64 succeeded;	/* when a later process took its pid, or 0 */
	u64 start_tick; /* as /proc has it, once it was @seen there */
	uid_t user;
	bool seen;
	enum distrust distrust; /* why the latest file was refused with -EKEYREJECTED */
};

#define JIT_WANTED_MAX 256

/* What only the dso of JIT code has. */
struct jit {
	/* The processing thread writes these. */
	const struct runtime *_Atomic runtime;
	char *_Atomic dump_path;
	_Atomic u64 wanted[JIT_WANTED_MAX]; /* a ring of sampled addresses */
	_Atomic u64 nr_wanted;
	u64 moment_from;
	u64 moment;

	atomic_int dump_fd; /* or why there is none */
	_Atomic enum distrust dump_distrust;
	u32 nr_ticks; /* of the thread that follows maps */

	/* Those of the thread that asks JVMs. */
	struct jvm jvm;
	u64 first_asked; /* on the wall clock */
	u64 asked;
	u64 cost;
	u64 nr_served; /* of @nr_wanted, by the latest map */

	/* Under dso->lock. */
	struct jit_map map;
	struct jitdump dump;
	u64 map_read;
	bool dump_read;
	int map_problem;
	int dump_problem;
	enum jvm_answer answer;
	u32 nr_snapshots;
	bool has_gone;
};

struct jit_watch {
	pthread_t follower;
	pthread_t asker;
	bool follows;
	atomic_bool asks;
	atomic_bool is_patient; /* no display waits for names */
	bool is_urgent;		/* the asker's: somebody waits for this round */

	pthread_mutex_t lock; /* for changes of all that follows */
	pthread_cond_t changed;
	atomic_bool quit;
	_Atomic u64 nr_urged;
	u64 nr_heeded;
};

struct dso_names {
	bool loaded;
	bool noted;
	bool awaited; /* a download for @awaited_id was under way at the last load */
	struct dso_build_id awaited_id;
	int problem;	   /* why names may be missing: a negative errno, or 0 */
	bool has_build_id; /* it has been looked for */
	struct build_id_text build_id;
	struct layout layout;
	struct symtab symtab;
	struct symtab *borrowed; /* from kallsyms, in place of @symtab */
	struct intern functions; /* of interpreted code */

	bool lines_loaded;
	struct lines *lines;
	struct go_table *go_lines; /* where there is no DWARF */
	struct layout lines_layout;
	struct lines_origin lines_origin;
};

struct dso {
	struct dsos *dsos;
	struct dso_key key;
	const char *name;
	u64 number;
	atomic_uint refs;
	atomic_bool pinned;
	atomic_bool sampled;
	atomic_bool overwritten;
	atomic_bool noted_slow;
	atomic_uint overdue[NR_ERRAND_KINDS];
	u64 mapped; /* by when that had first happened, on the wall clock; or 0 */

	/* The processing thread's: who had the latest early try, and when it may have another. */
	s32 early_pid;
	u64 early_retry;
	bool preloaded;
	bool omits_frame_pointers; /* somewhere, as that thread has seen */

	/* Under dsos->lock. */
	u64 hash;
	struct dso *same_hash;
	struct list_head idle_node;
	struct list_head pin_node;
	struct list_head watch_node;
	struct pin pin;
	struct jit_writer writer;
	int debug_fd; /* pinned with it: a debug file that may go with the process; or -1 */

	pthread_mutex_t lock;
	struct dso_names names;
	struct jit *jit; /* NULL for other kinds */

	int evicted_fds[2]; /* of its pin, between leaving the registry and being freed */

	/* Of leaves, and of callers. These are few and most lookups are for them, so they stand apart. */
	struct rule_cache rules[2];
	pthread_mutex_t rules_lock; /* for adding to those, and for what follows */
	struct cfi *cfi;
	bool cfi_tried;
	bool has_cfi; /* the errand that made it has been seen to end */
	char path[];  /* and the name after it */
};

enum kallsyms_source {
	KALLSYMS_OPTION,
	KALLSYMS_CACHE,
	KALLSYMS_PROC,
	NR_KALLSYMS_SOURCES,
};

struct kernel {
	char release[sizeof(((struct utsname *)0)->release)];
	u16 machine;
	bool named_vmlinux;
	struct dso_build_id build_id;

	pthread_mutex_t lock; /* guards the loading of these */
	struct kallsyms *kallsyms[NR_KALLSYMS_SOURCES];
	bool tried[NR_KALLSYMS_SOURCES];
};

struct dsos {
	struct symbol_options options;
	struct notes *notes;
	struct downloads *downloads;
	struct kernel kernel;
	struct jit_watch jit_watch;
	char cache_dir[PATH_MAX];
	/* Of a recording. Times are on the wall clock, and 0 where they are not known. */
	struct recorded_names *recorded; /* NULL in a live session */
	uid_t recorder;
	u64 epoch;	 /* of its clock */
	u64 written;	 /* when its file last was */
	u64 local_until; /* when it ended, if it was made here since the boot */
	atomic_uint nr_notes;
	atomic_uint nr_slow;
	_Atomic u64 generation;

	pthread_mutex_t lock; /* guards all below */
	struct idmap by_hash;
	struct list_head idle; /* oldest first, as are the pins */
	struct list_head pins;
	struct list_head watched; /* those whose names may still change */
	u64 nr_made;
	size_t nr_idle;
	int nr_pins;
	bool deleted;
};

static inline bool dso__is_overdue(const struct dso *dso, enum errand_kind kind)
{
	return atomic_load(&dso->overdue[kind]);
}

/* dsos.c */

/* Has dsos__refresh() call dso__poll() from now on. */
void dso__watch(struct dso *dso);

/* Calls @visit for each dso that is watched. It returns whether names have arrived. */
void dsos__visit_watched(struct dsos *dsos, bool (*visit)(struct dso *dso));

/* describe.c */

struct dso_identity {
	struct dso_key key;
	const char *path;
	char jit_path[32];
};

void dso_identity__init(struct dso_identity *identity, const struct dso_desc *desc,
			const struct kernel *kernel);

/* Writes the name that perf shows into @name, which has DSO_NAME_SLACK more bytes than the path. */
#define DSO_NAME_SLACK 24
void dso_identity__name(const struct dso_identity *identity, const struct kernel *kernel,
			char *name);

/* The kernel symbol whose address is in the key of the kernel's dso. */
const char *dso__reference_symbol(const struct dso *dso);

/* Whether this is the mapping by which a process announces its jitdump. */
bool dso_desc__is_jitdump(const struct dso_desc *desc);

/* names.c */

/* Takes dso->lock once the symbols are loaded. Returns false, without it, if @dso is slow. */
bool dso__lock_symbols(struct dso *dso);

/* Picks up names that have arrived, and returns whether any had. */
bool dso__poll(struct dso *dso);
void dso_names__exit(struct dso_names *names);

/* explain.c */

/* Adds the note on why an address in @dso has no name. */
void dso__explain(const struct dso *dso, int problem);

/* The same for JIT code, where an address that was @found may be in doubt. Returns whether it did. */
bool dso__explain_jit(const struct dso *dso, bool found, bool contested);

/* jit.c */

struct jit *jit__new(void);
void jit__delete(struct jit *jit, bool prompt);
bool dso__is_jvm(const struct dso *dso);

/* The first time that a @moment of @dso, in a live session, stands for. That of 0 is 0. */
u64 dso__moment_start(const struct dso *dso, u64 moment);

/* Reads what is new, under dso->lock, and returns whether anything was. */
bool dso__load_jit(struct dso *dso);

/* Whether an address that was wanted since the last call has no name. */
bool dso__lacks_jit_names(struct dso *dso);
void dso__take_answer(struct dso *dso, enum jvm_answer answer, bool has_gone);

/* script.c */

bool dso__script_symbol(struct dso *dso, u64 addr, struct symbol *symbol, struct reach *reach);
int dso__script_line(struct dso *dso, u64 addr, struct source_line *line);

/* jit-watch.c */

void jit_watch__init(struct jit_watch *watch);

/* Starts the threads that do not run yet. For the processing thread. */
void jit_watch__start(struct dsos *dsos, bool for_jvm);

/* Unless a display waits, gives JVMs a short time to name the samples so far. */
void jit_watch__catch_up(struct jit_watch *watch);
void jit_watch__stop(struct jit_watch *watch);

/* jit-find.c */

/* An errand that opens the jitdump, unless it is open. */
void dso__pin_jitdump(struct dso *dso, void *unused);

/* Whether the process still runs, and if so its @start_tick. */
bool dso__writer_runs(struct dso *dso, u64 *start_tick);

/* Returns a descriptor of the perf-PID.map of @dso. */
int dso__open_jit_map(struct dso *dso);
struct jit_writer dso__jit_writer(const struct dso *dso);

/* The CLOCK_REALTIME of a record's @time, or 0 if it is not known. */
u64 dsos__wall_time(const struct dsos *dsos, u64 time);

/* pin.c */

/* By when a map with the record's @time had been made, on the wall clock; or 0. */
u64 dsos__mapped_by(const struct dsos *dsos, u64 time);

/* As elf_file__open(), for the file that @dso was mapped from. */
int dso__open_elf(const struct dso *dso, int fd, struct elf_file **file);

/* Opens the file that is or was running as @dso in a live session, or that is at its path. */
int dso__open_running(struct dso *dso, struct elf_file **file);

/* Whether a file that is known only by its inode has changed. */
bool dso__is_overwritten(struct dso *dso);

/* pin-table.c */

/* Keeps @pin, with a descriptor of its own for @fd if that is one and there is room. */
void dso__set_pin(struct dso *dso, struct pin *pin, int fd);
void dso__set_pinned_debug(struct dso *dso, int fd);

/* A copy of the pin, with a descriptor that the caller owns. */
struct pin dso__copy_pin(struct dso *dso);

/* A new descriptor of the pinned debug file, or -ENOENT. */
int dso__open_pinned_debug(struct dso *dso);

/* The caller holds dsos->lock, and closes @fds, which may be -1, once it does not. */
void dso__unpin(struct dso *dso, int fds[2]);

/* locate.c */

struct dso_files {
	struct elf_file *object; /* what was mapped; NULL if it was not found */
	struct elf_file *debug;	 /* a separate file with the section wanted, or NULL */
	u64 debug_shift;	 /* added to an address of @debug, gives the one of @object */
	struct layout layout;	 /* from the dso's addresses to those of @object, else of @debug */
	struct dso_build_id build_id;
	int problem;  /* why there is no @object */
	bool awaited; /* a download may yet bring more */
};

/* The file with the symbols of @object, as process @pid can see it now, or NULL. It downloads nothing. */
struct elf_file *dso__find_debug(struct dso *dso, const struct elf_file *object, s32 pid);

/* Finds the object, and if that lacks @section (NULL for none) a debug file that has it. */
void dso_files__open(struct dso_files *files, struct dso *dso, const char *section, bool download);
void dso_files__close(struct dso_files *files);

/* Takes from @files the one that has @section, with the @layout that leads to its addresses. */
struct elf_file *dso_files__take(struct dso_files *files, const char *section,
				 struct layout *layout);

/* Opens the DWARF file that dwz made for several to share, at @path or by its @id. */
struct elf_file *dso__open_shared_dwarf(struct dso *dso, const char *path,
					const struct dso_build_id *id, bool *awaited);

/* Writes the path of @leaf (NULL for the entry itself) of @id in perf's build-id cache. */
void dsos__cache_path(const struct dsos *dsos, const struct dso_build_id *id, const char *leaf,
		      char path[PATH_MAX]);

/* kernel.c */

void kernel__init(struct kernel *kernel, bool live);
void kernel__exit(struct kernel *kernel);

enum kernel_match {
	KERNEL_OTHER,
	KERNEL_UNKNOWN,
	KERNEL_RUNNING,
};

/* Whether @dso, the kernel's or another, ran on the kernel that is running now. */
enum kernel_match dso__kernel_match(const struct dso *dso);

/* Whether the running kernel has the code of @dso, where it was when it was sampled. */
bool dso__is_loaded(const struct dso *dso);

/* The build id that the file of @dso must have, as far as it is known. */
struct dso_build_id dso__build_id(const struct dso *dso);

/* Points the names of the kernel or a module at kallsyms. Returns 0, or why none fits. */
int dso__borrow_kallsyms(struct dso *dso);

/* Fills @layout for the kernel or a module, whose ELF @file has been found. */
void dso__kernel_layout(struct dso *dso, const struct elf_file *file, struct layout *layout);

/* Returns a descriptor of this process's own vDSO. */
int kernel__open_vdso(void);

#endif /* XTOP_SYMBOL_INTERNAL_H */
