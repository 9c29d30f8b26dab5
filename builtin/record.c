// SPDX-License-Identifier: GPL-2.0
/* perf xtop record: a perf.data with samples, waits and names. */
#include "builtin/record.h"

#include <malloc.h>
#include <unistd.h>

#include "builtin/builtin.h"
#include "builtin/sampling.h"
#include "builtin/symbols.h"
#include "builtin/target.h"
#include "builtin/view.h"
#include "util/base/fd.h"
#include "util/base/text.h"

/* Records that wait for a slow disk, or for symbols to load. Past it, the rings fill. */
#define BACKLOG_MEMORY ((size_t)64 << 20)
#define FLIGHT_MEMORY ((size_t)64 << 20)
#define FLIGHT_FREQUENCY 1000
#define FLIGHT_FILES_MAX 10
/* A fixed threshold: glibc raises its own at each large free, and keeps what a burst took. */
#define MALLOC_KEPT_BYTES (4 << 20)

struct record_command {
	struct record record;
	struct target_options target;
	struct symbol_options symbols;
	struct wait_options waits;
	bool with_waits;
};

void record__announce(const char *path, const struct recorded *recorded, const char *cause)
{
	cli__print_notes();
	fputs("perf xtop: ", stderr);
	if (cause) {
		text__print(stderr, cause, 0);
		fputs(": ", stderr);
	}
	fprintf(stderr, "recorded %s in %s%s\n",
		text__duration(extent__duration(&recorded->extent)).text,
		text__bytes(recorded->size).text,
		recorded->is_short ? ", all that fits in --memory" : "");
	if (outfile__is_stdout(path))
		return;
	/* The file is whole, so it is no failure if nobody reads this. */
	text__print(stdout, path, 0);
	putchar('\n');
	fflush(stdout);
}

/* Returns once the run has ended, or the first failure has. */
static int record__follow(struct record *record, struct recorder *recorder)
{
	struct tape *tape = session__tape(record->session);
	struct pollfd fds[] = {
		{ .fd = record->stop_fd, .events = POLLIN },
		{ .fd = session__ended_fd(record->session), .events = POLLIN },
		{ .fd = tape__fd(tape), .events = POLLIN },
	};
	int ret = 0;

	tape__set_flow(tape, TAPE_HOLDS_BACK);
	while (!ret && !fds[0].revents && !fds[1].revents) {
		cli__print_notes();
		ret = fd__poll_until(fds, ARRAY_SIZE(fds), FD_NO_DEADLINE) < 0 ?
			      error__errno(&record->err, "cannot wait for records") :
		      recorder__write(recorder, &record->err) ?:
			      outfile__flush(&record->output.out, &record->err);
	}
	tape__set_flow(tape, ret ? TAPE_DISCARDS : TAPE_GROWS);
	return ret;
}

/* The end of the session would end a command too, which has done nothing wrong. */
static void record__outlast_command(struct record *record)
{
	struct pollfd ends[] = {
		{ .fd = record->stop_fd, .events = POLLIN },
		{ .fd = session__ended_fd(record->session), .events = POLLIN },
	};
	struct error ignored;

	if (!record->target->workload.name || fd__is_ready(ends[1].fd))
		return;
	fputs("perf xtop: the recording has ended early, as ", stderr);
	text__print(stderr, record->err.cause, 0);
	fputs("; the command runs on\n", stderr);
	session__unwatch_waits(record->session, &ignored);
	fd__poll_until(ends, ARRAY_SIZE(ends), FD_NO_DEADLINE);
}

static int record__write(struct record *record, struct recorder *recorder)
{
	struct outfile *out = &record->output.out;
	struct error *err = &record->err;

	/* An older recording keeps its name until this one has a header and a running target. */
	if (recorder__write(recorder, err) || outfile__flush(out, err) ||
	    session__start(record->session, err) || outfile__publish(out, err))
		return error__code(err);
	if (!record__follow(record, recorder) &&
	    !session__stop_for_recording(record->session, err) &&
	    !recorder__finish(recorder, err) && !outfile__commit(out, err)) {
		const struct recorded recorded = recorder__recorded(recorder);

		record__announce(record->path, &recorded, NULL);
		return 0;
	}
	if (out->path) {
		const struct error before = *err;

		error__fix(err, "What was recorded until then is in %s. %s", out->path, before.fix);
	}
	outfile__discard(out);
	record__outlast_command(record);
	return error__code(err);
}

