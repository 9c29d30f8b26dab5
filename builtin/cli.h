/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BUILTIN_CLI_H
#define XTOP_BUILTIN_CLI_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <stdbool.h>
#include <subcmd/parse-options.h>

#include "util/base/error.h"
#include "util/base/health.h"
#include "util/base/input.h"
#include "util/base/macro.h"
#include "util/base/notes.h"
#include "util/base/time-ranges.h"
#include "util/output/format.h"
#include "util/output/messages.h"
#include "util/output/outfile.h"

/* What every subcommand shares: messages, exit statuses, and the options for input and output. */

/* Prints the cause and the fix, and returns STATUS_FAILED. */
int cli__fail(const struct error *err);

/* Prints the cause and the fix of an error in the options, and returns STATUS_USAGE. */
int cli__misuse(const struct error *err);

/* Prints a complaint about the options, and returns STATUS_USAGE. */
int cli__usage(const char *fmt, ...) __printf(1, 2);

/* The warnings of this run, and a way to print those not yet printed. Main thread only. */
struct notes *cli__notes(void);
void cli__print_notes(void);

/* From now on neither warnings nor progress are printed, unless the result turns out incomplete. */
void cli__be_quiet(void);

/*
 * Opens the input of -i, which must be one of the @accepted source kinds, and
 * shows progress on a terminal while it is read. @kind may be NULL.
 */
struct input *cli__open_input(const char *path, unsigned int accepted, int *kind,
			      struct error *err);

/* Stores a string, and refuses a second, which would silently take the place of the first. */
int cli__parse_once(const struct option *opt, const char *arg, int unset);

#define OPT_INPUT(path, help) OPT_CALLBACK('i', "input", path, "file", help, cli__parse_once)

/* Wipes the progress line. Everything here that prints does so first. */
void cli__end_progress(void);

/* --format and -o. Set @offered before parsing. */
struct cli_output {
	unsigned int offered;
	enum format format;
	const char *path;
	bool format_is_implied; /* by the name of the file */
	bool is_capture; /* written as a live run goes, so that a failure keeps the good part */
	struct outfile out;
};

int cli__parse_format(const struct option *opt, const char *arg, int unset);

/* Without --format, a name that ends in .html asks for HTML where that is offered. */
int cli__parse_output(const struct option *opt, const char *arg, int unset);

#define OPT_OUTPUT(output, formats)                                                          \
	LIST_OF(OPT_CALLBACK(0, "format", output, "format", formats, cli__parse_format),     \
		OPT_CALLBACK('o', "output", output, "file", "write the result to this file", \
			     cli__parse_output))

/* Whether the result is for a file or a program, not for someone at a terminal. */
bool cli_output__is_batch(const struct cli_output *output);

/*
 * Opens output->out, with text as the default format. Binary formats refuse a
 * terminal, and -o refuses the file of cli__open_input().
 */
int cli_output__open(struct cli_output *output, struct error *err);

/*
 * Ends a command whose work returned @ret. Commits the output if that is 0 and
 * discards it otherwise, prints warnings, losses and any error, and returns the
 * exit status. @health may be NULL.
 */
int cli_output__finish(struct cli_output *output, int ret, const struct health *health,
		       struct error *err);

/* A positive span in seconds, or with a unit, stored in a u64 as nanoseconds. */
int cli__parse_duration(const struct option *opt, const char *arg, int unset);

#define OPT_DURATION(s, l, ns, help) OPT_CALLBACK(s, l, ns, "seconds", help, cli__parse_duration)

/* Reads a percentage from 0 to 100. Returns false, and leaves @percent, for anything else. */
bool cli__read_percent(const char *text, double *percent);

/* The same for the value of an option, or it exits with STATUS_USAGE. */
double cli__percent_of(const struct option *opt, const char *arg, int unset);

/* As in perf: a pipe on standard input, else perf.data. */
const char *cli__default_input(void);

/* --time, into a struct time_ranges. */
int cli__parse_times(const struct option *opt, const char *arg, int unset);

#define OPT_TIME(ranges)                                                                  \
	OPT_CALLBACK(0, "time", ranges, "ranges",                                         \
		     "only this time of a recording, as in 12.5,13 or +1s,+2s or 0%-10%", \
		     cli__parse_times)

/*
 * From now on SIGINT, SIGTERM and SIGHUP ask for an orderly end. Returns a
 * descriptor that is readable once one has come, and stays so. Handlers are
 * used, not a signal mask, so children start with the default behaviour.
 * A later one also gives up on a reader of the output that has stopped reading.
 */
int cli__catch_stop_signals(struct error *err);

/* As above, with a descriptor that is also readable once the open @output has lost its reader. */
int cli_output__catch_stops(const struct cli_output *output, struct error *err);

/* Whether the terminal has sent SIGINT, which a command has then had too. */
bool cli__had_ctrl_c(void);

/* How many of those signals have arrived, without and with SIGHUP. Any thread may call. */
unsigned int cli__nr_stop_requests(void);
unsigned int cli__nr_stop_signals(void);

#endif /* XTOP_BUILTIN_CLI_H */
