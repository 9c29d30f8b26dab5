// SPDX-License-Identifier: GPL-2.0
/*
 * The entry points for perf script --dlfilter. Of perf's functions they call only
 * args, attr and resolve_ip, which have the same place in the table of every release.
 */
#include <linux/kernel.h>
#include <signal.h>

#pragma GCC visibility push(default)
#include <perf/perf_dlfilter.h>
struct perf_dlfilter_fns perf_dlfilter_fns; /* perf fills it in */
#pragma GCC visibility pop

#include "plugins/dlfilter-xtop/perf-options.h"
#include "plugins/dlfilter-xtop/result.h"
#include "plugins/dlfilter-xtop/wait-filter.h"
#include "util/output/messages.h"

#define PRINT_SAMPLE 0
#define HIDE_SAMPLE 1

struct hooks {
	struct request request;
	struct perf_options perf;
	struct tap *tap;
	struct notes *notes;
	int status;
	bool perf_has_status;
	struct error err;

	struct result result;
	bool has_pending; /* a sample that perf may yet let through */
	struct sample_key pending;
	enum verdict verdict;

	struct wait_filter *waits;
	bool ends_long_wait; /* the current sample */
};

static int hooks__fail(struct hooks *hooks)
{
	hooks->status = STATUS_FAILED;
	return error__code(&hooks->err);
}

/* perf exits with the low byte of the negative value that start() returns. */
static int hooks__refuse(struct hooks *hooks, int status)
{
	hooks->status = status;
	hooks->perf_has_status = true;
	return status - 256;
}

/* The end of the pipe, which Ctrl-C brings about, is the time for the result. */
static void read_on_through_interrupts(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
}

static int hooks__start_wait_filter(struct hooks *hooks)
{
	hooks->waits = wait_filter__new(hooks->tap, hooks->request.min_wait_ns, hooks->notes,
					&hooks->err);
	tap__stop_copying(hooks->tap);
	return hooks->waits ? 0 : error__code(&hooks->err);
}

static int hooks__start(struct hooks *hooks)
{
	struct error *err = &hooks->err;

	hooks->notes = notes__new();
	if (!hooks->notes)
		return error__nomem(err);
	if (perf_options__read(&hooks->perf, err))
		return error__code(err);
	hooks->tap = tap__new(hooks->perf.input, err);
	if (!hooks->tap)
		return error__code(err);

	/* The formats of a pipe are there by its first sample. */
	if (hooks->request.job == JOB_MIN_WAIT)
		return tap__is_pipe(hooks->tap) ? 0 : hooks__start_wait_filter(hooks);
	if (tap__is_pipe(hooks->tap))
		read_on_through_interrupts();
	perf_options__protect_inputs(&hooks->perf);
	return result__init(&hooks->result, &hooks->request, &hooks->perf, hooks->notes, err);
}

int start(void **data, void *ctx)
{
	struct hooks *hooks = calloc(1, sizeof(*hooks));
	int argc;
	char **argv = perf_dlfilter_fns.args(ctx, &argc);

	if (!hooks)
		return -ENOMEM;
	*data = hooks;
	if (request__parse(&hooks->request, argc, argv, &hooks->err))
		return hooks__refuse(hooks, STATUS_USAGE);
	return hooks__start(hooks) ? hooks__refuse(hooks, STATUS_FAILED) : 0;
}

static int hooks__learn_pending(struct hooks *hooks)
{
	bool had_pending = hooks->has_pending;

	hooks->has_pending = false;
	if (had_pending && choice__learn(hooks->result.choice, &hooks->pending, hooks->verdict))
		return error__nomem(&hooks->err);
	return 0;
}

