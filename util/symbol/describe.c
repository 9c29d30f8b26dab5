// SPDX-License-Identifier: GPL-2.0
/* What kind of dso a record describes, and what perf calls it. */
#include <linux/kernel.h>
#include <stdint.h>
#include <stdio.h>
#include <linux/string.h>
#include <string.h>

#include "util/symbol/archive.h"
#include "util/symbol/internal.h"
#include "util/symbol/script.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define JIT_MAP_PATH "/tmp/perf-%d.map"

static bool is_anonymous(const struct dso_desc *desc)
{
	static const char *const prefixes[] = { "//anon", "/dev/zero",	 "/anon_hugepage",
						"/SYSV",  "[stack",	 "[heap]",
						"[anon:", "[anon_shmem:" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (strstarts(desc->name, prefixes[i]))
			return true;
	return desc->hugetlb;
}

bool dso_desc__is_jitdump(const struct dso_desc *desc)
{
	const char *base = strrchr(desc->name, '/');

	if (!base || !strstarts(base, "/jit-"))
		return false;
	base += strlen("/jit-");
	return base[0] != '.' && !strcmp(base + strspn(base, "0123456789"), ".dump");
}

/* Code that is written through one view and run through another. A loader maps privately. */
static bool is_double_mapped(const struct dso_desc *desc)
{
	return strstarts(desc->name, "/memfd:doublemapper") ||
	       (desc->shared && !desc->build_id.size && strstarts(desc->name, "/memfd:"));
}

static enum dso_kind classify(const struct dso_desc *desc)
{
	const char *name = desc->name;

	if (desc->space == DSO_SPACE_KSYMBOL)
		return DSO_KSYMBOL;
	if (desc->space == DSO_SPACE_KERNEL)
		return strstarts(name, "[kernel.") || (name[0] != '/' && name[0] != '[') ?
			       DSO_KERNEL :
			       DSO_MODULE;
	if (dso_desc__is_jitdump(desc))
		return DSO_JIT;
	if (is_anonymous(desc) || is_double_mapped(desc))
		return desc->data ? DSO_NAMELESS : DSO_JIT;
	if (!strcmp(name, SCRIPT_DSO_NAME))
		return DSO_SCRIPT;
	if (!strcmp(name, "[vdso]"))
		return DSO_VDSO;
	return name[0] == '[' || !name[0] ? DSO_NAMELESS : DSO_FILE;
}

void dso_identity__init(struct dso_identity *identity, const struct dso_desc *desc,
			const struct kernel *kernel)
{
	struct dso_build_id id = build_id__of(desc->build_id.data, desc->build_id.size);
	struct dso_key *key = &identity->key;

	*key = (struct dso_key){ .kind = classify(desc), .recorded = desc->recorded };
	identity->path = desc->name;
	switch (key->kind) {
	case DSO_FILE:
		key->archived = archive__is_named(desc->name);
		key->start = key->archived ? desc->pgoff : 0;
		key->build_id = id;
		if (id.size)
			break;
		key->maj = desc->maj;
		key->min = desc->min;
		key->ino = desc->ino;
		key->ino_generation = desc->ino_generation;
		break;
	case DSO_VDSO:
		key->build_id = id;
		key->narrow = desc->start && desc->start <= UINT32_MAX;
		break;
	case DSO_JIT:
		key->pid = desc->pid;
		key->incarnation = desc->incarnation;
		snprintf(identity->jit_path, sizeof(identity->jit_path), JIT_MAP_PATH, desc->pid);
		identity->path = identity->jit_path;
		break;
	case DSO_KERNEL:
		key->build_id = id.size ? id : kernel->build_id;
		key->start = desc->name[0] == '[' ? desc->pgoff : desc->start;
		break;
	case DSO_MODULE:
	case DSO_KSYMBOL:
		key->build_id = id;
		key->start = desc->start;
		key->size = desc->size;
		break;
	default:
		break;
	}
}

/* "snd-hda.ko.xz" is "[snd_hda]". */
static void name_module(const char *base, char *name, size_t size)
{
	const char *suffix = NULL;

	for (const char *at = base; (at = strstr(at, ".ko")); at++)
		suffix = at;
	if (base[0] == '[' || !suffix || suffix == base) {
		snprintf(name, size, "%s", base);
		return;
	}
	snprintf(name, size, "[%.*s]", (int)(suffix - base), base);
	while ((name = strchr(name, '-')))
		*name = '_';
}

void dso_identity__name(const struct dso_identity *identity, const struct kernel *kernel,
			char *name)
{
	const char *path = identity->path, *slash = strrchr(path, '/');
	const char *base = slash && slash[1] ? slash + 1 : path;
	size_t size = strlen(path) + DSO_NAME_SLACK;

	if (identity->key.kind == DSO_JIT)
		snprintf(name, size, "[JIT] tid %d", identity->key.pid);
	else if (identity->key.kind == DSO_KERNEL)
		snprintf(name, size, "%s",
			 kernel->named_vmlinux ? "[kernel.vmlinux]" : KERNEL_NAME);
	else if (identity->key.kind == DSO_MODULE)
		name_module(base, name, size);
	else
		snprintf(name, size, "%s", base);
}

const char *dso__reference_symbol(const struct dso *dso)
{
	const char *bracket = strchr(dso->path, ']');

	/* The map of an entry trampoline is named after its symbol alone. */
	if (!bracket)
		return dso->path;
	return bracket[1] ? bracket + 1 : "_text";
}

const char *dso__name(const struct dso *dso)
{
	return dso->name;
}

u64 dso__number(const struct dso *dso)
{
	return dso->number;
}

bool dso__is_kernel(const struct dso *dso)
{
	return dso->key.kind >= DSO_KERNEL;
}

u64 dso__bias(const struct dso *dso, u64 start, u64 pgoff)
{
	if (dso->key.kind == DSO_FILE)
		return start - pgoff;
	return dso->key.kind == DSO_VDSO ? start : 0;
}
