#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --overhead: what is shed under load, how results say so, and the way back.
# builds: release asan tsan
# shellcheck disable=SC2016
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/record.sh
. "$ROOT/tests/lib/record.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

ADDS_UP='.threads | all(.total_ns == .exec_ns + .sched_wait_ns + .unknown_ns + (.block_ns | add))'
THREAD='def thread($name): .threads[] | select(.name == $name);'

start_flood() {
	spawn "$WORKLOADS/flood" "$1" >pid
	wait_until test -s pid
}

toggle_flood() {
	kill -USR1 "$(cat pid)"
}

# metric_over NAME VALUE
metric_over() {
	awk -v got="$(metric "$1")" -v least="$2" 'BEGIN { exit !(got > least) }'
}

# window_has CONDITION: of the table of the next second.
window_has() {
	get 200 '/threads?format=json&seconds=1'
	jq -e "$THREAD $1" out >/dev/null
}

test_a_flood_is_shed_and_all_comes_back_after_it() {
	start_flood switches
	serve_live --overhead 1 -p "$(cat pid)"
	get 200 '/threads?format=json&seconds=1'
	assert_no_match headers Xtop-Coverage
	assert_json out '.health | .coverage == 1 and .overhead < 0.05 and (has("syscall_coverage") | not)'

	toggle_flood
	wait_until metric_over xtop_shed_seconds_total 0.5
	# A thread that is known not to have run is in doubt only since the latest reading of /proc.
	wait_until window_has '.health.coverage < 0.5 and (thread("idler") | .block_ns.sleep + .block_ns.other > 0.9 * .total_ns)'
	assert_json out "$THREAD"'thread("ping") | .unknown_ns > .total_ns / 3'
	assert_json out "$ADDS_UP"
	toggle_flood
	get 200 '/wall?format=folded'
	assert_match out ';long_nap;'
	assert_match out ';pong;'
	assert_match headers '^Xtop-Coverage: waits=0\.[0-9]+, stacks=0\.'
	get 200 '/wall?raw=1'
	gunzip <out >profile
	assert_match profile 'coverage 0\.[0-9]+, overhead 0\.'
	assert_match profile 'estimated in profiles'
	get 200 '/wall?format=text'
	assert_match out '^# To keep within --overhead, waits were traced for'
	metric_over xtop_overhead_ratio 0
	! metric_over xtop_coverage_ratio 0.99 || fail "the coverage is whole"

	wait_until window_has '.health | .coverage == 1 and (has("syscall_coverage") | not)'
	wait_until window_has 'thread("napper") | .unknown_ns == 0 and .switches > 0 and .syscall_ns > 0'
	get 200 '/threads?format=json'
	assert_json out "$ADDS_UP"
	stop_server
	assert_match server.err 'to keep within --overhead'
}

test_syscalls_go_first() {
	start_flood syscalls
	serve_live -p "$(cat pid)"
	toggle_flood
	wait_until window_has '.health | .syscall_coverage == 0 and .coverage == 1 and (has("stack_coverage") | not)'
	toggle_flood
	assert_json out "$THREAD"'thread("napper") | .syscall_ns == 0 and .switches > 0 and .block_ns.sleep > 0'
	shows /threads '<span class="badge bad" title="[^"]*--overhead'
	stop_server
}

test_a_list_of_waits_is_traced_in_full() {
	start_flood syscalls
	serve_live --waits syscall -p "$(cat pid)"
	toggle_flood
	wait_until metric_over xtop_overhead_seconds_total 0.1
	toggle_flood
	get 200 '/threads?format=json'
	assert_json out '.health | .coverage == 1 and (has("syscall_coverage") | not)'
	stop_server
}

test_an_orphan_is_traced_again_after_a_gap() {
	serve_live --overhead 1 -- sh -c 'exec "$0" orphan >pid' "$WORKLOADS/flood"
	wait_until test -s pid
	toggle_flood
	wait_until metric_over xtop_shed_seconds_total 0.1
	toggle_flood
	wait_until window_has '.health.coverage == 1 and (thread("napper") | .unknown_ns == 0 and .switches > 1)'
	stop_server
}

