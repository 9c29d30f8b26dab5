// SPDX-License-Identifier: GPL-2.0
/* Tracepoints, from events/SYSTEM/NAME/format in tracefs. */
#include <endian.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/base/sysfile.h"
#include "util/event/parse-events-internal.h"
#include "util/event/tracefs.h"
#include "util/event/tracepoint-format.h"

static struct tep_event *load_format(struct event_draft *draft, const char *path,
				     const char *system, const char *name)
{
	struct tep_event *format = tep_find_event_by_name(draft->evlist->tep, system, name);
	char *text;

	if (format)
		return format;
	text = sysfile__load("%s", path);
	if (!text && errno != ENODATA) {
		error__errno(draft->err, "cannot read %s", path);
		error__fix(draft->err, "Tracepoints need root.");
		return NULL;
	}
	if (text)
		format = tracepoint_formats__add(draft->evlist->tep, system, text, strlen(text));
	free(text);
	if (!format) {
		error__set(draft->err, -EBADMSG, "cannot parse %s", path);
		error__fix(draft->err, "Leave %s:%s out.", system, name);
	}
	return format;
}

/* @path ends with SYSTEM/NAME/format, from @offset on. */
static int add_tracepoint(struct event_draft *draft, const char *path, size_t offset,
			  const char *modifiers)
{
	char copy[PATH_MAX], full_name[PATH_MAX], *rest = copy;
	const char *system, *name;
	struct tep_event *format;
	struct evsel *evsel;

	snprintf(copy, sizeof(copy), "%s", path + offset);
	system = strsep(&rest, "/");
	name = strsep(&rest, "/");
	format = load_format(draft, path, system, name);
	if (!format)
		return error__code(draft->err);

	draft->attr.type = PERF_TYPE_TRACEPOINT;
	draft->attr.config = format->id;
	snprintf(full_name, sizeof(full_name), "%s:%s%s%s", system, name, *modifiers ? ":" : "",
		 modifiers);
	evsel = event_draft__add(draft, full_name);
	if (!evsel)
		return error__code(draft->err);
	evsel->format = format;
	return 0;
}

static int check_tracefs(const struct event_draft *draft)
{
	if (!draft->dirs->tracefs) {
		error__set(draft->err, -ENOENT,
			   "cannot look up the event '%s': tracefs is not mounted", draft->text);
		return tracefs__explain_absence(draft->err);
	}
	if (eaccess(draft->dirs->tracefs, X_OK)) {
		error__errno(draft->err, "cannot look up the event '%s' in %s", draft->text,
			     draft->dirs->tracefs);
		return error__fix(draft->err, "Tracepoints need root.");
	}
	return 0;
}

int event_draft__add_tracepoints(struct event_draft *draft, const char *system, const char *name,
				 const char *modifiers)
{
	struct evlist *evlist = draft->evlist;
	char pattern[PATH_MAX];
	int offset, ret;
	glob_t found;

	if (check_tracefs(draft))
		return error__code(draft->err);
	if (!evlist->tep)
		evlist->tep = tracepoint_formats__new(BYTE_ORDER == BIG_ENDIAN, sizeof(long));
	if (!evlist->tep)
		return error__nomem(draft->err);

	offset = strlen(draft->dirs->tracefs) + strlen("/events/");
	snprintf(pattern, sizeof(pattern), "%s/events/%s/%s/format", draft->dirs->tracefs, system,
		 name);
	ret = glob(pattern, 0, NULL, &found);
	if (ret)
		return ret == GLOB_NOSPACE ? error__nomem(draft->err) : 0;
	for (size_t i = 0; !ret && i < found.gl_pathc; i++)
		ret = add_tracepoint(draft, found.gl_pathv[i], offset, modifiers);
	ret = ret ?: (int)found.gl_pathc;
	globfree(&found);
	return ret;
}
