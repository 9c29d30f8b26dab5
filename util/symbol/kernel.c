// SPDX-License-Identifier: GPL-2.0
/* Which kernel a profile is of, and which copy of kallsyms may name it. */
#include <errno.h>
#include <link.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/symbol/elf-symbols.h"
#include "util/symbol/file.h"
#include "util/symbol/internal.h"

/* Modules are loaded at multiples of this. */
#define MODULE_ALIGN 4096

static u16 machine_of(const char *arch)
{
	static const struct {
		const char *prefix;
		u16 machine;
	} machines[] = {
		{ "x86_64", EM_X86_64 }, { "aarch64", EM_AARCH64 }, { "arm64", EM_AARCH64 },
		{ "arm", EM_ARM },	 { "i386", EM_386 },	    { "i686", EM_386 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
		if (!strncmp(arch, machines[i].prefix, strlen(machines[i].prefix)))
			return machines[i].machine;
	return EM_NONE;
}

void kernel__init(struct kernel *kernel, bool live)
{
	struct utsname host;

	pthread_mutex_init(&kernel->lock, NULL);
	if (uname(&host))
		return;
	kernel->machine = machine_of(host.machine);
	if (live)
		memcpy(kernel->release, host.release, sizeof(kernel->release));
}

static void delete_kallsyms(struct kallsyms *kallsyms)
{
	if (kallsyms)
		kallsyms__exit(kallsyms);
	free(kallsyms);
}

void kernel__exit(struct kernel *kernel)
{
	for (int source = 0; source < NR_KALLSYMS_SOURCES; source++)
		delete_kallsyms(kernel->kallsyms[source]);
	pthread_mutex_destroy(&kernel->lock);
}

void dsos__set_kernel(struct dsos *dsos, const struct kernel_desc *desc)
{
	struct kernel *kernel = &dsos->kernel;

	if (desc->release && *desc->release)
		snprintf(kernel->release, sizeof(kernel->release), "%s", desc->release);
	if (desc->arch && *desc->arch)
		kernel->machine = machine_of(desc->arch);
	kernel->named_vmlinux = desc->image && strstr(desc->image, "vmlinux");
	kernel->build_id = build_id__of(desc->build_id.data, desc->build_id.size);
}

u16 dsos__machine(const struct dsos *dsos)
{
	return dsos->kernel.machine;
}

static struct dso_build_id read_build_id(const char *path)
{
	int fd = file__open(path);
	u8 notes[4096];
	ssize_t size;

	if (fd < 0)
		return (struct dso_build_id){};
	size = read(fd, notes, sizeof(notes));
	close(fd);
	return build_id__from_notes(notes, size > 0 ? size : 0);
}

/* That of the module which is loaded under the name of @dso. */
static struct dso_build_id dso__loaded_build_id(const struct dso *dso)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/module/%.*s/notes/.note.gnu.build-id",
		 (int)strcspn(dso->name + 1, "]"), dso->name + 1);
	return read_build_id(path);
}

struct dso_build_id dso__build_id(const struct dso *dso)
{
	if (dso->key.recorded) {
		struct dso_build_id id = recorded_names__build_id(dso->dsos->recorded,
								  dso->key.recorded);

		if (id.size)
			return id;
	}
	if (dso->key.build_id.size || !dso->dsos->options.live)
		return dso->key.build_id;
	if (dso->key.kind == DSO_KERNEL)
		return read_build_id("/sys/kernel/notes");
	if (dso->key.kind != DSO_MODULE || dso->name[0] != '[')
		return dso->key.build_id;
	return dso__loaded_build_id(dso);
}

static const struct dso_build_id *dso__kernel_build_id(const struct dso *dso)
{
	return dso->key.kind == DSO_KERNEL ? &dso->key.build_id : &dso->dsos->kernel.build_id;
}

static bool dsos__predates_boot(const struct dsos *dsos)
{
	return dsos->written &&
	       dsos->written < clock__read(CLOCK_REALTIME) - clock__read(CLOCK_BOOTTIME);
}

enum kernel_match dso__kernel_match(const struct dso *dso)
{
	const struct dso_build_id *recorded = dso__kernel_build_id(dso);
	const struct kernel *kernel = &dso->dsos->kernel;
	struct dso_build_id running;
	struct utsname host;

	if (dso->dsos->options.live)
		return KERNEL_RUNNING;
	running = read_build_id("/sys/kernel/notes");
	if (recorded->size && running.size)
		return build_id__equal(recorded, &running) ? KERNEL_RUNNING : KERNEL_OTHER;
	/* Builds can share a release, as the updates of Debian's kernels do. */
	if (dsos__predates_boot(dso->dsos) || uname(&host) ||
	    machine_of(host.machine) != kernel->machine)
		return KERNEL_OTHER;
	if (!kernel->release[0])
		return KERNEL_UNKNOWN;
	return strcmp(kernel->release, host.release) ? KERNEL_OTHER : KERNEL_RUNNING;
}

