// SPDX-License-Identifier: GPL-2.0
/* perf xtop serve: web pages, pprof endpoints and metrics. */
#include <linux/kernel.h>
#include <malloc.h>
#include <poll.h>

#include "builtin/builtin.h"
#include "builtin/sampling.h"
#include "builtin/target.h"
#include "builtin/view.h"
#include "util/http/server.h"
#include "util/session/sample-filter.h"

#define DEFAULT_LISTEN "127.0.0.1:6066"
#define LIVE_STACK_MEMORY ((size_t)64 << 20)
/* How long a live run keeps each sample and span, if they fit in their memory. */
#define RECENT_NS (60 * NSEC_PER_SEC)
/* How often the counters of a live run are brought up to date while nobody asks for them. */
#define KEEP_UP_MS 5000
/* With one for each connection's thread, each would keep the memory of its largest reply. */
#define MALLOC_ARENAS 2
/* Left to itself, glibc raises its thresholds at each large free, and keeps what a burst took. */
#define MALLOC_KEPT_BYTES (4 << 20)
#define ANY_RECORDING                                                                  \
	(SOURCE_PERF_DATA | SOURCE_TRACE_DAT | SOURCE_GO_TRACE | SOURCE_CHROME_TRACE | \
	 SOURCES_OF_STACKS)

struct serve {
	struct target_options target_options;
	struct symbol_options symbols;
	struct session_options options;
	struct wait_options waits;
	struct sample_filter filter; /* of a recording */
	const char *input;
	const char *listen;
	const char *token_path;
	bool keep_serving;
	bool lists_waits;

	struct endpoint endpoint;
	int signal_fd; /* readable once a signal has asked for the end */
	struct target *target;
	struct server *server;
	struct site site;
};

static int parse_waits(const struct option *opt, const char *arg, int unset)
{
	struct serve *serve = opt->value;
	unsigned int *parts = &serve->site.wanted;
	struct error err;

	serve->lists_waits = true;
	*parts &= ~PARTS_OF_THREADS;
	if (unset || !strcmp(arg, "none"))
		return 0;
	*parts |= 1U << PART_THREADS | 1U << PART_WHY;
	for (char *list = strdupa(arg), *word; (word = strsep(&list, ","));) {
		int kind = strcmp(word, "threads") ? wait_kind__parse(word, &err) : PART_THREADS;

		if (kind < 0)
			exit(cli__usage(
				"--waits takes none, or a list of threads, wall, io, block, syscall and sched, not '%s'",
				word));
		*parts |= 1U << kind;
	}
	return 0;
}

static int serve__settle(struct serve *serve, int argc, const char **argv)
{
	struct sampling_options *sampling = &serve->options.sampling;

	if (!serve->listen || !endpoint__parse(&serve->endpoint, serve->listen) ||
	    !*serve->endpoint.port)
		return cli__usage("--listen takes HOST:PORT, such as " DEFAULT_LISTEN
				  " or [::1]:0, not '%s'",
				  serve->listen ?: "");
	if (sampling->nr_events > 1)
		return cli__usage("serve profiles one event; give -e once");
	if (!serve->input && time_ranges__given(&serve->filter.times))
		return cli__usage(
			"--time picks from a recording; a live server takes from, to and last in its URLs");
	if (serve->input) {
		serve->options.filter = &serve->filter;
		serve->site.stack_memory = serve->site.stack_memory ?: SESSION_REPLAY_STACK_MEMORY;
		if (argc || target_options__given(&serve->target_options))
			return cli__usage(
				"-i serves a recording, and takes no target or --duration");
		if (sampling->frequency || sampling->period || sampling->events[0].filter ||
		    sampling->call_graph || sampling->ring_size || sampling->realtime ||
		    sampling->no_inherit || serve->options.overhead.chosen)
			return cli__usage(
				"-i serves what was recorded; of the options for sampling, only -e goes with it");
		return 0;
	}
	serve->site.stack_memory = serve->site.stack_memory ?: LIVE_STACK_MEMORY;
	if (!serve->options.overhead.chosen && !serve->lists_waits)
		serve->options.overhead = OVERHEAD_OF_LASTING_RUN;
	/* Scrapers expect a CPU profile in nanoseconds. */
	if (!sampling->nr_events)
		sampling->events[sampling->nr_events++].spec = "cpu-clock";
	return cli__check_target(&serve->target_options, argc, argv);
}

