// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/recording-info.h"

#include <inttypes.h>

#include "util/base/text.h"

static void print_fact(FILE *out, const char *label, const char *text)
{
	if (!text)
		return;
	fprintf(out, "%s: ", label);
	text__print(out, text, 0);
	fputc('\n', out);
}

static void print_event(FILE *out, const struct evsel *evsel)
{
	fputs("event: ", out);
	text__print(out, evsel->name, 0);
	fprintf(out, ", %s %" PRIu64 "\n", evsel->attr.freq ? "frequency" : "period",
		(u64)evsel->attr.sample_period);
}

static void print_build_id(FILE *out, const struct recorded_build_id *entry)
{
	fputs("build id: ", out);
	for (u8 i = 0; i < entry->size; i++)
		fprintf(out, "%02x", entry->id[i]);
	fputc(' ', out);
	text__print(out, entry->path, 0);
	fputc('\n', out);
}

void recording_info__print(const struct evlist *evlist, FILE *out)
{
	const struct perf_env *env = &evlist->env;

	print_fact(out, "host", env->hostname);
	print_fact(out, "kernel", env->os_release);
	print_fact(out, "arch", env->arch);
	if (env->nr_cpus)
		fprintf(out, "CPUs: %u, of which %u online\n", env->nr_cpus, env->nr_online_cpus);
	if (env->first_sample_time)
		fprintf(out, "time: %s,%s\n", text__seconds(env->first_sample_time).text,
			text__seconds(env->last_sample_time).text);
	array__for_each(evsel, &evlist->evsels)
		print_event(out, *evsel);
	array__for_each(entry, &env->build_ids)
		print_build_id(out, entry);
}
