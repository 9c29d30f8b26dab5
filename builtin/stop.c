// SPDX-License-Identifier: GPL-2.0
/* perf xtop stop: signal every instance of a program, and wait until all have gone. */
#include <linux/time64.h>
#include <signal.h>

#include "builtin/builtin.h"
#include "builtin/finder.h"
#include "util/base/text.h"
#include "util/output/json.h"
#include "util/process/names.h"
#include "util/process/stop.h"

#define DEFAULT_TIMEOUT_NS (30 * NSEC_PER_SEC)

/* A value's name in JSON, and its words in text. */
struct wording {
	const char *key;
	const char *text;
};

static const struct wording outcomes[] = {
	[STOP_LISTED] = { "listed", "would be signalled" },
	[STOP_STOPPED] = { "stopped", "stopped" },
	[STOP_KILLED] = { "killed", "killed" },
	[STOP_SURVIVED] = { "survived", "still running" },
	[STOP_DENIED] = { "denied", "could not be signalled" },
};

static const struct wording file_states[] = {
	[RECORD_FILE_OPEN] = { "open", "still being written" },
	[RECORD_FILE_WHOLE] = { "whole", "whole" },
	[RECORD_FILE_UNFINISHED] = { "unfinished", "incomplete: its recorder did not finish it" },
	[RECORD_FILE_DELETED] = { "deleted",
				  "lost: it was deleted or replaced while being written" },
	[RECORD_FILE_STREAM] = { "stream", "a stream, whose end cannot be checked" },
	[RECORD_FILE_UNREADABLE] = { "unreadable", "unreadable, so it was not checked" },
};

static void print_text(const struct stop *stop, FILE *out)
{
	array__for_each(result, &stop->results) {
		fprintf(out, "%d ", result->process->stat.pid);
		text__print(out, process__name(result->process), 0);
		fprintf(out, ": %s", outcomes[result->outcome].text);
		if (result->file.path) {
			fputs("; ", out);
			text__print(out, result->file.path, 0);
			fprintf(out, " is %s", file_states[result->file.state].text);
		}
		fputc('\n', out);
	}
}

static void print_json(const struct stop *stop, FILE *out)
{
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__begin_array(&json, "processes");
	array__for_each(result, &stop->results) {
		const struct record_file *file = &result->file;

		json__begin_object(&json, NULL);
		json__s64(&json, "pid", result->process->stat.pid);
		json__string(&json, "name", process__name(result->process));
		json__string(&json, "outcome", outcomes[result->outcome].key);
		if (file->path) {
			json__string(&json, "file", file->path);
			json__string(&json, "file_state", file_states[file->state].key);
			json__bool(&json, "whole", file->state == RECORD_FILE_WHOLE);
		}
		json__end_object(&json);
	}
	json__end_array(&json);
	json__end_object(&json);
}

/* For when the text, which would say so, is not printed. */
static void warn_of_lost_files(const struct stop *stop)
{
	array__for_each(result, &stop->results) {
		enum record_file_state state = result->file.state;

		if (state == RECORD_FILE_UNFINISHED || state == RECORD_FILE_DELETED)
			notes__add(cli__notes(), "%s is %s", result->file.path,
				   file_states[state].text);
	}
}

static int parse_signal(const struct option *opt, const char *arg, int unset)
{
	int *signal = opt->value;

	*signal = signal__parse(unset ? "" : arg);
	if (*signal < 0)
		exit(cli__usage("unknown signal '%s'; --signal takes one such as INT, TERM or 15",
				arg ?: ""));
	return 0;
}

static int stop_and_report(struct stop *stop, struct finder *finder, struct cli_output *output,
			   bool quiet, struct error *err)
{
	if (finder__run(finder, false, err) || cli_output__open(output, err))
		return error__code(err);
	finder->host->cancel_fd = cli__catch_stop_signals(err);
	if (finder->host->cancel_fd < 0 || stop__run(stop, finder->host, &finder->found, err))
		return error__code(err);

	if (output->format == FORMAT_JSON)
		print_json(stop, output->out.file);
	else if (!quiet || stop->options.dry_run || output->path)
		print_text(stop, output->out.file);
	if (quiet || output->format == FORMAT_JSON)
		warn_of_lost_files(stop);
	if (outfile__commit(&output->out, err) || (!quiet && finder__require_match(finder, err)))
		return error__code(err);
	return stop__verdict(stop, err);
}

int cmd_xtop_stop(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop stop [<options>] <name>...", NULL };
	struct stop stop = { .options = { .signal = SIGINT, .timeout_ns = DEFAULT_TIMEOUT_NS } };
	struct cli_output output = { .offered = FORMAT_TEXT | FORMAT_JSON };
	struct finder finder = {};
	bool quiet = false;
	const struct option options[] = {
		OPT_CALLBACK('s', "signal", &stop.options.signal, "signal",
			     "the signal to send (default: INT)", parse_signal),
		OPT_DURATION(0, "timeout", &stop.options.timeout_ns,
			     "fail if any is left after this long (default: 30)"),
		OPT_DURATION('k', "kill-after", &stop.options.kill_after_ns,
			     "send KILL to those left after this long"),
		OPT_BOOLEAN('q', "quiet", &quiet, "print no list, and succeed if nothing matches"),
		OPT_BOOLEAN('n', "dry-run", &stop.options.dry_run, "list them, and signal nothing"),
		OPT_FINDER(&finder),
		OPT_OUTPUT(&output, "text or json"),
		OPT_END(),
	};
	struct error err;
	int ret;

	ret = finder__set_names(&finder, parse_options(argc, argv, options, usage, 0), argv);
	if (ret)
		return ret;

	finder.query.everyone = &stop.everyone;
	ret = stop_and_report(&stop, &finder, &output, quiet, &err);
	stop__exit(&stop);
	finder__exit(&finder);
	return cli_output__finish(&output, ret, NULL, &err);
}