static int hooks__note_sample(struct hooks *hooks, const struct perf_dlfilter_sample *sample,
			      void *ctx)
{
	const struct perf_dlfilter_al *location = perf_dlfilter_fns.resolve_ip(ctx);
	int ret = hooks__learn_pending(hooks);

	hooks->has_pending = true;
	hooks->verdict = location && location->filtered ? VERDICT_OTHER_CODE : VERDICT_OTHER_PLACE;
	hooks->pending = (struct sample_key){
		.time = sample->time == UINT64_MAX ? 0 : sample->time,
		.ip = sample->ip,
		.tid = sample->tid,
		.cpu = sample->cpu,
	};
	return ret;
}

static int hooks__follow_waits(struct hooks *hooks, const struct perf_dlfilter_sample *sample,
			       void *ctx)
{
	const struct perf_event_attr *attr = perf_dlfilter_fns.attr(ctx);
	const struct sched_hit hit = {
		.time = sample->time,
		.cpu = sample->cpu,
		.current = { .pid = sample->pid, .tid = sample->tid },
		.data = sample->raw_data,
		.size = sample->raw_size,
	};
	int ret = 0;

	if (!hooks->waits && hooks__start_wait_filter(hooks))
		return error__code(&hooks->err);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		ret = wait_filter__feed(hooks->waits, attr->config, hit);
	hooks->ends_long_wait = ret > 0;
	return ret < 0 ? error__nomem(&hooks->err) : 0;
}

/* Gets every sample. Those that perf's options select then go on to filter_event(). */
int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
	struct hooks *hooks = data;
	int ret = hooks->request.job == JOB_MIN_WAIT ? hooks__follow_waits(hooks, sample, ctx) :
						       hooks__note_sample(hooks, sample, ctx);

	return ret ? hooks__fail(hooks) : 0;
}

int filter_event(void *data, const struct perf_dlfilter_sample *sample __maybe_unused,
		 void *ctx __maybe_unused)
{
	struct hooks *hooks = data;

	hooks->verdict = VERDICT_KEPT;
	return hooks->ends_long_wait ? PRINT_SAMPLE : HIDE_SAMPLE;
}

/* Returns the exit status. */
static int hooks__finish(struct hooks *hooks)
{
	if (hooks->request.job == JOB_MIN_WAIT)
		return STATUS_DONE;
	if (hooks__learn_pending(hooks) || result__write(&hooks->result, hooks->tap, &hooks->err))
		return STATUS_FAILED;
	return hooks->result.health.truncated ? STATUS_DAMAGED : STATUS_DONE;
}

static void hooks__delete(struct hooks *hooks)
{
	wait_filter__delete(hooks->waits);
	result__exit(&hooks->result);
	tap__delete(hooks->tap);
	perf_options__exit(&hooks->perf);
	notes__delete(hooks->notes);
	free(hooks);
}

/* perf calls this last, even after a failure or without start(), and ignores what it returns. */
int stop(void *data, void *ctx __maybe_unused)
{
	struct hooks *hooks = data;
	bool must_exit;
	int status;

	if (!hooks)
		return 0;
	status = hooks->status ?: hooks__finish(hooks);
	notes__print(hooks->notes, 0, stderr);
	if (status == STATUS_FAILED || status == STATUS_USAGE)
		error__print(&hooks->err, stderr);
	must_exit = status && !hooks->perf_has_status;
	hooks__delete(hooks);
	/*
	 * Damage, or a result that cannot be written, shows only after the last sample. stop() is the
	 * only hook that runs then, so perf would exit with 0 and a script would trust the result.
	 * perf script has already closed its session, and exit() still runs its handlers.
	 */
	if (must_exit)
		exit(status);
	return 0;
}

const char *filter_description(const char **long_description)
{
	*long_description =
		"--dlarg summary prints where the wall time of each thread went, and "
		"--dlarg profile=cpu|wall|io|block|syscall|sched a profile, in place of the samples.\n"
		"Both take --dlarg format=FORMAT and --dlarg output=FILE.\n"
		"--dlarg min-wait=5ms prints only the scheduler events that end a wait that long.\n"
		"See perf-xtop-script(1).";
	return "perf xtop's summary and profiles, or only the ends of long waits";
}