static int record__run(struct record *record)
{
	struct outfile *out = &record->output.out;
	struct perf_writer_options options = { .compress = record->compress };
	struct error *err = &record->err;
	struct recorder *recorder;
	int ret;

	if (outfile__open_recording(out, record->path, err))
		return error__code(err);
	if (isatty(fileno(out->file))) {
		error__set(err, -EINVAL, "a perf.data is binary, and the output is a terminal");
		return error__fix(err, "Write it to a file with -o FILE, or to a pipe.");
	}
	record->stop_fd = cli__catch_stop_signals(err);
	if (record->stop_fd < 0)
		return record->stop_fd;
	if (record__catch_usr2(err))
		return error__code(err);
	record->session = session__new(record->target, &record->options, err);
	if (!record->session)
		return error__code(err);
	if (session__lack_of_waits(record->session) && !record->triggers.stall_ns)
		notes__add(cli__notes(), "waits are not recorded, as %s",
			   session__lack_of_waits(record->session)->cause);
	if (record->triggers.last_ns)
		return record__fly(record);

	options.pipe = !out->path || destination__is_stream(&out->dest);
	recorder = recorder__new(record->session, out->file, &options);
	ret = recorder ? record__write(record, recorder) : error__nomem(err);
	recorder__delete(recorder);
	return ret;
}

static int record__finish(struct record *record, int ret)
{
	struct health health = {};

	if (record->session)
		health = session__status(record->session).health;
	session__delete(record->session);
	return cli_output__finish(&record->output, ret, &health, &record->err);
}

static int parse_trigger(const struct option *opt, const char *arg, int unset)
{
	struct error err;

	for (char *list = strdupa(unset ? "" : arg), *word; (word = strsep(&list, ","));)
		if (triggers__parse(opt->value, word, &err))
			exit(cli__misuse(&err));
	return 0;
}

static int record_command__check(const struct record_command *command)
{
	const struct record *record = &command->record;
	const struct triggers *triggers = &record->triggers;

	if (!triggers->last_ns && (triggers->stall_ns || triggers->cpu_percent ||
				   record->max_files || record->options.tape.memory))
		return cli__usage(
			"--trigger, --max-files and --memory are for the flight recorder; add --last SECONDS");
	if (triggers->last_ns && outfile__is_stdout(record->path))
		return cli__usage("--last writes a file at each trigger, so -o must name a file");
	if (!command->with_waits && (triggers->stall_ns || command->waits.locks))
		return cli__usage("%s needs the waits that --no-waits leaves out",
				  triggers->stall_ns ? "--trigger stall=" : "--locks");
	if (command->waits.trace_interrupts &&
	    (!command->with_waits || command->waits.locks || record->options.overhead.share))
		return cli__usage(
			"--interrupts does not go with --no-waits, --locks or --overhead");
	if (command->waits.locks && command->waits.no_syscalls)
		return cli__usage("--locks tells locks apart by syscalls; leave out --no-syscalls");
	if (command->waits.locks && record->options.overhead.share > 0)
		return cli__usage("--locks needs every event, so it takes no --overhead");
	return 0;
}

