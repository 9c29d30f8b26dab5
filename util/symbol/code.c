// SPDX-License-Identifier: GPL-2.0
/* Reading a dso's code, for annotation. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "util/symbol/file.h"
#include "util/symbol/internal.h"

/* No relocation of code covers fewer bytes. */
#define REFERENCE_SIZE_MIN 4

/* An errand may outlive its caller, so all that it fills is in here. */
struct code_request {
	u64 addr;
	size_t size;
	ssize_t got;
	struct dso_code code;
	size_t references_max;
	struct code_reference references[]; /* and the bytes after them */
};

static void *code_request__bytes(struct code_request *request)
{
	return &request->references[request->references_max];
}

static void code_request__read_kcore(struct code_request *request)
{
	struct elf_file *kcore;

	elf_file__open(file__open("/proc/kcore"), &kcore);
	if (!kcore)
		return;
	request->code = (struct dso_code){ .machine = kcore->ehdr.e_machine,
					   .vaddr = request->addr,
					   .origin = CODE_FROM_KCORE };
	request->got = elf_file__read(kcore, request->addr, code_request__bytes(request),
				      request->size);
	elf_file__close(kcore);
}

static const char *relocation_name(Elf *elf, Elf_Scn *symbols, const GElf_Rela *rela)
{
	GElf_Shdr shdr;
	size_t names;
	GElf_Sym sym;

	if (!gelf_getshdr(symbols, &shdr) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(rela->r_info), &sym))
		return NULL;
	if (GELF_ST_TYPE(sym.st_info) != STT_SECTION)
		return elf_strptr(elf, shdr.sh_link, sym.st_name);
	if (elf_getshdrstrndx(elf, &names) || !gelf_getshdr(elf_getscn(elf, sym.st_shndx), &shdr))
		return NULL;
	return elf_strptr(elf, names, shdr.sh_name);
}

static int compare_references(const void *left, const void *right)
{
	const struct code_reference *a = left, *b = right;

	return compare_values(a->offset, b->offset);
}

static void code_request__read_references(struct code_request *request, const struct elf_file *file)
{
	struct dso_code *code = &request->code;
	GElf_Shdr shdr;
	Elf_Data *data = elf_getdata(elf_file__section(file, ".rela.text", &shdr), NULL);
	GElf_Rela rela;

	for (int i = 0;
	     data && code->nr_references < request->references_max && gelf_getrela(data, i, &rela);
	     i++) {
		struct code_reference *reference = &request->references[code->nr_references];
		const char *name;

		reference->offset = rela.r_offset - code->vaddr;
		if (reference->offset >= request->size)
			continue;
		name = relocation_name(file->elf, elf_getscn(file->elf, shdr.sh_link), &rela);
		snprintf(reference->name, sizeof(reference->name), "%s", name ?: "?");
		code->nr_references++;
	}
	qsort(request->references, code->nr_references, sizeof(*request->references),
	      compare_references);
}

static void serve_code_request(struct dso *dso, void *data)
{
	struct code_request *request = data;
	struct dso_code *code = &request->code;
	struct dso_files files;

	if (dso__is_kernel(dso) && dso__is_loaded(dso))
		code_request__read_kcore(request);
	if (request->got > 0)
		return;
	dso_files__open(&files, dso, NULL, true);
	if (files.object && layout__vaddr(&files.layout, request->addr, &code->vaddr)) {
		code->machine = files.object->ehdr.e_machine;
		code->origin = dso__is_kernel(dso) ? CODE_FROM_KERNEL_FILE : CODE_FROM_FILE;
		request->got = elf_file__read(files.object, code->vaddr,
					      code_request__bytes(request), request->size);
		if (request->got > 0 && files.object->ehdr.e_type == ET_REL)
			code_request__read_references(request, files.object);
	}
	dso_files__close(&files);
}

ssize_t dso__read_code(struct dso *dso, u64 addr, void *buf, size_t size, struct dso_code *code)
{
	size_t references_max = dso->key.kind == DSO_MODULE ? size / REFERENCE_SIZE_MIN : 0;
	size_t total = sizeof(struct code_request) +
		       references_max * sizeof(struct code_reference) + size;
	struct code_request *request = malloc(total);
	ssize_t got;

	if (!request)
		return -ENOMEM;
	*request = (struct code_request){ .addr = addr,
					  .size = size,
					  .got = -ENOENT,
					  .references_max = references_max };
	dso__run_errand(dso, ERRAND_CODE, serve_code_request, request, total);
	got = request->got;
	*code = request->code;
	if (got > 0)
		memcpy(buf, code_request__bytes(request), got);
	if (code->nr_references) {
		code->references = calloc(code->nr_references, sizeof(*code->references));
		if (code->references)
			memcpy(code->references, request->references,
			       code->nr_references * sizeof(*code->references));
		else
			got = -ENOMEM;
	}
	free(request);
	return got;
}

static int compare_span_to_reference(const void *key, const void *item)
{
	const struct code_reference *reference = item;
	const u64 *span = key;

	return reference->offset < span[0] ? 1 : reference->offset >= span[1] ? -1 : 0;
}

const char *dso_code__reference(const struct dso_code *code, u64 offset, u64 size)
{
	const u64 span[] = { offset, offset + size };
	const struct code_reference *reference = NULL;

	if (code->references)
		reference = bsearch(span, code->references, code->nr_references, sizeof(*reference),
				    compare_span_to_reference);
	return reference ? reference->name : NULL;
}
