// SPDX-License-Identifier: GPL-2.0
#include "util/event/parse-events.h"

#include <stdio.h>
#include <string.h>

#include "util/event/event-name.h"
#include "util/event/parse-events-internal.h"

#define MODIFIERS "ukhpPGHIDS"
#define PRECISE_MAX 3

struct evsel *event_draft__add(struct event_draft *draft, const char *name)
{
	struct evsel *evsel;

	if (draft->evlist->evsels.nr >= PARSE_EVENTS_MAX) {
		error__set(draft->err, -E2BIG, "there are more than %d events", PARSE_EVENTS_MAX);
		error__fix(draft->err, "Give fewer, or narrow the wildcards.");
		return NULL;
	}
	evsel = evlist__add(draft->evlist, &draft->attr, draft->name[0] ? draft->name : name);
	if (!evsel) {
		error__nomem(draft->err);
		return NULL;
	}
	evsel->precise_max = draft->precise_max;
	evsel->any_core = draft->any_core;
	evsel->reads_counts = draft->reads_counts;
	memcpy(evsel->late_configs, draft->late_configs, sizeof(evsel->late_configs));
	return evsel;
}

bool parse_events__raw(const char *word, struct perf_event_attr *attr)
{
	size_t nr_digits;

	if (*word++ != 'r')
		return false;
	if (!strncmp(word, "0x", 2))
		word += 2;
	nr_digits = strspn(word, "0123456789abcdefABCDEF");
	if (!nr_digits || nr_digits > 2 * sizeof(attr->config) || word[nr_digits])
		return false;
	attr->config = strtoull(word, NULL, 16);
	return true;
}

static int malformed(struct error *err, const char *text, const char *why)
{
	error__set(err, -EINVAL, "malformed event '%.200s': %s", text, why);
	return error__fix(err, "Write events as in: cycles:u,sched:sched_switch,cpu/event=0x3c/");
}

static int apply_modifiers(struct event_draft *draft, const char *modifiers)
{
	struct perf_event_attr *attr = &draft->attr;
	const char *unknown = modifiers + strspn(modifiers, MODIFIERS);
	int precise = 0;

	if (*unknown) {
		error__set(draft->err, -EINVAL, "event '%s' has the unknown modifier '%c'",
			   draft->text, *unknown);
		return error__fix(draft->err, "The modifiers are u, k, h, p, P, G, H, I, D and S.");
	}
	for (const char *c = modifiers; *c; c++)
		precise += *c == 'p';
	if (precise > PRECISE_MAX)
		return malformed(draft->err, draft->text, "'ppp' is the highest precision");

	if (strpbrk(modifiers, "ukh")) {
		attr->exclude_user = !strchr(modifiers, 'u');
		attr->exclude_kernel = !strchr(modifiers, 'k');
		attr->exclude_hv = !strchr(modifiers, 'h');
	}
	attr->exclude_guest = !strchr(modifiers, 'G');
	attr->exclude_host = !attr->exclude_guest && !strchr(modifiers, 'H');
	attr->exclude_idle = !!strchr(modifiers, 'I');
	attr->pinned = !!strchr(modifiers, 'D');
	draft->reads_counts = strchr(modifiers, 'S');
	draft->precise_max = strchr(modifiers, 'P');
	attr->precise_ip = draft->precise_max ? PRECISE_MAX : precise;
	return 0;
}

/* An event cut into its parts, which point into @buf. */
struct event_parts {
	char buf[EVENT_TEXT_MAX];
	char *word;
	char *tracepoint; /* if @word is its system */
	char *terms;
	char modifiers[2 * EVENT_TEXT_MAX];
};

/* Whether @word names an event by itself, so that a colon after it starts the modifiers. */
static bool set_builtin(const char *word, struct perf_event_attr *attr)
{
	if (!parse_events__raw(word, attr))
		return event_name__lookup(word, attr);
	attr->type = PERF_TYPE_RAW;
	return true;
}

