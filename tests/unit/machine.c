// SPDX-License-Identifier: GPL-2.0
/* What a sample is attributed to as threads and maps come and go. */
#include "tests/lib/harness.h"

#include <linux/time64.h>

#include "tests/lib/model.h"
#include "util/symbol/dso.h"

FIXTURE(machine)
{
	struct model m;
};

FIXTURE_SETUP(machine)
{
	model__init(&self->m, "comm,dso", (struct hists_options){}, 0);
	model__comm(&self->m, 10, 10, "parent", false);
	model__mmap(&self->m, 10, 0x1000, 0x3000, "a");
}

FIXTURE_TEARDOWN(machine)
{
	model__exit(&self->m);
}

TEST_F(machine, reused_address_gets_the_new_object)
{
	model__sample(&self->m, 10, 10, IPS(0x2000));
	model__mmap(&self->m, 10, 0x2000, 0x1000, "b");
	model__sample(&self->m, 10, 10, IPS(0x2000));
	model__sample(&self->m, 10, 10, IPS(0x1fff));
	model__sample(&self->m, 10, 10, IPS(0x3000));
	EXPECT_STREQ("parent a 3, parent b 1", model__rows(&self->m));
}

TEST_F(machine, child_inherits_and_then_goes_its_own_way)
{
	model__fork(&self->m, 10, 11, 11);
	model__sample(&self->m, 11, 11, IPS(0x2000));
	model__comm(&self->m, 11, 11, "child", true);
	model__mmap(&self->m, 11, 0x8000, 0x1000, "b");
	model__sample(&self->m, 11, 11, IPS(0x2000));
	model__sample(&self->m, 11, 11, IPS(0x8000));
	model__sample(&self->m, 10, 10, IPS(0x2000));
	EXPECT_STREQ("parent a 2, child [unknown] 1, child b 1", model__rows(&self->m));
}

/* Against a table of pages for each process, through forks and maps that cut each other. */
TEST_F(machine, maps_that_are_shared_change_for_one_process_only)
{
	enum {
		PROCESSES = 6,
		PAGES = 96,
		PAGE = 0x1000,
		BASE = 0x100000,
		FIRST_PID = 20
	};
	struct page {
		int object, offset;
	} pages[PROCESSES][PAGES] = {};
	unsigned int seed = 1;
	int nr = 1;

	model__comm(&self->m, FIRST_PID, FIRST_PID, "first", false);
	for (int step = 1; step < 600; step++) {
		int who = rand_r(&seed) % nr, first = rand_r(&seed) % PAGES;
		int size = 1 + rand_r(&seed) % (step % 16 ? 3 : 20);
		char name[16];

		if (step % 100 == 0) {
			model__fork(&self->m, FIRST_PID + who, FIRST_PID + nr, FIRST_PID + nr);
			memcpy(pages[nr++], pages[who], sizeof(pages[0]));
		}
		snprintf(name, sizeof(name), "%d", step);
		model__mmap(&self->m, FIRST_PID + who, BASE + first * PAGE, size * PAGE, name);
		for (int i = 0; i < size && first + i < PAGES; i++)
			pages[who][first + i] = (struct page){ step, i * PAGE };

		for (int i = 0; i < nr * PAGES; i++) {
			struct thread *thread = machine__find_thread(self->m.machine,
								     FIRST_PID + i / PAGES);
			const struct page *page = &pages[i / PAGES][i % PAGES];
			u64 ip = BASE + i % PAGES * PAGE;
			const struct map *map = machine__find_map(self->m.machine, thread, ip,
								  false);

			ASSERT_EQ(page->object, map ? atoi(dso__name(map->dso)) : 0);
			ASSERT_EQ(page->offset, map ? map__dso_addr(map, ip) : 0);
		}
	}
}

TEST_F(machine, threads_share_maps_after_the_leader_exits)
{
	model__fork(&self->m, 10, 10, 12);
	model__exit_thread(&self->m, 10, 10);
	for (s32 pid = 100; pid < 20000; pid++) {
		model__fork(&self->m, 1, pid, pid);
		model__exit_thread(&self->m, pid, pid);
	}
	EXPECT_EQ(NULL, machine__find_thread(self->m.machine, 10));
	model__sample(&self->m, 10, 12, IPS(0x2000));
	EXPECT_STREQ("parent a 1", model__rows(&self->m));
}

TEST_F(machine, recycled_pid_starts_clean)
{
	model__comm(&self->m, 20, 20, "other", false);
	model__mmap(&self->m, 20, 0x2000, 0x1000, "b");
	model__sample(&self->m, 10, 10, IPS(0x1000));
	model__exit_thread(&self->m, 10, 10);
	model__fork(&self->m, 20, 10, 10);
	model__sample(&self->m, 10, 10, IPS(0x1000));
	model__sample(&self->m, 10, 10, IPS(0x2000));
	EXPECT_STREQ("other [unknown] 1, other b 1, parent a 1", model__rows(&self->m));
}

TEST_F(machine, exiting_thread_keeps_its_name_for_a_while)
{
	model__exit_thread(&self->m, 10, 10);
	model__sample(&self->m, 10, 10, IPS(0x2000));
	EXPECT_STREQ("parent a 1", model__rows(&self->m));

	self->m.time = 60 * NSEC_PER_SEC;
	for (s32 pid = 100; pid < 400; pid++) {
		model__fork(&self->m, 1, pid, pid);
		model__exit_thread(&self->m, pid, pid);
	}
	EXPECT_EQ(NULL, machine__find_thread(self->m.machine, 10));
}

TEST_F(machine, first_name_also_covers_earlier_samples)
{
	model__sample(&self->m, 30, 30, IPS(0x2000));
	model__sample(&self->m, 31, 31, IPS(0x2000));
	model__comm(&self->m, 30, 30, "late", false);
	model__comm(&self->m, 30, 30, "later", false);
	EXPECT_STREQ(":31 [unknown] 1, late [unknown] 1", model__rows(&self->m));
}

TEST_F(machine, maps_agree_with_a_page_table)
{
	enum {
		PAGES = 64,
		PAGE = 0x1000,
		BASE = 0x100000
	};
	struct thread *thread = machine__thread(self->m.machine, 10, 10);
	u64 seed = 7, offset[PAGES];
	bool mapped[PAGES] = {};

	for (int round = 0; round < 500; round++) {
		u64 first = random__below(&seed, PAGES),
		    nr = 1 + random__below(&seed, PAGES - first) / 4;

		model__mmap(&self->m, 10, BASE + first * PAGE, nr * PAGE, "x");
		for (u64 i = 0; i < nr; i++) {
			mapped[first + i] = true;
			offset[first + i] = i * PAGE;
		}
		for (u64 page = 0; page < PAGES; page++) {
			const struct map *map = machine__find_map(self->m.machine, thread,
								  BASE + page * PAGE, false);

			ASSERT_EQ(mapped[page], map != NULL);
			if (map)
				ASSERT_EQ(offset[page], map__dso_addr(map, BASE + page * PAGE));
		}
	}
}

TEST_F(machine, name_without_its_end_is_refused)
{
	union perf_event record = {
		.comm = { .header = { PERF_RECORD_COMM, 0, 24 }, 10, 10, "12345678" }
	};

	EXPECT_EQ(-EBADMSG, machine__process(self->m.machine, &record, &(struct perf_sample){}));
	EXPECT_STREQ("parent", machine__find_thread(self->m.machine, 10)->comm);
}

TEST_HARNESS_MAIN
