// SPDX-License-Identifier: GPL-2.0
#include "builtin/cli.h"

#include <inttypes.h>
#include <limits.h>
#include <linux/kernel.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/base/source-kind.h"
#include "util/output/web-page.h"

#define PROGRESS_DELAY_NS (500 * NSEC_PER_MSEC)
#define PROGRESS_PERIOD_NS (100 * NSEC_PER_MSEC)
/* Signals that are closer than this are one request, which came by several ways. */
#define SECOND_SIGNAL_NS NSEC_PER_SEC

static struct notes *notes;
static size_t notes_printed;
static bool quiet;
static u64 progress_due;
static bool progress_shown;
static char unfinished_name[NAME_MAX + 1];
static int unfinished_dir;
static int output_fd = STDOUT_FILENO;
static int stop_fd = -1;
static atomic_uint nr_stop_signals;
static atomic_uint nr_hangups;
static atomic_bool had_ctrl_c;

void cli__end_progress(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
}

static void show_progress(u64 done, u64 total)
{
	u64 now = clock__now();

	if (total && done >= total)
		cli__end_progress();
	else if (now >= progress_due) {
		progress_due = now + PROGRESS_PERIOD_NS;
		progress_shown = true;
		fprintf(stderr, "\rperf xtop: reading, %s", text__bytes(done).text);
		if (total)
			fprintf(stderr, " of %s (%" PRIu64 "%%)", text__bytes(total).text,
				done * 100 / total);
		fputs("\033[K", stderr);
	}
}

int cli__fail(const struct error *err)
{
	cli__end_progress();
	error__print(err, stderr);
	return STATUS_FAILED;
}

int cli__misuse(const struct error *err)
{
	cli__fail(err);
	return STATUS_USAGE;
}

int cli__usage(const char *fmt, ...)
{
	struct error err = { .fix = "Add -h to see the options." };
	va_list args;

	va_start(args, fmt);
	vsnprintf(err.cause, sizeof(err.cause), fmt, args);
	va_end(args);
	return cli__misuse(&err);
}

struct notes *cli__notes(void)
{
	if (!notes)
		notes = notes__new();
	return notes;
}

void cli__be_quiet(void)
{
	quiet = true;
}

void cli__print_notes(void)
{
	if (quiet)
		return;
	if (notes__get(notes, notes_printed))
		cli__end_progress();
	notes_printed = notes__print(notes, notes_printed, stderr);
}

struct input *cli__open_input(const char *path, unsigned int accepted, int *kind, struct error *err)
{
	struct input *in = input__open(path, err);
	int found;

	if (!in)
		return NULL;
	found = source_kind__detect(in, accepted, err);
	if (found < 0) {
		input__close(in);
		return NULL;
	}
	destination__protect(path);
	web_caption__set_file(path, input__name(in));
	if (kind)
		*kind = found;
	if (!quiet && isatty(STDERR_FILENO)) {
		progress_due = clock__now() + PROGRESS_DELAY_NS;
		input__on_progress(in, show_progress);
	}
	return in;
}

int cli__parse_once(const struct option *opt, const char *arg, int unset)
{
	const char **value = opt->value;

	if (*value && !unset)
		exit(cli__usage("--%s takes one %s, and was given both '%s' and '%s'",
				opt->long_name, opt->argh, *value, arg));
	*value = unset ? NULL : arg;
	return 0;
}

int cli__parse_format(const struct option *opt, const char *arg, int unset)
{
	struct cli_output *output = opt->value;
	struct error err;
	int format = unset ? FORMAT_UNSET : format__parse(arg, output->offered, &err);

	if (format < 0)
		exit(cli__misuse(&err));
	output->format = format;
	output->format_is_implied = false;
	return 0;
}

int cli__parse_output(const struct option *opt, const char *arg, int unset)
{
	struct cli_output *output = opt->value;
	const char *extension = unset ? NULL : strrchr(arg, '.');

	output->path = unset ? NULL : arg;
	if (output->format && !output->format_is_implied)
		return 0;
	output->format_is_implied = (output->offered & FORMAT_HTML) && extension &&
				    !strcasecmp(extension, ".html");
	output->format = output->format_is_implied ? FORMAT_HTML : FORMAT_UNSET;
	return 0;
}

int cli__parse_times(const struct option *opt, const char *arg, int unset)
{
	struct error err;

	if (time_ranges__parse(opt->value, unset ? "" : arg, &err))
		exit(cli__misuse(&err));
	return 0;
}

int cli__parse_duration(const struct option *opt, const char *arg, int unset)
{
	u64 *ns = opt->value;

	if (unset || !text__parse_duration(arg, ns) || !*ns)
		exit(cli__usage("--%s takes a time above zero, such as 10, 0.5 or 200ms, not '%s'",
				opt->long_name, arg ?: ""));
	return 0;
}

bool cli__read_percent(const char *text, double *percent)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%") != 0) || !(value >= 0 && value <= 100))
		return false;
	*percent = value;
	return true;
}

