// SPDX-License-Identifier: GPL-2.0
/* Loading a dso's symbols and lines when they are first asked for. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/symbol/downloads.h"
#include "util/symbol/elf-symbols.h"
#include "util/symbol/go-table.h"
#include "util/symbol/internal.h"
#include "util/symbol/lines.h"

/* How soon a thread that waits for a dso's lock sees that its holder hangs. */
#define LOCK_RETRY_NS (20 * NSEC_PER_MSEC)

bool dso__is_slow(const struct dso *dso)
{
	return dso__is_overdue(dso, ERRAND_NAMES) || dso__is_overdue(dso, ERRAND_PIN);
}

/* Returns false, without the lock, if an overdue errand has it. */
static bool dso__lock(struct dso *dso)
{
	if (!pthread_mutex_trylock(&dso->lock))
		return true;
	while (!dso__is_overdue(dso, ERRAND_NAMES)) {
		u64 time = clock__read(CLOCK_REALTIME) + LOCK_RETRY_NS;
		const struct timespec until = { time / NSEC_PER_SEC, time % NSEC_PER_SEC };

		if (!pthread_mutex_timedlock(&dso->lock, &until))
			return true;
	}
	return false;
}

/* Takes the lock once the errand @load has set @loaded. Returns false, without it, if @dso is slow. */
static bool dso__lock_loaded(struct dso *dso, const bool *loaded, errand_fn load)
{
	while (dso__lock(dso)) {
		if (*loaded)
			return true;
		pthread_mutex_unlock(&dso->lock);
		/* A pin that is overdue may yet find the only way to the file. */
		if (dso__is_slow(dso) || !dso__run_errand(dso, ERRAND_NAMES, load, NULL, 0))
			break;
	}
	return false;
}

static void dso__await(struct dso *dso, const struct dso_build_id *id)
{
	dso->names.awaited = true;
	dso->names.awaited_id = *id;
	dso__watch(dso);
}

/* Returns how many symbols the fullest table that there is gave, or a negative errno. */
static ssize_t load_full_symtab(struct symtab *symtab, const struct dso_files *files)
{
	struct elf_file *embedded;
	ssize_t nr;

	if (files->debug)
		return elf_symbols__load(symtab, files->debug, ".symtab", files->debug_shift);
	nr = elf_symbols__load(symtab, files->object, ".symtab", 0);
	if (nr || elf_file__open_embedded(files->object, &embedded))
		return nr;
	nr = elf_symbols__load(symtab, embedded, ".symtab",
			       embedded->text_vaddr ?
				       files->object->text_vaddr - embedded->text_vaddr :
				       0);
	elf_file__close(embedded);
	return nr;
}

/* Returns 0 or a negative errno. The C code in a Go program is not among them. */
static int load_go_symbols(struct symtab *symtab, const struct elf_file *file)
{
	struct go_table *table;
	int ret = go_table__open(file, false, &table) ?: go_table__add_symbols(table, symtab);

	go_table__delete(table);
	return ret == -ENOENT ? 0 : ret;
}

/* Returns 0, or why names are missing. */
static int dso__load_elf(struct dso *dso, bool download)
{
	struct dso_names *names = &dso->names;
	struct dso_files files;
	ssize_t nr;
	int problem;

	dso_files__open(&files, dso, ".symtab", download);
	if (files.awaited)
		dso__await(dso, &files.build_id);
	if (!files.object && !files.debug)
		return files.problem;

	names->build_id = build_id__text(&files.build_id);
	names->has_build_id = true;
	names->layout = files.layout;
	names->symtab.demangle = !dso->dsos->options.no_demangle && !dso__is_kernel(dso);
	nr = load_full_symtab(&names->symtab, &files) ?:
							load_go_symbols(&names->symtab, files.object);
	if (files.object && !dso__is_kernel(dso)) {
		elf_symbols__load(&names->symtab, files.object, ".dynsym", 0);
		elf_symbols__load_plt(&names->symtab, files.object);
	}
	if (nr < 0)
		problem = nr;
	else if (!files.layout.nr || (!nr && files.object && files.object->ehdr.e_shnum &&
				      !elf_file__has(files.object, ".text")))
		problem = -ENOEXEC;
	else
		problem = nr || dso->key.kind == DSO_VDSO ? 0 : -ENODATA;
	dso_files__close(&files);
	return problem;
}

static int dso__load_kernel(struct dso *dso)
{
	const struct symbol_options *options = &dso->dsos->options;
	bool vmlinux_first = dso->key.kind == DSO_KERNEL && options->vmlinux && !options->kallsyms;
	int problem;

	if (vmlinux_first && !dso__load_elf(dso, false))
		return 0;
	symtab__clear(&dso->names.symtab);
	problem = dso__borrow_kallsyms(dso);
	return problem && dso__load_elf(dso, true) ? problem : 0;
}

