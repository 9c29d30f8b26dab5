#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# why, on programs whose stalls and causes are planted.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# The time of the causes that have this function on their stack.
IN='def in_function($name): map(select(.stack | index($name)) | .ns) | add // 0;'

# alone: it asserts the length of a stall
test_a_stall_is_found_and_its_cause_is_two_threads_away() {
	need_root "to trace wake-ups"
	run 0 "$XTOP" why --thread client --format json -- "$WORKLOADS/chains" 2 truth
	assert_json out '.total_ns > 1e9 and .total_ns == (.causes | map(.ns) | add)'
	assert_json out --slurpfile truth truth "$IN"'
		.stalls | map(select(.name == "client"))[0] |
		(.end_ns - .start_ns) == (.causes | map(.ns) | add) and
		.start_ns < $truth[0].sleep_ns and .end_ns > $truth[0].end_ns and
		(.causes | in_function("rebuild_index") > 65e6 and in_function("wait_for_replica") > 39e6 and
			in_function("wait_for_replica") < 60e6 and in_function("render_thumbnails") == 0) and
		(.causes[0] | .name == "compactor" and .via == ["client", "frontend"])'
	assert_json out '.stalls | all(.name == "client" or .name == "frontend")'
}

test_a_build_depends_on_its_long_pole() {
	need_root "to trace wake-ups"
	cp "$(command -v sleep)" pole
	cp pole beside
	printf '%s\n' 'all: long a b c' 'long: ; ./pole 0.6' 'a b c: ; ./beside 0.1' >Makefile
	run 0 "$XTOP" why --format json -- make -s -j2
	assert_json out '.total_ns == (.causes | map(.ns) | add) and
		(.causes[0] | .name == "pole" and .state == "sleep" and .ns > 599e6 and .via[0] == "make") and
		(.causes | any(.name == "beside") | not)'
}

test_an_unknown_thread_gets_the_names_that_exist() {
	run 1 "$XTOP" why --thread nobody -- sleep 0.05
	assert_match err "no thread has the name or id 'nobody'"
	assert_match err 'Choose one of: sleep'
}

run_tests "$@"