/* --kallsyms takes the place of all other sources. */
static bool dsos__may_use(const struct dsos *dsos, enum kallsyms_source source)
{
	return !!dsos->options.kallsyms == (source == KALLSYMS_OPTION);
}

static int dso__open_kallsyms(const struct dso *dso, enum kallsyms_source source)
{
	const struct symbol_options *options = &dso->dsos->options;
	const struct dso_build_id *id = dso__kernel_build_id(dso);
	char path[PATH_MAX];
	int fd;

	if (!dsos__may_use(dso->dsos, source))
		return -ENOENT;
	if (source == KALLSYMS_OPTION)
		return file__open(options->kallsyms);
	if (source == KALLSYMS_PROC)
		return dso__kernel_match(dso) == KERNEL_OTHER ? -ENOENT :
								file__open("/proc/kallsyms");
	if (options->live || !id->size)
		return -ENOENT;
	dsos__cache_path(dso->dsos, id, "kallsyms", path);
	fd = file__open(path);
	if (fd != -ENOTDIR)
		return fd;
	dsos__cache_path(dso->dsos, id, NULL, path);
	return file__open(path);
}

static struct kallsyms *read_kallsyms(int fd)
{
	struct kallsyms *kallsyms;

	if (fd < 0)
		return NULL;
	kallsyms = malloc(sizeof(*kallsyms));
	if (kallsyms && kallsyms__load(kallsyms, fd)) {
		delete_kallsyms(kallsyms);
		kallsyms = NULL;
	}
	close(fd);
	return kallsyms;
}

static struct kallsyms *dso__kallsyms(const struct dso *dso, enum kallsyms_source source)
{
	struct kernel *kernel = &dso->dsos->kernel;

	if (!dsos__may_use(dso->dsos, source))
		return NULL;
	pthread_mutex_lock(&kernel->lock);
	if (!kernel->tried[source]) {
		kernel->tried[source] = true;
		kernel->kallsyms[source] = read_kallsyms(dso__open_kallsyms(dso, source));
	}
	pthread_mutex_unlock(&kernel->lock);
	return kernel->kallsyms[source];
}

u64 dsos__running_address(struct dsos *dsos, const char *name)
{
	struct kernel *kernel = &dsos->kernel;
	const struct kallsyms *running;

	pthread_mutex_lock(&kernel->lock);
	if (!kernel->tried[KALLSYMS_PROC]) {
		kernel->tried[KALLSYMS_PROC] = true;
		kernel->kallsyms[KALLSYMS_PROC] = read_kallsyms(file__open("/proc/kallsyms"));
	}
	running = kernel->kallsyms[KALLSYMS_PROC];
	pthread_mutex_unlock(&kernel->lock);
	return running ? kallsyms__address(running, name) : 0;
}

/* Every address, moved down by @slide. */
static struct layout slid_layout(u64 slide)
{
	return (struct layout){ .nr = 1, .segments = { { .addr = slide, .size = ~0ULL } } };
}

static bool dso__borrow_core(struct dso *dso, struct kallsyms *kallsyms,
			     enum kallsyms_source source)
{
	u64 reference = kallsyms__address(kallsyms, dso__reference_symbol(dso));
	u64 slide = reference && dso->key.start ? dso->key.start - reference : 0;

	if (!kallsyms->core.entries.nr)
		return false;
	if (source != KALLSYMS_OPTION && !dso->dsos->options.live) {
		/* Where the recording has no build id for its kernel, only the same boot will do. */
		if (source == KALLSYMS_PROC && dso->key.start != reference &&
		    (dso__kernel_match(dso) == KERNEL_UNKNOWN ||
		     (slide && !dso->key.build_id.size)))
			return false;
		if (!dso->key.start && (source == KALLSYMS_CACHE || dsos__predates_boot(dso->dsos)))
			return false;
		if (!dso->key.start)
			notes__add(
				dso->dsos->notes,
				"The kernel's address was hidden from the recorder (kernel.kptr_restrict): "
				"kernel names are right only if the machine has not rebooted since.");
	}
	dso->names.borrowed = &kallsyms->core;
	dso->names.layout = slid_layout(slide);
	return true;
}

static struct symtab *dso__module_symtab(const struct dso *dso, const struct kallsyms *kallsyms,
					 enum kallsyms_source source)
{
	struct kallsyms_module *module = kallsyms__module(kallsyms, dso->name);