double cli__percent_of(const struct option *opt, const char *arg, int unset)
{
	double percent = 0;

	if (!unset && !cli__read_percent(arg, &percent))
		exit(cli__usage("--%s takes a percentage from 0 to 100, not '%s'", opt->long_name,
				arg));
	return percent;
}

const char *cli__default_input(void)
{
	struct stat st;

	return !fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode) && access("perf.data", F_OK) ?
		       "-" :
		       "perf.data";
}

bool cli_output__is_batch(const struct cli_output *output)
{
	return output->format != FORMAT_UNSET || output->path || !isatty(STDOUT_FILENO);
}

static void on_fatal_signal(int signal)
{
	unlinkat(unfinished_dir, unfinished_name, 0);
	raise(signal);
}

/* For the commands that a signal ends at once. */
static void remove_if_killed(const struct outfile *out)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
	struct sigaction old, action = { .sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND };

	unfinished_dir = out->dest.dir;
	memcpy(unfinished_name, out->temp, sizeof(unfinished_name));
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (!sigaction(signals[i], NULL, &old) && old.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
}

int cli_output__open(struct cli_output *output, struct error *err)
{
	if (output->format == FORMAT_UNSET)
		output->format = FORMAT_TEXT;
	if (outfile__open(&output->out, output->path, err))
		return error__code(err);
	if (output->out.temp[0] && !output->is_capture)
		remove_if_killed(&output->out);
	if (output->format == FORMAT_PPROF && isatty(fileno(output->out.file))) {
		outfile__discard(&output->out);
		error__set(err, -EINVAL, "pprof is a binary format, and the output is a terminal");
		return error__fix(err, "Write it to a file with -o FILE.");
	}
	output_fd = fileno(output->out.file);
	return 0;
}

int cli_output__finish(struct cli_output *output, int ret, const struct health *health,
		       struct error *err)
{
	cli__end_progress();
	/* A failed write stops the work, which has only a code to tell of it. */
	if (output->out.file && ferror(output->out.file))
		ret = outfile__flush(&output->out, err);
	if (!ret && output->out.file)
		ret = outfile__commit(&output->out, err);
	if (ret && output->is_capture)
		outfile__salvage(&output->out, err);
	output_fd = STDOUT_FILENO;
	outfile__discard(&output->out);

	if (!ret && health) {
		health__note_loss(health, cli__notes());
		quiet &= !health->lost && !health->dropped && !health->truncated;
	}
	cli__print_notes();
	if (ret)
		return cli__fail(err);
	return health && health->truncated ? STATUS_DAMAGED : STATUS_DONE;
}

/* Makes writes fail with EPIPE, the one under way included, if a reader is keeping them waiting. */
static void give_up_on_reader(void)
{
	struct pollfd out = { .fd = output_fd, .events = POLLOUT };
	struct stat st;
	int broken[2];

	if (fstat(out.fd, &st) || S_ISCHR(st.st_mode) || poll(&out, 1, 0) || pipe(broken))
		return;
	dup2(broken[1], out.fd);
	close(broken[0]);
	close(broken[1]);
}

static void on_stop_signal(int signal, siginfo_t *info, void *context __maybe_unused)
{
	static u64 first_time;
	int saved = errno;

	if (!nr_stop_signals)
		first_time = clock__now();
	else if (clock__now() - first_time >= SECOND_SIGNAL_NS)
		give_up_on_reader();
	if (signal == SIGINT && info->si_code == SI_KERNEL)
		had_ctrl_c = true;
	nr_hangups += signal == SIGHUP;
	nr_stop_signals++;
	eventfd_write(stop_fd, 1);
	errno = saved;
}

int cli__catch_stop_signals(struct error *err)
{
	struct sigaction action = { .sa_sigaction = on_stop_signal,
				    .sa_flags = SA_RESTART | SA_SIGINFO };
	struct sigaction hangup;

	if (stop_fd >= 0)
		return stop_fd;
	stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (stop_fd < 0)
		return error__errno(err, "cannot watch for signals");
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN) /* not under nohup */
		sigaction(SIGHUP, &action, NULL);
	return stop_fd;
}

int cli_output__catch_stops(const struct cli_output *output, struct error *err)
{
	struct epoll_event readable = { .events = EPOLLIN }, broken = {};
	int either, fd = fileno(output->out.file);

	if (cli__catch_stop_signals(err) < 0)
		return error__code(err);
	either = epoll_create1(EPOLL_CLOEXEC);
	if (either < 0 || epoll_ctl(either, EPOLL_CTL_ADD, stop_fd, &readable))
		return error__errno(err, "cannot watch for signals");
	/* This fails for a file, which has no reader to lose. */
	epoll_ctl(either, EPOLL_CTL_ADD, fd, &broken);
	return either;
}

bool cli__had_ctrl_c(void)
{
	return had_ctrl_c;
}

unsigned int cli__nr_stop_requests(void)
{
	return nr_stop_signals - nr_hangups;
}

unsigned int cli__nr_stop_signals(void)
{
	return nr_stop_signals;
}
