// SPDX-License-Identifier: GPL-2.0
#include "plugins/dlfilter-xtop/request.h"

#include <string.h>

#include "util/base/text.h"

#define ONE_JOB "Give one of --dlarg summary, --dlarg profile=KIND and --dlarg min-wait=TIME."

/* What follows "@key=" in @arg, or NULL. */
static const char *value_of(const char *arg, const char *key)
{
	size_t len = strlen(key);

	return !strncmp(arg, key, len) && arg[len] == '=' ? arg + len + 1 : NULL;
}

static int request__set_profile(struct request *request, const char *name, struct error *err)
{
	int kind;

	if (!strcmp(name, "cpu")) {
		request->job = JOB_CPU_PROFILE;
		return 0;
	}
	kind = wait_kind__parse(name, err);
	if (kind < 0)
		return error__fix(err,
				  "Give --dlarg profile=cpu, wall, io, block, syscall or sched.");
	request->job = JOB_WAIT_PROFILE;
	request->wait_kind = kind;
	return 0;
}

static int request__set_min_wait(struct request *request, const char *time, struct error *err)
{
	request->job = JOB_MIN_WAIT;
	if (text__parse_duration(time, &request->min_wait_ns))
		return 0;
	error__set(err, -EINVAL, "min-wait takes a time, not '%s'", time);
	return error__fix(err, "Give a number and its unit, as in --dlarg min-wait=5ms.");
}

static int request__set_job(struct request *request, const char *arg, struct error *err)
{
	const char *profile = value_of(arg, "profile"), *time = value_of(arg, "min-wait");

	if (!profile && !time && strcmp(arg, "summary") != 0) {
		error__set(err, -EINVAL, "unknown --dlarg '%s'", arg);
		return error__fix(err, "Each --dlarg is one of summary, profile=KIND, "
				       "min-wait=TIME, format=FORMAT, output=FILE and event=NAME.");
	}
	/* As in perf xtop summary --profile, the profile replaces the table. */
	if (request->job == JOB_WAIT_PROFILE && !profile && !time)
		return 0;
	if (request->job && !(request->job == JOB_SUMMARY && profile)) {
		error__set(err, -EINVAL, "--dlarg %s asks for a second result", arg);
		return error__fix(err, ONE_JOB);
	}
	request->job = JOB_SUMMARY;
	if (profile)
		return request__set_profile(request, profile, err);
	return time ? request__set_min_wait(request, time, err) : 0;
}

static int request__check(const struct request *request, const char *format, struct error *err)
{
	if (!request->job) {
		error__set(err, -EINVAL, "dlfilter-xtop.so was not told what to do");
		return error__fix(err, ONE_JOB);
	}
	if (request->job == JOB_MIN_WAIT && (format || request->output)) {
		error__set(err, -EINVAL, "with min-wait, it is perf script that prints");
		return error__fix(err,
				  "Leave out format and output; use its -F and a redirection.");
	}
	if (request->event && request->job != JOB_CPU_PROFILE) {
		error__set(err, -EINVAL, "--dlarg event picks the event of a CPU profile");
		return error__fix(err, "Leave it out, or give --dlarg profile=cpu.");
	}
	if (request->output && !*request->output) {
		error__set(err, -EINVAL, "--dlarg output names no file");
		return error__fix(err, "Give output=FILE, or leave it out for standard output.");
	}
	return 0;
}

/* A second value would silently take the place of the first. */
static int set_once(const char **slot, const char *arg, struct error *err)
{
	if (!*slot) {
		*slot = strchr(arg, '=') + 1;
		return 0;
	}
	error__set(err, -EINVAL, "--dlarg %s comes after another value, '%s'", arg, *slot);
	return error__fix(err, "Give only one of them.");
}

int request__parse(struct request *request, int argc, char **argv, struct error *err)
{
	const char *format = NULL;
	unsigned int offered = FORMAT_TEXT | FORMAT_JSON;
	int chosen;

	*request = (struct request){};
	for (int i = 0; i < argc; i++) {
		const char *arg = argv[i];
		int ret = 0;

		if (value_of(arg, "format"))
			format = value_of(arg, "format");
		else if (value_of(arg, "output"))
			request->output = value_of(arg, "output");
		else if (value_of(arg, "event"))
			ret = set_once(&request->event, arg, err);
		else
			ret = request__set_job(request, arg, err);
		if (ret)
			return ret;
	}
	if (request__check(request, format, err))
		return error__code(err);

	offered |= request->job == JOB_SUMMARY ? FORMAT_CHROME : FORMATS_OF_STACKS;
	chosen = format__parse(format ?: "text", offered, err);
	if (chosen < 0)
		return chosen;
	request->format = chosen;
	return 0;
}
