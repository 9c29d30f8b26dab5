#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The memory that Go traces take, and the limits on hostile ones.
# builds: release
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

# peak_kib GENERATIONS OPTION...
peak_kib() {
	go_long "$1" | "$TOOLS/gen-go-trace" 26 | "$TOOLS/measure" figures "$XTOP" summary -i - --format json "${@:2}" >out
	cut -d' ' -f2 figures
}

test_memory_does_not_follow_the_length() {
	short=$(peak_kib 2)
	long=$(peak_kib 16)
	assert_json out '.tasks[0].logs == 320000 and .goroutines[0].syscall_ns == 960000'
	[ "$long" -lt $((short + 2048)) ] || fail "$long KiB for 16 generations, $short KiB for 2"
	long=$(peak_kib 16 --profile syscall)
	assert_json out '.samples[0].count == 320000'
	[ "$long" -lt $((short + 2048)) ] || fail "$long KiB for a profile of 16 generations"
}

test_huge_claims_are_refused() {
	ulimit -v 1048576
	printf 'go 1.26 trace\0\0\0\1\1\1\1\377\377\377\377\377\177%064d' 0 >trace
	run 2 "$XTOP" summary -i trace
	assert_match err 'batch at offset 16 is malformed'
	{ go_opening && echo 'string 18446744073709551615 far' && echo '1100 block 18446744073709551615 0'; } |
		"$TOOLS/gen-go-trace" 26 >trace
	run 0 "$XTOP" summary -i trace
	assert_match out ' far '
}

test_endless_reasons_are_refused() {
	{
		go_opening
		seq 300 | awk '{ print "string", 10 + $1, "reason", $1; print 2000 + $1, "stw-begin", 10 + $1, 0; print 2000 + $1, "stw-end" }'
	} | "$TOOLS/gen-go-trace" 26 >trace
	run 2 "$XTOP" summary -i trace
	assert_match err 'more than 256 reasons'
}

test_threads_that_never_get_their_turn_are_given_up_on() {
	{
		go_opening
		seq 20000 | awk '{ print 2000 + $1, "sweep-begin 0" }'
		seq 20000 | awk '{ print "thread", 1 + $1; print 1500, "start", 1 + $1, 1 }'
	} | "$TOOLS/gen-go-trace" 26 >trace
	run 2 "$XTOP" summary -i trace
	assert_match err 'too far out of order'
}

test_a_stack_past_the_limit_is_called_that() {
	{ go_opening && echo "stack 9 $(seq -f 'f:%g' 129 | xargs)"; } | "$TOOLS/gen-go-trace" 26 >trace
	run 2 "$XTOP" summary -i trace
	assert_match err 'limit of 128 frames'
}

run_tests "$@"
