// SPDX-License-Identifier: GPL-2.0
#include "util/process/names.h"

#include <fnmatch.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/keeper.h"

/* After a #! line the arguments are the interpreter, at most one option, and the script. */
#define SHEBANG_SCRIPT_MAX 2

/*
 * "#!/usr/bin/env python3" leaves a process that is called python3, so the script
 * can only be told from the command line. Lists are of words with a space each side.
 */
struct interpreter {
	const char *names;	/* without a version */
	const char *no_script;	/* the letters of options after which no file is run */
	const char *with_value; /* and of those that take a value */
	const char *long_with_value;
};

static const struct interpreter interpreters[] = {
	{ " sh ash bash dash ksh mksh zsh ", "cns", "oO", " --rcfile --init-file " },
	{ " python pypy ", "cm", "WX", " --check-hash-based-pycs " },
	{ " perl ", "ceE", "IMm", "" },
	{ " ruby ", "ce", "CEIr", " --encoding --enable --disable " },
	{ " node nodejs ", "cep", "Cr",
	  " --require --import --loader --experimental-loader --conditions --env-file --title " },
	{ " php ", "alrRS", "cdz", "" },
	{ " lua luajit tclsh ", "e", "l", "" },
};

/* A dynamic loader that is run by hand takes its program as an interpreter takes a script. */
static const struct interpreter loader = {
	"", "", "",
	" --library-path --preload --audit --argv0 --inhibit-rpath --glibc-hwcaps-prepend --glibc-hwcaps-mask "
};

static const char *const loader_names[] = { "ld.so*",	    "ld64.so*", "ld-linux*", "ld-musl-*",
					    "ld-[0-9]*.so", "linker",	"linker64" };

/* Long options, of any of them, after which no file is run. */
static const char long_no_script[] = " --eval --print --check --run ";

/* Paths, or names where no more is known. Any but @own may be NULL. */
struct names {
	const char *own;
	const char *script;
	const char *exe;
	const char *loaded; /* the program, where the executable is its loader */
};

static const char *last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static bool is_listed(const char *list, const char *word, size_t len)
{
	for (const char *end; *list && (end = strchr(list + 1, ' ')); list = end)
		if ((size_t)(end - list - 1) == len && !memcmp(list + 1, word, len))
			return true;
	return false;
}

static const struct interpreter *interpreter__find(const char *path)
{
	const char *name = last_part(path);
	size_t len = strlen(name);

	while (len && strchr("0123456789.", name[len - 1]))
		len--;
	for (size_t i = 0; i < ARRAY_SIZE(interpreters); i++)
		if (is_listed(interpreters[i].names, name, len))
			return &interpreters[i];
	return NULL;
}

static const struct interpreter *process__interpreter(const struct process *process)
{
	return interpreter__find(process->stat.comm) ?: interpreter__find(process->exe ?: "");
}

static bool process__is_loader(const struct process *process)
{
	const char *name = last_part(process->exe ?: process->stat.comm);

	for (size_t i = 0; *name == 'l' && i < ARRAY_SIZE(loader_names); i++)
		if (!fnmatch(loader_names[i], name, 0))
			return true;
	return false;
}

/* How many of the arguments that follow belong to @option, or -1 if it means there is no script. */
static int interpreter__values(const struct interpreter *interpreter, const char *option)
{
	if (!option[1])
		return -1;
	if (option[1] == '-') {
		if (is_listed(long_no_script, option, strcspn(option, "=")))
			return -1;
		return is_listed(interpreter->long_with_value, option, strlen(option));
	}
	for (const char *letter = option + 1; *letter; letter++) {
		if (strchr(interpreter->no_script, *letter))
			return -1;
		if (strchr(interpreter->with_value, *letter))
			return !letter[1];
	}
	return 0;
}