/* Makes the session collect what the views need. @target is NULL for a recording. */
static void serve__choose_analyses(struct serve *serve, const struct target *target)
{
	struct session_options *options = &serve->options;
	struct sampling_options *sampling = &options->sampling;
	size_t memory = serve->site.stack_memory;
	unsigned int wanted = serve->site.wanted;

	options->samples = SAMPLES_IN_HISTORY;
	options->sampler = (struct sampler_options){ .max_stack = sampling->max_stack,
						     .by_thread = true };
	options->hists = (struct hists_options){ .inlines = true, .lines = true, .stacks = true };
	options->history = (struct history_options){
		.memory = target ? memory / 2 : memory,
		.recent_memory = max(memory / 4, HISTORY_RECENT_MEMORY),
		.recent_ns = target ? RECENT_NS : 0,
		.steady = target,
	};
	options->go = (struct go_trace_options){ .summary = true,
						 .profiles = true,
						 .replay_memory = options->history.recent_memory };

	options->tape = TAPE_OF_VIEW;
	options->prompt = true;
	options->waits = wanted & 1U << PART_THREADS ? &serve->waits : NULL;
	if (options->waits)
		options->processes = target ? PROCESSES_LASTING : PROCESSES_ALL;
	serve->waits = (struct wait_options){
		.no_syscalls = !(wanted & 1U << WAIT_SYSCALL),
		.call_graph = sampling->call_graph,
		.optional = true,
	};
	for (int kind = 0; kind <= WAIT_WALL; kind++)
		if (wanted & 1U << kind)
			serve->waits.stacks |= wait_kind__thread_states(kind);
	sampling->lasting = true;
	sampling->call_graph = sampling->call_graph ?: CALL_GRAPH_AUTO;
}

static int serve__announce(const struct serve *serve, struct error *err)
{
	struct outfile out;

	cli__end_progress();
	if (outfile__open(&out, NULL, err))
		return error__code(err);
	fprintf(out.file, "%s\n", server__url(serve->server));
	if (!outfile__flush(&out, err))
		return 0;
	return error__fix(err, "The URL goes there. If you do not need it, add >/dev/null.");
}

static int serve__load(struct serve *serve, struct error *err)
{
	int kind;
	struct input *in = cli__open_input(serve->input, ANY_RECORDING, &kind, err);

	if (!in)
		return error__code(err);
	serve->options.sample_type = serve->options.sampling.events[0].spec;
	serve->site.session = session__open(in, kind, &serve->options, err);
	input__close(in);
	serve->site.event = serve->options.sampling.events[0].spec;
	if (!serve->site.session || site__init(&serve->site, err) ||
	    cli__catch_stop_signals(err) < 0)
		return error__code(err);
	return serve__announce(serve, err);
}

static int serve__start(struct serve *serve, struct error *err)
{
	return session__start(serve->site.session, err) ?: site__init(&serve->site, err);
}

/* The URL comes once sampling has begun, except that it must precede what a command prints. */
static int serve__go_live(struct serve *serve, struct error *err)
{
	if (cli__catch_stop_signals(err) < 0)
		return error__code(err);
	serve->site.session = session__new(serve->target, &serve->options, err);
	if (!serve->site.session)
		return error__code(err);
	if (serve->target_options.argv)
		return serve__announce(serve, err) ?: serve__start(serve, err);
	return serve__start(serve, err) ?: serve__announce(serve, err);
}

/* Returns at a signal, or once @ended_fd, which may be -1, is readable. */
static int serve__wait(struct serve *serve, int ended_fd, struct error *err)
{
	struct pollfd fds[] = {
		{ .fd = serve->signal_fd, .events = POLLIN },
		{ .fd = ended_fd, .events = POLLIN },
	};

	do {
		if (metrics__update(&serve->site.metrics, err))
			return error__code(err);
		cli__print_notes();
		malloc_trim(0);
	} while (poll(fds, ARRAY_SIZE(fds), KEEP_UP_MS) <= 0);
	return 0;
}

