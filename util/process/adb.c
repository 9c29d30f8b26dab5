// SPDX-License-Identifier: GPL-2.0
/*
 * An Android device as a process host. Each request is one shell script, made of
 * what both toybox and busybox have. Its output comes in parts, each followed by
 * a random mark that nothing on the device can imitate, so a part may hold any
 * bytes and a missing mark means that the connection broke.
 *
 * A shell has no pidfds. It checks a process's start time just before the kill.
 */
#include <inttypes.h>
#include <linux/kernel.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "util/process/adb-client.h"
#include "util/process/adb-listing.h"
#include "util/process/host.h"

#define POLL_MSECS 50

struct adb_host {
	struct process_host host;
	char *serial;
};

struct script {
	FILE *file;
	char *text;
	size_t size;
	char mark[24];
	size_t nr_parts;
	struct adb_output output;
	char *unread; /* of the output */
};

static struct adb_host *to_adb(struct process_host *host)
{
	return container_of(host, struct adb_host, host);
}

/* The braces keep the shell from running any of a script that does not arrive whole. */
static int script__init(struct script *script, struct error *err)
{
	u64 random;

	*script = (struct script){};
	if (getrandom(&random, sizeof(random), 0) != sizeof(random))
		return error__errno(err, "cannot get a random number");
	snprintf(script->mark, sizeof(script->mark), "=%016" PRIx64 "\n", random);
	script->file = open_memstream(&script->text, &script->size);
	if (!script->file)
		return error__nomem(err);
	fputs("{\n", script->file);
	return 0;
}

static void script__exit(struct script *script)
{
	free(script->text);
	adb_output__exit(&script->output);
}

/* Adds a word that the shell takes as it is. */
static void script__quote(struct script *script, const char *word)
{
	fputc('\'', script->file);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\''", script->file);
		else
			fputc(*word, script->file);
	}
	fputc('\'', script->file);
}

/* Adds the last @commands of a part. */
static void script__end_part(struct script *script, const char *commands)
{
	fprintf(script->file, "%s\necho %s", commands, script->mark);
	script->nr_parts++;
}

static char *script__find_mark(const struct script *script, const char *from)
{
	const typeof(script->output.streams[0]) *out = &script->output.streams[ADB_STDOUT];

	return memmem(from, out->items + out->nr - from, script->mark, strlen(script->mark));
}

/* After a success, every part is there to be taken. */
static int script__run(struct script *script, struct process_host *host, struct error *err)
{
	const char *serial = to_adb(host)->serial, *pos;

	fputs("} </dev/null 2>/dev/null; exit 0\n", script->file);
	if (ferror(script->file) | fclose(script->file))
		return error__nomem(err);
	if (adb__shell(serial, script->text, &script->output, err))
		return error__code(err);

	pos = script->unread = script->output.streams[ADB_STDOUT].items;
	for (size_t i = 0; i < script->nr_parts; i++) {
		pos = script__find_mark(script, pos);
		if (!pos)
			return adb__lost(serial, &script->output, err);
		pos += strlen(script->mark);
	}
	return 0;
}

/* Returns the next part of the output, with a NUL after it. @size may be NULL. */
static char *script__take_part(struct script *script, size_t *size)
{
	char *part = script->unread, *mark = script__find_mark(script, part);

	script->unread = mark + strlen(script->mark);
	*mark = '\0';
	if (size)
		*size = mark - part;
	return part;
}

static int adb__list(struct process_host *host, struct processes *processes, pid_t *self,
		     struct error *err)
{
	struct script script;
	int ret = script__init(&script, err);

	if (ret)
		return ret;
	script__end_part(&script, "echo $$");
	script__end_part(&script, ADB_LISTING_STATS);
	script__end_part(&script, ADB_LISTING_EXES);
	ret = script__run(&script, host, err);
	if (ret)
		goto out;

	*self = atoi(script__take_part(&script, NULL));
	if (adb_listing__add_stats(processes, script__take_part(&script, NULL)) ||
	    adb_listing__add_exes(processes, script__take_part(&script, NULL))) {
		ret = error__nomem(err);
	} else if (!processes__find(processes, *self)) {
		error__set(err, -EPROTO, "cannot list the processes of device '%s'",
			   to_adb(host)->serial);
		ret = error__fix(err, "Its shell needs /proc, and the tools of toybox or busybox.");
	}
out:
	script__exit(&script);
	return ret;
}

/*
 * A tool that is missing or is killed leaves its name in $failed, as does one that cannot
 * read a file which is still there: no answer would mean that a process has ended.
 * Android 7.0 to 8.0 has no head -c, 7 has no stat -L, and some builds of toybox have no dd.
 */
static const char fetch_functions[] =
	"failed=\n"
	"try() { \"$@\" || [ $? -lt 126 ] || failed=$1; }\n"
	"if head -c 1 /dev/null; then\n"
	"	start() { head -c $most \"$1\" || [ ! -r \"$1\" ] || failed=head; }\n"
	"else\n"
	"	start() { dd \"if=$1\" bs=$most count=1 || [ ! -r \"$1\" ] || failed=dd; }\n"
	"fi\n"
	"size() { stat -L -c %s \"$1\" || try wc -c <\"$1\"; }\n";

static int script__check_tools(struct script *script, struct process_host *host, struct error *err)
{
	const char *tool = script__take_part(script, NULL);
	int len = strcspn(tool, "\n");

	if (!len)
		return 0;
	error__set(err, -EIO, "the command '%.*s' failed on device '%s'", len, tool,
		   to_adb(host)->serial);
	return error__fix(
		err, "Its shell needs the tools of toybox or busybox, and the memory to run them.");
}

