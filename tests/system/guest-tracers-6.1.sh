#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# function_graph on a kernel that runs it only at the top level of tracefs.
# builds: release
# shellcheck source=tests/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"
# shellcheck source=tests/lib/tracers.sh
. "$(dirname "$0")/../lib/tracers.sh"

guest_needs --cpus 2 --kernel 6.1

test_events_in_the_top_level_buffer_are_not_lost() {
	echo precious >$TRACING/trace_marker
	defer sh -c "echo >$TRACING/trace"
	run 1 perf-xtop trace --tracer function_graph -l vfs_write --buffer-size 64 -- true
	assert_match err "empty it: echo >$TRACING/trace"
	assert_match $TRACING/trace 'precious$'
}

run_tests "$@"
