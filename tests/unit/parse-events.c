// SPDX-License-Identifier: GPL-2.0
/* The syntax of -e, against a made-up sysfs and tracefs. */
#include <ftw.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/lib/harness.h"
#include "util/event/parse-events.h"
#include "util/perf/live/core-pmus.h"

#define FORMAT(name, id)                                                         \
	"name: " name "\nID: " id "\nformat:\n"                                  \
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" \
	"\tfield:int pid;\toffset:8;\tsize:4;\tsigned:1;\n\nprint fmt: \"\"\n"

static const char *const files[][2] = {
	{ "pmus/cpu_core/type", "4\n" },
	{ "pmus/cpu_core/cpus", "0-3\n" },
	{ "pmus/cpu_core/format/event", "config:0-7,32-35\n" },
	{ "pmus/cpu_core/format/umask", "config:8-15\n" },
	{ "pmus/cpu_core/format/edge", "config:18\n" },
	{ "pmus/cpu_core/format/ldlat", "config1:0-15\n" },
	{ "pmus/cpu_core/format/inv_filter", "config3:8-63\n" },
	{ "pmus/cpu_core/format/odd", "config9:0-99\n" },
	{ "pmus/cpu_core/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3\n" },
	{ "pmus/cpu_core/events/asks", "event=0x1,umask=?\n" },
	{ "pmus/cpu_atom/type", "10\n" },
	{ "pmus/cpu_atom/cpus", "4-7\n" },
	{ "pmus/cpu_atom/format/event", "config:0-7\n" },
	{ "pmus/cpu_atom/events/mem-loads", "event=0xd0\n" },
	{ "tracefs/events/sched/sched_waking/format", FORMAT("sched_waking", "71") },
	{ "tracefs/events/sched/sched_wakeup/format", FORMAT("sched_wakeup", "72") },
	{ "tracefs/events/sched/broken/format", "nonsense" },
};

FIXTURE(machine)
{
	char root[32];
};

static void write_file(const char *name, const char *text)
{
	char *path = strdup(name);
	FILE *file;

	for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	free(path);
	file = fopen(name, "w");
	if (!file || fputs(text, file) < 0 || fclose(file))
		abort();
}

FIXTURE_SETUP(machine)
{
	strcpy(self->root, "/tmp/xtop-events.XXXXXX");
	ASSERT_TRUE(mkdtemp(self->root) && !chdir(self->root));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		write_file(files[i][0], files[i][1]);
}

static int remove_file(const char *path, const struct stat *st, int type, struct FTW *ftw)
{
	return remove(path);
}

FIXTURE_TEARDOWN(machine)
{
	nftw(self->root, remove_file, 8, FTW_DEPTH | FTW_PHYS);
}

/* Each event as "NAME TYPE/CONFIG/CONFIG1 PERIOD FLAGS;", or else the cause of the failure. */
static const char *parsed(const char *list)
{
	static const struct event_dirs dirs = { "pmus", "tracefs" };
	static char text[1024];
	struct evlist *evlist = evlist__new();
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct error err;

	if (parse_events(evlist, list, &dirs, &err)) {
		fprintf(out, "%s%s", err.cause, err.fix[0] ? "" : " WITHOUT A FIX");
	} else {
		array__for_each(evsel, &evlist->evsels) {
			const struct perf_event_attr *attr = &(*evsel)->attr;

			fprintf(out, "%s %u/%llx/%llx %llu%s %s%s%.*s%s%s;", (*evsel)->name,
				attr->type, attr->config, attr->config1, attr->sample_period,
				attr->freq ? "Hz" : "", attr->exclude_user ? "" : "u",
				attr->exclude_kernel ? "" : "k", (int)attr->precise_ip, "ppp",
				(*evsel)->precise_max ? "P" : "",
				(*evsel)->format ? " format" : "");
		}
	}
	fclose(out);
	evlist__delete(evlist);
	return text;
}

#define EXPECT_PARSED(list, want) EXPECT_STREQ(want, parsed(list))
#define EXPECT_REFUSED(list, cause)                                                                \
	do {                                                                                       \
		EXPECT_TRUE(strstr(parsed(list), cause) && !strstr(parsed(list), "WITHOUT A FIX")) \
		TH_LOG("%s", parsed(list));                                                        \
	} while (0)

TEST_F(machine, generic_and_raw_events)
{
	EXPECT_PARSED("instructions,cs", "instructions 0/1/0 0 uk;cs 1/3/0 0 uk;");
	EXPECT_PARSED("LLC-store-misses", "LLC-store-misses 3/10102/0 0 uk;");
	EXPECT_PARSED("r1a8:u", "r1a8:u 4/1a8/0 0 u;");
	EXPECT_PARSED("ref-cycles", "ref-cycles 0/9/0 0 uk;");
}

TEST_F(machine, modifiers_and_groups)
{
	EXPECT_PARSED("cycles:k", "cycles:k 0/0/0 0 k;");
	EXPECT_PARSED("cycles:upp", "cycles:upp 0/0/0 0 upp;");
	EXPECT_PARSED("cycles:P", "cycles:P 0/0/0 0 ukpppP;");
	EXPECT_PARSED("{cycles:p,cs}:u,faults",
		      "cycles:p 0/0/0 0 up;cs 1/3/0 0 u;faults 1/2/0 0 uk;");
}