static void dso__load(struct dso *dso)
{
	struct dso_names *names = &dso->names;

	names->loaded = true;
	symtab__clear(&names->symtab);
	if (dso->key.kind == DSO_JIT) {
		dso__load_jit(dso);
		if (dso->dsos->options.live)
			dso__watch(dso);
	} else if (dso__is_kernel(dso)) {
		names->problem = dso__load_kernel(dso);
	} else {
		names->problem = dso__load_elf(dso, true);
	}
}

static void load_symbols(struct dso *dso, void *data __maybe_unused)
{
	pthread_mutex_lock(&dso->lock);
	if (!dso->names.loaded)
		dso__load(dso);
	pthread_mutex_unlock(&dso->lock);
}

bool dso__lock_symbols(struct dso *dso)
{
	return dso__lock_loaded(dso, &dso->names.loaded, load_symbols);
}

static bool dso__find(struct dso *dso, u64 addr, struct symbol *symbol, struct reach *reach)
{
	struct dso_names *names = &dso->names;
	u64 vaddr;

	for (u32 i = 0; i < names->layout.nr; i++)
		reach__stop_at_ends(reach, addr, names->layout.segments[i].addr,
				    names->layout.segments[i].size);
	if (!layout__vaddr(&names->layout, addr, &vaddr))
		return false;
	if (!symtab__find_around(names->borrowed ?: &names->symtab, vaddr, symbol, reach))
		return false;
	symbol->start += addr - vaddr;
	return true;
}

bool dso__symbol_around(struct dso *dso, u64 addr, struct symbol *symbol, struct reach *reach)
{
	struct dso_names *names = &dso->names;
	bool found;

	if (dso->key.recorded) {
		*reach = (struct reach){};
		if (recorded_names__symbol(dso->dsos->recorded, dso->key.recorded, addr, 0, symbol))
			return true;
	}
	if (dso->key.kind == DSO_NAMELESS)
		return false;
	if (dso->key.kind == DSO_SCRIPT)
		return dso__script_symbol(dso, addr, symbol, reach);
	if (dso->key.kind == DSO_KSYMBOL) {
		*symbol = (struct symbol){ dso->path, dso->key.start, dso->key.size };
		reach__stop_at_ends(reach, addr, symbol->start, symbol->size);
		return addr - symbol->start < symbol->size;
	}
	if (dso->key.kind == DSO_JIT) {
		*reach = (struct reach){};
		return dso__jit_symbol(dso, addr, 0, symbol);
	}
	if (!dso__lock_symbols(dso))
		return false;
	found = dso__find(dso, addr, symbol, reach);
	if (!found && names->problem && !names->awaited && !names->noted) {
		names->noted = true;
		dso__explain(dso, names->problem);
	}
	pthread_mutex_unlock(&dso->lock);
	return found;
}

const char *dso__variable(struct dso *dso, u64 addr, u64 distance, u64 *offset)
{
	struct dso_names *names = &dso->names;
	struct symbol symbol = {};
	u64 vaddr = 0;

	if (dso->key.recorded)
		symbol.name = recorded_names__variable(dso->dsos->recorded, dso->key.recorded,
						       addr + distance, offset);
	if (symbol.name)
		return symbol.name;
	if ((dso->key.kind != DSO_FILE && dso->key.kind != DSO_KERNEL) || !dso__lock_symbols(dso))
		return NULL;
	if (layout__vaddr(&names->layout, addr, &vaddr)) {
		vaddr += distance;
		/* kallsyms tells no sizes, and may have nothing but code. */
		if (!names->borrowed)
			symtab__find_sized(&names->symtab, vaddr, &symbol);
		else if (!symtab__find(names->borrowed, vaddr, &symbol) || symbol.start != vaddr)
			symbol.name = NULL;
	}
	pthread_mutex_unlock(&dso->lock);
	*offset = vaddr - symbol.start;
	return symbol.name;
}

static void poll_jit_map(struct dso *dso, void *changed)
{
	pthread_mutex_lock(&dso->lock);
	*(bool *)changed = dso__load_jit(dso);
	pthread_mutex_unlock(&dso->lock);
}

bool dso__poll(struct dso *dso)
{
	struct dso_names *names = &dso->names;
	bool changed = false;

	if (dso->key.kind == DSO_JIT)
		return dso__run_errand(dso, ERRAND_NAMES, poll_jit_map, &changed,
				       sizeof(changed)) &&
		       changed;
	if (!dso__lock(dso))
		return false;
	if (names->awaited && !downloads__pending(dso->dsos->downloads, &names->awaited_id)) {
		names->awaited = names->loaded = false;
		names->lines_loaded = names->lines;
		changed = true;
	}
	pthread_mutex_unlock(&dso->lock);
	return changed;
}

/* The owner of @file if that is not root, else @otherwise. */
static uid_t owner_or(const struct elf_file *file, uid_t otherwise)
{
	struct stat st;

	return file && !fstat(elf_file__disk_fd(file), &st) && st.st_uid ? st.st_uid : otherwise;
}

