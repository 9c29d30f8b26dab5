#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# why, on real servers whose stalls are planted.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/stalls.sh
. "$(dirname "$0")/../lib/stalls.sh"

has_planted() {
	[ "$(wc -l <truth)" -ge "$1" ]
}

# watch_plants OPTION...: runs why for as long as some stalls take, and leaves its result in ./out.
watch_plants() {
	spawn "$XTOP" why "${TARGET[@]}" "$@" --format json >out 2>err
	wait_until eval "ls -l /proc/$!/fd | grep -q trace_pipe_raw"
	wait_until has_planted $(($(wc -l <truth) + 4))
	kill $!
	wait $! || fail "$(cat err)"
}

# assert_found CONDITION: at each plant there is a stall that blames the planted function, and of which this holds.
assert_found() {
	assert_json out --slurpfile truth truth --arg planted "$PLANTED" "$IN $PLANTS"'
		. as $run | plants | all(. as $plant | $run | stalls_at($plant) | any(blames($planted) and ('"$1"')))'
	# On a busy machine any thread may be starved, but none of the idle ones may seem stalled.
	assert_json out '.stalls | all(.causes[0].state | IN("net", "sleep", "other") | not)'
}

test_one_slow_command_stalls_redis() {
	need_root "to trace wake-ups"
	need_command redis-server
	start_redis
	watch_plants --slower-than 30ms
	assert_found '.name == "redis-server" and .usual_ns < 1e7'
}

test_a_row_lock_leads_to_the_session_that_computes() {
	need_root "to trace wake-ups"
	find_postgresql || skip "needs PostgreSQL"
	start_postgresql
	watch_plants --slower-than 30ms
	assert_found '.tid as $waiter | .causes | map(select(.tid != $waiter and .via == ["postgres"])) | in_function($planted) > 2e7'
}

test_nginx_waits_for_the_blocked_event_loop_of_node() {
	need_root "to trace wake-ups"
	need_command nginx
	need_command node
	start_nginx_and_node
	watch_plants --thread nginx
	assert_found '.name == "node" and (.causes | in_function($planted) > 5e7)'
	assert_json out "$IN"'.causes | map(select(.name == "node" and .via == ["nginx"])) | in_function("buildReport") > 5e7'
}

run_tests "$@"
