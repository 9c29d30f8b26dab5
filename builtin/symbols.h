/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_SYMBOLS_H
#define XTOP_BUILTIN_SYMBOLS_H

#include <subcmd/parse-options.h>

#include "util/base/macro.h"
#include "util/symbol/options.h"

/* These store a path in a const char *, and refuse one that is not there or of the wrong kind. */
int symbols__parse_file(const struct option *opt, const char *arg, int unset);
int symbols__parse_directory(const struct option *opt, const char *arg, int unset);

/* Stores a number of threads in an unsigned int. */
int symbols__parse_jobs(const struct option *opt, const char *arg, int unset);

/* The options that fill a struct symbol_options. Documentation/symbol-options.txt describes them. */
#define OPT_SYMBOLS(options)                                                                      \
	LIST_OF(OPT_CALLBACK('k', "vmlinux", &(options)->vmlinux, "file",                         \
			     "the kernel's ELF image", symbols__parse_file),                      \
		OPT_CALLBACK(0, "kallsyms", &(options)->kallsyms, "file",                         \
			     "a copy of /proc/kallsyms", symbols__parse_file),                    \
		OPT_CALLBACK(0, "symfs", &(options)->symfs, "directory",                          \
			     "look for files with symbols under this directory",                  \
			     symbols__parse_directory),                                           \
		OPT_CALLBACK(0, "buildid-dir", &(options)->buildid_dir, "directory",              \
			     "perf's build-id cache (default: ~/.debug)",                         \
			     symbols__parse_directory),                                           \
		OPT_CALLBACK(0, "jobs", &(options)->jobs, "n",                                    \
			     "threads that unwind, unpack and read symbols (default: one a CPU)", \
			     symbols__parse_jobs),                                                \
		OPT_BOOLEAN(0, "no-jcmd", &(options)->no_jcmd,                                    \
			    "never ask a JVM for its perf map"),                                  \
		OPT_BOOLEAN(0, "no-demangle", &(options)->no_demangle,                            \
			    "show C++ and Rust names as the linker sees them"))

#endif /* XTOP_BUILTIN_SYMBOLS_H */
