// SPDX-License-Identifier: GPL-2.0
/* Notes on why names are missing, and how to get them. */
#include <errno.h>
#include <string.h>

#include "util/symbol/internal.h"

/* A recording from another machine lacks most of its files; other warnings need room too. */
#define EXPLAINED_MAX 10

#define FIX_FIND \
	"Point --symfs at a copy of the profiled system, unpack a perf archive into ~/.debug, or set DEBUGINFOD_URLS."

static void explain_kernel(const struct dso *dso, int problem)
{
	struct notes *notes = dso->dsos->notes;

	if (problem == -EPERM)
		notes__add(
			notes,
			"No names for the kernel: its addresses are hidden (kernel.kptr_restrict). "
			"Run as root, or show them with: sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1");
	else if (dso->dsos->options.kallsyms)
		notes__add(
			notes,
			"No names for %s: --kallsyms %s has none. Give a copy of /proc/kallsyms, made as root.",
			dso->name, dso->dsos->options.kallsyms);
	else if (dso->key.kind == DSO_MODULE)
		notes__add(
			notes,
			"No names for the module %s: neither kallsyms nor a file of this build was found. "
			"Use --kallsyms or --symfs.",
			dso->name);
	else
		notes__add(
			notes,
			"No names for the kernel: %s. Give its symbols with --kallsyms or --vmlinux.",
			dso__kernel_match(dso) == KERNEL_RUNNING ?
				"/proc/kallsyms cannot be read" :
				"the recording is not of the running one");
}

static void explain_jit(const struct dso *dso, int problem)
{
	const char *cause = problem == -ENOENT ? "does not exist" :
			    problem == -ENODEV ? "is not a regular file" :
			    problem == -EFBIG  ? "is over 1 GiB" :
						 "cannot be read";
	const char *fix = "Have the runtime write it, as node --perf-basic-prof does.";

	if (problem == -EFBIG)
		fix = "That is the limit. Cut it to the lines that matter, or restart the runtime.";
	if (problem == -EKEYREJECTED) {
		cause = distrust__text(dso__jit_writer(dso).distrust);
		fix = dso->dsos->options.live ?
			      "Remove it, and have the runtime write it anew with umask 022." :
			      "If it is the right one, put a new copy of your own in its place.";
		if (dso__jit_writer(dso).distrust == DISTRUST_LATER)
			fix = "If it is the right one, give --symfs /.";
	}
	notes__add(dso->dsos->notes, "No names for %s: %s %s. %s", dso->name, dso->path, cause,
		   fix);
}

static void explain_file(const struct dso *dso, int problem)
{
	const char *cause, *fix = FIX_FIND;

	switch (problem) {
	case -ENODATA:
		notes__add(
			dso->dsos->notes,
			"Some names are missing for %s: it is stripped. Install its debug symbols, or set DEBUGINFOD_URLS.",
			dso->path);
		return;
	case -ESTALE:
		cause = dso->key.kind == DSO_VDSO ? "the running kernel has another" :
			dso->key.build_id.size	  ? "the file there has another build id" :
						    "the file there is not the one that ran";
		break;
	case -ENOENT:
		cause = "it was not found";
		break;
	case -ENODEV:
		cause = "it is not a regular file";
		break;
	case -ENOEXEC:
		cause = "it is not a valid ELF file";
		break;
	case -EBADMSG:
		cause = "its .gopclntab is damaged, or of a Go before 1.18";
		fix = "Build it again, without -ldflags=-s.";
		break;
	case -EACCES:
		cause = "permission denied";
		fix = "Run as a user who may read it.";
		break;
	default:
		cause = strerror(-problem);
	}
	notes__add(dso->dsos->notes, "No names for %s: %s. %s", dso->path, cause, fix);
}

void dso__explain(const struct dso *dso, int problem)
{
	bool always = dso->key.kind == DSO_KERNEL || problem == -EPERM;

	if (!always && atomic_fetch_add(&dso->dsos->nr_notes, 1) >= EXPLAINED_MAX)
		notes__add(dso->dsos->notes, "More objects than those above lack names.");
	else if (dso__is_kernel(dso))
		explain_kernel(dso, problem);
	else if (dso->key.kind == DSO_JIT)
		explain_jit(dso, problem);
	else
		explain_file(dso, problem);
}
