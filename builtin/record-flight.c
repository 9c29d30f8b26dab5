// SPDX-License-Identifier: GPL-2.0
/* perf xtop record --last: the flight recorder. */
#include <malloc.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "builtin/record.h"
#include "util/base/clock.h"
#include "util/base/fd.h"
#include "util/base/text.h"

struct flight {
	struct record *record;
	u32 nr_files;
	u64 nr_skipped;
	u64 nr_failed;
};

static int asked_fd = -1;

static void on_usr2(int signal __maybe_unused)
{
	int saved = errno;

	eventfd_write(asked_fd, 1);
	errno = saved;
}

int record__catch_usr2(struct error *err)
{
	const struct sigaction action = { .sa_handler = on_usr2, .sa_flags = SA_RESTART };

	asked_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (asked_fd < 0 || sigaction(SIGUSR2, &action, NULL))
		return error__errno(err, "cannot watch for signals");
	return 0;
}

static int record__dump(struct record *record, const char *path, const char *cause,
			struct error *err)
{
	struct recorded recorded;
	int ret = session__dump_to(record->session, path, record->compress, &recorded, err);

	if (!ret)
		record__announce(path, &recorded, cause);
	malloc_trim(0);
	return ret;
}

/* A file that cannot be written is no reason to stop: there may be room for the next. */
static void flight__dump(struct flight *flight, const char *cause)
{
	struct record *record = flight->record;
	struct stamped_path path;
	struct error err;

	if (flight->nr_files == record->max_files) {
		if (!flight->nr_skipped++)
			notes__add(cli__notes(),
				   "%u files are written, so further triggers are only counted",
				   flight->nr_files);
		return;
	}
	flight->nr_files++;
	path = stamped_path__of(record->path);
	if (record__dump(record, path.text, cause, &err)) {
		cli__fail(&err);
		flight->nr_failed++;
	}
}

static int flight__watch(struct flight *flight)
{
	struct record *record = flight->record;
	struct triggers *triggers = &record->triggers;
	struct pollfd fds[] = {
		{ .fd = record->stop_fd, .events = POLLIN },
		{ .fd = session__ended_fd(record->session), .events = POLLIN },
		{ .fd = asked_fd, .events = POLLIN },
	};
	struct trigger_cause cause;
	eventfd_t count;

	triggers->due = clock__now();
	do {
		cli__print_notes();
		if (fd__poll_until(fds, ARRAY_SIZE(fds), triggers->due) < 0)
			return error__errno(&record->err, "cannot wait for a trigger");
		if (triggers__look(triggers, record->session, &cause, &record->err))
			return error__code(&record->err);
		if (!eventfd_read(asked_fd, &count))
			flight__dump(flight, "SIGUSR2");
		else if (cause.text[0])
			flight__dump(flight, cause.text);
	} while (!fds[0].revents && !fds[1].revents);
	return 0;
}

int record__fly(struct record *record)
{
	struct flight flight = { .record = record };
	struct error *err = &record->err;

	/* It was opened only to find a fault in -o now, and not at three in the morning. */
	if (destination__is_stream(&record->output.out.dest)) {
		error__set(err, -EINVAL, "%s is not a regular file", record->path);
		return error__fix(err,
				  "--last writes a file at each trigger, so name one with -o.");
	}
	outfile__discard(&record->output.out);
	if (triggers__check(&record->triggers, record->session, err) ||
	    session__start(record->session, err))
		return error__code(err);
	fprintf(stderr, "perf xtop: keeping the last %s; to write it, run: kill -USR2 %d\n",
		text__duration(record->triggers.last_ns).text, getpid());
	if (flight__watch(&flight) || session__stop_for_recording(record->session, err))
		return error__code(err);
	if (flight.nr_skipped)
		notes__add(cli__notes(), "triggers skipped at the limit of --max-files %u: %llu",
			   record->max_files, (unsigned long long)flight.nr_skipped);
	if (record__dump(record, record->path,
			 session__status(record->session).exited ? "the target has exited" : NULL,
			 err))
		return error__code(err);
	return flight.nr_failed ? error__set(err, -EIO, "%llu of the files could not be written",
					     (unsigned long long)flight.nr_failed) :
				  0;
}
