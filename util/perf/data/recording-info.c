// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/recording-info.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <time.h>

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

static void print_sample_type(FILE *out, u64 type)
{
	static const char *const names[] = {
		"IP",
		"TID",
		"TIME",
		"ADDR",
		"READ",
		"CALLCHAIN",
		"ID",
		"CPU",
		"PERIOD",
		"STREAM_ID",
		"RAW",
		"BRANCH_STACK",
		"REGS_USER",
		"STACK_USER",
		"WEIGHT",
		"DATA_SRC",
		"IDENTIFIER",
		"TRANSACTION",
		"REGS_INTR",
		"PHYS_ADDR",
		"AUX",
		"CGROUP",
		"DATA_PAGE_SIZE",
		"CODE_PAGE_SIZE",
		"WEIGHT_STRUCT",
	};
	const char *before = ", sample_type = ";

	for (size_t bit = 0; bit < ARRAY_SIZE(names); bit++) {
		if (!(type >> bit & 1))
			continue;
		fprintf(out, "%s%s", before, names[bit]);
		before = "|";
	}
}

static void print_attr(FILE *out, const struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->attr;
	const struct {
		const char *name;
		u64 value;
	} fields[] = {
		{ "inherit", attr->inherit },
		{ "exclude_user", attr->exclude_user },
		{ "exclude_kernel", attr->exclude_kernel },
		{ "freq", attr->freq },
		{ "precise_ip", attr->precise_ip },
		{ "sample_stack_user", attr->sample_stack_user },
		{ "use_clockid", attr->use_clockid },
		{ "clockid", attr->clockid },
	};

	fputs("# event : name = ", out);
	text__print(out, evsel->name, 0);
	fprintf(out,
		", type = %u, config = %#" PRIx64 ", { sample_period, sample_freq } = %" PRIu64,
		attr->type, (u64)attr->config, (u64)attr->sample_period);
	print_sample_type(out, attr->sample_type);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (fields[i].value)
			fprintf(out, ", %s = %" PRIu64, fields[i].name, fields[i].value);
	fputc('\n', out);
}

static void print_groups(FILE *out, const struct evlist *evlist)
{
	for (size_t i = 0; i < evlist->evsels.nr; i++) {
		const struct evsel *evsel = evlist->evsels.items[i];
		bool goes_on = i + 1 < evlist->evsels.nr &&
			       evlist->evsels.items[i + 1]->leader_distance;

		if (!evsel->leader_distance && !goes_on)
			continue;
		fputs(evsel->leader_distance ? "," : "# group: {", out);
		text__print(out, evsel->name, 0);
		fputs(goes_on ? "" : "}\n", out);
	}
}

static void print_time(FILE *out, const char *which, u64 ns)
{
	fprintf(out, "# time of %s sample : %" PRIu64 ".%06" PRIu64 "\n", which,
		(u64)(ns / NSEC_PER_SEC), (u64)(ns % NSEC_PER_SEC / NSEC_PER_USEC));
}

void recording_info__print_header(const struct evlist *evlist, FILE *out)
{
	const struct perf_env *env = &evlist->env;
	time_t written = env->file_written / NSEC_PER_SEC;
	char date[64];

	fputs("# ========\n", out);
	if (written && ctime_r(&written, date))
		fprintf(out, "# captured on    : %s", date);
	print_fact(out, "# hostname ", env->hostname);
	print_fact(out, "# os release ", env->os_release);
	print_fact(out, "# perf version ", env->perf_version);
	print_fact(out, "# arch ", env->arch);
	if (env->nr_cpus)
		fprintf(out, "# nrcpus online : %u\n# nrcpus avail : %u\n", env->nr_online_cpus,
			env->nr_cpus);
	print_fact(out, "# cpudesc ", env->cpu_desc);
	print_fact(out, "# cpuid ", env->cpuid);
	if (env->total_memory_kb)
		fprintf(out, "# total memory : %" PRIu64 " kB\n", env->total_memory_kb);
	print_fact(out, "# cmdline ", env->cmdline);
	array__for_each(evsel, &evlist->evsels)
		print_attr(out, *evsel);
	print_groups(out, evlist);
	if (env->first_sample_time) {
		print_time(out, "first", env->first_sample_time);
		print_time(out, "last", env->last_sample_time);
		fprintf(out, "# sample duration : %10.3f ms\n",
			(double)(env->last_sample_time - env->first_sample_time) / NSEC_PER_MSEC);
	}
	fputs("# ========\n#\n", out);
}