/* When @file was written, or 0. Reproducible builds and images give theirs a time near the epoch. */
static u64 time_of(const struct elf_file *file)
{
	struct stat st;

	if (!file || fstat(elf_file__disk_fd(file), &st) || st.st_mtim.tv_sec <= 1)
		return 0;
	return st.st_mtim.tv_sec * NSEC_PER_SEC + st.st_mtim.tv_nsec;
}

static void dso__load_lines(struct dso *dso)
{
	struct dso_names *names = &dso->names;
	struct dso_build_id shared_id;
	struct dso_files files;
	struct elf_file *file;
	const char *shared;

	names->lines_loaded = true;
	dso_files__open(&files, dso, ".debug_info", true);
	names->lines_origin.author = owner_or(files.debug, owner_or(files.object, 0));
	names->lines_origin.built = time_of(files.object ?: files.debug);
	file = dso_files__take(&files, ".debug_info", &names->lines_layout);
	names->lines = file ? lines__new(file, !dso->dsos->options.no_demangle) : NULL;
	if (!file && !names->go_lines && !go_table__open(files.object, true, &names->go_lines))
		names->lines_layout = files.layout;
	shared = names->lines ? lines__shared_file(names->lines, &shared_id) : NULL;
	if (shared) {
		files.build_id = shared_id;
		file = dso__open_shared_dwarf(dso, shared, &shared_id, &files.awaited);
		if (!file || !lines__share(names->lines, file)) {
			lines__delete(names->lines);
			names->lines = NULL;
		}
	}
	if (files.awaited)
		dso__await(dso, &files.build_id);
	dso_files__close(&files);
}

static void load_lines(struct dso *dso, void *data __maybe_unused)
{
	pthread_mutex_lock(&dso->lock);
	if (!dso->names.lines_loaded)
		dso__load_lines(dso);
	pthread_mutex_unlock(&dso->lock);
}

static bool dso__has_loaded(struct dso *dso, const bool *loaded, errand_fn load)
{
	if (!dso__lock_loaded(dso, loaded, load))
		return false;
	pthread_mutex_unlock(&dso->lock);
	return true;
}

bool dso__load_names(struct dso *dso, bool lines)
{
	if (dso->key.kind == DSO_NAMELESS || dso->key.kind == DSO_KSYMBOL ||
	    dso->key.kind == DSO_SCRIPT)
		return true;
	return dso__has_loaded(dso, &dso->names.loaded, load_symbols) &&
	       (!lines || dso__has_loaded(dso, &dso->names.lines_loaded, load_lines));
}

int dso__lines(struct dso *dso, u64 addr, struct source_line *lines, int max)
{
	struct dso_names *names = &dso->names;
	int nr = 0;
	u64 vaddr;

	if (dso->key.recorded)
		nr = recorded_names__lines(dso->dsos->recorded, dso->key.recorded, addr, 0, lines,
					   max);
	if (nr)
		return nr;
	if (dso->key.kind == DSO_JIT)
		return dso__jit_line(dso, addr, 0, lines);
	if (dso->key.kind == DSO_SCRIPT)
		return dso__script_line(dso, addr, lines);
	if (dso->key.kind == DSO_NAMELESS || dso->key.kind == DSO_KSYMBOL ||
	    !dso__lock_loaded(dso, &names->lines_loaded, load_lines))
		return 0;
	if ((names->lines || names->go_lines) && layout__vaddr(&names->lines_layout, addr, &vaddr))
		nr = names->lines ? lines__find(names->lines, vaddr, lines, max) :
				    go_table__lines(names->go_lines, vaddr, lines, max);
	pthread_mutex_unlock(&dso->lock);
	return nr;
}

struct build_id_text dso__build_id_text(struct dso *dso)
{
	struct build_id_text text = {};

	if (!dso__lock(dso))
		return text;
	if (!dso->names.has_build_id) {
		const struct dso_build_id id = dso__build_id(dso);

		dso->names.build_id = build_id__text(&id);
		dso->names.has_build_id = true;
	}
	text = dso->names.build_id;
	pthread_mutex_unlock(&dso->lock);
	return text;
}

struct lines_origin dso__lines_origin(struct dso *dso)
{
	struct lines_origin origin = { .author = TRUST_NOBODY };

	if (dso->key.kind == DSO_JIT || !dso__lock(dso))
		return origin;
	origin = dso->names.lines_origin;
	pthread_mutex_unlock(&dso->lock);
	/* Whoever wrote the recording has chosen the paths in it. */
	if (dso->key.recorded && dso->dsos->recorder)
		origin.author = dso->dsos->recorder;
	return origin;
}

void dso_names__exit(struct dso_names *names)
{
	symtab__exit(&names->symtab);
	intern__exit(&names->functions);
	lines__delete(names->lines);
	go_table__delete(names->go_lines);
}
