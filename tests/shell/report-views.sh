#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# shellcheck disable=SC2016
# The rows, formats and options of report, beside stock perf on one fresh recording.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

DATA=$(mktemp)
trap 'rm -f "$DATA" "$DATA.old"' EXIT
perf record -q -N -e cpu-clock:u -g -F 3000 -o "$DATA" "$WORKLOADS/stacks" 2 1 >/dev/null 2>&1

report() {
	[ -s "$DATA" ] || skip "perf record may not sample here"
	run "$1" "$XTOP" report -i "$DATA" "${@:2}"
}

# Prints "FUNCTION FIELD" for the workload's functions, from a table of perf report.
perf_column() {
	perf report -i "$DATA" --stdio -g none --sort sym "${@:2}" 2>/dev/null |
		awk -v field="$1" '$NF ~ /^step_/ { print $NF, $field }' | sort
}

test_samples_by_function_equal_perf_report() {
	report 0 --sort sym --no-children --format json
	jq -r '.events[0].rows[] | select(.sym | startswith("step_")) | "\(.sym) \(.samples)"' out | sort >ours
	perf_column 2 --no-children -n >theirs
	[ "$(wc -l <ours)" -gt 50 ] || fail "too few rows"
	diff ours theirs
}

test_children_equal_perf_report() {
	report 0 --sort sym -g none
	awk '$NF ~ /^step_/ { print $NF, $1 }' out | sort >ours
	perf_column 1 --children >theirs
	[ "$(wc -l <ours)" -gt 500 ] || fail "too few rows"
	diff ours theirs
}

test_json_has_the_sort_keys_and_adds_up() {
	report 0 --format json
	assert_json out '.events[0].rows[0] | keys == ["children_period", "comm", "dso", "period", "samples", "sym"]'
	assert_json out '.events[0] | .samples == (.rows | map(.samples) | add) and .period == (.rows | map(.period) | add)'
	assert_json out '.events[0].rows | map(.children_period) | . == (sort | reverse)'
	assert_json out '.health == {lost: 0, dropped: 0, late: 0, truncated: false}'
	report 0 --format json --no-children --sort tid,dso
	assert_json out '.events[0].rows[0] | keys == ["dso", "period", "samples", "tid"] and (.tid | test("^[0-9]+:stacks$"))'
}

test_folded_stacks_run_from_root_to_leaf_and_add_up() {
	report 0 --format json
	total=$(jq '.events[0].samples' out)
	report 0 --format folded
	assert_eq "$(awk '{ sum += $NF } END { print sum }' out)" "$total"
	assert_match out ';worker(;step_[0-9a-f]{3}){8,} [0-9]+$'
	report 0 --format folded --max-stack 3
	assert_eq "$(awk -F';' 'NF > most { most = NF } END { print most }' out)" 3
}

test_limits_and_filters_pick_rows() {
	report 0 --format json -E 3
	assert_json out '.events[0].rows | length == 3'
	report 0 --format json --percent-limit 50
	assert_json out '.events[0] | .period as $all | .rows | length > 0 and all(.children_period * 2 >= $all)'
	report 0 --format json --symbols worker
	assert_json out '.events[0] | (.rows | map(.sym)) == ["worker"] and .rows[0].children_period > .period * 0.9'
	report 0 --format json --comms other
	assert_json out '.events[0] | .rows == [] and .samples > 0'
	report 0 --format json -U
	assert_json out '.events[0].samples == 0'
}

test_text_has_a_header_and_call_trees() {
	report 0 -n
	assert_match out 'samples, lost 0, dropped 0, late 0$'
	assert_match out '^# Children +Self +Samples +Command +Shared Object +Symbol$'
	assert_match out '^ +[0-9.]+% +[0-9.]+% +[0-9]+ +stacks +stacks +\[\.\] worker$'
	assert_match out '\|- +[0-9.]+%-step_00[0-9a-f]$'
	assert_no_match out $'\033'
	mv out default
	report 0 -n -g graph,0.5,caller,function,percent
	cmp out default
}

test_stack_memory_merges_callers_and_says_so() {
	report 0 --format folded --stack-memory 16K
	assert_match out '^\[other callers\];step_'
	assert_match err 'all totals are exact'
}

test_wrong_usage_is_status_129_and_names_the_fix() {
	report 129 --sort comm,nonsense
	assert_match err "no sort key 'nonsense'"
	assert_match err 'Choose among: comm'
	report 129 --format xml
	assert_match err 'Choose one of: text, json'
	report 129 --percent-limit 101
	report 129 -E 0
	report 129 -g sideways
	report 129 stray
	run 129 "$XTOP" nonsense
	report 1 -e cycles
	assert_match err "no event 'cycles'"
	assert_match err 'perf evlist -i FILE'
}

test_the_version_reports_a_full_disk_too() {
	run 1 sh -c 'perf-xtop version >/dev/full'
	assert_match err 'No space left'
}

test_failed_output_is_an_error_and_leaves_the_old_file() {
	report 1 -o /dev/full
	assert_match err 'No space left'
	echo old >result
	(
		ulimit -f 1
		report 1 -o result
	)
	assert_eq "$(cat result)" old
	assert_eq "$(echo result*)" result
	"$XTOP" report -i "$DATA" 2>err | true
	assert_eq "${PIPESTATUS[0]}" 1
	assert_match err 'Broken pipe'
}

test_stock_perf_runs_it_as_a_subcommand() {
	report 0 --format json
	perf xtop report -i "$DATA" --format json | cmp - out
}

test_symbols_are_loaded_only_for_what_is_shown() {
	local options

	cp "$WORKLOADS/stacks" gone
	perf record -q -N -e cpu-clock:u -g -o perf.data sh -c './gone 1 1; rm gone' >/dev/null ||
		skip "perf record may not sample here"
	run 0 "$XTOP" report --format json
	assert_match err '/gone'
	total=$(jq '.events[0].samples' out)
	for options in '--dsos libc.so.6' '--sort comm,dso' '--comms sh'; do
		# shellcheck disable=SC2086
		run 0 "$XTOP" report --format json $options
		assert_no_match err '/gone'
		assert_json out ".events[0].samples == $total"
	done
	run 0 "$XTOP" report --format folded --dsos other.so
	assert_no_match err '/gone|[Nn]ames'
}

test_a_name_in_a_filter_may_hold_commas() {
	objcopy --redefine-sym worker=_Z4pairIilEvv "$WORKLOADS/stacks" templates
	perf record -q -N -e cpu-clock:u -g -o perf.data ./templates 1 1 >/dev/null ||
		skip "perf record may not sample here"
	run 0 "$XTOP" report --format json --symbols 'step_,pair<int, long>, other'
	assert_json out '.events[0].rows | map(.sym) == ["pair<int, long>"]'
}

test_the_result_does_not_replace_its_input() {
	report 1 -o "$DATA"
	assert_match err 'is the input'
	report 0 --format json
}

catches_sigterm() {
	(("0x$(awk '/^SigCgt/ { print $2 }' "/proc/$1/status")" & 1 << 14))
}

test_a_signal_leaves_no_temporary_file() {
	local status=0

	[ -s "$DATA" ] || skip "perf record may not sample here"
	mkfifo pipe
	spawn "$XTOP" report -i pipe -o result
	exec 3>pipe
	head -c 4096 "$DATA" >&3
	wait_until compgen -G "result.*"
	wait_until catches_sigterm $!
	kill -TERM $!
	wait $! || status=$?
	assert_eq "$status" 143
	assert_eq "$(ls)" pipe
}

run_tests "$@"