static int split_event(struct event_draft *draft, const char *outer, struct event_parts *parts)
{
	struct perf_event_attr unused;
	char *rest = strcpy(parts->buf, draft->text), *head = strsep(&rest, "/");

	parts->terms = strsep(&rest, "/");
	if (parts->terms && !rest)
		return malformed(draft->err, draft->text, "a closing '/' is missing");
	if (rest && *rest == ':')
		rest++;

	parts->word = strsep(&head, ":");
	parts->tracepoint = NULL;
	if (head && head[strspn(head, MODIFIERS)] && !set_builtin(parts->word, &unused))
		parts->tracepoint = strsep(&head, ":");
	if (!*parts->word || (head && !*head))
		return malformed(draft->err, draft->text, "a part of it is empty");
	snprintf(parts->modifiers, sizeof(parts->modifiers), "%s%s%s", head ?: "", rest ?: "",
		 outer);
	return 0;
}

static int add_matches(struct event_draft *draft, const struct event_parts *parts)
{
	bool builtin = !parts->tracepoint && set_builtin(parts->word, &draft->attr);
	bool pmu = !parts->tracepoint && !builtin && parts->terms &&
		   event_draft__set_pmu(draft, parts->word);

	draft->any_core = builtin && draft->attr.type == PERF_TYPE_RAW;
	if (parts->terms && event_draft__apply_terms(draft, pmu ? parts->word : NULL, parts->terms))
		return builtin || pmu || parts->tracepoint ? error__code(draft->err) : 0;
	if (builtin || pmu)
		return event_draft__add(draft, draft->text) ? 1 : error__code(draft->err);
	if (parts->tracepoint)
		return event_draft__add_tracepoints(draft, parts->word, parts->tracepoint,
						    parts->modifiers);
	return event_draft__add_aliases(draft, parts->word);
}

static int parse_event(struct event_draft draft, const char *outer_modifiers)
{
	struct event_parts parts;
	int nr;

	if (split_event(&draft, outer_modifiers, &parts) ||
	    apply_modifiers(&draft, parts.modifiers))
		return error__code(draft.err);
	nr = add_matches(&draft, &parts);
	if (nr)
		return nr < 0 ? nr : 0;
	error__set(draft.err, -ENOENT, "unknown event '%s'", draft.text);
	return error__fix(draft.err, "See which events this machine has with: perf list");
}

/* The length of the item that starts @list. Commas between slashes or braces are part of it. */
static size_t item_length(const char *list)
{
	bool in_terms = false, in_group = false;
	size_t len;

	for (len = 0; list[len] && (list[len] != ',' || in_terms || in_group); len++) {
		in_terms ^= list[len] == '/';
		in_group = list[len] == '{' || (in_group && list[len] != '}');
	}
	return len;
}

static int parse_list(const struct event_draft *blank, const char *list, const char *modifiers);

static int parse_group(const struct event_draft *blank, char *text)
{
	size_t first = blank->evlist->evsels.nr;
	char *close = strchr(text, '}');
	struct evsel **members;

	if (!close || strchr(text + 1, '{') || (close[1] && close[1] != ':'))
		return malformed(blank->err, text, "its braces do not pair up");
	*close = '\0';
	if (parse_list(blank, text + 1, close[1] ? close + 2 : ""))
		return error__code(blank->err);
	members = &blank->evlist->evsels.items[first];
	for (size_t i = 0; first + i < blank->evlist->evsels.nr; i++) {
		if (members[i]->reads_counts && !members[0]->reads_counts)
			return malformed(blank->err, members[i]->name,
					 "'S' is for a whole group, or for its first event");
		members[i]->reads_counts = members[0]->reads_counts;
		members[i]->leader_distance = i;
	}
	return 0;
}

static int parse_list(const struct event_draft *blank, const char *list, const char *modifiers)
{
	const char *next = list;
	int ret;

	do {
		struct event_draft draft = *blank;
		char text[EVENT_TEXT_MAX];
		size_t len;

		next += strspn(next, " ");
		len = item_length(next);
		if (!len)
			return malformed(blank->err, list, "a name is missing");
		if (len >= sizeof(text))
			return malformed(blank->err, next, "it is longer than 511 characters");
		snprintf(text, sizeof(text), "%.*s", (int)len, next);
		draft.text = text;
		ret = text[0] == '{' ? parse_group(blank, text) : parse_event(draft, modifiers);
		next += len;
	} while (!ret && *next++);
	return ret;
}

int parse_events(struct evlist *evlist, const char *list, const struct event_dirs *dirs,
		 struct error *err)
{
	const struct event_draft blank = {
		.evlist = evlist,
		.dirs = dirs,
		.err = err,
		.attr.size = sizeof(blank.attr),
	};

	return parse_list(&blank, list, "");
}
