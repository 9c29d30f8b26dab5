#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The formats of why, the route /why and the browser's key, on running programs.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

NAME=$'<b>;"\e[31m'

# why_of_a_nap FORMAT: of a shell that waits for a child with a hostile name.
why_of_a_nap() {
	cp "$(command -v sleep)" "$NAME"
	run 0 "$XTOP" why --format "$1" -- sh -c '"./$0" 0.2; true' "$NAME"
}

test_names_stay_text_in_every_format() {
	need_root "to trace wake-ups"
	why_of_a_nap text
	assert_match out '<b>;".*31m .* slept'
	assert_no_match out $'\e'
	why_of_a_nap folded
	assert_match out '^\[sh\];\[<b>[^;]*31m\];.*nanosleep.* (19|2[0-9])[0-9]{7}$'
	assert_no_match out $'\e'
	why_of_a_nap html
	assert_match out 'nanosleep'
	assert_match out '31m'
	assert_no_match out '<b>;'
	why_of_a_nap pprof
	need_command go
	HOME=$PWD go tool pprof -traces out >traces
	assert_match traces '^ +\[<b>;".*31m\]'
	assert_match traces '^ +\[sh\]'
	assert_match traces 'state: +sleep'
}

test_wakeups_are_flows_that_timeline_reads_back() {
	local flows

	need_root "to trace wake-ups"
	why_of_a_nap chrome
	mv out trace.json
	assert_json trace.json --arg name "$NAME" '(.traceEvents? // .) as $all |
		($all[] | select(.name == "thread_name" and .args.name == $name) | .tid) as $child |
		($all[] | select(.name == "thread_name" and .args.name == "sh") | .tid) as $shell |
		[$all[] | select(.ph == "s" and .tid == $child) | .id] as $ids |
		any($all[]; .ph == "f" and .tid == $shell and (.id | IN($ids[])))'
	flows=$(jq '[(.traceEvents? // .)[] | select(.ph == "s")] | length' trace.json)
	run 0 "$XTOP" timeline -i trace.json --format json
	assert_json out --argjson flows "$flows" '.flow_links == $flows'
}

has_stall() {
	get 200 '/why?format=json' && jq -e '.stalls | any(.name == "frontend" and
		(.causes | any(.stack | index("wait_for_replica"))))' out >/dev/null
}

test_a_live_server_explains_its_recent_past() {
	local from to

	serve_live --waits wall -F 1000 -- "$WORKLOADS/chains" 120 truth
	wait_until has_stall
	read -r from to < <(jq -r '.stalls | map(select(.name == "frontend" and
		(.causes | any(.stack | index("wait_for_replica")))))[0] | "\(.start_ns) \(.end_ns)"' out)
	get 200 "/why?format=json&name=client&from=$from&to=$to"
	assert_json out '.total_ns == .end_ns - .start_ns and .total_ns == (.causes | map(.ns) | add) and
		.warnings == [] and (.causes | any(.name == "compactor" and .via == ["client", "frontend"]))'
	get 200 "/why?name=client&from=$from&to=$to"
	assert_match out 'ms +compactor \(tid [0-9]+\) '
	assert_match out wait_for_replica
	get 200 '/why?format=json&name=client&seconds=1'
	assert_json out '.total_ns >= 1e9 and .total_ns == .end_ns - .start_ns'
	get 200 '/why?format=json&name=client&last=0.5'
	assert_json out '.total_ns == 5e8'
	get 200 '/why?raw=1'
	gzip -t <out
	kill -TERM "$SERVER"
	wait "$SERVER" || true
}

is_cut() {
	get 200 '/why?format=json' && grep -q 'less time than was asked for' out
}

test_a_range_that_has_left_the_recent_past_is_cut_or_refused() {
	local start

	serve_live --overhead none -- "$WORKLOADS/ping-pong" 100000000
	wait_until is_cut
	start=$(fetch '/?format=json' | jq .start_ns)
	assert_json out --argjson start "$start" '.start_ns > $start'
	get 400 "/why?to=$(($(jq .start_ns out) - 1000))"
	assert_match out 'are not kept'
	kill -TERM "$SERVER"
	wait "$SERVER" || true
}

test_a_recording_without_wakeups_says_so() {
	need_root "to trace switches"
	need_command perf
	perf record -q -e sched:sched_switch --switch-events -o perf.data -- sleep 0.05
	serve -i perf.data
	get 200 '/why?format=text&name=sleep'
	assert_match out '^No wake-up was seen'
	stop_server
}

test_the_browser_explains_the_selected_thread() {
	need_root "for tracepoints"
	term_start "NO_COLOR=1 perf-xtop -d 0.2 -- $WORKLOADS/chains 120 truth"
	see render_thumbnails
	press y
	see 'press w first'
	press w
	see '^Wall time of [0-9]+ threads'
	press / c l i e n t Enter
	see_selected client
	press y
	see '^Why'
	press End
	see 'ms +client \(tid [0-9]+\) '
	press q
	see_selected client
	press C-c
	see '^status='
}

run_tests "$@"
