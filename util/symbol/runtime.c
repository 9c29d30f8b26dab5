// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/runtime.h"

#include <linux/kernel.h>
#include <string.h>

#define NODE "Start node with --perf-basic-prof, or with --perf-prof for lines too."
#define PYTHON "Start Python 3.12 or later with -X perf, or with PYTHONPERFSUPPORT=1."
#define RUBY "Start Ruby 3.3 or later with --yjit-perf."

static const struct runtime runtimes[] = {
	{ "libjvm.so",
	  "Run jcmd PID Compiler.perfmap, or start java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit.",
	  .is_hotspot = true },
	{ "node", .advice = NODE },
	{ "libnode.so", .advice = NODE },
	{ "libcoreclr.so", .advice = "Start .NET with DOTNET_PerfMapEnabled=1." },
	{ "python", .advice = PYTHON, .is_python = true },
	{ "libpython", .advice = PYTHON, .is_python = true },
	{ "ruby", .advice = RUBY },
	{ "libruby", .advice = RUBY },
	{ "beam.smp", .advice = "Start Erlang with +JPperf true." },
	{ "opcache.so", .advice = "Start PHP with -d opcache.jit_debug=16." },
};

const struct runtime *runtime__of_file(const char *path)
{
	const char *slash = strrchr(path, '/');

	for (size_t i = 0; slash && i < ARRAY_SIZE(runtimes); i++)
		if (slash[1] == runtimes[i].file[0] &&
		    !strncmp(slash + 1, runtimes[i].file, strlen(runtimes[i].file)))
			return &runtimes[i];
	return NULL;
}

const char *runtime__advice(const struct runtime *runtime)
{
	return runtime ? runtime->advice : "Have the program write a perf map or a jitdump file.";
}