static int serve__run(struct serve *serve, struct error *err)
{
	struct session *session;

	serve__choose_analyses(serve, serve->target);
	serve->server = server__new(&serve->endpoint, serve->token_path, err);
	if (!serve->server ||
	    (serve->input ? serve__load(serve, err) : serve__go_live(serve, err)) ||
	    server__start(serve->server, &serve->site, err))
		return error__code(err);
	serve->signal_fd = cli__catch_stop_signals(err);
	session = serve->site.session;
	if (serve->input)
		return serve__wait(serve, -1, err);

	if (serve__wait(serve, session__ended_fd(session), err) || session__stop(session, err))
		return error__code(err);
	if (!serve->target_options.argv && target__ended(serve->target) == TARGET_EXITED)
		notes__add(cli__notes(), "the target (%s) has exited", serve->target->description);
	return serve->keep_serving ? serve__wait(serve, -1, err) : 0;
}

static int serve__finish(struct serve *serve, int ret, struct error *err)
{
	struct cli_output none = {};
	struct health health = {};

	server__stop(serve->server, serve->signal_fd);
	server__delete(serve->server);
	if (serve->site.session)
		health = session__status(serve->site.session).health;
	site__exit(&serve->site);
	session__delete(serve->site.session);
	sample_filter__exit(&serve->filter);
	return cli_output__finish(&none, ret, &health, err);
}

int cmd_xtop_serve(int argc, const char **argv)
{
	static const char *const usage[] = { "perf xtop serve [<options>] [-- <command>...]",
					     "perf xtop serve [<options>] -i <file>", NULL };
	struct serve serve = {
		.options = { .symbols = &serve.symbols, .notes = cli__notes() },
		.site = { .wanted = PARTS_OF_THREADS, .notes = cli__notes() },
		.listen = DEFAULT_LISTEN,
	};
	const struct option options[] = {
		OPT_GROUP("What to serve"),
		OPT_INPUT(&serve.input, "serve this recording; - is standard input"),
		OPT_TIME(&serve.filter.times),
		OPT_TARGET(&serve.target_options),
		OPT_GROUP("Where to serve it"),
		OPT_STRING(0, "listen", &serve.listen, "host:port",
			   "port 0 picks a free one (default: " DEFAULT_LISTEN ")"),
		OPT_STRING(0, "token-file", &serve.token_path, "file",
			   "ask clients for the bearer token in this file"),
		OPT_BOOLEAN(0, "keep-serving", &serve.keep_serving,
			    "go on serving after a live run has ended"),
		OPT_GROUP("What to collect"),
		OPT_SAMPLING(&serve.options.sampling),
		OPT_CALLBACK(
			0, "waits", &serve, "list",
			"none, or some of threads, wall, io, block, syscall, sched (default: all)",
			parse_waits),
		OPT_OVERHEAD(&serve.options.overhead, "5, or none with --waits"),
		OPT_CALLBACK(
			0, "stack-memory", &serve.site.stack_memory, "size",
			"memory for each profile, past which the rarest stacks lose their callers",
			cli__parse_size),
		OPT_SYMBOLS(&serve.symbols),
		OPT_END(),
	};
	struct error err;
	int status;

	argc = parse_options(argc, argv, options, (const char **)usage,
			     PARSE_OPT_STOP_AT_NON_OPTION);
	status = serve__settle(&serve, argc, argv);
	if (status) {
		sample_filter__exit(&serve.filter);
		return status;
	}
	if (!serve.input) {
		serve.target = cli__new_target(&serve.target_options, NULL, &err);
		if (!serve.target)
			return cli__fail(&err);
	}
	mallopt(M_ARENA_MAX, MALLOC_ARENAS);
	mallopt(M_MMAP_THRESHOLD, MALLOC_KEPT_BYTES);
	mallopt(M_TRIM_THRESHOLD, MALLOC_KEPT_BYTES);
	status = serve__finish(&serve, serve__run(&serve, &err), &err);
	return cli__end_target(serve.target, status);
}
