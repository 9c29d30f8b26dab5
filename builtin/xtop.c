// SPDX-License-Identifier: GPL-2.0
/* Picks the subcommand. */
#include <fcntl.h>
#include <linux/kernel.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/cli.h"
#include "builtin/help.h"
#include "util/output/web-page.h"

struct command {
	const char *name;
	int (*run)(int argc, const char **argv);
	const char *summary;
};

static int cmd_xtop_version(int argc __maybe_unused, const char **argv __maybe_unused)
{
	struct cli_output output = {};
	struct error err = {};
	int ret = cli_output__open(&output, &err);

	if (!ret)
		fputs("perf xtop version " XTOP_VERSION "\n", output.out.file);
	return cli_output__finish(&output, ret, NULL, &err);
}

/* The first is the default. */
static const struct command commands[] = {
	{ "top", cmd_xtop_top, "profile a target live (the default)" },
	{ "report", cmd_xtop_report, "show the same views of a perf.data" },
	{ "diff", cmd_xtop_diff, "show what changed between two profiles" },
	{ "annotate", cmd_xtop_annotate,
	  "show the instructions and source of a perf.data's functions" },
	{ "record", cmd_xtop_record, "write a perf.data, or keep the recent past for one" },
	{ "trace", cmd_xtop_trace, "show raw ftrace events of all CPUs, oldest first" },
	{ "summary", cmd_xtop_summary, "show where the wall time of threads or goroutines went" },
	{ "why", cmd_xtop_why, "find stalls, and the code that caused them" },
	{ "serve", cmd_xtop_serve, "serve flame graphs, pprof endpoints and metrics" },
	{ "timeline", cmd_xtop_timeline, "show the slices and counts of a Chrome trace" },
	{ "memory", cmd_xtop_memory, "show the memory dumps of a Chrome trace or of processes" },
	{ "pids", cmd_xtop_pids, "find every instance of a program" },
	{ "stop", cmd_xtop_stop, "stop every instance of a program" },
	{ "plugins", cmd_xtop_plugins, "list the plugins" },
	{ "version", cmd_xtop_version, "print the version" },
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i].name, name))
			return &commands[i];
	return NULL;
}

static void list_commands(FILE *out)
{
	fputs("\n Usage: perf xtop [<command>] [<options>]\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "    %-10s %s\n", commands[i].name, commands[i].summary);
}

/* For shell completion, as perf's commands answer it. */
static int list_command_names(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("%s%c", commands[i].name, i + 1 < ARRAY_SIZE(commands) ? ' ' : '\n');
	return STATUS_DONE;
}

/* At a terminal, --help is the man page. Elsewhere, or without the page, it is the same as -h. */
static void offer_man_page(const char *command, const char *first_argument)
{
	if (first_argument && !strcmp(first_argument, "--help") && isatty(STDOUT_FILENO))
		help__exec_man(command);
}

static void on_broken_pipe(int signal __maybe_unused)
{
}

/*
 * Keeps our own files out of the standard descriptors. One that was closed still
 * fails to read or write, and is closed for a command that we start.
 */
static void reserve_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", (fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int cmd_xtop(int argc, const char **argv)
{
	const char *first = argc > 1 ? argv[1] : "-";
	const struct command *command;

	reserve_standard_descriptors();
	setlocale(LC_CTYPE, "");
	/* Writes fail with EPIPE or EFBIG instead. Unlike SIG_IGN, a handler is not inherited across exec. */
	signal(SIGPIPE, on_broken_pipe);
	signal(SIGXFSZ, on_broken_pipe);

	web_caption__set_words(argc - 1, argv + 1);
	web_caption.notes = cli__notes();
	offer_man_page(NULL, first);
	if (!strcmp(first, "--list-cmds"))
		return list_command_names();
	if (!strcmp(first, "--version"))
		first = "version";
	if (!strcmp(first, "-h") || !strcmp(first, "--help"))
		list_commands(stderr);
	if (first[0] == '-')
		return commands[0].run(argc, argv);

	command = find_command(first);
	if (command) {
		offer_man_page(command->name, argv[2]);
		return command->run(argc - 1, argv + 1);
	}
	cli__usage("'%s' is not a command; to profile a program, put -- before it", first);
	list_commands(stderr);
	return STATUS_USAGE;
}
