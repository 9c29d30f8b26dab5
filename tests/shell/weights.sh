#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# shellcheck disable=SC2016
# A function has the same share in every format, whatever the periods, events and kinds of core.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$(dirname "$0")/../lib/serve.sh"

weights() {
	python3 -S "$ROOT/tests/tools/weights.py" "$@"
}

generate() {
	weights script "$1" "$WORKLOADS/stacks" | "$TOOLS/script-perf-data" >perf.data
}

raw_pprof() {
	need_command go
	HOME=$PWD go tool pprof -raw "$1"
}

# check EVENT FORMAT: of ./out.
check() {
	if [ "$2" = pprof ]; then raw_pprof out; else cat out; fi >listing
	weights check "$1" "$2" <listing
}

# check_all EVENT OPTION...: the options pick EVENT for the formats that hold one.
check_all() {
	local format

	for format in text json; do
		run 0 "$XTOP" report -e "$1" -g none --no-children --format $format
		check "$1" $format
	done
	serve -i perf.data "${@:2}"
	for format in folded pprof html; do
		run 0 "$XTOP" report "${@:2}" --format $format
		check "$1" $format
		get 200 "/cpu?format=$format"
		check "$1" $format
	done
	get 200 '/cpu?format=json'
	check "$1" served-json
	stop_server
}

test_all_formats_agree_on_seeded_recordings() {
	for seed in 0 1 2 3; do
		generate $((${SEED:-0} + seed))
		check_all cycles
	done
}

test_all_formats_agree_on_a_chosen_event() {
	generate 5
	check_all instructions -e instructions
	check_all cpu_core/cycles/P -e cpu_core/cycles/P
}

test_only_another_event_is_said_to_be_left_out() {
	generate 2
	run 0 "$XTOP" report --format folded
	assert_no_match err 'one event'
	generate 0
	run 0 "$XTOP" report --format folded
	assert_match err 'only cycles:ppp is shown'
}

test_a_view_of_another_event_than_time_is_named_after_it() {
	generate 0
	serve -i perf.data -e page-faults
	get 200 /cpu
	assert_match out '<h1>page-faults</h1>'
	assert_no_match out '>CPU<'
	stop_server
	serve -i perf.data
	get 200 /cpu
	assert_match out '<h1>CPU</h1>'
}

test_scrapes_can_be_subtracted_by_their_addresses() {
	local id

	generate 3
	run 0 "$XTOP" report --format pprof --time 0%-50%
	raw_pprof out >old
	run 0 "$XTOP" report --format pprof
	raw_pprof out >new
	weights delta old new >change
	run 0 "$XTOP" report --format json -e cycles --no-children --time 50%-100%
	assert_json out --slurpfile change change '.events[0].rows | map({(.sym): .period}) | add == $change[0]'
	id=$(readelf -n "$WORKLOADS/stacks" | awk '/Build ID/ { print $3 }')
	assert_match new "^1: 0x[0-9a-f]{16}/0x[0-9a-f]{16}/0x0 stacks $id "
	assert_eq "$(grep '^1: 0x' old)" "$(grep '^1: 0x' new)"
}

test_deep_stacks_give_text_in_proportion() {
	for depth in 100 1000; do
		weights deep $depth "$WORKLOADS/stacks" | "$TOOLS/script-perf-data" >perf.data
		run 0 "$XTOP" report
		mv out deep$depth
	done
	assert_no_match deep100 'goes on under'
	assert_match deep1000 'goes on under'
	[ "$(wc -c <deep1000)" -lt $((10 * $(wc -c <deep100))) ] || fail "$(wc -c deep*)"
	run 0 "$XTOP" report --no-children -q -E 1
	assert_eq "$(grep -c step_ out)" 1001
}

run_tests "$@"
