// SPDX-License-Identifier: GPL-2.0
#include "util/python/image.h"

#include <linux/kernel.h>
#include <linux/string.h>
#include <string.h>

#include "util/python/spills.h"
#include "util/symbol/elf-symbols.h"
#include "util/symbol/internal.h"

#define EVAL "_PyEval_EvalFrameDefault"
/* The release level in Py_Version. Structs still change between candidates. */
#define RELEASE_LEVEL 0xf0

/* What an errand brings. */
struct image_file {
	struct layout segments;
	struct symtab symbols;
	GElf_Sym runtime;
	u32 minor; /* 0 for what is no interpreter */
	const char *oddity;
};

bool python_image__may_be(const struct dso *dso)
{
	const struct runtime *runtime = runtime__of_file(dso->path);

	return dso->key.kind == DSO_FILE && runtime && runtime->is_python;
}

static bool find_symbol(const struct elf_file *file, const char *name, GElf_Sym *sym)
{
	return elf_symbols__find(file, ".dynsym", name, sym) ||
	       elf_symbols__find(file, ".symtab", name, sym);
}

static void image_file__identify(struct image_file *found, const struct elf_file *file)
{
	u32 version = RELEASE_LEVEL;
	GElf_Sym sym;

	if (!find_symbol(file, "PyEval_EvalCode", &sym))
		return;
	/* Before Py_Version, each release is known by a function that it added. */
	if (find_symbol(file, "Py_Version", &sym) &&
	    elf_file__read(file, sym.st_value, &version, sizeof(version)) == sizeof(version))
		found->minor = version >> 16 & 0xff;
	else if (find_symbol(file, "PyIter_Send", &sym))
		found->minor = 10;
	else
		found->minor = find_symbol(file, "PyCMethod_New", &sym) ? 9 : 8;

	if (find_symbol(file, "_Py_DecRefShared", &sym))
		found->oddity = "a free-threaded build";
	else if (file->ehdr.e_ident[EI_CLASS] != ELFCLASS64)
		found->oddity = "a 32-bit build";
	else if ((version & RELEASE_LEVEL) != RELEASE_LEVEL)
		found->oddity = "a pre-release";
	else if (!find_symbol(file, "_PyRuntime", &found->runtime))
		found->oddity = "of an unknown version";
}

static void image_file__load(struct dso *dso, void *data)
{
	struct image_file *found = data;
	struct dso_files files;

	dso_files__open(&files, dso, ".symtab", false);
	if (files.object)
		image_file__identify(found, files.object);
	if (found->minor && !found->oddity) {
		found->segments = files.layout;
		elf_symbols__load(&found->symbols, files.debug ?: files.object, ".symtab",
				  files.debug ? files.debug_shift : 0);
		elf_symbols__load(&found->symbols, files.object, ".dynsym", 0);
	}
	dso_files__close(&files);
}

struct python_image *python_image__new(struct dso *dso, struct notes *notes)
{
	struct python_image *image = calloc(1, sizeof(*image));
	const struct python_layout *last = python_layouts;
	struct image_file found = {};

	if (!image)
		return NULL;
	image->dso = dso__get(dso);
	image->spills = INTERN_INIT(struct spills);
	if (!dso__run_errand(dso, ERRAND_CODE, image_file__load, &found, sizeof(found)) ||
	    !found.minor)
		return image;
	image->segments = found.segments;
	image->symbols = found.symbols;
	image->runtime = found.runtime.st_value;
	image->runtime_size = found.runtime.st_size;
	for (const struct python_layout *layout = last; layout->minor; last = layout++)
		if (layout->minor == found.minor && !found.oddity)
			image->layout = layout;
	if (!image->layout)
		notes__add(
			notes,
			"%s is %s, so its stacks have native frames only; Python frames need a 64-bit release of CPython from 3.%u to 3.%u, with the GIL",
			dso__name(dso), found.oddity ?: "of an unknown version",
			python_layouts[0].minor, last->minor);
	return image;
}

void python_image__delete(struct python_image *image)
{
	if (!image)
		return;
	idmap__exit(&image->callers);
	intern__exit(&image->spills);
	symtab__exit(&image->symbols);
	dso__put(image->dso);
	free(image);
}

enum image_part python_image__part(struct python_image *image, u64 addr)
{
	struct symbol symbol;
	u64 vaddr;

	if (!layout__vaddr(&image->segments, addr, &vaddr) ||
	    !symtab__find(&image->symbols, vaddr, &symbol))
		return PART_NAMELESS;
	/* Its rarely run code is a symbol of its own, with a suffix. */
	return strstarts(symbol.name, EVAL) ? PART_EVAL : PART_NAMED;
}
