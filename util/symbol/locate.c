// SPDX-License-Identifier: GPL-2.0
/* Where the ELF files of a dso are looked for, and in what order. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <linux/kernel.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/symbol/downloads.h"
#include "util/symbol/file.h"
#include "util/symbol/internal.h"

#define DEBUG_DIR "/usr/lib/debug"

/* A search ends with the first file that passes; later offers cost nothing. */
struct search {
	struct dso *dso;
	struct dso_build_id id; /* to match, if it has a size */
	bool check_crc;		/* else this, if it is set */
	u32 crc;
	const char *section;	       /* that the file must have, or NULL for code */
	s32 pid;		       /* a process under whose root to look as well */
	const struct elf_file *beside; /* the program, while its own folder is searched */
	bool download;
	bool awaited;
	int problem; /* the first that says more than "not there" */
	struct elf_file *found;
};

/* In a shared folder anyone can put a file beside a program, and copy its build id. */
static bool search__is_planted(const struct search *search, const struct elf_file *file)
{
	const struct dso *dso = search->dso;
	struct stat program;

	if (!search->beside || dso->dsos->options.symfs ||
	    fstat(elf_file__disk_fd(search->beside), &program) ||
	    trust__content(file->fd, (struct authors){ program.st_uid, TRUST_NOBODY }) !=
		    DISTRUST_OWNER)
		return false;
	notes__add(
		dso->dsos->notes,
		"The debug file beside %s is not used: it %s. If it is the right one, give --symfs /.",
		dso->path, distrust__text(DISTRUST_OWNER));
	return true;
}

static int search__judge(const struct search *search, const struct elf_file *file)
{
	const struct dso_key *key = &search->dso->key;

	if (search->id.size && !build_id__equal(&search->id, &file->build_id))
		return -ESTALE;
	if (key->kind == DSO_VDSO && key->narrow != (gelf_getclass(file->elf) == ELFCLASS32))
		return -ENOENT;
	if (search->section ? !elf_file__has(file, search->section) : !file->has_code)
		return -ENOENT;
	if (!search->id.size && search->check_crc && elf_file__crc(file) != search->crc)
		return -ESTALE;
	return search__is_planted(search, file) ? -ENOENT : 0;
}

static void search__offer(struct search *search, int fd)
{
	struct elf_file *file;
	int ret = search->section ? elf_file__open(file__unpack(fd), &file) :
				    dso__open_elf(search->dso, file__unpack(fd), &file);

	if (file)
		ret = search__judge(search, file);
	if (!ret) {
		search->found = file;
		return;
	}
	elf_file__close(file);
	if (ret == -EINPROGRESS)
		search->awaited = true;
	else if (search->problem == -ENOENT && ret != -ENOTDIR)
		search->problem = ret;
}

static void search__path(struct search *search, const char *path)
{
	if (!search->found)
		search__offer(search, file__open(path));
}

/* Tries a path of the profiled system: under --symfs, the process's root, and ours. */
static __printf(2, 3) void search__system(struct search *search, const char *fmt, ...)
{
	const char *symfs = search->dso->dsos->options.symfs;
	char path[PATH_MAX], under_symfs[2 * PATH_MAX];
	va_list args;

	if (search->found)
		return;
	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	if (symfs) {
		snprintf(under_symfs, sizeof(under_symfs), "%s/%s", symfs, path);
		search__path(search, under_symfs);
	}
	if (search->pid && !search->found)
		search__offer(search, file__open_in_root(search->pid, path));
	if (search->id.size || search->check_crc)
		search__path(search, path);
}

void dsos__cache_path(const struct dsos *dsos, const struct dso_build_id *id, const char *leaf,
		      char path[PATH_MAX])
{
	struct build_id_text hex = build_id__text(id);

	if (snprintf(path, PATH_MAX, "%s/.build-id/%.2s/%s%s%s", dsos->cache_dir, hex.text,
		     hex.text + 2, leaf ? "/" : "", leaf ?: "") >= PATH_MAX)
		path[0] = '\0';
}

