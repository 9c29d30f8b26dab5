// SPDX-License-Identifier: GPL-2.0
#include "builtin/lacking.h"

#include <stdlib.h>
#include <string.h>

#include "builtin/cli.h"

static int refuse(const struct option *opt, const char *arg __maybe_unused,
		  int unset __maybe_unused)
{
	struct error err;

	if (opt->long_name)
		error__set(&err, -EINVAL, "xtop lacks perf's option --%s", opt->long_name);
	else
		error__set(&err, -EINVAL, "xtop lacks perf's option -%c", opt->short_name);
	error__fix(&err, "%s", opt->help);
	exit(cli__misuse(&err));
}

static int pass_over(const struct option *opt __maybe_unused, const char *arg __maybe_unused,
		     int unset __maybe_unused)
{
	return 0;
}

static int refuse_colour(const struct option *opt, const char *arg, int unset)
{
	return unset || !strcmp(arg, "never") || !strcmp(arg, "auto") ? 0 : refuse(opt, arg, unset);
}

#define OPT_UNLISTED(s, l, text, more_flags, fn)                                              \
	{                                                                                     \
		.type = OPTION_CALLBACK, .short_name = (s), .long_name = (l), .help = (text), \
		.flags = PARSE_OPT_HIDDEN | (more_flags), .callback = (fn)                    \
	}

#define OPT_LACKING(s, l, nearest) OPT_UNLISTED(s, l, nearest, PARSE_OPT_OPTARG, refuse)
/* It asks for what xtop does anyway. */
#define OPT_NEEDLESS(s, l) \
	OPT_UNLISTED(s, l, "changes nothing", PARSE_OPT_NOARG | PARSE_OPT_NONEG, pass_over)
#define OPT_COLOUR \
	OPT_UNLISTED(0, "stdio-color", "Text is never coloured; the browser is.", 0, refuse_colour)

#define FOR_OBJDUMP "xtop disassembles and reads lines by itself. -M chooses the syntax."
#define FOR_PREFIX \
	"Sources are read where the debug information says; a symbolic link can lead from there."
#define FOR_SWITCH_ON "In a recording, find the times with perf script, and give them to --time."
#define FOR_THREADS "--sort tid with --show-total-period gives the counts of each thread."
#define FOR_BRANCH_ANY "Record with perf record -b, and read that with perf xtop report."
#define FOR_ALL_CGROUPS "--sort cgroup tells cgroups apart."
#define FOR_NUM_THREAD_SYNTHESIZE \
	"The maps of running processes are always read whole; -p watches fewer."
#define FOR_DATA_TYPE "For the types of data, use perf annotate."

static const struct option lacking_in_all[] = {
	OPT_LACKING(0, "objdump", FOR_OBJDUMP),
	OPT_LACKING(0, "addr2line", FOR_OBJDUMP),
	OPT_LACKING(0, "prefix", FOR_PREFIX),
	OPT_LACKING(0, "prefix-strip", FOR_PREFIX),
	OPT_LACKING(
		0, "asm-raw",
		"For the bytes of instructions, use objdump -d at the addresses that annotate shows."),
	OPT_LACKING(0, "demangle-kernel",
		    "Kernel names are demangled like all others, unless --no-demangle is given."),
	OPT_LACKING(
		0, "ignore-vmlinux",
		"A vmlinux is used only if it fits the kernel. --kallsyms names a list of symbols."),
	OPT_NEEDLESS(0, "force"),
	OPT_END(),
};

#define LACKING_IN_VIEWS                                                                                    \
	LIST_OF(OPT_LACKING(                                                                                \
			0, "ignore-callees",                                                                \
			"--parent groups samples by a caller, and --symbols picks the rows of functions."), \
		OPT_LACKING(0, "switch-on", FOR_SWITCH_ON),                                                 \
		OPT_LACKING(0, "switch-off", FOR_SWITCH_ON),                                                \
		OPT_LACKING(0, "show-on-off-events", FOR_SWITCH_ON),                                        \
		OPT_LACKING(0, "stitch-lbr", "For deep stacks, use --call-graph dwarf."),                   \
		OPT_LACKING(0, "branch-history",                                                            \
			    "The -b of report counts the targets of recorded branches."))

