// SPDX-License-Identifier: GPL-2.0
/* Notes on why names are missing, and how to get them. */
#include <errno.h>
#include <string.h>

#include "util/symbol/internal.h"

/* A recording from another machine lacks most of its files; other warnings need room too. */
#define EXPLAINED_MAX 10

#define FIX_FIND \
	"Point --symfs at a copy of the profiled system, or unpack a perf archive into ~/.debug"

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
				"the recording is not of the running one, or of another boot");
}

static void explain_jit_file(const struct dso *dso, const char *path, int problem,
			     enum distrust distrust)
{
	const char *cause = problem == -ENOENT	? "does not exist" :
			    problem == -ENODEV	? "is not a regular file" :
			    problem == -EFBIG	? "is over 1 GiB" :
			    problem == -EBADMSG ? "is damaged" :
						  "cannot be read";
	const char *fix = runtime__advice(dso->jit->runtime);

	if (problem == -EFBIG)
		fix = "That is the limit. Cut it to the lines that matter, or restart the runtime.";
	if (problem == -EKEYREJECTED) {
		cause = distrust__text(distrust);
		fix = dso->dsos->options.live ?
			      "Remove it, and have the runtime write it anew with umask 022." :
			      "If it is the right one, put a new copy of your own in its place.";
		if (distrust == DISTRUST_LATER)
			fix = "If it is the right one, give --symfs /.";
	} else if (path != dso->path) {
		fix = problem == -ENOENT ? "Put it back, or under --symfs." : "Record again.";
	}
	notes__add(dso->dsos->notes, "No names for %s: %s %s. %s", dso->name, path, cause, fix);
}

static void explain_jvm(const struct dso *dso)
{
	static const char *const causes[] = {
		[JVM_SILENT] = "the JVM did not answer",
		[JVM_UNSURE] = "the JVM has no hsperfdata file to tell whether it allows attaching",
		[JVM_EMBEDDED] =
			"the JVM is part of another program, which the signal for attaching might stop",
		[JVM_DISABLED] = "the JVM has disabled attaching",
		[JVM_TOO_OLD] = "a JVM before 16 cannot write one",
		[JVM_DENIED] = "only the JVM's user and root may ask for one",
		[JVM_PATH_TAKEN] = "a link or another user's file is in the JVM's way in /tmp",
	};
	/* In these cases, the usual advice to run jcmd would fail as the request has. */
	static const char *const fixes[ARRAY_SIZE(causes)] = {
		[JVM_DISABLED] = "Start java without -XX:+DisableAttachMechanism.",
		[JVM_TOO_OLD] = "Load perf-map-agent or perf's libperf-jvmti.so.",
		[JVM_DENIED] = "Run as one of those.",
		[JVM_PATH_TAKEN] = "Remove its /tmp/perf-PID.map and /tmp/.java_pidPID.",
	};
	const struct jit *jit = dso->jit;
	const char *cause = !dso->dsos->options.live   ? "this is a recording" :
			    dso->dsos->options.no_jcmd ? "--no-jcmd forbids asking for one" :
			    causes[jit->answer]	       ?:
							 "the JVM was not ready, or ended too soon";

	notes__add(dso->dsos->notes, "%s for %s: there is no fresh perf map, as %s. %s",
		   jit->map.codes.all.nr ? "Names may be missing or out of date" : "No names",
		   dso->name, cause, fixes[jit->answer] ?: runtime__advice(jit->runtime));
}

/* Returns false once there are enough notes. */
static bool dsos__may_explain(struct dsos *dsos)
{
	if (atomic_fetch_add(&dsos->nr_notes, 1) < EXPLAINED_MAX)
		return true;
	notes__add(dsos->notes, "More objects than those above lack names.");
	return false;
}

bool dso__explain_jit(const struct dso *dso, bool found, bool contested)
{
	const struct symbol_options *options = &dso->dsos->options;
	const struct jit *jit = dso->jit;
	bool refused = !found && jit->map_problem && jit->map_problem != -ENOENT;
	bool lacks_map = !found && jit->map_problem && !jit->dump_path;
	bool bad_dump = jit->dump_problem && (!found || jit->dump.error);
	bool cut = jit->dump_path && (options->live ? !found : jit->dump.is_cut);
	/* A JVM that has not been asked yet, or is starting, will be in a moment. */
	bool refuses = options->no_jcmd || jit->answer >= JVM_SILENT;
	bool stale = dso__is_jvm(dso) && !jit->dump_path && jit->answer != JVM_HAS_AGENT &&
		     (options->live ? (refuses && !jit->nr_snapshots) ||
					      (!found && (refuses || jit->has_gone)) :
				      !found);

	if (!(refused || lacks_map || bad_dump || cut || stale || contested))
		return false;
	if (!dsos__may_explain(dso->dsos))
		return true;
	if (bad_dump)
		explain_jit_file(dso, jit->dump_path, jit->dump_problem, jit->dump_distrust);
	else if (stale && !refused)
		explain_jvm(dso);
	else if (refused || lacks_map)
		explain_jit_file(dso, dso->path, jit->map_problem, dso__jit_writer(dso).distrust);
	else if (cut)
		notes__add(
			dso->dsos->notes,
			"Some names may be missing for %s: the process has not written all of %s. "
			"node does so in blocks and as it exits, but names code at once with --perf-basic-prof.",
			dso->name, jit->dump_path);
	else
		notes__add(
			dso->dsos->notes,
			"Some names may be wrong for %s: it reused addresses, and nothing tells when. "
			"Watch it live, or record it with -k mono and a jitdump, as from node --perf-prof.",
			dso->name);
	return true;
}

static void explain_file(const struct dso *dso, int problem)
{
	/* Servers that are set have been asked already. */
	bool may_download = !dso->dsos->downloads;
	const char *cause,
		*fix = may_download ? FIX_FIND ", or set DEBUGINFOD_URLS." : FIX_FIND ".";

	switch (problem) {
	case -ENODATA:
		notes__add(
			dso->dsos->notes,
			"Some names are missing for %s: it is stripped. Install its debug symbols%s.",
			dso->path, may_download ? ", or set DEBUGINFOD_URLS" : "");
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
	case -EMEDIUMTYPE:
		cause = "the archive has no whole ELF file where it was mapped";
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
	if (dso->key.recorded)
		notes__add(
			dso->dsos->notes,
			"Some names are missing for %s: the recorder lacked them, and here %s. %s",
			dso->path, cause, fix);
	else
		notes__add(dso->dsos->notes, "No names for %s: %s. %s", dso->path, cause, fix);
}

void dso__explain(const struct dso *dso, int problem)
{
	bool always = dso->key.kind == DSO_KERNEL || problem == -EPERM;

	if (!always && !dsos__may_explain(dso->dsos))
		return;
	if (dso__is_kernel(dso))
		explain_kernel(dso, problem);
	else
		explain_file(dso, problem);
}
