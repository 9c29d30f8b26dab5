// SPDX-License-Identifier: GPL-2.0
/* The reader of ftrace records, as analyses other than perf xtop trace use it. */
#include <limits.h>
#include <sched.h>
#include <sys/sysinfo.h>

#include "tests/lib/harness.h"
#include "util/base/clock.h"
#include "util/event/tracepoint-format.h"
#include "util/ftrace/instance.h"
#include "util/ftrace/reader.h"

#define NR_EVENTS 2000
#define NR_CALLS 20
#define SETTLE_NS (100 * NSEC_PER_MSEC)

struct seen {
	u64 nr, stop_at, latest;
	u8 times_seen[NR_EVENTS];
	bool disordered;
};

/* Has the plugin come from the build that this program is in. Returns the program's folder. */
static char *use_own_build(void)
{
	char *program = realpath("/proc/self/exe", NULL), plugins[2 * PATH_MAX];

	*strrchr(program, '/') = '\0';
	snprintf(plugins, sizeof(plugins), "%s/../../plugins", program);
	setenv("XTOP_PLUGIN_PATH", plugins, 1);
	return program;
}

static struct trace_reader *open_generated(struct input **in)
{
	char *program = use_own_build(), text[2 * PATH_MAX];
	struct trace_reader *reader;
	struct error err;
	FILE *pipe;

	snprintf(text, sizeof(text),
		 "'%s/../tools/gen-ftrace' --events %d /dev/fd/3 3>&1 >/dev/null", program,
		 NR_EVENTS);
	free(program);
	pipe = popen(text, "r");
	*in = input__from_fd(dup(fileno(pipe)), "generated", &err);
	reader = trace_reader__open_file(*in, &(struct trace_reader_options){}, &err);
	pclose(pipe);
	return reader;
}

static int see(const struct trace_record *record, void *context, struct error *err)
{
	struct tracepoint_field field = tracepoint__field(record->format->event, "seq");
	struct seen *seen = context;
	u64 seq;

	if (tracepoint_field__number(&field, record->data, record->size, &seq))
		seen->times_seen[seq % NR_EVENTS]++;
	seen->disordered |= record->time < seen->latest;
	seen->latest = record->time;
	return ++seen->nr == seen->stop_at;
}

TEST(reading_goes_on_after_a_stop_and_after_a_time)
{
	struct seen seen = { .stop_at = 10 };
	struct input *in;
	struct trace_reader *reader = open_generated(&in);
	struct error err;
	u64 until;

	ASSERT_NE(NULL, reader);
	ASSERT_EQ(XTOP_READ_STOPPED, trace_reader__read(reader, UINT64_MAX, see, &seen, &err));
	EXPECT_EQ(10, seen.nr);

	/* Two events come each microsecond. */
	until = seen.latest + 5000;
	ASSERT_EQ(XTOP_READ_AGAIN, trace_reader__read(reader, until, see, &seen, &err));
	EXPECT_EQ(20, seen.nr);

	ASSERT_EQ(XTOP_READ_END, trace_reader__read(reader, UINT64_MAX, see, &seen, &err));
	EXPECT_FALSE(seen.disordered);
	for (int i = 0; i < NR_EVENTS; i++)
		ASSERT_EQ(1, seen.times_seen[i]);
	trace_reader__close(reader);
	input__close(in);
}

/* Traces this thread's calls of getppid(). */
static struct trace_reader *open_live(struct ftrace_instance *instance,
				      struct trace_selection *selection)
{
	pid_t self = gettid();
	struct pid_list threads = { .items = &self, .nr = 1 };
	struct error err;

	free(use_own_build());
	if (trace_selection__add(selection, "syscalls:sys_enter_getppid") ||
	    ftrace_instance__enable(instance, selection, NULL, &err) ||
	    ftrace_instance__add_threads(instance, &threads, &err) != 1 ||
	    ftrace_instance__switch(instance, true, &err))
		return NULL;
	return trace_reader__open_instance(ftrace_instance__dir(instance), true,
					   &(struct trace_reader_options){ .selection = selection },
					   &err);
}

/* Returns a time just after the event. */
static u64 call_on(int cpu)
{
	cpu_set_t only = {};

	CPU_SET(cpu, &only);
	sched_setaffinity(0, sizeof(only), &only);
	getppid();
	return clock__now();
}