TEST_F(machine, terms_set_the_rate_and_the_name)
{
	EXPECT_PARSED("cpu-clock/period=0x10,name=tick/u,cs/freq=99/",
		      "tick 1/0/0 16 u;cs/freq=99/ 1/3/0 99Hz uk;");
}

TEST_F(machine, pmu_terms_land_in_the_bits_of_their_format)
{
	EXPECT_PARSED("cpu_core/event=0xabc,umask=2,edge,name=x/k", "x 4/a000402bc/0 0 k;");
	EXPECT_PARSED("cpu_atom/config=7,config1=9,name=x/", "x 10/7/9 0 uk;");
	EXPECT_PARSED("cpu_atom/r3c/", "cpu_atom/r3c/ 10/3c/0 0 uk;");
	EXPECT_PARSED("cpu_atom/instructions/", "cpu_atom/instructions/ 0/a00000001/0 0 uk;");
}

TEST_F(machine, aliases_expand_and_yield_to_the_users_terms)
{
	EXPECT_PARSED("cpu_core/ldlat=30,mem-loads,name=x/", "x 4/1cd/1e 0 uk;");
	EXPECT_PARSED("cpu_core/asks,umask=5,name=x/", "x 4/501/0 0 uk;");
	EXPECT_PARSED("mem-loads:u", "mem-loads:u 10/d0/0 0 u;cpu_core/mem-loads/ 4/1cd/3 0 u;");
}

TEST_F(machine, tracepoints_and_wildcards)
{
	EXPECT_PARSED("sched:sched_waking:k", "sched:sched_waking:k 2/47/0 0 k format;");
	EXPECT_PARSED("s*:sched_wak*/period=5/,sched:sched_wakeup",
		      "sched:sched_wakeup 2/48/0 5 uk format;sched:sched_waking 2/47/0 5 uk format;"
		      "sched:sched_wakeup 2/48/0 0 uk format;");
}

TEST_F(machine, mistakes_get_a_cause_and_a_fix)
{
	EXPECT_REFUSED("", "a name is missing");
	EXPECT_REFUSED("cycles,", "a name is missing");
	EXPECT_REFUSED("cycles:", "is empty");
	EXPECT_REFUSED("cycles:x", "unknown modifier 'x'");
	EXPECT_REFUSED("cycles:pppp", "highest precision");
	EXPECT_REFUSED("{cycles", "braces");
	EXPECT_REFUSED("{{cycles}}", "braces");
	EXPECT_REFUSED("cycles/period=0/", "above zero");
	EXPECT_REFUSED("cpu_core/event=1", "closing '/'");
	EXPECT_REFUSED("cpu_core/umask=256/", "too large");
	EXPECT_REFUSED("cpu_core/umask=-1/", "needs a number");
	EXPECT_REFUSED("cpu_core/odd=1/", "cannot use");
	EXPECT_REFUSED("cpu_core/nothing=1/", "'nothing' of event");
	EXPECT_REFUSED("cpu_core/asks/", "'umask' of event");
	EXPECT_REFUSED("nothing/event=1/", "unknown event");
	EXPECT_REFUSED("r11112222333344445", "unknown event");
	EXPECT_REFUSED("sched:nothing*", "unknown event");
	EXPECT_REFUSED("sched:broken", "cannot parse");
}

TEST_F(machine, terms_reach_config3_and_only_a_bare_raw_event_is_for_any_core)
{
	struct evlist *evlist = evlist__new();
	struct error err;

	ASSERT_EQ(0, parse_events(evlist, "cpu_core/r1a8,inv_filter=5,config4=7/,r1a8",
				  &(struct event_dirs){ .pmus = "pmus" }, &err));
	EXPECT_EQ(0x500, evlist->evsels.items[0]->late_configs[0]);
	EXPECT_EQ(7, evlist->evsels.items[0]->late_configs[1]);
	EXPECT_TRUE(!evlist->evsels.items[0]->any_core && evlist->evsels.items[1]->any_core);
	evlist__delete(evlist);
}

/* The config that an event is opened with on @cpu, or -1 if it is not. */
static s64 config_on(int cpu, u32 type, u64 config)
{
	struct perf_event_attr attr = { .type = type, .config = config };
	struct core_pmus pmus = {};
	bool fits = !core_pmus__read(&pmus, "pmus") && core_pmus__fit(&pmus, &attr, cpu);

	core_pmus__exit(&pmus);
	return fits ? (s64)attr.config : -1;
}

TEST_F(machine, each_cpu_of_a_hybrid_machine_gets_its_own_pmu)
{
	EXPECT_EQ(0x400000001, config_on(3, PERF_TYPE_HARDWARE, 1));
	EXPECT_EQ(0xa00000001, config_on(4, PERF_TYPE_HARDWARE, 1));
	EXPECT_EQ(-1, config_on(3, PERF_TYPE_HARDWARE, 0xa00000001));
	EXPECT_EQ(-1, config_on(4, PERF_TYPE_RAW, 0x3c));
	EXPECT_EQ(0x3c, config_on(4, 10, 0x3c));
	EXPECT_EQ(2, config_on(4, PERF_TYPE_SOFTWARE, 2));
}

TEST_HARNESS_MAIN
