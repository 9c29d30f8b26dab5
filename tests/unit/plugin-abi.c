// SPDX-License-Identifier: GPL-2.0
/*
 * What plugins that were built for ABI 1 rely on. A release may add to these
 * lists; to change a line, it must raise XTOP_PLUGIN_ABI.
 */
#include "tests/lib/harness.h"
#include "util/plugin/xtop-plugin.h"

/* The member lies past so many bytes of numbers and so many pointers. */
#define EXPECT_AT(type, member, bytes, pointers) \
	EXPECT_EQ((bytes) + (pointers) * sizeof(void *), offsetof(struct xtop_##type, member))

TEST(members_stay_where_they_are)
{
	EXPECT_AT(format, id, 4, 0);
	EXPECT_AT(format, system, 8, 0);
	EXPECT_AT(format, name, 8, 1);
	EXPECT_AT(format, text, 8, 2);

	EXPECT_AT(record, kind, 4, 0);
	EXPECT_AT(record, time, 8, 0);
	EXPECT_AT(record, lost, 16, 0);
	EXPECT_AT(record, cpu, 24, 0);
	EXPECT_AT(record, data_size, 28, 0);
	EXPECT_AT(record, data, 32, 0);
	EXPECT_AT(record, format, 32, 1);
	EXPECT_AT(record, instance, 32, 2);
	EXPECT_AT(record, comm, 32, 3);
	EXPECT_AT(record, pid, 32, 4);

	EXPECT_AT(host, abi, 4, 0);
	EXPECT_AT(host, version, 8, 0);
	EXPECT_AT(host, fail, 8, 1);
	EXPECT_AT(host, warn, 8, 2);
	EXPECT_AT(host, damaged, 8, 3);
	EXPECT_AT(host, set_machine, 8, 4);
	EXPECT_AT(host, add_format, 8, 5);
	EXPECT_AT(host, add_table, 8, 6);
	EXPECT_AT(host, field_number, 8, 7);
	EXPECT_AT(host, field_bytes, 8, 8);
	EXPECT_AT(host, describe, 8, 9);
	EXPECT_AT(host, write, 8, 10);

	EXPECT_AT(source_config, flags, 4, 0);
	EXPECT_AT(source_config, file_size, 8, 0);
	EXPECT_AT(source_config, settle_ns, 16, 0);
	EXPECT_AT(source_config, fd, 24, 0);
	EXPECT_AT(source_config, nr_cpus, 28, 0);
	EXPECT_AT(source_config, cpus, 32, 0);
	EXPECT_AT(source_config, instance, 32, 1);

	EXPECT_AT(source_stats, lost, 8, 0);
	EXPECT_AT(source_stats, unknown, 16, 0);
	EXPECT_AT(source_stats, late, 24, 0);
	EXPECT_AT(source_stats, tick_clock, 32, 0);

	EXPECT_AT(source_ops, accepts, 8, 0);
	EXPECT_AT(source_ops, open, 8, 1);
	EXPECT_AT(source_ops, read, 8, 2);
	EXPECT_AT(source_ops, poll_fds, 8, 3);
	EXPECT_AT(source_ops, horizon, 8, 4);
	EXPECT_AT(source_ops, finish, 8, 5);
	EXPECT_AT(source_ops, stats, 8, 6);
	EXPECT_AT(source_ops, close, 8, 7);

	EXPECT_AT(consumer_config, nr_args, 4, 0);
	EXPECT_AT(consumer_config, args, 8, 0);

	EXPECT_AT(consumer_ops, open, 8, 0);
	EXPECT_AT(consumer_ops, record, 8, 1);
	EXPECT_AT(consumer_ops, finish, 8, 2);
	EXPECT_AT(consumer_ops, close, 8, 3);

	EXPECT_AT(plugin, abi, 4, 0);
	EXPECT_AT(plugin, name, 8, 0);
	EXPECT_AT(plugin, version, 8, 1);
	EXPECT_AT(plugin, description, 8, 2);
	EXPECT_AT(plugin, source, 8, 3);
	EXPECT_AT(plugin, consumer, 8, 4);
}

TEST(constants_keep_their_values)
{
	EXPECT_EQ(1, XTOP_PLUGIN_ABI);
	EXPECT_EQ(0, XTOP_RECORD_EVENT);
	EXPECT_EQ(1, XTOP_RECORD_LOST);
	EXPECT_EQ(0, XTOP_TABLE_COMMS);
	EXPECT_EQ(1, XTOP_TABLE_SYMBOLS);
	EXPECT_EQ(2, XTOP_TABLE_STRINGS);
	EXPECT_EQ(1, XTOP_SOURCE_FOLLOW);
	EXPECT_EQ(2, XTOP_SOURCE_ENABLED_ONLY);
	EXPECT_EQ(0, XTOP_READ_END);
	EXPECT_EQ(1, XTOP_READ_AGAIN);
	EXPECT_EQ(2, XTOP_READ_STOPPED);
	EXPECT_EQ(0, XTOP_KEEP);
	EXPECT_EQ(1, XTOP_HIDE);
	EXPECT_EQ(2, XTOP_STOP);
	EXPECT_EQ(UINT64_MAX, XTOP_LOST_UNKNOWN);
}

TEST(a_member_is_there_only_if_the_size_covers_all_of_it)
{
	struct xtop_source_stats stats = { .size = offsetof(struct xtop_source_stats, late) };

	EXPECT_TRUE(XTOP_HAS(&stats, struct xtop_source_stats, unknown));
	stats.size += sizeof(stats.late) - 1;
	EXPECT_FALSE(XTOP_HAS(&stats, struct xtop_source_stats, late));
}

TEST_HARNESS_MAIN
