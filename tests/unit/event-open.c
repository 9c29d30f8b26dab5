// SPDX-License-Identifier: GPL-2.0
/* What is asked of the PMUs of real machines, through a made-up perf_event_open(). */
#include <fcntl.h>
#include <stdarg.h>

#include "tests/lib/harness.h"
#include "util/event/parse-events.h"
#include "util/perf/live/event-open.h"
#include "util/perf/live/sampling.h"

/* Returns the errno with which it refuses @attr, or 0. */
typedef int (*pmu_fn)(const struct perf_event_attr *attr);

static pmu_fn pmu;
static struct perf_event_attr opened;
static u64 opened_config3;
static struct core_pmus cores;
static char name[64];

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
	const struct perf_event_attr *attr;
	va_list args;

	va_start(args, number);
	attr = va_arg(args, const struct perf_event_attr *);
	va_end(args);
	errno = pmu(attr);
	if (errno)
		return -1;
	opened = *attr;
	opened_config3 = attr->size > PERF_ATTR_SIZE_VER7 ?
				 ((const u64 *)attr)[PERF_ATTR_SIZE_VER7 / sizeof(u64)] :
				 0;
	return open("/dev/null", O_RDONLY);
}

static int intel(const struct perf_event_attr *attr)
{
	return attr->precise_ip > 2 ? EOPNOTSUPP : 0;
}

/* Precise events go to IBS, which can exclude nothing. */
static int amd(const struct perf_event_attr *attr)
{
	if (attr->precise_ip > 2 || attr->branch_sample_type)
		return EOPNOTSUPP;
	return attr->precise_ip && (attr->exclude_guest || attr->exclude_kernel) ? EINVAL : 0;
}

static int amd_without_privileges(const struct perf_event_attr *attr)
{
	return attr->exclude_kernel ? amd(attr) : EACCES;
}

static int old_big_little(const struct perf_event_attr *attr)
{
	return attr->config >> PERF_PMU_TYPE_SHIFT ? EINVAL : 0;
}

static int none(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE ? 0 : ENOENT;
}

static int open_on(pmu_fn machine, int cpu, struct sampling_options options)
{
	const struct event_site site = { .tid = 0, .cgroup_fd = -1, .cpu = cpu };
	struct evlist *evlist = evlist__new();
	unsigned int taken = 0;
	struct evsel *evsel;
	struct error err;
	int fd;

	pmu = machine;
	options.nr_events = !!options.events[0].spec;
	if (sampling__add_events(&options, false, evlist, NULL, &err))
		abort();
	evsel = evlist->evsels.items[0];
	evsel->late_configs[0] = 33;
	do
		fd = evsel__open(evsel, &cores, site);
	while (fd < 0 && evsel__fall_back(evsel, fd, !options.nr_events, &taken));
	evsel__accept_fallbacks(evsel, taken, NULL);
	snprintf(name, sizeof(name), "%s", evsel->name);
	evlist__delete(evlist);
	return fd < 0 ? fd : close(fd);
}

static void add_cores(u32 type, const char *cpus)
{
	struct core_pmu *kind = array__add(&cores.list);
	struct error err;

	kind->type = type;
	if (cpus__parse_option(&kind->cpus, cpus, &err))
		abort();
}

TEST(the_default_event_is_as_precise_as_the_pmu_allows)
{
	ASSERT_EQ(0, open_on(intel, 0, (struct sampling_options){}));
	EXPECT_TRUE(opened.precise_ip == 2 && opened.exclude_guest);
	EXPECT_STREQ("cycles", name);
	ASSERT_EQ(0, open_on(amd, 0, (struct sampling_options){}));
	EXPECT_TRUE(opened.precise_ip == 2 && !opened.exclude_guest);
	ASSERT_EQ(0, open_on(amd_without_privileges, 0, (struct sampling_options){}));
	EXPECT_TRUE(opened.type == PERF_TYPE_HARDWARE && !opened.precise_ip &&
		    opened.exclude_guest);
	EXPECT_STREQ("cycles:u", name);
	ASSERT_EQ(0, open_on(none, 0, (struct sampling_options){}));
	EXPECT_STREQ("cpu-clock", name);
}

TEST(lbr_is_had_or_refused)
{
	const struct sampling_options lbr = { .call_graph = CALL_GRAPH_LBR };

	ASSERT_EQ(0, open_on(intel, 0, lbr));
	EXPECT_TRUE(opened.sample_type & PERF_SAMPLE_BRANCH_STACK);
	EXPECT_TRUE(opened.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
	EXPECT_EQ(-EOPNOTSUPP, open_on(amd, 0, lbr));
	EXPECT_EQ(-ENOENT, open_on(none, 0, lbr));
}

TEST(a_raw_event_goes_to_each_kind_of_core)
{
	const struct sampling_options raw = { .events[0].spec = "r1a8" };

	add_cores(PERF_TYPE_RAW, "0-3");
	add_cores(10, "4-7");
	ASSERT_EQ(0, open_on(intel, 3, raw));
	EXPECT_TRUE(opened.type == PERF_TYPE_RAW && opened.config == 0x1a8);
	ASSERT_EQ(0, open_on(intel, 4, raw));
	EXPECT_TRUE(opened.type == 10 && opened.config == 0x1a8);
	EXPECT_EQ(33, opened_config3);
}

TEST(big_little_keeps_its_cycles_where_the_extended_type_is_invalid)
{
	add_cores(8, "0-3");
	add_cores(9, "4-7");
	ASSERT_EQ(0, open_on(old_big_little, 4, (struct sampling_options){}));
	EXPECT_TRUE(opened.type == PERF_TYPE_HARDWARE && !opened.config);
}

TEST_HARNESS_MAIN
