#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The kept files of each version of our format. Their program, tests/recordings/ledger.c, and
# their kernel are not on this machine, so each name here comes from the file.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

KEPT=$ROOT/tests/recordings

test_version_1_has_its_samples_and_names() {
	run 0 "$XTOP" report -i "$KEPT/v1.data" --no-children --sort dso,sym,srcline --format json
	assert_json out '.events | length == 1 and .[0].samples == 42 and
		(.[0].rows[0] | [.dso, .sym, .srcline, .samples] == ["ledger", "audit", "ledger.c:13", 19])'
	run 0 "$XTOP" report -i "$KEPT/v1.data" --format folded --inline
	assert_match out ';main;audit;add_up 19$'
	assert_match out ';do_syscall_64;__x64_sys_futex;do_futex;'
	need_command perf
	assert_eq "$(perf script -f -i "$KEPT/v1.data" -F event 2>/dev/null | grep -c cpu-clock)" 42 "perf's count"
}

test_version_1_has_its_waits_and_locks() {
	run 0 "$XTOP" summary -i "$KEPT/v1.data" --format json
	assert_json out '.threads | map([.name, .total_ns, .detail_ns, .unknown_ns]) == [
		["ledger", 2728061953, {"join": 8160440, "sleep": 2104980696}, 0],
		["teller", 2335872706, {"mutex": 2321352432}, 0]]'
	run 0 "$XTOP" summary -i "$KEPT/v1.data" --locks --format json
	assert_json out '.locks[0] | .name == "ledger_lock" and .wait_ns == 2321352432 and
		(.releasers[0].stack | any(startswith("main")))'
	run 0 "$XTOP" why -i "$KEPT/v1.data" --thread teller --format json
	assert_json out '.causes[0] | .name == "ledger" and .state == "sleep" and .via == ["teller"]'
}

test_version_1_of_a_flight_begins_in_the_middle_of_a_wait() {
	run 0 "$XTOP" summary -i "$KEPT/v1-flight.data" --format json
	assert_json out '.start_ns == 24607373340 and (.threads[] | select(.name == "teller") |
		.start_ns == 24607373340 and .detail_ns == {"mutex": 977068391})'
	run 0 "$XTOP" why -i "$KEPT/v1-flight.data" --thread teller
	assert_match out 'ran in add_up ledger.c:13 < audit < main'
	run 0 "$XTOP" summary -i "$KEPT/v1-flight.data" --locks
	assert_match out '^ledger_lock, mutex'
	assert_match err 'perf xtop record --locks'
}

test_version_1_says_what_was_shed() {
	run 0 "$XTOP" summary -i "$KEPT/v1-shed.data" --format json
	assert_json out '(.health.coverage * 1000 | round) == 79 and
		(.threads[] | select(.name == "teller") | .unknown_ns == 5104000390 and .total_ns == .unknown_ns)'
}

run_tests "$@"