/* The file that @interpreter runs, whose own name is the argument @arg. Both may be NULL. */
static const char *process__operand(const struct process *process,
				    const struct interpreter *interpreter, const char *arg)
{
	int skip = 0;

	while (interpreter && arg && skip >= 0 && (arg = process__next_arg(process, arg))) {
		if (skip)
			skip--;
		else if (*arg == '-' || *arg == '+')
			skip = interpreter__values(interpreter, arg);
		else
			return arg;
	}
	return NULL;
}

/* Whether the kernel would give the name @comm to a process started from @path. */
static bool comm__comes_from(const char *comm, const char *path)
{
	const char *name = last_part(path);

	return strlen(comm) == PROCESS_COMM_CUT ? !strncmp(name, comm, PROCESS_COMM_CUT) :
						  !strcmp(name, comm);
}

/* An Android app puts its package's name in argv[0], and the end of that in the kernel's name. */
static bool comm__ends_package(const char *comm, const char *package)
{
	size_t len = strlen(package);

	return len > PROCESS_COMM_CUT && !strchr(package, '/') && strchr(package, '.') &&
	       !strcmp(package + len - PROCESS_COMM_CUT, comm);
}

static struct names process__names(const struct process *process)
{
	const char *comm = process->stat.comm, *arg = process__next_arg(process, NULL);
	struct names names = {
		.own = comm,
		.script = process__operand(process, process__interpreter(process), arg),
		.exe = process->exe,
	};
	const char *program = process__is_loader(process) ?
				      process__operand(process, &loader, arg) :
				      NULL;

	/* It runs xtop's executable, but is no instance of xtop. */
	if (!strcmp(comm, KEEPER_COMM))
		return (struct names){ .own = comm };
	if (program) {
		/* Unless it has taken another name, the kernel knows it by the loader's. */
		names.own = comm__comes_from(comm, arg) ? program : comm;
		names.script = process__operand(process, interpreter__find(program), program);
		names.loaded = program;
		return names;
	}
	if (arg && (comm__comes_from(comm, arg) || comm__ends_package(comm, arg))) {
		names.own = arg;
		return names;
	}
	if (process->exe && comm__comes_from(comm, process->exe)) {
		names.own = process->exe;
		return names;
	}
	for (int i = 1; arg && i <= SHEBANG_SCRIPT_MAX; i++) {
		arg = process__next_arg(process, arg);
		if (!arg || !comm__comes_from(comm, arg))
			continue;
		/* A bare word is rather a name that the program was told to take. */
		return (struct names){ .own = arg, .exe = strchr(arg, '/') ? NULL : process->exe };
	}
	return names;
}

static bool path__matches(const char *path, const char *name, bool substring)
{
	if (!path)
		return false;
	if (*name != '/')
		path = last_part(path);
	return substring ? strstr(path, name) != NULL : !strcmp(path, name);
}

bool process__is_named(const struct process *process, const char *name, bool substring)
{
	struct names names = process__names(process);

	/* The kernel's own name is no path, even with a slash as in ksoftirqd/0. */
	if (names.own == process->stat.comm) {
		if (substring ? strstr(names.own, name) != NULL : !strcmp(names.own, name))
			return true;
		names.own = NULL;
	}
	return path__matches(names.own, name, substring) ||
	       path__matches(names.script, name, substring) ||
	       path__matches(names.loaded, name, substring) ||
	       path__matches(names.exe, name, substring);
}

bool process__may_be_named(const struct process *process, const char *name, bool substring)
{
	const char *comm = process->stat.comm;

	if (substring && (*name == '/' || strlen(comm) == PROCESS_COMM_CUT || strstr(comm, name)))
		return true;
	return !strcmp(comm, name) || comm__comes_from(comm, name) ||
	       comm__ends_package(comm, name) || path__matches(process->exe, name, substring) ||
	       process__interpreter(process) || process__is_loader(process) ||
	       process->stat.state == 'Z';
}

const char *process__name(const struct process *process)
{
	struct names names = process__names(process);
	const char *path = names.script ?: names.own;

	return path == process->stat.comm ? path : last_part(path);
}