test_a_wall_profile_adds_up_with_its_estimates() {
	need_root "to follow the scheduler"
	start_flood switches
	toggle_flood
	run 0 "$XTOP" summary --overhead 0.5 --profile wall --format json --duration 1.5 -p "$(cat pid)"
	assert_json out '.health.coverage < 1'
	assert_json out '([.samples[].delay_ns] | add) / (.end_ns - .start_ns) | . > 4.99 and . < 5.01'
}

test_a_high_cost_is_warned_of_once_unless_it_was_chosen() {
	need_root "to follow the scheduler"
	start_flood syscalls
	toggle_flood
	for seconds in 0.5 2 8; do
		run 0 "$XTOP" summary --format json --duration $seconds -p "$(cat pid)"
		! grep -q 'slows the target' err || break
	done
	assert_json out '.health.coverage == 1'
	assert_eq "$(grep -c 'tracing waits slows the target' err)" 1 "the number of warnings"
	run 0 "$XTOP" summary --overhead none --duration "$seconds" -p "$(cat pid)"
	assert_no_match err 'slows the target'
}

test_why_says_that_it_did_not_see_all() {
	need_root "to trace wake-ups"
	start_flood switches
	toggle_flood
	run 0 "$XTOP" why --overhead 0.5 --thread ping --duration 1 -p "$(cat pid)"
	assert_match out 'stalls? of 50.* in what was traced of'
	assert_match out 'did something unknown'
}

# Stalls the worker again, and looks at all stalls so far.
finds_stalls_in_gaps() {
	kill -USR2 "$(cat pid)"
	get 200 '/threads?format=json&seconds=1'
	get 200 '/why?format=json'
	jq -e '[.stalls[] | select(.name == "worker" and .partial) | .causes[]] |
		any(.state == "lock") and any(.stack | index("compute"))' out >/dev/null
}

test_long_stalls_are_found_beside_a_flood() {
	start_flood stalls
	serve_live --overhead 0.5 -p "$(cat pid)"
	wait_until window_has 'thread("worker").switches > 10'
	toggle_flood
	wait_until finds_stalls_in_gaps
	toggle_flood
	stop_server
}

test_a_file_has_the_estimates_of_its_live_run() {
	local side

	start_flood switches
	serve_live --overhead 1 --keep-serving -p "$(cat pid)"
	toggle_flood
	wait_until metric_over xtop_shed_seconds_total 1
	kill "$(cat pid)"
	wait_until grep -q 'has exited' server.err
	get 200 /perf.data
	mv out perf.data
	for side in live replayed; do
		fetch '/threads?format=json' | jq -S 'del(.threads[].cmdline) | .threads |= sort_by(.tid)' >$side
		fetch '/wall?format=folded' | sort >>$side
		stop_server
		[ $side = replayed ] || serve -i perf.data
	done
	assert_match live '"coverage": 0\.'
	diff live replayed
}

has_file_that_begins_in_a_gap() {
	ask_for_file
	run 0 "$XTOP" summary -i "$FILE" --format json
	jq -e "$THREAD"'.health.coverage == 0 and (thread("idler") | .unknown_ns < .total_ns / 2)' out >/dev/null
}

test_a_flight_recording_may_begin_in_a_gap() {
	need_root "to follow the scheduler"
	start_flood switches
	toggle_flood
	start_flight --last 0.3 --max-files 1000 --overhead 0.5 -p "$(cat pid)"
	wait_until has_file_that_begins_in_a_gap
	toggle_flood
	stop_recorder
	assert_json out "$THREAD"'thread("ping") | .unknown_ns == .total_ns'
	run 0 "$XTOP" summary -i "$FILE" --profile wall --format folded
	assert_match out 'start_thread;idler;'
	assert_match err 'waits were traced for 0.0%'
}

test_the_browser_shows_coverage_and_cost() {
	need_root "to follow the scheduler"
	start_flood switches
	toggle_flood
	term_start "unshare -m perf-xtop --overhead 0.5 -d 0.1 -p $(cat pid)"
	see '^Samples: [1-9]'
	press w
	see 'traced [0-9]{1,2}% +overhead [0-9.]+%'
	toggle_flood
	press C-c
	see '^status=0$'
}

test_locks_take_no_budget() {
	run 129 "$XTOP" summary --locks --overhead 5 -- true
	assert_match err 'needs every event'
}

run_tests "$@"