	/* A module moves by itself each time that it is loaded. */
	if (!module || (source != KALLSYMS_OPTION && module->text - dso->key.start >= MODULE_ALIGN))
		return NULL;
	return &module->symtab;
}

static bool dso__borrow_module(struct dso *dso, struct kallsyms *kallsyms,
			       enum kallsyms_source source)
{
	dso->names.borrowed = dso__module_symtab(dso, kallsyms, source);
	if (dso->names.borrowed)
		dso->names.layout = slid_layout(0);
	return dso->names.borrowed;
}

/* The kallsyms that the others borrow from is too old for a module that was loaded since. */
static bool dso__copy_new_module(struct dso *dso)
{
	struct kallsyms *fresh = read_kallsyms(dso__open_kallsyms(dso, KALLSYMS_PROC));
	const struct symtab *symtab = fresh ? dso__module_symtab(dso, fresh, KALLSYMS_PROC) : NULL;
	bool copied = symtab && !symtab__copy(&dso->names.symtab, symtab);

	if (copied)
		dso->names.layout = slid_layout(0);
	delete_kallsyms(fresh);
	return copied;
}

int dso__borrow_kallsyms(struct dso *dso)
{
	int problem = -ENOENT;

	for (int source = 0; source < NR_KALLSYMS_SOURCES; source++) {
		struct kallsyms *kallsyms = dso__kallsyms(dso, source);

		if (!kallsyms)
			continue;
		if (kallsyms->hidden)
			problem = -EPERM;
		else if (dso->key.kind == DSO_KERNEL ? dso__borrow_core(dso, kallsyms, source) :
						       dso__borrow_module(dso, kallsyms, source))
			return 0;
	}
	if (problem == -ENOENT && dso->key.kind == DSO_MODULE && dso->dsos->options.live &&
	    dso__copy_new_module(dso))
		return 0;
	return problem;
}

/* The name of a BPF program holds a hash of its code. */
static bool dso__is_loaded_bpf(const struct dso *dso, const struct kallsyms *running)
{
	struct kallsyms_module *programs = kallsyms__module(running, "[bpf]");
	struct symbol symbol;

	return programs && symtab__find(&programs->symtab, dso->key.start, &symbol) &&
	       symbol.start == dso->key.start && !strcmp(symbol.name, dso->path);
}

bool dso__is_loaded(const struct dso *dso)
{
	const struct kallsyms *running;
	struct dso_build_id id;

	if (dso->dsos->options.live)
		return true;
	if (dso__kernel_match(dso) != KERNEL_RUNNING || dsos__predates_boot(dso->dsos))
		return false;
	running = dso__kallsyms(dso, KALLSYMS_PROC);
	if (!running || running->hidden || !dso->key.start)
		return false;
	if (dso->key.kind == DSO_KERNEL)
		return dso->key.start == kallsyms__address(running, dso__reference_symbol(dso));
	if (dso->key.kind == DSO_KSYMBOL)
		return dso__is_loaded_bpf(dso, running);
	if (!dso__module_symtab(dso, running, KALLSYMS_PROC))
		return false;
	/* A module that is rebuilt and loaded again often gets its old address. */
	id = dso__loaded_build_id(dso);
	return dso->key.build_id.size && build_id__equal(&dso->key.build_id, &id);
}

bool dso__core_symbol(struct dso *dso, u64 addr, struct symbol *symbol)
{
	struct kallsyms *running = dso__kallsyms(dso, KALLSYMS_PROC);

	return running && symtab__find(&running->core, addr, symbol);
}

void dso__kernel_layout(struct dso *dso, const struct elf_file *file, struct layout *layout)
{
	const char *name = dso__reference_symbol(dso);
	u64 linked, loaded = dso->key.start;
	const struct kallsyms *running;

	if (dso->key.kind == DSO_MODULE) {
		*layout = (struct layout){ .nr = file->layout.nr && file->ehdr.e_type == ET_REL };
		layout->segments[0] = (struct segment){ loaded, 0, file->layout.segments[0].size };
		return;
	}
	running = !loaded && dso->dsos->options.live ? dso__kallsyms(dso, KALLSYMS_PROC) : NULL;
	if (running)
		loaded = kallsyms__address(running, name);
	linked = elf_symbols__address(file, name);
	/* Without both, KASLR would put every name in the wrong place. */
	*layout = loaded && linked ? slid_layout(loaded - linked) : (struct layout){};
}

typedef ElfW(Ehdr) native_ehdr_t;

int kernel__open_vdso(void)
{
	const native_ehdr_t *ehdr = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!ehdr)
		return -ENOENT;
	return file__from_memory(ehdr, ehdr->e_shoff + ehdr->e_shnum * ehdr->e_shentsize);
}