static void search__by_build_id(struct search *search)
{
	/* Before Linux 4.8 an entry of the cache was the file itself. */
	static const char *const leaves[] = { "debug", "elf", "vdso", NULL };
	struct build_id_text hex = build_id__text(&search->id);
	char path[PATH_MAX];
	int problem = search->problem;

	if (!search->id.size)
		return;
	search__system(search, DEBUG_DIR "/.build-id/%.2s/%s%s", hex.text, hex.text + 2,
		       search->section ? ".debug" : "");
	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++) {
		dsos__cache_path(search->dso->dsos, &search->id, leaves[i], path);
		search__path(search, path);
		/* What perf archive packs. */
		if (search->dso->dsos->options.symfs && leaves[i])
			search__system(search, "/.debug/.build-id/%.2s/%s/%s", hex.text,
				       hex.text + 2, leaves[i]);
	}
	search->problem = problem;
}

static void search__download(struct search *search)
{
	if (search->download && !search->found)
		search__offer(search, downloads__open(search->dso->dsos->downloads, &search->id,
						      search->section ? DOWNLOAD_DEBUGINFO :
									DOWNLOAD_EXECUTABLE));
}

static void search__vmlinux(struct search *search)
{
	const struct dsos *dsos = search->dso->dsos;
	const char *release = dsos->kernel.release;

	if (dsos->options.vmlinux) {
		search__path(search, dsos->options.vmlinux);
		if (search->problem == -ESTALE || search->problem == -ENOEXEC)
			notes__add(dsos->notes, "--vmlinux %s is not used: it is %s.",
				   dsos->options.vmlinux,
				   search->problem == -ESTALE ? "of another build of the kernel" :
								"not an ELF file");
	}
	search__system(search, DEBUG_DIR "/boot/vmlinux-%s", release);
	search__system(search, DEBUG_DIR "/lib/modules/%s/vmlinux", release);
	search__system(search, "/lib/modules/%s/build/vmlinux", release);
	search__system(search, "/boot/vmlinux-%s", release);
}

static void search__mapped_file(struct search *search)
{
	const struct symbol_options *options = &search->dso->dsos->options;

	if (options->live || !options->symfs)
		search->problem = dso__open_running(search->dso, &search->found);
	/* The user vouches for --symfs, where only a build id can be checked. */
	if (options->symfs)
		search__system(search, "%s", search->dso->path);
}

static void search__object(struct search *search)
{
	struct dso *dso = search->dso;

	switch (dso->key.kind) {
	case DSO_FILE:
		search__mapped_file(search);
		break;
	case DSO_VDSO:
		if (search->id.size || dso__kernel_match(dso) != KERNEL_OTHER)
			search__offer(search, kernel__open_vdso());
		break;
	case DSO_KERNEL:
		search__vmlinux(search);
		break;
	case DSO_MODULE:
		if (dso->path[0] == '/')
			search__system(search, "%s", dso->path);
		break;
	default:
		return;
	}
	search__by_build_id(search);
	search__download(search);
}

static void search__debug(struct search *search, const struct elf_file *object)
{
	const char *path = search->dso->path, *slash = strrchr(path, '/');
	const char *link = object ? dwelf_elf_gnu_debuglink(object->elf, &search->crc) : NULL;

	search->check_crc = link;
	if (!search->id.size && !link)
		return;
	search__offer(search, dso__open_pinned_debug(search->dso));
	search__by_build_id(search);
	if (search->dso->key.kind == DSO_KERNEL)
		search__vmlinux(search);
	/* A link is a file's name. A path would let a program send us anywhere. */
	if (link && slash && !strchr(link, '/')) {
		int dir = slash - path;

		search->beside = object;
		search__system(search, "%.*s/%s", dir, path, link);
		search__system(search, "%.*s/.debug/%s", dir, path, link);
		search->beside = NULL;
		search__system(search, DEBUG_DIR "%.*s/%s", dir, path, link);
	}
	if (slash) {
		search__system(search, DEBUG_DIR "%s.debug", path);
		search__system(search, DEBUG_DIR "%s", path);
		/* An unstripped copy under --symfs. */
		search__system(search, "%s", path);
	}
	search__download(search);
}

