// SPDX-License-Identifier: GPL-2.0
/* Terms, and the PMUs of sysfs: PMU/type, PMU/format/TERM and PMU/events/ALIAS. */
#include <dirent.h>
#include <limits.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>

#include "util/base/sysfile.h"
#include "util/event/event-name.h"
#include "util/event/parse-events-internal.h"

#define CONFIG_BITS 64

static bool read_pmu_file(const struct event_draft *draft, const char *pmu, const char *dir,
			  const char *name, char text[EVENT_TEXT_MAX])
{
	return sysfile__read(text, EVENT_TEXT_MAX, "%s/%s/%s/%s", draft->dirs->pmus, pmu, dir,
			     name) > 0;
}

bool event_draft__set_pmu(struct event_draft *draft, const char *pmu)
{
	char text[EVENT_TEXT_MAX];

	if (!read_pmu_file(draft, pmu, ".", "type", text))
		return false;
	draft->attr.type = strtoul(text, NULL, 10);
	return true;
}

static __u64 *config_field(struct event_draft *draft, const char *name)
{
	static const char *const names[] = { "config", "config1", "config2", "config3", "config4" };
	__u64 *const fields[] = { &draft->attr.config, &draft->attr.config1, &draft->attr.config2,
				  &draft->late_configs[0], &draft->late_configs[1] };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return fields[i];
	return NULL;
}

static int bad_term(const struct event_draft *draft, const char *pmu, const char *term,
		    const char *problem)
{
	error__set(draft->err, -EINVAL, "the term '%s' of event '%s' %s", term, draft->text,
		   problem);
	if (!pmu)
		return error__fix(draft->err, "It takes name=TEXT, period=N and freq=N.");
	return error__fix(draft->err,
			  "The PMU's terms are in %s/%s/format, and its events beside that.",
			  draft->dirs->pmus, pmu);
}

/* Spreads @value over the bits that @format lists, as in "config:0-7,32-35". Returns a complaint. */
static const char *place_value(struct event_draft *draft, char *format, u64 value)
{
	static const char unsupported[] = "has a format that xtop cannot use";
	__u64 *field = config_field(draft, strsep(&format, ":"));

	if (!field || !format)
		return unsupported;
	for (char *range; (range = strsep(&format, ","));) {
		unsigned long bit = strtoul(range, &range, 10);
		unsigned long last = *range == '-' ? strtoul(range + 1, &range, 10) : bit;

		if (*range || last < bit || last >= CONFIG_BITS)
			return unsupported;
		for (; bit <= last; bit++, value >>= 1)
			*field = (*field & ~(1ULL << bit)) | (value & 1) << bit;
	}
	return value ? "has too large a value" : NULL;
}

static bool parse_value(const char *text, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return *text >= '0' && *text <= '9' && !*end && !errno;
}

/* A term that sets a number, which is 1 where @text is NULL. */
static int apply_number(struct event_draft *draft, const char *pmu, const char *term,
			const char *text)
{
	struct perf_event_attr *attr = &draft->attr;
	const char *problem = NULL;
	char format[EVENT_TEXT_MAX];
	u64 value = 1;

	if (text && !parse_value(text, &value)) {
		problem = "needs a number";
	} else if (!strcmp(term, "period") || !strcmp(term, "freq")) {
		attr->freq = term[0] == 'f';
		attr->sample_period = value;
		if (!text || !value || value > LLONG_MAX)
			problem = "needs a number above zero";
	} else if (pmu && config_field(draft, term)) {
		*config_field(draft, term) = value;
	} else if (pmu && read_pmu_file(draft, pmu, "format", term, format)) {
		problem = place_value(draft, format, value);
	} else {
		problem = "is unknown";
	}
	return problem ? bad_term(draft, pmu, term, problem) : 0;
}

static bool sets_term(const char *terms, const char *term)
{
	size_t len = strlen(term);

	for (const char *at = terms; at; at = strchr(at, ',')) {
		at += *at == ',';
		if (!strncmp(at, term, len) && at[len] == '=')
			return true;
	}
	return false;
}

/* Applies the terms of an alias, but for those that the user's own @terms set. */
static int apply_alias(struct event_draft *draft, const char *pmu, char *alias, const char *terms)
{
	for (char *value; (value = strsep(&alias, ","));) {
		const char *term = strsep(&value, "=");

		/* A value of "?" is one that the user must give, and fails as no number. */
		if (!sets_term(terms, term) && apply_number(draft, pmu, term, value))
			return error__code(draft->err);
	}
	return 0;
}

/* A generic hardware event on one PMU of a hybrid CPU, as in cpu_core/cycles/. */
static bool apply_generic(struct perf_event_attr *attr, const char *name)
{
	struct perf_event_attr generic = {};

	if (!event_name__lookup(name, &generic) || generic.type == PERF_TYPE_SOFTWARE)
		return false;
	attr->config = generic.config | (u64)attr->type << PERF_PMU_TYPE_SHIFT;
	attr->type = generic.type;
	return true;
}

static int apply_term(struct event_draft *draft, const char *pmu, char *value, const char *terms)
{
	const char *term = strsep(&value, "=");
	char alias[EVENT_TEXT_MAX];

	if (value && !strcmp(term, "name")) {
		snprintf(draft->name, sizeof(draft->name), "%s", value);
		return 0;
	}
	if (pmu && !value) {
		if (read_pmu_file(draft, pmu, "events", term, alias))
			return apply_alias(draft, pmu, alias, terms);
		if (parse_events__raw(term, &draft->attr) || apply_generic(&draft->attr, term))
			return 0;
	}
	return apply_number(draft, pmu, term, value);
}

int event_draft__apply_terms(struct event_draft *draft, const char *pmu, const char *terms)
{
	char copy[EVENT_TEXT_MAX], *rest = copy;

	snprintf(copy, sizeof(copy), "%s", terms);
	for (char *term; (term = strsep(&rest, ","));) {
		if (*term && apply_term(draft, pmu, term, terms))
			return error__code(draft->err);
	}
	return 0;
}

/* Returns 1 if @pmu has @alias. Where several PMUs do, the later events carry the PMU's name. */
static int add_alias(struct event_draft draft, const char *pmu, const char *alias, bool first)
{
	char terms[EVENT_TEXT_MAX], name[2 * EVENT_TEXT_MAX];

	if (!read_pmu_file(&draft, pmu, "events", alias, terms) ||
	    !event_draft__set_pmu(&draft, pmu))
		return 0;
	snprintf(name, sizeof(name), "%s/%s/", pmu, alias);
	if (apply_alias(&draft, pmu, terms, "") ||
	    !event_draft__add(&draft, first ? draft.text : name))
		return error__code(draft.err);
	return 1;
}

int event_draft__add_aliases(struct event_draft *draft, const char *alias)
{
	struct dirent **pmus;
	int nr_pmus = scandir(draft->dirs->pmus, &pmus, NULL, alphasort), nr = 0;

	if (nr_pmus < 0)
		return 0;
	for (int i = 0; i < nr_pmus; i++) {
		int ret = nr < 0 ? 0 : add_alias(*draft, pmus[i]->d_name, alias, !nr);

		nr = ret < 0 ? ret : nr + ret;
		free(pmus[i]);
	}
	free(pmus);
	return nr;
}