static int adb__fetch(struct process_host *host, struct fetches *fetches, struct error *err)
{
	static const char *const commands[] = {
		[FETCH_FILE] = "[ -f \"$f\" ] && start \"$f\"",
		[FETCH_SIZE] = "[ -f \"$f\" ] && size \"$f\"",
		[FETCH_LINK] = "try readlink \"$f\"",
		[FETCH_DIR] = "try ls -1 \"$f\"",
	};
	struct script script;
	int ret = script__init(&script, err);

	if (ret)
		return ret;
	fprintf(script.file, "most=%d\n%s", FETCH_FILE_MAX, fetch_functions);
	array__for_each(fetch, &fetches->all) {
		fputs("f=", script.file);
		script__quote(&script, fetch->path);
		fputs("; ", script.file);
		script__end_part(&script, commands[fetch->kind]);
	}
	script__end_part(&script, "echo $failed");
	ret = script__run(&script, host, err);
	for (size_t i = 0, size; !ret && i < fetches->all.nr; i++) {
		struct fetch *fetch = &fetches->all.items[i];
		const char *part = script__take_part(&script, &size);

		if (fetch->kind != FETCH_FILE && size)
			size--; /* the end of the line */
		if (fetch__set(fetch, part, size))
			ret = error__nomem(err);
	}
	ret = ret ?: script__check_tools(&script, host, err);
	script__exit(&script);
	return ret;
}

static int adb__find_user(struct process_host *host, const char *name, uid_t *uid,
			  struct error *err)
{
	struct script script;
	int ret = script__init(&script, err);

	if (ret)
		return ret;
	fputs("id -u -- ", script.file);
	script__quote(&script, name);
	script__end_part(&script, "");
	ret = script__run(&script, host, err);
	if (ret || sscanf(script__take_part(&script, NULL), "%u", uid) != 1)
		*uid = PROCESS_UID_UNKNOWN;
	script__exit(&script);
	return ret;
}

/* send PID START SIGNAL. It runs no program, to keep the time from check to kill short. */
static const char send_function[] =
	"lives() {\n"
	"	stat=\n"
	"	while IFS= read -r line; do stat=$stat$line; done </proc/$1/stat\n"
	"	set -- $2 ${stat##*\\) }\n"
	"	state=$2\n"
	"	[ \"${21}\" = $1 ]\n"
	"}\n"
	"send() {\n"
	"	lives $1 $2 || return\n"
	"	if kill -$3 $1; then\n"
	"		case $state in T | Z) kill -CONT $1 ;; esac\n"
	"	elif lives $1 $2; then\n"
	"		echo refused\n"
	"	fi\n"
	"}\n";

static int adb__signal(struct process_host *host, struct processes *processes, int signal,
		       struct error *err)
{
	struct script script;
	int ret = script__init(&script, err);

	if (ret)
		return ret;
	fputs(send_function, script.file);
	array__for_each(process, &processes->all) {
		if (process__is_pending(process) && !process->spared)
			fprintf(script.file, "send %d %" PRIu64 " %d", process->stat.pid,
				process->stat.start, signal);
		script__end_part(&script, "");
	}
	ret = script__run(&script, host, err);
	array__for_each(process, &processes->all)
		if (!ret && *script__take_part(&script, NULL))
			process->signal_error = -EPERM;
	script__exit(&script);
	return ret;
}

/* Marks those that have gone. Returns how many are still pending, or a negative errno. */
static int adb__count_pending(struct process_host *host, struct processes *processes,
			      struct error *err)
{
	struct fetches stats = {};
	int ret, nr = 0;
	size_t next = 0;

	array__for_each(process, &processes->all)
		if (process__is_pending(process))
			fetches__add(&stats, FETCH_FILE, "/proc/%d/stat", process->stat.pid);
	ret = process_host__fetch(host, &stats, err);
	array__for_each(process, &processes->all) {
		if (ret || !process__is_pending(process))
			continue;
		process->gone = !fetch__shows_alive(&stats.all.items[next++], process);
		nr += !process->gone;
	}
	fetches__exit(&stats);
	return ret ?: nr;
}

static int adb__wait(struct process_host *host, struct processes *processes, u64 deadline,
		     struct error *err)
{
	struct pollfd cancel = { .fd = host->cancel_fd, .events = POLLIN };

	for (;;) {
		int msecs = deadline__msecs_left(deadline);
		int nr = adb__count_pending(host, processes, err);

		if (nr <= 0 || !msecs)
			return min(nr, 0);
		if (poll(&cancel, 1, min(msecs, POLL_MSECS)) > 0)
			return -EINTR;
	}
}

static void adb__delete(struct process_host *host)
{
	free(to_adb(host)->serial);
	free(to_adb(host));
}

static const struct process_host_ops adb_ops = {
	.list = adb__list,
	.fetch = adb__fetch,
	.find_user = adb__find_user,
	.signal = adb__signal,
	.wait = adb__wait,
	.delete = adb__delete,
};

struct process_host *process_host__new_adb(const char *serial, struct error *err)
{
	struct adb_host *adb = calloc(1, sizeof(*adb));

	if (!adb) {
		error__nomem(err);
		return NULL;
	}
	serial = serial ?: getenv("ANDROID_SERIAL");
	adb->serial = adb__pick_device(serial && *serial ? serial : NULL, err);
	if (!adb->serial) {
		free(adb);
		return NULL;
	}
	adb->host = (struct process_host){ .ops = &adb_ops, .cancel_fd = -1 };
	return &adb->host;
}