TEST(a_live_event_waits_the_settling_time_and_no_longer_for_idle_cpus)
{
	u64 called[NR_CALLS], nr_called = 0, due = 0;
	struct trace_selection selection = {};
	struct ftrace_instance *instance;
	struct trace_reader *reader;
	struct tracefs tracefs;
	struct seen seen = {};
	struct error err;

	if (geteuid() || !tracefs__shares_pids() || tracefs__open(&tracefs, &err))
		SKIP(return, "needs root, tracefs and the host's pid namespace");
	instance = ftrace_instance__new(&tracefs, 64, &err);
	ASSERT_NE(NULL, instance);
	reader = open_live(instance, &selection);
	EXPECT_NE(NULL, reader);
	while (reader && due < NR_CALLS) {
		u64 before;

		/* One CPU wakes now and then, and at the end all are idle. */
		if (nr_called < NR_CALLS) {
			called[nr_called] = call_on(nr_called % 7 == 6 ? 0 : get_nprocs() - 1);
			nr_called++;
		}
		usleep(10000);
		before = clock__now();
		EXPECT_EQ(XTOP_READ_AGAIN,
			  trace_reader__read(reader, UINT64_MAX, see, &seen, &err));
		while (due < nr_called && called[due] + SETTLE_NS <= before)
			due++;
		EXPECT_GE(seen.nr, due);
		EXPECT_LE(seen.latest + SETTLE_NS, clock__now());
	}
	EXPECT_EQ(NR_CALLS, seen.nr);
	EXPECT_FALSE(seen.disordered);
	trace_reader__close(reader);
	ftrace_instance__delete(instance, NULL);
	trace_selection__exit(&selection);
	tracefs__close(&tracefs);
}

TEST(fields_of_odd_declarations_load_and_stay_inside_the_payload)
{
	static const char text[] =
		"name: odd\nID: 7\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
		"\tfield:__u8 addr[sizeof(struct in_addr)];\toffset:2;\tsize:2;\tsigned:0;\n"
		"\tfield:__rel_loc char[] name;\toffset:4;\tsize:4;\tsigned:1;\n"
		"\tfield:const char __attribute__((user)) * path;\toffset:8;\tsize:4;\tsigned:0;\n"
		"\nprint fmt: \"%d\", 1 / 0\n";
	static const u8 data[] = { 0, 7, 1, 2, 0, 3, 0, 4, 0, 0, 1, 0, 'h', 'i', 0 };
	struct tep_handle *tep = tracepoint_formats__new(true, 4);
	struct tep_event *event = tracepoint_formats__add(tep, "demo", text, strlen(text));
	struct tracepoint_field addr = tracepoint__field(event, "addr");
	struct tracepoint_field name = tracepoint__field(event, "name");
	struct tracepoint_field path = tracepoint__field(event, "path");
	char buf[8];
	u64 value;

	EXPECT_TRUE(tracepoint_field__at(&addr, data, sizeof(data), 1, &value) && value == 2);
	EXPECT_FALSE(tracepoint_field__at(&addr, data, sizeof(data), 2, &value));
	EXPECT_TRUE(tracepoint_field__number(&path, data, sizeof(data), &value) && value == 256);
	EXPECT_FALSE(tracepoint_field__number(&path, data, 11, &value));
	EXPECT_TRUE(tracepoint_field__string(&name, data, sizeof(data), buf, sizeof(buf)));
	EXPECT_STREQ("hi", buf);
	EXPECT_FALSE(tracepoint_field__string(&name, data, sizeof(data) - 1, buf, sizeof(buf)));
	EXPECT_EQ(NULL, tracepoint_formats__add(tep, "again", text, strlen(text)));
	tep_free(tep);
}

TEST(names_are_forgotten_only_past_the_limit)
{
	static const char lines[] = "1 init\n7 worker\n";
	struct trace_comms comms = {};

	ASSERT_EQ(0, trace_comms__parse(&comms, lines, strlen(lines), false));
	trace_comms__trim(&comms, 2);
	EXPECT_STREQ("worker", trace_comms__name(&comms, 7));
	trace_comms__trim(&comms, 1);
	EXPECT_STREQ("<...>", trace_comms__name(&comms, 7));
	ASSERT_EQ(0, trace_comms__parse(&comms, lines, strlen(lines), false));
	EXPECT_STREQ("init", trace_comms__name(&comms, 1));
	trace_comms__exit(&comms);
}

TEST_HARNESS_MAIN