#define LACKING_IN_READERS                                                                           \
	LIST_OF(OPT_LACKING(0, "gtk", "perf xtop serve -i shows a recording in a web browser."),     \
		OPT_LACKING(                                                                         \
			'D', "dump-raw-trace",                                                       \
			"The --stats of report counts the records, and perf script -D dumps them."), \
		OPT_LACKING(0, "itrace",                                                             \
			    "Turn the trace into samples first, with perf inject --itrace."),        \
		OPT_NEEDLESS('m', "modules"), OPT_COLOUR)

const struct option lacking_in_report[] = {
	OPT_LACKING('I', "show-info",
		    "--header shows the machine and the events, without the topology."),
	OPT_LACKING('T', "threads", FOR_THREADS),
	OPT_LACKING(0, "pretty", FOR_THREADS),
	OPT_LACKING(0, "mmaps",
		    "--tasks lists the tasks, and perf script --show-mmap-events their maps."),
	OPT_LACKING(0, "mem-mode", "For memory accesses, use perf mem report."),
	OPT_LACKING(0, "total-cycles",
		    "With -b, --sort symoff counts the branches to each address."),
	OPT_LACKING(
		0, "disable-order",
		"Records are always put in order of time; the header counts those that came late."),
	OPT_LACKING(0, "full-source-path", "The JSON and the -P of annotate have whole paths."),
	OPT_LACKING(0, "ns", "--sort time shows nanoseconds wherever --time-quantum needs them."),
	OPT_LACKING(0, "percent-type", "perf xtop annotate has it."),
	OPT_LACKING(0, "samples",
		    "In the browser, [ and ] step through time; perf script lists single samples."),
	OPT_LACKING(0, "show-ref-call-graph",
		    "Each event shows its own call chains; -e picks the one that has them."),
	OPT_LACKING(0, "socket-filter", "Give -C the CPUs of that socket."),
	LACKING_IN_VIEWS,
	LACKING_IN_READERS,
	OPT_PARENT(lacking_in_all),
};

const struct option lacking_in_top[] = {
	OPT_LACKING('b', "branch-any", FOR_BRANCH_ANY),
	OPT_LACKING('j', "branch-filter", FOR_BRANCH_ANY),
	OPT_LACKING('D', "dump-symtab", "--format json lists every symbol that has samples."),
	OPT_LACKING('f', "count-filter", "--percent-limit and -E hide the light rows."),
	OPT_LACKING(
		'i', NULL,
		"It is --no-inherit here, since -i always names an input; perf xtop report reads one."),
	OPT_LACKING('v', "verbose", "Warnings and errors always give their cause."),
	OPT_LACKING(0, "sym-annotate", "In the browser, a annotates the selected function."),
	OPT_LACKING(0, "all-cgroups", FOR_ALL_CGROUPS),
	OPT_LACKING(0, "namespaces", FOR_ALL_CGROUPS),
	OPT_LACKING(0, "no-bpf-event", "BPF programs are always named."),
	OPT_LACKING(0, "num-thread-synthesize", FOR_NUM_THREAD_SYNTHESIZE),
	OPT_LACKING(0, "proc-map-timeout", FOR_NUM_THREAD_SYNTHESIZE),
	OPT_LACKING(0, "pfm-events", "-e takes the terms that perf list --details shows."),
	OPT_LACKING(0, "overwrite", "Rings are always drained as they fill; -m sizes them."),
	LACKING_IN_VIEWS,
	OPT_PARENT(lacking_in_all),
};

const struct option lacking_in_annotate[] = {
	OPT_LACKING(0, "tui", "Run perf xtop report, and press a on the function."),
	OPT_LACKING(0, "group", "Each event gets a listing of its own; -e picks one."),
	OPT_LACKING(0, "data-type", FOR_DATA_TYPE),
	OPT_LACKING(0, "type-stat", FOR_DATA_TYPE),
	OPT_LACKING(0, "insn-stat", FOR_DATA_TYPE),
	OPT_LACKING('v', "verbose", "The -v of report lists what a recording says about itself."),
	OPT_NEEDLESS(0, "stdio"),
	OPT_NEEDLESS(0, "stdio2"),
	OPT_NEEDLESS(0, "skip-missing"),
	OPT_NEEDLESS(0, "skip-empty"),
	OPT_NEEDLESS('f', "force"),
	LACKING_IN_READERS,
	OPT_PARENT(lacking_in_all),
};