static struct search search__start(struct dso *dso, const struct dso_build_id *id,
				   const char *section, bool download)
{
	return (struct search){ .dso = dso,
				.id = *id,
				.section = section,
				.download = download,
				.problem = -ENOENT };
}

/* The process whose root may hold debug files of @dso, and the build id seen running there. */
static s32 dso__owner(struct dso *dso, struct dso_build_id *id)
{
	struct pin pin = dso__copy_pin(dso);

	if (pin.fd >= 0)
		close(pin.fd);
	if (!id->size)
		*id = pin.build_id;
	return pin.pid;
}

struct elf_file *dso__find_debug(struct dso *dso, const struct elf_file *object, s32 pid)
{
	struct search search = search__start(dso, &object->build_id, ".symtab", false);

	search.pid = pid;
	search__debug(&search, object);
	return search.found;
}

void dso_files__open(struct dso_files *files, struct dso *dso, const char *section, bool download)
{
	struct dso_build_id id = dso__build_id(dso);
	s32 pid = dso__owner(dso, &id);
	struct search search = search__start(dso, &id, NULL, download);
	const struct elf_file *main;

	search__object(&search);
	*files = (struct dso_files){
		.object = search.found,
		.build_id = search.found ? search.found->build_id : id,
		.problem = search.found ? 0 : search.problem,
		.awaited = search.awaited,
	};
	if (section && !(files->object && elf_file__has(files->object, section))) {
		search = search__start(dso, &files->build_id, section, download);
		search.pid = pid;
		search__debug(&search, files->object);
		files->debug = search.found;
		files->awaited |= search.awaited;
	}

	main = files->object ?: files->debug;
	if (!main)
		return;
	/* prelink moves an object, and leaves its debug file where it was. */
	if (files->debug && main->text_vaddr && files->debug->text_vaddr)
		files->debug_shift = main->text_vaddr - files->debug->text_vaddr;
	if (dso__is_kernel(dso))
		dso__kernel_layout(dso, files->debug ?: main, &files->layout);
	else
		files->layout = main->layout;
	for (u32 i = 0; i < files->layout.nr; i++)
		files->layout.segments[i].addr += main->archive_offset;
}

void dso_files__close(struct dso_files *files)
{
	elf_file__close(files->object);
	elf_file__close(files->debug);
}

struct elf_file *dso_files__take(struct dso_files *files, const char *section,
				 struct layout *layout)
{
	struct elf_file **from = files->debug ? &files->debug : &files->object;
	struct elf_file *file = *from;

	/* The DWARF of a module would have to be relocated first. */
	if (!file || !elf_file__has(file, section) || file->ehdr.e_type == ET_REL)
		return NULL;
	*from = NULL;
	elf_file__unpack_zstd(file);
	*layout = files->layout;
	for (u32 i = 0; i < layout->nr; i++)
		layout->segments[i].vaddr -= files->debug_shift;
	return file;
}

struct elf_file *dso__open_shared_dwarf(struct dso *dso, const char *path,
					const struct dso_build_id *id, bool *awaited)
{
	struct search search = search__start(dso, id, ".debug_str", true);
	const char *slash = strrchr(dso->path, '/'), *shared = strstr(path, "/.dwz/");

	search.pid = dso__owner(dso, &search.id);
	search__by_build_id(&search);
	if (path[0] == '/')
		search__system(&search, "%s", path);
	else if (shared)
		search__system(&search, DEBUG_DIR "%s", shared);
	else if (slash)
		search__system(&search, "%.*s/%s", (int)(slash - dso->path), dso->path, path);
	search__download(&search);
	*awaited |= search.awaited;
	return search.found;
}