static void record_command__choose_analyses(struct record_command *command)
{
	struct record *record = &command->record;
	struct session_options *options = &record->options;
	struct sampling_options *sampling = &options->sampling;

	/* The file is the result. History sees what it must for the warnings and the triggers. */
	options->samples = SAMPLES_IN_HISTORY;
	options->history.forgets = !record->triggers.stall_ns;
	options->symbols = &command->symbols;
	options->notes = cli__notes();
	command->symbols.nr_interrupts = cli__nr_stop_signals;

	/* why and wall profiles go by time. */
	if (!sampling->nr_events)
		sampling->events[sampling->nr_events++].spec = "cpu-clock";
	if (!sampling->no_call_graph)
		sampling->call_graph = sampling->call_graph ?: CALL_GRAPH_AUTO;
	sampling->sample_cpu = true;
	command->waits.call_graph = sampling->call_graph;
	command->waits.optional = !command->waits.locks && !command->waits.trace_interrupts;
	for (int kind = 0; !sampling->no_call_graph && kind <= WAIT_WALL; kind++)
		command->waits.stacks |= wait_kind__thread_states(kind);
	options->waits = command->with_waits ? &command->waits : NULL;

	options->tape.ticks = true;
	options->tape.keep_ns = record->triggers.last_ns;
	if (!options->tape.keep_ns) {
		options->tape.memory = BACKLOG_MEMORY;
		return;
	}
	options->tape.memory = options->tape.memory ?: FLIGHT_MEMORY;
	record->max_files = record->max_files ?: FLIGHT_FILES_MAX;
	sampling->lasting = true;
	sampling->default_frequency = FLIGHT_FREQUENCY;
	if (!options->overhead.chosen && !command->waits.trace_interrupts && !command->waits.locks)
		options->overhead = OVERHEAD_OF_LASTING_RUN;
	triggers__prepare(&record->triggers, options);
}

int cmd_xtop_record(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop record [<options>] [-- <command>...]",
					     NULL };
	struct record_command command = { .record.path = "perf.data", .with_waits = true };
	struct record *record = &command.record;
	const struct option options[] = {
		OPT_GROUP("What to watch"),
		OPT_TARGET(&command.target),
		OPT_GROUP("What to record"),
		OPT_SAMPLING(&record->options.sampling),
		OPT_BOOLEAN(0, "waits", &command.with_waits,
			    "also switches, wake-ups and syscalls (default; see --no-waits)"),
		OPT_BOOLEAN(0, "no-syscalls", &command.waits.no_syscalls,
			    "leave out syscalls, and slow the target less"),
		OPT_BOOLEAN(0, "locks", &command.waits.locks, "also what summary --locks needs"),
		OPT_BOOLEAN(0, "interrupts", &command.waits.trace_interrupts,
			    "also interrupts and softirqs"),
		OPT_BOOLEAN(0, "all-cgroups", &record->options.sampling.sample_cgroup,
			    "also the cgroup of each sample"),
		OPT_OVERHEAD(&record->options.overhead, "none, or 5 with --last"),
		OPT_SYMBOLS(&command.symbols),
		OPT_GROUP("Where to write it"),
		OPT_STRING('o', "output", &record->path, "file",
			   "- is standard output (default: perf.data)"),
		OPT_BOOLEAN('z', "compress", &record->compress, "compress the records with zstd"),
		OPT_GROUP("The flight recorder"),
		OPT_DURATION(0, "last", &record->triggers.last_ns,
			     "keep this much in memory, and write it when asked"),
		OPT_CALLBACK(0, "trigger", &record->triggers, "stall=time|cpu=percent",
			     "write a file at this, as at SIGUSR2", parse_trigger),
		OPT_CALLBACK(0, "max-files", &record->max_files, "n",
			     "the most files that triggers may write (default: 10)",
			     cli__parse_count),
		OPT_CALLBACK(0, "memory", &record->options.tape.memory, "size",
			     "memory for what is kept (default: 64M)", cli__parse_size),
		OPT_END(),
	};
	struct cli_output binary = { .format = FORMAT_PPROF };
	int status;

	argc = parse_options(argc, argv, options, (const char **)usage,
			     PARSE_OPT_STOP_AT_NON_OPTION);
	record->path = record->path ?: "perf.data";
	status = record_command__check(&command) ?: cli__check_target(&command.target, argc, argv);
	if (status)
		return status;
	record_command__choose_analyses(&command);
	binary.path = record->path;
	record->target = cli__new_target(&command.target, &binary, &record->err);
	if (!record->target)
		return cli__fail(&record->err);
	mallopt(M_MMAP_THRESHOLD, MALLOC_KEPT_BYTES);
	return cli__end_target(record->target, record__finish(record, record__run(record)));
}
