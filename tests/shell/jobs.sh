#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: asan tsan
#
# --jobs: results do not depend on it, and a live run that keeps up starts no threads for it.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# assert_same_for_all_jobs ARG...: xtop prints the same with one thread and with several.
assert_same_for_all_jobs() {
	local jobs

	run 0 "$XTOP" "$@" --jobs 1
	mv out alone
	sort err >warnings
	for jobs in 2 7; do
		run 0 "$XTOP" "$@" --jobs $jobs
		cmp alone out || fail "--jobs $jobs changes the result of: $*"
		sort err | diff warnings -
	done
}

# Page faults are as many on a busy machine as on an idle one.
record_compiler() {
	need_command perf
	perf record -q -N -e page-faults:u -c 2 -m 2048 "$@" -o perf.data -- \
		gcc -O1 -c -o /dev/null "$ROOT/tests/workloads/faults.c"
}

test_stacks_of_a_compiler_do_not_depend_on_it() {
	record_compiler --call-graph dwarf,4096
	assert_same_for_all_jobs report -i perf.data --format folded
	assert_match out ';main;toplev::main;'
	assert_same_for_all_jobs report -i perf.data --children --stdio --time 30%-60%
}

test_compressed_recording_does_not_depend_on_it() {
	record_compiler --call-graph dwarf,4096 -z
	assert_same_for_all_jobs report -i perf.data --format json
	assert_json out '.events[0].samples > 500'
}

test_live_run_that_keeps_up_starts_no_pool() {
	spawn "$XTOP" top --jobs 8 -e cpu-clock:u -F 200 --call-graph dwarf -d 0.2 --iterations 1000 --format json -- \
		"$WORKLOADS/stacks-nofp" 1 60 >out
	wait_until awk '/"samples":[1-9]/ { nr++ } END { exit nr < 3 }' out
	cat /proc/$!/task/*/comm >threads
	assert_match threads xtop-namer
	assert_no_match threads xtop-pool
	kill -INT $!
	wait $! || true
}

test_number_must_be_in_range() {
	local jobs

	for jobs in 0 -1 257 two 2x ''; do
		run 129 "$XTOP" report -i perf.data --jobs "$jobs"
		assert_match err "jobs takes a number from 1 to 256, not '$jobs'"
	done
}

run_tests "$@"
