// SPDX-License-Identifier: GPL-2.0
/* perf xtop summary, for a Go execution trace. */
#include "builtin/summary.h"
#include "util/go/summary-writer.h"
#include "util/profile/writer/profile-writer.h"
#include "util/session/session.h"

static int write_result(const struct summary_options *options, const struct go_trace *trace,
			struct chrome_writer *chrome, struct error *err)
{
	const struct go_summary *summary = go_trace__summary(trace);
	enum format format = options->output.format;
	FILE *out = options->output.out.file;

	if (options->has_profile)
		return profile__write(go_trace__profile(trace, options->profile), format, out, err);
	if (format == FORMAT_CHROME)
		chrome_writer__end(chrome, &summary->health);
	else if (format == FORMAT_JSON)
		go_summary__write_json(summary, NULL, out);
	else
		go_summary__write_text(summary, options->grouping != GROUP_BY_NONE, out);
	return 0;
}

int summary__go_trace(struct summary_options *options, struct input *in)
{
	struct session_options wanted = {
		.go = { .summary = !options->has_profile, .profiles = options->has_profile },
		.filter = &options->filter,
		.notes = cli__notes(),
	};
	const struct go_trace *trace;
	struct chrome_writer chrome;
	struct go_observer observer;
	struct session *session;
	struct error err;
	int status;

	if (options->grouping == GROUP_BY_PROCESS)
		return cli__usage("a Go trace is of one process; use --group-by name or none");
	if (options->has_profile && options->profile == WAIT_WALL)
		return cli__usage(
			"a Go trace has no wall profile; use --profile io, block, syscall or sched");
	if (cli_output__open(&options->output, &err))
		return cli__fail(&err);
	if (options->output.format == FORMAT_CHROME) {
		observer = go_chrome__begin(&chrome, options->output.out.file);
		wanted.go.observer = &observer;
		wanted.go.stream = options->output.out.file;
	}
	session = session__open(in, SOURCE_GO_TRACE, &wanted, &err);
	if (!session)
		return cli_output__finish(&options->output, error__code(&err), NULL, &err);

	cli__end_progress();
	trace = session__go_trace(session);
	status = cli_output__finish(&options->output, write_result(options, trace, &chrome, &err),
				    &go_trace__summary(trace)->health, &err);
	session__delete(session);
	return status;
}
